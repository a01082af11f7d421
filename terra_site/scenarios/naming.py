"""Find the person, place or thing that a model meant by the name that it typed."""

import re
import unicodedata

_ARTICLES = ("the", "a", "an")


class Directory:
    """Forgives case, accents, punctuation and articles, but never guesses at a spelling."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self._whole: dict[str, str] = {}
        self._by_word: dict[str, list[str]] = {}

    def add(self, id: str, name: str) -> None:
        """Adding an id again renames it, and the old name still finds it."""
        self.names[id] = name
        self._whole.setdefault(" ".join(_words(id)), id)
        self._whole[" ".join(_words(name))] = id
        for word in _words(name):
            bearers = self._by_word.setdefault(word, [])
            bearers += [] if id in bearers else [id]

    def shares_a_word(self, name: str) -> bool:
        """Whether adding it could make a name that finds someone now find no one, or another."""
        return not _words(name) or any(word in self._by_word for word in _words(name))

    def find(self, typed: str) -> str | None:
        """The id with this whole name, or the only one whose name has all these words."""
        words = _words(typed)
        if not words:
            return None
        if whole := self._whole.get(" ".join(words)):
            return whole
        first, *others = (self._by_word.get(word, []) for word in words)
        fitting = [id for id in first if all(id in bearers for bearers in others)]
        return fitting[0] if len(fitting) == 1 else None


def _words(name: str) -> list[str]:
    unaccented = "".join(
        letter
        for letter in unicodedata.normalize("NFKD", name.casefold())
        if not unicodedata.combining(letter) and letter not in "'’"
    )
    return [word for word in re.findall(r"[^\W_]+", unaccented) if word not in _ARTICLES]


def listed(names: list[str]) -> str:
    """`Ada`, `Ada and Bram`, `Ada, Bram and Cole`."""
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
