"""The prose, votes and models in a log that a draft neither reads nor can account for."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from terra_site.bundle import Kind
from terra_site.bundle.labs import model_inside
from terra_site.importers.shape.content import plain_text
from terra_site.importers.shape.guess.casts import OF_A_MODEL
from terra_site.importers.shape.guess.draft import Draft
from terra_site.importers.shape.guess.fields import is_prose
from terra_site.importers.shape.guess.lists import EACH
from terra_site.importers.shape.logmap import EACH_ENTRY, EACH_VALUE
from terra_site.importers.shape.vocabulary import HINTS, WORDS, kind_of_type, words_of
from terra_site.importers.shape.walking import Steps, label, list_name

EVENTS = (Kind.VOTED, Kind.REMOVED, Kind.DIED)

_PROSE = "Prose in {} is not read: see 'thought', 'rows' and 'ignore'."
_VOTES = "Votes or removals in {} are not read: see 'rows' and 'ignore'."
_MODELS = "The model in {} was given to nobody: see 'model' and 'cast'."
_SOMEBODYS_WORDS = (
    WORDS["said"] | WORDS["thought"] | HINTS["replies"] | {"words", "verdict", "content"}
)
_BETWEEN_PASSAGES = re.compile(r'\\?["\n]|\\n|</?[\w ]+>|: ')
_PASSAGES_SOUGHT = 100


def unread_fields(draft: Draft, agents: set[str]) -> dict[str, list[str]]:
    """For each sentence of doubt, the paths that fill its gap."""
    steps, runs = draft.sample.steps, len(set(draft.runs))
    read = (v for each in draft.found.values() for field in each for v in field.by_row.values())
    kept = "\n".join(dict.fromkeys(map(plain_text, read)))
    is_shared = all(f.path[0].startswith("_") for f in draft.found.get("model", ()))
    lacks_models = is_shared and not any("model" in each for each in draft.map["cast"])
    models = set(draft.labels("model"))
    run_depth = [s in EACH for s in steps].index(True) + 1 if "_group" in draft.map["runs"] else 0
    unread = defaultdict(list)
    for path, texts in _texts_left(draft, agents).items():
        is_in_row = path[: len(steps)] == steps
        own = path[len(steps) if is_in_row else run_depth :]
        words, distinct = frozenset().union(*map(words_of, own)), set(texts) - agents
        is_once = len(distinct) <= runs and not set(own) & set(EACH)
        is_once &= not is_in_row or len(texts) == len(draft.rows) > runs
        if (
            lacks_models
            and not words & HINTS["assessors"]
            and _names_a_model(own, distinct - models)
        ):
            unread[_MODELS].append(label(path))
        if _is_setting(draft, words, is_once):
            continue
        if _holds_more(distinct, kept):
            unread[_PROSE].append(label(path))
        elif any(kind_of_type(key) in EVENTS for key in own) and not agents.isdisjoint(texts):
            unread[_VOTES].append(label(path))
    return unread


def _texts_left(draft: Draft, agents: set[str]) -> dict[Steps, list[str]]:
    def within(value: Any, path: Steps) -> Iterator[tuple[Steps, str]]:
        if path in taken:
            return
        if isinstance(value, dict):
            for key, inner in value.items():
                step = EACH_VALUE if key in agents or key.isdigit() else key
                yield from within(inner, (*path, step))
        elif isinstance(value, list):
            for inner in value:
                yield from within(inner, (*path, EACH_ENTRY))
        elif isinstance(value, str) and value.strip():
            yield path, value

    steps, texts = draft.sample.steps, defaultdict(list)
    taken = {(*steps, *field.path) for each in draft.found.values() for field in each}
    for above, values in (
        (steps, [row.fields for row in draft.rows]),
        *draft.sample.beside.items(),
    ):
        for path, text in (each for value in values for each in within(value, above)):
            texts[path].append(text)
    return texts


def _names_a_model(path: Steps, texts: set[str]) -> bool:
    words = words_of(list_name(path) or "")
    is_called_so = words & OF_A_MODEL and not words & {"provider", "type"}
    return any(len(x) < 60 and (is_called_so or model_inside(x) == x) for x in texts)


def _is_setting(draft: Draft, words: frozenset[str], is_once: bool) -> bool:
    """Whether a field sets the run up, tells of it as a whole, or is what a model was shown."""
    if words & HINTS["inputs"]:
        # The replies to prompts are as often votes, or one half of a talk.
        is_reply = draft.found["text"][0].name in HINTS["replies"]
        return is_once or not (is_reply or len(set(draft.labels("speaker"))) < 2)
    if is_once:
        is_of_the_run = words & (HINTS["settings"] | HINTS["outcomes"])
        return bool(is_of_the_run) or words & _SOMEBODYS_WORDS <= HINTS["about_a_run"]
    return bool(words & HINTS["settings"]) and not words & _SOMEBODYS_WORDS


def _holds_more(texts: set[str], kept: str) -> bool:
    """Whether they hold prose that is no copy of what was kept. A raw reply may be all copy."""
    passages = (x.strip() for text in sorted(texts) for x in _BETWEEN_PASSAGES.split(text))
    prose = list(filter(is_prose, passages))
    return any(passage not in kept for passage in prose[:: 1 + len(prose) // _PASSAGES_SOUGHT])
