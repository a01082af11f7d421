"""Ask for a filled-in form, and ask again a bounded number of times if it is not one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from terra_site.bundle import Call, Message, Outcome
from terra_site.engine.actions import Action, Form
from terra_site.engine.protocols import Ask, Turn
from terra_site.gateway.requests import Fit, Request
from terra_site.minds.replies import Unparseable, choose, fill, find_object
from terra_site.minds.schemas import Options, action_schema, form_schema

T = TypeVar("T")
F = TypeVar("F", bound=Form)

MAX_REPAIRS = 1


async def ask_for_form(
    ask: Ask, request: Request, form: type[F], options: Options | None = None
) -> tuple[F | None, Call]:
    """The form, or None if the last call's outcome is a reason for none."""
    request = replace(request, schema=form_schema(form, options))
    return await _ask_until_read(ask, request, lambda fields: fill(form, fields))


async def ask_for_action(
    ask: Ask, request: Request, turn: Turn, asides: type[F]
) -> tuple[tuple[Action, F] | None, Call]:
    """One of the turn's actions, and what else the reply holds, such as speech or a note."""
    request = replace(request, schema=action_schema(turn.actions, asides, turn.options))
    return await _ask_until_read(
        ask, request, lambda fields: (choose(turn.actions, fields), fill(asides, fields))
    )


async def _ask_until_read(
    ask: Ask, request: Request, read: Callable[[dict[str, Any]], T]
) -> tuple[T | None, Call]:
    def fit(reply: str) -> Fit:
        try:
            fields, lifted = find_object(reply)
            read(fields)
        except Unparseable:
            return "unparseable"
        return "repaired" if lifted else "exact"

    attempt = request = replace(request, fit=fit)
    for _ in range(1 + MAX_REPAIRS):
        call = await ask(attempt)
        if call.outcome not in (Outcome.OK, Outcome.UNPARSEABLE, Outcome.EMPTY):
            break
        try:
            return read(find_object(call.reply)[0]), call
        except Unparseable as problem:
            attempt = _again(request, call, problem)
    return None, call


def _again(request: Request, failed: Call, problem: Unparseable) -> Request:
    """The same request with a reminder. The bad reply is left out, to keep the prompt bounded."""
    *earlier, last = request.messages
    reminder = f"Your last reply could not be used: {problem}. Reply with one JSON object only."
    last = Message(role=last["role"], content=f"{last['content']}\n\n{reminder}")
    return replace(request, messages=[*earlier, last], follows=failed.outcome)
