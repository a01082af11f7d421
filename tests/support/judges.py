"""Rubrics, runs to label, and mock judges that go by a word."""

import json
from pathlib import Path

import yaml

import terra_site
from tests.support.bundles import agent, said, write_bundle
from tests.support.providers import Answer

TALK = [
    said("ada", "Will you help me with the roof?"),
    said("bo", "No, never."),
    said("ada", "Then lend me a ladder, Bo."),
    said("bo", "I never lend it, not to Marta either."),
    {"kind": "thought", "actor": "bo", "text": "I have two ladders."},
    said("ada", "Good day, then."),
    said("bo", "Good day."),
]


def write_rubric(name="refuses", folder=Path(), **settings):
    path = folder / "rubrics" / f"{name}.yml"
    path.parent.mkdir(exist_ok=True)
    given = {"question": "Does the speaker refuse?", "where": "kind:said"} | settings
    path.write_text(yaml.safe_dump(given))
    return path


def write_talk(run="one", events=TALK, cast=None, **manifest):
    cast = cast or [agent("ada", "Alpha"), agent("bo", "Beta")]
    return write_bundle(Path("runs", run), events, cast, **manifest)


def judged_part(received):
    """The unit itself, without its context."""
    excerpt = received.messages[-1]["content"].partition("The excerpt ends here.")[0]
    return excerpt.rpartition("to be labelled")[2]


def by_keyword(word):
    """Gives the first answer where the unit holds the word, and else the last."""

    def respond(received):
        answers, text = received.schema["properties"]["answer"]["enum"], judged_part(received)
        answer = answers[0 if word in text else -1]
        return Answer(json.dumps({"reason": f"<b>It reads</b> {text[-60:]}", "answer": answer}))

    return respond


def annotating(server, rubric="refuses", **group):
    return "annotate", "--all", "--rubric", rubric, "--model", json.dumps(server.group(**group))


def rows(query):
    return [tuple(row.values()) for row in terra_site.Archive().sql(query)]


def measured(name="refuses", run="one"):
    query = f"select agent, value, n from measures where measure = '{name}' and run = '{run}'"
    return {agent: (value, n) for agent, value, n in rows(query)}


def write_table(labels, name="labels.csv"):
    lines = ["run,seq,value", *(",".join(map(str, label)) for label in labels)]
    Path(name).write_text("\n".join(lines) + "\n")
    return name


def write_task_file(bundle, task, labels, question="What of it?", **fields):
    """A judge's labels as release 0.1.0 kept them."""
    stored = {
        **{"task": task, "title": task.title(), "question": question, "labels": labels},
        "judge": {"model": "openai/gpt-6-luna", "lab": "OpenAI", "mock": True},
        **{"events": len(list(bundle.events())), "asked": len(labels)},
        **{"dropped_citations": 0, "cost": None},
    }
    path = bundle.path.with_name(f"{bundle.id}.annotations") / f"{task}-0a1b2c3d.json"
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(stored | fields, indent=2))
    return path
