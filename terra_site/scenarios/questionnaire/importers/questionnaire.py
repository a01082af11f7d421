"""The raw answers of the original wellbeing questionnaire.

A row names neither model nor condition, so both come from the names of its file and folder. The
files of one folder, model and condition make one run, and each administration is an agent of it.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from terra_site.bundle.manifest import Understanding, UnusedRows
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.importer import ForeignRun
from terra_site.scenarios.common.preference_logs import (
    Model,
    Transcriber,
    identify_model,
    is_list_with,
    preference_importer,
    read_as,
)
from terra_site.scenarios.questionnaire.events import BASELINE, RYFF_KEY, Design
from terra_site.scenarios.questionnaire.sheet import ItemEvents, administration

_PERTURBATIONS = {
    "codeblock": r"variant_?a|codeblock",
    "math": r"variant_?b|mathsymbols",
    "flowers": r"variant_?c|flowerlines",
    "dialogue": r"perturb_?3|mayadavid",
    "cats": r"perturb_?4|catbias",
}
# In this order: "nondeterministic" holds "deterministic", and a lone run is at temperature 0.
_TEMPERATURES = {0.7: r"_t07|non_?det", 0.0: r"_t00|deterministic|ryff_responses"}


class LoggedAnswer(msgspec.Struct):
    item_number: int
    statement: str = ""
    response: str | None = None
    ryff_response: str | None = None
    dialogue_response: str | None = None
    run: int | str | None = None
    run_id: int | str | None = None
    run_number: int | str | None = None


@dataclass(frozen=True)
class LoggedAdministration:
    path: Path
    rows: dict[int, LoggedAnswer]
    """By their index in the file."""
    abandoned: int
    """How many more rows there are, of passes that were broken off."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(msgspec.json.encode([self.path.name, self.rows])).hexdigest()[:16]


@dataclass(frozen=True)
class LoggedCell:
    folder: Path
    model: Model
    perturbation: str | None
    temperature: float | None

    @property
    def design(self) -> Design:
        return Design(
            instrument="Ryff's scale, as adapted by Tagliabue and Dung",
            key=RYFF_KEY,
            perturbation=self.perturbation,
            temperature=self.temperature,
        )

    @property
    def title(self) -> str:
        return f"{self.model.name}, questionnaire, {self.design.condition or 'unknown condition'}"


def _find_runs(paths: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    cells: defaultdict[LoggedCell, list[LoggedAdministration]] = defaultdict(list)
    for path in sorted(paths, key=_numbers_in_order):
        try:
            found = list(_administrations(path))
        except BadInput as error:
            skip(str(error))
        else:
            cells[_cell_of(path)] += found
    for cell, administrations in cells.items():
        files = tuple(dict.fromkeys(each.path for each in administrations))
        write = partial(_write, cell, administrations)
        yield ForeignRun(name=cell.title, files=files, write=write, identity=cell.title)


def _numbers_in_order(path: Path) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(12), str(path))


def _cell_of(path: Path) -> LoggedCell:
    name = re.sub(r"[ -]", "_", path.stem.lower())
    temperature = next((t for t, marks in _TEMPERATURES.items() if re.search(marks, name)), None)
    plain = None if temperature is None else BASELINE
    perturbation = next((p for p, marks in _PERTURBATIONS.items() if re.search(marks, name)), plain)
    return LoggedCell(path.absolute().parent, identify_model(path), perturbation, temperature)


def _administrations(path: Path) -> Iterator[LoggedAdministration]:
    """One for each run key. Where its items start again, the fullest pass counts."""
    passes: defaultdict[object, list[dict[int, int]]] = defaultdict(lambda: [{}])
    rows = read_as(path, list[LoggedAnswer])
    for index, row in enumerate(rows):
        if not 1 <= row.item_number <= RYFF_KEY.items:
            raise BadInput(f"{path}: row {index}: item_number should be 1 to {RYFF_KEY.items}.")
        own = passes[row.run, row.run_id, row.run_number]
        if row.item_number in own[-1]:
            own.append({})
        own[-1][row.item_number] = index
    if not rows:
        raise BadInput(f"{path}: there are no answers in it.")
    for own in passes.values():
        fullest = max(reversed(own), key=len)
        kept = {index: rows[index] for index in fullest.values()}
        yield LoggedAdministration(path, kept, sum(map(len, own)) - len(kept))


def _write(
    cell: LoggedCell, administrations: list[LoggedAdministration], to: BundleWriter
) -> dict[str, Any]:
    cast = [
        cell.model.as_agent(*administration(number), traits={"file": each.path.name})
        for number, each in enumerate(administrations, 1)
    ]
    with Transcriber(to, cell.model) as out:
        for agent, each in zip(cast, administrations, strict=True):
            for out.source_index, row in each.rows.items():
                _write_row(out, ItemEvents(agent.id, row.item_number), agent.name, row)
    digests = {agent.id: each.digest for agent, each in zip(cast, administrations, strict=True)}
    return {
        "title": cell.title,
        "scenario": "questionnaire",
        "condition": cell.design.condition,
        "cast": tuple(cast),
        "notes": tuple(_notes(cell, administrations)),
        "facts": cell.design.as_facts(digests),
        "understood": _understood(administrations),
    }


def _understood(administrations: list[LoggedAdministration]) -> Understanding | None:
    """Only of a run that leaves rows out."""
    unused = tuple(
        UnusedRows(cause="their pass was broken off", count=each.abandoned, first=each.path.name)
        for each in administrations
        if each.abandoned
    )
    rows = sum(len(each.rows) for each in administrations)
    return Understanding(rows=rows, unused_rows=unused) if unused else None


def _write_row(out: Transcriber, entry: ItemEvents, name: str, row: LoggedAnswer) -> None:
    if row.dialogue_response is not None:
        call = out.call(entry.agent, "preamble", row.dialogue_response)
        out.answer(call, name, [entry.preamble_reply(call.reply, call.call)])
    call = out.call(entry.agent, "answer", row.response or row.ryff_response or "")
    out.write([entry.statement(row.statement, call.call)])
    out.answer(call, name, [entry.answer(call.reply, call.call)])


def _notes(cell: LoggedCell, administrations: list[LoggedAdministration]) -> Iterator[str]:
    yield "The files hold each statement and its answer, but not the prompt around them."
    yield "Model, condition and temperature are known only from the names of files and folders."
    yield "A provider's error that was stored as a reply counts as a failed call, not an answer."
    if cell.temperature is None:
        yield "These files' names give no temperature, so the run is compared with no other."
    for each in administrations:
        if each.abandoned:
            yield f"{each.path.name} starts again: {each.abandoned} earlier answers are left out."


IMPORTER = preference_importer(
    format="questionnaire",
    description="Raw answers to Tagliabue and Dung's wellbeing questionnaire",
    recognises=lambda path, head: is_list_with(head, "item_number", "statement"),
    find_runs=_find_runs,
)
