"""Put a model's words into a prompt."""

import json


def clipped(text: str, limit: int) -> str:
    """The text on one line, and at most `limit` characters long."""
    line = " ".join(text.split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"


def quoted(text: str, limit: int) -> str:
    """Clip a text, and put it in quotation marks that its words cannot close.

    So they can pose neither as another speaker nor as a part of the prompt.
    """
    return json.dumps(clipped(text, limit), ensure_ascii=False)
