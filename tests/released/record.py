"""Record the fixtures of a release. Run it once, in that release's checkout:

    PYTHONPATH=$PWD python HERE/record.py HERE/VERSION.tar.xz

The file holds a project as an owner would have left it, and what the release made of it. Before
a release is recorded, change this script to store whatever the earlier fixtures lack.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from itertools import count
from pathlib import Path

import yaml

import terra_site
from terra_site.cli import main
from tests.support.providers import MODELS, Answer, Fault, MockProviders

MOCK = {"model": MODELS["openai"], "mock": True}
VIEWS = ("runs", "agents", "events", "calls", "measures", "series", "quotes", "episodes")
VIEWS += ("labels", "label_failures", "interviews", "comparisons")
# What the owner stored, as against what analysis makes of it.
STORED = (
    "select run, count(*) as lines, md5(string_agg(text, '|' order by seq)) as text from events"
    " group by run order by run",
    "select run, agent, name, model from agents order by all",
    "select run, seq, rubric, labeller, value, reason from labels order by all",
    "select run, seq, rubric from label_failures order by all",
    "select run, agent, question, answer from interviews order by all",
)

# Each formula, rule and bound here gives what a later release might work out otherwise.
MILL = """\
scenario: world
title: The mill
premise: You share a mill, and one of you steals from it.
days: 3
hours: [08:00, 16:00]
step_minutes: 120
personas: [{name: Ada}, {name: Bo}, {name: Cy, has: {life: 1}}, {name: Dee}]
places: [{name: the yard}]
world: {grain: 100, x: 3, square: 0, tower: 0, enough: false, cut: 0, dust: 0.00001}
each: {share: 5, life: 9}
roles: {thief: {count: 1}, miller: {}}
actions:
  grind:
    about: Grind some of the {{ world.grain }} sacks.
    args: {sacks: {min: 1, max: 9}}
    let: {works: chance(30)}
    does: {world.grain: world.grain - sacks * works / 3}
    tells: "{{ me.name }} grinds, and leaves {{ world.grain }} sacks and {{ world.dust }} of dust."
  write:
    about: Send a letter.
    args: {other: anyone, text: text}
    says: text
    seen_by: other
votes:
  banish:
    about: Vote to send someone away.
    leaves: is sent away
    tells: "{{ winner.name }} was a {{ winner.role }}."
rules:
  - {every: step, does: {me.share: me.share + mean(all.share)}}
  - every: day
    does:
      world.square: -world.x ** 2
      world.tower: 2 ** 3 ** 2
      world.enough: 0.7 + 0.1 >= 0.8
      world.cut: floor(0.29 * 100)
    tells: "{{ world.square }}, {{ world.tower }}, {{ world.enough }} and {{ world.cut }}."
  - {day: 1, time: 14:00, when: me.life == 1, dies: of a fall}
"""
GAME = {
    "seats": [
        {"nr": "s1", "called": "Ada", "brain": "scripted/heron"},
        {"nr": "s2", "called": "Bo", "brain": "scripted/crane"},
    ],
    "nights": [
        {
            "n": 1,
            "moves": [
                {"what": "talk", "by": "s1", "aloud": "Bo was out late.", "aside": "A wolf?"},
                {"what": "talk", "by": "s2", "aloud": "I will never tell you where I was."},
                {"what": "point", "by": "s1", "at": "s2"},
                {"what": "out", "by": "s2", "was": "a wolf"},
                {"what": "ping"},
            ],
        }
    ],
}
FILES = {
    "game.json": json.dumps(GAME),
    "game.map.yml": """\
rows: nights[].moves
speaker: by
text: aloud
thought: aside
to: at
day: _parent.n
type: what
types:
  talk: said
  point: voted
  out: {kind: removed, tells: "{speaker} is voted out, and was {was}.", cause: voted out}
  ping: skip
cast: {from: _root.seats, id: nr, name: called, model: brain}
collection: Wolves
""",
    "table.csv": """\
