"""Read a file that a person wrote, and report its faults by file, line and key."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Tag,
    TypeAdapter,
    ValidationError,
)
from pydantic_core import ErrorDetails

from terra_site.decoding import encoding_of, not_text
from terra_site.errors import BadInput, listing, nearest, suggest
from terra_site.yaml_values import AsTypedLoader, Yaml11Loader, line_cut_at_hash

MAX_BYTES = 4_000_000
MAX_NODES = 200_000
MAX_DEPTH = 30
MOST_FAULTS = 20
DEEPEST_SECTION = 3

T = TypeVar("T")
KeyPath = Sequence[str | int]
OtherFiles = Callable[[str], Sequence[str]]
"""Names the other sorts of file in which a key is known."""


class Settings(BaseModel):
    """The base of all that a user configures: a misspelt key is an error, never ignored."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
    )


def one_or_more(entry: Any) -> BeforeValidator:
    """A validator for a list, which lets one entry be given without the brackets."""
    return BeforeValidator(
        lambda given: given if isinstance(given, list | tuple) else [given],
        json_schema_input_type=list[entry] | entry,
    )


# For a setting that is text or a section, so that only the faults of the given form are reported.
AS_TEXT, AS_SECTION = Tag("as text"), Tag("as a section")
EITHER_FORM = Discriminator(lambda given: (AS_TEXT if isinstance(given, str) else AS_SECTION).tag)
ListOrFile = Annotated[Annotated[list[T], AS_SECTION] | Annotated[str, AS_TEXT], EITHER_FORM]


class Mistakes(BadInput):
    """Faults in settings, found where their file is not at hand. `YamlFile.placing` adds it."""

    def __init__(self, *faults: tuple[KeyPath, str]) -> None:
        super().__init__("\n".join(_subject(keys) + problem for keys, problem in faults))
        self.faults = faults


def yaml_text(settings: object) -> str:
    """YAML for a user to read and edit, with keys in their order and no line folded."""
    return yaml.safe_dump(settings, sort_keys=False, allow_unicode=True, width=10**6)


def read_text(path: Path) -> str:
    """The file's text. YAML is checked here, since a run must go on reading what it has frozen."""
    text = _decoded(path)
    if path.suffix.lower() in (".yml", ".yaml"):
        _check_nothing_is_cut(text, path)
    return text


def _check_nothing_is_cut(text: str, path: Path, free_text: range = range(0)) -> None:
    if line := line_cut_at_hash(text, free_text):
        raise BadInput(
            f"{path}:{line}: the value would be cut at the '#', which starts a comment in YAML. "
            "Put quotes round the whole value. If it is a comment, put two spaces before the '#'."
        )


