"""A family in integer arithmetic: an algorithm is a few integers, and marks some of each part."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, collected, whole_value
from combexact.algebra.smtlib import BITS, ENTRY, is_arithmetic
from combexact.errors import Rejected
from combexact.kernel.theorems.folds import LONGEST, unshadowed, written_out
from combexact.kernel.theorems.reasons import ObjectRange, Segment
from combexact.syntax.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Span,
    all_of,
    any_of,
    equal,
    filled,
    fresh,
    how_many,
    number,
    total,
    within,
)
from combexact.syntax.spelling import canonical
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Fold,
    Name,
    Neg,
    Node,
    Not,
    free_names,
    map_children,
    substitute,
    walk,
)
from combexact.theory.family import FamilyDefinition, VectorAlgorithms, VectorShape

OBJECT, PLACE = Name("#object"), Name("#place")


@dataclass(frozen=True)
class Setting:
    """A family under hypotheses on L and its parameters, of which some are `fixed` to formulas."""

    definition: FamilyDefinition
    fixed: tuple[tuple[str, Node], ...] = ()
    hypotheses: tuple[Node, ...] = ()

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """Those that vary, L first."""
        return tuple(name for name in self.declared if name not in dict(self.fixed))

    @property
    def declared(self) -> tuple[str, ...]:
        return ("L", *self.definition.parameters, *self.definition.defaults)

    @cached_property
    def known(self) -> Hypotheses:
        """Leaving out a hypothesis that z3 cannot take only makes a theorem say more."""
        signs = [filled("x >= 0", x=Name(x)) for x in self.declared[1:]]
        given = (filled("1 <= l < L"), *signs, *self.definition.given, *self.hypotheses)
        premises = map(self.at, given)
        return Hypotheses(tuple(filter(is_arithmetic, premises)))

    def at(self, node: Node) -> Node:
        """The node with the fixed values in it, and with its short sums written out."""
        return written_out(self.with_values(node))

    def with_values(self, node: Node) -> Node:
        for name, value in self.fixed:
            node = substitute(node, {name: value})
        return node

    @cached_property
    def shapes(self) -> Mapping[str, VectorShape]:
        declared = self.definition.algorithms
        return declared.vectors if isinstance(declared, VectorAlgorithms) else {}

    @property
    def is_indexed(self) -> bool:
        """Whether the algorithm `a` is the column `a`."""
        return not (self.shapes or self.definition.where)

    @cached_property
    def entries(self) -> dict[str, tuple[str, ...]]:
        """A name for each entry of the vectors that have a short, constant length."""
        names, taken = {}, {"l", "k", "eps", *self.declared}
        for vector, shape in self.shapes.items():
            length = whole_value(self.at(shape.length))
            if length is not None and 0 <= length <= LONGEST:
                names[vector] = tuple(
                    fresh([canonical(f"{vector}{j + 1}")], taken) for j in range(length)
                )
                taken |= {*names[vector]}
                if len({*names[vector]}) < length:
                    raise Rejected(f"the entries of {vector} need names that no parameter has")
        return names

    @property
    def bits(self) -> dict[str, Node]:
        """The other vectors, with their lengths."""
        return {v: self.at(x.length) for v, x in self.shapes.items() if v not in self.entries}

    @property
    def scalars(self) -> tuple[str, ...]:
        return sum(self.entries.values(), ()) if self.shapes else ("a",)

    def reading(self, node: Node) -> Node:
        """A formula of the definition, with its vectors' entries as z3 takes them."""

        def read(part: Node) -> Node:
            part = map_children(part, read)
            if isinstance(part, Call) and part.name in self.bits:
                return Call(part.name + BITS, (*part.arguments, self.bits[part.name]))
            if isinstance(part, Call) and part.name in self.entries:
                names = [*map(Name, self.entries[part.name])]
                j = whole_value(part.arguments[0]) or 0
                inside = 1 <= j <= len(names)
                return names[j - 1] if inside else Call(ENTRY, (*part.arguments, *names))
            return part

        return read(unshadowed(substitute(self.at(node), {"i": OBJECT}), self.scalars))


