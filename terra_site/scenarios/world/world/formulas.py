"""Formulas, and sentences that hold some. Jinja's sandbox runs those that `sorts` lets through."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import jinja2
from jinja2.parser import Parser
from jinja2.sandbox import SandboxedEnvironment

from terra_site.minds.quoting import clipped
from terra_site.scenarios.world.world.functions import FILTERS, FUNCTIONS
from terra_site.scenarios.world.world.sorts import (
    TEXT,
    BadFormula,
    Sort,
    SortChecker,
    Vocabulary,
)
from terra_site.scenarios.world.world.values import CannotWorkOut, in_words
from terra_site.userfiles import KeyPath

LONGEST_SENTENCE = 1000

Scope = Mapping[str, Any]

_BRACED = re.compile(r"\{[{%](.*?)[%}]\}")
_OTHER_SPELLINGS = {
    r"(?<![=!<>])=(?!=)": "To compare, write ==.",
    "&": "Write `and`.",
    r"\|\|": "Write `or`.",
    "!(?!=)": "Write `not`.",
    r"\^": "For a power, write **.",
    r"\?": "Write: A if CONDITION else B.",
    r"\{\{": "A formula needs no {{ }}.",
    r"\bfor\b": "There are no loops. Use a list, as in sum(all.catch).",
}


class _Sandbox(SandboxedEnvironment):
    # A power of whole numbers has no bound. One of floats overflows at once.
    intercepted_binops = frozenset({"**"})

    def __init__(self) -> None:
        super().__init__(undefined=jinja2.StrictUndefined, finalize=in_words, optimized=False)
        self.binop_table["**"] = math.pow
        self.globals = dict(FUNCTIONS)
        self.filters = {name: FUNCTIONS[name] for name in FILTERS}

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A dot reads a quantity, and never one of Python's attributes."""
        return obj[attribute]


_SANDBOX = _Sandbox()
_expression = lru_cache(maxsize=4096)(_SANDBOX.compile_expression)
_template = lru_cache(maxsize=4096)(_SANDBOX.from_string)


class Formula:
    """Raises `BadFormula` unless it is sound. `keys` lead to it in the config."""

    def __init__(self, text: str, vocabulary: Vocabulary, keys: KeyPath = ()) -> None:
        self.text, self.keys = text, keys
        self.reads = SortChecker(vocabulary)
        self.sort: Sort
        self._work_out: Callable[[Scope], Any]
        with _reading(text):
            self.sort, self._work_out = self._compiled()

    def _compiled(self) -> tuple[Sort, Callable[[Scope], Any]]:
        parser = Parser(_SANDBOX, self.text, state="variable")
        tree = parser.parse_expression()
        if not parser.stream.eos:
            parser.fail(f"'{parser.stream.current.value}' is out of place")
        return self.reads.sort(tree), _expression(self.text)

    def __call__(self, scope: Scope) -> Any:
        try:
            return self._work_out(scope)
        except ZeroDivisionError:
            raise CannotWorkOut("it divides by zero", self.keys) from None
        except (ArithmeticError, ValueError, CannotWorkOut):
            raise CannotWorkOut("a number is too large, or has no value", self.keys) from None


class Telling(Formula):
    """A sentence with formulas in it."""

    def _compiled(self) -> tuple[Sort, Callable[[Scope], Any]]:
        self.reads.statements(_SANDBOX.parse(self.text).body)
        template = _template(self.text)
        return TEXT, lambda scope: clipped(template.render(scope), LONGEST_SENTENCE)


@contextmanager
def _reading(text: str) -> Iterator[None]:
    try:
        yield
    except jinja2.TemplateSyntaxError as error:
        problem = str(error.message).replace("end of template", "end").rstrip(".")
        raise BadFormula(f"cannot be read: {problem}. {_likely_fix(text)}".strip()) from None
    except (RecursionError, SyntaxError):
        raise BadFormula("it is nested too deeply. Split it with `let`.") from None


def _likely_fix(text: str) -> str:
    if text.count("(") != text.count(")"):
        return "A bracket is missing. Within { }, put quotes round a formula that holds a comma."
    if text.count("{{") != text.count("}}"):
        return "Close each {{ with }}."
    formulas = "" if re.fullmatch(r"\{\{[^{]*\}\}", text) else " ".join(_BRACED.findall(text))
    fixes = (fix for sign, fix in _OTHER_SPELLINGS.items() if re.search(sign, formulas or text))
    return next(fixes, "")
