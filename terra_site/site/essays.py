"""Evidence in the owner's Markdown: `{{ quote(...) }}`, `{{ passage(...) }}` and `{{ chart(...) }}`.

Markdown leaves a marker where each one stood, so code blocks are untouched. The evidence goes in
afterwards, so a model's text never passes through Python-Markdown.
"""

from pathlib import Path

from markdown import Markdown
from markdown.extensions import Extension

from terra_site.site.cache import Cache
from terra_site.site.published import Published
from terra_site.site.publishing import Publishing
from terra_site.site.redaction import Redactor
from terra_site.site.render import Renderer
from terra_site.site.views import Citation


class EvidenceSyntax(Extension):
    def __init__(self, redactor: Redactor) -> None:
        super().__init__()

    def extendMarkdown(self, md: Markdown) -> None:
        pass


class Evidence:
    def __init__(
        self, published: Published, publishing: Publishing, renderer: Renderer, cache: Cache
    ) -> None:
        self.citations: list[Citation] = []

    def embed(self, html: str, source: Path, address: str, title: str) -> tuple[str, list[str]]:
        return html, []
