"""The flex tier, and the counts of cached and thinking tokens."""

import pytest

from terra_site.bundle import Usage
from terra_site.gateway.groups import Group
from terra_site.gateway.pacing import patience
from terra_site.gateway.providers.live import listing_of
from terra_site.gateway.providers.routes import flex_price_of
from tests.support.providers import _BODIES, MODELS, Answer, Fault, in_turn


def answering(provider, tier=None, counts=None):
    def respond(received):
        body = _BODIES[provider](received, Answer(received.usual_text()))
        body["usageMetadata" if provider == "gemini" else "usage"] |= counts or {}
        if tier and provider == "gemini":
            return Fault(200, body=body, headers={"x-gemini-service-tier": tier})
        return Fault(200, body=body | ({"service_tier": tier} if tier else {}))

    return respond


@pytest.mark.parametrize("provider", ["openai", "gemini"])
@pytest.mark.parametrize(("tier", "share"), [("flex", 0.5), ("default", 1), (None, 1)])
def test_only_a_reply_served_on_flex_costs_less(call, server, provider, tier, share):
    usual = call.one(server.group(provider))
    server.respond = answering(provider, tier)
    made = call.one(server.group(provider, service_tier="flex"))
    body = server.received[-1].body
    assert body.get("service_tier", body.get("serviceTier")) == "flex"
    assert (made.tier_served, made.settings_dropped) == (tier, ())
    assert made.cost == call.pool.budget.spent == pytest.approx(usual.cost * share)
    assert made.request_hash == usual.request_hash


def test_an_unknown_flex_price_is_not_guessed(call, server):
    server.respond = answering("openai", "flex")
    group = server.group(model="openai/gpt-6.2-sol", service_tier="flex")
    assert call.one(group).cost == pytest.approx(listing_of(group["model"]).price.of(100, 20))
    assert flex_price_of(Group(**group)) is None


def test_flex_is_dropped_where_it_is_not_taken(call, server):
    made = call.one(server.group("anthropic", service_tier="flex"))
    assert made.settings_dropped == ("service_tier",)
    assert "service_tier" not in server.received[-1].body
    server.respond = in_turn(Fault(400, "Invalid service_tier argument"))
    assert call.one(server.group(service_tier="flex")).settings_dropped == ("service_tier",)
    assert "service_tier" not in server.received[-1].body


@pytest.mark.parametrize("status", [429, 503])
def test_flex_waits_longer_for_capacity(call, server, monkeypatch, status):
    monkeypatch.setattr(patience, "PATIENCE_BEFORE_ANY_ANSWER", 0)
    server.respond = in_turn(Fault(status, "Resource unavailable", headers={"Retry-After": 0.2}))
    assert call.one(server.group(service_tier="flex"), patience_seconds=0.1).attempts == 2


def test_a_try_on_flex_may_take_longer(call, server):
    server.latency = 0.7
    assert call.one(server.group(service_tier="flex"), timeout_seconds=0.6).attempts == 1


@pytest.mark.parametrize("provider", MODELS)
def test_counts_are_the_providers_own_or_none(call, server, provider):
    assert call.one(server.group(provider)).usage == Usage(100, 20)
    counts, usage = {
        "anthropic": (
            {
                "cache_read_input_tokens": 60,
                "cache_creation_input_tokens": 0,
                "output_tokens_details": {"thinking_tokens": 5},
            },
            Usage(160, 20, 60, 5, 0),
        ),
        "openai": (
            {
                "prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30},
                "completion_tokens_details": {"reasoning_tokens": 0},
            },
            Usage(100, 20, 60, 0, 30),
        ),
        "gemini": (
            {"cachedContentTokenCount": 60, "thoughtsTokenCount": 5, "totalTokenCount": 125},
            Usage(100, 25, 60, 5),
        ),
    }[provider]
    server.respond = answering(provider, counts=counts)
    assert call.one(server.group(provider)).usage == usage
