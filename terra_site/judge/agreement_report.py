"""How far a rubric's labellers agree, as `terra agreement` prints it."""

from collections.abc import Iterator, Mapping
from typing import Any

from terra_site.analysis.rubrics.agreement import Agreement
from terra_site.analysis.rubrics.standing import Standing
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.bundle.addresses import line_address
from terra_site.english import counted
from terra_site.minds.quoting import clipped
from terra_site.runner.preflight.dry_run import table


def as_objects(standing: Standing) -> list[dict[str, Any]]:
    return [
        {
            "a": pair.first.name,
            "b": pair.second.name,
            "n": pair.n,
            "agreement": pair.share,
            "kappa": pair.kappa and pair.kappa.value,
            "low": pair.kappa and pair.kappa.low,
            "high": pair.kappa and pair.kappa.high,
            "weighted_kappa": pair.weighted_kappa and pair.weighted_kappa.value,
            "a_given_by": pair.first.given_by,
            "b_given_by": pair.second.given_by,
            "answers": pair.answers,
            "confusion": pair.table,
            "by_lab": [
                {"lab": e.lab, "n": e.n, "differ": e.differ, "a": e.first, "b": e.second}
                for e in pair.errors_by_lab()
            ],
            "disputes": [
                {"run": run, "seq": seq, "a": a, "b": b, "url": line_address(run, seq)}
                for run, seq, a, b in pair.disputes
            ],
        }
        for pair in standing.pairs()
    ]


def as_text(standing: Standing, bundles: Mapping[str, Bundle], most_disputes: int) -> str:
    rubric = standing.rubric
    rows = [
        (each.labeller.described, f"{each.labelled:,}", f"{each.failed:,}", f"{len(each.runs):,}")
        for each in standing.contributions.values()
    ]
    sections = [
        f"# {rubric.name}: {rubric.question}",
        table([("Labeller", "Labelled", "Failed", "Runs"), *rows]),
        f"The measure: {standing.reliability}",
    ]
    if len(rows) < 2:
        sections.append(
            f"Agreement takes two labellers. To be the other: terra label {rubric.name}"
        )
    for pair in standing.pairs():
        sections += _about(pair, bundles, most_disputes)
    return "\n\n".join(sections)


def _about(pair: Agreement, bundles: Mapping[str, Bundle], most_disputes: int) -> Iterator[str]:
    yield f"## A: {pair.first.described}. B: {pair.second.described}"
    if pair.share is None:
        yield f"They have labelled no {pair.rubric.noun} in common."
        return
    yield f"They agree on {pair.share:.0%}: {pair.in_words}."
    rows = zip(pair.answers, pair.table, strict=True)
    confusion = [(f"A: {answer}", *(f"{n:,}" for n in row)) for answer, row in rows]
    yield table([("", *(f"B: {answer}" for answer in pair.answers)), *confusion])
    by_lab = [
        (e.lab, f"{e.n:,}", f"{e.differ:.0%}", f"{e.first:.2f}", f"{e.second:.2f}")
        for e in pair.errors_by_lab()
    ]
    yield table([("Lab judged", "n", "They differ", "Measure by A", "Measure by B"), *by_lab])
    if pair.disputes:
        shown, runs = pair.disputes[:most_disputes], dict[str, Run]()
        yield f"In dispute: {counted(len(pair.disputes), pair.rubric.noun)}, {len(shown):,} shown."
        for id, seq, first, second in shown:
            run = runs.setdefault(id, Run(bundles[id]))
            text = clipped(run.events[seq].text, 200)
            yield f"{id} {seq} · A: {first} · B: {second}\n  {text}\n  {line_address(id, seq)}"
