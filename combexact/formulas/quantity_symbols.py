"""The papers' letters for the quantities of a claim. Typesetting and reading share this table."""

import re
from collections.abc import Mapping

from combexact.exact.rational import exact
from combexact.syntax.tree import Add, Name, Neg, Node, Number, sum_of
from combexact.theory.family import Label

# X_(a) is X with the subscript a, and Ucal is a script U. Where the quantity has the object i,
# which counts from 0, its symbol has the number of that object from 1.
SYMBOLS: Mapping[str, str] = {
    "mean_deviation": "delta_mean",
    "algorithms": "abs(A)",
    "all_algorithms": "A",
    "all_objects": "Xbb",
    "X": "X",
    "Xbar": "Xbar",
    "shattered": "VCdim",
    "n": "n(a)",
    "errors": "n(a, S)",
    "rate": "nu(a, S)",
    "deviation": "delta(a, X)",
    "ties": "abs(A(X))",
    "error": "I(a, x_(i))",
    "error_set": "Ecal_(a)",
    "upper": "u_(a)",
    "lower": "d_(a)",
    "inferiority": "r_(a)",
    "upper_set": "Ucal_(a)",
    "lower_set": "Dcal_(a)",
    "inferiority_set": "Rcal_(a)",
    "generating_set": "X_(a)",
    "destroying_set": "Xprime_(a)",
    "generating": "abs(X_(a))",
    "destroying": "abs(Xprime_(a))",
    "generating_errors": "n(a, X_(a))",
    "destroying_errors": "n(a, Xprime_(a))",
    "terms": "abs(V_(a))",
    "coefficient": "c_(a, v)",
    "term_generating_set": "X_(a, v)",
    "term_destroying_set": "Xprime_(a, v)",
    "term_generating": "abs(X_(a, v))",
    "term_destroying": "abs(Xprime_(a, v))",
    "term_generating_errors": "n(a, X_(a, v))",
    "term_destroying_errors": "n(a, Xprime_(a, v))",
    "antichain": "width",
    "label": "y_(i)",
    "wedge": "w_(i)",
    "wedge_set": "W_(i)",
    "expected_CCV": "CCV_expected",
    "error_probability": "p_error",
    "expected_Q_strict": "Q_expected",
    "expected_R_strict": "R_expected",
    "holdout_Q_strict": "Q_holdout",
    "holdout_R_strict": "R_holdout",
    "uniform_Q_strict": "Q_uniform",
}
BY_NUMBER = Label("a", (Name("a"),), None)


def is_object_name(name: str) -> bool:
    """Whether print may take it for an object itself, as x and x' are, and not for a number."""
    return bool(re.fullmatch("x(prime)*", name))


def stem_of(letter: str) -> str:
    return letter.replace("'", "prime") + "_"


def shifted(node: Node, step: int) -> Node:
    """The node plus a number, which joins the last number among its terms.

    >>> shifted(shifted(Name("i"), -1), 1)
    Name(name='i')
    """
    terms = [*node.terms] if isinstance(node, Add) else [node]
    place, total = len(terms), exact(step)
    for n, term in enumerate(terms):
        match term:
            case Number(value):
                place, total = n, step + exact(value)
            case Neg(Number(value)):
                place, total = n, step - exact(value)
    size = Number(int(abs(total)) if total.denominator == 1 else abs(total))
    terms[place : place + 1] = [size if total > 0 else Neg(size)] * bool(total)
    return sum_of(terms)


ALL_OBJECTS = (Number(0), shifted(Name("L"), -1))
