"""What the kernel takes on trust about a matrix: definitions, and axioms for what has none.

An algorithm is a or b, an object x or y, and an outcome v or w: a split, with an order of the
algorithms that is random too if a randomized choice needs one. A `Min` of a bracket says "for all",
and a `Max` "for some". tests/general/test_definitions.py holds each line against enumeration.
"""

from collections.abc import Mapping

_RANGES = {
    **{x: f"({x}, 0, algorithms - 1)" for x in "ab"},
    **{x: f"({x}, 0, L - 1)" for x in "xy"},
    **{x: f"({x}, 0, outcomes - 1)" for x in "vw"},
}


def _with_ranges(table: Mapping[str, str]) -> dict[str, str]:
    return {key: text.format(**_RANGES) for key, text in table.items()}


# In each of these, `among` is the set that the method chooses from.
_CHOICE = "choice(among, w)"
OF_THE_CHOICE = _with_ranges(
    {
        head: text.replace("mu", _CHOICE)
        for head, text in {
            "Q(z)": "Sum([deviation(mu, split(w)) >= z], {w})/outcomes",
            "Q_strict(z)": "Sum([deviation(mu, split(w)) > z], {w})/outcomes",
            "R(z)": "Sum([test_rate(mu, w) >= z], {w})/outcomes",
            "R_strict(z)": "Sum([test_rate(mu, w) > z], {w})/outcomes",
            "CCV": "Sum(test_rate(mu, w), {w})/outcomes",
            "mean_deviation": "Sum(deviation(mu, split(w)), {w})/outcomes",
            "P(a)": "Sum([mu == a], {w})/outcomes",
            "sigma": "Max(errors(mu, split(w))/l, {w})",
            "local(a)": "Max([mu == a], {w})",
            "local_distinct(a)": "Max([twin(mu) == a], {w})",
            "Delta_local": "Sum(Max([twin(mu) == a], {w}), {a})",
        }.items()
    }
)
NUMBERS = _with_ranges(
    {
        "n(a)": "Sum(error(a, x), {x})",
        "errors(a, S)": "Sum(error(a, x)*member(x, S), {x})",
        "rate(a, S)": "errors(a, S)/size(S)",
        "test_rate(a, w)": "(n(a) - errors(a, split(w)))/k",
        "deviation(a, X)": "(n(a) - errors(a, X))/k - errors(a, X)/l",
        "chosen(a, X)": "[mu(X) == a]",
        "ties(X)": "Sum(Min([errors(a, X) <= errors(b, X)], {b}), {a})",
        "rho(a, b)": "Sum(error(a, x) + error(b, x) - 2*error(a, x)*error(b, x), {x})",
        "distinct(a)": "[twin(a) == a]",
        "Delta": "Sum(distinct(a), {a})",
        "upper(a)": "size(upper_set(a))",
        "lower(a)": "size(lower_set(a))",
        "inferiority(a)": "size(inferiority_set(a))",
        "generating(a)": "size(generating_set(a))",
        "destroying(a)": "size(destroying_set(a))",
        "generating_errors(a)": "errors(a, generating_set(a))",
        "destroying_errors(a)": "errors(a, destroying_set(a))",
        "term_generating(a, j)": "size(term_generating_set(a, j))",
        "term_destroying(a, j)": "size(term_destroying_set(a, j))",
        "term_generating_errors(a, j)": "errors(a, term_generating_set(a, j))",
        "term_destroying_errors(a, j)": "errors(a, term_destroying_set(a, j))",
        "wedge(x)": "size(wedge_set(x))",
        "delta": "Min(n(a), {a})/L",
        "monotone": "Min(Min([precedes(x, y)*label(x) <= label(y)], {x}), {y})",
        "linear": "Min(Min([x == y or precedes(x, y) != precedes(y, x)], {x}), {y})",
    }
)
# Whether a set has the member e.
SETS = {
    "all_algorithms": "1",
    "all_objects": "1",
    "only(p)": "[e == p]",
    "span(p, q)": "[p <= e <= q]",
    "objects(p, q)": "[p <= e <= q]",
    "subset(p)": "digit(e, p)",
    "union(E, F)": "member(e, E) + member(e, F) - member(e, E)*member(e, F)",
    "common(E, F)": "member(e, E)*member(e, F)",
    "without(E, F)": "member(e, E)*(1 - member(e, F))",
    "split(w)": "train(e, w)",
    "error_set(a)": "error(a, e)",
    "upper_set(a)": "in_upper(e, a)",
    "lower_set(a)": "in_lower(e, a)",
    "inferiority_set(a)": "in_inferiority(e, a)",
    "wedge_set(x)": "in_wedge(e, x)",
    "generating_set(a)": "in_generating(e, a)",
    "destroying_set(a)": "in_destroying(e, a)",
    "term_generating_set(a, j)": "in_term_generating(e, a, j)",
    "term_destroying_set(a, j)": "in_term_destroying(e, a, j)",
}

