"""The grammar of printed formulas, by recursive descent (Aho et al., Compilers, section 4.4).

No table would do, because whether `n(a)` is a call or a product depends on the sums around it.
What could be read in two ways is an error.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from combexact.exact.rational import exact
from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.cases import read_cases
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import (
    INCLUSIONS,
    compared,
    is_set,
    listed_limits,
    read_set,
    read_set_relation,
)
from combexact.formulas.reading.printed.signs import KNOWN
from combexact.formulas.reading.printed.sums import BOUNDS, SIGNS, read_fold, read_spelled_out_fold
from combexact.formulas.reading.printed.symbols import is_braced_symbol, read_symbol
from combexact.formulas.reading.printed.tokens import (
    ARROWS,
    CASES,
    CLOSERS,
    INDICATOR,
    LOGIC,
    RELATIONS,
    Gap,
    Token,
    Tokens,
)
from combexact.formulas.reading.ranges import between, depends_on_split, indicator, size_of, sort_of
from combexact.syntax.building import equal, implication
from combexact.syntax.checks import DECIMAL_COMMA, Misplaced, check_arity, infinite
from combexact.syntax.tree import (
    Add,
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Pow,
    VectorSum,
    is_condition,
    joined,
    product_of,
    sum_of,
)

_FENCES = {r"\lfloor": "floor", r"\lceil": "ceil"}
_COMMANDS = (r"\frac", r"\binom", r"\sqrt", r"\exp", r"\log", INDICATOR, *SIGNS)
# After a number, a digit or a fraction of two numbers could be part of it, as in 1 000 or 2½.
_NUMERIC = re.compile(r"\d|\\frac(\d|\{\d+\}){2}")
ONE_FORMULA = r"give one formula, or join relations with \text{ and }"
_WEAKER_THAN_A_SUM = ("", "+", *RELATIONS)


@dataclass
class Grammar(Reader):
    open_bars: int = 0

    def read(self, tokens: Tokens, context: Context | None = None) -> Node:
        parts, infixes = tokens.split([r"\over", r"\choose"])
        if len(infixes) == 1:
            top, bottom = (self.read(part, context) for part in parts)
            return Div(top, bottom) if infixes[0].text == r"\over" else Call("C", (top, bottom))
        node = replace(
            self, tokens=tokens, context=context or self.context, open_bars=0
        ).condition()
        if tokens:
            raise tokens.unexpected(_advice(tokens))
        return node

    def condition(self) -> Node:
        left = self.alternatives()
        if self.tokens.peek().text not in ARROWS:
            return left
        arrow, right = self.tokens.take(), self.alternatives()
        if self.tokens.peek().text in ARROWS:
            raise self.tokens.unexpected("add brackets to show what it applies to")
        if not (is_condition(left) and is_condition(right)):
            raise Misplaced("an arrow stands between two conditions", arrow.position)
        is_implication = arrow.text == r"\Rightarrow"
        return (
            implication(left, right)
            if is_implication
            else equal(*(indicator(x, self.context) for x in (left, right)))
        )

    def alternatives(self) -> Node:
        alternatives: list[list[Node]] = [[]]
        while True:
            negations = 0
            while self.tokens.skip(r"\lnot"):
                negations += 1
            node = self.inclusion() or self.comparison()
            for _ in range(negations):
                node = Not(node)
            alternatives[-1].append(node)
            if self.tokens.skip(r"\lor"):
                alternatives.append([])
            elif not self.tokens.skip(r"\land"):
                return joined("or", [joined("and", operands) for operands in alternatives])

    def inclusion(self) -> Node | None:
        r"""A condition such as a \in B or d = 1, \dots, D, if one comes next."""
        stretch = self.tokens.up_to(LOGIC)
        (left, *others), signs = stretch.split([*INCLUSIONS, *RELATIONS, r"\preceq"])
        if len(signs) != 1:
            return None
        if related := read_set_relation(self, left, signs[0].text, others[0]):
            node = related
        elif signs[0].text == "=" and (limits := listed_limits(self, others[0])):
            node = between(limits[0], self.read(left), limits[1])
        elif signs[0].text == "=" and re.fullmatch(
            r"(0,1|1,2|0,1,2|1,2,3),\\dots", others[0].spelled()
        ):
            node = Compare((self.read(left), self.read(others[0].listed()[0])), (">=",))
        else:
            return None
        self.tokens.at += len(stretch.items)
        return node

    def comparison(self) -> Node:
        operands, operators = [self.operand()], []
        while self.tokens.peek().text in RELATIONS:
            operators.append(RELATIONS[self.tokens.take().text])
            operands.append(self.operand())
        if operators in (["=="], ["!="]) and all(sort_of(x, self.context) for x in operands):
            return compared(self.context, operands[0], operators[0], operands[1])
        return Compare(tuple(operands), tuple(operators)) if operators else operands[0]

    def operand(self) -> Node:
        if self.context.has_sets and is_set(
            stretch := self.tokens.up_to([*RELATIONS, *LOGIC, r"\subset"]), self.context
        ):
            self.tokens.at += len(stretch.items)
            return read_set(self, stretch)
        return self.addition()

    def addition(self) -> Node:
        terms = [self.term()]
        while self.tokens.peek().text in ("+", "-"):
            terms.append(self.term())
        return sum_of(terms)

    def negative(self) -> bool:
        """Read the signs that come next."""
        minuses = 0
        while self.tokens.peek().text in ("+", "-"):
            minuses += self.tokens.take().text == "-"
        return minuses % 2 == 1

    def term(self, under: str = "") -> Node:
        negative = self.negative()
        factors, divided = [self.factor()], False
        while (sign := self.tokens.peek().text) in (r"\cdot", "/") or self.starts_factor():
            if not self.tokens.skip(r"\cdot") and not self.tokens.skip("/"):
                self.check_implicit_product(factors[-1], divided)
            inverted, start, divided = self.negative(), self.tokens.peek(), sign == "/"
            follows_mean, factor = start is self.after_mean, self.factor()
            if follows_mean and depends_on_split(factor, self.context):
                advice = r"put all of it in one bracket, or write \cdot if it ends here"
                raise Misplaced(f"it is unclear where the mean ends; {advice}", start.position)
            if under and start.text in SIGNS and isinstance(factor, Fold | VectorSum):
                message = f"it is unclear where {under} ends; put it, or its term, in brackets"
                raise Misplaced(message, start.position)
            factor = Neg(factor) if inverted else factor
            if divided:
                factors = [Div(product_of(factors), factor)]
            else:
                factors.append(factor)
        return Neg(product_of(factors)) if negative else product_of(factors)

    def starts_factor(self) -> bool:
        token = self.tokens.peek()
        if token.text == "|":
            return not self.open_bars
        return bool(token.name) or token.is_digit or token.text in (*CLOSERS, *_COMMANDS)

    def check_implicit_product(self, left: Node, divided: bool) -> None:
        before, token = self.tokens.peek(-1), self.tokens.peek()
        earlier = self.tokens.items[: self.tokens.at] if token.tabbed else []
        if token.gap >= Gap.WIDE or any(other.text in RELATIONS for other in earlier):
            raise self.tokens.unexpected(r"give one formula, or continue a product with \times")
        if divided:
            message = r"a/bc is ambiguous; write \frac, or put the divisor in brackets"
            raise Misplaced(message, token.position)
        if token.is_digit and token.gap == Gap.NONE:
            if before.is_digit:
                raise self.tokens.unexpected("put a script of several digits in braces")
            if before.name and self.tokens.peek(1).text != "^":
                raise self.tokens.unexpected(r"write m_0 for a name, or \cdot for a product")
        if isinstance(left, Number) and _NUMERIC.match(self.tokens.spelled(limit=40)):
            raise self.tokens.unexpected(r"write \cdot or + between two numbers")

    def factor(self) -> Node:
        while is_braced_symbol(self.tokens):
            self.tokens.unbrace()
        notation = self.tokens.notation(self.context.notations)
        node, raised = Name(notation) if notation else read_spelled_out_fold(self), False
        if node is None:
            node, raised = read_symbol(self) if self.tokens.peek().name else (self.atom(), False)
        if not raised and self.tokens.peek().text == "!":
            mark, following = self.tokens.take(), self.tokens.peek()
            if mark.gap and following.text == "=" and not following.gap:
                raise Misplaced(r"!= is ambiguous; write \ne, or n! = x", mark.position)
            node = Call("factorial", (node,))
        if not raised and self.tokens.skip("^"):
            node = Pow(node, self.read(self.tokens.argument()))
        if self.tokens.peek().text in ("^", "!"):
            raise self.tokens.unexpected("add brackets to show what it applies to")
        return node

    def atom(self) -> Node:
        token = self.tokens.peek()
        if token.is_digit or (token.text == "." and self.tokens.peek(1).is_digit):
            return self.number()
        if token.text == CASES:
            return read_cases(self)
        if size := self.size():
            return size
        if token.text in CLOSERS:
            before, enclosed = self.tokens.peek(-1), self.tokens.enclosed()
            if token.text == "{" and enclosed.within("(") is not None:
                return self.read(enclosed)
            return self.bracketed(before, token, self.read(enclosed))
        if self.tokens.skip("|"):
            self.open_bars += 1
            inside = self.addition()
            self.open_bars -= 1
            if not self.tokens.skip("|"):
                raise Misplaced("unclosed '|'", token.position)
            return self.absolute(inside)
        if token.text == r"\infty":
            raise infinite(token.position)
        if token.text not in _COMMANDS:
            raise self.tokens.unexpected(_advice(self.tokens))
        return self.command(self.tokens.take())

    def size(self) -> Node | None:
        r"""The size of a set with signs of its own, as in |X \cap S|, if that comes next."""
        tokens = self.tokens
        if tokens.peek().text != "|":
            return None
        inside = tokens.up_to(["|"], start=1)
        if not (is_set(inside, self.context) and tokens.peek(len(inside.items) + 1).text):
            return None
        tokens.at += len(inside.items) + 2
        return size_of(self.context, read_set(self, inside))

    def absolute(self, inside: Node) -> Node:
        is_size = sort_of(inside, self.context)
        return size_of(self.context, inside) if is_size else Call("abs", (inside,))

    def number(self) -> Node:
        text = [self.tokens.take().text]
        pointed = text == ["."]
        while (token := self.tokens.peek()).gap == Gap.NONE:
            if token.text == "." and not pointed and self.tokens.peek(1).is_digit:
                pointed = True
            elif not token.is_digit:
                break
            text.append(self.tokens.take().text)
        if text[0] == "0" and text[1:2] not in ([], ["."]):
            raise Misplaced(
                f"a number starts with 0; {DECIMAL_COMMA}", self.tokens.peek(-len(text)).position
            )
        written = "".join(text) + "%" * self.tokens.skip(r"\%")
        value = exact(written)
        return Number(int(value) if value.denominator == 1 else value, written)

    def bracketed(self, before: Token, opening: Token, inside: Node) -> Node:
        if opening.text == r"\lvert":
            return self.absolute(inside)
        if opening.text in _FENCES:
            return Call(_FENCES[opening.text], (inside,))
        if opening.text == "[" and is_condition(inside):
            return indicator(inside, self.context)
        if opening.text in ("[", r"\{"):
            # In print [x] and {x} are also the whole and the fractional part.
            message = rf"'{opening.text}' is ambiguous around a number; use ( ) or \lfloor \rfloor"
            raise Misplaced(message, opening.position)
        if opening.text == "{":
            following = self.tokens.peek().text
            alone = before.text in _WEAKER_THAN_A_SUM and following in ("-", *_WEAKER_THAN_A_SUM)
            raised = following in ("^", "!") and isinstance(inside, Mul | Neg)
            if raised or (isinstance(inside, Add) and not alone):
                raise Misplaced("braces do not show in print; group with ( )", opening.position)
        return inside

    def command(self, token: Token) -> Node:
        if token.text in (r"\frac", r"\binom"):
            top, bottom = self.read(self.tokens.argument()), self.read(self.tokens.argument())
            return Div(top, bottom) if token.text == r"\frac" else Call("C", (top, bottom))
        if token.text == INDICATOR:
            return self.indicator()
        if token.text == r"\sqrt":
            degree = self.read(self.tokens.enclosed()) if self.tokens.peek().text == "[" else None
            radicand = self.read(self.tokens.argument())
            return Pow(radicand, Div(Number(1), degree)) if degree else Call("sqrt", (radicand,))
        scripted = self.tokens.peek().text in ("_", "^")
        if token.text in (r"\sum", r"\prod", *BOUNDS) or (token.text in SIGNS and scripted):
            return read_fold(self, token)
        base = (
            self.read(self.tokens.argument())
            if token.text == r"\log" and self.tokens.skip("_")
            else None
        )
        name, arguments = token.text[1:], self.operands()
        check_arity(name, len(arguments), token.position)
        return Div(Call(name, arguments), Call("log", (base,))) if base else Call(name, arguments)

    def indicator(self) -> Node:
        """The condition of an indicator stands in its subscript, or in a bracket of any shape."""
        tokens = self.tokens.argument() if self.tokens.skip("_") else self.tokens
        bracketed = tokens.peek().text in ("(", "[", r"\{")
        if tokens is self.tokens and not bracketed:
            raise tokens.unexpected("put the indicator's condition in brackets")
        whole = bracketed and tokens.within(tokens.peek().text) is not None
        return Bracket(self.read(tokens.enclosed() if whole or tokens is self.tokens else tokens))

    def operands(self) -> tuple[Node, ...]:
        r"""What follows \exp, \log, \min or \max: a bracket of any shape, or one factor."""
        if self.tokens.peek().text in ("(", "[", r"\{"):
            return self.read_list(self.tokens.enclosed())
        operand, following = self.factor(), self.tokens.peek().text
        if following == "/" or (self.starts_factor() and following not in (r"\log", r"\exp")):
            raise self.tokens.unexpected("put the function's argument in brackets")
        return (operand,)


def _advice(tokens: Tokens) -> str:
    text = tokens.peek().text
    if text in (",", ";"):
        decimal = tokens.peek(1).is_digit and tokens.peek(1).gap == Gap.NONE
        return DECIMAL_COMMA if decimal else ONE_FORMULA
    if text in (r"\subset", r"\supset"):
        return rf"write {text}eq if the sets may be equal"
    if text == r"\dots":
        return r"write a sum with \sum"
    if text == r"\vec":
        return r"sum over a vector as in \sum_{\substack{0 \le t_j \le D \\ j=1,\dots,p}}"
    if re.fullmatch(r"\\[A-Za-z]+", text) and text not in KNOWN:
        return "if it is the paper's own macro, give the paper as the preamble"
    return r"write \% for percent" if text == "%" else ""
