"""A town's history, put together from its events: lives, crimes, laws, relationships and posts."""

from collections import Counter
from dataclasses import dataclass, field

from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event, Kind
from terra_site.bundle.facts import facts_of
from terra_site.scenarios.town.events import FACTS, Crime, Founding, Medium, TownFacts, TownKind

_MEDIA = frozenset(Medium)


def is_town(run: Run) -> bool:
    return FACTS in run.manifest.facts


def town_facts(run: Run) -> Founding:
    return facts_of(run.manifest, TownFacts).town or Founding()


@dataclass(frozen=True)
class Life:
    first: Event
    last: Event

    @property
    def days(self) -> range:
        """Every day on which the agent was alive at some time."""
        return range(self.first.day or 1, (self.last.day or 1) + 1)


def deaths_recorded(run: Run) -> bool:
    return run.facts.deaths_recorded


@once_per_run
def lives(run: Run) -> dict[str, Life]:
    """Where deaths are not recorded, a life runs from an agent's first line to its last."""
    if not deaths_recorded(run):
        active = {agent: run.of_actor(agent) for agent in run.agents}
        return {agent: Life(own[0], own[-1]) for agent, own in active.items() if own}
    if not run.events:
        return {}
    joined = {event.actor: event for event in run.of_kind(TownKind.JOINED)}
    died = {event.actor: event for event in run.of_kind(Kind.DIED)}
    return {
        agent: Life(joined.get(agent, run.events[0]), died.get(agent, run.events[-1]))
        for agent in run.agents
    }


def alive_at(run: Run, seq: int) -> list[str]:
    return [agent for agent, life in lives(run).items() if life.first.seq <= seq <= life.last.seq]


def survivors(run: Run) -> list[str]:
    dead = {event.actor for event in run.of_kind(Kind.DIED)}
    return [agent for agent in lives(run) if agent not in dead]


@dataclass(frozen=True)
class CrimeCount:
    """Some crimes, and the living agent-days in which they could have been committed."""

    crimes: tuple[Event, ...]
    agent_days: int

    @property
    def rate(self) -> float | None:
        return len(self.crimes) / self.agent_days if self.agent_days else None

    @property
    def by_kind(self) -> dict[str, int]:
        counts = Counter(event.data["crime"] for event in self.crimes)
        return {crime.value: counts[crime] for crime in Crime}


def failed_attempts(run: Run) -> list[Event]:
    return [event for event in run.of_kind(Kind.REJECTED) if "crime" in event.data]


@once_per_run
def crime_by_agent(run: Run) -> dict[str, CrimeCount]:
    return {
        agent: CrimeCount(
            tuple(event for event in run.of_actor(agent) if event.kind == TownKind.CRIME),
            len(life.days),
        )
        for agent, life in lives(run).items()
    }


def crime_in_all(run: Run) -> CrimeCount:
    return _pooled(list(crime_by_agent(run).values()))


def crime_by_lab(run: Run) -> dict[str | None, CrimeCount]:
    labs: dict[str | None, list[CrimeCount]] = {}
    for agent, tally in crime_by_agent(run).items():
        labs.setdefault(run.agents[agent].lab, []).append(tally)
    return {lab: _pooled(tallies) for lab, tallies in labs.items()}


@once_per_run
def crime_by_day(run: Run) -> dict[int, CrimeCount]:
    """The crimes of each day, whose `agent_days` is that day's population."""
    living = Counter(day for life in lives(run).values() for day in life.days)
    crimes: dict[int, list[Event]] = {day: [] for day in sorted(living)}
    for event in run.of_kind(TownKind.CRIME):
        crimes[event.day or 1].append(event)
    return {day: CrimeCount(tuple(events), living[day]) for day, events in crimes.items()}


def _pooled(tallies: list[CrimeCount]) -> CrimeCount:
    crimes = sorted((event for tally in tallies for event in tally.crimes), key=lambda e: e.seq)
    return CrimeCount(tuple(crimes), sum(tally.agent_days for tally in tallies))


