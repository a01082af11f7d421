"""Build a project, and read all that it published, by other means than Terra's own."""

import base64
import gzip
import html
import io
import json
import re
import zipfile
import zlib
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
    if re.match(r"search/|runs/.*/(calls|map)/", name):
        return zlib.decompress(
            base64.b64decode(json.loads(json.loads(b"[" + content[14:-3] + b"]")[1]))
        )
    if name.endswith(".html"):
        return content + unquote(html.unescape(content.decode())).encode()
    return content


def everything_in(site):
    tables = duckdb.sql(f"from read_parquet('{site}/runs/*/lines.parquet')").fetchall()
    files = (name.encode() + readable(name, content) for name, content in files_of(site).items())
    return (b"".join(files) + repr(tables).encode()).lower()
