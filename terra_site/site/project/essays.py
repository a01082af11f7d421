"""The evidence that `quote`, `passage`, `chart` and `finding` put into the owner's pages."""

import ast
import inspect
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from terra_site.analysis.catalogue import main_measures
from terra_site.analysis.comparing.results import StudyResult
from terra_site.analysis.language.verbatim import verbatim_span
from terra_site.analysis.rubrics.catalogue import rubric_files
from terra_site.analysis.rubrics.measures import in_force
from terra_site.analysis.run import Run
from terra_site.bundle import Event, Player
from terra_site.bundle.store import studies_among
from terra_site.derived.collections import study_result
from terra_site.derived.tables import measure_values
from terra_site.errors import BadInput, suggest
from terra_site.site.figures.charts import CHART_ASSETS, Chart
from terra_site.site.figures.measure_charts import measure_chart
from terra_site.site.figures.observation_charts import study_charts
from terra_site.site.project.essay_syntax import (
    MARKER,
    NAMES,
    call_of,
    check_front_matter,
    place_of,
)
from terra_site.site.project.material import is_excerpt
from terra_site.site.publishing import Publishing
from terra_site.site.rendering.lines import is_private
from terra_site.site.rendering.render import Renderer, root_of
from terra_site.site.views import CitedLine, RunView
from terra_site.site.withholding.published import Published, shown_words
from terra_site.site.withholding.rules import Redactor

MAX_PASSAGE = 200


class _Elsewhere(Exception):
    """The run that it names is the project's, but another archive is being built."""


class Evidence:
    def __init__(
        self,
        published: Published,
        publishing: Publishing,
        renderer: Renderer,
    ) -> None:
        self.citations: list[CitedLine] = []
        self.warnings: list[str] = []
        self._published, self._publishing, self._renderer = published, publishing, renderer
        self._views: dict[str, RunView] = {}
        self._redactor = Redactor(publishing.redact)
        self._rubrics = in_force(published.standings)
        self._studies = studies_among(published.bundles.values())
        self._results: dict[str, tuple[StudyResult, dict[str, Chart]]] = {}

    def embed(
        self, html: str, source: Path, address: str, title: str, others: Sequence[Path] = ()
    ) -> tuple[str, list[str]]:
        """The page with its evidence in place, and the assets that this needs.

        `others` are the sources of pages that this one may hold excerpts of, as a blog's does.
        """
        check_front_matter(source)
        assets: list[str] = []

        def embedded(marker: re.Match[str]) -> str:
            call = call_of(marker)
            try:
                context = self._evaluate(call)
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
            assets.extend(CHART_ASSETS if "chart" in context else ["quotes.css"])
            assets.extend(["studies.css"] if "result" in context else [])
            alone = bool(marker[3])
            filled = self._renderer.fill(
                "study_evidence.html" if "result" in context else "evidence.html",
                {**context, "root": root_of(address), "alone": alone},
            )
            return ("" if alone else marker[1] or "") + str(filled)

        return MARKER.sub(embedded, html), assets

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
        """`run` may also name a study."""
        if run not in self._published.archive and run in self._published.studies_elsewhere:
            raise _Elsewhere(run)
        if run not in self._published.archive and run in self._studies:
            result, chart = self._of_study(run, measure)
            return {"result": result, "chart": chart}
        view = self._view(run)
        measures = main_measures(view.run)
        known = [name for name in measures if measure_values(view.run).get(name)]
        if measure not in known:
            raise BadInput(f"{run} has no measure '{measure}'. {suggest(measure, known)}")
        return {"view": view, "events": [], "chart": measure_chart(view, measures[measure])}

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
            known = [*self._published.bundles, *self._studies]
            raise BadInput(f"there is no run '{run}'. {suggest(run, known)}")
        return self._views.setdefault(
            run, RunView(Run(self._published.bundles[run], self._rubrics), self._publishing)
        )


def _arguments(call: str, signature: inspect.Signature) -> dict[str, Any]:
    inside = call[2:-2] if call.startswith("{{") and call.endswith("}}") else ""
    node = ast.parse(inside.replace("\n", " ").strip(), mode="eval").body
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
        raise TypeError
    named = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
    arguments = signature.bind(*map(ast.literal_eval, node.args), **named).arguments
    if any(type(v) is not signature.parameters[k].annotation for k, v in arguments.items()):
        raise TypeError
    return arguments
