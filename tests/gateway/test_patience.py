import time

import pytest

from terra_site.errors import Paused
from tests.support.providers import MODELS, Fault, MockProviders, in_turn

each_provider = pytest.mark.parametrize("provider", MODELS)


def causes(call):
    return [attempt.cause for attempt in call.bundle.attempts()]


@each_provider
def test_outages_are_retried_in_one_layer_and_recorded(call, server, provider):
    server.respond = in_turn(Fault(429), Fault(529), Fault(503), Fault(500), Fault(None))
    made = call.one(server.group(provider))
    assert (made.outcome, made.attempts, len(server.received)) == ("ok", 6, 6)
    assert causes(call) == ["rate_limit", "overload", "overload", "overload", "dropped"]
    assert [attempt.cost > 0 for attempt in call.bundle.attempts()] == [False] * 4 + [True]


@pytest.mark.parametrize(
    ("provider", "fault"),
    [
        ("anthropic", Fault(429, headers={"Retry-After": "0.3"})),
        ("openai", Fault(429, headers={"retry-after": "0.3"})),
        ("openai", Fault(503, headers={"Retry-After": "0.3"})),
        ("gemini", Fault(429, details={"details": [{"retryDelay": "0.3s"}]})),
    ],
)
def test_retry_after_holds_back_every_call_to_the_provider(call, server, provider, fault):
    server.respond = in_turn(fault)
    call.many(server.group(provider), 2, concurrency=1)
    first, second, _ = server.received
    assert second.time - first.time >= 0.3


@pytest.mark.parametrize("retry_after", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_wait_longer_than_our_patience_pauses_at_once(call, server, retry_after):
    server.respond = in_turn(Fault(429, headers={"Retry-After": retry_after}))
    with pytest.raises(Paused, match="rate-limited"):
        call.one(server.group())
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("provider", "fault", "words"),
    [
        ("openai", Fault(429, "Check your plan.", {"code": "insufficient_quota"}), "quota"),
        ("gemini", Fault(429, details={"details": [{"quotaId": "RequestsPerDay"}]}), "quota"),
        ("anthropic", Fault(400, "Your credit balance is too low."), "credit"),
        ("anthropic", Fault(401, "invalid x-api-key"), "API key"),
        ("gemini", Fault(400, details={"details": [{"reason": "API_KEY_INVALID"}]}), "API key"),
    ],
)
@pytest.mark.parametrize("skip", [False, True])
def test_a_spent_quota_or_a_bad_key_pauses_at_once(call, server, provider, fault, words, skip):
    server.respond = lambda _: fault
    with pytest.raises(Paused, match=f"{MODELS[provider]}.*{words}"):
        call.many(server.group(provider), 3, concurrency=1, skip=skip)
    assert len(server.received) == 1
    assert list(call.bundle.calls()) == []


def test_calls_in_flight_land_before_a_pause(call, server):
    def respond(received):
        if received is server.received[0]:
            return Fault(402, "Payment required.")
        return time.sleep(0.2)

    server.respond = respond
    with pytest.raises(Paused):
        call.many(server.group(), 4)
    assert len(list(call.bundle.calls())) == 3


@each_provider
def test_a_server_that_is_down_costs_nothing_and_pauses_in_the_end(call, provider):
    with MockProviders() as gone:
        group = gone.group(provider)
    with pytest.raises(Paused, match="cannot be reached"):
        call.one(group, patience_seconds=0.1)
    assert set(causes(call)) == {"unreachable"}
    assert call.pool.budget.spent == 0


def test_under_skip_an_outage_is_a_recorded_call_without_a_reply(call, server):
    server.respond = in_turn(Fault(429, headers={"Retry-After": "60"}))
    made = call.one(server.group(), skip=True)
    assert (made.outcome, made.reply, causes(call)) == ("unavailable", "", ["rate_limit"])


def test_concurrency_narrows_to_what_the_provider_takes(call, server):
    server.latency = 0.03
    server.respond = lambda _: Fault(429) if server.in_flight > 3 else None
    made = call.many(server.group(), 40)
    assert all(one.outcome == "ok" for one in made)
    assert server.most_in_flight > 3
    assert len(server.received) < 2.5 * 40


@pytest.mark.parametrize("rates", [{"requests_per_minute": 600}, {"tokens_per_minute": 600 * 2048}])
def test_a_providers_rates_space_its_calls(call, server, rates):
    started = time.monotonic()
    call.many(server.group("anthropic"), 4, providers={"anthropic": rates})
    assert server.received[-1].time - started >= 0.3
