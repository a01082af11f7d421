"""Work out a formula from its parse tree, which `sorts` has checked."""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from jinja2 import nodes

from terra_site.scenarios.world.world.arithmetic import Arithmetic

Scope = Mapping[str, Any]

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lt": operator.lt,
    "lteq": operator.le,
    "gt": operator.gt,
    "gteq": operator.ge,
    "in": lambda one, among: one in among,
    "notin": lambda one, among: one not in among,
}


class Evaluation:
    def __init__(self, arithmetic: Arithmetic, scope: Scope) -> None:
        self._arithmetic, self._scope = arithmetic, scope

    def value(self, node: Any) -> Any:
        return self._arithmetic.read(self._of(node))

    def pieces(self, body: Iterable[Any]) -> Iterator[str]:
        """Those of a sentence."""
        for node in body:
            if isinstance(node, nodes.If):
                holding = (each.body for each in (node, *node.elif_) if self.value(each.test))
                yield from self.pieces(next(holding, node.else_))
            else:
                yield from (self._arithmetic.in_words(self.value(part)) for part in node.nodes)

    def _of(self, node: Any) -> Any:
        value = self.value
        match node:
            case nodes.Const(value=written) | nodes.TemplateData(data=written):
                return written
            case nodes.Name():
                return self._scope[node.name]
            case nodes.Getattr():
                return value(node.node)[node.attr]
            case nodes.List() | nodes.Tuple():
                return [value(item) for item in node.items]
            case nodes.Call(node=nodes.Name(name=name)):
                return self._call(name, node.args)
            case nodes.Filter():
                return self._call(node.name, [node.node, *node.args])
        return self._of_operation(node)

    def _of_operation(self, node: Any) -> Any:
        value = self.value
        match node:
            case nodes.And():
                return value(node.left) and value(node.right)
            case nodes.Or():
                return value(node.left) or value(node.right)
            case nodes.Not():
                return not value(node.node)
            case nodes.BinExpr():
                return self._arithmetic.operate(node.operator, value(node.left), value(node.right))
            case nodes.UnaryExpr():
                return -value(node.node) if isinstance(node, nodes.Neg) else +value(node.node)
            case nodes.Compare():
                return self._holds(node)
            case nodes.CondExpr():
                return value(node.expr1 if value(node.test) else node.expr2)
        raise AssertionError(f"`sorts` let through {node}.")

    def _holds(self, node: nodes.Compare) -> bool:
        left = self.value(node.expr)
        for operand in node.ops:
            if not _COMPARISONS[operand.op](left, right := self.value(operand.expr)):
                return False
            left = right
        return True

    def _call(self, name: str, given: Iterable[Any]) -> Any:
        function = self._arithmetic.functions.get(name) or self._scope[name]
        return function(*map(self.value, given))
