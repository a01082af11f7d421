"""Build a project, and read all that it published, by other means than Terra's own."""

import base64
import gzip
import html
import io
import json
import re
import zipfile
import zlib
from pathlib import Path
from urllib.parse import unquote

import duckdb

import terra_site
from tests.support.runs import files_of


def built(project, out="site"):
    return terra_site.build(project / "runs", project / out, project=project)


def build(project, out="site"):
    return built(project, out).path


def write(project, files):
    for name, content in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def readable(name, content):
    """All the text in a file, however it is packed."""
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    if name.endswith(".gz"):
        return gzip.decompress(content)
    if re.match(r"search/|runs/.*/(calls/|map/|charts\.js)|(compare|collections)/.*\.js", name):
        return zlib.decompress(
            base64.b64decode(json.loads(json.loads(b"[" + content[14:-3] + b"]")[1]))
        )
    if name.endswith(".html"):
        return content + unquote(html.unescape(content.decode())).encode()
    return content


def chart_csv(site, run, measure):
    """A small table is in its link, and a large one in a file."""
    folder = Path(site, "runs", run)
    page = (folder / "charts.html").read_text("utf-8")
    link = re.search(rf'href="([^"]*)"\s+download="{measure}.csv"', page)[1]
    if link.startswith("data:"):
        return unquote(link.partition(",")[2], "utf-8").removeprefix("\ufeff")
    return (folder / link).read_text("utf-8-sig")


def everything_in(site):
    tables = [duckdb.read_parquet(str(path)).fetchall() for path in site.rglob("lines.parquet")]
    files = (name.encode() + readable(name, content) for name, content in files_of(site).items())
    return (b"".join(files) + repr(tables).encode()).lower()
