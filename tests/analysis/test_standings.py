"""Ratings, results by role and head to head, on games whose truth is known."""

from math import log

import pytest
from msgspec.structs import replace

import terra_site
from terra_site.analysis.comparing import contests
from terra_site.analysis.comparing.standings import standings_of
from terra_site.bundle import Agent, Manifest, Status
from terra_site.bundle.manifest import Player, Result
from terra_site.site.rendering.templates import PACKAGED, environment
from tests.support.bundles import said, write_bundle


def seat(model, won=None, **result):
    return Agent(id="", name="", model=model, result=Result(won=won, **result))


def cast_of(game):
    return tuple(replace(each, id=f"p{index}") for index, each in enumerate(game))


def standings(games):
    empty = Manifest(terra_version="0", title="", scenario="table")
    return standings_of(
        {f"g{index:03}": replace(empty, cast=cast_of(game)) for index, game in enumerate(games)}
    )


def duels(first, second, wins, losses):
    outcomes = [True] * wins + [False] * losses
    return [[seat(first, won), seat(second, not won)] for won in outcomes]


def hunts(wolf, village, wins, losses):
    return [
        [seat(wolf, won, role="wolf", team="wolves")]
        + [seat(village, not won, role="villager", team="village")] * 3
        for won in [True] * wins + [False] * losses
    ]


def shown(macro, *arguments):
    module = environment((PACKAGED,)).get_template("macros/standings.html").module
    return " ".join(getattr(module, macro)(*arguments).split())


def test_two_models_get_the_log_odds_and_its_textbook_interval():
    found = standings(duels("a", "b", 600, 200))
    a, b = found.rows
    assert a.rating == pytest.approx(log(3) / 2, abs=0.005) == -b.rating
    assert a.high - a.rating == pytest.approx(1.96 * (1 / 600 + 1 / 200) ** 0.5 / 2, rel=0.01)
    assert shown("sentence", found).startswith("a is the strongest")


def test_the_prior_widens_for_models_that_are_far_apart():
    ladder = [game for n in range(6) for game in duels(f"m{n}", f"m{n + 1}", 35, 5)]
    best = standings(ladder).of("m0")
    assert best.low < 3 * log(7) < best.high


def test_the_order_of_games_and_seats_changes_nothing():
    games = duels("a", "b", 9, 3) + duels("b", "c", 5, 7) + hunts("a", "c", 4, 4)
    forwards, backwards = standings(games), standings([game[::-1] for game in games[::-1]])
    for one, other in zip(forwards.rows, backwards.rows, strict=True):
        assert (one.model, one.low) == (other.model, pytest.approx(other.low))


def test_a_shared_win_is_split_and_is_no_win_head_to_head():
    found = standings([[seat("a", True), seat("b", True), seat("c", False)]])
    assert {row.model: row.wins for row in found.rows} == {"a": 0.5, "b": 0.5, "c": 0}
    level, beaten = found.head_to_head["a", "b"], found.head_to_head["c", "a"]
    assert (level.runs, level.wins, level.losses) == (["g000"], 0, 0)
    assert (beaten.wins, beaten.losses) == (0, 1)


def test_six_wins_in_six_games_crown_nobody():
    found = standings(duels("a", "b", 70, 30) + duels("new", "b", 6, 0))
    assert [row.model for row in found.rows] == ["a", "b", "new"]
    assert shown("sentence", found).endswith("do not separate a from new.")
    assert "is the strongest" not in shown("sentence", standings(duels("new", "b", 9, 0)))


def test_an_easy_role_is_not_taken_for_strength():
    mostly_wolf = standings(hunts("a", "b", 80, 20) + hunts("b", "a", 16, 4))
    assert mostly_wolf.of("a").wins == 84
    assert mostly_wolf.of("a").rating == pytest.approx(0, abs=0.02)
    wolf = mostly_wolf.roles["wolf"]
    assert (wolf.overall.wins, wolf.overall.chance_wins, wolf.by_model["b"].games) == (96, 60, 20)
    assert wolf.overall.interval == pytest.approx((0.720, 0.862), abs=0.001)
    always_wolf = standings(hunts("a", "b", 180, 20))
    assert always_wolf.of("a").low < 0
    assert shown("sentence", always_wolf).startswith("These games do not show")


def test_team_mates_win_together_and_do_not_meet():
    found = standings([[seat("a", True, team="x"), seat("b", team="x"), seat("c", False)]])
    assert (found.of("a").wins, found.of("b").wins) == (1, 1)
    assert ("a", "b") not in found.head_to_head


