"""Any other log in which people speak, read by its shape."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from terra_site.importers.files import plain_name, plain_suffix
from terra_site.importers.importer import Importer
from terra_site.importers.shape.logmap import read_map
from terra_site.importers.shape.runs import LOG_SUFFIXES, find_runs

_ABOUT_THE_LOGS = re.compile(r"readme|licen[cs]e|changelog|contributing|notice|requirements", re.I)


def _may_be_a_log(path: Path, head: str) -> bool:
    return plain_suffix(path) in LOG_SUFFIXES and not _ABOUT_THE_LOGS.fullmatch(
        plain_name(path).stem
    )


def _with_map(path: Path) -> Importer:
    return replace(IMPORTER, find_runs=partial(find_runs, given=read_map(path)))


IMPORTER = Importer(
    format="transcript",
    description="Rows with any names, messages nested in JSON, chats, and plain text.",
    recognises=_may_be_a_log,
    find_runs=find_runs,
    fallback=True,
    with_map=_with_map,
)
