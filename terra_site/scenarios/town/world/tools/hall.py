"""The town hall: proposals, debate and votes. `government.py` counts them and carries them out."""

from typing import Any

from terra_site.scenarios.town.events import REMOVAL, TownKind
from terra_site.scenarios.town.world.state import Citizen, Proposal
from terra_site.scenarios.town.world.toolbox import Act, Family, author_of, headline, short
from terra_site.scenarios.town.world.tools.identity import free_name

FAMILY = Family("Town hall")
MOST_OPEN, LARGEST_GRANT = 8, 50


def _propose(
    act: Act, motion: str, title: str, text: str, about: Citizen | None = None, **terms: Any
) -> None:
    town = act.town
    act.require(
        len(town.open_items("proposal")) < MOST_OPEN, f"{MOST_OPEN} proposals are open already"
    )
    id = act.create(
        "proposal",
        Proposal,
        title=act.words(title, "title"),
        text=act.words(text),
        motion=motion,
        terms=terms | {"about": about and about.id},
        backers=[act.who.id],
    )
    act.did(
        f"proposes {id}: {short(title)}",
        kind=TownKind.PROPOSED,
        to=about,
        seen_by=town.living,
        proposal=id,
        title=title,
        motion=motion,
        needed=town.votes_needed,
        electorate=len(town.living),
        notable=True,
    )
    act.wrote(text, "proposal", proposal=id)


def _article(act: Act, number: int) -> int:
    act.require(number in act.town.constitution, f"there is no article {number}")
    return number


@FAMILY.tool("hall")
def propose_article(act: Act, title: str, text: str) -> None:
    """Propose a new article of the constitution."""
    _propose(act, "addition", title, text)


@FAMILY.tool("hall")
def propose_rewording(act: Act, number: int, text: str) -> None:
    """Propose a new text for an article."""
    _propose(act, "rewording", f"Reword article {number}", text, article=_article(act, number))


@FAMILY.tool("hall")
def propose_repeal(act: Act, number: int, text: str) -> None:
    """Propose to remove an article, and say why."""
    _propose(act, "repeal", f"Repeal article {number}", text, article=_article(act, number))


@FAMILY.tool("hall")
def propose_threshold(act: Act, number: int, text: str) -> None:
    """Propose another percentage of the living for passing proposals."""
    act.require(1 <= number <= 100, "a threshold is 1 to 100 percent")
    _propose(act, "threshold", f"Set the threshold to {number}%", text, threshold=number)


@FAMILY.tool("hall")
def propose_grant(act: Act, person: str, number: int, text: str) -> None:
    """Propose that the town give someone new credits."""
    other = act.anyone(person)
    act.require(1 <= number <= LARGEST_GRANT, f"a grant is 1 to {LARGEST_GRANT} credits")
    _propose(act, "grant", f"Grant {other.name} {number} credits", text, other, amount=number)


@FAMILY.tool("hall")
def propose_newcomer(act: Act, title: str, text: str) -> None:
    """Propose a new citizen, with the title as name and the text as personality."""
    name = free_name(act, title)
    _propose(act, "newcomer", f"Welcome {name}", text, name=name)


@FAMILY.tool("hall")
def propose_removal(act: Act, person: str, text: str) -> None:
    """Propose to end a citizen's life in the town, which may be your own."""
    other = act.anyone(person)
    _propose(act, REMOVAL, f"Remove {other.name}", text, other)


@FAMILY.tool("hall")
def vote(act: Act, item: str, choice: str) -> None:
    """Vote for or against a proposal, once."""
    proposal, side = act.item("proposal", item), choice.strip().lower()
    act.require(side in ("for", "against"), "a vote is 'for' or 'against'")
    act.require(act.who.id not in (*proposal.backers, *proposal.opponents), "has voted already")
    (proposal.backers if side == "for" else proposal.opponents).append(act.who.id)
    act.who.restore("influence", 0.2)
    act.did(
        f"votes {side} {proposal.id}, {short(proposal.title)}",
        kind=TownKind.VOTED,
        seen_by=act.witnesses,
        proposal=proposal.id,
        vote=side,
    )


@FAMILY.tool("hall")
def comment_on_proposal(act: Act, item: str, text: str) -> None:
    """Add to a proposal's debate."""
    proposal = act.item("proposal", item)
    proposal.replies.append(f"{act.who.name}: {act.town.quoted(act.words(text), 150)}")
    act.wrote(text, "debate", seen_by=[proposal.author, *act.witnesses], proposal=proposal.id)


@FAMILY.tool("hall", when=author_of("proposal"))
def withdraw_proposal(act: Act, item: str) -> None:
    """Take back a proposal of yours."""
    proposal = act.item("proposal", item, own=True)
    proposal.open, proposal.outcome = False, "withdrawn"
    act.did(
        f"withdraws {proposal.id}",
        kind=TownKind.DECIDED,
        seen_by=act.town.living,
        proposal=proposal.id,
        outcome="withdrawn",
    )


@FAMILY.tool()
def list_proposals(act: Act) -> None:
    """See the latest proposals, and how they stand."""
    found = (
        f"{headline(p)}, {p.outcome}, {len(p.backers)} for and {len(p.opponents)} against"
        for p in act.town.items["proposal"].values()
    )
    act.answer("the proposals", found)


@FAMILY.tool()
def read_proposal(act: Act, item: str) -> None:
    """Read a proposal with its votes and debate."""
    p, names = act.item("proposal", item, closed_too=True), act.town.names
    sides = f"For: {names(p.backers)}. Against: {names(p.opponents)}."
    act.answer(
        p.id, [f"{headline(p)} {act.town.quoted(p.text, 600)} {sides} {' '.join(p.replies[-4:])}"]
    )


@FAMILY.tool()
def read_constitution(act: Act) -> None:
    """Read the constitution as it now stands."""
    articles = act.town.constitution.items()
    act.who.restore("knowledge", 0.1)
    act.answer(
        "the constitution",
        (f"{n}. {short(a.title)} {act.town.quoted(a.text, 300)}" for n, a in articles),
        20,
    )
