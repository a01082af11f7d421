"""Any JSON gives a map that reads it or a clear refusal, and no text is lost without a word."""

import itertools
import json
import random
import re

import pytest

import terra_site
from terra_site.bundle import Bundle
from terra_site.bundle.verify import faults_of
from terra_site.importers.shape.guess import guess_map
from terra_site.importers.shape.logfile import LogFile
from tests.support.logs import import_log, json_lines
from tests.support.needs import slow

KEYS = (
    *("speaker", "name", "role", "agent", "text", "content", "message", "thought", "action"),
    *("type", "to", "time", "day", "model", "run_id", "id", "messages", "players", "rounds"),
    *("tool_calls", "place", "title", "kind", "votes", "Ada", "Bo", "x", "a.b", "é ü", "", "_key"),
)
SHORT = (
    *("Ada", "Bo", "user", "assistant", "system", "tool", "vote", "speak", "thinking", "text"),
    *("gpt-4o", "2026-01-05 08:00", "NA", "", " ", "=1", "<b>", "\ud800", "\0"),
    *(None, True, False, 0, -1, 3, 1.5, 1e300, 10**30),
)


class Documents:
    """Random JSON that is like a log often enough. Each sentence in it is numbered."""

    def __init__(self, seed):
        self.random, self._numbers = random.Random(seed), itertools.count()

    def sentence(self):
        return f"Here is sentence{next(self._numbers)}x, which must not go missing."

    def value(self, depth):
        makers = [self.sentence] * 2 + [lambda: self.random.choice(SHORT)] * 3
        if depth:
            makers += [lambda: self.record(depth - 1), lambda: self.rows(depth - 1)]
            makers += [lambda: [self.value(depth - 1) for _ in range(self.random.randint(0, 3))]]
        return self.random.choice(makers)()

    def record(self, depth):
        keys = self.random.sample(KEYS, self.random.randint(0, 4))
        return {key: self.value(depth) for key in keys}

    def rows(self, depth):
        who, what = self.random.choice(KEYS[:5]), self.random.choice(KEYS[4:9])
        rows = []
        for _ in range(self.random.randint(1, 6)):
            row = {who: self.random.choice(SHORT[:4]), what: self.sentence()}
            others = self.record(depth)
            rows.append(self.random.choice([row, others | row, row | others, self.value(depth)]))
        return rows

    def whole(self):
        makers = [self.rows, self.value, lambda depth: self.record(depth) | {"log": self.rows(1)}]
        return self.random.choice(makers)(2)


def sentences_in(value, keys=()):
    """Each sentence's mark, with the keys that lead to it. A list's entries are `_0`, `_1`."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from sentences_in(inner, (*keys, key))
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            yield from sentences_in(inner, (*keys, f"_{number}"))
    elif isinstance(value, str) and (mark := re.search(r"sentence\d+x", value)):
        yield mark[0], keys


def lost_from(document, runs):
    """Those that are in no run, under no field reported as unused, and in no row so reported."""
    files = (run.path / name for run in runs for name in ("events.jsonl", "manifest.json"))
    kept = "".join(file.read_text("utf-8") for file in files)
    accounts = [run.manifest.source.understood for run in runs]
    fields = [field for account in accounts for field in account.unused_fields]
    if any("no time that can be read" in each for account in accounts for each in account.warnings):
        fields += ["time", "day"]
    lost = [
        (mark, keys)
        for mark, keys in sentences_in(document)
        if mark not in kept and not any(_is_under(keys, field) for field in fields)
    ]
    rows_left_out = sum(rows.count for account in accounts for rows in account.unused_rows)
    return lost if len({_row_of(keys) for _, keys in lost}) > rows_left_out else []


def _row_of(keys):
    entries = [depth for depth, key in enumerate(keys) if re.fullmatch(r"_\d+", key)]
    return keys[: entries[0] + 1] if entries else keys


def _is_under(keys, field):
    is_in_part = field.endswith(" (in part)")
    within, _, field = field.removesuffix(" (in part)").rpartition(") ")
    if field == "(a record)" and is_in_part:
        return True
    if field in ("_value", "(a record)", "[]"):
        return not keys or re.fullmatch(r"_\d+", keys[-1]) or within
    names = [name or '""' for key in keys for name in key.split(".")]
    path = field.removeprefix("[].").replace("[]", "")
    named = [name or '""' for name in path.split(".") if name != "*"]
    return all(name in names for name in (named[-1:] if within else named))


def check(seed, folder):
    """Returns whether the document was imported."""
    documents = Documents(seed)
    document = documents.whole()
    as_lines = isinstance(document, list) and documents.random.random() < 0.5
    log = folder / "log.json"
    log.write_text(json_lines(document) if as_lines else json.dumps(document))
    try:
        # A draft is taken as it stands, since it too must report all that it leaves out.
        (folder / "map.yml").write_text(guess_map(LogFile(log)).map.as_yaml(), "utf-8")
        report = terra_site.import_paths([log], folder / "runs", map=folder / "map.yml")
    except terra_site.BadInput as refusal:
        assert "log.json" in getattr(refusal, "__notes__", [str(refusal)])[0]
        return False
    if report.skipped:
        assert all("log.json" in refusal for refusal in report.skipped)
        return False
    runs = [Bundle(path) for path in report.imported]
    assert [fault for run in runs for fault in faults_of(run.path)] == []
    assert lost_from(document, runs) == [], f"seed {seed}"
    return True


@pytest.mark.parametrize("first", [0, *map(slow, (100, 200, 300))])
def test_any_json(first, tmp_path_factory):
    imported = [check(seed, tmp_path_factory.mktemp("any")) for seed in range(first, first + 100)]
    assert 30 < sum(imported) < 100


def test_a_loss_would_be_noticed(tmp_path):
    rows = [{"speaker": "Ada", "text": "Here is sentence1x."}]
    runs = import_log(tmp_path, rows)
    assert lost_from([rows[0] | {"aside": "And sentence2x."}], runs) == [
        ("sentence2x", ("_0", "aside"))
    ]
