"""All that there is to know of the village at one moment."""

from collections import defaultdict
from typing import Any

from terra_site.engine.protocols import Draft, Seat
from terra_site.minds.prompts import Prompts
from terra_site.scenarios.common.conversations import Conversations
from terra_site.scenarios.common.naming import Directory
from terra_site.scenarios.common.personas import names_in_ties, ties_among
from terra_site.scenarios.common.places import Map
from terra_site.scenarios.village.world.daytime import DAWN, HOUR
from terra_site.scenarios.village.world.grounds import STORE_PER_HEAD, Good, Ground, Trade
from terra_site.scenarios.village.world.news import VillageNews
from terra_site.scenarios.village.world.personas import Persona
from terra_site.scenarios.village.world.settings import VillageConfig
from terra_site.scenarios.village.world.villager import Villager
from terra_site.scenarios.village.world.weather import COLD_SNAP, Weather, weather_on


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
    def tidings(self) -> VillageNews:
        """Another name for `news`, which released programs use."""
        return self.news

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
