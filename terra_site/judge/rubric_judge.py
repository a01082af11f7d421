"""Put a rubric to a model, one unit at a time."""

import hashlib
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
from pydantic import AliasChoices, Field, field_validator

from terra_site.analysis.rubrics.labelling import Labeller, UnitLabel
from terra_site.analysis.rubrics.rubric import Rubric
from terra_site.bundle import CallKey, Message
from terra_site.engine.actions import Form
from terra_site.gateway.groups import Group
from terra_site.gateway.requests import Gateway, Request, asking_with_room
from terra_site.judge.showing import Shown
from terra_site.judge.tapes import JUDGES_MORE_ROOM
from terra_site.judge.units import Unit, label_of
from terra_site.minds.asking import ask_for_form
from terra_site.minds.prompts import Prompts, packaged_prompts
from terra_site.minds.quoting import clipped

LONGEST_REASON = 1000
_BEAR_ON_ANSWERS = {"temperature", "top_p", "reasoning_effort"}


def _answer_form(rubric: Rubric) -> type[Form]:
    class RubricAnswer(Form):
        reason: str = ""
        answer: str = Field(validation_alias=AliasChoices("answer", "value", "verdict", "label"))

        @field_validator("answer", mode="before")
        @classmethod
        def _is_allowed(cls, given: Any) -> str:
            if (answer := rubric.answer_in(str(given))) is None:
                raise ValueError("not one of the answers")
            return answer

    return RubricAnswer


class RubricJudge:
    def __init__(self, rubric: Rubric, group: Group, name: str | None = None) -> None:
        self.rubric, self.group = rubric, group
        self.labeller = Labeller(
            name=name or group.model,
            given_by="model",
            player=msgspec.structs.replace(group.player, endpoint=None),
            settings=group.model_dump(include=_BEAR_ON_ANSWERS, exclude_none=True),
        )
        self.form = _answer_form(rubric)
        self.options = {"answer": rubric.answers}
        self._prompts = Prompts(packaged_prompts(Path(__file__).parent))
        self._system = self._prompts.render("rubric_system", {"rubric": rubric})

    @property
    def tape_name(self) -> str:
        """One tape serves all versions of the rubric, so an edit repeats no unchanged call."""
        whose = hashlib.sha256(msgspec.json.encode(self.labeller)).hexdigest()[:8]
        return f"{self.rubric.name}.{whose}.tape"

    def request(self, shown: Shown) -> Request:
        excerpt = self._prompts.render("rubric_unit", {"rubric": self.rubric, "shown": shown})
        messages = [Message(role="system", content=self._system)]
        return Request(
            purpose="rubric", messages=[*messages, Message(role="user", content=excerpt)]
        )

    async def label(
        self, unit: Unit, shown: Shown, gateway: Gateway, failed: UnitLabel | None = None
    ) -> UnitLabel:
        """`failed` is an earlier try at the unit, whose recorded calls are not to be replayed."""
        ordinals = count(int(failed.call.rpartition(":")[2]) + 1 if failed and failed.call else 0)

        def key_of(request: Request) -> CallKey:
            return CallKey(unit[0], request.hash(self.group), request.purpose, next(ordinals))

        ask = asking_with_room(gateway, self.group, key_of, JUDGES_MORE_ROOM)
        form, call = await ask_for_form(ask, self.request(shown), self.form, self.options)
        fields = dict(form or ())
        reason = clipped(fields.get("reason", ""), LONGEST_REASON)
        return msgspec.structs.replace(
            label_of(unit, self.rubric, fields.get("answer"), reason),
            failure=None if form else call.outcome,
            abridged=shown.abridged,
            call=call.call,
        )
