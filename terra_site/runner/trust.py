"""A bundle's config says where keys are sent, and a bundle may come from anyone.

A run that began here, or that its user has trusted, holds a hidden mark for each address. Marks are
signed with a secret that stays in the user's own folder, so no bundle can bring its own.
"""

import hashlib
import hmac
import secrets
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

from terra_site.bundle import Bundle, layout
from terra_site.errors import BadInput
from terra_site.gateway.groups import Group
from terra_site.gateway.providers.keys import KeyDestination, key_destinations

_MARKS = ".trusted"


def check_trusted(bundle: Bundle, groups: Iterable[Group]) -> None:
    """Refuse to send a key to an address that somebody else chose."""
    marks_file = bundle.path / _MARKS
    marks = marks_file.read_bytes().split() if marks_file.is_file() else []
    unknown = [
        destination
        for destination in key_destinations(groups)
        if _mark(destination) not in marks and not _is_an_older_local_run(bundle, destination)
    ]
    if unknown:
        raise BadInput(
            "\n".join(
                [
                    f"{bundle.id} may be somebody else's run, and its config would send",
                    *(f"  {each.key} to {each.address}" for each in unknown),
                    "Nothing was sent. If you trust that, give the command again with --trust.",
                ]
            )
        )


def check_config_trusted(config: Path, groups: Iterable[Group]) -> None:
    """A config is the user's own, unless it lies in a bundle."""
    for folder in config.resolve().parents:
        if all((folder / name).is_file() for name in (layout.MANIFEST, layout.EVENTS)):
            check_trusted(Bundle(folder), groups)


def mark_trusted(folder: Path, groups: Iterable[Group]) -> None:
    if destinations := key_destinations(groups):
        (folder / _MARKS).unlink(missing_ok=True)
        (folder / _MARKS).write_bytes(b"\n".join(map(_mark, destinations)))


def _is_an_older_local_run(bundle: Bundle, destination: KeyDestination) -> bool:
    """Runs without an identity were never marked. Writing one leaves a lock, which no pack holds.
    A lock can be forged, so it is enough only where the key stays on this machine."""
    written_here = bundle.manifest.identity is None and (bundle.path / layout.LOCK).exists()
    return written_here and destination.on_this_machine


def _mark(destination: KeyDestination) -> bytes:
    secret = _secret_in(platformdirs.user_state_path("terra"))
    message = f"{destination.key} {destination.address}".encode()
    return hmac.new(secret, message, hashlib.sha256).hexdigest().encode()


@cache
def _secret_in(folder: Path) -> bytes:
    """The user's signing secret. If it cannot be stored, it lasts as long as the process."""
    path, fresh = folder / "secret", secrets.token_bytes(32)
    draft = folder / f"secret-{secrets.token_hex(4)}"
    with suppress(OSError):
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.write_bytes(fresh)
            # A link never replaces a secret that another process has just made.
            with suppress(FileExistsError):
                path.hardlink_to(draft)
            draft.unlink()
        return path.read_bytes()
    return fresh
