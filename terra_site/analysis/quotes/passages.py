"""Cut a line into the passages that could stand as a quote."""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import dropwhile

from terra_site.analysis.language.terms import terms
from terra_site.analysis.language.text import sentence_spans
from terra_site.bundle import Event
from terra_site.tokens import Words, words

MAX_SENTENCES = 3
MAX_WORDS = 80
MIN_WORDS = 5
MAX_CHARACTERS_READ = 6000
# Of a passage that the ranker offers. An owner may pin a longer one.
MAX_RANKED_WORDS = 35
MAX_RANKED_SENTENCE = 55
MIN_RANKED_BYTES = 25

# An unclosed fence or reasoning tag runs to the end of the line.
_BLOCK = re.compile(
    r'```.*?(?:```|\Z)|<think>.*?(?:</think>|\Z)|\{\s*["\']\w+["\']\s*:.*(?:\}|\Z)', re.DOTALL
)
_NOT_PROSE = re.compile(
    r"""(?x)
      [{}<>`|\\=\[\]] | \*\* | \w_\w | \w\(\w*\) | https?: | "\s*:\s     # code, markup, JSON
    | ^(?:[-•\#>]|\*\s|\d+[.)]\s) | [:,;]$                           # a list, or its lead-in
    | ^(?:ERROR|Error|SKIPPED)\b
    """
)
_LEANS_ON_CONTEXT = re.compile(
    r"""(?xi)\W*(?:
      (?:but|and|or|so|yet|also|however|then|which|instead|because|otherwise|therefore|thus|plus
        |meanwhile|additionally|moreover|furthermore|besides|similarly|likewise|conversely|second
        |third|finally|nor|either\ way|in\ other\ words|for\ (?:example|instance))\b
    | (?:they|he|she|them)\b
    | (?:that|this|these|those|it)(?:['’](?:s|ll|d)|\ (?:is|are|was|were|will|would|could|can|might
        |means?|makes?|feels?|seems?|sounds?|\w+s))\b
    )"""
)
_FINISHED = re.compile(r"(?<!\.)[.!?。！？؟।][\"'”’)」』]*(?:\s*[^\w\s.]+)?\Z")
_PAIRS = (("(", ")"), ("“", "”"), ("「", "」"), ("（", "）"))


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    words: Words
    length: int
    """In words, by whichever count is larger: ours, or a count of spaces."""


@dataclass(frozen=True)
class Passage:
    event: Event
    text: str
    words: Words
    terms: frozenset[str]
    sentences: tuple[Sentence, ...]

    @property
    def opens_line(self) -> bool:
        return not self.event.text[: self.sentences[0].start].strip()

    @property
    def leans_on_context(self) -> bool:
        """As an answer does that opens with "Because"."""
        return bool(_LEANS_ON_CONTEXT.match(self.text))

    @property
    def ends_line(self) -> bool:
        return not self.event.text[self.sentences[-1].end :].strip()


def passages(event: Event, small_talk: Set[str]) -> Iterator[Passage]:
    """The longest passage from each sentence on, less small talk at either end."""

    def idle(sentence: Sentence) -> bool:
        return sentence.length < MIN_WORDS and small_talk >= set(terms(sentence.words))

    for paragraph in _prose(event.text):
        reached = 0
        for first in range(len(paragraph)):
            kept = list(dropwhile(idle, _longest(paragraph[first : first + MAX_SENTENCES])))
            if kept and kept[-1].end > reached and sum(s.length for s in kept) >= MIN_WORDS:
                reached = kept[-1].end
                yield _passage(event, kept)


def standalone_passages(event: Event) -> Iterator[Passage]:
    """For each sentence, the shortest passage round it that is whole and stands alone."""
    for paragraph in _prose(event.text):
        for last in range(len(paragraph)):
            if kept := _shortest(event.text, paragraph, last):
                passage = _passage(event, kept)
                if _is_whole(passage):
                    yield passage


def _shortest(text: str, paragraph: list[Sentence], last: int) -> list[Sentence]:
    """A sentence takes in those before it while it leans on them, or is too short."""
    for first in range(last, max(-1, last - MAX_SENTENCES), -1):
        kept = paragraph[first : last + 1]
        length = sum(sentence.length for sentence in kept)
        if length > (MAX_RANKED_SENTENCE if first == last else MAX_RANKED_WORDS):
            break
        start = kept[0].start
        leans = _LEANS_ON_CONTEXT.match(text, start) and text[:start].strip()
        if not leans and length >= MIN_WORDS and not _is_a_scrap(text[start : kept[-1].end]):
            return kept
    return []


def _is_a_scrap(text: str) -> bool:
    """Counted in bytes, since a few Chinese characters say as much as a line of letters."""
    return len(text.encode()) < MIN_RANKED_BYTES


def _is_whole(passage: Passage) -> bool:
    """Not cut off, and not a piece of a quotation or of an aside."""
    text, line = passage.text, passage.event.text
    is_all_there_is = text == line.strip() and len(passage.sentences) == 1
    if not is_all_there_is and (text[0].islower() or not _FINISHED.search(text)):
        return False
    start = passage.sentences[0].start
    before = line[line.rfind("\n", 0, start) + 1 : start]
    inside_quotation = before.strip() not in ('"', "“") and not _is_balanced(before)
    return _is_balanced(text) and not inside_quotation


def _is_balanced(text: str) -> bool:
    paired = all(text.count(opening) == text.count(closing) for opening, closing in _PAIRS)
    stray = text.endswith("'") and not re.search(r"(?<!\w)'\w", text)
    return paired and text.count('"') % 2 == 0 and text.count("*") % 2 == 0 and not stray


def _passage(event: Event, sentences: list[Sentence]) -> Passage:
    spoken = tuple(word for sentence in sentences for word in sentence.words)
    text = event.text[sentences[0].start : sentences[-1].end]
    return Passage(event, text, spoken, frozenset(terms(spoken)), tuple(sentences))


def _longest(sentences: list[Sentence]) -> list[Sentence]:
    while sum(sentence.length for sentence in sentences) > MAX_WORDS:
        sentences = sentences[:-1]
    return sentences


def _prose(text: str) -> Iterator[list[Sentence]]:
    """Each unbroken stretch of ordinary sentences."""
    visible = _BLOCK.sub(lambda block: "`" * len(block[0]), text[:MAX_CHARACTERS_READ])
    stretch: list[Sentence] = []
    for start, end in sentence_spans(visible):
        piece = visible[start:end]
        usable = end < MAX_CHARACTERS_READ and not _NOT_PROSE.search(piece)
        if stretch and (not usable or "\n" in visible[stretch[-1].end : start]):
            yield stretch
            stretch = []
        if usable:
            spoken = words(piece)
            stretch.append(Sentence(start, end, spoken, max(len(spoken), len(piece.split()))))
    yield stretch
