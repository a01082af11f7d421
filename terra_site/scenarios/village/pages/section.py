"""A village has no page of its own, only a premise."""

from terra_site.bundle import Manifest
from terra_site.site.section import Premise, Section

_OURS = Premise(
    "The village",
    "Villagers with homes, trades and neighbours get hungry, cold and tired. Nobody has set them "
    "a task: they work, talk and sleep as they choose.",
)
_SMALLVILLE = Premise(
    "Smallville",
    "Residents of a small town plan their days, remember what they see, and talk when they meet.",
)


def _premise(manifest: Manifest) -> Premise:
    return _SMALLVILLE if manifest.source else _OURS


SECTION = Section(
    name="village",
    applies=lambda run: run.manifest.scenario in ("village", "smallville"),
    premise=_premise,
)
