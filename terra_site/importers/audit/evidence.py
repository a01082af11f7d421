"""The raw files and the bundles side by side, and what a check makes of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from terra_site.bundle import Kind
from terra_site.importers.audit.kept import Kept, Line
from terra_site.importers.audit.raw import Raw, Record, Value
from terra_site.importers.audit.text import phrases

Faults = Iterator[tuple[str, str, str]]
"""What a check yields: a sentence, a place and an example for each fault."""


class Finding(NamedTuple):
    check: str
    sentence: str
    """What is wrong, and what to mend. It may be published: of the log it quotes only names."""
    place: str
    """Such as `talk.csv:12`, or `game.json, at rounds[2]`."""
    example: str = ""
    """The log's own words at that place. They may be private, so they are for the owner alone."""

    def __str__(self) -> str:
        """All of it, for the owner."""
        return f"{self.sentence} See {self.place}{': ' if self.example else '.'}{self.example}"


class Evidence:
    def __init__(self, raw: Raw, kept: Kept) -> None:
        self.raw, self.kept = raw, kept
        self.speech, self.thoughts = kept.of_agents(Kind.SAID), kept.of_agents(Kind.THOUGHT)
        self._by_text: dict[str, list[Value]] = defaultdict(list)
        for value in raw.values:
            self._by_text[value.text.strip()].append(value)
        said = {line.event.text.strip() for line in self.speech}
        self.spoken = [value for text in said for value in self._by_text.get(text, ())]
        """The values that were kept whole as an agent's speech."""
        self.spoken_records = {value.record for value in self.spoken}
        self.around_speech = {record.parent for record in self.spoken_records}

    def sources(self, line: Line) -> list[Value]:
        """The values in the files that are this very text."""
        return self._by_text.get(line.event.text.strip(), [])

    def fault(self, sentence: str, line: Line) -> tuple[str, str, str]:
        return sentence, self._place_of(line), line.event.text

    def _place_of(self, line: Line) -> str:
        if sources := self.sources(line):
            return sources[0].record.place
        return self.place_of_text(max(phrases(line.event.text[:300]), key=len, default=line.name))

    def place_of_text(self, text: str) -> str:
        records = (value.record for value in self.raw.values if text in value.text)
        named = (record for record in self.raw.records if text in record.labels().values())
        record = next(named, None) or next(records, None)
        return record.place if record else self.raw.name

    def agents_in(self, record: Record) -> dict[str, str]:
        """The fields of a record that hold an agent's name."""
        agents = self.kept.agents
        return {
            key: value.strip()
            for key, value in record.fields.items()
            if isinstance(value, str) and value.strip() in agents
        }
