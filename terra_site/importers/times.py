"""The times in a log's cells, in any common spelling."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Literal, get_args

from dateutil import parser

from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.bundle.manifest import Clock

# Seconds this large are a Unix time (1973 on), and far larger ones count parts of seconds.
UNIX_TIME = 1e8
DAY_NUMBERS = (43_831, 54_789)  # 2020 to 2050
LONGEST_SPELLING = 60
SLIP = 300
"""The seconds by which a row may be out of order, where a time has no date."""
_LIKELIER = 10
NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?")
CLOCK_ONLY = re.compile(r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?\s*([ap]\.?m\.?)?", re.IGNORECASE)
_SHORT_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-])(\d{1,2})\2(\d{4}|\d\d)(?![\d:])")
_COMPACT = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d([0-2]\d[0-5]\d([0-5]\d)?)?")
NUMBERED_DAY = re.compile(r"day\s*(\d{1,5})\b[\s,:-]*(.*)", re.IGNORECASE)
_DAY_WORD = re.compile(r"^day\W*", re.IGNORECASE)
_LAST_DAY = 99_999
_SIGNED_ZONE = re.compile(r"(?:GMT|UTC)\s*(?=[+-]\d)|(?<=\d )\([\w ]+\)$")
# Names that stand for one zone alone. CST, IST and BST stand for several.
_ZONES = {
    **{"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3},
    **{"SGT": 8, "HKT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
}
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

DateOrder = Literal["month", "day", "year"]
"""What comes first in a date such as 03/04/05."""


class BadTime(ValueError):
    """A cell that is not a time. The message ends a sentence that names the cell."""


def day_number(cell: str) -> int | None:
    """`3` or `Day 3`; or `3.0`, as pandas writes a column that has gaps."""
    day = _number(_DAY_WORD.sub("", cell.strip()))
    return int(day) if day is not None and day.is_integer() and 0 <= day <= _LAST_DAY else None


def _number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else None


class Times:
    """Reads one column. It is shown every cell first, to learn which of 03/04 is the day."""

    def __init__(self, cells: Iterable[str]) -> None:
        self.date_orders = _date_orders(_unless_day_numbers(cells))
        """One for each way in which its dates can be read. The first is used."""
        self.clock: Clock = "none"
        self.start: datetime | None = None
        self._midnight = 0.0
        self._latest = -math.inf

    def seconds(self, cell: str) -> float | None:
        """On the run's clock: from midnight of its first day, or as given."""
        if not cell:
            return None
        if numbered := NUMBERED_DAY.fullmatch(cell):
            return self._on("days", _on_day(int(numbered[1]), numbered[2]))
        number = None if _COMPACT.fullmatch(cell) else _number(cell)
        if number is not None and abs(number) < UNIX_TIME:
            return self._on("elapsed", number)
        order = self.date_orders[0]
        moment = parsed(cell, order) if number is None else _from_unix(number)
        if self.start is None:
            self.start = moment
            self._midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
        seconds = moment.timestamp() - self._midnight
        if moment.date() == EPOCH.date() and self._latest > -math.inf:
            # With no date, a clock that falls back has passed midnight.
            seconds += SECONDS_PER_DAY * math.ceil(
                (self._latest - SLIP - seconds) / SECONDS_PER_DAY
            )
        self._latest = seconds
        return self._on("days", seconds)

    @property
    def created(self) -> str | None:
        dated = self.start and self.start.date() != EPOCH.date()
        return self.start.isoformat(timespec="seconds") if self.start and dated else None

    def begin_at(self, seconds: float) -> None:
        """Count from the day of this earlier time, where a table is not in order."""
        self._midnight += seconds // SECONDS_PER_DAY * SECONDS_PER_DAY
        self._latest = -math.inf

    def _on(self, clock: Clock, seconds: float) -> float:
        if self.clock not in ("none", clock):
            raise BadTime("mixes dates with seconds. Use one of the two in the whole column")
        self.clock = clock
        return seconds


