"""Facts about a matrix as first-order logic with arithmetic, for z3.

Algorithms, objects and outcomes are sorts of their own. A sum is an unknown function of those parts
that do not depend on its index (lambda lifting: Johnsson, "Lambda Lifting", 1985).
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from hashlib import sha256
from itertools import combinations, count
from typing import NamedTuple

from gmpy2 import mpq

from combexact.algebra.polynomials import Monomial, Polynomial
from combexact.algebra.smt import Solver
from combexact.errors import Rejected
from combexact.exact.rational import Exact
from combexact.kernel.general.definitions import (
    ALGORITHM,
    AXIOMS,
    BIT,
    FUNCTION_FACTS,
    INTEGER,
    OUTCOME,
    PRIMITIVES,
    REAL,
    SORT_OF_LETTER,
    UNIFORM,
    WINS,
)
from combexact.kernel.general.normal import formula_of, is_bit, is_whole, normal, normalized
from combexact.kernel.general.world import CHOICES, World
from combexact.syntax.building import ONE, ZERO, equal
from combexact.syntax.plain import read_plain
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FUNCTIONS,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Name,
    Node,
    Not,
    Pow,
    children,
    free_names,
)
from combexact.syntax.values import RELATIONS
from combexact.theory.statement import ANY_ORDER

STEPS, _MOST_CASES = 30_000_000, 6
BARE, NONLINEAR = "bare", "nonlinear"
_SIGNS = {"==": "=", "!=": "distinct"}
_RING = ("+", "-", "*", "ite")
_QUANTIFIERS, _VARIABLE = ("forall", "exists"), "?"
_NO_TERMS: frozenset[_Term] = frozenset()
_OF_AN_ORDER = ("precedes", "label", "in_wedge")


class Fact(NamedTuple):
    """An unfolded condition that holds for all values of some variables, each with its sort."""

    formula: Node
    variables: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class _Term:
    """A head between bars is an unknown function. A quantifier's first part is its variable."""

    head: str
    sort: str
    parts: tuple[_Term, ...] = ()
    variables: frozenset[_Term] = field(init=False, compare=False)
    is_literal: bool = field(init=False, compare=False)
    depth: int = field(init=False, compare=False)
    _hash: int = field(init=False, compare=False)

    def __post_init__(self) -> None:
        head, own = self.head, self.__dict__
        own["_hash"] = hash((head, self.parts))
        found = frozenset([self]) if head[0] == _VARIABLE else _NO_TERMS
        is_literal, depth = head[0] not in ("|", _VARIABLE), 0
        for part in self.parts:
            found = found | part.variables if part.variables else found
            is_literal, depth = is_literal and part.is_literal, max(depth, part.depth)
        if head in _QUANTIFIERS:
            found, depth = found - {self.parts[0]}, depth + 1
        own.update(variables=found, is_literal=is_literal, depth=depth)

    def __hash__(self) -> int:
        return self._hash

    def text(self, names: Mapping[_Term, str]) -> str:
        return self._text(names) if self.variables else self._closed_text

    @cached_property
    def _closed_text(self) -> str:
        return self._text({})

    def _text(self, names: Mapping[_Term, str]) -> str:
        """A variable is named after its depth, so that z3 sees equal quantifiers as one."""
        if self.head in _QUANTIFIERS:
            (variable, body), name = self.parts, f"x{self.depth}"
            return (
                f"({self.head} (({name} {variable.sort})) {body.text({**names, variable: name})})"
            )
        inside = " ".join(part.text(names) for part in self.parts)
        return f"({self.head} {inside})" if inside else names.get(self, self.head)


_Scope = Mapping[str, _Term]


@lru_cache(maxsize=2**8)
def _numeral(value: Exact) -> _Term:
    top = _Term(str(abs(value.numerator)), INTEGER)
    top = _Term("to_real", REAL, (top if value >= 0 else _Term("-", INTEGER, (top,)),))
    return top if value.denominator == 1 else _Term("/", REAL, (top, _numeral(value.denominator)))


_ZERO, _ONE = _numeral(0), _numeral(1)
_TRUE, _FALSE = _Term("true", BIT), _Term("false", BIT)


def _is(head: str, *parts: _Term) -> _Term:
    if head in ("and", "or"):
        neutral = _TRUE if head == "and" else _FALSE
        if len(parts := tuple(x for x in parts if x != neutral)) < 2:
            return (*parts, neutral)[0]
    if all(x.sort == REAL for x in parts) and len(
        whole := [*filter(None, map(_whole, parts))]
    ) == len(parts):
        parts = (*whole,)
    return _Term(head, BIT, parts)


