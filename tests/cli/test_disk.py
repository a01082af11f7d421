"""What commands say when a file cannot be written or fetched whole."""

import re
import resource
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import terra_site
from tests.support.runs import write_config


@contextmanager
def files_limited_to(size):
    # Python would keep a compiled module that the limit had cut short.
    sys.dont_write_bytecode, was_set = True, sys.dont_write_bytecode
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
        sys.dont_write_bytecode = was_set


@pytest.mark.parametrize(
    ("arguments", "size", "code", "file"),
    [
        ("run mine.yml --id second --steps 60", 20_000, 3, r"runs/second/\w+\.jsonl"),
        ("run mine.yml --id second", 100, 1, "runs/"),
        ("study long.yml --id two", 20_000, 3, r"runs/two[\w-]*/\w+\.jsonl"),
        ("fork mine --at 5 --id second", 3_000, 1, "runs/"),
        ("pack mine", 100, 1, r"mine\.terra\.zip"),
        ("export mine --format inspect", 100, 1, r"mine\.eval"),
        ("import talk.csv", 100, 1, r"runs, for talk\.csv"),
        ("sql from/**/events", 100, 1, "/events"),
        ("prompts village own", 100, 1, "own/"),
        ("init fresh", 10, 1, "fresh/"),
        ("build", 20_000, 1, "site"),
    ],
)
def test_a_file_that_does_not_fit_is_named(command, project, arguments, size, code, file):
    terra_site.run(write_config(project, steps=6))
    write_config(project, "long", steps=60)
    (project / "talk.csv").write_text("speaker,text\n" + "Ada,Good morning.\nBo,Hello.\n" * 50)
    with files_limited_to(size):
        told = command(*arguments.split(), code=code).stderr
    assert re.search(rf"{file}\S* could not be written.*too large", told)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no /dev/full")
def test_a_full_standard_output_is_named(tmp_path):
    with Path("/dev/full").open("w") as full:
        arguments = [sys.executable, "-m", "terra_site", "sql", "select 1"]
        done = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, cwd=tmp_path)
    assert done.stderr.startswith(b"The standard output could not be written: no space left")


class _Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        headers = {"X-Repo-Commit": "a" * 40, "ETag": "abc", "Content-Length": 1000}
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"?" * self.server.sends)

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("sends", "words"), [(0, "could not be downloaded"), (1000, "Delete .*models--Xenova")]
)
@pytest.mark.slow
def test_a_download_that_is_dropped_or_damaged_is_explained(terra, tmp_path, sends, words):
    pytest.importorskip("onnxruntime")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as hub:
        hub.sends = sends
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_OFFLINE": "0"}
        env |= {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path / "hub")}
        done = terra("search", "--meaning", "a sick child", env=env)
        hub.shutdown()
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert re.search(words, done.stderr)
