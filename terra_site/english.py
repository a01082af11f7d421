"""Counts and lists, as a sentence has them. Prompts hold some, so a change breaks replays."""

from collections.abc import Sequence


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listed(names: Sequence[str], joined_by: str = "and") -> str:
    """Join names as in `Ada`, `Ada and Bram` or `Ada, Bram and Cole`."""
    return f" {joined_by} ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