def _whole(term: _Term) -> _Term | None:
    """The same among the integers, where z3 knows that x < y leaves a gap of 1."""
    if term.head == "to_real":
        return term.parts[0]
    kept = term.parts[: term.head == "ite"]
    parts = [*filter(None, map(_whole, term.parts[len(kept) :]))] if term.head in _RING else []
    is_whole = parts and len(kept) + len(parts) == len(term.parts)
    return _Term(term.head, INTEGER, (*kept, *parts)) if is_whole else None


def _choice(condition: _Term, yes: _Term, no: _Term = _ZERO) -> _Term:
    return _Term("ite", REAL, (condition, yes, no))


@lru_cache(maxsize=2**12)
def _has_truths(comparison: Compare) -> bool:
    atoms = {atom for side in comparison.operands for atom in normal(side).atoms}
    bits = [*filter(is_bit, atoms)]
    return len(bits) <= _MOST_CASES and (
        len(bits) == len(atoms) or any(isinstance(x, Fold) for x in bits)
    )


def follows(
    goal: Node,
    facts: Iterable[Fact],
    variables: Mapping[str, str],
    world: World,
    mode: str,
    steps: int = STEPS,
) -> bool:
    """True only if the goal holds wherever the facts do.

    z3 gets the quantifiers, with a product as an unknown function, and with the axioms unless the
    mode is `BARE`. Or else, if it is `NONLINEAR`, it gets the products and no quantifier.
    """
    parts: list[_Logic] = []
    world = world.unstated
    for fact in (Fact(Not(goal)), *facts):
        own = tuple(x for x in variables.items() if x[0] in free_names(fact.formula))
        parts.append(_translated(fact, own, world, mode))
    done: set[str] = set()
    while names := [x for x in ("L", *(x for part in parts for x in part.used)) if x not in done]:
        done.update(names)
        texts = (text for name in dict.fromkeys(names) for text in _axioms(name, done, world, mode))
        parts += [_translated(axiom(text, world), (), world, mode) for text in texts]
    script = _over_the_reals(parts) if mode == NONLINEAR else _quantified(parts, world)
    return _has_no_model(script, mode == NONLINEAR, steps)


@lru_cache(maxsize=2**9)
def _has_no_model(script: str, is_polynomial: bool, steps: int) -> bool:
    solver = Solver([], real=["eps"], polynomial=is_polynomial, steps=steps)
    solver.add_script(script)
    return solver.excludes()


def _axioms(name: str, used: Container[str], world: World, mode: str) -> Iterator[str]:
    if mode in (BARE, NONLINEAR) and name != "L":
        return
    if name != "rate" or "train" in used:
        yield from AXIOMS.get(name, ())
    if name == "train" and world.is_uniform:
        yield UNIFORM


@lru_cache(maxsize=2**12)
def _translated(
    fact: Fact, constants: tuple[tuple[str, str], ...], world: World, mode: str
) -> _Logic:
    logic = _Logic(world, mode)
    if not (logic.is_nonlinear and fact.variables):
        scope = {name: logic.unknown(f"the {name}", sort) for name, sort in constants}
        scope |= {name: logic.variable(sort) for name, sort in fact.variables}
        logic.facts.append(logic.condition(normalized(fact.formula), scope))
    return logic


def _quantified(parts: list[_Logic], world: World) -> str:
    sorts = [f"(declare-sort {sort} 0)" for sort in world.sizes]
    declarations = (x for part in parts for x in part.declarations.values())
    assertions = (x for part in parts for x in part.assertions)
    return "\n".join(dict.fromkeys([*sorts, *declarations, *assertions]))


