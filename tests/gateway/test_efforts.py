import pytest

from terra_site.gateway.groups import Group
from terra_site.gateway.providers.live import dropped_settings
from tests.support.providers import MODELS, Fault
from tests.support.runs import write_config

EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
DROPPED = ("reasoning_effort",)


def thinking_at(level):
    return {"thinkingLevel": level, "includeThoughts": True}


@pytest.mark.parametrize(
    ("model", "effort", "sent", "dropped"),
    [
        ("ollama_chat/qwen3", "none", False, ()),
        ("ollama_chat/qwen3", "low", True, ()),
        ("ollama_chat/qwen3", "minimal", None, DROPPED),
        ("ollama_chat/qwen3", "max", None, DROPPED),
        ("ollama/qwen3", "xhigh", None, DROPPED),
        ("ollama_chat/gpt-oss:20b", "high", "high", ()),
        ("ollama_chat/gpt-oss:20b", "none", None, DROPPED),
        ("gemini/gemini-3.8-flash", "high", thinking_at("high"), ()),
        ("gemini/gemini-3.8-flash", "max", None, DROPPED),
        ("gemini/gemini-3.8-flash", "none", thinking_at("low"), DROPPED),
        ("gemini/gemini-3.5-flash-lite", "none", thinking_at("minimal"), DROPPED),
        ("gemini/gemini-2.5-flash", "none", {"thinkingBudget": 0, "includeThoughts": False}, ()),
    ],
)
def test_an_effort_never_has_the_opposite_effect(call, server, model, effort, sent, dropped):
    provider, field = ("ollama", "think") if "ollama" in model else ("gemini", "thinkingConfig")
    made = call.one(server.group(provider, model=model, reasoning_effort=effort))
    [received] = server.received
    assert (received.settings.get(field), made.settings_sent.get(field)) == (sent, sent)
    assert made.settings_dropped == dropped


@pytest.mark.parametrize(
    "model", [*MODELS.values(), "anthropic/claude-opus-4-5", "anthropic/claude-sonnet-4-6"]
)
def test_every_effort_is_answered_as_the_dry_run_foretells(call, server, model):
    for effort in EFFORTS:
        group = server.group(model.partition("/")[0], model=model, reasoning_effort=effort)
        made = call.one(group)
        assert (effort, made.outcome, made.attempts) == (effort, "ok", 1)
        assert list(made.settings_dropped) == dropped_settings(Group(**group), made.settings_asked)
        for name, value in made.settings_sent.items():
            wire = server.received[-1].settings[name]
            assert value.items() <= wire.items() if isinstance(value, dict) else value == wire


@pytest.mark.parametrize(
    ("provider", "field", "words"),
    [
        ("ollama", "think", '"smollm2" does not support thinking'),
        ("ollama", "think", 'invalid think value: "low"'),
        ("gemini", "thinkingConfig", "Thinking level is not supported for this model."),
        (
            "gemini",
            "thinkingConfig",
            "Budget 0 is invalid. This model only works in thinking mode.",
        ),
        ("anthropic", "thinking", "This model does not support the effort parameter."),
        ("anthropic", "thinking", "output_config.effort: Extra inputs are not permitted"),
    ],
)
def test_thinking_that_a_server_rejects_is_dropped_and_recorded(
    call, server, provider, field, words
):
    fault = Fault(400, words, body={"error": words} if provider == "ollama" else None)
    server.respond = lambda received: fault if field in received.settings else None
    made = call.many(server.group(provider, reasoning_effort="low"), 2, concurrency=1)
    assert {(c.outcome, c.settings_dropped, c.fallbacks) for c in made} == {("ok", DROPPED, ())}
    assert len(server.received) == 3


def test_a_dry_run_says_what_each_model_gets_and_asks_no_server(
    command, project, server, monkeypatch
):
    monkeypatch.setenv("OLLAMA_API_BASE", server.group("ollama")["api_base"])
    asked = {
        "gemini/gemini-3.5-flash-lite": "max",
        "gemini/gemini-3.8-flash": "none",
        "ollama_chat/only-in-a-dry-run": "high",
    }
    models = [{"model": model, "reasoning_effort": effort} for model, effort in asked.items()]
    printed = command("run", write_config(project, models=models, steps=1), "--dry-run").stdout
    settings = " ".join(printed.partition("# Settings")[2].split())
    assert "reasoning_effort: max max_output_tokens: 8192 " in settings
    assert "max will be dropped for gemini/gemini-3.5-flash-lite" in settings
    assert "thinkingConfig: {thinkingLevel: low, includeThoughts: true}" in settings
    assert "gemini-3.8-flash, which does not take it. It cannot stop thinking" in settings
    assert "reasoning_effort: high num_predict: 8192, think: true" in settings
    assert server.received == []
