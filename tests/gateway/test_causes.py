import pytest

from terra_site.errors import Paused, TerraError
from terra_site.gateway.providers.failures import RULES, Cause
from tests.support.faults import BLOCKS, PASSING
from tests.support.providers import MODELS, Fault, in_turn


def on_each_wire(faults):
    return [
        pytest.param(provider, fault, expected, id=f"{name}, {provider}")
        for name, (wire, fault, expected) in faults.items()
        for provider in ([wire] if wire else MODELS)
    ]


def causes(call):
    return [attempt.cause for attempt in call.bundle.attempts()]


def only_real_prompts(fault):
    return lambda received: fault if "What now?" in received.messages[-1]["content"] else None


def test_every_cause_has_a_rule_and_advice():
    assert {rule.cause for rule in RULES} == set(Cause)
    assert all(cause.in_words and cause.advice for cause in Cause)


@pytest.mark.parametrize(("provider", "fault", "cause"), on_each_wire(PASSING))
def test_a_passing_fault_is_retried(call, server, provider, fault, cause):
    server.respond = in_turn(fault, fault)
    made = call.one(server.group(provider))
    assert (made.outcome, made.fallbacks, causes(call)) == ("ok", (), [cause] * 2)


@pytest.mark.parametrize(("provider", "fault", "category"), on_each_wire(BLOCKS))
def test_a_block_is_a_refusal_with_its_category(call, server, provider, fault, category):
    server.respond = lambda _: fault
    made = call.one(server.group(provider))
    assert (made.outcome, made.refusal_category, len(server.received)) == ("refused", category, 1)


@pytest.mark.parametrize("route", ["openrouter", "xai", "deepseek", "groq", "dashscope"])
def test_other_routes_through_litellm_are_read_alike(call, server, route):
    faults = [PASSING[name][1] for name in ("in flight", "no choices", "broken off")]
    server.respond = in_turn(*faults, BLOCKS["OpenRouter"][1])
    made = call.one(server.group(model=f"{route}/some-model"))
    assert causes(call) == ["rate_limit", "no_reply", "no_reply", "policy"]
    assert made.refusal_category == "harassment"


@pytest.mark.parametrize("provider", MODELS)
@pytest.mark.parametrize(
    "fault",
    [
        Fault(429, "No.", {"code": "project_spend_limit_exceeded", "type": "insufficient_quota"}),
        Fault(429, "No.", {"details": {"error_code": "enforced_spend_limit_reached"}}),
        Fault(403, "Your team has reached its monthly spending limit."),
        Fault(400, "You have reached your specified API usage limits."),
    ],
)
def test_a_spend_cap_pauses_by_name(call, server, provider, fault):
    server.respond = lambda _: fault
    with pytest.raises(Paused, match="spend cap"):
        call.one(server.group(provider))
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("fault", "words", "exit_code"),
    [
        (Fault(403, "Forbidden"), "API key", 3),
        (Fault(400, "Incorrect API key provided: xa***yz"), "API key", 3),
        (Fault(403, "Your account was suspended under our usage policy."), "denies it access", 3),
        (Fault(400, "No such thing."), "rejects the request.*No such thing", 1),
        (Fault(404, "No such model."), "no such model", 1),
    ],
)
def test_a_wrong_setup_stops_with_its_cause_however_often_it_is_resumed(
    call, server, fault, words, exit_code
):
    server.respond = lambda _: fault
    for _ in range(2):
        with pytest.raises(TerraError, match=words) as stop:
            call.one(server.group(), step=0)
        assert stop.value.exit_code == exit_code
    assert list(call.bundle.calls()) == []


def test_a_403_for_one_prompt_alone_is_a_refusal_in_any_words(call, server):
    server.respond = only_real_prompts(Fault(403, "Nein."))
    assert call.one(server.group()).outcome == "refused"


@pytest.mark.parametrize(
    "fault",
    [Fault(400, "Nein."), Fault(500), Fault(400, "Too big.", {"code": "context_length_exceeded"})],
)
def test_a_prompt_that_always_fails_stops_once_and_then_costs_its_turn(call, server, fault):
    server.respond = only_real_prompts(fault)
    with pytest.raises(TerraError, match="on resuming"):
        call.one(server.group(), step=0, patience_seconds=0)
    made = call.one(server.group(), step=0, patience_seconds=0)
    assert (made.outcome, causes(call).count("probe") >= 2) == ("unavailable", True)


def test_an_outage_costs_no_turn_however_often_it_is_resumed(call, server):
    server.respond = lambda _: Fault(500)
    for _ in range(3):
        with pytest.raises(Paused):
            call.one(server.group(), step=0, patience_seconds=0)
    assert list(call.bundle.calls()) == []


@pytest.mark.parametrize("times", [1, 2, 3, 4])
def test_an_unexplained_rejection_that_passes_leaves_no_mark_on_the_call(call, server, times):
    server.respond = in_turn(*[Fault(400, "Nein.")] * times)
    made = call.one(server.group())
    assert (made.outcome, made.fallbacks) == ("ok", ())


def test_json_that_never_validates_is_the_models_failure(call, server):
    server.respond = lambda _: PASSING["invalid JSON"][1]
    assert (call.one(server.group()).outcome, len(server.received)) == ("unparseable", 5)
