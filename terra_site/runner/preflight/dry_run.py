"""An estimate, as `--dry-run` prints it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from terra_site.gateway.groups import Group
from terra_site.gateway.pacing.budget import dollars
from terra_site.gateway.providers.live import dropped_settings, settings_as_sent
from terra_site.runner.preflight.estimate import Estimate, GroupEstimate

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
