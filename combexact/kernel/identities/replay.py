"""Reading a certificate and replaying its steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

from combexact.algebra.linear import INDICES, Linear, region
from combexact.algebra.rings import LARGEST_DEGREE, Poly
from combexact.errors import InputError, Rejected
from combexact.exact.rational import exact
from combexact.formulas.parse import parse
from combexact.kernel.identities.goals import NARROW, Goal, simplify_goal
from combexact.kernel.identities.piecewise import Scope
from combexact.kernel.identities.proposition import Point, Proposition, conjuncts
from combexact.kernel.identities.reductions import (
    BothWays,
    Either,
    Extreme,
    Lemma,
    Naming,
    Proof,
    Reduced,
    Reduction,
    Rounding,
    Squares,
    Termwise,
    claims_left,
)
from combexact.kernel.identities.rules import (
    Bound,
    Cancel,
    Cases,
    Difference,
    Equality,
    Induction,
    Residues,
    Rewrite,
    Rule,
    Signs,
    Split,
    Step,
    Unroll,
    cases_left,
    strip_width,
)
from combexact.kernel.identities.space import Space
from combexact.kernel.identities.terms import Term
from combexact.kernel.identities.translate import goal_of
from combexact.syntax.tree import Node, is_condition

FORMAT, VERSION = "combexact-certificate", 2
DEEPEST_STEP = 150

Data: TypeAlias = dict[str, Any]
Kind = TypeVar("Kind")
_KINDS = {
    dict: "an object",
    list: "a list",
    str: "text",
    int: "a whole number",
    bool: "true or false",
}
_KEYS = {
    "cancel": (),
    "cases": ("form", "count", "then"),
    "residues": ("name", "modulus", "then"),
    "unroll": ("width", "then"),
    "rewrite": ("differences", "then"),
    "induction": ("direction", "coefficients", "differences", "strict", "forget", "then"),
    "signs": (),
    "equality": ("then",),
    "split": ("polynomial", "then"),
    "bound": ("term", "indices", "then"),
}
_REDUCTION_KEYS = {
    "lemma": ("claim", "given", "real", "values"),
    "name": ("name", "formula"),
    "either": ("formula",),
    "both": (),
    "termwise": (),
    "extreme": ("at",),
    "squares": (),
    "round": ("side", "to"),
}
_TERM_KEYS = ("region", "top", "divisors", "factorials", "powers", "products")


def read_claim(data: object) -> Proposition:
    """What a certificate claims to prove."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(f'this is not a certificate: it lacks "format": "{FORMAT}"')
    if not 1 <= _field(data, "version", int) <= VERSION:
        raise InputError(f"the certificate has another version than 1 or {VERSION}; prove it again")
    _keys(data, "format", "version", "claim", "given", "real", "witness", "proofs")
    return _proposition(data)


def _proposition(data: Data) -> Proposition:
    given = tuple(map(parse, _items(data, "given", str)))
    return Proposition(
        parse(_field(data, "claim", str)), given, frozenset(_items(data, "real", str))
    )


def read_witness(claim: Proposition, data: Mapping[str, Any]) -> Point:
    witness = _keys(_field(data, "witness", dict), *claim.names)
    return {name: exact(_field(witness, name, str)) for name in claim.names}


def check(claim: Proposition, data: Mapping[str, Any]) -> tuple[Proof, ...]:
    """The checked proof of each part. If this returns, the claim is true and says something."""
    if not claim.allows(read_witness(claim, data)):
        raise Rejected("the witness does not satisfy the conditions")
    if data["version"] == 1:
        left = [goal_of(claim, part) for part in conjuncts(claim.statement)]
        return _Reader(claim.space).in_order(left, NARROW, _items(data, "proofs", dict), 1)
    return check_proof(claim, _field(data, "proofs", dict))


def check_proof(claim: Proposition, data: object, depth: int = 1) -> tuple[Proof, ...]:
    """If this returns, the claim is defined and true wherever its conditions hold, if anywhere."""
    _require_shallow(depth)
    steps, checked = _typed(data, dict, "a proof"), list[Proof]()
    for number, part in enumerate(conjuncts(claim.statement), 1):
        name = f"part {number}"
        step = _optional(steps, name)
        if step and _field(step, "rule", str) in _REDUCTION_KEYS:
            rule, later = _reduction(step), _optional(step, "then")
            then = tuple(
                (label, left, check_proof(left, _optional(later, label), depth + 1))
                for label, left in claims_left(claim, part, rule)
            )
            checked.append(Reduced(rule, then))
        else:
            goal = goal_of(claim, part).named(name)
            checked += _Reader(claim.space).by_name([goal], NARROW, steps, depth)
    return tuple(checked)


def _reduction(data: Data) -> Reduction:
    _keys(data, "rule", "then", *_REDUCTION_KEYS[data["rule"]])
    match data["rule"]:
        case "lemma":
            values = _field(data, "values", dict)
            return Lemma(_proposition(data), {x: _number(_field(values, x, str)) for x in values})
        case "name":
            return Naming(_field(data, "name", str), _field(data, "formula", str))
        case "either":
            return Either(_field(data, "formula", str))
        case "extreme":
            return Extreme(_number(_field(data, "at", str)) if "at" in data else None)
        case "round":
            return Rounding(_field(data, "side", str), _field(data, "to", str))
        case "both":
            return BothWays()
    return Termwise() if data["rule"] == "termwise" else Squares()


