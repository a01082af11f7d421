"""Where each rubric stands in an archive: who labelled what, whose labels count, and how well."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import get_args

from terra_site.analysis.measure import declared_measures
from terra_site.analysis.rubrics.agreement import Agreement
from terra_site.analysis.rubrics.catalogue import measuring_rubric, rubric_files
from terra_site.analysis.rubrics.labelling import (
    GivenBy,
    Labeller,
    Labelling,
    label_files,
    labellings,
)
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.english import counted, listed

NOT_VALIDATED = "Not validated"
FEWEST_TO_GO_BY = 20


@dataclass
class Contribution:
    """What one labeller did under one version of a rubric."""

    labeller: Labeller
    answers: Counter[str] = field(default_factory=Counter)
    failed: int = 0
    abridged: int = 0
    units: int = 0
    """In the runs that it labelled."""
    runs: list[str] = field(default_factory=list)
    judged_own_lab: bool = False

    @property
    def labelled(self) -> int:
        return self.answers.total()

    def add(self, run: Run, labelling: Labelling) -> None:
        self.answers.update(value for _, value in labelling.answered)
        self.failed += sum(label.value is None for label in labelling.labels)
        self.abridged += sum(label.abridged for label in labelling.labels)
        self.units += labelling.heading.units
        self.runs.append(run.id)
        self.judged_own_lab |= shares_a_lab(labelling.labeller, run.bundle)


def shares_a_lab(labeller: Labeller, bundle: Bundle) -> bool:
    lab = labeller.player and labeller.player.lab
    return bool(lab) and lab in {player.lab for player in bundle.manifest.players}


@dataclass
class Standing:
    """One version of a rubric, over an archive."""

    rubric: Rubric
    contributions: dict[str, Contribution] = field(default_factory=dict)
    """By `Labeller.key`."""
    agreements: dict[tuple[str, str], Agreement] = field(default_factory=dict)
    set_aside: int = 0
    """Labels under other versions of the rubric."""

    def add(self, run: Run, own: list[Labelling]) -> None:
        by_key = {each.labeller.key: each for each in own}
        for key, each in by_key.items():
            self.contributions.setdefault(key, Contribution(each.labeller)).add(run, each)
        for pair in combinations(sorted(by_key), 2):
            first, second = by_key[pair[0]], by_key[pair[1]]
            empty = Agreement(self.rubric, first.labeller, second.labeller)
            self.agreements.setdefault(pair, empty).add(run, first, second)

    @property
    def labelled(self) -> int:
        return sum(each.labelled for each in self.contributions.values())

    @property
    def runs(self) -> list[str]:
        return sorted({run for each in self.contributions.values() for run in each.runs})

    def pairs(self) -> Iterator[Agreement]:
        """Every two labellers, even those with no unit in common."""
        for pair in combinations(sorted(self.contributions), 2):
            first, second = (self.contributions[key].labeller for key in pair)
            yield self.agreements.get(pair) or Agreement(self.rubric, first, second)

    @property
    def counted(self) -> Contribution | None:
        """Whose labels make the measure. None if `measure_by` names nobody who gave any.

        Without it, whoever was given the most units. In a tie that is a model.
        """
        everyone = [self.contributions[key] for key in sorted(self.contributions)]
        if wanted := (self.rubric.measure_by or "").casefold():
            exact = [c for c in everyone if c.labeller.name.casefold() == wanted]
            short = [c for c in everyone if c.labeller.name.casefold().endswith(f"/{wanted}")]
            everyone = exact or short
        return max(everyone, key=lambda each: each.labelled + each.failed, default=None)

    @property
    def check(self) -> Agreement | None:
        """The best check of the counted labels: by a person if any did, on the most units."""
        own = self.counted.labeller.key if self.counted else ""
        checks = [each for pair, each in sorted(self.agreements.items()) if own in pair and each.n]

        def rank(agreement: Agreement) -> tuple[bool, bool, int, int]:
            trust = get_args(GivenBy).index(_other(agreement, own).given_by)
            return agreement.kappa is None, agreement.n < FEWEST_TO_GO_BY, trust, -agreement.n

        return min(checks, key=rank, default=None)

    @property
    def reliability(self) -> str:
        """Who gave the labels and how well they hold up. It goes wherever the measure does."""
        if self.counted is None:
            return f"{NOT_VALIDATED}."
        labeller, check = self.counted.labeller, self.check
        sentences = [f"{labeller.credit}."]
        if check is None or check.kappa is None:
            sentences.append(f"{NOT_VALIDATED}.")
        if check:
            other = _other(check, labeller.key)
            few = ", too few to go by" if check.kappa and check.n < FEWEST_TO_GO_BY else ""
            sentences.append(f"Against {other.described}: {check.in_words}{few}.")
        if self.counted.judged_own_lab:
            sentences.append("The judge shares a lab with some of the judged.")
        return " ".join(sentences)

    def warnings(self) -> Iterator[str]:
        name, names = self.rubric.name, [c.labeller.name for c in self.contributions.values()]
        if self.set_aside and not names:
            yield (
                f"The rubric '{name}' has changed, which sets {counted(self.set_aside, 'label')} "
                "aside. Annotate again, or undo the edit."
            )
        elif self.counted is None and names:
            yield (
                f"The rubric '{name}' makes no measure: its measure_by is "
                f"'{self.rubric.measure_by}', and its labels are by {listed(names)}."
            )
        elif self.counted and not self.rubric.measure_by and self._is_a_close_choice(self.counted):
            yield (
                f"The rubric '{name}' has labels by {listed(names)}. Those of "
                f"{self.counted.labeller.name} make the measure. To choose, set measure_by."
            )

    def _is_a_close_choice(self, chosen: Contribution) -> bool:
        """A sample that was labelled as a check is no rival."""
        others = (each for each in self.contributions.values() if each is not chosen)
        return any(2 * each.labelled > chosen.labelled for each in others)


def _other(agreement: Agreement, key: str) -> Labeller:
    return agreement.second if agreement.first.key == key else agreement.first


def standings_of(bundles: Iterable[Bundle], rubrics: Mapping[str, Rubric]) -> dict[str, Standing]:
    """By name, each rubric that makes a measure and has labels in these runs.

    `rubrics` says which version counts. For any other name it is the one with the most labels.
    """
    versions: dict[str, dict[str, Standing]] = defaultdict(dict)
    for run in (Run(bundle) for bundle in bundles if label_files(bundle.path)):
        by_version = defaultdict(list)
        for each in (each for each in labellings(run) if each.rubric.makes_measure):
            by_version[each.rubric.name, each.rubric.version].append(each)
        for (name, version), own in by_version.items():
            current = rubrics.get(name)
            rubric = current if current and current.version == version else own[0].rubric
            standing = versions[name].setdefault(version, Standing(rubric))
            standing.add(run, [x for x in own if x.rubric.answers == standing.rubric.answers])
    names = sorted(versions.keys() - declared_measures().keys())
    return {name: _current(versions[name], rubrics.get(name)) for name in names}


def standing_named(name: str, bundles: Sequence[Bundle]) -> Standing:
    """Of the project's rubric or, failing that, of one that came with these runs' labels."""
    if name not in rubric_files() and (found := standings_of(bundles, {}).get(name)):
        return found
    rubric = measuring_rubric(name)
    return standings_of(bundles, {rubric.name: rubric}).get(rubric.name, Standing(rubric))


def _current(versions: dict[str, Standing], rubric: Rubric | None) -> Standing:
    if rubric is None:
        standing = max(versions.values(), key=lambda each: each.labelled)
    else:
        standing = versions.get(rubric.version, Standing(rubric))
    standing.set_aside = sum(each.labelled for each in versions.values()) - standing.labelled
    return standing
