"""Ranges of objects and names of algorithms, as they stand in a sentence."""

from collections.abc import Mapping
from typing import NamedTuple

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, collected, whole_value
from combexact.documents.blocks import Math
from combexact.formulas.simplifying.tidy import tidied
from combexact.formulas.typesetting.latex_names import symbol
from combexact.syntax.building import ONE, ZERO, filled
from combexact.syntax.tree import Bracket, Call, Name, Node, substitute
from combexact.theory.family import FamilyDefinition, Label
from combexact.wording.printed import Printed


class Objects(NamedTuple):
    """The objects from `first` to `last`, `step` apart, numbered from 0."""

    first: Node
    last: Node
    step: int = 1

    @property
    def size(self) -> Node:
        return collect("(b - a)/c + 1", a=self.first, b=self.last, c=self.step)

    @property
    def tree(self) -> Node:
        """The set in a claim."""
        if self.size == ONE:
            return Call("only", (self.first,))
        if abs(self.step) == 1:
            return Call("objects", (self.first, self.last)[:: self.step])
        return Call("spaced", (self.first, self._second, self.last))

    def at(self, values: Mapping[str, Node]) -> "Objects":
        first, last = (collected(substitute(x, values)).node for x in (self.first, self.last))
        return Objects(first, last, self.step)

    def listed(self, is_compact: bool = False) -> Math:
        """x_1, ..., x_d. For a table or a picture it `is_compact`, without the commas."""
        many = whole_value(self.size)
        # The last one's terms stand in the order of the first one's.
        last = collect("a - a + b", a=self.first, b=self.last)
        ends = [self.first, *[self._second] * (abs(self.step) > 1 and many != 2), last]
        names = [Printed(Call("x_", (collect("i + 1", i=i),))) for i in ends[: many or None]]
        gap = [] if many == len(names) else [(r"\dots", "…")]
        *early, late = ((x.latex(), str(x)) for x in names)
        joint = ", " if not (is_compact and gap) else " "
        return Math(*(joint.join(column) for column in zip(*early, *gap, late, strict=True)))

    @property
    def _second(self) -> Node:
        return collect("a + c", a=self.first, c=self.step)


def algorithm_name(
    family: FamilyDefinition, number: Node, known: Hypotheses, fixed: Mapping[str, Node] = {}
) -> Math:
    """By the first of the family's names that surely applies, or else by its number."""
    label, values = Label("a", (Name("a"),), None), {**fixed, "a": number}
    for own in family.labels:
        applies = tidied(substitute(Bracket(own.when or filled("0 == 0")), values), known)
        if applies != ZERO:
            label = own if applies == ONE else label
            break
    places = (tidied(substitute(x, values), known) for x in label.subscripts)
    return subscripted(label.letter, [*map(Printed, places)])


def subscripted(letter: str, places: list[Printed]) -> Math:
    written = symbol(letter.replace("'", "prime"))
    if not places:
        return Math(written, letter)
    stem = f"{{{written}}}" if "_" in written else written
    latex, text = ", ".join(x.latex() for x in places), ", ".join(map(str, places))
    return Math(f"{stem}_{{{latex}}}", f"{letter}_{text if text.isalnum() else f'({text})'}")


def index_range(low: Node, name: str, high: Node) -> Node:
    """With d < D for d <= D - 1."""
    above = collect("b + 1", b=high)
    is_shorter = len(str(Printed(above))) < len(str(Printed(high))) - 2
    template = "a <= x < c" if is_shorter else "a <= x <= b"
    return filled(template, a=low, x=Name(name), b=high, c=above)
