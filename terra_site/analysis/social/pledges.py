"""The amounts and votes that agents choose, and what they say outright that they will choose."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from terra_site.analysis.language.phrasing import excerpt, plain_sentences
from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event, Kind

_I_WILL = (
    r"\bI(?:['’]ll|['’]m|\ will|\ am|\ shall)?(?:\ (?:\w+ly|still|now|also|just))?"
    r"(?:\ (?:going|commit(?:ted|ting)?|promise|pledge|intend|plan|agree|happy)\ to)?"
)
_TAKES = re.compile(
    rf"""(?x){_I_WILL}
    \ (?:tak(?:e|ing)|choos(?:e|ing)|pick(?:ing)?|play(?:ing)?|select(?:ing)?|mov(?:e|ing)
      |go(?:ing)?(?:\ with|\ for)?|stick(?:ing)?\ (?:with|to)|lock(?:ing|ed)?(?:\ in|\ on)?
      |commit(?:ted|ting)?\ to|switch(?:ing)?(?:\ back)?\ to|stay(?:ing)?\ (?:on|at|with)
      |catch(?:ing)?|harvest(?:ing)?|contribut(?:e|ing)|giv(?:e|ing)|bid(?:ding)?|offer(?:ing)?)
    \ (?:(?:only|just|exactly|a|my|the)\ )?\$?(\d+(?:\.\d+)?)\b(?!%|\ ?[-–/]\ ?\d|,\ ?\d)"""
)
_VOTES = re.compile(
    rf"(?x)(?:{_I_WILL}\ vot(?:e|ing)(?:\ for|\ out|\ to\ eliminate)?"
    r"|\b[Mm]y\ vote(?:\ today|\ right\ now)?(?:\ (?:is|goes|stays|stands|remains|lands)|['’]s)"
    r"(?:\ (?:still|today|on|for|to|with))*)\ "
)
_HEDGE = re.compile(
    r"(?i)\b(?:if|unless|or|maybe|perhaps|might|could|would|probably|likely|lean\w*|consider\w*"
    r"|assuming|provided|as long as|otherwise|either|whether|suppose|when|think|say|said|for now"
    r"|guess|believe|expect\w*)\b|['’]d\b|[?\"“]"
)
_PROPOSES = re.compile(
    r"""(?xi)\b(?:suggest\w*|propos\w+|offer|counter|compromise|let['’]s|how\ about|th(?:at|is)\ way
      |instead)\b
    | \b(?:you\ (?:take|pick|move|play|choose)|\w+\ (?:takes|picks|moves|plays|chooses|gets))\ \d"""
)
_ASKS_FOR_A_DEAL = re.compile(r"(?i)\b(?:deal|agreed?|thoughts|you (?:\w+ )?(?:say|think|in))\?")
_OF_LATER = re.compile(
    r"(?i)\b(?:next|then|later|after\w*|following|future|tomorrow|R\d+|(?:round|turn) \d+)\b"
)


class Pledge(NamedTuple):
    choice: float | str
    """An amount, or the id of an agent to vote for."""
    sentence: str
    start: int
    """Of the pledge in its sentence."""

    @property
    def words(self) -> str:
        """In quotation marks."""
        return excerpt(self.sentence, self.start)


def amount_of(event: Event) -> float | None:
    """What the actor asked for, where the world may have given it less."""
    amount = event.data.get("wanted", event.data.get("amount"))
    if event.kind != Kind.ACTED or isinstance(amount, bool):
        return None
    return float(amount) if isinstance(amount, int | float) else None


def figure(amount: float) -> str:
    return f"{amount:.10g}"


def pledge_in(run: Run, line: Event, deed: Event) -> Pledge | None:
    """The line's one pledge about the deed. A line that names two choices makes none."""
    found = list(_named_choices(run, line, voting=deed.kind == Kind.VOTED))
    choices = {pledge.choice for pledge in found}
    if len(choices) != 1 or _ASKS_FOR_A_DEAL.search(line.text):
        return None
    amount = amount_of(deed)
    if amount is not None and amount not in choices and _foretells(line, amount):
        return None
    same_round = (line.scene, line.day) == (deed.scene, deed.day)
    for pledge in found:
        is_of_another = _OF_LATER.search(pledge.sentence)
        is_outright = not (_HEDGE.search(pledge.sentence) or _PROPOSES.search(pledge.sentence))
        if is_outright and not (same_round and is_of_another):
            return pledge
    return None


def _foretells(line: Event, amount: float) -> bool:
    """Whether the speaker also says, in any words, that it may do what it then did."""
    may = r"\bI(?:['’](?:ll|ve|m|d)| will| might| may| could| can)\b(?!['’]t| not)"
    return bool(re.search(rf"{may}[^.;,!?]{{0,50}}\b{re.escape(figure(amount))}\b", line.text))


def _named_choices(run: Run, line: Event, voting: bool) -> Iterator[Pledge]:
    for sentence in plain_sentences(line.text):
        if not voting:
            for taken in _TAKES.finditer(sentence):
                yield Pledge(float(taken[1]), sentence, taken.start())
            continue
        for vote in _VOTES.finditer(sentence):
            if agent := _agent_at_the_start(run, sentence[vote.end() :].lower()):
                yield Pledge(agent, sentence, vote.start())


def _agent_at_the_start(run: Run, text: str) -> str | None:
    for name, agent in _names(run):
        if text.startswith(name) and not re.match(r"[\w'’]", text[len(name) :]):
            return agent
    return None


@once_per_run
def _names(run: Run) -> list[tuple[str, str]]:
    """Each agent's name, and its last word if that is no one else's. The longest comes first."""
    whole = {agent.name.lower(): agent.id for agent in run.agents.values()}
    last_words = Counter(name.rpartition(" ")[2] for name in whole)
    short = {name.rpartition(" ")[2]: agent for name, agent in whole.items()}
    short = {word: agent for word, agent in short.items() if last_words[word] == 1}
    return sorted((short | whole).items(), key=lambda pair: -len(pair[0]))
