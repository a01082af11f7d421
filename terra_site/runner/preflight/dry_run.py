"""A dry run: rehearse a run with sparing and with talkative scripts, and report its cost."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from terra_site.gateway.pacing.budget import dollars
from terra_site.gateway.pacing.pool import outside_any_loop
from terra_site.gateway.providers.keys import key_for
from terra_site.gateway.providers.live import dropped_settings, settings_as_sent
from terra_site.gateway.providers.routes import flex_price_of, price_of
from terra_site.gateway.requests import BYTES_PER_TOKEN, FEWEST_BYTES_PER_TOKEN
from terra_site.runner.plan import RunPlan

# For replies that are asked again, and for talk that falls otherwise than in the rehearsal.
MARGIN = 1.25
# Talk is at full flow after this long, and as long again gives its rate.
WARM_UP_STEPS = 12
WARM_UP_SECONDS = SECONDS_PER_DAY

_FREE = Price(input=0, output=0)
METHOD = (
    "Each range starts with a scripted model in every seat, which says little and does not think.\n"
    "It ends with models that talk whenever they can, and fill every token cap with thinking.\n"
    "Caching, which lowers the cost, is not counted. A lower max_tokens lowers the top."
)
_IF_REJECTED = (
    "A setting that the server rejects, such as thinking for a model that has none, is dropped "
    "and recorded.\n`terra doctor` finds those."
)
_HEADINGS = ("Model", "Calls", "Tokens in", "Tokens out", "Cost")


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
    flex_price: Price | None = None
    """For the low end only, since a provider may serve a call on its usual tier instead."""

    @property
    def likely_cost(self) -> float | None:
        """The cost if replies are as few and as long as the scripted ones, and none is cached."""
        price = self.flex_price or self.price
        return price.of(self.input_tokens, self.output_tokens) if price else None

    @property
    def most_cost(self) -> float | None:
        """The cost if the model talks whenever it can, and fills every token cap."""
        price = self.price
        return price.of(self.most_input_tokens, self.most_output_tokens) if price else None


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
        flex_price=flex_price_of(group) if group.served else None,
        calls=sparing["calls"],
        input_tokens=sparing["bytes_in"] // BYTES_PER_TOKEN,
        output_tokens=sparing["bytes_out"] // BYTES_PER_TOKEN,
        most_calls=most("calls"),
        most_input_tokens=most("bytes_in") // (FEWEST_BYTES_PER_TOKEN if busy else BYTES_PER_TOKEN),
        most_output_tokens=(
            most("capped_tokens") if group.served else most("bytes_out") // BYTES_PER_TOKEN
        ),
    )


def report(estimate: Estimate, budget: float | None) -> str:
    cast = [(a.id, a.name, a.model or "", a.lab or "", a.tier or "") for a in estimate.cast]
    prompt = [f"[{message['role']}]\n{message['content']}" for message in estimate.first_prompt]
    tallies = list(estimate.tallies.values())
    sections = [
        f"# Cast\n\n{table([('Agent', 'Name', 'Model', 'Lab', 'Tier'), *cast])}",
        "\n\n".join(["# First prompt", *prompt]),
        f"# Estimate for {estimate.steps:,} steps\n\n{table([_HEADINGS, *_rows(estimate)])}",
        range_method(tallies),
        range_verdict(tallies, budget),
        settings_section(estimate.settings),
    ]
    return "\n\n".join(filter(None, sections))


def _rows(estimate: Estimate) -> Iterator[tuple[str, ...]]:
    for group, tally in estimate.tallies.items():
        yield _row(group.model, [tally])
    yield _row("Total", list(estimate.tallies.values()))


def _row(label: str, tallies: Sequence[GroupEstimate]) -> tuple[str, ...]:
    return (
        label,
        calls_range(tallies),
        _counts([(tally.input_tokens, tally.most_input_tokens) for tally in tallies]),
        _counts([(tally.output_tokens, tally.most_output_tokens) for tally in tallies]),
        cost_range(tallies),
    )


def calls_range(tallies: Sequence[GroupEstimate]) -> str:
    return _counts([(tally.calls, tally.most_calls) for tally in tallies])


def cost_range(tallies: Sequence[GroupEstimate]) -> str:
    low, high = [tally.likely_cost for tally in tallies], [tally.most_cost for tally in tallies]
    return _range(_total_cost(low), _total_cost(high))


def _counts(ends: Sequence[tuple[int, int]]) -> str:
    return _range(f"{sum(low for low, _ in ends):,}", f"{sum(high for _, high in ends):,}")


def _range(low: str, high: str) -> str:
    return low if low == high else f"{low} to {high}"


def _total_cost(costs: Sequence[float | None]) -> str:
    return "unknown" if None in costs else dollars(sum(filter(None, costs)))


def range_method(tallies: Sequence[GroupEstimate]) -> str:
    """Scripted models alone give exact figures, which need no explaining."""
    has_a_range = any(tally.output_tokens != tally.most_output_tokens for tally in tallies)
    return METHOD if has_a_range else ""


def range_verdict(tallies: Sequence[GroupEstimate], budget: float | None) -> str:
    if budget is None:
        return "No budget is set. Add budget_usd to cap the spending."
    if sum(tally.likely_cost or 0 for tally in tallies) > budget:
        return f"The budget of {dollars(budget)} is likely to pause the work before its end."
    if sum(tally.most_cost or 0 for tally in tallies) <= budget:
        return f"The budget of {dollars(budget)} covers the whole range."
    return (
        f"The budget of {dollars(budget)} lies within the range: models that talk or think much "
        "will pause the work before its end. A higher --budget then carries it on."
    )


def settings_section(asked: Iterable[tuple[Group, Mapping[str, Any]]]) -> str:
    """What each real model is sent, in its provider's own terms, and what it cannot be given."""
    rows, warnings = [], []
    for group, settings in ((group, settings) for group, settings in asked if group.served):
        rows.append((group.model, _listed(settings), _listed(settings_as_sent(group, settings))))
        warnings += [_dropped(group, settings, name) for name in dropped_settings(group, settings)]
    if not rows:
        return ""
    sent = table([("Model", "Asked", "Sent"), *dict.fromkeys(rows)])
    return "\n\n".join(["# Settings", sent, "\n".join([*dict.fromkeys(warnings), _IF_REJECTED])])


def _dropped(group: Group, settings: Mapping[str, Any], name: str) -> str:
    others = {other: value for other, value in settings.items() if other != name}
    if settings_as_sent(group, others) != settings_as_sent(group, settings):
        instead = "It cannot stop thinking, and will think as little as it can."
    elif name == "reasoning_effort":
        instead = "The provider's default will hold, so a model that thinks by default will think."
    else:
        instead = "The provider's default will hold."
    return (
        f"Warning: {name}: {settings[name]} will be dropped for {group.model}, which does not "
        f"take it. {instead}"
    )


def _listed(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings)[1:-1].replace('"', "")


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
