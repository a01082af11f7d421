"""Acting and being refused: the one way in which a world carries out an agent's choice.

A world makes an act for each choice, and runs the rule for it inside `with act.trying(...)`. The
rule first checks, with `require` and the look-ups, then changes the world, then records events.
A check that fails raises `Refused`, which becomes a `rejected` event. Nothing is undone, so a
rule makes all its checks before it changes anything.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Generic

from terra_site.bundle import Kind
from terra_site.engine.protocols import Decision, Draft
from terra_site.minds.quoting import quoted
from terra_site.scenarios.common.places import L
from terra_site.scenarios.common.state import BaseState, P

MAX_ADDRESSED = 8
LONGEST_WRITING = 10_000

_NOBODY_IN_PARTICULAR = re.compile(
    r"\W*(|all|every ?(one|body)( here)?|any(one|body)|no[ -]?(one|body)"
    r"|none|null|n/a|(my)?self)\W*",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"[,;&|]|\band\b")


class Refused(Exception):
    """The world does not allow the act. The message ends the sentence "Ada tries to eat, but"."""


class BaseAct(Generic[P, L]):
    """One choice of `who` being carried out. Its events collect in `drafts`."""

    gone = "is not here"
    """What a refusal says of someone who is no longer alive."""
    tries = "tries to"
    """What stands in a refusal between the actor's name and what was tried."""
    longest_name = 80
    """How many characters of an unknown name a refusal repeats."""

    def __init__(self, state: BaseState[P, L], who: P, call: str | None) -> None:
        """`call` is the id of the call that made the choice."""
        self._state, self.who, self.call = state, who, call
        self.drafts: list[Draft] = []

    @property
    def here(self) -> L:
        return self._state.map[self.who.place]

    def require(self, condition: object, otherwise: str) -> None:
        """Refuse the act, with `otherwise` as the reason, unless the condition holds."""
        if not condition:
            raise Refused(otherwise)

    def fitting(self, text: str, what: str, most: int = LONGEST_WRITING) -> str:
        """Text that others will read. Its writer is told if it is too long, and it is never cut."""
        problem = f"{what} has {len(text):,} characters, and there is room for {most:,}"
        self.require(len(text) <= most, problem)
        return text

    def anyone(self, typed: str) -> P:
        """The living person with this name, who may be the actor."""
        id = self._state.directory.find(typed)
        if id is None:
            name = quoted(typed, self.longest_name)
            raise Refused(f"the name {name} fits no one {self._state.noun}")
        other = self._state.people[id]
        self.require(other.alive, f"{other.name} {self.gone}")
        return other

    def another(self, typed: str) -> P:
        """The person with this name, who must not be the actor."""
        other = self.anyone(typed)
        self.require(other is not self.who, "that is their own name")
        return other

    def someone_here(self, typed: str) -> P:
        """The person with this name, who must be with the actor."""
        other = self.another(typed)
        self.require(other in self._state.company(self.who), f"{other.name} is not here")
        return other

    def listener(self, typed: str) -> P:
        """The person with this name, who must be able to hear the actor."""
        return self.someone_here(typed)

    def speech(self, decision: Decision, audience: Sequence[str]) -> list[Draft]:
        """The words are heard by those present, even if they are for someone who is not."""
        state, to = self._state, self._addressees(decision.to)
        said = state.talk.say(state.step, decision, self.who.place, to, audience)
        return [said, *self.drafts[:1]]  # One refusal is told, however many names were wrong.

    def _addressees(self, typed: str) -> list[str]:
        """The ids of those whom words are for. Each name that fits no listener is a rejection."""
        names = [typed]
        if not self._state.directory.find(typed):
            names = _BETWEEN_NAMES.split(typed, MAX_ADDRESSED)[:MAX_ADDRESSED]
            names = [name for name in names if not _NOBODY_IN_PARTICULAR.fullmatch(name[:100])]
        ids = []
        for name in names:
            with self.trying("speak to someone"):
                ids.append(self.listener(name).id)
        return list(dict.fromkeys(ids))

    def site(self, typed: str) -> L:
        """The place with this name."""
        id = self._state.map.find(typed)
        if id is None:
            raise Refused(f"there is no place called {quoted(typed, self.longest_name)}")
        return self._state.map[id]

    def record(
        self,
        kind: str,
        text: str,
        *,
        to: Iterable[str] = (),
        audience: Iterable[str] = (),
        data: Mapping[str, Any] | None = None,
    ) -> Draft:
        """Add an event by the actor, in the place where the actor now is. People go by id."""
        draft = Draft(
            kind=kind,
            text=text,
            actor=self.who.id,
            place=self.who.place,
            to=tuple(to),
            audience=tuple(audience),
            data=dict(data or {}),
            call=self.call,
        )
        self.drafts.append(draft)
        return draft

    def narrate(self, kind: str, text: str, **fields: Any) -> Draft:
        """Like `record`, for a sentence that begins with the actor's name: `eats a meal`."""
        return self.record(kind, f"{self.who.name} {text}.", **fields)

    def rejection(self, tried: str, reason: Refused, **data: Any) -> Draft:
        """Record a `rejected` event, which nobody else perceives."""
        return self.narrate(Kind.REJECTED, f"{self.tries} {tried}, but {reason}", data=data)

    @contextmanager
    def trying(self, tried: str, **data: Any) -> Iterator[None]:
        """A block that a refusal ends with a `rejected` event. Any other exception is a bug."""
        try:
            yield
        except Refused as reason:
            self.rejection(tried, reason, **data)
