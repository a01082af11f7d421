"""How quotable a passage's wording is. `scripts/fit_quotes.py` fits the weights."""

import math
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from terra_site.analysis.language.terms import UNLISTED_RANK, english_rank, name_terms, rarity_in
from terra_site.analysis.quotes.passages import Passage
from terra_site.analysis.run import Run, once_per_run
from terra_site.tokens import word_list

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# A mean over fewer terms than this is too easily high.
FEWEST_TERMS = 4
UNCOMMON_RANK = 2500
SHORT_TERM = 6
LONG_WORD = 9
# Set by hand, on top of the weight that is fitted for rarity.
RARITY_WEIGHT = 6

CUE_LISTS = ("feeling", "conflict", "values", "insight", "stakes")
FIRST_PERSON = frozenset({"i", "i'm", "i've", "i'd", "i'll", "me", "my", "mine", "myself"})
_SECOND_PERSON = frozenset({"you", "you're", "you've", "you'd", "you'll", "your", "yourself"})
_DENIAL = re.compile(r"(?i)\b(?:no|not|never|nothing|nobody|only|cannot)\b|n['’]t\b")
_SIMILE = re.compile(r"\b(?:like|just|is|as) an?\b")


class _Term(NamedTuple):
    rarity_in_run: float
    rarity_in_english: float
    vivid: bool
    """Short, and uncommon in English: "cage", not "transparency"."""


@cache
def _weights() -> dict[str, float]:
    return msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, float])


def wording_score(run: Run, passage: Passage) -> float:
    """The log of the odds that a writer would quote it, plus its rarity in the run."""
    values = features(run, passage)
    odds = math.fsum(_weights()[name] * value for name, value in values.items())
    return odds + RARITY_WEIGHT * values["rare in the run"]


def features(run: Run, passage: Passage) -> dict[str, float]:
    text, spoken, names = passage.text, passage.words, name_terms(run)
    known = _known_terms(run)
    subjects = (term for term in passage.terms - names if term.isalpha())
    terms = [known.get(term) or _learn(run, term) for term in subjects]
    used = set(spoken)

    def mean(values: Iterable[float]) -> float:
        return math.fsum(values) / max(len(passage.terms), FEWEST_TERMS)

    return {
        "rare in the run": mean(term.rarity_in_run for term in terms),
        "rare in English": mean(term.rarity_in_english for term in terms),
        "vivid words": mean(term.vivid for term in terms),
        "long words": sum(len(word) >= LONG_WORD for word in spoken) / len(spoken),
        "length": math.log(len(spoken)),
        "too short": len(spoken) < 7,
        "figures": min(3, sum(not word[-1].isalpha() for word in spoken)),
        "names": min(3, len(passage.terms & names)),
        "question": "?" in text,
        "exclamation": "!" in text,
        "two clauses": ";" in text or "—" in text or " - " in text,
        "simile": bool(_SIMILE.search(text)),
        "opens its line": passage.opens_line,
        "ends its line": passage.ends_line,
        "bland words": min(3, len(used & word_list("bland"))),
        "denial": bool(_DENIAL.search(text)),
        "says you": not used.isdisjoint(_SECOND_PERSON),
        "says I": not used.isdisjoint(FIRST_PERSON),
        **{name: not used.isdisjoint(word_list(name)) for name in CUE_LISTS},
    }


def _learn(run: Run, term: str) -> _Term:
    rank = english_rank(term)
    vivid = UNCOMMON_RANK < rank < UNLISTED_RANK and len(term) <= SHORT_TERM
    _known_terms(run)[term] = _Term(rarity_in(run, term), math.log(rank, UNLISTED_RANK), vivid)
    return _known_terms(run)[term]


@once_per_run
def _known_terms(run: Run) -> dict[str, _Term]:
    return {}
