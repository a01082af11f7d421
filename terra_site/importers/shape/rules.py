"""Which of a map's rules read a row, and what each takes over from the rule above it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from terra_site.bundle.events import OWN_WORDS
from terra_site.importers.shape.expressions import paths_of
from terra_site.importers.shape.logmap import Fields, LogMap, TypeRule
from terra_site.importers.shape.vocabulary import folded

_WORDS = {"text", "thought", "deed", "tools"}
_OF_A_SPEAKER = {"name", "role", "model", "lab", "tier", "stand_in"}
_OF_THE_RUN = {"_root", "_beside", "_top", "_file", "_folder"}
_GROUPS = ("speaker", "text", "scene", "to")


@dataclass(frozen=True, slots=True)
class Rule:
    fields: TypeRule
    """As the map has it, with all that it inherits."""
    lines: tuple["Rule", ...]
    has_own_line: bool
    """False if it only holds what its `lines` share."""
    ignores_type: bool
    """The map itself says what these rows are, so nothing is judged by a type's name."""
    is_a_line: bool


class Rulebook:
    """The rules for one list of rows, or for one pattern of turns."""

    def __init__(self, log_map: LogMap, given: TypeRule) -> None:
        shared = {name: getattr(log_map, name) for name in Fields.model_fields}
        if log_map.turns:
            shared |= {name: shared[name] or name for name in _GROUPS}
        if log_map.lines and not log_map.text:
            shared["text"] = None
        top = TypeRule().model_copy(update=shared | {"lines": log_map.lines})
        self._is_text = bool(log_map.turns)
        self.ignores_type = bool(given.kind or given.tells or given.lines)
        fields = _under(top, given)
        self._plain = self._rule(fields, self.ignores_type)
        types = {} if self.ignores_type else log_map.types
        self._by_type = {
            folded(type): self._rule(_under(fields, rule, keeps=("when", "each")), False)
            for type, rule in types.items()
        }

    def rule_for(self, type: str) -> Rule:
        return self._by_type.get(folded(type)) or self._by_type.get("other") or self._plain

    def _rule(self, fields: TypeRule, ignores_type: bool, is_a_line: bool = False) -> Rule:
        lines = tuple(self._rule(self._line(fields, line), True, True) for line in fields.lines)
        is_deed = fields.kind is not None and fields.kind not in OWN_WORDS
        has_own_line = not lines or is_deed or _says_something(fields)
        return Rule(fields, lines, has_own_line, ignores_type, is_a_line)

    def _line(self, above: TypeRule, line: TypeRule) -> TypeRule:
        """A line shares who, where and when. It never has another speaker's name or model."""
        unshared = {*_WORDS, "lines", "data", "once", "failed"}
        if line.speaker and above.speaker and line.speaker != above.speaker:
            unshared |= set(_of_one_speaker(above))
        blanks = {name: TypeRule.model_fields[name].default for name in unshared}
        if self._is_text and not (_says_something(line) or line.lines):
            blanks["text"] = "text"
        return _under(above.model_copy(update=blanks), line)


def _under(above: TypeRule, rule: TypeRule, keeps: tuple[str, ...] = ()) -> TypeRule:
    """`rule`, with the fields that it does not name taken from `above`."""
    inherited = {*Fields.model_fields, *keeps} - rule.model_fields_set
    if rule.lines:
        inherited -= _WORDS
    elif not (rule.kind and rule.kind not in OWN_WORDS) and not _says_something(rule):
        inherited.add("lines")
    taken: dict[str, Any] = {name: getattr(above, name) for name in inherited}
    return rule.model_copy(update=taken | {"data": above.data | rule.data})


def _says_something(rule: TypeRule) -> bool:
    return bool(rule.tells) or any(getattr(rule, name) for name in _WORDS)


def _of_one_speaker(rule: TypeRule) -> Iterator[str]:
    for name in _OF_A_SPEAKER:
        if any(path[0] not in _OF_THE_RUN for path in paths_of(getattr(rule, name)) if path):
            yield name
