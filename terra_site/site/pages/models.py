"""A page for each model: all that it played, how it talks, and its best lines."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import msgspec

from terra_site.analysis.measure import declared_measures
from terra_site.bundle import Bundle, Player
from terra_site.bundle.addresses import model_address
from terra_site.bundle.facts import why_not_compared
from terra_site.derived.collections import Voice, voices
from terra_site.site.collections import RunCollection, collections_of
from terra_site.site.rendering.quote_cards import QuoteCard, best_across, quote_cards
from terra_site.site.section import Page, Section
from terra_site.site.views import Link, RunView, SiteView

ADDRESS = "across/models.html"
QUOTES_PER_RUN, QUOTES_SHOWN = 3, 6


class ModelPart(msgspec.Struct, array_like=True):
    """One model's part in one run."""

    player: Player
    agents: list[tuple[str, str]]
    """The id and name of each that it played."""
    lines: int
    """Of its own words."""
    quotes: list[QuoteCard]


@dataclass(frozen=True)
class ModelInCollection:
    collection: RunCollection
    parts: list[tuple[Bundle, ModelPart]]
    voice: Voice


def _digest(view: RunView) -> dict[str, ModelPart]:
    run, cards = view.run, quote_cards(view)
    speakers = map(run.player_of, run.own_words)
    lines = Counter(player.model_label for player in speakers if player)
    parts: dict[str, ModelPart] = {}
    for agent in run.agents.values():
        for model, player in {p.model_label: p for p in (*agent.earlier, agent)}.items():
            if player.has_page and model not in parts:
                own = [c for c in cards if c.player.model_label == model][:QUOTES_PER_RUN]
                parts[model] = ModelPart(player.alone, [], lines[model], own)
            if model in parts:
                parts[model].agents.append((agent.id, agent.name))
    return parts


def _counts(bundle: Bundle) -> bool:
    return not why_not_compared(bundle.manifest)


def _in_collection(
    site: SiteView, collection: RunCollection, digests: Mapping[str, Mapping[str, ModelPart]]
) -> Iterator[tuple[str, ModelInCollection]]:
    parts, by_model = defaultdict(list), voices(site.runs(collection.bundles))
    for bundle in collection.bundles:
        for model, part in digests[bundle.id].items():
            parts[model].append((bundle, part))
    for model, own in parts.items():
        yield model, ModelInCollection(collection, own, by_model.get(model, Voice({}, [])))


def _pages(site: SiteView) -> Iterator[Page]:
    digests = site.digests("models", dict[str, ModelPart])
    by_model = defaultdict(list)
    for collection in collections_of(site):
        for model, played in _in_collection(site, collection, digests):
            by_model[model].append(played)
    by_lab = defaultdict(list)
    for model, own in sorted(by_model.items()):
        parts = [part for played in own for _, part in played.parts]
        player, lines = parts[0].player, sum(part.lines for part in parts)
        quotes = (part.quotes for played in own for run, part in played.parts if _counts(run))
        by_lab[player.lab_label].append((player, len(parts), lines))
        yield Page(
            address=model_address(model),
            title=model,
            template="across/model.html",
            description=f"All that {model} played here, how it talks, and its best lines.",
            context={
                "player": player,
                "played": own,
                "parts": parts,
                "measures": declared_measures(),
                "quotes": best_across(quotes)[:QUOTES_SHOWN],
            },
            assets=("quotes.css", "models.css"),
        )
    labs = sorted(by_lab.values(), key=lambda own: (bool(own[0][0].stand_in), -len(own)))
    yield Page(
        address=ADDRESS,
        title="Models",
        template="across/models.html",
        description="Every model that played here, lab by lab.",
        context={"labs": labs},
        assets=("models.css",),
    )


SECTION = Section(
    name="models",
    digest=_digest,
    site_pages=_pages,
    links=lambda site: [Link("Models", ADDRESS, 2, "What each played, and how it talks.")],
)
