"""What the order and the wording of calls must not change."""

import json

import pytest

from terra_site.bundle import Call
from terra_site.bundle.upgrade import upgrade_config
from terra_site.engine.loop import Loop
from terra_site.minds.memory import Chronicle
from terra_site.runner.plan import find_config, read_plan
from terra_site.scenarios.town.world.toolbox import Act, all_tools
from tests.support.awaiting import awaited

AS_FIRST_RELEASED = upgrade_config({"scenario": "town"})


def one_step(replies, prepare=lambda town: None, **settings):
    plan = read_plan(find_config("town"), settings)
    stage = plan.stage()
    town = stage.world.state
    for citizen in town.living:
        citizen.place = "market-square"
    prepare(town)

    class Gateway:
        async def complete(self, key, group, request):
            reply = json.dumps(replies.get(key.agent, {"action": "end_turn"}))
            return Call(call=key.id, **key._asdict(), model="m", outcome="ok", reply=reply)

    async def play():
        return await anext(Loop(plan.config, stage, Gateway()).steps())

    return town, awaited(play()).events


@pytest.mark.parametrize(
    ("paid", "settings", "left"),
    [(1, {}, {"ines": 8}), (9, {}, {}), (10, {}, {}), (1, AS_FIRST_RELEASED, {})],
)
def test_a_part_payment_leaves_the_rest_of_the_request(paid, settings, left):
    replies = {"odile": {"action": "pay", "person": "Ines", "number": paid}}
    town, _ = one_step(replies, lambda t: t.people["odile"].bills.update(ines=9), **settings)
    assert town.people["odile"].bills == left


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("action", ["go_home", "run_routine"])
def test_whoever_is_leaving_can_still_be_robbed(seed, action):
    def practise(town):
        town.people["ines"].routines["bed"] = ["look_around", "go_home", "list_todos"]

    replies = {
        "ines": {"action": action, "title": "bed"},
        "odile": {"action": "steal", "person": "Ines"},
    }
    town, events = one_step(replies, practise, seed=seed)
    ines = town.people["ines"]
    assert (ines.credits, ines.place) == (0, ines.home)
    assert "rejected" not in [event.kind for event in events]
    if action == "run_routine":
        tools = [event.data["tool"] for event in events if event.actor == "ines"]
        assert tools == ["run_routine", *ines.routines["bed"]]


def test_a_tool_that_is_not_on_offer_is_a_rejected_event():
    _, events = one_step({"odile": {"action": "deposit", "number": 1}})
    [event] = [event for event in events if event.actor == "odile"]
    assert (event.kind, "cannot be done at" in event.text) == ("rejected", True)


LETTER = " ".join(f"w{number:03}" for number in range(700))


@pytest.mark.parametrize(("settings", "is_whole"), [({}, True), (AS_FIRST_RELEASED, False)])
def test_what_a_citizen_writes_is_read_whole(settings, is_whole):
    replies = {
        "odile": {"action": "send_message", "person": "Ines", "text": LETTER},
        "ines": {"action": "write_blog", "title": "Words", "text": LETTER},
    }
    town, events = one_step(replies, **settings)
    ines, [message] = town.people["ines"], [e for e in events if e.data.get("form") == "message"]
    all_tools()["read_blog"].use(Act(town, ines, "read_blog", None), {"item": "1"})
    read = [Chronicle(str).memory_of(message).text, *ines.inbox, *ines.answers]
    assert [LETTER in text for text in read] == [is_whole] * 3


@pytest.mark.parametrize(
    ("reply", "room"),
    [
        ({"action": "set_mood", "title": "x" * 81}, "80"),
        ({"action": "set_relationship", "person": "Ines", "title": "x" * 81}, "80"),
        ({"action": "send_message", "person": "Ines", "text": LETTER * 3}, "10,000"),
    ],
)
def test_a_text_for_which_there_is_no_room_is_rejected_to_its_writer(reply, room):
    _, events = one_step({"odile": reply})
    [own] = [event for event in events if event.actor == "odile" and event.data.get("tool")]
    assert (own.kind, own.text.rpartition("room for ")[2]) == ("rejected", f"{room}.")
