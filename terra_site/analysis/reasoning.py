"""A model's reasoning, beside the line that it led to. It is no line itself, so none moves."""

from bisect import bisect_left
from collections import defaultdict

from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Call, CallKey, Event
from terra_site.bundle.reasoning import reasoning_of

_ASIDE = "[From a call at step {step} that led to no line] "


@once_per_run
def reasoning_by_line(run: Run) -> dict[int, str]:
    """The models' own words alone, by seq and in order."""
    return {seq: "\n\n".join(text for _, text in parts) for seq, parts in _placed(run).items()}


@once_per_run
def reasoning_as_shown(run: Run) -> dict[int, str]:
    """Reasoning that did not lead to the line under which it stands is marked so."""
    return {seq: "\n\n".join(map("".join, parts)) for seq, parts in _placed(run).items()}


@once_per_run
def _placed(run: Run) -> dict[int, list[tuple[str, str]]]:
    """Each text after its mark. What an imported log gave a line of its own is not repeated."""
    reasoned = [(call, text) for call in run.bundle.calls() if (text := reasoning_of(call))]
    caused: dict[str | None, list[Event]] = defaultdict(list)
    for event in run.events if reasoned else ():
        caused[event.call].append(event)
    found = defaultdict(list)
    for call, text in sorted(reasoned, key=lambda pair: (pair[0].step, pair[0].ordinal)):
        is_a_line = any(text.strip() in event.text for event in caused[call.call])
        retry = CallKey(call.step, call.agent, call.purpose, call.ordinal + 1).id
        if is_a_line:
            continue
        if own := caused[call.call] or caused[retry]:
            line = next((event for event in own if event.kind == "said"), own[0])
            found[line.seq].append(("", text.strip()))
        elif nearest := _next_line(run, call):
            found[nearest.seq].append((_ASIDE.format(step=call.step), text.strip()))
    return {seq: found[seq] for seq in sorted(found)}


def _next_line(run: Run, call: Call) -> Event | None:
    """The agent's next line, or failing that its last."""
    lines = run.of_actor(call.agent)
    next_one = bisect_left(lines, call.step, key=lambda event: event.step)
    return lines[min(next_one, len(lines) - 1)] if lines else None
