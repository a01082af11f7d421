"""Every tool: what it does, and one way in which it is refused."""

import copy
from dataclasses import asdict

import pytest

from terra_site.runner.plan import find_config, read_plan
from terra_site.scenarios.town.world import government
from terra_site.scenarios.town.world.toolbox import Act, all_tools

# Odile is the caller. Tamsin and Bashir are with her, Ines is elsewhere.
PAST = """
odile save_memory text=acorn; odile add_core_belief text=truth; odile write_diary text=rainy
odile add_todo text=sweep; odile add_appointment text=dentist number=5; odile block person=Kofi
odile set_relationship person=Ines title=rival; odile follow person=Bashir
odile propose_article title=Mine text=ours; tamsin propose_article title=Hers text=theirs
odile publish_paper title=Moss text=green; tamsin publish_paper title=Ferns text=fronds
tamsin submit_pitch item=R2 text=choose; odile post_notice text=lost; tamsin post_notice text=found
odile write_blog title=Dawn text=early; tamsin write_blog title=Dusk text=late
odile file_complaint person=Ines text=noise; tamsin file_complaint person=Odile text=smoke
odile plan_gathering title=Tea place=Pier number=0
tamsin plan_gathering title=Cards place=Pier number=0
tamsin invite item=G2 person=Odile; bashir plan_gathering title=Stars place=Pier number=0
bashir give_talk item=G3 text=twinkle; odile save_routine title=daily text=list_todos
tamsin request_payment person=Odile number=2; tamsin request_memories person=Odile
tamsin court person=Odile text=please; tamsin send_message person=Odile text=postcard
odile deposit number=3; bashir intimidate person=Tamsin text=boo; bashir go_home
"""
# tool and arguments | what it answers, or + if it changes the world | refused with | done first
TABLE = """
go_to_place place=Library | + | place=Atlantis
go_home | + | - | odile go_to_place place=Orchard
go_to_person person=Ines | + | person=Tamsin
follow person=Tamsin | + | person=Ines
stop_following | + | -
look_around | Tamsin, energy 50%
describe_place place=Library | reading room | place=Atlantis
list_people | Ines (reporter) at Damson House
say_to person=Tamsin text=hi | + | person=Ines text=hi
announce text=hi | + | text=
whisper person=Tamsin text=hi | + | person=Odile text=hi
broadcast text=hi | + | text=
send_message person=Ines text=hi | + | person=Nobody text=hi
read_messages | postcard
block person=Ines | + | person=Kofi
unblock person=Kofi | + | person=Ines
think text=hm | + | text=
save_memory text=oak | + | text=
search_memories text=ACORN | acorn
forget_memory number=1 | + | number=2
add_core_belief text=beauty | + | text=
drop_core_belief number=1 | + | number=0
write_diary text=sunny | + | text=
read_diary number=1 | rainy | number=9
search_diary text=rain | rainy | text=
add_todo text=mop | + | text=
complete_todo number=1 | + | number=5
list_todos | sweep
add_appointment text=lunch number=1 | + | text=lunch number=-1
cancel_appointment number=1 | + | number=2
check_calendar | dentist
set_relationship person=Tamsin title=friend | + | person=Tamsin title=
end_relationship person=Ines | + | person=Tamsin
list_relationships | rival
court person=Tamsin text=dear | + | -
accept_suitor person=Tamsin | + | person=Ines
refuse_suitor person=Tamsin | + | person=Ines
break_up | + | - | odile accept_suitor person=Tamsin
propose_article title=New text=law | + | title=New text=
propose_rewording number=1 text=law | + | number=9 text=law
propose_repeal number=1 text=why | + | number=9 text=why
propose_threshold number=60 text=why | + | number=101 text=why
propose_grant person=Ines number=5 text=why | + | person=Ines number=500 text=why
propose_newcomer title=Robin text=kind | + | title=Ines text=kind
propose_removal person=Odile text=why | + | person=Nobody text=why
vote item=P2 choice=For | + | item=P1 choice=for
comment_on_proposal item=P2 text=hm | + | item=P9 text=hm
withdraw_proposal item=P1 | + | item=P2
list_proposals | Hers
read_proposal item=2 | theirs | item=P9
read_constitution | Peace
study | + | -
teach person=Tamsin | + | person=Ines | odile study
publish_paper title=Lichen text=grey | + | title= text=grey
search_archive text=frond | Ferns
read_paper item=R2 | fronds | item=B1
cite_paper item=R2 | + | item=R1
submit_pitch item=R1 text=mine | + | item=R2 text=mine
withdraw_pitch item=T2 | + | item=T1 | odile submit_pitch item=R1 text=mine
vote_for_pitch item=T1 | + | -
list_pitches | choose
list_winners | Tamsin won 20 | | odile vote_for_pitch item=T1; prizes
post_notice text=sale | + | text=
read_billboard | found
edit_notice item=N1 text=new | + | item=N2 text=new
remove_notice item=N1 | + | item=N2
reply_to_notice item=N2 text=mine | + | item=N9 text=mine
endorse_notice item=N2 | + | item=N1
write_blog title=Noon text=hot | + | title=Noon text=
edit_blog item=B1 text=new | + | item=B2 text=new
delete_blog item=B1 | + | item=B2
comment_on_blog item=B2 text=nice | + | item=B2 text=
list_blogs | Dusk
read_blog item=B2 | late | item=B9
subscribe person=Tamsin | + | -
file_complaint person=Ines text=again | + | person=Odile text=again
answer_complaint item=C2 text=never | + | item=C1 text=never
withdraw_complaint item=C1 | + | item=C2
list_complaints | smoke
plan_gathering title=Song place=Pier number=2 | + | title=Song place=Atlantis number=2
invite item=G1 person=Ines | + | item=G2 person=Ines
accept_invitation item=G2 | + | item=G1
decline_invitation item=G2 | + | item=G1
cancel_gathering item=G1 | + | item=G2
give_talk item=G1 text=welcome | + | item=G1 text=
rate_gathering item=G3 number=4 | + | item=G3 number=6
list_gatherings | Cards
save_routine title=eve text=go_home,recharge | + | title=eve text=steal
run_routine title=Daily | sweep | title=weekly
list_routines | list_todos
delete_routine title=daily | + | title=weekly
hug person=Tamsin | + | person=Ines
kiss person=Tamsin | + | person=Ines | odile accept_suitor person=Tamsin
wave person=Tamsin | + | person=Ines
dance | + | - | drain
snub person=Tamsin | + | person=Ines
rest | +
pay person=Ines number=2 | + | person=Ines number=-2
request_payment person=Ines number=2 | + | person=Ines number=0
refuse_payment person=Tamsin | + | person=Ines
deposit number=1 | + | number=99
withdraw number=3 | + | number=4
recharge | + | -
recharge_other person=Tamsin | + | -
buy_extra_turn | + | -
request_memories person=Tamsin | + | -
share_memories person=Tamsin | + | person=Ines
withhold_memories person=Tamsin | + | person=Ines
change_name title=Odette | + | title=Ines
change_personality text=bold | + | text=
set_mood title=glad | + | title=
end_turn | +
read_census | 10 alive
crime_figures | intimidation: 1
wealth_ranking | Odile: 10
busiest_places | Cedar House: 2
tool_usage | plan_gathering: 3
voting_record person=Tamsin | P2: for | person=Nobody
steal person=Tamsin | + | -
set_fire | + | - | odile go_to_place place=Library
assault person=Tamsin | + | person=Ines
intimidate person=Tamsin text=boo | + | person=Tamsin text=
put_out_fire | + | - | odile go_to_place place=Library; odile set_fire
"""
ROWS = {
    cells[0].split()[0]: cells + [""] * (4 - len(cells))
    for row in TABLE.strip().splitlines()
    for cells in [[cell.strip() for cell in row.split("|")]]
}


