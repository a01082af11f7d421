"""The conversation that an agent is in, line by line, as far as a prompt has room for it."""

from collections import deque
from dataclasses import replace

from terra_site.minds.memory import Memory


class HeardConversation:
    def __init__(self, most_lines: int, most_characters: int) -> None:
        self._most_lines, self._most_characters = most_lines, most_characters
        self._scene: str | None = None
        self._lines: deque[Memory] = deque()
        self._characters = self._left_out = 0

    def add(self, scene: str, line: Memory) -> None:
        if not self._most_lines:
            return
        if scene != self._scene:
            self._scene, self._characters, self._left_out = scene, 0, 0
            self._lines.clear()
        if len(line.text) > self._most_characters:
            # A line ends with its quotation mark, which must stay.
            line = replace(line, text=line.text[: self._most_characters - 2] + '…"')
        self._lines.append(line)
        self._characters += len(line.text)
        while len(self._lines) > self._most_lines or self._characters > self._most_characters:
            self._characters -= len(self._lines.popleft().text)
            self._left_out += 1

    def lines_of(self, scene: str | None) -> tuple[list[Memory], int]:
        """Its last lines, oldest first, and how many came before them."""
        return (list(self._lines), self._left_out) if scene and scene == self._scene else ([], 0)
