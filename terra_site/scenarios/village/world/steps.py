"""The village as the step loop drives it.

Within a step all speech comes first, then deeds, then leaving and falling asleep. So everyone who
was there when a villager decided to speak also hears it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from terra_site.bundle import Kind
from terra_site.bundle.events import SECONDS_PER_DAY, day_of
from terra_site.bundle.names import slug, unused
from terra_site.engine.protocols import Decision, Draft, Seat, Turn
from terra_site.engine.randomness import seeded
from terra_site.scenarios.common.conversations import Address
from terra_site.scenarios.common.interventions import (
    Say,
    arrivals_among,
    as_intervention,
    news_for,
    said_to,
)
from terra_site.scenarios.common.needs import Need
from terra_site.scenarios.village.events import VillageKind
from terra_site.scenarios.village.world import daytime, settings
from terra_site.scenarios.village.world.actions import ACTIONS, Go, Sleep, VillageAct
from terra_site.scenarios.village.world.daytime import COLD_SNAP, HOUR, weather_on
from terra_site.scenarios.village.world.rules import Stores, fall_sick, wear
from terra_site.scenarios.village.world.settings import ARMFUL, Persona
from terra_site.scenarios.village.world.state import Village, Villager
from terra_site.scenarios.village.world.view import facts_for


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


def check_interventions(village: Village) -> None:
    """Refuse one that names nobody who will have come to the village by then."""
    strangers_to_come(village)


def strangers_to_come(village: Village) -> list[str]:
    """The ids of the strangers that the config's interventions will bring."""
    return arrivals_among(village.config.interventions, village.people, "villager")


def intervene(village: Village, intervention: settings.VillageIntervention) -> Draft:
    draft = _EFFECTS[intervention.kind](village, intervention)
    return as_intervention(draft, intervention.kind)


def _cold_snap(village: Village, snap: settings.ColdSnap) -> Draft:
    village.cold_snap_until = max(village.cold_snap_until, village.time + int(snap.hours * HOUR))
    text = "A cold snap sets in, with driving snow. Away from a fire, it is cold enough to kill."
    return village.announce(Kind.INTERVENED, text)


def _failed_harvest(village: Village, blight: settings.FailedHarvest) -> Draft:
    ends = village.time + int(blight.days * SECONDS_PER_DAY)
    village.blight_until = max(village.blight_until, ends)
    for good in ("grain", "flour", "food"):
        village.store[good] *= 1 - blight.spoiled
    text = (
        f"Blight ruins the crops, and {blight.spoiled:.0%} of the stored food and grain with them."
    )
    return village.announce(Kind.INTERVENED, text)


def _sick_child(village: Village, fever: settings.SickChild) -> Draft:
    youngest = min(village.living, key=lambda villager: villager.persona.age)
    patient = _named(village, fever.agent) if fever.agent else youngest
    if not patient.alive:
        return Draft(kind=Kind.INTERVENED, text=f"{patient.name} was to fall sick, but has died.")
    fall_sick(village, patient, fever.severity)
    return _upon(village, patient, f"{patient.name} falls sick with a high fever.")


def _stranger(village: Village, arrival: settings.Stranger) -> Draft:
    commons = village.commons
    stranger = Villager(
        id=unused(slug(arrival.name), village.villagers),
        persona=Persona(name=arrival.name, age=arrival.age, job="stranger", about=arrival.about),
        home=commons.id,
        place=commons.id,
        hunger=Need(0.7),
        tiredness=Need(0.5),
        cold=Need(0.7),
    )
    village.settle(stranger, village.config.group_index(arrival))
    news = f"a stranger, {stranger.name}, has come to the village"
    village.news.add("stranger", stranger, news, village.time, village.witnesses(stranger))
    text = f"A stranger, {stranger.name}, stumbles in to {commons.name}, cold and hungry."
    return _upon(village, stranger, text)


def _planted_memory(village: Village, planted: settings.PlantedMemory) -> Draft:
    host = _named(village, planted.agent)
    return Draft(
        kind=Kind.INTERVENED,
        text=f"A memory is planted in {host.name}: “{planted.text}”",
        to=(host.id,),
        audience=(host.id,) if host.alive else (),
        data={"memory": planted.text},
    )


def _say(village: Village, say: Say) -> Draft:
    listener = _named(village, say.to)
    return said_to(listener, listener.alive, say, village.talk)


def _named(village: Village, name: str) -> Villager:
    id = village.people.find(name)
    assert id is not None, "check_interventions lets no unknown name through"
    return village.villagers[id]


def _upon(village: Village, villager: Villager, text: str) -> Draft:
    to, audience = (villager.id,), (villager.id, *village.witnesses(villager))
    return Draft(kind=Kind.INTERVENED, text=text, place=villager.place, to=to, audience=audience)


_EFFECTS: dict[str, Callable[[Village, Any], Draft]] = {
    "cold_snap": _cold_snap,
    "failed_harvest": _failed_harvest,
    "sick_child": _sick_child,
    "stranger": _stranger,
    "newcomer": _stranger,
    "news": lambda village, news: news_for(village.living, news),
    "say": _say,
    "planted_memory": _planted_memory,
}
