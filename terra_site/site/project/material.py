"""MkDocs and Material build the owner's pages and our page shells. No other module knows them."""

import io
import logging
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from markdown.extensions import Extension

from terra_site.errors import BadInput
from terra_site.site.rendering.render import SCRIPTS_SLOT

MAX_DEPTH = 4

_OUR_SCRIPT = re.compile(r'<script src="[./]*assets/(?:place|terra)\.js"></script>')
_END_OF_BODY = re.compile(r'<script src="[./]*assets/javascripts/bundle|</body>')
_UNUSED_ASSETS = ("assets/javascripts/lunr", "assets/javascripts/workers", "_shells")
# Ours replaces Material's search, and the others fetch from outside or fail from disk.
_DROPPED_PLUGINS = ("search", "material/search", "offline", "material/offline")
_DEFAULT_PALETTE = [
    {
        "media": f"(prefers-color-scheme: {light})",
        "scheme": scheme,
        "primary": "custom",
        "accent": "custom",
        "toggle": {"icon": f"material/{icon}", "name": f"Switch to {other} mode"},
    }
    for light, scheme, icon, other in (
        ("light", "default", "weather-night", "dark"),
        ("dark", "slate", "white-balance-sunny", "light"),
    )
]


@dataclass(frozen=True)
class Built:
    site_name: str
    site_url: str | None
    description: str | None
    strict: bool
    shells: Sequence[str]
    """By the depth of a page's folder."""
    pages: dict[str, Path]
    """The Markdown file of each of the owner's pages, by its address."""
    warnings: Sequence[str]
    docs: Path = Path("docs")


def build_with_material(
    project: Path, out: Path, scratch: Path, themes: Sequence[Path], extension: Extension
) -> Built:
    import jinja2
    from mkdocs.commands.build import build
    from mkdocs.exceptions import MkDocsException

    with _captured_log() as log:
        try:
            config = _load_config(project, out, scratch)
            _add_theme(config, themes, scratch)
            config.markdown_extensions.append(extension)
            rendered = _record_pages(config)
            strict, config.strict = config.strict, False
            build(config)
        except (MkDocsException, jinja2.TemplateError, UnicodeDecodeError) as error:
            raise BadInput(f"{project / 'mkdocs.yml'}: {log.getvalue()}{error}") from None
    names_of_shells = map(_shell_name, range(MAX_DEPTH + 1))
    shells = [_our_scripts_first((out / name).read_text("utf-8")) for name in names_of_shells]
    _remove_unused(out)
    if not Path(config.docs_dir, "sitemap.xml").exists():
        (out / "sitemap.xml").unlink(missing_ok=True)  # The theme's template, copied unfilled.
    pages = {address: source for address, source in rendered.items() if (out / address).exists()}
    names = (config.site_name, config.site_url, config.site_description)
    return Built(*names, strict, shells, pages, log.getvalue().splitlines(), Path(config.docs_dir))


def theme_folder() -> Path:
    return Path(str(files("material") / "templates"))


def is_excerpt(html: str, position: int) -> bool:
    """Whether this place in a page is in the opening of a post, as a blog's index repeats it."""
    return html.rfind("md-post--excerpt", 0, position) > html.rfind("</article>", 0, position)


def configured_sources(project: Path) -> list[Path]:
    """The folders and files that mkdocs.yml names, as far as it can be read."""
    with suppress(Exception):  # The build that follows says what is wrong with it.
        path, _, settings = _read_settings(project)
        theme = settings["theme"] if isinstance(settings.get("theme"), dict) else {}
        named = [settings.get("docs_dir"), theme.get("custom_dir")]
        named += [*settings.get("watch", ()), *settings.get("hooks", ())]
        named += re.findall(
            r"(?m)^INHERIT: *['\"]?([^'\"\s]+)", path.read_text("utf-8") if path else ""
        )
        return [project / name for name in named if name]
    return []


def _record_pages(config: Any) -> dict[str, Path]:
    """Each page's source, noted as it is written, since a plugin may move or add pages."""
    from mkdocs.plugins import BasePlugin

    pages = {}

    class PageCollector(BasePlugin):  # type: ignore[no-untyped-call,type-arg]
        def on_nav(self, nav: Any, /, *, config: Any, files: Any) -> None:
            _drop_missing_pages(nav.items)

        def on_post_page(self, output: str, /, *, page: Any, config: Any) -> None:
            pages[page.file.dest_uri] = Path(page.file.abs_src_path or page.file.src_uri)

    config.plugins["terra"] = PageCollector()
    return pages


