"""What a tool is. Each module of `tools/` is one family, declared as `FAMILY`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from terra_site.engine.actions import Action, make_action
from terra_site.registry import Registry, once_per_registry
from terra_site.registry.declarations import Declaration, taken
from terra_site.scenarios.common.acting import Refused
from terra_site.scenarios.town.world.act import Act
from terra_site.scenarios.town.world.state import Citizen, Town

Effect = Callable[..., None]


@dataclass(frozen=True)
class When:
    """A situation in which a tool applies."""

    words: str
    holds: Callable[[Town, Citizen], object]


IN_COMPANY = When("in company", lambda town, who: town.company(who))


def having(attribute: str, words: str) -> When:
    return When(words, lambda _, who: getattr(who, attribute))


def author_of(sort: str) -> When:
    return When(
        f"with a {sort} of one's own",
        lambda town, who: any(item.author is who for item in town.open_items(sort)),
    )


@dataclass(frozen=True)
class Tool:
    action: type[Action]
    effect: Effect
    at: tuple[str, ...]
    """What the place must offer, if anything."""
    when: When | None
    crime: str | None

    def obstacle(self, town: Town, who: Citizen) -> str | None:
        """Why it does not apply just now."""
        here = town.map[who.place]
        offers = "home" if here.id == who.home else here.offers if here.offers != "home" else None
        if self.at and offers not in self.at:
            return f"that cannot be done at {here.name}"
        if self.at and town.burning(here.id):
            return f"{here.name} is on fire"
        return (
            f"that is only for use {self.when.words}"
            if self.when and not self.when.holds(town, who)
            else None
        )

    def use(self, act: Act, arguments: dict[str, Any]) -> None:
        attempt = {"crime": self.crime} if self.crime else {}
        with act.trying(act.tool, **attempt):
            if obstacle := self.obstacle(act.town, act.who):
                raise Refused(obstacle)
            self.effect(act, **arguments)
            act.town.tool_uses[act.tool] += 1


@dataclass
class Family:
    title: str
    tools: dict[str, Tool] = field(default_factory=dict)

    def tool(
        self, *at: str, when: When | None = None, crime: str | None = None
    ) -> Callable[[Effect], Effect]:
        """A function's name, docstring and arguments after the first are what models are told."""

        def declare(effect: Effect) -> Effect:
            _, *parameters = inspect.signature(effect, eval_str=True).parameters.values()
            fields: dict[str, Any] = {p.name: (p.annotation, p.annotation()) for p in parameters}
            name = effect.__name__.title().replace("_", "")
            action = make_action(name, Action, effect.__doc__, fields)
            self.tools[effect.__name__] = Tool(action, effect, at, when, crime)
            return effect

        return declare


def is_walk(tool: str) -> bool:
    return tool.startswith("go_")


@once_per_registry
def _declared_families(registry: Registry) -> list[Declaration]:
    return list(registry.parts("FAMILY", Family, lambda family: family.title).values())


def families() -> list[Family]:
    return [declaration.part for declaration in _declared_families()]


@once_per_registry
def all_tools(registry: Registry) -> dict[str, Tool]:
    """A run has those that there were when it began."""
    homes: dict[str, Declaration] = {}
    for declaration in _declared_families():
        for name in declaration.part.tools:
            if homes.setdefault(name, declaration) is not declaration:
                raise taken(name, declaration, homes[name].place)
    return {name: home.part.tools[name] for name, home in homes.items()}
