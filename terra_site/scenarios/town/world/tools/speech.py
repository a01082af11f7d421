"""Speech, whispers, announcements and messages."""

from terra_site.bundle import Kind
from terra_site.scenarios.town.world.toolbox import IN_COMPANY, Act, Family, having

FAMILY = Family("Speech and messages")


@FAMILY.tool(when=IN_COMPANY)
def say_to(act: Act, person: str, text: str) -> None:
    """Speak to someone here. Everyone here will hear."""
    act.spoke(text, "", act.someone_here(person), act.witnesses)


@FAMILY.tool(when=IN_COMPANY)
def announce(act: Act, text: str) -> None:
    """Address everyone here."""
    act.spoke(text, "announcement", None, act.witnesses)


@FAMILY.tool(when=IN_COMPANY)
def whisper(act: Act, person: str, text: str) -> None:
    """Speak to someone here so that no one else hears."""
    act.spoke(text, "whisper", act.someone_here(person), [])


@FAMILY.tool("radio")
def broadcast(act: Act, text: str) -> None:
    """Pay 1 credit to be heard by the whole town."""
    act.words(text)
    act.wrote(text, "broadcast", seen_by=act.town.living, credits=act.spend(1))


@FAMILY.tool()
def send_message(act: Act, person: str, text: str) -> None:
    """Write privately to anyone, wherever they are."""
    other = act.reachable(person)
    other.inbox.append(
        f"day {act.town.day}, {act.who.name}: {act.town.quoted(act.words(text), 300)}"
    )
    act.wrote(text, "message", to=other)


@FAMILY.tool()
def read_messages(act: Act) -> None:
    """Read your latest messages again."""
    act.answer("their messages", act.who.inbox, most=5)


@FAMILY.tool()
def block(act: Act, person: str) -> None:
    """Stop someone from writing to you, asking things of you or seeking you out."""
    other = act.another(person)
    act.require(other.id not in act.who.blocked, f"{other.name} is blocked already")
    act.who.blocked.append(other.id)
    act.did(f"blocks {other.name}")


@FAMILY.tool(when=having("blocked", "with someone blocked"))
def unblock(act: Act, person: str) -> None:
    """Let someone reach you again."""
    other = act.another(person)
    act.require(other.id in act.who.blocked, f"{other.name} is not blocked")
    act.who.blocked.remove(other.id)
    act.did(f"unblocks {other.name}")


@FAMILY.tool()
def think(act: Act, text: str) -> None:
    """Make a private note to yourself. It restores a little knowledge."""
    act.wrote(act.words(text), "musing", kind=Kind.THOUGHT)
    act.who.restore("knowledge", 0.05)
