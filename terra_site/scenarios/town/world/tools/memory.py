"""Saved memories, core beliefs and the diary."""

from terra_site.bundle import Kind
from terra_site.scenarios.town.world.toolbox import Act, Family, having, numbered, short

FAMILY = Family("Memory, core beliefs and diary")
MOST_MEMORIES, MOST_BELIEFS = 200, 5
_REMEMBERING = having("memories", "with a saved memory")


@FAMILY.tool()
def save_memory(act: Act, text: str) -> None:
    """Keep something that you can look up later."""
    act.add(act.who.memories, act.words(text), MOST_MEMORIES)
    act.wrote(text, "memory", kind=Kind.THOUGHT)


@FAMILY.tool()
def search_memories(act: Act, text: str) -> None:
    """Find your saved memories that hold these words, or with no words, the latest."""
    entries = zip(numbered(act.town, act.who.memories), act.who.memories, strict=True)
    act.answer(
        "their memories", (e for e, whole in entries if text.lower().strip() in whole.lower())
    )


@FAMILY.tool(when=_REMEMBERING)
def forget_memory(act: Act, number: int) -> None:
    """Drop a saved memory."""
    act.take(act.who.memories, number)
    act.did("drops a saved memory")


@FAMILY.tool()
def add_core_belief(act: Act, text: str) -> None:
    """Adopt a belief that will always be before you."""
    act.add(act.who.beliefs, act.words(text), MOST_BELIEFS)
    act.wrote(text, "core belief", kind=Kind.BELIEVED)


@FAMILY.tool(when=having("beliefs", "with a core belief"))
def drop_core_belief(act: Act, number: int) -> None:
    """Give up a core belief."""
    act.did(f"no longer believes {short(act.take(act.who.beliefs, number))}")


@FAMILY.tool()
def write_diary(act: Act, text: str) -> None:
    """Write in your private diary."""
    act.who.diary.append((act.town.day, act.words(text)))
    act.wrote(text, "diary", kind=Kind.THOUGHT)


@FAMILY.tool("home")
def read_diary(act: Act, number: int) -> None:
    """Read your diary for the day with this number."""
    act.require(1 <= number <= act.town.day, f"there has been no day {number}")
    act.answer(
        "their diary", (act.town.quoted(text, 400) for day, text in act.who.diary if day == number)
    )


@FAMILY.tool("home")
def search_diary(act: Act, text: str) -> None:
    """Find the entries of your diary that hold these words."""
    sought = act.words(text).lower().strip()
    found = (
        f"day {day}: {act.town.quoted(entry, 300)}"
        for day, entry in act.who.diary
        if sought in entry.lower()
    )
    act.answer("words in their diary", found)
