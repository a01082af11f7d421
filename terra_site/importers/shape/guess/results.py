"""Where a log has roles, teams, winners, ranks and scores under their usual names."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from terra_site.importers.shape.guess.draft import Draft
from terra_site.importers.shape.guess.fields import Field, FieldSet
from terra_site.importers.shape.results import read_rank, read_won, readings_of
from terra_site.importers.shape.vocabulary import CHAT_ROLES, folded, is_missing

_IS_READABLE: dict[str, Callable[[str], Any]] = {
    "role": lambda cell: folded(cell) not in CHAT_ROLES,
    "team": bool,
    "won": lambda cell: read_won(cell) is not None,
    "rank": read_rank,
    "score": readings_of,
}


def result_fields(fields: FieldSet) -> dict[str, Field]:
    """For each field of a result, one that has its usual name and mostly such values."""

    def fits(key: str, field: Field) -> bool:
        cells = [cell for cell in field.labels if not is_missing(cell)]
        return 2 * sum(bool(_IS_READABLE[key](cell)) for cell in cells) >= len(cells) > 0

    named = {key: fields.named(key, partial(fits, key)) for key in _IS_READABLE}
    return {key: each[0] for key, each in named.items() if each}


def find_results(draft: Draft, names: list[str], agents: set[str]) -> None:
    """Adds the map's `results` and `winners`. `names` has the speaker of each row."""
    found = result_fields(draft.fields)
    draft.fields.free = [field for field in draft.fields.free if field not in found.values()]
    draft.found |= {f"results.{key}": [field] for key, field in found.items()}
    # The harness's rows may have a chat's roles in the column that gives the players theirs.
    roles = {role for name, role in zip(names, draft.labels("role"), strict=True) if name in agents}
    is_played = roles - {""} and CHAT_ROLES.isdisjoint(map(folded, roles))
    if is_played and "speaker" in draft.found:
        found["role"] = draft.found["role"][0]
    speakers = {pair for pair in zip(draft.runs, names, strict=True) if pair[1] in agents}
    around = [f for each in draft.parents for f in each.named("score", lambda f: f.is_numeric)]
    if around and len(speakers) == len({run for run, _ in speakers}):
        # A reward for the whole of a chat is that of its one agent.
        found.setdefault("score", around[0])
    draft.map["results"] = {key: str(found[key]) for key in _IS_READABLE if key in found}
    for fields in (draft.fields, *draft.parents):
        named = fields.named("winners", lambda f: not f.is_flag and _is_one_to_a_run(f, draft))
        draft.take("winners", named[:1], fields)


def _is_one_to_a_run(field: Field, draft: Draft) -> bool:
    """The winner of a round is not the winner of the game."""
    values = defaultdict(set)
    for row, value in field.by_row.items():
        values[draft.runs[row]].add(str(value))
    return all(len(each) == 1 for each in values.values())
