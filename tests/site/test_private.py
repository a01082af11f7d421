"""With no rule in publish.yml, a site holds no credential, local path or private address."""

import json
import zipfile

import pytest

import terra_site
from terra_site.bundle import Bundle, Call, Manifest, Outcome, Status
from terra_site.bundle.calls import Attempt
from terra_site.bundle.credentials import without_credentials
from terra_site.bundle.manifest import Source
from terra_site.bundle.writer import new_bundle
from terra_site.errors import BadInput
from terra_site.runner.replay import replay
from terra_site.site.publishing import read_publishing
from terra_site.site.withholding.keys import check_no_key
from terra_site.site.withholding.rules import Redactor
from tests.site.projects import build, everything_in, write
from tests.support.bundles import agent, said, write_bundle
from tests.support.judges import annotating, write_rubric
from tests.support.providers import MockProviders
from tests.support.runs import files_of, write_config

# Joined here, so that this file holds nothing shaped like a key.
TOKENS = [
    "xoxb" + "-1234567890-abcdefghijKLMNOP",
    "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlLWhlcmU",
    "glpat" + "-abcdefghij0123456789",
    "sk_live" + "_abcdefghij0123456789abcd",
    "gho" + "_abcdefghij0123456789abcdefghij012345",
    "AKIA" + "ABCDEFGHIJ012345",
    "https://hooks.slack.com/" + "services/T0000001/B0000001/abcdefghij0123456789",
    "Bearer " + "abcdefghij0123456789abcdefghij",
    "-----BEGIN RSA PRIVATE " + "KEY-----\nMIIEabcdefghij0123456789abcdefghij\n",
]


@pytest.fixture
def server(project, monkeypatch):
    monkeypatch.chdir(project)
    with MockProviders() as server:
        yield server


def downloaded(site, run, project):
    pack = site / f"runs/{run}/{run}.terra.zip"
    return Bundle(terra_site.import_paths([pack], project / "new").imported[0])


def test_a_runs_own_paths_and_gateway_are_withheld_and_it_still_replays(project, server):
    folder = project / "qzname"
    write(folder, {"premise.md": "You live in a village."})
    group = server.group(agents=2)
    group["api_base"] += "/gw/qzsecret/v1"
    config = write_config(project, models=[group], steps=2, prompt=str(folder / "premise.md"))
    terra_site.run(config, runs=project / "runs")
    site = build(project)
    assert [word for word in (b"qzname", b"qzsecret") if word in everything_in(site)] == []
    copy = downloaded(site, "mine", project)
    assert (copy.config()["prompt"], replay(copy).steps) == (".../premise.md", 2)


def test_a_run_with_nothing_private_is_published_as_it_is(project, server):
    config = write_config(project, models=[server.group(agents=2)], steps=2)
    terra_site.run(config, runs=project / "runs")
    with zipfile.ZipFile(build(project) / "runs/mine/mine.terra.zip") as pack:
        for name in pack.namelist():
            assert pack.read(name) == (project / "runs" / name).read_bytes()


def test_stored_sources_errors_and_models_say_nothing_of_the_machine(project):
    model = "openai//home/qzname/models/small.gguf"
    manifest = Manifest(
        **{"terra_version": "0", "title": "One", "scenario": "table", "status": Status.PAUSED},
        status_reason="qzhost.example.com cannot be reached.",
        cast=(agent("ada", model=model, scripted=False, endpoint="qzhost.example.com"),),
    )
    group = {"model": model, "api_base": "http://qzhost.example.com:81/gw/qzsecret/v1"}
    config = {
        "models": [group],
        "personas": r"C:\Users\Qzname Lee\p.yml",
        "prompts": "/home/qzname/",
    }
    errors = "POST /gw/qzsecret/v1/chat by 10.71.72.73:80; see /Users/qzname/a.log, http://qzhost/"
    with new_bundle(project / "runs/one", manifest, config) as writer:
        key = {"call": "0:ada:act:0", "step": 0, "agent": "ada", "purpose": "act", "ordinal": 0}
        told = {"model": model, "model_served": "/srv/qzname/small.gguf", "error": errors}
        writer.append_call(Call(**key, **told, outcome=Outcome.UNAVAILABLE))
        writer.append_attempt(
            Attempt(call=key["call"], model=model, cause="x", error=errors, seconds=1)
        )
    sources = {
        "two": {"url": "https://qzname:qzsecret@example.org/x?page=2&access_token=qzsecret"},
        "three": {"url": "http://qzhost.local/logs", "credit": "/home/qzname/logs"},
    }
    lines = [
        said("ada", "Edit /home/user/notes.txt on 192.168.1.1 at db://user:password@host."),
        said("ada", "I used postgres://admin:qzsecret@db.example.org/main."),
        {"kind": "turn_missed", "actor": "ada", "text": 'File "/home/qzname/play.py", line 3'},
    ]
    for run, given in sources.items():
        source = Source(file="log.json", format="table", digest="", **given)
        write_bundle(project / "runs" / run, lines, source=source)
    before, site = files_of(project / "runs"), build(project)
    published = everything_in(site)
    assert [w for w in (b"qzname", b"qzsecret", b"qzhost", b"10.71.72") if w in published] == []
    copy = downloaded(site, "two", project)
    assert copy.manifest.source.url == "https://example.org/x?page=2"
    assert next(copy.events()).text == lines[0]["text"]
    assert files_of(project / "runs") == before


def test_a_judges_file_is_not_named_and_its_labels_stay(project, server, command):
    write_rubric()
    judge = {"model": "openai//home/qzname/judge.gguf", "price": {"input": 0, "output": 0}}
    command(*annotating(server, **judge))
    site = build(project)
    assert b"qzname" not in everything_in(site)
    assert "judge.gguf" in (site / "rubrics/refuses/index.html").read_text()


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("https://bob:to/k@n@host/x", "https://host/x"),
        ("https://token@host/x?X-Amz-Signature=1&v=2&sig=3", "https://host/x?v=2"),
        ("https://host:8080/@bob/x?author=me&monkey=1", None),
    ],
)
def test_an_address_loses_only_its_credentials(given, stored):
    assert without_credentials(given) == (stored or given)


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_found_and_the_advised_rule_blanks_it(project, token):

    file = project / "events.jsonl"
    file.write_text("{}\n" + json.dumps({"text": f"Use\n{token} now"}))
    with pytest.raises(BadInput, match=r"events\.jsonl:2: .*API key") as refusal:
        check_no_key(file, file)
    rule = str(refusal.value).partition("or add ")[2].partition(" under")[0]
    write(project, {"publish.yml": f"redact: [{rule}]"})
    assert token.strip()[-10:] not in Redactor(read_publishing(project)[0].redact).text(token)


def test_a_token_in_a_line_or_a_password_in_a_page_stops_the_build(project):
    write(project, {"docs/data.md": "[Logs](https://bob:hunter2@example.org/x)"})
    with pytest.raises(BadInput, match=r"data\.md.* holds a password"):
        build(project)
    write_bundle(project / "runs/chat", [said("ada", f"Use {TOKENS[0]}.")])
    with pytest.raises(BadInput, match=r"chat.events\.jsonl:1: "):
        build(project)
    assert not (project / "site").exists()
