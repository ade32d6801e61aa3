"""The formula for Q of a user's own error matrix, from its generating and destroying sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gmpy2 import mpq

from combexact import limits
from combexact.catalog.claim_format import claim
from combexact.derivations.derivation import Derivation
from combexact.derivations.example import check_size, threshold
from combexact.derivations.matrix_formulas import (
    choice_formula,
    overfitting_formula,
    signed_sum,
    step_function,
)
from combexact.derivations.situation import Situation
from combexact.derivations.tables import algorithm_trees, algorithms_table, terms_table
from combexact.derivations.worked import values_in_words, with_result
from combexact.documents.blocks import Math, Paragraph, Phrase
from combexact.engines.conjectures import check_sets
from combexact.engines.generating import check_deterministic
from combexact.errors import Undecided
from combexact.exact.rational import Exact, exact
from combexact.formulas.evaluate import evaluate
from combexact.formulas.parse import parse
from combexact.model.generating import GeneratingSets
from combexact.model.law import train_size
from combexact.model.matrix import ErrorMatrix
from combexact.narration.argument import prose
from combexact.narration.narrator import METHOD_WORDS
from combexact.narration.notation import Notated, Prose
from combexact.narration.steps import ENUMERATED, Check, Step, StepFailed
from combexact.syntax.tree import Call, Compare, Name, Node, Number, free_names, map_children
from combexact.theory.methods import method_named
from combexact.theory.statement import Thresholds
from combexact.verification.observation import Observation, by_reference
from combexact.verification.thresholds import decide
from combexact.wording.notation import Notation, conventions

_THRESHOLDS = Thresholds(mpq(0), mpq(1), with_low=True, with_high=True)
_EVERY_EPS = Phrase("every ", Math(rf"\varepsilon \in {_THRESHOLDS}", f"ε in {_THRESHOLDS}"))
_CONJECTURE = (
    "chosen(a, X) == Sum(coefficient(a, v)*within(term_generating_set(a, v), X)"
    "*within(term_destroying_set(a, v), Xbar), (v, 1, terms(a)))"
)
_MATRIX = """The objects `x_1`, `x_2` and so on are the rows of the error matrix, and the set `A` of
algorithms holds its columns. The algorithm `a` makes `n(a)` errors in all. The method chooses
`mu(X)` on the train set `X`, whose test set is `Xbar`, and chooses `a` with the probability `P(a)`.
Here"""
# The title and the words of each kind of step.
_STEPS = {
    "sets": (
        "Generating and destroying sets",
        """Find which splits choose each algorithm. The algorithm `a` has `terms(a)` rows in the
        table. Row `v` applies to a split if its generating set `term_generating_set(a, v)` is in
        the train set and its destroying set `term_destroying_set(a, v)` is in the test set. The
        coefficients `coefficient(a, v)` of an algorithm's rows that apply add up to 1 if it is
        chosen, and to 0 if not.""",
    ),
    "first choice": (
        "The probability of {a}",
        """A row that fixes `i` objects in the train set and `j` in the test set applies to
        `C(L - i - j, l - i)` splits. Add these counts over the rows of {a}, each times its
        coefficient, and collect equal terms.""",
    ),
    "choice": ("The probability of {a}", "Count the splits that choose it in the same way."),
    "never": ("The probability of {a}", "No split chooses it."),
    "total": ("A check", "The probabilities add up to 1."),
    "tails": (
        "A sum of tails",
        """An algorithm with `n(a)` errors overfits when at most `l/L*(n(a) - eps*k)` of them are
        in the train set. Where a row applies, the errors on its generating set are in the train
        set for certain, and the number of train errors on its free objects is hypergeometric. So
        each row contributes its count times a tail. Add them, collect equal terms, and drop those
        that are 0 for all `eps >= 0`.""",
    ),
    "steps": (
        "A step function",
        """A tail changes only where its argument passes a whole number, so the probability of
        overfitting is a step function of `eps`. Beyond the last step it is 0.""",
    ),
    "value": ("The value", "Read it off at the given threshold."),
}


def derive_matrix(matrix: ErrorMatrix, train: Any, eps: Any, method: str) -> Derivation:
    check_deterministic(method_named(method).name)
    l = train_size(train, matrix.objects)
    value = threshold(eps, _THRESHOLDS, "the derivation")
    situation = Situation(matrix, {"L": matrix.objects, "l": l}, method)
    check_size(situation.split_count, limits.SEARCHED_SPLITS, "splits")
    check_size(matrix.objects, limits.DERIVED_OBJECTS, "objects")
    check_size(matrix.algorithms, limits.DERIVED_ALGORITHMS, "algorithms")
    sets = situation.seen.general_sets
    check_size(sum(map(len, sets.terms)), limits.DERIVED_TERMS, "pairs of sets")
    return derive_from_sets(sets, value)


def derive_from_sets(sets: GeneratingSets, eps: Exact | None) -> Derivation:
    situation = Situation(sets.matrix, {"L": sets.matrix.objects, "l": sets.train}, sets.method)
    steps, used = _Steps(sets, situation), [parse("l + Q + H(L, l, m, s) + [s > 0]")]
    method = f". The {sets.method} method {METHOD_WORDS[sets.method]}."
    own = *steps.words(_MATRIX), " ", *values_in_words(situation.sizes), method
    setting = Paragraph(conventions(used), topic="Notation"), Paragraph(own, topic="The algorithms")
    blocks = *setting, algorithms_table(sets.matrix)
    return Derivation("Overfitting of an error matrix", blocks, tuple(steps.all(eps)))


@dataclass(frozen=True)
class _Steps:
    sets: GeneratingSets
    situation: Situation

    def all(self, eps: Exact | None) -> Iterator[Step]:
        algorithms, choice = range(self.sets.matrix.algorithms), self.sets.choice()
        yield self._conditions()
        for a in algorithms:
            sides = Call("P", (Number(a),)), choice_formula(self.sets, a)
            kind = "never" if not choice[a] else "choice" if any(choice[:a]) else "first choice"
            yield self._checked(kind, with_result(exact(choice[a]), *sides), a)
        shares = signed_sum((exact(p),) for p in choice)
        total = parse("Sum(P(a), (a, 0, algorithms - 1))")
        yield self._checked("total", with_result(1, total, shares))
        tails = overfitting_formula(self.sets)
        yield self._checked("tails", Compare((Name("Q"), tails), ("==",)))
        steps = step_function(self._seen.law.deviations)
        yield self._checked("steps", Compare((Name("Q"), steps), ("==",)))
        if eps is not None:
            value = exact(evaluate(tails, {"eps": eps}))
            yield self._checked("value", with_result(value, Call("Q", (Number(eps),))))

    @cached_property
    def _seen(self) -> Observation:
        """By a visit to every split."""
        matrix = self.sets.matrix
        return Observation(matrix, matrix.objects, self.sets.train, self.sets.method, by_reference)

    @cached_property
    def _notation(self) -> Notation:
        conjecture = claim(_CONJECTURE, family="any-matrix", each=["a"])
        return Notation(conjecture, names=algorithm_trees(self.sets.matrix))

    def _shown(self, tree: Node) -> Notated:
        return Notated(tree, notation=self._notation)

    def words(self, text: str, a: int = 0) -> Prose:
        words = prose(" ".join(text.split()), self._notation.claim.parts[0])
        named = (self._notation.names[a] if getattr(x, "label", "") else x for x in words)
        return tuple(self._shown(x) if isinstance(x, Node) else x for x in named)

    def _step(self, kind: str, tree: Node, check: Check, a: int = 0, **more: Any) -> Step:
        title, sentence = (self.words(text, a) for text in _STEPS[kind])
        return Step(sentence, self._shown(tree), check, title=Phrase(*title), **more)

    def _checked(self, kind: str, tree: Node, a: int = 0) -> Step:
        relation = self.situation.evaluable(_without_results(tree))
        names, has_eps = free_names(relation), "eps" in free_names(relation)
        scope = {name: self._seen[name] for name in names - {"eps"}}
        found = decide(relation, scope, _THRESHOLDS if has_eps else None)
        if found.failure is not None:
            place = "".join(f" at eps={x}" for x in found.failure.values())
            raise StepFailed(f"{self._shown(tree)} is false{place}")
        if found.problem:
            raise Undecided(f"{self._shown(tree)} could not be checked: {found.problem}")
        covered = "every split", *[_EVERY_EPS] * has_eps
        check = Check(ENUMERATED, covered, self.situation.split_count)
        conditions = (self._shown(_THRESHOLDS.condition),) * has_eps
        return self._step(kind, tree, check, a, conditions=conditions)

    def _conditions(self) -> Step:
        """Conjecture 2, which `check_sets` tests for the sets in the table."""
        sets = self.sets
        found = check_sets(sets.matrix, sets.train, sets, sets.method)
        if not found:
            raise StepFailed(f"the generating sets are wrong: {found.reason}")
        cases = self.situation.split_count * sets.matrix.algorithms
        check = Check(ENUMERATED, ("every algorithm", "every split"), cases)
        return self._step("sets", parse(_CONJECTURE), check, table=terms_table(sets))


def _without_results(node: Node) -> Node:
    match node:
        case Call("result", (value,)):
            return value
    return map_children(node, _without_results)
