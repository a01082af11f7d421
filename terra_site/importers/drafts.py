"""A reading that Terra is not sure of: what it shows the user, and the map that it leaves."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, zip_longest
from pathlib import Path

from terra_site.bundle import Bundle
from terra_site.bundle.names import portable_slug
from terra_site.english import counted
from terra_site.importers import account
from terra_site.importers.files import plain_name
from terra_site.importers.outline import clipped, outline_lines, outline_of
from terra_site.importers.staging import Reading

# Each in lines. With the headings and the command, they come to one screen.
_ROOM_FOR_DOUBTS, _ROOM_FOR_OUTLINE, _ROOM_FOR_CAST, _ROOM_FOR_FIRST_LINES = 9, 7, 7, 5
_MOST_OTHER_SHAPES = 3
_MOST_FILES_IN_A_COMMAND = 3


@dataclass
class Draft:
    """The readings in doubt of files of one shape."""

    map: str
    """That of the first file, as YAML."""
    readings: list[Reading] = field(default_factory=list)
    map_file: Path | None = None
    """Where the map was left, if the user did not take the draft."""
    command: str = ""
    """The command that imports the files by that map."""
    shown: str = ""
    """What is in doubt, the outline, the cast and the first lines."""
    was_asked: bool = False

    @property
    def files(self) -> list[Path]:
        return [reading.file for reading in self.readings]

    @property
    def doubts(self) -> list[str]:
        """The audit's findings take turns with the guesser's doubts, so that both are shown."""
        doubts = dict.fromkeys(doubt for each in self.readings for doubt in each.doubts)
        findings = account.findings_of(self.readings)
        return [each for pair in zip_longest(doubts, findings) for each in pair if each]

    @property
    def subject(self) -> str:
        others = len(self.readings) - 1
        return f"{self.files[0]}" + f" and {counted(others, 'more file')} like it" * bool(others)

    def describe(self) -> None:
        """Put into words what was read, while its runs are still staged."""
        staged = [each for reading in self.readings for each in reading.staged]
        outline = outline_lines(outline_of(self.files[0]), _ROOM_FOR_OUTLINE)
        lines = [f"Terra is not sure how to read {self.subject}.", "In doubt:"]
        lines += account.bullets(self.doubts, _ROOM_FOR_DOUBTS)
        lines += ["Outline:", *(clipped(f"  {line}", account.WIDTH) for line in outline)]
        if staged:
            bundles = [Bundle(each.path) for each in staged]
            kinds = sum((each.kinds for each in staged), Counter[str]())
            lines.append(f"Its draft map would give {counted(len(staged), 'run')}:")
            cast = list(account.lines_and_cast(bundles, kinds))
            lines += cast if len(cast) <= _ROOM_FOR_CAST else [*cast[: _ROOM_FOR_CAST - 1], "    …"]
            lines += ["First lines:", *account.first_lines(bundles[0], _ROOM_FOR_FIRST_LINES)]
        self.shown = "\n".join(lines)

    def leave(self, folder: Path, paths: Sequence[Path], options: Sequence[str]) -> None:
        """Save the map in a file of its own. No file that is there is ever changed."""
        logs = self.files
        if len(logs) > _MOST_FILES_IN_A_COMMAND:
            logs = [path for path in paths if any(log.is_relative_to(path) for log in logs)]
        stem = portable_slug(plain_name(logs[0].resolve()).stem)
        heading = ["A draft map. Mend what is in doubt, and give this file as --map."]
        comments = [*heading, *account.bullets(self.doubts, 4 * _ROOM_FOR_DOUBTS)]
        text = (account.commented(comments) + self.map).encode("utf-8", "replace")
        for number in count(1):
            self.map_file = folder / f"{stem}{f'-{number}' * (number > 1)}.map.yml"
            try:
                with self.map_file.open("xb") as file:
                    file.write(text)
                break
            except FileExistsError:
                if self.map_file.is_file() and self.map_file.read_bytes() == text:
                    break
        words = ["terra", "import", *logs, "--map", self.map_file, *options]
        self.command = shlex.join(map(str, words))


def drafts_message(drafts: Sequence[Draft]) -> str:
    return "\n".join(_message_lines(*drafts))


def _message_lines(first: Draft, *others: Draft) -> Iterator[str]:
    """Only the first is shown in full, so that the message fits on a screen."""
    yield f"Not imported: {first.subject}." if first.was_asked else first.shown
    yield f"The draft map is in {first.map_file}. Check it, mend it if need be, and go on with:"
    yield f"  {first.command}"
    yield "Add --preview to try a map without importing."
    if others:
        yield f"Also in doubt, {counted(len(others), 'other shape')}. Give a file alone to see why:"
    for draft in others[:_MOST_OTHER_SHAPES]:
        yield f"  {draft.subject}, with the draft map {draft.map_file}"
    if rest := others[_MOST_OTHER_SHAPES:]:
        yield f"  And {len(rest):,} more, whose draft maps lie beside those."
