import contextlib
import gc
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings
from hypothesis.configuration import set_hypothesis_home_dir

from terra_site.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis would keep its caches in the checkout.
_HYPOTHESIS_HOME = tempfile.TemporaryDirectory()
set_hypothesis_home_dir(_HYPOTHESIS_HOME.name)

# With LiteLLM loaded, looking for cycles as often as usual takes much of the time.
gc.set_threshold(50_000, 20, 20)

CHECKOUT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keeps the tests' runs out of the user's cache, but lets models stay downloaded."""
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_checkout(tmp_path_factory):
    """The working folder is a project, whose essays an import may renumber."""
    with contextlib.chdir(tmp_path_factory.mktemp("work")):
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real public logs, which are not ours to ship."""
    folder = Path(os.environ.get("TERRA_TEST_DATA", CHECKOUT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the real public logs are absent; set TERRA_TEST_DATA to their folder")
    return folder


@pytest.fixture
def terra(tmp_path):
    """Runs the real command in an empty folder, with no standard input."""

    def run(*arguments, env=None, cwd=tmp_path):
        return subprocess.run(
            [sys.executable, "-m", "terra_site", *map(str, arguments)],
            cwd=cwd,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )

    return run


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command(project, monkeypatch):
    """The command in this process, which has LiteLLM loaded. It must exit with `code`."""
    monkeypatch.chdir(project)

    def run(*arguments, code=0, keys=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), keys, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    from scripts.browser import launch

    playwright = sync_playwright().start()
    try:
        yield launch(playwright)
    except Error as error:
        pytest.fail(f"Chromium did not start. Install it, or set TERRA_CHROMIUM.\n{error}")
    finally:
        playwright.stop()


@pytest.fixture
def page(browser):
    """A page that fails the test on any script error, failed load or outside request."""
    faults = []
    local = ("file:", "data:", "blob:", "http://127.0.0.1:")
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda note: note.type == "error" and faults.append(note.text))
        page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
        yield page
    assert faults == []
