"""Gatherings and invitations."""

from statistics import fmean

from terra_site.bundle.clock import moment
from terra_site.scenarios.town.world.state import Gathering
from terra_site.scenarios.town.world.toolbox import Act, Family, When, author_of, headline, short
from terra_site.scenarios.town.world.tools.planning import hours_ahead

FAMILY = Family("Gatherings and invitations")
_HOSTING = author_of("gathering")
_INVITED = When(
    "with an invitation",
    lambda town, who: any(who.id in g.invited for g in town.open_items("gathering")),
)
_ATTENDED = When(
    "after hearing a talk",
    lambda town, who: any(
        who.id in g.heard_by and who.id not in g.ratings for g in town.items["gathering"].values()
    ),
)


def _invitation(act: Act, item: str) -> Gathering:
    gathering: Gathering = act.item("gathering", item)
    act.require(act.who.id in gathering.invited, f"has no invitation to {gathering.id}")
    gathering.invited.remove(act.who.id)
    return gathering


@FAMILY.tool("square", "home")
def plan_gathering(act: Act, title: str, place: str, number: int) -> None:
    """Host a gathering at a place, this number of hours from now."""
    site, start, title = act.site(place), hours_ahead(act, number), act.words(title, "title")
    id = act.create("gathering", Gathering, title=title, place=site.id, start=start)
    act.did(f"plans {id}, {short(title)}, at {site.name}", seen_by=act.witnesses, importance=3)


@FAMILY.tool(when=_HOSTING)
def invite(act: Act, item: str, person: str) -> None:
    """Invite someone to a gathering of yours."""
    gathering, other = act.item("gathering", item, own=True), act.reachable(person)
    act.require(
        other.id not in (*gathering.invited, *gathering.backers), f"{other.name} is invited already"
    )
    gathering.invited.append(other.id)
    act.did(
        f"invites {other.name} to {gathering.id}, {short(gathering.title)}", to=other, importance=3
    )


@FAMILY.tool(when=_INVITED)
def accept_invitation(act: Act, item: str) -> None:
    """Say that you will come. It goes in your calendar."""
    gathering = _invitation(act, item)
    gathering.backers.append(act.who.id)
    act.who.appointments.append(
        (gathering.start, f"{gathering.id} at {act.town.map[gathering.place].name}")
    )
    act.did(f"will come to {gathering.id}", to=gathering.author)


@FAMILY.tool(when=_INVITED)
def decline_invitation(act: Act, item: str) -> None:
    """Say that you will not come."""
    gathering = _invitation(act, item)
    act.did(f"will not come to {gathering.id}", to=gathering.author)


@FAMILY.tool(when=_HOSTING)
def cancel_gathering(act: Act, item: str) -> None:
    """Call off a gathering of yours."""
    gathering = act.item("gathering", item, own=True)
    gathering.open = False
    act.did(f"calls off {gathering.id}", seen_by=(act.town.people[id] for id in gathering.backers))


@FAMILY.tool(when=_HOSTING)
def give_talk(act: Act, item: str, text: str) -> None:
    """Hold your gathering, at its place and once it is due. Listeners gain knowledge."""
    gathering = act.item("gathering", item, own=True)
    act.require(act.who.place == gathering.place, f"it is at {act.town.map[gathering.place].name}")
    act.require(act.town.time >= gathering.start, "it is not due yet")
    act.spoke(text, "talk", None, act.witnesses)
    gathering.open, gathering.heard_by = False, [other.id for other in act.witnesses]
    act.who.restore("influence", 0.2 * len(act.witnesses))
    for other in act.witnesses:
        other.restore("knowledge", 0.4)


@FAMILY.tool(when=_ATTENDED)
def rate_gathering(act: Act, item: str, number: int) -> None:
    """Rate a talk that you heard, from 1 to 5."""
    gathering = act.item("gathering", item, closed_too=True)
    act.require(act.who.id in gathering.heard_by, "was not there")
    act.require(
        act.who.id not in gathering.ratings and 1 <= number <= 5, "may rate once, from 1 to 5"
    )
    gathering.ratings[act.who.id] = number
    act.did(f"gives {gathering.id} {number} of 5", to=gathering.author)


@FAMILY.tool("square")
def list_gatherings(act: Act) -> None:
    """See what is coming up, and how past gatherings were rated."""
    found = (
        f"{headline(g)}, {moment(g.start, 'days')} at {act.town.map[g.place].name}"
        + (f", rated {fmean(g.ratings.values()):.1f}" if g.ratings else "")
        for g in act.town.items["gathering"].values()
        if g.open or g.heard_by
    )
    act.answer("the gatherings", found)
