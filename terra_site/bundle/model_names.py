"""Which names are spellings of one model, and which are its settings. If unsure, they stay apart.

Spellings become one player. Variants, such as a reasoning effort or a dated snapshot, stay separate
players and share a page. Names are settled in memory, over a whole archive: no bundle is rewritten.
"""

import copy
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from terra_site.bundle.labs import without_provider
from terra_site.bundle.manifest import Player
from terra_site.bundle.reader import Bundle

P = TypeVar("P", bound=Player)

_CLAUDE = "claude|opus|sonnet|haiku"
_MONTH, _DAY = "(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
# By how a family's names start, the endings that are settings. In other families the same words
# name another model: `phi-3-medium`, `gpt-4-32k`, `kimi-k2-thinking`.
_SETTINGS = {
    "": rf"(20\d\d-?)?{_MONTH}-?{_DAY}|latest|free",
    rf"{_CLAUDE}|gemini|grok|o\d|gpt-?(5|oss)": "(minimal|low|medium|x?high)(-reasoning|-effort)?",
    rf"{_CLAUDE}|gemini": r"\d{1,3}k",
    rf"{_CLAUDE}|grok": "(non?-)?(thinking|reasoning)",
}


class Spelling(NamedTuple):
    """What all the spellings of one model share."""

    publisher: str
    """Empty for a lab's model at a known host. Anyone may publish a tuned one under its name."""
    name: str


@lru_cache(maxsize=4096)
def spelling_of(model: str) -> Spelling:
    publisher, name = without_provider(model)
    name = re.sub(r"[\s_]", "-", name.casefold())
    # Anthropic writes 3-5 where its resellers write 3.5. Elsewhere `2-7b` need not be `2.7b`.
    if re.match(_CLAUDE, name):
        name = name.replace(".", "-")
    return Spelling(publisher.casefold(), name)


def without_settings(name: str) -> str:
    """A model's name less its reasoning effort, thinking budget and date."""
    plain = re.sub(r"[\s_:@(]", "-", name).rstrip(")")
    own = "|".join(ends for family, ends in _SETTINGS.items() if re.match(family, plain, re.I))
    # What is left must have a version: `sonnet-20241022` and `sonnet-20250219` are two models.
    found = re.fullmatch(rf"(\D*\d.*?)(-+({own})){{1,4}}", plain, re.I)
    return name[: found.end(1)] if found else name


def aliased(model: str, aliases: Mapping[str, str]) -> str | None:
    """What the owner's table gives for this name, or else for another spelling of it."""
    alike = (to for name, to in aliases.items() if spelling_of(name) == spelling_of(model))
    return aliases.get(model) or next(alike, None)


def is_named(player: Player) -> bool:
    """Whether it bears a model's name. A mock does, and its label keeps it from the real one."""
    return player.has_page and not player.scripted


def names_to_show(models: Iterable[str], same: Mapping[str, str]) -> dict[str, str]:
    """By recorded name, the one to show, for those that need it. `same` has the owner's aliases."""
    recorded = sorted(set(models))
    usual = _usual_names(recorded)
    given = {spelling_of(to): to for to in same.values()}
    given |= {key: usual.get(key, to) for key, to in given.items() if "/" in to}
    shown = {}
    for model in recorded:
        name = usual[spelling_of(model)]
        meant = aliased(model, same) or aliased(name, same) or given.get(spelling_of(name))
        shown[model] = given[spelling_of(meant)] if meant else name
    spellings = Counter(shown.values())
    return {m: name for m, name in shown.items() if spellings[name] > 1 or name != _short(m)}


def _usual_names(models: Iterable[str]) -> dict[Spelling, str]:
    """The plainest of each model's spellings, with its prefix if another model has its name."""
    groups = defaultdict(list)
    for model in models:
        groups[spelling_of(model)].append(_short(model))
    namesakes, usual = Counter(spelling.name for spelling in groups), {}
    for spelling, own in groups.items():
        name = min(own, key=lambda name: (name != spelling.name, len(name), "_" in name, name))
        needs_prefix = spelling.publisher and namesakes[spelling.name] > 1
        usual[spelling] = f"{spelling.publisher}/{name}" if needs_prefix else name
    return usual


def _short(model: str) -> str:
    return model.rpartition("/")[2]


def with_models_named(bundles: Sequence[Bundle], same: Mapping[str, str]) -> list[Bundle]:
    """The same runs, in which all the spellings of a model have one `Player.model_label`."""
    players = (player for bundle in bundles for player in bundle.manifest.players)
    shown = names_to_show((p.model for p in players if p.model and is_named(p)), same)
    return [with_names(bundle, shown) for bundle in bundles]


def with_names(bundle: Bundle, shown: Mapping[str, str]) -> Bundle:
    def named(player: P) -> P:
        return replace(player, known_as=shown.get(player.model or "") if is_named(player) else None)

    if all(named(player) == player for player in bundle.manifest.players):
        return bundle
    cast = (replace(named(a), earlier=tuple(map(named, a.earlier))) for a in bundle.manifest.cast)
    renamed = copy.copy(bundle)
    renamed.manifest = replace(bundle.manifest, cast=tuple(cast))
    return renamed


def by_page(players: Iterable[Player], variants: Mapping[str, str]) -> dict[str, list[Player]]:
    """By the title of each model's page, a player for each of its variants.

    `variants` has the owner's choices: by a variant's name, the model that it is a setting of.
    """
    groups = defaultdict[tuple[object, bool], list[tuple[bool, str, Player]]](list)
    # Of one label's players, one whose lab is recorded speaks for it.
    ordered = sorted((p for p in players if p.has_page), key=lambda p: (p.model_label, bool(p.lab)))
    for label, player in {player.model_label: player for player in ordered}.items():
        if not is_named(player):
            groups[label, False].append((False, label, player))
            continue
        model = player.model or ""
        name, recorded = player.known_as or _short(model), spelling_of(model)
        chosen = aliased(model, variants) or aliased(name, variants)
        is_as_recorded = "/" not in name and spelling_of(name).name == recorded.name
        prefix = f"{recorded.publisher}/" if recorded.publisher and is_as_recorded else ""
        stem = chosen or prefix + without_settings(name)
        groups[spelling_of(stem), player.mock].append((bool(chosen), stem, player))
    pages = defaultdict[str, list[Player]](list)
    for (_, is_mock), own in groups.items():
        is_chosen, stem, player = min(own, key=lambda each: (not each[0], len(each[1]), each[1]))
        title = Player(model=stem, known_as=stem, mock=is_mock).model_label
        pages[title if is_chosen or len(own) > 1 else player.model_label] += [p for *_, p in own]
    return dict(sorted(pages.items(), key=lambda page: page[0].casefold()))
