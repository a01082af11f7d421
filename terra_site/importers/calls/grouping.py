"""Sort calls into conversations: by trace and session, and by the history that each repeats."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from terra_site.importers.calls.messages import ChatMessage, Part
from terra_site.importers.calls.records import ModelCall

DISTINCTIVE = 30
"""Characters from which a reply is taken to be nobody else's."""

_SPEAKERS_LABEL = re.compile(r"(?:For context:\s+)?[^\n:]{1,60}:\s+")


def spoken(messages: list[ChatMessage]) -> Iterator[tuple[str, Part]]:
    """Each part with its role, less what a harness may drop from the history, such as reasoning."""
    for message in messages:
        for part in message.parts:
            if part.sort not in ("thought", "media"):
                yield "tool" if part.sort == "result" else message.role, part


def unlabelled(text: str) -> str:
    """A harness passes one agent's reply to another as `Ada: ...`."""
    label = _SPEAKERS_LABEL.match(text)
    return text[label.end() :] if label else text


def system_of(call: ModelCall) -> str:
    return "\n".join(part.text for role, part in spoken(call.sent) if role == "system")


def reply_of(call: ModelCall) -> list[str]:
    return [part.words for part in call.reply or () if part.sort in ("text", "call")]


def input_of(call: ModelCall) -> int:
    return hash((call.previous, *((role, part.words) for role, part in spoken(call.sent))))


class Conversations:
    """Give it the calls in the order in which they were made. It keeps only hashes of them."""

    def __init__(self) -> None:
        self._joined: dict[int, int] = {}
        self._named: dict[Hashable, int] = {}
        self._ends: dict[int, list[int]] = defaultdict(list)
        """By a hash of how a conversation stood after them, the calls that may be continued."""
        self._continued: set[int] = set()
        self._authors: dict[int, int | None] = {}
        self._sessions: dict[int, str] = {}

    def add(self, number: int, call: ModelCall, folder: str) -> None:
        self._joined[number], self._sessions[number] = number, call.session
        for name in (("trace", call.trace), ("session", call.session)):
            if name[1]:
                self._join(number, self._named.setdefault(name, number))
        if call.tool or call.score:
            return
        self._join(number, self._named.get(("response", call.previous)) if call.previous else None)
        self._named["response", call.id] = number
        attempt = ("attempt", folder, call.model, input_of(call))
        if call.sent:
            self._join(number, self._named.pop(attempt, None))
        if not call.reply:
            self._named[attempt] = number
        self._follow_history(number, call, folder)
        self._follow_relays(number, call, folder)

    def grouped(self) -> list[list[int]]:
        groups = defaultdict(list)
        for number in self._joined:
            groups[self._root(number)].append(number)
        return list(groups.values())

    def _follow_history(self, number: int, call: ModelCall, folder: str) -> None:
        alike = (call.model, system_of(call))
        likeness = [(call.trace, folder, *alike), (folder, *alike), alike, ()]

        def ends(history: int, last: str, reply: str) -> list[tuple[int, bool]]:
            """Signs of how the conversation stood, from the surest, and whether each is exact.
            A harness may drop old messages, or reword a reply."""
            exact = [(hash((history, reply, each)), True) for each in likeness]
            recent = [(hash((last, reply, folder)), False)] if len(reply) >= DISTINCTIVE else []
            return [*exact, *recent, (hash((history, folder, alike)), False)]

        history, last, replies, last_role = 0, "", [], ""
        for role, part in spoken(call.sent):
            words = part.words
            if role == "assistant" and last_role != role:
                replies.append(ends(history, last, words))
            if role != "system":
                history, last, last_role = hash((history, role, words)), words, role
        earlier = (self._earlier(*end) for reply in reversed(replies) for end in reply)
        if (parent := next((each for each in earlier if each is not None), None)) is not None:
            self._join(number, parent)
            self._continued.update([parent] if call.reply else [])
        if call.sent and (reply := reply_of(call)):
            for end, _ in ends(history, last, reply[0]):
                self._ends[end].append(number)

    def _follow_relays(self, number: int, call: ModelCall, folder: str) -> None:
        """Agents are in one conversation if the reply of one is a message to the other."""
        for text in (part.words for role, part in spoken(call.sent) if role == "user"):
            for words in (text, unlabelled(text)):
                self._join(number, self._authors.get(hash((folder, words))))
        for said in (hash((folder, w)) for w in reply_of(call) if len(w) >= DISTINCTIVE):
            self._authors[said] = None if said in self._authors else number

    def _earlier(self, end: int, may_branch: bool) -> int | None:
        """Of conversations that have gone alike so far, one that nothing has continued yet."""
        calls = self._ends.get(end, [])
        while len(calls) > 1 and calls[-1] in self._continued:
            calls.pop()
        return calls[-1] if calls and (may_branch or calls[-1] not in self._continued) else None

    def _join(self, number: int, other: int | None) -> None:
        if other is not None:
            sessions = {self._sessions[number], self._sessions[other]} - {""}
            if len(sessions) < 2:
                self._joined[self._root(number)] = self._root(other)

    def _root(self, number: int) -> int:
        while (above := self._joined[number]) != number:
            self._joined[number], number = self._joined[above], above
        return number
