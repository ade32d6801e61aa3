"""From a tree to LaTeX that reads like the papers and parses back to the same value."""

from __future__ import annotations

import re
from collections.abc import Collection

from combexact.errors import unknown
from combexact.exact import rational
from combexact.formulas.simplifying.regrouping import regroup
from combexact.formulas.typesetting import marks
from combexact.formulas.typesetting.boxes import (
    Box,
    Break,
    Row,
    after,
    deeper,
    digits,
    fenced,
    fits,
    flat,
    listed,
    prefixed,
    suffixed,
)
from combexact.formulas.typesetting.latex_names import SIZES, script, stem, symbol, tail
from combexact.formulas.typesetting.latex_sums import fold_row
from combexact.formulas.typesetting.printer import Printer
from combexact.syntax.spelling import COUNTS, SIZED, TAILS, split_subscript, subscripted
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FUNCTIONS,
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    Sign,
    VectorSum,
    children,
    spelled_names,
    walk,
)

BINOMIALS = ("C", "binom")
_RELATIONS = {"==": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_RELATIONS |= marks.RELATIONS
_FENCES = {
    "floor": (r"\lfloor", r"\rfloor"),
    "ceil": (r"\lceil", r"\rceil"),
    "abs": (r"\lvert", r"\rvert"),
}
_LONE_SYMBOL = re.compile(r"[0-9.]+|\\?[A-Za-z]+'*(_\w)?")
# A bracket after one of these, as after a tail, would be read as its argument.
_QUANTITIES = ("Delta", "Delta_local", "sigma", "delta")
_OPERATORS = ("exp", "log", "min", "max")


def check_binomials(style: str) -> None:
    if style not in BINOMIALS:
        raise unknown("style of binomials", str(style), BINOMIALS)


def to_latex(node: Node, binomials: str = "C", *, defined: Collection[str] = ()) -> str:
    r"""The formula on one line, without dollar signs. `defined` names its abbreviations.

    >>> from combexact.formulas.parse import parse
    >>> print(to_latex(parse("Q == C(L-1, l)/C(L, l) * H(L, l, m0, eps*k)")))
    Q_\varepsilon = \frac{C_{L-1}^{\ell}}{C_{L}^{\ell}} H_{L}^{\ell,m_0}(\varepsilon k)
    >>> print(to_latex(parse("Sum(C(n, j)**2, (j, 0, n))"), binomials="binom"))
    \sum_{j=0}^{n} \binom{n}{j}^2
    """
    return flat(to_boxes(node, binomials, defined, room=None))


def to_boxes(node: Node, binomials: str, defined: Collection[str], room: float | None) -> Row:
    """The formula in boxes, none of them wider than `room` em if that can be helped."""
    check_binomials(binomials)
    node = regroup(node)
    called = frozenset(part.name for part in walk(node) if isinstance(part, Call))
    functions = (called - FUNCTIONS.keys()).union(defined)
    names = spelled_names(node).union(defined)
    return _Notation(binomials=binomials, room=room, names=names, functions=functions).row(node)


class _Notation(Printer):
    def row(self, node: Node) -> Row:
        match node:
            case Number(value, text):
                number = digits(text.rstrip("%") or rational.latex(value))
                return suffixed(number, r"\%" * text.endswith("%"))
            case Sign(latex):
                return [Box(latex)]
            case Name(name):
                return [Box(self.name(name))]
            case Call(name):
                return marks.mark_row(self, node) if name in marks.MARKS else self.call(node)
            case Add(terms):
                return self.addition(terms)
            case Neg(operand):
                return prefixed("-", self.term(operand))
            case Mul(factors):
                return self.product(factors)
            case Div():
                return self.quotient(node)
            case Pow():
                return self.power(node)
            case Bracket(condition):
                return self.fence(self.row(condition), "[", "]")
            case Fold() | VectorSum():
                return fold_row(self, node)
            case Compare(operands, operators):
                row = self.row(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    row += after(Break.RELATION, f" {_RELATIONS[operator]} ", self.row(operand))
                return row
            case Logic(operator, operands):
                rows = (self.grouped(x, isinstance(x, Logic)) for x in operands)
                row, *others = ([first, *deeper(rest)] for first, *rest in rows)
                for other in others:
                    row += after(Break.LOGIC, rf" \text{{ {operator} }} ", other)
                return row
            case Not(operand):
                return prefixed(r"\text{not }", self.grouped(operand))

    def slashed(self, node: Node) -> str:
        """A script, in which a simple fraction is not stacked."""
        if isinstance(node, Div) and _is_atom(node.numerator, node.denominator):
            return f"{self.small(node.numerator)}/{self.small(node.denominator)}"
        return self.small(node)

    def name(self, name: str) -> str:
        if name in self.indices:
            return symbol(name)
        if name == SIZED["Delta"]:
            return symbol("Delta") + SIZES
        return ("eps" not in self.indices and tail(name, symbol("eps"))) or symbol(name)

    def addition(self, terms: tuple[Node, ...]) -> Row:
        row = self.row(terms[0])
        for term in terms[1:]:
            sign, operand = ("-", term.operand) if isinstance(term, Neg) else ("+", term)
            row += after(Break.TERM, sign if self.in_script else f" {sign} ", self.term(operand))
        return row

    def product(self, factors: tuple[Node, ...], closed: bool = False) -> Row:
        row: Row = []
        for i, factor in enumerate(factors):
            encloses = isinstance(factor, Fold | VectorSum) and (closed or i < len(factors) - 1)
            written = self.grouped(factor) if encloses else self.term(factor)
            if i:
                joint = self.joint(factors[i - 1], factor, row[-1].latex, written[0].latex)
                written = after(Break.FACTOR, joint, written, lead=r"\times ")
            row += written
        return row

    def joint(self, left: Node, right: Node, before: str, following: str) -> str:
        """What stands between two factors: a dot wherever nothing would be misread."""
        bracketed = following.startswith(("(", r"\left(", r"\bigl(", r"\biggl("))
        base = right.base if isinstance(right, Pow) else right
        if isinstance(left, Call) and left.name == marks.EVENT:
            return r" \cdot "
        if following[0].isdigit() or (bracketed and not isinstance(base, Add | Div)):
            return r" \cdot "
        if isinstance(right, Div) and (isinstance(left, Div) or _is_number(left, *children(right))):
            return r" \cdot "
        if bracketed and self.may_be_called(left, before):
            return r" \cdot "
        if following.startswith(r"\mathrm") or before.startswith(r"\mathrm"):
            return r" \cdot "
        return "" if isinstance(left, Number) or bracketed else " "

    def may_be_called(self, node: Node, latex: str) -> bool:
        """Whether a bracket after this factor, which ends in `latex`, could pass for arguments."""
        node = node.base if isinstance(node, Pow) else node
        if isinstance(node, Name):
            spellings = {node.name, split_subscript(node.name)[0] + "_"}
            is_quantity = node.name in _QUANTITIES or tail(node.name, "") is not None
            return bool(spellings & self.functions) or is_quantity or r"\mathrm" in latex
        if isinstance(node, Call):
            return tail(node.name, "") is not None
        return isinstance(node, Div) and not latex.startswith(r"\frac")

    def quotient(self, node: Div) -> Row:
        top, bottom = node.numerator, node.denominator
        fraction = rf"\frac{{{self.whole(top)}}}{{{self.whole(bottom)}}}"
        if fits(fraction, self.room):
            return [Box(fraction)]
        if top != Number(1) and fits(self.whole(bottom), self.room and self.room / 2):
            factors = top.factors if isinstance(top, Mul) else (top,)
            return self.product((Div(Number(1), bottom), *factors), closed=True)
        over, under = (self.grouped(x, not isinstance(x, Number)) for x in (top, bottom))
        return self.fence(over + after(Break.TERM, " / ", under))

    def power(self, node: Pow) -> Row:
        base, exponent = node.base, node.exponent
        upper = self.slashed(exponent)
        if not fits(upper, self.room and self.room / 2):
            return self.applied(r"\mathrm{pow}", (base, exponent))
        return suffixed(self.grouped(base, not self.takes_scripts(base)), script("^", upper))

    def takes_scripts(self, node: Node) -> bool:
        """Whether an exponent may follow without brackets."""
        match node:
            case Number(_, text):
                return not text.endswith("%")
            case Sign():
                return True
            case Name(name):
                letter, subscript = split_subscript(name)
                special = bool(subscript) and letter in (*COUNTS, *TAILS, *SIZED)
                return not (special or name in ("e", *TAILS) or {"^", "'"} & {*self.name(name)})
            case Call(marks.CHOICE):
                return False
            case Call("C"):
                return self.binomials == "binom"
            case Call(name):
                if name.endswith("_") or name in self.vectors:
                    return name[:-1] not in (*COUNTS, *TAILS, *SIZED) and "prime" not in name
                return name in _FENCES or not (name in FUNCTIONS or tail(name, ""))
        return isinstance(node, Bracket)

    def applied(self, head: str, arguments: tuple[Node, ...]) -> Row:
        return prefixed(head, self.fence(listed(map(self.row, arguments))))

    def call(self, node: Call) -> Row:
        name, arguments = node.name, node.arguments
        if name in _FENCES:
            return self.fence(self.row(arguments[0]), *_FENCES[name])
        if name == "factorial":
            return suffixed(self.grouped(arguments[0], not _is_atom(arguments[0])), "!")
        head, rest = self.head(name, arguments)
        if fits(head, self.room and self.room - 1):
            return self.applied(head, rest) if rest else [Box(head)]
        return self.applied(f"\\{name}" if name == "exp" else symbol(name), arguments)

    def head(self, name: str, arguments: tuple[Node, ...]) -> tuple[str, tuple[Node, ...]]:
        """A function's sign with its scripts, and the arguments that follow in brackets."""
        match name, arguments:
            case "C", (n, j) if self.binomials == "binom":
                return rf"\binom{{{self.whole(n)}}}{{{self.whole(j)}}}", ()
            case "C", (n, j):
                return f"C_{{{self.small(n)}}}^{{{self.small(j)}}}", ()
            case "H" | "h", (L, l, m, s):
                return f"{name}_{{{self.small(L)}}}^{{{self.small(l)},{self.small(m)}}}", (s,)
            case "sqrt", (x,):
                return rf"\sqrt{{{self.whole(x)}}}", ()
            case "exp", (x,) if "e" not in self.names and Div not in map(type, walk(x)):
                return f"e^{{{self.small(x)}}}", ()
            case "Gamma", (_, _):
                return symbol(name) + SIZES, arguments
            case _ if name in _OPERATORS:
                return f"\\{name}", arguments
            case _, (first, *rest) if name.endswith("_") or name in self.vectors:
                letter, lower = name.removesuffix("_"), self.small(first)
                spelled = first.name if isinstance(first, Name) else lower
                # P_{(0)} is P_d at d = 0, where P_0 has a meaning of its own.
                if subscripted(letter, spelled) in self.names:
                    lower = f"({lower})"
                return stem(letter) + script("_", lower), tuple(rest)
            case "CCV_of", (_,):
                return symbol("CCV"), arguments
            case "Q_of" | "R_of" | "Q_strict_of" | "R_strict_of", (a, *at) if len(at) < 2:
                threshold = self.slashed(at[0]) if at else symbol("eps")
                return str(tail(name.removesuffix("_of"), threshold)), (a,)
            case _, (x,) if self.is_tail(name, x):
                return str(tail(name, self.slashed(x))), ()
            case _, (x,) if not _LONE_SYMBOL.fullmatch(inner := self.whole(x)):
                # The braces tell a call from a product, whichever functions the reader knows.
                return f"{symbol(name)}{{{flat(fenced('(', [Box(inner)], ')', None))}}}", ()
        return symbol(name), arguments

    def is_tail(self, name: str, threshold: Node) -> bool:
        """Whether Q(x) may print as Q_x: Q_c is CCV, and Q_x may be a name of the user's."""
        spelled = to_text(threshold) if _is_atom(threshold) else ""
        letter, _, _variant = name.partition("_")
        clashes = {f"{letter}_", subscripted(letter, spelled)} & self.names
        return bool(tail(name, "")) and spelled != "c" and not clashes


def _is_number(*nodes: Node) -> bool:
    return all(isinstance(node, Number) for node in nodes)


def _is_atom(*nodes: Node) -> bool:
    return all(isinstance(node, Name | Number) for node in nodes)
