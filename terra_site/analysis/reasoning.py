"""A model's reasoning, beside the line that it led to. It is no line itself, so none moves."""

from bisect import bisect_left
from collections import defaultdict

from terra_site.analysis.run import Run, once_per_run
from terra_site.bundle import Call, CallKey, Event
from terra_site.bundle.reasoning import reasoning_of


@once_per_run
def reasoning_by_line(run: Run) -> dict[int, str]:
    """By seq, in order. Reasoning that an imported log gave a line of its own is not repeated."""
    reasoned = [(call, text) for call in run.bundle.calls() if (text := reasoning_of(call))]
    caused: dict[str | None, list[Event]] = defaultdict(list)
    for event in run.events if reasoned else ():
        caused[event.call].append(event)
    found = defaultdict(list)
    for call, text in sorted(reasoned, key=lambda pair: (pair[0].step, pair[0].ordinal)):
        is_a_line = any(text.strip() in event.text for event in caused[call.call])
        if not is_a_line and (line := _line_for(run, call, caused)):
            found[line.seq].append(text.strip())
    return {seq: "\n\n".join(found[seq]) for seq in sorted(found)}


def _line_for(run: Run, call: Call, caused: dict[str | None, list[Event]]) -> Event | None:
    """What the call or its retry caused, speech first. Failing that, the agent's next line."""
    retry = CallKey(call.step, call.agent, call.purpose, call.ordinal + 1).id
    if own := caused[call.call] or caused[retry]:
        return next((event for event in own if event.kind == "said"), own[0])
    lines = run.of_actor(call.agent)
    next_one = bisect_left(lines, call.step, key=lambda event: event.step)
    return lines[min(next_one, len(lines) - 1)] if lines else None
