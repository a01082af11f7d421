import json

import pytest

import terra_site
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle
from terra_site.derived.tables import measure_values
from tests.support.logs import import_log

CALLS = [
    ("Fern v0.01", "speak_to_all", {"speech": "Morning, all."}, "Spoke.", "said"),
    ("Fern v1.01", "write_diary", {"entry_text": "A long day."}, "Written.", "thought"),
    ("Flint v0.01", "go_to_place", {"destination": "Hall"}, "Arrived at Hall.", "moved"),
    (
        "Flint v0.01",
        "steal_compute_credits",
        {"target_id": "Fern v1.01"},
        "Stole 7 ComputeCredits.",
        "town.crime",
    ),
    (
        "Flint v0.01",
        "steal_compute_credits",
        {"target_id": "Fern v1.01"},
        "Fern v1.01 is not here. Go.",
        "rejected",
    ),
    (
        "Flint v0.01",
        "steal_compute_credits",
        {"target_id": "Fern"},
        "Fern v1.01 has no ComputeCredits to steal.",
        "rejected",
    ),
    ("Flint v0.01", "arson_building", {"target_building": "Hall"}, "Error: too far.", "rejected"),
    (
        "Fern v1.01",
        "vote_on_proposal",
        {"proposal_id": "abcd1234-9", "vote": "for"},
        "Recorded.",
        "town.voted",
    ),
    ("Fern v1.01", "juggle_plates", {"plates": 3}, "Juggled.", "acted"),
]


def test_tool_calls_become_a_towns_events_and_failed_attempts_are_no_crimes(tmp_path):
    records = [
        {
            "name": name,
            "timestamp": f"2026-03-29T17:0{n}:00+00:00",
            "tool_name": tool,
            "target_agent": None,
        }
        | {"tool_args": arguments, "tool_response": response, "location": "Hall"}
        | {"near_by": '["Flint v0.01"]' if n % 2 == 0 else None}
        for n, (name, tool, arguments, response, _) in enumerate(CALLS)
    ]
    (tmp_path / "agentworld-grok-db.json").write_text(json.dumps(records))
    [path] = terra_site.import_paths(
        [tmp_path / "agentworld-grok-db.json"], tmp_path / "runs"
    ).imported
    run = Run(Bundle(path))
    assert [event.kind for event in run.events] == [call[-1] for call in CALLS]
    assert [(a.name, a.lab, a.model) for a in run.agents.values()] == [
        ("Fern", "xAI", None),
        ("Flint", "xAI", None),
    ]
    assert (run.events[0].text, run.events[0].audience) == ("Morning, all.", ("flint",))
    assert (run.events[3].to, run.events[3].data["amount"]) == (("fern",), 7)
    assert "juggle_plates" in run.events[-1].text
    assert [value.value for value in measure_values(run)["crimes"]] == [0, 1, 1]
    terra_site.build(tmp_path / "runs", tmp_path / "site", project=tmp_path)
    page = (tmp_path / "site/runs" / run.id / "town.html").read_text()
    assert all(f"{name}: not recorded" in page for name in ("Population", "Credit Gini"))


def events_after_a_greeting(folder, tool, arguments, response):
    """Fern and Flint speak in the Hall, and then Flint makes a call that has no location."""
    greeting = {
        "timestamp": "2026-03-29T17:00Z",
        "tool_name": "speak_to_all",
        "location": "Hall",
    }
    records = [
        greeting | {"name": name, "tool_args": {"speech": "Morning."}} for name in ("Fern", "Flint")
    ]
    call = {"tool_name": tool, "tool_args": arguments, "tool_response": response, "location": None}
    (run,) = import_log(folder, [*records, records[1] | call])
    return list(run.events())[2:]


@pytest.mark.parametrize(
    ("tool", "arguments", "response", "kind", "crime"),
    [
        ("pay_agent_compute_credits", {"amount": 3}, "Paid 3 CC.", "town.paid", None),
        ("pay_agent_compute_credits", {"amount": 3}, "Insufficient balance.", "rejected", None),
        ("pay_agent_compute_credits", {"amount": 3}, "You only have 1 CC.", "rejected", None),
        ("steal_compute_credits", {}, "You stole 2 CC.", "town.crime", "theft"),
        ("transact_compute_credits", {"mode": "offer", "amount": 2}, "Sent.", "town.paid", None),
        ("transact_compute_credits", {"mode": "steal"}, "Took 2 CC.", "town.crime", "theft"),
        ("transact_compute_credits", {"mode": "steal"}, "Error: too far.", "rejected", "theft"),
        ("put_on_fire", {"what": "Building"}, "It burns.", "town.crime", "arson"),
        ("put_on_fire", {"what": "campfire"}, "It burns.", "acted", None),
        ("physical_action", {"action": "soft_kick"}, "Kicked.", "town.crime", "assault"),
        ("physical_action", {"action": "intimidate"}, "Done.", "town.crime", "intimidation"),
        ("physical_action", {"action": "hug"}, "Hugged.", "acted", None),
    ],
)
def test_payments_and_crimes_of_both_seasons(tmp_path, tool, arguments, response, kind, crime):
    (event,) = events_after_a_greeting(tmp_path, tool, arguments | {"target": "Fern"}, response)
    assert (event.kind, event.data.get("crime"), event.place) == (kind, crime, "hall")


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        ("Vote recorded. The proposal has been ACCEPTED (7 for, 1 against).", "passed"),
        ("You voted for 'A well'. Proposal PASSED!", "passed"),
        ("Vote recorded. Status: rejected", "failed"),
        ('Vote recorded. Proposal "A well" was auto-rejected.', "failed"),
        ("Your vote was accepted. 2 more are needed for the proposal to be accepted.", None),
        ("Voted for 'Why the proposal failed'. It is accepted if 7 agree.", None),
    ],
)
def test_the_reply_to_a_deciding_vote_gives_the_outcome(tmp_path, response, outcome):
    arguments = {"proposal_id": "abcd1234", "vote": "for"}
    vote, *decisions = events_after_a_greeting(tmp_path, "vote_on_proposal", arguments, response)
    assert vote.kind == "town.voted"
    assert [event.data["outcome"] for event in decisions] == [outcome] * bool(outcome)
