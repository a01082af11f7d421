"""The words of scripted models: lists of phrases in YAML, with `[this|that]` and `{facts}`."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import Annotated, Any

from pydantic import Field

from terra_site.errors import BadInput, suggest
from terra_site.gateway.scripted import PHRASES
from terra_site.userfiles import YamlFile

# What a talkative model says in a dry run. Only the length matters.
_SENTENCE = "There is a good deal more to say about all this than we have found time for today. "

SPEECH = _SENTENCE * 10
ESSAY = _SENTENCE * 40

LONGEST_PHRASE = 100_000

_Phrases = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(min_length=1)]
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_FACT = re.compile(r"\{(\w+)\}")


class Phrasebook:
    """The phrases from which a scripted model speaks."""

    def __init__(self, path: Path, frozen: str | None = None) -> None:
        self._path, self._frozen = path, frozen

    def freeze(self) -> dict[str, str]:
        return {PHRASES: self._path.read_text(encoding="utf-8")}

    def of_run(self, facts: Mapping[str, Any]) -> "Phrasebook":
        """With the phrases that the run froze, which `with_phrases` put among the facts."""
        return _book(self._path, facts.get(PHRASES))

    @cached_property
    def _file(self) -> YamlFile:
        text = self._frozen or self._path.read_text(encoding="utf-8")
        return YamlFile.parse(text, PHRASES, as_typed=False)

    @cached_property
    def _phrases(self) -> dict[str, dict[str, list[str]]]:
        return self._file.validate(dict[str, dict[str, _Phrases]])

    def phrase(self, family: str, topic: str, random: Random, /, **facts: Any) -> str:
        """In the family's own words if it has some on the topic, else in everyone's."""
        family = family if topic in self._phrases.get(family, {}) else "everyone"
        keys = [family, topic]
        if not (phrases := self._phrases.get(family, {}).get(topic)):
            raise BadInput(self._file.fault(keys, "required, but missing."))
        template = _CHOICE.sub(lambda m: random.choice(m[1].split("|")), random.choice(phrases))
        # Not `str.format`, which reaches attributes: a bundle's phrases may come from anyone.
        for name in (name for name in _FACT.findall(template) if name not in facts):
            raise BadInput(
                self._file.fault(keys, f"there is no {{{name}}}. {suggest(name, facts)}")
            )
        text = _FACT.sub(lambda m: str(facts[m[1]]), template)
        if len(text) > LONGEST_PHRASE:
            raise BadInput(self._file.fault(keys, f"it is over {LONGEST_PHRASE:,} characters."))
        return text[:1].upper() + text[1:]


_book = lru_cache(maxsize=16)(Phrasebook)
