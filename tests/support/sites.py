"""The site in the current folder."""

from pathlib import Path

from terra_site.site.withholding.contents import texts_in


def published_text():
    files = [p for p in Path("site").rglob("*") if p.is_file() and "assets" not in p.parts]
    names = (path.relative_to("site").as_posix() for path in files)
    found = (texts_in(n, Path("site", n).read_bytes(), lambda _: True) for n in names)
    return " ".join(text for each in found for _, text in each)


def visit(page, address):
    page.goto(f"{Path('site').resolve().as_uri()}/{address}")
