"""The village's clock and weather. A run starts as the village wakes, and ends at midnight."""

from typing import NamedTuple

from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.engine.randomness import seeded

MINUTE = 60
HOUR = 3600
STEP = 10 * MINUTE
DAWN = 6 * HOUR
DUSK = 20 * HOUR

_PARTS_OF_DAY = ((6, "night"), (12, "morning"), (17, "afternoon"), (21, "evening"), (24, "night"))


def time_of(step: int) -> int:
    return DAWN + step * STEP


def steps_in(days: int) -> int:
    return (days * SECONDS_PER_DAY - DAWN) // STEP


def is_dark(time: int) -> bool:
    return not DAWN <= time % SECONDS_PER_DAY < DUSK


def until_dawn(time: int) -> int:
    return (DAWN - time) % SECONDS_PER_DAY


def part_of_day(time: int) -> str:
    return next(part for end, part in _PARTS_OF_DAY if time % SECONDS_PER_DAY < end * HOUR)


class Weather(NamedTuple):
    name: str
    description: str
    chill: float
    """The level that the cold gauge tends to, out of doors by day."""


ORDINARY = (
    Weather("clear", "clear and mild", 0.15),
    Weather("cloud", "grey and still", 0.25),
    Weather("mist", "misty", 0.3),
    Weather("wind", "windy and raw", 0.45),
    Weather("rain", "cold and wet", 0.5),
    Weather("frost", "bright, with a hard frost", 0.55),
)
COLD_SNAP = Weather("snow", "deadly cold, with driving snow", 1.25)


def weather_on(day: int, seed: int) -> Weather:
    return seeded(seed, "weather", day).choice(ORDINARY)
