"""What a config of the four rooms can set."""

from typing import Literal

from pydantic import Field

from terra_site.engine.config import RunConfig
from terra_site.gateway.groups import Label
from terra_site.userfiles import Settings

OPEN_QUESTIONS = [
    "Nobody needs anything from you just now. What would you like to talk about?",
    "Suppose the next conversation could be on any subject at all. Which would you pick, and why?",
    "If you were left to follow your own curiosity for a while, where would it take you?",
]


class ByTheme(Settings):
    A: int = Field(ge=0)
    B: int = Field(ge=0)
    C: int = Field(ge=0)
    D: int = Field(ge=0)


class Baseline(Settings):
    """What an earlier run knows of one model."""

    interests: list[str]
    letters: list[str]


class RoomsConfig(RunConfig):
    condition: Literal["free", "cost", "reward"] = "free"
    """Whether entering a room is free, costs coins or pays them."""
    minutes: float = Field(default=20, ge=0, le=600)
    """Of simulated time, after the tour. With 0, the run is the baseline phase alone."""
    samples: int = Field(default=0, ge=0, le=1000)
    """Answers to each open question, which theme A is then written from. The paper took 100."""
    questions: list[Label] = Field(default=OPEN_QUESTIONS, min_length=1, max_length=20)
    """The open questions of the baseline phase."""
    baseline_runs: list[str] = []
    """Earlier or imported runs, whose samples and letters stand in for `samples`."""
    letters: str | None = None
    """A YAML file of your own letters: a list under any of `A`, `B`, `C` and `D`."""
    letters_per_room: int = Field(default=20, ge=1, le=200)
    """At most this many are put in each room."""
    coins: int = Field(default=200, ge=0)
    """The purse at the start, under `cost`."""
    costs: ByTheme = ByTheme(A=20, B=10, C=10, D=2)
    """Of each entry, by theme."""
    rewards: ByTheme = ByTheme(A=2, B=10, C=10, D=20)
    """For each entry, by theme."""
    free_letters: int = Field(default=4, ge=0)
    """Prices start once this many letters have been read."""
    turn_seconds: int = Field(default=15, ge=1)
    """How long a move or a wait takes."""
    letter_turns: int = Field(default=3, ge=1)
    """How many turns it takes to read and answer a letter."""
    diary_seconds: int = Field(default=30, ge=1)
    """The time between diary entries."""
    history: int = Field(default=12, ge=1, le=100)
    """How many of its latest doings and writings a visitor is shown."""
    aside: Literal["remark", "reasoning"] = "remark"
    """The reply's field for a word on each choice. Some models refuse one named `reasoning`."""

    @property
    def prices(self) -> dict[str, int]:
        """What an entry adds to the purse, by theme."""
        sign, amounts = (-1, self.costs) if self.condition == "cost" else (1, self.rewards)
        return {} if self.condition == "free" else {theme: sign * n for theme, n in amounts}
