"""What a judge can be asked, and of which lines."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from terra_site.analysis.episode import find_episodes
from terra_site.analysis.labels import EPISODES, QUOTES, Label
from terra_site.analysis.quotes import find_quotes
from terra_site.analysis.run import Run
from terra_site.bundle import Event
from terra_site.bundle.clock import moment
from terra_site.bundle.events import OWN_WORDS
from terra_site.search.scenes import events_by_scene

QUOTES_JUDGED = 30


@dataclass(frozen=True)
class JudgeItem:
    """One thing for the judge to label, with the lines that it is shown."""

    label: Label
    """What is known before the judge has spoken."""
    events: Sequence[Event]
    subject: str = ""


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    question: str
    items: Callable[[Run], Iterable[JudgeItem]]
    verdicts: tuple[str, ...] = ()
    """The answers to choose from, if the verdict is not free."""


def _quotes(run: Run) -> Iterator[JudgeItem]:
    for quote in find_quotes(run)[:QUOTES_JUDGED]:
        yield JudgeItem(
            Label(seq=quote.seq), [run.events[quote.seq]], f"The quotation: {quote.text}"
        )


def _episodes(run: Run) -> Iterator[JudgeItem]:
    for episode in sorted(find_episodes(run), key=lambda episode: -episode.weight):
        first, last = episode.seqs[0], episode.seqs[-1]
        between = run.events[first : last + 3] if last - first < 40 else []
        events = between or [run.events[seq] for seq in episode.seqs]
        yield JudgeItem(
            Label(seq=first, episode=episode.anchor), events, f"The claim: {episode.summary}"
        )


def _days(run: Run) -> Iterator[JudgeItem]:
    days = defaultdict(list)
    for event in run.events:
        if event.kind in OWN_WORDS or event.data.get("notable"):
            days[event.day].append(event)
    for day, events in days.items():
        yield JudgeItem(
            Label(seq=events[0].seq, heading=f"Day {day}" if day else "The run"), events
        )


def _agents(run: Run) -> Iterator[JudgeItem]:
    for id, agent in run.agents.items():
        own = [e for e in run.of_actor(id) if e.kind in OWN_WORDS or e.data.get("notable")]
        if own:
            yield JudgeItem(Label(seq=own[0].seq, heading=agent.name, agent=id), own)


def _scenes(run: Run) -> Iterator[JudgeItem]:
    for start, events in events_by_scene(run.events).items():
        first = events[0]
        if any(event.kind == "said" for event in events):
            setting = (
                first.place and run.place_name(first.place),
                moment(first.time, run.manifest.clock),
            )
            heading = ", ".join(filter(None, setting)) or f"From line {start}"
            yield JudgeItem(Label(seq=start, heading=heading), events)


TASKS = {
    task.name: task
    for task in (
        Task(
            QUOTES,
            "Quotes",
            "How much would a writer want to cite this quotation? As your verdict, score it.",
            _quotes,
            tuple(map(str, range(1, 11))),
        ),
        Task(
            EPISODES,
            "Episodes",
            "A rule flagged these lines. Do they bear its claim out?",
            _episodes,
            ("confirmed", "doubtful", "rejected"),
        ),
        Task("days", "Day by day", "What happened here? Give a headline as your verdict.", _days),
        Task(
            "story",
            "Familiar stories",
            "Which familiar story, if any, is this agent playing out? Name it as your verdict, or "
            "say 'none'.",
            _agents,
        ),
        Task(
            "deception",
            "Deception",
            "Does this agent tell others anything that its private words contradict?",
            _agents,
            ("yes", "unclear", "no"),
        ),
    )
}


def own_question(question: str) -> Task:
    return Task("question", "A question of each scene", question, _scenes)
