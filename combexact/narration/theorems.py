"""A theorem's argument, from its file or from the law that its proof gives the family."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from combexact.catalog.claims import Part
from combexact.documents.blocks import Block, Display, Heading, Inline, Paragraph, listed
from combexact.formulas.formula import Formula
from combexact.kernel.proof import Step
from combexact.kernel.theorems.arm_laws import ArmsLaw, Law
from combexact.kernel.theorems.counting import Count
from combexact.kernel.theorems.instance import OF_A_LAW
from combexact.kernel.theorems.routes import ARMS, DIRECT, PAIRS, SAME
from combexact.kernel.theorems.theorem import ByLaws
from combexact.narration.argument import Assertion, Words
from combexact.narration.arms import ByArms, letters_of, why_equal
from combexact.narration.cases import Unsuited
from combexact.narration.cells import ByCells
from combexact.narration.generating import BySets
from combexact.narration.identities import narrate
from combexact.narration.laws import Telling
from combexact.narration.narrator import Narrator
from combexact.narration.steps import numbered
from combexact.search.theorem_proofs import TheoremProof
from combexact.syntax.building import ZERO, equal
from combexact.syntax.tree import Call, Compare, Fold, Name, Node, children, free_names, walk

_WEIGHTS = (
    "Each side adds up weights of the pairs of errors and train errors that overfit. "
    "The weights do not depend on the threshold, and "
)
_LINKS = {
    SAME: "That is the law as it stands.",
    ARMS: "In both sums an arm adds the same values to the totals, with the same weights.",
    DIRECT: "What is left is a relation between binomial coefficients.",
    PAIRS: _WEIGHTS + "it is enough to compare them for each pair.",
}
_BY_TAILS = _WEIGHTS + "it is enough to compare their sums from any pair on."
# In characters. A longer formula on the way to the claim is routine algebra.
_LONGEST_LAW = 300
_TITLES = {"Q": "The probability of overfitting", "CCV": "Complete cross-validation"}
_ADDING = {
    "P": "Add the probabilities that belong to each algorithm.",
    "Q": "Multiply each probability by its tail, and add.",
    "R": "The test error rate is large when the train errors are few, which is again a tail. "
    "Multiply each probability by it, and add.",
}
_SHARES = {"P": "the algorithm is chosen", "Q": "the chosen algorithm overfits"}
_MEANS = (
    "On average the free errors fall into the train set in proportion to its free places. Weigh "
    "the error rates by the probabilities, and add."
)


class _Link(NamedTuple):
    """The kernel's step for one comparison of a part."""

    part: Part
    step: Step[Any]
    rule: ByLaws

    @property
    def laws(self) -> list[Step[Any]]:
        """The formula of each quantity that it names."""
        return [x for x in self.step.then if isinstance(x.rule, Law)]

    @property
    def quantity(self) -> str:
        return OF_A_LAW[self.laws[0].name][1] if self.laws else ""


def _links(proof: TheoremProof) -> list[_Link]:
    steps = ((part, x) for part, whole in proof.parts for x in whole.then)
    return [_Link(part, x, x.rule) for part, x in steps if isinstance(x.rule, ByLaws)]


def argument_of(proof: TheoremProof, method: str) -> list[Assertion]:
    """Where the claim has several methods, a law is told under this one."""
    links = [x for x in _links(proof) if x.rule.instance.method == method]
    if (
        proof.claim.steps
        or any(x.rule.others for x in links)
        or not any(x.laws for x in links)
        or {x.part for x in links} != {*proof.claim.parts}
    ):
        # Imported here, since a proof about a family needs none of the rules on sets.
        from combexact.narration.general import by_written_steps

        return [*by_written_steps(proof.claim, proof)]
    laws = {id(x.rule): (x.rule, link) for link in links for x in link.laws}
    story: BySets | ByCells | None = None
    cases: list[Assertion] = []
    if len(laws) == 1:
        ((law, link),) = laws.values()
        if isinstance(law, ArmsLaw):
            return _by_arms(proof, links, law)
        assert isinstance(law, Count)
        story, cases = _story(Telling(law, link.rule.instance, proof.claim, link.part))
    ending = [replace(x, certificate=proof.certificate) for x in _ending(proof, links, story)]
    counting = (*story.counting(),) if story else ()
    return [*cases, replace(ending[0], introduction=counting), *ending[1:]]


