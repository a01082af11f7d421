"""To-dos and the calendar."""

from terra_site.bundle import Kind
from terra_site.bundle.clock import moment
from terra_site.scenarios.town.world.state import HOUR
from terra_site.scenarios.town.world.toolbox import Act, Family, having, numbered, short

FAMILY = Family("To-dos and calendar")
MOST_ENTRIES, FARTHEST_HOURS = 10, 240


def hours_ahead(act: Act, hours: int) -> int:
    act.require(0 <= hours <= FARTHEST_HOURS, f"it must be 0 to {FARTHEST_HOURS} hours from now")
    return act.town.time + hours * HOUR


@FAMILY.tool()
def add_todo(act: Act, text: str) -> None:
    """Add to your to-dos. The first three are always before you."""
    act.add(act.who.todos, act.words(text), MOST_ENTRIES)
    act.wrote(text, "to-do", kind=Kind.PLANNED)


@FAMILY.tool(when=having("todos", "with a to-do"))
def complete_todo(act: Act, number: int) -> None:
    """Tick off a to-do."""
    act.did(f"ticks off {short(act.take(act.who.todos, number))}")


@FAMILY.tool()
def list_todos(act: Act) -> None:
    """Read all your to-dos."""
    act.answer("their to-dos", numbered(act.town, act.who.todos))


@FAMILY.tool()
def add_appointment(act: Act, text: str, number: int) -> None:
    """Be reminded of something, this number of hours from now."""
    act.add(act.who.appointments, (hours_ahead(act, number), act.words(text)), MOST_ENTRIES)
    act.wrote(text, "appointment", kind=Kind.PLANNED)


@FAMILY.tool(when=having("appointments", "with an appointment"))
def cancel_appointment(act: Act, number: int) -> None:
    """Strike an appointment from your calendar."""
    act.did(f"cancels {short(act.take(act.who.appointments, number)[1])}")


@FAMILY.tool()
def check_calendar(act: Act) -> None:
    """Read your appointments."""
    entries = (f"{moment(time, 'days')}: {text}" for time, text in act.who.appointments)
    act.answer("their calendar", numbered(act.town, entries))