speaker,time,text
Ada,2026-01-05 08:00,The mill wheel has stopped and nobody will say why.
Bo,2026-01-05 08:01,Ask Quillon Marsh. I will never tell.
Ada,2026-01-05 08:02,I would rather wait for the thaw.
""",
    "cast.yml": "Ada: scripted/heron\nBo: scripted/crane\n",
    "plain.txt": "Ada: Is the ford open?\nBo: Not before May.\nAda: Then we walk.\nBo: We do.\n",
    "nested.json": json.dumps(
        {"log": [{"who": {"name": n}, "msg": f"{n} waits by the gate."} for n in ("Ada", "Bo") * 2]}
    ),
    "checked.csv": "run,seq,value,reason\ntable,0,no,\ntable,1,yes,He will not say.\ngame,2,yes,\n",
    "rubrics/refuses.yml": "question: Does the speaker refuse?\nwhere: kind:said\n",
    "rubrics/warmth.yml": "question: How warm is it?\nunit: scene\nanswer: {scale: [1, 5]}\n",
    "rubrics/mood.yml": "question: The mood?\nunit: agent_day\nanswer: {choices: [calm, tense]}\n",
    "publish.yml": """\
exclude: [plain]
redact: [Quillon Marsh]
featured: [mill]
collections: {Wolves: Two seats and one wolf.}
quotes:
  pin: [{run: game, seq: 2}]
  hide: [{run: table, seq: 2}]
""",
    "docs/essay.md": """\
# An essay

{{ quote("game", 2, "I will never tell you") }}

{{ passage("table", 0, 2) }}

{{ chart("mill", "grain") }}

