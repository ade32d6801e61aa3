"""A relation about one split of a family, decided from the cell that the split lies in.

The choice, and the number of train objects in each set, become unknown integers. The cell says what
is known of them, and z3 does the rest.
"""

from collections.abc import Iterator
from contextlib import suppress

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect
from combexact.algebra.smtlib import is_arithmetic
from combexact.errors import Rejected
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.choice import region
from combexact.kernel.theorems.counting import Count
from combexact.kernel.theorems.instance import Instance
from combexact.kernel.theorems.outline import outline
from combexact.kernel.theorems.reasons import ObjectRange
from combexact.syntax.building import (
    ONE,
    ZERO,
    all_equal,
    all_of,
    any_of,
    equal,
    filled,
    times,
    total,
    within,
)
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Fold,
    Name,
    Node,
    conjuncts,
    free_names,
    map_children,
    substitute,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import Statement

_X, _XBAR = Name("X"), Name("Xbar")
_MU = Call("mu", (_X,))
_SETS = ("all_objects", "only", "objects", "spaced", "union", "common")
_NUMBERS = ("mu", "chosen", "ties", "n", "errors", "size", "within", "member", "algorithms")
# The chosen algorithm, its errors, and its train errors on the objects that the cell places.
_CHOSEN = _ALGORITHM, _ERRORS, _SCORE = Name("##a"), Name("##n"), Name("##s")


def is_about_one_split(statement: Statement) -> bool:
    """Whether it has only words that this rule knows."""
    names = {*statement.quantities}
    is_family = isinstance(statement.family, FamilyDefinition) and not statement.subsets
    is_known = names <= {"X", "Xbar", *_SETS, *_NUMBERS} and not statement.uses_eps
    return is_family and is_known and not names.isdisjoint(["X", "Xbar"])


def check_on_a_split(instance: Instance, law: Law) -> Count:
    """If this returns, the relation is defined and true on each split."""
    if not (is_about_one_split(instance.statement) and isinstance(law, Count)):
        raise Rejected("the relation is not about one split of a family")
    split = _Split(instance, law)
    for hypothesis in conjuncts(*map(instance.filled, instance.statement.stated)):
        with suppress(Rejected):
            if is_arithmetic(number := split.valued(hypothesis)):
                split.assume(number)
    for relation in conjuncts(instance.relation):
        valued = split.valued(relation)
        if not split.is_number_of_ties(valued):
            split.known.require(valued, f"{to_text(relation)} may fail on a split")
    return law


