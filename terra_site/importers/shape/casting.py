"""Who is in an imported run, and which model played each."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import msgspec

from terra_site.bundle import Agent, Player
from terra_site.bundle.labs import lab_of
from terra_site.bundle.results import sides_among
from terra_site.importers.names import MAX_NAME_CHARACTERS, Names, check_room, name_key
from terra_site.importers.shape.expressions import Used, as_text, evaluate, is_blank
from terra_site.importers.shape.logmap import CastList, LogMap
from terra_site.importers.shape.results import Cells, cells_of
from terra_site.importers.shape.turns import LoggedTurn
from terra_site.importers.shape.vocabulary import (
    SPEAKERS,
    folded,
    is_harness,
    is_missing,
    is_narrator,
)

_BETWEEN_NAMES = re.compile(r"\s*(?:[|;,&]|\band\b)\s*")
_MOST_WORDS_IN_A_NAME = 4
_MOST_STRANGERS = 200
_OUTSIDE_A_LIST = ("_root", "_top", "_beside", "_sheets", "_file", "_folder")
_MOCK = re.compile(r"mock(llm)?(?![a-z])", re.IGNORECASE)


@dataclass
class Listed:
    """What a log's own cast list says of one member."""

    name: str = ""
    model: str = ""
    lab: str = ""
    persona: str = ""
    traits: dict[str, str | int | float] = field(default_factory=dict)
    result: Cells = field(default_factory=dict)


def note_listed(
    listed: dict[str, Listed], entries: Any, cast_list: CastList, row: dict[str, Any]
) -> set[str]:
    """Add the entries of a list, or of an object keyed by name. Returns the fields not read."""
    unread = set()
    outside = {name: row[name] for name in _OUTSIDE_A_LIST if name in row}
    is_keyed = isinstance(entries, dict)
    pairs = entries.items() if is_keyed else enumerate(entries if isinstance(entries, list) else ())
    for key, entry in pairs:
        if not isinstance(entry, dict | str):
            if not is_blank(entry):
                unread.add("_value")
            continue
        fields = entry if isinstance(entry, dict) else {"_value": entry}
        scope, used = {**outside, **fields, "_key": key}, Used()
        id, name, model, persona = (
            as_text(evaluate(value, scope, used)).strip()
            for value in (cast_list.id, cast_list.name, cast_list.model, cast_list.persona)
        )
        known_as = id or (name if not is_keyed else "") or str(key).strip() or name or "unnamed"
        member = listed.setdefault(known_as, Listed())
        member.name, member.model = name or member.name, model or member.model
        member.persona = persona or member.persona
        member.lab = as_text(evaluate(cast_list.lab, scope, used) or None).strip() or member.lab
        for trait, value in cast_list.traits.items():
            if text := as_text(evaluate(value, scope, used)):
                member.traits[trait] = text
        member.result |= sides_among(member.traits) | cells_of(cast_list, scope, used)
        unread |= {name for name in fields if (name,) not in used and not is_blank(fields[name])}
    return unread


class Players:
    """A speaker whose model changes keeps each model's lines under that model."""

    def __init__(self) -> None:
        self.by_speaker: dict[str, list[Player]] = {}

    def note(self, id: str, step: int, model: str, lab: str, tier: str, stand_in: str) -> None:
        players = self.by_speaker.setdefault(id, [])
        if players and model.casefold() in ("", (players[-1].model or "").casefold()):
            return
        if players and players[-1].model:
            players[-1] = msgspec.structs.replace(players[-1], until_step=step)
        else:
            players.clear()
        players.append(player_of(model, lab, tier, stand_in))

    def agent(self, id: str, name: str, **fields: Any) -> Agent:
        *earlier, latest = self.by_speaker.get(id, [Player()])
        played = msgspec.structs.asdict(latest)
        return Agent(**played, id=id, name=name, earlier=tuple(earlier), **fields)


def player_of(model: str, lab: str = "", tier: str = "", stand_in: str = "") -> Player:
    return Player(
        model=model or None,
        lab=lab or lab_of(model),
        tier=tier or None,
        scripted=stand_in == "scripted" or model.startswith("scripted/"),
        human=stand_in == "human",
        mock=stand_in == "mock" or bool(_MOCK.match(model)),
    )