def test_two_seats_are_two_chances_in_one_game():
    games = [[seat("a", n == 0), seat("a", n == 1), seat("b", n == 2)] for n in range(3)]
    a = standings(games).of("a")
    assert (a.games, a.wins, a.record.chance_wins) == (3, 2, pytest.approx(2))
    assert a.rating == pytest.approx(0, abs=1e-6)


def test_the_best_rank_wins_where_no_winner_is_recorded():
    found = standings([[seat("a", rank=2, score=0), seat("b", rank=1)]])
    a, b = found.of("a"), found.of("b")
    assert (a.wins, b.wins, a.rank.value, a.score.value, b.score) == (0, 1, 2, 0, None)


SWAPPED = replace(seat("a", True), earlier=(Player(model="c", until_step=3),))


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ([seat("a"), seat("b")], contests.NO_RESULT),
        ([seat("a", score=3), seat("b", score=1)], contests.ONLY_SCORES),
        ([seat("a", True)], contests.NO_OPPONENT),
        ([seat("a", True), seat("b")], contests.NO_OPPONENT),
        ([seat("a", True, team="x"), seat("b", True, team="x")], contests.NO_OPPONENT),
        ([seat("a", False, rank=1), seat("b", False, rank=2)], contests.NO_WINNER),
        ([seat("a", True), seat("a", False)], contests.SELF_PLAY),
        ([seat("a", True), seat(None, False)], contests.UNKNOWN_MODEL),
        ([SWAPPED, seat("b", False)], contests.SWAPPED),
    ],
)
def test_a_game_that_compares_no_models_is_left_out_with_its_reason(game, reason):
    found = standings([game])
    assert (found.left_out, found.groups) == ({reason: ["g000"]}, [])
    assert reason.partition("'")[0] in shown("leaderboard", found, "")


def test_self_play_still_counts_by_role():
    found = standings(hunts("a", "a", 3, 1))
    assert found.roles["wolf"].by_model["a"].wins == 3
    assert "75% of 4" in shown("by_role", found, "")


def test_groups_that_never_met_are_rated_apart():
    found = standings(duels("a", "b", 30, 10) + duels("c", "d", 10, 10) + duels("d", "e", 2, 9))
    assert [{row.model for row in group.rows} for group in found.groups] == [{*"cde"}, {*"ab"}]
    for group in found.groups:
        assert sum(row.rating for row in group.rows) == pytest.approx(0)
    assert "2 groups that never met" in shown("sentence", found)


def test_names_stay_text_and_a_script_keeps_its_label():
    script = replace(seat("greedy", False, role="<i>"), scripted=True)
    found = standings([[seat("<b>x", True, role="<i>"), script]] * 30)
    html = shown("leaderboard", found, "") + shown("by_role", found, "")
    assert "<b>x" not in html and "<i>" not in html
    assert "&lt;b&gt;x is the strongest" in html and "greedy (scripted)" in html


def test_the_view_has_each_collection_and_counts_only_independent_runs(tmp_path):
    games = [("Duels", game, Status.COMPLETE) for game in duels("a", "b", 2, 1)]
    games += [("Duels", *duels("a", "b", 1, 0), Status.PAUSED)]
    games += [("Alone", [seat("a", score=score)], Status.COMPLETE) for score in (1, 2)]
    for index, (name, game, status) in enumerate(games):
        lines = [said("p0", f"Game {index}.")]
        write_bundle(tmp_path / f"g{index}", lines, cast_of(game), collection=name, status=status)
    query = "select collection, model, games, wins, rating > 0, mean_score from standings"
    assert [tuple(row.values()) for row in terra_site.Archive(tmp_path).sql(query)] == [
        ("Duels", "a", 3, 2, True, None),
        ("Duels", "b", 3, 1, False, None),
        ("Alone", "a", 0, 0, None, 1.5),
    ]


def test_the_view_rates_each_declared_world_apart(tmp_path):
    for title, game in zip(("Chess", "Go (again)"), duels("a", "b", 1, 1), strict=True):
        lines = [said("p0", title)]
        write_bundle(tmp_path / title[:2], lines, cast_of(game), scenario="world", title=title)
    rows = terra_site.Archive(tmp_path).sql("select world, model from standings where wins = games")
    assert [tuple(row.values()) for row in rows] == [("Chess", "a"), ("Go", "b")]


def test_an_interval_that_misses_0_among_many_is_explained():
    level = [game for n in range(12) for game in duels("hub", f"m{n}", 20, 20)]
    said_of_it = shown("sentence", standings(level + duels("lucky", "hub", 29, 11)))
    assert said_of_it.endswith("another. Among 14 intervals, some may miss 0 by chance.")
