"""What the runner adds to its calls, how it ages over a long run, and what its inputs take."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import fmean, median
from typing import Any

import terra_site
from benchmarks.figures import Figure
from terra_site.bundle import Bundle, Call, layout
from terra_site.bundle.events import day_of
from terra_site.engine.scenario import presets
from terra_site.runner.progress import Progress
from terra_site.scenarios.village.world.daytime import time_of
from terra_site.userfiles import YamlFile
from tests.support.providers import MockProviders
from tests.support.runs import write_config

LATENCY = 0.2
STEPS = 30


def measure(scratch: Path) -> Iterator[Figure]:
    yield _overhead(scratch)
    yield from _long_run(scratch)
    yield from _declared_world(scratch)


def _overhead(scratch: Path) -> Figure:
    with MockProviders(latency=LATENCY) as server:
        group = server.group(agents=30)
        terra_site.run(write_config(scratch, models=[group], steps=1), runs=scratch)
        started = time.perf_counter()
        bundle = terra_site.run(write_config(scratch, models=[group], steps=STEPS), runs=scratch)
        ours = time.perf_counter() - started
        waves = list(_waves(bundle))
        started = time.perf_counter()
        asyncio.run(_bare(waves, group))
        bare = time.perf_counter() - started
    detail = f"{ours:.1f} s against {bare:.1f} s, {sum(map(len, waves))} calls"
    return Figure(
        "A run against bare LiteLLM, 30 agents at 200 ms", ours / bare, "×", 1.25, detail=detail
    )


def _waves(bundle: Bundle) -> Iterator[list[dict[str, Any]]]:
    """Within a step, every agent's first call, then every agent's second, and so on."""
    for _, calls in groupby(bundle.calls(), lambda call: call.step):
        by_agent = defaultdict(list)
        for call in calls:
            schema = {
                "name": "reply",
                "strict": True,
                "schema": json.loads(bundle.parts[call.schema or ""]),
            }
            form = {"type": "json_schema", "json_schema": schema}
            by_agent[call.agent].append(
                {"messages": bundle.messages(call), "response_format": form}
            )
        for depth in range(max(map(len, by_agent.values()))):
            yield [own[depth] for own in by_agent.values() if depth < len(own)]


async def _bare(waves: list[list[dict[str, Any]]], group: dict[str, Any]) -> None:
    import litellm

    route = {"model": group["model"], "api_base": group["api_base"], "api_key": "none"}
    for wave in waves:
        await asyncio.gather(*(litellm.acompletion(**route, **call) for call in wave))


def _long_run(scratch: Path) -> Iterator[Figure]:
    clock: dict[int, float] = {}

    def watch(progress: Progress) -> None:
        clock[day_of(time_of(progress.steps))] = time.process_time()

    models = [{"model": f"scripted/{name}", "agents": 10} for name in ("planner", "carer", "gazer")]
    bundle = terra_site.run(
        write_config(scratch, models=models, days=15), runs=scratch, watch=watch
    )
    early, late = clock[2] - clock[1], clock[15] - clock[14]
    yield Figure(
        "CPU of day 15 against day 2",
        late / early,
        "×",
        1.5,
        detail=f"{late:.2f} s against {early:.2f} s",
    )

    def size(call: Call) -> int:
        return sum(len(message["content"].encode()) for message in bundle.messages(call))

    calls = list(bundle.calls())
    early, late = (
        fmean(size(c) for c in calls if day_of(time_of(c.step)) == day) for day in (2, 15)
    )
    yield Figure(
        "Prompt size, day 15 against day 2",
        late / early,
        "×",
        1.5,
        detail=f"{late:.0f} against {early:.0f} bytes",
    )
    references = sum(
        len(part) + 3 for call in calls for message in call.messages for part in message.parts
    )
    stored, inline = (bundle.path / layout.PARTS).stat().st_size + references, sum(map(size, calls))
    detail = f"{stored / 1e6:.1f} MB with references, against {inline / 1e6:.1f} MB"
    yield Figure("Stored inputs against inline", stored / inline, "×", 0.2, detail=detail)
    yield Figure("Calls a day, 30 scripted agents", len(calls) / 15, "calls", 2000)


def _declared_world(scratch: Path) -> Iterator[Figure]:
    """Each preset's rules with 30 agents, against the village. Checking the config is counted."""
    models = [{"model": f"scripted/{name}", "agents": 10} for name in ("planner", "carer", "gazer")]
    cast = [{"name": f"Person {number}", "about": "You keep bees."} for number in range(30)]

    def milliseconds_a_call(**config: Any) -> float:
        started = time.process_time()
        bundle = terra_site.run(write_config(scratch, **config | {"models": models}), runs=scratch)
        return 1000 * (time.process_time() - started) / len(list(bundle.calls()))

    for name in ("commons", "office", "ship"):
        world = YamlFile.read(presets()[name]).data | {"personas": cast, "ends": [], "days": 20}
        # Nobody leaves, so all 30 play to the end.
        world["rules"] = [rule for rule in world["rules"] if "leaves" not in rule]
        world = json.loads(json.dumps(world))
        pairs = [(milliseconds_a_call(**world), milliseconds_a_call(days=5)) for _ in range(3)]
        ours, village = map(median, zip(*pairs, strict=True))
        title = f"CPU a call, `{name}` with 30 agents against the village"
        yield Figure(
            title, ours / village, "×", 1.5, detail=f"{ours:.2f} ms against {village:.2f} ms"
        )
