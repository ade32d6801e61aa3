"""The statements that a theorem's certificate makes."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain

from combexact.errors import InputError, Rejected
from combexact.kernel.certificate import Condition, Identifier, decode, typed, value_at, without
from combexact.syntax.text import to_text
from combexact.syntax.tree import children, free_uses
from combexact.theory.elaboration import elaborate
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import FAMILY_KEYS, OWN_FAMILY, read_family
from combexact.theory.fields import Fields, symbols
from combexact.theory.quantities import DEFINED
from combexact.theory.statement import Domain, Statement, read_thresholds

NUMBERS_ALONE = Domain("numbers", least_size=1)
_LISTS = ("given", "each")


@dataclass(frozen=True)
class _Relation:
    """It stands alone: it names no file and no abbreviation."""

    claim: Condition
    family: object
    method: tuple[str, ...] = ("pessimistic",)
    eps: str = "(0, 1)"
    each: tuple[Identifier, ...] = ()
    given: tuple[Condition, ...] = ()
    title: str = ""


def read_statements(theorem: Mapping[str, object]) -> tuple[Statement, ...]:
    """An item of `claim` adds to the theorem's `given` and `each`, and replaces its other keys."""
    relations = []
    for item in value_at(theorem, "claim", list):
        own = typed(item, dict, "claim")
        joined = {
            x: [y for keys in (theorem, own) for y in typed(keys.get(x, []), list, x)]
            for x in _LISTS
        }
        relations.append(decode(_Relation, {**without(theorem, "claim"), **own, **joined}))
    if not all(isinstance(x.family, dict) or x.family == NUMBERS_ALONE.name for x in relations):
        raise InputError("in the certificate, a family must be written out")
    if not relations or not all(relation.method for relation in relations):
        raise InputError("the certificate has no relation, or no method for one")
    return tuple(map(_statement, relations))


def _statement(relation: _Relation) -> Statement:
    family: FamilyDefinition | Domain = NUMBERS_ALONE
    if isinstance(relation.family, dict):
        family = read_family(OWN_FAMILY, Fields(relation.family, FAMILY_KEYS))
    offered = DEFINED if isinstance(family, FamilyDefinition) else {}
    declared = ("L", "l", "k", "eps", *family.parameters, *family.defaults, *relation.each)
    if len({*declared}) < len(declared):
        raise InputError("in the certificate, a name in 'each' already has a meaning")
    arities = {**{name: x.arities for name, x in offered.items()}, **symbols(declared)}
    for use in chain.from_iterable(map(free_uses, (relation.claim, *relation.given))):
        if len(children(use)) not in arities.get(use.name, ()):
            raise Rejected(f"no rule speaks of {to_text(use)}")
    return elaborate(
        relation.claim,
        family=family,
        methods=relation.method,
        given=relation.given,
        indices=relation.each,
        eps=read_thresholds(relation.eps),
        offered=offered,
    )
