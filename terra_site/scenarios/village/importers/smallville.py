"""A simulation of Smallville (Park and others, generative agents), in either of its saved forms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from terra_site.bundle import Agent, Kind, Place
from terra_site.bundle.events import day_of
from terra_site.bundle.facts import Facts, stored_facts
from terra_site.bundle.writer import BundleWriter
from terra_site.errors import BadInput
from terra_site.importers.eventlog import EventLog
from terra_site.importers.importer import ForeignRun, Importer
from terra_site.importers.names import Names
from terra_site.importers.times import BadTime, Times
from terra_site.scenarios.village.importers.smallville_files import (
    State,
    is_archive,
    read_simulation,
    wanted_files,
)

Fields = dict[str, Any]
_PERSONA = ("innate", "learned", "currently", "lifestyle")
_NOTES = (
    "Smallville does not record its model or its prompts.",
    "A conversation was written in one go, so its lines share a time.",
    "Personas are as they stood when the simulation was saved.",
    "Each place stands on the map at the tile where agents most often stopped in it.",
)


class _SimulationConverter:
    """Writes a Smallville simulation as Terra's events."""

    def __init__(self, source: Path) -> None:
        self._source, self._simulation = source, read_simulation(source)
        assert self._simulation.meta
        self._meta = self._simulation.meta
        self._people, self._places, self._times = Names(), Names(), Times(())
        self._tiles: dict[str, Counter[tuple[float, float]]] = defaultdict(Counter)
        self._where: dict[str, str | None] = {}
        self._chats = 0

    def write(self, writer: BundleWriter) -> Fields:
        try:
            self._times.seconds(self._meta.start_date)
            events = sorted([*self._doings(), *self._thoughts()], key=lambda event: event["time"])
        except BadTime as fault:
            raise BadInput(f"{self._source}: a date {fault}.") from None
        with EventLog(writer) as log:
            for event in events:
                step = int(event["time"] // (self._meta.sec_per_step or 1))
                log.add(step=step, day=day_of(event["time"]), **event)
        names = dict.fromkeys([*self._meta.persona_names, *self._people.by_id.values()])
        return {
            "title": f"Smallville: {_name_of(self._source)}",
            "clock": "days",
            "cast": tuple(map(self._agent, names)),
            "places": tuple(map(self._place, self._places.by_id)),
            "notes": _NOTES,
            "facts": stored_facts(Facts(deaths_recorded=False)),
        }

    def _doings(self) -> Iterator[Fields]:
        before: dict[str, State] = {}
        for step, states in sorted(self._simulation.steps.items()):
            time = step * float(self._meta.sec_per_step)
            changed = [
                (name, states[name]) for name in sorted(states) if before.get(name) != states[name]
            ]
            going_on: set[object] = {state.chat for state in before.values()}
            for name, state in changed:
                if name not in before or state.description != before[name].description:
                    if place := name in before and self._where[name]:
                        self._tiles[place][before[name].movement] += 1
                    yield from ({"time": time, **event} for event in self._takes_up(name, state))
                before[name] = state
            # Every record repeats the whole conversation, for both speakers, while it lasts.
            for name, state in changed:
                if state.chat not in going_on:
                    going_on.add(state.chat)
                    yield from ({"time": time, **line} for line in self._conversation(name, state))
        for name, state in before.items():
            self._tiles[self._where[name] or ""][state.movement] += 1

    def _takes_up(self, name: str, state: State) -> Iterator[Fields]:
        doing, _, address = state.description.rpartition(" @ ")
        sector, start = [*address.split(":"), ""][1], self._where.get(name)
        place = self._where[name] = self._places.id_of(sector) or start
        who = {"actor": self._people.id_of(name), "place": place}
        if start and place != start:
            yield {
                **who,
                "kind": Kind.MOVED,
                "text": f"{name} heads for {sector}.",
                "data": {"from": start},
            }
        activity = "sleep" if doing.startswith("sleep") else "talk" if state.chat else "busy"
        yield {
            **who,
            "kind": Kind.ACTED,
            "text": f"{name}: {doing or address}",
            "data": {"activity": activity},
        }

    def _conversation(self, name: str, state: State) -> Iterator[Fields]:
        if state.chat:
            self._chats += 1
            speakers = dict.fromkeys(
                self._people.id_of(one) for one in (*(s for s, _ in state.chat), name)
            )
            setting = {
                "kind": Kind.SAID,
                "place": self._where[name],
                "scene": f"chat-{self._chats}",
            }
            for speaker, text in state.chat:
                actor = self._people.id_of(speaker)
                others = tuple(id for id in speakers if id and id != actor)
                yield {**setting, "actor": actor, "to": others, "audience": others, "text": text}

    def _thoughts(self) -> Iterator[Fields]:
        for name, nodes in sorted(self._simulation.thoughts.items()):
            for node in nodes:
                planned = node.predicate == "plan" and node.description.startswith("This is ")
                yield {
                    "time": max(0.0, self._times.seconds(node.created) or 0.0),
                    "kind": Kind.PLANNED if planned else Kind.THOUGHT,
                    "actor": self._people.id_of(name),
                    "text": node.description,
                }

    def _agent(self, name: str) -> Agent:
        scratch = self._simulation.personas.get(name, {})
        home = self._places.id_of([*str(scratch.get("living_area", "")).split(":"), ""][1])
        traits = {
            key: value for key, value in (("home", home), ("age", scratch.get("age"))) if value
        }
        persona = "\n".join(str(scratch[key]) for key in _PERSONA if scratch.get(key))
        return Agent(
            id=self._people.id_of(name) or "nameless", name=name, persona=persona, traits=traits
        )

    def _place(self, id: str) -> Place:
        tiles = self._tiles[id].most_common(1)
        x, y = tiles[0][0] if tiles else (None, None)
        return Place(id=id, name=self._places.by_id[id], x=x, y=y)


def _name_of(source: Path) -> str:
    return source.resolve().name.removesuffix(".gz").removesuffix(".tgz").removesuffix(".tar")


def _recognises(path: Path, head: str) -> bool:
    if path.name.endswith((".tar.gz", ".tgz", ".tar")):
        return is_archive(path)
    return path.name == "master_movement.json" or (
        path.name == "meta.json" and '"persona_names"' in head
    )


def _write(source: Path, writer: BundleWriter) -> Fields:
    return _SimulationConverter(source).write(writer)


def _find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    folders = (file.parent if file.suffix == ".json" else file for file in files)
    for source in dict.fromkeys(
        path.parent if path.name == "reverie" else path for path in folders
    ):
        own = tuple(wanted_files(source)) if source.is_dir() else (source,)
        yield ForeignRun(
            name=_name_of(source), files=own, origin=source, write=partial(_write, source)
        )


IMPORTER = Importer(
    format="smallville",
    description="A Smallville simulation: either of its saved folders, or one as a tar.gz.",
    recognises=_recognises,
    find_runs=_find_runs,
)
