"""Where a project's own files name a line of a run: pins, hidden quotes, and essays' citations.

The files are read as text, so that a number can be changed and all else left as it was typed.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import yaml

from terra_site.bundle.addresses import transcript_page
from terra_site.decoding import encoding_of
from terra_site.replacing import replacing

LOST = "lost_"
"""Stands before the number of a line that its run no longer has."""

CODE = re.compile(r"^[ >]*(```+|~~~+).*?^[ >]*\1|(`+)[^\n]*?\2|<!--.*?-->", re.M | re.S)
"""In Markdown, code and comments. What looks like a citation there is only an example."""

_NUMBER = rf"(?:{LOST})?\d[\d_]*"
_STRING = r"\"(?:[^\"\\]|\\.)*\"|'(?:[^'\\]|\\.)*'"
_CALL = re.compile(rf"\{{\{{\s*(?:quote|passage)\s*\(((?:{_STRING}|[^\"'()])*)\)", re.S)
_ARGUMENT = re.compile(rf"(?:(\w+)\s*=\s*)?(?:({_STRING})|({_NUMBER}))", re.S)
_LINK = re.compile(rf"\bruns/([\w.-]+)/transcript/(\d+)\.html#e({_NUMBER})")

Span = tuple[int, int]


class CitedNumber(NamedTuple):
    run: str
    typed: str
    span: Span
    entry: str
    """The whole pin, call or link."""
    page: Span | None = None
    """In a link, where the number of the transcript's page stands."""

    @property
    def seq(self) -> int | None:
        return None if self.typed.startswith(LOST) else int(self.typed.replace("_", ""))


class CitingFile:
    def __init__(self, path: Path) -> None:
        self.path, content = path, path.read_bytes()
        self._encoding = encoding_of(content)
        self._text = content.decode(self._encoding)
        find = _in_choices if path.suffix.lower() in (".yml", ".yaml") else _in_essay
        # An alias in YAML gives the same number twice.
        self.numbers = sorted(set(find(self._text)), key=lambda number: number.span)

    def place_of(self, number: CitedNumber) -> str:
        line = self._text.count("\n", 0, number.span[0]) + 1
        return f"{self.path}:{line}"

    def renumber(self, run: str, moves: Mapping[int, int]) -> None:
        """A line that `moves` lacks is marked as lost."""
        edits: dict[Span, object] = {}
        for number in self.numbers:
            if number.run == run and (seq := number.seq) is not None:
                edits[number.span] = moves.get(seq, f"{LOST}{seq}")
                if number.page and seq in moves:
                    edits[number.page] = transcript_page(moves[seq])
        text = self._text
        for (start, end), new in sorted(edits.items(), reverse=True):
            text = f"{text[:start]}{new}{text[end:]}"
        with replacing(self.path) as draft:
            draft.write_bytes(text.encode(self._encoding))
            draft.chmod(self.path.stat().st_mode)


def citing_files(project: Path) -> list[CitingFile]:
    """A file that cannot be read is left for the build to report."""
    pages = (project / _docs_folder(project)).rglob("*")
    paths = [path for path in pages if path.suffix.lower() in (".md", ".markdown")]
    paths += (p for p in project.glob("*") if p.name.lower() in ("publish.yml", "publish.yaml"))
    files = []
    for path in sorted({path.resolve(): path for path in paths}.values()):
        with suppress(OSError, ValueError, yaml.YAMLError, RecursionError):
            files.append(CitingFile(path))
    return [file for file in files if file.numbers]


def _docs_folder(project: Path) -> str:
    for path in project.glob("mkdocs.y*ml"):
        with suppress(OSError, yaml.YAMLError):
            named = _under(yaml.compose(path.read_bytes(), yaml.SafeLoader), "docs_dir")
            if isinstance(named, yaml.ScalarNode) and named.value:
                return str(named.value)
    return "docs"


def _in_choices(text: str) -> Iterator[CitedNumber]:
    quotes = _under(yaml.compose(text, yaml.SafeLoader), "quotes")
    for entry in (*_entries(_under(quotes, "pin")), *_entries(_under(quotes, "hide"))):
        run, seq, words = (_under(entry, key) for key in ("run", "seq", "words"))
        if isinstance(run, yaml.ScalarNode) and isinstance(seq, yaml.ScalarNode):
            end = seq.end_mark.index - bool(seq.style)
            if (typed := re.match(_NUMBER, seq.value)) and text.endswith(seq.value, 0, end):
                span = (end - len(seq.value), end)
                yield CitedNumber(run.value, typed[0], span, f"{seq.value} {words and words.value}")


def _under(node: yaml.Node | None, key: str) -> yaml.Node | None:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    merged = (_under(value, key) for name, value in pairs if name.value == "<<")
    own = next((value for name, value in pairs if name.value == key), None)
    return own or next(merged, None)


def _entries(node: yaml.Node | None) -> Iterable[yaml.Node | None]:
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def _in_essay(text: str) -> Iterator[CitedNumber]:
    code = [found.span() for found in CODE.finditer(text)]

    def outside_code(pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        return (m for m in pattern.finditer(text) if not any(a <= m.start() < b for a, b in code))

    for call in outside_code(_CALL):
        arguments = list(_ARGUMENT.finditer(text, *call.span(1)))
        run = next((each[2] for each in arguments if each[1] in (None, "run") and each[2]), "")
        for each in (each for each in arguments if each[3]):
            yield CitedNumber(run[1:-1], each[3], each.span(3), f"{each[3]} {call[1]}")
    for link in outside_code(_LINK):
        yield CitedNumber(link[1], link[3], link.span(3), link[0], link.span(2))
