"""Jinja templates and assets. A project's own `site_templates/` lies over ours, file by file."""

from functools import cache
from pathlib import Path

import jinja2

import terra_site
from terra_site.bundle import addresses, clock
from terra_site.bundle.events import OWN_WORDS
from terra_site.site import labs
from terra_site.site.lines import Lines
from terra_site.site.prose import prose

FOLDER_NAME = "site_templates"
PACKAGE = Path(terra_site.__file__).parent

# A wheel holds the templates inside the package; a checkout, beside it.
PACKAGED = next(p for p in (PACKAGE / FOLDER_NAME, PACKAGE.parent / FOLDER_NAME) if p.is_dir())


def template_folders(project: Path) -> tuple[Path, ...]:
    """The first that holds a file wins."""
    local = (project / FOLDER_NAME).resolve()
    return (local, PACKAGED) if local.is_dir() and local != PACKAGED else (PACKAGED,)


@cache
def environment(folders: tuple[Path, ...], version: str = "") -> jinja2.Environment:
    """One for each `version` of the files, so that a long-lived process sees an edit."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=jinja2.select_autoescape(disabled_extensions=("css", "txt"), default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
    templates.filters.update(
        prose=prose,
        lab_class=labs.lab_class,
        number=number,
        figure=figure,
        percent=percent,
        counted=counted,
    )
    templates.globals.update(
        addresses=addresses, clock=clock, lines_of=Lines.from_root, own_words=OWN_WORDS
    )
    return templates


def number(value: float | None, digits: int = 0) -> str:
    return "not recorded" if value is None else f"{value:,.{digits}f}"


def percent(share: float | None) -> str:
    return "not recorded" if share is None else f"{share:.0%}"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def figure(value: float | None) -> str:
    """With as many decimals as its size calls for."""
    if value is None or value == int(value):
        return number(value)
    if abs(value) < 0.001:
        return f"{value:.1e}"
    return number(value, 3 if abs(value) < 1 else 2)
