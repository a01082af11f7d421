"""What happens by itself: rules run, votes are counted, and the world may end."""

from collections import Counter
from collections.abc import Iterable, Iterator

from terra_site.bundle.events import day_of
from terra_site.engine.protocols import Draft
from terra_site.engine.randomness import seeded
from terra_site.scenarios.world.events import WorldKind
from terra_site.scenarios.world.world.aftermath import carry_out, told
from terra_site.scenarios.world.world.declarations import VoteSettings
from terra_site.scenarios.world.world.rulebook import Option, WorldRule
from terra_site.scenarios.world.world.state import Character, WorldState
from terra_site.scenarios.world.world.values import CannotWorkOut
from terra_site.userfiles import dotted


class Happenings:
    def __init__(self, state: WorldState) -> None:
        self._state = state
        self._spent: set[tuple[int, Character | None]] = set()
        self._reported: set[str] = set()
        self.ended = False

    def at_set_times(self) -> Iterator[Draft]:
        state = self._state
        day, step_of_day = day_of(state.time), state.step % state.clock.steps_per_day
        for rule in state.rulebook.rules:
            if rule.step_of_day == step_of_day and rule.settings.day in (None, day):
                yield from self._run(rule)

    def after_the_actions(self) -> Iterator[Draft]:
        """A fished-out lake ends the world before a rule can restock it."""
        state = self._state
        due = ("step", "day") if state.clock.ends_a_day(state.step) else ("step",)
        for option in state.rulebook.options.values():
            if option.vote and option.vote.every in due and state.ballots[option.verb]:
                yield from self._guarded(self._count(option, option.vote))
        yield from self._guarded(self._end())
        for rule in () if self.ended else state.rulebook.rules:
            if rule.step_of_day is None and (rule.settings.every or "step") in due:
                yield from self._run(rule)
        yield from self._guarded(self._end())

    def _run(self, rule: WorldRule) -> Iterator[Draft]:
        state, everyone = self._state, self._state.living
        if any(each.owner == "world" for each in rule.aftermath.does):
            # The order of the cast must not decide who gets the last of something.
            seeded(state.config.seed, "rule order", rule.number, state.step).shuffle(everyone)
        for who in everyone if rule.for_each else [None]:
            if (rule.number, who) not in self._spent:
                yield from self._guarded(self._run_for(rule, who))

    def _run_for(self, rule: WorldRule, who: Character | None) -> Iterator[Draft]:
        scope = self._state.scope(who, f"rule {rule.number}" if rule.uses_chance else None)
        if rule.when is None or rule.when(scope):
            upshot = carry_out(self._state, rule.aftermath, scope)
            if rule.settings.once:
                self._spent.add((rule.number, who))
            yield from told(self._state, upshot, who)

    def _count(self, option: Option, vote: VoteSettings) -> Iterator[Draft]:
        state, ballots = self._state, self._state.ballots.pop(option.verb)
        voters = [each.id for each in state.living if option.is_for(each.role)]
        counts = Counter(ballots[id] for id in voters if id in ballots).most_common()
        if not counts:
            return
        (winner, most), is_tied = counts[0], len(counts) > 1 and counts[1][1] == counts[0][1]
        is_carried = not is_tied and most >= round(vote.share * len(voters), 9)
        scope = state.scope(None, f"count {option.verb}" if option.uses_chance else None)
        scope |= {"winner": winner, "votes": most}
        tally = ", ".join(f"{choice} {count}" for choice, count in counts)
        result = "" if is_carried else " It is a tie." if is_tied else " That is not enough."
        yield Draft(
            kind=WorldKind.COUNTED,
            text=f"The votes are counted ({option.verb.replace('_', ' ')}): {tally}.{result}",
            audience=tuple(state.audience(option.aftermath.seen_by, scope)),
            data={"vote": option.verb, "counts": {str(c): n for c, n in counts}, "notable": True},
        )
        if is_carried:
            upshot = carry_out(state, option.aftermath, scope)
            yield from told(state, upshot, winner if isinstance(winner, Character) else None)

    def _end(self) -> Iterator[Draft]:
        state, scope = self._state, self._state.scope()
        for ending in state.rulebook.ends:
            if not self.ended and ending.when(scope):
                self.ended = True
                yield Draft(
                    kind=WorldKind.ENDED,
                    text=ending.tells(scope) if ending.tells else f"It ends: {ending.when.text}.",
                    audience=tuple(each.id for each in state.living),
                    data={"notable": True},
                )

    def _guarded(self, drafts: Iterable[Draft]) -> Iterator[Draft]:
        """A formula that fails must not stop a run for good, nor pass unnoticed."""
        try:
            yield from drafts
        except CannotWorkOut as fault:
            self._state.note_fault(fault)
            text = f"{dotted(fault.keys)} cannot be worked out, and does nothing: {fault}."
            if text not in self._reported:
                self._reported.add(text)
                yield Draft(kind=WorldKind.FAILED, text=text, data={"notable": True})
