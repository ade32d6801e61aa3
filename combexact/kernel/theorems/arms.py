"""A family as any number of copies of one arm, which is a small family of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, collected
from combexact.algebra.rings import divided
from combexact.algebra.smtlib import is_total
from combexact.errors import Rejected
from combexact.kernel.theorems.choice import require_only
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.folds import unshadowed
from combexact.kernel.theorems.reasons import ALL, BUDGET, JOININGS, ONE_ARM, ArmLayout, Stretch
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
    number,
    total,
    within,
)
from combexact.syntax.tree import (
    Bracket,
    Call,
    Div,
    Fold,
    Logic,
    Name,
    Node,
    Not,
    VectorSum,
    free_names,
    is_condition,
    map_children,
    substitute,
)
from combexact.theory.family import FamilyDefinition, VectorAlgorithms, VectorShape

# An object's arm and its place there. An algorithm's own arm, if that is another.
ARM, PLACE, _OWN = Name("#arm"), Name("#place"), Name("#own")
_COST, _LAYER = Name("#cost"), Name("#layer")


def state_of(vector: str) -> Name:
    """The entry of a vector on the arm at hand, or with "a" the index of an algorithm there."""
    return Name(f"#state {vector}")


@dataclass(frozen=True)
class ArmedFamily:
    """An algorithm is in some state on each arm. In the state 0 it leaves the arm idle."""

    setting: Setting
    layout: ArmLayout

    @cached_property
    def stretches(self) -> tuple[Stretch, ...]:
        """Those that each arm has a share of."""
        return tuple(x for x in self.layout.objects if x.on_arms)

    @cached_property
    def size(self) -> Node:
        """Of one arm."""
        return collected(total(x.size for x in self.stretches)).node

    @cached_property
    def common(self) -> Node:
        """How many objects outside the arms every algorithm errs on."""
        wrong = (x.size for x in self.layout.objects if not x.on_arms and x.error == TRUE)
        return collected(total(wrong)).node

    @cached_property
    def arm(self) -> Setting:
        """The family of the states, on the first objects of the sample.

        Its hypotheses hold if there is an arm. The parameters that it does not use keep their names
        reserved.
        """
        sizes = [x.size for x in self.stretches]
        error = any_of(
            all_of(
                [filled("a <= i < b", a=a, b=b), substitute(x.error, {"i": collect("i - a", a=a)})]
            )
            for x, (a, b) in zip(self.stretches, pairwise(_running(sizes)), strict=True)
        )
        shapes = [(v, VectorShape(ONE, (x[1:],))) for v, x in self._limits.items()]
        algorithms: Node | VectorAlgorithms = VectorAlgorithms(None, (*shapes,))
        if not self.setting.shapes:
            algorithms = collect("n + 1", n=self._limits["a"].high)
        used = free_names(total([error, within(self._limits.values())])) - {"L"}
        given = [x for x in self.setting.known.premises if free_names(x) <= used]
        given += [*(filled("n >= 0", n=n) for n in sizes), filled("n <= L", n=self.size)]
        busy = any_of(filled("w != 0", w=Call(v, (ONE,))) for v in self.setting.shapes)
        is_busy = self.setting.shapes and self.layout.joining == ONE_ARM and not self.layout.rooted
        definition = FamilyDefinition(
            name="an arm",
            title="",
            parameters=self.setting.declared[1:],
            optional=(),
            given=tuple(given),
            algorithms=algorithms,
            error=error,
            where=busy if is_busy else None,
        )
        return Setting(definition, tuple((x, ZERO) for x in definition.parameters if x not in used))

    @cached_property
    def _limits(self) -> dict[str, Span]:
        """Of a state, for each vector or else for the index."""
        at, layout = self.setting.at, self.layout
        last = collect("n + x - 1", n=layout.states.size, x=int(layout.rooted))
        limits = {v: (*map(at, x.limits[0]),) for v, x in self.setting.shapes.items()}
        return {v: Span(state_of(v).name, *x) for v, x in (limits or {"a": (ZERO, last)}).items()}

    def check(self) -> None:
        """The layout says just what the definition says."""
        layout, known, parameters = self.layout, self.setting.known, {*self.setting.parameters}
        sizes = [layout.count, layout.budget, layout.step]
        sizes += [x.size for x in (*layout.objects, layout.states)]
        require_only(parameters, *sizes)
        require_only({*parameters, "i", *self._limits}, *(x.error for x in layout.objects))
        if layout.joining not in JOININGS or (layout.rooted and layout.joining != ONE_ARM):
            raise Rejected("arms are not joined in that way")
        known.require_whole(sizes)
        known.require(all_of(filled("n >= 0", n=n) for n in sizes), "a size may be negative")
        known.require(equal(self._starts[-1], Name("L")), "the stretches may not be the sample")
        if self.setting.shapes:
            self._check_vectors()
        else:
            self._check_indices()
        for n, stretch in enumerate(layout.objects):
            (self._check_arms if stretch.on_arms else self._check_common)(n)

    @cached_property
    def _starts(self) -> list[Node]:
        return _running([*map(self._length, self.layout.objects)])

    def _length(self, stretch: Stretch) -> Node:
        return collect("p*n", p=self.layout.count if stretch.on_arms else ONE, n=stretch.size)

    def _placed(self, stretch: Stretch, start: Node, arm: Node, place: Node) -> tuple[Node, Node]:
        """The number of this place of this arm, and what is known of the three.

        By division with a remainder, each number of the stretch is that of one arm and place.
        """
        template = "a + t*p + j - 1" if stretch.interleaved else "a + (j - 1)*n + t"
        values = {"a": start, "j": arm, "t": place, "p": self.layout.count, "n": stretch.size}
        i, end = collect(template, **values), collect("a + n", a=start, n=self._length(stretch))
        return i, filled("1 <= j <= p and 0 <= t < n and a <= i < b", i=i, b=end, **values)

    def error_on(self, n: int, own: Node = ARM) -> tuple[Hypotheses, Node]:
        """The definition at a place of stretch n, for a state. An indexed one is on arm `own`."""
        layout = self.layout
        i, inside = self._placed(layout.objects[n], self._starts[n], ARM, PLACE)
        known, values = self.setting.known.given(inside, within(self._limits.values())), {"i": i}
        if not self.setting.shapes:
            first = number(int(layout.rooted))
            place = collect("a - x", a=state_of("a"), x=first)
            values["a"], inside = self._placed(layout.states, first, own, place)
            known = known.given(inside, *[filled("c != j", c=own, j=ARM)] * (own != ARM))
        return known, self._as_states(self._error(known, values), ARM)

    def _error(self, known: Hypotheses, values: dict[str, Node]) -> Node:
        return resolved(substitute(self.setting.at(self.setting.definition.error), values), known)

    @property
    def _at_a_place(self) -> dict[str, Node]:
        return {"i": PLACE} if self.setting.shapes else {"i": PLACE, "a": state_of("a")}

    def _check_common(self, n: int) -> None:
        stated, many = self.layout.objects[n].error, self.setting.definition.algorithms
        if stated not in (TRUE, FALSE):
            raise Rejected("outside the arms, all the algorithms err or none does")
        inside = filled("a <= i < b", a=self._starts[n], i=PLACE, b=self._starts[n + 1])
        known = self.setting.known.given(inside)
        if not isinstance(many, VectorAlgorithms):
            known = known.given(filled("0 <= a < n", a=state_of("a"), n=self.setting.at(many)))
        _require_same(known, self._error(known, self._at_a_place), stated)

    def _check_arms(self, n: int) -> None:
        """A state errs as stated. An idle one errs nowhere, nor one with an index on other arms."""
        stated = self._as_states(substitute(self.layout.objects[n].error, self._at_a_place), ONE)
        _require_same(*self.error_on(n), stated)
        i, inside = self._placed(self.layout.objects[n], self._starts[n], ARM, PLACE)
        places = self.setting.known.given(inside)
        if (self.setting.shapes and self.layout.joining != ALL) or self.layout.rooted:
            idle = substitute(stated, {x.name: ZERO for x in self._limits.values()})
            _require_same(places, idle, FALSE)
        if self.setting.shapes:
            return
        if self.layout.rooted:
            _require_same(places, self._error(places, {"i": i, "a": ZERO}), FALSE)
        known, error = self.error_on(n, _OWN)
        for side in ("c < j", "c > j"):
            there = known.given(filled(side, c=_OWN, j=ARM))
            _require_same(there, resolved(error, there), FALSE)

    def _check_indices(self) -> None:
        """After the root, if there is one, each index is one state of one arm."""
        definition, layout = self.setting.definition, self.layout
        if definition.where or layout.joining != ONE_ARM or not layout.states.on_arms:
            raise Rejected("an algorithm that has an index belongs to one arm")
        assert isinstance(definition.algorithms, Node)
        many = collect("n + x", n=self._length(layout.states), x=int(layout.rooted))
        same = equal(self.setting.at(definition.algorithms), many)
        self.setting.known.require(same, "the arms may not have all the algorithms")

    def _check_vectors(self) -> None:
        """They have an entry for each arm, and `layers` and `where` say how the arms are joined."""
        setting, layout, known = self.setting, self.layout, self.setting.known
        for vector, shape in setting.shapes.items():
            if shape.by_position or len({*shape.limits}) > 1:
                raise Rejected(f"the entries of {vector} have different limits")
            length = equal(setting.at(shape.length), layout.count)
            known.require(length, f"{vector} may not have an entry for each arm")
        spans = self._limits.values()
        states = [Name(x.name) for x in spans]
        cost: Node = ZERO
        joined: Node = TRUE
        if layout.joining == BUDGET:
            cost = total(Call("abs", (x,)) for x in states)
            joined = filled("x <= n", x=_COST, n=layout.budget)
        elif layout.joining == ONE_ARM:
            cost = Bracket(any_of(filled("x != 0", x=x) for x in states))
            joined = filled("x <= 1" if layout.rooted else "x == 1", x=_COST)
        if layout.joining != ALL:
            idle = substitute(within(spans), {x.name: ZERO for x in states})
            known.require(idle, "an arm may have no idle state")
        low, high = total(x.low for x in spans), total(x.high for x in spans)
        layer = filled(
            "p*a <= x <= p*b and y >= 0", p=layout.count, a=low, b=high, x=_LAYER, y=_COST
        )
        same = equal(Bracket(self._with_costs(all_of(self._conditions()), cost)), Bracket(joined))
        known.given(layer).require(same, "the arms may be joined otherwise")

    def _conditions(self) -> Iterator[Node]:
        """What makes an algorithm of some vectors, in the definition's words."""
        setting, declared = self.setting, self.setting.definition.algorithms
        assert isinstance(declared, VectorAlgorithms)
        if declared.layers:
            if len(setting.shapes) > 1:
                raise Rejected("vectors that share their layer are not independent")
            low, high = map(setting.at, declared.layers)
            setting.known.require_whole([low, high])
            yield filled("a <= layer <= b", a=low, b=high)
        if where := setting.definition.where:
            yield unshadowed(setting.with_values(where), [*setting.declared, "layer"])

    def _with_costs(self, node: Node, cost: Node) -> Node:
        """With a name for the sum of the costs of all the arms."""
        known = self.setting.known.given(within(self._limits.values()))
        if node == Name("layer"):
            layer = total(Name(x.name) for x in self._limits.values())
            return _COST if known.shows(equal(layer, cost)) else _LAYER
        if isinstance(node, Fold) and node.kind == "Sum":
            ends = filled("a == 1 and b == p", a=node.low, b=node.high, p=self.layout.count)
            same = equal(self._as_states(node.term, Name(node.index)), cost)
            return _COST if self.setting.known.shows(ends) and known.shows(same) else node
        return map_children(node, lambda part: self._with_costs(part, cost))

    def _as_states(self, node: Node, arm: Node) -> Node:
        """An entry at another position stays, and z3 is never asked about such a formula."""
        if isinstance(node, Call) and node.name in self.setting.shapes and node.arguments == (arm,):
            return state_of(node.name)
        return map_children(node, lambda part: self._as_states(part, arm))


