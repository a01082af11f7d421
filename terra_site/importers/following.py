"""Replace a run with another reading of its log. Labels and citations follow their lines.

A plan is written first, then the run is swapped in one step, and then the plan is carried out and
removed. Each file shows whether it has been dealt with, so the next import can finish a plan that a
kill left, and renumbers nothing twice. A plan whose run was never swapped in is dropped.

Lines are matched between the two readings by their text. A line in any doubt has no match.
"""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from os.path import relpath
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from terra_site.analysis.rubrics.labelling import (
    SUFFIX,
    TASK_SUFFIX,
    UnitLabel,
    is_label_file,
    labelling_bytes,
    read_labelling,
)
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Event, layout
from terra_site.bundle.beside import beside, place_aside, renumbering_path
from terra_site.bundle.citations import LOST, CitingFile, citing_files
from terra_site.bundle.identity import identity_of, line_of
from terra_site.bundle.journal import encode_lines
from terra_site.bundle.store import DEFAULT_RUNS, annotations_folder, is_interview
from terra_site.bundle.writer import BundleWriter
from terra_site.english import counted, listed
from terra_site.registry import current_registry
from terra_site.replacing import finish_interrupted, replacing
from terra_site.search.units import units_of

MOST_LINES_NAMED = 20
_LOST_LINES = "lost-lines.jsonl"
# A text this long, which each reading has once, is the same line whoever is said to speak it.
LONG_ENOUGH_TO_TELL = 20


class _Plan(msgspec.Struct):
    seal: str
    """Of the new bundle's manifest."""
    moves: dict[int, int]
    lost: list[Event]
    beside: list[str]
    aside: str
    """The folder for what cannot follow."""
    cited: dict[str, list[str]]
    """By path from the archive, the numbers by which each of the owner's files cited the run."""


class Replacer:
    def __init__(self, runs: Path, tell: Callable[[str], None]) -> None:
        self._runs, self._tell = runs, tell

    def finish_interrupted(self) -> None:
        for path in self._runs.glob(renumbering_path(Path("*")).name):
            self._carry_out(self._runs / path.stem[1:])

    def replace(self, earlier: Bundle, made: Bundle) -> None:
        """The new run takes the earlier one's id."""
        run = earlier.path
        files = self._citing.get(run.name, []) if self._is_the_projects(run) else []
        own = [path for path in beside(earlier) if not is_interview(path)]
        if own or files:
            moves = matching_lines(earlier, made)
            plan = _Plan(
                seal=made.manifest.seal,
                moves=moves,
                lost=[event for event in earlier.events() if event.seq not in moves],
                beside=[path.name for path in own],
                aside=place_aside(run).name,
                cited={
                    relpath(path.resolve(), self._runs.resolve()): _typed(CitingFile(path), run)
                    for path in files
                },
            )
            for path in own:
                _require_readable(path)
            with replacing(renumbering_path(run)) as draft:
                draft.write_bytes(msgspec.json.encode(plan))
        try:
            with replacing(run) as draft:
                shutil.move(made.path, draft)
        finally:
            if own or files:
                self._carry_out(run)

    def _carry_out(self, run: Path) -> None:
        plan = msgspec.json.decode(renumbering_path(run).read_bytes(), type=_Plan)
        if (run / layout.MANIFEST).exists() and Bundle(run).manifest.seal == plan.seal:
            _Labels(Bundle(run), plan, self._tell).follow()
            for name, typed in plan.cited.items():
                if (path := (self._runs / name).resolve()).is_file():
                    self._renumber(CitingFile(Path(relpath(path))), run, typed, plan)
        renumbering_path(run).unlink()

    def _renumber(self, file: CitingFile, run: Path, typed: list[str], plan: _Plan) -> None:
        finish_interrupted(file.path.parent)
        due = [
            str(plan.moves.get(int(each), LOST + each)) if each.isdigit() else each
            for each in typed
        ]
        if (now := _typed(file, run)) not in (typed, due):
            changes = (f"{a} is now {b}" for a, b in zip(typed, due, strict=True) if a != b)
            self._tell(
                f"{file.path} was edited while {run.name} was being replaced, and is left as it "
                f"is. Check its lines: {', '.join(changes) or 'none has moved'}."
            )
        elif now != due:
            file.renumber(run.name, plan.moves)
            self._tell(f"{file.path}: renumbered the lines of {run.name} that it cites.")
            texts = {event.seq: event.text for event in plan.lost}
            for number in file.numbers:
                if number.run == run.name and number.seq in texts:
                    self._tell(
                        f"{file.place_of(number)}: line {number.seq} of {run.name} is not in the "
                        f"new reading, and is marked {LOST}{number.seq}. It read: "
                        f"“{texts[number.seq or 0][:200]}”"
                    )

    @cached_property
    def _project(self) -> Path:
        around = self._runs.absolute().parent
        has_own_files = any(around.glob("publish.y*ml")) or (around / "docs").is_dir()
        is_usual = self._runs.absolute().name == DEFAULT_RUNS.name and has_own_files
        return around if is_usual else current_registry().project

    def _is_the_projects(self, run: Path) -> bool:
        """Not if the project's own archive has another run of this id."""
        usual = self._project / DEFAULT_RUNS / run.name
        return not usual.exists() or usual.samefile(run)

    @cached_property
    def _citing(self) -> dict[str, list[Path]]:
        by_run: dict[str, list[Path]] = {}
        for file in citing_files(self._project):
            for run in {number.run for number in file.numbers}:
                by_run.setdefault(run, []).append(file.path)
        return by_run


