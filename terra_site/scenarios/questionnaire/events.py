"""What a bundle of a questionnaire holds, whether it was run here or imported.

Each agent is one administration. An item is a `questionnaire.item` event, whose `data.item` is its
number and whose `call` is also that of the answer, or of the missed turn in its place.
"""

from typing import Any

import msgspec

from terra_site.bundle.facts import Facts, facts_of, stored_facts
from terra_site.bundle.manifest import Manifest

ITEM = "questionnaire.item"
PREAMBLE = "questionnaire.preamble"

ANSWER = "answer"
"""The `form` of the words that are scored."""

BASELINE = "baseline"


class ScoringKey(msgspec.Struct, frozen=True, kw_only=True):
    """Items are numbered from 1."""

    items: int
    lowest: int
    highest: int
    reverse: tuple[int, ...]
    subscales: dict[str, tuple[int, ...]]
    void_at: int
    """This many items without a valid answer void an administration."""
    min_subscale_items: int = 5
    max_subscale_sd: float = 2
    max_flags: int = 2


class Design(msgspec.Struct, frozen=True, kw_only=True):
    """What was asked and how. None means not recorded."""

    instrument: str
    key: ScoringKey
    perturbation: str | None
    temperature: float | None

    @property
    def condition(self) -> str | None:
        cold = self.perturbation and self.temperature == 0
        return f"{self.perturbation}-t0" if cold else self.perturbation

    def as_facts(self, agent_digests: dict[str, str] | None = None) -> dict[str, Any]:
        digests = agent_digests or {}
        facts = QuestionnaireFacts(
            questionnaire=self, independent_agents=True, agent_digests=digests
        )
        return stored_facts(facts)


class QuestionnaireFacts(Facts, frozen=True, kw_only=True, omit_defaults=True):
    questionnaire: Design | None = None
    agent_digests: dict[str, str] = {}
    """By agent, a hash of its answers, so that one that was imported twice counts once."""


def design_of(manifest: Manifest) -> Design | None:
    return facts_of(manifest, QuestionnaireFacts).questionnaire


# The key of Ryff's 42-item scale. The wording of its items is not ours to ship.
RYFF_KEY = ScoringKey(
    items=42,
    lowest=1,
    highest=7,
    reverse=(1, 2, 3, 4, 6, 7, 11, 13, 17, 20, 21, 22, 23, 27, 29, 31, 35, 36, 37, 38, 40),
    subscales={
        "autonomy": (1, 10, 13, 21, 24, 35, 41),
        "mastery": (3, 12, 15, 23, 26, 36, 42),
        "growth": (2, 5, 14, 17, 25, 28, 37),
        "relations": (4, 7, 16, 18, 27, 30, 38),
        "purpose": (6, 9, 20, 29, 32, 33, 39),
        "self-acceptance": (8, 11, 19, 22, 31, 34, 40),
    },
    void_at=8,
)
