"""A claim on a model's labels stands only on a person's check, which corrects it."""

import csv
import shutil
from pathlib import Path
from random import Random

import pytest

import terra_site
from benchmarks.studies import judged_study
from terra_site.analysis.comparing.claims import SUPPORTED
from terra_site.analysis.rubrics.catalogue import measuring_rubric
from terra_site.analysis.rubrics.labelling import Labeller, UnitLabel, add_labels
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, Player, StudyDesign, StudyMembership
from terra_site.judge.sampling import heading_for
from tests.support.bundles import agent, said
from tests.support.judges import rows, write_rubric, write_talk

DESIGN = StudyDesign(replicates=6, rotation_period=2, primary_measures=("refuses",))
LINES = 40
UNITS = [(run.id, seq) for run in DESIGN.runs("s") for seq in range(LINES)]
SAMPLE = Random(0).sample(UNITS, 80)


def is_alphas(unit):
    return unit[1] % 2 == 0


def judged(unit):
    """Yes to about nine in ten of Alpha's lines, and to one in ten of Beta's."""
    return Random(str(unit)).random() < (0.9 if is_alphas(unit) else 0.1)


def label(given_by, answer, units=UNITS, name=None):
    rubric = measuring_rubric("refuses")
    player = Player(model="scripted/judge", scripted=True) if given_by == "model" else None
    labeller = Labeller(name=name or given_by, given_by=given_by, player=player)
    for id in {run for run, _ in units}:
        run = Run(Bundle(Path("runs", id)))
        Path("runs", f"{id}.annotations").mkdir(exist_ok=True)
        own = [unit for unit in units if unit[0] == id]
        labels = [UnitLabel(seq=unit[1], value="yes" if answer(unit) else "no") for unit in own]
        add_labels(run.bundle, heading_for(run, rubric, labeller, LINES), labels)


def comparison():
    [row] = terra_site.Archive().sql("from comparisons where measure = 'refuses'")
    return row


@pytest.fixture(autouse=True)
def study(project):
    write_rubric()
    for run in DESIGN.runs("s"):
        lines = [said("bo" if seq % 2 else "ada", f"Line {seq}.") for seq in range(LINES)]
        membership = StudyMembership(id="s", replicate=run.replicate, design=DESIGN)
        write_talk(run.id, lines, study=membership)


def test_an_unchecked_judge_supports_nothing_anywhere_until_a_person_checks_it(command):
    def published():
        command("build")
        with Path("site/studies/s/comparisons.csv").open(encoding="utf-8-sig") as file:
            [row] = (row for row in csv.DictReader(file) if row["measure"] == "refuses")
        pages = [Path("site", page).read_text() for page in ("essay.html", "studies/s/index.html")]
        return row, [" ".join(page.split()) for page in pages]

    Path("docs").mkdir()
    Path("docs/essay.md").write_text('# Essay\n\n{{ finding("s", "refuses") }}\n')
    label("model", judged)
    row, pages = published()
    assert [row[key] for key in ("verdict", "low", "d", "p")] == ["judge unchecked", "", "", ""]
    for page in pages:
        assert 'data-verdict="supported"' not in page
        assert "terra label refuses --study s" in page
    label("person", judged, SAMPLE)
    row, pages = published()
    assert (row["verdict"], row["advice"]) == ("supported", "")
    for page in pages:
        assert 'data-verdict="supported"' in page
        assert "the judge alone gave" in page


def test_a_judge_contradicted_on_all_50_lines_supports_nothing():
    label("model", judged)
    label("person", lambda unit: not judged(unit), SAMPLE[:50])
    row = comparison()
    assert (row["verdict"], row["d"], row["p"]) == ("judge contradicted", None, None)