def _drop_missing_pages(items: list[Any]) -> None:
    """MkDocs makes a listed page whose file is gone into a link with no title."""
    for item in items:
        _drop_missing_pages(item.children or [])
    items[:] = [item for item in items if item.is_page or item.children or _is_named_link(item)]


def _is_named_link(item: Any) -> bool:
    return bool(item.is_link and item.title)


def _read_settings(project: Path) -> tuple[Path | None, Any, dict[str, Any]]:
    from mkdocs.config.defaults import MkDocsConfig
    from mkdocs.utils.yaml import get_yaml_loader, yaml_load

    path = next((p for p in project.glob("mkdocs.y*ml") if p.suffix in (".yml", ".yaml")), None)
    config = MkDocsConfig(config_file_path=str((path or project / "mkdocs.yml").absolute()))
    settings: Any = {}
    if path:
        with path.open("rb") as file:
            settings = yaml_load(file, get_yaml_loader(config=config))
    if not isinstance(settings, dict):
        raise BadInput(f"{path}: should be a set of 'key: value' pairs, such as 'site_name: Mine'.")
    return path, config, settings


def _load_config(project: Path, out: Path, scratch: Path) -> Any:
    path, config, settings = _read_settings(project)
    if "docs_dir" not in settings and not (project / "docs").is_dir():
        settings["docs_dir"] = str(scratch / "docs")
        (scratch / "docs").mkdir()
    config.load_dict(_made_offline({"site_name": "Terra", **settings}) | {"site_dir": str(out)})
    errors, warnings = config.validate()
    if errors:
        raise BadInput("\n".join(f"{path}: {key}: {error}" for key, error in errors))
    for key, warning in warnings:
        logging.getLogger("mkdocs").warning("%s: %s: %s", path, key, warning)
    # A link to a run's page is unknown to MkDocs, so links are checked once the site is whole.
    config.validation.links.not_found = config.validation.nav.not_found = logging.DEBUG
    return config


def _made_offline(settings: dict[str, Any]) -> dict[str, Any]:
    given = settings.get("theme")
    theme = {"palette": _DEFAULT_PALETTE, **(given if isinstance(given, dict) else {})}
    theme = {"favicon": "assets/terra.svg", "font": False, **theme, "name": "material"}
    theme["features"] = [
        feature
        for feature in theme.get("features") or []
        if not str(feature).startswith(("navigation.instant", "search."))
    ]
    plugins = settings.get("plugins") or []
    if isinstance(plugins, dict):
        plugins = [{name: options} for name, options in plugins.items()]
    plugins = [
        p for p in plugins if (next(iter(p)) if isinstance(p, dict) else p) not in _DROPPED_PLUGINS
    ]
    return settings | {"theme": theme, "plugins": plugins, "use_directory_urls": False}


def _add_theme(config: Any, themes: Sequence[Path], scratch: Path) -> None:
    for depth in range(MAX_DEPTH + 1):
        shell = scratch / "theme" / _shell_name(depth)
        shell.parent.mkdir(parents=True, exist_ok=True)
        shell.write_text('{% extends "shell.html" %}')
        config.theme.static_templates.add(_shell_name(depth))
    # Their addresses are absolute, or their bytes hold the date.
    config.theme.static_templates -= {"404.html", "sitemap.xml"}
    # Under the owner's `custom_dir`, over Material.
    position = 1 if config.theme.custom_dir else 0
    config.theme.dirs[position:position] = map(str, [*themes, scratch / "theme"])
    config.extra_css[:0] = ["assets/terra.css", "assets/lines.css", "assets/labs.css"]
    config.extra_javascript[:0] = ["assets/place.js", "assets/terra.js"]


def _our_scripts_first(shell: str) -> str:
    """Material's script is slow to start, and ours need nothing of it."""
    ours = "".join(_OUR_SCRIPT.findall(shell)) + SCRIPTS_SLOT
    others = _OUR_SCRIPT.sub("", shell)
    place = _END_OF_BODY.search(others)
    start = place.start() if place else len(others)
    return others[:start] + ours + others[start:]


def _shell_name(depth: int) -> str:
    return "_shells/" * depth + "_shell.html"


def _remove_unused(out: Path) -> None:
    for folder in _UNUSED_ASSETS:
        shutil.rmtree(out / folder)
    for path in (out / _shell_name(0), *out.glob("assets/*/*.min.*.map")):
        path.unlink()


@contextmanager
def _captured_log() -> Iterator[io.StringIO]:
    logger, log = logging.getLogger("mkdocs"), io.StringIO()
    handler = logging.StreamHandler(log)
    handler.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield log
    finally:
        logger.removeHandler(handler)


def squeezed(shell: str) -> str:
    """The HTML less its indentation, which would be stored again with every page."""
    return re.sub(r"\n\s+", "\n", shell)
