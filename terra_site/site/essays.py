"""Evidence in the owner's Markdown: `{{ quote(...) }}`, and likewise `passage` and `chart`.

Markdown leaves a marker where each one stood, so code blocks are untouched. The evidence goes in
afterwards, so a model's text never passes through Python-Markdown.
"""

import ast
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from markdown import Markdown
from markdown.extensions import Extension
from markdown.inlinepatterns import InlineProcessor
from markdown.preprocessors import Preprocessor
from markupsafe import Markup

from terra_site.analysis.measure import main_measures, measure_values
from terra_site.analysis.run import Run
from terra_site.analysis.verbatim import verbatim_span
from terra_site.bundle import Event, Player
from terra_site.errors import BadInput, suggest
from terra_site.site.charts import CHART_ASSETS
from terra_site.site.measure_charts import measure_chart
from terra_site.site.published import Published
from terra_site.site.publishing import Publishing
from terra_site.site.redaction import Redactor
from terra_site.site.render import Renderer, root_of
from terra_site.site.views import Citation, RunView

MAX_PASSAGE = 200
_CALL = r"(?s)\{\{\s*((?:quote|passage|chart)\s*\(.*?)\s*\}\}(?!\s*[\"'”]\s*\))"
_MARKER = re.compile(r"(<p>)?<span data-evidence=([0-9a-f]+)></span>(?(1)(</p>)?)")
# Before backslash escapes and after code spans, in Python-Markdown's order of patterns.
_AFTER_CODE_SPANS = 185


class EvidenceSyntax(Extension):
    def __init__(self, redactor: Redactor) -> None:
        super().__init__()
        self._redactor = redactor

    def extendMarkdown(self, md: Markdown) -> None:
        md.preprocessors.register(_Redacting(self._redactor), "terra-redact", 100)
        md.inlinePatterns.register(_Marking(_CALL, md), "terra-evidence", _AFTER_CODE_SPANS)


class _Redacting(Preprocessor):
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor

    def run(self, lines: list[str]) -> list[str]:
        return self._redactor.text("\n".join(lines)).split("\n")


class _Marking(InlineProcessor):
    def handleMatch(self, match: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        marker = f"<span data-evidence={self.unescape(match[1]).encode().hex()}></span>"
        return self.md.htmlStash.store(marker), match.start(), match.end()


class _Elsewhere(Exception):
    """The run that it names is the project's, but another archive is being built."""


class Evidence:
    def __init__(self, published: Published, publishing: Publishing, renderer: Renderer) -> None:
        self.citations: list[Citation] = []
        self.warnings: list[str] = []
        self._published, self._publishing, self._renderer = published, publishing, renderer
        self._views: dict[str, RunView] = {}

    def embed(self, html: str, source: Path, address: str, title: str) -> tuple[str, list[str]]:
        """The page with its evidence in place, and the assets that this needs."""
        assets: list[str] = []

        def embedded(marker: re.Match[str]) -> str:
            call = bytes.fromhex(marker[2]).decode()
            try:
                context = self._evaluate(call)
            except BadInput as fault:
                raise BadInput(f"{source}:{_line_of(call, source)}: {fault}") from None
            except _Elsewhere as absent:
                self.warnings.append(
                    f"{source} cites {absent}, which is not among these runs. That is left out."
                )
                gap = Markup("<em>[Left out: the run {} is not in this site.]</em>").format(absent)
                return f"{marker[1] or ''}{gap}{marker[3] or ''}"
            run = context["view"].run.id
            self.citations += [Citation(run, e.seq, address, title) for e in context["events"]]
            assets.extend(CHART_ASSETS if "chart" in context else ["quotes.css"])
            alone = bool(marker[3])
            filled = self._renderer.fill(
                "evidence.html", {**context, "root": root_of(address), "alone": alone}
            )
            return ("" if alone else marker[1] or "") + str(filled)

        return _MARKER.sub(embedded, html), assets

    def _evaluate(self, call: str) -> dict[str, Any]:
        name = call.partition("(")[0].strip()
        function: Callable[..., dict[str, Any]] = getattr(self, f"_{name}")
        signature = inspect.signature(function, eval_str=True)
        try:
            node = ast.parse(call.replace("\n", " "), mode="eval").body
            arguments = signature.bind(*map(ast.literal_eval, getattr(node, "args", ()))).arguments
            if any(type(v) is not signature.parameters[k].annotation for k, v in arguments.items()):
                raise TypeError
        except (SyntaxError, ValueError, TypeError, RecursionError):
            raise BadInput(
                f"this should read {{{{ {name}({', '.join(signature.parameters)}) }}}}, with text "
                "in straight quotation marks and numbers bare."
            ) from None
        return function(**arguments)

    def _quote(self, run: str, seq: int, words: str = "") -> dict[str, Any]:
        view = self._view(run)
        event = _event(view, seq)
        text = verbatim_span(event.text, words) if words else event.text
        if text is None:
            raise BadInput(
                f"misquote. Line {seq} of {run} does not hold “{words}”. "
                f"It reads: “{event.text[:400]}”"
            )
        player = view.run.player_of(event) or Player()
        return {"view": view, "events": [event], "text": text, "player": player}

    def _passage(self, run: str, first: int, last: int) -> dict[str, Any]:
        """Where both ends are of one conversation, only its lines."""
        view = self._view(run)
        scene = (
            _event(view, first).scene
            if _event(view, first).scene == _event(view, last).scene
            else None
        )
        events = [e for e in view.run.events[first : last + 1] if scene in (None, e.scene)]
        if not 1 <= len(events) <= MAX_PASSAGE:
            raise BadInput(f"a passage has 1 to {MAX_PASSAGE} lines, the first before the last.")
        return {"view": view, "events": events}

    def _chart(self, run: str, measure: str) -> dict[str, Any]:
        view = self._view(run)
        known = [name for name in main_measures() if measure_values(view.run).get(name)]
        if measure not in known:
            raise BadInput(f"{run} has no measure '{measure}'. {suggest(measure, known)}")
        return {"view": view, "events": [], "chart": measure_chart(view, main_measures()[measure])}

    def _view(self, run: str) -> RunView:
        if run in self._publishing.exclude:
            raise BadInput(f"the run '{run}' is excluded in publish.yml, so it cannot be cited.")
        if run in self._published.elsewhere:
            raise _Elsewhere(run)
        if run not in self._published.bundles:
            raise BadInput(f"there is no run '{run}'. {suggest(run, self._published.bundles)}")
        return self._views.setdefault(
            run, RunView(Run(self._published.bundles[run]), self._publishing)
        )


def _event(view: RunView, seq: int) -> Event:
    if not 0 <= seq < len(view.run.events):
        raise BadInput(f"{view.run.id} has lines 0 to {len(view.run.events) - 1}, not {seq}.")
    return view.run.events[seq]


def _line_of(call: str, source: Path) -> int:
    """Of the call's first appearance outside a fenced block."""
    text = source.read_text("utf-8-sig")
    text = re.sub(r"(?ms)^(```|~~~).*?^\1", lambda block: "\n" * block[0].count("\n"), text)
    opening = call.partition("[redacted]")[0].partition("\n")[0]
    return text.count("\n", 0, max(text.find(opening), 0)) + 1
