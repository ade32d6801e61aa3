"""A letter with its primes, scripts and arguments: a name, a call, or the papers' own notation."""

from __future__ import annotations

from combexact.formulas.reading.context import Context, subscript_node
from combexact.formulas.reading.printed.letters import read_letter, renamed
from combexact.formulas.reading.printed.means import read_mean
from combexact.formulas.reading.printed.quantities import (
    read_ccv,
    read_tail,
    without_setting,
)
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.sets import object_of
from combexact.formulas.reading.printed.tokens import (
    DECORATED,
    PROSE,
    Gap,
    Token,
    Tokens,
)
from combexact.syntax.checks import INFINITY, Misplaced, check_arity, infinite
from combexact.syntax.spelling import COUNTS, SIZED, TAILS, canonical, subscripted
from combexact.syntax.tree import FUNCTIONS, Add, Call, Name, Neg, Node, Pow

_WORDS = frozenset({"CCV", "eps", *FUNCTIONS, *INFINITY})
_UPPER_TAIL = "Hbar"


def read_symbol(reader: Reader) -> tuple[Node, bool]:
    """The node, and whether it took an exponent."""
    tokens, context = reader.tokens, reader.context
    start = tokens.peek()
    stem = _letters(tokens, context) + _primes(tokens)
    lower, upper = tokens.scripts()
    stem += _primes(tokens)
    node = None
    if start.font != "mathit":
        if not upper and (mean := read_mean(reader, start, stem, lower)):
            return mean, False
        node, upper = read_letter(reader, stem, lower, upper) or _notation(
            reader, start, stem, lower, upper
        )
    if node is None:
        node = _use(reader, start, stem, lower, raised=upper is not None)
    node = _meaning(reader, start, node)
    return (node, False) if upper is None else (Pow(node, reader.read(upper)), True)


def is_braced_symbol(tokens: Tokens) -> bool:
    """Whether braces come next that hide a symbol from its scripts or arguments, as in {H}_L."""
    if tokens.peek().text != "{":
        return False
    inside = tokens.ahead()
    following = tokens.peek(len(inside.items) + 2).text
    while inside.within("{") is not None:
        inside = inside.ahead()
    if not inside or not inside.take().name:
        return False
    _primes(inside)
    if following == "(":
        inside.scripts()
    return not inside and following in ("_", "^", "'", "(")


def _meaning(reader: Reader, start: Token, node: Node) -> Node:
    """What a name stands for, if the display defines it or it is not an ordinary name."""
    context = reader.context
    if context.naming or not isinstance(node, Name | Call):
        return node
    if reader.defined and (written := reader.defined(node, reader, start.position)):
        return written
    if context.knows(node.name):
        if node.name in INFINITY and isinstance(node, Name) and context.arity(node.name) is None:
            raise infinite(start.position)
        return node
    if (quantity := renamed(node, context)) != node:
        return quantity
    match node:
        case Name(name) if name in INFINITY:
            raise infinite(start.position)
        case Call(name, (L, l, m, z)) if name == _UPPER_TAIL:
            # At least z train errors means at most l - z of the other L - m objects.
            return Call("H", (L, l, Add((L, Neg(m))), Add((l, Neg(z)))))
        case _ if start.font == PROSE:
            message = f"the word '{start.text}' cannot be read; say it in a formula"
            raise Misplaced(message, start.position)
        case _ if start.font == DECORATED:
            raise Misplaced(f"{start.name} has no meaning; define it", start.position)
    return node


def _letters(tokens: Tokens, context: Context) -> str:
    """One letter, or a run of Latin letters that spells a known word."""

    def joined(offset: int) -> bool:
        pair = tokens.peek(offset - 1), tokens.peek(offset)
        return pair[1].gap == Gap.NONE and all(t.name == t.text != "" and not t.font for t in pair)

    length = 1
    while not joined(0) and joined(length):
        length += 1
    word = tokens.spelled(length)
    if word in _WORDS or context.knows(word) or context.arity(f"{word}_"):
        tokens.at += length
        return word
    return tokens.take().name


