"""What the bundles hold, as far as the audit looks."""

from typing import NamedTuple

from terra_site.bundle import Agent, Bundle, Event, Kind
from terra_site.importers.audit.text import phrases

MOST_CHARACTERS = 4_000_000
MOST_EVENTS = 20_000
MOST_AGENTS = 5_000
"""They exceed the limits for the raw files, so that what is seen there can be found here."""
MOST_SEARCHES = 200


class Line(NamedTuple):
    event: Event
    agent: Agent | None
    run: int

    @property
    def is_an_agents(self) -> bool:
        return self.agent is not None and not self.agent.narrator

    @property
    def name(self) -> str:
        return self.agent.name if self.agent else ""


class Kept:
    def __init__(self) -> None:
        self.runs = 0
        self.lines: list[Line] = []
        self.agents: dict[str, Agent] = {}
        """By name, less the narrators."""
        self._phrases: set[int] = set()
        """A hash of each phrase that is anywhere in the bundles."""
        self.ignored_fields: set[str] = set()
        self.skipped_types: set[str] = set()
        self.is_cut = self.is_by_a_map = self.is_recast = self.skips_rows = False
        self.rows_left_out = 0
        """By a format's own reader, which has said so."""
        self._characters = self._searches = 0

    def add(self, bundle: Bundle) -> None:
        self.runs += 1
        manifest = bundle.manifest
        if understood := manifest.source and manifest.source.understood:
            self.is_by_a_map |= understood.map_origin is not None
            if understood.map_origin is None:
                self.rows_left_out += sum(rows.count for rows in understood.unused_rows)
            self.skips_rows |= any(" skips " in rows.cause for rows in understood.unused_rows)
            self.ignored_fields.update(understood.ignored)
            self.skipped_types.update(understood.skipped_types)
        self.is_recast |= bool(manifest.source and manifest.source.recast)
        if len(self.agents) < MOST_AGENTS:
            self.agents |= {agent.name: agent for agent in manifest.cast if not agent.narrator}
        if not self.is_cut:
            self._keep([manifest.title, manifest.description, manifest.facts])
            self._keep([[each.name, each.persona, each.traits] for each in manifest.cast])
            self._keep([[each.result.role, each.result.team] for each in manifest.cast])
            self._keep([[each.name, each.description] for each in manifest.places])
            self._add_events(bundle)
            self._add_calls(bundle)

    def has_phrase(self, phrase: str) -> bool:
        return hash(phrase) in self._phrases

    def has_within(self, phrase: str) -> bool:
        """Slower than `has_phrase`: the phrase's end may also stand within a line."""
        if self.has_phrase(phrase):
            return True
        if self._searches >= MOST_SEARCHES:
            return False
        self._searches += 1
        end = phrase[-max(20, len(phrase) * 4 // 5) :]
        return any(end in line.event.text for line in self.lines)

    def of_agents(self, kind: Kind) -> list[Line]:
        return [line for line in self.lines if line.event.kind == kind and line.is_an_agents]

    def _add_events(self, bundle: Bundle) -> None:
        cast = {agent.id: agent for agent in bundle.manifest.cast}
        for event in bundle.events():
            self.is_cut |= len(self.lines) >= MOST_EVENTS
            if self.is_cut:
                return
            self.lines.append(Line(event, cast.get(event.actor or ""), self.runs))
            self._keep([event.text, event.scene, event.data])

    def _add_calls(self, bundle: Bundle) -> None:
        for call in bundle.calls():
            if self.is_cut:
                return
            self._keep([call.reply, call.reasoning, call.error])
        if not self.is_cut:
            self._keep(list(bundle.parts.values()))

    def _keep(self, value: object) -> None:
        if isinstance(value, str):
            self._phrases.update(map(hash, phrases(value)))
            self._characters += len(value)
            self.is_cut |= self._characters >= MOST_CHARACTERS
        elif value and isinstance(value, dict | list | tuple):
            for inner in value.values() if isinstance(value, dict) else value:
                if inner and not self.is_cut:
                    self._keep(inner)
