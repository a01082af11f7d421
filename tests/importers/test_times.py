"""A time is put on the run's clock if it has one reading, and is shown as typed if it has two."""

import pytest

from tests.support.logs import import_log

HOUR = 3600


def timed(folder, times):
    rows = "".join(f'"{time}",Ada,Line {n}.\n' for n, time in enumerate(times))
    (run,) = import_log(folder, f"time,speaker,text\n{rows}", "log.csv")
    return run


@pytest.mark.parametrize(
    ("times", "hours"),
    [
        ("09:00|13:00|09:00|13:00", [9, 13, 33, 37]),
        ("9:00|11:00|9:00|11:00|9:00", [9, 11, 33, 35, 57]),
        ("9am|1pm|10am", [9, 13, 34]),
        ("09:00:00|09:30:00|09:00:00|09:30:00", [9, 9.5, 33, 33.5]),
        ("00:00|06:00|12:00|00:00", [0, 6, 12, 24]),
        ("01:00:00|23:00:00", [1, 23]),
        ("23:30|00:30", [23.5, 24.5]),
        ("12:30 am|1:00 am", [0.5, 1]),
        ("2026-03-04 09:00|13:00|09:00", [9, 13, 33]),
    ],
)
def test_a_clock_that_starts_again_is_another_day(tmp_path, times, hours):
    events = list(timed(tmp_path, times.split("|")).events())
    assert [event.time / HOUR for event in events] == hours
    assert [event.day for event in events] == [hour // 24 + 1 for hour in hours]


@pytest.mark.parametrize(
    ("times", "began", "days"),
    [
        ("26/03/2005", "2005-03-26", [1]),
        ("3/26/05", "2005-03-26", [1]),
        ("04/04/2026", "2026-04-04", [1]),
        ("03.04.2026", "2026-04-03", [1]),
        ("26/03/05|26/03/06", "2026-03-05", [1, 2]),
        ("03/04/2026|13/04/2026", "2026-04-03", [1, 11]),
        ("03/04/2026|03/05/2026", "2026-03-04", [1, 2]),
        ("30/04/26|01/05/26", "2026-04-30", [1, 2]),
    ],
)
def test_dates_that_have_one_reading(tmp_path, times, began, days):
    run = timed(tmp_path, times.split("|"))
    assert (run.manifest.created[:10], [event.day for event in run.events()]) == (began, days)


@pytest.mark.parametrize(
    "times",
    [
        "00:05|00:45|12:10",
        "1:05|2:45|12:10",
        "10:05|45:10|61:00",
        "23:10:00|25:00:00",
        "10:05.3|10:45.9",
        "11:00|12:30|1:00|2:00",
        "13:00|12:00|11:00",
        "10:00|10:20|10:10",
        "09:00|09:05|09:00|09:05",
        "0900|1300",
        "9.00|13.30|9.00",
        "900|1,200",
        "26/03/05",
        "13-03-26 09:00|13-03-26 09:30",
        "03/04/2026|03/04/2026",
        "03/04/2026 09:00|03/04/2026 17:00",
        "01/02/2026|03/04/2026",
        "13/03/2026|03/14/2026",
        "March 5 09:00|March 6 09:00",
        "Thursday 09:00|Friday 09:00",
        "March 2026|April 2026",
        "09:00|2026-03-04 10:00",
    ],
)
def test_times_that_have_two_readings_are_kept_as_typed(tmp_path, times):
    run = timed(tmp_path, times.split("|"))
    assert [(e.time, e.day, e.data["time_as_typed"]) for e in run.events()] == [
        (None, None, time) for time in times.split("|")
    ]
    assert (run.manifest.clock, run.manifest.created) == ("none", None)
    assert "shown as typed" in run.manifest.source.understood.warnings[-1]


@pytest.mark.parametrize("times", ["00:00:05|00:00:45|00:12:10", "5s|45s|12m10s", "5|45.0|730"])
def test_a_stopwatch_is_no_time_of_day(tmp_path, times):
    run = timed(tmp_path, times.split("|"))
    assert run.manifest.clock == "elapsed"
    assert [(event.time, event.day) for event in run.events()] == [
        (5, None),
        (45, None),
        (730, None),
    ]


def test_a_time_that_cannot_be_read_is_kept_as_typed_among_the_others(tmp_path):
    events = timed(tmp_path, ["09:00", "after lunch", "15:00"]).events()
    assert [event.time or event.data["time_as_typed"] for event in events] == [
        *(9 * HOUR, "after lunch", 15 * HOUR)
    ]


def test_the_pages_and_the_search_show_the_time_as_typed(project, command, page):
    times = ["00:05", "00:45", "12:10"]
    timed(project, times)
    command("build")
    folder = project / "site" / "runs" / "log"
    page.goto(next((folder / "transcript").glob("*.html")).as_uri())
    assert [page.locator(f'#e{n} a[href="#e{n}"]').inner_text() for n in range(3)] == times
    page.goto((folder / "index.html").as_uri())
    overview = page.locator("main").inner_text()
    assert not [claim for claim in ("Day 1", "12 hours", "minutes long") if claim in overview]
    assert "12:10" in command("search", "Line", "--json").output
