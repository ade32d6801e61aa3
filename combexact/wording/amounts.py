"""Exact numbers in print: alone, after a formula, and in place of a formula's names."""

import re
from collections.abc import Mapping

from combexact.documents.blocks import Math, Words, amount, listed
from combexact.documents.tex.displays import Lines
from combexact.documents.tex.widths import width_of
from combexact.exact import rational
from combexact.exact.rational import Exact
from combexact.exact.real import Real, Value
from combexact.formulas.abbreviations import Abbreviation
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.tidy import tidy
from combexact.formulas.typesetting.breaking import break_lines
from combexact.formulas.typesetting.latex import to_latex
from combexact.formulas.typesetting.latex_names import symbol
from combexact.syntax.building import equal
from combexact.syntax.tree import Call, Node, Number, substitute
from combexact.wording.notation import LINE_WIDTH

# About ten pages of digits. The middle of a longer number is left out.
_PRINTED_BITS = 100_000
_DIGITS = 6


def number(value: Exact) -> Number:
    """A value that was given, as a decimal if that is exact, unless it is as simple as 3/4."""
    text = rational.decimal(value, _DIGITS)
    is_plain = "e" not in text and rational.exact(text) == value and value.denominator >= 5
    return Number(value, text if is_plain and value > 0 else "")


def given(value: Exact) -> str:
    """The same for a line of text or a cell."""
    return number(value).text or str(rational.exact(value))


def rounded(value: Value) -> str:
    shown = (
        rational.exact(value.decimal(_DIGITS)) if isinstance(value, Real) else rational.exact(value)
    )
    return rational.latex_decimal(shown, _DIGITS)


def inline(value: Value) -> Math:
    """The value, shortened if it is huge, with its decimal."""
    if not isinstance(value, Real):
        return amount(rational.exact(value))
    exactly = to_latex(parse(str(value)))
    fits = width_of(exactly) < LINE_WIDTH / 2
    latex = rf"{exactly * fits} \approx {rounded(value)}".lstrip()
    return Math(latex, f"{value} ≈ {value.decimal(_DIGITS)}")


def point_words(values: Mapping[str, Exact]) -> Words:
    return listed(Math(f"{symbol(name)} = {given(x)}") for name, x in values.items())


def named_value(name: str, value: object) -> Math:
    """One of a counterexample: a number, a set, or the choice on its split."""
    latex = re.sub(r"_(\d+)", r"_{\1}", re.sub("[{}]", r"\\\g<0>", str(value)))
    letters = r"\mu X" if name == "mu(X)" else symbol(name)
    return Math(f"{letters} = {latex}", f"{name}={value}")


def equated(left: Lines, value: Value) -> list[Lines]:
    """The formula, its value with every digit, and the decimal, in as few rows as hold them."""
    return _packed([left, *_packed(_value_rows(value))])


def _packed(formulas: list[Lines]) -> list[Lines]:
    rows = formulas[:1]
    for lines in formulas[1:]:
        joined = f"{rows[-1][0]} {lines[0]}"
        if "&" not in joined and width_of(joined) <= LINE_WIDTH:
            rows[-1] = [joined]
        else:
            rows.append(lines)
    return rows


def _value_rows(value: Value) -> list[Lines]:
    if isinstance(value, Real):
        return [[rf"\approx {rounded(value)}"]]
    value = rational.exact(value)
    if max(abs(value.numerator), value.denominator).bit_length() > _PRINTED_BITS:
        return [[f"= {rational.latex_with_decimal(value)}"]]
    first, *others = break_lines(Number(value), width=LINE_WIDTH - 1.4)
    rows: list[Lines] = [
        [first.replace("&", "&= ") if others else f"= {first.lstrip('&')}", *others]
    ]
    if value.denominator > 1 or abs(value) >= 10**12:
        is_exact = rational.exact(rational.decimal(value, _DIGITS)) == value
        rows.append([("= " if is_exact else r"\approx ") + rounded(value)])
    return rows


def filled_definition(
    short: Abbreviation, values: Mapping[str, Exact], tails: frozenset[str] = frozenset()
) -> Node:
    own = {name: x for name, x in values.items() if name not in short.parameters}
    return equal(short.head, filled(short.body, own, tails) if values else short.body)


def filled(node: Node, values: Mapping[str, Exact], tails: frozenset[str] = frozenset()) -> Node:
    """The formula with numbers for names, and the arithmetic among them done.

    `tails` are the quantities that are taken at eps, such as Q, which then show its value.

    >>> from combexact.syntax.text import to_text
    >>> to_text(filled(parse("C(L - d - 1, l - 1)/C(L, l)"), {"L": 10, "l": 4}))
    'C(9 - d, 3)/C(10, 4)'
    """
    numbers: dict[str, Node] = {name: number(value) for name, value in values.items()}
    if "eps" in values:
        numbers = {name: Call(name, (numbers["eps"],)) for name in tails} | numbers
    written = substitute(node, numbers)
    # Nothing would be left to read of a formula that is all arithmetic.
    return written if isinstance(simple := tidy(written), Number) else simple
