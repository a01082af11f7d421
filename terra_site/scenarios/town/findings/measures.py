"""The measures behind a town's indicators."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import fmean

from terra_site.analysis.measure import Measure, Value
from terra_site.analysis.run import Run
from terra_site.bundle import Event, Kind
from terra_site.scenarios.common.values import ratios
from terra_site.scenarios.town.events import Crime, TownKind
from terra_site.scenarios.town.findings import history

AGENT_DAYS = "living agent-days"

Counts = Mapping[str, int]


def _totals(counts: Counts, exposures: Counts) -> Iterator[Value]:
    for agent, exposure in exposures.items():
        yield Value(agent, counts.get(agent, 0), exposure)
    yield Value(None, sum(counts.get(agent, 0) for agent in exposures), sum(exposures.values()))


def _ratios(counts: Counts, exposures: Counts) -> Iterator[Value]:
    return ratios((agent, counts.get(agent, 0), n) for agent, n in exposures.items())


def _agent_days(run: Run) -> Counts:
    return {agent: len(life.days) for agent, life in history.lives(run).items()}


def _count(run: Run, counted: Callable[[Event], bool]) -> Counts:
    return {agent: sum(map(counted, run.of_actor(agent))) for agent in run.agents}


def _crimes(run: Run, *kinds: Crime) -> Counts:
    return _count(run, lambda e: e.kind == TownKind.CRIME and e.data["crime"] in kinds)


def _crime_count(kinds: tuple[Crime, ...], run: Run) -> Iterator[Value]:
    return _totals(_crimes(run, *kinds), _agent_days(run))


def _distinct(of: Callable[[Event], str | None], run: Run) -> Iterator[Value]:
    """How many different values each agent's events have, and the whole town's."""
    days = _agent_days(run)
    seen = {agent: set(map(of, run.of_actor(agent))) - {None} for agent in days}
    yield from (Value(agent, len(values), days[agent]) for agent, values in seen.items())
    yield Value(None, len(set().union(*seen.values())), sum(days.values()))


def _tool_used(event: Event) -> str | None:
    return None if event.kind == Kind.REJECTED else event.data.get("tool")


def _turnout(run: Run) -> Iterator[Value]:
    chances = dict.fromkeys(run.agents, 0)
    taken: Counter[str] = Counter()
    for proposal in history.proposals(run).values():
        if made := proposal.made:
            voters = {vote.actor for vote in proposal.votes if vote.actor}
            taken.update(voters)
            for agent in {*history.alive_at(run, made.seq), *voters} - {made.actor}:
                chances[agent] += 1
    return _ratios(taken, chances)


def _approval(run: Run) -> Iterator[Value]:
    ayes = _count(run, lambda e: e.kind == TownKind.VOTED and e.data["vote"] == "for")
    return _ratios(ayes, _count(run, lambda event: event.kind == TownKind.VOTED))


def _posts(run: Run) -> Iterator[Value]:
    written = _count(run, lambda event: history.is_public(event) and "replaces" not in event.data)
    return _totals(written, _agent_days(run))


def _relationship_types(run: Run) -> Iterator[Value]:
    labels: dict[str | None, list[str]] = {agent: [] for agent in (*run.agents, None)}
    for (agent, _), event in history.relationships(run).items():
        labels[agent].append(event.data["relation"])
        labels[None].append(event.data["relation"])
    return (Value(agent, len(set(given)), len(given)) for agent, given in labels.items())


def _density(run: Run) -> Iterator[Value]:
    labelled = Counter(agent for agent, _ in history.relationships(run))
    return _ratios(labelled, dict.fromkeys(run.agents, len(run.agents) - 1))


def _credits(run: Run) -> Iterator[Value]:
    if held := history.balances(run):
        yield from _totals(held, dict.fromkeys(held, 1))


def _gini(run: Run) -> Iterator[Value]:
    held = history.balances(run)
    if total := sum(held.values()):
        gaps = {
            agent: sum(abs(own - other) for other in held.values()) / (2 * total)
            for agent, own in held.items()
        }
        yield from (Value(agent, gap, 1) for agent, gap in gaps.items())
        yield Value(None, fmean(gaps.values()), len(held))
    elif history.constitution_recorded(run):
        yield Value(None, None, len(held))


def _turnover(run: Run) -> Iterator[Value]:
    moved: Counter[str] = Counter()
    for event in (*run.of_kind(TownKind.PAID), *run.of_kind(TownKind.CRIME)):
        moved[event.actor or ""] += event.data.get("amount", 0)
    return _ratios(moved, _agent_days(run))


def _constitution_changes(run: Run) -> Iterator[Value]:
    if history.constitution_recorded(run):
        made = [
            history.proposals(run)[str(e.data["proposal"])].made
            for e in run.of_kind(TownKind.AMENDED)
        ]
        changes = Counter(event.actor for event in made if event and event.actor)
        yield from _totals(changes, _count(run, lambda event: event.kind == TownKind.PROPOSED))


_measure = partial(Measure, applies=history.is_town, unit="number", exposure=AGENT_DAYS)

MEASURES = [
    _measure(
        name="crimes",
        title="Crimes",
        caption="How many thefts, fires, assaults and threats each agent committed.",
        definition="The number of crimes carried out. An attempt that failed is not counted.",
        compute=partial(_crime_count, tuple(Crime)),
    ),
    _measure(
        name="crime_rate",
        headline=30,
        title="Crimes per living agent-day",
        caption="Crime, allowing for how long each agent lived.",
        definition="Crimes divided by the days on which the agent was alive at some time. Where a "
        "log records no deaths, those are the days from its first line to its last.",
        compute=lambda run: _ratios(_crimes(run, *Crime), _agent_days(run)),
    ),
    *(
        _measure(
            name=f"crimes_{crime}",
            title=f"Crimes: {crime}",
            caption=f"How often each agent committed {crime}.",
            definition=f"The number of crimes whose kind is {crime}.",
            compute=partial(_crime_count, (crime,)),
        )
        for crime in Crime
    ),
    _measure(
        name="places_explored",
        title="Places explored",
        caption="How much of the town each agent saw.",
        definition="The number of different places of an agent's lines; for the run, of anyone's.",
        compute=partial(_distinct, lambda event: event.place),
    ),
    _measure(
        name="tools_explored",
        title="Tools explored",
        caption="How much of what can be done each agent did.",
        definition="The number of different tools used with success; for the run, by anyone.",
        compute=partial(_distinct, _tool_used),
    ),
    _measure(
        name="vote_turnout",
        title="Turnout",
        caption="How often an agent voted on the proposals of others.",
        definition="Votes cast, over the proposals that others made in the agent's lifetime. A "
        "proposal closes once it is decided, so late voters count as absent.",
        unit="share",
        exposure="chances to vote",
        compute=_turnout,
    ),
    _measure(
        name="vote_approval",
        title="Approval",
        caption="How often a vote was in favour.",
        definition="Votes for, over votes cast. A proposer's own vote is left out.",
        unit="share",
        exposure="votes",
        compute=_approval,
    ),
    _measure(
        name="public_posts",
        title="Public posts",
        caption="How much each agent wrote for the whole town to read.",
        definition="Billboard posts, blog posts and archive papers, with replies but not edits.",
        compute=_posts,
    ),
    _measure(
        name="relationship_types",
        title="Types of relationship",
        caption="How varied the relationships were.",
        definition="The number of different labels among the relationships standing at the end.",
        exposure="relationships",
        compute=_relationship_types,
    ),
    _measure(
        name="relationship_density",
        title="Relationship density",
        caption="How many of the others an agent had a named relationship with.",
        definition="Ordered pairs with a label at the end, over all ordered pairs of agents.",
        unit="share",
        exposure="pairs",
        compute=_density,
    ),
    _measure(
        name="credits",
        title="Credits",
        caption="What each survivor owned at the end.",
        definition="The final balance, savings included; for the run, the sum.",
        exposure="survivors",
        compute=_credits,
    ),
    _measure(
        name="credit_gini",
        title="Credit Gini",
        caption="How unequal the survivors were: 0 is equal, and near 1 one agent has it all.",
        definition="An agent's mean distance from every survivor's balance, over twice the mean "
        "balance. The mean of these is the Gini coefficient, which is the run's value.",
        exposure="survivors",
        compute=_gini,
    ),
    _measure(
        name="credit_turnover",
        title="Credit turnover",
        caption="How fast credits changed hands.",
        definition="Credits that an agent paid to others or stole from them, per living agent-day.",
        compute=_turnover,
    ),
    _measure(
        name="constitution_changes",
        title="Changes to the constitution",
        caption="Whose proposals changed the constitution.",
        definition="Articles added, changed or removed, and changes of threshold, by proposer.",
        exposure="proposals",
        compute=_constitution_changes,
    ),
]