def _unless_day_numbers(cells: Iterable[str]) -> Iterator[str]:
    """A spreadsheet may save dates as days since 1900, which would pass for crowded seconds."""
    count, low, high = 0, math.inf, 0.0
    for cell in cells:
        yield cell
        if (number := _number(cell)) is not None:
            count, low, high = count + 1, min(low, number), max(high, number)
    if DAY_NUMBERS[0] < low < high < DAY_NUMBERS[1] and high - low < count - 1:
        raise BadTime(
            "looks like a spreadsheet's day numbers. Format it as dates, or if these are seconds, "
            "count them from 0"
        )


def _date_orders(cells: Iterable[str]) -> list[DateOrder]:
    """A run goes on from day to day, so a reading that spreads it ten times as far is dropped."""
    found = {match.groups() for cell in cells if (match := _SHORT_DATE.search(cell))}
    dates = [{order: _date(order, *each) for order in get_args(DateOrder)} for each in found]
    if not (dates := [each for each in dates if any(each.values())]):
        return ["month"]
    readings: dict[tuple[date, ...], DateOrder] = {}
    for order in get_args(DateOrder):
        if len(days := tuple(day for each in dates if (day := each[order]))) == len(dates):
            readings.setdefault(days, order)
    spans = {order: (max(days) - min(days)).days for days, order in readings.items()}
    likely = [order for order in spans if spans[order] <= _LIKELIER * min(spans.values())]
    return likely or ["month", "day"]


def _date(order: DateOrder, first: str, mark: str, second: str, third: str) -> date | None:
    if (order == "month" and mark == "." and int(second) <= 12) or (
        order == "year" and not len(first) == len(third) == 2
    ):
        return None
    year, month, day = {
        "month": (third, first, second),
        "day": (third, second, first),
        "year": (first, second, third),
    }[order]
    with suppress(ValueError):
        return date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
    return None


def _on_day(day: int, clock: str) -> float:
    if clock and not CLOCK_ONLY.fullmatch(clock):
        raise BadTime("has a day, but no time of day such as 08:30")
    since_midnight = parsed(clock, "month").timestamp() if clock else 0.0
    return (day - 1) * SECONDS_PER_DAY + since_midnight


def parsed(cell: str, order: DateOrder, default: datetime = EPOCH) -> datetime:
    """What the cell leaves unsaid is taken from `default`."""
    try:
        if _COMPACT.fullmatch(cell):
            moment = datetime.strptime(cell.ljust(14, "0"), "%Y%m%d%H%M%S")
        else:
            moment = datetime.fromisoformat(cell)
    except ValueError:
        moment = _parsed_loosely(cell, order, default)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _parsed_loosely(cell: str, order: DateOrder, default: datetime) -> datetime:
    is_short = bool(_SHORT_DATE.search(cell))
    try:
        moment: datetime = parser.parse(
            # dateutil reads GMT+1 as POSIX does, as an hour behind.
            _SIGNED_ZONE.sub("", cell).strip()[:LONGEST_SPELLING],
            default=default,
            dayfirst=is_short and order == "day",
            yearfirst=is_short and order == "year",
            tzinfos=_offset_of,
        )
        moment.utcoffset()
    except BadTime:
        raise
    except (ValueError, ArithmeticError):
        raise BadTime("is neither a date and time nor a number of seconds") from None
    return moment


def _offset_of(zone: str | None, offset: int | None) -> int:
    if offset is not None or zone is None:
        return offset or 0
    if zone not in _ZONES:
        raise BadTime(f"has the zone {zone}, which is unknown or names several. Write it as +05:30")
    return _ZONES[zone] * 3600


def _from_unix(number: float) -> datetime:
    for per_second in (1, 1e3, 1e6, 1e9):
        if UNIX_TIME <= number / per_second < UNIX_TIME * 1000:
            return datetime.fromtimestamp(number / per_second, UTC)
    raise BadTime("is too large a number to be a time")