@dataclass(frozen=True)
class _Reader:
    space: Space

    def by_name(self, left: list[Goal], width: int, steps: Data, depth: int) -> tuple[Step, ...]:
        """A goal that cancels needs no step, and a step for no goal is not read."""
        _require_shallow(depth)
        checked = []
        for goal in left:
            data = _optional(steps, goal.name)
            names = _items(data, "solved", str) if "solved" in data else []
            goal = simplify_goal(goal, width, list(map(self.position, names)) if data else None)
            if goal.cancels:
                checked.append(Step(goal, Cancel(), ()))
                continue
            if not data:
                raise Rejected(f"the terms do not cancel in {goal.name!r}, which has no proof")
            rule = self.rule(data, "solved")
            later = _optional(data, "then")
            then = self.by_name(cases_left(goal, rule), strip_width(rule), later, depth + 1)
            checked.append(Step(goal, rule, then))
        return tuple(checked)

    def in_order(
        self, left: list[Goal], width: int, steps: list[Data], depth: int
    ) -> tuple[Step, ...]:
        """Version 1 lists a step for each goal."""
        _require_shallow(depth)
        if len(left) != len(steps):
            raise Rejected(f"{len(left)} goals are left, but {len(steps)} proofs follow")
        checked = []
        for goal, data in zip(left, steps, strict=True):
            goal, rule = simplify_goal(goal, width), self.rule(data)
            later = [] if isinstance(rule, Cancel) else _items(data, "then", dict)
            then = self.in_order(cases_left(goal, rule), strip_width(rule), later, depth + 1)
            checked.append(Step(goal, rule, then))
        return tuple(checked)

    def rule(self, data: Data, *other_keys: str) -> Rule:
        name = _field(data, "rule", str)
        if name not in _KEYS:
            raise InputError(f"the certificate has an unknown rule {name!r}")
        _keys(data, "rule", *_KEYS[name], *other_keys)
        match name:
            case "cancel":
                return Cancel()
            case "cases":
                return Cases(self.linear(_field(data, "form", str)), _field(data, "count", int))
            case "residues":
                return Residues(
                    self.position(_field(data, "name", str)), _field(data, "modulus", int)
                )
            case "unroll":
                return Unroll(_field(data, "width", int))
            case "signs":
                return Signs()
            case "equality":
                return Equality()
            case "split":
                return Split(self.polynomial(_field(data, "polynomial", str)))
            case "bound":
                term = _keys(_field(data, "term", dict), *_TERM_KEYS)
                return Bound(self.term(term, _field(data, "indices", int)))
        differences = tuple(map(self.difference, _items(data, "differences", dict)))
        if name == "rewrite":
            return Rewrite(differences)
        steps, origin = _field(data, "direction", dict), self.space.origin
        moves = (origin.variable(self.position(x)) * _field(steps, x, int) for x in steps)
        coefficients = tuple(map(self.polynomial, _items(data, "coefficients", str)))
        strict, forget = (key in data and _field(data, key, bool) for key in ("strict", "forget"))
        return Induction(sum(moves, origin), coefficients, differences, strict, forget)

    def difference(self, data: Data) -> Difference:
        _keys(data, "images", *_TERM_KEYS)
        images = tuple(map(self.linear, _items(data, "images", str)))
        return Difference(self.term(data, len(images)), images)

    def term(self, data: Data, depth: int) -> Term:
        factorials, powers = _field(data, "factorials", dict), _field(data, "powers", dict)
        exponents = [_field(factorials, argument, int) for argument in factorials]
        products = tuple(
            map(self.product, _items(data, "products", dict) if "products" in data else ())
        )
        largest = max(map(abs, (*exponents, *(e for _, _, e in products))), default=0)
        if not 0 <= depth <= INDICES or largest > LARGEST_DEGREE:
            raise Rejected("a term has too many indices or too high a power")
        return Term(
            self.polynomial(_field(data, "top", str)),
            tuple(map(self.polynomial, _items(data, "divisors", str))),
            tuple(zip(map(self.linear, factorials), exponents, strict=True)),
            tuple((self.polynomial(x), self.linear(_field(powers, x, str))) for x in powers),
            region(*map(self.linear, _items(data, "region", str))),
            depth,
            products,
        )

    def product(self, data: Data) -> tuple[Poly, Linear, int]:
        _keys(data, "factor", "count", "exponent")
        factor, count = _field(data, "factor", str), _field(data, "count", str)
        return self.polynomial(factor), self.linear(count), _field(data, "exponent", int)

    def position(self, name: str) -> int:
        if name not in self.space.integers:
            raise Rejected(f"{name!r} is not an integer parameter")
        return self.space.names.index(name)

    def polynomial(self, text: str) -> Poly:
        return self.space.polynomial(_number(text), self.space.variables)

    def linear(self, text: str) -> Linear:
        return Scope(self.space, self.space.variables).linear(_number(text))


def _require_shallow(depth: int) -> None:
    if depth > DEEPEST_STEP + 1:
        raise Rejected(f"the steps nest more than {DEEPEST_STEP} deep")


def _number(text: object) -> Node:
    node = parse(_typed(text, str, "a key"))
    if is_condition(node):
        raise InputError(f"the certificate has the condition {text!r} where a number should be")
    return node


def _typed(value: object, kind: type[Kind], role: str) -> Kind:
    if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
        raise InputError(f"in the certificate, {role} must be {_KINDS[kind]}")
    return value


def _field(data: Any, key: str, kind: type[Kind]) -> Kind:
    if key not in data:
        raise InputError(f"the certificate lacks the key {key!r}")
    return _typed(data[key], kind, repr(key))


def _optional(data: Data, key: str) -> Data:
    return _field(data, key, dict) if key in data else {}


def _items(data: Any, key: str, kind: type[Kind]) -> list[Kind]:
    return [_typed(item, kind, f"each item of {key!r}") for item in _field(data, key, list)]


def _keys(data: Any, *known: str) -> Any:
    for key in data:
        if key not in known:
            raise InputError(f"the certificate has an unknown key {key!r}")
    return data
