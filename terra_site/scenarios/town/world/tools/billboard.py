"""The billboard: short public notices, read where they hang."""

from terra_site.scenarios.town.events import Medium
from terra_site.scenarios.town.world import posts
from terra_site.scenarios.town.world.toolbox import Act, Family, author_of

FAMILY = Family("Billboard")


@FAMILY.tool("billboard")
def post_notice(act: Act, text: str) -> None:
    """Pin up a public notice."""
    posts.publish(act, Medium.BILLBOARD, "", text, act.witnesses)


@FAMILY.tool("billboard")
def read_billboard(act: Act) -> None:
    """Read the latest notices."""
    found = (
        f"{n.id} by {n.author.name}, endorsed by {len(n.backers)}: "
        f"{act.town.quoted(n.text, 160)} {' '.join(n.replies[-1:])}"
        for n in act.town.open_items("notice")
    )
    act.answer("the billboard", found, most=5)


@FAMILY.tool("billboard", when=author_of("notice"))
def edit_notice(act: Act, item: str, text: str) -> None:
    """Reword a notice of yours."""
    posts.edit(act, Medium.BILLBOARD, item, text)


@FAMILY.tool("billboard", when=author_of("notice"))
def remove_notice(act: Act, item: str) -> None:
    """Take down a notice of yours."""
    posts.remove(act, Medium.BILLBOARD, item)


@FAMILY.tool("billboard")
def reply_to_notice(act: Act, item: str, text: str) -> None:
    """Write under a notice."""
    posts.reply(act, Medium.BILLBOARD, item, text)


@FAMILY.tool("billboard")
def endorse_notice(act: Act, item: str) -> None:
    """Put your name to another's notice, which restores its author's influence."""
    notice = act.item("notice", item, own=False)
    act.require(act.who.id not in notice.backers, "has endorsed it already")
    notice.backers.append(act.who.id)
    notice.author.restore("influence", 0.2)
    act.did(f"endorses {notice.id}", to=notice.author)
