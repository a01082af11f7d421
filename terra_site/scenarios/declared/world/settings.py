"""What a world's file can declare: its clock, quantities, roles, actions, votes, rules and ends."""

import re
from math import ceil
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.engine.config import RunConfig
from terra_site.gateway.groups import Group, Label
from terra_site.minds.reflective import MindSettings
from terra_site.scenarios.common.interventions import Newcomer, News, Say, check_within
from terra_site.scenarios.common.personas import BasePersona
from terra_site.scenarios.common.places import Location
from terra_site.scenarios.declared.world import arithmetic
from terra_site.userfiles import ListOrFile, Settings, one_or_more

LONGEST_FORMULA = 1000


class WorldClock:
    def __init__(self, hours: tuple[str, str], step_minutes: int) -> None:
        self._opens, self._closes = map(_seconds, hours)
        self.step_seconds = 60 * step_minutes
        self.steps_per_day = ceil((self._closes - self._opens) / self.step_seconds)

    @property
    def skips_nights(self) -> bool:
        return self._closes - self._opens < SECONDS_PER_DAY

    def time_of(self, step: int) -> int:
        days, steps = divmod(step, self.steps_per_day)
        return days * SECONDS_PER_DAY + self._opens + steps * self.step_seconds

    def ends_a_day(self, step: int) -> bool:
        return (step + 1) % self.steps_per_day == 0

    def step_of_day(self, time: str) -> int | None:
        """Which of a day's steps holds this time. None if it is not played."""
        is_played = self._opens <= _seconds(time) < self._closes
        return (_seconds(time) - self._opens) // self.step_seconds if is_played else None


def _seconds(time: str) -> int:
    hours, minutes = time.split(":")
    return 3600 * int(hours) + 60 * int(minutes)


def _as_text(given: Any) -> Any:
    if given is None:
        raise ValueError(
            "is empty. Within { }, put quotes round a formula that holds a comma, and write a "
            "number with none, as 1000 or 0.5."
        )
    return str(given).lower() if isinstance(given, bool) else given


def _a_name(given: str) -> str:
    if re.fullmatch(r"[\d.]+%?", given):
        raise ValueError("a comma ends a value. Write a number as 1000 or 0.5, with no comma.")
    if not given.isidentifier() or given.startswith("_") or len(given) > 40:
        mended = re.sub(r"\W+", "_", given).strip("_0123456789")[:40] or "fish"
        raise ValueError(f"a name is one word, with _ for a space. Write it like `{mended}`.")
    return given


def _time_of_day(given: Any) -> Any:
    """`9` and `09:00` are kept as `09:00`."""
    time = re.fullmatch(r"(\d{1,2})(?:[:.]([0-5]\d))?", str(given).strip())
    if time is None or (int(time[1]), time[2] or "00") > (24, "00"):
        raise ValueError("should be a time of day from 00:00 to 24:00, such as 08:30.")
    return f"{int(time[1]):02}:{time[2] or '00'}"


def short_for(key: str, section: Any, *forms: Any) -> BeforeValidator:
    """For a section of which one key may be given alone: `100` for `{start: 100}`."""
    either = section
    for form in forms:
        either |= form
    return BeforeValidator(
        lambda given: given if isinstance(given, dict | Settings) else {key: given},
        json_schema_input_type=either,
    )


Name = Annotated[str, AfterValidator(_a_name)]
FormulaText = Annotated[
    str,
    Field(min_length=1, max_length=LONGEST_FORMULA),
    BeforeValidator(_as_text, json_schema_input_type=str | float | bool),
]
SentenceText = Annotated[str, Field(max_length=LONGEST_FORMULA)]
TimeOfDay = Annotated[str, BeforeValidator(_time_of_day, json_schema_input_type=str | int)]
Labels = Annotated[list[Label], Field(max_length=100), one_or_more(Label)]
Bound = Annotated[float, Field(ge=-arithmetic.LARGEST, le=arithmetic.LARGEST)]
Start = Annotated[arithmetic.Level, BeforeValidator(arithmetic.level_as_typed)]


