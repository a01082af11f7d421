"""Searching in a real browser. Every query starts cold, in a page of its own."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.figures import Figure
from benchmarks.text import Text
from scripts.browser import launch

TRIES = 5
HARD = ('"of the"', "the and to of", "s*", "-the kind:said", '"i think" OR "you know"')
# Counts the index's files that have been asked for when the first hit appears.
_WATCH = """
window.asked = [];
new MutationObserver((changes) => {
  for (const node of changes.flatMap((change) => [...change.addedNodes])) {
    if (node.src?.includes("/site/search/")) asked.push(node.src);
  }
  if (document.querySelector("a[data-hit]")) window.first ??= [performance.now(), asked.length];
}).observe(document, {childList: true, subtree: true});
"""


class Search(NamedTuple):
    first_seconds: float
    first_bytes: int
    all_bytes: int
    megabytes: float


def usual_queries(text: Text) -> list[str]:
    words = text.vocabulary()
    return ["the", "bread", "starve", words[5000], words[-1], '"of the"', '"cracked jar"']


def searches(site: Path, queries: Sequence[str]) -> dict[str, Search]:
    with sync_playwright() as playwright, launch(playwright, whole=True) as browser:
        return {query: _search(browser, site, query) for query in queries}


def search_figures(small: Path, large: Path, stock: Path, text: Text) -> Iterator[Figure]:
    usual = usual_queries(text)
    with sync_playwright() as playwright, launch(playwright, whole=True) as browser:
        _search(browser, small, "warm")
        few, many = ([_typical(browser, site, query) for query in usual] for site in (small, large))
        hard = {query: _search(browser, large, query) for query in HARD}
        theirs = median(_stock_seconds(browser, stock, "bread") for _ in range(TRIES))
    ours = few[usual.index("bread")].first_seconds
    detail = f"{ours:.2f} s against {theirs:.1f} s"
    yield Figure(
        "First result, sooner than stock Material, 50,000 lines",
        theirs / ours,
        "×",
        None,
        10,
        detail,
    )
    detail = f"the most of {len(usual)} words and phrases"
    yield Figure(
        "Loaded before the first results, 1,000,000 lines",
        max(s.first_bytes for s in many) / 1e3,
        "KB",
        600,
        detail=detail,
    )
    ratios = [
        big.first_seconds / little.first_seconds for little, big in zip(few, many, strict=True)
    ]
    detail = f"the worst; the median is {median(ratios):.2f}"
    yield Figure(
        "Time to first results, 1,000,000 against 50,000", max(ratios), "×", 2, detail=detail
    )
    hardest = max(hard, key=lambda query: hard[query].all_bytes)
    detail = ", ".join(f"`{query}` {search.all_bytes / 1e6:.1f}" for query, search in hard.items())
    yield Figure(
        "Loaded by the hardest query", hard[hardest].all_bytes / 1e6, "MB", 4, detail=detail
    )
    yield Figure(
        "The page's memory",
        max(s.megabytes for s in hard.values()),
        "MB",
        250,
        detail="private, of its renderer",
    )


def _typical(browser: Browser, site: Path, query: str) -> Search:
    return sorted(_search(browser, site, query) for _ in range(TRIES))[TRIES // 2]


def _search(browser: Browser, site: Path, query: str) -> Search:
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(_WATCH)
        page.goto(f"{site.as_uri()}/search.html?q={quote(query)}")
        page.wait_for_selector("[data-total]", timeout=120_000)
        asked, (milliseconds, count) = page.evaluate(
            "[asked, window.first ?? [performance.now(), asked.length]]"
        )
        renderers = [
            p
            for p in psutil.Process().children(recursive=True)
            if "--type=renderer" in " ".join(p.cmdline())
        ]
        memory = max(renderer.memory_full_info().uss for renderer in renderers)
    sizes = [Path(unquote(urlsplit(address).path)).stat().st_size for address in asked]
    return Search(milliseconds / 1000, sum(sizes[:count]), sum(sizes), memory / 1e6)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: Any) -> None:
        pass


def _stock_seconds(browser: Browser, site: Path, query: str) -> float:
    """Over loopback, since its search does not work from disk."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(site))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{server.server_port}/index.html?q={query}")
        page.wait_for_selector(".md-search-result__item", state="attached", timeout=300_000)
        seconds: float = page.evaluate("performance.now() / 1000")
        page.close()
        server.shutdown()
    return seconds
