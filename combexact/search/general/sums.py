"""Reading a normal form: its sums, and how to write it as one."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from operator import and_

from combexact.algebra.polynomials import Monomial, Polynomial
from combexact.kernel.general.definitions import ALGORITHM, INTEGER, OBJECT, OUTCOME
from combexact.kernel.general.normal import formula_of, is_size, length, normal, normalized
from combexact.kernel.general.rules import Goal
from combexact.kernel.general.world import World
from combexact.kernel.identities.proposition import oriented
from combexact.syntax.building import ONE, filled, fresh, number, times, total
from combexact.syntax.tree import Div, Fold, Name, Node, children, spelled_names, substitute

_LETTERS = {ALGORITHM: "abc", OBJECT: "xyz", OUTCOME: "X", INTEGER: "jts"}


def difference(comparison: Node) -> tuple[Polynomial, str]:
    """The larger side less the smaller, and its relation to 0."""
    large, relation, small = oriented(comparison)
    return normal(filled("a - b", a=large, b=small)), relation


def sort_of(fold: Fold, world: World) -> str:
    return next((sort for sort in world.sizes if world.is_over(sort, fold)), INTEGER)


def is_sum(node: Node, world: World, sort: str = "") -> bool:
    is_one = isinstance(node, Fold) and node.kind == "Sum"
    return isinstance(node, Fold) and is_one and sort in ("", sort_of(node, world))


def new_variable(sort: str, goal: Goal, *nodes: Node) -> str:
    taken = {*dict(goal.variables)}.union(*(spelled_names(x) - {"X"} for x in nodes))
    return fresh(_LETTERS[sort], taken)


def variables_of(goal: Goal, sort: str) -> list[Node]:
    """The latest first."""
    return [Name(name) for name, own in reversed(goal.variables) if own == sort]


def at(fold: Fold, value: Node) -> Node:
    return normalized(substitute(fold.term, {fold.index: value}))


def outside_folds(node: Node) -> Iterator[Node]:
    """The node and its parts, but for the terms of its folds."""
    yield node
    for part in children(node)[isinstance(node, Fold) :]:
        yield from outside_folds(part)


def factors(node: Node) -> Monomial:
    """Those of the term of a sum in normal form."""
    return next(iter(normal(node).terms), ())


def _opened(atoms: Monomial, like: Fold, index: Name) -> Node | None:
    """The term at `index`, if the product has a sum with these limits, perhaps within others."""
    sums = [(n, x) for n, x in enumerate(atoms) if isinstance(x, Fold) and x.kind == "Sum"]
    for n, fold in sums:
        if (fold.low, fold.high) == (like.low, like.high):
            return times(*atoms[:n], at(fold, index), *atoms[n + 1 :])
    for n, fold in sums:
        if inner := _opened(factors(fold.term), like, index):
            return times(*atoms[:n], replace(fold, term=inner), *atoms[n + 1 :])
    return None


def sums_in(polynomial: Polynomial) -> Iterator[Fold]:
    """Its sums that are factors, and those that are factors of their terms."""
    waiting = [*polynomial.atoms]
    while waiting:
        if isinstance(atom := waiting.pop(0), Fold) and atom.kind == "Sum":
            yield atom
            waiting += factors(atom.term)


def as_one_sum(polynomial: Polynomial, like: Fold, goal: Goal) -> tuple[Node, Fold] | None:
    """A scale, and a sum with these limits. The members of a sort share a constant."""
    sort = sort_of(like, goal.world)
    index, terms = Name(new_variable(sort, goal, formula_of(polynomial))), []
    for atoms, c in polynomial.terms.items():
        if not (term := _opened(atoms, like, index)) and not is_size(length(like)):
            return None
        terms.append(times(number(c), term or Div(times(*atoms), length(like))))
    whole = normal(total(terms))
    shared = _common_sizes(whole.terms)
    term = normalized(times(formula_of(whole), *(Div(ONE, x) for x in shared)))
    return times(*shared), replace(like, term=term, index=index.name)


def _common_sizes(monomials: Iterable[Monomial]) -> list[Node]:
    counts = [Counter(filter(is_size, atoms)) for atoms in monomials]
    return [*reduce(and_, counts).elements()] if counts else []


def object_term(polynomial: Polynomial, index: Name, goal: Goal) -> Node | None:
    """What a combination of sums over the objects adds up. A lone 1 is the object at hand."""
    terms = []
    for atoms, c in polynomial.terms.items():
        match atoms:
            case (Name("L"),):
                term: Node = ONE
            case (Fold() as fold,) if is_sum(fold, goal.world, OBJECT):
                term = at(fold, index)
            case () if objects := variables_of(goal, OBJECT):
                term = filled("[x == y]", x=index, y=objects[0])
            case _:
                return None
        terms.append(times(number(c), term))
    return normalized(total(terms))
