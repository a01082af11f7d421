"""Run Concordia with its mock model, and save the log in each way that it offers.

This runs in the Python that has Concordia, not in Terra's.
"""

import itertools
import json
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
from concordia.components.game_master import next_acting
from concordia.environment.engines import asynchronous, sequential, simultaneous
from concordia.prefabs.entity import basic
from concordia.prefabs.game_master import generic
from concordia.prefabs.simulation.generic import Simulation
from concordia.testing.mock_model import MockModel
from concordia.typing.prefab import Config, InstanceConfig, Role
from concordia.utils.async_measurements import ReactiveMeasurements

NAMES = ("Ada", "Bo")


class Villagers(MockModel):
    """Left as it is, the mock ends the game at once and gives no valid action spec."""

    def __init__(self):
        super().__init__()
        self.turns = itertools.count(1)

    def sample_text(self, prompt, **options):
        end = prompt[-600:]
        if "action spec" in end.lower() or "output_type" in end:
            return json.dumps({"call_to_action": "What next?", "output_type": "free"})
        if "What next?" in end:
            return f'-- "I have laid plank number {next(self.turns)} on the bridge."'
        return "The bridge is half mended, and the miller looks on from his door."

    def sample_choice(self, prompt, responses, **options):
        noes = [letter for letter in responses if f"({letter}) No\n" in prompt[-60:]]
        index = responses.index(noes[0]) if noes else 0
        return index, responses[index], {}


class Everyone(next_acting.NextActingAllEntities):
    def get_currently_active_player(self):
        # The generic game master's other components want one name.
        return NAMES[0]


class EveryoneAtOnce(generic.GameMaster):
    def build(self, model, memory_bank):
        with patch.object(next_acting, "NextActingInFixedOrder", return_value=Everyone(NAMES)):
            return super().build(model, memory_bank)


def play(engine, game_master, **shared):
    people = [InstanceConfig("person", Role.ENTITY, {"name": name, **shared}) for name in NAMES]
    settings = {"name": "rules", "acting_order": "fixed", **shared}
    rules = InstanceConfig("rules", Role.GAME_MASTER, settings)
    prefabs = {"person": basic.Entity(), "rules": game_master}
    config = Config(prefabs, [*people, rules], "Two neighbours mend a bridge.", 4)
    raw_log = []
    simulation = Simulation(config, Villagers(), lambda text: np.ones(3), engine=engine)
    return simulation.play(raw_log=raw_log), raw_log


folder = Path(sys.argv[1])
log, raw_log = play(sequential.Sequential(), generic.GameMaster())
(folder / "raw.json").write_text(json.dumps(raw_log, default=str))
(folder / "structured.json").write_text(log.to_json())
(folder / "page.html").write_text(log.to_html(), encoding="utf-8")
log, _ = play(simultaneous.Simultaneous(), EveryoneAtOnce())
(folder / "together.json").write_text(log.to_json())
engine = asynchronous.Asynchronous(sleep_time=0)
log, raw_log = play(engine, EveryoneAtOnce(), measurements=ReactiveMeasurements())
(folder / "async-raw.json").write_text(json.dumps(raw_log, default=str))
(folder / "async-structured.json").write_text(log.to_json())
(folder / "async-page.html").write_text(log.to_html(), encoding="utf-8")
