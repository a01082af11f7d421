"""Follow the manual's walk-throughs as a reader would. As a program, it takes their pictures.

A walk-through holds files to save, commands after `$` with what they print, and pictures, whose
title is the page that they show. In what is printed, `...` stands for anything.
"""

import doctest
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from click.testing import CliRunner

from terra_site.cli import main as terra

CHECKOUT = Path(__file__).parent.parent
_NAMES = ("publish-logs", "first-village", "design-a-world", "test-a-claim", "extend-terra")
PAGES = [CHECKOUT / "README.md", *(CHECKOUT / "docs" / f"{name}.md" for name in _NAMES)]

_STEP = re.compile(
    r"[Ss]ave\sthis\sas\s`(?P<file>[^`]+)`:\n\n```\w*\n(?P<text>.*?)```"
    r"|```console\n(?P<session>.*?)```"
    r'|!\[[^]]*\]\((?P<picture>\S+) "(?P<address>[^"]+)"\)',
    re.S,
)


class Command(NamedTuple):
    line: str
    shown: str
    printed: str

    @property
    def is_as_shown(self) -> bool:
        leeway = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        # A site's size changes with every release of the libraries in it.
        shown = re.sub(r"[\d.]+ MB", "... MB", self.shown)
        return doctest.OutputChecker().check_output(shown, self.printed, leeway)


class Picture(NamedTuple):
    file: Path
    page: Path
    fragment: str


def follow(page: Path, folder: Path) -> Iterator[Command | Picture]:
    """`folder` stands for an empty folder or, if the page uses the example, for a clone."""
    text = page.read_text("utf-8")
    if "docs/example" in text:
        made = shutil.ignore_patterns("runs", "site", ".*", "exclaim.py")
        shutil.copytree(CHECKOUT / "docs/example", folder / "docs/example", ignore=made)
    with chdir(folder):
        for step in _STEP.finditer(text):
            if step["file"]:
                Path(step["file"]).parent.mkdir(parents=True, exist_ok=True)
                Path(step["file"]).write_text(step["text"])
            elif step["picture"]:
                address, _, fragment = step["address"].partition("#")
                yield Picture(page.parent / step["picture"], Path(address).resolve(), fragment)
            else:
                for entry in re.split(r"(?m)^\$ ", step["session"])[1:]:
                    line, _, shown = entry.partition("\n")
                    yield Command(line, shown, _printed_by(line))


def _printed_by(line: str) -> str:
    match shlex.split(line, comments=True):
        case ["cd", folder]:
            os.chdir(folder)
            return ""
        case ["terra", *arguments]:
            return CliRunner().invoke(terra, arguments, catch_exceptions=False).output
    raise ValueError(f"Only `cd` and `terra` may follow a $, not: {line}")


def _take(picture: Picture) -> None:
    from playwright.sync_api import sync_playwright

    from scripts.browser import launch

    with sync_playwright() as playwright, launch(playwright) as browser:
        tab = browser.new_page(viewport={"width": 1100, "height": 680})
        tab.goto(f"{picture.page.as_uri()}#{picture.fragment}", wait_until="networkidle")
        tab.screenshot(path=picture.file)


def main() -> None:
    for page in PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            for step in follow(page, Path(scratch)):
                if isinstance(step, Picture):
                    _take(step)
                elif not step.is_as_shown:
                    print(f"{page.name}: `{step.line}` now prints:\n{step.printed}")


if __name__ == "__main__":
    main()
