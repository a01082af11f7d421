"""Where a log names its models, if not in each row: in a cast list, on a parent, or in an id."""

import json
import re
from typing import Any

from terra_site.bundle.labs import model_inside
from terra_site.importers.shape.guess.draft import Draft
from terra_site.importers.shape.guess.fields import Field, FieldSet
from terra_site.importers.shape.guess.results import result_fields
from terra_site.importers.shape.vocabulary import HINTS, folded, words_of

OF_A_MODEL = frozenset({"model", "models", "llm", "llms"})

_ABOUT_A_MODEL = re.compile(r"parent|root|config|model|llm|name|id|agent|player|speaker|[\W_]")
_TRAITS = ("role", "team", "faction", "job", "occupation", "age")


def find_cast(draft: Draft, agents: set[str]) -> None:
    """Adds the map's `cast` and `model`."""
    around = [field for fields in (draft.fields, *draft.parents) for field in fields.free]
    lists = [each for field in around if (each := _cast_list(field, agents))]
    draft.map["cast"] = sorted(lists, key=lambda each: "model" not in each)[:1]
    if "model" in draft.found or any("model" in each for each in lists):
        return
    if pairs := _fields_named_for_speakers(around, agents):
        draft.map["cast"].append({"from": f"{{{', '.join(pairs)}}}", "model": "_value"})
    elif "speaker" in draft.found and any(map(model_inside, agents)):
        draft.map["model"] = {"inside": draft.map["speaker"]}
    elif any(draft.take("model", each.named("model")[:1], each) for each in draft.parents):
        for name in sorted(n for n in agents if words_of(n) & HINTS["outsiders"])[:1]:
            draft.doubts.append(f"'{draft.map['model']}' may not play '{name}': see 'narrators'.")


def _cast_list(field: Field, agents: set[str]) -> dict[str, Any] | None:
    entries = field.first
    if not isinstance(entries, list | dict):
        return None
    is_keyed = isinstance(entries, dict)
    keys = set(entries) if is_keyed else set(map(str, range(len(entries))))
    values = list(entries.values()) if isinstance(entries, dict) else entries
    # A list's positions are ids only if the log counts its speakers from 0.
    has_ids = _cover(keys, agents) and (is_keyed or "0" in agents)
    found: dict[str, Any] = {"from": str(field)}
    if has_ids and all(isinstance(value, str) for value in values):
        if field.words & OF_A_MODEL or all(map(model_inside, values)):
            return found | {"model": "_value"}
        is_names = field.words & {"names", "agents", "players", "speakers"} and not is_keyed
        return found | {"id": "_key", "name": "_value"} if is_names else None
    fields = FieldSet([value for value in values if isinstance(value, dict)])
    distinct = [f for f in fields.free if len(f.labels) == len(f.by_row)]
    naming = [f for f in distinct if f in fields.speakers() or f.name in ("id", "role")]
    ids = [f for f in naming if _cover(f.labels, agents)]
    names = [f for f in naming if f.name.endswith("name")]
    if not (ids or has_ids) or fields.named("text", lambda f: f.prose):
        return None
    chosen = {"id": [] if ids[:1] == names[:1] else ids, "name": names}
    chosen |= {
        "model": fields.named("model"),
        "persona": fields.named("persona", lambda f: f.prose),
    }
    found |= {key: str(each[0]) for key, each in chosen.items() if each}
    found |= {} if ids or is_keyed else {"id": "_key"}
    if traits := {f.name: str(f) for f in fields.free if f.labels and f.name in _TRAITS}:
        found["traits"] = traits
    results = result_fields(fields)
    found |= {key: str(each) for key, each in results.items() if key not in traits}
    telling = {"model", "persona", "traits", *results}
    is_telling = found.keys() & telling or found.keys() >= {
        "id",
        "name",
    }
    return found if is_telling else None


def _cover(names: set[str], agents: set[str]) -> bool:
    """Whether a list names most of the speakers. A file's later runs may have others."""
    known = set(map(folded, names)) & set(map(folded, agents))
    return len(known) * 2 > min(len(agents), len(names)) and bool(known)


def _fields_named_for_speakers(around: list[Field], agents: set[str]) -> list[str]:
    """Such as `model_a` and `agent_b.model`, where the speakers are A and B, and no others."""
    named = (f for f in around if f.words & OF_A_MODEL and f.labels and not f.is_numeric)
    models = {_ABOUT_A_MODEL.sub("", str(field).lower()): field for field in named}
    whose = {agent: _ABOUT_A_MODEL.sub("", agent.lower()) for agent in sorted(agents)}
    if not all(key and key in models for key in whose.values()):
        return []
    return [f"{json.dumps(agent)}: {models[key]}" for agent, key in whose.items()]
