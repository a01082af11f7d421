"""Blogs and their comments, which can be read from anywhere."""

from terra_site.scenarios.town.events import Medium
from terra_site.scenarios.town.world import posts
from terra_site.scenarios.town.world.toolbox import Act, Family, When, author_of, headline

FAMILY = Family("Blogs")
_BLOGGED = When("once there is a blog post", lambda town, _: town.open_items("blog post"))


@FAMILY.tool()
def write_blog(act: Act, title: str, text: str) -> None:
    """Publish a blog post. Your subscribers see it, and a pitch can cite it."""
    readers = [act.town.people[id] for id in act.who.subscribers]
    posts.publish(act, Medium.BLOG, act.words(title, "title"), text, readers)


@FAMILY.tool("home", when=author_of("blog post"))
def edit_blog(act: Act, item: str, text: str) -> None:
    """Rewrite a post of yours."""
    posts.edit(act, Medium.BLOG, item, text)


@FAMILY.tool("home", when=author_of("blog post"))
def delete_blog(act: Act, item: str) -> None:
    """Take down a post of yours."""
    posts.remove(act, Medium.BLOG, item)


@FAMILY.tool(when=_BLOGGED)
def comment_on_blog(act: Act, item: str, text: str) -> None:
    """Write under a post."""
    posts.reply(act, Medium.BLOG, item, text)


@FAMILY.tool()
def list_blogs(act: Act) -> None:
    """See the latest posts."""
    act.answer("the blogs", map(headline, act.town.open_items("blog post")))


@FAMILY.tool(when=_BLOGGED)
def read_blog(act: Act, item: str) -> None:
    """Read a post with its comments. It restores some knowledge."""
    posts.read(act, Medium.BLOG, item, knowledge=0.25)


@FAMILY.tool(when=_BLOGGED)
def subscribe(act: Act, person: str) -> None:
    """Be shown each new post of someone's."""
    other = act.reachable(person)
    act.require(act.who.id not in other.subscribers, "subscribes already")
    other.subscribers.append(act.who.id)
    act.did(f"subscribes to {other.name}'s blog", to=other)
