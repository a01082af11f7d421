"""Each import contract in pyproject.toml can fail, also for a scenario that it has never seen."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.support.bundles import said, write_bundle

CHECKOUT = Path(__file__).parent.parent
SETTINGS = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["importlinter"]

# By contract: a module to create, and what it imports. A dot at the start stands for `terra_site.`
PLANTED = {
    "Imports point one way": [(".bundle.upward", ".gateway.groups")],
    "The core imports no scenario": [(".cli.partial", ".scenarios.town.events")],
    "The reading side imports nothing of the writing side": [
        (".site.eager", ".engine.randomness"),
        (".scenarios.trial.events", ".gateway.groups"),
        (".scenarios.trial.findings.nosy", ".scenarios.trial.world.rules"),
        (".scenarios.trial.pages.nosy", ".minds.quoting"),
    ],
    "Pages, queries and exports run no finder, and read the derived tables instead": [
        (".site.pages.seeking", ".analysis.episodes"),
        (".scenarios.trial.pages.ranking", ".analysis.quotes"),
        (".archive.measuring", ".analysis.measures"),
    ],
    "The folders of the site form no circle": [(".site.building.upward", ".site.pages.calls")],
    "No page imports another": [(".site.pages.borrowing", ".site.pages.map")],
    "Worlds import nothing of the reading side": [
        (".scenarios.trial.world.measuring", ".analysis.tally"),
        (".scenarios.trial.world.showing", ".scenarios.trial.pages.section"),
    ],
    "Scenarios share only what is in common": [
        (".scenarios.trial.borrowing", ".scenarios.rooms.events"),
        (".scenarios.common.partial", ".scenarios.questionnaire.events"),
    ],
    "The audit shares no code with the readers that it checks": [
        (".importers.audit.trusting", ".importers.shape.vocabulary")
    ],
    "No reader borrows the words or the checks of the audit": [
        (".importers.shape.borrowing", ".importers.audit.text")
    ],
    "Worlds never call a model": [(".scenarios.trial.world.calling", ".gateway.tape")],
    "Minds never touch a world": [(".minds.meddling", ".engine.scenario")],
    "Worlds, minds and the engine import no clock or unseeded chance": [
        (".scenarios.trial.world.timed", "time"),
        (".scenarios.common.dated", "datetime"),
        (".minds.unique", "uuid"),
        (".engine.lucky", "secrets"),
    ],
    "One module imports LiteLLM": [(".gateway.providers.second", "litellm")],
    "One module imports MkDocs and Material": [
        (".site.project.second", "mkdocs"),
        (".site.themed", "material"),
    ],
    "No modules import one another in a circle": [
        (".search.hen", ".search.egg"),
        (".search.egg", ".search.hen"),
    ],
}


def full(name):
    return f"terra_site{name}" if name.startswith(".") else name


def create(root, module, text=""):
    path = root / f"{module.replace('.', '/')}.py"
    path.parent.mkdir(parents=True, exist_ok=True)
    (path.parent / "__init__.py").touch()
    path.write_text(text)


@pytest.fixture(scope="module")
def complaints(tmp_path_factory):
    """By broken contract, what the linter says of a copy of the package with all of the above."""
    root = tmp_path_factory.mktemp("planted")
    skipped = shutil.ignore_patterns("__pycache__")
    for folder in ("terra_site", "tests/support"):
        shutil.copytree(CHECKOUT / folder, root / folder, ignore=skipped)
    (root / "tests/__init__.py").touch()
    shutil.copy(CHECKOUT / "pyproject.toml", root)
    for module in (".unlisted", ".scenarios.trial.world.rules", ".scenarios.trial.pages.section"):
        create(root, full(module))
    for imports in PLANTED.values():
        for module, imported in imports:
            guarded = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import "
            create(root, full(module), guarded + full(imported))
    linted = subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"],
        cwd=root,
        env=os.environ | {"PYTHONPATH": str(root), "COLUMNS": "1000"},
        capture_output=True,
        text=True,
    )
    assert linted.returncode == 1
    _, *sections = re.split(r"^(.+)\n-{5,}\n", linted.stdout, flags=re.MULTILINE)
    return dict(zip(sections[::2], sections[1::2], strict=True))


@pytest.mark.parametrize("contract", [contract["name"] for contract in SETTINGS["contracts"]])
def test_a_contract_is_broken_by_each_import_planted_for_it(complaints, contract):
    assert PLANTED.get(contract), "plant an import that breaks this contract"
    for module, imported in PLANTED[contract]:
        assert f"{full(module)} -> {full(imported)}" in complaints[contract]


def test_no_contract_has_gone_missing():
    assert {contract["name"] for contract in SETTINGS["contracts"]} == set(PLANTED)


def test_a_new_package_must_be_given_its_layer(complaints):
    assert "terra_site.unlisted" in complaints["Imports point one way"]


def test_a_build_loads_no_world_and_no_litellm(tmp_path):
    """The registry imports by name, which the linter cannot see."""
    for scenario in ("village", "town", "rooms", "questionnaire"):
        write_bundle(tmp_path / "runs" / scenario, [said("ada", "Hello.")], scenario=scenario)
    program = "import sys, terra_site; terra_site.build(); print(*sys.modules)"
    built = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert built.returncode == 0, built.stderr
    loaded = built.stdout.split()
    assert "terra_site.scenarios.town.pages.section" in loaded
    assert [m for m in loaded if re.match(r"litellm|terra_site\.scenarios\.\w+\.world", m)] == []
