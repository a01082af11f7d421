"""What labelling would ask and cost, as `--dry-run` prints it. Nothing is called or written."""

from dataclasses import replace

from terra_site.english import counted
from terra_site.gateway.pacing.budget import dollars
from terra_site.gateway.providers.routes import price_of
from terra_site.gateway.requests import BYTES_PER_TOKEN, FEWEST_BYTES_PER_TOKEN, Request
from terra_site.judge.scanning import Scan
from terra_site.judge.showing import UnitShower
from terra_site.minds.schemas import form_schema
from terra_site.runner.preflight.dry_run import calls_range, cost_range, settings_section, table
from terra_site.runner.preflight.estimate import GroupEstimate

USUAL_REPLY_TOKENS = 50

_METHOD = (
    "The range starts with short replies, and ends with replies that fill the token cap with "
    "thinking.\nA reply that cannot be used is asked for once more, which is not counted."
)


def report(scan: Scan) -> str:
    judge, noun = scan.judge, scan.judge.rubric.noun
    tally = GroupEstimate(price_of(judge.group, scan.budget is not None))
    schema, first = form_schema(judge.form, judge.options), None
    units = known = abridged = 0
    for work in scan.work():
        units, known = units + work.units, known + len(work.labels)
        shower = UnitShower(work.run, judge.rubric)
        for shown in map(shower.show, work.to_ask):
            request = replace(judge.request(shown), schema=schema)
            first, abridged = first or request, abridged + shown.abridged
            _count(tally, request, request.settings(judge.group)["max_tokens"])
    row = (f"{units:,}", f"{known:,}", calls_range([tally]), f"{tally.input_tokens:,}")
    header = (f"{noun.capitalize()}s", "Asked already", "Calls", "Tokens in", "Cost")
    sections = [
        first and "# First prompt",
        *(f"[{m['role']}]\n{m['content']}" for m in (first.messages if first else ())),
        f"# {judge.rubric.name} over {counted(len(scan.bundles), 'run')}, by {judge.group.model}",
        table([header, (*row, cost_range([tally]))]),
        _METHOD,
        abridged and f"Too long to show whole: {counted(abridged, noun)}.",
        _budget(scan, tally),
        first and settings_section([(judge.group, first.settings(judge.group))]),
    ]
    return "\n\n".join(section for section in sections if section and isinstance(section, str))


def _count(tally: GroupEstimate, request: Request, token_cap: int) -> None:
    tally.calls = tally.most_calls = tally.calls + 1
    tally.input_tokens += request.size // BYTES_PER_TOKEN
    tally.most_input_tokens += request.size // FEWEST_BYTES_PER_TOKEN
    tally.output_tokens += min(USUAL_REPLY_TOKENS, token_cap)
    tally.most_output_tokens += token_cap


def _budget(scan: Scan, tally: GroupEstimate) -> str:
    if scan.budget is None:
        return "No budget is set. --budget caps the spending."
    spent = scan.spent()
    budget = (
        f"The budget of {dollars(scan.budget)}" + bool(spent) * f", less {dollars(spent)} spent,"
    )
    if spent + (tally.likely_cost or 0) > scan.budget:
        return f"{budget} is likely to pause the work before its end. --budget raises it."
    covers_all = spent + (tally.most_cost or 0) <= scan.budget
    return f"{budget} covers the {'whole range' if covers_all else 'low end of the range'}."
