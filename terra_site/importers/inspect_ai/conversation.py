"""Which messages of a call's input are new, since every call repeats the conversation so far.

Equal words are no proof of a repeat: a user may say "Yes." twice, or after the assistant did. Ids
are no proof of a new message: old logs have none, and a harness may rebuild its history each time.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from terra_site.importers.inspect_ai.messages import Messages
from terra_site.importers.inspect_ai.records import ChatMessage


class Conversation:
    def __init__(self, messages: Messages) -> None:
        self._messages = messages
        self._ids: set[str | None] = {None}
        self._met: Counter[tuple[str, str]] = Counter()
        """By role and words, how many messages have been met."""
        self._said: dict[str, Counter[str]] = defaultdict(Counter)
        """By words, how often each agent replied with them."""
        self._relayed: Counter[tuple[str, str]] = Counter()
        self._results: set[str | None] = set()

    def note_reply(self, reply: ChatMessage, speaker: str) -> None:
        self._ids.add(reply.id)
        self._met[reply.role, self._words(reply)] += 1
        self._said[self._messages.text(reply).strip()][speaker] += 1

    def note_result(self, tool_call: str | None) -> None:
        self._results.add(tool_call)

    def new_in(
        self, sent: Sequence[ChatMessage], listener: str, by_id: bool = True
    ) -> Iterator[ChatMessage]:
        """Those that have no line yet. `listener` is the agent to which they are sent.

        With `by_id`, a message after the last reply is new if its id is, whatever its words.
        """
        history = max((n for n, each in enumerate(sent) if each.role == "assistant"), default=-1)
        here = Counter[tuple[str, str]]()
        for position, message in enumerate(sent):
            key = role, words = message.role, self._words(message)
            here[key] += 1
            # A harness may make its standing instructions anew, with a new id, for every call.
            is_latest = position > history and role != "system" and message.id not in self._ids
            if (by_id and is_latest) or here[key] > self._met[key]:
                self._met[key] += 1
                copies = here["user", words] + here["assistant", words]
                if not (self._has_line(message) or self._relays(message, listener, copies)):
                    yield message
            self._ids.add(message.id)

    def _has_line(self, message: ChatMessage) -> bool:
        """A tool's result has one, and so has a reply that the harness has reworded."""
        if message.role == "tool":
            return str(message.tool_call_id) in self._results
        is_reply = message.is_generated or (message.id and message.id in self._ids)
        return message.role == "assistant" and bool(is_reply and self._said)

    def _relays(self, message: ChatMessage, listener: str, copies: int) -> bool:
        """Whether it passes on another agent's reply, which the listener has not had."""
        words = self._words(message)
        said = self._said.get(words, Counter())
        unheard = said.total() - said[listener] - self._relayed[listener, words]
        is_relay = message.role == "user" and unheard > 0 and copies <= said.total()
        self._relayed[listener, words] += is_relay
        return is_relay

    def _words(self, message: ChatMessage) -> str:
        return self._messages.as_sent(message)["content"].strip()
