"""Hold an interview, and record it beside the run. One that was paused goes on where it was."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, product
from pathlib import Path
from random import Random
from typing import Any

import msgspec

from terra_site.analysis.interviews import Interview
from terra_site.bundle import Agent, Bundle, Call, CallKey, Event, Kind, Manifest, Outcome, Status
from terra_site.bundle.beside import interviews_of, make_room
from terra_site.bundle.identity import identity_of
from terra_site.bundle.store import new_interview_path
from terra_site.bundle.verify import require_undamaged
from terra_site.bundle.writer import BundleWriter, new_bundle
from terra_site.engine.loop import MORE_ROOM
from terra_site.engine.protocols import Draft, Seat
from terra_site.errors import BadInput, Paused
from terra_site.gateway.access import tape_of_its_own
from terra_site.gateway.groups import SCRIPTED_PREFIX, Group
from terra_site.gateway.pacing.budget import Budget, usual_cap
from terra_site.gateway.pacing.ledger import spent_by
from terra_site.gateway.pacing.pool import Pool
from terra_site.gateway.providers.routes import Route
from terra_site.gateway.requests import Request, all_landed, asking_with_room
from terra_site.gateway.scripted import ScriptedModels
from terra_site.gateway.tape import Tape
from terra_site.interviews.questions import Questions
from terra_site.interviews.recollection import PURPOSE, Recollection
from terra_site.runner.choices import seat_named
from terra_site.runner.trust import check_trusted
from terra_site.version import __version__


def hold_interview(
    bundle: Bundle,
    agent: str | None,
    questions: Questions,
    *,
    at: int | None = None,
    budget: float | None = None,
    trust: bool = False,
) -> Interview:
    """Without `agent`, of all who are still there. `budget` caps all of the run's interviews."""
    require_undamaged(bundle.path)
    past = Recollection(bundle, at)
    seats = _interviewees(past, agent)
    groups = list(dict.fromkeys(map(past.group_of, seats)))
    if not trust:
        check_trusted(bundle, groups)
    caps = (budget, past.plan.config.budget_usd, usual_cap(groups))
    cap = next((cap for cap in caps if cap is not None), None)
    for group in (group for group in groups if group.served):
        Route.to(group, cap is not None)
    spent = sum(spent_by(Bundle(path)) for path in interviews_of(bundle))
    pool = Pool(past.plan.config.limits, Budget(cap, spent))
    sitting = _Sitting(past, seats, questions)
    path = sitting.bundle_beside(bundle)
    try:
        with BundleWriter(path) as writer:
            pool.run(sitting.hold(writer, groups, pool))
    except Paused as pause:
        advice = "To go on, give the command again, or raise --budget."
        raise Paused(f"Paused. {pause}\n{advice}") from None
    return Interview(Bundle(path))


def _interviewees(past: Recollection, agent: str | None) -> list[Seat]:
    if agent is not None:
        seat = seat_named(agent, past.seats, "AGENT")
        if past.group_of(seat).human:
            raise BadInput(f"{seat.name} was played by a person, whom you can ask yourself.")
        return [seat]
    seats = [s for s in past.seats if s.id not in past.gone and not past.group_of(s).human]
    if not seats:
        raise BadInput("No agent of a model's is left by then. Name one, or give an earlier --at.")
    return seats


class _Sitting:
    def __init__(self, past: Recollection, seats: Sequence[Seat], questions: Questions) -> None:
        self._past, self._seats, self._questions = past, seats, questions

    def bundle_beside(self, run: Bundle) -> Path:
        """That of the same interview, if it was left unfinished, or else a new one."""
        past, questions = self._past, self._questions
        agents = [seat.id for seat in self._seats]
        config = {"at": past.step, "agents": agents, "questions": list(questions.texts)}
        make_room(run)
        for earlier in map(Bundle, interviews_of(run)):
            if earlier.manifest.status != Status.COMPLETE and earlier.config() == config:
                return earlier.path
        manifest = Manifest(
            terra_version=__version__,
            title="An interview",
            scenario=PURPOSE,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            of_run=identity_of(run),
            facts={**questions.facts, "at_step": past.step, "instrument": questions.instrument},
            cast=tuple(map(self._as_played, self._seats)),
        )
        with new_bundle(path := new_interview_path(run.path), manifest, config):
            return path

    async def hold(self, writer: BundleWriter, groups: Sequence[Group], pool: Pool) -> None:
        families = (group.model.removeprefix(SCRIPTED_PREFIX) for group in groups)
        scripted = ScriptedModels(
            dict.fromkeys(families, self._script), self._past.plan.config.seed
        )
        asked = list(product(self._seats, range(len(self._questions.texts))))
        with tape_of_its_own(writer, groups, pool, scripted) as tape:
            calls = await all_landed(self._ask(tape, seat, item) for seat, item in asked)
            drafts: list[Draft] = []
            for (seat, item), call in zip(asked, calls, strict=True):
                drafts += self._events(seat, item, call)
            step = self._past.step
            events = [Event(seq=seq, step=step, **vars(draft)) for seq, draft in enumerate(drafts)]
            # A crash may have left some of them written.
            writer.append_events(events[len(list(writer.bundle.events())) :])

    async def _ask(self, tape: Tape, seat: Seat, item: int) -> Call:
        request, tries = self._past.request(seat, self._questions.texts[item]), count()
        ask = asking_with_room(
            tape,
            self._past.group_of(seat),
            lambda _: CallKey(item, seat.id, PURPOSE, next(tries)),
            MORE_ROOM,
        )
        return await ask(replace(request, facts={**request.facts, "item": item}))

    def _events(self, seat: Seat, item: int, call: Call) -> Iterator[Draft]:
        is_answered = call.outcome == Outcome.OK
        yield from self._questions.events(item, seat.id, call.reply if is_answered else "", call)
        if not is_answered:
            text, data = f"{seat.name} gave no answer.", {"reason": call.outcome.value}
            yield Draft(kind=Kind.TURN_MISSED, text=text, actor=seat.id, data=data, call=call.call)

    def _script(self, request: Request, random: Random) -> str:
        return self._questions.scripted_answer(request.facts["item"], request, random)

    def _as_played(self, seat: Seat) -> Agent:
        player: dict[str, Any] = msgspec.structs.asdict(self._past.group_of(seat).player)
        return Agent(**player, id=seat.id, name=seat.name)
