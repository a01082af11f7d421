"""What an unquoted value in YAML means. YAML 1.1 reads `010` as 8, `12:30` as 750, `no` as false.

Here a number is decimal and remembers its spelling, so that a text setting gets it as typed.
Dates, times, keys and `yes`, `no`, `on` and `off` are text, which a switch still understands.
"""

import re
from contextlib import suppress
from typing import Any

import yaml

_TAG = "tag:yaml.org,2002:"
# A number, a switch or a name such as `scripted/planner`, which no sentence goes on from.
_SETTING = re.compile(r"[-+]?[\d.:_]+|True|False|[a-z~./][^\s]*")
_UNFINISHED = re.compile(r"\s(?:a|an|the|of|in|on|to|with|and|or|press)\Z", re.IGNORECASE)
_AFTER_ONE_SPACE = re.compile(r"[ \xa0]#+(?P<gap> *)(?P<first>\S?)")


class _Spelt:
    spelling: str

    def __str__(self) -> str:
        return self.spelling


class _SpeltInt(_Spelt, int):
    pass


class _SpeltFloat(_Spelt, float):
    pass


class Yaml11Loader(yaml.SafeLoader):
    """YAML's own rules, but for dates: `title: 2026-01-05` is a title."""


class AsTypedLoader(Yaml11Loader):
    _is_in_plain_text = False

    def scan_plain(self) -> Any:
        self._is_in_plain_text = True
        token = super().scan_plain()
        self._is_in_plain_text = False
        return token

    def peek(self, index: int = 0) -> str:
        """PyYAML ends `{text: Are you real?}` at the question mark. YAML 1.2 does not."""
        character: str = super().peek(index)
        return "q" if self._is_in_plain_text and character == "?" else character

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep) for key, value in node.value}


def line_cut_at_hash(text: str, free_text: range = range(0)) -> int | None:
    """The first line where a `#` that starts a comment may be meant as text: `Boat #3 sinks`.

    A comment is beyond doubt after two spaces or a closing quote, and as `# words`. Within the
    span `free_text`, even a value that looks like a number or a name may go on.
    """
    with suppress(yaml.YAMLError):  # It is reported when the text is parsed.
        for event in yaml.parse(text, AsTypedLoader) if " #" in text else ():
            if isinstance(event, yaml.ScalarEvent) and not event.style and event.end_mark:
                after = _AFTER_ONE_SPACE.match(text, event.end_mark.index)
                if after and _may_go_on(event.value, after, event.end_mark.index in free_text):
                    return event.end_mark.line + 1
    return None


def _may_go_on(value: str, comment: re.Match[str], is_free: bool) -> bool:
    is_joined, is_numbered = comment["first"] and not comment["gap"], comment["first"].isdigit()
    if _SETTING.fullmatch(value) and not is_free:
        return bool(is_joined and is_numbered and value.isalpha())
    return bool(is_joined or (value and is_numbered) or _UNFINISHED.search(value))


def _text(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> str:
    return loader.construct_scalar(node)


def _switch(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> bool | str:
    text = _text(loader, node)
    return {"true": True, "false": False}.get(text.lower(), text)


def _number(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> object:
    text = _text(loader, node)
    number: _Spelt
    if ":" in text:
        return text
    if node.tag == f"{_TAG}float":
        number = _SpeltFloat(loader.construct_yaml_float(node))
    else:
        digits = text.replace("_", "")
        number = _SpeltInt(digits, 10 if digits.lstrip("+-").isdigit() else 0)
    number.spelling = text
    return number


Yaml11Loader.add_constructor(f"{_TAG}timestamp", _text)
AsTypedLoader.add_constructor(f"{_TAG}value", _text)
AsTypedLoader.add_constructor(f"{_TAG}bool", _switch)
AsTypedLoader.add_constructor(f"{_TAG}int", _number)
AsTypedLoader.add_constructor(f"{_TAG}float", _number)
AsTypedLoader.add_implicit_resolver(
    f"{_TAG}float", re.compile(r"[-+]?[0-9]+(\.[0-9]*)?[eE][-+]?[0-9]+$"), list("-+0123456789")
)
