"""A checkup, as `terra doctor` prints it."""

from collections.abc import Iterator

from terra_site.bundle.calls import Fallback
from terra_site.gateway.groups import Group, Unusable
from terra_site.gateway.providers.failures import Cause
from terra_site.gateway.providers.keys import NO_KEY, MissingKey, key_for
from terra_site.gateway.requests import Reply
from terra_site.minds.replies import Unparseable, find_object
from terra_site.runner.preflight.doctor import Checkup

_SCHEMA_MODES = {
    Fallback.JSON_OBJECT: "json_object, with the schema in the prompt (a fallback)",
    Fallback.SCHEMA_IN_PROMPT: "in the prompt only (a fallback)",
}
_SETTINGS = {"temperature", "top_p", "reasoning_effort", "max_tokens"}


def report(checkup: Checkup) -> str:
    group = checkup.group
    if not group.served:
        what = "scripted" if group.scripted else "a person at the terminal"
        return f"{group.model}: {what}, so it needs no key and no call"
    heading = f"{_name(group)}: {'FAILED' if checkup.problems else 'ok'}"
    rows = [f"{label:<18}{value}" for label, value in _rows(checkup)]
    return "\n  ".join([heading, *rows, *checkup.problems])


def _name(group: Group) -> str:
    settings = group.model_dump(include=_SETTINGS, exclude_none=True)
    notes = [f"{name} {value}" for name, value in settings.items()]
    notes += ["mock server"] if group.mock else []
    where = f" at {group.player.endpoint}" if group.api_base else ""
    return group.model + where + (f" ({', '.join(notes)})" if notes else "")


def _rows(checkup: Checkup) -> Iterator[tuple[str, str]]:
    yield "key", _key(checkup)
    if (reply := checkup.reply) is None or reply.error:
        return
    modes = (words for mode, words in _SCHEMA_MODES.items() if mode in reply.fallbacks)
    yield "schema mode", next(modes, "json_schema") + _unless_json(reply)
    if Fallback.NO_SYSTEM_ROLE in reply.fallbacks:
        yield "system role", "merged into the user message (a fallback)"
    yield "settings dropped", ", ".join(reply.settings_dropped) or "none"
    yield "thinking tokens", _thinking(reply)
    tries = f", on try {reply.attempts}" if reply.attempts > 1 else ""
    yield "latency", f"{reply.seconds:.2f} s{tries}"
    yield "cost", _cost(reply)


def _key(checkup: Checkup) -> str:
    try:
        key = key_for(checkup.group)
    except Unusable as fault:
        return "missing" if isinstance(fault, MissingKey) else "not tried"
    variable = checkup.group.api_key_env
    if key == NO_KEY:
        wanted = checkup.cause in (Cause.KEY, Cause.FORBIDDEN) and not checkup.reply
        return "none sent" + (": name its variable in api_key_env" if wanted else "")
    if checkup.reply:
        verdict = "accepted"
    else:
        verdict = "rejected" if checkup.cause in (Cause.KEY, Cause.FORBIDDEN) else "sent"
    return f"{verdict} ({variable})" if variable else verdict


def _unless_json(reply: Reply) -> str:
    """A warning and no failure, since a questionnaire needs no JSON."""
    try:
        find_object(reply.reply)
    except Unparseable:
        return ", but the reply held no JSON object: expect missed turns"
    return ""


def _thinking(reply: Reply) -> str:
    if reply.usage and (reply.usage.reasoning or not reply.reasoning):
        return f"{reply.usage.reasoning:,}"
    return "some, which the server does not count" if reply.reasoning else "not counted"


def _cost(reply: Reply) -> str:
    if reply.cost is None:
        return "unknown: add `price` to the model to run it under a budget"
    return f"${reply.cost:.6f}" + ("" if reply.usage else " at worst: tokens are not counted")
