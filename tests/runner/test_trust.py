"""A key never goes to an address that somebody else's run names, unless the user says so."""

import json
import shutil

import pytest
from click.testing import CliRunner

import terra_site
from terra_site.bundle import Bundle
from terra_site.bundle.pack import pack
from terra_site.bundle.writer import BundleWriter
from terra_site.cli import main
from terra_site.gateway.groups import Group
from terra_site.gateway.providers.keys import key_destinations
from tests.support.providers import Fault, MockProviders
from tests.support.runs import write_config

KEY = "my-own-key-0123456789"
COMMANDS = [
    ["resume", "theirs"],
    ["fork", "theirs", "--at", "0"],
    ["run", "runs/theirs/config.json"],
]


@pytest.fixture
def server(tmp_path, monkeypatch):
    """It has been called by `made/theirs`, which is paused."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MY_KEY", KEY)
    with MockProviders(lambda received: Fault(401, "No such key.")) as server:
        models = [server.group(api_key_env="MY_KEY", agents=2)]
        with pytest.raises(terra_site.Paused):
            terra_site.run(write_config(tmp_path, "theirs", models=models, steps=1), runs="made")
        server.respond = lambda received: None
        server.received.clear()
        yield server


def terra(*arguments):
    return CliRunner().invoke(main, arguments)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_an_imported_run_gets_a_key_only_with_trust(server, tmp_path, command):
    terra_site.import_paths([pack(Bundle(tmp_path / "made/theirs"), tmp_path / "p.terra.zip")])
    refused = terra(*command)
    assert refused.exit_code == 2
    assert f"MY_KEY to {server.group()['api_base']}" in refused.stderr
    assert KEY not in refused.output
    assert server.received == []
    assert [bundle.id for bundle in terra_site.Archive().bundles()] == ["theirs"]
    assert terra(*command, "--trust").exit_code == 0
    assert {received.key for received in server.received} == {KEY}


def test_ones_own_run_needs_no_trust_wherever_it_is_moved(server):
    shutil.copytree("made", "runs")
    assert terra("resume", "theirs").exit_code == 0


def test_another_users_marks_count_for_nothing(server, tmp_path, monkeypatch):
    shutil.copytree("made", "runs")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another-user"))
    assert terra("resume", "theirs").exit_code == 2


def test_a_run_from_before_marks_is_ones_own_if_it_was_written_here(server, tmp_path):
    with BundleWriter(tmp_path / "made/theirs") as writer:
        writer.update_manifest(identity=None)
    (tmp_path / "made/theirs/.trusted").unlink()
    terra_site.import_paths(["made"])
    assert terra("resume", "theirs").exit_code == 2
    assert terra("resume", "theirs", "--runs", "made").exit_code == 0


@pytest.mark.parametrize(
    ("group", "keys"),
    [
        ('{"model": "openai/gpt-6-luna"}', []),
        ('{"model": "openai/gpt-6-luna", "api_key_env": "OPENAI_API_KEY"}', []),
        ('{"model": "openai/local", "api_base": "http://127.0.0.1:1"}', []),
        ('{"model": "deepseek/any", "api_key_env": "OPENAI_API_KEY"}', ["OPENAI_API_KEY"]),
        ('{"model": "openai/gpt-6-luna", "api_base": "http://127.0.0.1:1"}', ["OPENAI_API_KEY"]),
        ('{"model": "vertex_ai/any", "api_base": "http://127.0.0.1:1"}', ["vertex_ai"]),
    ],
)
def test_only_a_key_that_would_leave_its_own_provider_needs_trust(group, keys):
    destinations = key_destinations([Group(**json.loads(group))])
    assert [destination.key.split()[-1] for destination in destinations] == keys
