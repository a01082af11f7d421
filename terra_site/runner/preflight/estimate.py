"""A dry run: rehearse the run twice, with sparing and with talkative stand-ins, and count."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any

from terra_site.bundle import Agent, Message
from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.bundle.writer import BundleWriter
from terra_site.engine.casting import cast_member
from terra_site.engine.scenario import Stage
from terra_site.errors import BadInput
from terra_site.gateway.groups import Group, Price
from terra_site.gateway.pacing.pool import outside_any_loop
from terra_site.gateway.providers.keys import key_for
from terra_site.gateway.providers.routes import price_of
from terra_site.gateway.requests import BYTES_PER_TOKEN, FEWEST_BYTES_PER_TOKEN
from terra_site.runner.plan import RunPlan

# For replies that are asked again, and for talk that falls otherwise than in the rehearsal.
MARGIN = 1.25
# Talk is at full flow after this long, and as long again gives its rate.
WARM_UP_STEPS = 12
WARM_UP_SECONDS = SECONDS_PER_DAY

_FREE = Price(input=0, output=0)


@dataclass
class GroupEstimate:
    """The low end of a group's range, and as `most_...` the high end."""

    price: Price | None
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    most_calls: int = 0
    most_input_tokens: int = 0
    most_output_tokens: int = 0

    @property
    def likely_cost(self) -> float | None:
        """The cost if replies are as few and as long as the scripted ones, and none is cached."""
        return self._cost(self.input_tokens, self.output_tokens)

    @property
    def most_cost(self) -> float | None:
        """The cost if the model talks whenever it can, and fills every token cap."""
        return self._cost(self.most_input_tokens, self.most_output_tokens)

    def _cost(self, input_tokens: int, output_tokens: int) -> float | None:
        return self.price.of(input_tokens, output_tokens) if self.price else None


@dataclass
class Estimate:
    cast: list[Agent]
    tallies: dict[Group, GroupEstimate]
    missing_keys: list[str]
    steps: int = 0
    first_prompt: list[Message] = field(default_factory=list)
    settings: list[tuple[Group, dict[str, Any]]] = field(default_factory=list)
    """Each different set that a group is asked with."""


def estimate(plan: RunPlan, writer: BundleWriter | None = None) -> Estimate:
    """Calls no model and needs no key. Only `writer` is written to: the sparing rehearsal."""
    budgeted = plan.config.budget_usd is not None
    if faults := plan.model_faults(lambda group: price_of(group, budgeted)):
        raise BadInput("\n".join(faults))
    return outside_any_loop(lambda: asyncio.run(_estimate(plan, writer)))


async def _estimate(plan: RunPlan, writer: BundleWriter | None) -> Estimate:
    sparing = plan.rehearsal(writer=writer)
    steps = len([None async for _ in sparing.steps()])
    busy = [await _talkative_use(variant) for variant in _talkative_plans(plan)]
    return Estimate(
        cast=[cast_member(plan.config, seat) for seat in sparing.stage.world.seats],
        tallies={
            group: _tally(group, sparing.use[group], [each[group] for each in busy])
            for group in plan.config.groups
        },
        missing_keys=plan.model_faults(key_for),
        steps=steps,
        first_prompt=sparing.first_prompt,
        settings=[(group, each) for group, sets in sparing.settings.items() for each in sets],
    )


def _talkative_plans(plan: RunPlan) -> Iterator[RunPlan]:
    """A model that is swapped in is counted as if it played from the start."""
    config = plan.config
    if not all(group.scripted for group in config.groups):
        yield plan
        for step in sorted({swap.step for swap in config.swaps} - {0}):
            early = [s.model_copy(update={"step": 0}) for s in config.swaps if s.step <= step]
            yield replace(plan, config=config.model_copy(update={"swaps": early}))


async def _talkative_use(plan: RunPlan) -> dict[Group, Counter[str]]:
    """Count a talkative rehearsal's use. If the run's length is known, extrapolate to it."""
    rehearsal = plan.rehearsal(plan.scenario.talker)
    length, warm_up, by_clock = _span(plan, rehearsal.stage)
    marks: list[tuple[float, dict[Group, Counter[str]]]] = []
    async for step in rehearsal.steps():
        reached = (rehearsal.stage.world.time or 0) if by_clock else step.number + 1
        if length > reached >= warm_up * (len(marks) + 1):
            marks.append((reached, {g: rehearsal.use[g].copy() for g in plan.config.groups}))
        if len(marks) == 2:
            (began, before), (ended, after) = marks
            repeats = (length - ended) / (ended - began)
            for group, use in after.items():
                use.update({k: ceil(n * repeats) for k, n in (use - before[group]).items()})
            return after
    return rehearsal.use


def _span(plan: RunPlan, stage: Stage) -> tuple[int, int, bool]:
    """The run's length (0 if unknown), the warm-up, and whether they are seconds or steps."""
    steps = plan.config.steps
    if stage.most_steps:
        return min(stage.most_steps, steps or stage.most_steps), WARM_UP_STEPS, False
    return (stage.most_seconds or 0) if steps is None else 0, WARM_UP_SECONDS, True


def _tally(group: Group, sparing: Counter[str], busy: list[Counter[str]]) -> GroupEstimate:
    def most(name: str) -> int:
        count = max(use[name] for use in (sparing, *busy))
        return ceil(count * MARGIN) if busy else count

    return GroupEstimate(
        price=price_of(group, budgeted=False) if group.served else _FREE,
        calls=sparing["calls"],
        input_tokens=sparing["bytes_in"] // BYTES_PER_TOKEN,
        output_tokens=sparing["bytes_out"] // BYTES_PER_TOKEN,
        most_calls=most("calls"),
        most_input_tokens=most("bytes_in") // (FEWEST_BYTES_PER_TOKEN if busy else BYTES_PER_TOKEN),
        most_output_tokens=(
            most("capped_tokens") if group.served else most("bytes_out") // BYTES_PER_TOKEN
        ),
    )
