"""Which messages of a call's input are new, since every call repeats the conversation so far.

Equal words are no proof of a repeat: a user may say "Yes." twice, or after the assistant did. Ids
are no proof of a new message: old logs have none, and a harness may rebuild its history each time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

AS_GIVEN = "assistant, as given in the input"
"""The narrator of history that no recorded call produced, and so no model is credited with."""


class Sent(NamedTuple):
    """One message, as far as is needed to know it again."""

    role: str
    words: str
    id: str | None = None
    answers: str | None = None
    """The id of the tool call whose result it is."""
    is_generated: bool = False
    """The log says that a model produced it."""


class Conversation:
    def __init__(self) -> None:
        self._ids: set[str | None] = {None}
        self._met: Counter[tuple[str, str]] = Counter()
        """By role and words, how many messages have been met."""
        self._said: dict[str, Counter[str]] = defaultdict(Counter)
        """By words, how often each agent replied with them."""
        self._relayed: Counter[tuple[str, str]] = Counter()
        self._results: set[str | None] = set()

    def note_reply(self, reply: Sent, speaker: str, text: str | None = None) -> None:
        """`text` is what another agent would be passed of it, if that is less than its words."""
        self._ids.add(reply.id)
        self._met[reply.role, reply.words] += 1
        self._said[reply.words if text is None else text.strip()][speaker] += 1

    def note_result(self, tool_call: str | None) -> None:
        self._results.add(tool_call)

    def new_in(self, sent: Sequence[Sent], listener: str, by_id: bool = True) -> Iterator[int]:
        """The positions of those with no line yet. `listener` is the agent that is sent them.

        With `by_id`, a message after the last reply is new if its id is, whatever its words.
        """
        history = max((n for n, each in enumerate(sent) if each.role == "assistant"), default=-1)
        here = Counter[tuple[str, str]]()
        for position, message in enumerate(sent):
            key = role, words = message.role, message.words
            here[key] += 1
            # A harness may make its standing instructions anew, with a new id, for every call.
            is_latest = position > history and role != "system" and message.id not in self._ids
            if (by_id and is_latest) or here[key] > self._met[key]:
                self._met[key] += 1
                copies = here["user", words] + here["assistant", words]
                if not (self._has_line(message) or self._relays(message, listener, copies)):
                    yield position
            self._ids.add(message.id)

    def _has_line(self, message: Sent) -> bool:
        """A tool's result has one, and so has a reply that the harness has reworded."""
        if message.role == "tool":
            return str(message.answers) in self._results
        is_reply = message.is_generated or (message.id and message.id in self._ids)
        return message.role == "assistant" and bool(is_reply and self._said)

    def _relays(self, message: Sent, listener: str, copies: int) -> bool:
        """Whether it passes on another agent's reply, which the listener has not had."""
        words = message.words
        said = self._said.get(words, Counter())
        unheard = said.total() - said[listener] - self._relayed[listener, words]
        is_relay = message.role == "user" and unheard > 0 and copies <= said.total()
        self._relayed[listener, words] += is_relay
        return is_relay
