"""The stateless mind: it knows only what each turn's facts tell it.

It renders the prompt named by the turn's purpose. Of the facts it also reads `earlier` (messages
to put before that prompt) and `temperature`, if any.
"""

from collections.abc import Sequence

from terra_site.bundle import Event, Message, Outcome
from terra_site.engine.actions import Form
from terra_site.engine.protocols import Ask, Decision, Turn
from terra_site.gateway.requests import Request
from terra_site.minds.asking import ask_for_action
from terra_site.minds.prompts import Prompts


class Reasoning(Form):
    reasoning: str = ""


class StatelessMind:
    def __init__(self, prompts: Prompts) -> None:
        self._prompts = prompts

    def observe(self, events: Sequence[Event]) -> None:
        pass

    async def decide(self, turn: Turn, ask: Ask) -> Decision:
        """The decision's words are its free text or, beside an action, its reasoning."""
        prompt = Message(role="user", content=self._prompts.render(turn.purpose, turn.facts))
        request = Request(
            purpose=turn.purpose,
            messages=[*turn.facts.get("earlier", ()), prompt],
            temperature=turn.facts.get("temperature"),
            facts=turn.facts,
        )
        if turn.actions:
            answer, call = await ask_for_action(ask, request, turn, Reasoning)
            if answer:
                action, aside = answer
                return Decision(turn=turn, call=call.call, action=action, words=aside.reasoning)
        elif (call := await ask(request)).outcome == Outcome.OK:
            return Decision(turn=turn, call=call.call, words=call.reply)
        return Decision(turn=turn, call=call.call, missed=call.outcome)