def _by_arms(proof: TheoremProof, links: Sequence[_Link], law: ArmsLaw) -> list[Assertion]:
    """The law is a step of its own only if the claim goes beyond it."""
    steps = [*_ending(proof, links, None)]
    if all(x.rule.link.route in (SAME, ARMS) for x in links):
        adding = _ADDING.get(links[0].quantity[:1], _MEANS) + why_equal(links[0].rule.link)
        title = _TITLES.get(links[0].quantity, "The theorem")
        steps = [Assertion([title], [adding], proof.claim.parts)]
    first, *later = (replace(x, certificate=proof.certificate) for x in steps)
    story = ByArms(law, letters_of(law, links[0].rule.link, links[0].step.formula))
    return [replace(first, introduction=(*story.blocks(),)), *later]


def _story(telling: Telling) -> tuple[BySets | ByCells, list[Assertion]]:
    story: BySets | ByCells = ByCells(telling)
    with suppress(Unsuited):
        story = sets if (sets := BySets(telling)).groups else story
    steps = [*story.steps()]
    parts = [part for step in steps for part in step.parts]
    certificate = telling.certificate(parts) if parts else None
    return story, [replace(step, certificate=certificate) for step in steps]


def _ending(
    proof: TheoremProof, links: Sequence[_Link], story: BySets | ByCells | None
) -> Iterator[Assertion]:
    """The probabilities of the choices, any law that the claim goes beyond, and the claim."""
    by_part = {link.part: link for link in links}
    ordered = sorted(by_part.values(), key=lambda link: link.quantity != "P")
    far = [x for x in links if x.quantity != "P" and not (story and _is_near_the_law(x))]
    shown = ((x, link) for link in far for x in link.laws if not story or _is_short(x.formula))
    laws = {(x.name, x.formula): (x, link) for x, link in shown}
    opening = "Put in the law." if laws else "Add over all these splits."
    told: Words = []
    groups = groupby(ordered, lambda x: (x.quantity, x.part.given, x.part in [y.part for y in far]))
    for (quantity, _, is_far), group in groups:
        own = [*group]
        while is_far and laws:
            yield _law(proof, *laws.pop(next(iter(laws))))
        title: Words = [_TITLES.get(quantity, "The theorem")]
        sentence = [opening, *_algebra(own[0])] if is_far else [*_adding(own[0], story)]
        if quantity == "P":
            title = ["The value of ", *listed(children(x.part.relation.tree)[0] for x in own)]
        elif is_far:
            title = ["From the law to the ", _kind(own[0])]
            is_repeated, told = sentence == told, sentence
            sentence = ["Argue as in the last step."] if is_repeated else sentence
        yield Assertion(title, sentence, tuple(x.part for x in own))


def _kind(link: _Link) -> str:
    relation = link.step.formula
    return "formula" if isinstance(relation, Compare) and relation.operators == ("==",) else "bound"


def _is_near_the_law(link: _Link) -> bool:
    """Whether the claim is an equation that keeps the law's sums."""
    match link.step.formula:
        case Compare(sides, ("==",)) if len(link.laws) == 1:
            return max(map(_nesting, sides)) >= _nesting(link.laws[0].formula)
    return False


def _is_short(law: Node) -> bool:
    return len(str(Formula(law))) <= _LONGEST_LAW


def _nesting(node: Node) -> int:
    return isinstance(node, Fold) + max(map(_nesting, children(node)), default=0)


def _law(proof: TheoremProof, law: Step[Any], link: _Link) -> Assertion:
    fixed = [Formula(equal(Name(name), x)) for name, x in link.rule.instance.fixed]
    given = tuple(dict.fromkeys([*link.part.given, *fixed]))
    part = replace(
        link.part, relation=Formula(equal(Name(law.name), children(law.formula)[1])), given=given
    )
    method, quantity = OF_A_LAW[law.name]
    title = f"The law under the {method} method" if method else "The law of the family"
    return Assertion([title], [_ADDING.get(quantity[0], _MEANS)], (part,))


