"""The interventions that every world of people takes: news, words for one agent, a newcomer."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, Literal

from pydantic import Field

from terra_site.bundle import Kind
from terra_site.bundle.names import slug, unused
from terra_site.engine.config import Arrival, Intervention
from terra_site.engine.protocols import Draft
from terra_site.errors import suggest
from terra_site.gateway.groups import Label
from terra_site.minds.quoting import quoted
from terra_site.scenarios.common.conversations import Conversations
from terra_site.scenarios.common.state import BaseState, Person
from terra_site.userfiles import Mistakes

LONGEST_TEXT = 400


class News(Intervention):
    kind: Literal["news"]
    text: str = Field(min_length=1, max_length=LONGEST_TEXT)
    """What everyone hears."""


class Say(Intervention):
    kind: Literal["say"]
    to: Label
    """Who alone hears it, and has a turn to answer."""
    text: str = Field(min_length=1, max_length=LONGEST_TEXT)
    """The words."""
    speaker: str = Field(default="A voice", min_length=1, max_length=30)
    """What the agent is told that the speaker is called."""


class Newcomer(Arrival):
    kind: Literal["newcomer", "stranger"]


def labelled(draft: Draft, kind: str) -> Draft:
    """The event, marked as the result of an intervention of this kind."""
    return replace(draft, data={"kind": kind, "notable": True, **draft.data})


def said_to(listener: Person, say: Say, talk: Conversations) -> Draft:
    """The words are the experimenter's, so they are never a `said` event."""
    if listener.alive:
        talk.address([listener.id], say.speaker, say.text, from_outside=True)
    return Draft(
        kind=Kind.INTERVENED,
        text=f"{say.speaker} says to {listener.name}: “{say.text}”",
        place=listener.place,
        to=(listener.id,),
        audience=(listener.id,) if listener.alive else (),
        data={"memory": f"{say.speaker} said to you: {quoted(say.text, LONGEST_TEXT)}"},
    )


def arrivals_among(interventions: Sequence[Intervention], state: BaseState[Any, Any]) -> list[str]:
    """The ids of those who are to come. Refuses a name that will fit nobody by its step."""
    known = deepcopy(state.directory)
    for index, each in sorted(enumerate(interventions), key=lambda pair: pair[1].step):
        if isinstance(each, Arrival):
            known.add(unused(slug(each.name), known.names), each.name)
        for key in ("agent", "to"):
            if (name := getattr(each, key, None)) and not known.find(name):
                problem = f"'{name}' names no one {state.noun}. {suggest(name, known.names)}"
                raise Mistakes((["interventions", index, key], problem))
    return list(known.names)[len(state.people) :]


def check_within(interventions: Iterable[Intervention], steps: int) -> None:
    for each in interventions:
        if each.step >= steps:
            raise ValueError(
                f"the {getattr(each, 'kind', '')} at step {each.step} is past the last step, "
                f"{steps - 1}. Choose an earlier step, or raise `days`."
            )
