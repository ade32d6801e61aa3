"""The proof of a formula: its steps replayed from a certificate, or written into one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from combexact.errors import InputError, Rejected
from combexact.exact.rational import Exact, exact
from combexact.kernel.certificate import INLINE, Data, decode, encode, typed, value_at, without
from combexact.kernel.identities.goals import NARROW, Goal, simplify_goal
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import (
    BothWays,
    Congruence,
    Either,
    Extreme,
    Lemma,
    Naming,
    Reduction,
    Roots,
    Rounding,
    Squares,
    Termwise,
    claims_left,
)
from combexact.kernel.identities.rules import (
    Bound,
    Cancel,
    Cases,
    Equality,
    Induction,
    Residues,
    Rewrite,
    Rule,
    Signs,
    Split,
    Unroll,
    cases_left,
    strip_width,
)
from combexact.kernel.identities.translate import goal_of
from combexact.kernel.proof import Conjunction, Proof, Step
from combexact.syntax.tree import conjuncts

DEEPEST_STEP = 150
_ON_GOALS: Mapping[str, type[Rule]] = {
    "cancel": Cancel,
    "cases": Cases,
    "residues": Residues,
    "unroll": Unroll,
    "rewrite": Rewrite,
    "induction": Induction,
    "signs": Signs,
    "equality": Equality,
    "split": Split,
    "bound": Bound,
}
_ON_FORMULAS: Mapping[str, type[Reduction]] = {
    "lemma": Lemma,
    "name": Naming,
    "roots": Roots,
    "either": Either,
    "both": BothWays,
    "termwise": Termwise,
    "extreme": Extreme,
    "squares": Squares,
    "round": Rounding,
    "congruence": Congruence,
}
_NAMES: Mapping[type, str] = {
    kind: name for rules in (_ON_GOALS, _ON_FORMULAS) for name, kind in rules.items()
}


@dataclass(frozen=True)
class FormulaCertificate:
    """`witness` is a point that meets the conditions. `proofs` are read as they are needed."""

    claim: Proposition = field(metadata=INLINE)
    witness: Mapping[str, str]
    proofs: object


def check_formula(data: Data, version: int) -> Proof:
    """If this returns, the claim is true and says something."""
    certificate = decode(FormulaCertificate, data)
    claim = certificate.claim
    witness = read_witness(certificate.witness, claim.names)
    if not claim.allows(witness):
        raise Rejected("the witness does not satisfy the conditions")
    if version == 1:
        goals = [goal_of(claim, part) for part in conjuncts(claim.statement)]
        steps = _in_order(goals, NARROW, certificate.proofs, 1)
    else:
        steps = check_steps(claim, certificate.proofs).then
    return Proof(claim, Conjunction(), steps, witnesses=(witness,))


def read_witness(stored: Mapping[str, str], names: Sequence[str]) -> dict[str, Exact]:
    for name in sorted(stored.keys() - {*names}):
        raise InputError(f"the certificate has an unknown key {name!r}")
    return {name: exact(value_at(stored, name, str)) for name in names}


def check_steps(claim: Proposition, data: object, depth: int = 1) -> Step[Proposition]:
    """If this returns, the claim is defined and true wherever its conditions hold, if anywhere."""
    _require_shallow(depth)
    steps, checked = typed(data, dict, "proofs"), list[Step[Any]]()
    for number, part in enumerate(conjuncts(claim.statement), 1):
        name = f"part {number}"
        step = _optional(steps, name)
        if step and (kind := _ON_FORMULAS.get(value_at(step, "rule", str))):
            rule, later = decode(kind, without(step, "rule", "then")), _optional(step, "then")
            then = tuple(
                replace(check_steps(left, _optional(later, label), depth + 1), name=label)
                for label, left in claims_left(claim, part, rule)
            )
            checked.append(Step(claim.stating(part), rule, then, name))
        else:
            checked += _by_name([goal_of(claim, part).named(name)], NARROW, steps, depth)
    return Step(claim, Conjunction(), tuple(checked))


def _by_name(left: list[Goal], width: int, steps: Data, depth: int) -> tuple[Step[Goal], ...]:
    """A goal that cancels needs no step, and a step for no goal is not read."""
    _require_shallow(depth)
    checked = []
    for goal in left:
        data = _optional(steps, goal.name)
        names = (typed(x, str, "solved") for x in typed(data.get("solved", []), list, "solved"))
        goal = simplify_goal(goal, width, [*map(goal.space.position, names)] if data else None)
        if goal.cancels:
            checked.append(Step(goal, Cancel(), name=goal.name))
            continue
        if not data:
            raise Rejected(f"the terms do not cancel in {goal.name!r}, which has no proof")
        rule, later = _rule(without(data, "solved"), goal), _optional(data, "then")
        then = _by_name(cases_left(goal, rule), strip_width(rule), later, depth + 1)
        checked.append(Step(goal, rule, then, goal.name))
    return tuple(checked)


def _in_order(left: list[Goal], width: int, steps: object, depth: int) -> tuple[Step[Goal], ...]:
    """Version 1 lists a step for each goal."""
    _require_shallow(depth)
    listed = [typed(step, dict, "proofs") for step in typed(steps, list, "proofs")]
    if len(left) != len(listed):
        raise Rejected(f"{len(left)} goals are left, but {len(listed)} proofs follow")
    checked = []
    for goal, data in zip(left, listed, strict=True):
        goal, rule = simplify_goal(goal, width), _rule(data, goal)
        later = [] if isinstance(rule, Cancel) else value_at(data, "then", list)
        then = _in_order(cases_left(goal, rule), strip_width(rule), later, depth + 1)
        checked.append(Step(goal, rule, then, goal.name))
    return tuple(checked)


def _rule(data: Data, goal: Goal) -> Rule:
    if (name := value_at(data, "rule", str)) not in _ON_GOALS:
        raise InputError(f"the certificate has an unknown rule {name!r}")
    return decode(_ON_GOALS[name], without(data, "rule", "then"), goal.space)


def _optional(data: Data, key: str) -> Data:
    return typed(data.get(key, {}), dict, key)


def _require_shallow(depth: int) -> None:
    if depth > DEEPEST_STEP + 1:
        raise Rejected(f"the steps nest more than {DEEPEST_STEP} deep")


def written(step: Step[Any]) -> Data:
    """The data from which `check_steps` makes this step again."""
    later = {x.name: data for x in step.then if (data := written(x))}
    if isinstance(step.rule, Conjunction | Cancel):
        return later
    goal = step.claim if isinstance(step.claim, Goal) else None
    solved = [goal.space.names[position] for position in goal.solved] if goal else []
    fields = {"rule": _NAMES[type(step.rule)], **encode(step.rule, goal.space if goal else None)}
    return fields | {key: x for key, x in (("solved", solved), ("then", later)) if x}
