"""Harbor's Agent Trajectory Interchange Format (ATIF), version 1.

A trajectory may embed those of its subagents, or name their files, and may go on in another file.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath

from terra_site.errors import BadInput
from terra_site.importers.dialogue import (
    SYSTEM_PROMPT,
    Dialogue,
    Record,
    Thread,
    blocks_of,
    first_records,
    object_at,
    records_in,
    words_in,
    write_dialogue,
)
from terra_site.importers.importer import ForeignRun, Importer
from terra_site.importers.naming import Naming
from terra_site.importers.shape.expressions import as_text

MAX_DELEGATIONS = 50
"""How deep subagents may lie within subagents."""

_MARK = re.compile(r'"(ATIF-v[\d.]+"|step_id"\s*:)')
_OPENING = re.compile(r'\s*\{\s*"schema_version"\s*:\s*"ATIF-')
_THOUGHT_LABEL = re.compile(r"(?im)^[*# ]*(?:thoughts?|thinking|reasoning)[*: ]*\s*\Z")
_EMPTY_TAGS = re.compile(r"<(\w+)>\s*</\1>")
_NO_MODEL = ("unknown", "<synthetic>")


def _is_trajectory(path: Path, head: str) -> bool:
    if _OPENING.match(head):
        return True
    first = next(first_records(path, head, _MARK), {})
    steps = blocks_of(first.get("steps"))
    has_its_fields = bool(steps) and all({"step_id", "source"} <= step.keys() for step in steps)
    is_named = as_text(first.get("schema_version")).startswith("ATIF-")
    return is_named or (has_its_fields and "name" in object_at(first, "agent"))


def _find_runs(files: list[Path], skip: Callable[[str], None]) -> Iterator[ForeignRun]:
    naming, parts = Naming(files), {}
    for path in files:
        try:
            parts[path] = _parts_of(path)
        except BadInput as fault:
            skip(str(fault))
    for path in _roots(parts):
        # Harbor keeps each as `TRIAL/agent/trajectory.json`.
        folder = path.resolve().parent
        is_trial = folder.name == "agent" and path.name.startswith("trajectory.")
        named = folder.parent.with_name(f"{folder.parent.name}.json") if is_trial else path
        for number, (_, trajectory) in enumerate(records_in(path), 1):
            name, about = naming.of_run(named, str(number) if number > 1 else "")
            read = partial(_read, path, trajectory)
            write = partial(write_dialogue, read, about | {"run_noun": "trajectory"})
            yield ForeignRun(name=name, files=tuple(parts[path]), identity=str(number), write=write)


def _roots(parts: dict[Path, list[Path]]) -> Iterator[Path]:
    """Those that are no part of another. A file has more parts than any of its parts has."""
    taken: set[Path] = set()
    for path in sorted(parts, key=lambda path: -len(parts[path])):
        if path.resolve() not in taken:
            taken.update(map(Path.resolve, parts[path]))
            yield path


def _parts_of(path: Path) -> list[Path]:
    """The file, and all that it names, directly or through others."""
    parts = {path.resolve(): path}
    unread = [(path, trajectory) for _, trajectory in records_in(path)]
    while unread:
        file, trajectory = unread.pop()
        unread += [(file, each) for each in blocks_of(trajectory.get("subagent_trajectories"))]
        results = (each for step in blocks_of(trajectory.get("steps")) for each in _results(step))
        names = [ref.get("trajectory_path") for result in results for ref in _references(result)]
        for name in (*names, trajectory.get("continued_trajectory_ref")):
            if (other := _file_named(name, file)) and other.resolve() not in parts:
                parts[other.resolve()] = other
                unread += [(other, each) for _, each in records_in(other)]
    return list(parts.values())


def _file_named(name: object, by: Path) -> Path | None:
    """Only within the folder of the file that names it. It may have been written elsewhere."""
    if isinstance(name, str) and "\0" not in name and len(name) < 255:
        for path in (by.parent / name, by.parent / PurePosixPath(name).name):
            if path.is_file() and path.resolve().is_relative_to(by.parent.resolve()):
                return path
    return None


def _results(step: Record) -> list[Record]:
    return blocks_of(object_at(step, "observation").get("results"))


def _references(result: Record) -> list[Record]:
    return blocks_of(result.get("subagent_trajectory_ref"))


def _read(path: Path, trajectory: Record, dialogue: Dialogue) -> None:
    _Trajectories(dialogue, path).read(path, trajectory, depth=0)


class _Trajectories:
    def __init__(self, dialogue: Dialogue, path: Path) -> None:
        self._out = dialogue
        self._files_read = {path.resolve()}
        self._sidechain: Thread | None = None

    def read(self, path: Path, trajectory: Record, depth: int) -> None:
        if depth > MAX_DELEGATIONS:
            raise BadInput(f"{path}: subagents lie more than {MAX_DELEGATIONS} deep.")
        name = as_text(object_at(trajectory, "agent").get("name")).strip() or "agent"
        thread = self._out.thread(name, is_delegated=depth > 0)
        part: tuple[Path, Record] | None = path, trajectory
        is_first = depth == 0
        while part:
            self._steps(*part, thread, depth, is_first)
            part, is_first = self._opened(part[1].get("continued_trajectory_ref"), part[0]), False

    def _steps(
        self, path: Path, trajectory: Record, thread: Thread, depth: int, is_first: bool
    ) -> None:
        version, agent = as_text(trajectory.get("schema_version")), object_at(trajectory, "agent")
        if version and not version.startswith("ATIF-v1"):
            raise BadInput(f"{path}: Terra reads version 1 of ATIF, and this is {version[:30]!r}.")
        if not isinstance(trajectory.get("steps"), list):
            raise BadInput(f"{path}: a trajectory needs a list of 'steps'.")
        embedded = blocks_of(trajectory.get("subagent_trajectories"))
        waiting = {as_text(each.get("trajectory_id", n)): each for n, each in enumerate(embedded)}
        self._out.context(as_text(agent.get("tool_definitions") or None), "tools on offer")
        for number, step in enumerate(blocks_of(trajectory["steps"]), 1):
            self._out.begin(f"{path.name}, step {number}", step.get("timestamp"))
            if step.get("source") not in ("system", "user", "agent"):
                raise BadInput(f"{path}: step {number}: 'source' must be system, user or agent.")
            if step.get("is_copied_context"):
                self._copied(step, is_first)
                continue
            self._step(step, self._thread_of(step, thread), agent)
            for result in _results(step):
                for reference in _references(result):
                    self._delegated(path, reference, waiting, depth + 1)
                self._out.result(words_in(result.get("content")), result.get("source_call_id"))
        for inner in waiting.values():
            self.read(path, inner, depth + 1)

    def _copied(self, step: Record, lacks_original: bool) -> None:
        if lacks_original:
            self._out.context(words_in(step.get("message")))
        else:
            self._out.leave("a step is a copy of an earlier one")

    def _thread_of(self, step: Record, thread: Thread) -> Thread:
        """Harbor marks the steps of Claude Code's delegated agents, but not which is whose."""
        if not object_at(step, "extra").get("is_sidechain"):
            return thread
        self._sidechain = self._sidechain or self._out.thread("delegated agents", is_delegated=True)
        return self._sidechain

    def _step(self, step: Record, thread: Thread, agent: Record) -> None:
        text, calls = words_in(step.get("message")), blocks_of(step.get("tool_calls"))
        model = as_text(step.get("model_name") or agent.get("model_name"))
        if step["source"] == "system":
            self._out.context(text, SYSTEM_PROMPT if step.get("step_id") == 1 else "notice")
        elif step["source"] == "user":
            self._out.prompt(thread, text)
        elif step.get("llm_call_count") == 0 or model == "<synthetic>":
            self._out.notice(text, "notice")
            self._use(Thread(f"{thread.name}'s harness", is_harness=True), step)
        else:
            thread.model = "" if model in _NO_MODEL else model
            reasoning = as_text(step.get("reasoning_content")).strip()
            # Some harnesses fill this field with a copy of the message.
            reasoning = "" if reasoning == text.strip() else reasoning
            self._out.think(thread, reasoning)
            if not _is_filler(text, calls):
                self._out.reply(thread, _without(reasoning, text))
            self._use(thread, step)

    def _use(self, thread: Thread, step: Record) -> None:
        """An id is kept only where a result names it. Other results answer all the step's calls."""
        answered = [result.get("source_call_id") for result in _results(step)]
        for call in blocks_of(step.get("tool_calls")):
            id = call.get("tool_call_id") if call.get("tool_call_id") in answered else None
            self._out.use(thread, call.get("function_name"), call.get("arguments"), id)

    def _delegated(
        self, path: Path, reference: Record, embedded: dict[str, Record], depth: int
    ) -> None:
        if inner := embedded.pop(as_text(reference.get("trajectory_id")), None):
            self.read(path, inner, depth)
        elif part := self._opened(reference.get("trajectory_path"), path):
            self.read(*part, depth)

    def _opened(self, name: object, by: Path) -> tuple[Path, Record] | None:
        path = _file_named(name, by)
        if path and path.resolve() not in self._files_read:
            self._files_read.add(path.resolve())
            return next(((path, trajectory) for _, trajectory in records_in(path)), None)
        if name and not path:
            self._out.leave("a trajectory that it names is not in its folder")
        return None


def _is_filler(text: str, calls: list[Record]) -> bool:
    """Harbor writes these where a model called a tool and said nothing."""
    fillers = [f"Executed {call.get('function_name')} {call.get('tool_call_id')}" for call in calls]
    return bool(calls) and text.strip() in (*fillers, "(tool use)", "[tool call]")


def _without(reasoning: str, message: str) -> str:
    """Some agents' reasoning is a passage of their message, which must not be speech as well."""
    before, found, after = message.partition(reasoning) if reasoning else (message, "", "")
    before = _THOUGHT_LABEL.sub("", before)
    is_a_passage = before[-1:] in ("", "\n", ">") and after.lstrip(" ")[:1] in ("", "\n", "<", "`")
    return _EMPTY_TAGS.sub("", before + after).strip() if found and is_a_passage else message


IMPORTER = Importer(
    format="atif",
    description="Trajectories in Harbor's ATIF, with those of their subagents.",
    recognises=_is_trajectory,
    find_runs=_find_runs,
)