def resolved(node: Node, known: Hypotheses) -> Node:
    """The same formula, with the quotients and the comparisons that the hypotheses fix."""
    if isinstance(node, Logic):
        join, decisive = (all_of, FALSE) if node.operator == "and" else (any_of, TRUE)
        parts: list[Node] = []
        for operand in node.operands:
            parts += [] if decisive in parts else [resolved(operand, known)]
        node = join(parts)
    elif not isinstance(node, Fold | VectorSum):
        node = map_children(node, lambda part: resolved(part, known))
        node = collected(node).node if is_total(node) and not is_condition(node) else node
    match node:
        case Call("floor" | "ceil" as name, (Div(top, bottom),)) if is_total(total([top, bottom])):
            return _quotient(known, top, bottom, name) or node
    if is_condition(node) and node not in (TRUE, FALSE):
        return TRUE if known.shows(node) else FALSE if known.shows(Not(node)) else node
    return node


def _quotient(known: Hypotheses, top: Node, bottom: Node, rounding: str) -> Node | None:
    """One that is near the quotient of the polynomials, if it leaves a remainder in range."""
    if not collected(bottom).terms:
        return None
    guess = divided(collected(top), collected(bottom))[0]
    for q in ((guess + step).node for step in (0, -1, 1) if guess.denominator == 1):
        left = collect("a - q*b" if rounding == "floor" else "q*b - a", a=top, q=q, b=bottom)
        if known.shows(filled("0 <= x < b and q == floor(q)", x=left, b=bottom, q=q)):
            return q
    return None


def _running(sizes: Sequence[Node]) -> list[Node]:
    """Where each of some consecutive ranges starts, and where the last one stops."""
    return [collected(total(sizes[:n])).node for n in range(len(sizes) + 1)]


def _require_same(known: Hypotheses, error: Node, stated: Node) -> None:
    known.require(equal(Bracket(error), Bracket(stated)), "the arms may not be the definition")
