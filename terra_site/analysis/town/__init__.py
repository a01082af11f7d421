"""A town's record, put together from its events: lives, crimes, laws, relationships and posts."""

from collections.abc import Mapping
from typing import Any

from terra_site.analysis.run import Run
from terra_site.bundle.town_events import FACTS


def is_town(run: Run) -> bool:
    return FACTS in run.manifest.facts


def town_facts(run: Run) -> Mapping[str, Any]:
    facts: Mapping[str, Any] = run.manifest.facts[FACTS]
    return facts
