"""What the billboard, the blogs and the archive have in common."""

from collections.abc import Iterable

from terra_site.scenarios.town.events import Medium
from terra_site.scenarios.town.world.state import Citizen
from terra_site.scenarios.town.world.toolbox import Act, headline

_SORTS = {Medium.BILLBOARD: "notice", Medium.BLOG: "blog post", Medium.PAPER: "paper"}


def publish(
    act: Act, medium: Medium, title: str, text: str, readers: Iterable[Citizen] = ()
) -> None:
    id = act.create(_SORTS[medium], title=title, text=act.words(text))
    act.wrote(text, medium, seen_by=readers, post=id, title=title)


def edit(act: Act, medium: Medium, item: str, text: str) -> None:
    post = act.item(_SORTS[medium], item, own=True)
    post.text = act.words(text)
    act.wrote(text, medium, replaces=post.id, title=post.title)


def remove(act: Act, medium: Medium, item: str) -> None:
    post = act.item(_SORTS[medium], item, own=True)
    post.open = False
    act.did(f"takes down {post.id}", removes=post.id)


def reply(act: Act, medium: Medium, item: str, text: str) -> None:
    post = act.item(_SORTS[medium], item)
    post.replies.append(f"{act.who.name}: {act.town.quoted(act.words(text), 150)}")
    act.wrote(text, medium, to=None if post.author is act.who else post.author, reply_to=post.id)


def read(act: Act, medium: Medium, item: str, knowledge: float) -> None:
    post = act.item(_SORTS[medium], item)
    act.who.restore("knowledge", knowledge)
    act.answer(
        post.id,
        [f"{headline(post)} {act.town.quoted(post.text, 700)} {' '.join(post.replies[-4:])}"],
    )
