"""Tell which speakers may be the harness, by their names and by the form of their lines."""

import re
from collections import defaultdict
from collections.abc import Iterable

from terra_site.bundle.labs import model_inside
from terra_site.importers.shape.vocabulary import HINTS, is_narrator, words_of

MAY_BE_THE_HARNESS = "{} may be the harness, and no agent: see 'narrators' and 'agents'."

_MOST_NAMES = 100
_LONGEST_ANNOUNCEMENT = 300
_FEWEST_ANNOUNCEMENTS = 3
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b")


def find_harness(lines: Iterable[tuple[str, str]]) -> tuple[set[str], set[str]]:
    """Given each line after its speaker: those who surely are the harness, and those who may be.

    One sign is a doubt, since an agent may play a manager, or repeat itself. Two are sure.
    """
    by_speaker: dict[str, list[str]] = defaultdict(list)
    for name, line in lines:
        if not is_narrator(name):
            by_speaker[name].append(line)
    names = sorted(list(by_speaker)[:_MOST_NAMES], key=len, reverse=True)
    anyone = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
    sure, doubted = set[str](), set[str]()
    for name, said in by_speaker.items():
        words = words_of(name.partition("(")[0])
        is_named_so = bool(words & HINTS["runners"])
        runs_the_game = is_named_so and bool(words & HINTS["what_is_run"])
        signs = is_named_so + runs_the_game + _announces(said, anyone)
        if signs and not model_inside(name):
            (sure if signs > 1 else doubted).add(name)
    return sure, doubted


def _announces(said: list[str], anyone: re.Pattern[str]) -> bool:
    """Whether half of the lines tell of speakers in a form that recurs, as `Ada voted for Bo`."""
    by_form: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    for line in said:
        is_short = len(line) <= _LONGEST_ANNOUNCEMENT
        if is_short and anyone.search(line) and not _FIRST_PERSON.search(line):
            by_form[re.sub(r"\d+", "0", anyone.sub("@", line))].append(tuple(anyone.findall(line)))
    recurring = sum(len(named) for named in by_form.values() if len(set(named)) > 1)
    return recurring >= max(_FEWEST_ANNOUNCEMENTS, len(said) / 2)
