"""An estimate, as `--dry-run` prints it."""

from collections.abc import Iterator, Sequence

from terra_site.gateway.budget import dollars
from terra_site.runner.estimate import Estimate, Tally

_HEADINGS = ("Model", "Calls", "Tokens in", "Tokens out", "Likely cost", "At the token cap")


def report(estimate: Estimate, budget: float | None) -> str:
    cast = [(a.id, a.name, a.model or "", a.lab or "", a.tier or "") for a in estimate.cast]
    prompt = [f"[{message['role']}]\n{message['content']}" for message in estimate.first_prompt]
    sections = [
        f"# Cast\n\n{table([('Agent', 'Name', 'Model', 'Lab', 'Tier'), *cast])}",
        "\n\n".join(["# First prompt", *prompt]),
        f"# Estimate for {estimate.steps:,} steps\n\n{table([_HEADINGS, *_rows(estimate)])}",
        "Counted by playing the run with a scripted model in every seat. Real models will talk\n"
        "more or less, reasoning raises the cost towards the last column, and caching lowers it.",
        budget_verdict([tally.likely_cost for tally in estimate.tallies.values()], budget),
    ]
    return "\n\n".join(sections)


def _rows(estimate: Estimate) -> Iterator[tuple[str, ...]]:
    for group, tally in estimate.tallies.items():
        yield _row(group.model, [tally])
    yield _row("Total", list(estimate.tallies.values()))


def _row(label: str, tallies: Sequence[Tally]) -> tuple[str, ...]:
    return (
        label,
        f"{sum(tally.calls for tally in tallies):,}",
        f"{sum(tally.input_tokens for tally in tallies):,}",
        f"{sum(tally.output_tokens for tally in tallies):,}",
        total_cost([tally.likely_cost for tally in tallies]),
        total_cost([tally.capped_cost for tally in tallies]),
    )


def total_cost(costs: Sequence[float | None]) -> str:
    return "unknown" if None in costs else dollars(sum(filter(None, costs)))


def budget_verdict(costs: Sequence[float | None], budget: float | None) -> str:
    if budget is None:
        return "No budget is set. Add budget_usd to cap the spending."
    if sum(filter(None, costs)) > budget:
        return f"The budget of {dollars(budget)} is likely to pause the work before its end."
    return f"The budget of {dollars(budget)} covers the likely cost."


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
