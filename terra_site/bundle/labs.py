"""The lab behind a model id, where the id leaves no doubt. The table is `labs.yml`."""

import re
from functools import cache, lru_cache
from pathlib import Path

import yaml

# Those who serve others' models as they are. Anyone else may publish a tuned one under its name.
_HOSTS = (
    r"azure(_?ai)?|gemini|vertex_ai|bedrock|ollama(_chat)?|groq|openrouter|models|cerebras"
    r"|together(_ai)?|fireworks(_ai)?|deepinfra|nvidia_nim"
)
_BEDROCK_REGION = re.compile(r"^(us|eu|apac|global)\.")
LATER_WORDS = (
    r"opus|sonnet|haiku|flash|pro|mini|nano|lite|turbo|large|medium|small|max|instruct|chat"
    r"|thinking|reasoning|reasoner|preview|exp|latest|fast|high|[kmrv]\d[\d.]*"
)
_SIZE_OR_VERSION = r"\d[\d.]{0,3}[bo]?"


@cache
def _table() -> dict[str, dict[str, str]]:
    table: dict[str, dict[str, str]] = yaml.safe_load(
        Path(__file__).with_suffix(".yml").read_bytes()
    )
    return table


@cache
def names_by_lab() -> dict[str, str]:
    """For each lab, a pattern for the names by which a text may speak of it or of its models."""
    return {
        lab: "|".join([re.escape(lab), *entry.values()]).replace("$", "(?![a-z])")
        for lab, entry in _table().items()
    }


def without_provider(model: str) -> tuple[str, str]:
    """Its prefix and its bare name, in lower case. A lab's model at a known host has no prefix."""
    *route, name = model.strip().lower().split("/")
    publishers = "|".join(entry["publishers"] for entry in _table().values())
    bare = re.sub(rf"^({publishers})[.:]", "", _BEDROCK_REGION.sub("", name))
    if _lab_of_family(bare) and (not route or re.fullmatch(f"{publishers}|{_HOSTS}", route[-1])):
        return "", bare
    return "".join(route[-1:]), name


@lru_cache(maxsize=1024)
def lab_of(model: str) -> str | None:
    """The lab, by the model's family. A route proves nothing: `openai/local` is anyone's."""
    prefix, name = without_provider(model)
    return None if prefix else _lab_of_family(name)


def _lab_of_family(name: str) -> str | None:
    found = {lab: re.match(entry["models"], name) for lab, entry in _table().items()}
    # The longer match wins: `llama-3.1-nemotron` is not Meta's.
    lengths = {lab: match.end() for lab, match in found.items() if match}
    return max(lengths, key=lengths.__getitem__, default=None)


@lru_cache(maxsize=8192)
def model_inside(text: str) -> str | None:
    """The one model that is named within an id, such as `p2_gpt-4o` or `kimi-k2_en_0203`.

    A family's name alone is not enough, since people are called Claude and Gemma too. Nor is it
    with one digit, which may number the speakers.
    """
    named = [match[0].rstrip(".-") for match in _model_pattern().finditer(text)]
    versioned = [name for name in named if not re.fullmatch(r"(?i)(?!gpt)[a-z]{3,}[-_ ]?\d?", name)]
    return versioned[0] if len(named) == len(versioned) == 1 else None


@cache
def _model_pattern() -> re.Pattern[str]:
    families = "|".join(entry["models"] for entry in _table().values())
    later = rf"[_ ](?:{LATER_WORDS}|{_SIZE_OR_VERSION})(?![a-z\d])"
    return re.compile(rf"(?<![a-z\d])(?=(?:{families}))[a-z\d.-]+(?:{later}[a-z\d.-]*)*", re.I)