@dataclass(frozen=True)
class Marks:
    """The family by its parts. The `variables` give an algorithm, up to the order of its bits."""

    setting: Setting
    parts: tuple[ObjectRange, ...]

    @cached_property
    def variables(self) -> tuple[str, ...]:
        return (*self.setting.scalars, *(segment.ones for _, segment in self._segments()))

    @cached_property
    def is_algorithm(self) -> Node:
        where = self.setting.definition.where
        return all_of([self._is_candidate, self._counted(where) if where else TRUE])

    @cached_property
    def order(self) -> tuple[Node, ...]:
        """Of two algorithms, the one for which this is less comes first in the family."""
        names = [*map(Name, self.variables)]
        if not self.setting.shapes:
            return tuple(names)
        return (self._layer,) if self.setting.bits else (self._layer, *map(Neg, names))

    @cached_property
    def errors(self) -> Node:
        sizes = (
            filled("n - e" if part.wrong else "e", n=part.size, e=marked(part))
            for part in self.parts
        )
        return collected(total(sizes)).node

    def error_at(self, i: Node) -> Node:
        return substitute(self._counted(self.setting.definition.error), {OBJECT.name: i})

    def check(self) -> None:
        """The parts share no object, and the marks say just what the definition says."""
        known = self.setting.known
        for part in self.parts:
            if not part.step:
                raise Rejected("the objects of a part are not apart")
            known.require_whole([part.start, part.size])
            known.require(filled("n >= 0", n=part.size), "a part may have a negative size")
            inside = filled("0 <= i < L", i=part.object_at(PLACE))
            _places(known, part).require(self.setting.at(inside), "a part may leave the sample")
        objects = known.given(self.setting.at(filled("0 <= i < L", i=OBJECT)))
        members = [_holds(part.start, part.step, part.size, OBJECT) for part in self.parts]
        objects.require(filled("n <= 1", n=how_many(members)), "two parts may share an object")
        self._check_vectors()
        elsewhere = objects.given(self.is_algorithm, Not(any_of(members)))
        elsewhere.require(Not(self.error_at(OBJECT)), "an algorithm may err outside the parts")
        for part in self.parts:
            self.check_marks(part)

    def check_marks(self, part: ObjectRange) -> None:
        algorithms = self.setting.known.given(self.is_algorithm)
        algorithms.require_whole([part.first, part.stop])
        ordered = filled("0 <= a <= b <= n", a=part.first, b=part.stop, n=part.size)
        algorithms.require(ordered, "an algorithm may mark places outside a part")
        mark = filled("a <= t < b", a=part.first, t=PLACE, b=part.stop)
        if part.segment:
            mark = equal(self._bit(part.segment), ONE)
        errs = Bracket(self.error_at(part.object_at(PLACE)))
        same = equal(errs, Bracket(Not(mark) if part.wrong else mark))
        _places(algorithms, part).require(same, "the marks on a part may not be the errors")

    def _check_vectors(self) -> None:
        """Each bit belongs to one object, so every choice of marks occurs, and occurs once."""
        setting, known = self.setting, self.setting.known
        if len({*self.variables, *setting.declared}) < len(self.variables + setting.declared):
            raise Rejected("the ones of a segment need a name of their own")
        limits = (x for span in self.limits for x in span[1:])
        known.require_whole([*self.layers, *limits, *setting.bits.values()])
        for part, segment in self._segments():
            if segment.vector not in setting.bits or abs(segment.step) != 1:
                raise Rejected(f"{segment.vector} has no such segment")
            known.require_whole([segment.start])
            _places(known, part).require(filled("x >= 0", x=self._bit(segment)), "a bit is missing")
        for vector, length in setting.bits.items():
            if any(tuple(map(setting.at, x)) != (ZERO, ONE) for x in setting.shapes[vector].limits):
                raise Rejected(f"{vector} has neither a short, fixed length nor entries 0 and 1")
            known.require(filled("n >= 0", n=length), f"{vector} may have a negative length")
            owners = (_holds(s.start, s.step, p.size, PLACE) for p, s in self._segments(vector))
            entries = known.given(filled("1 <= j <= n", j=PLACE, n=length))
            entries.require(
                equal(how_many(owners), ONE), f"a bit of {vector} may not be one object's"
            )

    def _segments(self, vector: str = "") -> Iterator[tuple[ObjectRange, Segment]]:
        for part in self.parts:
            if part.segment and vector in ("", part.segment.vector):
                yield part, part.segment

    def _bit(self, segment: Segment) -> Node:
        return self.setting.reading(Call(segment.vector, (_entry(segment),)))

    @cached_property
    def limits(self) -> tuple[Span, ...]:
        """Those of each variable by itself."""
        setting, declared = self.setting, self.setting.definition.algorithms
        if not isinstance(declared, VectorAlgorithms):
            return (Span("a", ZERO, collect("n - 1", n=setting.at(declared))),)
        entries = (
            Span(name, *map(setting.at, declared.vectors[vector].limits_at(j)))
            for vector, names in setting.entries.items()
            for j, name in enumerate(names, 1)
        )
        return (*entries, *(Span(x.ones, ZERO, part.size) for part, x in self._segments()))

    @cached_property
    def layers(self) -> tuple[Node, ...]:
        declared = self.setting.definition.algorithms
        layers = declared.layers if isinstance(declared, VectorAlgorithms) else None
        return tuple(map(self.setting.at, layers or ()))

    @cached_property
    def _totals(self) -> list[Node]:
        def entries(vector: str) -> Sequence[str]:
            return self.setting.entries.get(vector) or [s.ones for _, s in self._segments(vector)]

        return [total(map(Name, entries(vector))) for vector in self.setting.shapes]

    @cached_property
    def _layer(self) -> Node:
        return self._totals[0] if self.layers else total(self._totals)

    @cached_property
    def _is_candidate(self) -> Node:
        conditions = [within(self.limits)]
        if self.layers:
            low, high = self.layers
            conditions.append(filled("a <= x <= b", x=self._layer, a=low, b=high))
            conditions += [equal(other, self._layer) for other in self._totals[1:]]
        return all_of(conditions)

    def _counted(self, node: Node) -> Node:
        """A formula of the definition in the variables. Only `error` may still read a bit."""

        def counted(part: Node) -> Node:
            part = map_children(part, counted)
            return self._over_bits(part) if isinstance(part, Fold) else part

        layer = {"layer": self._layer} if self.setting.shapes else {}
        names = (*self.setting.declared, *self.variables)
        result = counted(unshadowed(substitute(self.setting.reading(node), layer), names))
        if node is not self.setting.definition.error and _bits_in(result):
            raise Rejected("`where` tells apart the entries of a vector that has no fixed length")
        return result

    def _over_bits(self, fold: Fold) -> Node:
        """A sum over a vector whose summand, on each segment, depends on the one bit alone."""
        reads, j = _bits_in(fold.term), Name(fold.index)
        shift = collected(reads[0].arguments[0]) - collected(j) if reads else None
        if fold.kind != "Sum" or not shift or free_names(shift.node) - {*self.setting.parameters}:
            raise Rejected(f"{to_text(fold)} is beyond integer arithmetic")
        vector, known, terms = reads[0].name.removesuffix(BITS), self.setting.known, []
        known.require_whole([fold.low, fold.high])
        in_range = filled("a <= j <= b", a=fold.low, j=j, b=fold.high)
        known.given(in_range).require(filled("x >= 0", x=reads[0]), "a sum may leave its vector")
        for part, segment in self._segments(vector):
            here = {fold.index: collect("j - c", j=_entry(segment), c=shift.node)}
            inside, summand = substitute(in_range, here), substitute(fold.term, here)
            places, ones = _places(known, part), Name(segment.ones)
            for bit, many in ((ZERO, filled("n - e", n=part.size, e=ones)), (ONE, ones)):
                value = _constant(places.given(equal(self._bit(segment), bit)), inside, summand)
                terms.append(filled("x*n", x=value, n=many))
        return collected(total(terms)).node


