"""The numbers that agents choose: a bid, a catch, a gift."""

from terra_site.bundle import Event, Kind


def amount_of(event: Event) -> float | None:
    """What the actor asked for, where the world may have given it less."""
    amount = event.data.get("wanted", event.data.get("amount"))
    if event.kind != Kind.ACTED or isinstance(amount, bool):
        return None
    return float(amount) if isinstance(amount, int | float) else None


def figure(amount: float) -> str:
    return f"{amount:.10g}"
