"""What a villager can know on a turn: the facts that its prompts are rendered from."""

from dataclasses import dataclass
from typing import Any

from terra_site.scenarios.common.conversations import Address
from terra_site.scenarios.village.world.daytime import part_of_day
from terra_site.scenarios.village.world.settings import ARMFUL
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
class Appearance:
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


def facts_for(village: Village, who: Villager, address: Address | None) -> dict[str, Any]:
    facts, company = village.common_facts(who, address), _most_noticeable(village, who, address)
    troubles = [name for name, need in who.needs.items() if need.level >= SUFFERING]
    names, heard = [other.name for other in company], facts["heard"]
    cue = [*troubles, *village.short, *names[:3], facts["here"].name, heard.words if heard else ""]
    return facts | {
        "persona": who.introduction,
        "me": _as_seen(who),
        "ties": who.ties,
        "home": village.map[who.home],
        "workplace": village.workplace(who.persona),
        "feels": {name: need.in_words(SCALES[name]) for name, need in who.needs.items()},
        "basket": {good: who.basket[good] for good in ARMFUL},
        "part_of_day": part_of_day(village.time),
        "weather": village.weather,
        "blight": village.time < village.blight_until,
        "map": village.map,
        "fire": _fire(village, who.place),
        "store": {good: int(count) for good, count in village.store.items()},
        "short": list(village.short),
        "heads": len(village.living),
        "news": _latest_news(village, who)[:MAX_NEWS],
        "company": [_as_seen(other) for other in company[:MAX_COMPANY]],
        "others": len(company[MAX_COMPANY:]),
        "present": names,
        "arguments": "`place`, `item` or `person`",
        "cue": " ".join(cue),
    }


def _latest_news(village: Village, who: Villager) -> list[KnownNews]:
    return [
        KnownNews(news.kind, news.about.name, village.map[news.about.place].name, news.text)
        for news in reversed(village.news)
        if who.id in news.known_to and news.about is not who and news.still_true
    ]


def _fire(village: Village, place: str) -> str | None:
    if not village.map[place].hearth:
        return None
    if not village.burning(place):
        return "out"
    return "burning well" if village.burning_well(place) else "burning low"


def _most_noticeable(village: Village, who: Villager, address: Address | None) -> list[Villager]:
    """Those present: first whoever spoke to them, then the needy, then their own people."""
    speaker, ties = address and address.speaker, who.ties
    return sorted(
        village.company(who),
        key=lambda other: (other.id != speaker, not _looks(other), other.name not in ties),
    )


def _as_seen(villager: Villager) -> Appearance:
    persona = villager.persona
    child = persona.age_band == "child"
    return Appearance(persona.name, persona.job, child, _DOING[villager.activity], _looks(villager))


def _looks(villager: Villager) -> list[str]:
    showing = [name for name in ("hunger", "cold") if villager.needs[name].level >= SUFFERING]
    showing += ["sickness"] if villager.sick else []
    return [villager.needs[name].in_words(SCALES[name]) for name in showing]