class _Logic:
    """One fact as terms, with what is known of its parts and the primitives that it `used`."""

    def __init__(self, world: World, mode: str) -> None:
        self.world, self.is_nonlinear = world, mode == NONLINEAR
        self.is_bare = mode in (BARE, NONLINEAR)
        self.facts: list[_Term] = []
        self.declarations: dict[str, str] = {}
        self.atoms: dict[tuple[object, ...], _Term] = {}
        self.numbers, self.used = count(), dict[str, None]()

    @cached_property
    def assertions(self) -> list[str]:
        return [f"(assert {self._closed(fact).text({})})" for fact in self.facts]

    def _closed(self, fact: _Term) -> _Term:
        variables = sorted(fact.variables, key=lambda x: (x.sort, int(x.head[1:])))
        return reduce(lambda body, x: _is("forall", x, body), variables, fact)

    def variable(self, sort: str) -> _Term:
        return _Term(f"{_VARIABLE}{next(self.numbers)}", sort)

    def unknown(self, name: str, sort: str, *parts: _Term) -> _Term:
        sorts = " ".join(part.sort for part in parts)
        head = f"|{name} of {sorts}: {sort}|"
        self.declarations[head] = f"(declare-fun {head} ({sorts}) {sort})"
        return _Term(head, sort, parts)

    def _note(self, text: str, **values: _Term) -> None:
        """A fact about these terms. It holds for all values of the variables in them."""
        self.facts.append(self.condition(axiom(text, self.world).formula, values))

    def condition(self, node: Node, scope: _Scope) -> _Term:
        match node:
            case Not(operand):
                return _is("not", self.condition(operand, scope))
            case Logic(word, operands):
                return _is(word, *(self.condition(x, scope) for x in operands))
            case Compare((_, _, _, *_)):
                return _is("and", *(self.condition(x, scope) for x in node.links))
            case Compare((left_side, right_side), (sign,)) if _has_truths(node):
                return self._by_cases(normal(left_side) - normal(right_side), sign, scope)
            case Compare(sides, (sign,)):
                left, right = (self.value(x, scope) for x in sides)
                if sign not in _SIGNS or left.sort != right.sort:
                    left, right = self._real(left), self._real(right)
                return _is(_SIGNS.get(sign, sign), left, right)
        raise Rejected(f"{to_text(node)} is no condition")

    def _by_cases(self, form: Polynomial, sign: str, scope: _Scope) -> _Term:
        """Shannon's expansion over the bits, which shows z3 on what side a quantifier stands."""
        if form.value is not None:
            return _TRUE if RELATIONS[sign](form.value, 0) else _FALSE
        if not (bits := [*filter(is_bit, form.atoms)]):
            return self.condition(Compare((formula_of(form), ZERO), (sign,)), scope)
        slope, rest = form.apart(bits[0])
        holds = self._atom(bits[0], scope)
        yes, no = (self._by_cases(x, sign, scope) for x in (slope + rest, rest))
        if yes == no:
            return yes
        for one, other, case in ((yes, no, holds), (no, yes, _is("not", holds))):
            if one in (_TRUE, _FALSE):
                return (
                    _is("or", case, other) if one == _TRUE else _is("and", _is("not", case), other)
                )
        return _is("ite", holds, yes, no)

    def value(self, node: Node, scope: _Scope) -> _Term:
        """Of the sort of its atom, if it is just one, and else real."""
        terms = normal(node).terms
        if [*terms.values()] == [1] and len(atoms := next(iter(terms))) == 1:
            return self._atom(atoms[0], scope)
        parts = [self._monomial(atoms, c, scope) for atoms, c in terms.items()]
        return _Term("+", REAL, (*parts,)) if parts[1:] else (*parts, _ZERO)[0]

    def _monomial(self, atoms: Monomial, coefficient: Exact, scope: _Scope) -> _Term:
        """The order of the factors does not depend on their arguments."""
        terms = sorted((self._atom(x, scope) for x in atoms), key=lambda x: x.head)
        bits, numbers = (
            [x for x in terms if (x.sort == BIT) == wanted] for wanted in (True, False)
        )
        found = reduce(self._times, map(self._real, numbers)) if numbers else _ONE
        found = _choice(_is("and", *bits), found) if bits else found
        return found if coefficient == 1 else _Term("*", REAL, (_numeral(mpq(coefficient)), found))

    def _times(self, p: _Term, q: _Term) -> _Term:
        if self.is_nonlinear:
            return _Term("*", REAL, (p, q))
        f = self.unknown("product", REAL, p, q)
        if not f.variables:
            self._note(FUNCTION_FACTS["product"], f=f, p=p, q=q)
        return f

    def _real(self, term: _Term) -> _Term:
        if term.sort in self.world.sizes:
            return self._place(term)
        if term.sort == BIT:
            return _choice(term, _ONE)
        return _Term("to_real", REAL, (term,)) if term.sort == INTEGER else term

    def _place(self, member: _Term) -> _Term:
        """The members of a sort are numbered from 0."""
        sort, place = member.sort, self._real(self.unknown("place", INTEGER, member))
        self.facts.append(self._is_within(place, sort))
        if sort not in self.used and not self.is_bare:
            self.used[sort], pair = None, (self.variable(sort), self.variable(sort))
            self.facts.append(_is("=>", _is("=", *map(self._place, pair)), _is("=", *pair)))
        return place

    def _is_within(self, place: _Term, sort: str) -> _Term:
        size = self._real(self.value(self.world.sizes[sort], {}))
        return _is("and", _is("<=", _ZERO, place), _is("<", place, size))

    def _argument(self, node: Node, scope: _Scope, sort: str) -> _Term:
        """A number that is no member of the sort stands for some member."""
        if (term := self.value(node, scope)).sort == sort != INTEGER:
            return term
        if sort not in self.world.sizes or self.is_nonlinear:
            return self._real(term)
        member = self.unknown("member", sort, place := self._real(term))
        is_member = [self._is_within(place, sort), *[_is("is_int", place)] * (not is_whole(node))]
        self.facts.append(_is("=>", _is("and", *is_member), _is("=", self._real(member), place)))
        return member

    def _atom(self, node: Node, scope: _Scope) -> _Term:
        key = node, *map(scope.get, sorted(free_names(node)))
        if key not in self.atoms:
            self.atoms[key] = self._new_atom(node, scope)
        return self.atoms[key]

    def _new_atom(self, node: Node, scope: _Scope) -> _Term:
        match node:
            case Name(name) if name in scope:
                return scope[name]
            case Name(name) | Call(name) if name in PRIMITIVES:
                return self._primitive(name, children(node), scope)
            case Bracket(condition):
                return self.condition(condition, scope)
            case Fold():
                return self._fold(node, scope)
            case Call(name, (Call("those", (Fold() as among,)), outcome)) if name in CHOICES:
                return self._chosen(
                    CHOICES[name], among, self._argument(outcome, scope, OUTCOME), scope
                )
            case Div(_, bottom):
                f = self.unknown("reciprocal", REAL, p := self._real(self.value(bottom, scope)))
                self._note(FUNCTION_FACTS["reciprocal"], f=f, p=p)
                self.used |= {"rate": None} if bottom in (Name("l"), Name("k")) else {}
                if self.is_nonlinear:
                    self._note("p == 0 or f*p == 1", f=f, p=p)
                return f
            case Pow() | Call() if (name := getattr(node, "name", "power")) in (
                *FUNCTIONS,
                "power",
            ):
                return self._function(
                    name, [self._real(self.value(x, scope)) for x in children(node)]
                )
        raise Rejected(f"{to_text(node)} has no meaning here")

    def _primitive(self, name: str, arguments: tuple[Node, ...], scope: _Scope) -> _Term:
        letters, sort = PRIMITIVES[name]
        is_foreign = name in _OF_AN_ORDER and self.world.statement.family.name != ANY_ORDER.name
        if is_foreign or len(letters) != len(arguments):
            raise Rejected(f"{name} has no meaning here")
        self.used[name] = None
        pairs = zip(arguments, letters, strict=True)
        parts = {y: self._argument(x, scope, SORT_OF_LETTER[y]) for x, y in pairs}
        return self.unknown(name, sort, *parts.values())

    def _function(self, name: str, parts: list[_Term]) -> _Term:
        def negative(term: _Term) -> _Term:
            return _Term("-", REAL, (term,))

        match name:
            case "min" | "max":
                sign = "<=" if name == "min" else ">="
                return reduce(lambda p, q: _choice(_is(sign, p, q), p, q), parts)
            case "abs":
                return self._function("max", [parts[0], negative(parts[0])])
            case "floor" if not self.is_nonlinear:
                return _Term("to_int", INTEGER, (parts[0],))
            case "ceil":
                return negative(self._real(self._function("floor", [negative(parts[0])])))
        self.used[name] = None
        f = self.unknown(name, INTEGER if name in ("C", "factorial") else REAL, *parts)
        if name in FUNCTION_FACTS:
            self._note(FUNCTION_FACTS[name], f=f, p=parts[0], q=parts[-1])
        return f

    def _opened(self, fold: Fold, scope: _Scope) -> tuple[_Term, _Term, _Term]:
        """A variable for the index, the condition that it counts, and the term there."""
        sort = next((x for x in self.world.sizes if self.world.is_over(x, fold)), INTEGER)
        inner, term = {**scope, fold.index: (variable := self.variable(sort))}, fold.term
        counts = [_TRUE]
        if sort == INTEGER:
            low, high = (self._real(self.value(x, scope)) for x in (fold.low, fold.high))
            counts += [_is("<=", low, self._real(variable), high)]
        if isinstance(term, Call) and term.name == "provided":
            term, holds = term.arguments
            counts += [self.condition(equal(holds, ONE), inner)]
        return variable, _is("and", *counts), self.value(term, inner)

    def _fold(self, fold: Fold, scope: _Scope) -> _Term:
        known = len(self.facts)
        variable, counts, term = self._opened(fold, scope)
        sort = BIT if is_bit(fold) else INTEGER if is_whole(fold) else REAL
        f = self._lifted(fold.kind, sort, variable, counts, term)
        if fold.kind in ("Sum", "Product") or self.is_nonlinear:
            self.facts[known:] = [x for x in self.facts[known:] if variable not in x.variables]
        elif sort == BIT:
            quantifier, join = ("forall", "=>") if fold.kind == "Min" else ("exists", "and")
            quantified = _is(quantifier, variable, _is(join, counts, term))
            if f.variables:
                return quantified
            # With a name, z3 knows it again without looking inside.
            self.facts.append(_is("=", f, quantified))
        else:
            value, extreme = self._real(term), self._real(f)
            bound = _is(">=" if fold.kind == "Max" else "<=", extreme, value)
            attained = _is("exists", variable, _is("and", counts, _is("=", extreme, value)))
            is_some = _is("exists", variable, counts)
            self.facts += [_is("=>", counts, bound), _is("=>", is_some, attained)]
        return f

    def _lifted(self, kind: str, sort: str, variable: _Term, *body: _Term) -> _Term:
        arguments: list[_Term] = []

        def shape(term: _Term, bound: list[_Term]) -> str:
            if term in bound:
                return f"{bound.index(term)}:{term.sort}"
            if term.variables.isdisjoint(bound):
                arguments.extend([term] * (not term.is_literal))
                return term.text({}) if term.is_literal else "_"
            inner = [*bound, term.parts[0]] if term.head in _QUANTIFIERS else bound
            return f"({term.head} {' '.join(shape(part, inner) for part in term.parts)})"

        key = " ".join([kind, variable.sort, *(shape(term, [variable]) for term in body)])
        return self.unknown(f"{kind} {sha256(key.encode()).hexdigest()}", sort, *arguments)

    def _chosen(self, method: str, among: Fold, outcome: _Term, scope: _Scope) -> _Term:
        """If the set has a member, then the choice is one too, and wins against it."""
        rival = self.variable(ALGORITHM)

        def has(member: _Term) -> _Term:
            return self.condition(equal(among.term, ONE), {**scope, among.index: member})

        choice = self._lifted(method, ALGORITHM, rival, has(rival), outcome)
        if self.is_bare:
            return choice
        wins = axiom(WINS[method], self.world).formula
        is_best = self.condition(wins, {"a": choice, "b": rival, "w": outcome})
        self.facts.append(_is("=>", has(rival), _is("and", has(choice), is_best)))
        return choice


