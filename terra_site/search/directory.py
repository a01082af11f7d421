"""Which segments hold each word, so that a search for a rare one need not open them all."""

from collections import defaultdict
from collections.abc import Iterable

from terra_site.search.segments import in_browser_order, packed

# With fewer, asking each segment costs less than one more wait.
LEAST_SEGMENTS = 8
WORDS_PER_FILE = 1000


def directory_of(segments: Iterable[Iterable[str]]) -> tuple[list[str], dict[str, str]]:
    """From each segment's words: the first word of each file, and the files by name.

    A word that most segments hold has null in place of their numbers.
    """
    holders: defaultdict[str, list[int]] = defaultdict(list)
    count = 0
    for words in segments:
        for word in words:
            holders[word].append(count)
        count += 1
    ordered, files = in_browser_order(holders), dict[str, str]()
    for start in range(0, len(ordered), WORDS_PER_FILE):
        own = ordered[start : start + WORDS_PER_FILE]
        lists = [holders[word] if 2 * len(holders[word]) <= count else None for word in own]
        files[str(len(files))] = packed({"words": own, "segments": lists})
    return ordered[::WORDS_PER_FILE], files
