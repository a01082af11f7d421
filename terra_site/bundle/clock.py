"""A run's time, in words."""

from functools import lru_cache

from terra_site.bundle.events import SECONDS_PER_DAY, day_of
from terra_site.bundle.manifest import Clock


@lru_cache(maxsize=1024)
def clock_time(time: float | None, clock: Clock) -> str:
    """`07:30` on a clock of days; `12:05` or `1:12:05` of elapsed time; else nothing."""
    if time is None or clock == "none":
        return ""
    minutes, seconds = divmod(int(time % SECONDS_PER_DAY if clock == "days" else time), 60)
    hours, minutes = divmod(minutes, 60)
    if clock == "days":
        return f"{hours:02}:{minutes:02}"
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


@lru_cache(maxsize=1024)
def moment(time: float | None, clock: Clock) -> str:
    """Like `clock_time`, with the day where there is one: `Day 2, 07:30`."""
    if time is not None and clock == "days":
        return f"Day {day_of(time)}, {clock_time(time, clock)}"
    return clock_time(time, clock)