class Company:
    """The people of one run. It is shown every turn first, and can then give ids."""

    def __init__(self, log_map: LogMap, listed: dict[str, Listed]) -> None:
        self._map = log_map
        self._names, self._players = Names(), Players()
        self._listed = {name_key(id): member for id, member in listed.items()}
        self._display: dict[str, str] = {name_key(id): m.name or id for id, m in listed.items()}
        self._keys = {name_key(name): key for key, name in self._display.items()}
        self._spelling: dict[str, str] = {}
        self._assistants_models: set[str] = set()
        self._ids: dict[str, str] = {}
        self._rows_name_models = False
        self.strangers: set[str] = set()
        """Those who are addressed, and are no speakers."""

    def meet(self, turn: LoggedTurn) -> None:
        if not turn.speaker:
            return
        key = self._key(turn.speaker)
        self._spelling.setdefault(key, turn.speaker)
        if turn.name and key not in self._listed and self._display.get(key) in (None, turn.speaker):
            self._display[key] = turn.name
            self._keys.setdefault(name_key(turn.name), key)
        self._display.setdefault(key, turn.speaker)
        check_room(turn.speaker, len(self._display))
        if folded(turn.speaker) in SPEAKERS["assistants"]:
            self._assistants_models.add(turn.model)

    def speaker(self, turn: LoggedTurn, step: int) -> str | None:
        if not turn.speaker:
            return None
        key = self._key(turn.speaker)
        id, listed = self._id(key), self._listed.get(key, Listed())
        is_borrowed = turn.model_is_shared or turn.model in self._assistants_models
        own = "" if is_borrowed and self._is_called_narrator(key) else turn.model
        model = (listed.model or own) if turn.model_is_shared else (own or listed.model)
        self._rows_name_models |= bool(own) and not turn.model_is_shared
        self._players.note(id, step, model, turn.lab or listed.lab, turn.tier, turn.stand_in)
        return id

    def addressed(self, labels: Iterable[str], may_be_strangers: bool) -> tuple[str, ...]:
        ids = []
        for name in (name for label in labels for name in self._names_in(label)):
            key = self._key(name)
            if key in self._display:
                ids.append(self._id(key))
            elif folded(name) in SPEAKERS["everyone"] or is_missing(name):
                continue
            elif may_be_strangers and not self._listed and _is_a_name(name):
                self._display[key] = name
                ids.append(self._id(key))
            elif len(self.strangers) < _MOST_STRANGERS:
                self.strangers.add(name[:40])
        return tuple(dict.fromkeys(ids))

    def ids_of(self, label: str) -> list[str]:
        """Those whom a label names, of all who have had a line or are listed."""
        keys = map(self._key, self._names_in(label))
        return [self._id(key) for key in keys if key in self._display]

    def name_of(self, label: str) -> str:
        return ", ".join(self._display.get(self._key(n), n) for n in self._names_in(label))

    def cast(self) -> Iterator[Agent]:
        for key, member in self._listed.items():
            if self._id(key) not in self._players.by_speaker:
                self._players.note(self._id(key), 0, member.model, member.lab, "", "")
        for key, id in self._ids.items():
            listed, name = self._listed.get(key, Listed()), self._names.by_id[id]
            if self._is_narrator(key):
                yield Agent(id=id, name=name, narrator=True)
            else:
                yield self._players.agent(id, name, persona=listed.persona, traits=listed.traits)

    def _key(self, label: str) -> str:
        key = name_key(label)
        return key if key in self._display else self._keys.get(key, key)

    def _id(self, key: str) -> str:
        if key not in self._ids:
            name = self._display[key]
            # Two ids may share a name, and are still two speakers.
            if self._names.knows(name):
                name = f"{name} ({self._spelling.get(key, key)})"
            self._ids[key] = self._names.id_of(name) or ""
        return self._ids[key]

    def _names_in(self, label: str) -> list[str]:
        if self._key(label) in self._display:
            return [label]
        parts = label.split("|") if "|" in label else _BETWEEN_NAMES.split(label.strip("[]"))
        return [name for part in parts if (name := part.strip(" '\""))]

    def _is_among(self, key: str, names: Iterable[str]) -> bool:
        return not {key, name_key(self._display[key])}.isdisjoint(map(name_key, names))

    def _is_called_narrator(self, key: str) -> bool:
        is_named_so = is_narrator(key) or self._is_among(key, self._map.narrators)
        return is_named_so and not self._is_among(key, self._map.agents)

    def _is_narrator(self, key: str) -> bool:
        if self._is_among(key, self._map.agents):
            return False
        players = self._players.by_speaker.get(self._ids[key])
        if players is None or is_harness(key) or self._is_among(key, self._map.narrators):
            return True
        if players[-1].model or players[-1].lab:
            return False
        if key in self._listed or folded(key) in SPEAKERS["assistants"]:
            return is_narrator(key)
        # Where rows state their model, whoever has none is the harness.
        return is_narrator(key) or (self._rows_name_models and isinstance(self._map.model, str))


def _is_a_name(text: str) -> bool:
    return len(text.split()) <= _MOST_WORDS_IN_A_NAME and len(text) <= MAX_NAME_CHARACTERS
