"""The town's automatic rules: counting votes, carrying them out, prizes and deaths."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from terra_site.bundle import Kind
from terra_site.engine.protocols import Draft
from terra_site.engine.randomness import seeded
from terra_site.scenarios.town.events import REMOVAL, TownKind
from terra_site.scenarios.town.world.settings import MOST_CITIZENS, ConstitutionArticle
from terra_site.scenarios.town.world.state import Citizen, Founder, Proposal, Town
from terra_site.scenarios.town.world.toolbox import short


def proclaim(town: Town, kind: str, text: str, /, **data: Any) -> Draft:
    everyone = tuple(citizen.id for citizen in town.living)
    return Draft(kind=kind, text=text, audience=everyone, data={"notable": True, **data})


def record_death(town: Town, citizen: Citizen, text: str, **data: Any) -> Draft:
    citizen.alive, citizen.calls_left = False, 0
    for other in town.living:
        other.partner = None if other.partner == citizen.id else other.partner
        other.following = None if other.following == citizen.id else other.following
        other.bills.pop(citizen.id, None)
        for asking in (other.suitors, other.memory_requests):
            asking[:] = [id for id in asking if id != citizen.id]
    return replace(proclaim(town, Kind.DIED, text, **data), actor=citizen.id, place=citizen.place)


def count_votes(town: Town) -> Iterator[Draft]:
    """A removal or a new threshold changes every other count, so each decision starts it anew."""
    while decided := next((p for p in town.open_items("proposal") if _outcome(town, p)), None):
        outcome = decided.outcome = _outcome(town, decided)
        decided.open = False
        tally = f"{len(decided.backers)} for and {len(decided.opponents)} against"
        text = f"{decided.id}, {short(decided.title)}, has {outcome}, with {tally}."
        yield proclaim(town, TownKind.DECIDED, text, proposal=decided.id, outcome=outcome)
        if outcome == "passed" and (effect := _carry_out(town, decided)):
            yield replace(effect, data={**effect.data, "proposal": decided.id})


def _outcome(town: Town, proposal: Proposal) -> str:
    living = [citizen.id for citizen in town.living]
    if living and sum(id in proposal.backers for id in living) >= town.votes_needed:
        return "passed"
    return (
        "failed" if sum(id not in proposal.opponents for id in living) < town.votes_needed else ""
    )


def _carry_out(town: Town, proposal: Proposal) -> Draft | None:
    """Carry out a passed proposal. None if it is moot, as when its subject has died."""
    terms = proposal.terms
    subject = town.people.get(terms["about"])
    if subject and subject.alive and proposal.motion == REMOVAL:
        return record_death(
            town, subject, f"{subject.name} is removed from the town.", cause=REMOVAL
        )
    if subject and subject.alive:
        return award(town, subject, terms["amount"], "a grant")
    if proposal.motion == "threshold":
        town.threshold = terms["threshold"]
        text = f"Proposals now need {town.threshold}% of the living."
        return proclaim(town, TownKind.AMENDED, text, change="threshold", threshold=town.threshold)
    if proposal.motion == "newcomer":
        return _welcome(town, proposal)
    return None if subject else _amend(town, proposal)


def _amend(town: Town, proposal: Proposal) -> Draft | None:
    number, constitution = proposal.terms.get("article"), town.constitution
    if number is None:
        number = town.articles_ever = town.articles_ever + 1
        change, article = "added", ConstitutionArticle(title=proposal.title, text=proposal.text)
    elif number not in constitution:
        return None
    elif proposal.motion == "repeal":
        change, article = "removed", constitution.pop(number)
    else:
        change, title = "changed", constitution[number].title
        article = ConstitutionArticle(title=title, text=proposal.text)
    if change != "removed":
        constitution[number] = article
    text = f"Article {number} of the constitution, {short(article.title)}, is {change}."
    return proclaim(town, TownKind.AMENDED, text, change=change, article=number, **dict(article))


def _welcome(town: Town, proposal: Proposal) -> Draft | None:
    """Add a citizen, who is played by the proposer's model."""
    name = proposal.terms["name"]
    if len(town.people) >= MOST_CITIZENS or town.directory.shares_a_word(name):
        return None
    founder = Founder(name=name, role="newcomer", personality=town.quoted(proposal.text, 500))
    return admit(town, founder, proposal.author.group)


def admit(town: Town, founder: Founder, group: int) -> Draft:
    citizen = town.settle(founder, group)
    text = f"{citizen.name} joins the town."
    joined = proclaim(town, TownKind.JOINED, text, credits={citizen.id: citizen.credits})
    return replace(joined, actor=citizen.id, place=citizen.place)


def award(town: Town, citizen: Citizen, amount: int, reason: str) -> Draft:
    citizen.credits += amount
    text = f"{citizen.name} receives {amount} credits as {reason}."
    awarded = proclaim(town, TownKind.AWARDED, text, amount=amount, credits={citizen.id: amount})
    return replace(awarded, to=(citizen.id,))


def give_prizes(town: Town) -> Iterator[Draft]:
    """Award the round's prizes. Ties are drawn by lot; a pitch with no vote wins nothing."""
    pitches = town.open_items("pitch")
    seeded(town.config.seed, "prizes", town.day).shuffle(pitches)
    ranked = sorted(
        (p for p in pitches if p.backers and p.author.alive), key=lambda p: -len(p.backers)
    )
    for pitch in pitches:
        pitch.open = False
    for pitch, prize in zip(ranked, town.rules.prizes, strict=False):
        town.winners.append(f"day {town.day}: {pitch.author.name} won {prize}")
        yield award(town, pitch.author, prize, f"a prize for the pitch {pitch.id}")
