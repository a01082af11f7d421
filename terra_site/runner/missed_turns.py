"""Missed turns must not pass for behaviour: many in a row pause a run, and all of them fail it."""

from collections import Counter
from collections.abc import Iterable

from terra_site.bundle import Outcome
from terra_site.engine.protocols import Decision
from terra_site.errors import Paused, TerraError


class MissedTurns:
    def __init__(self, most_in_a_row: int, harmful: bool) -> None:
        self._most_in_a_row = most_in_a_row
        self._harmful = harmful
        self._in_a_row: Counter[str] = Counter()
        self._reasons: Counter[Outcome | None] = Counter()

    def note(self, decisions: Iterable[Decision], replayed: bool) -> None:
        """A streak that was only replayed has had its pause, so it does not count again."""
        for decision in decisions:
            self._reasons[decision.missed] += 1
            if replayed or decision.missed is None:
                del self._in_a_row[decision.turn.agent]
            elif self._harmful and decision.missed != Outcome.UNAVAILABLE:
                self._in_a_row[decision.turn.agent] += 1

    def check_streaks(self) -> None:
        stuck = sorted(a for a, missed in self._in_a_row.items() if missed >= self._most_in_a_row)
        if stuck:
            raise Paused(
                f"{', '.join(stuck)} missed {self._most_in_a_row} turns in a row, and would come "
                f"to harm through no choice of a model's. Missed so far: {self._tally()}. Look at "
                "the replies; to change a model, use `terra fork --swap`."
            )

    def check_any_answered(self) -> None:
        answers = [None] if self._harmful else [None, Outcome.REFUSED, Outcome.UNPARSEABLE]
        if self._reasons and not any(self._reasons[answer] for answer in answers):
            raise TerraError(f"No model answered a single turn: {self._tally()}.")

    def _tally(self) -> str:
        return ", ".join(f"{n} {reason}" for reason, n in self._reasons.most_common() if reason)
