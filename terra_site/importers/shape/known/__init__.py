"""Maps for the logs of public harnesses, which know more than a guess can. Each is a YAML file.

A map's `recognise` lists what such a log always shows near its start: the name of a field in JSON,
`table.column` in a database, or else a regular expression. All must be there, and the map's `rows`
must lead somewhere. A map for a table says so with `header`.
"""

import re
from functools import cache
from pathlib import Path

from terra_site.importers.databases import is_database, table_columns
from terra_site.importers.shape.expressions import search
from terra_site.importers.shape.logfile import LogFile
from terra_site.importers.shape.logmap import LogMap, read_map
from terra_site.importers.shape.walking import Walker

_FIELD = re.compile(r"[\w ]+")


@cache
def known_maps() -> dict[str, LogMap]:
    return {path.stem: read_map(path) for path in sorted(Path(__file__).parent.glob("*.yml"))}


def known_map(file: LogFile) -> tuple[str, LogMap] | None:
    tables = table_columns(file.path) if is_database(file.path) else {}
    columns = {f"{table}.{column}" for table in tables for column in tables[table]}
    for name, log_map in known_maps().items():
        if columns.issuperset(log_map.recognise) if tables else _fits(file, log_map):
            return name, log_map
    return None


def _fits(file: LogFile, log_map: LogMap) -> bool:
    is_for_json = not (log_map.turns or "header" in log_map.model_fields_set)
    if file.is_json != is_for_json or not all(_shows(file, s) for s in log_map.recognise):
        return False
    return not log_map.rows or any(Walker(log_map.rows, {}).rows(file.records(log_map)))


def _shows(file: LogFile, sign: str) -> bool:
    return f'"{sign}"' in file.head if _FIELD.fullmatch(sign) else bool(search(sign, file.head))