ALGORITHM, OBJECT, OUTCOME, INTEGER, REAL, BIT = (
    "algorithm",
    "object",
    "outcome",
    "Int",
    "Real",
    "Bool",
)
SORT_OF_LETTER = {
    **dict.fromkeys("ab", ALGORITHM), **dict.fromkeys("xyz", OBJECT),
    **dict.fromkeys("vw", OUTCOME), **dict.fromkeys("ij", INTEGER),
    **dict.fromkeys("mrstu", REAL),
}  # fmt: skip
# What has no definition: the letters of its arguments, and the sort of its value. The subset or the
# partition number j of a claim is given by `in_subset`, or by `part` and `parts`. `digit(a, j)`
# is the binary digit of j in the place a.
PRIMITIVES = {
    **dict.fromkeys(["L", "l", "k", "algorithms", "outcomes"], ("", INTEGER)),
    **dict.fromkeys(["conjecture1", "conjecture2"], ("", BIT)),
    **dict.fromkeys(["in_upper", "in_lower", "in_inferiority"], ("xa", BIT)),
    **dict.fromkeys(["in_generating", "in_destroying"], ("xa", BIT)),
    "in_wedge": ("xy", BIT),
    **dict.fromkeys(["in_term_generating", "in_term_destroying"], ("xaj", BIT)),
    "precedes": ("xy", BIT),
    "error": ("ax", BIT),
    "train": ("xw", BIT),
    "label": ("x", BIT),
    "twin": ("a", ALGORITHM),
    "priority": ("aw", INTEGER),
    "terms": ("a", INTEGER),
    "coefficient": ("aj", INTEGER),
    "digit": ("aj", BIT),
    "in_subset": ("aj", BIT),
    "part": ("aj", INTEGER),
    "parts": ("j", INTEGER),
}

# Of the algorithm a that a method chooses on the outcome w, and of any rival b.
MINIMIZING = ("pessimistic", "optimistic", "first", "randomized")
_S = "errors({}, split(w))"
_FEWER, _AS_FEW = (f"{_S.format('a')} {sign} {_S.format('b')}" for sign in ("<", "=="))
WINS = {
    "pessimistic": f"{_FEWER} or {_AS_FEW} and (n(a) > n(b) or n(a) == n(b) and a <= b)",
    "optimistic": f"{_FEWER} or {_AS_FEW} and (n(a) < n(b) or n(a) == n(b) and a <= b)",
    "first": f"{_FEWER} or {_AS_FEW} and a <= b",
    "randomized": f"{_FEWER} or {_AS_FEW} and priority(a, w) <= priority(b, w)",
    "max_deviation": "deviation(a, split(w)) > deviation(b, split(w)) "
    "or deviation(a, split(w)) == deviation(b, split(w)) and a <= b",
    "minimizing": f"{_FEWER} or {_AS_FEW}",
    "worst": "0 == 0",
    "arbitrary": "0 == 0",
}

_FITS = "within({0}generating_set({1}), split(w))*within({0}destroying_set({1}), test(w))"
SETS["test(w)"] = "1 - train(e, w)"
_LESS = "within(common(error_set(a), SIDE), error_set(b))"
# An algorithm with the fewest errors has none below it.
_BEST = "Max([{}(a) == 0]*Min([n(a) <= n(b)], {b}), {a}) == 1"


def _on_each_side(*texts: str) -> list[str]:
    sides = {"split(w)": "l", "test(w)": "k"}
    return [x.replace("SIDE", side).replace("SIZE", n) for side, n in sides.items() for x in texts]


