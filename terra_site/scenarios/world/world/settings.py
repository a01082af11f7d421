"""What a world's config can set."""

from typing import Annotated

from pydantic import Field, ValidationInfo, field_validator

from terra_site.engine.config import RunConfig
from terra_site.gateway.groups import Group, Label
from terra_site.minds.reflective import MindSettings
from terra_site.scenarios.common.interventions import Newcomer, News, Say, check_within
from terra_site.scenarios.world.world.arithmetic import EXACT, FIRST, Arithmetic
from terra_site.scenarios.world.world.clock import WorldClock
from terra_site.scenarios.world.world.declarations import (
    ActionSettings,
    EndSettings,
    Name,
    Quantity,
    Role,
    RuleSettings,
    TimeOfDay,
    VoteSettings,
    WorldPersona,
    WorldPlace,
    short_for,
)
from terra_site.userfiles import ListOrFile, one_or_more

MAX_POPULATION = 100

PersonaEntry = Annotated[WorldPersona, short_for("name", WorldPersona, str)]
PlaceEntry = Annotated[WorldPlace, short_for("name", WorldPlace, str)]
QuantityEntry = Annotated[Quantity, short_for("start", Quantity, float, bool, str)]
EndEntry = Annotated[EndSettings, short_for("when", EndSettings, str)]
WorldIntervention = Annotated[News | Say | Newcomer, Field(discriminator="kind")]


class WorldMindSettings(MindSettings):
    latest: int = Field(default=20, ge=1, le=24)
    """How many of the latest memories a prompt holds. They are how an agent sees others act."""


class WorldConfig(RunConfig):
    premise: str = Field(pattern=r"\S", max_length=50_000)
    """The opening of the prompt that every agent gets."""
    days: int = Field(default=1, ge=1, le=1000)
    """The run ends with this day."""
    step_minutes: int = Field(default=60, ge=1, le=1440)
    """The length of a step. In each, every agent that is not busy has a turn."""
    hours: tuple[TimeOfDay, TimeOfDay] = ("00:00", "24:00")
    """The part of each day that is played, such as `[09:00, 17:00]`. The rest is skipped."""
    take_turns: bool = False
    """In each place only one agent has a turn in a step, so that each hears the other out."""
    personas: ListOrFile[PersonaEntry]
    """The cast: a list, or a YAML file of one. With fewer agents, the first take part."""
    places: ListOrFile[PlaceEntry] = [WorldPlace(name="the room")]
    """A list, or a YAML file of one. Those without a `home` start at the first."""
    world: dict[Name, QuantityEntry] = Field(default={}, max_length=100)
    """The world's quantities, which formulas know as `world.NAME`."""
    each: dict[Name, QuantityEntry] = Field(default={}, max_length=100)
    """Each agent's own quantities, which formulas know as `me.NAME`."""
    roles: dict[Label, Role] = Field(default={}, max_length=100)
    """Secret roles, by name."""
    actions: dict[Label, ActionSettings] = Field(default={}, max_length=100)
    """What agents can do, beside `stay`, `go` and speaking."""
    votes: dict[Label, VoteSettings] = Field(default={}, max_length=20)
    """Each is an action that casts a ballot, and what comes of the count."""
    rules: list[RuleSettings] = Field(default=[], max_length=200)
    """What happens by itself, in this order."""
    ends: Annotated[list[EndEntry], Field(max_length=20), one_or_more(EndEntry)] = []
    """A formula, or several, that ends the run early."""
    interventions: list[WorldIntervention] = Field(default=[], max_length=1000)
    """What is done to the world from outside, and at which step."""
    mind: WorldMindSettings = WorldMindSettings()
    """How much is remembered, and whether agents reflect and plan."""

    @property
    def clock(self) -> WorldClock:
        return WorldClock(self.hours, self.step_minutes)

    @property
    def arithmetic(self) -> Arithmetic:
        return EXACT if self.edition > 1 else FIRST

    @field_validator("models")
    @classmethod
    def _fit_a_world(cls, models: list[Group]) -> list[Group]:
        if (population := sum(group.agents for group in models)) > MAX_POPULATION:
            raise ValueError(f"a world holds up to {MAX_POPULATION} agents, not {population}.")
        return models

    @field_validator("hours")
    @classmethod
    def _lie_within_a_day(cls, hours: tuple[str, str]) -> tuple[str, str]:
        if hours[0] >= hours[1]:
            raise ValueError("the day must begin before it ends, as in [09:00, 17:00].")
        return hours

    @field_validator("interventions")
    @classmethod
    def _fall_within_the_run(
        cls, interventions: list[WorldIntervention], info: ValidationInfo
    ) -> list[WorldIntervention]:
        if info.data.keys() >= {"days", "hours", "step_minutes"}:
            clock = WorldClock(info.data["hours"], info.data["step_minutes"])
            check_within(interventions, info.data["days"] * clock.steps_per_day)
        return interventions
