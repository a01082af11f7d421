import pytest

from terra_site.bundle import Player
from terra_site.bundle.model_names import by_page, names_to_show


def players(*models, **same):
    shown = names_to_show(models, same)
    return [Player(model=model, known_as=shown.get(model)) for model in models]


def pages(found, variants=None):
    paged = by_page(found, variants or {})
    return {title: [player.model_label for player in own] for title, own in paged.items()}


@pytest.mark.parametrize(
    "spellings",
    [
        ("gpt-4o-mini", "gpt-4o_mini", "GPT-4o mini", "openrouter/openai/gpt-4o-mini"),
        ("claude-3-5-haiku", "anthropic/claude-3.5-haiku", "bedrock/us.anthropic.claude-3-5-haiku"),
        ("SmolLM2-360M", "HuggingFaceTB/SmolLM2-360M"),
    ],
)
def test_spellings_are_one_player_in_any_order(spellings):
    for order in (spellings, spellings[::-1]):
        assert pages(players(*order)) == {spellings[0]: [spellings[0]]}


@pytest.mark.parametrize(
    ("title", "variants"),
    [
        ("o3-mini", ["o3-mini", "o3-mini (low)", "o3-mini-high"]),
        ("claude-opus-4", ["claude-opus-4-20250514-0K", "claude-opus-4-20250514-16K"]),
        ("claude-3-7-sonnet", ["claude-3-7-sonnet", "claude-3-7-sonnet-20250219-thinking"]),
        ("grok-4-1-fast", ["grok-4-1-fast-non-reasoning", "grok-4-1-fast-reasoning"]),
        ("gpt-4o", ["gpt-4o", "gpt-4o-2024-08-06"]),
    ],
)
def test_settings_are_separate_players_on_one_page(title, variants):
    assert pages(players(*variants)) == {title: variants}


@pytest.mark.parametrize(
    "pair",
    [
        ("gpt-4", "gpt-4-32k"),
        ("gpt-4o", "gpt-4o-mini"),
        ("qwen-2-7b", "qwen-2.7b"),
        ("phi-3", "phi-3-medium"),
        ("o1", "o1-preview"),
        ("kimi-k2", "kimi-k2-thinking"),
        ("claude-opus-4-20250514", "claude-opus-4-1-20250805"),
        ("sonnet-20241022", "sonnet-20250219"),
        ("mistral-large-2407", "mistral-large-2512"),
        ("mistral:7b", "qwen:7b"),
        ("meta-llama/llama-3-8b", "someone/llama-3-8b"),
        ("llama-3-8b", "someone/llama-3-8b-0709"),
        ("openai/local", "ollama/local"),
    ],
)
def test_two_models_stay_apart(pair):
    assert [len(own) for own in pages(players(*pair)).values()] == [1, 1]


def test_a_mock_or_a_script_never_shares_a_page_with_the_model():
    found = [Player(model="o3", mock=True), Player(model="o3", scripted=True), *players("o3-high")]
    assert list(pages(found)) == ["o3 (mock server)", "o3 (scripted)", "o3-high"]


def test_the_owner_joins_and_parts_names():
    found = players("haiku35", "Claude-3-5-Haiku", "o3", "o3-high", HAIKU35="claude-3.5-haiku")
    assert pages(found) == {"claude-3.5-haiku": ["claude-3.5-haiku"], "o3": ["o3", "o3-high"]}
    assert list(pages(found[2:], {"o3-high": "o3-high"})) == ["o3", "o3-high"]
    assert pages(players("qwq", "qwq_fast"), {"qwq-fast": "qwq"}) == {"qwq": ["qwq", "qwq_fast"]}
