"""Whether a column of times has more than one reading. If so, none of them is claimed."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime

from terra_site.importers.times import EPOCH, NUMBER, NUMBERED_DAY, SLIP, BadTime, parsed

_HOUR = 3600
# A log that seems to begin before this hour may as well have been timed with a stopwatch.
_DAWN = 4
_COUNTER = re.compile(r"(\d+):([0-5]\d)(:[0-5]\d)?([.,]\d+)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")
_CLOCK_AS_NUMBER = re.compile(r"([01]\d|2[0-3])[0-5]\d|(0?[4-9]|1\d|2[0-3])\.[0-5]\d")
_ANOTHER_DAY = datetime(1972, 3, 3, tzinfo=UTC)
_DIGITS_AS_ZEROS = str.maketrans("123456789", "0" * 9)


def doubt_about(cells: Iterable[str]) -> str:
    """The end of a sentence that begins "The times", or nothing if they have one reading."""
    column = _Column()
    for cell in filter(None, cells):
        column.add(cell)
    return column.doubt_about_numbers() or column.doubt_about_dates() or column.doubt_about_clocks()


class _Column:
    def __init__(self) -> None:
        self._seen = Counter[str]()
        self._sorts: dict[str, str] = {}
        """For each pattern of digits and words: `dated`, `partly dated` or `clock`."""
        self._first: int | None = None
        self._latest: int | None = None
        """Times of day, in seconds."""
        self._dated = ""
        """The cell before, if it has a date."""

    def add(self, cell: str) -> None:
        if NUMBER.fullmatch(cell):
            self._add_number(cell)
        elif not NUMBERED_DAY.fullmatch(cell):
            if counter := _COUNTER.fullmatch(cell):
                self._seen["past a day"] += int(counter[1]) > 23
                self._seen["two parts"] += not counter[3] and counter[2] != "00"
                self._seen["fraction"] += bool(counter[4] and not counter[3])
            try:
                self._add_moment(cell, is_bare=bool(counter))
            except BadTime:
                return

    def doubt_about_numbers(self) -> str:
        seen = self._seen
        if seen["thousands"] and not seen["decimal comma"]:
            return "have a comma that could mark thousands or decimals"
        if seen["looks like a clock"] and seen["could be a clock"] == seen["number"]:
            return "could be times of day or seconds"
        return ""

    def doubt_about_dates(self) -> str:
        if self._seen["partly dated"] or self._seen["dated late"]:
            return "give only part of the date"
        return ""

    def doubt_about_clocks(self) -> str:
        seen = self._seen
        is_bare = not seen["spelt out"]
        if seen["fraction"] or (seen["past a day"] and is_bare):
            return "could be times of day, or time elapsed"
        if self._first is not None and is_bare:
            if seen["two parts"] and self._first < _DAWN * _HOUR:
                return "could be hours and minutes, or minutes and seconds"
            if seen["falls before the start"] and not seen["of 24 hours"]:
                return "could pass noon or midnight"
        if seen["unclear fall"] or seen["falls"] > seen["rises"]:
            return "fall back, which could be a new day or rows out of order"
        return ""

    def _add_number(self, cell: str) -> None:
        self._seen["number"] += 1
        if "," in cell:
            self._seen["thousands" if _THOUSANDS.fullmatch(cell) else "decimal comma"] += 1
        elif _CLOCK_AS_NUMBER.fullmatch(cell):
            self._seen["could be a clock"] += 1
            self._seen["looks like a clock"] += cell.startswith("0") or "." in cell

    def _add_moment(self, cell: str, is_bare: bool) -> None:
        if (pattern := cell.translate(_DIGITS_AS_ZEROS)) not in self._sorts:
            self._sorts[pattern] = _sort_of(cell)
        sort = self._sorts[pattern]
        self._seen["dated late"] += sort == "dated" and not self._seen[sort] and self._seen["clock"]
        self._seen[sort] += 1
        self._seen["spelt out"] += not is_bare
        if sort != "clock":
            self._dated = cell
            return
        if self._dated:
            self._first = self._latest = _time_of_day(self._dated)
        now, self._dated = _time_of_day(cell), ""
        self._seen["of 24 hours"] += not (is_bare and 1 <= now // _HOUR <= 12)
        self._first = now if self._first is None else self._first
        if self._latest is not None:
            self._add_move(self._latest - now, now - self._first)
        self._latest = now

    def _add_move(self, fall: int, since_first: int) -> None:
        """A fall is a slip if it is short, and a new day if it is long or starts the clock anew."""
        seen = self._seen
        if fall <= 0:
            seen["rises"] += fall < 0
        elif fall <= SLIP:
            seen["unclear fall"] += since_first <= 0 and not seen["days"]
        elif fall < _HOUR and since_first > 0:
            seen["unclear fall"] += 1
        else:
            seen["days"] += 1
            seen["falls" if fall < 12 * _HOUR else "rises"] += 1
            seen["falls before the start"] += since_first < -_HOUR


def _time_of_day(cell: str) -> int:
    moment = parsed(cell, "month")
    return moment.hour * _HOUR + moment.minute * 60 + moment.second


def _sort_of(cell: str) -> str:
    days = [parsed(cell, "month", default).date() for default in (EPOCH, _ANOTHER_DAY)]
    if days == [EPOCH.date(), _ANOTHER_DAY.date()]:
        return "clock"
    return "dated" if days[0] == days[1] else "partly dated"
