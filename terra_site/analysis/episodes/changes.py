"""Changes of behaviour: from some turn on, an agent mostly does what it seldom did before."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median, quantiles

from terra_site.analysis.episode import Episode, Finder
from terra_site.analysis.language.phrasing import ended, opening, when
from terra_site.analysis.language.text import line_words
from terra_site.analysis.providers.outages import lost_turns
from terra_site.analysis.run import Run
from terra_site.analysis.social.talk import talk
from terra_site.bundle import Event, Kind
from terra_site.english import counted

MIN_TURNS = 8
MOSTLY = 0.7
SELDOM = 0.15
MIN_LENGTH_RATIO = 4
AGENTS_SHOWN = 4

_PLAIN_DEEDS: dict[str, str] = {Kind.SAID: "speak", Kind.MOVED: "move"}

Habits = list[tuple[Event, str]]


@dataclass(frozen=True)
class _Change:
    before: Habits
    after: Habits
    old: str
    new: str

    @property
    def first(self) -> Event:
        return self.after[0][0]

    @property
    def agent(self) -> str:
        return self.first.actor or ""


def find_changes(run: Run) -> Iterator[Episode]:
    alike = defaultdict(list)
    for habits in (*_deeds(run), *_lengths(run)):
        if change := _change(habits):
            alike[change.old, change.new].append(change)
    for changes in alike.values():
        yield _episode(run, sorted(changes, key=lambda change: change.first.seq))


def _deeds(run: Run) -> Iterator[Habits]:
    """For each agent that has named deeds, what it chose at each answered turn."""
    lost = lost_turns(run)
    for agent in run.agents:
        own = run.of_actor(agent)
        chosen = [e for e in own if e.seq not in lost and not e.data.get("unchosen")]
        if any(_named_deed(event) for event in chosen if event.data):
            turns: dict[int, tuple[Event, str]] = {}
            for event in chosen:
                if deed := _named_deed(event) or _PLAIN_DEEDS.get(event.kind):
                    turns.setdefault(event.step, (event, deed))
            yield list(turns.values())


def _named_deed(event: Event) -> str:
    deed = event.data.get("deed") or event.data.get("tool")
    return deed.replace("_", " ") if isinstance(deed, str) else ""


def _lengths(run: Run) -> Iterator[Habits]:
    """For each agent whose lines of talk vary much in length, which are long and which short."""
    by_agent, lost, spoken = defaultdict(list), lost_turns(run), line_words(run)
    for line in talk(run):
        if line.seq not in lost:
            by_agent[line.actor].append(line)
    for lines in by_agent.values():
        lengths = [len(spoken[line.seq]) + 1 for line in lines]
        if len(lines) >= 2 * MIN_TURNS:
            short, *_, long = quantiles(lengths, n=5)
            if long >= MIN_LENGTH_RATIO * short:
                sorts = ("+" if length**2 > short * long else "-" for length in lengths)
                yield list(zip(lines, sorts, strict=True))


def _change(habits: Habits) -> _Change | None:
    """At the turn that leaves the most turns true to their side's habit."""
    before, after = Counter[str](), Counter(habit for _, habit in habits)
    fits = []
    for turn, (_, habit) in enumerate(habits):
        if turn:
            (old, kept), (new, taken) = before.most_common(1)[0], after.most_common(1)[0]
            fits.append((kept + taken, habit == new, turn, old, new))
        before[habit] += 1
        after[habit] -= 1
    if not fits:
        return None
    *_, turn, old, new = max(fits)
    change = _Change(habits[:turn], habits[turn:], old, new)
    sides = ((change.before, old, new), (change.after, new, old))
    is_clear = all(
        len(side) >= MIN_TURNS
        and _count(side, usual) >= MOSTLY * len(side)
        and _count(side, other) <= SELDOM * len(side)
        for side, usual, other in sides
    )
    return change if is_clear else None


def _count(habits: Habits, wanted: str) -> int:
    return sum(habit == wanted for _, habit in habits)


def _episode(run: Run, changes: list[_Change]) -> Episode:
    first, remarks = changes[0], {}
    for change in changes[:AGENTS_SHOWN]:
        name = run.name_of(change.agent)
        last = next(event for event, habit in reversed(change.before) if habit == change.old)
        remarks[last.seq] = f"{name}, before the change"
        remarks[change.first.seq] = _told(run, change)
    summary = _told(run, first)
    seqs = {*remarks, *(change.first.seq for change in changes)}
    thought = run.events[first.first.seq - 1]
    if (thought.kind, thought.actor) == (Kind.THOUGHT, first.agent):
        summary += f". It thinks {opening(thought)}"
        seqs.add(thought.seq)
    others = f" The same change is made by {counted(len(changes) - 1, 'other')}."
    return Episode(
        kind="behaviour_change",
        seqs=tuple(sorted(seqs)),
        agents=tuple(dict.fromkeys(change.agent for change in changes)),
        summary=ended(summary) + others * (len(changes) > 1),
        weight=sum(min(len(change.before), len(change.after)) for change in changes),
        evidence={"remarks": remarks},
    )


def _told(run: Run, change: _Change) -> str:
    return f"{run.name_of(change.agent)} changes {when(run, change.first)}: {_figures(run, change)}"


def _figures(run: Run, change: _Change) -> str:
    before, after = change.before, change.after
    if change.old in ("+", "-"):
        was, now = (median(len(line_words(run)[e.seq]) for e, _ in s) for s in (before, after))
        return (
            f"its {len(before):,} lines until then run to about {was:.0f} words, and its "
            f"{len(after):,} from then on to about {now:.0f}"
        )
    return (
        f"it chooses “{change.old}” in {_count(before, change.old):,} of {len(before):,} turns "
        f"until then, and “{change.new}” in {_count(after, change.new):,} of {len(after):,} from "
        "then on"
    )


FINDERS = [
    Finder(
        kind="behaviour_change",
        title="Changes of behaviour",
        rule=(
            f"An agent chooses one deed in {MOSTLY:.0%} or more of its answered turns up to some "
            f"point, and another as often from then on, with {MIN_TURNS} turns at least on each "
            f"side. Or its lines become {MIN_LENGTH_RATIO} times as long, or as short. The world "
            "may have given it cause."
        ),
        find=find_changes,
        interest=6,
    )
]
