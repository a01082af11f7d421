"""The names in a row's fields. A person, a place or a model may be an object with a name."""

from typing import Any

from terra_site.importers.shape.expressions import Used, Value, as_text, evaluate, is_blank
from terra_site.importers.shape.vocabulary import FIELDS, folded, is_missing
from terra_site.importers.shape.walking import Row

_NAMING_KEYS = ("name", *FIELDS["speaker"], *FIELDS["model"], "id", "role")


class RowLabels:
    def __init__(self, row: Row, used: Used) -> None:
        self._row, self._used = row, used
        self.passed_over: list[str] = []
        """The other fields of the objects that gave a name."""

    def text(self, value: Value | None) -> str:
        return label_of(self._found(value)) if value else ""

    def people(self, value: Value | None) -> list[str]:
        names = []
        for entry in _entries(self._found(value)) if value else ():
            if isinstance(entry, dict) and _key_of_label(entry) is None:
                self.passed_over += (f"{value}.{key}" for key in entry)
            elif (name := label_of(entry)) and not is_missing(name):
                names.append(name)
        return names

    def _found(self, value: Value | None) -> Any:
        found = evaluate(value, self._row.scope, self._used)
        for entry in _entries(found):
            if isinstance(entry, dict) and (chosen := _key_of_label(entry)) is not None:
                others = (key for key in entry if key != chosen and not is_blank(entry[key]))
                self.passed_over += (f"{value}.{key}" for key in others)
        return found


def label_of(value: Any) -> str:
    if isinstance(value, dict):
        key = _key_of_label(value)
        value = (value or None) if key is None else value[key]
    return as_text(value).strip()


def _key_of_label(value: dict[str, Any]) -> str | None:
    keys = {folded(key): key for key in value if not is_blank(value[key])}
    return next((keys[name] for name in _NAMING_KEYS if name in keys), None)


def _entries(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
