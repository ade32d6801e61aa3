"""A family's closed form as a claim, so that it is typeset like any statement."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from combexact.algebra.hypotheses import Hypotheses
from combexact.catalog.claims import Claim, Part
from combexact.catalog.families import family_names
from combexact.errors import InputError, unknown
from combexact.exact.rational import Exact
from combexact.formulas.abbreviations import Abbreviation
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.condensing import condense
from combexact.formulas.simplifying.summands import plus
from combexact.formulas.simplifying.tidy import hypotheses, tidy
from combexact.kernel.theorems.counting import added
from combexact.search.closed_forms import (
    declared_law,
    law_claim,
    law_formula,
    lettered,
    shortest_proved,
)
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.building import ONE, ZERO
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Fold,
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
from combexact.theory.family import FamilyDefinition, VectorAlgorithms
from combexact.theory.terms import Arms, Term

_TITLES = {
    "Q": "The probability of overfitting",
    "Q_strict": "The strict probability of overfitting",
    "R": "The tail of the test error rate",
    "R_strict": "The strict tail of the test error rate",
    "CCV": "Complete cross-validation",
    "P": "The choice probabilities",
}
# The most train errors with which an algorithm overfits, which gets a name if it stands this often.
_LIMIT, _OFTEN = Abbreviation("z", ("n",), parse("l/L*(n - eps*k)")), 3
_BLOCK = parse("C(L - T - F, l - F)/C(L, l)*H(L - T - F, l - F, M, l/L*(n - eps*k))")


@dataclass(frozen=True)
class _Shortened(Formula):
    """Prints a name for each total over a vector, which no ordinary abbreviation can see."""

    full: Node = field(kw_only=True)

    @property
    def expanded(self) -> Node:
        return self.full


@dataclass(frozen=True)
class _Setting:
    """A family with the hypotheses of a theorem. Of its optional parameters, only `kept` vary."""

    family: FamilyDefinition
    kept: tuple[str, ...]
    given: tuple[Node, ...]
    indices: tuple[str, ...] = ("a",)

    @property
    def counts(self) -> tuple[str, ...]:
        return (*self.family.parameters, *self.kept)

    def with_defaults(self, node: Node) -> Node:
        defaults = self.family.defaults
        return substitute(node, {x: value for x, value in defaults.items() if x not in self.kept})

    def supposing(self, *conditions: Node) -> "_Setting":
        return replace(self, given=(*self.given, *conditions))

    @property
    def known(self) -> Hypotheses:
        signs = [f"{name} >= 0" for name in (*self.counts, *self.indices)]
        standing = map(parse, ["1 <= l < L", "k == L - l", *signs])
        given = [*standing, *map(self.with_defaults, self.family.given), *self.given]
        return hypotheses(given, ("L", "l", "k", *self.counts, *self.indices))

    def condensed(self, node: Node) -> Node:
        return condense(node, self.known.links, self.known.whole)


def family_claim(
    family: FamilyDefinition,
    quantity: str,
    method: str,
    given: Sequence[Node] = (),
    points: Sequence[Mapping[str, Exact]] = ({},),
) -> Claim:
    """The theorem under the hypotheses `given`, and under any that spare brackets in subscripts.

    None is added that one of the `points` breaks. With hypotheses, an optional parameter has its
    default unless they or the points name it. A formula that had to be discovered is proved.
    """
    plain, condensed = _forms(family, quantity, method, given, points)
    return condensed() if declared_law(family, method) else shortest_proved(plain, condensed).claim


def family_theorem(
    family: FamilyDefinition,
    quantity: str = "Q",
    method: str = "pessimistic",
    given: Sequence[Node] = (),
    point: Mapping[str, Exact] = {},
) -> TheoremProof:
    """The same theorem from the definition alone, with its proof."""
    return shortest_proved(*_forms(replace(family, laws=()), quantity, method, given, [point]))


def _forms(
    family: FamilyDefinition,
    quantity: str,
    method: str,
    given: Sequence[Node],
    points: Sequence[Mapping[str, Exact]],
) -> tuple[Claim, Callable[[], Claim]]:
    """As the law gives it, and as an author would print it."""
    if quantity not in _TITLES:
        raise unknown("quantity", quantity, _TITLES)
    named = {*points[0], *(name for node in given for name in free_names(node))}
    kept = tuple(name for name in family.defaults if name in named or not given)
    setting = _checked(_Setting(family, kept, tuple(given)))
    values = {x: int(n) for x, n in _equal_throughout(given, points).items() if x in setting.counts}
    formula, terms, fixed = law_formula(family, quantity, method, kept, values)
    setting = setting.supposing(*(x for x in fixed if x not in given))
    plain = law_claim(family, quantity, method, setting.given, formula)
    plain = replace(plain, title=_title(family, quantity, method))
    shown = _by_blocks(plain, terms) if quantity == "Q" else None
    return shown or _abbreviated(plain, []), partial(_condensed, plain, setting, terms, points)


def _condensed(
    plain: Claim, setting: _Setting, terms: Sequence[Term], points: Sequence[Mapping[str, Exact]]
) -> Claim:
    left, formula = children(plain.parts[0].relation.tree)
    general = tidy(formula, setting.known.links, setting.known.whole)
    for name in setting.counts:
        wider = setting.supposing(parse(f"{name} >= 1"))
        is_met = all(point.get(name, _default(setting.family, name, point)) for point in points)
        before = _script_brackets(setting.condensed(general)) if is_met else 0
        if (
            before
            and not wider.known.is_absurd
            and _script_brackets(wider.condensed(general)) < before
        ):
            setting = wider
    part = replace(plain.parts[0], given=tuple(map(Formula, setting.given)), each=())
    if isinstance(left, Name):
        parts = [_stating(part, left, setting.condensed(general))]
    else:
        runs = None if points[0] else _runs(terms, setting)
        parts = [_choice(part, setting, general, *run) for run in runs or [(Name("a"), None)]]
    return _abbreviated(replace(plain, parts=(*parts,)), [x.arms for x in terms if x.arms])


def _by_blocks(plain: Claim, terms: Sequence[Term]) -> Claim | None:
    """Q with a name for the share of one block of splits, if that is much shorter."""
    (part,), common = plain.parts, terms[0].neutral_errors
    is_alike = all(
        (x.neutral_errors, x.train_errors, x.arms) == (common, ZERO, None) for x in terms
    )
    is_long = len(terms) > _OFTEN or _script_brackets(part.relation.tree)
    names = spelled_names(part.relation.tree) | {*part.family.parameters}
    is_fixed = common != ZERO and free_names(common) <= {"L", *part.family.parameters}
    if not (is_alike and is_long and is_fixed and names.isdisjoint("WTFn")):
        return None
    short = {"W": Abbreviation("W", ("T", "F", "n"), substitute(_BLOCK, {"M": common}))}
    tree = added(
        terms, lambda x: Mul((x.algorithms, x.weight, Call("W", (x.test, x.train, x.errors))))
    )
    relation = Formula(Compare((Name("Q"), lettered(tree)), ("==",)), short)
    return replace(plain, parts=(replace(part, relation=relation),), abbreviations=short)


def _equal_throughout(
    given: Sequence[Node], points: Sequence[Mapping[str, Exact]]
) -> dict[str, Exact]:
    values = {x: n for x, n in points[0].items() if all(point.get(x) == n for point in points)}
    for node in given:
        match node:
            case Compare((Name(name), Number(value)), ("==",)):
                values[name] = value
    return values


def _checked(setting: _Setting) -> _Setting:
    names = ("L", "l", "k", "eps", *setting.counts)
    for name in sorted({name for node in setting.given for name in free_names(node)} - {*names}):
        raise unknown(f"parameter of {setting.family.name}", name, names)
    if setting.known.is_absurd:
        said = " and ".join(map(to_text, setting.given))
        raise InputError(f"no {setting.family.name} has {said}")
    return setting


def _default(family: FamilyDefinition, name: str, point: Mapping[str, Exact]) -> bool:
    """Whether a parameter with no value at this point may be above 0."""
    values: dict[str, Node] = {x: Number(value) for x, value in point.items()}
    return tidy(substitute(family.defaults.get(name, ONE), values)) != Number(0)


def _script_brackets(node: Node) -> int:
    calls = (x for x in walk(node) if isinstance(x, Call) and x.name in ("C", "H"))
    return len({x for call in calls for x in walk(call) if isinstance(x, Bracket)})


def _title(family: FamilyDefinition, quantity: str, method: str) -> str:
    if family.name in family_names():
        return f"{_TITLES[quantity]}: {family.name.replace('-', ' ')}, {method} method"
    return f"{_TITLES[quantity]}: {family.title.removesuffix('.')}, {method} method"


def _stating(part: Part, left: Node, right: Node) -> Part:
    return replace(part, relation=Formula(Compare((left, right), ("==",))))


# An algorithm's number, and the range of the index in it.
_Run = tuple[Node, Compare | None]


def _choice(
    part: Part, setting: _Setting, general: Node, number: Node, run: Compare | None
) -> Part:
    """P of the algorithms in one run, or of any algorithm `a`."""
    each = tuple(sorted(free_names(number) - {"L", "l", "k", *setting.counts}))
    algorithms = setting.family.algorithms
    assert not isinstance(algorithms, VectorAlgorithms)
    if number == Name("a"):
        run = Compare((number, tidy(setting.with_defaults(algorithms))), ("<",))
    conditions = [run] if run else []
    there = replace(setting, indices=each).supposing(*conditions)
    right = there.condensed(substitute(general, {"a": number}))
    part = replace(part, each=each, given=(*part.given, *map(Formula, conditions)))
    return _stating(part, Call("P", (number,)), right)


def _runs(terms: Sequence[Term], setting: _Setting) -> list[_Run] | None:
    """The longest runs of algorithms that the terms speak of, if they all surely exist."""
    algorithms, found = setting.family.algorithms, list[tuple[Node, Node, Node]]()
    index = next((Name(x) for x in "djn" if x not in setting.counts), None)
    if isinstance(algorithms, VectorAlgorithms) or not index:
        return None
    known, count = setting.known, setting.with_defaults(algorithms)
    for term in terms:
        if not (run := _run(term)):
            return None
        start, low, high = (setting.condensed(setting.with_defaults(x)) for x in run)
        there = known.given(Compare((low, high), ("<=",)))
        if not (there.holds(Add((start, high)), "<", count) and there.holds(low, ">=", Number(0))):
            return None
        found.append((start, low, high))

    def covers(one: tuple[Node, Node, Node], other: tuple[Node, Node, Node]) -> bool:
        (low, high), (least, most) = ([Add((x, end)) for end in ends] for x, *ends in (one, other))
        return known.holds(low, "<=", least) and known.holds(most, "<=", high)

    longest: list[tuple[Node, Node, Node]] = []
    for run in found:
        if not any(covers(other, run) for other in longest):
            longest = [*(other for other in longest if not covers(run, other)), run]
    return [
        (tidy(Add((start, low))), None)
        if low == high
        else (tidy(Add((start, index))), Compare((low, index, high), ("<=", "<=")))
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
        names |= {tree: Name(total) for total, tree in _totals(arms, "").items()}
        short |= {x: Abbreviation(x, (), tree) for x, tree in _totals(arms, "_").items()}
    trees = [_named(tree, names) for tree in trees]
    limits = [found for tree in trees for found in _limits(tree)]
    if len(limits) >= _OFTEN and not any("z" in spelled_names(tree) for tree in trees):
        trees, short = [_named(tree, dict(limits)) for tree in trees], {**short, "z": _LIMIT}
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


def _totals(arms: Arms, suffix: str) -> dict[str, Node]:
    """Each total as a sum over the arms. With the suffix "_", t(j) prints as t_j anywhere."""
    entries = {span.name: Call(span.name + suffix, (Name("j"),)) for span in arms.each}
    return {
        total: Fold("Sum", substitute(part, entries), "j", Number(1), arms.count)
        for total, part in arms.totals.items()
    }


def _named(node: Node, names: Mapping[Node, Node]) -> Node:
    return names.get(node) or map_children(node, lambda child: _named(child, names))
