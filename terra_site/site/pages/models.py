"""A portrait of each model, with its variants, and a page that sets any two side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import msgspec

from terra_site.analysis.comparing.opponents import Opponents, opponents_of
from terra_site.analysis.comparing.standings import FEW_GAMES, Group, Standings
from terra_site.analysis.comparing.traits import Traits
from terra_site.analysis.measure import declared_measures
from terra_site.bundle import Bundle, Player
from terra_site.bundle.addresses import collection_address, model_address
from terra_site.bundle.events import OWN_WORDS
from terra_site.bundle.facts import why_not_compared
from terra_site.bundle.model_names import by_page
from terra_site.derived.collections import Voice, voices
from terra_site.derived.standings import standings
from terra_site.derived.traits import traits
from terra_site.search.facets import exact_name, model_facts
from terra_site.search.query import as_filter
from terra_site.search.words import name_key
from terra_site.site.collections import RunCollection, Shelf, collections_of, named_variants
from terra_site.site.figures.game_links import GameLinks, game_links
from terra_site.site.figures.run_table import scoped, selection_address
from terra_site.site.rendering.quote_cards import QuoteCard, best_across, quote_cards
from terra_site.site.section import Page, Section
from terra_site.site.views import Link, RunView, SiteView

ADDRESS, SIDE_BY_SIDE = "across/models.html", "across/side-by-side.html"
QUOTES_PER_RUN, QUOTES_SHOWN = 3, 6
_STYLES = ("charts.css", "quotes.css", "standings.css", "traits.css", "models.css")


class ModelPart(msgspec.Struct, array_like=True):
    """One player's part in one run."""

    player: Player
    agents: list[tuple[str, str]]
    """The id and name of each that it played."""
    lines: dict[str, int]
    """Of its own words, by kind."""
    quotes: list[QuoteCard]


Parts = Sequence[tuple[Bundle, ModelPart]]


@dataclass(frozen=True)
class Results:
    """The standings of those runs of a collection that had the same rules."""

    name: str
    standings: Standings
    links: GameLinks

    def of(self, models: Sequence[str]) -> Standings:
        """The standings with only these among the `players`."""
        own = {model: p for model, p in self.standings.players.items() if model in models}
        return replace(self.standings, players=own)

    def group_of(self, model: str) -> Group:
        return next(g for g in self.standings.groups if any(row.model == model for row in g.rows))

    def opponents(self, model: str) -> Opponents:
        return opponents_of(self.standings, model)

    @property
    def meetings(self) -> list[tuple[str, str, int, int, int, str]]:
        return [
            (one, other, met.wins, met.losses, met.games, self.links.meetings[one, other])
            for (one, other), met in self.standings.head_to_head.items()
            if one < other
        ]


@dataclass(frozen=True)
class Talk:
    """How the models differ on one shelf of a collection."""

    name: str
    players: Mapping[str, Player]
    """By `Player.model_label`, as are the `voices`."""
    traits: Traits
    voices: Mapping[str, Voice]

    @cached_property
    def longest(self) -> dict[str, float]:
        """By measure, the highest figure. All bars are drawn to it, so that they compare."""
        found: dict[str, float] = defaultdict(float)
        for voice in self.voices.values():
            for name, figure in voice.items():
                found[name] = max(found[name], figure.own)
        return found


@dataclass(frozen=True)
class Played:
    """What the models did in one collection. Its runs are pooled as on its own page."""

    collection: RunCollection
    parts: Mapping[str, Parts]
    """By `Player.model_label`."""
    results: Sequence[Results]
    talk: Sequence[Talk]


class LineSearches:
    """Counts a model's lines, and gives the search that finds just those."""

    def __init__(self, players: Iterable[Player]) -> None:
        self._found_by = defaultdict(set)
        for player in {player.alone for player in players}:
            for key in model_facts(player).get("model", [])[1:]:
                self._found_by[key].add(player.model_label)

    def __call__(self, parts: Parts) -> tuple[int, str]:
        kinds: Counter[str] = Counter()
        for _, part in parts:
            kinds.update(part.lines)
        players = {part.player.model_label: part.player for _, part in parts}
        terms = [as_filter(self._name(players[model]), "model") for model in sorted(players)]
        terms += [f"kind:{kind}" for kind in sorted(kinds)]
        return kinds.total(), " ".join(terms)

    def _name(self, player: Player) -> str:
        name = player.known_as or (player.model or "").rpartition("/")[2]
        return name if len(self._found_by[name_key(name)]) == 1 else exact_name(player)


def _digest(view: RunView) -> dict[str, ModelPart]:
    run, cards = view.run, quote_cards(view)
    lines = defaultdict[str, Counter[str]](Counter)
    for event in run.events:
        if event.kind in OWN_WORDS and (speaker := run.player_of(event)):
            lines[speaker.model_label][event.kind] += 1
    parts: dict[str, ModelPart] = {}
    for agent in run.agents.values():
        for model, player in {p.model_label: p for p in (*agent.earlier, agent)}.items():
            if player.has_page and model not in parts:
                own = [c for c in cards if c.player.model_label == model][:QUOTES_PER_RUN]
                parts[model] = ModelPart(player.alone, [], dict(lines[model]), own)
            if model in parts:
                parts[model].agents.append((agent.id, agent.name))
    return parts


