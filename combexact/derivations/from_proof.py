"""A theorem's derivation, with the steps and the sets of its proof."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from combexact.catalog.claims import Part
from combexact.derivations.argument import (
    Argument,
    Assertion,
    Index,
    argument_table,
    read_argument,
    stated,
)
from combexact.derivations.general import with_checks
from combexact.derivations.law_steps import Telling, Words
from combexact.derivations.notation import ARITIES, Notated
from combexact.derivations.steps import PROVED, Check
from combexact.documents.blocks import Block, Display, Heading, Paragraph, Reference, listed
from combexact.errors import InputError, NotApplicable
from combexact.formulas.formula import Formula
from combexact.kernel.theorems.counting import MEASURED
from combexact.kernel.theorems.instance import OF_A_LAW
from combexact.kernel.theorems.routes import DIRECT, PAIRS, SAME
from combexact.kernel.theorems.theorem import Proved
from combexact.narration.identities import narrate
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.building import ZERO, equal
from combexact.syntax.tree import Compare, Name, Node, free_names

_WEIGHTS = (
    "Each side adds up weights of the pairs of errors and train errors that overfit. "
    "The weights do not depend on the threshold, and "
)
_LINKS = {
    SAME: "That is the law as it stands.",
    DIRECT: "What is left is a relation between binomial coefficients.",
    PAIRS: _WEIGHTS + "pair by pair they compare as stated.",
}
_BY_TAILS = _WEIGHTS + "their sums from any pair on compare as stated."


def proved_argument(proof: TheoremProof, method: str, table: Mapping[str, Any] = {}) -> Argument:
    """The steps for one method. The table may give a setting, and checks before the last step."""
    links = [link for link in proof.links if method in link.laws and link.instance.method == method]
    if len({id(law) for link in links for law in link.laws.values()}) > 1:
        raise NotApplicable("a derivation follows one law; `combexact prove --steps` shows several")
    if not links:
        raise NotApplicable(f"{proof.claim.id} says nothing of a law under the {method} method")
    argument, telling = _law_argument(proof, links, method, table)
    # The probabilities of the choices come before the quantities that build on them.
    parts = {link.instance.part: link for link in links}
    ordered = sorted(parts, key=lambda part: "P" not in part.quantities)
    conclusions = (_conclusion(telling, x, parts[x], argument) for x in ordered)
    steps = [*_law_steps(telling, links), *conclusions]
    for n in range(len(steps) - 1, 0, -1):
        if steps[n].sentence == steps[n - 1].sentence:
            steps[n] = replace(steps[n], sentence=("Likewise.",))
    *proved, last = (replace(step, certificate=proof.certificate) for step in steps)
    return replace(argument, assertions=(*proved, *argument.assertions, last))


def _law_argument(
    proof: TheoremProof, links: list[Proved], method: str, table: Mapping[str, Any]
) -> tuple[Argument, Telling]:
    if clash := {*links[0].instance.integers} & {*ARITIES, "algorithms"}:
        raise InputError(f"a derivation needs the name {min(clash)} itself; rename that parameter")
    argument = read_argument(proof.claim, {**argument_table(f"_{method}"), **table})
    telling = Telling(links[0].laws[method], links[0].instance.part, argument.abbreviations)
    changes: dict[str, Any] = {
        "abbreviations": telling.abbreviations,
        "labels": argument.labels | {*telling.labels},
    }
    return replace(argument, methods=(method,), **changes), telling


def _law_steps(telling: Telling, links: list[Proved]) -> Iterator[Assertion]:
    names = {x: link for link in links for x in link.instance.part.quantities if x in OF_A_LAW}
    asked = {OF_A_LAW[name][1]: link for name, link in names.items()}
    yield from telling.steps(with_tails="Q" in asked)
    for name, link in asked.items():
        if name == "Q" and telling.is_forced:
            yield from [telling.sum_of_tails()] * (len(telling.law.choice.argument.picks) > 1)
        elif name != "P" and link.link.route != SAME:
            words = _adding(telling, name)
            yield telling.step(words, equal(Name(name), telling.law.formula(name)), label=name)


def _adding(telling: Telling, name: str) -> Words:
    words: list[str | Node] = ["Add over the cells. On the objects that a cell leaves free, the "]
    words += ["chosen algorithm's train errors are hypergeometric"]
    if name == "Q":
        return [*words, ", and ", Reference(label="overfits"), " asks for a tail."]
    return [*words, ", and the threshold asks for a tail." if MEASURED[name].relation else "."]


def _conclusion(telling: Telling, part: Part, link: Proved, argument: Argument) -> Assertion:
    words: Words = [_LINKS.get(link.link.route, _BY_TAILS)]
    if "P" in part.quantities and link.link.route in (SAME, DIRECT):
        words = ["The probability of a choice is its number of splits over all of them."]
    elif part.quantities.keys() == {"Q"} and telling.is_forced:
        words = ["Put in the tails, and collect the terms."]
    elif link.link.route == SAME:
        words = _adding(telling, OF_A_LAW[min(part.quantities)][1])
    own = [x for x in part.given if x.expanded not in argument.hypotheses]
    indices = [_index(name, own) for name in part.each]
    given = (x for x in own if x.tree not in [index.limits for index in indices])
    return replace(telling.step(words, stated(part)), indices=(*indices,), given=(*given,))


def _index(name: str, given: list[Formula]) -> Index:
    """With the range that a hypothesis gives it, or else up to L."""
    for tree in (x.tree for x in given if isinstance(x.tree, Compare)):
        is_rising = {*tree.operators} <= {"<", "<="} and name not in free_names(tree.operands[-1])
        if is_rising and tree.operands[-2] == Name(name) and len(tree.operands) < 4:
            operands, signs = (ZERO, *tree.operands)[-3:], ("<=", *tree.operators)[-2:]
            return Index(name, Compare(operands, signs))
    return Index(name, Compare((ZERO, Name(name), Name("L")), ("<=", "<=")))


def told(proof: TheoremProof) -> Iterator[Block]:
    """Each law, and then each link from the laws to the claim with the proofs of its goals."""
    laws = {id(law): law for link in proof.links for law in link.laws.values()}
    for law in laws.values():
        links = [x for x in proof.links if any(other is law for other in x.laws.values())]
        argument, telling = _law_argument(proof, links, law.choice.method, {})
        argument = replace(argument, assertions=tuple(_law_steps(telling, links)))
        derivation = with_checks(argument, [Check(PROVED)] * len(argument.assertions))
        yield Heading(f"The law under the {law.choice.method} method", is_minor=True)
        yield from (*derivation.setting, *_fixed(links[0]))
        for number, step in enumerate(derivation.steps, 1):
            yield from step.layout(f"Step {number}", with_check=False)
    yield Heading("The link to the claim", is_minor=True)
    for link in proof.links:
        method = f" under the {link.instance.method} method" * (len(link.instance.part.methods) > 1)
        yield Paragraph(
            [f"To show{method}:", Display([Notated(link.instance.part.relation.tree)], ".")]
        )
        yield from _fixed(link)
        yield Paragraph([_LINKS.get(link.link.route, _BY_TAILS)])
        for goal, proofs in link.goals.values():
            if goal.statement != equal(ZERO, ZERO):
                yield Paragraph(["The prover shows that", Display([Formula(goal.statement)], ".")])
                yield from narrate(proofs)


def _fixed(link: Proved) -> Iterator[Block]:
    if values := [Formula(equal(Name(name), x)) for name, x in link.instance.fixed]:
        yield Paragraph(["Here ", *listed(values), "."])
