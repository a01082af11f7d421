"""What a scenario gives the engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from terra_site.bundle import Place
from terra_site.bundle.facts import Facts
from terra_site.bundle.manifest import Clock
from terra_site.engine.config import RunConfig
from terra_site.engine.protocols import Mind, Seat, Turn, World
from terra_site.gateway.scripted import Script
from terra_site.userfiles import KeyPath

Config = TypeVar("Config", bound=RunConfig)

Inputs = Mapping[str, str]


@dataclass(frozen=True, kw_only=True)
class Stage:
    """A world at step 0, and what the bundle should say of it."""

    world: World
    mind_for: Callable[[Seat], Mind]
    clock: Clock
    shared_prompt: str = ""
    places: Sequence[Place] = ()
    condition: str | None = None
    notes: Sequence[str] = ()
    facts: Facts | Mapping[str, Any] = field(default_factory=Facts)
    missed_turns_harm: bool = True
    """False where a refusal is itself an answer, so that many in a row do not pause the run.
    A turn on which an action is to be chosen counts all the same."""
    arrivals: Sequence[str] = ()
    """The ids of agents that the config brings in later."""
    ending: str = ""
    """What ends the run, and how to put that off, for someone who asked for more `steps`."""
    most_steps: int | None = None
    """Where the run's length does not depend on its replies."""
    most_seconds: int | None = None
    """Where only its end on the world's clock is known."""
    situation: Callable[[str], Turn] | None = None
    """What an agent knows of the world just now, for an interview. It changes nothing."""
    faults: Sequence[tuple[KeyPath, str]] = ()
    """Mistakes in the config that only playing it brings out. It grows as the world is played."""


@dataclass(frozen=True, kw_only=True)
class Scenario(Generic[Config]):
    name: str
    version: int
    """A run of another version is refused. Leave it: `bundle/upgrade.py` keeps old runs running."""
    config_type: type[Config]
    freeze: Callable[[Config, Path], Inputs]
    """Read and check every file that the run needs. The path is the config's folder."""
    stage: Callable[[Config, Inputs], Stage]
    """From the frozen inputs alone, so that a bundle needs nothing outside itself."""
    scripts: Mapping[str, Script]
    """Its scripted models by name. The first stands in for real ones in a dry run."""
    talker: Script | None = None
    """Plays so as to make the most and the longest calls, for the top of a dry run's range."""
    has_personas: bool = False
    """Whether it gives a group the personas that its `plays` names."""
    is_tried_out: bool = False
    """Scripted models play the start of each config first, and any `Stage.faults` refuse it."""
    templates: Callable[[], Inputs] | None = None
    """Its prompt templates, where they are not just those in `prompts/` beside its module."""
