"""Jinja for templates that may come from anyone: bounded in time and memory, and free of chance.

Every value that a template works out is charged by its size, and so is every pass of a loop. What
can make much from little, as `*` and `center` can, is estimated before it runs. Work is counted and
never timed, so a template that passes on one machine passes on all.
"""

import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import wraps
from string import Formatter
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace
from jinja2.visitor import NodeTransformer

MOST_STEPS = 100_000
LONGEST_TEXT = 2_000_000
LONGEST_TEMPLATE = 500_000
MOST_NODES = 10_000
MOST_DIGITS = 300

# Work is counted in characters. A step, or an entry of a list, counts as this many.
_STEP = 200
_MOST_WORK = MOST_STEPS * _STEP
_TOO_MUCH = (
    f"it asks for too much. A prompt may take {MOST_STEPS:,} steps, and hold "
    f"{LONGEST_TEXT:,} characters and numbers of {MOST_DIGITS} digits"
)
_CHARGE = "_charge"
_TOO_LARGE = 10**MOST_DIGITS
_ADDRESS = re.compile(r" at 0x([0-9a-f]+)", re.IGNORECASE)

# Filters and methods, by how their work grows with what they are given.
_BY_A_NUMBER = {"center", "ljust", "rjust", "zfill", "batch", "slice", "round", "to_bytes"}
_BY_EACH_CHARACTER = {"indent", "expandtabs", "translate", "tojson", "wordwrap", "urlize"}
_BY_THE_SQUARE = {"wordwrap", "urlize", "striptags", "pprint", "encode", "decode"}


