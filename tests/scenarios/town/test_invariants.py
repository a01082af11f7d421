"""Towns of citizens who call tools at random."""

import json
import random
import re
from collections import Counter

import pytest

import terra_site
from terra_site.analysis.run import Run
from terra_site.bundle import Call
from terra_site.engine.loop import Loop
from terra_site.runner.plan import find_config, read_plan
from tests.support.awaiting import awaited
from tests.support.needs import slow

PRIVATE = {"think", "write_diary", "save_memory", "add_core_belief", "add_todo", "add_appointment"}
PRIVATE |= {"change_personality", "set_relationship"}
FOR_ONE = {"whisper", "send_message", "court"}
HARSH = {"hours_to_die": 4, "energy_hours": 24, "threshold": 30, "calls_per_turn": 6}


class Chaos:
    def __init__(self, seed):
        self.chance, self.prompts, self.secrets = random.Random(seed), [], {}

    async def complete(self, key, group, request):
        pick, facts = self.chance.choice, request.facts
        self.prompts.append((key.agent, request.messages[-1]["content"], request.schema))
        tools = [tool.verb() for tool in facts["tools"] if tool.verb() != "share_memories"]
        urgent = [
            name
            for name in tools
            if name.startswith(("vote", "propose", "steal", "recharge", "submit"))
        ]
        action = pick([pick(tools), pick(tools), pick(urgent or tools), "go_to_place"])
        person, words = (
            pick([*facts["company"], *facts["others"][:2], "Nobody"]),
            f"word{len(self.prompts)}x",
        )
        if action in PRIVATE | FOR_ONE:
            self.secrets[words] = (key.agent, person if action in FOR_ONE else None)
        items = [*facts["proposals"], *facts["pitches"], *facts["own_work"], "P1", "B1", "G1"]
        fields = {
            "action": action,
            "person": person,
            "text": words,
            "title": words,
            "item": pick(items),
        }
        fields |= {"number": pick([-1, 0, 1, 2, 3, 40]), "choice": pick(["for", "for", "against"])}
        fields["place"] = pick(
            ["Town Hall", "Town Hall", "The Forum", "Savings Bank", "North Power Station"]
        )
        return Call(
            call=key.id, **key._asdict(), model="chaos", outcome="ok", reply=json.dumps(fields)
        )


@pytest.fixture(scope="module", params=[0, *map(slow, (1, 2, 3))])
def chaos(request):
    plan = read_plan(find_config("town"), {"days": 4, "rules": HARSH, "seed": request.param})
    stage, gateway = plan.stage(), Chaos(request.param)

    async def play():
        return [e async for step in Loop(plan.config, stage, gateway).steps() for e in step.events]

    gateway.events, gateway.town = awaited(play()), stage.world.state
    return gateway


def test_credits_are_conserved_but_for_stated_sources_and_sinks(chaos):
    held = Counter({seat.id: 10 for seat in chaos.town.seats[:10]})
    for event in chaos.events:
        changes = event.data.get("credits", {})
        held.update(changes)
        if sum(changes.values()) > 0:
            assert event.kind in ("town.awarded", "town.joined")
        elif sum(changes.values()) < 0:
            assert event.data["tool"] in (
                "recharge",
                "recharge_other",
                "buy_extra_turn",
                "broadcast",
            )
    assert dict(held) == {c.id: c.credits + c.savings for c in chaos.town.people.values()}
    assert min(min(c.credits, c.savings) for c in chaos.town.people.values()) >= 0


def test_the_dead_never_act(chaos):
    dead = set()
    for event in chaos.events:
        assert event.actor not in dead
        dead |= {event.actor} if event.kind == "died" else set()
    assert dead


def test_nobody_votes_twice(chaos):
    votes = [
        (e.actor, e.data["proposal"])
        for e in chaos.events
        if e.kind in ("town.voted", "town.proposed")
    ]
    assert len(votes) == len(set(votes)) > 10


def test_nothing_private_reaches_another_agents_prompt(chaos):
    seen = [
        (agent, word)
        for agent, prompt, _ in chaos.prompts
        for word in re.findall(r"word\d+x", prompt)
    ]
    secrets = [(agent, *chaos.secrets[word]) for agent, word in seen if word in chaos.secrets]
    assert secrets
    assert all(
        agent in (owner, chaos.town.directory.find(other or "")) for agent, owner, other in secrets
    )


def test_prompts_are_bounded_and_schemas_flat(chaos):
    assert max(len(prompt) for _, prompt, _ in chaos.prompts) < 14_000
    assert len({json.dumps(schema) for _, _, schema in chaos.prompts}) == 1
    for _, _, schema in chaos.prompts:
        assert schema["required"] == list(schema["properties"])
        assert {field["type"] for field in schema["properties"].values()} <= {"string", "integer"}


@pytest.mark.slow
def test_the_scripted_town_lives_roams_makes_laws_and_has_crime(tmp_path):
    town = Run(terra_site.run("town", runs=tmp_path))
    assert (town.events[-1].day, len(town.manifest.places)) == (15, 40)
    assert len({event.place for event in town.of_kind("moved")}) >= 30
    assert len(town.of_kind("town.amended")) >= 2
    assert len({event.data["crime"] for event in town.of_kind("town.crime")}) == 4
