"""The search page, which alone loads the index."""

from collections.abc import Iterator

from terra_site.site.search_index import index_files
from terra_site.site.section import Page, Section
from terra_site.site.views import Link, SiteView

_SCRIPTS = (
    *("store", "words", "query", "matching", "ranking", "meaning"),
    *("summary", "filters", "hits", "spelling", "nearest", "page"),
)


def _pages(site: SiteView) -> Iterator[Page]:
    yield Page(
        address="search.html",
        title="Search",
        template="search.html",
        description="Search every line of every run.",
        assets=("search.css", *(f"search/{name}.js" for name in _SCRIPTS)),
    )


SECTION = Section(
    name="search",
    site_pages=_pages,
    archive_files=index_files,
    links=lambda site: [Link("Search", "search.html", 0, "Words and phrases, in every run.")],
)