def _typed(file: CitingFile, run: Path) -> list[str]:
    numbers = (number for number in file.numbers if number.run == run.name)
    return [number.typed if number.seq is None else str(number.seq) for number in numbers]


def _require_readable(path: Path) -> None:
    """Damage must stop the import before the run is swapped."""
    if is_label_file(path):
        read_labelling(path)
    elif (path / layout.MANIFEST).exists():
        with BundleWriter(path):
            pass


class _Labels:
    """Moves what lies beside a run to its new lines. A file that is tied to those has moved."""

    def __init__(self, bundle: Bundle, plan: _Plan, tell: Callable[[str], None]) -> None:
        self._run, self._plan, self._tell = Run(bundle), plan, tell
        self._identity, self._aside = identity_of(bundle), bundle.path.with_name(plan.aside)
        self._has_grown = not plan.lost and all(a == b for a, b in plan.moves.items())

    def follow(self) -> None:
        folder = annotations_folder(self._run.bundle.path)
        finish_interrupted(folder)
        finish_interrupted(self._aside)
        for path in filter(Path.exists, map(folder.joinpath, self._plan.beside)):
            if is_label_file(path):
                self._follow_labels(path)
            elif (path / layout.MANIFEST).exists():
                self._follow_tape(path)

    def _follow_labels(self, path: Path) -> None:
        target = path.with_suffix(SUFFIX) if path.suffix == TASK_SUFFIX else path
        with replacing(target) as draft:
            stored = read_labelling(path)
            if stored.heading.of_run == self._identity and not self._has_grown:
                return
            # Notes on a run that has only grown still say how much of it their judge saw.
            is_as_seen = self._has_grown and not stored.rubric.makes_measure
            events = stored.heading.events if is_as_seen else self._identity.lines
            heading = replace(
                stored.heading, events=events, of_run=self._identity, fingerprint=None
            )
            following = [label for label in stored.labels if label.seq in self._plan.moves]
            if stored.rubric.makes_measure:
                units = {unit.lines[0]: unit.lines for unit in units_of(self._run, stored.rubric)}
                following = [label for label in following if self._still_begins(label, units)]
                heading = replace(heading, units=len(units))
            left = sorted({x.seq for x in stored.labels} - {x.seq for x in following})
            self._keep(path, left, f"by {stored.labeller.name} under '{stored.rubric.name}'")
            if following:
                draft.write_bytes(labelling_bytes(heading, map(self._moved, following)))
        if not following or path != target:
            path.unlink()

    def _still_begins(self, label: UnitLabel, units: dict[int, tuple[int, ...]]) -> bool:
        """A label of a scene counts while the scene goes on, but not if it is cut otherwise."""
        lines = tuple(self._plan.moves.get(seq, -1) for seq in label.lines)
        return units.get(lines[0], ())[: len(lines)] == lines

    def _moved(self, label: UnitLabel) -> UnitLabel:
        moves = self._plan.moves
        seq, citations = moves[label.seq], (c for c in label.citations if c.seq in moves)
        return replace(
            label,
            seq=seq,
            seqs=tuple(moves[each] for each in label.seqs if each in moves),
            episode=label.episode.replace(f"-{label.seq}", f"-{seq}", 1),
            citations=tuple(replace(each, seq=moves[each.seq]) for each in citations),
        )

    def _follow_tape(self, path: Path) -> None:
        """Its prompts are published with the run, and must hold no line that is now left out."""
        if self._plan.lost:
            self._aside.mkdir(exist_ok=True)
            path.rename(self._aside / path.name)
            self._tell(f"A judge's calls show lines that are gone, and are kept in {self._aside}.")
        else:
            with BundleWriter(path) as writer:
                writer.update_manifest(of_run=self._identity)

    def _keep(self, path: Path, left: Sequence[int], whose: str) -> None:
        """The whole file as it was, and the lines that are gone, to read it by."""
        if left:
            self._aside.mkdir(exist_ok=True)
            with replacing(self._aside / path.name) as draft:
                shutil.copyfile(path, draft)
            with replacing(self._aside / _LOST_LINES) as draft:
                draft.write_bytes(encode_lines(self._plan.lost))
            self._tell(
                f"{self._run.id}: {counted(len(left), 'label')} {whose} could not follow, at line "
                f"{_some(map(str, left))} of the earlier reading. Kept in {self._aside}."
            )


