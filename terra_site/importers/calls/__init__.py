"""Records of model calls, and traces of them. Both are calls whose inputs repeat the history.

`records` and `traces` bring each format to a `ModelCall`, `grouping` sorts those into
conversations, and `transcript` writes each conversation as a run.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from terra_site.errors import BadInput
from terra_site.importers.importer import ForeignRun, Importer
from terra_site.importers.reading import json_items

_MOST_UNANSWERED = 50
_BEFORE_THE_FIRST_OBJECT = re.compile(r"[\s\ufeff]*(```\w*\s*)?(\[\s*)?(?=\{)")


def _recognises(path: Path, head: str) -> bool:
    """By the layout of the first record, or of the first that has an answer."""
    from terra_site.importers.calls.records import is_unanswered

    if not (start := _BEFORE_THE_FIRST_OBJECT.match(head)):
        return False
    with suppress(ValueError, RecursionError):
        record = json.JSONDecoder(strict=False).raw_decode(head, start.end())[0]
        return _is_known(record) or (is_unanswered(record) and _has_a_call(path))
    with suppress(ValueError, BadInput):
        opening = from_json(head[start.end() :], allow_partial=True)
        # A long request may fill the head, and leave its response beyond it.
        may_be_pair = any(key.startswith("request") for key in opening) or "model" in opening
        return _is_known(opening) or (may_be_pair and _has_a_call(path))
    return False


def _has_a_call(path: Path) -> bool:
    from terra_site.importers.calls.records import is_unanswered

    with suppress(BadInput):
        for _, record in islice(json_items(path), _MOST_UNANSWERED):
            if not isinstance(record, dict):
                break
            if (is_known := _is_known(record)) or not is_unanswered(record):
                return is_known
    return False


def _is_known(value: dict[str, Any]) -> bool:
    from terra_site.importers.calls.reading import records_of
    from terra_site.importers.calls.records import is_record
    from terra_site.importers.calls.spans import holds_spans

    with suppress(AttributeError, LookupError, TypeError):
        return holds_spans(value) or is_record(records_of(value)[0])
    return False


def _find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    from terra_site.importers.calls.reading import find_runs

    return find_runs(files, skip)


IMPORTER = Importer(
    format="calls",
    description="Records of model calls (OpenAI, Anthropic, LiteLLM) and traces of them "
    "(OpenTelemetry, OpenInference, Jaeger, Langfuse), with what each model was shown.",
    recognises=_recognises,
    find_runs=_find_runs,
)
