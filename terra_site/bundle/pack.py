"""A pack: a run or a study as one zip file. It holds each bundle's folder, and its labels'."""

import shutil
import stat
import zipfile
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO, NamedTuple

import msgspec

from terra_site.bundle import layout
from terra_site.bundle.beside import beside
from terra_site.bundle.checksums import content_files, has_converted_line_ends
from terra_site.bundle.manifest import Manifest, Status
from terra_site.bundle.names import ANNOTATIONS_SUFFIX, is_slug, slug
from terra_site.bundle.reader import Bundle
from terra_site.bundle.store import annotations_folder
from terra_site.bundle.verify import damage_to, faults_of
from terra_site.errors import BadInput, TerraError
from terra_site.replacing import replacing

SUFFIX = ".terra.zip"
MAX_FILES = 10_000
"""For each run."""
MAX_RUNS = 10_000
MAX_BYTES = 20_000_000_000
MAX_MANIFEST_BYTES = 50_000_000
# Journals shrink about tenfold. A pack that would grow far more is refused, unless it is small.
MAX_GROWTH = 200
ALWAYS_ALLOWED_BYTES = 100_000_000
LARGE_FILE_BYTES = 5_000_000

Members = dict[str, zipfile.ZipInfo]
"""The files of one folder of a pack, by their names within it."""

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError)


def pack(bundle: Bundle, target: Path, overwrite: bool = False) -> Path:
    return pack_all([bundle], target, overwrite)


