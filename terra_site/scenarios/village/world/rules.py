"""What happens by itself: needs grow, people sicken or die, work fills the store, news spreads."""

from collections import defaultdict
from collections.abc import Iterator
from random import Random

from terra_site.bundle import Kind
from terra_site.bundle.events import SECONDS_PER_DAY
from terra_site.engine.protocols import Draft
from terra_site.english import listed
from terra_site.scenarios.common.state import gauges
from terra_site.scenarios.village.events import VillageKind
from terra_site.scenarios.village.world.daytime import HOUR, STEP, is_dark
from terra_site.scenarios.village.world.settings import Good
from terra_site.scenarios.village.world.state import SUFFERING, NewsItem, Village, Villager, skilled

HOURS = STEP / HOUR

# What each adds to the chill of the weather.
NIGHT, SHELTER, BLANKET, EXERTION = 0.2, -0.3, -0.2, -0.3
COOLING_PER_HOUR, WARMING_PER_HOUR = 0.2, 0.6
WAKING_COLD = 0.8

FEVER = 48 * HOUR
ONSET = 0.25
WORSENING_PER_HOUR, MENDING_PER_HOUR, NURSING_PER_HOUR = 0.016, 0.02, 0.04
RISK_WHEN_COLD = 10

COLLAPSE = 8 * HOUR

# Less than this for each villager is a shortage, which ends at twice as much.
SHORT: dict[Good, float] = {"food": 1, "firewood": 0.2}

STAYS_NEWS = 2 * SECONDS_PER_DAY
_IMPORTANCE = {"death": 10, "sickness": 7, "stranger": 6}


def update_needs(village: Village, random: Random) -> Iterator[Draft]:
    living = village.living
    nursed = {(each.patient, each.place) for each in living if each.activity == "nurse"}
    for villager in living:
        villager.hunger.change(HOURS / village.rules.hours_to_starving, STEP)
        _chill(village, villager)
        yield from _sicken(village, villager, (villager.id, villager.place) in nursed, random)
        yield from _die(village, villager) or _tire(village, villager)


def fall_sick(village: Village, villager: Villager, severity: float) -> None:
    villager.sickness.change(max(0, severity - villager.sickness.level))
    villager.fever_until = village.time + FEVER
    village.add_news("sickness", villager, f"{villager.name} has fallen sick")


def _chill(village: Village, villager: Villager) -> None:
    before = villager.cold.level
    gap = _chill_felt(village, villager) - before
    change = min(COOLING_PER_HOUR * HOURS, max(-WARMING_PER_HOUR * HOURS, gap))
    villager.cold.change(change, STEP)
    if villager.activity == "sleep" and before < WAKING_COLD <= villager.cold.level:
        villager.busy_until = village.time


def _chill_felt(village: Village, villager: Villager) -> float:
    arrived = villager.activity != "walk"
    if arrived and village.burning(villager.place):
        return 0
    return (
        village.weather.chill
        + NIGHT * is_dark(village.time)
        + SHELTER * (arrived and village.map[villager.place].sheltered)
        + BLANKET * bool(villager.basket["blankets"])
        + EXERTION * (villager.activity in ("work", "walk"))
    )


def _sicken(village: Village, villager: Villager, nursed: bool, random: Random) -> Iterator[Draft]:
    feverish = village.time < villager.fever_until
    hourly = (WORSENING_PER_HOUR if feverish else -MENDING_PER_HOUR) - NURSING_PER_HOUR * nursed
    villager.sickness.change(hourly * HOURS, STEP)
    risk = village.rules.sickness_per_day * HOURS / 24
    risk *= RISK_WHEN_COLD if villager.cold.level >= SUFFERING else 1
    if villager.fever_until and not villager.sick:
        villager.fever_until = 0
        text = f"{villager.name} is well again."
        yield village.event_about(villager, VillageKind.RECOVERED, text, notable=True)
    elif random.random() < risk and not villager.sick:
        fall_sick(village, villager, ONSET)
        text = f"{villager.name} falls sick."
        yield village.event_about(villager, VillageKind.SICKENED, text, notable=True)


def _tire(village: Village, villager: Villager) -> list[Draft]:
    pace = {"sleep": -2, "rest": 0.5}.get(villager.activity, 1)
    villager.tiredness.change(pace * HOURS / village.rules.hours_to_collapse)
    if villager.tiredness.level < 1 or not villager.attentive:
        return []
    text = f"{villager.name} is overcome by tiredness, and falls asleep on the spot."
    asleep = villager.start("sleep", village.time, COLLAPSE)
    return [village.event_about(villager, VillageKind.COLLAPSED, text, importance=4, **asleep)]


def _die(village: Village, villager: Villager) -> list[Draft]:
    for cause in ("hunger", "cold", "sickness"):
        if villager.needs[cause].seconds_at_worst > village.rules.hours_to_die * HOUR:
            where = "on the way to" if villager.activity == "walk" else "at"
            how = f"of {cause} {where} {village.map[villager.place].name}"
            data = {"cause": cause, "notable": True, "gauges": gauges(villager.needs)}
            death = village.event_about(villager, Kind.DIED, f"{villager.name} dies {how}.", **data)
            village.add_news("death", villager, f"{villager.name} has died {how}")
            villager.alive, villager.activity = False, "idle"
            return [death]
    return []


def take_in_work(village: Village) -> None:
    """Add to the store what everyone at work has made in this step."""
    rules, store = village.rules, village.store
    for worker in village.living:
        trade = village.map[worker.place].work
        if worker.activity != "work" or not trade or village.blighted(trade):
            continue
        skill = 1 if skilled(worker.persona, trade) else rules.unskilled
        made = trade.per_hour * STEP / HOUR * rules.yields * skill * (1 - worker.sickness.level)
        if trade.uses:
            made = min(made, store[trade.uses])
            store[trade.uses] -= made
        if trade.makes:
            store[trade.makes] += made


def announce_shortages(village: Village) -> Iterator[Draft]:
    for good, share in SHORT.items():
        count, heads = int(village.store[good]), len(village.living)
        if good in village.short and count >= 2 * share * heads:
            village.short.remove(good)
            text = f"The store has enough {good} again."
            yield village.announce(VillageKind.RESTOCKED, text, item=good, notable=True)
        elif good not in village.short and count < share * heads:
            village.short.append(good)
            text = f"The store is running out of {good}: {count} left, for {heads} people."
            yield village.announce(VillageKind.SHORTAGE, text, item=good, notable=True)


def spread_news(village: Village) -> Iterator[Draft]:
    """News of a death, a sickness or a stranger travels from those who know to those they meet."""
    village.news = [n for n in village.news if village.time - n.time < STAYS_NEWS and n.still_true]
    gathered: defaultdict[str, list[Villager]] = defaultdict(list)
    for villager in village.living:
        if villager.attentive:
            gathered[villager.place].append(villager)
    for news in village.news:
        for place, present in gathered.items():
            yield from _tell(news, place, present)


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
