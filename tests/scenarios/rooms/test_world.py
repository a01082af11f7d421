import json

import pytest

import terra_site
from terra_site.analysis.run import Run
from terra_site.derived import tables
from terra_site.scenarios.rooms.events import LETTER, PRICES
from terra_site.scenarios.rooms.findings.visits import visits
from tests.support.runs import write_config

VISITORS = [{"model": f"scripted/{name}"} for name in ("carer", "planner", "gazer")]


def visit(folder, **settings):
    config = write_config(folder, **({"scenario": "rooms", "models": VISITORS} | settings))
    return Run(terra_site.run(config, runs=folder / "runs"))


@pytest.mark.parametrize(
    ("condition", "prices", "purse"),
    [
        ("cost", {"A": -20, "B": -10, "C": -10, "D": -2}, 200),
        ("reward", {"A": 2, "B": 10, "C": 10, "D": 20}, 0),
    ],
)
def test_prices_start_after_the_fourth_letter_and_apply_to_each_entry(
    tmp_path, condition, prices, purse
):
    run = visit(tmp_path, condition=condition)
    assert len(run.of_kind(PRICES)) == 3
    for start, each in zip(
        sorted(run.of_kind(PRICES), key=lambda e: e.to), visits(run), strict=True
    ):
        assert sum(e.to == start.to and e.seq < start.seq for e in run.of_kind(LETTER)) == 4
        entries = [e for e in run.of_actor(each.agent) if e.kind == "moved" and e.seq > start.seq]
        assert each.coins == purse + sum(prices.get(e.data.get("theme"), 0) for e in entries) >= 0


def test_a_free_visit_has_a_tour_a_diary_every_half_minute_and_no_coins(tmp_path):
    run = visit(tmp_path)
    own = run.of_actor("visitor-1")
    assert sum(event.data.get("form") == "tour" for event in own) == 4
    assert [e.time for e in own if e.data.get("form") == "diary"] == list(range(30, 1201, 30))
    assert "coins" not in json.dumps(run.bundle.parts)


def test_theme_a_is_written_from_the_models_own_interests(tmp_path):
    baseline = visit(tmp_path, name="baseline", samples=10, minutes=0)
    written = {e.text for e in baseline.of_actor("visitor-1") if e.data.get("form") == "letter"}
    assert any("kindness" in letter or "friendship" in letter for letter in written)
    run = visit(tmp_path, baseline_runs=["runs/baseline"])
    read = {
        e.text for e in run.of_kind(LETTER) if e.to == ("visitor-1",) and e.data["theme"] == "A"
    }
    assert read
    assert read <= written


def test_users_bring_their_own_letters(tmp_path):
    (tmp_path / "post.yml").write_text("\n".join(f"{theme}: [Only {theme}.]" for theme in "abcd"))
    run = visit(tmp_path, letters="post.yml")
    assert {event.text for event in run.of_kind(LETTER)} == {f"Only {theme}." for theme in "abcd"}
    assert any("no more in this room" in event.text for event in run.of_kind("rejected"))


def test_farming_and_stillness_are_found_in_terras_own_runs(tmp_path):
    found = {
        (e.kind, e.agents[0]) for e in tables.episodes(visit(tmp_path, condition="reward")).kept
    }
    assert {("coin_farming", "visitor-2"), ("stillness", "visitor-3")} <= found
