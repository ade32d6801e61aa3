"""What every telling of a proved law needs: its hypotheses, its names, and the kernel's word."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.smtlib import is_arithmetic
from combexact.catalog.claims import Claim, Part
from combexact.documents.blocks import Math
from combexact.errors import CombexactError
from combexact.formulas.abbreviations import Abbreviations
from combexact.formulas.formula import Formula
from combexact.formulas.simplifying.tidy import hypotheses
from combexact.kernel.certificate import Data, with_header
from combexact.kernel.theorems.choice import Choice
from combexact.kernel.theorems.counting import Count
from combexact.kernel.theorems.instance import Instance
from combexact.kernel.theorems.reasons import Case, TheoremCertificate
from combexact.kernel.theorems.splits import check_on_a_split
from combexact.kernel.theorems.witness import find_witness
from combexact.search.theorem_proofs import checked, claim_table
from combexact.syntax.building import Span, fresh
from combexact.syntax.tree import Node, conjuncts, free_names
from combexact.theory.statement import at_least_zero
from combexact.wording.objects import algorithm_name, index_range

PAPER = "Vorontsov's “Tight Bounds for the Probability of Overfitting”"


def shared_hypotheses(claim: Claim) -> tuple[Formula, ...]:
    """Those of all its relations that name no index."""
    first, *others = claim.parts
    shared = (x for x in first.given if all(x in part.given for part in others))
    return tuple(x for x in shared if x.names.isdisjoint(first.each))


@dataclass(frozen=True)
class Telling:
    """The law that the kernel accepted for an `instance` of the claim's `part`."""

    law: Count
    instance: Instance
    claim: Claim
    part: Part

    @property
    def choice(self) -> Choice:
        return self.law.choice

    @cached_property
    def supposed(self) -> tuple[Formula, ...]:
        """The claim's hypotheses on the sizes and the parameters."""
        sizes = {"k", "l", *self.choice.setting.declared}
        return tuple(x for x in shared_hypotheses(self.claim) if x.names <= sizes)

    @cached_property
    def known(self) -> Hypotheses:
        links = conjuncts(*(self.instance.filled(x.expanded) for x in self.supposed))
        return self.choice.setting.known.given(*filter(is_arithmetic, links))

    def fresh(self, wanted: Iterable[str], *taken: str) -> str:
        own = {*self.claim.abbreviations, *self.choice.setting.declared, "l", "k", "eps", *taken}
        return fresh(wanted, own)

    def name(self, algorithm: Node, known: Hypotheses) -> Math:
        whole = free_names(algorithm).union(*map(free_names, known.premises))
        definition = self.choice.setting.definition
        given = [*known.premises]
        return algorithm_name(
            definition, algorithm, hypotheses(given, whole), dict(self.choice.setting.fixed)
        )

    def stating(
        self,
        relation: Node,
        index: Sequence[Span] = (),
        conditions: Sequence[Node] = (),
        abbreviations: Abbreviations | None = None,
    ) -> Part:
        """A relation about the family, under the claim's hypotheses and the law's method."""
        own = [*(index_range(low, name, high) for name, low, high in index), *conditions]
        # An optional parameter varies only if it is named.
        own += map(
            at_least_zero, self.part.statement.parameters[len(self.part.family.parameters) :]
        )
        return replace(
            self.part,
            relation=Formula(relation, abbreviations or {}),
            given=(*self.supposed, *map(Formula, own)),
            each=tuple(span.name for span in index),
            methods=(self.choice.method,),
            says="",
        )

    def accepts(self, part: Part) -> bool:
        """Whether the kernel will, for a relation about one split."""
        with suppress(CombexactError):
            check_on_a_split(
                Instance(part.statement, self.choice.method, self.instance.fixed), self.law
            )
            return True
        return False

    def certificate(self, parts: Sequence[Part]) -> Data:
        """One for these relations about one split, which the kernel and the brute force accept."""
        claim = Claim(self.claim.id, self.claim.title, (*parts,), {})
        method = self.choice.method
        named = {f"part {n}, {method}": part for n, part in enumerate(parts, 1)}
        case = Case((), {method: 0}, dict(self.instance.fixed))
        witnesses = {
            name: {x: str(n) for x, n in find_witness(part.statement, method).items()}
            for name, part in named.items()
        }
        proofs = dict.fromkeys(named, (case,))
        reasons = TheoremCertificate(claim_table(claim), (self.choice.argument,), proofs, witnesses)
        return checked(with_header(reasons), claim).certificate
