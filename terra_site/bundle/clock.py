"""A run's time, in words."""

from functools import lru_cache

from terra_site.bundle.events import SECONDS_PER_DAY, TIME_AS_TYPED, Event, day_of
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


def typed_time(event: Event) -> str:
    """The event's time as the log spelt it, if that could not be put on the run's clock."""
    return str(event.data.get(TIME_AS_TYPED, ""))


def moment_of(event: Event, clock: Clock) -> str:
    return moment(event.time, clock) or typed_time(event)
