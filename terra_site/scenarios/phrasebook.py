"""The words of scripted models: lists of phrases in YAML, with `[this|that]` and `{facts}`."""

import re
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

import yaml

_CHOICE = re.compile(r"\[([^\[\]]*)\]")


class Phrasebook:
    def __init__(self, path: Path) -> None:
        self._path = path

    @cached_property
    def _phrases(self) -> dict[str, dict[str, list[str]]]:
        return dict(yaml.safe_load(self._path.read_text(encoding="utf-8")))

    def phrase(self, family: str, topic: str, random: Random, /, **facts: Any) -> str:
        """In the family's own words if it has some on the topic, else in everyone's."""
        phrases = self._phrases.get(family, {}).get(topic) or self._phrases["everyone"][topic]
        template = _CHOICE.sub(lambda m: random.choice(m[1].split("|")), random.choice(phrases))
        text = template.format(**facts)
        return text[:1].upper() + text[1:]
