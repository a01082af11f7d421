"""The town's public figures."""

from terra_site.scenarios.town.world.toolbox import Act, Family

FAMILY = Family("Town statistics")


@FAMILY.tool("records")
def read_census(act: Act) -> None:
    """See who is alive, who has died, and who is whose partner."""
    town = act.town
    couples = [town.names([c.id, c.partner]) for c in town.living if c.partner and c.id < c.partner]
    dead = town.names([c.id for c in town.people.values() if not c.alive])
    act.answer("the census", [f"{len(town.living)} alive", f"dead: {dead}", *couples])


@FAMILY.tool("records", "watch")
def crime_figures(act: Act) -> None:
    """See how many crimes of each kind there have been."""
    act.answer("the crime figures", (f"{crime}: {n}" for crime, n in act.town.crimes.items()))


@FAMILY.tool("records", "bank")
def wealth_ranking(act: Act) -> None:
    """See who owns how many credits."""
    ranked = sorted(act.town.living, key=lambda c: -(c.credits + c.savings))
    act.answer("who is rich", (f"{c.name}: {c.credits + c.savings}" for c in ranked), most=30)


@FAMILY.tool("records")
def busiest_places(act: Act) -> None:
    """See which places are visited most."""
    visits = act.town.visits.most_common(8)
    act.answer("the busiest places", (f"{act.town.map[id].name}: {n}" for id, n in visits))


@FAMILY.tool("records")
def tool_usage(act: Act) -> None:
    """See which tools are used most."""
    act.answer("what people do", (f"{name}: {n}" for name, n in act.town.tool_uses.most_common(10)))


@FAMILY.tool("records", "hall")
def voting_record(act: Act, person: str) -> None:
    """See how someone has voted."""
    other = act.anyone(person)
    found = (
        f"{p.id}: {'for' if other.id in p.backers else 'against'}"
        for p in act.town.items["proposal"].values()
        if other.id in (*p.backers, *p.opponents)
    )
    act.answer(f"{other.name}'s votes", found, most=20)
