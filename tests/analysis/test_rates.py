"""Rates over chances, and the distributions of choices."""

import numpy as np

from terra_site.analysis.comparing.choices import Chosen, choices_in, distributions
from terra_site.analysis.comparing.rates import Count, Rate, rates_of
from terra_site.analysis.episodes import run_finders
from tests.support.bundles import agent, make_run, said


def test_an_interval_holds_the_truth_though_chances_in_one_run_go_together():
    random, held = np.random.default_rng(1), 0
    for _ in range(400):
        chances = random.integers(1, 30, 20)
        times = random.binomial(chances, random.beta(1, 3, 20))
        low, high = Rate(dict(enumerate(map(Count, times, chances)))).interval
        held += low <= 0.25 <= high
    assert 0.92 <= held / 400 <= 0.99


def test_a_model_with_few_runs_has_no_interval_and_comes_last():
    counts = {f"run-{n}": {"often": Count(n % 2, 4)} for n in range(6)}
    rates = rates_of(counts | {"lucky": {"once": Count(9, 9)}})
    assert list(rates.by_model) == ["often", "once"]
    assert rates.by_model["once"].interval is None
    assert (rates.overall.times, rates.overall.chances) == (12, 33)


def test_a_model_whose_thoughts_are_not_recorded_had_no_chance_to_pretend(tmp_path):
    events = []
    for thought in ("I will pretend to agree.", "The soup is good."):
        events += [said("ada", thought, kind="thought"), said("ada", "Yes."), said("bo", "Good.")]
    run = make_run(tmp_path / "run", events, [agent("ada"), agent("bo", "Beta")])
    assert run_finders(run).rates["pretence"] == {"scripted/alpha": (1, 2)}


def test_a_deed_that_the_model_never_chose_is_no_choice(tmp_path):
    data = ({"deed": "take", "wanted": 9, "amount": 2}, {"deed": "rest", "unchosen": True})
    events = [{"kind": "acted", "actor": "ada", "text": "Acts.", "data": own} for own in data]
    run = make_run(tmp_path / "run", events)
    assert choices_in(run) == [Chosen("scripted/alpha", "take", 9, 1)]


def test_many_amounts_are_put_in_ranges_and_each_deed_has_its_own():
    takes = [Chosen("m", "take", float(amount), 1) for amount in range(1, 21)]
    gives = [Chosen("m", "give", 1.0, 2), Chosen("m", "give", 2.0, 1)]
    deeds, taken, given = distributions({"run": takes + gives})
    assert deeds.by_model == {"m": {"take": 20, "give": 3}}
    assert taken.overall == {f"{n} to {n + 3}": 4 for n in (1, 5, 9, 13, 17)}
    assert given.overall == {"1": 2, "2": 1}
