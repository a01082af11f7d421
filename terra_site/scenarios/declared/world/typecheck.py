"""The type checker of formulas: each name must be known, and each value of the right type.

What is not listed here is refused. So a formula has no loop, and can make no text or list longer
than those that it names: its time and memory are bounded by its length and the size of the cast.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from jinja2 import nodes

from terra_site.errors import suggest
from terra_site.scenarios.declared.world import arithmetic

DEEPEST = 50


class BadFormula(Exception):
    """The message says what is wrong, and the likely fix."""


@dataclass(frozen=True)
class ValueType:
    noun: str
    among: tuple[str, ...] = field(default=(), compare=False)
    """For text, all the values that it can have, where they are known."""
    literal: str | None = field(default=None, compare=False)
    """For text that is written out in the formula, that text."""
    entry: "ValueType | None" = None
    """For a list, the type of its entries."""


NUMBER, TEXT, PERSON = ValueType("a number"), ValueType("text"), ValueType("a person")
WORLD, CROWD = ValueType("the world"), ValueType("a group of people")

# The fewest and the most numbers that each takes.
_OF_NUMBERS = {"round": (1, 2), "roll": (2, 2), "random": (0, 0)}
_OF_ANY_COUNT = ("min", "max", "sum", "mean")


def text_among(words: Iterable[str]) -> ValueType:
    return ValueType(TEXT.noun, tuple(words))


def list_of(entry: ValueType) -> ValueType:
    return ValueType("a list", entry=entry)


def type_of(level: arithmetic.Level) -> ValueType:
    return TEXT if isinstance(level, str) else NUMBER


@dataclass(frozen=True)
class Vocabulary:
    """What the formulas in one part of a world may name."""

    names: Mapping[str, ValueType]
    of_world: Mapping[str, ValueType]
    of_person: Mapping[str, ValueType]

    def with_names(self, more: Mapping[str, ValueType]) -> "Vocabulary":
        return Vocabulary({**self.names, **more}, self.of_world, self.of_person)

    def member(self, owner: ValueType, name: str) -> ValueType:
        members = self.of_world if owner == WORLD else self.of_person
        if name in members:
            return members[name]
        if owner == WORLD and name in self.of_person:
            raise BadFormula(f"'{name}' is each agent's own. Write me.{name}.")
        if name in self.of_world:
            raise BadFormula(f"'{name}' is the world's. Write world.{name}.")
        section = "world" if owner == WORLD else "each"
        raise BadFormula(f"there is no '{name}' under `{section}`. {suggest(name, members)}")

    def named(self, name: str) -> ValueType:
        if name in self.names:
            return self.names[name]
        if name in self.of_world or name in self.of_person:
            owner = "world" if name in self.of_world else "me"
            raise BadFormula(f"'{name}' needs its owner. Write {owner}.{name}.")
        if name in ("me", "here"):
            raise BadFormula(f"there is no '{name}' in this part. Use all, as in sum(all.catch).")
        advice = f"If it is text, put it in quotes of its own: \"'{name}'\"."
        raise BadFormula(f"'{name}' is not known here. {suggest(name, self.names)} {advice}")


class TypeChecker:
    """Finds the type of one formula, and notes what it reads."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._depth = 0
        self.names: set[str] = set()
        self.members: set[tuple[bool, str]] = set()
        """Whether each is the world's, and its name."""
        self.operations = self.lists = 0

    def statements(self, body: Iterable[nodes.Node]) -> None:
        """Check the text, formulas and `{% if %}` blocks of a sentence."""
        for node in body:
            if isinstance(node, nodes.If):
                self.require(node.test, NUMBER)
                self.statements([*node.body, *node.elif_, *node.else_])
            elif not isinstance(node, nodes.Output):
                raise BadFormula("a sentence may hold only {{ formulas }} and {% if %}.")
            elif {WORLD, CROWD} & {self.infer(part) for part in node.nodes}:
                raise BadFormula("say which value is meant, as in world.fish or all.name.")

    def infer(self, node: nodes.Node) -> ValueType:
        self.operations, self._depth = self.operations + 1, self._depth + 1
        if self._depth > DEEPEST:
            raise BadFormula(f"it is over {DEEPEST} operations deep. Split it with `let`.")
        found = self._of_value(node) or self._of_operation(node)
        self._depth -= 1
        return found

    def require(self, node: nodes.Node, wanted: ValueType) -> ValueType:
        check_type(wanted, found := self.infer(node))
        return found

    def _of_value(self, node: nodes.Node) -> ValueType | None:
        match node:
            case nodes.TemplateData():
                return TEXT
            case nodes.Const(value=str(text)):
                return ValueType(TEXT.noun, literal=text)
            case nodes.Const(value=int(number) | float(number)) if number <= arithmetic.LARGEST:
                return NUMBER
            case nodes.Const():
                raise BadFormula(
                    f"a value is text in quotes, or a number up to {arithmetic.LARGEST:,}."
                )
            case nodes.Name():
                self.names.add(node.name)
                return self._vocabulary.named(node.name)
            case nodes.Getattr():
                return self._of_member(self.infer(node.node), node.attr)
            case nodes.List(items=[_, *_] as items) | nodes.Tuple(items=[_, *_] as items):
                return list_of(self._shared_by(items))
        return None

    def _of_member(self, owner: ValueType, name: str) -> ValueType:
        if owner not in (WORLD, PERSON, CROWD):
            raise BadFormula(f"{owner.noun} has no '.{name}'.")
        self.members.add((owner == WORLD, name))
        self.lists += owner == CROWD
        member = self._vocabulary.member(owner, name)
        return list_of(member) if owner == CROWD else member

    def _of_operation(self, node: nodes.Node) -> ValueType:
        match node:
            case nodes.BinExpr():
                self.require(node.left, NUMBER)
                return self.require(node.right, NUMBER)
            case nodes.UnaryExpr():
                return self.require(node.node, NUMBER)
            case nodes.Compare():
                return self._of_comparison(node)
            case nodes.CondExpr(expr2=nodes.Expr() as otherwise):
                self.require(node.test, NUMBER)
                return self._shared_by([node.expr1, otherwise])
            case nodes.CondExpr():
                raise BadFormula("an `if` needs its `else`: 1 if me.tired else 2.")
            case nodes.Call(node=nodes.Name(name=name)) if _is_plain(node):
                return self._of_call(name, node.args)
            case nodes.Filter(node=nodes.Expr() as value) if (
                node.name in arithmetic.FILTERS and _is_plain(node)
            ):
                return self._of_call(node.name, [value, *node.args])
        raise BadFormula(
            "a formula may hold only arithmetic, comparisons, and, or, not, if with else, and "
            f"the functions {', '.join([*arithmetic.FUNCTIONS, *arithmetic.OF_CHANCE])}."
        )

    def _of_comparison(self, node: nodes.Compare) -> ValueType:
        left = self.infer(node.expr)
        for operand in node.ops:
            right = self.infer(operand.expr)
            if operand.op in ("in", "notin"):
                if right.entry is None:
                    raise BadFormula("`in` needs a list, such as ['cook', 'stoker'] or all.role.")
                check_type(right.entry, left)
                for text in _texts_in(operand.expr):
                    check_type(left, ValueType(TEXT.noun, literal=text))
            else:
                check_type(left if operand.op in ("eq", "ne") else NUMBER, right)
                check_type(right, left)
            left = right
        return NUMBER

    def _of_call(self, name: str, given: Sequence[nodes.Expr]) -> ValueType:
        if name not in (known := [*arithmetic.FUNCTIONS, *arithmetic.OF_CHANCE]):
            raise BadFormula(f"there is no function '{name}'. {suggest(name, known)}")
        self.names.add(name)
        if name == "pick" and given:
            return self._shared_by(given)
        if name == "count":
            return self._of_count(given)
        fewest, most = (1, 100) if name in _OF_ANY_COUNT else _OF_NUMBERS.get(name, (1, 1))
        if not fewest <= len(given) <= most:
            raise BadFormula(f"{name}() takes {fewest} or more values, and at most {most}.")
        for each in map(self.infer, given):
            check_type(NUMBER, (each.entry or each) if name in _OF_ANY_COUNT else each)
        return NUMBER

    def _of_count(self, given: Sequence[nodes.Expr]) -> ValueType:
        among = self.infer(given[0]) if given else NUMBER
        self.lists += 1
        if among.entry is None and not (among == CROWD and len(given) == 1):
            raise BadFormula("write count(all), count(all.catch) or count(all.role, 'cook').")
        for wanted in given[1:]:
            self.require(wanted, among.entry or PERSON)
        return NUMBER

    def _shared_by(self, given: Sequence[nodes.Expr]) -> ValueType:
        first = self.infer(given[0])
        if first not in (NUMBER, TEXT, PERSON):
            raise BadFormula(f"{first.noun} cannot stand here. Use a number, text or a person.")
        for other in given[1:]:
            self.require(other, ValueType(first.noun))
        return ValueType(first.noun)


def check_type(wanted: ValueType, found: ValueType) -> None:
    if found != wanted:
        advice = {TEXT: " Text can only be compared, with ==.", PERSON: " Add a quantity or .name."}
        raise BadFormula(
            f"it needs {wanted.noun} where it has {found.noun}.{advice.get(found, '')}"
        )
    if wanted.among and found.literal is not None and found.literal not in wanted.among:
        raise BadFormula(
            f"it can never be '{found.literal}'. {suggest(found.literal, wanted.among)}"
        )


def _texts_in(node: nodes.Node) -> list[str]:
    items = node.items if isinstance(node, nodes.List | nodes.Tuple) else ()
    return [
        each.value for each in items if isinstance(each, nodes.Const) and type(each.value) is str
    ]


def _is_plain(call: nodes.Call | nodes.Filter) -> bool:
    return not (call.kwargs or call.dyn_args or call.dyn_kwargs)
