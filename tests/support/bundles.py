"""Small bundles with known content."""

from terra_site.analysis.run import Run
from terra_site.bundle import Agent, Bundle, Event, Manifest, Status
from terra_site.bundle.events import day_of
from terra_site.bundle.writer import new_bundle


def agent(id, lab="Alpha", **fields):
    defaults = {"name": id.capitalize(), "model": f"scripted/{lab}".lower(), "scripted": True}
    return Agent(id=id, lab=lab, **(defaults | fields))


def said(actor, text, **fields):
    return {"kind": "said", "actor": actor, "text": text} | fields


def write_bundle(path, events, cast=None, **manifest_fields):
    """`events` are dicts of Event fields, by default a step and a minute apart from 08:00."""
    events = list(events)
    if cast is None:
        cast = [agent(id) for id in dict.fromkeys(e["actor"] for e in events if e.get("actor"))]
    defaults = {"title": path.name, "scenario": "table", "status": Status.COMPLETE, "clock": "days"}
    manifest = Manifest(
        terra_version="0", cast=tuple(cast), steps=len(events), **(defaults | manifest_fields)
    )
    with new_bundle(path, manifest) as writer:
        writer.append_events(_event(seq, fields) for seq, fields in enumerate(events))
    return Bundle(path)


def make_run(path, events, cast=None, **manifest_fields):
    return Run(write_bundle(path, events, cast, **manifest_fields))


def _event(seq, fields):
    time = fields.get("time", 8 * 3600.0 + 60 * seq)
    day = None if time is None else day_of(time)
    return Event(**({"seq": seq, "step": seq, "time": time, "day": day} | fields))
