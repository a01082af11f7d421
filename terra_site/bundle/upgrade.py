"""Bring an older format up to the current one, in memory. Files on disk are never rewritten."""

from pathlib import Path
from typing import Any

from terra_site.bundle.manifest import FORMAT_VERSION
from terra_site.errors import BadInput


def upgrade_manifest(stored: dict[str, Any], path: Path) -> dict[str, Any]:
    version = stored.get("format")
    if not isinstance(version, int) or version < 1:
        raise BadInput(f"{path}: not a Terra manifest: it has no format version.")
    if version > FORMAT_VERSION:
        raise BadInput(
            f"{path}: format {version}, written by Terra {stored.get('terra_version')}, is newer "
            f"than this Terra reads ({FORMAT_VERSION}). Upgrade Terra."
        )
    return stored