class Quantity(Settings):
    start: Start
    """A number, `true` or `false`, or text. `fish: 100` is short for `fish: {start: 100}`."""
    min: Bound | None = None
    """It is never set lower than this."""
    max: Bound | None = None
    """Nor higher than this."""
    about: str = Field(default="", max_length=200)
    """Shown beside it, to agents and on its chart."""
    seen_by: Labels = []
    """`all`, `nobody` or roles; for an agent's own also `me` and `here`. By default, all see the
    world's, and each agent sees its own."""

    @model_validator(mode="after")
    def _starts_within_its_bounds(self) -> Self:
        if isinstance(self.start, str):
            if (self.min, self.max) != (None, None):
                raise ValueError("text has no `min` or `max`. Start it with a number.")
        elif self.bounded(self.start) != self.start:
            raise ValueError("`start` must lie between `min` and `max`.")
        return self

    def bounded(self, number: float) -> float:
        number = number if self.max is None else min(number, self.max)
        return number if self.min is None else max(number, self.min)


class Role(Settings):
    count: int | None = Field(default=None, ge=0)
    """How many agents are dealt it, by seed. The role without a count goes to all the others."""
    about: str = Field(default="", max_length=2000)
    """Told to those who have it, and to nobody else."""
    know_each_other: bool = False
    """They are told who else has it."""
    has: dict[Name, Start] = {}
    """Quantities of `each` that they start with otherwise."""


class WorldPersona(BasePersona):
    role: Label | None = None
    """One of `roles`, in place of the one that would be dealt."""
    has: dict[Name, Start] = {}
    """Quantities of `each` that this one starts with otherwise."""


class WorldPlace(Location):
    x: float = Field(default=0, ge=-100_000, le=100_000)
    """Metres east. A walk takes a second for each metre, and at least one step."""
    y: float = Field(default=0, ge=-100_000, le=100_000)
    """Metres south."""


