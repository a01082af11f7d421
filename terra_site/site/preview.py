"""`terra serve`: the site on loopback, rebuilt as its sources change."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from watchdog.events import FileSystemEvent, FileSystemEventHandler
from watchdog.observers import Observer

from terra_site.archive.aliases import ALIAS_FILES
from terra_site.errors import TerraError
from terra_site.replacing import is_draft
from terra_site.site.build import CACHE_FOLDER, build
from terra_site.site.building.output import check_is_ours
from terra_site.site.project.material import configured_sources
from terra_site.site.publishing import could_be_publishing
from terra_site.site.rendering.templates import PACKAGED

SETTLE_SECONDS = 0.3
_SOURCES = (
    "docs",
    "site_templates",
    "extensions",
    "rubrics",
    "overrides",
    "mkdocs.yml",
    "mkdocs.yaml",
)
_CHANGES = ("created", "modified", "deleted", "moved")
_RELOADER = b'<script src="/.terra/reload.js"></script></body>'


class _Server(ThreadingHTTPServer):
    state = ""
    """The number of the last good build; then, after a line break, what has been wrong since."""


class _Handler(SimpleHTTPRequestHandler):
    server: _Server

    def do_GET(self) -> None:
        path = Path(self.translate_path(self.path))
        page = path / "index.html" if self.path.partition("?")[0].endswith("/") else path
        # Another site could reach this one through a name of its own that points here.
        if self.headers.get("Host", "").rpartition(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path == "/.terra/state":
            self._send(self.server.state.encode(), "text/plain")
        elif self.path == "/.terra/reload.js":
            self._send((PACKAGED / "reload.js").read_bytes(), "text/javascript")
        elif page.suffix == ".html" and page.is_file():
            self._send(page.read_bytes().replace(b"</body>", _RELOADER), "text/html")
        elif self.path == "/":
            self._send(
                b"<!doctype html><title>Terra</title><body>No site yet." + _RELOADER, "text/html"
            )
        else:
            super().do_GET()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass

    def _send(self, content: bytes, media_type: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


class _Watcher(FileSystemEventHandler):
    def __init__(self, runs: Path, out: Path) -> None:
        self.changed = threading.Event()
        self._observer, self._watched = Observer(), set[tuple[Path, int, bool]]()
        self._runs, self._out, self._sources = runs, out.resolve(), list[Path]()
        self._observer.start()

    def watch_folders(self) -> None:
        """Watch the source folders. Called before each build, since they may have changed."""
        named = [self._runs, *map(Path, _SOURCES), *configured_sources(Path())]
        self._sources = [path.resolve() for path in named]
        for source in self._sources:
            self._watch(source.parent, recursive=False)
            self._watch(source, recursive=True)

    def _watch(self, folder: Path, recursive: bool) -> None:
        if (
            folder.is_dir()
            and (key := (folder, folder.stat().st_ino, recursive)) not in self._watched
        ):
            self._watched.add(key)
            self._observer.schedule(self, str(folder), recursive=recursive)

    def on_any_event(self, event: FileSystemEvent) -> None:
        paths = [Path(str(path)) for path in (event.src_path, event.dest_path) if path]
        # `watch: [.]` covers the build's own writing too.
        paths = [p for p in paths if not (p.is_relative_to(self._out) or _is_scratch(p))]
        ours = any(path.is_relative_to(source) for path in paths for source in self._sources)
        ours = ours or any(could_be_publishing(p) or p.name in ALIAS_FILES for p in paths)
        if ours and event.event_type in _CHANGES:
            self.changed.set()


def _is_scratch(path: Path) -> bool:
    return CACHE_FOLDER in path.parts or is_draft(path)


def serve(runs: Path, out: Path, port: int, tell: Callable[[str], None]) -> None:
    """Serve the site, and rebuild it on each change, until Ctrl-C."""
    check_is_ours(out)
    try:
        server = _Server(("127.0.0.1", port), partial(_Handler, directory=str(out.resolve())))
    except OSError as error:
        raise TerraError(f"Port {port}: {error.strerror}. Choose another with --port.") from None
    watcher = _Watcher(runs, out)
    watcher.watch_folders()
    _rebuild(runs, out, server, tell)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    tell(f"Serving at http://127.0.0.1:{server.server_port}/ until Ctrl-C.")
    with suppress(KeyboardInterrupt):
        while watcher.changed.wait():
            time.sleep(SETTLE_SECONDS)
            watcher.changed.clear()
            watcher.watch_folders()
            _rebuild(runs, out, server, tell)


def _rebuild(runs: Path, out: Path, server: _Server, tell: Callable[[str], None]) -> None:
    started = time.monotonic()
    try:
        site = build(runs, out)
    except Exception as fault:  # A half-saved file can fail in any way, and the next save mends it.
        problem = str(fault) if isinstance(fault, TerraError) else repr(fault)
        server.state = f"{server.state.partition(chr(10))[0]}\n{problem}"
        tell(f"{problem}\nThe last good site is still served.")
        return
    server.state = str(time.time_ns())
    removed = [f"Removed {site.removed_zip}, which was out of date."] if site.removed_zip else []
    tell("\n".join([*site.warnings, *removed, f"Built in {time.monotonic() - started:.1f} s."]))
