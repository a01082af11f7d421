"""What happens by itself: rules run, votes are counted, and the world may end."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from terra_site.bundle.events import day_of
from terra_site.engine.protocols import Draft
from terra_site.engine.randomness import seeded
from terra_site.scenarios.declared.events import WorldKind
from terra_site.scenarios.declared.world.arithmetic import EvaluationError
from terra_site.scenarios.declared.world.effects import (
    apply,
    carry_out,
    events_of,
    narration_of,
    new_values,
    record_changes,
    temporarily_set,
)
from terra_site.scenarios.declared.world.rulebook import Effects, Ending, Option, WorldRule
from terra_site.scenarios.declared.world.settings import VoteSettings
from terra_site.scenarios.declared.world.state import Character, WorldState
from terra_site.userfiles import dotted


class RuleRunner:
    def __init__(self, state: WorldState) -> None:
        self._state = state
        self._spent: set[tuple[int, Character | None]] = set()
        self._reported: set[str] = set()
        self.ending: Ending | None = None

    @property
    def ended(self) -> bool:
        return self.ending is not None

    def at_set_times(self) -> Iterator[Draft]:
        state = self._state
        day, step_of_day = day_of(state.time), state.step % state.clock.steps_per_day
        for rule in state.rulebook.rules:
            if rule.step_of_day == step_of_day and rule.settings.day in (None, day):
                yield from self._run(rule)
        if state.config.edition > 1:
            yield from record_changes(state)

    def after_the_actions(self) -> Iterator[Draft]:
        """Count votes and run rules. The ends are checked before the rules too, so that a
        fished-out lake ends the world before a rule can restock it."""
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
        state = self._state
        everyone = self._in_order(rule) if rule.for_each else [None]
        due = [who for who in everyone if (rule.number, who) not in self._spent]
        # In the first edition, each agent saw what the rule had done to those before.
        for together in [due] if state.config.edition > 1 else [[who] for who in due]:
            yield from self._guarded(self._run_for(rule, together))

    def _in_order(self, rule: WorldRule) -> Sequence[Character | None]:
        """The order of the cast must not decide who gets the last of something."""
        state, everyone = self._state, self._state.living
        if any(each.owner == "world" for each in rule.effects.does):
            if state.config.edition > 1:
                everyone.sort(key=lambda who: who.name)
            seeded(state.config.seed, "rule order", rule.number, state.step).shuffle(everyone)
        return everyone

    def _run_for(self, rule: WorldRule, together: Sequence[Character | None]) -> Iterator[Draft]:
        """Each sees the others as they were before the rule. The world's quantities pass from one
        to the next, so that all can pay into a pot, and only one takes the last loaf."""
        state, effects = self._state, rule.effects
        world, plans = state.levels, []
        for who in together:
            scope = state.scope(who, f"rule {rule.number}" if rule.uses_chance else None)
            scope["world"] = world
            try:
                if rule.when is None or rule.when(scope):
                    new = new_values(state, effects, scope)
                    shared = {name: value for (owner, name), value in new.items() if not owner}
                    world = scope["world"] = world | shared
                    plans.append((who, scope, new))
            except EvaluationError as fault:
                yield from self._failed(fault)
        with temporarily_set(
            state, {key: value for *_, new in plans for key, value in new.items()}
        ):
            sentences = [narration_of(effects, scope) for _, scope, _ in plans]
        yield from self._record_before_overwriting(effects) if plans else ()
        for (who, scope, new), own in zip(plans, sentences, strict=True):
            if rule.settings.once:
                self._spent.add((rule.number, who))
            yield from events_of(state, apply(state, effects, scope, new, own), who)

    def _record_before_overwriting(self, effects: Effects) -> Iterator[Draft]:
        """A value that no event has held yet is recorded before another takes its place."""
        state, names = self._state, {each.name for each in effects.does}
        if state.config.edition > 1 and any(name in names for _, name in state.unrecorded):
            yield from record_changes(state)

    def _count(self, option: Option, vote: VoteSettings) -> Iterator[Draft]:
        state, ballots = self._state, self._state.ballots.pop(option.verb)
        voters = [each.id for each in state.living if option.is_for(each.role)]
        cast = [ballots[id] for id in voters if id in ballots]
        if not cast:
            return
        void = Counter(each for each in cast if isinstance(each, Character) and not each.alive)
        void = void if state.config.edition > 1 else Counter()
        counts = Counter(each for each in cast if each not in void).most_common()
        winner, most = counts[0] if counts else ("", 0)
        is_tied = len(counts) > 1 and counts[1][1] == most
        is_carried = counts and not is_tied and most >= round(vote.share * len(voters), 9)
        scope = state.scope(None, f"count {option.verb}" if option.uses_chance else None)
        scope |= {"winner": winner, "votes": most}
        tally = ", ".join(f"{choice} {count}" for choice, count in counts) or "none is valid"
        remarks = "".join(f" Votes for {who}, who is gone, are void." for who in void)
        if counts and not is_carried:
            remarks += " It is a tie." if is_tied else " That is not enough."
        yield Draft(
            kind=WorldKind.COUNTED,
            text=f"The votes are counted ({option.verb.replace('_', ' ')}): {tally}.{remarks}",
            audience=tuple(state.audience(option.effects.seen_by, scope)),
            data={"vote": option.verb, "counts": {str(c): n for c, n in counts}, "notable": True},
        )
        if is_carried:
            yield from self._record_before_overwriting(option.effects)
            result = carry_out(state, option.effects, scope)
            yield from events_of(state, result, winner if isinstance(winner, Character) else None)

    def _end(self) -> Iterator[Draft]:
        state, scope = self._state, self._state.scope()
        for ending in state.rulebook.ends:
            if not self.ended and ending.when(scope):
                self.ending = ending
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
        except EvaluationError as fault:
            yield from self._failed(fault)

    def _failed(self, fault: EvaluationError) -> Iterator[Draft]:
        self._state.note_fault(fault)
        text = f"{dotted(fault.keys)} cannot be worked out, and does nothing: {fault}."
        if text not in self._reported:
            self._reported.add(text)
            yield Draft(kind=WorldKind.FAILED, text=text, data={"notable": True})
