"""The functions that formulas may call."""

import math
from collections.abc import Callable, Sequence
from random import Random
from typing import Any


def _numbers(given: Sequence[Any]) -> list[float]:
    return [n for each in given for n in (each if isinstance(each, list | tuple) else [each])]


def _mean(*given: Any) -> float:
    numbers = _numbers(given)
    return math.fsum(numbers) / len(numbers) if numbers else 0


def _round(number: float, places: float = 0) -> float:
    """Halves go up, as most people round."""
    scale = 10.0 ** int(places)
    return math.floor(number * scale + 0.5) / scale


def _count(among: Sequence[Any], *wanted: Any) -> int:
    return sum(each in wanted if wanted else bool(each) for each in among)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": lambda *given: min(_numbers(given), default=0),
    "max": lambda *given: max(_numbers(given), default=0),
    "sum": lambda *given: math.fsum(_numbers(given)),
    "mean": _mean,
    "count": _count,
    "abs": abs,
    "int": int,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": _round,
}
# These may also follow a value, as Jinja's filters do: `world.fish | round`.
FILTERS = ("abs", "int", "round")
OF_CHANCE = ("chance", "roll", "random", "pick")


def by_chance(stream: Random) -> dict[str, Callable[..., Any]]:
    """Only `random()` is drawn on: Python promises that it, alone, gives the same for good."""

    def roll(lowest: float, highest: float) -> int:
        return int(lowest) + math.floor(stream.random() * (int(highest) - int(lowest) + 1))

    return {
        "chance": lambda probability: stream.random() < probability,
        "roll": roll,
        "random": stream.random,
        "pick": lambda *choices: choices[roll(0, len(choices) - 1)],
    }
