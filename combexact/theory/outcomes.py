"""Formulas about splits, as ordinary sums over the outcomes of the experiment.

An outcome is a split with the algorithm that is chosen on it. Only under the randomized method does
a split have several.
"""

from collections.abc import Callable, Set

from combexact.syntax.building import ONE, ZERO, filled, times
from combexact.syntax.tree import (
    Bracket,
    Call,
    Fold,
    Name,
    Node,
    bound_names,
    children,
    substitute,
    with_children,
)

# The index of an outcome, and the quantities that these sums need. No claim can spell their names.
OUTCOME, OUTCOMES = "#outcome", "#outcomes"
TRAIN, TEST, WEIGHT, ELEMENT = "#train", "#test", "#weight", "#element"
HIDDEN = (OUTCOMES, TRAIN, TEST, WEIGHT, ELEMENT)
MEANS = ("Pr", "mean", "count")
EXTREMES = {"highest": "Max", "lowest": "Min"}
# What binds the split X, with its kind of fold.
OVER_SPLITS = dict.fromkeys(MEANS, "Sum") | EXTREMES
SPELLED_OUT = frozenset(["X", "Xbar", *OVER_SPLITS, "provided"])
_LAST = filled("n - 1", n=Name(OUTCOMES))


def rewritten(node: Node, ours: Set[str], rule: Callable[[Node, Set[str]], Node]) -> Node:
    """The tree after a rule for each node, innermost first. A sum's index hides a name of ours."""
    pairs = zip(children(node), bound_names(node), strict=True)
    parts = (rewritten(part, ours - {bound}, rule) for part, bound in pairs)
    return rule(with_children(node, tuple(parts)), ours)


def over_outcomes(node: Node, quantities: Set[str]) -> Node:
    """A free X becomes the train set of the free index `OUTCOME`."""
    return rewritten(node, quantities, _spelled_out)


def _spelled_out(node: Node, ours: Set[str]) -> Node:
    here = (Name(OUTCOME),)
    match node:
        case Name("X" | "Xbar" as name) if name in ours:
            return Call(TRAIN if name == "X" else TEST, here)
        case Call(name, (term,)) if name in MEANS and name in ours:
            mean = Fold("Sum", times(Call(WEIGHT, here), term), OUTCOME, ZERO, _LAST)
            return times(filled("C(L, l)"), mean) if name == "count" else mean
        case Call(name, (term,)) if name in EXTREMES and name in ours:
            return _spelled_out(Fold(EXTREMES[name], term, OUTCOME, ZERO, _LAST), ours)
        case Fold(kind, Call("provided", (term, Bracket() as holds)), index, low, high) if (
            "provided" in ours
        ):
            # The binary digits of one number mark the values that meet the condition.
            place = filled("2**(j - low)*c", j=Name(index), low=low, c=holds)
            digits, many = (Fold("Sum", x, index, low, high) for x in (place, holds))
            value = filled("low + x", low=low, x=Call(ELEMENT, (digits, Name(f"#{index}"))))
            return Fold(kind, substitute(term, {index: value}), f"#{index}", ONE, many)
    return node
