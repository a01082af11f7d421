"""Put a finished build in its folder, touching only what a build put there."""

import filecmp
import os
import shutil
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from terra_site.errors import BadInput
from terra_site.replacing import is_draft, replacing

LISTING = ".terra-files"
_ZIP_COMMENT = b"A site built by Terra. Unpack it, and open index.html."

Files = Mapping[str, Path]
"""By address, the file to publish there."""


def files_under(folder: Path, address: str = "") -> dict[str, Path]:
    if folder.is_file():
        return {address: folder}
    prefix, files = f"{address.rstrip('/')}/" if address else "", dict[str, Path]()
    for parent, _, names in os.walk(folder):
        path = Path(parent)
        within = prefix + "".join(f"{part}/" for part in path.relative_to(folder).parts)
        files.update((within + name, path / name) for name in names)
    return files


def check_is_ours(out: Path) -> None:
    if not out.exists() or (out / LISTING).is_file():
        return
    if not out.is_dir() or any(not path.name.startswith(".") for path in out.iterdir()):
        raise BadInput(
            f"{out} holds files that Terra did not build, so it is left alone. "
            "Choose another folder with --out."
        )


def publish(files: Files, out: Path) -> None:
    """Swap the build for the last one. What else the owner keeps there, such as `.git`, stays."""
    before = set(listed_in(out))
    filecmp.clear_cache()
    same = {a for a in before & files.keys() if _is_same(files[a], out / a)}
    if before and same == before == files.keys():
        return
    with (_replacing_mounted if out.is_mount() else replacing)(out) as draft:
        _carry_over(out, draft, left_out=(before | files.keys() | {LISTING}) - same)
        changed = files.keys() - same
        for folder in {address.rpartition("/")[0] for address in changed}:
            (draft / folder).mkdir(parents=True, exist_ok=True)
        for address in changed:
            shutil.copy2(files[address], draft / address)
        (draft / LISTING).write_bytes("".join(f"{a}\n" for a in sorted(files)).encode())


def _is_same(source: Path, published: Path) -> bool:
    return published.is_file() and filecmp.cmp(source, published)


def _carry_over(out: Path, draft: Path, left_out: Collection[str], folder: str = "") -> None:
    """Link the other files of the last site into the draft, which takes no more room."""
    draft.mkdir(exist_ok=True)
    for entry in os.scandir(out / folder) if out.exists() else ():
        address = folder + entry.name
        if address in left_out or is_draft(Path(entry.name)):
            continue
        if entry.is_dir(follow_symlinks=False):
            (draft / address).mkdir()
            _carry_over(out, draft, left_out, f"{address}/")
            if os.listdir(entry) and not os.listdir(draft / address):  # noqa: PTH208
                (draft / address).rmdir()
            continue
        try:
            os.link(entry, draft / address, follow_symlinks=False)
        except OSError:  # Some disks have no hard links.
            shutil.copy2(entry, draft / address, follow_symlinks=False)


@contextmanager
def _replacing_mounted(out: Path) -> Iterator[Path]:
    """A mounted folder cannot be swapped, so the finished draft is moved into it part by part."""
    with replacing(out / "next-site") as draft:
        yield draft
        gone = {address.partition("/")[0] for address in listed_in(out)}
        for path in sorted(draft.iterdir(), reverse=True):
            gone.discard(path.name)
            with replacing(out / path.name) as part:
                path.rename(part)
        for name in gone:
            with suppress(FileNotFoundError):
                (out / name).rename(draft / name)
        shutil.rmtree(draft)


def listed_in(out: Path) -> list[str]:
    """The addresses of the files that the last build published."""
    return (out / LISTING).read_text("utf-8").splitlines() if (out / LISTING).exists() else []


def write_zip(out: Path) -> Path:
    """The built site as one file beside it. The same site gives the same bytes."""
    out, target = out.resolve(), _zip_path(out)
    if target.exists() and not _is_our_zip(target):
        raise BadInput(f"{target} was not made by Terra, so it is left alone. Move it.")
    if target.exists() and _is_current(target, out):
        return target
    with replacing(target) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.comment = _ZIP_COMMENT
        for address in listed_in(out):
            member = zipfile.ZipInfo(f"{out.name}/{address}")
            member.external_attr = 0o644 << 16
            archive.writestr(member, (out / address).read_bytes(), zipfile.ZIP_DEFLATED)
    return target


def remove_outdated_zip(out: Path) -> Path | None:
    """A zip of an earlier site may hold what has been withheld since. Gives the one it removed."""
    target = _zip_path(out)
    if not (target.is_file() and _is_our_zip(target)) or _is_current(target, out.resolve()):
        return None
    target.unlink()
    return target


def _zip_path(out: Path) -> Path:
    return out.resolve().with_name(f"{out.resolve().name}.zip")


def _is_current(target: Path, out: Path) -> bool:
    with zipfile.ZipFile(target) as archive:
        members = {member.filename.partition("/")[2]: member for member in archive.infolist()}
    return list(members) == listed_in(out) and all(
        zlib.crc32((out / address).read_bytes()) == member.CRC
        for address, member in members.items()
    )


def _is_our_zip(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment == _ZIP_COMMENT
    return False
