"""One tool call being carried out: what it can look up, refuse and put on record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, TypeVar

from terra_site.bundle import Kind
from terra_site.engine.protocols import Draft
from terra_site.engine.randomness import seeded
from terra_site.minds.memory import in_full
from terra_site.minds.quoting import clipped, quoted
from terra_site.scenarios.common.acting import BaseAct, Refused
from terra_site.scenarios.common.needs import gauges
from terra_site.scenarios.town.world.state import LETTERS, Citizen, Site, Town

T = TypeVar("T")

LONGEST_TITLE = 80
LONGEST_ANSWER, FIRST_LONGEST_ANSWER = 12_000, 1500
MOST_LISTED = 10
ANSWERS_KEPT = 2
MOST_REACTIONS = 2
# These belong to no conversation, and their readers need look nothing up.
_READ_AT_ONCE = ("message", "broadcast")


def short(text: str, limit: int = LONGEST_TITLE) -> str:
    """For a mention. `Town.quoted` gives a text that is there to be read."""
    return quoted(text, limit)


@dataclass
class Act(BaseAct[Citizen, Site]):
    """A citizen's use of one tool. It is the first argument of every tool's function."""

    person_noun = "citizen"
    tries = "tries"

    town: Town
    who: Citizen
    tool: str
    call: str | None
    drafts: list[Draft] = field(default_factory=list)
    postponed: list[str] = field(default_factory=list)
    """Tools without arguments that are still to be used, once everyone's deeds are done."""

    def __post_init__(self) -> None:
        town = self.town
        super().__init__(
            self.who,
            self.call,
            people=town.citizens,
            directory=town.people,
            map=town.map,
            drafts=self.drafts,
        )

    @property
    def witnesses(self) -> list[Citizen]:
        return self.town.company(self.who)

    def words(self, text: str, field: str = "text") -> str:
        self.require(text.strip(), f"the {field} is empty")
        return text if self.town.config.edition == 1 else self.fitting(text, f"the {field}")

    def label(self, title: str, first_limit: int) -> str:
        """A title that is kept nowhere else. The first edition cut it at the limit."""
        if self.town.config.edition == 1:
            return clipped(self.words(title, "title"), first_limit)
        return self.fitting(
            " ".join(self.words(title, "title").split()), "the title", LONGEST_TITLE
        )

    def anyone(self, typed: str) -> Citizen:
        """The living citizen with this name, who may be the actor."""
        other = super().anyone(typed)
        self.require(other.alive, f"{other.name} is dead")
        return other

    def reachable(self, typed: str) -> Citizen:
        other = self.another(typed)
        self.require(self.who.id not in other.blocked, f"{other.name} has blocked them")
        return other

    def item(
        self, sort: str, typed: str, *, own: bool | None = None, closed_too: bool = False
    ) -> Any:
        """The item with this id. `own` says whether it must be the actor's, or must not be."""
        id = typed.strip().upper()
        item = self.town.items[sort].get(LETTERS[sort] + id if id.isdigit() else id)
        if item is None or not (item.open or closed_too):
            raise Refused(f"there is no {'' if closed_too else 'open '}{sort} {short(typed)}")
        mine = item.author is self.who
        self.require(own in (None, mine), f"{item.id} is {'their own' if mine else 'not theirs'}")
        return item

    def take(self, entries: list[T], number: int) -> T:
        """Remove an entry by its number in the list, from 1."""
        self.require(1 <= number <= len(entries), f"there is no entry {number}")
        return entries.pop(number - 1)

    def add(self, entries: list[T], entry: T, most: int) -> None:
        self.require(len(entries) < most, f"there is room for only {most}")
        entries.append(entry)

    def spend(self, amount: int) -> dict[str, int]:
        """Take credits from the actor. Returns the change, for an event's `credits`."""
        self.require(
            0 < amount <= self.who.credits, f"cannot pay {amount} of {self.who.credits} credits"
        )
        self.who.credits -= amount
        return {self.who.id: -amount}

    def did(
        self,
        text: str,
        *,
        kind: str = Kind.ACTED,
        to: Citizen | None = None,
        seen_by: Iterable[Citizen] = (),
        secret: bool = False,
        **data: Any,
    ) -> None:
        """Narrate a deed. `seen_by` learn of it, and so does `to` unless it is `secret`."""
        audience = [] if secret else self._audience(to, seen_by)
        self.narrate(kind, text, to=[to.id] if to else [], audience=audience, data=data)

    def wrote(
        self,
        text: str,
        form: str,
        *,
        kind: str = Kind.SAID,
        to: Citizen | None = None,
        seen_by: Iterable[Citizen] = (),
        **data: Any,
    ) -> None:
        """Record the actor's own words, untouched."""
        data = ({"form": str(form)} if form else {}) | data
        audience = self._audience(to, seen_by)
        self.record(kind, text, to=[to.id] if to else [], audience=audience, data=data)
        if form in _READ_AT_ONCE and self.town.config.edition > 1:
            self.drafts[-1] = in_full(self.drafts[-1])
        if kind == Kind.SAID:
            self.who.restore("influence", 0.15)

    def spoke(self, text: str, form: str, to: Citizen | None, listeners: Sequence[Citizen]) -> None:
        """Words aloud, to which the one addressed and a few bystanders may react."""
        town = self.town
        self.wrote(self.words(text), form, to=to, seen_by=listeners)
        self.drafts[-1] = replace(
            self.drafts[-1], scene=town.talk.keep_going(self.who.place, town.step)
        )
        bystanders = [other for other in listeners if other is not to]
        seeded(town.config.seed, "bystanders", self.call).shuffle(bystanders)
        for other in [*([to] if to else ()), *bystanders[: town.rules.bystanders]]:
            self.let_react(other)

    def let_react(self, other: Citizen) -> None:
        if not other.calls_left and other.reactions < MOST_REACTIONS:
            other.calls_left, other.reactions = 1, other.reactions + 1

    def answer(self, looked_at: str, found: Iterable[str], most: int = MOST_LISTED) -> None:
        """A look-up. Only the actor is told what it found: the last `most` entries."""
        entries = list(found)[-most:]
        if self.town.config.edition == 1:
            entries = [clipped(entry, FIRST_LONGEST_ANSWER // len(entries)) for entry in entries]
        text = " | ".join(_last_that_fit(entries)) or "nothing"
        self.who.answers = [*self.who.answers, f"{self.tool}: {text}"][-ANSWERS_KEPT:]
        self.did(f"looks up {looked_at}")

    def record(
        self,
        kind: str,
        text: str,
        *,
        to: Iterable[str] = (),
        audience: Iterable[str] = (),
        data: Mapping[str, Any] | None = None,
    ) -> Draft:
        """Each event names its tool, and one that starts an activity has the actor's needs."""
        data = {"tool": self.tool, **(data or {})}
        if "activity" in data:
            data["gauges"] = gauges(self.who.needs)
        return super().record(kind, text, to=to, audience=audience, data=data)

    def _audience(self, to: Citizen | None, seen_by: Iterable[Citizen]) -> list[str]:
        others = (each for each in (to, *seen_by) if each and each is not self.who)
        return list(dict.fromkeys(each.id for each in others if each.alive))


def _last_that_fit(entries: list[str]) -> list[str]:
    lengths = accumulate(map(len, reversed(entries)))
    kept = max(1, sum(length <= LONGEST_ANSWER for length in lengths))
    left_out = len(entries) - kept
    return [f"({left_out} earlier left out)"] * (left_out > 0) + [
        entry.strip() for entry in entries[-kept:]
    ]


def numbered(town: Town, entries: Iterable[str]) -> list[str]:
    return [f"{number}. {town.quoted(entry, 200)}" for number, entry in enumerate(entries, 1)]


def headline(item: Any) -> str:
    return f"{item.id} by {item.author.name}: {short(item.title or item.text)}"
