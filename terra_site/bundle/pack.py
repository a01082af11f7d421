"""A pack: a bundle as one zip file, which holds one folder named by the run's id."""

import shutil
import stat
import zipfile
import zlib
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from terra_site.bundle import layout
from terra_site.bundle.checksums import content_files
from terra_site.bundle.names import checked_id, is_slug
from terra_site.bundle.reader import Bundle
from terra_site.bundle.store import bundle_paths, free_id
from terra_site.bundle.verify import faults_of
from terra_site.bundle.writer import staged_folder
from terra_site.errors import BadInput, TerraError

SUFFIX = ".terra.zip"
MAX_FILES = 10_000
MAX_BYTES = 20_000_000_000
MAX_MANIFEST_BYTES = 50_000_000
# Journals shrink about tenfold. A pack that would grow far more is refused, unless it is small.
MAX_GROWTH = 200
ALWAYS_ALLOWED_BYTES = 100_000_000

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


def pack(bundle: Bundle, target: Path) -> Path:
    """Write the pack of a bundle that verifies."""
    if faults := faults_of(bundle.path):
        raise TerraError("\n".join([f"{bundle.id} cannot be packed:", *faults]))
    if target.resolve().is_relative_to(bundle.path.resolve()):
        raise BadInput(f"{target} would be inside the bundle. Choose another place with --out.")
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{target.name}")
    try:
        with draft.open("wb") as file:
            write_pack(bundle, file)
        return draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_pack(bundle: Bundle, file: BinaryIO) -> None:
    """The same bundle gives the same bytes: no date, owner or mode is kept."""
    with zipfile.ZipFile(file, "w") as archive:
        for name in (layout.MANIFEST, *content_files(bundle.path)):
            member = zipfile.ZipInfo(f"{bundle.id}/{name}")
            member.compress_type = zipfile.ZIP_DEFLATED
            member.create_system = 3
            member.external_attr = (stat.S_IFREG | 0o644) << 16
            member.file_size = (bundle.path / name).stat().st_size
            with (bundle.path / name).open("rb") as source, archive.open(member, "w") as packed:
                shutil.copyfileobj(source, packed)


def is_pack(path: Path) -> bool:
    """True of a damaged pack too, if it is named like one, so that `unpack` says what is wrong."""
    with suppress(OSError, *_UNREADABLE), zipfile.ZipFile(path) as archive:
        if any(name.partition("/")[2] == layout.MANIFEST for name in archive.namelist()):
            return True
    return path.name.endswith(SUFFIX)


def unpack(path: Path, runs: Path, run_id: str | None = None) -> tuple[Bundle, bool]:
    """The bundle, and whether it is new to `runs`. A pack may come from anyone."""
    try:
        with zipfile.ZipFile(path) as archive:
            packed_id, members = _checked_members(archive.infolist(), path)
            manifest = archive.read(members[layout.MANIFEST])
            candidates = [runs / checked_id(run_id)] if run_id else bundle_paths(runs)
            if same := next((folder for folder in candidates if _holds(folder, manifest)), None):
                return Bundle(same), False
            target = runs / (run_id or free_id(packed_id, runs))
            with staged_folder(target) as folder:
                _extract(archive, members, folder)
                _check_whole(folder, path)
    except (*_UNREADABLE, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise BadInput(f"{path}: damaged, or not a pack: {error}") from None
    return Bundle(target), True


def _checked_members(
    listed: Sequence[zipfile.ZipInfo], path: Path
) -> tuple[str, dict[str, zipfile.ZipInfo]]:
    """The run's id, and the files by their names within the bundle."""
    _check_size(listed, path)
    for member in listed:
        if not _is_plain(member):
            raise BadInput(f"{path}: {member.filename!r} is a link, or lies outside the bundle.")
    # Hidden files are no part of a bundle. A desktop adds some when it zips a folder.
    files = [member for member in listed if not member.is_dir() and "/." not in member.filename]
    folders = sorted({member.filename.partition("/")[0] for member in files})
    members = {member.filename.partition("/")[2]: member for member in files}
    if len(folders) != 1 or not is_slug(folders[0]) or layout.MANIFEST not in members:
        raise BadInput(f"{path}: not a pack: it should hold one folder, with a {layout.MANIFEST}.")
    if len({name.casefold() for name in members}) < len(files):
        raise BadInput(f"{path}: it holds two files of the same name.")
    if members[layout.MANIFEST].file_size > MAX_MANIFEST_BYTES:
        raise BadInput(f"{path}: its manifest is over {MAX_MANIFEST_BYTES // 10**6} MB.")
    return folders[0], members


def _check_size(listed: Sequence[zipfile.ZipInfo], path: Path) -> None:
    """By the declared sizes, past which `zipfile` never reads."""
    allowed = min(MAX_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_GROWTH * path.stat().st_size))
    if len(listed) > MAX_FILES or sum(member.file_size for member in listed) > allowed:
        raise BadInput(
            f"{path}: it would unpack to over {MAX_FILES:,} files or {allowed // 10**6:,} MB, "
            "the limit for a pack of its size."
        )


def _is_plain(member: zipfile.ZipInfo) -> bool:
    names = member.filename.removesuffix("/").split("/")
    return (
        stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
        and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        and not any(name in ("", ".", "..") or "\\" in name or ":" in name for name in names)
    )


def _holds(folder: Path, manifest: bytes) -> bool:
    own = folder / layout.MANIFEST
    return own.is_file() and own.read_bytes() == manifest and not faults_of(folder)


def _extract(archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], folder: Path) -> None:
    for name, member in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as packed, (folder / name).open("xb") as file:
            shutil.copyfileobj(packed, file)


def _check_whole(folder: Path, path: Path) -> None:
    """Checksums can be forged, so the journals must also be readable."""
    faults = faults_of(folder)
    try:
        if not faults:
            bundle = Bundle(folder)
            deque(
                chain(bundle.events(), bundle.attempts(), map(bundle.messages, bundle.calls())), 0
            )
    except TerraError as error:
        faults = [str(error)]
    if faults:
        raise BadInput("\n".join(fault.replace(str(folder), str(path)) for fault in faults))
