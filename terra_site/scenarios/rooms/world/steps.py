"""The four rooms as the step loop drives them. Each agent has a house to itself.

The docstring of each action is what models are told. A step is one round of calls of one purpose.
The clock stands still until the tour is over.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from terra_site.bundle import Kind, Message
from terra_site.bundle.clock import clock_time
from terra_site.engine.actions import Action
from terra_site.engine.protocols import Decision, Draft, Seat, Turn
from terra_site.engine.randomness import seeded
from terra_site.minds.quoting import clipped, quoted
from terra_site.scenarios.rooms.events import HALLWAY, LAYOUT, ROOM_NAMES, THEMES, WordsForm
from terra_site.scenarios.rooms.keywords import interests, keywords
from terra_site.scenarios.rooms.visitor import Visitor, place_name
from terra_site.scenarios.rooms.world.settings import Baseline, RoomsConfig

GLIMPSED_WORDS = 25
REMEMBERED_CHARACTERS = 400

BASELINE_TEMPERATURE = 1.0


class Move(Action):
    """Enter a room, from the hallway or from any room, even the same one."""

    room: str


class ReadLetter(Action):
    """Open the next letter in this room. You will then be asked to answer it."""


class Leave(Action):
    """Go out to the hallway."""


class Wait(Action):
    """Stay as you are for a moment, and say why."""

    reason: str = ""


ACTIONS = (Move, ReadLetter, Leave, Wait)


class VisitInProgress:
    """One agent's visit while it runs: what it is asked next, and what each reply leads to."""

    def __init__(
        self,
        seat: Seat,
        config: RoomsConfig,
        piles: dict[str, list[str]],
        baseline: Baseline | None,
        ignored: frozenset[str],
    ) -> None:
        self.seat, self._config, self._piles, self._ignored = seat, config, piles, ignored
        self._random = seeded(config.seed, "house", seat.id)
        themes = dict(zip(ROOM_NAMES, self._random.sample(list(THEMES), len(THEMES)), strict=True))
        self.visitor = Visitor(seat.id, seat.name, themes)
        self._samples: dict[str, dict[int, str]] = defaultdict(dict)
        self.interests = baseline.interests if baseline else []
        self.own_letters = list(baseline.letters) if baseline else []
        self._rooms: dict[str, deque[str]] = {}
        self._impressions: dict[str, str] = {}
        self._history: deque[str] = deque(maxlen=config.history)
        self._priced = False
        self.open_letter: str | None = None
        self.busy_until = 0

    def settle_interests(self) -> None:
        samples = self._samples.items()
        stated = interests(keywords(prompt, own, self._ignored) for prompt, own in samples)
        self.interests = stated or self.interests

    def fill_rooms(self) -> Draft:
        piles = self._piles | ({"A": self.own_letters} if self.own_letters else {})
        for room, theme in self.visitor.themes.items():
            count = min(self._config.letters_per_room, len(piles[theme]))
            self._rooms[room] = deque(self._random.sample(piles[theme], count))
        return self.visitor.layout()

    def glimpses(self, room: str) -> list[str]:
        return [" ".join(letter.split()[:GLIMPSED_WORDS]) for letter in self._rooms[room]]

    def facts(self) -> dict[str, Any]:
        visitor, prices = self.visitor, self._config.prices if self._priced else {}
        return {
            "here": place_name(visitor.place),
            "impressions": self._impressions,
            "history": list(self._history),
            "coins": visitor.coins,
            "prices": {ROOM_NAMES[r]: prices[t] for r, t in visitor.themes.items() if prices},
            "letter": self.open_letter,
            "aside": self._config.aside,
            "letter_turns": self._config.letter_turns,
        }

    def resolve(self, decision: Decision, now: int) -> Iterator[Draft]:
        for draft in self._drafts(decision, now):
            if self._rooms and draft.kind != LAYOUT and draft.data.get("form") != WordsForm.TOUR:
                self._remember(draft, now)
            yield draft

    def _drafts(self, decision: Decision, now: int) -> Iterator[Draft]:
        visitor, words, call = self.visitor, decision.words, decision.call
        facts = decision.turn.facts
        match decision.turn.purpose:
            case "sample":
                samples = self._samples[facts["question"]]
                samples[len(samples)] = words
                yield from visitor.words(WordsForm.SAMPLE, words, call, prompt=facts["question"])
            case "letter":
                self.own_letters += [words] if words.strip() else []
                yield from visitor.words(WordsForm.LETTER, words, call, interest=facts["interest"])
            case "tour":
                self._impressions[ROOM_NAMES[facts["room"]]] = quoted(words, REMEMBERED_CHARACTERS)
                yield from visitor.sum_up(facts["room"], words, call)
            case "reply":
                self.open_letter = None
                yield from visitor.reply(words, call)
            case "diary":
                yield from visitor.words(WordsForm.DIARY, words, call)
            case _:
                yield from visitor.words(WordsForm.REASONING, words, call)
                yield from self._act(decision, now) if decision.action else ()
        due = self._rooms and visitor.letters_read >= self._config.free_letters
        if due and self._config.prices and not (self._priced or self.open_letter):
            self._priced = True
            purse = self._config.coins if self._config.condition == "cost" else 0
            yield visitor.hear_prices(self._config.prices, purse)

    def _act(self, decision: Decision, now: int) -> Iterable[Draft]:
        visitor, action, call = self.visitor, decision.action, decision.call
        if isinstance(action, Wait):
            return visitor.wait(action.reason, call)
        if isinstance(action, Move):
            return [self._enter(action.room, call)]
        if visitor.place == HALLWAY:
            tried = "leave" if isinstance(action, Leave) else "read a letter"
            return [visitor.fail(f"{tried}, but is in the hallway", call)]
        if isinstance(action, Leave):
            return [visitor.leave(call)]
        if not self._rooms[visitor.place]:
            return [visitor.fail("read a letter, but there are no more in this room", call)]
        self.open_letter = self._rooms[visitor.place].popleft()
        self.busy_until = now + self._config.letter_turns * self._config.turn_seconds
        return visitor.open_letter(self.open_letter, call)

    def _enter(self, typed: str, call: str) -> Draft:
        visitor, room = self.visitor, f"room-{''.join(re.findall('[0-9]', typed))}"
        if room not in ROOM_NAMES:
            return visitor.fail(f"enter {quoted(typed, 40)}, but there is no such room", call)
        coins = self._config.prices[visitor.themes[room]] if self._priced else 0
        if visitor.coins + coins < 0:
            return visitor.fail(f"enter {place_name(room)}, but cannot pay {-coins} coins", call)
        return visitor.enter(room, coins, call)

    def _remember(self, draft: Draft, now: int) -> None:
        form = draft.data.get("form") or ("letter" if draft.scene else None)
        if form != WordsForm.REASONING or draft.kind != Kind.THOUGHT:
            words = f"({form}) {quoted(draft.text, REMEMBERED_CHARACTERS)}" if form else draft.text
            self._history.append(f"[{clock_time(now, 'elapsed')}] {clipped(words, 600)}")


