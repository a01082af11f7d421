"""Import each public source in `TERRA_TEST_LOGS` with no option, and compare it with the truth.

The folder holds a folder for each source, and `expected.json`, which gives for each its `runs`,
`spoken_lines` and `private_lines` and, in `per_run`, its `speakers` and `models`. A source is:

- right, if it imports, and all those agree;
- asks, if it stores no run, or leaves a draft while no run that it stores says too much;
- wrong, in every other case. Lines that are missing count, as well as lines that are false.

Counts cannot show that each line stands under the right name, so read the transcripts too.
"""

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import terra_site
from benchmarks.figures import Figure
from terra_site.bundle import Bundle, Kind
from terra_site.importers.intake import Unsure

LOGS = Path(os.environ.get("TERRA_TEST_LOGS", Path(__file__).parents[2] / "shared/logs"))

# The truth may call a chat's sides by these words, where the log or Terra has another name.
_ROLES = {"user", "human", "system", "assistant", "agent", "gpt", "functioncall", "observation"}
_ROLES |= {"subagents"}


def measure(scratch: Path) -> Iterator[Figure]:
    if not (LOGS / "expected.json").is_file():
        print("Skipped: set TERRA_TEST_LOGS to the folder of public sources.", file=sys.stderr)
        return
    verdicts: dict[str, list[str]] = {"right": [], "asks": [], "wrong": []}
    for name, truth in json.loads((LOGS / "expected.json").read_bytes()).items():
        if not (LOGS / name).is_dir():
            print(f"Skipped: {name} is not in {LOGS}.", file=sys.stderr)
            continue
        verdict, detail = verdict_on(LOGS / name, truth, scratch / name)
        verdicts[verdict].append(name)
        print(f"{name}: {verdict}. {detail}", file=sys.stderr)
    for verdict, names in verdicts.items():
        at_most = 0 if verdict == "wrong" else None
        yield Figure(verdict.capitalize(), len(names), "sources", at_most, detail=", ".join(names))


def verdict_on(source: Path, truth: dict[str, Any], scratch: Path) -> tuple[str, str]:
    try:
        report = terra_site.import_paths([source], scratch / "runs")
    except Unsure as unsure:
        bundles = [Bundle(path) for path in unsure.report.imported]
        faults = list(_differences(bundles, truth, is_whole=False))
        doubt = f"{len(bundles)} runs stored. {unsure.report.drafts[0].doubts[0]}"
        return ("wrong", "; ".join(faults)) if faults else ("asks", doubt)
    except terra_site.BadInput:
        return "asks", "Refused, with no draft."
    faults = list(_differences([Bundle(path) for path in report.imported], truth, is_whole=True))
    return "wrong" if faults else "right", "; ".join(faults)


def _differences(bundles: list[Bundle], truth: dict[str, Any], is_whole: bool) -> Iterator[str]:
    by_agents, by_others, private = Counter[str](), Counter[str](), 0
    for bundle in bundles:
        cast = {agent.id: agent for agent in bundle.manifest.cast}
        for event in bundle.events():
            private += event.kind == Kind.THOUGHT
            if event.kind == Kind.SAID and (agent := cast.get(event.actor or "")):
                (by_others if agent.narrator else by_agents)[_folded(agent.name)] += 1
    # Some truths count the user's words as speech, and some only the agents'.
    users = by_others["user"] + by_others["human"]
    counts = {
        "runs": [len(bundles)],
        "spoken_lines": [by_agents.total(), by_agents.total() + users],
        "private_lines": [private],
    }
    for name, found in counts.items():
        if name in truth and truth[name] not in found and (is_whole or found[0] > truth[name]):
            yield f"{name} {' or '.join(map(str, sorted(set(found))))}, not {truth[name]}"
    runs = truth.get("per_run", [])
    if is_whole or len(runs) == truth.get("runs"):
        yield from _cast_differences(bundles, set(by_agents), runs, is_whole)


def _cast_differences(
    bundles: list[Bundle], spoke: set[str], runs: list[dict[str, Any]], is_whole: bool
) -> Iterator[str]:
    speakers = {_folded(name) for run in runs for name in run.get("speakers", ())}
    cast = [agent for bundle in bundles for agent in bundle.manifest.cast if not agent.narrator]
    names = {_folded(each) for agent in cast for each in (agent.name, agent.id)}
    is_named = bool(speakers - _ROLES) and not all(map(str.isdecimal, speakers))
    if is_named and is_whole and (missing := speakers - _ROLES - names):
        yield f"not in the cast: {', '.join(sorted(missing))}"
    if is_named and len(runs) >= len(bundles) and (strangers := spoke - speakers - _ROLES):
        yield f"no such speakers: {', '.join(sorted(strangers))}"
    models = _folded(json.dumps([run.get("models") for run in runs]))
    named = {agent.model for agent in cast if agent.model}
    is_known = len(runs) >= len(bundles) and any(run.get("models") for run in runs)
    if is_known and (false := [m for m in named if _folded(m.rpartition("/")[2]) not in models]):
        yield f"no such models: {', '.join(sorted(false))}"


def _folded(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name)).casefold()
