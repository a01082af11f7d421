"""A real small model judges 100 lines of the Mafia logs, against the types that the log gave them.

It takes about half an hour on two cores. The rubric was written before any label was seen.
"""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import terra_site
from benchmarks.figures import Figure
from benchmarks.real_logs import DATA, data_is_present
from terra_site.spreadsheet import csv_text

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
LINES = 100
RUBRIC = "question: Is this an accusation?\nwhere: kind:said\ncontext: 1\n"
_TYPES = "select run, seq, (data->>'form') is not distinct from 'accusation' from events"


def measure(scratch: Path) -> Iterator[Figure]:
    from scripts.small_model import convert, serving

    if not (program := shutil.which("llama-server")):
        print("Skipped: this needs llama-server, of llama.cpp.", file=sys.stderr)
    if not (program and data_is_present()):
        return
    terra_site.import_paths([DATA / "mafia"], scratch / "runs")
    (scratch / "rubrics").mkdir()
    (scratch / "rubrics/accusation.yml").write_text(RUBRIC)
    rows = terra_site.Archive(scratch / "runs").relation(f"{_TYPES} where kind = 'said'").fetchall()
    (scratch / "types.csv").write_text(csv_text(["run", "seq", "value"], rows), newline="")
    annotate = ("annotate", "--all", "--rubric", "accusation")
    _terra(scratch, *annotate, "--labels", "types.csv", "--as", "types", "--by", "log")
    with serving(program, convert(MODEL, scratch / "model.gguf"), "") as api_base:
        model = f"openai/{MODEL.rpartition('/')[2]}"
        judge = {"model": model, "api_base": api_base, "temperature": 0, "max_tokens": 150}
        options = ("--limit", str(LINES), "--limits", "{concurrency: 1, timeout_seconds: 900}")
        _terra(scratch, *annotate, "--model", json.dumps(judge), *options)
    [pair] = json.loads(_terra(scratch, "agreement", "accusation", "--json"))
    (both, judge_only), (log_only, neither) = pair["confusion"]
    yield Figure("Lines that got an answer", pair["n"], f"of {LINES}")
    yield Figure(
        "Kappa against the log's types",
        pair["kappa"],
        "",
        detail=f"{pair['low']:.2f} to {pair['high']:.2f}; yes by both {both}, by the judge alone "
        f"{judge_only}, by the log alone {log_only}, by neither {neither}",
    )


def _terra(folder: Path, *arguments: str) -> str:
    command = [sys.executable, "-m", "terra_site", *arguments]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
