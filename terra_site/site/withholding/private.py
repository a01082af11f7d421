"""A copy of a bundle that says nothing of the machine and the network on which it was made.

Local paths, private addresses and credentials leave what Terra or a harness recorded: the config,
the manifest and errors. Prompts and models' words are the experiment, and stay as written.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from terra_site.analysis.rubrics.labelling import Labelling, label_files, read_labelling
from terra_site.bundle import Bundle, Event, Kind, Manifest, layout
from terra_site.bundle.calls import Attempt
from terra_site.bundle.credentials import without_credentials
from terra_site.bundle.journal import read_journal
from terra_site.bundle.store import annotations_folder, bundle_paths
from terra_site.site.withholding.copying import Edit, WholeCall, as_redacted, write_copy

T = TypeVar("T")

WITHHELD_HOST = "withheld.invalid"
_WITHHELD_ADDRESS = f"http://{WITHHELD_HOST}"

# Any other server may be the owner's own, whatever its name looks like.
_KNOWN_SERVER = re.compile(
    r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0|withheld\.invalid|openrouter\.ai|ollama\.com"
    r"|router\.huggingface\.co|generativelanguage\.googleapis\.com|integrate\.api\.nvidia\.com"
    r"|api\.(openai|anthropic|deepseek|groq|deepinfra|cohere)\.com"
    r"|api\.(x|z|mistral|together|fireworks|cerebras|moonshot|perplexity)\.ai|api\.together\.xyz"
)
_USUAL_PATH = re.compile(
    r"(/(v\d\w{0,5}|api|openai|anthropic|gemini|ollama|inference|chat|completions))*/?"
)
_LOCAL_NAME = re.compile(
    r"[^.]+|.*\.(local|localdomain|internal|intranet|lan|corp|home|arpa|ts\.net)"
)
_ADDRESS = re.compile(r"\b(?:https?|ssh|git|ftp|smb|wss?)://[^\s\"'<>)]*[^\s\"'<>).,:;]")
_NUMERIC_HOST = re.compile(r"(?<![\w.])(\d{1,3}(?:\.\d{1,3}){3})(?!\w|\.\d)(?::\d+)?")
_WHOLE_PATH = re.compile(r"(?:file://|/|~[\w.-]*[/\\]|\.\.[/\\]|[A-Za-z]:[/\\]|\\\\).*")
# A server may name a model by its file, after the provider's name.
_PATH_AS_MODEL = re.compile(r"(?<=\w/)/\S+/([^\s/]+)")
_MAY_BE_PRIVATE = re.compile(r"[/\\]|\d\.\d")
_PATH_IN_TEXT = re.compile(
    r"""(?<![\w.~])(?:file://|~/|[A-Za-z]:(?:\\+|/(?!/))|\\\\\w+\\
      | (?<!:/)/(?:home|Users|root|tmp|var|mnt|media|opt|srv|data|private|Volumes|scratch|work)/)
    (?:[\w.@+-]+(?:\ [A-Z]\w*){0,2}[/\\]+|/)*[\w.@+-]*""",
    re.VERBOSE,
)
_HOME = re.compile(r"(?:.*[/\\](?:home|Users)[/\\]+[^/\\]+|~[\w.-]*)[/\\]*")
_NAMES_A_FILE = re.compile(r"personas|places|prompts?|premise|instrument|letters|constitution")
_AS_WRITTEN = frozenset({"persona", "traits", "result", "places", "facts", "checksums"})
_SHORTEST_SECRET = 8


class _Said(msgspec.Struct, frozen=True, gc=False):
    """What a provider said of a call or an attempt, apart from the reply."""

    model: str | None = None
    model_served: str | None = None
    error: str | None = None


def write_without_private(bundle: Bundle, target: Path) -> Bundle:
    """The copy, or the bundle itself if it holds nothing private."""
    edit = _WithoutPrivate(bundle)
    tapes = map(Bundle, bundle_paths(annotations_folder(bundle.path)))
    labellers = (_heading(path) for path in label_files(bundle.path))
    is_needed = (
        edit.changes(bundle)
        or any(edit.for_tape(tape).changes(tape) for tape in tapes)
        or any(edit.record(labeller) != labeller for labeller in labellers)
    )
    return write_copy(bundle, target, edit) if is_needed else bundle


def _heading(path: Path) -> object:
    with suppress(ValueError, KeyError, TypeError), path.open("rb") as file:
        return msgspec.json.decode(file.readline())["labeller"]
    return read_labelling(path).labeller


class _WithoutPrivate(Edit):
    def __init__(self, bundle: Bundle, known: frozenset[str] = frozenset()) -> None:
        settings = [*_texts(bundle.config()), *_texts(msgspec.to_builtins(bundle.manifest.cast))]
        self._secrets = known.union(*(_private_parts(key, text) for key, text in settings))
        longest_first = sorted(self._secrets, key=lambda secret: (-len(secret), secret))
        either = "|".join(map(re.escape, longest_first)) or "(?!)"
        self._known = re.compile(rf"(?:(?<![^\W_])|(?=\W))(?:{either})(?!\w)", re.IGNORECASE)
        # A request's hash covers the model's name, and a replay checks every line.
        recorded = [*(text for key, text in settings if key == "model"), *_missed_turns(bundle)]
        self._is_redacted = any(_public(text) != text for text in set(recorded))

    def changes(self, bundle: Bundle) -> bool:
        journals = (bundle.path / name for name in (layout.CALLS, layout.ATTEMPTS))
        said = {each for journal in journals for each in read_journal(journal, _Said)}
        return (
            self.manifest(bundle.manifest) != bundle.manifest
            or self.config(config := bundle.config()) != config
            or any(self.record(each) != each for each in said)
        )

    def for_tape(self, tape: Bundle) -> "_WithoutPrivate":
        return _WithoutPrivate(tape, self._secrets)

    def manifest(self, manifest: Manifest) -> Manifest:
        shown = self.record(manifest)
        if shown.source and WITHHELD_HOST in (shown.source.url or ""):
            shown = replace(shown, source=replace(shown.source, url=None))
        return as_redacted(shown) if self._is_redacted else shown

    def config(self, config: dict[str, Any]) -> dict[str, Any]:
        return _mapped(config, self._setting)

    def call(self, whole: WholeCall) -> WholeCall:
        said = {key: getattr(whole.call, key) for key in _Said.__struct_fields__}
        unhashed = {"request_hash": None} if self._is_redacted else {}
        return whole._replace(call=replace(whole.call, **self.record(said), **unhashed))

    def attempt(self, attempt: Attempt) -> Attempt:
        return self.record(attempt)

    def event(self, event: Event) -> Event:
        return replace(event, text=_public(event.text)) if event.kind == Kind.TURN_MISSED else event

    def labelling(self, labelling: Labelling) -> Labelling:
        heading = replace(labelling.heading, labeller=self.record(labelling.labeller))
        return Labelling(heading, labelling.labels)

    def record(self, record: T) -> T:
        return _mapped(record, self._field, skipped=_AS_WRITTEN)

    def _field(self, key: str, text: str) -> str:
        if key == "endpoint":
            return text if _KNOWN_SERVER.fullmatch(text) else WITHHELD_HOST
        if key in ("error", "status_reason", "changes"):
            return self._error(text)
        is_name = key in ("file", "credit", "url", "model", "model_served")
        return _last_name(text) if is_name and _WHOLE_PATH.fullmatch(text) else _public(text)

    def _setting(self, key: str, text: str) -> str:
        if key == "api_base":
            return f"{_WITHHELD_ADDRESS}/v1" if _private_parts(key, text) else text
        if key in ("model", "title"):
            return self._field(key, text)
        return _last_name(text) if _is_path(key, text) else text

    def _error(self, text: str) -> str:
        """An error may repeat a part of a setting, such as a host's name."""
        text = _ADDRESS.sub(lambda m: _WITHHELD_ADDRESS if self._known.search(m[0]) else m[0], text)
        return self._known.sub("[withheld]", _public(text))


