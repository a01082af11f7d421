"""What each release stored. The files beside this one are never rewritten."""

import json
import tarfile
from pathlib import Path

import pytest

from tests.support.providers import MockProviders

RELEASES = ["format-1", "0.1.0"]


@pytest.fixture(params=RELEASES)
def release(request, tmp_path, monkeypatch):
    """A fresh copy of a release's files. The test runs in its project."""
    with tarfile.open(Path(__file__).with_name(f"{request.param}.tar.xz")) as packed:
        packed.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


@pytest.fixture
def interface(release):
    return json.loads((release / "interface.json").read_text())


@pytest.fixture
def provider(monkeypatch):
    """The mock server that the paused runs were calling."""
    with MockProviders() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.group()["api_base"])
        monkeypatch.setenv("OPENAI_API_KEY", "the-key-of-a-mock-server")
        yield server
