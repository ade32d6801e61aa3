"""What the scripts in this folder share: each step is printed and proved, or the script stops."""

import re
import sys
import textwrap

import sympy
from _drawing import WIDTH, drawn

import combexact as cx
from combexact.syntax.tree import Call, Compare, Mul, map_children

SIZES = ["1 <= l < L", "k == L - l"]


class Page:
    """One result. Its formulas may use the abbreviations of `source`, a catalog statement."""

    def __init__(self, result, given, source=None, real=()):
        self.given, self.real = given, real
        self.formula = source.formula if source else cx.formula
        say(result)
        reals = f" but the real {', '.join(real)}" if real else ""
        say(f"Throughout, every name{reals} is an integer, and {_listed(given)}.")

    def recall(self, *names):
        """Print the catalog's definitions of these abbreviations."""
        say("The catalog defines")
        for name in map(self.formula, names):
            definition = Compare((name.tree, name.expanded), ("==",))
            print(drawn(definition, name.abbreviations), end="\n\n")

    def step(self, words, comparison, *also, explain=False):
        """Print a comparison and prove it, under the page's conditions and those in `also`.

        `explain` prints the prover's own argument.
        """
        claim, also = self.formula(comparison), [item for item in also if item not in self.given]
        say(words)
        print(drawn(claim.tree, claim.abbreviations), end="\n\n")
        outcome = cx.prove(claim, [*self.given, *also], self.real, timeout=120)
        if not outcome:
            sys.exit(outcome.text())
        if explain:
            argument = outcome.text().removeprefix(outcome.text(steps=False)).strip()
            print(*map(_wrapped, argument.splitlines()), sep="\n", end="\n\n")
        values = "integers and reals" if self.real else "integers"
        say(f"Proved for all such {values}{f' with {_listed(also)}' if also else ''}.")

    def example(self, words, expression, expected, **values):
        """Evaluate with SymPy at one point, as a check that does not involve the prover."""
        value = self.formula(expression).sympy().subs(values)
        point = ", ".join(f"{name} = {x}" for name, x in values.items())
        if value != sympy.Rational(expected):
            sys.exit(f"At {point} {words} is {value}, not {expected}.")
        say(f"For example, at {point} {words} is {value}.")


def whole_theorem(result, *ids):
    """Prove statements of the catalog from the definitions, and print the proofs."""
    say(result)
    for id in ids:
        theorem = cx.prove(id)
        if not theorem:
            sys.exit(theorem.text())
        print(theorem.text(), end="\n\n")
        say("Proved for all such integers, and for every eps.")


def hypotheses(statement):
    """What the catalog assumes for a statement about a family, with the sizes of a split."""
    part = statement.parts[0]
    stated = [str(condition) for condition in (*map(cx.Formula, part.family.given), *part.given)]
    signs = [f"{name} >= 0" for name in part.family.parameters if f"{name} >= 1" not in stated]
    defaults = [f"{name} == {cx.Formula(node)}" for name, node in part.family.defaults.items()]
    return [*SIZES, *signs, *defaults, *stated]


def rewritten(formula, change):
    """The formula with `change` applied to each of its parts, innermost first."""

    def visit(node):
        return change(map_children(node, visit))

    return cx.Formula(visit(formula.expanded))


def without_tails(formula):
    """The formula with each factor H left out, which leaves the weights of its terms."""

    def weight(node):
        if not isinstance(node, Mul):
            return node
        return Mul(tuple(x for x in node.factors if not (isinstance(x, Call) and x.name == "H")))

    return rewritten(formula, weight)


def say(words):
    print(_wrapped(" ".join(words.split())), end="\n\n")


def _listed(conditions):
    return ", ".join(conditions).replace("==", "=")


def _wrapped(line):
    """The line folded to the page's width, but not beside an operator."""
    indent = " " * (len(line) - len(line.lstrip()))
    tied = re.sub(r" ([-+<>=]+) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", line)
    folded = textwrap.fill(tied, WIDTH, subsequent_indent=indent, break_on_hyphens=False)
    return folded.replace("\N{NO-BREAK SPACE}", " ")
