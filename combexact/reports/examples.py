"""Relations with the numbers filled in, and their exact values."""

from collections.abc import Sequence

from combexact.catalog.quantities import QUANTITIES
from combexact.documents.blocks import Display, Passage, Strong, ended
from combexact.documents.tex.displays import Lines
from combexact.formulas.abbreviations import expand, reached
from combexact.reports.instances import Instance
from combexact.syntax.tree import Call, Name, Node, children, free_names, with_children
from combexact.theory.elaboration import with_thresholds
from combexact.wording import amounts
from combexact.wording.amounts import point_words
from combexact.wording.notation import Notation


def example(notation: Notation, instances: Sequence[Instance]) -> Passage:
    first = instances[0]
    text: Passage = [Strong("Example."), " At ", *point_words(first.values)]
    if first.statement.uses_method and first.part.methods[1:]:
        text += [f", under the {first.method or first.part.methods[0]} method"]
    relations, definitions, sides = example_rows(notation, instances)
    text += ["," if first.is_trusted else ", the statement reads"]
    text += [Display(punctuated(relations, "," if definitions else "."))]
    if definitions:
        text += ["where", Display.of(definitions, ".")]
    if sides:
        text += ["Evaluated separately,", Display(punctuated(sides, "."))]
    if not first.is_trusted and not first.missing and any(x is None for x in first.side_values):
        text += ["The statement is not checked at these values, as a side is out of reach. "]
    if any(instance.fails for instance in instances):
        text += ["So the statement is false at these values."]
    return text


def example_rows(
    notation: Notation, instances: Sequence[Instance]
) -> tuple[list[list[Lines]], list[Lines], list[list[Lines]]]:
    """The relations, the abbreviations that they use, and the sides that have separate values."""
    relations, sides = [], []
    for instance in instances:
        lines = notation.lines(_filled(instance, _written_out(instance)), instance.part)
        if instance.common_value is not None:
            relations.append(amounts.equated(lines, instance.common_value))
            continue
        relations.append([lines])
        for place, value in enumerate(instance.side_values):
            if value is not None:
                label = side_label(notation, instance, place, len(instances) > 1)
                sides.append(amounts.equated(label, value))
    unique = [rows for number, rows in enumerate(sides) if rows not in sides[:number]]
    return relations, _definitions(notation, instances), unique


def side_label(notation: Notation, instance: Instance, place: int, in_full: bool) -> Lines:
    """A side's own symbol, or else words for its place unless it has to be written `in_full`."""
    side = instance.sides[place]
    if in_full or is_symbol(instance, side):
        return notation.lines(_filled(instance, side), instance.part)
    return [rf"\text{{{side_name(instance, place)}}}"]


def is_symbol(instance: Instance, side: Node) -> bool:
    named = (*instance.statement.quantities, *instance.part.relation.abbreviations)
    return isinstance(side, Name | Call) and side.name in named


def side_name(instance: Instance, place: int) -> str:
    return {0: "left side", len(instance.sides) - 1: "right side"}.get(place, f"term {place + 1}")


def _written_out(instance: Instance) -> Node:
    """The relation without abbreviations, but for one that is the whole of its left side."""
    relation = instance.part.relation
    tree = expand(relation.tree, relation.abbreviations)
    if instance.sides and is_symbol(instance, instance.sides[0]):
        return with_children(tree, (instance.sides[0], *children(tree)[1:]))
    return tree


def _filled(instance: Instance, node: Node) -> Node:
    if "eps" in instance.scope:
        node = with_thresholds(node, {name: QUANTITIES[name] for name in instance.tails})
    return amounts.filled(node, instance.scope)


def _definitions(notation: Notation, instances: Sequence[Instance]) -> list[Lines]:
    used = {name for instance in instances for name in free_names(_written_out(instance))}
    known, tails = notation.claim.abbreviations, frozenset().union(*(x.tails for x in instances))
    shown = (short for name, short in known.items() if name in reached(known, used))
    return [notation.lines(amounts.filled_definition(x, instances[0].scope, tails)) for x in shown]


def punctuated(groups: Sequence[list[Lines]], end: str) -> list[Lines]:
    marks = [*"," * (len(groups) - 1), end]
    pairs = zip(groups, marks, strict=True)
    return [lines for rows, mark in pairs for lines in (*rows[:-1], ended(rows[-1], mark))]