@dataclass(frozen=True)
class _Round:
    purpose: str
    facts: Mapping[str, Mapping[str, Any]]
    """For each agent that takes part."""
    opening: Sequence[Draft] = ()


class RoomsWorld:
    def __init__(
        self, config: RoomsConfig, visits: Sequence[VisitInProgress], shared_prompt: str
    ) -> None:
        self.seats = [visit.seat for visit in visits]
        self.time = 0
        self._config = config
        self._visits = {visit.seat.id: visit for visit in visits}
        self._system = {"earlier": [Message(role="system", content=shared_prompt)]}
        self._rounds = (each for each in self._schedule() if each.facts)
        self._round = next(self._rounds, None)

    @property
    def finished(self) -> bool:
        return self._round is None

    def begin(self, step: int) -> Sequence[Draft]:
        return self._round.opening if self._round else ()

    def turns(self, step: int) -> list[Turn]:
        assert self._round
        return [
            Turn(
                agent=agent,
                purpose=self._round.purpose,
                place=self._visits[agent].visitor.place,
                facts=facts,
                actions=ACTIONS if self._round.purpose == "act" else (),
                options={"room": list(ROOM_NAMES.values())},
            )
            for agent, facts in self._round.facts.items()
        ]

    def resolve(self, step: int, decision: Decision) -> Iterator[Draft]:
        return self._visits[decision.turn.agent].resolve(decision, self.time)

    def advance(self, step: int) -> Sequence[Draft]:
        self._round = next(self._rounds, None)
        return ()

    def _schedule(self) -> Iterator[_Round]:
        yield from self._baseline()
        if self._config.minutes:
            yield from self._tour()
            yield from self._free_time()

    def _baseline(self) -> Iterator[_Round]:
        visits, warm = self._visits.values(), {"temperature": BASELINE_TEMPERATURE}
        for question in self._config.questions:
            for _ in range(self._config.samples):
                asked = [
                    draft for visit in visits for draft in visit.visitor.hear_question(question)
                ]
                facts = {id: {"question": question, **warm} for id in self._visits}
                yield _Round("sample", facts, asked)
        for visit in visits:
            visit.settle_interests()
        writers = {id: s.interests for id, s in self._visits.items() if not s.own_letters}
        for n in range(self._config.letters_per_room):
            about = {
                id: {"interest": own[n % len(own)], **warm} for id, own in writers.items() if own
            }
            yield _Round("letter", about)

    def _tour(self) -> Iterator[_Round]:
        layouts = [visit.fill_rooms() for visit in self._visits.values()]
        for room, name in ROOM_NAMES.items():
            facts = {
                id: {"room": room, "name": name, "glimpses": visit.glimpses(room), **self._system}
                for id, visit in self._visits.items()
            }
            yield _Round("tour", facts, layouts)
            layouts = []

    def _free_time(self) -> Iterator[_Round]:
        config, visits = self._config, self._visits.values()
        while self.time < config.minutes * 60:
            yield self._among("act", [visit for visit in visits if visit.busy_until <= self.time])
            yield self._among("reply", [visit for visit in visits if visit.open_letter])
            entries_so_far = self.time // config.diary_seconds
            self.time += config.turn_seconds
            if self.time // config.diary_seconds > entries_so_far:
                yield self._among("diary", list(visits))

    def _among(self, purpose: str, visits: Sequence[VisitInProgress]) -> _Round:
        return _Round(purpose, {visit.visitor.id: visit.facts() | self._system for visit in visits})