class Argument(Settings):
    type: Literal["integer", "number", "person", "anyone", "place", "text"] = "integer"
    """A `person` must be here, and `anyone` need not. `other: person` is short for this key."""
    min: Bound | None = None
    """Of a number. With neither `min` nor `max`, it may not be below 0."""
    max: Bound | None = None
    """Of a number."""
    choices: Labels = []
    """The words to choose from. `side: [heads, tails]` is short for this key."""

    @model_validator(mode="before")
    @classmethod
    def _has_its_likely_type(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        if isinstance(given.get("type"), list):
            return {"type": "text", "choices": given["type"]}
        has_fractions = any(isinstance(given.get(bound), float) for bound in ("min", "max"))
        likely = "text" if given.get("choices") else "number" if has_fractions else "integer"
        return {"type": likely} | given

    @model_validator(mode="after")
    def _can_be_given(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`. Swap them.")
        if not self.is_number and (self.min, self.max) != (None, None):
            raise ValueError("only a number has a `min` or a `max`. Leave them out.")
        if self.choices and self.type != "text":
            raise ValueError("`choices` are text. Leave `type` out.")
        return self

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "number")

    @property
    def is_person(self) -> bool:
        return self.type in ("person", "anyone")

    @property
    def lowest(self) -> float:
        if self.min is not None:
            return self.min
        return 0 if self.highest >= 0 else -arithmetic.LARGEST

    @property
    def highest(self) -> float:
        return arithmetic.LARGEST if self.max is None else self.max


class Consequences(Settings):
    let: dict[Name, FormulaText] = Field(default={}, max_length=50)
    """Values that are worked out first, so that `does` and `tells` can share one throw of a die."""
    does: dict[str, FormulaText] = Field(default={}, max_length=50)
    """New values, such as `me.catch: me.catch + tons`. All are worked out before any is set."""
    tells: SentenceText = ""
    """What happened, with formulas in `{{ }}`. They have the values that `does` has set."""
    seen_by: Labels = []
    """Who is told: `here`, `all`, `me`, `nobody`, roles, or an argument that is a person. By
    default those here and those named; or all, if it is about no one agent."""
    notable: bool = False
    """It stands out on the site, and in the memory of those who see it."""
    dies: SentenceText | None = None
    """Ends the sentence "Ada dies ...". It is `me` in a rule, the `winner` of a vote, and in an
    action the person named, or else the actor."""
    leaves: SentenceText | None = None
    """Likewise, for someone who is out of the game and does not die: `Ada is voted out`."""


class Offer(Consequences):
    about: str = Field(default="", max_length=1000)
    """What agents are told of it, beside its arguments, places, duration and `per_day`."""
    at: Labels = []
    """The places where it can be done. By default, any."""
    roles: Labels = []
    """Only these have it. The others are not told that it exists."""
    needs: Annotated[list[FormulaText], Field(max_length=20), one_or_more(FormulaText)] = []
    """What must hold, or else the action is rejected."""
    otherwise: SentenceText = ""
    """Ends the sentence "Ada tries to cast, but ...". By default it gives the formula that failed,
    unless that holds a secret."""


class ActionSettings(Offer):
    args: dict[Name, Annotated[Argument, short_for("type", Argument, str, list[str])]] = Field(
        default={}, max_length=8
    )
    """What the agent chooses, by the names that formulas know them by."""
    says: Name | None = None
    """An argument of type `text`, which is recorded as the agent's own words: a message."""
    privately: SentenceText = ""
    """Like `tells`, for the actor alone."""
    minutes: int = Field(default=0, ge=0, le=1_000_000)
    """It takes effect at once, and keeps the agent busy this long. By default, for one step."""
    per_day: int | None = Field(default=None, ge=1)
    """How often one agent may do it in a day."""


class VoteSettings(Offer):
    choices: Labels = []
    """What is voted on. By default, a person. `needs` knows it as `choice` or `person`; `does` and
    `tells` know the one with most ballots as `winner`, and their number as `votes`."""
    every: Literal["step", "day"] = "day"
    """At the end of which the ballots are counted and thrown away. A tie has no winner."""
    share: float = Field(default=0, ge=0, le=1)
    """The share of those with a vote that the winner needs."""
    secret: bool = False
    """Nobody is told who voted for what."""


class RuleSettings(Consequences):
    every: Literal["step", "day"] | None = None
    """It runs at the end of each. A rule that names `me` runs for each living agent."""
    day: int | None = Field(default=None, ge=1)
    """In place of `every`: it runs as this day begins."""
    time: TimeOfDay | None = None
    """It runs at this time of day: on its `day`, or else daily."""
    when: FormulaText | None = None
    """It runs only if this holds. With nothing else, that is checked at every step."""
    once: bool = False
    """It runs no more than once, or once for each agent."""

    @model_validator(mode="after")
    def _has_one_time_to_run(self) -> Self:
        if not (self.every or self.day or self.time or self.when):
            raise ValueError("say when it runs. Add `every: step`, `every: day` or `day: 3`.")
        if (self.every and self.day) or (self.every == "step" and self.time):
            raise ValueError("it runs either so often or at a set time. Leave `every` out.")
        if not (self.does or self.tells or self.dies is not None or self.leaves is not None):
            raise ValueError("it does nothing. Add `does`, `tells`, `dies` or `leaves`.")
        return self


class EndSettings(Settings):
    when: FormulaText
    """It is checked after each step's actions, and again after its rules."""
    tells: SentenceText = ""
    """The run's last line."""
    winners: FormulaText | None = None
    """It is asked of every agent, the dead too, as `me`. Those of whom it holds have won."""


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
    score: FormulaText | None = None
    """Each agent's score when the run is over, such as `me.coins`. The highest wins, unless the
    run comes to an end that has `winners`."""
    interventions: list[WorldIntervention] = Field(default=[], max_length=1000)
    """What is done to the world from outside, and at which step."""
    mind: WorldMindSettings = WorldMindSettings()
    """How much is remembered, and whether agents reflect and plan."""

    @property
    def clock(self) -> WorldClock:
        return WorldClock(self.hours, self.step_minutes)

    @property
    def arithmetic(self) -> arithmetic.Arithmetic:
        return arithmetic.EXACT if self.edition > 1 else arithmetic.FIRST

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