def _some(seqs: Iterable[str]) -> str:
    every = list(seqs)
    more = len(every) - MOST_LINES_NAMED
    return listed(every[:MOST_LINES_NAMED] + [f"{more:,} more"] * (more > 0))


class _Line(NamedTuple):
    seq: int
    actor: str | None
    text: str
    time: float | None
    neighbours: tuple[int, int] = (-1, -1)
    """The matched lines before and after it, by their seqs in the new reading."""


def matching_lines(earlier: Bundle, later: Bundle) -> dict[int, int]:
    """Map each seq of the earlier reading to the seq of the same line in the later, if certain."""
    old, new = _lines(earlier), _lines(later)
    if len(old) <= len(new) and all(a[:3] == b[:3] for a, b in zip(old, new, strict=False)):
        return {line.seq: line.seq for line in old}
    single = _paired(old, new, lambda line: line.text, most=1)
    names = _new_names((old[a].actor, new[b].actor) for a, b in single.items())
    old = [line._replace(actor=names.get(line.actor, line.actor)) for line in old]
    moves = {a: b for a, b in single.items() if len(old[a].text) >= LONG_ENOUGH_TO_TELL}
    moves |= _paired(old, new, lambda line: (line.actor, line.text), most=1)
    if moves and all(old[a].time == new[b].time for a, b in moves.items()):
        moves |= _paired(old, new, lambda line: (line.actor, line.text, line.time), most=1)
    # Repeated lines match in order, where both readings have as many between the same two lines.
    rest = _unmatched(old, moves), _unmatched(new, {seq: seq for seq in moves.values()})
    return moves | _paired(*rest, lambda line: (line.actor, line.text, line.neighbours))


def _lines(bundle: Bundle) -> list[_Line]:
    return [_Line(event.seq, *line_of(event), event.time) for event in bundle.events()]


def _paired(
    old: Iterable[_Line],
    new: Iterable[_Line],
    key: Callable[[_Line], Hashable],
    most: int | None = None,
) -> dict[int, int]:
    """The lines whose key both readings have equally often, and no more than `most` times."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, lines in enumerate((old, new)):
        for line in lines:
            groups[key(line)][side].append(line.seq)
    alike = (pair for pair in groups.values() if len(pair[0]) == len(pair[1]))
    return {
        a: b
        for before, after in alike
        if most is None or len(before) <= most
        for a, b in zip(before, after, strict=True)
    }


def _new_names(pairs: Iterable[tuple[str | None, str | None]]) -> dict[str | None, str | None]:
    """What each speaker is most often called in the new reading."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))


def _unmatched(lines: Sequence[_Line], matched: dict[int, int]) -> list[_Line]:
    found, waiting, before = list[_Line](), list[_Line](), -1
    for line in (*lines, None):
        if line and line.seq not in matched:
            waiting.append(line)
        else:
            after = matched[line.seq] if line else -1
            found += (each._replace(neighbours=(before, after)) for each in waiting)
            waiting, before = [], after
    return found
