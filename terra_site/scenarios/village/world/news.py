"""News of a death, a sickness or a stranger. It travels from those who know to those they meet."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.engine.protocols import Draft
from terra_site.english import listed
from terra_site.scenarios.village.events import VillageKind
from terra_site.scenarios.village.world.villager import Villager

STAYS_NEWS = 2 * SECONDS_PER_DAY
_IMPORTANCE = {"death": 10, "sickness": 7, "stranger": 6}


@dataclass
class NewsItem:
    kind: str
    about: Villager
    text: str
    """A clause in the present perfect."""
    time: int
    known_to: set[str] = field(default_factory=set)


class VillageNews:
    """The news that is current, and who has heard each piece."""

    def __init__(self) -> None:
        self._current: list[NewsItem] = []

    def add(self, kind: str, about: Villager, text: str, time: int, seen_by: Iterable[str]) -> None:
        self._current.append(NewsItem(kind, about, text, time, {about.id, *seen_by}))

    def known_to(self, villager: Villager) -> list[NewsItem]:
        """What they have heard of others, the latest first."""
        known = (news for news in reversed(self._current) if villager.id in news.known_to)
        return [news for news in known if news.about is not villager and _holds(news)]

    def spread(self, living: Iterable[Villager], time: int) -> Iterator[Draft]:
        self._current = [
            news for news in self._current if time - news.time < STAYS_NEWS and _holds(news)
        ]
        gathered: defaultdict[str, list[Villager]] = defaultdict(list)
        for villager in living:
            if villager.attentive:
                gathered[villager.place].append(villager)
        for news in self._current:
            for place, present in gathered.items():
                yield from _tell(news, place, present)


def _holds(news: NewsItem) -> bool:
    if news.kind == "death":
        return True
    return news.about.alive and (news.about.sick or news.kind != "sickness")


def _tell(news: NewsItem, place: str, present: list[Villager]) -> Iterator[Draft]:
    unaware = [villager for villager in present if villager.id not in news.known_to]
    in_sight = news.about.place == place and news.about.activity != "walk"
    if unaware and (in_sight or len(unaware) < len(present)):
        news.known_to.update(villager.id for villager in unaware)
        verb = ("see" if in_sight else "hear") + ("s" if len(unaware) == 1 else "")
        yield Draft(
            kind=VillageKind.LEARNED,
            text=f"{listed([villager.name for villager in unaware])} {verb} that {news.text}.",
            place=place,
            audience=tuple(villager.id for villager in unaware),
            data={"memory": f"You learned that {news.text}.", "importance": _IMPORTANCE[news.kind]},
        )
