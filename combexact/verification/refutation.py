"""Confirming a failure with the reference engine, and describing it."""

import shlex
from collections.abc import Mapping
from itertools import islice

from combexact.catalog.claims import Claim
from combexact.catalog.universes.universe import Universe
from combexact.exact.rational import result
from combexact.exact.real import public
from combexact.formulas.evaluate import evaluate
from combexact.formulas.hypotheses import failing_link
from combexact.model.family import Family
from combexact.model.ordered import OrderedSample
from combexact.syntax.tree import Logic, Name, Node
from combexact.theory.family import FamilyDefinition
from combexact.theory.family_format import OWN_FAMILY
from combexact.theory.methods import METHODS
from combexact.verification.observation import by_engines, by_reference
from combexact.verification.points import Point, lookup
from combexact.verification.relation import Relation
from combexact.verification.verdict import Counterexample

_SHOWN_CELLS, _SHOWN_RULES = 1_000_000, 10_000


def confirm(claim: Claim, point: Point, cleared: int | None) -> Counterexample:
    """Evaluate the failure again at plain rationals, with quantities that another engine counts.

    `cleared` is None where every smaller case has been tried, or else how far that is so.
    """
    L, relation = point.values["L"], Relation(point.part.statement.evaluable)
    observation = point.observe(by_reference if cleared is None else by_engines)
    value_of = lookup({**point.values, "k": L - point.values.get("l", 0)}, observation)
    scope = {
        name: value_of(name) for name in point.part.statement.evaluable.names | point.values.keys()
    }
    hypotheses = relation.hypotheses
    if not all(evaluate(node, scope) for node in hypotheses) or evaluate(relation.tree, scope):
        raise AssertionError(f"the reference engine does not confirm that {claim.id} fails")
    failing = relation.tree
    while isinstance(failing, Logic) and failing.operator == "and":
        failing = next(node for node in failing.operands if not evaluate(node, scope))
    link = failing_link(failing, scope)
    left, right = [public(evaluate(x, scope)) for x in link.operands] if link else [None, None]
    family, subject = point.part.family, point.case.subject
    is_shown = observation.has_matrix and _is_small(subject)
    return Counterexample(
        part=point.part,
        parameters={name: result(x) if name == "eps" else x for name, x in point.shown.items()},
        left=left,
        right=right,
        operator=link.operators[0] if link else "",
        method=point.method,
        matrix=observation.matrix if is_shown else None,
        details=family.details(subject) if isinstance(family, Universe) else "",
        command=_command(claim, point, cleared is not None),
        cleared=cleared,
    )


def _is_small(subject: object) -> bool:
    """Whether its matrix can be written out, which the claim itself may not have needed."""
    if isinstance(subject, OrderedSample):
        return not any(True for _ in islice(subject.order.up_sets(), _SHOWN_RULES, None))
    return not isinstance(subject, Family) or subject.algorithms * subject.objects <= _SHOWN_CELLS


def _command(claim: Claim, point: Point, is_lone: bool) -> str:
    """One that finds the same counterexample; a claim made in Python has none."""
    if not claim.argument:
        return ""
    start, values = f"combexact verify {shlex.quote(claim.argument)}", point.shown
    if not is_lone:
        return f"{start} --max-size {max(values['L'], 2)}"
    if any(
        getattr(part.family, "kinds", ()) or part.family != point.part.family
        for part in claim.parts
    ):
        return start
    uses_split = any(part.statement.uses_split for part in claim.parts)
    return " ".join([start, *_options({"l": 1, **values} if uses_split else values)])


def _options(values: Mapping[str, object]) -> list[str]:
    """The words that give these values on a command line."""
    flags = {"l": "--train", "eps": "--eps"}
    sizes = (
        f"{x}={n}" for x, n in values.items() if isinstance(n, int) and x not in (*flags, "mu(X)")
    )
    return [*sizes, *(f"{flag} {values[x]}" for x, flag in flags.items() if x in values)]


def compute_command(found: Counterexample) -> str:
    """A command that gives the left side alone, where that is Q or CCV of a family with a name."""
    part, values = found.part, found.parameters
    sides: tuple[Node, ...] = getattr(part.relation.tree, "operands", ())
    is_computed = len(sides) == 2 and sides[0] in (Name("Q"), Name("CCV"))
    is_named = isinstance(part.family, FamilyDefinition) and part.family.name != OWN_FAMILY
    if not (is_computed and is_named and found.method in METHODS and found.cleared is None):
        return ""
    options = _options(
        {name: x for name, x in values.items() if name not in part.statement.indices}
    )
    options += [f"--method {found.method}"] * (found.method != "pessimistic")
    start = f"combexact compute {shlex.quote(part.family.name)}"
    return " ".join([start, *options, "--engine reference"])