def _primes(tokens: Tokens) -> str:
    start = tokens.at
    while tokens.skip("'"):
        pass
    return "prime" * (tokens.at - start)


def _simple(lower: Tokens) -> str | None:
    """The subscript as part of a name, if it is a number or one symbol."""
    first, *others = lower.items
    if all(token.is_digit for token in lower.items):
        return lower.spelled(len(lower.items))
    if first.name and all(token.text == "'" for token in others):
        return first.name + "prime" * len(others)
    return first.text[1:] if first.text in (r"\max", r"\min") and not others else None


def _notation(
    reader: Reader, start: Token, stem: str, lower: Tokens | None, upper: Tokens | None
) -> tuple[Node | None, Tokens | None]:
    """What a special letter means with these scripts, and the exponent that is left over."""
    context = reader.context
    if lower is None:
        if stem == "e":
            return _exponential(reader, start, upper)
        is_variable = context.is_symbol(stem) and not context.is_function(stem)
        if stem == "CCV" and not is_variable and reader.tokens.opens():
            return read_ccv(reader, reader.tokens.round_bracket()), upper
        if stem in ("delta", "Delta", *TAILS) and _skip_setting(reader):
            return Name(stem), upper
        return None, upper
    simple = _simple(lower)
    own = (
        context.naming
        or context.arity(f"{stem}_")
        or context.knows(subscripted(stem, simple or ""))
    )
    if stem in (*COUNTS, _UPPER_TAIL):
        if upper and (stem == "C" or len(upper.listed()) > 1):
            return _count(reader, start, lower, upper), None
        if not own and (stem != "h" or not simple):
            form = "C_n^k" if stem == "C" else rf"{stem}_L^{{\ell,m}}(s)"
            raise Misplaced(f"unfinished {stem}; write {form}", start.position)
    if stem in TAILS and (simple == "eps" or not own):
        return read_tail(reader, stem, lower, upper, _following(reader.tokens))
    if stem in SIZED and upper and (lower.spelled(), upper.spelled()) == ("L", "l"):
        if stem == "Gamma" and reader.tokens.opens():
            return Call(stem, _arguments(reader)), None
        if not _skip_setting(reader) and reader.tokens.opens():
            raise reader.tokens.unexpected(r"write \cdot for a product with a quantity")
        return Name(SIZED[stem]), None
    return None, upper


def _exponential(
    reader: Reader, start: Token, upper: Tokens | None
) -> tuple[Node | None, Tokens | None]:
    if "e" in reader.context.indices or reader.context.arity("e") is not None:
        return None, upper
    if upper is None or "e" in reader.context.symbols:
        reader.uses_of_e["symbol"] = start.position
    if upper is None:
        return None, None
    reader.uses_of_e["exp"] = start.position
    return Call("exp", (reader.read(upper),)), None


def _count(reader: Reader, start: Token, lower: Tokens, upper: Tokens) -> Node:
    if start.name == "C":
        return Call("C", (reader.read(lower), reader.read(upper)))
    arguments = (reader.read(lower), *reader.read_list(upper))
    if len(arguments) != 3 or not reader.tokens.opens():
        message = rf"unfinished {start.name}; write {start.name}_L^{{\ell,m}}(s)"
        raise Misplaced(message, start.position)
    arguments += _arguments(reader)
    check_arity("H" if start.name == _UPPER_TAIL else start.name, len(arguments), start.position)
    return Call(start.name, arguments)


def _use(reader: Reader, start: Token, stem: str, lower: Tokens | None, raised: bool) -> Node:
    """A name, an abbreviation or a function, with the arguments that belong to it."""
    context = reader.context
    name, leading = _subscripted(reader, start, stem, lower) if lower else (canonical(stem), ())
    if start.marked_letter in TAILS:
        _skip_setting(reader)
    arguments: tuple[Node, ...] = ()
    if reader.tokens.opens() and _is_call(reader, name, leading, raised):
        if raised:
            message = "an exponent before the arguments is ambiguous; write f(x)^2"
            raise Misplaced(message, start.position)
        arguments = _arguments(reader, name)
    if leading:
        return Call(name, leading + arguments)
    if name in context.vectors and len(arguments) != 1:
        raise Misplaced(f"{name} is a vector; write {name}_j for an entry", start.position)
    whole = {*map(Name, context.symbols - context.sizes)} if context.sizes else set()
    if name in TAILS and whole & {*arguments}:
        advice = rf"write {name}_\varepsilon(a) for an algorithm, or {name}_t for a threshold"
        raise Misplaced(f"unclear brackets after {name}; {advice}", start.position)
    if name == "pow" and len(arguments) == 2 and not context.knows(name):
        return Pow(*arguments)
    if arguments:
        check_arity(name, len(arguments), start.position)
    return context.resolve(name, arguments)


