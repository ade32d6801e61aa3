"""From text to a tree. Nothing in the text is ever executed."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from combexact import limits
from combexact.errors import InputError
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.tex.spans import Span, latex_spans
from combexact.syntax.checks import (
    INFINITY,
    Misplaced,
    check_conditions,
    checked_size,
    infinite,
    too_deep,
)
from combexact.syntax.plain import UNRESOLVED, Latex, parse_plain
from combexact.syntax.tree import Call, Name, Node, VectorSum, bound_names, children, with_children

_NOTHING_KNOWN = Context()


@lru_cache(maxsize=4096)
def parse(text: str, context: Context = _NOTHING_KNOWN) -> Node:
    r"""The tree of a formula, or an error that points at its column.

    >>> parse(r"Q == $\frac{C_{L-m_0}^\ell}{C_L^\ell}$") == parse("Q == C(L - m0, l)/C(L, l)")
    True
    """
    limits.check("the formula", len(text), limits.FORMULA_CHARACTERS, "characters")
    try:
        spans = {span.whole: span for span in latex_spans(text)}
        written = parse_plain(_blanked(text, spans))
        checked_size(written)
        tree = _resolved(written, text, spans, context)
    except Misplaced as error:
        raise error.pointing(text) from None
    except RecursionError:
        raise too_deep() from None
    checked_size(tree)
    check_conditions(tree)
    return tree


def _blanked(text: str, spans: Iterable[range]) -> str:
    characters = list(text)
    for span in spans:
        characters[span.start : span.stop] = "$".ljust(len(span) - 1) + "$"
    return "".join(characters)


def _resolved(node: Node, text: str, spans: Mapping[range, Span], context: Context) -> Node:
    """The tree with its LaTeX read and its names given their meanings, sum by sum."""
    if isinstance(node, Latex):
        from combexact.formulas.reading.printed.displays import parse_latex

        return parse_latex(text, spans[node.span], context)
    if isinstance(node, Call) and node.name in UNRESOLVED:
        from combexact.formulas.reading.plain_ranges import resolved_fold

        return resolved_fold(node, context, lambda x, inner: _resolved(x, text, spans, inner))
    parts = []
    for child, bound in zip(children(node), bound_names(node), strict=True):
        inner = context
        if bound:
            is_vector = isinstance(node, VectorSum) and bound == node.vector
            inner = context.with_vector(bound) if is_vector else context.with_index(bound)
        parts.append(_resolved(child, text, spans, inner))
    if not isinstance(node, Name | Call):
        return with_children(node, tuple(parts))
    if node.name in context.vectors and len(parts) != 1:
        raise InputError(f"{node.name} is a vector; write {node.name}(j) for its entry number j")
    if not context.naming and context.arity(node.name) is None:
        if node.name in INFINITY and not parts:
            found = re.search(rf"\b{node.name}\b", text)
            raise infinite(found.start() if found else 0)
        if node.name == "binomial" and len(parts) == 2:
            return Call("C", tuple(parts))
    return context.resolve(node.name, tuple(parts))
