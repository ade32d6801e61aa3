"""A theorem's derivation, with the steps and the sets of its proof."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast

from combexact.catalog.claims import Part
from combexact.documents.blocks import Block, Display, Heading, Paragraph, Reference, listed
from combexact.errors import InputError, NotApplicable
from combexact.formulas.formula import Formula
from combexact.kernel.proof import Step
from combexact.kernel.theorems.counting import MEASURED, Count
from combexact.kernel.theorems.instance import OF_A_LAW
from combexact.kernel.theorems.routes import DIRECT, PAIRS, SAME
from combexact.kernel.theorems.theorem import ByLaws
from combexact.narration.argument import (
    Argument,
    Assertion,
    Index,
    argument_table,
    read_argument,
    stated,
)
from combexact.narration.identities import narrate
from combexact.narration.laws import Telling, Words
from combexact.narration.notation import ARITIES, Notated
from combexact.narration.steps import Check, numbered, setting_of, steps_of
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.building import ZERO, equal
from combexact.syntax.tree import Compare, Name, Node, children, free_names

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
_RETOLD = (
    "The checker accepted this law. The steps that lead to it are a retelling, which it has not "
    "seen; `combexact derive` checks them by enumeration."
)


class _Link(NamedTuple):
    """The kernel's step for one comparison of a part."""

    part: Part
    step: Step[Any]
    rule: ByLaws


def _links(proof: TheoremProof) -> list[_Link]:
    parts = (part for part in proof.claim.parts for _ in part.methods)
    pairs = zip(parts, proof.tree.then, strict=True)
    return [_Link(part, x, cast(ByLaws, x.rule)) for part, whole in pairs for x in whole.then]


def proved_argument(proof: TheoremProof, method: str, table: Mapping[str, Any] = {}) -> Argument:
    """The steps for one method. The table may give a setting, and checks before the last step."""
    links = [x for x in _links(proof) if method in x.rule.laws and x.rule.instance.method == method]
    if len({id(law) for link in links for law in link.rule.laws.values()}) > 1:
        raise NotApplicable("a derivation follows one law; `combexact prove --steps` shows several")
    if not links:
        raise NotApplicable(f"{proof.claim.id} says nothing of a law under the {method} method")
    argument, telling = _law_argument(proof, links, method, table)
    # The probabilities of the choices come before the quantities that build on them.
    parts = {link.part: link.rule for link in links}
    ordered = sorted(parts, key=lambda part: "P" not in part.statement.quantities)
    conclusions = (_conclusion(telling, x, parts[x], argument) for x in ordered)
    steps = [
        *_law_steps(telling, links, proof),
        *(replace(step, certificate=proof.certificate) for step in conclusions),
    ]
    for n in range(len(steps) - 1, 0, -1):
        if steps[n].sentence == steps[n - 1].sentence:
            steps[n] = replace(steps[n], sentence=("Likewise.",))
    return replace(argument, assertions=(*steps[:-1], *argument.assertions, steps[-1]))


def _law_argument(
    proof: TheoremProof, links: list[_Link], method: str, table: Mapping[str, Any]
) -> tuple[Argument, Telling]:
    if clash := {*links[0].rule.instance.integers} & {*ARITIES, "algorithms"}:
        raise InputError(f"a derivation needs the name {min(clash)} itself; rename that parameter")
    argument = read_argument(proof.claim, {**argument_table(f"_{method}"), **table})
    telling = Telling(links[0].rule.laws[method], links[0].part, argument.abbreviations)
    changes: dict[str, Any] = {
        "abbreviations": telling.abbreviations,
        "labels": argument.labels | {*telling.labels},
    }
    return replace(argument, methods=(method,), **changes), telling


def _law_steps(telling: Telling, links: list[_Link], proof: TheoremProof) -> Iterator[Assertion]:
    """Only a formula that stands in the kernel's tree takes the certificate."""
    laws = ((x, link) for link in links for x in link.step.then if x.rule is telling.law)
    asked = {OF_A_LAW[x.name][1]: (x, link) for x, link in laws}
    yield from telling.steps(with_tails="Q" in asked)
    for name, (accepted, link) in asked.items():
        if name == "Q" and telling.is_forced:
            yield from [telling.sum_of_tails()] * (len(telling.law.choice.argument.events) > 1)
        elif name != "P" and link.rule.link.route != SAME:
            formula = equal(Name(name), children(accepted.formula)[1])
            step = telling.step(_adding(telling, name), formula, label=name)
            yield replace(step, certificate=proof.certificate)


def _adding(telling: Telling, name: str) -> Words:
    words: list[str | Node] = ["Add over the cells. On the objects that a cell leaves free, the "]
    words += ["chosen algorithm's train errors are hypergeometric"]
    if name == "Q":
        return [*words, ", and ", Reference(label="overfits"), " asks for a tail."]
    return [*words, ", and the threshold asks for a tail." if MEASURED[name].relation else "."]


def _conclusion(telling: Telling, part: Part, link: ByLaws, argument: Argument) -> Assertion:
    words: Words = [_LINKS.get(link.link.route, _BY_TAILS)]
    if "P" in part.statement.quantities and link.link.route in (SAME, DIRECT):
        words = ["The probability of a choice is its number of splits over all of them."]
    elif part.statement.quantities == ("Q",) and telling.is_forced:
        words = ["Put in the tails, and collect the terms."]
    elif link.link.route == SAME:
        words = _adding(telling, OF_A_LAW[min(part.statement.quantities)][1])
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
    every = _links(proof)
    for law in {id(law): law for link in every for law in link.rule.laws.values()}.values():
        links = [x for x in every if any(other is law for other in x.rule.laws.values())]
        argument, telling = _law_argument(proof, links, law.choice.method, {})
        argument = replace(argument, assertions=tuple(_law_steps(telling, links, proof)))
        steps = [*steps_of(argument, [Check("")] * len(argument.assertions))]
        yield Heading(f"The law under the {law.choice.method} method", is_minor=True)
        yield from (*setting_of(argument), *_fixed(links[0].rule))
        yield Paragraph([_RETOLD])
        for number, retold in enumerate(numbered(steps, proof.claim.title), 1):
            yield from retold.layout(f"Step {number}", with_check=False)
    yield Heading("The link to the claim", is_minor=True)
    for part, step, rule in every:
        method = f" under the {rule.instance.method} method" * (len(part.methods) > 1)
        yield Paragraph([f"To show{method}:", Display([Notated(part.relation.tree)], ".")])
        yield from _fixed(rule)
        yield Paragraph([_LINKS.get(rule.link.route, _BY_TAILS)])
        for goal in step.then:
            if not isinstance(goal.rule, Count) and goal.formula != equal(ZERO, ZERO):
                yield Paragraph(["The prover shows that", Display([Formula(goal.formula)], ".")])
                yield from narrate(goal)


def _fixed(link: ByLaws) -> Iterator[Block]:
    if values := [Formula(equal(Name(name), x)) for name, x in link.instance.fixed]:
        yield Paragraph(["Here ", *listed(values), "."])
