"""Declared worlds, played by a mock server that follows a test's own script."""

import json
import re
from pathlib import Path

import terra_site
from terra_site.runner.replay import replay
from tests.support.providers import Answer, MockProviders

LAKE = """\
scenario: world
title: The lake
premise: You fish a lake with your neighbours.
days: 2
step_minutes: 720
personas:
  - {name: Ada, about: You have four children.}
  - {name: Bo, about: You owe money.}
places:
  - {name: the shore, description: Reeds and a jetty.}
  - {name: the hut}
world: {fish: 100}
each: {catch: 0, energy: 10}
actions:
  cast:
    about: Take fish from the lake.
    at: [the shore]
    args: {tons: {min: 1, max: 60}}
    needs: world.fish >= tons
    does: {world.fish: world.fish - tons, me.catch: me.catch + tons}
    tells: "{{ me.name }} lands {{ tons }} tons."
  give:
    about: Give a ton to someone here.
    args: {other: person}
    needs: me.catch >= 1
    does: {me.catch: me.catch - 1, other.catch: other.catch + 1}
    tells: "{{ me.name }} gives {{ other.name }} a ton."
rules:
  - {every: day, does: {world.fish: "min(100, world.fish * 2)"}}
  - {every: step, when: me.energy <= 0, dies: of hunger}
ends: world.fish < 5
models: [{model: scripted/planner, agents: 2}]
"""
BARE = "scenario: world\npremise: You are here.\nstep_minutes: 360\npersonas: [Ada, Bo, Cy]\n"


def following(moves):
    """Each agent makes its listed moves in order, and then stays."""
    left = {name: iter(own) for name, own in moves.items()}

    def respond(received):
        if "action" not in (received.schema or {}).get("properties", ()):
            return None
        name = re.search(r"What do you do now, (.+)\?", received.messages[-1]["content"])[1]
        return Answer(json.dumps({"action": "stay"} | next(left.get(name, iter(())), {})))

    return respond


class Played:
    """A run of the world in the current folder. It must replay."""

    def __init__(self, world, agents=3, seed=None, **moves):
        with MockProviders(following(moves)) as server:
            text = re.sub(r"^models:.*\n", "", world, flags=re.M)
            text += f"models: [{json.dumps(server.group(agents=agents))}]\n"
            text += "" if "mind:" in text else "mind: {plans: false}\n"
            Path("mine.yml").write_text(text)
            self.bundle = terra_site.run("mine.yml", seed=seed)
        self.events = list(self.bundle.events())
        assert replay(self.bundle).events == len(self.events)

    def texts(self, *kinds):
        return [event.text for event in self.events if event.kind in kinds]

    def prompts(self, agent):
        """All that the agent was sent in each call, the reply's schema included."""
        return [
            "\n".join(
                [*(m["content"] for m in self.bundle.messages(c)), self.bundle.parts[c.schema]]
            )
            for c in sorted(self.bundle.calls(), key=lambda call: call.step)
            if c.agent == agent
        ]

    def knew(self, text):
        cast = self.bundle.manifest.cast
        return [agent.id for agent in cast if any(text in p for p in self.prompts(agent.id))]

    def last(self, name):
        query = f"select agent, value from measures where measure = '{name}'"
        rows = terra_site.Archive().sql(f"{query} and run = '{self.bundle.id}'")
        return {row["agent"]: row["value"] for row in rows}
