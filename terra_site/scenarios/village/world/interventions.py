"""What the config does to the village from outside."""

from collections.abc import Callable
from typing import Any

from terra_site.bundle import Kind
from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.bundle.names import slug, unused
from terra_site.engine.protocols import Draft
from terra_site.scenarios.common.interventions import (
    Say,
    arrivals_among,
    as_intervention,
    news_for,
    said_to,
)
from terra_site.scenarios.common.needs import Need
from terra_site.scenarios.village.world import settings
from terra_site.scenarios.village.world.bodies import fall_sick
from terra_site.scenarios.village.world.daytime import HOUR
from terra_site.scenarios.village.world.personas import Persona
from terra_site.scenarios.village.world.state import Village
from terra_site.scenarios.village.world.villager import Villager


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
