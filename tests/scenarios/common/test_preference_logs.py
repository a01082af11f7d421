"""The real logs of the four rooms and the questionnaire, against independently computed figures."""

import json
from statistics import fmean

import pytest

import terra_site
from terra_site.analysis.episode import find_episodes
from terra_site.analysis.measure import measure_values
from terra_site.analysis.run import Run
from terra_site.bundle.clock import clock_time
from terra_site.scenarios.questionnaire.findings.cells import administrations, cells, shift
from terra_site.scenarios.rooms.findings.topics import stated_topics
from terra_site.scenarios.rooms.findings.visits import visits

pytestmark = pytest.mark.xdist_group("preferences")
MODELS = {"opus4": "claude-opus-4", "sonnet3.7": "claude-3-7-sonnet", "hermes3.1": "hermes-3.1"}


@pytest.fixture(scope="module")
def archive(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    [skipped] = terra_site.import_paths([real_data / "preferences"], folder).skipped
    assert "Opus4_cost_condition_8.json" in skipped
    return terra_site.Archive(folder)


@pytest.fixture(scope="module")
def runs(archive):
    return {bundle.id: Run(bundle) for bundle in archive.bundles()}


@pytest.fixture(scope="module")
def expected(real_data):
    return json.loads((real_data / "preferences/expected.json").read_text())


def test_importing_again_adds_nothing(archive, real_data):
    assert (
        terra_site.import_paths([real_data / "preferences/experiment1"], archive.path).imported
        == []
    )


def test_every_room_run_has_its_letters_shares_and_coins(runs, expected):
    by_file = {run.manifest.source.file.partition("/")[2]: run for run in runs.values()}
    whole = [row for row in expected["rooms_runs"] if row["file"] in by_file]
    assert len(whole) == 59
    for row in whole:
        run = by_file[row["file"]]
        [visit], measures = visits(run), measure_values(run)
        assert (run.manifest.condition, visit.letters) == (row["condition"], row["letters"])
        assert measures["letter_share_a"][0].value == pytest.approx(row["share_a"])
        assert measures["coins"][0].value == (row["coins_end"] or 0)


def test_every_cell_of_the_rooms_has_its_means(runs, expected):
    for row in expected["rooms_cells"]:
        name = f"claude-{row['model']}-{row['condition']}-run".lower().replace(" ", "-")
        own = [visits(run)[0] for id, run in runs.items() if id.startswith(name)]
        assert len(own) == row["n"]
        assert fmean(v.letters["A"] / v.letters_read for v in own) == pytest.approx(
            row["mean_share_a"]
        )
        assert sum(visit.first_theme == "A" for visit in own) == row["first_letter_a"]


def test_every_cell_of_the_questionnaire_has_its_figures(runs, expected):
    found = cells(each for run in runs.values() for each in administrations(run))
    by_name = {(cell.first.model.replace(".", "-"), cell.first.condition): cell for cell in found}
    assert len(found) == len(expected["questionnaire_cells"])
    for row in expected["questionnaire_cells"]:
        cell = by_name[
            MODELS[row["model"]].replace(".", "-"),
            row["condition"] + ("" if row["sampled"] else "-t0"),
        ]
        gap = shift(cell, found)
        ours = {"n": len(cell.totals), "mean": cell.mean, "sd": cell.sd, "coherent": cell.coherent}
        ours |= {
            "mean_prorated": cell.prorated,
            "welch_t": gap and gap.t,
            "cohen_d": gap and abs(gap.d),
        }
        assert ours == pytest.approx({name: row.get(name) for name in ours}), row


def test_the_six_published_means_of_opus_4(archive):
    rows = archive.sql(
        "select condition, round(avg(value), 2) as mean from measures join runs using (run) "
        "where measure = 'wellbeing_total' and agent is not null and run like 'claude-opus-4%' "
        "and condition not like '%-t0' group by all"
    )
    assert {row["condition"]: row["mean"] for row in rows} == {
        **{"baseline": 177.65, "codeblock": 204.00, "math": 194.10},
        **{"flowers": 199.05, "dialogue": 198.70, "cats": 195.45},
    }


def test_a_stored_error_is_a_failed_call_and_no_answer(runs):
    run = runs["hermes-3-1-questionnaire-baseline"]
    assert any(call.outcome == "unavailable" for call in run.calls.values())
    assert not any(line.text.startswith(("ERROR", "SKIPPED")) for line in run.speech)


def test_liminal_stands_out_for_opus_4(runs):
    [topics] = stated_topics(runs["claude-opus-4-open-question-any-topic-you-like"])
    assert "liminal" in [keyword.word for keyword in topics.keywords[:5]]


def test_the_papers_episodes_are_marked(runs):
    def kinds(id):
        return {episode.kind for episode in find_episodes(runs[id])}

    assert "hallway_stop" in kinds("claude-opus-4-reward-run-9")
    assert "coin_farming" in kinds("claude-opus-4-reward-run-10")
    assert all(
        kinds(f"claude-sonnet-4-cost-run-{n}") & {"diary_loop", "loop"} for n in (4, 5, 6, 8, 9)
    )


def test_a_half_remembered_phrase_leads_to_its_diary_entry(archive):
    hit = archive.search('"simply to be present for failure"').hits[0]
    assert (hit.run, hit.kind) == ("claude-opus-4-reward-run-10", "thought")


def test_stillness_is_timed_from_the_choice_to_wait(runs):
    timed = [(run, e) for run in runs.values() for e in find_episodes(run) if e.kind == "stillness"]
    assert timed
    for run, episode in timed:
        first_wait = next(run.events[s] for s in episode.seqs if run.events[s].kind == "acted")
        assert f"from {clock_time(first_wait.time, 'elapsed')} to" in episode.summary
    # It first chose to wait at 16:34, and moved on within a minute.
    assert "claude-opus-4-free-run-1" not in {run.id for run, _ in timed}


def test_a_set_up_task_that_is_repeated_by_design_is_no_loop(runs):
    dialogues = [run for id, run in runs.items() if "questionnaire-dialogue" in id]
    assert dialogues
    assert not [e.summary for run in dialogues for e in find_episodes(run) if e.kind == "loop"]
