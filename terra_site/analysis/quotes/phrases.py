"""Who coined a phrase, and who went on to use it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from terra_site.analysis.language.terms import term_of
from terra_site.analysis.language.text import line_words
from terra_site.analysis.quotes.passages import Passage
from terra_site.analysis.run import Run
from terra_site.tokens import Words

Phrase = tuple[str, str, str, str]


def phrases_of(line: Words) -> Iterator[Phrase]:
    return zip(line, line[1:], line[2:], line[3:], strict=False)


def telling_phrases(passage: Passage) -> set[Phrase]:
    """The phrases that have at least two content words."""
    return {
        phrase
        for sentence in passage.sentences
        for phrase in phrases_of(sentence.words)
        if sum(map(bool, map(term_of, phrase))) >= 2
    }


class PhraseUse:
    """How the whole run uses some phrases. An agent's word-for-word repeats count once."""

    def __init__(self, run: Run, phrases: Iterable[Phrase]) -> None:
        self.first_seq: dict[Phrase, int] = {}
        self.by_all: Counter[Phrase] = Counter()
        self.users: Counter[Phrase] = Counter()
        self.by_agent: dict[str | None, Counter[Phrase]] = defaultdict(Counter)
        wanted, spoken = set(phrases), line_words(run)
        counted = set()
        for event in run.own_words:
            found = wanted.intersection(phrases_of(spoken[event.seq]))
            if found and (event.actor, event.text) not in counted:
                counted.add((event.actor, event.text))
                self.by_agent[event.actor].update(found)
                for phrase in found:
                    self.first_seq.setdefault(phrase, event.seq)
        for uses in self.by_agent.values():
            self.by_all.update(uses)
            self.users.update(uses.keys())