def no_chance(name: str) -> str:
    return f"`{name}` gives something else each time, so the run could not be replayed"


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%", "-"})

    def __init__(self, loader: jinja2.BaseLoader) -> None:
        super().__init__(
            loader=loader,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            optimized=False,
        )
        self._work = 0
        self._addresses: set[int] = set()
        self.filters = {name: self._with_charges(name, each) for name, each in self.filters.items()}
        tests: dict[str, Any] = self.tests
        self.tests = {name: self._with_charges(name, each) for name, each in tests.items()}
        # Jinja works out constants as it compiles, but not through a filter that takes a context.
        self.filters[_CHARGE] = jinja2.pass_context(lambda _, value: self._charged(value))

    def render(self, name: str, facts: Mapping[str, Any]) -> str:
        self._work, self._addresses = 0, set()
        pieces, length = [], 0
        stream: Any = self.get_template(name).generate(facts)
        for piece in stream:
            pieces.append(piece)
            length += len(piece)
            # Thrown into the template, so that the traceback has its line.
            if length > LONGEST_TEXT:
                stream.throw(SecurityError(_TOO_MUCH))
            if " at 0" in piece and self._holds_an_address(piece):
                problem = "it prints a function or an object, and not its value. Add () or `| join`"
                stream.throw(SecurityError(problem))
        return "".join(pieces)

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        tree = super()._parse(source, name, filename) if len(source) <= LONGEST_TEMPLATE else None
        if tree is None or sum(1 for _ in tree.find_all(nodes.Node)) > MOST_NODES:
            problem = f"a template has up to {LONGEST_TEMPLATE:,} characters, {MOST_NODES:,} terms"
            raise jinja2.TemplateSyntaxError(problem, 1, name, filename)
        _Metering().visit(tree)
        tree.set_environment(self)
        return tree

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        self._allow(_work_of_operator(operator, left, right))
        result = super().call_binop(context, operator, left, right)
        if isinstance(result, set):
            raise SecurityError("a set has no fixed order. Use the filter `reject`")
        return result

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if isinstance(function, jinja2.Undefined):
            return function()
        name = getattr(function, "__name__", "")
        if function is self.globals["lipsum"]:
            raise SecurityError(no_chance("lipsum"))
        owner = getattr(getattr(function, "__wrapped__", function), "__self__", None)
        named = {key: value for key, value in kwargs.items() if not key.startswith("_")}
        if isinstance(owner, str | bytes | int | Collection):
            args = tuple(map(_as_list, args))
            self._charge_call(name, [owner, *args, *named.values()], is_method=True)
        elif (args or named) and function is not dict and _is_from_a_library(function):
            raise SecurityError(f"`{name}` is not for templates")
        return super().call(context, function, *args, **kwargs)

    def _with_charges(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        """A filter or a test that is charged wherever it is used, as by `map`."""
        start = int(hasattr(function, "jinja_pass_arg"))

        @wraps(function)
        def charged(*args: Any, **kwargs: Any) -> Any:
            if name == "random":
                raise SecurityError(no_chance(name))
            given = list(map(_as_list, args[start:]))
            self._charge_call(name, [*given, *kwargs.values()])
            result = function(*args[:start], *given, **kwargs)
            if isinstance(result, Iterator):
                return (self._charged(each) for each in result)
            return self._charged(result)

        return charged

    def _charge_call(self, name: str, given: Sequence[Any], is_method: bool = False) -> None:
        subject, *others = map(self._charged, given)
        if name == "join" and is_method and others:
            subject, others = others[0], [subject]
        self._allow(_work_of_call(name, subject, others))
        # To look for one text in another can take the product of their lengths.
        lengths = [len(each) for each in given if isinstance(each, str | bytes)]
        self._spend(lengths[0] * lengths[1] // _STEP if len(lengths) > 1 else 0)

    def _charged(self, value: Any) -> Any:
        self._addresses.add(id(getattr(value, "__self__", value) if callable(value) else value))
        self._spend(_size(value))
        return value

    def _spend(self, work: int) -> None:
        self._work += work
        self._allow(0)

    def _allow(self, work: int) -> None:
        if self._work + work > _MOST_WORK:
            raise SecurityError(_TOO_MUCH)

    def _holds_an_address(self, text: str) -> bool:
        """Whether the text shows an address in this process, which would differ in a replay."""
        return any(int(digits, 16) in self._addresses for digits in _ADDRESS.findall(text))


class _Metering(NodeTransformer):
    """Rewrites a template so that it pays for each value, and for each body that can repeat."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        match node:
            case nodes.Getattr() | nodes.Getitem():
                node.node = _unmetered(node.node)  # To take a part costs only that part.
            case nodes.Concat():  # Paid for together, since one part can change another.
                parts = _metered(nodes.List(node.nodes, lineno=node.lineno))
                node = nodes.Filter(parts, "join", [], [], None, None, lineno=node.lineno)
            case nodes.CallBlock():
                node.call = _unmetered(node.call)
            case nodes.FilterBlock() | nodes.AssignBlock():
                node.filter = _unmetered(node.filter)
            case nodes.Filter() if _is_of_a_block(node):
                node.node = _unmetered(node.node)
        if isinstance(
            node, nodes.Template | nodes.For | nodes.Macro | nodes.CallBlock | nodes.Block
        ):
            cost = nodes.Const(" " * 20 * sum(1 for _ in node.find_all(nodes.Stmt)))
            node.body.insert(0, nodes.ExprStmt(_metered(cost)).set_lineno(node.lineno))
        is_value = isinstance(node, nodes.Expr) and not isinstance(node, nodes.Slice | nodes.NSRef)
        is_read = getattr(node, "ctx", "load") == "load"
        return _metered(node) if is_value and is_read else node


def _metered(node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, _CHARGE, [], [], None, None, lineno=node.lineno)


def _unmetered(node: Any) -> Any:
    return node.node if isinstance(node, nodes.Filter) and node.name == _CHARGE else node


def _is_of_a_block(node: Any) -> bool:
    return node is None or (isinstance(node, nodes.Filter) and _is_of_a_block(node.node))


def _as_list(value: Any) -> Any:
    return list(value) if isinstance(value, Iterator) else value


def _is_from_a_library(function: Any) -> bool:
    """A setting is a pydantic model, for one, and has methods that read files."""
    package = str(getattr(function, "__module__", None) or "builtins").partition(".")[0]
    return package in sys.stdlib_module_names or package.startswith("pydantic")


def _size(value: Any) -> int:
    """The work of going through it. A list that holds another twice counts it twice."""
    size, waiting = 0, [value]
    while waiting:
        size += _STEP
        match each := waiting.pop():
            case str() | bytes():
                size += len(each) if len(each) <= LONGEST_TEXT else _MOST_WORK
            case int():
                size += 0 if abs(each) < _TOO_LARGE else _MOST_WORK
            case jinja2.Undefined() | Iterator() | type():
                pass
            case Namespace():
                waiting.append(each._Namespace__attrs)
            case Mapping():
                waiting += [*each, *each.values()]
            case Collection():
                waiting += each
            case _:
                size += len(str(each))
        if size + _STEP * len(waiting) > _MOST_WORK:
            raise SecurityError(_TOO_MUCH)
    return size


def _work_of_operator(operator: str, left: Any, right: Any) -> int:
    match operator, left, right:
        case ("*", Sequence() as repeated, int(times)) | ("*", int(times), Sequence() as repeated):
            return (_size(repeated) - _STEP) * times
        case "**", int(), int():
            return int(abs(left) > 1) * right * left.bit_length() * _STEP
        case "%", str() | bytes(), _:
            return _work_of_formatting(left, [right])
    return 0


def _work_of_call(name: str, subject: Any, others: Sequence[Any]) -> int:
    """At least the size of its result, where that can be far larger than what it is given."""
    if name in ("format", "format_map"):
        return _work_of_formatting(subject, others)
    if name == "join":
        return len(subject) * max((len(str(each)) for each in others), default=0)
    if name == "replace":
        texts = [str(each) for each in others]
        return (max(map(str(subject).count, texts), default=0) + 1) * sum(map(len, texts))
    work = _size(subject) ** 2 // 1000 if name in _BY_THE_SQUARE else 0
    if name in _BY_A_NUMBER or name in _BY_EACH_CHARACTER:
        widths = (abs(each) if isinstance(each, int) else len(str(each)) for each in others)
        work += max(widths, default=0) * (_STEP if name in _BY_A_NUMBER else _size(subject))
    return work


def _work_of_formatting(pattern: Any, values: Iterable[Any]) -> int:
    text = str(pattern)
    if re.search(r"%[-+ #.\d]*\*", text) or _has_a_nested_field(text):
        raise SecurityError("write the width of a format as a number")
    widest = max((int(digits[:20]) for digits in re.findall(r"[^\D0]\d*", text)), default=0)
    return (text.count("%") + text.count("{")) * (widest + _size(values))


def _has_a_nested_field(text: str) -> bool:
    try:
        return any("{" in (spec or "") for _, _, spec, _ in Formatter().parse(text))
    except ValueError:
        return False
