"""What the scripts in this folder share: each step is printed and proved, or the script stops."""

import sys
import textwrap

import sympy

import combexact as cx
from combexact.formulas.symbolic.functions import IsLess, Least
from combexact.formulas.symbolic.sums import SumOver
from combexact.formulas.syntax import Call, Compare, Number, map_children

SIZES = ["1 <= l < L", "k == L - l"]


def hypotheses(statement):
    """What the catalog assumes for a statement about a family, with the sizes of a split."""
    part = statement.parts[0]
    signs = [f"{name} >= 0" for name in part.family.parameters]
    defaults = [f"{name} == {cx.Formula(node)}" for name, node in part.family.defaults.items()]
    return [*SIZES, *signs, *defaults, *map(cx.Formula, part.family.given), *part.given]


def rewritten(formula, change):
    """The formula with `change` applied to each of its parts, innermost first."""

    def visit(node):
        return change(map_children(node, visit))

    return cx.Formula(visit(formula.expanded))


def without_tails(formula):
    """The formula with each H replaced by 1, which leaves the weights of its terms."""
    return rewritten(
        formula, lambda node: Number(1) if isinstance(node, Call) and node.name == "H" else node
    )


def say(words):
    print(textwrap.fill(" ".join(words.split()), 96), end="\n\n")


def step(words, claim, given, *, explain=False):
    """Print an equation and prove it for all parameters. `explain` prints the prover's proof."""
    claim = claim if isinstance(claim, cx.Formula) else cx.formula(claim)
    say(words)
    assert isinstance(claim.expanded, Compare)
    sides = (_for_display(cx.Formula(side).sympy()) for side in claim.expanded.operands)
    picture = sympy.pretty(sympy.Eq(*sides, evaluate=False), use_unicode=False, wrap_line=False)
    print(textwrap.indent(picture, "    "), end="\n\n")
    outcome = cx.prove(claim, given, timeout=120)
    if outcome.verdict != "proved":
        sys.exit(outcome.text())
    conditions = ", ".join(map(str, given))
    print(outcome.text() if explain else f"Proved for all integers with {conditions}.", end="\n\n")


def example(formula, expected, **values):
    """Evaluate a formula with SymPy at one point, as a check that does not involve the prover."""
    value = formula.sympy().subs(values)
    point = ", ".join(f"{name} = {x}" for name, x in values.items())
    if value != sympy.Rational(expected):
        sys.exit(f"At {point} the value is {value}, not {expected}.")
    say(f"For example, at {point} the value is {value}.")


def _for_display(expression):
    """The expression with signs that SymPy draws well. It is never evaluated."""
    expression = expression.replace(IsLess, lambda a, b: sympy.Symbol(f"[{a} < {b}]"))
    expression = expression.replace(Least, sympy.Function("min"))
    return expression.replace(SumOver, lambda term, *limits: sympy.Sum(term, limits))
