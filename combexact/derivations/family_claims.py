"""A family's closed form as a claim, so that it is typeset like any statement."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from combexact.catalog.claim_format import common_abbreviations, read_hypotheses
from combexact.catalog.claims import Claim, Part
from combexact.errors import InputError
from combexact.exact.rational import Exact
from combexact.formulas.abbreviations import Abbreviation
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.condensing import Simplifier, condense
from combexact.formulas.simplifying.summands import plus
from combexact.formulas.simplifying.tidy import hypotheses_of, tidied, tidy
from combexact.kernel.theorems.counting import added
from combexact.model.at_point import AtPoint
from combexact.search.closed_forms import (
    declared_law,
    law_theorem,
    lettered,
    shortest_proved,
    simplified,
    stating,
)
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.building import ONE, ZERO, filled, fresh
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Mul,
    Name,
    Neg,
    Node,
    Number,
    children,
    free_names,
    map_children,
    spelled_names,
    substitute,
    walk,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import Statement
from combexact.theory.term_formulas import totals_of
from combexact.theory.terms import Arms, Term

_TITLES = {
    "Q": "The probability of overfitting",
    "Q_strict": "The strict probability of overfitting",
    "R": "The tail of the test error rate",
    "R_strict": "The strict tail of the test error rate",
    "CCV": "Complete cross-validation",
    "P": "The choice probabilities",
}
# A part of a formula gets a name if it stands this often.
_OFTEN = 3


@dataclass(frozen=True)
class _Shortened(Formula):
    """Prints a name for each total over a vector, which no ordinary abbreviation can see."""

    full: Node = field(kw_only=True)

    @property
    def expanded(self) -> Node:
        return self.full


def family_claim(
    family: FamilyDefinition,
    quantity: str,
    method: str,
    given: Sequence[object] = (),
    points: Sequence[Mapping[str, Exact]] = ({},),
) -> Claim:
    """The theorem under the hypotheses `given`, and under any that spare brackets in subscripts.

    None is added that one of the `points` breaks. With hypotheses, an optional parameter has its
    default unless they or the points name it. A formula that had to be discovered is proved.
    """
    plain, condensed = _forms(family, quantity, method, given, points)
    is_declared = declared_law(family, method)
    return condensed(condense) if is_declared else shortest_proved(plain, condensed).claim


def family_theorem(
    family: FamilyDefinition, quantity: str, method: str, given: Sequence[object]
) -> TheoremProof:
    """The same theorem from the definition alone, with its proof."""
    return shortest_proved(*_forms(replace(family, laws=()), quantity, method, given, [{}]))


def _forms(
    family: FamilyDefinition,
    quantity: str,
    method: str,
    texts: Sequence[object],
    points: Sequence[Mapping[str, Exact]],
) -> tuple[Claim, Callable[[Simplifier], Claim]]:
    """As the law gives it, and as an author would print it."""
    given = read_hypotheses(texts, family, {})
    named = {*points[0]}.union(*(formula.names for formula in given))
    kept = [name for name in family.defaults if name in named or not given]
    fixed = _equal_throughout(given, points).items()
    values = {x: int(n) for x, n in fixed if x in (*family.parameters, *kept)}
    plain, terms = law_theorem(family, quantity, method, kept, values, given)
    if hypotheses_of(plain.parts[0].statement).is_absurd:
        raise InputError(f"no {family.name} has {' and '.join(map(str, given))}")
    subject = family.short_title or family.title.removesuffix(".")
    plain = replace(plain, title=f"{_TITLES[quantity]}: {subject}, {method} method")
    shown = _by_blocks(plain, terms) if quantity == "Q" else None
    shown = shown or _abbreviated(plain, [x.arms for x in terms if x.arms])
    return shown, partial(_condensed, plain, terms, points)


def _condensed(
    plain: Claim, terms: Sequence[Term], points: Sequence[Mapping[str, Exact]], simplify: Simplifier
) -> Claim:
    (part,) = plain.parts
    left, formula = children(part.relation.tree)
    # The range of the algorithm's number is the last hypothesis. Each run has its own.
    shared = len(part.given) - len(part.each)
    own, part = part.given[shared:], replace(part, given=part.given[:shared], each=())
    general = tidied(formula, known := hypotheses_of(part.statement))
    for name in part.statement.parameters:
        is_met = all(AtPoint(part.statement, point).scope.get(name, 1) for point in points)
        if before := _script_brackets(simplify(general, known)) if is_met else 0:
            wider = replace(part, given=(*part.given, Formula(filled("x >= 1", x=Name(name)))))
            there = hypotheses_of(wider.statement)
            if not there.is_absurd and _script_brackets(simplify(general, there)) < before:
                part, known = wider, there
    if isinstance(left, Name):
        parts = [simplified(part, left, general, simplify)]
    else:
        runs = None if points[0] else _runs(terms, part.statement)
        parts = [_choice(part, general, *run) for run in runs or [(Name("a"), own)]]
    return _abbreviated(replace(plain, parts=(*parts,)), [x.arms for x in terms if x.arms])


def _by_blocks(plain: Claim, terms: Sequence[Term]) -> Claim | None:
    """Q with a name for the share of one block of splits, if that is much shorter."""
    (part,), common = plain.parts, terms[0].neutral_errors
    is_alike = all(
        (x.neutral_errors, x.train_errors, x.arms) == (common, ZERO, None) for x in terms
    )
    is_long = len(terms) > _OFTEN or _script_brackets(part.relation.tree)
    is_free = _taken(plain).isdisjoint("WTFn")
    is_fixed = common != ZERO and free_names(common) <= {"L", *part.family.parameters}
    if not (is_alike and is_long and is_fixed and is_free):
        return None
    block = filled("C(L - T - F, l - F)/C(L, l)*H(L - T - F, l - F, m, l/L*(n - eps*k))", m=common)
    short = {"W": Abbreviation("W", ("T", "F", "n"), block)}
    tree = added(
        terms, lambda x: Mul((x.algorithms, x.weight, Call("W", (x.test, x.train, x.errors))))
    )
    relation = Formula(Compare((Name("Q"), lettered(tree)), ("==",)), short)
    return replace(plain, parts=(replace(part, relation=relation),), abbreviations=short)


def _taken(claim: Claim) -> set[str]:
    """The names that an abbreviation may not have."""
    family = claim.parts[0].family
    spelled = (spelled_names(part.relation.tree) for part in claim.parts)
    return {*family.parameters, *family.defaults}.union(*spelled)


def _equal_throughout(
    given: Sequence[Formula], points: Sequence[Mapping[str, Exact]]
) -> dict[str, Exact]:
    values = {x: n for x, n in points[0].items() if all(point.get(x) == n for point in points)}
    for formula in given:
        match formula.tree:
            case Compare((Name(name), Number(value)), ("==",)):
                values[name] = value
    return values


def _script_brackets(node: Node) -> int:
    calls = (x for x in walk(node) if isinstance(x, Call) and x.name in ("C", "H"))
    return len({x for call in calls for x in walk(call) if isinstance(x, Bracket)})


# An algorithm's number, and the range of the index in it, if it has one.
_Run = tuple[Node, tuple[Formula, ...]]


def _choice(part: Part, general: Node, number: Node, limits: tuple[Formula, ...]) -> Part:
    """P of the algorithms in one run, or of any algorithm `a`."""
    each = tuple(sorted(free_names(number) - {"k", *part.statement.integers}))
    left, right = Call("P", (number,)), substitute(general, {"a": number})
    part = stating(replace(part, each=each, given=(*part.given, *limits)), left, right)
    return stating(part, left, condense(right, hypotheses_of(part.statement)))


def _runs(terms: Sequence[Term], statement: Statement) -> list[_Run] | None:
    """The longest runs of algorithms that the terms speak of, if they all surely exist."""
    family, known = statement.family, hypotheses_of(statement)
    assert isinstance(family, FamilyDefinition) and isinstance(family.algorithms, Node)
    count = substitute(family.algorithms, statement.defaults)
    index = Name(fresh("djn", {*family.parameters, *family.defaults}))

    def covers(one: tuple[Node, Node, Node], other: tuple[Node, Node, Node]) -> bool:
        (low, high), (least, most) = ([Add((x, end)) for end in ends] for x, *ends in (one, other))
        return known.holds(low, "<=", least) and known.holds(most, "<=", high)

    longest: list[tuple[Node, Node, Node]] = []
    for term in terms:
        if not (run := _run(term)):
            return None
        start, low, high = (condense(substitute(x, statement.defaults), known) for x in run)
        there, run = known.given(Compare((low, high), ("<=",))), (start, low, high)
        if not (there.holds(Add((start, high)), "<", count) and there.holds(low, ">=", ZERO)):
            return None
        if not any(covers(other, run) for other in longest):
            longest = [*(other for other in longest if not covers(run, other)), run]
    return [
        (tidy(Add((start, low))), ())
        if low == high
        else (tidy(Add((start, index))), (Formula(Compare((low, index, high), ("<=", "<="))),))
        for start, low, high in longest
    ]


def _run(term: Term) -> tuple[Node, Node, Node] | None:
    """(start, low, high), if the term is about the algorithms from start + low to start + high."""
    if not term.first:
        return None
    indices = {span.name for span in term.each} | {*(term.arms.totals if term.arms else ())}
    run: tuple[Node, Node, Node] = term.first, Number(0), plus(term.algorithms, -1)
    if isinstance(term.first, Number):
        run = Number(0), term.first, plus(Add((term.first, term.algorithms)), -1)
    for name, low, high in term.each:
        if name in free_names(term.first) and term.algorithms == ONE:
            run = tidy(Add((term.first, Neg(Name(name))))), low, high
    return None if free_names(Add(run)) & indices else run


def _abbreviated(claim: Claim, all_arms: Sequence[Arms]) -> Claim:
    trees = [part.relation.tree for part in claim.parts]
    names: dict[Node, Node] = {}
    short: dict[str, Abbreviation] = {}
    for arms in all_arms:
        names |= {tree: Name(total) for total, tree in totals_of(arms).items()}
        short |= {x: Abbreviation(x, (), tree) for x, tree in totals_of(arms, "_").items()}
    trees = [_named(tree, names) for tree in trees]
    limits = [found for tree in trees for found in _limits(tree)]
    if len(limits) >= _OFTEN and "z" not in _taken(claim):
        trees = [_named(tree, dict(limits)) for tree in trees]
        short["z"] = common_abbreviations()["z"]
    short = {name: x for name, x in short.items() if any(name in free_names(t) for t in trees)}
    parts = (
        replace(part, relation=_Shortened(tree, full=part.relation.tree))
        for part, tree in zip(claim.parts, trees, strict=True)
    )
    return replace(claim, parts=tuple(parts), abbreviations=short)


def _limits(tree: Node) -> Iterator[tuple[Node, Node]]:
    """Each l/L*(n - eps*k), with z(n)."""
    share, loss = parse("l/L"), parse("eps*k")
    for node in walk(tree):
        match node:
            case Mul((first, Add(terms))) if first == share and Neg(loss) in terms:
                yield node, Call("z", (tidy(Add((*terms, loss))),))


def _named(node: Node, names: Mapping[Node, Node]) -> Node:
    return names.get(node) or map_children(node, lambda child: _named(child, names))