def marked(part: ObjectRange) -> Node:
    """How many objects of the part an algorithm marks."""
    return Name(part.segment.ones) if part.segment else collect("b - a", a=part.first, b=part.stop)


def _constant(known: Hypotheses, inside: Node, summand: Node) -> Node:
    """The one value of a summand that counts as 0 unless `inside` holds."""
    value = Name("#value")
    has_value = any_of(
        [all_of([inside, equal(summand, value)]), all_of([Not(inside), equal(ZERO, value)])]
    )
    guess = number((known.given(has_value).exception(FALSE) or {}).get(value.name, 0))
    known.require(substitute(has_value, {value.name: guess}), "a sum may tell the bits apart")
    return guess


def _bits_in(node: Node) -> list[Call]:
    return [x for x in walk(node) if isinstance(x, Call) and x.name.endswith(BITS)]


def _entry(segment: Segment) -> Node:
    return collect("start + step*t", start=segment.start, step=segment.step, t=PLACE)


def _places(known: Hypotheses, part: ObjectRange) -> Hypotheses:
    return known.given(filled("0 <= t < n", t=PLACE, n=part.size))


def _holds(start: Node, step: int, size: Node, x: Node) -> Node:
    """Whether x is one of the first `size` numbers from `start` on, `step` apart."""
    gone = collect("x - a" if step > 0 else "a - x", x=x, a=start)
    return filled("0 <= d < c*n and d == c*floor(d/c)", d=gone, c=abs(step), n=size)