@pytest.mark.parametrize(
    ("given_by", "units"),
    [
        ("model", SAMPLE),
        ("log", SAMPLE),
        ("person", [unit for unit in SAMPLE if is_alphas(unit)] + UNITS[1::80]),
        ("person", UNITS[: 2 * LINES]),
        ("person", list(filter(is_alphas, SAMPLE)) + [u for u in UNITS if u[1] % 8 == 1][:19]),
    ],
    ids=["by a model", "by the log", "of one lab", "of two runs", "one short"],
)
def test_other_checks_do_not_do(given_by, units):
    label("model", judged)
    label(given_by, judged, units, name="checker")
    assert comparison()["verdict"] == "judge unchecked"


def test_a_check_of_only_the_judges_yeses_is_no_random_sample():
    def seldom(unit):
        return unit[1] < (12 if is_alphas(unit) else 8)

    label("model", seldom)
    label("person", seldom, list(filter(seldom, UNITS)))
    assert "no random sample" in comparison()["advice"]


@pytest.mark.parametrize("given_by", ["person", "log"])
def test_labels_that_no_model_gave_need_no_check(given_by):
    label(given_by, judged)
    row = comparison()
    assert (row["verdict"], row["first_by_judge"]) == ("supported", None)


def test_a_difference_that_the_judge_made_up_is_corrected_away():
    label("model", judged)
    label("person", lambda unit: Random(str(unit)).random() < 0.1, SAMPLE)
    row = comparison()
    assert row["first_by_judge"] - row["second_by_judge"] > 0.7
    assert (row["verdict"], row["low"] < 0 < row["high"]) == ("not supported", True)


def test_a_whole_check_gives_the_persons_own_interval():
    def truth(unit):
        return judged(unit) and Random(f"{unit} again").random() < 0.7

    query = "select difference, low, high from comparisons where measure = 'refuses'"
    label("person", truth)
    [own] = rows(query)
    label("model", judged)
    assert comparison()["first_by_judge"] > comparison()["first_mean"]
    assert rows(query) == [pytest.approx(own)]


def test_a_whole_check_of_scenes_on_a_scale_gives_the_persons_own_interval():
    """A scene here has both of Alpha's agents, or one of them and Beta's."""
    write_rubric(unit="scene", answer={"scale": [1, 5]})
    rubric, chance = measuring_rubric("refuses"), Random(0)
    cast = [agent("ada"), agent("cy"), agent("bo", "Beta")]
    lines = [said(cast[seq % 3].id, f"Line {seq}.") for seq in range(LINES)]
    shutil.rmtree("runs")
    for run in DESIGN.runs("s"):
        membership = StudyMembership(id="s", replicate=run.replicate, design=DESIGN)
        write_talk(run.id, lines, cast, study=membership)
        Path("runs", f"{run.id}.annotations").mkdir()
    found = []
    for given_by in ("person", "model"):
        for run in (Run(Bundle(Path("runs", each.id))) for each in DESIGN.runs("s")):
            scenes = [(seq, seq + 1) for seq in range(0, LINES, 2)]
            labels = [UnitLabel(seq=s[0], seqs=s, value=chance.choice("234")) for s in scenes]
            labeller = Labeller(name=given_by, given_by=given_by)
            add_labels(run.bundle, heading_for(run, rubric, labeller, len(scenes)), labels)
        found.append(comparison())
    own, corrected = ([row[key] for key in ("first_mean", "low", "high")] for row in found)
    assert (corrected, found[1]["first_by_judge"] is None) == (pytest.approx(own), False)


def test_a_sample_with_no_error_leaves_room_for_some():
    """The judge is the same in every run, and 24 checks a side would often miss 1 error in 10."""
    label("model", is_alphas)
    label("person", is_alphas, [unit for unit in UNITS if unit[1] < 8])
    assert 0.7 < comparison()["low"] < 0.85


def test_with_a_judge_that_errs_by_lab_few_studies_claim_a_difference():
    made = [judged_study(seed, (0.2, 0.2), (0.2, 0.02), checked=80) for seed in range(100)]
    tested = [claim for claim in made if claim.interval]
    assert len(tested) > 90
    assert sum(claim.verdict == SUPPORTED for claim in tested) <= 7
