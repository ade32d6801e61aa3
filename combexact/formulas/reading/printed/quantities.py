"""Q and its kin, with the method, the family and the sample that papers write after them."""

from __future__ import annotations

import re

from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import FAMILY, is_own, read_set, unbraced
from combexact.formulas.reading.printed.tokens import LOGIC, RELATIONS, Tokens
from combexact.formulas.reading.ranges import depends_on_split
from combexact.syntax.checks import Misplaced
from combexact.syntax.spelling import is_letter
from combexact.syntax.tree import Call, Name, Node, children
from combexact.theory.signatures import ALGORITHMS

_SETTING = re.compile(rf"mu|Xbb|Xcal|X\^(L|\{{L\}})|{'|'.join(FAMILY)}")
# The method's choice; the deviation of that choice, or of one algorithm; and the largest deviation.
_CHOICE = re.compile(r"mu(?:X|\((?:A,)?X\))")
_DEVIATION = re.compile(rf"delta(?:_mu\(|\((?:mu|{_CHOICE.pattern}|([a-z])),)X\)")
_UNIFORM = re.compile(r"\\max_\{([a-z])\\inA(bb)?\}delta\(\1,X\)")


def without_setting(arguments: list[Tokens], context: Context) -> list[Tokens]:
    """Without the method, the whole family and the whole sample, which a claim fixes."""
    return [
        argument
        for argument in arguments
        if not _SETTING.fullmatch(name := argument.spelled()) or is_own(name, context)
    ]


def read_known_event(reader: Reader, event: Tokens) -> Node | None:
    r"""The events that define Q and P(a): \delta(\mu X, X) \ge \varepsilon, and \mu X = a."""
    context, ((left, *right), signs) = reader.context, event.split([*RELATIONS, *LOGIC, ","])
    spelled, sign = "".join(text for text, _ in left.signs()), "".join(x.text for x in signs)
    name = {r"\ge": "Q", ">": "Q_strict"}.get(sign, "")
    is_choice, deviation = sign == "=" and _CHOICE.fullmatch(spelled), _DEVIATION.fullmatch(spelled)
    is_uniform = _UNIFORM.fullmatch(spelled) and not is_own("A", context)
    if any(map(context.arity, ("mu", "delta"))) or "X" in context.indices:
        return None
    if not (is_choice or (name and (deviation or is_uniform))):
        return None
    if depends_on_split(value := reader.read(right[0]), context):
        return None
    if is_choice:
        return Call("P", (value,))
    tail = context.tail(f"{name}_max_deviation" if is_uniform else name, value)
    return _of(tail, Name(deviation[1])) if deviation and deviation[1] else tail


def read_tail(
    reader: Reader, name: str, lower: Tokens, upper: Tokens | None, bracket: Tokens | None
) -> tuple[Node, Tokens | None]:
    r"""Q_\varepsilon(..), and the exponent that is left over.

    With the sizes l, k above, Q is that of the 2004 paper.
    """
    above, parts = upper.spelled() if upper else "", lower.listed()
    sized = name == "Q" and above == "l,k"
    variant = upper and len(upper.items) == 1 and upper.peek().font and not is_letter(above)
    if name == "Q" and len(parts) == 2 and parts[0].spelled() == "nu":
        name, parts = "Q_strict", parts[1:]
    elif sized:
        name = "R_strict"
    elif variant or above == ">":
        name, upper = f"{name}_{above if variant else 'strict'}", None
    upper = None if sized else upper
    arguments = [] if bracket is None else bracket.listed()
    if lower.spelled() == "c" and (sized or name == "Q"):
        return _of_part(reader, Name("CCV"), arguments), upper
    parts = without_setting(parts, reader.context) if len(parts) > 1 or arguments else parts
    if len(parts) > 1:
        message = r"unknown method or threshold; write Q_\varepsilon^{\text{optimistic}}"
        raise Misplaced(message, parts[0].peek().position)
    rest = without_setting(arguments, reader.context)
    if not parts and len(rest) == 1 and (len(arguments) == 2 or rest[0].spelled() == "eps"):
        # Q_\mu(\varepsilon, A)
        parts, arguments = rest, []
    if lower.spelled() == "a" and "a" in reader.context.symbols:
        advice = rf"write {name}_\varepsilon(a) for an algorithm's own"
        raise Misplaced(f"{name}_a would be at the threshold a; {advice}", lower.peek().position)
    threshold = reader.read(parts[0]) if parts else Name("eps")
    return _of_part(reader, reader.context.tail(name, threshold), arguments, bool(parts)), upper


def read_ccv(reader: Reader, bracket: Tokens) -> Node:
    return _of_part(reader, Name("CCV"), bracket.listed())


def _of_part(
    reader: Reader, whole: Name | Call, arguments: list[Tokens], clear: bool = True
) -> Node:
    """The quantity of the algorithm or the subset in brackets. These are never a factor."""
    rest = without_setting(arguments, reader.context)
    if not rest:
        return whole
    part, position = rest[0], rest[0].peek().position
    if any(other not in rest and other.spelled() in FAMILY for other in arguments):
        message = r"an algorithm's share in Q is not offered; Q_\varepsilon(a) is its Q alone"
        raise Misplaced(message, position)
    if len(rest) > 1 or not clear:
        advice = r"write A for the family, a for an algorithm, or \cdot for a product"
        raise Misplaced(f"unclear brackets after {whole.name}; {advice}", position)
    return _of(whole, unbraced(read_set(reader, part, ALGORITHMS)))


def _of(whole: Name | Call, part: Node) -> Node:
    return Call(f"{whole.name}_of", (part, *children(whole)))