# Each holds for all values of its free letters. It is used where its key is.
AXIOMS = {
    key: [text.format(**_RANGES) for text in texts]
    for key, texts in {
        "L": ["1 <= l < L and k + l == L and algorithms >= 1 and outcomes >= 1"],
        "error": [
            "0 <= n(a) <= L",
            "[n(a) == 0] == Min([error(a, x) == 0], {x})",
            "within(error_set(a), error_set(b)) == 0 or n(a) <= n(b)",
        ],
        "train": [
            "Sum(train(x, w), {x}) == l",
            *_on_each_side(
                "0 <= errors(a, SIDE) <= SIZE",
                "[errors(a, SIDE) == 0] == Min([error(a, x)*member(x, SIDE) == 0], {x})",
                f"{_LESS} == 0 or errors(a, SIDE) <= errors(b, SIDE)",
                f"{_LESS} == 0 or error(b, y)*member(y, SIDE) <= error(a, y)"
                " or errors(a, SIDE) < errors(b, SIDE)",
            ),
        ],
        "rate": _on_each_side(
            "0 <= errors(a, SIDE)/SIZE <= 1",
            "[errors(a, SIDE) == 0] == [errors(a, SIDE)/SIZE == 0]",
            "[errors(a, SIDE) <= errors(b, SIDE)]"
            " == [errors(a, SIDE)/SIZE <= errors(b, SIDE)/SIZE]",
        ),
        "twin": [
            "twin(twin(a)) == twin(a) and n(twin(a)) == n(a)",
            "twin(a) <= a",
            "error(twin(a), x) == error(a, x)",
            "twin(a) == twin(b) or Max([error(a, x) != error(b, x)], {x}) == 1",
        ],
        "in_upper": [
            "in_upper(x, a) == (1 - error(a, x))"
            "*Max(Min([error(b, y) == error(a, y) + [y == x]], {y}), {b})"
        ],
        "in_lower": [
            "in_lower(x, a) == error(a, x)"
            "*Max(Min([error(b, y) == error(a, y) - [y == x]], {y}), {b})",
            _BEST.format("lower", **_RANGES),
        ],
        "in_inferiority": [
            "in_inferiority(x, a) == error(a, x)"
            "*Max([error(b, x) == 0 and within(error_set(b), error_set(a)) == 1], {b})",
            _BEST.format("inferiority", **_RANGES),
        ],
        "in_wedge": [
            "in_wedge(x, y) == [x != y and label(x) == label(y)]"
            "*(label(y)*precedes(x, y) + (1 - label(y))*precedes(y, x))"
        ],
        "digit": [
            "2**algorithms >= 2 and digit(a, 2**algorithms - 1) == 1",
            "j < 1 or j >= 2**algorithms or Max(digit(a, j), {a}) == 1",
        ],
        "H": ["s > t or H(r, u, m, s) <= H(r, u, m, t)"],
        "priority": ["a == b or priority(a, w) != priority(b, w)"],
        "conjecture1": [
            "conjecture1*in_generating(x, a)*in_destroying(x, a) == 0",
            f"conjecture1 == 0 or chosen(a, split(w)) == {_FITS.format('', 'a')}",
        ],
        "conjecture2": [
            "conjecture2*[1 <= j <= terms(a)]"
            "*in_term_generating(x, a, j)*in_term_destroying(x, a, j) == 0",
            "conjecture2 == 0 or chosen(a, split(w))"
            f" == Sum(coefficient(a, j)*{_FITS.format('term_', 'a, j')}, (j, 1, terms(a)))",
        ],
        "precedes": [
            "precedes(x, x) == 1",
            "precedes(x, y)*precedes(y, z) <= precedes(x, z)",
            "precedes(x, y) == 0 or [error(a, x) != label(x)] <= [error(a, y) != label(y)]",
            "monotone == 0 or Max(Min([error(a, x) == 0], {x}), {a}) == 1",
        ],
    }.items()
}
# Where an outcome is a split and nothing more.
UNIFORM = "v == w or Max([train(x, v) != train(x, w)], {x}) == 1".format(**_RANGES)
# Of the value f of a built-in function at the arguments p and q.
FUNCTION_FACTS = {
    "H": "0 <= f <= 1",
    "h": "0 <= f <= 1",
    "C": "f >= 1 and 0 <= q <= p or f == 0 and not 0 <= q <= p",
    "exp": "f > 0",
    "reciprocal": "(p <= 0 or f > 0) and (p >= 0 or f < 0)",
    "product": "(f == 0 or p != 0 and q != 0) and (f > 0 or p <= 0 or q <= 0)"
    " and (f <= p or p < 0 or q > 1) and (f <= q or q < 0 or p > 1)",
    "floor": "f <= p < f + 1",
}
