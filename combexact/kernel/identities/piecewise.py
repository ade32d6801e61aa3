"""Linear arguments, and the cases of brackets, min, max, abs, floor, ceil and whole quotients."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from combexact.algebra.linear import INDICES, Linear, Region, outside, region, zero
from combexact.algebra.projection import feasible
from combexact.algebra.rings import Poly
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import conjuncts
from combexact.kernel.identities.space import MaybeUndefined, Space
from combexact.syntax.building import alternatives
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    bound_names,
    children,
    free_names,
    walk,
)

PIECEWISE = ("min", "max", "abs", "floor", "ceil")


@dataclass(frozen=True)
class Scope:
    """The points at which a part of the claim gets evaluated, inside `level` indices."""

    space: Space
    values: Mapping[str, Poly]
    known: Region = ()
    level: int = 0

    def assuming(self, *forms: Linear) -> "Scope":
        return replace(self, known=region(*self.known, *forms))

    def index(self, offset: int = 0) -> Linear:
        """An index that is not in use."""
        if self.level + offset >= INDICES:
            raise Rejected(f"more than {INDICES} sums are nested or multiplied")
        return self.space.origin.variable(self.level + offset)

    def binding(self, name: str) -> "Scope":
        values = {**self.values, name: self.space.ring.gens[self.level]}
        return replace(self, values=values, level=self.level + 1)

    def fraction(self, node: Node) -> tuple[Linear, int]:
        return self.space.fraction(node, self.values)

    def linear(self, node: Node) -> Linear:
        return self.space.linear(node, self.values)

    def split(self, node: Node) -> tuple[list[Region], list[Region]]:
        """Disjoint regions that cover the scope: where a condition holds, and where it fails."""
        match node:
            case Not(operand):
                holds, fails = self.split(operand)
                return fails, holds
            case Logic("or", operands):
                return self.split(Not(Logic("and", tuple(map(Not, operands)))))
            case Compare((left, right), ("!=",)):
                return self.split(Not(Compare((left, right), ("==",))))
            case Compare((left, right), (sign,)):
                d, _ = self.fraction(Add((left, Neg(right))))
                forms = {"==": zero(d), ">=": (d,), ">": (d - 1,), "<=": (-d,), "<": (~d,)}[sign]
                return [forms], list(outside(forms))
        holds, fails = [()], []
        for part in conjuncts(node):
            yes, no = self.split(part)
            fails += self._meets(holds, no)
            holds = self._meets(holds, yes)
        return holds, fails

    def _meets(self, first: list[Region], second: list[Region]) -> list[Region]:
        return [region(*a, *b) for a in first for b in second if feasible(*self.known, *a, *b)]


def cases(piece: Node, scope: Scope) -> Iterator[tuple[Node, Region, Scope]]:
    """Each value of a piece and where it takes it. A floor or a quotient becomes a new index."""
    if choice := alternatives(piece):
        condition, *values = choice
        for value, regions in zip(values, scope.split(condition), strict=True):
            yield from ((value, where, scope) for where in regions)
        return
    rounding, argument = "", piece
    if isinstance(piece, Call) and piece.name in ("floor", "ceil"):
        rounding, (argument,) = piece.name, piece.arguments
    form, denominator = scope.fraction(argument)
    remainder = (form - scope.index() * denominator) * (-1 if rounding == "ceil" else 1)
    where = region(remainder, ~remainder + denominator)
    inexact = scope.assuming(*where, remainder - 1).known
    if not rounding and feasible(*inexact):
        raise MaybeUndefined(piece, inexact, needed="a whole number")
    name = f"{rounding or 'quotient'}#{scope.level}"
    yield Name(name), where, scope.binding(name)


def first_piece(node: Node, hidden: frozenset[str | None] = frozenset()) -> Node | None:
    """An innermost piece that depends on no index bound within `node`.

    A piece is a piecewise node, or a quotient where a whole number is needed, as in C(n, n/2).
    """
    for child, bound in zip(children(node), bound_names(node), strict=True):
        if piece := first_piece(child, hidden | {bound}):
            return piece
    piecewise = isinstance(node, Bracket) or (isinstance(node, Call) and node.name in PIECEWISE)
    pieces = [node] if piecewise else filter(_is_quotient, _whole_parts(node))
    return next((piece for piece in pieces if not free_names(piece) & hidden), None)


def _whole_parts(node: Node) -> tuple[Node, ...]:
    match node:
        case Call("C" | "factorial" | "h", arguments):
            return arguments
        case Call("H", arguments):
            return arguments[:3]
        case Pow(_, exponent):
            return (exponent,)
        case Fold():
            return node.low, node.high
    return ()


def _is_quotient(node: Node) -> bool:
    fractions = (
        isinstance(part, Div) or (isinstance(part, Number) and part.value.denominator != 1)
        for part in walk(node)
    )
    return any(fractions) and bool(free_names(node))
