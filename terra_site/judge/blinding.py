"""Take out of a text the names that could tell a judge who played a run, and no other word."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from terra_site.analysis.run import Run
from terra_site.bundle.labs import LATER_WORDS, model_inside, names_by_lab

BLANK = "[a model or lab]"

# In lower case and with no version, each of these is more likely a word than a name.
_ALSO_WORDS = regex.compile(
    r"opus|sonnet|haiku|llama|meta|grok|mistral|google|bard|command|cohere|moonshot|minimax"
    r"|amazon|perplexity|sonar|hugging face"
)


def _whole(names: str) -> str:
    """A pattern for any of the names, with the version and size that follow it."""
    later = rf"[-_ ](?:v?\d++(?:[.-]\d++)*+[bo]?|(?-i:(?=\p{{Lu}}))(?:{LATER_WORDS}))(?![a-z\d])"
    joined = rf"\d[a-z\d]*+|(?<=\d)[a-z][a-z\d]*+|\.\d++|[-_](?:{LATER_WORDS}|[a-z]*\d)"
    return rf"(?<![\p{{Latin}}\d])(?:{names})(?:{joined}|{later})*(?!\p{{Latin}})"


class BlindedLines:
    """A run's names and words, less those of its players' models and labs."""

    def __init__(self, run: Run) -> None:
        players = run.manifest.players
        own = {name for p in players for name in (p.model, p.lab) if name}
        own |= {p.model_label for p in players if p.model and not p.human}
        self._own_words = {w for p in players for w in regex.findall("[a-z]+", _id(p.model))}
        names = [*map(regex.escape, sorted(own, key=lambda n: (-len(n), n))), *_names_of_labs(run)]
        self._giveaways = regex.compile(_whole("|".join(names) or "(?!)"), regex.IGNORECASE)
        self._names = {
            id: agent.name if self.text(agent.name) == agent.name else f"Agent {number}"
            for number, (id, agent) in enumerate(run.cast.items(), 1)
        }

    def text(self, text: str) -> str:
        return str(self._giveaways.sub(lambda m: m[0] if self._is_a_word(m[0]) else BLANK, text))

    def name(self, agent: str | None) -> str:
        return self._names.get(agent or "", "The world")

    def _is_a_word(self, found: str) -> bool:
        return bool(_ALSO_WORDS.fullmatch(found)) and found not in self._own_words


def _id(model: str | None) -> str:
    return (model or "").rpartition("/")[2].lower()


def _names_of_labs(run: Run) -> Iterator[str]:
    """Patterns for the players' labs, and for those whose models theirs are named after.

    If that leaves a model's lab unknown, any lab's name could give it away.
    """
    known, labs = names_by_lab(), set[str]()
    for agent in (agent for agent in run.manifest.cast if not agent.narrator):
        for player in (*agent.earlier, agent):
            told = f"{_id(player.model)} {player.lab or ''} {model_inside(agent.name) or ''}"
            named = _labs_named_in(told)
            is_unknown = not (named or player.lab or player.scripted or player.human)
            labs |= set(known) if is_unknown else named
    return (known[lab] for lab in sorted(labs))


@lru_cache(maxsize=1024)
def _labs_named_in(text: str) -> frozenset[str]:
    known = names_by_lab()
    return frozenset(lab for lab in known if regex.search(_whole(known[lab]), text, regex.I))
