"""The proof of a whole claim: each part, under each method, in each case."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from combexact.errors import Rejected
from combexact.kernel.certificate import Data, decode
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.replay import check_steps, read_witness
from combexact.kernel.proof import Conjunction, Judgment, Proof, Step
from combexact.kernel.theorems.arm_laws import Law
from combexact.kernel.theorems.counting import Count
from combexact.kernel.theorems.embedding import EMBEDDING, check_embedding, sides_of
from combexact.kernel.theorems.instance import OF_A_LAW, Instance
from combexact.kernel.theorems.reasons import Argument, Case, Link, TheoremCertificate
from combexact.kernel.theorems.routes import goals_left
from combexact.kernel.theorems.splits import check_on_a_split, is_about_one_split
from combexact.kernel.theorems.statements import read_statements
from combexact.kernel.theorems.subjects import law_in
from combexact.kernel.theorems.witness import Witness, find_witness, is_witness, witness_names
from combexact.syntax.building import all_equal, all_of, any_of, equal, implication
from combexact.syntax.tree import Call, Name, Node, free_names
from combexact.theory.family import FamilyDefinition
from combexact.theory.signatures import DEFINED
from combexact.theory.statement import Statement


@dataclass(frozen=True)
class ByCases:
    """The statement holds under the method, since its cases cover the parameters."""

    method: str


@dataclass(frozen=True)
class BySets:
    """The statement holds under the method by the rules on sets, whatever the matrix is."""

    method: str


@dataclass(frozen=True)
class ByLaws:
    """A comparison holds in a case. The steps after it are the laws, and then the link's goals."""

    instance: Instance
    laws: Mapping[str, Law]
    link: Link
    # The laws of other families and of spans, by the key of their subject.
    others: Mapping[str, Law]


@dataclass(frozen=True)
class ByCell:
    """A relation about one split holds in each cell of the law."""

    law: Count


def named(steps: Sequence[Statement], parts: Sequence[Statement]) -> dict[str, Statement]:
    """By their names in a certificate, in the order in which they are proved."""
    kinds = {"step": steps, "part": parts}
    return {f"{kind} {n}": x for kind, own in kinds.items() for n, x in enumerate(own, 1)}


def check_theorem(data: Data) -> Proof:
    """If this returns, the claim is defined and true for all sizes, parameters and thresholds."""
    certificate, proved, witnesses = decode(TheoremCertificate, data), [], []
    steps, parts = (read_statements(certificate.theorem, key) for key in ("steps", "claim"))
    for n, (place, statement) in enumerate(named(steps, parts).items()):
        shared = _by_sets(certificate, place, statement, statement.methods, steps[:n])
        for method in statement.methods:
            name, whole = f"{place}, {method}", Instance(statement, method)
            witnesses.append(_witness(whole, certificate.witnesses.get(name)))
            then = shared or _by_sets(certificate, name, statement, (method,), steps[:n])
            rule = BySets(method) if then else ByCases(method)
            proved.append(Step(statement, rule, then or _by_laws(certificate, name, whole), name))
    claim = Judgment(all_of(implication(all_of(x.given), x.formula) for x in parts))
    return Proof(claim, Conjunction(), tuple(proved), witnesses=tuple(witnesses))


def _by_sets(
    certificate: TheoremCertificate,
    name: str,
    statement: Statement,
    methods: tuple[str, ...],
    earlier: Sequence[Statement],
) -> tuple[Step[Any], ...]:
    if name not in certificate.general:
        return ()
    # Imported here, since most proofs about a family need none of it.
    from combexact.kernel.general.statements import check_statement

    return (check_statement(statement, methods, earlier, {**certificate.general[name]}),)


def _by_laws(certificate: TheoremCertificate, name: str, whole: Instance) -> tuple[Step[Any], ...]:
    statement, cases = whole.statement, certificate.proofs.get(name, ())
    asks = not free_names(statement.formula).isdisjoint(statement.quantities)
    if asks and (statement.subsets or not isinstance(statement.family, FamilyDefinition)):
        raise Rejected(f"{name} has no proof by the rules on sets, and no law speaks of it")
    covered = any_of(all_equal(map(Name, x.fixed), x.fixed.values()) for x in cases)
    whole.known.require(covered, f"{name} may have a case without a proof")
    return tuple(step for case in cases for step in _check_case(whole, case, certificate.laws))


def _witness(whole: Instance, stored: Mapping[str, str] | None) -> Witness:
    """Version 2 stored none."""
    if stored is None:
        return find_witness(whole.statement, whole.method)
    point = read_witness(stored, witness_names(whole.statement))
    if not is_witness(whole.statement, whole.method, point):
        raise Rejected("the witness does not meet the hypotheses")
    return point


def _check_case(whole: Instance, case: Case, arguments: Sequence[Argument]) -> Iterator[Step[Any]]:
    instance, laws = replace(whole, fixed=(*case.fixed.items(),)), {}
    is_on_a_split = is_about_one_split(instance.statement)
    for method in [instance.method] if is_on_a_split else instance.methods:
        laws[method] = instance.law(method, _cited(case, method, arguments))
    if is_on_a_split:
        yield Step(instance.statement, ByCell(check_on_a_split(instance, laws[instance.method])))
        return
    others = {
        x.key: law_in(x.setting, instance.method, _cited(case, x.key, arguments))
        for x in instance.subjects.values()
    }
    comparisons = [*instance.comparisons(laws | others)]
    if len(comparisons) != len(case.links):
        raise Rejected(f"{len(comparisons)} comparisons have {len(case.links)} proofs")
    for (stated, valued), link in zip(comparisons, case.links, strict=True):
        left: Iterable[tuple[str, Proposition]] = ()
        if link.route == EMBEDDING and link.embedding:
            check_embedding(instance, *sides_of(instance, stated, laws | others), link.embedding)
        else:
            left = goals_left(instance, stated, valued, link)
        goals = (
            replace(_checked(goal, json.dumps(link.proofs.get(name, {}))), name=name)
            for name, goal in left
        )
        then = (*_laws_in(stated, instance, laws), *goals)
        rule = ByLaws(instance, laws, link, others)
        yield Step(Judgment(stated, instance.hypotheses), rule, then)


def _cited(case: Case, key: str, arguments: Sequence[Argument]) -> Argument:
    if not 0 <= case.laws.get(key, -1) < len(arguments):
        raise Rejected(f"no law is cited under {key!r}")
    return arguments[case.laws[key]]


def _laws_in(stated: Node, instance: Instance, laws: Mapping[str, Law]) -> Iterator[Step[Any]]:
    """The formula of each quantity in the comparison. Its rule is the count that gives it."""
    for name in sorted(free_names(stated) & {*instance.statement.quantities} & {*OF_A_LAW}):
        method, measured = OF_A_LAW[name]
        law, arguments = laws[method or instance.method], DEFINED[name].arguments
        left = Call(name, tuple(map(Name, arguments))) if arguments else Name(name)
        given = [*law.setting.known.premises]
        given += (
            [law.choice.marks.is_algorithm] if isinstance(law, Count) and measured == "P" else []
        )
        yield Step(Judgment(equal(left, law.formula(measured)), tuple(given)), law, name=name)


@lru_cache(maxsize=64)
def _checked(goal: Proposition, proof: str) -> Step[Proposition]:
    """Several methods often leave the same goal."""
    return check_steps(goal, json.loads(proof))
