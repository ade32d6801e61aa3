"""Probabilities and means over the splits, and how a sum says that it runs over them."""

from __future__ import annotations

import re

from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.quantities import read_known_event
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import INCLUSIONS, listed, read_condition
from combexact.formulas.reading.printed.tokens import DECORATED, LOGIC, RELATIONS, Token, Tokens
from combexact.formulas.reading.ranges import indicator
from combexact.syntax.checks import Misplaced
from combexact.syntax.tree import Node, joined

_PROBABILITY, _MEAN = ("P", "Pbb", "Pbf", "Pr", "Prob"), ("E", "Ebb", "Ebf")
_FONTS = (DECORATED, "mathsf", "mathrm", "operatorname")
_OPENERS = ("(", "[", r"\{")
_AFTER_A_FACTOR = ("", "+", "-", "/", ",", "|", "!", r"\cdot", *RELATIONS, *LOGIC)
_OF_A_CONDITION = (*RELATIONS, *INCLUSIONS, *LOGIC, r"\lnot", r"\preceq")
_SAMPLE = r"(Xbb|Xcal|X\^L)"
_SPLITS = re.compile(
    rf"(X|X,Xbar|\(X,Xbar\))(\\in(\[{_SAMPLE}\]\^l|\\binom{_SAMPLE}l))?"
    rf"|X\\sqcupXbar={_SAMPLE}|{_SAMPLE}=X\\sqcupXbar"
)
_SUBSETS = re.compile(rf"X\\subset(eq)?{_SAMPLE}")


def _signs(tokens: Tokens) -> str:
    return "".join(sign for sign, _ in tokens.signs())


def names_splits(tokens: Tokens, context: Context) -> bool:
    r"""Whether it is X \in [\mathbb{X}]^\ell, or another way to say "every split"."""
    return context.offers("X") and bool(_SPLITS.fullmatch(_signs(tokens.trimmed())))


def conditions_on_splits(rows: list[Tokens], context: Context) -> list[Tokens] | None:
    """The other conditions, if what stands under a sum says that it runs over the splits."""
    first, *others = rows
    if not (context.offers("X") and "X" in {token.name for token in first.items}):
        return None
    parts = [first] if names_splits(first, context) else listed(first)
    first, others = parts[0], [*parts[1:], *(x for row in others for x in listed(row))]
    if _SUBSETS.fullmatch(_signs(first)):
        if len(rest := [x for x in others if _signs(x) != "|X|=l"]) == len(others):
            advice = r"write X \in [\mathbb{X}]^\ell for the train sets"
            raise Misplaced(f"these subsets may have any size; {advice}", first.peek().position)
        return rest
    return others if names_splits(first, context) else None


def read_mean(reader: Reader, start: Token, stem: str, lower: Tokens | None) -> Node | None:
    r"""\mathsf{P}[event] or \mathsf{E} f, in any usual font. A bare f runs to the next + or -."""
    tokens, context = reader.tokens, reader.context
    if stem not in (*_PROBABILITY, *_MEAN) or not _is_operator(reader, start, stem):
        return None
    if lower and not names_splits(lower, context):
        return None
    is_enclosed = tokens.peek().text in _OPENERS
    is_event = stem in _PROBABILITY and tokens.peek().text == "[" and start.font in _FONTS
    if is_event or (is_enclosed and tokens.ahead().split(_OF_A_CONDITION)[1]):
        node = _probability(reader, tokens.enclosed())
    elif stem in _PROBABILITY or not context.has_sets or tokens.peek().text in _AFTER_A_FACTOR:
        return None
    elif not is_enclosed:
        return context.call("mean", reader.term())
    else:
        node = context.call("mean", reader.read(tokens.enclosed()))
        if tokens.peek().text == "^":
            advice = r"write \mathsf{E}(f^2) or (\mathsf{E} f)^2"
            raise Misplaced(f"it is unclear what is raised; {advice}", tokens.peek().position)
    reader.after_mean = tokens.peek()
    return node


def _is_operator(reader: Reader, start: Token, stem: str) -> bool:
    context = reader.context
    if context.naming or (context.hides(stem) and start.font != "mathsf"):
        return False
    if stem == "E" and start.font not in _FONTS:
        following = reader.tokens.up_to(["+", "-", *RELATIONS]).items
        return context.offers("X") and any(token.name in ("X", "Xbar") for token in following)
    return start.font in _FONTS or context.is_function(stem)


def _probability(reader: Reader, event: Tokens) -> Node:
    context, position = reader.context, event.peek().position
    if known := read_known_event(reader, event):
        return known
    if not context.has_sets:
        message = "the probability of this event is not a known quantity; define it"
        raise Misplaced(message, position)
    condition = joined("and", [read_condition(reader, x) for x in listed(event)])
    return context.call("Pr", indicator(condition, context))
