"""The cases environment, as a sum of brackets times values."""

from __future__ import annotations

from collections.abc import Sequence

from combexact import limits
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.tokens import IF, OTHERWISE, Tokens
from combexact.formulas.reading.ranges import only_if
from combexact.syntax.checks import Misplaced, too_deep
from combexact.syntax.tree import (
    Bracket,
    Div,
    Node,
    Number,
    is_condition,
    joined,
    negation,
    sum_of,
)


def read_cases(reader: Reader) -> Node:
    start = reader.tokens.peek().position
    rows = [_row(reader, row) for row in reader.tokens.enclosed().rows()]
    if not all(condition for _, condition in rows[:-1]):
        raise Misplaced("'otherwise' must be in the last row of these cases", start)
    return first_that_holds(rows)


def first_that_holds(rows: Sequence[tuple[Node, Node | None]]) -> Node:
    """The value in the first row whose condition holds. If none does, there is no value."""
    conditions = [condition for _, condition in rows if condition]
    if len(rows) > limits.FORMULA_DEPTH:
        raise too_deep()
    terms: list[Node] = []
    failed: list[Node] = []
    complete = False
    for value, condition in rows:
        needs = failed if condition is None or condition in failed else [*failed, condition]
        complete |= needs is failed
        if value != Number(0):
            terms.append(only_if(joined("and", needs), value) if needs else value)
        failed = [*failed, negation(condition)] if condition else failed
    total = sum_of(terms)
    return total if complete else Div(total, Bracket(joined("or", conditions)))


def _row(reader: Reader, row: Tokens) -> tuple[Node, Node | None]:
    """The value, and the condition unless it is 'otherwise'."""
    value, *rest = row.cut(lambda token: token.tabbed or token.text in (IF, OTHERWISE))
    condition = Tokens([token for part in rest for token in part.items], row.end)
    if not condition:
        raise Misplaced("a row of cases lacks its condition; put & before it", row.end)
    node = reader.read(value.trimmed())
    if condition.spelled() == OTHERWISE:
        return node, None
    condition.skip(IF)
    position = condition.peek().position
    if not is_condition(holds := reader.read(condition)):
        raise Misplaced("a row of cases needs a condition here", position)
    return node, holds
