"""What rules, votes and descriptions give, and that an agent's words arrive whole."""

import json
from dataclasses import replace
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest

from terra_site.runner.plan import RunPlan, read_plan
from terra_site.runner.start import bundle_for
from terra_site.scenarios.common.naming import Directory
from tests.support.worlds import BARE, Played

pytestmark = pytest.mark.usefixtures("project")

RULES = [
    {"does": {"me.c": "me.c + mean(all.c)"}},
    {"does": {"me.c": "me.c * 3 / (1 + sum(here.c))", "me.d": "max(all.c) - me.d"}},
    {"when": "me.c == min(all.c) and step == 2", "dies": "of want"},
    {"when": "me.c > mean(all.c)", "does": {"me.c": "me.c - count(all)"}, "once": True},
    {"when": "world.pot > 0", "does": {"world.pot": "world.pot - 1", "me.d": "me.d + 1"}},
    {"does": {"world.pot": "world.pot + chance(0.3)", "me.d": "me.d + roll(1, 6)"}},
    {"does": {"me.d": "me.d + 1"}, "tells": "{{ me.name }} {{ sum(all.d) }}", "seen_by": "me"},
]


def outcome(personas, rules):
    """After four steps in which nobody acts."""
    config = {
        "scenario": "world",
        "premise": "You are here.",
        "personas": personas,
        "world": {"pot": 2},
        "each": {"c": 5, "d": 0},
        "rules": [{"every": "step"} | rule for rule in rules],
        "steps": 1,
        "models": [{"model": "scripted/carer", "agents": len(personas)}],
    }
    Path("world.json").write_text(json.dumps(config | {"step_minutes": 360}))
    world, told = read_plan(Path("world.json")).stage().world, set()
    for step in range(4):
        drafts = [*world.begin(step), *world.advance(step)]
        told |= {draft.text for draft in drafts if draft.kind in ("world.happened", "died")}
    people = {id: (who.levels, who.alive) for id, who in world.state.people.items()}
    return world.state.levels, people, told


def test_the_order_of_the_roster_never_changes_what_a_rule_gives():
    random = Random(1)
    for _ in range(12):
        personas = [{"name": name, "has": {"c": random.randint(1, 9)}} for name in "PQRS"]
        rules = random.sample(RULES, 3)
        assert outcome(personas, rules) == outcome(personas[::-1], rules), rules


@pytest.mark.parametrize(("edition", "bo"), [(2, 10), (1, 12.5)])
def test_a_rule_reads_everyone_as_they_were_before_it(edition, bo):
    rule = "{day: 1, does: {me.c: me.c + mean(all.c)}, tells: 'In all {{ sum(all.c) }}.'}"
    played = Played(BARE + f"edition: {edition}\nsteps: 1\neach: {{c: 5}}\nrules: [{rule}]\n", 2)
    assert played.last("c") == {"ada": 10, "bo": bo}
    assert played.texts("world.happened")[-1] == f"In all {10 + bo}."


def test_all_pay_into_a_pot_one_takes_the_last_loaf_and_only_the_poorest_dies():
    played = Played(
        BARE.replace("Cy", "{name: Cy, has: {c: 1}}")
        + """\
steps: 1
world: {pot: 0, loaves: 1}
each: {c: 5, fed: 0}
rules:
  - {every: step, does: {world.pot: world.pot + me.c / 3}}
  - {when: world.loaves > 0, does: {world.loaves: world.loaves - 1, me.fed: 1}}
  - {when: me.c == min(all.c), dies: of want}
  - {when: world.pot * 3 == 11, tells: Nothing is lost.}
"""
    )
    assert sorted(played.last("fed").values()) == [0, 0, 1]
    assert played.texts("died", "world.happened") == ["Cy dies of want.", "Nothing is lost."]


@pytest.mark.parametrize(
    ("bos_choice", "count", "told"),
    [
        ("Bo", "none is valid. Votes for Bo, who is gone, are void.", []),
        ("Ada", "Ada 1. Votes for Bo, who is gone, are void.", ["Ada is sent away."]),
    ],
)
def test_ballots_for_someone_who_is_gone_are_void(bos_choice, count, told):
    world = """\
votes: {banish: {tells: "{{ winner.name }} is sent away.", leaves: goes}}
rules: [{when: me.name == 'Bo' and step == 1, dies: of cold}]
"""
    ada, cy, di = ([{"action": "banish", "person": name}] for name in ("Bo", "Bo", bos_choice))
    played = Played(BARE.replace("Cy", "Cy, Di") + world, 4, Ada=ada, Cy=cy, Di=di)
    assert played.texts("world.counted") == [f"The votes are counted (banish): {count}"]
    assert played.texts("world.happened") == told


