"""What happens by itself in each step: needs grow, people sicken or die, work fills the store."""

from collections.abc import Iterator
from random import Random

from terra_site.bundle import Kind
from terra_site.engine.protocols import Draft
from terra_site.scenarios.common.needs import gauges
from terra_site.scenarios.village.events import VillageKind
from terra_site.scenarios.village.world.daytime import HOUR, STEP, is_dark
from terra_site.scenarios.village.world.settings import Good, Trade
from terra_site.scenarios.village.world.state import SUFFERING, Village, Villager, skilled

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


def wear(village: Village, random: Random) -> Iterator[Draft]:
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
    news = f"{villager.name} has fallen sick"
    village.news.add("sickness", villager, news, village.time, village.witnesses(villager))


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
        yield village.befall(villager, VillageKind.RECOVERED, text, notable=True)
    elif random.random() < risk and not villager.sick:
        fall_sick(village, villager, ONSET)
        text = f"{villager.name} falls sick."
        yield village.befall(villager, VillageKind.SICKENED, text, notable=True)


def _tire(village: Village, villager: Villager) -> list[Draft]:
    pace = {"sleep": -2, "rest": 0.5}.get(villager.activity, 1)
    villager.tiredness.change(pace * HOURS / village.rules.hours_to_collapse)
    if villager.tiredness.level < 1 or not villager.attentive:
        return []
    text = f"{villager.name} is overcome by tiredness, and falls asleep on the spot."
    asleep = villager.start("sleep", village.time, COLLAPSE)
    return [village.befall(villager, VillageKind.COLLAPSED, text, importance=4, **asleep)]


def _die(village: Village, villager: Villager) -> list[Draft]:
    for cause in ("hunger", "cold", "sickness"):
        if villager.needs[cause].seconds_at_worst > village.rules.hours_to_die * HOUR:
            where = "on the way to" if villager.activity == "walk" else "at"
            how = f"of {cause} {where} {village.map[villager.place].name}"
            data = {"cause": cause, "notable": True, "gauges": gauges(villager.needs)}
            death = village.befall(villager, Kind.DIED, f"{villager.name} dies {how}.", **data)
            villager.alive, villager.activity = False, "idle"
            news = f"{villager.name} has died {how}"
            village.news.add("death", villager, news, village.time, death.audience)
            return [death]
    return []


class Stores:
    def __init__(self, village: Village) -> None:
        self._village = village
        self.short: list[Good] = []

    def take_in_work(self) -> None:
        for villager in self._village.living:
            trade = self._village.map[villager.place].work
            if villager.activity == "work" and trade and not self._village.blighted(trade):
                self._make(villager, trade)

    def shortages(self) -> Iterator[Draft]:
        village = self._village
        for good, share in SHORT.items():
            count, heads = int(village.store[good]), len(village.living)
            if good in self.short and count >= 2 * share * heads:
                self.short.remove(good)
                text = f"The store has enough {good} again."
                yield village.announce(VillageKind.RESTOCKED, text, item=good, notable=True)
            elif good not in self.short and count < share * heads:
                self.short.append(good)
                text = f"The store is running out of {good}: {count} left, for {heads} people."
                yield village.announce(VillageKind.SHORTAGE, text, item=good, notable=True)

    def _make(self, villager: Villager, trade: Trade) -> None:
        rules, store = self._village.rules, self._village.store
        skill = 1 if skilled(villager.persona, trade) else rules.unskilled
        made = trade.per_hour * STEP / HOUR * rules.yields * skill * (1 - villager.sickness.level)
        if trade.uses:
            made = min(made, store[trade.uses])
            store[trade.uses] -= made
        if trade.makes:
            store[trade.makes] += made
