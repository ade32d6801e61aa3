"""What follows from a family's law: guessed from its small cases, and kept only if it is proved."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from random import Random
from typing import Literal

from combexact.budget import Deadline
from combexact.catalog.claim_format import load_family, read_hypotheses
from combexact.catalog.claims import Claim, Part
from combexact.documents.blocks import Block, Display, Heading, Note, Paragraph, Passage, listed
from combexact.documents.shown import Shown
from combexact.errors import NotApplicable
from combexact.formulas.formula import Formula
from combexact.formulas.simplifying.condensing import cost
from combexact.formulas.simplifying.tidy import hypotheses, hypotheses_of, tidy
from combexact.search.closed_forms import EVERY_EPS, law_theorem, proved_formula
from combexact.search.theorem_proofs import TheoremProof, found
from combexact.search.theorems.proofs import Missing
from combexact.syntax.building import filled, fresh, total
from combexact.syntax.tree import Compare, Name, Node, Number, negation
from combexact.theory.family import FamilyDefinition
from combexact.theory.measures import DEVIATION
from combexact.theory.others import OtherFamily
from combexact.verification.cases import cases
from combexact.verification.verify import glance
from combexact.wording.notation import Notation
from combexact.wording.others import other_in_words
from combexact.wording.printed import Printed

Direction = Literal["same", "more", "less"]

# Of processor time, for each corollary.
_SECONDS = 10
# In symbols. A longer formula for CCV is only the law over again.
_LONGEST = 250
# The size and the number of the matrices from which the best algorithm's errors are read.
_SIZE, _MATRICES = 6, 100
_GROWING: dict[Direction, str] = {"same": "Q == x", "more": "Q <= x", "less": "Q >= x"}
_BESIDE: dict[Direction, str] = {
    "same": "Q == x == y",
    "more": "Q >= x == y",
    "less": "Q <= x == y",
}
_ALONE = {"parameters": ["m"], "given": ["m <= L"], "algorithms": 1, "error": "i < m"}
_CHANGES = {"same": "does not depend on ", "more": "rises with ", "less": "falls with "}
_AS_OFTEN = {"same": "just", "more": "at least", "less": "at most"}


@dataclass(frozen=True, repr=False)
class Corollary(Shown):
    """The kernel accepted `proof`, and with it the `claim`.

    Of the kind "parameter", Q is the same, `more` or `less` when that parameter grows by 1. Of the
    kind "best", it is so in the family, beside one algorithm alone with the fewest `errors`.
    """

    kind: Literal["CCV", "parameter", "best"]
    proof: TheoremProof
    direction: Direction | None = None
    parameter: str = ""
    errors: Node | None = None

    @property
    def claim(self) -> Claim:
        return self.proof.claim

    def __repr__(self) -> str:
        return f"<Corollary, {self.parameter or self.kind}: {self.claim.parts[0].relation}>"

    def layout(self) -> Iterator[Block]:
        yield self.paragraph("Corollary.")

    def sentence(self) -> Passage:
        if self.direction and self.errors:
            often = (
                f"The family overfits {_AS_OFTEN[self.direction]} as often as its best algorithm"
            )
            return [often, ", with ", Printed(self.errors), " errors, would alone. "]
        if self.direction:
            opening = f"The probability of overfitting {_CHANGES[self.direction]}"
            weakly = ", perhaps not strictly" * (self.direction != "same")
            return [opening, Printed(Name(self.parameter)), f"{weakly}. "]
        return ["The mean test error rate has a formula of its own. "]

    def paragraph(self, label: str) -> Paragraph:
        """It stands after the family's theorem, whose setting it shares."""
        (part,), notation = self.claim.parts, Notation(self.claim)
        words = self.sentence()
        words += [x for other in part.others for x in other_in_words(other, part.statement)]
        known = hypotheses(part.statement.ranges, part.statement.integers)
        said = (x.tree for x in part.hypotheses if not known.given(negation(x.tree)).is_absurd)
        given = listed([*map(notation.printed, said)])
        words += ["If ", *given, ", then"] if given else ["We have"]
        return Paragraph([*words, Display([notation.printed(part.relation.tree)], ".")], label)