def pack_all(bundles: Sequence[Bundle], target: Path, overwrite: bool = False) -> Path:
    """Write the pack of bundles that are undamaged and not being written."""
    for bundle in bundles:
        if damage_to(bundle.path) or bundle.manifest.status == Status.RUNNING:
            faults = faults_of(bundle.path)
            raise TerraError("\n".join([f"{bundle.id} cannot be packed:", *faults]))
        if target.resolve().is_relative_to(bundle.path.resolve()):
            raise BadInput(f"{target} would be inside the bundle. Choose another place with --out.")
    if target.exists() and not overwrite:
        raise BadInput(f"{target} already exists, and is never overwritten. Choose another --out.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as draft, zipfile.ZipFile(draft, "w") as archive:
        for bundle in bundles:
            _add_run(archive, bundle)
    return target


def write_pack(bundle: Bundle, file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        _add_run(archive, bundle)


def _add_run(archive: zipfile.ZipFile, bundle: Bundle) -> None:
    """The same bundle gives the same bytes: no date, owner or mode is kept."""
    folder = bundle.id if is_slug(bundle.id) else slug(bundle.id)
    _add_bundle(archive, bundle, folder)
    for path in beside(Bundle(bundle.path.resolve())):
        name = f"{folder}{ANNOTATIONS_SUFFIX}/{path.name}"
        if path.is_file():
            _add_file(archive, path, name, restore_line_ends=False)
        elif not damage_to(path):
            _add_bundle(archive, Bundle(path), name)


def _add_bundle(archive: zipfile.ZipFile, bundle: Bundle, folder: str) -> None:
    for name in (layout.MANIFEST, *content_files(bundle.path)):
        path, checksum = bundle.path / name, bundle.manifest.checksums.get(name)
        restore = name == layout.MANIFEST or has_converted_line_ends(path, checksum)
        _add_file(archive, path, f"{folder}/{name}", restore)


def _add_file(archive: zipfile.ZipFile, path: Path, name: str, restore_line_ends: bool) -> None:
    member = zipfile.ZipInfo(name)
    member.compress_type = zipfile.ZIP_DEFLATED
    member.create_system = 3
    member.external_attr = (stat.S_IFREG | 0o644) << 16
    member.file_size = path.stat().st_size
    if member.file_size > LARGE_FILE_BYTES:
        # Twice as quick as the default. Python 3.13 calls this `compress_level`.
        member._compresslevel = 4  # type: ignore[attr-defined]
    with path.open("rb") as source, archive.open(member, "w") as packed:
        if restore_line_ends:
            packed.writelines(line.replace(b"\r\n", b"\n") for line in source)
        else:
            shutil.copyfileobj(source, packed)


def holds_run(path: Path, bundle: Bundle) -> bool:
    """Whether the file is a pack of this run, at any stage of it."""
    with suppress(OSError, KeyError, msgspec.DecodeError, *_UNREADABLE), zipfile.ZipFile(path) as z:
        packed = msgspec.json.decode(z.read(f"{bundle.id}/{layout.MANIFEST}"), type=Manifest)
        return packed.uid == bundle.manifest.uid
    return False


def is_pack(path: Path) -> bool:
    """Whether the file is a pack, or is named like one, so that unpacking reports damage."""
    with suppress(OSError, *_UNREADABLE), zipfile.ZipFile(path) as archive:
        if any(name.partition("/")[2] == layout.MANIFEST for name in archive.namelist()):
            return True
    return path.name.endswith(SUFFIX)


class _PackedRun(NamedTuple):
    id: str
    members: Members
    labels: Members


def unpack_all(path: Path, folder: Path) -> list[Bundle]:
    """Unpack the runs, and what lies beside them, into a folder. A pack may come from anyone."""
    try:
        with zipfile.ZipFile(path) as archive:
            packed = _checked_members(archive.infolist(), path)
            for run in packed:
                _extract(archive, run.members, folder / run.id)
                _check_whole(folder / run.id, Path(path, run.id * (len(packed) > 1)))
            for run in packed:
                labels = {name: m for name, m in run.labels.items() if name != layout.MANIFEST}
                _extract(archive, labels, annotations_folder(folder / run.id))
    except (*_UNREADABLE, FileExistsError, NotADirectoryError, IsADirectoryError) as error:
        raise BadInput(f"{path}: damaged, or not a pack: {error}") from None
    return [Bundle(folder / run.id) for run in packed]


def _checked_members(listed: Sequence[zipfile.ZipInfo], path: Path) -> list[_PackedRun]:
    _check_size(listed, path)
    for member in listed:
        if not _is_plain(member):
            raise BadInput(f"{path}: {member.filename!r} is a link, or lies outside the bundle.")
    # Hidden files are no part of a bundle. A desktop adds some when it zips a folder.
    files = [member for member in listed if not member.is_dir() and "/." not in member.filename]
    folders: dict[str, Members] = defaultdict(dict)
    for member in files:
        folder, _, name = member.filename.partition("/")
        folders[folder][name] = member
    packed = [
        _PackedRun(id, folders.pop(id), folders.pop(id + ANNOTATIONS_SUFFIX, {}))
        for id in sorted(folders)
        if id in folders
    ]
    if not (packed and all(is_slug(run.id) and layout.MANIFEST in run.members for run in packed)):
        raise BadInput(f"{path}: not a pack: each of its folders should hold a {layout.MANIFEST}.")
    if len({member.filename.casefold() for member in files}) < len(files):
        raise BadInput(f"{path}: it holds two files of the same name.")
    if any(run.members[layout.MANIFEST].file_size > MAX_MANIFEST_BYTES for run in packed):
        raise BadInput(f"{path}: its manifest is over {MAX_MANIFEST_BYTES // 10**6} MB.")
    return packed


def _check_size(listed: Sequence[zipfile.ZipInfo], path: Path) -> None:
    """Refuse a pack that is too large by its declared sizes, past which `zipfile` never reads."""
    allowed = min(MAX_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_GROWTH * path.stat().st_size))
    per_folder = Counter(member.filename.partition("/")[0] for member in listed)
    too_many = max(per_folder.values(), default=0) > MAX_FILES or len(per_folder) > 2 * MAX_RUNS
    if too_many or sum(member.file_size for member in listed) > allowed:
        raise BadInput(
            f"{path}: it would unpack to over {MAX_FILES:,} files a run, {MAX_RUNS:,} runs or "
            f"{allowed // 10**6:,} MB, the limit for a pack of its size."
        )


def _is_plain(member: zipfile.ZipInfo) -> bool:
    names = member.filename.removesuffix("/").split("/")
    return (
        stat.S_IFMT(member.external_attr >> 16) in (0, stat.S_IFREG, stat.S_IFDIR)
        and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        and not any(name in ("", ".", "..") or "\\" in name or ":" in name for name in names)
    )


def _extract(archive: zipfile.ZipFile, members: Members, folder: Path) -> None:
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
