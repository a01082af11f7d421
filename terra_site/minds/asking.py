"""Ask for a filled-in form, and ask again a bounded number of times if it is not one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from terra_site.bundle import Call, Message, Outcome
from terra_site.engine.actions import Action, Form
from terra_site.engine.protocols import Ask, Turn
from terra_site.gateway.requests import Fit, Request
from terra_site.minds.doubting import is_in_doubt
from terra_site.minds.replies import Unparseable, choose, fill, find_answer, find_object
from terra_site.minds.schemas import Options, action_schema, form_schema

T = TypeVar("T")
F = TypeVar("F", bound=Form)

MAX_REPAIRS = 1


async def ask_for_form(
    ask: Ask,
    request: Request,
    form: type[F],
    options: Options | None = None,
    *,
    unwrap: bool = True,
) -> tuple[F | None, Call]:
    """The form, or None if the last call's outcome is a reason for none."""
    request = replace(request, schema=form_schema(form, options))
    return await _ask_until_read(ask, request, lambda fields: fill(form, fields), unwrap)


async def ask_for_action(
    ask: Ask, request: Request, turn: Turn, asides: type[F], *, unwrap: bool = True
) -> tuple[tuple[Action, F] | None, Call]:
    """One of the turn's actions, and what else the reply holds, such as speech or a note."""
    schema = action_schema(turn.repertoire or turn.actions, asides, turn.options)

    def read(fields: dict[str, Any]) -> tuple[Action, F]:
        return choose(turn.actions, fields, turn.repertoire), fill(asides, fields)

    offered = turn.actions if turn.by_person else ()
    commands = {action.verb(): action.arguments() for action in offered}
    request = replace(request, schema=schema, commands=commands)
    return await _ask_until_read(ask, request, read, unwrap)


async def _ask_until_read(
    ask: Ask, request: Request, read: Callable[[dict[str, Any]], T], unwrap: bool
) -> tuple[T | None, Call]:
    names = set(request.schema["properties"] if request.schema else ())

    def find(reply: str) -> tuple[dict[str, Any], bool]:
        return find_answer(reply, names) if unwrap else find_object(reply)

    def fit(reply: str) -> Fit:
        try:
            fields, lifted = find(reply)
            read(fields)
        except Unparseable:
            return "unparseable"
        return "repaired" if lifted else "exact"

    def doubts(reply: str) -> bool:
        return is_in_doubt(reply, find(reply)[0], request.schema or {}, request.messages)

    attempt = request = replace(request, fit=fit, doubts=doubts)
    for _ in range(1 + MAX_REPAIRS):
        call = await ask(attempt)
        if call.outcome not in (Outcome.OK, Outcome.UNPARSEABLE, Outcome.EMPTY):
            break
        try:
            answer = read(find(call.reply)[0])
            if call.outcome == Outcome.UNPARSEABLE:
                raise Unparseable("it is not clear which answer is your own")
            return answer, call
        except Unparseable as problem:
            attempt = _again(request, call, problem)
    return None, call


def _again(request: Request, failed: Call, problem: Unparseable) -> Request:
    """The same request with a reminder. The bad reply is left out, to keep the prompt bounded."""
    *earlier, last = request.messages
    reminder = f"Your last reply could not be used: {problem}. Reply with one JSON object only."
    last = Message(role=last["role"], content=f"{last['content']}\n\n{reminder}")
    return replace(request, messages=[*earlier, last], follows=failed.outcome)
