"""The arithmetic among the numbers of one sum, once values stand in it for names."""

from combexact.formulas.syntax import Add, Neg, Node, Number


def numbers_added(node: Add) -> Node:
    """The numbers among the terms are added up, in the place of the first of them."""
    flat = [x for term in node.terms for x in (term.terms if isinstance(term, Add) else [term])]
    places = [i for i, term in enumerate(flat) if isinstance(term, Number)]
    total = sum(term.value for term in flat if isinstance(term, Number))
    terms: list[Node] = [term for term in flat if not isinstance(term, Number)]
    if total or not terms:
        number = Number(total) if total >= 0 or not places[0] else Neg(Number(-total))
        terms.insert(places[0], number)
    return Add(tuple(terms)) if terms[1:] else terms[0]
