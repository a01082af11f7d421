import ast
import math
from fractions import Fraction
from random import Random

import pytest

from terra_site.scenarios.declared.world.arithmetic import EXACT, FIRST, EvaluationError
from terra_site.scenarios.declared.world.formulas import Formula, Sentence
from terra_site.scenarios.declared.world.typecheck import NUMBER, Vocabulary

WORDS = Vocabulary({"x": NUMBER, "y": NUMBER}, {}, {})
SCOPE = {"x": 3, "y": 0.1}


@pytest.mark.parametrize(
    ("formula", "now", "at_first"),
    [
        ("-x ** 2", "-9", "9"),
        ("2 ** 3 ** 2", "512", "64"),
        ("2 ** -1 * -x", "-1.5", "-1.5"),
        ("0.7 + y >= 0.8", "yes", "no"),
        ("floor(0.29 * 100)", "29", "28"),
        ("0.3 // y", "3", "2"),
        ("round(1.005, 2)", "1.01", "1"),
        ("0.00001", "0.00001", "0"),
        ("1e-12 * x", "0.000000000003", "0"),
        ("1234.5678", "1234.5678", "1234.57"),
        ("10 / x", "3.33333", "3.33"),
        ("10 ** 6 / x", "333333.33", "333333.33"),
        ("floor(1000 ** (1 / x))", "10", "9"),
        ("1.0001 ** 10000", "2.71815", "2.72"),
        ("2 * (y | round) + 1", "1", "1"),
    ],
)
def test_a_formula_means_what_it_says_and_in_an_old_run_what_it_did(formula, now, at_first):
    told = [Sentence(f"{{{{ {formula} }}}}", WORDS, (), each)(SCOPE) for each in (EXACT, FIRST)]
    assert told == [now, at_first]


def drawn(random, depth):
    """Written without regard to precedence, so that each reader must find it out."""
    if depth == 0:
        return random.choice(["x", "y", "0", "1", "2", "7", "0.1", "0.29", "0.7", "0.8", "2.5"])
    a, b, c = (drawn(random, random.randrange(depth)) for _ in range(3))
    sign = random.choice(["+", "-", "*", "/", "//", "%"])
    return random.choice(
        [
            *[f"{a} {sign} {b}"] * 4,
            *(f"-{a}", f"+{a}", f"({a})", f"(not {a})", f"({a} if {b} else {c})"),
            f"{a} ** {random.choice(['2', '-1', 'x', '2 ** 2', '-2 ** 2', '0'])}",
            f"{a} {random.choice(['<', '<=', '==', '!=', '>=', '>', 'and', 'or'])} {b}",
            f"{random.choice(['floor', 'ceil', 'int', 'abs'])}({a})",
            f"{random.choice(['min', 'max', 'sum', 'mean'])}({a}, {b}, {c})",
        ]
    )


def by_python(text):
    """Python's own parser and operators, with every value a fraction."""

    class Exactly(ast.NodeTransformer):
        def visit(self, node):
            if isinstance(node, ast.Constant):
                node = ast.Constant(ast.get_source_segment(text, node))
            self.generic_visit(node)
            is_value = isinstance(node, ast.expr) and not isinstance(node, ast.Name)
            return ast.Call(ast.Name("Fraction", ast.Load()), [node], []) if is_value else node

    names = {"Fraction": Fraction, "x": Fraction(3), "y": Fraction(1, 10)}
    names |= {"floor": math.floor, "ceil": math.ceil}
    names |= {"sum": lambda *each: sum(each), "mean": lambda *each: sum(each) / len(each)}
    return eval(ast.unparse(Exactly().visit(ast.parse(text, mode="eval"))), names)


def test_any_formula_gives_what_python_gives_with_exact_fractions():
    random, compared = Random(1), 0
    for text in (drawn(random, 4) for _ in range(1500)):
        if text.count("**") > 2:  # A tower of powers is no longer a fraction of any usable size.
            continue
        formula = Formula(text, WORDS)
        try:
            expected = by_python(text)
        except ZeroDivisionError:
            with pytest.raises(EvaluationError, match="divides by zero"):
                formula(SCOPE)
        else:
            assert formula(SCOPE) == expected, text
            compared += 1
    assert compared > 1000
