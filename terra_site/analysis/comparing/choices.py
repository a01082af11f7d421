"""What each model chooses: how its deeds, and the amounts that it names, are distributed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from terra_site.analysis.comparing.rates import Count
from terra_site.analysis.run import Run
from terra_site.analysis.social.pledges import amount_of, figure
from terra_site.bundle import Event, Kind

MOST_OPTIONS = 7
"""More deeds than this are cut to the commonest, and more amounts are put in ranges."""
RANGES = 5
MOST_DEEDS_WITH_AMOUNTS = 4
OTHERS = "all others"


class Chosen(NamedTuple):
    """A choice that one model made in one run, and how often."""

    model: str
    deed: str
    """Empty where the log has no word for it."""
    amount: float | None
    times: int


class Distribution(NamedTuple):
    deed: str | None
    """The deed whose amounts these are, which may have no name. None for the deeds themselves."""
    options: list[str]
    by_model: dict[str, Counter[str]]
    """Those that most favour the commonest option come first."""
    runs: dict[str, list[str]]
    """By model, the runs in which it chose."""

    @property
    def overall(self) -> Counter[str]:
        return sum(self.by_model.values(), Counter())


def choices_in(run: Run) -> list[Chosen]:
    found = Counter((model, deed_of(event), amount_of(event)) for model, event in _acts(run))
    return [Chosen(*choice, times) for choice, times in found.items()]


def matches_in(run: Run) -> dict[str, Count]:
    """By model, how often its amount was another's too, in scenes where several chose one each."""
    scenes = defaultdict(list)
    for model, event in _acts(run):
        if event.scene and (amount := amount_of(event)) is not None:
            scenes[event.day, event.scene, deed_of(event)].append((event.actor, model, amount))
    times, chances = Counter[str](), Counter[str]()
    for acts in scenes.values():
        amounts = Counter(amount for _, _, amount in acts)
        if len({actor for actor, _, _ in acts}) == len(acts) > 1:
            chances.update(model for _, model, _ in acts)
            times.update(model for _, model, amount in acts if amounts[amount] > 1)
    return {model: Count(times[model], count) for model, count in chances.items()}


def _acts(run: Run) -> Iterator[tuple[str, Event]]:
    for event in run.of_kind(Kind.ACTED):
        if (player := run.player_of(event)) and not event.data.get("unchosen"):
            yield player.model_label, event


def deed_of(event: Event) -> str:
    """Empty where the log has no word for it."""
    return str(event.data.get("deed") or event.data.get("tool") or event.data.get("activity") or "")


def distributions(by_run: Mapping[str, Sequence[Chosen]]) -> list[Distribution]:
    """That of the deeds, and those of the amounts of each. One with a single option is left out."""
    deeds, amounts = Counter[str](), defaultdict[str, Counter[float]](Counter)
    for each in (each for own in by_run.values() for each in own):
        if each.deed:
            deeds[each.deed] += each.times
        if each.amount is not None:
            amounts[each.deed][each.amount] += each.times
    found = [_of_deeds(by_run, deeds)]
    commonest = sorted(amounts, key=lambda deed: (-amounts[deed].total(), deed))
    found += [_of_amounts(by_run, d, amounts[d]) for d in commonest[:MOST_DEEDS_WITH_AMOUNTS]]
    return [each for each in found if len(each.options) > 1]


def _of_deeds(by_run: Mapping[str, Sequence[Chosen]], deeds: Counter[str]) -> Distribution:
    kept = [deed for deed, _ in deeds.most_common(MOST_OPTIONS)]
    names = {deed: deed if deed in kept else OTHERS for deed, _ in deeds.most_common()}
    return _tallied(by_run, None, list(names.values()), lambda each: names.get(each.deed))


def _of_amounts(
    by_run: Mapping[str, Sequence[Chosen]], deed: str, amounts: Counter[float]
) -> Distribution:
    names: dict[float | None, str] = {}
    for own in _ranges(amounts):
        ends = dict.fromkeys((figure(own[0]), figure(own[-1])))
        names |= dict.fromkeys(own, " to ".join(ends))
    options = list(names.values())
    return _tallied(
        by_run, deed, options, lambda c: names.get(c.amount) if c.deed == deed else None
    )


def _ranges(amounts: Counter[float]) -> list[list[float]]:
    """Each amount alone or, if they are many, in ranges that were chosen about equally often."""
    values = sorted(amounts)
    if len(values) <= MOST_OPTIONS:
        return [[value] for value in values]
    reached = np.cumsum([amounts[value] for value in values])
    at = np.searchsorted(reached, reached[-1] * np.arange(1, RANGES) / RANGES).tolist()
    # An amount that fills a range by itself stands alone.
    alone = [place for place in at if amounts[values[place]] * RANGES >= reached[-1]]
    cuts = sorted({0, *alone, *(place + 1 for place in at), len(values)})
    return [values[start:end] for start, end in pairwise(cuts)]


def _tallied(
    by_run: Mapping[str, Sequence[Chosen]],
    deed: str | None,
    options: Sequence[str],
    option_of: Callable[[Chosen], str | None],
) -> Distribution:
    counts, overall = defaultdict[str, Counter[str]](Counter), Counter[str]()
    runs = defaultdict[str, dict[str, None]](dict)
    for run, own in by_run.items():
        for each in own:
            if option := option_of(each):
                counts[each.model][option] += each.times
                overall[option] += each.times
                runs[each.model][run] = None
    commonest = max(overall, key=overall.__getitem__, default="")
    order = sorted(counts, key=lambda m: (-counts[m][commonest] / counts[m].total(), m))
    by_model = {model: counts[model] for model in order}
    return Distribution(
        deed, list(dict.fromkeys(options)), by_model, {model: list(runs[model]) for model in order}
    )
