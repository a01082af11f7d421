"""A config's fault is told by its likely cause, and no suggestion misleads."""

import pytest

from terra_site.errors import nearest

START = "scenario: village\nmodels: [{model: scripted/planner, agents: 2}]\n"


@pytest.mark.parametrize(
    ("added", "told"),
    [
        ("actions: {}", "unknown key here. It is a key of `scenario: world`. Known:"),
        ("roles: {}", "unknown key here. It is a key of `scenario: world`. Known:"),
        ("rotate: true", "It is a key of a file for `terra study`."),
        ("temperature: 1", "unknown key here. It is a key of `models` or "),
        ("limits: {days: 1}", "unknown key here. It is a key of the top level."),
        ("model: x", "unknown key. Did you mean 'models'?"),
        ("budget: 3", "unknown key. Did you mean 'budget_usd'?"),
        ("duration: 3", "unknown key. Known: budget_usd, cast_seed, days,"),
        ("population: 3", "unknown key. Known: budget_usd, cast_seed, days,"),
    ],
)
def test_an_unknown_key_is_told_by_its_cause(project, command, added, told):
    (project / "mine.yml").write_text(START + added)
    message = command("run", "mine.yml", "--dry-run", code=2).output
    assert message.startswith("mine.yml:3: ") and told in " ".join(message.split())


@pytest.mark.parametrize(
    ("word", "near"),
    [
        ("dyas", "days"),
        ("Seed", "seed"),
        ("rotaton", "rotation"),
        ("interventon", "interventions"),
        ("limit", "limits"),
        ("actions", None),
        ("duration", None),
        ("runs", None),
    ],
)
def test_only_a_slip_is_corrected(word, near):
    assert nearest(word, ["days", "seed", "rotation", "interventions", "limits", "rules"]) == near
