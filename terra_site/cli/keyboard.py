"""Labelling at the terminal: one key for each answer. Piped answers come a line at a time."""

import re
import shutil
import sys
import textwrap
from typing import TYPE_CHECKING

import click

from terra_site.cli.output import show, tell
from terra_site.terminal import inert

if TYPE_CHECKING:
    from terra_site.analysis.rubrics.rubric import Rubric
    from terra_site.judge.sampling import Deal
    from terra_site.judge.showing import Shown

SKIP, BACK, QUIT = "s", "b", "q"
WIDEST = 100
_ROW = re.compile(r"(?s)(?=.)(?:[^\\]|\\(?!n).?)*+(?:\\n)?")
_CHOICE_KEYS = "123456789acdefghijkl"


def label_by_keyboard(deal: "Deal", rubric: "Rubric") -> None:
    keys, place = _keys_of(rubric), 0
    while place < len(deal.hand):
        dealt = deal.hand[place]
        _display(deal.shown(dealt), rubric, keys, f"{place + 1} of {len(deal.hand)}")
        key, value = _next_move(rubric, keys)
        if key == QUIT:
            return
        if key == BACK:
            place = max(place - 1, 0)
            deal.answer(deal.hand[place], None)
        else:
            deal.answer(dealt, value)
            place += 1


def _keys_of(rubric: "Rubric") -> dict[str, str]:
    """Empty for a scale whose points take more than one key."""
    if rubric.answer == "scale":
        has_digits = all(len(point) == 1 for point in rubric.answers)
        return {point: point for point in rubric.answers if has_digits}
    return dict(
        zip("yn" if rubric.answer == "yes_no" else _CHOICE_KEYS, rubric.answers, strict=False)
    )


def _display(shown: "Shown", rubric: "Rubric", keys: dict[str, str], place: str) -> None:
    click.clear()
    width = min(shutil.get_terminal_size().columns, WIDEST)
    show(f"[{place}] {rubric.question}\n")
    for text in filter(None, [rubric.guidance, *shown.before]):
        click.secho(_wrapped(text, "  ", width), dim=True)
    show(f"\nThe {rubric.noun} to label{f', of {shown.agent}' * (rubric.unit == 'agent_day')}:")
    for text in shown.lines:
        click.secho(_wrapped(text, "> ", width), bold=True)
    answers = [key if key == value else f"{key} {value}" for key, value in keys.items()]
    answers = answers or [f"{rubric.allowed}, then Enter"]
    show("\n" + " · ".join([*answers, f"{SKIP} skip", f"{BACK} back", f"{QUIT} quit"]))


def _wrapped(text: str, mark: str, width: int) -> str:
    """A row ends at each escaped line break, so that indents can be compared."""
    wrapper = textwrap.TextWrapper(width, "    ", "    ", drop_whitespace=False)
    rows = _ROW.findall(inert(text))
    return mark + "\n".join(map(wrapper.fill, rows))[4:]


def _next_move(rubric: "Rubric", keys: dict[str, str]) -> tuple[str, str | None]:
    """A key that moves, or else an answer."""
    while True:
        typed = _typed(one_key=bool(keys)).strip().lower()
        if typed in (SKIP, BACK, QUIT):
            return typed, None
        if value := keys.get(typed) or (
            None if keys and _at_terminal() else rubric.answer_in(typed)
        ):
            return "", value
        tell(f"Give {rubric.allowed}.")


def _typed(one_key: bool) -> str:
    try:
        return click.getchar() if one_key and _at_terminal() else input()
    except (KeyboardInterrupt, EOFError):
        return QUIT


def _at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
