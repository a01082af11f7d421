"""A secret, planted wherever an owner or a model can write, is never published."""

import gzip
import io
import json
import random
import shutil
import zipfile
from urllib.parse import quote

import msgspec
import pytest
import yaml

import terra_site
from terra_site.bundle import Bundle, Call, Lineage, Manifest, Outcome, Place, Player, Status
from terra_site.bundle.calls import Attempt
from terra_site.bundle.events import Event
from terra_site.bundle.identity import identity_of
from terra_site.bundle.manifest import Source, StudyDesign, StudyMembership
from terra_site.bundle.names import slug
from terra_site.bundle.store import annotations_folder
from terra_site.bundle.verify import faults_of
from terra_site.bundle.writer import new_bundle
from tests.site.projects import build, built, everything_in, write
from tests.support.bundles import agent, said, write_bundle
from tests.support.needs import slow
from tests.support.runs import files_of


class Secret:
    """Its random stem shows in any spelling, so that the search for it needs no cleverness."""

    def __init__(self, seed):
        self._random = random.Random(seed)
        self.stem = "".join(self._random.choices("bcdfgkpqvxz", k=9))
        shapes = ("{}", "Zoë {}", "O'{} & Co", "{} Иванова")
        self.rule = shapes[seed % len(shapes)].format(self.stem.capitalize())

    def __str__(self):
        spelt = self._random.choice((str, str.upper, str.lower))(self.rule)
        return self._random.choice(("{}", "ask {} now", "{}'s", "({})")).format(spelt)


def plant_call(writer, s, who):
    schema = {"properties": {str(s): {"enum": [str(s)]}}}
    call = Call(
        **{"call": f"0:{who}:act:0", "step": 0, "agent": who, "purpose": str(s), "ordinal": 0},
        **{key: str(s) for key in ("model", "reasoning", "error", "finish_reason", "model_served")},
        messages=writer.store_messages([{"role": str(s), "content": f"{s}\n\n{s}"}]),
        schema=writer.store_schema(schema),
        settings_sent={str(s): str(s)},
        outcome=Outcome.OK,
        reply=json.dumps({str(s): f"\n{s}"}),
    )
    writer.append_call(call)
    writer.append_attempt(
        Attempt(call=call.call, model=str(s), cause=str(s), error=str(s), seconds=1)
    )
    return call.call


def plant_run(path, s):
    who, where = slug(s.rule), slug(f"{s.rule}'s mill")
    labels = {key: str(s) for key in ("name", "persona", "model", "lab", "tier", "endpoint")}
    free = {str(s): str(s), "role": str(s), "kind": [str(s)], "status": {"id": str(s)}}
    manifest = Manifest(
        **{key: str(s) for key in ("terra_version", "title", "scenario", "status_reason")},
        status=Status.COMPLETE,
        clock="days",
        condition=str(s),
        study=StudyMembership(
            id="trial", title=str(s), replicate=1, design=StudyDesign(conditions=(str(s), "plain"))
        ),
        lineage=Lineage(parent=who, at_step=0, changes=(str(s),)),
        source=Source(**{k: str(s) for k in ("file", "format", "digest", "credit", "licence")}),
        notes=(str(s),),
        facts=free,
        cast=(agent(who, traits={str(s): str(s), "home": where}, **labels), agent("bo")),
        places=(Place(id=where, name=f"{s.rule}'s mill", description=str(s), x=1, y=1),),
    )
    with new_bundle(path, manifest, free, {f"{s}.md": str(s), "shared_prompt.txt": str(s)}) as run:
        shared = {"step": 0, "time": 0.0, "day": 1, "actor": who, "place": where, "scene": str(s)}
        shared |= {"call": plant_call(run, s, who), "data": free | {"form": str(s)}, "to": ("bo",)}
        events = [
            Event(seq=seq, kind=kind, text=f"I believe that {s} knows the river.", **shared)
            for seq, kind in enumerate(("said", "thought", "acted", "turn_missed", str(s)))
        ]
        run.append_events(events)
    plant_labels(path, events, s)


def plant_labels(run, events, s):
    folder = annotations_folder(run)
    tape = Manifest(terra_version="0", title=str(s), scenario="judge", status=Status.COMPLETE)
    with new_bundle(folder / "question-1-tape", tape) as writer:
        plant_call(writer, s, "judge")
    said = {key: str(s) for key in ("heading", "verdict", "comment")}
    label = {"seq": 0, "citations": [{"seq": 0, "words": events[0].text}], **said}
    stored = {
        **{"task": "question", "title": str(s), "question": str(s), "judge": Player(model=str(s))},
        **{"events": 4, "asked": 1, "dropped_citations": 0, "cost": None, "labels": [label]},
        "of_run": identity_of(Bundle(run), 4),
    }
    (folder / "question-1.json").write_bytes(msgspec.json.encode(stored))


