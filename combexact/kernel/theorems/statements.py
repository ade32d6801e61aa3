"""The statements that a theorem's certificate makes."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from combexact.errors import InputError, Rejected
from combexact.kernel.certificate import Condition, Identifier, decode, decoded, typed, without
from combexact.syntax.text import to_text
from combexact.syntax.tree import Node, children, free_uses
from combexact.theory.elaboration import elaborate
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import FAMILY_KEYS, OWN_FAMILY, read_family
from combexact.theory.fields import Arities, Fields, symbols
from combexact.theory.methods import CLAIM_METHODS
from combexact.theory.others import OtherFamily
from combexact.theory.signatures import DEFINED
from combexact.theory.statement import (
    ANY_ORDER,
    DOMAINS,
    NUMBERS_ALONE,
    Domain,
    Statement,
    SubsetName,
    read_thresholds,
)

_LISTS = ("given", "each", "subsets", "partitions")


@dataclass(frozen=True)
class _Relation:
    """It stands alone: it names no file and no abbreviation."""

    claim: Condition
    family: object
    method: tuple[str, ...] = ("pessimistic",)
    eps: str = "(0, 1)"
    each: tuple[Identifier, ...] = ()
    given: tuple[Condition, ...] = ()
    subsets: tuple[object, ...] = ()
    partitions: tuple[Identifier, ...] = ()
    others: Mapping[Identifier, Mapping[str, object]] = field(default_factory=dict)
    title: str = ""


def read_statements(theorem: Mapping[str, object], key: str = "claim") -> tuple[Statement, ...]:
    """Those under `claim`, or under `steps`.

    An item adds to the theorem's `given`, `each` and other names, and replaces its other keys.
    """
    relations = []
    for item in typed(theorem.get(key, []), list, key):
        own = typed(item, dict, key)
        joined: dict[str, object] = {
            x: [y for keys in (theorem, own) for y in typed(keys.get(x, []), list, x)]
            for x in _LISTS
        }
        outer, inner = (typed(keys.get("others", {}), dict, "others") for keys in (theorem, own))
        joined["others"] = outer | inner
        relations.append(decode(_Relation, {**without(theorem, "claim", "steps"), **own, **joined}))
    families = [x.family for x in relations if x.family not in [*DOMAINS]]
    families += [other.get("family") for x in relations for other in x.others.values()]
    if not all(isinstance(family, dict) for family in families):
        raise InputError("in the certificate, a family must be written out")
    if not (relations or key != "claim") or not all(relation.method for relation in relations):
        raise InputError("the certificate has no relation, or no method for one")
    return tuple(map(_statement, relations))


def _statement(relation: _Relation) -> Statement:
    own = relation.family
    family: FamilyDefinition | Domain = DOMAINS[own] if isinstance(own, str) else _family(own)
    others = [_other(name, table) for name, table in relation.others.items()]
    offered = {
        name: x
        for name, x in DEFINED.items()
        if family != NUMBERS_ALONE and (x.kind != "order" or family == ANY_ORDER)
    }
    subsets = [
        *(SubsetName(x, is_partition=True) for x in relation.partitions),
        *_subsets(relation),
    ]
    declared = ("L", "l", "k", "eps", *family.parameters, *family.defaults, *relation.each)
    declared += (*{name for other in others for name in other.shared} - {*declared},)
    _require_known((x for other in others for _, x in other.values), symbols({*declared} - {"eps"}))
    declared += (*relation.others,)
    if len({*declared, *(x.name for x in subsets)}) < len(declared) + len(subsets):
        raise InputError("in the certificate, a name in 'each' already has a meaning")
    if {*relation.method} - CLAIM_METHODS.keys() or (subsets and not offered):
        raise InputError("the certificate has an unknown method, or subsets of nothing")
    arities = {**{name: x.arities for name, x in offered.items()}, **symbols(declared)}
    for name, condition, is_partition in subsets:
        _require_known([condition] if condition else [], {**arities, "a": (0,)})
        arities[name] = (0, 1) if is_partition else (0,)
    _require_known([relation.claim, *relation.given], arities)
    return elaborate(
        relation.claim,
        family=family,
        methods=relation.method,
        given=relation.given,
        indices=relation.each,
        eps=read_thresholds(relation.eps),
        offered=offered,
        subsets=subsets,
        others=others,
    )


def _family(table: object) -> FamilyDefinition:
    return read_family(OWN_FAMILY, Fields(table, FAMILY_KEYS))


def _other(name: str, table: Mapping[str, object]) -> OtherFamily:
    family = _family(table["family"])
    values = decoded(Mapping[str, Node], without(table, "family"), "others")
    if not values.keys() <= {*family.parameters, *family.defaults}:
        raise InputError(f"in the certificate, {name} has a value for what is no parameter of it")
    return OtherFamily(name, family, (*values.items(),))


def _subsets(relation: _Relation) -> Iterator[SubsetName]:
    """An item is a name, or an object from names to conditions."""
    for item in relation.subsets:
        if isinstance(item, dict):
            pairs = decoded(Mapping[Identifier, Condition], item, "subsets").items()
            yield from (SubsetName(name, condition) for name, condition in pairs)
        else:
            yield SubsetName(decoded(Identifier, item, "subsets"))


def _require_known(nodes: Iterable[Node], arities: Arities) -> None:
    for use in chain.from_iterable(map(free_uses, nodes)):
        if len(children(use)) not in arities.get(use.name, ()):
            raise Rejected(f"no rule speaks of {to_text(use)}")
