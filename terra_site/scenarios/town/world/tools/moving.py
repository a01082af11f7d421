"""Moving and looking around."""

import math
from typing import Any

from terra_site.bundle import Kind
from terra_site.engine.protocols import Draft
from terra_site.scenarios.town.world.state import Site
from terra_site.scenarios.town.world.toolbox import IN_COMPANY, Act, Family, having

FAMILY = Family("Moving and looking around")
ENERGY_PER_METRE = 0.00002


def _metres(act: Act, site: Site) -> int:
    return round(math.dist((act.here.x, act.here.y), (site.x, site.y)))


def _walk(act: Act, site: Site) -> None:
    town, who, start = act.town, act.who, act.who.place
    act.require(site.id != start, f"is already at {site.name}")
    act.require(not town.burning(site.id), f"{site.name} is on fire")
    followers = [other for other in act.witnesses if other.following == who.id]
    effort = _metres(act, site) * ENERGY_PER_METRE
    for walker in (who, *followers):
        walker.place = site.id
        walker.needs["energy"].change(effort)
        town.visits[site.id] += 1
    walk: dict[str, Any] = {"from": start, "activity": "walk", "seconds": 600}
    act.did(f"walks to {site.name}", kind=Kind.MOVED, **walk)
    for other in followers:
        text = f"{other.name} follows {who.name} to {site.name}."
        act.drafts.append(
            Draft(kind=Kind.MOVED, text=text, actor=other.id, place=site.id, data={"from": start})
        )


@FAMILY.tool()
def go_to_place(act: Act, place: str) -> None:
    """Walk to a place."""
    _walk(act, act.site(place))


@FAMILY.tool()
def go_home(act: Act) -> None:
    """Walk to your own home."""
    _walk(act, act.town.map[act.who.home])


@FAMILY.tool()
def go_to_person(act: Act, person: str) -> None:
    """Walk to wherever someone is."""
    _walk(act, act.town.map[act.reachable(person).place])


@FAMILY.tool(when=IN_COMPANY)
def follow(act: Act, person: str) -> None:
    """From now on, go along when someone here leaves."""
    other = act.someone_here(person)
    act.who.following = other.id
    act.did(f"starts to follow {other.name}", to=other)


@FAMILY.tool(when=having("following", "while following someone"))
def stop_following(act: Act) -> None:
    """Go your own way again."""
    act.who.following = None
    act.did("stops following")


@FAMILY.tool()
def look_around(act: Act) -> None:
    """See how those here are faring, and what is near."""
    people = [f"{o.name}, energy {1 - o.needs['energy'].level:.0%}" for o in act.witnesses]
    nearest = sorted(act.town.map.locations.values(), key=lambda site: _metres(act, site))[1:4]
    act.answer("the surroundings", [*people, *(f"near: {site.name}" for site in nearest)])


@FAMILY.tool()
def describe_place(act: Act, place: str) -> None:
    """Learn what a place is, how far it is, and whether it is open."""
    site = act.site(place)
    state = "on fire" if act.town.burning(site.id) else "open"
    act.answer(site.name, [f"{site.description} {_metres(act, site)} metres away, and {state}."])


@FAMILY.tool()
def list_people(act: Act) -> None:
    """Learn who lives in the town, and where each is now."""
    places = act.town.map
    found = (f"{o.name} ({o.role}) at {places[o.place].name}" for o in act.town.living)
    act.answer("where everyone is", found, most=30)
