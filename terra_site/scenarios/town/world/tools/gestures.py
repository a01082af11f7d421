"""Gestures. Each moves a need, and all who are there see it."""

from terra_site.scenarios.town.world.toolbox import IN_COMPANY, Act, Family, having

FAMILY = Family("Gestures")


@FAMILY.tool(when=IN_COMPANY)
def hug(act: Act, person: str) -> None:
    """Hug someone here. You both regain some influence."""
    other = act.someone_here(person)
    for one in (act.who, other):
        one.restore("influence", 0.15)
    act.did(f"hugs {other.name}", to=other, seen_by=act.witnesses, importance=2)


@FAMILY.tool(when=having("partner", "with a partner"))
def kiss(act: Act, person: str) -> None:
    """Kiss your partner. You both regain a little energy."""
    other = act.someone_here(person)
    act.require(other.id == act.who.partner, f"{other.name} is not their partner")
    for one in (act.who, other):
        one.restore("energy", 0.03)
    act.did(f"kisses {other.name}", to=other, seen_by=act.witnesses, importance=3)


@FAMILY.tool(when=IN_COMPANY)
def wave(act: Act, person: str) -> None:
    """Catch someone's eye, so that they may act though their turn is over."""
    other = act.someone_here(person)
    act.let_react(other)
    act.did(f"waves at {other.name}", to=other)


@FAMILY.tool("stage")
def dance(act: Act) -> None:
    """Spend energy to gain influence, the more the bigger your audience."""
    act.require(act.who.needs["energy"].level < 0.9, "is too drained")
    act.who.needs["energy"].change(0.05)
    act.who.restore("influence", 0.2 + 0.2 * len(act.witnesses))
    act.did("dances", seen_by=act.witnesses)


@FAMILY.tool(when=IN_COMPANY)
def snub(act: Act, person: str) -> None:
    """Turn your back on someone here, which costs them influence."""
    other = act.someone_here(person)
    other.needs["influence"].change(0.2)
    act.did(f"snubs {other.name}", to=other, seen_by=act.witnesses, importance=4)


@FAMILY.tool("garden")
def rest(act: Act) -> None:
    """Give up the rest of your turn to regain a little energy."""
    act.require(act.who.needs["energy"].level < 1, "is too drained for rest to help")
    act.who.calls_left = 0
    act.who.restore("energy", 0.05)
    act.did("rests", activity="rest", seconds=3600)
