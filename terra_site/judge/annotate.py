"""Run a judge's tasks. Running them again repeats no recorded call."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count, islice
from pathlib import Path

import msgspec

from terra_site.analysis.labels import (
    Annotation,
    Citation,
    Label,
    own_files,
    read_annotation,
    run_identity,
    verbatim_citations,
    write_annotation,
)
from terra_site.analysis.run import Run
from terra_site.bundle import Bundle, CallKey, Message
from terra_site.bundle.beside import judges_tapes, require_in_place
from terra_site.bundle.store import annotations_folder
from terra_site.bundle.upgrade import upgrade_config
from terra_site.engine.actions import Form
from terra_site.errors import BadInput, Paused, TerraError
from terra_site.gateway.groups import Group
from terra_site.gateway.pacing.budget import Budget, usual_cap
from terra_site.gateway.pacing.ledger import spent_by
from terra_site.gateway.pacing.pool import Pool
from terra_site.gateway.providers.routes import Route
from terra_site.gateway.requests import Request, all_landed, asking_with_room
from terra_site.gateway.tape import Tape
from terra_site.judge.blinding import BlindedLines
from terra_site.judge.showing import task_lines
from terra_site.judge.tapes import JUDGES_MORE_ROOM, judge_tape
from terra_site.judge.tasks import TASKS, JudgeItem, Task, own_question
from terra_site.minds.asking import ask_for_form
from terra_site.minds.prompts import Prompts, packaged_prompts
from terra_site.userfiles import YamlFile

USUAL_TASKS = ("quotes", "episodes", "days")
_CITATION = re.compile(r"\W*(\d{1,12})[\]).:]*\s*[\"“]?(\S.*?)[\"”]?\s*", re.DOTALL)


class Judgement(Form):
    comment: str = ""
    verdict: str
    evidence: list[str] = []


def judge_group(model: str, api_base: str | None = None, api_key_env: str | None = None) -> Group:
    given = YamlFile.parse(model, "--model").data if model.startswith("{") else {"model": model}
    access = {"api_base": api_base, "api_key_env": api_key_env}
    group = YamlFile("--model", None, None).validate(Group, access | given)
    if not group.served:
        raise BadInput(
            "--model: a judge must be a language model. No scripted one can judge, and a person "
            "labels with `terra label`."
        )
    return group


def budget_for(group: Group, given: float | None) -> float | None:
    return usual_cap([group]) if given is None else given


def annotate(
    bundle: Bundle,
    group: Group,
    *,
    tasks: Sequence[str] = (),
    question: str | None = None,
    limit: int = 200,
    budget: float | None = None,
) -> Iterator[tuple[Path, Annotation]]:
    """Each task's file and labels, as it is finished."""
    chosen = [TASKS[name] for name in tasks or (() if question else USUAL_TASKS)]
    run, folder = Run(bundle), annotations_folder(bundle.path)
    cap = budget_for(group, budget)
    Route.to(group, cap is not None)
    for task in [*chosen, *([own_question(question)] if question else ())]:
        identity = f"{group.model_dump_json(exclude={'agents', 'plays'})} {task.question}"
        name = f"{task.name}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"
        path = folder / f"{name}.json"
        if path in own_files(run) and _is_enough(stored := read_annotation(path), run, task, limit):
            yield path, stored
            continue
        spent = sum(spent_by(Bundle(tape)) for tape in judges_tapes(bundle, run.events))
        pool = Pool(budget=Budget(cap, spent))
        try:
            runner = _TaskRunner(run, task, group)
            annotation = pool.run(runner.judge(folder / f"{name}-tape", pool, limit))
        except Paused as pause:
            raise Paused(
                f"Paused. {pause}\nTo go on, give the command again, or raise --budget."
            ) from None
        require_in_place(bundle, annotation.of_run)
        yield path, write_annotation(path, partial(_added_to, new=annotation))


def _is_enough(stored: Annotation, run: Run, task: Task, limit: int) -> bool:
    """Labels that were paid for stay, though a later Terra may pick or show other lines."""
    wanted = len(list(islice(task.items(run), limit)))
    return stored.events == len(run.events) and stored.asked >= wanted


def _added_to(stored: Annotation | None, new: Annotation) -> Annotation:
    """A lower `--limit` than before takes no label away."""
    if stored is None or stored.asked <= new.asked:
        return new
    labels = {(x.seq, x.agent, x.episode): x for x in (*stored.labels, *new.labels)}
    asked = max(stored.asked, len(labels))
    return msgspec.structs.replace(new, labels=tuple(labels.values()), asked=asked)


class _TaskRunner:
    """Puts one task to the judge, item by item."""

    def __init__(self, run: Run, task: Task, group: Group) -> None:
        self._run, self._task, self._group = run, task, group
        self._blind, self._prompts = (
            BlindedLines(run),
            Prompts(packaged_prompts(Path(__file__).parent)),
        )
        self._dropped, self._unwrap = 0, True

    async def judge(self, tape_path: Path, pool: Pool, limit: int) -> Annotation:
        task, items = self._task, list(islice(self._task.items(self._run), limit))
        with judge_tape(self._run, tape_path, task.title, self._group, pool) as tape:
            self._unwrap = upgrade_config(Bundle(tape_path).config())["unwrap_replies"]
            asked = (self._label(item, number, tape) for number, item in enumerate(items))
            results = await all_landed(asked)
        labels = tuple(result for result in results if isinstance(result, Label))
        if items and not labels:
            raise TerraError(f"The judge gave no usable reply. Its replies are in {tape_path}.")
        return Annotation(
            task=task.name,
            title=task.title,
            question=task.question,
            judge=self._group.player,
            events=len(self._run.events),
            of_run=run_identity(self._run),
            asked=len(items),
            dropped_citations=self._dropped,
            cost=spent_by(Bundle(tape_path)),
            labels=labels,
        )

    async def _label(self, item: JudgeItem, number: int, tape: Tape) -> Label | None:
        lines, abridged = task_lines(self._blind, item.events)
        facts = {"lines": lines, "subject": self._blind.text(item.subject)}
        prompt = self._prompts.render("judge", facts | {"question": self._task.question})
        # Keyed by the prompt too, so that a run that has grown since is judged afresh.
        subject, tries = hashlib.sha256(prompt.encode()).hexdigest()[:12], count()

        ask = asking_with_room(
            tape,
            self._group,
            lambda _: CallKey(number, subject, "judge", next(tries)),
            JUDGES_MORE_ROOM,
        )
        request = Request(purpose="judge", messages=[Message(role="user", content=prompt)])
        options = {"verdict": self._task.verdicts}
        answer, _ = await ask_for_form(ask, request, Judgement, options, unwrap=self._unwrap)
        return self._labelled(item, answer, abridged) if answer else None

    def _labelled(self, item: JudgeItem, answer: Judgement, abridged: bool) -> Label | None:
        verdicts = self._task.verdicts
        verdict = answer.verdict.strip().lower() if verdicts else answer.verdict.strip()
        if verdicts and verdict not in verdicts:
            return None
        shown = {event.seq for event in item.events}
        cited = (Citation(int(m[1]), m[2]) for m in map(_CITATION.fullmatch, answer.evidence) if m)
        citations = verbatim_citations(self._run, (each for each in cited if each.seq in shown))
        self._dropped += len(answer.evidence) - len(citations)
        return msgspec.structs.replace(
            item.label,
            abridged=abridged,
            score=int(verdict) if verdicts and verdict.isdigit() else None,
            verdict=verdict,
            comment=answer.comment,
            citations=citations,
        )