def _algebra(link: _Link) -> Words:
    if link.rule.link.route == DIRECT:
        return [" What is left is algebra with binomial coefficients."]
    return [
        " Whether a choice overfits depends only on its errors and its train errors, so collect "
        "the terms by those two numbers. What is left is algebra with binomial coefficients."
    ]


def _adding(link: _Link, story: BySets | ByCells | None) -> Iterator[Inline | Node]:
    """With a word on what the hypotheses do."""
    assert story
    quantity, formula = link.quantity, link.part.relation.expanded
    supposed = [x.tree for x in story.telling.supposed]
    is_full = isinstance(story, BySets) and any(story.is_full(x) for x, *_ in story.groups)
    binomials = [x for x in walk(formula) if isinstance(x, Call) and x.name == "C"]
    if quantity == "P" and isinstance(story, BySets):
        is_signed = story.has_signs and len({*binomials}) > 2
        yield "Add the rows, with their signs." if is_signed else "Read it off the table."
        if any("k" in free_names(x.arguments[1]) for x in binomials):
            yield " The binomials here count the test sets, of which there are equally many."
    elif isinstance(story, ByCells) and not story.has_tails and quantity in _SHARES:
        yield f"Add the shares of the splits on which {_SHARES[quantity]}."
    else:
        yield _ADDING.get(quantity[0], _MEANS)
    if quantity == "P":
        if is_full and link.part.each:
            yield " At the end of a chain the test set is full, so the next object is in the train"
            yield " set anyway, and the same formula holds."
        return
    if isinstance(story, BySets):
        yield from story.telescoping(formula)
    for fold in [x for x in walk(formula) if isinstance(x, Fold) and x.high == Name("k")][:1]:
        yield from (
            " The test set has no room for ",
            Compare((Name(fold.index), fold.high), (">",)),
        )
        yield ", so the sum stops there."
    if supposed and not is_full and not story.telling.choice.argument.given:
        is_needed = link.rule.link.route != SAME
        yield (
            " The terms take this form under the hypothesis " if is_needed else " We did not need "
        )
        yield from (*listed(supposed), ".")


def told(proof: TheoremProof) -> Iterator[Block]:
    """The argument under each method that has a law of its own, and then the algebra."""
    methods = dict.fromkeys(link.rule.instance.method for link in _links(proof) if link.laws)
    for method in [*methods][: 1 if proof.claim.steps else None] or [""]:
        under = f" under the {method} method" * (len(methods) > 1)
        yield Heading(f"The proof{under}", is_minor=True)
        assertions = argument_of(proof, method)
        narrator = Narrator(proof.claim, assertions, method)
        yield from narrator.setting()
        steps = numbered([*map(narrator.step, assertions)], f"{method} {proof.claim.title}")
        for number, step in enumerate(steps, 1):
            yield from step.layout(f"Step {number}", with_check=False)
    yield from algebra_of(proof)


def algebra_of(proof: TheoremProof) -> Iterator[Block]:
    """Each link from the laws to the claim, with the proofs of its goals."""
    links = [x for x in _links(proof) if x.part in proof.claim.parts and not x.rule.link.embedding]
    yield from [Heading("The algebra", is_minor=True)] * bool(links)
    for link in links:
        part, step, rule = link
        method = f" under the {rule.instance.method} method" * (len(part.methods) > 1)
        yield Paragraph([f"To show{method}:", Display([part.relation], ".")])
        if values := [Formula(equal(Name(name), x)) for name, x in rule.instance.fixed]:
            yield Paragraph(["Here ", *listed(values), "."])
        if rule.link.route != SAME and link.laws:
            yield Paragraph(["The law is", Display([Formula(x.formula) for x in link.laws], ".")])
        yield Paragraph([_LINKS.get(rule.link.route, _BY_TAILS)])
        for goal in step.then:
            if not isinstance(goal.rule, Law) and goal.formula != equal(ZERO, ZERO):
                yield Paragraph(["The prover shows that", Display([Formula(goal.formula)], ".")])
                yield from narrate(goal)
