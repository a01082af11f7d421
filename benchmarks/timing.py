"""Time a command, with all the processes that it starts."""

import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    megabytes: float
    """The most that all its processes held at once."""


def cost_of(folder: Path, *module_and_arguments: str) -> Cost:
    started, peak, seconds = time.perf_counter(), 0, dict[int, float]()
    process = psutil.Popen(
        [sys.executable, "-m", *module_and_arguments],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
            seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
        time.sleep(0.03)
    if process.returncode:
        raise RuntimeError(f"{module_and_arguments} failed in {folder}")
    return Cost(sum(seconds.values()), time.perf_counter() - started, peak / 1e6)


def terra_build(folder: Path) -> Cost:
    return cost_of(folder, "terra_site", "build")
