"""The one place where parts are found: scenarios, measures, finders, importers, pages and tools.

A part is declared by a name in a module, such as `MEASURES`. Built-in modules are imported only
when their sort of part is asked for. Extensions come from the project's `extensions/` folder and
from installed packages, and never from a bundle.

One project is in use at a time: the working directory, unless `using_project` names another.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, TypeVar

from terra_site.registry import built_in
from terra_site.registry.declarations import Declaration, by_name
from terra_site.registry.extensions import (
    Extension,
    blamed_on,
    find_extensions,
    load_extensions,
    stamp_of,
)

T = TypeVar("T")


class Registry:
    """The parts of one project, as its extensions stood when it was made."""

    def __init__(self, project: Path) -> None:
        self.project = project
        self.extensions: list[Extension] = find_extensions(project)
        self.stamp = stamp_of(self.extensions)
        """Changes when an extension does, so that what was made with it is made again."""
        self.results: dict[object, Any] = {}

    @property
    def is_stale(self) -> bool:
        return self.stamp != stamp_of(find_extensions(self.project))

    def declared_by_extensions(self, name: str) -> list[Declaration]:
        with _loading:
            return [declaration for declaration in self._loaded if declaration.name == name]

    def parts(self, name: str, shape: type[T], key: Callable[[T], str]) -> dict[str, Declaration]:
        """All that is declared as `name`, by key. Raises `BadInput` if two have the same."""
        return by_name(
            [*built_in.declarations(name), *self.declared_by_extensions(name)], shape, key
        )

    @cached_property
    def _loaded(self) -> list[Declaration]:
        return load_extensions(self.project, self.extensions)


_loading = threading.RLock()
_chosen_project: ContextVar[Path | None] = ContextVar("project", default=None)
_latest: Registry | None = None


def current_registry() -> Registry:
    global _latest
    project = _chosen_project.get() or Path.cwd()
    with _loading:
        if _latest is None or _latest.project != project:
            _latest = Registry(project)
        return _latest


@contextmanager
def using_project(project: Path | None = None) -> Iterator[None]:
    """Take up any edit to the extensions, and report their faults by file and line."""
    global _latest
    choice = _chosen_project.set(project.resolve() if project else _chosen_project.get())
    try:
        if current_registry().is_stale:
            _latest = None
        yield
    except Exception as fault:
        raise with_extension_blamed(fault) from fault.__cause__
    finally:
        _chosen_project.reset(choice)


def with_extension_blamed(fault: Exception) -> Exception:
    """Bad input that names the file and line, if an extension raised `fault`; else `fault`."""
    return blamed_on(_latest.extensions if _latest else (), fault)


def once_per_registry(find: Callable[[Registry], T]) -> Callable[[], T]:
    """Keep the result until the project or its extensions change."""

    @wraps(find)
    def cached() -> T:
        registry = current_registry()
        if find not in registry.results:
            registry.results[find] = find(registry)
        result: T = registry.results[find]
        return result

    return cached
