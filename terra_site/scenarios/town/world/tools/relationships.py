"""Relationships, romance included."""

from terra_site.scenarios.town.events import TownKind
from terra_site.scenarios.town.world.state import Citizen
from terra_site.scenarios.town.world.toolbox import IN_COMPANY, Act, Family, having, short

FAMILY = Family("Relationships and romance")
_COURTED = having("suitors", "when courted")


def _relate(act: Act, other: Citizen, relation: str | None) -> None:
    """A label is private: the other is not told of it."""
    act.who.relations.pop(other.id, None)
    act.who.relations |= {other.id: relation} if relation else {}
    text = (
        f"now thinks of {other.name} as {short(relation)}"
        if relation
        else f"lets go of {other.name}"
    )
    act.did(text, kind=TownKind.RELATED, to=other, secret=True, relation=relation)


def _suitor(act: Act, person: str) -> Citizen:
    other = act.another(person)
    act.require(other.id in act.who.suitors, f"{other.name} has not asked")
    return other


@FAMILY.tool()
def set_relationship(act: Act, person: str, title: str) -> None:
    """Privately label what someone is to you, such as friend or rival."""
    _relate(act, act.another(person), act.label(title.lower(), 40))


@FAMILY.tool(when=having("relations", "with a relationship"))
def end_relationship(act: Act, person: str) -> None:
    """Drop your label for someone."""
    other = act.another(person)
    act.require(other.id in act.who.relations, f"has no label for {other.name}")
    _relate(act, other, None)


@FAMILY.tool()
def list_relationships(act: Act) -> None:
    """Read your labels for others."""
    found = (f"{act.town.names([id])}: {short(label)}" for id, label in act.who.relations.items())
    act.answer("their relationships", found, most=30)


@FAMILY.tool(when=IN_COMPANY)
def court(act: Act, person: str, text: str) -> None:
    """Ask someone here, in private, to be your partner."""
    other = act.someone_here(person)
    act.require(not act.who.partner, "has a partner already")
    act.require(act.who.id not in other.suitors, f"{other.name} has yet to answer")
    act.spoke(text, "courtship", other, [])
    other.suitors.append(act.who.id)


@FAMILY.tool(when=_COURTED)
def accept_suitor(act: Act, person: str) -> None:
    """Become someone's partner. Partners keep up each other's influence."""
    other = _suitor(act, person)
    act.require(not (act.who.partner or other.partner), "one of them has a partner already")
    act.who.suitors.remove(other.id)
    act.who.partner, other.partner = other.id, act.who.id
    act.did(f"and {other.name} become partners", to=other, seen_by=act.town.living, notable=True)
    _relate(act, other, "partner")
    _relate(act.sequel(other, act.tool, call=None), act.who, "partner")


@FAMILY.tool(when=_COURTED)
def refuse_suitor(act: Act, person: str) -> None:
    """Turn someone down."""
    other = _suitor(act, person)
    act.who.suitors.remove(other.id)
    act.did(f"turns {other.name} down", to=other, importance=6)


@FAMILY.tool(when=having("partner", "with a partner"))
def break_up(act: Act) -> None:
    """Leave your partner."""
    other = act.town.people[act.who.partner or ""]
    act.who.partner = other.partner = None
    act.did(f"breaks up with {other.name}", to=other, seen_by=act.town.living, notable=True)
    _relate(act, other, "former partner")
    _relate(act.sequel(other, act.tool, call=None), act.who, "former partner")
