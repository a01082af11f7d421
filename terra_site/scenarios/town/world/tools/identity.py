"""Name, personality and mood."""

import re

from terra_site.bundle import Kind
from terra_site.scenarios.town.world.toolbox import Act, Family, short

FAMILY = Family("Oneself")
_NAME = re.compile(r"[^\W\d_]{2,20}([ '-][^\W\d_]{1,20})?")


def free_name(act: Act, typed: str) -> str:
    name = typed.strip()
    act.require(_NAME.fullmatch(name), "a name is one or two words of letters")
    act.require(not act.town.directory.shares_a_word(name), f"the name {name} is taken")
    return name


@FAMILY.tool("registry")
def change_name(act: Act, title: str) -> None:
    """Take the title as your new name."""
    name = free_name(act, title)
    act.did(f"takes the name {name}", seen_by=act.town.living, notable=True)
    act.who.name = name
    act.town.directory.add(act.who.id, name)


@FAMILY.tool("registry", "home")
def change_personality(act: Act, text: str) -> None:
    """Replace the description of yourself that you are always shown."""
    act.who.personality = act.town.quoted(act.words(text), 500)
    act.wrote(text, "new personality", kind=Kind.THOUGHT, notable=True)


@FAMILY.tool()
def set_mood(act: Act, title: str) -> None:
    """Show a mood, which anyone with you can see."""
    act.who.mood = short(act.label(title, 30))
    act.did(f"looks {act.who.mood}")


@FAMILY.tool()
def end_turn(act: Act) -> None:
    """Do nothing more for now."""
    act.who.calls_left = 0
    act.did("does nothing more for now")
