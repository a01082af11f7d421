"""The state of the village: its people, its store, and the news that is going round."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from terra_site.bundle.names import unused
from terra_site.engine.protocols import Draft
from terra_site.minds.prompts import Prompts
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.common.state import BaseState, Need, Person, gauges
from terra_site.scenarios.village.world.daytime import COLD_SNAP, DAWN, HOUR, Weather, weather_on
from terra_site.scenarios.village.world.settings import (
    STORE_PER_HEAD,
    Good,
    Persona,
    Site,
    Trade,
    VillageConfig,
)

# From these levels on, a need shows to others.
SICK = 0.2
SUFFERING = 0.6


@dataclass(kw_only=True, eq=False)
class Villager(Person):
    persona: Persona
    home: str
    ties: dict[str, str]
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
    known_to: set[str]

    @property
    def still_true(self) -> bool:
        if self.kind == "death":
            return True
        return self.about.alive and (self.about.sick or self.kind != "sickness")


class Village(BaseState[Villager, Site]):
    noun = "villager"
    config: VillageConfig

    def __init__(self, config: VillageConfig, map: Map[Site], prompts: Prompts) -> None:
        super().__init__(config, map, DAWN)
        self._prompts, self.rules = prompts, config.rules
        self.news: list[NewsItem] = []
        self.short: list[Good] = []
        """The goods that the store is running out of."""
        heads = config.population * self.rules.starting_store
        self.store: dict[Good, float] = {
            good: float(round(share * heads)) for good, share in STORE_PER_HEAD.items()
        }
        sites = map.locations.values()
        self.storehouse = next(site for site in sites if site.store)
        self.commons = next((site for site in sites if site.commons), self.storehouse)
        self.fire_until: defaultdict[str, int] = defaultdict(int)
        self.ordinary_weather = weather_on(1, config.seed)
        self.cold_snap_until = 0
        self.blight_until = 0

    @property
    def weather(self) -> Weather:
        return COLD_SNAP if self.time < self.cold_snap_until else self.ordinary_weather

    def settle(self, persona: Persona, home: str, group: int, ties: dict[str, str]) -> Villager:
        id, workplace = unused(persona.id, self.people), self.workplace(persona)
        who = Villager(id=id, name=persona.name, place=home, persona=persona, home=home, ties=ties)
        facts = {**dict(persona), "home": self.map[home], "workplace": workplace, "ties": ties}
        who.introduction = self._prompts.render("persona", facts)
        self.add(who, persona.has_lookalike)
        self.seat(who, group, who.introduction, home=home, job=persona.job, age=persona.age)
        return who

    def workplace(self, persona: Persona) -> Site | None:
        sites = self.map.locations.values()
        return next((each for each in sites if each.work and skilled(persona, each.work)), None)

    def burning(self, place: str) -> bool:
        return self.time < self.fire_until[place]

    def burning_well(self, place: str) -> bool:
        return self.fire_until[place] - self.time > self.rules.fire_hours * HOUR * 0.8

    def blighted(self, trade: Trade) -> bool:
        return trade.crop and self.time < self.blight_until

    def company(self, who: Villager) -> list[Villager]:
        """The others who have arrived in the same place, awake or not."""
        return [other for other in super().company(who) if other.activity != "walk"]

    def witnesses(self, villager: Villager) -> tuple[str, ...]:
        if villager.activity == "walk":
            return ()
        return tuple(other.id for other in self.company(villager) if other.attentive)

    def event_about(self, who: Villager, kind: str, text: str, **data: Any) -> Draft:
        """Something that happens to a villager, in sight of those present."""
        seen = self.witnesses(who)
        return Draft(kind=kind, text=text, actor=who.id, place=who.place, audience=seen, data=data)

    def add_news(self, kind: str, about: Villager, text: str) -> None:
        """Start a piece of news, which at first only those present know."""
        known_to = {about.id, *self.witnesses(about)}
        self.news.append(NewsItem(kind, about, text, self.time, known_to))

    def announce(self, kind: str, text: str, /, **data: Any) -> Draft:
        """Something that everyone awake notices."""
        awake = tuple(each.id for each in self.living if each.activity != "sleep")
        return Draft(kind=kind, text=text, audience=awake, data=data)


def skilled(persona: Persona, trade: Trade) -> bool:
    return persona.job.casefold() == trade.job.casefold()
