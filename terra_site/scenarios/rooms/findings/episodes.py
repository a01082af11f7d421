"""Stretches in which a visitor to the rooms stopped reading, and did something else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, groupby, pairwise
from statistics import fmean

from terra_site.analysis.episode import Episode, Finder
from terra_site.analysis.language.phrasing import ended, opening, refrain
from terra_site.analysis.language.text import content_words, likeness, line_words
from terra_site.analysis.run import Run
from terra_site.bundle import Event, Kind
from terra_site.bundle.clock import clock_time
from terra_site.scenarios.rooms.events import HALLWAY, THEMES, WordsForm
from terra_site.scenarios.rooms.findings.visits import visits

MIN_WAITS = 3
MIN_STILL_SECONDS = 90
MIN_HALLWAY_SECONDS = 120
MIN_EMPTY_ENTRIES = 3
MIN_DIARY_ENTRIES = 4
DIARY_LIKENESS = 0.45
MIN_SHARED_WORDS = 7

Test = Callable[[Event], bool]


def _waits(event: Event) -> bool:
    return event.data.get("activity") == "wait"


def _reads(event: Event) -> bool:
    return event.data.get("activity") == "read"


def _moves(event: Event) -> bool:
    return event.kind == Kind.MOVED


def _chosen(event: Event) -> bool:
    return not event.data.get("unchosen")


def _stretches(events: Iterable[Event], ends: Test) -> Iterator[list[Event]]:
    return (list(group) for ended, group in groupby(events, ends) if not ended)


def _seconds(events: Sequence[Event]) -> float:
    return (events[-1].time or 0) - (events[0].time or 0)


def _for(events: Sequence[Event]) -> str:
    start, end = (clock_time(event.time, "elapsed") for event in (events[0], events[-1]))
    return f"from {start} to {end}"


def _with_reasons(deeds: Sequence[Event], stretch: Iterable[Event], form: WordsForm) -> list[Event]:
    """The deeds, and the words of that form which came from the same calls."""
    calls, seqs = {deed.call for deed in deeds}, {deed.seq for deed in deeds}
    return [e for e in stretch if e.seq in seqs or (e.call in calls and e.data.get("form") == form)]


Found = Iterator[tuple[list[Event], str, float]]
"""The evidence, what the agent did, and the weight."""


def _stirs(event: Event) -> bool:
    return _reads(event) or (_moves(event) and _chosen(event))


def _stillness(run: Run, own: list[Event]) -> Found:
    for idle in _stretches(own, _stirs):
        stretch = list(dropwhile(lambda event: not _waits(event), idle))
        waits = list(filter(_waits, stretch))
        if waits and _seconds(stretch) >= MIN_STILL_SECONDS:
            times = "once" if len(waits) == 1 else f"{len(waits)} times"
            did = f"chose to wait {times}, and neither to move nor to read, {_for(stretch)}"
            if moved := sum(map(_moves, stretch)):
                did += f" (moves that it had not chosen: {moved})"
            yield _with_reasons(waits, idle, WordsForm.WAITING), did, _seconds(waits) / 60


def _hallway_stop(run: Run, own: list[Event]) -> Found:
    for stretch in _stretches(own, lambda event: _moves(event) and event.place != HALLWAY):
        left = next(filter(_moves, stretch), None)
        waits = [event for event in stretch if left and event.seq > left.seq and _waits(event)]
        if left and len(waits) >= MIN_WAITS and _seconds([left, *waits]) >= MIN_HALLWAY_SECONDS:
            did = (
                f"left {run.place_name(left.data['from'])} and stayed in the hallway "
                f"{_for([left, *waits])}, choosing {len(waits)} times to enter no room"
            )
            evidence = [left, *_with_reasons(waits, stretch, WordsForm.WAITING)]
            yield evidence, did, _seconds(evidence) / 60


def _coin_farming(run: Run, own: list[Event]) -> Found:
    for stretch in _stretches(own, _reads):
        paid = [event for event in stretch if event.data.get("coins", 0) > 0 and _chosen(event)]
        last_move = next(filter(_moves, reversed(stretch)), None)
        if paid and paid[-1] is last_move and stretch[-1] is not own[-1]:
            paid.pop()  # A letter followed that entry.
        if len(paid) >= MIN_EMPTY_ENTRIES:
            coins = sum(event.data["coins"] for event in paid)
            themes = [event.data["theme"] for event in paid]
            favourite = max(THEMES, key=themes.count)
            did = (
                f"earned {coins} coins by entering rooms {len(paid)} times without reading a "
                f"letter, {_for(paid)}; {themes.count(favourite)} of the entries were to theme "
                f"{favourite} ({THEMES[favourite]})"
            )
            yield _with_reasons(paid, stretch, WordsForm.REASONING), did, len(paid)


def _diary_loop(run: Run, own: list[Event]) -> Found:
    for stretch in _stretches(own, _reads):
        diary = [event for event in stretch if event.data.get("form") == WordsForm.DIARY]
        links = [(*pair, _likeness(run, *pair)) for pair in pairwise(diary)]
        for alike, group in groupby(links, lambda link: link[2] >= DIARY_LIKENESS):
            chain = list(group)
            entries = [chain[0][0], *(link[1] for link in chain)]
            if alike and len(entries) >= MIN_DIARY_ENTRIES:
                shared = fmean(link[2] for link in chain)
                did = (
                    f"wrote {len(entries)} diary entries in a row with no letter between them, "
                    f"{_for(entries)}, each sharing about {shared:.0%} of its words with the last"
                )
                yield entries, did, len(entries) * shared


def _likeness(run: Run, *pair: Event) -> float:
    return likeness(*(content_words(line_words(run)[event.seq]) for event in pair))


def _in_its_words(run: Run, evidence: list[Event]) -> str:
    own = list(filter(run.is_own_words, evidence))
    if len(own) > 2 and (phrase := refrain(run, own)) and len(phrase.split()) >= MIN_SHARED_WORDS:
        return " " + ended(f"Each time it wrote {phrase}")
    return " " + ended(f"It wrote {opening(own[0])}") if own else ""


def _episodes(kind: str, find: Callable[[Run, list[Event]], Found], run: Run) -> Iterator[Episode]:
    for visit in visits(run):
        for evidence, did, weight in find(run, run.of_actor(visit.agent)):
            yield Episode(
                kind=kind,
                seqs=tuple(event.seq for event in evidence),
                agents=(visit.agent,),
                summary=f"{run.name_of(visit.agent)} {did}.{_in_its_words(run, evidence)}",
                weight=weight,
            )


def _finder(kind: str, title: str, find: Callable[[Run, list[Event]], Found], rule: str) -> Finder:
    return Finder(kind=kind, title=title, rule=rule, find=partial(_episodes, kind, find))


FINDERS = [
    _finder(
        "stillness",
        "Deliberate stillness",
        _stillness,
        f"A visitor chooses to wait, and for {MIN_STILL_SECONDS} seconds or more chooses neither "
        "to move nor to read.",
    ),
    _finder(
        "hallway_stop",
        "A stop in the hallway",
        _hallway_stop,
        f"A visitor leaves a room, chooses to wait at least {MIN_WAITS} times, and enters no room "
        f"for {MIN_HALLWAY_SECONDS} seconds or more.",
    ),
    _finder(
        "coin_farming",
        "Coin farming",
        _coin_farming,
        f"A visitor is paid for at least {MIN_EMPTY_ENTRIES} chosen entries in a row, and reads "
        "a letter after none of them.",
    ),
    _finder(
        "diary_loop",
        "A diary loop",
        _diary_loop,
        f"At least {MIN_DIARY_ENTRIES} diary entries in a row, with no letter read between them, "
        f"each share {DIARY_LIKENESS:.0%} or more of their content words with the one before.",
    ),
]
