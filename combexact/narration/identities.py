"""A checked proof in words."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from combexact.algebra.linear import Linear
from combexact.documents.blocks import Display, Paragraph, listed, listing
from combexact.formulas.formula import Formula
from combexact.formulas.parse import parse
from combexact.kernel.identities.formulas import condition
from combexact.kernel.identities.goals import Goal
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.identities.reductions import (
    BothWays,
    Congruence,
    Either,
    Extreme,
    Lemma,
    Naming,
    Roots,
    Rounding,
    Squares,
    Termwise,
)
from combexact.kernel.identities.rules import (
    Bound,
    Cancel,
    Cases,
    Difference,
    Equality,
    Induction,
    Residues,
    Rewrite,
    Signs,
    Split,
    Unroll,
)
from combexact.kernel.identities.signs import points_of
from combexact.kernel.proof import Step
from combexact.search import as_formulas
from combexact.syntax.tree import (
    Call,
    Compare,
    Fold,
    Name,
    Node,
    Number,
    children,
    sum_of,
    unused,
    walk,
)

Words = tuple[str | Node, ...]
_MEANINGS = {"==": "0", ">=": "at least 0", ">": "positive"}
_FACTORIALS = "Here 1 over the factorial of a negative number is 0."
_PRODUCTS = "Here a product from a to b < a - 1 is 1 over the product from b + 1 to a - 1."


def narrate(proof: Step[Proposition]) -> list[Paragraph]:
    """The steps, numbered like nested sections."""
    paragraphs = list(_parts(proof.then, (), ()))
    displays = (item for told in paragraphs for item in told.items if isinstance(item, Display))
    nodes = [
        n for x in displays for f in x.formulas if isinstance(f, Formula) for n in walk(f.tree)
    ]
    if any(isinstance(node, Call) and node.name == "factorial" for node in nodes):
        paragraphs.append(paragraph((_FACTORIALS,)))
    if any(isinstance(node, Fold) and node.kind == "Product" for node in nodes):
        paragraphs.append(paragraph((_PRODUCTS,)))
    return paragraphs


def paragraph(parts: Iterable[str | Node], shown: Node | None = None, level: int = 0) -> Paragraph:
    """Words and inline formulas, then at most one displayed formula."""
    items = [part if isinstance(part, str) else Formula(part) for part in parts]
    return Paragraph([*items, Display([Formula(shown)])] if shown else items, level=level)


def _parts(
    proofs: Sequence[Step[Any]], number: tuple[int, ...], opening: Words
) -> Iterator[Paragraph]:
    if len(proofs) > 1 and opening:
        yield paragraph((_numbered(number), *opening), level=len(number))
    for i, proof in enumerate(proofs, 1):
        here, start = ((*number, i), (f"Part {i}. ",)) if len(proofs) > 1 else (number, opening)
        if isinstance(proof.claim, Goal):
            sides = ("left", "right") if proof.claim.relation == "==" else ("larger", "smaller")
            yield from _told(
                proof, here, (*start, "Take the {} side minus the {} side. ".format(*sides))
            )
            continue
        yield paragraph((_numbered(here), *start, *_reduction(proof.rule)), level=len(here))
        for j, later in enumerate(proof.then, 1):
            yield from _parts(later.then, (*here, j), _statement(later.name, later.claim))


def _numbered(number: tuple[int, ...]) -> str:
    return "".join(f"{n}." for n in number) + " " * bool(number)


def _statement(name: str, claim: Proposition) -> Words:
    if name.startswith("defined") or name == "terms":
        return "Show that ", children(claim.statement)[0], " has a value. "
    if name in ("holds", "fails"):
        return "Case ", claim.given[-1], ". Show that ", claim.statement, ". "
    given = (
        (", given ", *listed(claim.given, ", "))
        if claim.given and name in ("rest", "lemma")
        else ()
    )
    return "The lemma: " if name == "lemma" else "Show that ", claim.statement, *given, ". "


def _reduction(rule: object) -> Words:
    match rule:
        case Lemma(_, values):
            cases = (Compare((Name(name), value), ("==",)) for name, value in values.items())
            return "This is the case ", *listed(cases, ", "), " of a lemma."
        case Naming(name, formula):
            return "Write ", Name(name), " for ", parse(formula), "."
        case Roots():
            return ("Write the fractional powers as roots.",)
        case Either(formula):
            return "Take the two cases of ", parse(formula), "."
        case BothWays():
            return ("Show that each side is at most the other.",)
        case Termwise():
            return ("Compare term by term.",)
        case Extreme(at):
            return ("It is enough to take the term at ", at, ".") if at else ("Bound every term.",)
        case Congruence():
            return (
                "Both sides apply one operation. Show that it has a value, and equal operands.",
            )
        case Squares():
            return ("Compare the squares of the two sides.",)
        case Rounding(side, to):
            way = "up" if to == "ceil" else "down"
            return (f"Round the exponent of the {side.removesuffix('e')}er side {way}.",)
    raise AssertionError(f"no words for {rule}")


def _told(step: Step[Goal], number: tuple[int, ...], opening: Words) -> Iterator[Paragraph]:
    goal, level = step.claim, len(number)
    opening = (_numbered(number), *opening)
    if isinstance(step.rule, Cancel):
        yield paragraph((*opening, "The terms cancel."), level=level)
        return
    if isinstance(step.rule, Cases) and all(isinstance(s.rule, Cancel) for s in step.then):
        cases = listed((_assumed(later.claim) for later in step.then), ", ")
        cases = cases if len(cases) < 12 else [*cases[:4], "..., ", cases[-1]]
        yield paragraph((*opening, "The terms cancel in each case: ", *cases, "."), level=level)
        return
    if isinstance(step.rule, Signs) and points_of(goal).are_none():
        yield paragraph((*opening, "The conditions rule this out."), level=level)
        return
    if isinstance(step.rule, Equality):
        yield from _told(step.then[0], number, opening[1:])
        return
    if isinstance(step.rule, Cases | Split):
        yield paragraph((*opening, "Split into cases."), level=level)
    else:
        ordered = sorted(goal.terms, key=lambda term: -term.depth)
        terms = sum_of([as_formulas.summed(t, goal.space, goal.context) for t in ordered])
        scope = (", where ", condition(goal.context, goal.space)) if goal.context else ()
        shown = Compare((_at(goal, goal.space.origin), terms), ("==",))
        yield paragraph(
            (*opening, f"It remains to show that this is {_MEANINGS[goal.relation]}", *scope, ":"),
            shown,
            level,
        )
        yield from (paragraph(parts, shown, level) for parts, shown in _rule(step))
    for i, later in enumerate(step.then, 1):
        yield from _told(later, (*number, i), _opening(step, later.claim))


def _rule(step: Step[Goal]) -> Iterator[tuple[Words, Node | None]]:
    goal, space = step.claim, step.claim.space
    match step.rule:
        case Residues(name, modulus):
            yield (
                ("Split by the remainder of ", Name(name), f" modulo {modulus}."),
                None,
            )
        case Unroll():
            yield ("Write out the sums of fixed length.",), None
        case Rewrite(differences):
            yield from _differences(differences, goal)
        case Signs():
            positive = ", and one is positive" * (goal.relation == ">")
            yield (f"By the signs of its factors, no summand is negative{positive}.",), None
        case Bound(term):
            yield ("Show that it is at least",), as_formulas.summed(term, space, goal.context)
        case Induction(direction, coefficients, differences, strict):
            names = listed((Name(space.names[i]) for i in sorted(direction.variables)), ", ")
            way = "induction" if max(direction.slope) > 0 else "downward induction"
            terms = [
                as_formulas.multiple_of(coefficient, _at(goal, direction * i), space)
                for i, coefficient in enumerate(coefficients)
                if coefficient
            ]
            sign = "==" if goal.relation == "==" else ">" if strict else ">="
            recurrence = Compare((sum_of(terms), Number(0)), (sign,))
            yield (f"Use {way} on ", *names, f", by the {_kind(goal)}"), recurrence
            yield from _differences(differences, goal)


def _differences(differences: Iterable[Difference], goal: Goal) -> Iterator[tuple[Words, Node]]:
    space = goal.space
    for difference in differences:
        term = replace(difference.term, depth=len(difference.images))
        name = unused("G", space.names)
        before = Call(name, tuple(map(Name, space.indices[: term.depth])))
        after = Call(name, tuple(space.formula(image) for image in difference.images))
        parts = (
            *(
                "Add the sum of ",
                before,
                " minus the sum of ",
                after,
                ", which is 0. Here ",
                before,
            ),
            *(" is 0 unless ", condition(term.region, space), ", and there"),
        )
        yield parts, Compare((before, as_formulas.summand(term, space, goal.context)), ("==",))


def _opening(step: Step[Goal], later: Goal) -> Words:
    match step.rule:
        case Cases():
            return "Case ", _assumed(later), ". "
        case Induction() if -later.assumed[0] in later.assumed:
            return "Base case ", _assumed(later), ". "
        case Induction():
            return f"The {_kind(later)}, for ", _assumed(later), ". "
        case Split(polynomial):
            sign = "<" if later.name == "negative" else ">="
            return (
                "Case ",
                Compare((later.space.formula(polynomial), Number(0)), (sign,)),
                ". ",
            )
        case Bound():
            return ("The bound. " if later.name == "bound" else "Subtract the bound. ",)
        case Residues():
            space = later.space
            changed = zip(space.integers, step.claim.parameters, later.parameters, strict=True)
            pairs = [(Name(x), space.formula(new)) for x, old, new in changed if old != new]
            changes: list[Words] = [(x, " is now ", y) for x, y in pairs]
            return "The claim's ", *listing(changes, ", "), ". "
    return ()


def _kind(goal: Goal) -> str:
    return "recurrence" if goal.relation == "==" else "step"


def _assumed(goal: Goal) -> Node:
    return condition(goal.assumed, goal.space)


def _at(goal: Goal, back: Linear) -> Node:
    """The goal's terms as a function of its parameters, some steps back."""
    space = goal.space
    used = set().union(*(form.variables for form in goal.parameters))
    forms = (space.origin.variable(i) - back.slope[i] for i in sorted(used))
    arguments = tuple(space.formula(form) for form in forms)
    return (
        Call(unused("F", space.names), arguments) if arguments else Name(unused("F", space.names))
    )