def _decoded(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path}: larger than the limit of {MAX_BYTES // 1_000_000} MB.")
        return path.read_text(encoding_of(path.read_bytes()))
    except UnicodeError:
        raise not_text(path) from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from None


@dataclass(frozen=True)
class YamlFile:
    """Parsed YAML that remembers where each key stood."""

    name: str
    data: Any
    root: yaml.Node | None

    @classmethod
    def read(cls, path: Path, *, is_foreign: bool = False) -> "YamlFile":
        """Read a file. With `is_foreign`, it is another program's, and a `#` is not questioned."""
        text = _decoded(path) if is_foreign else read_text(path)
        # JSON is YAML, but for tabs. Within its strings a tab is always escaped.
        is_json = path.suffix.lower() == ".json"
        return cls.parse(text.replace("\t", " ") if is_json else text, str(path))

    @classmethod
    def parse(cls, text: str, name: str, *, as_typed: bool = True) -> "YamlFile":
        """Parse a text. `as_typed` is off for the frozen files of runs that read `010` as 8."""
        try:
            data, root = _parsed(text, name, as_typed)
            return cls(name, deepcopy(data), root)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            advice = "Indent with spaces, and put quotes round a value that holds ': ' or starts "
            advice += "with a symbol." + " The file also has no-break spaces." * ("\xa0" in text)
            raise BadInput(f"{name}:{line}: not valid YAML: {error.problem}. {advice}") from None
        except RecursionError:
            raise BadInput(f"{name}: nested more than {MAX_DEPTH} levels deep.") from None
        except (yaml.YAMLError, ValueError) as error:
            raise BadInput(f"{name}: not valid YAML: {error}") from None

    def validate(
        self, shape: type[T], data: Any = None, other_files: OtherFiles = lambda key: ()
    ) -> T:
        """The file's data, or `data` derived from it, as `shape`; every fault is reported."""
        adapter = TypeAdapter(shape)
        data = self.data if data is None else data
        try:
            return adapter.validate_python(data)
        except ValidationError as error:
            with suppress(ValidationError):
                return adapter.validate_python(self._with_text(data, error))
            schema, details = adapter.json_schema(), error.errors()[:MOST_FAULTS]
            placed = [(_key_path(detail, data), detail) for detail in details]
            faults = [
                self.fault(keys, _explain(detail, keys, schema, other_files))
                for keys, detail in placed
            ]
            raise BadInput("\n".join(dict.fromkeys(faults))) from None

    def check_is_whole(self, key: str) -> None:
        """Refuse a `#` that may cut a value under `key`, where even `42 #b` may be text."""
        node, path = self._find([key])[0], Path(self.name)
        if node and node is not self.root:
            span = range(node.start_mark.index, node.end_mark.index + 1)
            _check_nothing_is_cut(_decoded(path), path, span)

    def within(self, keys: KeyPath) -> "YamlFile":
        """The file as if the section at `keys` lay over its top level, for finding lines."""
        node = self.root
        for key in keys:
            pairs = node.value if isinstance(node, yaml.MappingNode) else ()
            node = next((value for name, value in pairs if name.value == key), None)
        if not (isinstance(node, yaml.MappingNode) and self.root):
            return self
        return YamlFile(
            self.name, self.data, yaml.MappingNode(node.tag, node.value + self.root.value)
        )

    def fault(self, keys: KeyPath, message: str) -> str:
        """`message`, led by the file, line and key that it is about."""
        line = f":{self._find(keys)[1]}" if self.root or Path(self.name).is_file() else ""
        return f"{self.name}{line}: {_subject(keys)}{message}"

    @contextmanager
    def placing(self) -> Iterator[None]:
        """A block whose `Mistakes` are in this file."""
        try:
            yield
        except Mistakes as mistakes:
            faults = (self.fault(*fault) for fault in mistakes.faults[:MOST_FAULTS])
            raise BadInput("\n".join(faults)) from None

    def _with_text(self, data: Any, error: ValidationError) -> Any:
        """`data` with each refused value as it was typed: `null` or `true` may be a name."""
        refused = {tuple(_key_path(detail, data)) for detail in error.errors()}

        def retyped(value: Any, keys: tuple[str | int, ...]) -> Any:
            if isinstance(value, dict):
                return {key: retyped(item, (*keys, key)) for key, item in value.items()}
            if isinstance(value, list):
                return [retyped(item, (*keys, index)) for index, item in enumerate(value)]
            return self._spelling(value, keys) if keys in refused else value

        return retyped(data, ())

    def _spelling(self, value: Any, keys: KeyPath) -> Any:
        if value is None or isinstance(value, bool):
            node = self._find(keys)[0]
            if node and node.tag.endswith((":null", ":bool")) and node.value:
                return node.value
        return str(value) if isinstance(value, int | float) and self.root else value

    def _find(self, keys: KeyPath) -> tuple[yaml.Node | None, int]:
        """The node at `keys`, or the nearest above it, and its line."""
        node, line = self.root, 0
        for key in keys:
            if isinstance(node, yaml.MappingNode):
                pair = next((pair for pair in node.value if pair[0].value == key), None)
                if pair is None:
                    break
                line, node = pair[0].start_mark.line, pair[1]
            elif isinstance(node, yaml.SequenceNode) and key in range(len(node.value)):
                node = node.value[key]
                line = node.start_mark.line
        return node, line + 1


def dotted(keys: KeyPath) -> str:
    """Such as `rules[2].when`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def _subject(keys: KeyPath) -> str:
    return f"{dotted(keys)}: " if keys else ""


@lru_cache(maxsize=16)
def _parsed(text: str, name: str, as_typed: bool) -> tuple[Any, yaml.Node | None]:
    """Cached, since each run of a study reads the same personas and places several times."""
    loader = (AsTypedLoader if as_typed else Yaml11Loader)(text)
    root = loader.get_single_node()
    if root is None:
        return None, None
    _check_shape(root, name)
    return loader.construct_document(root), root


def _check_shape(root: yaml.Node, name: str) -> None:
    """Refuse repeated keys, which YAML would drop silently, and aliases that blow up."""
    pending, seen = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        seen += 1
        if seen > MAX_NODES or depth > MAX_DEPTH:
            raise BadInput(f"{name}: more than {MAX_NODES:,} values or {MAX_DEPTH} levels.")
        if isinstance(node, yaml.MappingNode):
            _check_keys(node, name)
            pending += [(value, depth + 1) for _, value in node.value]
        elif isinstance(node, yaml.SequenceNode):
            pending += [(value, depth + 1) for value in node.value]


def _check_keys(mapping: yaml.MappingNode, name: str) -> None:
    keys = set()
    for key, _ in mapping.value:
        place = f"{name}:{key.start_mark.line + 1}"
        if not isinstance(key, yaml.ScalarNode):
            raise BadInput(f"{place}: a key must be plain text. Put quotes round the value.")
        if key.value in keys:
            raise BadInput(f"{place}: {key.value}: given twice. Remove one.")
        keys.add(key.value)


def _key_path(detail: ErrorDetails, data: Any) -> KeyPath:
    """The error's location, less the labels that pydantic adds for the arms of a union."""
    keys: list[str | int] = []
    for key in detail["loc"]:
        if (isinstance(data, dict) and key in data) or (
            isinstance(data, list) and isinstance(key, int)
        ):
            keys.append(key)
            data = data[key]  # type: ignore[index]
    return [*keys, detail["loc"][-1]] if detail["type"] == "missing" else keys


def _explain(
    detail: ErrorDetails, keys: KeyPath, schema: dict[str, Any], other_files: OtherFiles
) -> str:
    match detail["type"]:
        case "extra_forbidden":
            return _unknown_key(detail, keys, schema, other_files)
        case "missing":
            return "required, but missing. Add it."
        case "value_error":
            return detail["msg"].removeprefix("Value error, ")
        case "model_type" | "dict_type":
            return "should be a set of 'key: value' pairs."
        case "list_type" | "tuple_type":
            return "should be a list. Start each entry with '- '."
    # A long value is left out: it may be a key pasted in the wrong place.
    given = repr(detail["input"])
    found = f", not {given}" if len(given) <= 20 else ""
    return f"{detail['msg'].removeprefix('Input ')}{found}."


def _unknown_key(
    detail: ErrorDetails, keys: KeyPath, schema: dict[str, Any], other_files: OtherFiles
) -> str:
    key, beside = str(detail["loc"][-1]), set(_keys_at(keys[:-1], schema, schema))
    if detail["input"] is None and " " in key:
        return "unknown key. Within { }, a comma ends a value. Put quotes round the whole value."
    elsewhere = other_files(key) if len(keys) == 1 else ()
    homes = " or ".join([*islice(_sections_with(key, schema), 1), *elsewhere])
    if not homes or (nearest(key, beside) and not elsewhere):
        return f"unknown key. {suggest(key, beside)}"
    return f"unknown key here. It is a key of {homes}. {listing(beside)}"


def _sections_with(key: str, schema: dict[str, Any]) -> Iterator[str]:
    """The sections that may have the key, the outermost first."""
    sections: list[tuple[str, ...]] = [()]
    for section in sections:
        own = dict.fromkeys(_keys_at(section, schema, schema, through_lists=True))
        if key in own:
            yield f"`{dotted(section)}`" if section else "the top level"
        if len(section) < DEEPEST_SECTION:
            sections += [(*section, inner) for inner in own]


def _keys_at(
    keys: KeyPath, part: dict[str, Any], schema: dict[str, Any], through_lists: bool = False
) -> Iterator[str]:
    """The keys that the section at `keys` may have, within this part of the schema.

    `through_lists` if `keys` do not say which entry of a list or a table is meant.
    """
    if "$ref" in part:
        part = schema["$defs"][part["$ref"].rpartition("/")[2]]
    given = [part.get("items"), part.get("additionalProperties")]
    given += part.get("patternProperties", {}).values()
    entries = [entry for entry in given if isinstance(entry, dict)]
    unnamed, named = (entries, []) if through_lists else ([], entries)
    for arm in (*part.get("anyOf", ()), *part.get("oneOf", ()), *unnamed):
        yield from _keys_at(keys, arm, schema, through_lists)
    properties = part.get("properties", {})
    if not keys:
        yield from properties
        return
    for inner in [properties[keys[0]], *named] if keys[0] in properties else named:
        yield from _keys_at(keys[1:], inner, schema, through_lists)
