"""Labels from a table of run, seq and value. Nothing is stored unless every row can be read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from terra_site.analysis.rubrics.labelling import (
    GivenBy,
    Labeller,
    LabelsHeading,
    UnitLabel,
    add_labels,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Player
from terra_site.bundle.beside import make_room
from terra_site.bundle.events import storable
from terra_site.bundle.labs import lab_of, model_inside
from terra_site.errors import BadInput, suggest
from terra_site.importers.rows import Columns, read_rows
from terra_site.judge.sampling import given_before, heading_for, kept_labels, label_of
from terra_site.search.units import Unit, units_of
from terra_site.spreadsheet import original_text

MOST_FAULTS = 10

_COLUMNS = Columns(
    {
        "run": ("run", "runid"),
        "seq": ("seq", "line", "linenumber"),
        "value": ("value", "label", "answer"),
        "reason": ("reason", "note", "notes", "comment"),
    },
    required=("run", "seq", "value"),
)
_WITH_THOUSANDS = re.compile(r"\d{1,3}([,.\s]\d{3})+")


class _Row(NamedTuple):
    line: int
    seq: int
    value: str
    reason: str


@dataclass
class TableReport:
    labeller: Labeller
    stored: int = 0
    changed: int = 0
    """Of those, the units to which this labeller had given another value."""
    blank: list[int] = field(default_factory=list)
    outside: list[int] = field(default_factory=list)
    """Like `blank`, the rows' line numbers. These name a line that the rubric does not ask of."""


def named_labeller(name: str, given_by: GivenBy | None = None) -> Labeller:
    """Unless it is said otherwise, a name with a model's in it is that model's."""
    model = model_inside(name)
    given_by = given_by or ("model" if model or "/" in name else "person")
    player = Player(lab=lab_of(model or name)) if given_by == "model" else None
    return Labeller(name=name, given_by=given_by, player=player)


def take_table(
    path: Path, bundles: Sequence[Bundle], rubric: Rubric, labeller: Labeller
) -> TableReport:
    reader = _TableReader(path, bundles, rubric, TableReport(labeller))
    made = [reader.labels_of(bundle, rows) for bundle, rows in reader.rows_by_run().items()]
    reader.stop_at_faults()
    if not reader.report.stored:
        raise BadInput(
            f"{path}: no row gives a value for a {rubric.noun} that the rubric '{rubric.name}' "
            "is asked of. Check its `unit` and `where`."
        )
    for bundle, heading, labels in made:
        if labels:
            make_room(bundle)
            add_labels(bundle, heading, labels)
    return reader.report


class _TableReader:
    def __init__(
        self, path: Path, bundles: Sequence[Bundle], rubric: Rubric, report: TableReport
    ) -> None:
        self._path, self._rubric, self.report = path, rubric, report
        self._bundles = {bundle.id.casefold(): bundle for bundle in bundles}
        self._faults: list[str] = []

    def rows_by_run(self) -> dict[Bundle, list[_Row]]:
        if not self._path.is_file():
            raise BadInput(f"{self._path}: there is no such file.")
        found = defaultdict(list)
        for line, cells, _ in read_rows(self._path, _COLUMNS):
            run, seq, typed, reason = (_text(cells.get(column)) for column in _COLUMNS.names)
            number, value = _seq_in(seq), self._rubric.answer_in(typed)
            if not typed:
                self.report.blank.append(line)
            elif (bundle := self._bundles.get(run.casefold())) is None:
                known = (each.id for each in self._bundles.values())
                self._fault(line, f"there is no run '{run[:120]}' to label. {suggest(run, known)}")
            elif number is None:
                self._fault(line, f"seq should be a line's number, not '{seq[:40]}'.")
            elif value is None:
                self._fault(line, f"value should be {self._rubric.allowed}, not '{typed[:40]}'.")
            else:
                found[bundle].append(_Row(line, number, value, reason))
        return found

    def labels_of(
        self, bundle: Bundle, rows: Sequence[_Row]
    ) -> tuple[Bundle, LabelsHeading, list[UnitLabel]]:
        run, rubric, report = Run(bundle), self._rubric, self.report
        units, labels = units_of(run, rubric), []
        earlier = kept_labels(given_before(run, rubric, report.labeller), units)
        for unit, row in self._by_unit(run, units, rows).items():
            report.stored += 1
            report.changed += unit in earlier and earlier[unit].value != row.value
            labels.append(label_of(unit, rubric, row.value, row.reason))
        return bundle, heading_for(run, rubric, report.labeller, len(units)), labels

    def _by_unit(self, run: Run, units: Sequence[Unit], rows: Sequence[_Row]) -> dict[Unit, _Row]:
        unit_of = {seq: unit for unit in units for seq in unit.lines}
        taken: dict[Unit, _Row] = {}
        for row in rows:
            if row.seq >= len(run.events):
                last = len(run.events) - 1
                self._fault(row.line, f"{run.id} has lines 0 to {last}, not {row.seq}.")
            elif row.seq not in unit_of:
                self.report.outside.append(row.line)
            elif (first := taken.setdefault(unit_of[row.seq], row)).value != row.value:
                self._fault(
                    row.line,
                    f"this gives '{row.value}' to the {self._rubric.noun} that line {first.line} "
                    f"gives '{first.value}'. A table holds one labeller's labels.",
                )
        return taken

    def _fault(self, line: int, problem: str) -> None:
        self._faults.append(f"{self._path}:{line}: {problem}")
        if len(self._faults) == MOST_FAULTS:
            self.stop_at_faults()

    def stop_at_faults(self) -> None:
        if self._faults:
            raise BadInput("\n".join([*self._faults, "No label was stored."]))


def _seq_in(typed: str) -> int | None:
    """As a spreadsheet or R may write it: `1,200`, `12.0`, `1e+05`."""
    plain = re.sub(r"\D", "", typed) if _WITH_THOUSANDS.fullmatch(typed) else typed
    with suppress(ValueError):
        number = float(plain.replace(",", "."))
        return int(number) if number >= 0 and number.is_integer() else None
    return None


def _text(cell: object) -> str:
    return "" if cell is None else storable(original_text(str(cell).strip()))
