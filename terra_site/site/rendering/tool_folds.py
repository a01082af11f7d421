"""A tool's call and its result as one folded deed. Each stays a line with its own address."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from math import inf

from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Event, Kind
from terra_site.bundle.events import TOOL_CALL, TOOL_RESULT
from terra_site.site.rendering.lines import Line, is_routine, sort_of

SUMMARY_CHARACTERS = 160


def with_tools_folded(
    run: Run, events: Iterable[Event], line_of: Callable[[Event], Line], last_seq: float = inf
) -> Iterator[tuple[Event, Line]]:
    """Each event with its line. A call's takes in its result, unless that is after `last_seq`."""
    folds, taken = tool_folds(run), set[int]()
    for event in events:
        if event.seq in taken:
            continue
        line = line_of(event)
        if rest := [each for each in folds.get(event.seq, ()) if each.seq <= last_seq]:
            taken.update(each.seq for each in rest)
            line = line._replace(summary=_summary(event, rest), folded=[line, *map(line_of, rest)])
        elif _is_long_aside(event):
            line = line._replace(summary=_summary(event, ()), folded=[line])
        yield event, line


@once_per_run
def tool_folds(run: Run) -> dict[int, Sequence[Event]]:
    """By the seq of a call, the lines that are folded with it."""
    if not any(map(_is_result, run.events)):
        return {}
    return dict(_by_id(run.events)) | dict(_by_order(run.events))


def _by_id(events: Iterable[Event]) -> Iterator[tuple[int, list[Event]]]:
    results: dict[str, list[Event]] = {}
    for event in events:
        id = str(event.data.get(TOOL_CALL, ""))
        if id and _is_call(event):
            results[id] = []
            yield event.seq, results[id]
        elif id in results and _is_result(event):
            results[id].append(event)


def _by_order(events: Iterable[Event]) -> Iterator[tuple[int, list[Event]]]:
    """Results without ids answer the calls that one agent has just made.

    Where there are fewer results, nothing says which answers which, so all share one fold.
    """
    stretches = (list(alike) for _, alike in groupby(events, _sort_without_id))
    for calls, results in pairwise(stretches):
        call, result = calls[0], results[0]
        if not (_is_call(call) and _is_result(result)) or TOOL_CALL in call.data | result.data:
            continue
        if len(calls) == len(results):
            yield from ((call.seq, [own]) for call, own in zip(calls, results, strict=True))
        elif len(calls) > len(results):
            yield call.seq, calls[1:] + results


def _sort_without_id(event: Event) -> tuple[str, str | None] | None:
    if TOOL_CALL in event.data or not (_is_call(event) or _is_result(event)):
        return None
    return event.kind, event.actor if _is_call(event) else None


def _is_call(event: Event) -> bool:
    return event.kind == Kind.ACTED and "tool" in event.data


def _is_result(event: Event) -> bool:
    return event.kind == Kind.NARRATED and event.data.get("form") == TOOL_RESULT


def _is_long_aside(event: Event) -> bool:
    """Such as a system prompt, or a result whose call is on another page. It is folded alone."""
    is_aside = event.kind == Kind.NARRATED and "form" in event.data and is_routine(event)
    return is_aside and len(event.text) > 2 * SUMMARY_CHARACTERS


def _summary(first: Event, rest: Sequence[Event]) -> str:
    opening = " ".join(first.text[:SUMMARY_CHARACTERS].split())
    calls = 1 + sum(map(_is_call, rest))
    label = f"{calls} calls" if calls > 1 else sort_of(first)
    cut = "…" if len(first.text) > SUMMARY_CHARACTERS else ""
    return ": ".join(filter(None, [label, opening + cut]))
