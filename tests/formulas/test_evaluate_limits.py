import math
import re
from pathlib import Path

import pytest

from combexact import limits
from combexact.errors import TooLarge
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.syntax import tree as syntax


def nested(depth, high):
    term = "*".join(f"i{level}" for level in range(depth))
    return "Sum(" * depth + term + "".join(f", (i{level}, 1, {high}))" for level in range(depth))


@pytest.mark.parametrize(
    "text",
    [
        *("2**10**10", "9**9**9**9", "3**(4*10**7)", "(1 + 1/10**30)**10**30", "2**(-10**10)"),
        *("factorial(10**9)", "factorial(10**400)", "C(10**9, 5*10**8)", "C(10**10**5, 10**10**4)"),
        *("H(10**9, 5*10**8, 10**8, 5*10**7)", "h(10**30, 10**29, 10**29, 10**28)"),
        *(
            "exp(10**30)",
            "exp(-10**30)",
            "exp(exp(exp(10)))",
            "2**(10**30 + 1/2)",
            "log(3)**10**30",
        ),
        *("Sum(j, (j, 1, 10**12))", "Max(j, (j, 1, 10**400))", nested(2, 10**6), nested(3, 10**4)),
        *(
            "Sum(j**j, (j, 1, 10**6))",
            "Sum(sqrt(j), (j, 1, 10**6))",
            "Product(2**j, (j, 1, 10**6))",
        ),
        *("Product(10**10**5, (j, 1, 10**6))", "Sum(j*j*j, (j, 10**10**6, 10**10**6 + 10**5))"),
        *("Sum(1, (t(j), 0, 10), (j, 1, 100))", "Sum(1, (t(j), 0, 0), (j, 1, 10**7))"),
        "2**(3*10**7)*2**(3*10**7)",
        pytest.param(
            "Sum(sqrt(H(10**400 + j, j, j, 10**10**6)), (j, 0, 10**5))", marks=pytest.mark.slow
        ),
    ],
)
def test_the_absurd_is_refused(text):
    with pytest.raises(TooLarge, match="limit"):
        evaluate(parse(text), {})


@pytest.mark.parametrize(
    "text",
    [
        nested(40, 2),
        "+".join(f"1/({i} + 3**(10**4))" for i in range(500)),
        f"max({', '.join(['factorial(10**4)'] * 500)})",
        "*".join(["x"] * 40),
    ],
    ids=lambda text: text[:20],
)
def test_work_that_no_forecast_sees_is_counted(text):
    with pytest.raises(TooLarge, match="work"):
        evaluate(parse(text), {"x": 3**100_000}, work=10**8)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(-1)**(10**1000 + 1) + 0**10**1000", -1),
        ("[1 < 2**(1/10**30) < 1 + 1/10**30]", 1),
        ("(3**10**5)**(1/10**4)", 3**10),
        ("C(10**100, 10**100 - 1)", 10**100),
        ("H(10**100, 10**99, 10**99, 10**99) + H(10**100, 10**99, 10**99, -1)", 1),
        ("Sum(Product([j < 0], (i, 1, 10**7)) + Max(1, (i, 1, 10**7)), (j, 1, 100))", 100),
        ("Sum(C(10, j), (j, 0, 10**7 - 1))", 1024),
    ],
)
def test_what_only_looks_huge_is_answered(text, expected):
    assert evaluate(parse(text), {}) == expected


def test_thousands_of_irrational_terms():
    found = evaluate(parse("Sum(exp(-j/100) + sqrt(j), (j, 1, 2000))"), {})
    expected = math.fsum(math.exp(-j / 100) + math.sqrt(j) for j in range(1, 2001))
    assert float(found) == pytest.approx(expected, rel=1e-13)


def test_a_tree_too_deep_for_python_is_refused():
    tree = syntax.Number(1)
    for _ in range(5000):
        tree = syntax.Neg(tree)
    with pytest.raises(TooLarge, match="nest"):
        evaluate(tree, {})


def test_the_manual_lists_every_limit():
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `([A-Z_]+)` \| ([\d,]+) \|", page, re.MULTILINE)
    stated = {name: int(number.replace(",", "")) for name, number in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}
