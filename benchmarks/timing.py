"""Time a command, with all the processes that it starts."""

import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil

from terra_site.site.build import CACHE_FOLDER

LOOKS_PER_SEARCH = 10


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """The most that all its processes held at once."""


def cost_of(folder: Path, *module_and_arguments: str, one_core: bool = False) -> Cost:
    started, peak, seconds = time.perf_counter(), 0, dict[int, float]()
    process = psutil.Popen(
        [sys.executable, "-m", *module_and_arguments],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    if one_core:
        process.cpu_affinity(process.cpu_affinity()[:1])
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
    return Cost(sum(seconds.values()), time.perf_counter() - started, peak / 1e6)


def terra_build(folder: Path, one_core: bool = False) -> Cost:
    return cost_of(folder, "terra_site", "build", one_core=one_core)


def fresh_build(folder: Path, one_core: bool = False) -> Cost:
    for made in ("site", CACHE_FOLDER):
        shutil.rmtree(folder / made, ignore_errors=True)
    return terra_build(folder, one_core)


def site_megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in (folder / "site").rglob("*") if path.is_file()) / 1e6