def _over_the_reals(parts: list[_Logic]) -> str:
    """Each value of an unknown function is a real unknown, or a truth. That only adds models.

    Equal arguments still give equal values of H and its kin (Ackermann's reduction).
    """
    unknowns: dict[_Term, str] = {}

    def text(term: _Term) -> str:
        if term.head.startswith("|"):
            return unknowns.setdefault(term, f"u{len(unknowns)}")
        inside = " ".join(map(text, term.parts))
        if term.head.isdigit():
            return f"{term.head}.0"
        return (
            inside if term.head == "to_real" else f"({term.head} {inside})" if inside else term.head
        )

    facts = (fact for part in parts for fact in part.facts if not fact.variables)
    assertions = [*map(text, dict.fromkeys(facts))]
    for f, g in combinations([x for x in unknowns if x.head[1:].split()[0] in FUNCTIONS], 2):
        if f.head == g.head:
            same = (_is("=", *pair) for pair in zip(f.parts, g.parts, strict=True))
            assertions.append(text(_is("=>", _is("and", *same), _is("=", f, g))))
    declared = (
        f"(declare-const {u} {BIT if x.sort == BIT else REAL})" for x, u in unknowns.items()
    )
    return "\n".join([*declared, *(f"(assert {assertion})" for assertion in assertions)])


@lru_cache(maxsize=2**10)
def axiom(text: str, world: World) -> Fact:
    formula = normalized(world.unfolded(read_plain(text)))
    letters = sorted(free_names(formula) & SORT_OF_LETTER.keys())
    return Fact(formula, tuple((letter, SORT_OF_LETTER[letter]) for letter in letters))
