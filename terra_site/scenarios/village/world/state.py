"""The state of the village: its people, its store, and the news that is going round."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.engine.protocols import Draft, Seat
from terra_site.english import listed
from terra_site.minds.prompts import Prompts
from terra_site.scenarios.common.conversations import Conversations
from terra_site.scenarios.common.naming import Directory
from terra_site.scenarios.common.needs import Need, gauges
from terra_site.scenarios.common.personas import names_in_ties, ties_among
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.village.events import VillageKind
from terra_site.scenarios.village.world.daytime import COLD_SNAP, DAWN, HOUR, Weather, weather_on
from terra_site.scenarios.village.world.settings import (
    STORE_PER_HEAD,
    Good,
    Ground,
    Persona,
    Trade,
    VillageConfig,
)

# From these levels on, a need shows to others.
SICK = 0.2
SUFFERING = 0.6

STAYS_NEWS = 2 * SECONDS_PER_DAY
_IMPORTANCE = {"death": 10, "sickness": 7, "stranger": 6}


@dataclass(kw_only=True)
class Villager:
    id: str
    persona: Persona
    home: str
    place: str
    """Where they are, or are walking to."""
    introduction: str = ""
    """The persona as prompts give it."""
    basket: Counter[Good] = field(default_factory=Counter)
    hunger: Need = field(default_factory=Need)
    tiredness: Need = field(default_factory=Need)
    cold: Need = field(default_factory=Need)
    sickness: Need = field(default_factory=Need)
    fever_until: int = 0
    activity: str = "idle"
    busy_until: int = 0
    patient: str | None = None
    """Whom they nurse, while that is their activity."""
    alive: bool = True

    @property
    def name(self) -> str:
        return self.persona.name

    @property
    def needs(self) -> dict[str, Need]:
        return {
            "hunger": self.hunger,
            "tiredness": self.tiredness,
            "cold": self.cold,
            "sickness": self.sickness,
        }

    @property
    def sick(self) -> bool:
        return self.sickness.level >= SICK

    @property
    def attentive(self) -> bool:
        """Whether the villager is able to see, hear and be spoken to."""
        return self.alive and self.activity not in ("sleep", "walk")

    def start(self, activity: str, now: int, seconds: int) -> dict[str, object]:
        """Take up an activity. Returns what an event's `data` says of it."""
        self.activity, self.busy_until = activity, now + seconds
        return {"activity": activity, "seconds": seconds, "gauges": gauges(self.needs)}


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


class Village:
    def __init__(
        self, config: VillageConfig, map: Map[Ground], prompts: Prompts, founders: list[Persona]
    ) -> None:
        self._prompts = prompts
        self._founders = names_in_ties(founders)
        self.config = config
        self.rules = config.rules
        self.map = map
        self.time = DAWN
        self.seats: list[Seat] = []
        self.villagers: dict[str, Villager] = {}
        self.people = Directory(config.edition)
        self.news = VillageNews()
        self.talk = Conversations()
        heads = config.population * self.rules.starting_store
        self.store: dict[Good, float] = {
            good: float(round(share * heads)) for good, share in STORE_PER_HEAD.items()
        }
        grounds = map.locations.values()
        self.storehouse = next(ground for ground in grounds if ground.store)
        self.commons = next((ground for ground in grounds if ground.commons), self.storehouse)
        self.fire_until: defaultdict[str, int] = defaultdict(int)
        self.ordinary_weather = weather_on(1, config.seed)
        self.cold_snap_until = 0
        self.blight_until = 0

    @property
    def weather(self) -> Weather:
        return COLD_SNAP if self.time < self.cold_snap_until else self.ordinary_weather

    @property
    def living(self) -> list[Villager]:
        return [villager for villager in self.villagers.values() if villager.alive]

    def settle(self, villager: Villager, group: int) -> None:
        persona = villager.persona
        traits: dict[str, Any] = {"home": villager.home, "job": persona.job, "age": persona.age}
        text = self._introduction(villager)
        self.seats.append(
            Seat(id=villager.id, name=persona.name, group=group, persona=text, traits=traits)
        )
        villager.introduction = text
        self.villagers[villager.id] = villager
        self.people.add(villager.id, persona.name, has_lookalike=persona.has_lookalike)

    def workplace(self, persona: Persona) -> Ground | None:
        grounds = self.map.locations.values()
        return next((each for each in grounds if each.work and skilled(persona, each.work)), None)

    def burning(self, place: str) -> bool:
        return self.time < self.fire_until[place]

    def burning_well(self, place: str) -> bool:
        return self.fire_until[place] - self.time > self.rules.fire_hours * HOUR * 0.8

    def blighted(self, trade: Trade) -> bool:
        return trade.crop and self.time < self.blight_until

    def company(self, villager: Villager) -> list[Villager]:
        """The others who are in the same place, awake or not."""
        return [
            other
            for other in self.living
            if other.place == villager.place and other.activity != "walk" and other is not villager
        ]

    def witnesses(self, villager: Villager) -> tuple[str, ...]:
        if villager.activity == "walk":
            return ()
        return tuple(other.id for other in self.company(villager) if other.attentive)

    def befall(self, villager: Villager, kind: str, text: str, **data: Any) -> Draft:
        """Something that happens to a villager, in sight of those present."""
        audience = self.witnesses(villager)
        return Draft(
            kind=kind,
            text=text,
            actor=villager.id,
            place=villager.place,
            audience=audience,
            data=data,
        )

    def announce(self, kind: str, text: str, /, **data: Any) -> Draft:
        """Something that everyone awake notices."""
        awake = tuple(each.id for each in self.living if each.activity != "sleep")
        return Draft(kind=kind, text=text, audience=awake, data=data)

    def ties(self, persona: Persona) -> dict[str, str]:
        """A persona's ties by name, less those to personas who are not in this village."""
        return ties_among(persona, self._founders)

    def _introduction(self, villager: Villager) -> str:
        persona = villager.persona
        facts = {"home": self.map[villager.home], "workplace": self.workplace(persona)}
        return self._prompts.render(
            "persona", {**dict(persona), **facts, "ties": self.ties(persona)}
        )


def skilled(persona: Persona, trade: Trade) -> bool:
    return persona.job.casefold() == trade.job.casefold()