def plant_pages(project, s):
    settings = {
        key: str(s) for key in ("site_name", "site_description", "site_author", "copyright")
    }
    settings |= {
        "nav": ["index.md", {str(s): [{str(s): "essay.md"}]}],
        "repo_url": f"https://example.org/{quote(s.rule)}",
        "markdown_extensions": ["smarty", "attr_list", "pymdownx.superfences"],
    }
    front_matter = yaml.safe_dump({"title": str(s), "description": str(s)})
    essay = f"""---\n{front_matter}---\n# {s}\n\n{s} <!-- {s} --> `{s}` <span title="{s}">x</span>
[{s}](search.html?q={quote(s.rule)} "{s}")\n\n```python\n{s}\n```\n\n{{{{ quote("mine", 0) }}}}"""
    files = {
        "mkdocs.yml": yaml.safe_dump(settings),
        "publish.yml": yaml.safe_dump({"redact": [s.rule], "author": str(s), "licence": str(s)}),
        "docs/essay.md": essay,
        "docs/contacts.csv": f"name\n{s}\n",
        "docs/data.json": json.dumps({str(s): str(s)}),
        "docs/figure.svg": f"<svg><text>{s}</text></svg>",
        "docs/raw.html": f"<p>{''.join(f'&#{ord(c)};' for c in s.rule)}</p>",
        "site_templates/prompt.html": f"""<h1 id="{quote(s.rule.lower())}" data-by="{s}">{s}</h1>
<script type="application/json">{json.dumps({"by": s.rule.lower()})}</script>""",
        "site_templates/assets/notes.txt": str(s),
    }
    write(project, files)


@pytest.mark.parametrize("seed", [0, 1, slow(2), slow(3)])
def test_a_secret_planted_everywhere_is_blanked_everywhere(project, seed):
    secret = Secret(seed)
    plant_run(project / "runs/mine", secret)
    plant_pages(project, secret)
    site = build(project)
    assert secret.stem.encode() not in everything_in(site)
    assert "[redacted]" in (site / "runs/mine/judge.html").read_text()
    [path] = terra_site.import_paths([site / "runs/mine/mine.terra.zip"], project / "new").imported
    assert faults_of(path) == []


def test_the_search_for_a_secret_finds_one_that_is_not_redacted(project):
    secret = Secret(0)
    plant_run(project / "runs/mine", secret)
    assert secret.stem.encode() in everything_in(build(project))


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def test_a_secret_that_cannot_be_blanked_stops_the_build_by_name(project):
    write(project, {"publish.yml": "redact: [Zoë Quill]"})
    before = files_of(build(project))
    unblankable = {
        "zoe-quill.md": "# Hello",
        "Zoë Quill/picture.png": b"\0",
        "list.csv.gz": gzip.compress("Zoë Quill".encode()),
        "sheet.xlsx": zipped("strings.xml", "<t>Zo&#235; Quill</t>"),
        "nested.zip": zipped("inner.zip", zipped("zoe_quill.txt", "")),
        "excel.csv": "Zoë Quill".encode("cp1252"),
        "prices.csv": "£5 – ½ × 3° Zoë Quill".encode("cp1252"),
        "japanese.txt": "「Zoe Quill」、です".encode("shift_jis"),
        "excel.txt": "Zoë Quill".encode("utf-16"),
        "photo.jpg": b"\xff\xd8\x00\x10Artist\0Zoe Quill\0\x01",
        "mine.js": r'const author = "Zo\u00eb Quill";',
    }
    for name, content in unblankable.items():
        write(project, {f"docs/kept/{name}": content})
        with pytest.raises(terra_site.BadInput, match=f"{name}: .*nothing was published"):
            build(project)
        shutil.rmtree(project / "docs/kept")
    assert files_of(project / "site") == before


def test_a_secret_that_the_copy_of_a_run_let_through_stops_the_build(project, monkeypatch):
    monkeypatch.setattr(
        "terra_site.site.withholding.published.write_redacted", lambda bundle, *_: bundle
    )
    write_bundle(project / "runs/chat", [said("ada", "Ring Zoë Quill.")])
    for downloads in ("true", "false"):
        write(project, {"publish.yml": f"redact: [Zoë Quill]\ndownloads: {downloads}"})
        with pytest.raises(terra_site.BadInput, match=r"chat.events\.jsonl: .*'Zoë Quill'"):
            build(project)


def test_code_may_hold_a_word_that_the_sites_own_code_holds_and_no_other(project):
    style = "p { color: red; z-index: 47 }"
    write(project, {"publish.yml": "redact: [Red, 47, Quillon]", "docs/mine.css": style})
    assert (build(project) / "mine.css").read_text() == style
    write(project, {"site_templates/prompt.html": "<script>greet('quillon')</script>"})
    plant_run(project / "runs/mine", Secret(0))
    with pytest.raises(terra_site.BadInput, match=r"prompt\.html: this holds 'quillon'"):
        build(project)


def test_a_rubric_named_after_a_secret_stops_the_build(project, command, monkeypatch):
    monkeypatch.chdir(project)
    labels = "run,seq,value\ntalk,0,yes\n"
    write(project, {"rubrics/quillon.yml": "question: Is it kind?", "labels.csv": labels})
    command("annotate", "--rubric", "quillon", "--labels", "labels.csv", "--as", "colleague")
    write(project, {"publish.yml": "redact: [Quillon]"})
    with pytest.raises(terra_site.BadInput, match="the rubric's name 'quillon'"):
        build(project)


def test_withheld_inputs_leave_the_judges_tape_and_the_frozen_files_too(project):
    plant_run(project / "runs/mine", Secret(0))
    write(project, {"publish.yml": "model_inputs: false"})
    with zipfile.ZipFile(built(project).path / "runs/mine/mine.terra.zip") as pack:
        assert [name for name in pack.namelist() if "/inputs/" in name] == []
        assert {pack.read(name) for name in pack.namelist() if "parts.jsonl" in name} == {b""}