def corollaries(
    family: FamilyDefinition,
    method: str,
    given: Sequence[object] = (),
    optional: Collection[str] = (),
) -> tuple[Corollary, ...]:
    """Under the hypotheses `given`. An optional parameter varies only if `optional` names it."""
    supposed = read_hypotheses(given, family, {})
    base = Part(
        relation=Formula(filled("x >= 0", x=total(map(Name, optional)))),
        given=supposed,
        family=replace(family, laws=()),
        methods=(method,),
        eps=EVERY_EPS,
    )
    fixed = dict(_fixed(supposed))
    attempts: list[Callable[[], Corollary | None]] = [partial(_ccv, base, fixed)]
    attempts += [partial(_growing, base, x) for x in base.statement.parameters if x not in fixed]
    attempts.append(partial(_beside_the_best, base))
    kept = []
    for attempt in attempts:
        with suppress(Missing, NotApplicable), Deadline(_SECONDS):
            kept.append(attempt())
    return tuple(filter(None, kept))


def corollaries_shown(proved: Sequence[Corollary]) -> Iterator[Block]:
    yield Heading("Corollaries", is_minor=True)
    for number, corollary in enumerate(proved, 1):
        yield corollary.paragraph(f"Corollary {number}.")
    yield Note("Each is proved for all admissible parameters." if proved else "None was proved.")


def _fixed(given: Sequence[Formula]) -> Iterator[tuple[str, int]]:
    for formula in given:
        match formula.tree:
            case Compare((Name(name), Number(int(value))), ("==",)):
                yield name, value


def _ccv(base: Part, fixed: dict[str, int]) -> Corollary | None:
    assert isinstance(base.family, FamilyDefinition)
    varying = base.statement.parameters
    plain, _ = law_theorem(base.family, "CCV", base.methods[0], varying, fixed, base.given)
    proof = proved_formula(replace(plain, title="Complete cross-validation"))
    is_short = cost(proof.claim.parts[0].relation.tree) <= _LONGEST
    return Corollary("CCV", proof) if is_short else None


def _growing(base: Part, parameter: str) -> Corollary | None:
    assert isinstance(base.family, FamilyDefinition)
    values: dict[str, Node] = {x: Name(x) for x in base.statement.parameters}
    values[parameter] = filled("x + 1", x=Name(parameter))
    other = OtherFamily(_free_name(base, "UVB"), base.family, (*values.items(),))
    larger = filled("Q_of(U)", U=Name(other.name))
    compared = _compared(
        replace(base, others=(other,)), f"Q as {parameter} grows", _GROWING, x=larger
    )
    return compared and Corollary("parameter", *compared, parameter=parameter)


def _beside_the_best(base: Part) -> Corollary | None:
    if not (errors := _fewest_errors(base)):
        return None
    definition = replace(load_family(_ALONE), words="one algorithm with `m` errors")
    other = OtherFamily(_free_name(base, "BUV"), definition, (("m", errors),))
    tail = tidy(filled(f"H(L, l, n, {DEVIATION.limit})", n=errors))
    alone = filled("Q_of(B)", B=Name(other.name))
    # An optional parameter varies only where the claim names it.
    named = [x for x in base.statement.parameters if x in base.family.defaults]
    given = (*base.given, *(Formula(filled("x >= 0", x=Name(x))) for x in named))
    part = replace(base, others=(other,), given=given)
    compared = _compared(part, "The best algorithm alone", _BESIDE, x=alone, y=tail)
    return compared and Corollary("best", *compared, errors=errors)


def _free_name(base: Part, letters: str) -> str:
    return fresh(letters, {*base.family.parameters, *base.family.defaults})


def _compared(
    part: Part, title: str, relations: Mapping[Direction, str], **sides: Node
) -> tuple[TheoremProof, Direction] | None:
    """The first of the relations that is proved. Those that fail in a small case are not tried."""
    for direction, template in relations.items():
        relation = Formula(filled(template, **sides))
        claim = Claim("corollary", title, (replace(part, relation=relation),), {})
        if hypotheses_of(claim.parts[0].statement).is_absurd:
            return None
        if not glance(claim).counterexample:
            with suppress(Missing):
                return found(claim, _SECONDS / 2), direction
    return None


def _fewest_errors(base: Part) -> Node | None:
    """The sum of some parameters that they are in the small cases, if there is a choice."""
    names = base.statement.parameters
    small = cases(base.family, _SIZE, names, base.statement.restrictions)
    members = [x for x in small if not x.is_empty]
    members = Random(0).sample(members, min(len(members), _MATRICES))
    seen = [(x.parameters, x.subject.matrix().errors) for x in members]
    for some in (x for size in range(len(names) + 1) for x in combinations(names, size)):
        fits = all(min(errors) == sum(point[x] for x in some) for point, errors in seen)
        if fits and any(errors[1:] for _, errors in seen):
            return total(map(Name, some))
    return None
