"""What each release stored. The files beside this one are never rewritten."""

import json
import tarfile
from contextlib import chdir
from functools import cache
from pathlib import Path

import pytest

import terra_site
from tests.support.providers import MockProviders

RELEASES = ["format-1", "0.1.0"]


def extract(release, folder):
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz")) as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture(params=RELEASES)
def release(request, tmp_path, monkeypatch):
    """A fresh copy of a release's files. The test runs in its project."""
    monkeypatch.chdir(extract(request.param, tmp_path) / "project")
    return tmp_path


@pytest.fixture(scope="session")
def site_of(tmp_path_factory):
    """Builds a release's project once, and gives the site and the release's interface."""

    @cache
    def built(release):
        folder = extract(release, tmp_path_factory.mktemp("released"))
        with chdir(folder / "project"):
            site = terra_site.build().path.resolve()
        return site, json.loads((folder / "interface.json").read_text())

    return built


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
