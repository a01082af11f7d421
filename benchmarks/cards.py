"""How many of the episode cards that real logs get are true.

A model read each card of a fixed sample against its run, and labelled it in `labels/cards.txt`.
A label is for one summary: when a finder's words change, its cards need new labels.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure
from benchmarks.real_logs import RealRun, data_is_present, real_runs
from terra_site.analysis.episode import Episode
from terra_site.derived import tables

LABELS = Path(__file__).with_name("labels") / "cards.txt"
PER_KIND = {"held out": 25, "tuning": 6}


class Card(NamedTuple):
    real: RealRun
    episode: Episode

    @property
    def key(self) -> str:
        digest = hashlib.sha256(f"{self.real.run.id} {self.episode.summary}".encode()).hexdigest()
        return f"{digest[:8]} {self.real.run.id} {self.episode.anchor}"

    @property
    def part(self) -> str:
        return "held out" if self.real.held_out else "tuning"


def all_cards(scratch: Path) -> list[Card]:
    return [
        Card(real, each) for real in real_runs(scratch) for each in tables.episodes(real.run).kept
    ]


def sample(cards: list[Card]) -> list[Card]:
    """Of each kind, those whose keys come first."""
    groups = defaultdict(list)
    for card in sorted(cards, key=lambda card: card.key):
        groups[card.part, card.episode.weak_lead, card.episode.kind].append(card)
    return [card for (part, *_), own in sorted(groups.items()) for card in own[: PER_KIND[part]]]


def _verdicts() -> dict[str, str]:
    rows = (row.split() for row in LABELS.read_text("utf-8").splitlines() if row[0] != "#")
    return {" ".join(row[:3]): row[3] for row in rows}


def _figure(name: str, sampled: list[Card], found: int, at_least: float | None = None) -> Figure:
    """A card with no label counts as false."""
    verdicts = _verdicts()
    counts = Counter(verdicts.get(card.key, "unlabelled") for card in sampled)
    true = counts["telling"] + counts["trivial"]
    detail = f"{true} of {len(sampled)}, {counts['telling']} of them telling; {found:,} found"
    if counts["unlabelled"]:
        detail += f"; {counts['unlabelled']} have no label"
    return Figure(name, 100 * true / len(sampled), "%", at_least=at_least, detail=detail)


def measure(scratch: Path) -> Iterator[Figure]:
    if not data_is_present():
        return
    cards = all_cards(scratch)
    shown = [card for card in cards if not card.episode.weak_lead]
    for part in PER_KIND:
        own = [card for card in shown if card.part == part]
        yield _figure(f"True cards, {part} logs", sample(own), len(own), at_least=90)
    for kind in sorted({card.episode.kind for card in shown}):
        own = [card for card in shown if card.episode.kind == kind]
        yield _figure(f"`{kind}`", sample(own), len(own), at_least=90)
    if weak := [card for card in cards if card.episode.weak_lead]:
        yield _figure("Weak leads, folded away", sample(weak), len(weak))
