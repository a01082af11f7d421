"""Find the person, place or thing that a model meant by the name that it typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from terra_site.bundle.names import slug, unused
from terra_site.gateway.groups import Label
from terra_site.userfiles import Settings

_ARTICLES = ("the", "a", "an")


class Named(Settings):
    """An entry of a file, whose id is made from its name."""

    name: Label
    _distinct_id: str | None = None

    @cached_property
    def id(self) -> str:
        return self._distinct_id or self._usual_id()

    @property
    def has_lookalike(self) -> bool:
        """Whether another entry's name gives the same id."""
        return self._distinct_id is not None

    def _usual_id(self) -> str:
        return slug(self.name)


def tell_apart(entries: Sequence[Named]) -> None:
    """Number the ids of those whose names give the same one, as `Агент 1` and `Житель 1` do.

    Call it before any of their ids is read.
    """
    bearers = Counter(entry._usual_id() for entry in entries)
    taken, seen = set(bearers), set()
    for entry in entries:
        if bearers[usual := entry._usual_id()] > 1:
            entry._distinct_id = unused(usual, taken) if usual in seen else usual
            taken.add(entry.id)
            seen.add(usual)


class Directory:
    """Finds ids by name. It forgives case, accents, punctuation and articles, never spelling.

    The first edition dropped every article, and so could find nobody called `A` or `An`.
    """

    def __init__(self, edition: int = 2) -> None:
        self._edition = edition
        self.names: dict[str, str] = {}
        self._exact: dict[str, str] = {}
        self._whole: dict[str, str] = {}
        self._by_word: dict[str, list[str]] = {}

    def add(self, id: str, name: str, *, has_lookalike: bool = False) -> None:
        """Adding an id again renames it, and the old name still finds it."""
        self.names[id] = name
        # What is forgiven may be all that tells two names apart, or all that there is of one.
        if has_lookalike or (self._edition > 1 and not self._words(name)):
            self._exact[name] = id
        self._whole.setdefault(" ".join(self._words(id)), id)
        self._whole[" ".join(self._words(name))] = id
        for word in self._words(name):
            bearers = self._by_word.setdefault(word, [])
            bearers += [] if id in bearers else [id]

    def shares_a_word(self, name: str) -> bool:
        """Whether adding it could make a name that finds someone now find no one, or another."""
        return not self._words(name) or any(word in self._by_word for word in self._words(name))

    def find(self, typed: str) -> str | None:
        """The id with this whole name, or the only one whose name has all these words."""
        if exact := self._exact.get(typed.strip()):
            return exact
        words = self._words(typed)
        if not words:
            return None
        if whole := self._whole.get(" ".join(words)):
            return whole
        first, *others = (self._by_word.get(word, []) for word in words)
        fitting = [id for id in first if all(id in bearers for bearers in others)]
        if not fitting and words[0] in _ARTICLES and words[1:]:
            return self._whole.get(" ".join(words[1:]))
        return fitting[0] if len(fitting) == 1 else None

    def _words(self, name: str) -> list[str]:
        unaccented = "".join(
            letter
            for letter in unicodedata.normalize("NFKD", name.casefold())
            if not unicodedata.combining(letter) and letter not in "'’"
        )
        words = re.findall(r"[^\W_]+", unaccented)
        if self._edition == 1:
            return [word for word in words if word not in _ARTICLES]
        return [word for word in words[:-1] if word != "the"] + words[-1:]
