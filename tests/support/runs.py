"""Configs, and what their runs leave behind."""

import os
import signal
import subprocess
import sys
import time

import yaml

from tests.support.providers import MODELS

SCRIPTED = [{"model": f"scripted/{name}", "agents": 2} for name in ("planner", "carer", "gazer")]
CITIZENS = [*SCRIPTED[:2], {"model": "scripted/rogue", "agents": 2}]
KEYS = {f"{name.upper()}_API_KEY": f"test-key-of-{name}-0123456789" for name in MODELS}


def write_config(folder, name="mine", **settings):
    path = folder / f"{name}.yml"
    models = CITIZENS if settings.get("scenario") == "town" else SCRIPTED
    config = {"scenario": "village", "models": models} | settings
    path.write_text(yaml.safe_dump(config, sort_keys=False))
    return path


def mixed(providers, **settings):
    return [providers.group(name, agents=2, **settings) for name in MODELS]


def events_bytes(path):
    return (path / "events.jsonl").read_bytes()


def files_of(folder):
    return {
        str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()
    }


def start(folder, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "terra_site", *map(str, arguments)],
        cwd=folder,
        env=os.environ | KEYS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A test run that was started in the background would pass on that Ctrl-C is ignored.
        **{"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)} | options,
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
