"""The baseline: bare transcripts as Markdown, built by stock Material with its own search."""

from itertools import islice
from pathlib import Path

from benchmarks.timing import Cost, cost_of
from terra_site.bundle import Bundle
from terra_site.bundle.addresses import LINES_PER_PAGE

_CONFIG = "site_name: Stock\nuse_directory_urls: false\ntheme: {name: material, font: false}\n"


def build_stock(bundle: Bundle, folder: Path) -> Cost:
    (folder / "docs").mkdir(parents=True)
    (folder / "mkdocs.yml").write_text(_CONFIG)
    (folder / "docs/index.md").write_text("# Stock")
    events, number = bundle.events(), 0
    while page := list(islice(events, LINES_PER_PAGE)):
        number += 1
        lines = "\n\n".join(f"**{event.actor}**: {event.text}" for event in page)
        (folder / f"docs/{number}.md").write_text(f"# Page {number}\n\n{lines}")
    return cost_of(folder, "mkdocs", "build")