def _public(text: str) -> str:
    if not _MAY_BE_PRIVATE.search(text):
        return text
    text = without_credentials(text)
    text = _ADDRESS.sub(lambda m: _WITHHELD_ADDRESS if _is_private(_host(m[0])) else m[0], text)
    text = _NUMERIC_HOST.sub(lambda m: WITHHELD_HOST if _is_private(m[1]) else m[0], text)
    return _PATH_IN_TEXT.sub(lambda path: _last_name(path[0]), _PATH_AS_MODEL.sub(r".../\1", text))


def _private_parts(key: str, text: str) -> set[str]:
    """Of a setting, what an error may repeat."""
    if key == "endpoint":
        return set() if _KNOWN_SERVER.fullmatch(text) else {text}
    if key == "api_base":
        address, parts = urlsplit(text), _private_parts("endpoint", _host(text))
        if address.query or address.password or not _USUAL_PATH.fullmatch(address.path):
            pieces = re.split(r"[/=&]", f"{address.path}/{address.query}/{address.password or ''}")
            own = (piece for piece in pieces if not _USUAL_PATH.fullmatch(f"/{piece}"))
            parts |= {text, *(piece for piece in own if len(piece) >= _SHORTEST_SECRET)}
            parts |= set() if _USUAL_PATH.fullmatch(address.path) else {address.path.rstrip("/")}
        return parts
    return {text} if _is_path(key, text) and len(text) >= _SHORTEST_SECRET else set()


