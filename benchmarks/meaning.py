"""Finding a real line from a paraphrase: by the command, in the browser, and by keywords.

The lines are from the public logs in `TERRA_TEST_DATA`. A model wrote the paraphrases.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

from playwright.sync_api import Browser, sync_playwright

import terra_site
from benchmarks.figures import Figure
from benchmarks.real_logs import DATA, data_is_present
from scripts.browser import launch

FEW_SOURCES = ("werewolf", "smallville/compressed_storage")
TOP = 10
CONTEXT = 2  # The lines that `terra search --meaning` shows on each side of a hit.
Place = tuple[str, int]


def measure(scratch: Path) -> Iterator[Figure]:
    if not data_is_present():
        return
    here = Path(__file__).parent
    with sync_playwright() as playwright, launch(playwright, whole=True) as browser:
        few = [DATA / source for source in FEW_SOURCES]
        yield from _figures(browser, scratch / "few", few, here / "paraphrases.txt")
        yield from _figures(
            browser, scratch / "all", [DATA], here / "labels/paraphrases_held_out.txt"
        )


def _figures(browser: Browser, project: Path, logs: list[Path], labels: Path) -> Iterator[Figure]:
    terra_site.import_paths(logs, project / "runs")
    (project / "publish.yml").write_text("meaning: true")
    site = terra_site.build(project / "runs", project / "site", project=project).path
    archive = terra_site.Archive(project / "runs")
    size = f"{sum(1 for bundle in archive.bundles() for _ in bundle.events()):,} lines"
    cases = [row.split(" ", 2) for row in labels.read_text("utf-8").splitlines()]
    loaded: list[int] = []
    in_page = partial(_search_page, browser, site, loaded)

    def by_command(words: str, meaning: bool = False) -> list[Place]:
        return [(h.run, h.seq) for h in archive.search(words, meaning=meaning, limit=TOP).hits]

    command = _found(cases, partial(by_command, meaning=True))
    page = _found(cases, lambda words: in_page(q=words))
    any_word = _found(cases, lambda words: by_command(" OR ".join(words.split())))
    for way, found in (("command", command), ("page", page), ("any of its words", any_word)):
        detail = f"{len(found)} of {len(cases)}"
        yield Figure(f"Found in {size}: {way}", 100 * len(found) / len(cases), "%", detail=detail)
    yield Figure(
        f"Of the command's finds in {size}, the page's too",
        100 * len(command & page) / len(command),
        "%",
        at_least=90,
        detail=f"{len(command & page)} of {len(command)}; {len(page - command)} others besides",
    )
    for run, seq, words in cases:
        in_page(q=f"{words} -lab:google")
        whole_id = next(bundle.id for bundle in archive.bundles() if bundle.id.startswith(run))
        in_page(like=f"{whole_id}/{seq}")
    detail = f"the most of {len(loaded)} searches, with filters and “more like this”"
    yield Figure(f"Loaded, with the page itself, {size}", max(loaded) / 1e6, "MB", 5, detail=detail)


def _found(cases: Sequence[list[str]], search: Callable[[str], list[Place]]) -> set[int]:
    return {
        number
        for number, (run, seq, words) in enumerate(cases)
        if any(id.startswith(run) and abs(at - int(seq)) <= CONTEXT for id, at in search(words))
    }


def _search_page(browser: Browser, site: Path, loaded: list[int], **asked: str) -> list[Place]:
    """From cold. The bytes that it took are added to `loaded`."""
    files: set[str] = set()
    with browser.new_context() as context:
        page = context.new_page()
        page.on("request", lambda sent: files.add(sent.url))
        page.goto(f"{site.as_uri()}/search.html?{urlencode({'meaning': 1, **asked})}")
        page.wait_for_selector("[data-total]")
        links = [hit.get_attribute("href") or "" for hit in page.locator("[data-hit]").all()]
    paths = (Path(unquote(urlsplit(url).path)) for url in files if url.startswith("file:"))
    loaded.append(sum(path.stat().st_size for path in paths))
    return [(link.split("/")[1], int(link.rpartition("#e")[2])) for link in links[:TOP]]
