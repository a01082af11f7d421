"""How labs are shown: one colour and one shape for each lab, on every page."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle

from terra_site.bundle.names import slug


@dataclass(frozen=True)
class LabStyle:
    light: str
    dark: str
    mark: str
    symbol: str
    """Plotly's name for the mark."""


# Hues from Okabe and Ito's and from Paul Tol's schemes for colour-blind readers.
STYLES = (
    LabStyle("#d55e00", "#f28a3d", "●", "circle"),
    LabStyle("#009e73", "#2fc79b", "▲", "triangle-up"),
    LabStyle("#0072b2", "#56b4e9", "■", "square"),
    LabStyle("#b8578d", "#e39bc4", "◆", "diamond"),
    LabStyle("#b07d00", "#f0c53f", "▼", "triangle-down"),
    LabStyle("#4b3aa8", "#a59af0", "★", "star"),
    LabStyle("#77802a", "#bcc657", "✚", "cross"),
    LabStyle("#882255", "#e0709f", "✕", "x"),
    LabStyle("#2f8fa3", "#88dbe8", "◀", "triangle-left"),
    LabStyle("#6b4423", "#c9a27e", "▶", "triangle-right"),
    LabStyle("#c1121f", "#ff6b6b", "⬟", "pentagon"),
)
# The same on every site that Terra builds.
_FIXED = dict(zip(("anthropic", "openai", "google", "xai"), STYLES, strict=False))


@cache
def lab_class(lab: str | None) -> str:
    """A CSS class that sets `--lab` (its colour), `--mark` and `--symbol`."""
    return f"lab-{slug(lab)}" if lab else "no-lab"


def lab_styles(labs: Iterable[str]) -> dict[str, LabStyle]:
    """Each lab's style, by CSS class. Pages name only the class, so a new lab changes none.

    The labs that are named most get the hues of their own.
    """
    uses = Counter(map(slug, labs))
    names = sorted(uses, key=lambda name: (-uses[name], name))
    fixed = {name: _FIXED[name] for name in names if name in _FIXED}
    free = cycle(style for style in _all_styles() if style not in fixed.values())
    return {lab_class(name): fixed.get(name) or next(free) for name in names}


def _all_styles() -> Iterator[LabStyle]:
    """Once the hues run out, each comes again under another shape."""
    for turn in range(len(STYLES)):
        for number, hue in enumerate(STYLES):
            shape = STYLES[(number + 4 * turn) % len(STYLES)]
            yield replace(hue, mark=shape.mark, symbol=shape.symbol)