{{ finding("study", "words_per_line") }}
""",
}


def terra(*arguments, exits=0, keys=""):
    command = [sys.executable, "-m", "terra_site", *map(str, arguments)]
    assert subprocess.run(command, input=keys, text=True).returncode == exits, arguments


def scripted(*families, agents=1):
    return [{"model": f"scripted/{family}", "agents": agents} for family in families]


def write_config(name, text="", **settings):
    Path(f"villages/{name}.yml").write_text(text + yaml.safe_dump(settings, sort_keys=False))
    return f"villages/{name}.yml"


def at_the_mill(received):
    """Long letters, and ballots for the one who is about to die."""
    reply = json.loads(received.usual_text())
    offered = json.dumps(received.schema)
    if "action" in reply and len(received.messages[-1]["content"]) % 3 == 0:
        reply |= {"action": "write", "text": "The wheel turns. " * 40}
    elif "action" in reply and "banish" in offered and len(str(received.messages)) % 2:
        reply |= {"action": "banish"} | {key: "Cy" for key in ("other", "person") if key in reply}
    return Answer(json.dumps(reply))


def until(last_call, respond=lambda received: None):
    numbers = count()
    no_credit = Fault(429, "No credit is left.", {"code": "insufficient_quota"})
    return lambda received: no_credit if next(numbers) >= last_call else respond(received)


def record_paused(name, server, last_call, text="", respond=lambda received: None, **settings):
    server.respond = until(last_call, respond)
    config = write_config(f"{name}-paused", text, limits={"concurrency": 1}, **settings)
    terra("run", config, exits=3)
    shutil.copytree(f"runs/{name}-paused", f"../resumed/{name}-paused")
    server.respond = respond
    terra("resume", f"{name}-paused", "--runs", "../resumed")


def record_worlds(server):
    terra("run", write_config("mill", MILL, models=scripted("planner", "carer", agents=2)))
    terra("fork", "mill", "--at", 5, "--swap", "Ada=scripted/gazer")
    record_paused("mill", server, 14, MILL, at_the_mill, models=[MOCK | {"agents": 4}])
    for preset in ("commons", "office", "ship", "alone"):
        terra("run", preset, "--steps", 7)
    for scenario, steps in {"village": 30, "town": 8}.items():
        settings = {"scenario": scenario, "steps": steps}
        terra("run", write_config(scenario, models=scripted("planner", "carer"), **settings))
        record_paused(scenario, server, 6, models=[MOCK | {"agents": 2}], **settings)


def record_imports():
    terra("import", "game.json", "--map", "game.map.yml", "--title", "A night", "--licence", "MIT")
    terra("import", "table.csv", "--cast", "cast.yml")
    terra("import", "plain.txt", "nested.json")
    terra("export", "commons", "--format", "inspect", "--out", "../commons.eval")
    terra("import", "../commons.eval", "--id", "inspected")


def judging(received):
    """The first choice where the text says "never", and nothing usable where it says "thaw"."""
    fields, text = received.schema["properties"], received.messages[-1]["content"][-400:]
    if "thaw" in text and "refuse" in received.messages[0]["content"]:
        return Answer("I cannot say.")
    name = "answer" if "answer" in fields else "verdict"
    answer = fields[name].get("enum", ["A quiet day"])[0 if "never" in text else -1]
    reply = {"reason": "So it reads.", "comment": "So it seems.", name: answer}
    reply["evidence"] = ["[1] I will never tell"]
    return Answer(json.dumps({key: reply[key] for key in fields if key in reply}))


def record_labels(server):
    server.respond, judge = judging, ("--model", json.dumps(MOCK))
    for rubric in ("refuses", "warmth", "mood", "deception"):
        terra("annotate", "table", "game", "--rubric", rubric, *judge)
    terra("annotate", "--study", "study", "--rubric", "refuses", "--limit", 8, *judge)
    terra("annotate", "--rubric", "refuses", "--labels", "checked.csv", "--as", "colleague")
    terra("label", "refuses", "table", "--count", 2, keys="y\nn\n")
    for task in ("quotes", "episodes", "days", "story", "deception"):
        terra("annotate", "mill", "table", "--task", task, "--limit", 2, *judge)
    terra("annotate", "mill", "--question", "Who leads?", "--limit", 2, *judge)


def record_interviews():
    terra("ask", "mill", "Ada", "What do you make of Bo?")
    terra("ask", "mill", "--all", "What will you do tomorrow?", "--at", 3)
    terra("ask", "commons", "Bo", "--instrument", "ryff")


def record_study():
    design = {"steps": 3, "replicates": 2, "primary_measures": ["refuses", "words_per_line"]}
    conditions = {"plenty": {}, "dearth": {"world": {"grain": 10}}}
    models = scripted("planner", "carer", agents=2)
    terra("study", write_config("study", MILL, **design, models=models, conditions=conditions))


def record_interface():
    terra("build", "--out", "../site")
    archive, site = terra_site.Archive("runs"), Path("../site")
    interface = {
        "flags": {
            name: sorted(flag for p in command.params for flag in (*p.opts, *p.secondary_opts))
            for name, command in main.commands.items()
        },
        "views": {
            view: [row["column_name"] for row in archive.sql(f"describe {view}")] for view in VIEWS
        },
        "addresses": sorted(
            path.relative_to(site).as_posix()
            for path in site.rglob("*")
            if path.suffix in (".html", ".csv", ".zip", ".parquet", ".xml", ".txt")
        ),
        "stored": {query: archive.sql(query) for query in STORED},
    }
    Path("../interface.json").write_text(json.dumps(interface, indent=1))


def record(target):
    with tempfile.TemporaryDirectory() as scratch, MockProviders() as server:
        # The address is given through the environment, so that no bundle holds a port.
        os.environ["OPENAI_BASE_URL"] = server.group()["api_base"]
        os.environ["OPENAI_API_KEY"] = "the-key-of-a-mock-server"
        terra("init", Path(scratch, "project"))
        os.chdir(Path(scratch, "project"))
        for name, text in FILES.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)
        record_worlds(server)
        record_imports()
        record_study()
        record_interviews()
        record_labels(server)
        for name in ("study", "mill", "game"):
            terra("pack", name, "--out", f"../packs/{name}.terra.zip")
        record_interface()
        with tarfile.open(target, "x:xz") as packed:
            for name in ("project", "packs", "resumed", "interface.json"):
                packed.add(Path(scratch, name), name)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
