"""Checking a step, by the prover or by enumeration. Whatever is not confirmed is an error."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from combexact.catalog.universes.universe import Universe
from combexact.derivations.deciding import Question
from combexact.derivations.situation import Situation
from combexact.documents.blocks import Math, Phrase
from combexact.errors import CombexactError, Undecided, Undefined
from combexact.formulas.evaluate import evaluate
from combexact.formulas.formula import Formula, formula
from combexact.narration.argument import Argument, Assertion
from combexact.narration.steps import ENUMERATED, PROVED, Check
from combexact.proving.formulas import prove_formula, read_proposition
from combexact.syntax.tree import Node, free_names
from combexact.syntax.values import Scope
from combexact.theory.statement import Thresholds
from combexact.verification.cases import Case, cases
from combexact.verification.verdict import point_text

# Of the matrices or orders that `verify` tries at one size, how many every step is tried on.
_DRAWN = 12
_SECONDS = 10
_SIZES = ("1 <= l", "l < L", "k == L - l")


class StepFailed(CombexactError):
    """A step of a derivation is false."""

    exit_status = 1


@dataclass(frozen=True)
class Checker:
    """Checks the steps of one argument, all in the same small situations."""

    argument: Argument

    def check(self, assertion: Assertion) -> Check:
        # A step that goes to the prover is tried too, since no case may meet its hypotheses.
        question = Question(assertion.formula)
        tried = enumerate_cases(assertion, question, self._situations, self._thresholds)
        if assertion.certificate:
            return Check(PROVED, certificate=assertion.certificate)
        if assertion.prove:
            return Check(PROVED, certificate=self._proof(assertion))
        return Check(ENUMERATED, (*self._range(), *coverage(question, self._thresholds)), tried)

    def _proof(self, assertion: Assertion) -> dict[str, Any]:
        signs = [f"{name} >= 0" for name in self.argument.claim.parts[0].family.parameters]
        numeric = {"L", "l", "k", *self.argument.claim.parts[0].family.parameters}
        hypotheses = (node for node in self.argument.hypotheses if free_names(node) <= numeric)
        given = [
            *map(formula, (*_SIZES, *signs)),
            *map(Formula, (*hypotheses, *assertion.conditions)),
        ]
        outcome = prove_formula(
            read_proposition(assertion.formula, given, assertion.formula.names & {"eps"}), _SECONDS
        )
        if outcome.verdict == "refuted":
            raise StepFailed(f"{assertion.formula} is false: {outcome.reason}")
        if outcome.verdict != "proved" or outcome.certificate is None:
            raise Undecided(f"{assertion.formula} could not be proved: {outcome.reason}")
        return outcome.certificate

    @property
    def _thresholds(self) -> Thresholds:
        return self.argument.claim.parts[0].eps

    @cached_property
    def _situations(self) -> list[Situation]:
        candidates = (
            Situation(case.subject, {**case.parameters, "l": l}, method)
            for L in range(2, self.argument.max_size + 1)
            for case in self._cases(L)
            for l in range(1, L)
            for method in self.argument.methods
        )
        return [found for found in candidates if meets(self.argument.hypotheses, found)]

    def _cases(self, L: int) -> list[Case]:
        family = self.argument.claim.parts[0].family
        free = self.argument.claim.parts[0].statement.parameters
        found = list(cases(family, L, free, self.argument.hypotheses))
        of_subject = [x for x in self.argument.hypotheses if "monotone" in free_names(x)]
        found = [x for x in found if meets(of_subject, Situation(x.subject, {"L": L, "l": 1}, ""))]
        is_drawn = isinstance(family, Universe) and len(found) > _DRAWN
        return Random(L).sample(found, _DRAWN) if is_drawn else found

    def _range(self) -> list[str]:
        family, size = self.argument.claim.parts[0].family, self.argument.max_size
        limit = Math(rf"L \le {size}", f"L ≤ {size}")
        if not isinstance(family, Universe) or not family.kinds:
            return [Phrase("all parameters with ", limit)]
        drawn = len({id(situation.subject) for situation in self._situations})
        methods = " and ".join(self.argument.methods)
        return [Phrase(f"{drawn} seeded {family.noun} with ", limit), f"{methods} choice"]


def meets(hypotheses: Iterable[Node], situation: Situation) -> bool:
    return all(evaluate(node, situation.scope(free_names(node))) for node in hypotheses)


def instances(assertion: Assertion, situation: Situation) -> Iterator[Scope]:
    """The values of the step's indices, and of whatever else its conditions name."""
    names = frozenset().union(*map(free_names, assertion.conditions))
    return assertion.instances(situation.scope(names - {x.name for x in assertion.indices}))


def enumerate_cases(
    assertion: Assertion, question: Question, where: Sequence[Situation], thresholds: Thresholds
) -> int:
    """The number of cases, all of which hold. A step about one split has a case for each split."""
    tried, indices = 0, [index.name for index in assertion.indices]
    for situation in where:
        scope = situation.scope(question.names.difference(indices))
        for values in instances(assertion, situation):
            try:
                failure = question.failure(situation, {**scope, **values}, thresholds)
            except (Undefined, Undecided) as error:
                raise Undecided(f"{assertion.formula} could not be checked: {error}") from None
            if failure is not None:
                point = {**situation.sizes, **{name: values[name] for name in indices}}
                place = point_text(point, situation.method) + failure
                raise StepFailed(f"{assertion.formula} is false at {place}")
            tried += len(situation.splits) if question.is_about_one_split else 1
    if not (tried or assertion.certificate):
        raise Undecided(f"{assertion.formula} could not be checked: no case meets its hypotheses")
    return tried


def coverage(question: Question, thresholds: Thresholds) -> list[str]:
    """Words for what each case went over."""
    every_eps = Phrase("every ", Math(rf"\varepsilon \in {thresholds}", f"ε in {thresholds}"))
    return [*["every split"] * question.visits_splits, *[every_eps] * ("eps" in question.names)]
