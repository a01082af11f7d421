"""Ids of runs, agents, places and studies. They are file names and parts of addresses."""

import hashlib
import re
import unicodedata
from collections.abc import Container
from itertools import count

from terra_site.errors import BadInput

_SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,119}")


def is_slug(name: str) -> bool:
    return _SLUG.fullmatch(name) is not None


def slug(name: str) -> str:
    """An id for `name`; a short hash where it has no Latin letter or digit."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", plain.replace("'", ""))
    return "-".join(words)[:90].strip("-") or hashlib.sha256(name.encode()).hexdigest()[:8]


def unused(name: str, taken: Container[str]) -> str:
    """`name`, or the first of `name-2`, `name-3` and so on that is free."""
    numbered = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in numbered if candidate not in taken)


def checked_id(name: str) -> str:
    if not is_slug(name):
        raise BadInput(
            f"'{name}' cannot be an id: use up to 120 letters, digits, dots, hyphens and "
            f"underscores, such as '{slug(name)}'."
        )
    return name
