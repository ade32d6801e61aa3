"""Telling that two sums over vectors are equal, by what one arm gives to them.

The summand is a product of weights, one for each arm, times a function of some totals over the
arms. So the sum depends only on the weight with which an arm gives each value to the totals.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, collected
from combexact.algebra.smtlib import is_integer, is_total
from combexact.errors import Rejected
from combexact.kernel.theorems.outline import factors_of, outline
from combexact.syntax.building import (
    ONE,
    ZERO,
    Span,
    all_equal,
    all_of,
    equal,
    filled,
    number,
    summed,
    times,
    total,
    within,
)
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Bracket,
    Call,
    Div,
    Fold,
    Name,
    Neg,
    Node,
    Pow,
    VectorSum,
    free_names,
    has_vectors,
    is_condition,
    map_children,
    substitute,
    walk,
)

_ARM = Name("#arm")
# For each index of one sum, the number of an index of the other, with a minus for its negative.
Image = Sequence[int]


@dataclass
class OverArms:
    """The sum over the `outer` indices, and over `each` on every arm, of the weights times `rest`.

    An arm's weight is `top` over `bottom`, times a binomial for each two of `binomials`. `rest`
    has names for the `totals`.
    """

    known: Hypotheses
    count: Node = ZERO
    outer: list[Span] = field(default_factory=list)
    each: dict[str, Span] = field(default_factory=dict)
    top: Node = ONE
    bottom: Node = ONE
    binomials: list[Node] = field(default_factory=list)
    totals: dict[str, Node] = field(default_factory=dict)
    rest: Node = ONE
    # The terms of the sums over the arms, as they are written.
    sums: dict[str, Node] = field(default_factory=dict)

    @property
    def arm(self) -> Hypotheses:
        return self.known.given(within([*self.outer, Span(_ARM.name, ONE, self.count)]))

    @property
    def inside(self) -> Node:
        return within(self.each.values())

    @property
    def profile(self) -> list[Node]:
        """All that an arm gives, but for `top`."""
        return [*(self.totals[x] for x in sorted(self.totals)), self.bottom, *self.binomials]

    def renamed(self, node: Node, image: Image) -> Node:
        names = [Name(x.name) for x in self.each.values()]
        values = (names[n - 1] if n > 0 else Neg(names[-n - 1]) for n in image)
        return substitute(node, {x.name: value for x, value in zip(names, values, strict=True)})

    def take(self, node: Node) -> None:
        """A factor, in which no index hides another name."""
        for x, power in factors_of(node, 1):
            if power > 0 and isinstance(x, Fold | VectorSum) and has_vectors(x):
                self._take_sum(x)
            elif isinstance(x, Fold) and x.kind == "Product" and (term := self._term_of(x)):
                self._weigh(term, power)
            elif isinstance(x, Pow) and power > 0 and (bracket := self._counted(x)):
                self._weigh(filled("1 + (c - 1)*x", c=x.base, x=bracket), power)
            elif power > 0 and (first := self._entries(x, ONE)) != x:
                self.known.require(filled("p >= 1", p=self.count), "there may be no first arm")
                self._weigh(filled("1 + [j == 1]*(x - 1)", j=_ARM, x=first), power)
            else:
                named = self._with_totals(self._with_sums(x))
                self.rest = times(self.rest, named if power > 0 else Div(ONE, named))

    def _take_sum(self, node: Fold | VectorSum) -> None:
        if isinstance(node, Fold):
            if node.kind != "Sum" or self.each:
                raise Rejected(f"{node.index} must be the index of a sum around the vectors")
            self.outer.append(Span(f"#outer {len(self.outer)}", node.low, node.high))
            self.take(substitute(node.term, {node.index: Name(self.outer[-1].name)}))
            return
        self.count = self.count if self.each else node.last
        if node.vector in self.each or not self._is_over_arms(node.first, node.last):
            raise Rejected("each vector needs a name of its own, and an entry for each arm")
        limits = [self._on_arm(x, node.index) for x in (node.low, node.high)]
        self.each[node.vector] = Span(f"#entry {len(self.each)}", *limits)
        self.take(node.term)

    def _is_over_arms(self, first: Node, last: Node) -> bool:
        return self.known.shows(all_equal((first, last), (ONE, self.count)))

    def _term_of(self, fold: Fold) -> Node | None:
        """On one arm, if the fold goes over the arms."""
        is_over_arms = self.each and self._is_over_arms(fold.low, fold.high)
        return self._on_arm(fold.term, fold.index) if is_over_arms else None

    def _counted(self, power: Pow) -> Node | None:
        """The bracket on one arm, if the exponent counts some arms."""
        match power.exponent:
            case Fold("Sum", Bracket()) as fold if is_integer(power.base):
                return self._term_of(fold)
        return None

    def _on_arm(self, node: Node, index: str) -> Node:
        return self._entries(substitute(node, {index: _ARM}), _ARM)

    def _entries(self, node: Node, position: Node) -> Node:
        """An entry at another position stays, and z3 is never asked about such a formula."""
        if isinstance(node, Call) and node.name in self.each and node.arguments == (position,):
            return Name(self.each[node.name].name)
        return map_children(node, lambda part: self._entries(part, position))

    def _weigh(self, node: Node, power: int) -> None:
        for x, sign in factors_of(node, power):
            if sign < 0:
                self.bottom = times(self.bottom, x)
            elif isinstance(x, Call) and x.name == "C":
                self.binomials += x.arguments
            else:
                self.top = times(self.top, x)

    def _with_sums(self, node: Node) -> Node:
        if not isinstance(node, Fold):
            return map_children(node, self._with_sums)
        if node.kind == "Product" or not (term := self._term_of(node)):
            raise Rejected(f"{to_text(node)} is no total over the arms")
        if node.kind != "Sum":
            return self._total(node.kind, term)
        self.sums[name := f"#sum {len(self.sums)}"] = term
        return Name(name)

    def _with_totals(self, node: Node) -> Node:
        """Each linear form in the sums is one total, which is named after the constant term."""
        names = sorted(free_names(node) & self.sums.keys())
        if names and is_total(node) and not is_condition(node):
            rest, terms = collected(node), []
            for name in names:
                slope, rest = rest.apart(Name(name))
                terms.append(times(slope.node, self.sums[name]))
            if (rest.names | free_names(total(terms))).isdisjoint(names):
                term = collected(total(terms)).node
                start = collect("a + p*x", a=rest.node, p=self.count, x=(idle := self._idle(term)))
                label = sorted(
                    to_text(times(number(c), *x)) for x, c in collected(start).terms.items()
                )
                return total([start, self._total(str(label), collect("x - y", x=term, y=idle))])
        return map_children(node, self._with_totals)

    def _idle(self, term: Node) -> Node:
        """Its plain value at 0. Taking that out makes a total independent of how it is written."""
        value = self.known.settled(substitute(term, {x.name: ZERO for x in self.each.values()}))
        is_plain = is_integer(value) and all(isinstance(x, Name) for x in collected(value).atoms)
        return value if is_plain and _ARM.name not in free_names(value) else ZERO

    def _total(self, label: str, term: Node) -> Name:
        name = f"#total {label}"
        while collected(self.totals.setdefault(name, term)) != collected(term):
            name += "'"
        self.sums[f"#sum {len(self.sums)}"] = term
        return Name(name)

    def check(self) -> None:
        """What an arm gives has a value, and `rest` divides by no total that may be 0."""
        limits = [x for span in self.each.values() for x in span[1:]]
        arm, wholes = self.arm.given(self.inside), [*self.sums.values(), *self.binomials, self.top]
        names = free_names(total([*limits, *wholes, self.bottom]))
        if "eps" in names or not (names | free_names(self.rest)).isdisjoint(self.each):
            raise Rejected("the arms of a sum over vectors may not be independent")
        self.arm.require_whole(limits)
        arm.require_whole(wholes)
        arm.require(filled("x > 0", x=self.bottom), "the weight of an arm may have no value")
        for node in walk(self.rest):
            if isinstance(node, Div) and (used := free_names(node.denominator) & {*self.totals}):
                for name in sorted(used):
                    arm.require(filled("x >= 0", x=self.totals[name]), "a total may be negative")
                signs = (filled("x >= 0", x=Name(x)) for x in sorted(used))
                positive = filled("x > 0", x=node.denominator)
                self.known.given(*signs).require(positive, "a sum may divide by 0")


def over_arms(known: Hypotheses, node: Node) -> OverArms:
    form = OverArms(known)
    form.take(node)
    form.check()
    return form


def require_alike(stated: OverArms, law: OverArms) -> None:
    """They differ only in what one arm gives."""

    def shape(x: OverArms) -> object:
        return outline(summed(x.rest, x.outer)), sorted(x.totals), len(x.each), len(x.binomials)

    if not law.each or shape(stated) != shape(law):
        raise Rejected("the formula is not a sum of the law's terms over vectors")
    law.known.require(equal(stated.count, law.count), "the formula may have other arms")


def require_fit(stated: OverArms, law: OverArms, image: Image) -> None:
    """Under this change of its indices, each term of the formula is a multiple of the law's."""
    if sorted(map(abs, image)) != [*range(1, len(law.each) + 1)]:
        raise Rejected("an image must have each index once")
    inside, top, *profile = (
        stated.renamed(x, image) for x in (stated.inside, stated.top, *stated.profile)
    )
    same = all_of([law.inside, all_equal(profile, law.profile)])
    law.arm.given(inside, filled("x != 0", x=top)).require(same, "an arm may give other totals")


def require_equal(stated: OverArms, law: OverArms, images: Sequence[Image]) -> None:
    """Each image is the formula's sum in another order, and their mean is the law's, termwise."""
    require_alike(stated, law)
    for image in images:
        require_fit(stated, law, image)
    tops = (stated.renamed(times(Bracket(stated.inside), stated.top), x) for x in images)
    same = filled("n >= 1 and x == n*y", x=total(tops), n=len(images), y=law.top)
    law.arm.given(law.inside).require(same, "an arm may have other weights")