def _played(site: SiteView) -> Iterator[Played]:
    digests, by_address = site.digests("models", dict[str, ModelPart]), defaultdict(list)
    for collection in (collections := collections_of(site)):
        by_address[collection_address(collection.name)].append(collection)
    for collection in collections:
        parts, results, talk = defaultdict(list), [], list[Talk]()
        for bundle in collection.bundles:
            for model, part in digests[bundle.id].items():
                parts[model].append((bundle, part))
        address = collection_address(collection.name)
        for name, variant in named_variants(by_address[address]):
            if variant.bundles[0].manifest.collection_name == collection.name:
                if found := standings(site.runs(variant.bundles)):
                    links = game_links(found, partial(_games_address, address, name))
                    results.append(Results(name, found, links))
                talk += (_talk(site, name, shelf) for shelf in variant.shelves)
        yield Played(collection, dict(parts), results, talk)


def _games_address(page: str, scope: str, name: str, runs: Sequence[str]) -> str:
    """The collection's page keeps the runs under that name."""
    return page + selection_address(scoped(name, scope))


def _talk(site: SiteView, variant: str, shelf: Shelf) -> Talk:
    runs, name = site.runs(shelf.bundles), ", ".join(filter(None, (variant, shelf.name)))
    players = {p.model_label: p for run in runs for p in run.manifest.players if p.has_page}
    return Talk(name, players, traits(runs), voices(runs))


def _parts(played: Iterable[Played], models: Sequence[str]) -> Parts:
    return [part for each in played for model in models for part in each.parts.get(model, ())]


def _best_lines(parts: Parts) -> list[QuoteCard]:
    counted = (part.quotes for run, part in parts if not why_not_compared(run.manifest))
    return best_across(counted)[:QUOTES_SHOWN]


def _pages(site: SiteView) -> Iterator[Page]:
    played, pages = list(_played(site)), by_page(site.players, site.variants)
    parts = {p.model_label: _parts(played, [p.model_label]) for own in pages.values() for p in own}
    spellings = defaultdict(set)
    for player in site.players:
        spellings[player.model_label].add(player.model)
    shared = {
        "parts_of": parts,
        "lines_in": LineSearches(site.players),
        "measures": declared_measures(),
        "few_games": FEW_GAMES,
        "side_by_side": SIDE_BY_SIDE,
    }
    by_lab = defaultdict(list)
    for title, players in pages.items():
        models = [player.model_label for player in players]
        own = _parts(played, models)
        by_lab[players[0].lab_label].append((title, players, own))
        yield Page(
            address=model_address(title),
            title=title,
            template="across/model.html",
            description=f"How {title} fared here, what marks it, and its best lines.",
            context=shared
            | {
                "player": players[0],
                "models": models,
                "spellings": spellings,
                "played": [each for each in played if each.parts.keys() & models],
                "talked": [
                    (each, talk)
                    for each in played
                    for talk in each.talk
                    if talk.players.keys() & models
                ],
                "parts": own,
                "quotes": _best_lines(own),
            },
            assets=_STYLES,
        )
    yield from _signposts(site, pages)
    labs = sorted(by_lab.values(), key=lambda own: (bool(own[0][1][0].stand_in), -len(own)))
    yield Page(
        address=ADDRESS,
        title="Models",
        template="across/models.html",
        description="Every model that played here, lab by lab.",
        context=shared | {"labs": labs},
        assets=("models.css",),
    )
    yield Page(
        address=SIDE_BY_SIDE,
        title="Two models side by side",
        template="across/side_by_side.html",
        description="The results, traits and best lines of any two models.",
        context=shared | {"labs": labs, "played": played, "best_lines": _best_lines},
        assets=(*_STYLES, "side_by_side.js"),
    )


def _signposts(site: SiteView, pages: Mapping[str, Sequence[Player]]) -> Iterator[Page]:
    """A variant's address, and that of each spelling, leads to its model's page."""
    titles = {player.model_label: title for title, own in pages.items() for player in own}
    meant = defaultdict(set)
    for player in {player.alone for player in site.players if player.has_page}:
        recorded = msgspec.structs.replace(player, known_as=None).model_label
        # A name that is another player's label leads to that player alone.
        for name in {player.model_label, *({recorded} - titles.keys())}:
            meant[name].add(titles[player.model_label])
    for name in sorted(meant.keys() - pages.keys()):
        yield Page(
            address=model_address(name),
            title=name,
            template="across/model_signpost.html",
            context={"titles": sorted(meant[name])},
            first_scripts=("signpost.js",),
        )


SECTION = Section(
    name="models",
    digest=_digest,
    site_pages=_pages,
    links=lambda site: [Link("Models", ADDRESS, 2, "How each fared, and what marks it.")],
)
