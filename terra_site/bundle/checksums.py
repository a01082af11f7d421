"""Checksums of a bundle's files, and the seal by which the manifest covers itself."""

import hashlib
from pathlib import Path

import msgspec

from terra_site.bundle import layout
from terra_site.bundle.manifest import Manifest

_BLANK_SEAL = b"0" * 64


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_files(folder: Path) -> list[str]:
    """Every file but the manifest and hidden ones, such as the lock."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    visible = (name.as_posix() for name in names if not name.name.startswith("."))
    return sorted(name for name in visible if name != layout.MANIFEST)


def sealed(manifest: Manifest) -> bytes:
    blank = msgspec.structs.replace(manifest, seal=_BLANK_SEAL.decode())
    content = msgspec.json.format(msgspec.json.encode(blank), indent=2) + b"\n"
    head, _, tail = content.rpartition(_BLANK_SEAL)
    return head + hashlib.sha256(content).hexdigest().encode() + tail


def seal_holds(content: bytes, seal: str) -> bool:
    return hashlib.sha256(content.replace(seal.encode(), _BLANK_SEAL)).hexdigest() == seal
