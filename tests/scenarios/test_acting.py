"""The mechanism for acting and being refused, in a world that is neither village nor town."""

from types import SimpleNamespace

import pytest

from terra_site.scenarios.common.acting import BaseAct
from terra_site.scenarios.common.places import Location, Map
from terra_site.scenarios.common.state import BaseState, Person


@pytest.fixture
def act():
    map = Map(Location(name=name, x=0, y=0) for name in ("The Deck", "The Galley"))
    state = BaseState(SimpleNamespace(edition=2), map, time=0)
    for name, place in {"Ada": "deck", "Bram": "deck", "Cole": "galley"}.items():
        state.add(Person(id=name.lower(), name=name, place=place), has_lookalike=False)
    return BaseAct(state, state.people["ada"], "call-1")


def test_an_allowed_act_is_recorded_with_its_actor_place_and_call(act):
    with act.trying("wave"):
        other = act.someone_here(" BRAM ")
        act.narrate("acted", f"points {other.name} to {act.site('galley').name}", to=[other.id])
    [draft] = act.drafts
    assert draft.text == "Ada points Bram to The Galley."
    assert (draft.actor, draft.place, draft.to, draft.call) == ("ada", "deck", ("bram",), "call-1")


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        (lambda act: act.require(False, "has no flag"), "has no flag"),
        (lambda act: act.anyone("Zed"), 'the name "Zed" fits no one person'),
        (lambda act: act.another("ada"), "that is their own name"),
        (lambda act: act.someone_here("Cole"), "Cole is not here"),
        (lambda act: act.site("hold"), 'there is no place called "hold"'),
    ],
)
def test_a_refusal_ends_the_rule_and_becomes_one_rejected_event(act, check, reason):
    with act.trying("wave", signal="flag"):
        check(act)
        act.narrate("acted", "waves")
    [draft] = act.drafts
    assert draft.text.replace("“", '"').replace("”", '"') == f"Ada tries to wave, but {reason}."
    assert (draft.kind, draft.audience, draft.data) == ("rejected", (), {"signal": "flag"})


def test_a_bug_in_a_rule_is_not_taken_for_a_refusal(act):
    with pytest.raises(KeyError), act.trying("wave"):
        raise KeyError("flag")
    assert act.drafts == []