def _is_path(key: str, text: str) -> bool:
    """Under another key, `/me waves` or `/help` is somebody's words."""
    is_surely = _NAMES_A_FILE.fullmatch(key) or re.fullmatch(r"\S+[/\\]\S+\.\w{2,5}", text)
    is_words = key in ("text", "tells", "about", "persona", "description")
    return bool(is_surely and _WHOLE_PATH.fullmatch(text)) and not is_words


def _last_name(path: str) -> str:
    name = "" if _HOME.fullmatch(path) else re.split(r"[/\\]", path.rstrip("/\\"))[-1]
    return f".../{name}"


def _host(address: str) -> str:
    with suppress(ValueError):
        return urlsplit(address).hostname or ""
    return ""


def _is_private(host: str) -> bool:
    """This machine's own name for itself says nothing of it."""
    if _KNOWN_SERVER.fullmatch(host):
        return False
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_global
    return bool(_LOCAL_NAME.fullmatch(host))


def _missed_turns(bundle: Bundle) -> Iterator[str]:
    """In an imported run these hold the harness's errors."""
    if bundle.manifest.source:
        with (bundle.path / layout.EVENTS).open("rb") as lines:
            missed = [line for line in lines if b'"turn_missed"' in line and line.endswith(b"\n")]
        events = (msgspec.json.decode(line, type=Event) for line in missed)
        yield from (event.text for event in events if event.kind == Kind.TURN_MISSED)


def _texts(value: Any) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []

    def note(key: str, text: str) -> str:
        found.append((key, text))
        return text

    _mapped(value, note)
    return found


def _mapped(
    value: T,
    change: Callable[[str, str], str],
    key: str = "",
    skipped: frozenset[str] = frozenset(),
) -> T:
    """`value` with each text in it changed. `change` is also given the key that it stands under."""
    shown: Any = value
    if key in skipped:
        return value
    if type(value) is str:
        shown = change(key, str(value))
    elif isinstance(value, dict):
        shown = {name: _mapped(item, change, name, skipped) for name, item in value.items()}
    elif isinstance(value, list | tuple):
        shown = type(value)(_mapped(item, change, key, skipped) for item in value)
    elif isinstance(value, msgspec.Struct):
        shown = type(value)(**_mapped(msgspec.structs.asdict(value), change, "", skipped))
    return shown  # type: ignore[no-any-return]
