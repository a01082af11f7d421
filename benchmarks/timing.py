"""Time a command, with all the processes that it starts."""

import compileall
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path

import psutil

from terra_site.site.build import CACHE_FOLDER

LOOKS_PER_SEARCH = 10
REPOSITORY = Path(__file__).parents[1]
# Each project gets a user's cache folder of its own, so that a cold build can empty it.
USER_CACHE = ".user-cache"


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """The most that all its processes held at once."""


def cost_of(folder: Path, *module_and_arguments: str, source: Path = REPOSITORY) -> Cost:
    """`source` is the folder that holds the Terra to run."""
    _compile(source)
    settings = {"PYTHONPATH": str(source), "XDG_CACHE_HOME": str(folder.resolve() / USER_CACHE)}
    before = _cpu_of_ended_children()
    started, peak, seconds = time.perf_counter(), 0, dict[int, float]()
    process = psutil.Popen(
        [sys.executable, "-m", *module_and_arguments],
        cwd=folder,
        env=os.environ | settings,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    family = [process]
    for look in count():
        if process.poll() is not None:
            break
        with suppress(psutil.Error):
            # Finding children reads every process there is, which would take time from the build.
            if look % LOOKS_PER_SEARCH == 0:
                family = [process, *process.children(recursive=True)]
        held = 0
        for member in family:
            with suppress(psutil.Error):
                seconds[member.pid] = sum(member.cpu_times()[:2])
                held += member.memory_info().rss
        peak = max(peak, held)
        time.sleep(0.03)
    if process.returncode:
        raise RuntimeError(f"{module_and_arguments} failed in {folder}")
    # Sampling misses a process's last moments, and the system misses a child that outlives it.
    cpu = max(sum(seconds.values()), _cpu_of_ended_children() - before)
    return Cost(cpu, time.perf_counter() - started, peak / 1e6)


def _cpu_of_ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


@cache
def _compile(source: Path) -> None:
    """An installed package comes with its bytecode, as MkDocs does here."""
    compileall.compile_dir(source / "terra_site", quiet=1)


def terra_build(folder: Path, source: Path = REPOSITORY) -> Cost:
    return cost_of(folder, "terra_site", "build", source=source)


def fresh_build(folder: Path, source: Path = REPOSITORY) -> Cost:
    """A build with no earlier site, an empty cache and an empty store."""
    for made in ("site", CACHE_FOLDER, USER_CACHE):
        shutil.rmtree(folder / made, ignore_errors=True)
    return terra_build(folder, source)


def site_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file()) / 1e6
