"""A citizen's mind. It remembers like a villager's, but speaks and plans only through tools."""

from terra_site.engine.actions import Form
from terra_site.engine.protocols import Ask, Decision, Turn
from terra_site.minds.asking import ask_for_action
from terra_site.minds.reflective import ReflectiveMind


class CitizenMind(ReflectiveMind):
    async def decide(self, turn: Turn, ask: Ask) -> Decision:
        answer, call = await ask_for_action(ask, self.request(turn.purpose, turn), turn, Form)
        if answer is None:
            return Decision(turn=turn, call=call.call, missed=call.outcome)
        return Decision(turn=turn, call=call.call, action=answer[0])
