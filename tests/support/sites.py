"""The site in the current folder."""

from pathlib import Path

from tests.site.projects import readable


def published_text():
    files = [p for p in Path("site").rglob("*") if p.is_file() and "assets" not in p.parts]
    names = (path.relative_to("site").as_posix() for path in files)
    found = (name.encode() + readable(name, Path("site", name).read_bytes()) for name in names)
    return b" ".join(found).decode(errors="replace")


def visit(page, address):
    page.goto(f"{Path('site').resolve().as_uri()}/{address}")
