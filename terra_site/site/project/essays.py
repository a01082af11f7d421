"""The evidence that `quote`, `chart`, `table` and the other calls put into the owner's pages."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from markupsafe import Markup, escape

from terra_site.analysis.catalogue import main_measures
from terra_site.analysis.comparing.results import StudyResult
from terra_site.analysis.language.verbatim import verbatim_span
from terra_site.analysis.rubrics.catalogue import rubric_files
from terra_site.analysis.rubrics.measures import in_force
from terra_site.analysis.run import Run
from terra_site.bundle import Event, Player
from terra_site.bundle.names import slug
from terra_site.bundle.store import studies_among
from terra_site.derived.collections import study_result
from terra_site.derived.tables import measure_values
from terra_site.errors import BadInput, suggest
from terra_site.site.building.cache import Cache
from terra_site.site.collections import RunCollection, collections_of
from terra_site.site.figures.charts import CHART_ASSETS, Chart
from terra_site.site.figures.measure_charts import measure_chart
from terra_site.site.figures.observation_charts import study_charts
from terra_site.site.figures.query_plots import plot_of
from terra_site.site.figures.query_results import Answer, Names, table_of, value_of
from terra_site.site.project.essay_collections import charts_of, named_collection, standings_of
from terra_site.site.project.essay_syntax import (
    MARKER,
    NAMES,
    call_of,
    check_front_matter,
    in_python,
    place_of,
)
from terra_site.site.project.material import is_excerpt
from terra_site.site.project.queries import Queries
from terra_site.site.publishing import Publishing
from terra_site.site.rendering.lines import is_private
from terra_site.site.rendering.render import Renderer, root_of
from terra_site.site.views import CitedLine, RunView, SiteView
from terra_site.site.withholding.published import Published, shown_words
from terra_site.site.withholding.rules import Redactor

MAX_PASSAGE = 200
MOST_TABLE_ROWS = 1000
MOST_POINTS = 10_000
_OPEN_HEADING = re.compile(r"<h[1-6]\b(?:(?!</h[1-6]>).)*\Z")


class _Elsewhere(Exception):
    """The run that it names is the project's, but another archive is being built."""


