import time

import pytest

from terra_site.gateway.groups import Unusable
from terra_site.gateway.pacing.budget import BudgetSpent, spent_by
from tests.support.providers import Answer, completion, in_turn

# A cent for each call that uses its whole token cap.
PRICED = {"price": {"input": 0, "output": 100}, "max_tokens": 100}
PAST_THE_CAP = {
    "prompt_tokens": 10,
    "completion_tokens": 20,
    "total_tokens": 30,
    "completion_tokens_details": {"reasoning_tokens": 5000},
}


def test_calls_in_flight_count_against_the_cap(call, server):
    server.latency = 0.05
    server.respond = lambda _: Answer("{}", output_tokens=100)
    with pytest.raises(BudgetSpent, match=r"\$0.0350 is spent"):
        call.many(server.group(**PRICED), 10, budget=0.035)
    assert len(server.received) == 3
    assert spent_by(call.bundle) == pytest.approx(0.03)


def test_what_a_call_did_not_use_goes_to_those_that_wait(call, server):
    made = call.many(server.group(**PRICED), 10, budget=0.035)
    assert sum(one.cost for one in made) == pytest.approx(0.02)
    assert server.most_in_flight <= 3


def test_a_call_that_timed_out_counts_in_full(call, server):
    server.respond = lambda _: time.sleep(1)
    with pytest.raises(BudgetSpent):
        call.one(server.group(**PRICED), budget=0.025, timeout_seconds=0.2)
    assert [attempt.cause for attempt in call.bundle.attempts()] == ["timeout"] * 2
    assert spent_by(call.bundle) == pytest.approx(0.02)


def test_a_reply_without_a_token_count_counts_in_full(call, server):
    server.respond = lambda _: Answer("{}", input_tokens=0, output_tokens=0)
    assert call.one(server.group(**PRICED)).cost == pytest.approx(0.01)


@pytest.mark.parametrize("model", ["openai/local", "anthropic/claude-haiku-9-9", "gemini/gemini-9"])
def test_a_model_without_a_price_cannot_run_under_a_budget(call, server, model):
    with pytest.raises(Unusable, match="no price is known"):
        call.one(server.group(model=model), budget=5)
    assert server.received == []


@pytest.mark.parametrize(
    ("usage", "cost"),
    [
        ({"total_tokens": 50}, 0.01),
        ({"total_tokens": 5000}, 0.5),
        ({"prompt_tokens": 10, "total_tokens": 10}, 0.01),
        ({"prompt_tokens": 10, "completion_tokens": -20, "total_tokens": -10}, 0.01),
        ({"prompt_tokens": "many", "completion_tokens": None}, 0.01),
        ({"prompt_tokens": 10, "completion_tokens": 20, "total_tokens": 5030}, 0.502),
        (PAST_THE_CAP, 0.502),
    ],
)
def test_odd_token_counts_are_charged_at_the_worst_case(call, server, usage, cost):
    server.respond = lambda _: completion("{}", usage=usage)
    assert call.one(server.group(**PRICED)).cost == pytest.approx(cost)


@pytest.mark.parametrize("cheap_calls", [0, 3])
def test_reasoning_past_the_token_cap_passes_the_budget_by_one_call_at_most(
    call, server, cheap_calls
):
    server.latency = 0.03
    server.respond = in_turn(*[None] * cheap_calls, *[completion("{}", usage=PAST_THE_CAP)] * 12)
    with pytest.raises(BudgetSpent):
        call.many(server.group(**PRICED), 12, budget=0.3)
    assert len(server.received) == cheap_calls + 1