def _subscripted(
    reader: Reader, start: Token, stem: str, lower: Tokens
) -> tuple[str, tuple[Node, ...]]:
    """The name that a subscript makes, or the function that takes it as an argument."""
    context, simple = reader.context, _simple(lower)
    abbreviated = context.arity(f"{stem}_") and stem not in context.vectors
    function = stem in context.functions and start.font != "mathit" and stem not in context.indices
    # P_0 is a choice probability, but n_1 is more often a parameter than n(1).
    function &= stem == "P" or stem in context.sets or not (simple or "").isdigit()
    entry = not abbreviated and (stem in context.vectors or function)
    apart = entry or (abbreviated and "_" in (simple or ""))
    if simple and (not apart or context.knows(subscripted(stem, simple))):
        return subscripted(stem, simple), ()
    if not (abbreviated or entry) and all(token.name == token.text for token in lower.items):
        return subscripted(stem, lower.spelled(len(lower.items))), ()
    arguments = (subscript_node(simple),) if simple else reader.read_list(lower)
    return stem if entry else f"{stem}_", arguments


def _arguments(reader: Reader, callee: str = "") -> tuple[Node, ...]:
    r"""A quantity may name its setting too, as in n(a, \mathbb{X})."""
    first, *others = reader.tokens.round_bracket().listed()
    if callee in reader.context.functions:
        others = without_setting(others, reader.context)
    # In a definition, x_j may be an entry of a vector.
    takes_objects = reader.context.arity(callee) and not reader.context.own
    return tuple(
        (takes_objects and object_of(reader, x)) or reader.read(x) for x in (first, *others)
    )


def _following(tokens: Tokens) -> Tokens | None:
    return tokens.round_bracket() if tokens.opens() else None


def _skip_setting(reader: Reader) -> bool:
    """Read round brackets that name nothing but the method, the family or the sample."""
    start = reader.tokens.at
    inside = _following(reader.tokens)
    if inside is None or without_setting(inside.listed(), reader.context):
        reader.tokens.at = start
    return reader.tokens.at > start


def _is_call(reader: Reader, name: str, leading: tuple[Node, ...], raised: bool) -> bool:
    """Whether the round brackets that follow hold arguments, or else a factor."""
    context, tokens = reader.context, reader.tokens
    braced = tokens.peek().text == "{"
    inside = tokens.ahead().ahead() if braced else tokens.ahead()
    if leading and name in context.functions:
        return inside.is_one_symbol
    if leading:
        return name.endswith("_") and (context.arity(name) or len(leading)) > len(leading)
    if context.is_function(name) or len(inside.listed()) > 1:
        return True
    use = context.resolve(name, (Name("x"),))
    if isinstance(use, Call) and use.name != name and context.arity(name) is None:
        # The name is s_0 and s_d is defined.
        takes_more = context.arity(use.name) != 1
        if takes_more and context.is_symbol(name) and not inside.is_one_symbol:
            message = rf"{name} is both a symbol and a function; write \cdot for a product"
            raise Misplaced(message, tokens.peek().position)
        return takes_more
    if raised or context.is_symbol(name):
        return False
    # Nobody brackets a lone symbol in a product, so an unknown f(x) is a call.
    word = tokens.peek(-1).font == "mathrm" and len(name) > 1 and name == tokens.peek(-1).name
    built_in = name in FUNCTIONS and name not in COUNTS
    return braced or word or built_in or name in TAILS or inside.is_one_symbol