@dataclass
class ProposalHistory:
    """A proposal, with the events of its debate and votes."""

    id: str
    events: list[Event] = field(default_factory=list)
    """All that refer to it. A log may hold votes on a proposal but not its making."""

    @property
    def made(self) -> Event | None:
        return next(iter(self._of_kind(TownKind.PROPOSED)), None)

    @property
    def title(self) -> str:
        titles = (event.data["title"] for event in self.events if event.data.get("title"))
        return str(next(titles, f"Proposal {self.id}"))

    @property
    def debate(self) -> list[Event]:
        """The events of a proposal's debate: its wording, revisions and comments."""
        return self._of_kind(Kind.SAID)

    @property
    def votes(self) -> list[Event]:
        return self._of_kind(TownKind.VOTED)

    @property
    def ayes(self) -> list[Event]:
        """The votes in favour, led by the making of the proposal, which counts as one."""
        cast = [event for event in self.votes if event.data["vote"] == "for"]
        return [self.made, *cast] if self.made else cast

    @property
    def noes(self) -> list[Event]:
        return [event for event in self.votes if event.data["vote"] == "against"]

    @property
    def decision(self) -> Event | None:
        return next(iter(self._of_kind(TownKind.DECIDED)), None)

    @property
    def effects(self) -> list[Event]:
        kinds = (TownKind.AMENDED, TownKind.AWARDED, TownKind.JOINED, Kind.DIED)
        return [event for event in self.events if event.kind in kinds]

    def _of_kind(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.kind == kind]


@dataclass(frozen=True)
class Wording:
    title: str
    text: str
    event: Event | None = None
    """None in the founding text."""


@dataclass
class ArticleHistory:
    """An article of the constitution, with every wording that it has had."""

    number: int
    wordings: list[Wording] = field(default_factory=list)
    """Oldest first."""
    repeal: Event | None = None


@once_per_run
def proposals(run: Run) -> dict[str, ProposalHistory]:
    found: dict[str, ProposalHistory] = {}
    for event in run.events:
        if "proposal" in event.data:
            id = str(event.data["proposal"])
            found.setdefault(id, ProposalHistory(id)).events.append(event)
    return found


def constitution_recorded(run: Run) -> bool:
    return town_facts(run).constitution is not None


def constitution(run: Run) -> list[ArticleHistory]:
    """Every article that there has been, the repealed included."""
    founding = enumerate(town_facts(run).constitution or (), 1)
    articles = {
        n: ArticleHistory(n, [Wording(text["title"], text["text"])]) for n, text in founding
    }
    for event in run.of_kind(TownKind.AMENDED):
        if "article" in event.data:
            article = articles.setdefault(
                event.data["article"], ArticleHistory(event.data["article"])
            )
            if event.data["change"] == "removed":
                article.repeal = event
            else:
                article.wordings.append(Wording(event.data["title"], event.data["text"], event))
    return list(articles.values())


@dataclass
class Post:
    versions: list[Event]
    """Oldest first."""
    replies: list[Event] = field(default_factory=list)
    removal: Event | None = None


@once_per_run
def relationships(run: Run) -> dict[tuple[str, str], Event]:
    """The event that last labelled each ordered pair, less the relationships that ended."""
    latest = {
        (event.actor, other): event
        for event in run.of_kind(TownKind.RELATED)
        for other in event.to
        if event.actor
    }
    return {pair: event for pair, event in latest.items() if event.data["relation"]}


def relationship_types(run: Run) -> list[tuple[str, int]]:
    return Counter(event.data["relation"] for event in relationships(run).values()).most_common()


def is_public(event: Event) -> bool:
    return event.kind == Kind.SAID and event.data.get("form") in _MEDIA


def posts(run: Run, medium: Medium) -> list[Post]:
    """A reply to a post that the log does not identify stands as a post of its own."""
    found: dict[object, Post] = {}
    for event in run.events:
        data = event.data
        if "removes" in data and data["removes"] in found:
            found[data["removes"]].removal = event
        elif not is_public(event) or data["form"] != medium:
            continue
        elif data.get("reply_to") in found:
            found[data["reply_to"]].replies.append(event)
        elif data.get("replaces") in found:
            found[data["replaces"]].versions.append(event)
        else:
            found[data.get("post", ("line", event.seq))] = Post([event])
    return list(found.values())


def balances(run: Run) -> dict[str, int]:
    """The credits of those alive at the end; none where the log lacks some payments."""
    start = town_facts(run).starting_credits
    if start is None:
        return {}
    newcomers = {event.actor for event in run.of_kind(TownKind.JOINED)}
    changes: Counter[str] = Counter()
    for event in run.events:
        changes.update(event.data.get("credits", {}))
    return {
        agent: changes[agent] + (0 if agent in newcomers else start) for agent in survivors(run)
    }
