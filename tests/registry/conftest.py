import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from terra_site.cli import main

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The `extensions/` folder of an empty project, in which the test runs."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "extensions").mkdir()
    return tmp_path / "extensions"


@pytest.fixture
def example():
    return DOCS / "example"


@pytest.fixture
def auction(project, example):
    return shutil.copytree(example / "extensions/auction", project / "auction")


@pytest.fixture
def exclaim(project):
    """The manual's measure, as it stands there."""
    code = re.search(r"```python\n(.*?)```", (DOCS / "extend-terra.md").read_text(), re.S)[1]
    (project / "exclaim.py").write_text(code)
    return project / "exclaim.py"


@pytest.fixture
def command():
    return lambda *arguments: CliRunner().invoke(main, arguments, catch_exceptions=False)