def test_descriptions_are_filled_in_afresh_for_each_turn():
    world = """\
scenario: world
premise: It is step {{ step }}.
step_minutes: 720
personas: [{name: Ada, about: "You own {{ me.catch }}."}]
places: [{name: the shore, description: "Jetty {{ day }}."}]
world: {fish: {start: 100, about: "half is {{ world.fish / 2 }}"}, dust: 0.00001}
each: {catch: 0}
actions:
  cast:
    about: |
      Take one of the
      {{ world.fish }} fish.
    does: {world.fish: world.fish - 1, me.catch: 1}
interventions: [{kind: news, step: 1, text: "Only {{ world.fish }} are left."}]
"""
    first, second = Played(world, 1, Ada=[{"action": "cast"}]).prompts("ada")
    assert "{{" not in first + second
    for words in ("step 0.", "own 0.", "Jetty 1.", "half is 50)", "the 100 fish", "dust: 0.00001"):
        assert words in first
    for words in ("step 1.", "own 1.", "half is 49.5", "the 99 fish", "Only 99 are"):
        assert words in second


@pytest.mark.parametrize(
    "effect",
    ["says: text, seen_by: other", "says: text", "tells: 'It reads {{ text }}'", "notable: true"],
)
def test_a_long_text_reaches_its_reader_whole_or_is_rejected_to_its_writer(effect):
    world = f"actions: {{write: {{args: {{other: anyone, text: text}}, {effect}}}}}\n"
    letter = " ".join(f"w{number:03}" for number in range(700))
    moves = [{"action": "write", "other": "A", "text": text} for text in (letter, letter * 3)]
    played = Played(BARE.replace("Ada, Bo", "A, B") + world, 2, B=moves)
    assert sum(letter in event.text for event in played.events) == 1
    assert letter in played.prompts("a")[-1]
    [rejection] = played.texts("rejected")
    assert "10,497 characters, and there is room for 10,000" in rejection
    assert played.knew(rejection) == ["b"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        *(("a", "A"), ("An", "An"), ("agent a", "Agent A"), ("Agent", None), ("Agent An", None)),
        *(("🐱", "🐱"), ("mill", "The Mill"), ("a mill", "The Mill"), ("the", None)),
    ],
)
def test_a_name_may_be_or_hold_an_article(typed, found):
    directory = Directory()
    for name in ("A", "An", "Agent A", "Agent B", "🐱", "The Mill"):
        directory.add(name, name)
    assert directory.find(typed) == found


ENDLESS = "\n{% for a in range(100000) %}{% for b in range(100000) %}{% endfor %}{% endfor %}"


@pytest.mark.parametrize(
    ("file", "text", "arguments", "message"),
    [
        ("prompts/interview.md", ENDLESS, ["ask", "theirs", "Ada", "Well?"], "line 2: it asks"),
        ("prompts/act.md", "{{ 'x' * 10 ** 10 }}", ["resume", "theirs"], "line 1: it asks"),
        ("prompts/system.md", "{{ [1, 2] | random }}", ["replay", "theirs"], "line 1: `random`"),
        ("prompts/persona.md", ENDLESS, ["fork", "theirs", "--at", "0"], "line 2: it asks"),
        ("phrases.yml", "everyone: []", ["resume", "theirs"], ":1: everyone"),
        ("phrases.yml", "everyone:\n  plan: ['{me}']", ["resume", "theirs"], ":2: everyone.plan"),
    ],
)
def test_a_strangers_bundle_is_bounded_wherever_it_is_executed(
    command, file, text, arguments, message
):
    Path("mine.yml").write_text(BARE + "models: [{model: scripted/carer, agents: 2}]")
    plan = read_plan(Path("mine.yml"))
    theirs = replace(plan, inputs={**plan.inputs, file: text})
    as_sound = patch.object(RunPlan, "stage", return_value=plan.stage())
    with as_sound, bundle_for(theirs, Path("runs/theirs")):
        pass
    error = command(*arguments, code=2).stderr
    assert file in error
    assert message in error
