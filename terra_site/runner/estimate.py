"""A dry run: play the run in memory with a scripted model in every seat, and count."""

import asyncio
from dataclasses import dataclass, field

from terra_site.bundle import Agent, Call, CallKey, Message, Outcome
from terra_site.engine.casting import cast_member
from terra_site.engine.loop import Loop
from terra_site.errors import BadInput
from terra_site.gateway.groups import SCRIPTED_PREFIX, Group, Price
from terra_site.gateway.keys import key_for
from terra_site.gateway.pool import outside_any_loop
from terra_site.gateway.requests import BYTES_PER_TOKEN, Request
from terra_site.gateway.routes import price_of
from terra_site.runner.plan import Plan

_FREE = Price(input=0, output=0)


@dataclass
class Tally:
    price: Price | None
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    capped_tokens: int = 0

    @property
    def likely_cost(self) -> float | None:
        """If replies are as long as the scripted ones, and nothing is cached."""
        return self.price.of(self.input_tokens, self.output_tokens) if self.price else None

    @property
    def capped_cost(self) -> float | None:
        """If every reply fills its token cap, as a model that reasons at length may."""
        return self.price.of(self.input_tokens, self.capped_tokens) if self.price else None


@dataclass
class Estimate:
    cast: list[Agent]
    tallies: dict[Group, Tally]
    missing_keys: list[str]
    steps: int = 0
    first_prompt: list[Message] = field(default_factory=list)


def estimate(plan: Plan) -> Estimate:
    """Writes nothing, calls no model and needs no key."""
    budgeted = plan.config.budget_usd is not None
    if faults := plan.model_faults(lambda group: price_of(group, budgeted)):
        raise BadInput("\n".join(faults))
    return outside_any_loop(lambda: asyncio.run(_Rehearsal(plan).play()))


class _Rehearsal:
    def __init__(self, plan: Plan) -> None:
        self._config, self._stage, self._scripted = plan.config, plan.stage(), plan.scripted_models
        self._stand_in = Group(model=SCRIPTED_PREFIX + next(iter(plan.scenario.scripts)))
        self._estimate = Estimate(
            cast=[cast_member(plan.config, seat) for seat in self._stage.world.seats],
            tallies={
                group: Tally(_FREE if group.scripted else price_of(group, budgeted=False))
                for group in plan.config.groups
            },
            missing_keys=plan.model_faults(key_for),
        )

    async def play(self) -> Estimate:
        async for _ in Loop(self._config, self._stage, self).steps():
            self._estimate.steps += 1
        return self._estimate

    async def complete(self, key: CallKey, group: Group, request: Request) -> Call:
        player = group if group.scripted else self._stand_in
        reply = (await self._scripted.answer(key, player, request)).reply
        self._estimate.first_prompt = self._estimate.first_prompt or list(request.messages)
        tally = self._estimate.tallies[group]
        tally.calls += 1
        tally.input_tokens += request.size // BYTES_PER_TOKEN
        tally.output_tokens += len(reply.encode()) // BYTES_PER_TOKEN
        tally.capped_tokens += request.settings(group)["max_tokens"]
        return Call(
            call=key.id, **key._asdict(), model=player.model, outcome=Outcome.OK, reply=reply
        )
