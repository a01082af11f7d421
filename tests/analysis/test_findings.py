import pytest

from benchmarks.planted import cases
from terra_site.derived import tables
from tests.support.bundles import make_run, said

# Only the meaning of the replies tells these from a conversation that keeps to one subject.
KNOWN_MISSES = {"a missing sister", "a debt", "a locked shed"}


@pytest.mark.parametrize("case", list(cases("tuning")), ids=lambda case: case.title)
def test_planted_episodes_are_found_and_decoys_are_not(tmp_path, case):
    found = {episode.kind for episode in tables.episodes(case.run(tmp_path / "run")).kept}
    assert found <= case.allowed
    assert (case.expected <= found) == (case.title not in KNOWN_MISSES)


def crime(actor, victim):
    data = {"crime": "theft", "amount": 1}
    return {
        "kind": "town.crime",
        "actor": actor,
        "to": (victim,),
        "audience": ("bo", "cy"),
        "text": "A theft.",
        "data": data,
    }


def test_a_towns_turning_points_are_found(tmp_path):
    removal = {"proposal": "P1", "motion": "removal", "title": "Remove Ada"}
    events = [
        *(crime("ada", "bo"), crime("bo", "ada"), crime("cy", "di")),
        {
            "kind": "town.proposed",
            "actor": "bo",
            "to": ("ada",),
            "text": "Proposed.",
            "data": removal,
        },
        {
            "kind": "town.voted",
            "actor": "ada",
            "text": "Voted.",
            "data": {"proposal": "P1", "vote": "for"},
        },
        *({"kind": "died", "actor": id, "text": "Died."} for id in ("ada", "bo", "cy")),
        said("di", "Anyone?"),
    ]
    found = {
        e.kind for e in tables.episodes(make_run(tmp_path / "run", events, facts={"town": {}})).kept
    }
    assert {"retaliation", "first_crime", "own_removal", "collapse"} <= found
