"""Routines: a few tools that take no arguments, done in one call."""

import re

from terra_site.minds.quoting import clipped
from terra_site.scenarios.town.world.toolbox import Act, Family, all_tools, having, is_walk, short

FAMILY = Family("Routines")
MOST_ROUTINES, MOST_STEPS = 5, 4
_PRACTISED = having("routines", "with a routine")


def _key(act: Act, title: str) -> str:
    return clipped(title.lower(), len(title.lower()) if act.town.config.edition > 1 else 40)


def _saved(act: Act, title: str) -> list[str]:
    act.require(_key(act, title) in act.who.routines, f"has no routine {short(title)}")
    return act.who.routines[_key(act, title)]


@FAMILY.tool("home")
def save_routine(act: Act, title: str, text: str) -> None:
    """Name a list of up to four tools that take no arguments, such as: go_home, recharge."""
    steps, tools = re.findall(r"\w+", text.lower()), all_tools()
    act.require(1 <= len(steps) <= MOST_STEPS, f"a routine has 1 to {MOST_STEPS} steps")
    for step in steps:
        plain = step in act.town.tool_names and not tools[step].action.model_fields
        act.require(plain, f"{short(step)} is no tool without arguments")
    act.require(len(act.who.routines) < MOST_ROUTINES, f"there is room for only {MOST_ROUTINES}")
    act.who.routines[act.label(title.lower(), 40)] = steps
    act.did(f"makes a routine of {', '.join(steps)}")


@FAMILY.tool(when=_PRACTISED)
def run_routine(act: Act, title: str) -> None:
    """Do all of a routine in this one call."""
    steps = _saved(act, title)
    act.did(f"goes through the routine {short(title)}")
    for step in steps:
        if act.postponed or (is_walk(step) and act.town.rules.routines_walk_last):
            act.postponed.append(step)
        else:
            all_tools()[step].use(act.sequel(act.who, step, act.call), {})


@FAMILY.tool(when=_PRACTISED)
def list_routines(act: Act) -> None:
    """Read your routines."""
    routines = act.who.routines.items()
    act.answer(
        "their routines", (f"{short(title)}: {', '.join(steps)}" for title, steps in routines)
    )


@FAMILY.tool("home", when=_PRACTISED)
def delete_routine(act: Act, title: str) -> None:
    """Drop a routine."""
    _saved(act, title)
    del act.who.routines[_key(act, title)]
    act.did(f"drops the routine {short(title)}")
