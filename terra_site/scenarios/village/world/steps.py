"""The village as the step loop drives it.

Within a step all speech comes first, then deeds, then leaving and falling asleep. So everyone who
was there when a villager decided to speak also hears it.
"""

from collections.abc import Iterator, Sequence

from terra_site.bundle.events import day_of
from terra_site.engine.protocols import Decision, Draft, Seat, Turn
from terra_site.engine.randomness import seeded
from terra_site.scenarios.common.conversations import Address
from terra_site.scenarios.village.events import VillageKind
from terra_site.scenarios.village.world import daytime
from terra_site.scenarios.village.world.actions import ACTIONS, Go, Sleep
from terra_site.scenarios.village.world.bodies import wear
from terra_site.scenarios.village.world.deeds import VillageAct
from terra_site.scenarios.village.world.grounds import ARMFUL
from terra_site.scenarios.village.world.interventions import intervene
from terra_site.scenarios.village.world.state import Village
from terra_site.scenarios.village.world.stores import Stores
from terra_site.scenarios.village.world.view import facts_for
from terra_site.scenarios.village.world.villager import Villager
from terra_site.scenarios.village.world.weather import COLD_SNAP, weather_on


class VillageWorld:
    def __init__(self, village: Village) -> None:
        self.village = village
        self._stores = Stores(village)
        self._talk = village.talk
        self._acts: list[VillageAct] = []
        self._steps_done = 0
        names = [ground.name for ground in village.map.locations.values()]
        self._options: dict[str, Sequence[str]] = {"place": ["home", *names], "item": list(ARMFUL)}

    @property
    def seats(self) -> Sequence[Seat]:
        return self.village.seats

    @property
    def time(self) -> int:
        return self.village.time

    @property
    def finished(self) -> bool:
        ended = self._steps_done == daytime.steps_in(self.village.config.days)
        return ended or not self.village.living

    def begin(self, step: int) -> Iterator[Draft]:
        village, was_snowing = self.village, self.village.weather == COLD_SNAP
        village.time = daytime.time_of(step)
        for villager in village.living:
            if villager.busy_until <= village.time:
                villager.activity = "idle"
        if daytime.until_dawn(village.time) == 0:
            yield self._dawn(step)
        if was_snowing and village.weather != COLD_SNAP:
            text = "The snow stops, and the cold snap is over."
            yield village.announce(VillageKind.THAWED, text, notable=True)
        for intervention in village.config.interventions:
            if intervention.step == step:
                yield intervene(village, intervention)
        yield from village.news.spread(village.living, village.time)

    def turns(self, step: int) -> list[Turn]:
        due = (
            villager.id
            for villager in self.village.living
            if villager.busy_until <= self.time or self._talk.waiting(villager.id)
        )
        speakers = (self.village.villagers[agent] for agent in self._talk.with_the_floor(due))
        return [self._turn(step, who, self._talk.take_address(who.id)) for who in speakers]

    def resolve(self, step: int, decision: Decision) -> Iterator[Draft]:
        who = self.village.villagers[decision.turn.agent]
        if decision.words:
            speaking = VillageAct(self.village, who, decision)
            yield from speaking.speech(step, decision, self._talk, self.village.witnesses(who))
        act = VillageAct(self.village, who, decision)
        if decision.action is None:
            act.pause()
        else:
            self._acts.append(act)

    def advance(self, step: int) -> Iterator[Draft]:
        village, acts, self._acts = self.village, self._acts, []
        for act in sorted(acts, key=lambda act: isinstance(act.decision.action, Go | Sleep)):
            yield from act.carry_out()
        self._stores.take_in_work()
        yield from wear(village, seeded(village.config.seed, "sickness", step))
        yield from self._stores.shortages()
        for villager in village.villagers.values():
            if not villager.attentive:
                self._talk.take_address(villager.id)
        self._steps_done = step + 1

    def _dawn(self, step: int) -> Draft:
        village, day, yesterday = self.village, day_of(self.time), self.village.weather
        village.ordinary_weather = weather_on(day, village.config.seed)
        village.store["food"] *= 1 - village.rules.spoilage if step else 1
        store = {good: int(count) for good, count in village.store.items()}
        text = (
            f"Day {day} dawns {village.weather.description}. The store holds {store['food']} "
            f"meals and {store['firewood']} loads of firewood."
        )
        turned = step == 0 or village.weather != yesterday
        data = {"weather": village.weather.name, "store": store, "notable": turned}
        return village.announce(VillageKind.DAWNED, text, importance=2, **data)

    def situation(self, agent: str) -> Turn:
        return self._turn(self._steps_done, self.village.villagers[agent], None)

    def _turn(self, step: int, who: Villager, address: Address | None) -> Turn:
        facts = facts_for(self.village, who, address, self._stores.short)
        facts["scene"] = self._talk.scene(who.place, step)
        return Turn(
            agent=who.id, place=who.place, facts=facts, actions=ACTIONS, options=self._options
        )
