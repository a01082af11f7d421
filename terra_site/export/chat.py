"""Runs as conversations of `{role, content}` messages."""

from collections.abc import Sequence
from typing import Any, BinaryIO

from terra_site.bundle import Bundle
from terra_site.export.json_writer import write_json
from terra_site.export.lines import ExportedLine, about_run, lines_of, results_of


def write_lines(bundles: Sequence[Bundle], file: BinaryIO) -> None:
    for bundle in bundles:
        write_json(file, _conversation(bundle))
        file.write(b"\n")


def write_list(bundles: Sequence[Bundle], file: BinaryIO) -> None:
    write_json(file, map(_conversation, bundles))


def _conversation(bundle: Bundle) -> dict[str, Any]:
    about = about_run(bundle) | results_of(bundle)
    return {"run": bundle.id, **about, "messages": map(_message, lines_of(bundle))}


def _message(line: ExportedLine) -> dict[str, Any]:
    name = {"name": line.speaker.name} if line.speaker else {}
    text = line.event.text
    words = {"content": "", "reasoning_content": text} if line.is_private else {"content": text}
    return {"role": line.role, **name, **words, **line.details()}
