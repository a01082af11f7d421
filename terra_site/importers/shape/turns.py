"""Read one row by a map: who it is about, and the events that it holds."""

import re

import msgspec

from terra_site.bundle import Kind
from terra_site.bundle.labs import model_inside
from terra_site.importers.shape.expressions import Used, as_text, evaluate
from terra_site.importers.shape.labelling import RowLabels
from terra_site.importers.shape.logmap import SKIP, Fields, LogMap, TypeRule
from terra_site.importers.shape.parts import RowContent, RowPart, parts_of
from terra_site.importers.shape.vocabulary import (
    SPEAKERS,
    folded,
    is_missing,
    is_narrator,
    is_private,
    kind_of_type,
)
from terra_site.importers.shape.walking import Row
from terra_site.importers.times import day_number

_NOTED_NAME = re.compile(r"(?P<name>.+?)\s*[(\[](?P<note>[^()\[\]]+)[)\]]")
_ADDRESSED = re.compile(r"(?P<name>.*?)\s*(?:->|→|^(?:whispers |privately )?to )\s*(?P<to>.+)")
_LONGEST_LABEL = 200
_OF_A_PARENT = ("_parent", "_root", "_beside")
_TOOLS = ("tool", "function", "ipython", "toolresult")
_SELF = {"self"}
_YES = ("true", "t", "yes", "y", "x", "1", "1.0", "private", "hidden", "secret")


class LoggedTurn(msgspec.Struct, array_like=True, kw_only=True):
    """A row as the log spells it. Names become ids once the whole run is known."""

    line: int
    speaker: str = ""
    name: str = ""
    model: str = ""
    model_is_shared: bool = False
    """It stands on a parent, so it is not the model of a user or a tool."""
    lab: str = ""
    tier: str = ""
    stand_in: str = ""
    to: list[str] = []
    audience: list[str] = []
    place: str = ""
    scene: str = ""
    time: str = ""
    day: int | None = None
    parts: list[RowPart] = []
    unshown: list[str] = []
    """The sorts of content that have no words, such as `image`, and the unread parts of fields."""


class SkippedRow(Exception):
    """The message is the cause."""


class TurnReader:
    def __init__(self, log_map: LogMap) -> None:
        self._map = log_map
        self._plain_rule = _merged(log_map, TypeRule())
        self._rules = {folded(name): _merged(log_map, rule) for name, rule in log_map.types.items()}

    def read(self, row: Row, used: Used) -> LoggedTurn:
        labels = RowLabels(row, used)
        stated = labels.text(self._map.kind)
        type = stated or labels.text(self._map.type or (self._map.turns and "type"))
        deed = evaluate(self._map.deed, row.scope, used)
        type = type or (deed if isinstance(deed, str) and len(deed) < _LONGEST_LABEL else "")
        rule = self._rules.get(folded(type)) or self._rules.get("other") or self._plain_rule
        if rule.kind == SKIP:
            raise SkippedRow(f"the map skips the type '{type[:40]}'")
        turn = LoggedTurn(
            line=row.line,
            name=labels.text(rule.name),
            lab=labels.text(rule.lab),
            tier=labels.text(rule.tier),
            stand_in=labels.text(rule.stand_in).lower(),
            to=labels.people(rule.to),
            audience=labels.people(rule.audience),
            place=labels.text(rule.place),
            scene=labels.text(rule.scene),
            time=" ".join(map(labels.text, rule.time)).strip(),
            day=_day(rule, row, used),
        )
        _read_model(turn, rule, row, used)
        role, speaker = labels.text(rule.role), labels.text(rule.speaker)
        is_tool = folded(role or speaker) in _TOOLS
        is_thought = _read_speaker(turn, "tool" if is_tool else speaker or role)
        is_unheard = labels.text(rule.private).lower() in _YES
        is_thought |= set(map(folded, turn.audience)) in ({folded(turn.speaker)}, _SELF)
        is_thought |= set(map(folded, turn.to)) == _SELF
        content = RowContent(
            row=row,
            used=used,
            rule=rule,
            type=type,
            kind=rule.kind or _kind(type, is_stated=bool(stated)),
            is_exact=bool(stated) and _snake_case(stated) in list(Kind),
            is_private=is_thought or (is_unheard and not (turn.to or turn.audience)),
            is_tool=is_tool,
            by_agent=bool(turn.speaker) and not is_narrator(turn.speaker),
            has_target=bool(turn.to),
            failures=dict(self._map.failures.items()),
        )
        turn.parts, unshown = parts_of(content)
        turn.unshown += unshown + labels.passed_over
        is_total = folded(turn.speaker) in SPEAKERS["totals"]
        if not turn.parts or (is_total and all(part.is_wordless for part in turn.parts)):
            raise SkippedRow("there are no words in it")
        if turn.to and not content.by_agent and turn.parts[-1].kind in (Kind.DIED, Kind.REMOVED):
            turn.speaker, turn.name, turn.model = turn.to.pop(0), "", ""
        return turn


def _merged(log_map: LogMap, rule: TypeRule) -> TypeRule:
    inherited = set(Fields.model_fields) - rule.model_fields_set
    changes = {name: getattr(log_map, name) for name in inherited}
    if log_map.turns:
        groups = {
            name: name for name in ("speaker", "text", "scene", "to") if not changes.get(name)
        }
        changes |= {name: groups[name] for name in groups if name in inherited}
    return rule.model_copy(update=changes | {"data": log_map.data | rule.data})


def _kind(type: str, is_stated: bool) -> str | None:
    """A column called `kind` may also hold kinds of the user's own."""
    if is_stated and "." in type:
        return _snake_case(type)
    return kind_of_type(type) or (_snake_case(type) if is_stated else None)


def _snake_case(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.lower())


def _day(rule: TypeRule, row: Row, used: Used) -> int | None:
    """A field that holds no day's number is left unused, and so reported."""
    sources: Used = set()
    if (day := day_number(as_text(evaluate(rule.day, row.scope, sources)))) is not None:
        used |= sources
    return day


def _read_model(turn: LoggedTurn, rule: TypeRule, row: Row, used: Used) -> None:
    sources: Used = set()
    labels = RowLabels(row, sources)
    model = labels.text(rule.model)
    turn.unshown += labels.passed_over
    turn.model = "" if is_missing(model) else model
    turn.model_is_shared = any(path[0] in _OF_A_PARENT for path in sources)
    used |= sources


def _read_speaker(turn: LoggedTurn, label: str) -> bool:
    """A label may say more: `Ada (thought)`, `Ada -> Bo`. Returns whether it marks a thought."""
    turn.speaker = label
    if len(label) > _LONGEST_LABEL:
        return False
    noted = _NOTED_NAME.fullmatch(label)
    if addressed := _ADDRESSED.fullmatch(noted["note"] if noted else label):
        turn.speaker = noted["name"] if noted else addressed["name"] or label
        turn.to = turn.to or ([addressed["to"]] if turn.speaker != label else [])
    elif noted and is_private(noted["note"]):
        turn.speaker = noted["name"]
        return True
    elif noted and model_inside(noted["note"]):
        turn.speaker, turn.model = noted["name"], turn.model or noted["note"]
    return False
