"""Find and import extensions: the project's `extensions/` folder, and installed entry points.

A crash in an extension is bad input, and is reported by file and line.
"""

import hashlib
import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.metadata import entry_points
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from traceback import extract_tb

from terra_site.bundle import layout
from terra_site.errors import BadInput, TerraError
from terra_site.registry.declarations import NAMES, Declaration, declared_by, short_path

FOLDER = "extensions"
ENTRY_POINT_GROUP = "terra_site.extensions"
_NOT_IMPORTED = ("_", "test_", "tests", "conftest", "setup.py")


@dataclass(frozen=True)
class Extension:
    module: str
    """The name by which it is imported."""
    path: Path
    """A module's file, or a package's folder."""

    @property
    def name(self) -> str:
        """The name that readers see: its place in the project, or the installed module's name."""
        is_installed = not self.module.startswith(f"{FOLDER}.")
        return self.module if is_installed else f"{FOLDER}/{self.path.name}"

    @property
    def files(self) -> list[Path]:
        if not self.path.is_dir():
            return [self.path]
        inner = (path.relative_to(self.path) for path in sorted(self.path.rglob("*")))
        visible = (p for p in inner if not any(n.startswith((".", "__pycache__")) for n in p.parts))
        return [self.path / name for name in visible if (self.path / name).is_file()]

    @property
    def modules(self) -> list[str]:
        """The extension's module and all within it, except tests and private ones."""
        names = [self.module]
        for path in self.files if self.path.is_dir() else ():
            parts = path.relative_to(self.path).parts
            parts = parts[:-1] if path.name == "__init__.py" else parts
            if path.suffix == ".py" and not any(n.startswith(_NOT_IMPORTED) for n in parts):
                names.append(".".join([self.module, *parts]).removesuffix(".py"))
        return list(dict.fromkeys(names))


def find_extensions(project: Path) -> list[Extension]:
    """List the installed extensions and the project's own, without importing the project's."""
    return [*_installed(tuple(sys.path)), *_in_project(project)]


def stamp_of(extensions: Sequence[Extension]) -> str:
    states = [(file, file.stat()) for extension in extensions for file in extension.files]
    changes = [(str(file), state.st_size, state.st_ctime_ns) for file, state in states]
    return hashlib.sha256(ascii(changes).encode()).hexdigest()[:32]


def load_extensions(project: Path, extensions: Sequence[Extension]) -> list[Declaration]:
    _forget_project_modules()
    if any(extension.path.parent == project / FOLDER for extension in extensions):
        package = ModuleSpec(FOLDER, None, is_package=True)
        package.submodule_search_locations = [str(project / FOLDER)]
        sys.modules[FOLDER] = module_from_spec(package)
    return [declaration for extension in extensions for declaration in _load(extension)]


def _in_project(project: Path) -> Iterator[Extension]:
    in_a_bundle = any(
        (folder / layout.MANIFEST).is_file() and (folder / layout.EVENTS).is_file()
        for folder in (project, *project.parents)
    )
    for path in [] if in_a_bundle else sorted((project / FOLDER).glob("[!.]*")):
        if path.name != "__pycache__" and (path.is_dir() or path.suffix == ".py"):
            yield Extension(f"{FOLDER}.{path.name.removesuffix('.py')}", path)


@cache
def _installed(import_path: tuple[str, ...]) -> list[Extension]:
    found = []
    for point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name):
        # Finding a module within a package would import that package, which may be broken.
        top, *inner = point.module.split(".")
        spec = find_spec(top)
        home = spec and next(iter(spec.submodule_search_locations or ()), spec.origin)
        path = Path(home or "").joinpath(*inner)
        path = path if path.exists() else path.with_suffix(".py")
        if not home or not path.exists():
            raise BadInput(
                f"The installed extension '{point.name}' names the module {point.module}, "
                "which does not exist. Mend its entry point, or uninstall it."
            )
        found.append(Extension(point.module, path))
    return found


def _load(extension: Extension) -> Iterator[Declaration]:
    if extension.path.name.startswith(_NOT_IMPORTED):
        return
    if "." in extension.path.name.removesuffix(".py"):
        raise BadInput(f"{short_path(extension.path)}: Python cannot import a name with a dot.")
    with _without_bytecode():
        modules = [importlib.import_module(name) for name in extension.modules]
    scenarios = {getattr(getattr(module, "SCENARIO", None), "name", None) for module in modules}
    scenarios.discard(None)
    scenario = scenarios.pop() if len(scenarios) == 1 else None
    for module in modules:
        for name in NAMES:
            yield from declared_by(module, name, scenario)


def _forget_project_modules() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == FOLDER]:
        del sys.modules[name]
    importlib.invalidate_caches()


@contextmanager
def _without_bytecode() -> Iterator[None]:
    """Python would take cached bytecode for a file that was edited within the same second."""
    earlier, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = earlier


def blamed_on(extensions: Sequence[Extension], fault: Exception) -> Exception:
    """Turn a crash in an extension into bad input. Any other fault is returned as it is."""
    if isinstance(fault, TerraError | BrokenPipeError):
        return fault
    places = [(frame.filename, frame.lineno) for frame in extract_tb(fault.__traceback__)]
    problem = str(fault)
    if isinstance(fault, SyntaxError):
        places.append((fault.filename or "", fault.lineno))
        problem = fault.msg
    for file, line in reversed(places):
        if any(Path(file).is_relative_to(extension.path) for extension in extensions):
            return BadInput(f"{short_path(Path(file))}:{line}: {type(fault).__name__}: {problem}")
    return fault