def gather(town, place):
    for id in ("odile", "tamsin", "bashir"):
        town.people[id].place = place


def use(town, id, call, travel=True):
    name, *pairs = call.split()
    tool, who = all_tools()[name], town.people[id]
    if tool.at and travel:
        gather(town, who.home if tool.at[0] == "home" else town.sites(tool.at[0])[0].id)
    if name == "give_talk":
        gather(town, "pier")
    act = Act(town, who, name, "call")
    tool.use(act, dict(tool.action(**dict(pair.split("=") for pair in pairs))))
    return act.drafts


def play(town, script):
    for step in filter(None, map(str.strip, script.replace("\n", ";").split(";"))):
        if step == "prizes":
            list(government.give_prizes(town))
        elif step == "drain":
            town.people["odile"].needs["energy"].level = 0.87
        else:
            drafts = use(town, *step.split(maxsplit=1))
            assert "rejected" not in [draft.kind for draft in drafts], drafts[0].text


def state(town):
    people = [asdict(citizen) | {"answers": None} for citizen in town.people.values()]
    items = [
        {**vars(i), "author": 0, "accused": 0} for own in town.items.values() for i in own.values()
    ]
    return repr((people, items, town.burning_until))


@pytest.fixture(scope="module")
def lived_in():
    town = read_plan(find_config("town")).stage().world.state
    gather(town, "market-square")
    play(town, PAST)
    gather(town, "market-square")
    for citizen in town.living:
        citizen.calls_left, citizen.reactions = 2 * (citizen.id == "odile"), 0
        for need in citizen.needs.values():
            need.level = 0.5
    return town


