"""Find how a transcript in plain text marks its speakers, and whether it is strictly regular."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from sys import intern
from typing import Any

from terra_site.importers.shape.expressions import search
from terra_site.importers.shape.guess.harness import MAY_BE_THE_HARNESS, find_harness
from terra_site.importers.shape.guess.plain import (
    has_markup,
    has_parts,
    is_no_name,
    listed,
    spelt_twice,
)
from terra_site.importers.shape.plaintext import LONGEST_LABEL_LINE, type_of_label

_LINES_SAMPLED = 5_000
_MOST_SPEAKERS = 12
_LINES_OF_A_TITLE = 3

_NAME = r"(?P<speaker>[^\W_][\w .'’/&+-]{0,39}?(?: ?\([^()\n]{1,60}\))?)"
_TIME = r"(?P<time>(?:\d[\d./-]{7,9},?[ T])?\d\d?:\d\d[\d:.]*(?: ?[APap][Mm]|Z)?)"
_STAMP = rf"(?:\[?{_TIME}(?:,\d+)?(?:[ -]+INFO)?\]?(?: -)? )"
_NUMBERED = r"(?:(?i:turn|round) \d+ ?[:–-]? ?)?"
# In the first three, a name and a colon start each turn. Only those can be plain.
_PATTERNS = (
    rf"^{_NAME}(?: says)?(?::(?:\s|$)|：)",
    rf"^\*\*{_NAME}(?::\*\*|\*\*:) ?",
    rf"^{_STAMP}{_NAME}:(?:\s|$)",
    rf"^{_STAMP}?[\[<]{_NAME}[\]>]:?(?: |$)",
    rf"^\W*{_NUMBERED}{_NAME}\**:\**(?:\s|$)",
    rf"^(?:#+|[=*-]{{2,}})\W*{_NUMBERED}{_NAME}[\s:#=*-]*$",
    rf"^(?:#+ |<){_NUMBERED}(?P<speaker>\w+).*",
)
_SCENES = r"^[#=*-]+ *((?i:day|night|round|scene|phase) \d+)[#=*\s-]*$"
_PARTS = r"^\W{0,3}([A-Za-z][A-Za-z _]{2,24})[*\]]{0,2}:\**\s*"
# A line that goes on with a turn starts as a sentence or an item does, and ends as a sentence.
_RUNS_ON = re.compile(r"\s*(?:[-*] )?[\"“*]?\w[^:]*[.!?…。！？][\"”*)]?\s*")


def draft_for_text(lines: Callable[[], Iterable[str]]) -> tuple[dict[str, Any], list[str]] | None:
    """The map and its doubts. None if nobody speaks."""
    sample = [line[:LONGEST_LABEL_LINE].rstrip() for line in islice(lines(), _LINES_SAMPLED)]
    changes = {pattern: _changes(pattern, sample) for pattern in _PATTERNS}
    pattern = max(changes, key=changes.__getitem__)
    if not changes[pattern]:
        return None
    counts = Counter(_labels(pattern, sample))
    others = {name for name in counts.keys() - _speakers(counts, sample) if not type_of_label(name)}
    has_thoughts = any(type_of_label(m[1]) for line in sample if (m := search(_PARTS, line)))
    turns = (turn for line in sample if (turn := search(pattern, line)))
    narrators, doubted = find_harness(
        (turn["speaker"], turn.string[turn.end() :])
        for turn in turns
        if turn["speaker"] not in others
    )
    found = {
        "turns": pattern,
        "scenes": any(search(_SCENES, line) for line in sample) and _SCENES,
        "parts": has_thoughts and pattern in _PATTERNS[-2:] and _PARTS,
        "not_speakers": sorted(others)[:40],
        "narrators": sorted(narrators),
        "time": any(m.groupdict().get("time") for x in sample if (m := search(pattern, x)))
        and "time",
        "model": {"inside": "speaker"},
    }
    if pattern not in _PATTERNS[:3]:
        return found, ["Headings or brackets were taken as the speakers' names: see 'turns'."]
    doubts = [MAY_BE_THE_HARNESS.format(listed(doubted))] if doubted else []
    return found, [*islice(_doubts(pattern, lines()), 1), *doubts]


def _labels(pattern: str, lines: list[str]) -> list[str]:
    return [found["speaker"] for line in lines if (found := search(pattern, line))]


def _speakers(counts: Counter[str], lines: list[str]) -> set[str]:
    """Where nearly every line has a label, even a rare one is a speaker."""
    fewest = 1 if counts.total() >= 0.6 * sum(map(bool, lines)) else 2
    return {name for name, count in counts.items() if count >= fewest and not is_no_name(name)}


def _changes(pattern: str, lines: list[str]) -> int:
    """How often the speaker changes."""
    labels = _labels(pattern, lines)
    speakers = _speakers(Counter(labels), lines)
    return sum(a != b for a, b in pairwise(name for name in labels if name in speakers))


def _doubts(pattern: str, lines: Iterable[str]) -> Iterator[str]:
    names, first_run_on = list[str](), 0
    for number, line in enumerate(lines, 1):
        turn = search(pattern, line[:LONGEST_LABEL_LINE].rstrip())
        words = line[turn.end() :] if turn else line
        if has_markup(words) or has_parts(words, set()):
            yield f"Line {number} holds a tag, JSON or a label that may be private: see 'parts'."
        if turn:
            names.append(intern(turn["speaker"]))
        elif line.strip() and (names or number > _LINES_OF_A_TITLE):
            first_run_on = first_run_on or number
            if not (names and _RUNS_ON.fullmatch(line)):
                yield f"Line {number} may be a heading or a note, and not speech: see 'turns'."
    counts, repeats = Counter(names), sum(a == b for a, b in pairwise(names))
    # Among more than two, a line without a name is as likely to be a game's own.
    if first_run_on and (len(counts) > 2 or repeats):
        yield f"Line {first_run_on} names no speaker, and was joined to the last: see 'turns'."
    odd = [name for name in counts if counts[name] < 2 or is_no_name(name) or type_of_label(name)]
    if odd := odd or spelt_twice(counts):
        yield f"There may be no speaker called {listed(odd)}: see 'turns' and 'not_speakers'."
    if repeats * 3 > len(names) or len(counts) > _MOST_SPEAKERS:
        yield "The names are many or do not take turns, so they may be labels: see 'turns'."
