"""The formula for Q of a user's own error matrix, from its generating and destroying sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq

from combexact import limits
from combexact.catalog.quantities import quantities_of
from combexact.catalog.vocabulary import Vocabulary
from combexact.derivations.checks import StepFailed, coverage, enumerate_cases
from combexact.derivations.deciding import Question
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import check_size, threshold
from combexact.derivations.matrix_formulas import (
    choice_formula,
    overfitting_formula,
    signed_sum,
    step_function,
)
from combexact.derivations.situation import Situation
from combexact.derivations.tables import algorithms_table, terms_table
from combexact.derivations.worked import values_in_words, with_result
from combexact.documents.blocks import Block, Paragraph
from combexact.engines.conjectures import check_sets
from combexact.engines.generating import check_deterministic
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.model.generating import GeneratingSets
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.narration.argument import Assertion, argument_table, prose
from combexact.narration.notation import ARITIES, Notated, Prose
from combexact.narration.steps import ENUMERATED, Check, Step
from combexact.syntax.tree import Call, Compare, Name, Node, Number
from combexact.theory.methods import method_named
from combexact.theory.statement import Thresholds
from combexact.wording.numbering import name_trees

_THRESHOLDS = Thresholds(mpq(0), mpq(1), with_low=True, with_high=True)
_WORDS = Vocabulary({**quantities_of("any-matrix"), **ARITIES})
_CONJECTURE = parse(
    "chosen(a, X) == Sum(coefficient(a, v)*within(term_generating_set(a, v), X)"
    "*within(term_destroying_set(a, v), Xbar), (v, 1, terms(a)))"
)


def derive_matrix(matrix: ErrorMatrix, train: Any, eps: Any, method: str) -> Derivation:
    check_deterministic(method_named(method).name)
    l = train_size(train, matrix.objects)
    value = threshold(eps, _THRESHOLDS, "the derivation")
    situation = Situation(matrix, {"L": matrix.objects, "l": l}, method)
    check_size(situation.split_count, limits.SEARCHED_SPLITS, "splits")
    check_size(matrix.objects, limits.DERIVED_OBJECTS, "objects")
    check_size(matrix.algorithms, limits.DERIVED_ALGORITHMS, "algorithms")
    check_size(sum(map(len, situation.general_sets.terms)), limits.DERIVED_TERMS, "pairs of sets")
    return derive_from_sets(situation.general_sets, value)


def derive_from_sets(sets: GeneratingSets, eps: Exact | None) -> Derivation:
    matrix = sets.matrix
    situation = Situation(matrix, {"L": matrix.objects, "l": sets.train}, sets.method)
    table = argument_table("_matrix")
    sizes = values_in_words(situation.sizes)
    method = table["methods"][sets.method]
    setting = [prose(text, _WORDS) for text in table["setting"]]
    setting.append(("Here ", *sizes, f". The method is {sets.method}: {method}"))
    first, *others, last = setting
    paragraphs = Paragraph(first, topic="Notation"), *map(Paragraph, others)
    blocks: list[Block] = [*paragraphs, Paragraph(last, topic="The algorithms")]
    blocks.append(algorithms_table(matrix))
    steps = _Steps(sets, situation, table["says"])
    return Derivation("Overfitting of an error matrix", tuple(blocks), tuple(steps.all(eps)))


@dataclass(frozen=True)
class _Steps:
    sets: GeneratingSets
    situation: Situation
    sentences: dict[str, str]

    def all(self, eps: Exact | None) -> Iterator[Step]:
        algorithms, choice = range(self.sets.matrix.algorithms), self.sets.choice()
        yield self._conditions()
        for a in algorithms:
            sides = Call("P", (Number(a),)), choice_formula(self.sets, a)
            topic = "never" if not choice[a] else "choice" if any(choice[:a]) else "first_choice"
            yield self._checked(topic, with_result(exact(choice[a]), *sides), a)
        shares = signed_sum((exact(p),) for p in choice)
        total = parse("Sum(P(a), (a, 0, algorithms - 1))")
        yield self._checked("total", with_result(1, total, shares))
        tails = overfitting_formula(self.sets)
        yield self._checked("tails", Compare((Name("Q"), tails), ("==",)))
        steps = step_function(self.situation.value("Q").tail)
        yield self._checked("steps", Compare((Name("Q"), steps), ("==",)))
        if eps is not None:
            value = exact(evaluate(tails, {"eps": eps}))
            yield self._checked("value", with_result(value, Call("Q", (Number(eps),))))

    def _sentence(self, topic: str, a: int = 0) -> Prose:
        words = prose(self.sentences[topic].replace("{a}", f"algorithm({a})"), _WORDS)
        return tuple(x if isinstance(x, str) else self._notated(x.tree) for x in words)

    def _notated(self, tree: Node) -> Notated:
        return Notated(tree, symbols=name_trees(self.sets.matrix.names))

    def _checked(self, topic: str, tree: Node, a: int = 0) -> Step:
        assertion = Assertion(self._sentence(topic, a), self._notated(tree))
        question = Question(assertion.formula)
        enumerate_cases(assertion, question, [self.situation], _THRESHOLDS)
        covered = "every split", *coverage(question, _THRESHOLDS)
        check = Check(ENUMERATED, covered, self.situation.split_count)
        conditions = (Notated(_THRESHOLDS.condition),) if "eps" in question.names else ()
        return Step(assertion.sentence, assertion.formula, check, conditions)

    def _conditions(self) -> Step:
        """Conjecture 2, which `check_sets` tests for the sets in the table."""
        sets = self.sets
        found = check_sets(sets.matrix, sets.train, sets, sets.method)
        if not found:
            raise StepFailed(f"the generating sets are wrong: {found.reason}")
        cases = self.situation.split_count * sets.matrix.algorithms
        check = Check(ENUMERATED, ("every algorithm", "every split"), cases)
        return Step(self._sentence("sets"), Notated(_CONJECTURE), check, table=terms_table(sets))
