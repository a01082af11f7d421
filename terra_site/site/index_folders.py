"""The folders of the search index. Each is named by its content, so none is ever stale."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from terra_site.site.section import data_script


def write_index_folder(contents: Mapping[str, str], into: Path) -> str:
    """Write the index's files, and return the address of their folder."""
    digest = hashlib.sha256()
    for content in contents.values():
        digest.update(content.encode())
    folder = f"search/{digest.hexdigest()[:16]}"
    into.mkdir()
    for name, content in contents.items():
        script = data_script(f"{folder}/{name}.js", content)
        (into / f"{name}.js").write_bytes(script.content)
    return folder
