"""Who is talking where, and who is owed the chance to answer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from terra_site.bundle import Kind
from terra_site.engine.protocols import Decision, Draft
from terra_site.minds.quoting import quoted

MAX_HEARD_CHARACTERS = 700
SILENT_STEPS = 2


@dataclass(frozen=True)
class Address:
    """The latest words that someone was spoken to with."""

    speaker: str
    words: str
    order: int
    from_outside: bool = False
    """If so, `speaker` is a name and not an agent's id."""


@dataclass(frozen=True)
class Heard:
    """An `Address` as a prompt gives it."""

    speaker: str
    words: str
    """Quoted."""

    @classmethod
    def of(cls, address: Address | None, names: Mapping[str, str]) -> Self | None:
        if address is None:
            return None
        speaker = address.speaker if address.from_outside else names[address.speaker]
        return cls(speaker, quoted(address.words, MAX_HEARD_CHARACTERS))


class Conversations:
    """A place holds one conversation at a time, which ends after `SILENT_STEPS`."""

    def __init__(self) -> None:
        self._scenes: dict[str, tuple[str, int]] = {}
        self._addressed: dict[str, Address] = {}
        self._lines = 0

    def ongoing(self, place: str, step: int) -> str | None:
        scene, last_step = self._scenes.get(place, (None, 0))
        return scene if step - last_step <= SILENT_STEPS else None

    def scene(self, place: str, step: int) -> str:
        """The conversation that words spoken here in this step would belong to."""
        return self.ongoing(place, step) or f"{place}-{step}"

    def keep_going(self, place: str, step: int) -> str:
        """Note that words were spoken here, and give their conversation."""
        scene = self.scene(place, step)
        self._scenes[place] = (scene, step)
        return scene

    def say(
        self, step: int, decision: Decision, place: str, to: Sequence[str], audience: Sequence[str]
    ) -> Draft:
        speaker, scene = decision.turn.agent, self.keep_going(place, step)
        self.address(to, speaker, decision.words)
        return Draft(
            kind=Kind.SAID,
            text=decision.words,
            actor=speaker,
            place=place,
            to=tuple(to),
            audience=tuple(audience),
            scene=scene,
            call=decision.call,
        )

    def address(
        self, to: Iterable[str], speaker: str, words: str, from_outside: bool = False
    ) -> None:
        """Owe each of them the chance to answer these words."""
        self._lines += 1
        self._addressed |= dict.fromkeys(to, Address(speaker, words, self._lines, from_outside))

    def end_all(self) -> None:
        self._scenes.clear()

    def waiting(self, agent: str) -> bool:
        return agent in self._addressed

    def take_address(self, agent: str) -> Address | None:
        """What the agent was last spoken to with. It is handed over once."""
        return self._addressed.pop(agent, None)

    def with_the_floor(self, due: Iterable[str]) -> list[str]:
        """Of the agents due a turn, all but those who are about to be answered.

        Were both to speak at once, each would be a line behind the other for good.
        """
        agents, held = list(due), set()
        answering = [agent for agent in agents if agent in self._addressed]
        granted = set()
        for agent in sorted(answering, key=lambda each: -self._addressed[each].order):
            if agent not in held:
                granted.add(agent)
                address = self._addressed[agent]
                held |= set() if address.from_outside else {address.speaker} - granted
        return [agent for agent in agents if agent not in held]