class _Split:
    """What is `known` of any one split, with an algorithm that the method may choose on it."""

    def __init__(self, instance: Instance, law: Count) -> None:
        self.law, self.ours = law, {*instance.statement.quantities}
        self.cells, self.marks = law.choice.cells, law.choice.marks
        self.is_indexed, events = law.choice.setting.is_indexed, law.choice.argument.events
        own = [*self.cells.spans, *(span for event in events for span in event.each)]
        self._hidden: dict[str, Node] = {span.name: Name(f"#{span.name}") for span in own}
        self._counts: dict[tuple[int, Node, Node], Node] = {}
        cases = []
        for event in events:
            values = [*(event.algorithm[:1] if self.is_indexed else ()), event.errors]
            chosen = all_equal(_CHOSEN[-len(values) - 1 :], [*values, event.train_errors])
            cases.append(all_of([region(event), within(event.each), chosen]))
        seen = total(block.size for block in self.cells.blocks)
        fits = filled("s <= l and n - s <= L - l", s=self.cells.train, n=seen)
        self.known: Hypotheses = instance.known
        self.assume(self.hidden(all_of([self.cells.is_cell, fits, any_of(cases)])))

    def assume(self, condition: Node) -> None:
        self.known = self.known.given(condition)

    def hidden(self, node: Node) -> Node:
        """A formula of the law, with names that the claim cannot have."""
        return substitute(node, self._hidden)

    def valued(self, node: Node) -> Node:
        """In integers alone."""
        if self.ours.isdisjoint(free_names(node)):
            return node
        if isinstance(node, Fold):
            return self._run(node)
        if not (isinstance(node, Name | Call) and node.name in self.ours):
            return map_children(node, self.valued)
        match node:
            case Call("mu", (Name("X"),)) if self._has(_X):
                return _ALGORITHM
            case Call("chosen", (a, Name("X"))) if self._has(_X):
                return Bracket(equal(_ALGORITHM, self._algorithm(a)))
            case Call("ties", (Name("X"),)) if self._has(_X):
                return self._ties
            case Call("n", (a,)):
                return self._errors(a)
            case Call("errors", (a, Name("all_objects") as every)) if self._has(every):
                return self._errors(a)
            case Call("errors", (a, side)):
                return self._on(side, self._errors(a), self._train_errors(a))
            case Call("size", (Call("common", sets),)) if "common" in self.ours:
                objects, side = sorted(sets, key=lambda x: x in (_X, _XBAR))
                return self._on(side, *self._in_train(objects))
            case Call("within", (Call("union", (one, other)), side)) if "union" in self.ours:
                return times(*(self.valued(Call("within", (x, side))) for x in (one, other)))
            case Call("within" | "member" as name, (objects, side)):
                many, train = (self._in_train if name == "within" else self._one)(objects)
                return Bracket(equal(self._on(side, many, train), many))
        raise Rejected(f"the cell says nothing of {to_text(node)}")

    def _has(self, node: Node) -> bool:
        return free_names(node) <= self.ours

    def _on(self, side: Node, many: Node, train: Node) -> Node:
        """How many of some objects are on that side of the split."""
        if side not in (_X, _XBAR) or not self._has(side):
            raise Rejected(f"{to_text(side)} is no side of the split")
        return train if side == _X else filled("n - s", n=many, s=train)

    @property
    def _ties(self) -> Node:
        argument = self.law.choice.argument
        if not argument.shared:
            raise Rejected("the law does not list the algorithms that tie")
        return self.hidden(argument.ties or self.law.counted_ties)

    def is_number_of_ties(self, relation: Node) -> bool:
        """Whether it only repeats the law's own formula, which may be beyond z3."""
        if not (isinstance(relation, Compare) and relation.operators == ("==",)):
            return False
        sides = {*map(outline, relation.operands)}
        return self.law.choice.argument.shared and sides == {outline(self._ties)}

    def _algorithm(self, node: Node) -> Node:
        a = self.valued(node)
        if not self.is_indexed:
            raise Rejected("the family's algorithms have no index")
        self.known.require_whole([a])
        inside = substitute(self.marks.is_algorithm, {"a": a})
        self.known.require(inside, f"{to_text(node)} may name no algorithm")
        return a

    def _errors(self, a: Node) -> Node:
        if a == _MU and self._has(a):
            return _ERRORS
        return substitute(self.marks.errors, {"a": self._algorithm(a)})

    def _train_errors(self, a: Node) -> Node:
        parts = [*enumerate(self.marks.parts)]
        wrong = total(self._count(n, ZERO, part.size) for n, part in parts if part.wrong)
        if a == _MU and self._has(a):
            seen = total(block.train for block in self.cells.blocks if block.part.wrong)
            return filled("s + w - x", s=_SCORE, w=wrong, x=self.hidden(seen))
        at, marked = {"a": self._algorithm(a)}, []
        for n, part in parts:
            first, stop = substitute(part.first, at), substitute(part.stop, at)
            train = self._count(n, first, collect("b - a", a=first, b=stop))
            marked.append(filled("-s", s=train) if part.wrong else train)
        return total([wrong, *marked])

    def _one(self, x: Node) -> tuple[Node, Node]:
        return self._in_a_part([self.valued(x)] * 2, None)

    def _in_train(self, objects: Node) -> tuple[Node, Node]:
        """How many objects a set has, and how many of them are in train."""
        if not (isinstance(objects, Call) and objects.name in self.ours):
            return self._one(objects)
        match objects.name, [*map(self.valued, objects.arguments)]:
            case "only", [x]:
                return self._in_a_part([x, x], None)
            case "objects", ends:
                return self._in_a_part(ends, ONE)
            case "spaced", [first, second, last]:
                return self._in_a_part([first, last], collect("b - a", a=first, b=second))
        raise Rejected(f"the cell says nothing of {to_text(objects)}")

    def _in_a_part(self, ends: list[Node], step: Node | None) -> tuple[Node, Node]:
        """The same for the objects from one end to the other. A lone one has no step."""
        self.known.require_whole(ends)
        for n, part in enumerate(self.marks.parts):
            for first, last in _ways(part, ends, step):
                place = _steps(part.start, first, part.step)
                many = filled("max(0, t + 1)", t=_steps(first, last, part.step))
                fits = filled("0 <= t <= n - e", t=place, n=part.size, e=many)
                inside = all_of([equal(first, part.object_at(place)), fits])
                if self.known.shows(any_of([equal(many, ZERO), inside])):
                    return many, self._count(n, place, many)
        raise Rejected("a set of objects may not lie within one part of the family")

    def _count(self, part: int, first: Node, many: Node) -> Node:
        """How many of `many` places of the part, from `first` on, hold a train object."""
        blocks = [block for block in self.cells.blocks if block.statistic.part == part]
        seen = [[*map(self.hidden, (x.first, x.size, x.train))] for x in blocks]
        known = [(*key[1:], x) for key, x in self._counts.items() if key[0] == part]
        for *places, train in (*seen, *known):
            if self.known.shows(all_equal(places, (first, many))):
                return train
        least, most = [], []
        for start, size, train in seen:
            shared = filled(
                "max(0, min(a + e, b + n) - max(a, b))", a=first, e=many, b=start, n=size
            )
            least.append(filled("max(0, e - (n - s))", e=shared, n=size, s=train))
            most.append(filled("-max(0, e - s)", e=shared, s=train))
        count = self._counts[part, first, many] = Name(f"##{len(self._counts)}")
        self.assume(Compare((total(least), count, total([many, *most])), ("<=", "<=")))
        self.assume(filled("x >= 0", x=count))
        return count

    def _run(self, fold: Fold) -> Node:
        """A sum from 1 whose terms are 1 up to a statistic, and then 0, is that statistic."""
        j, high, before = Name("##j"), self.valued(fold.high), (self.known, {**self._counts})
        if fold.kind != "Sum" or fold.low != ONE or j.name in free_names(fold.term):
            raise Rejected(f"the cell says nothing of {to_text(fold)}")
        self.known.require_whole([high])
        self.assume(filled("1 <= j <= n", j=j, n=high))
        try:
            term, inside = self.valued(substitute(fold.term, {fold.index: j})), self.known
        finally:
            self.known, self._counts = before
        for x in (self._hidden[span.name] for span in self.cells.spans):
            is_run = inside.shows(filled("t == [j <= x]", t=term, j=j, x=x))
            if is_run and self.known.shows(filled("0 <= x <= n", x=x, n=high)):
                return x
        raise Rejected(f"the cell says nothing of {to_text(fold)}")


def _steps(start: Node, end: Node, step: int) -> Node:
    """How many whole steps lead from one to the other."""
    steps = collect("(b - a)/c", a=start, b=end, c=step)
    return steps if abs(step) == 1 else Call("floor", (steps,))


def _ways(part: ObjectRange, ends: list[Node], step: Node | None) -> Iterator[list[Node]]:
    """The ends in the order in which the part meets them."""
    if step is None or step == collect("c", c=part.step):
        yield ends
    elif step == ONE and part.step == -1:
        yield ends[::-1]