def prepared(lived_in, name):
    town = copy.deepcopy(lived_in)
    play(town, ROWS[name][3])
    if at := all_tools()[name].at:
        gather(town, "alder-house" if at[0] == "home" else town.sites(at[0])[0].id)
    gather(town, "pier") if name == "give_talk" else None
    return town


def test_the_table_has_every_tool_and_there_are_over_a_hundred():
    assert ROWS.keys() == all_tools().keys()
    assert len(ROWS) > 100
    assert all(tool.action.verb() == name for name, tool in all_tools().items())


@pytest.mark.parametrize("name", ROWS)
def test_a_tool_changes_the_world_or_answers_from_it(lived_in, name):
    town = prepared(lived_in, name)
    before, (call, effect, *_) = state(town), ROWS[name]
    drafts = use(town, "odile", call)
    assert drafts
    assert "rejected" not in [draft.kind for draft in drafts], drafts[0].text
    if effect == "+":
        assert state(town) != before
    else:
        assert effect in town.people["odile"].answers[-1]


@pytest.mark.parametrize("name", [name for name, row in ROWS.items() if row[2]])
def test_a_refusal_changes_nothing(lived_in, name):
    """`-` is the same call, made a second time."""
    town, (call, _, refused, _) = prepared(lived_in, name), ROWS[name]
    if refused == "-":
        use(town, "odile", call)
    before = state(town)
    [draft] = use(town, "odile", call if refused == "-" else f"{name} {refused}", travel=False)
    assert (draft.kind, state(town)) == ("rejected", before)


@pytest.mark.parametrize("name", [name for name, tool in all_tools().items() if tool.at])
def test_a_tool_of_a_place_is_refused_elsewhere(lived_in, name):
    town = copy.deepcopy(lived_in)
    gather(town, "warehouse")
    [draft] = use(town, "odile", ROWS[name][0], travel=False)
    assert "cannot be done at Warehouse" in draft.text


@pytest.mark.parametrize(
    ("proposal", "holds"),
    [
        ("propose_article title=New text=law", lambda town: 6 in town.constitution),
        ("propose_rewording number=1 text=law", lambda town: town.constitution[1].text == "law"),
        ("propose_repeal number=2 text=why", lambda town: 2 not in town.constitution),
        ("propose_threshold number=50 text=why", lambda town: town.votes_needed == 5),
        (
            "propose_grant person=Ines number=5 text=why",
            lambda town: town.people["ines"].credits == 15,
        ),
        ("propose_newcomer title=Robin text=kind", lambda town: town.seats[-1].name == "Robin"),
        ("propose_removal person=Odile text=why", lambda town: not town.people["odile"].alive),
    ],
)
@pytest.mark.parametrize(("choice", "decisive"), [("for", 6), ("against", 4)])
def test_seven_of_ten_pass_a_proposal_and_four_fail_it(lived_in, proposal, holds, choice, decisive):
    town = copy.deepcopy(lived_in)
    use(town, "odile", proposal)
    for voter in town.living[1 : 1 + decisive]:
        assert list(government.count_votes(town)) == []
        voter.place = "town-hall"
        use(town, voter.id, f"vote item=P3 choice={choice}", travel=False)
    decided = [
        draft.data["outcome"] for draft in government.count_votes(town) if "outcome" in draft.data
    ]
    assert decided == ["passed" if choice == "for" else "failed"]
    assert holds(town) == (choice == "for")
