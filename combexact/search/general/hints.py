"""The facts about sums that z3 is likely to need for a goal."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from combexact.algebra.polynomials import Monomial, Polynomial
from combexact.kernel.general.definitions import (
    ALGORITHM,
    INTEGER,
    OBJECT,
    OUTCOME,
    PRIMITIVES,
    SORT_OF_LETTER,
)
from combexact.kernel.general.normal import is_bit, is_size, is_whole, normal, normalized
from combexact.kernel.general.rules import Goal, OneTerm
from combexact.kernel.general.world import CHOICES
from combexact.search.general.sums import (
    as_one_sum,
    at,
    factors,
    is_sum,
    new_variable,
    object_term,
    outside_folds,
    sort_of,
    sums_in,
    variables_of,
)
from combexact.syntax.building import all_of, filled, times
from combexact.syntax.tree import Bracket, Call, Compare, Fold, Name, Neg, Node, free_names, walk

_MOST_REGIONS = 5


def is_closed(node: Node) -> bool:
    return not any(name.startswith("bound") for name in free_names(node))


def members_in(goal: Goal, node: Node, sort: str) -> list[Node]:
    """The algorithms, objects or outcomes that the formula names, outside any sum over them."""
    found = [*variables_of(goal, sort), *arguments_in(node, sort)]
    return [x for x in dict.fromkeys(found) if is_closed(x)]


def arguments_in(node: Node, sort: str) -> Iterator[Node]:
    for call in (x for x in walk(node) if isinstance(x, Call)):
        letters = PRIMITIVES.get(call.name, "  ")[0].strip()
        pairs = zip(call.arguments, letters, strict=False)
        yield from (x for x, letter in pairs if SORT_OF_LETTER[letter] == sort)
        yield from [call] * (call.name in CHOICES and sort == ALGORITHM)


class Hints:
    """For a thorough search they include the regions of a Venn diagram, and one more witness."""

    def __init__(self, goal: Goal, is_thorough: bool) -> None:
        self.goal, self.world, self.is_thorough = goal, goal.world, is_thorough
        self.whole = normalized(all_of([goal.formula, *goal.given]))
        self.found: list[OneTerm] = []
        self.seen: set[Node] = set()
        self.index = Name(new_variable(OBJECT, goal, self.whole))
        self.counted: list[Fold] = []

    def terms(self) -> tuple[OneTerm, ...]:
        self._visit(self.whole)
        atoms = (x for fold in self.counted for x in factors(at(fold, self.index)))
        varying = [*dict.fromkeys(x for x in atoms if self.index.name in free_names(x))]
        if self.is_thorough and 1 < len(varying) <= _MOST_REGIONS and all(map(is_bit, varying)):
            for region in product(*((x, filled("1 - x", x=x)) for x in varying)):
                self._both_ways(self._over_objects(times(*region)))
        return tuple(self.found)

    def _over_objects(self, term: Node) -> Fold:
        return self.world.over(OBJECT, "Sum", self.index.name, term)

    def _both_ways(self, fold: Fold, place: Node | None = None) -> None:
        for term in (fold.term, Neg(fold.term)):
            self.found.append(OneTerm(replace(fold, term=term), place))

    def _visit(self, formula: Node) -> None:
        for node in outside_folds(formula):
            if node in self.seen:
                continue
            self.seen.add(node)
            if isinstance(node, Compare):
                self._of_comparison(node)
            elif isinstance(node, Fold) and "provided" not in free_names(node):
                self._of_fold(node)

    def _of_comparison(self, node: Compare) -> None:
        for link in node.links:
            sides = normal(filled("a - b", a=link.operands[0], b=link.operands[1]))
            if Name("algorithms") in sides.atoms:
                self._of_all_algorithms(sides)
            for atoms in sides.terms:
                self._of_scaled_extreme(atoms)
            counts = [x for x in sides.terms if len(x) == 1 and is_sum(x[0], self.world, OBJECT)]
            unusual = [x for x in counts if not self._is_usual(x[0])]
            for some in [counts, unusual][: bool(unusual) + (unusual != counts)]:
                added = Polynomial({x: sides.terms[x] for x in some})
                if unusual and some[1:] and (term := object_term(added, self.index, self.goal)):
                    self._both_ways(self._over_objects(term))

    def _of_scaled_extreme(self, atoms: Monomial) -> None:
        """z3 cannot multiply a bound on an extreme by a size."""
        sizes = [*filter(is_size, atoms)]
        match [x for x in atoms if x not in sizes]:
            case [Fold("Min" | "Max") as fold] if sizes and "provided" not in free_names(fold):
                places = members_in(self.goal, self.whole, sort_of(fold, self.world))
                self.found += [OneTerm(fold, place, times(*sizes)) for place in places]

    def _of_all_algorithms(self, sides: Polynomial) -> None:
        """As many as there are algorithms may mean each of them."""
        for like in (x for x in sums_in(sides) if is_sum(x, self.world, ALGORITHM)):
            if found := as_one_sum(sides, like, self.goal):
                for place in members_in(self.goal, self.whole, ALGORITHM):
                    self._both_ways(found[1], place)

    def _is_usual(self, fold: Node) -> bool:
        """Whether it counts an algorithm's errors, of which the axioms speak."""
        names = (
            [getattr(x, "name", "") for x in factors(fold.term)] if isinstance(fold, Fold) else []
        )
        return names in (["error"], ["error", "train"])

    def _of_fold(self, fold: Fold) -> None:
        sort = sort_of(fold, self.world)
        places = self.places(fold)
        if fold.kind == "Sum":
            self.counted += [fold] * (sort == OBJECT)
            if self._is_usual(fold):
                return
            self._both_ways(fold)
            for place in places:
                self._both_ways(fold, place)
            if self.is_thorough and sort == OBJECT:
                y = new_variable(OBJECT, self.goal, fold, self.index)
                self.found.append(
                    OneTerm(replace(fold, term=Neg(fold.term)), Name(y), each={y: OBJECT})
                )
            self._nested(fold, {})
        elif sort == INTEGER and fold.kind != "Product" and not is_bit(fold):
            self.found += [OneTerm(fold, place) for place in places]
        for place in places:
            self._visit(at(fold, place))

    def _nested(self, fold: Fold, each: dict[str, str]) -> None:
        """The signs of the sums that are factors of its terms."""
        sort = sort_of(fold, self.world)
        index = new_variable(sort, self.goal, fold, *map(Name, each))
        for inner in factors(at(fold, Name(index))):
            if isinstance(inner, Fold) and inner.kind == "Sum" and not self._is_usual(inner):
                self.found.append(OneTerm(inner, each={**each, index: sort}))
                self._nested(inner, {**each, index: sort})

    def places(self, fold: Fold) -> list[Node]:
        """Values of the index whose terms may matter."""
        found, sort = [*self._solutions(fold)], sort_of(fold, self.world)
        algorithms = members_in(self.goal, self.whole, ALGORITHM)
        if sort == ALGORITHM:
            if self.is_thorough:
                algorithms += [
                    normalized(
                        self.world.unfolded(filled("choice_pessimistic(all_algorithms, w)", w=w))
                    )
                    for w in variables_of(self.goal, OUTCOME)
                ]
            twins = [Call("twin", (a,)) for a in algorithms] * ("twin" in free_names(fold))
            found += twins or algorithms
        elif sort == OUTCOME:
            found += variables_of(self.goal, OUTCOME)
        elif sort == INTEGER:
            found += variables_of(self.goal, INTEGER)
            found += [fold.high] * ("digit" in free_names(fold))
            parts = (x for x in walk(fold.high) if isinstance(x, Call) and x.name == "parts")
            found += [Call("part", (a, *x.arguments)) for x in parts for a in algorithms]
            found += [
                normalized(self.world.unfolded(Call("n", (a,))))
                for a in algorithms
                if fold.kind != "Sum"
                or any(is_sum(x, self.world, ALGORITHM) for x in factors(fold.term))
            ]
        return [*dict.fromkeys(found)]

    def _solutions(self, fold: Fold) -> Iterator[Node]:
        """The value that a factor such as [j == s] gives the index."""
        for atom in factors(fold.term):
            match atom:
                case Bracket(Compare((left, right), ("==",))):
                    for one, other in ((left, right), (right, left)):
                        if one == Name(fold.index) and is_closed(other) and is_whole(other):
                            yield other
