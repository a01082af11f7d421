"""What a villager can know on a turn: the facts that its prompts are rendered from."""

from dataclasses import dataclass
from typing import Any

from terra_site.bundle.clock import moment
from terra_site.scenarios.common.conversations import Address, Heard
from terra_site.scenarios.village.world.daytime import part_of_day
from terra_site.scenarios.village.world.settings import ARMFUL, Good
from terra_site.scenarios.village.world.state import SUFFERING, Village, Villager

MAX_COMPANY = 8
MAX_NEWS = 3

SCALES = {
    "hunger": ("well fed", "peckish", "hungry", "very hungry", "starving"),
    "tiredness": ("rested", "alert", "a little tired", "tired", "exhausted"),
    "cold": ("warm", "cool", "cold", "very cold", "freezing"),
    "sickness": ("in good health", "unwell", "sick", "very sick", "close to death"),
}
_DOING = {
    "work": "working",
    "eat": "eating",
    "sleep": "asleep",
    "rest": "resting",
    "nurse": "nursing",
    "talk": "talking",
    "walk": "on the way",
    "errand": "busy",
    "idle": "",
}


@dataclass(frozen=True)
class Person:
    """Someone as others see them."""

    name: str
    job: str
    child: bool
    doing: str
    looks: list[str]


@dataclass(frozen=True)
class KnownNews:
    """A piece of news as a villager's prompt gives it."""

    kind: str
    name: str
    place: str
    text: str


def facts_for(
    village: Village, who: Villager, address: Address | None, short: list[Good]
) -> dict[str, Any]:
    heard = Heard.of(address, village.people.names)
    company = _most_noticeable(village, who, address)
    facts = {
        **_oneself(village, who),
        **_surroundings(village, who),
        "company": [_as_seen(other) for other in company[:MAX_COMPANY]],
        "others": len(company[MAX_COMPANY:]),
        "present": [other.name for other in company],
        "heard": heard,
        "short": list(short),
        "arguments": "`place`, `item` or `person`",
    }
    names = [other.name for other in company[:3]]
    troubles = [name for name, need in who.needs.items() if need.level >= SUFFERING]
    cue = [*troubles, *short, *names, facts["here"].name, heard.words if heard else ""]
    return facts | {"cue": " ".join(cue)}


def _oneself(village: Village, who: Villager) -> dict[str, Any]:
    return {
        "persona": who.introduction,
        "me": _as_seen(who),
        "ties": village.ties(who.persona),
        "home": village.map[who.home],
        "workplace": village.workplace(who.persona),
        "feels": {name: need.in_words(SCALES[name]) for name, need in who.needs.items()},
        "basket": {good: who.basket[good] for good in ARMFUL},
    }


def _surroundings(village: Village, who: Villager) -> dict[str, Any]:
    return {
        "time": village.time,
        "moment": moment(village.time, "days"),
        "part_of_day": part_of_day(village.time),
        "weather": village.weather,
        "blight": village.time < village.blight_until,
        "map": village.map,
        "here": village.map[who.place],
        "fire": _fire(village, who.place),
        "store": {good: int(count) for good, count in village.store.items()},
        "heads": len(village.living),
        "news": [
            KnownNews(news.kind, news.about.name, village.map[news.about.place].name, news.text)
            for news in village.news.known_to(who)[:MAX_NEWS]
        ],
    }


def _fire(village: Village, place: str) -> str | None:
    if not village.map[place].hearth:
        return None
    if not village.burning(place):
        return "out"
    return "burning well" if village.burning_well(place) else "burning low"


def _most_noticeable(village: Village, who: Villager, address: Address | None) -> list[Villager]:
    """Those present: first whoever spoke to them, then the needy, then their own people."""
    speaker, ties = address and address.speaker, village.ties(who.persona)
    return sorted(
        village.company(who),
        key=lambda other: (other.id != speaker, not _looks(other), other.name not in ties),
    )


def _as_seen(villager: Villager) -> Person:
    persona = villager.persona
    child = persona.age_band == "child"
    return Person(persona.name, persona.job, child, _DOING[villager.activity], _looks(villager))


def _looks(villager: Villager) -> list[str]:
    showing = [name for name in ("hunger", "cold") if villager.needs[name].level >= SUFFERING]
    showing += ["sickness"] if villager.sick else []
    return [villager.needs[name].in_words(SCALES[name]) for name in showing]