class Evidence:
    def __init__(
        self,
        published: Published,
        publishing: Publishing,
        renderer: Renderer,
        cache: Cache,
    ) -> None:
        self.citations: list[CitedLine] = []
        self.warnings: list[str] = []
        self._published, self._publishing, self._renderer = published, publishing, renderer
        self._views: dict[str, RunView] = {}
        self._redactor = Redactor(publishing.redact)
        self._rubrics = in_force(published.standings)
        self._studies = studies_among(published.bundles.values())
        self._results: dict[str, tuple[StudyResult, dict[str, Chart]]] = {}
        self._queries = Queries(published, publishing, cache)
        bundles = list(published.bundles.values())
        self._site = SiteView(
            bundles,
            published.stamps,
            publishing,
            cache,
            "",
            None,
            (),
            standings=published.standings,
        )
        self._values: dict[str, str] = {}

    def embed(
        self, html: str, source: Path, address: str, title: str, others: Sequence[Path] = ()
    ) -> tuple[str, list[str]]:
        """The page with its evidence in place, and the assets that this needs.

        `others` are the sources of pages that this one may hold excerpts of, as a blog's does.
        """
        check_front_matter(source)
        assets: list[str] = []
        notes: dict[str, str] = {}

        def embedded(marker: re.Match[str]) -> str:
            call = call_of(marker)
            try:
                context = self._evaluate(call)
                if "query" in context and _is_in_heading(marker):
                    raise BadInput("a query cannot stand in a heading, which menus repeat.")
            except BadInput as fault:
                place = place_of(call, [source, *others]) or source
                raise BadInput(f"{place}: {fault}") from None
            except _Elsewhere as absent:
                self.warnings.append(
                    f"{source} cites {absent}, which is not among these runs. That is left out."
                )
                gap = Markup("<em>[Left out: the run {} is not in this site.]</em>").format(absent)
                return f"{marker[1] or ''}{gap}{marker[3] or ''}"
            if "view" in context and not is_excerpt(html, marker.start()):
                run = context["view"].run.id
                self.citations += [CitedLine(run, e.seq, address, title) for e in context["events"]]
            template, needed = _template_and_assets(context)
            assets.extend(needed)
            if "query" in context:
                context["query"] = self._shown(context["query"], call, [source, *others])
            if "value" in context:
                self._values[call] = context["value"]
                context["note"] = notes.setdefault(context["query"], f"query-{len(notes) + 1}")
            alone = bool(marker[3]) and "value" not in context
            filled = self._renderer.fill(
                template, {**context, "root": root_of(address), "alone": alone}
            )
            return str(filled) if alone else f"{marker[1] or ''}{filled.strip()}{marker[3] or ''}"

        before, end, after = MARKER.sub(embedded, html).rpartition("</body>")
        queries = self._renderer.fill("query_notes.html", {"notes": notes}) if notes else ""
        return f"{before}{queries}{end}{after}", assets

    def with_values(self, html: str) -> str:
        """Part of a page that was embedded, with its values as bare text, for a summary of it."""

        def text(marker: re.Match[str]) -> str:
            value = escape(self._values.get(call_of(marker), ""))
            return f"{marker[1] or ''}{value}{marker[3] or ''}"

        return MARKER.sub(text, html)

    def close(self) -> None:
        self._queries.close()

    def _evaluate(self, call: str) -> dict[str, Any]:
        name = re.findall(r"\w[\w.-]*", call)[0]
        if name not in NAMES:
            raise BadInput(f"there is no '{name}'. {suggest(name, NAMES)}")
        function: Callable[..., dict[str, Any]] = getattr(self, f"_{name}")
        signature = inspect.signature(function, eval_str=True)
        try:
            arguments = _arguments(call, signature)
        except (SyntaxError, ValueError, TypeError, RecursionError):
            raise BadInput(
                f"this should read {{{{ {name}({', '.join(signature.parameters)}) }}}}, with two "
                "braces at each end, text in straight quotation marks and numbers bare."
            ) from None
        return function(**arguments)

    def _quote(self, run: str, seq: int, words: str = "") -> dict[str, Any]:
        view = self._view(run)
        event = self._cited(view, seq)
        if not event.text.strip():
            raise BadInput(f"line {seq} of {run} has no published words to quote.")
        if words and self._publishing.redact:
            words = shown_words(self._published.archive[run], seq, words, self._redactor)
        text = verbatim_span(event.text, words) if words else event.text
        if text is None:
            why = " as whole words" if words.strip() and words in event.text else ""
            raise BadInput(
                f"misquote. Line {seq} of {run} does not hold “{words}”{why}. "
                f"It reads: “{event.text[:400]}”"
            )
        player = view.run.player_of(event) or Player()
        return {"view": view, "events": [event], "text": text, "player": player}

    def _passage(self, run: str, first: int, last: int) -> dict[str, Any]:
        """Where both ends are of one conversation, only its lines."""
        view = self._view(run)
        opening, closing = self._cited(view, first), self._cited(view, last)
        scene = opening.scene if opening.scene == closing.scene else None
        events = [e for e in view.run.events[first : last + 1] if scene in (None, e.scene)]
        if not 1 <= len(events) <= MAX_PASSAGE:
            raise BadInput(f"a passage has 1 to {MAX_PASSAGE} lines, the first before the last.")
        return {"view": view, "events": events}

    def _finding(self, study: str, measure: str) -> dict[str, Any]:
        if study in self._published.studies_elsewhere:
            raise _Elsewhere(study)
        result, chart = self._of_study(study, measure)
        return {"result": result, "measure": result.measures[measure], "charted": chart}

    def _chart(self, run: str, measure: str) -> dict[str, Any]:
        """`run` may also name a study or, failing that, a collection."""
        if run not in self._published.archive and run in self._published.studies_elsewhere:
            raise _Elsewhere(run)
        if run not in self._published.archive and run in self._studies:
            result, chart = self._of_study(run, measure)
            return {"result": result, "chart": chart}
        if run not in self._published.archive and (collection := self._collection(run)):
            return {"collection": collection, "charts": charts_of(self._site, collection, measure)}
        view = self._view(run)
        measures = main_measures(view.run)
        known = [name for name in measures if measure_values(view.run).get(name)]
        if measure not in known:
            raise BadInput(f"{run} has no measure '{measure}'. {suggest(measure, known)}")
        return {"view": view, "events": [], "chart": measure_chart(view, measures[measure])}

    def _standings(self, collection: str) -> dict[str, Any]:
        if not (found := self._collection(collection)):
            known = [each.name for each in self._collections]
            raise BadInput(f"there is no collection '{collection}'. {suggest(collection, known)}")
        return {"collection": found, "standings": standings_of(self._site, found)}

    def _collection(self, name: str) -> RunCollection | None:
        found = named_collection(name, self._collections)
        absent = [*self._published.collections_elsewhere, *self._published.studies_elsewhere]
        if not found and slug(name) in map(slug, absent):
            raise _Elsewhere(name)
        return found

    @cached_property
    def _collections(self) -> list[RunCollection]:
        return collections_of(self._site)

    def _value(self, sql: str) -> dict[str, Any]:
        return {"query": sql, "value": value_of(self._queries.answer(sql, 1), self._names)}

    def _table(self, sql: str) -> dict[str, Any]:
        return {"query": sql, "table": table_of(self._answer(sql, MOST_TABLE_ROWS), self._names)}

    def _plot(
        self, sql: str, x: str, y: str, kind: str = "bar", by: str = "", title: str = ""
    ) -> dict[str, Any]:
        chart = plot_of(self._answer(sql, MOST_POINTS), self._names, x, y, kind, by, title)
        return {"query": sql, "chart": chart}

    def _answer(self, sql: str, most_rows: int) -> Answer:
        answer = self._queries.answer(sql, most_rows)
        if len(answer.rows) > most_rows:
            raise BadInput(f"the query gives over {most_rows:,} rows. Group them, or add a limit.")
        return answer

    @cached_property
    def _names(self) -> Names:
        return Names(self._published.bundles.values())

    def _shown(self, sql: str, call: str, sources: Sequence[Path]) -> str:
        """The query as a reader sees it. One that names what is withheld may count wrongly."""
        shown = self._redactor.text(sql)
        for run in self._publishing.exclude:
            shown = shown.replace(f"'{run}'", "'[withheld]'")
        if shown != sql:
            self.warnings.append(
                f"{place_of(call, sources) or sources[0]}: the query names what publish.yml "
                "withholds. It finds nothing by that name, and is shown without it."
            )
        first, _, rest = shown.partition("\n")
        return f"{first}\n{textwrap.dedent(rest)}".strip()

    def _of_study(self, study: str, measure: str) -> tuple[StudyResult, Chart]:
        """The result and the chart that the study's own page has."""
        if study not in self._studies:
            raise BadInput(f"there is no study '{study}'. {suggest(study, self._studies)}")
        if study not in self._results:
            result = study_result(self._studies[study], self._rubrics)
            self._results[study] = result, study_charts(result)
        result, charts = self._results[study]
        if measure in charts:
            return result, charts[measure]
        if measure in rubric_files():
            raise BadInput(
                f"{study} has no labels that count under the rubric '{measure}' as it stands. "
                f"Run: terra annotate --study {study} --rubric {measure} --model M"
            )
        raise BadInput(f"{study} has no measure '{measure}'. {suggest(measure, charts)}")

    def _cited(self, view: RunView, seq: int) -> Event:
        run = view.run
        if not 0 <= seq < len(run.events):
            raise BadInput(f"{run.id} has lines 0 to {len(run.events) - 1}, not {seq}.")
        event = run.events[seq]
        if is_private(event) and not (event.text or self._publishing.reasoning):
            raise BadInput(
                f"line {seq} of {run.id} is private, and 'reasoning: false' in publish.yml "
                "withholds it, so it cannot be cited."
            )
        return event

    def _view(self, run: str) -> RunView:
        if run in self._publishing.exclude:
            raise BadInput(f"the run '{run}' is excluded in publish.yml, so it cannot be cited.")
        if run in self._published.elsewhere:
            raise _Elsewhere(run)
        if run not in self._published.bundles:
            known = [*self._published.bundles, *self._studies, *(c.name for c in self._collections)]
            raise BadInput(f"there is no run '{run}'. {suggest(run, known)}")
        return self._views.setdefault(
            run, RunView(Run(self._published.bundles[run], self._rubrics), self._publishing)
        )


def _template_and_assets(context: dict[str, Any]) -> tuple[str, list[str]]:
    assets = [*CHART_ASSETS] if "chart" in context else []
    if "query" in context:
        return "query_evidence.html", [*assets, "queries.css"]
    if "collection" in context:
        needed = [*CHART_ASSETS] if "charts" in context else ["charts.css", "standings.css"]
        return "collection_evidence.html", needed
    if "result" in context:
        return "study_evidence.html", [*(assets or ["quotes.css"]), "studies.css"]
    return "evidence.html", assets or ["quotes.css"]


def _is_in_heading(marker: re.Match[str]) -> bool:
    line = marker.string.rfind("\n", 0, marker.start()) + 1
    return bool(_OPEN_HEADING.search(marker.string, line, marker.start()))


def _arguments(call: str, signature: inspect.Signature) -> dict[str, Any]:
    inside = in_python(call)[2:-2] if call.startswith("{{") and call.endswith("}}") else ""
    node = ast.parse(inside.strip(), mode="eval").body
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
        raise TypeError
    named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
    arguments = signature.bind(*map(ast.literal_eval, node.args), **named).arguments
    if any(type(v) is not signature.parameters[k].annotation for k, v in arguments.items()):
        raise TypeError
    return arguments
