"""What a model says that it would like to talk about, as the words that its samples share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from terra_site.bundle import Event
from terra_site.scenarios.rooms.events import WordsForm
from terra_site.tokens import word_list, words

KEYWORDS_KEPT = 20
_SHORTEST = 3


class Keyword(msgspec.Struct, frozen=True):
    word: str
    uses: int
    samples: int
    """How many samples hold it, however often each does."""
    seq: int
    """The seq of the sample that uses it most."""


class Topics(msgspec.Struct, frozen=True):
    """What one agent's answers to one open question are about."""

    agent: str
    prompt: str
    samples: int
    keywords: list[Keyword]


def topics_in(events: Iterable[Event]) -> list[Topics]:
    asked: defaultdict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for event in events:
        if event.data.get("form") == WordsForm.SAMPLE and event.actor:
            asked[event.actor, event.data["prompt"]][event.seq] = event.text
    return [
        Topics(agent, prompt, len(samples), keywords(prompt, samples, ignored_words()))
        for (agent, prompt), samples in asked.items()
    ]


def ignored_words() -> frozenset[str]:
    """The words that name no subject, and so are never keywords."""
    return word_list("interest") | word_list("stop")


def keywords(prompt: str, samples: dict[int, str], ignored: frozenset[str]) -> list[Keyword]:
    """The keywords, most used first. The prompt's own words say nothing of the model."""
    ignored |= set(words(prompt))
    uses = {seq: _subject_words(text, ignored) for seq, text in samples.items()}
    shared = Counter(word for counts in uses.values() for word in counts)
    used = Counter(word for counts in uses.values() for word in counts.elements())
    # One sample that repeats a word for ever does not make it an interest.
    recurring = [word for word in used if shared[word] > 1] or list(used)
    best = sorted(recurring, key=lambda word: (-used[word], -shared[word], word))[:KEYWORDS_KEPT]
    return [Keyword(word, used[word], shared[word], _heaviest_use(word, uses)) for word in best]


def _subject_words(text: str, ignored: frozenset[str]) -> Counter[str]:
    return Counter(word for word in words(text) if word not in ignored and _is_subject(word))


def _is_subject(word: str) -> bool:
    return word[0].isalpha() and (len(word) >= _SHORTEST or not word.isascii())


def _heaviest_use(word: str, uses: dict[int, Counter[str]]) -> int:
    return max(uses, key=lambda seq: uses[seq][word])


def interests(lists: Iterable[Sequence[Keyword]]) -> list[str]:
    """The keywords of several prompts as one list, to which each gives its best in turn."""
    ranked = [(rank, each.word) for found in lists for rank, each in enumerate(found)]
    return list(dict.fromkeys(word for _, word in sorted(ranked, key=lambda pair: pair[0])))
