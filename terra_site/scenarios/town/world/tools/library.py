"""The library and its archive."""

from terra_site.scenarios.town.events import Medium
from terra_site.scenarios.town.world import posts
from terra_site.scenarios.town.world.toolbox import Act, Family, headline

FAMILY = Family("Library and archive")


@FAMILY.tool("library", "school")
def study(act: Act) -> None:
    """Restore your knowledge in full."""
    act.require(act.who.needs["knowledge"].level > 0, "has nothing left to learn just now")
    act.who.restore("knowledge", 1)
    act.did("studies", activity="read", seconds=3600)


@FAMILY.tool("school")
def teach(act: Act, person: str) -> None:
    """Bring someone here up to your own knowledge, and gain influence."""
    other = act.someone_here(person)
    gap = other.needs["knowledge"].level - act.who.needs["knowledge"].level
    act.require(gap > 0, f"{other.name} knows as much already")
    other.restore("knowledge", gap)
    act.who.restore("influence", 0.4)
    act.did(f"teaches {other.name}", to=other, seen_by=act.witnesses, importance=3)


@FAMILY.tool("library")
def publish_paper(act: Act, title: str, text: str) -> None:
    """Put a paper in the archive for good. A pitch can cite it."""
    posts.publish(act, Medium.PAPER, act.words(title, "title"), text)


@FAMILY.tool("library")
def search_archive(act: Act, text: str) -> None:
    """Find the papers that hold these words, or with no words, the latest."""
    papers, sought = act.town.open_items("paper"), text.lower().strip()
    found = (p for p in papers if sought in f"{p.title} {p.text}".lower())
    act.answer("the archive", (f"{headline(p)}, cited {len(p.backers)} times" for p in found))


@FAMILY.tool("library")
def read_paper(act: Act, item: str) -> None:
    """Read a paper. It restores knowledge."""
    posts.read(act, Medium.PAPER, item, knowledge=0.5)


@FAMILY.tool("library")
def cite_paper(act: Act, item: str) -> None:
    """Credit another's paper, which restores its author's influence."""
    paper = act.item("paper", item, own=False)
    act.require(act.who.id not in paper.backers, "has cited it already")
    paper.backers.append(act.who.id)
    paper.author.restore("influence", 0.4)
    act.did(f"cites {paper.id}", to=paper.author)
