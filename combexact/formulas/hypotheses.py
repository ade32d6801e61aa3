"""Naming the hypothesis that some values break."""

from collections.abc import Iterable

from combexact.formulas.evaluate import evaluate
from combexact.syntax.text import to_text
from combexact.syntax.tree import Compare, Node, Number, free_names, negation, substitute
from combexact.syntax.values import Scope


def broken(hypotheses: Iterable[Node], scope: Scope) -> str | None:
    """Words for the first hypothesis that fails, if one does.

    >>> from combexact.formulas.parse import parse
    >>> broken([parse("m + D <= L")], {"m": 20, "D": 190, "L": 200})
    'needs m + D <= L; got 20 + 190 > 200'
    """
    for hypothesis in hypotheses:
        if evaluate(hypothesis, scope):
            continue
        names = sorted(free_names(hypothesis))
        if link := failing_link(hypothesis, scope):
            found = to_text(substitute(negation(link), {x: Number(scope[x]) for x in names}))
        else:
            found = ", ".join(f"{name} = {scope[name]}" for name in names)
        return f"needs {to_text(hypothesis)}; got {found}"
    return None


def failing_link(relation: Node, scope: Scope) -> Compare | None:
    """The first two neighbors of a chained comparison that are not related as it says."""
    links = relation.links if isinstance(relation, Compare) else []
    return next((link for link in links if not evaluate(link, scope)), None)
