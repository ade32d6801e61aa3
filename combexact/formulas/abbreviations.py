"""Named abbreviations, such as the papers' s_d(eps) and P_d."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.formulas.parse import parse
from combexact.formulas.reading.checks import checked_size
from combexact.formulas.reading.context import Context
from combexact.formulas.spelling import canonical, split_subscript
from combexact.formulas.syntax import (
    FOLDS,
    FUNCTIONS,
    Call,
    Fold,
    Name,
    Node,
    VectorSum,
    avoiding,
    children,
    free_names,
    is_condition,
    map_children,
    substitute,
)
from combexact.formulas.text import to_text


@dataclass(frozen=True)
class Abbreviation:
    """A name for a formula. If the name ends in "_", the first parameter is a subscript."""

    name: str
    parameters: tuple[str, ...]
    body: Node

    @property
    def head(self) -> Node:
        """The left side of the definition."""
        return (
            Call(self.name, tuple(map(Name, self.parameters)))
            if self.parameters
            else Name(self.name)
        )


Abbreviations = Mapping[str, Abbreviation]


def define(
    definitions: Mapping[str, str], fixed: Collection[str] = (), functions: Collection[str] = ()
) -> Abbreviations:
    """Read definitions such as {"s_d(eps)": "l/L*(m + d - eps*k)"}; each may use earlier ones.

    A subscript is a parameter unless it is a number or one of the `fixed` names, so that P_d is
    a formula in d while P_0 and P_D stand for themselves. Keys are stored as `canonical` spells
    them. `functions` names the other functions that a body may call.
    """
    known: dict[str, Abbreviation] = {}
    fixed = frozenset(map(canonical, fixed))
    heads = [_head(text) for text in definitions]
    # Beside P_d, the capital in P_D is a particular value even if nothing declares it.
    spellings = [split_subscript(name) for name, _ in heads]
    general = {stem for stem, subscript in spellings if subscript.islower()}
    for (name, parameters), (key, text) in zip(heads, definitions.items(), strict=True):
        stem, subscript = split_subscript(name)
        particular = subscript.isupper() and stem in general
        variable = subscript[:1].isalpha() and not particular
        variable &= subscript not in (*fixed, *known, *parameters)
        indices = frozenset((*parameters, subscript) if variable else parameters)
        body = _read(text, replace(_context(known, functions, fixed), indices=indices))
        if variable and subscript in free_names(body):
            name, parameters = f"{stem}_", (subscript, *parameters)
        if name in (*known, *FUNCTIONS, *FOLDS, *fixed):
            raise InputError(f"cannot define {key!r}: that name already has a meaning")
        if is_condition(body):
            raise InputError(f"{key} must be a number; write [condition] for 0 or 1")
        known[name] = Abbreviation(name, parameters, body)
    _check_order(known)
    return known


def _head(text: str) -> tuple[str, tuple[str, ...]]:
    head = _read(text, Context(naming=True))
    parameters = tuple(part.name for part in children(head) if isinstance(part, Name))
    if not isinstance(head, Name | Call) or len(set(parameters)) != len(children(head)):
        raise InputError(f"cannot define {text!r}; write a name, as in W(S, F) or P_d")
    return head.name, parameters


def _check_order(known: Abbreviations) -> None:
    """A use of a later definition would otherwise pass for a free symbol."""
    later = set(known)
    for name, short in known.items():
        for used in sorted(free_names(short.body) - set(short.parameters)):
            stem, subscript = split_subscript(used)
            general = used not in known and not subscript.isdigit() and f"{stem}_" in later
            if used in later or (subscript and general):
                shown = to_text(short.head, known)
                raise InputError(f"{shown} uses {used}, which must be defined before it")
        later.remove(name)


def read(
    text: str,
    abbreviations: Abbreviations,
    functions: Collection[str] = (),
    symbols: Collection[str] = (),
) -> Node:
    """Parse text in which s_0(eps) and s_d(eps) are uses of one abbreviation.

    In LaTeX, brackets after one of the `functions` hold its arguments, and so does a subscript.
    The `symbols` are declared names, which keep their meaning however they are spelled.
    """
    return _read(text, _context(abbreviations, functions, symbols))


def _read(text: object, context: Context) -> Node:
    if not isinstance(text, str):
        raise InputError(f"a formula is text, such as 'C(n, 2)'; got {type(text).__name__}")
    return parse(text, context)


def _context(
    abbreviations: Abbreviations, functions: Collection[str], symbols: Collection[str]
) -> Context:
    arities = frozenset((name, len(short.parameters)) for name, short in abbreviations.items())
    return Context(arities, frozenset(functions), frozenset(map(canonical, symbols)))


def expand(node: Node, abbreviations: Abbreviations) -> Node:
    """The formula with every abbreviation written out."""
    if not abbreviations:
        return node
    expanded = _Expansion(abbreviations).of(node)
    checked_size(expanded)
    return expanded


class _Expansion:
    def __init__(self, abbreviations: Abbreviations) -> None:
        self.written = abbreviations
        self.expanded: dict[str, Abbreviation] = {}
        self.nodes_left = 5 * limits.FORMULA_CHARACTERS
        for name, short in abbreviations.items():
            # A parameter must not capture a name that an earlier abbreviation uses.
            private = {parameter: Name(f"{parameter}'") for parameter in short.parameters}
            body = self.of(substitute(short.body, private))
            checked_size(body)
            self.expanded[name] = Abbreviation(name, tuple(p.name for p in private.values()), body)

    def of(self, node: Node) -> Node:
        if isinstance(node, Fold | VectorSum):
            used = [self.expanded[name].body for name in free_names(node) & self.expanded.keys()]
            node = avoiding(node, frozenset(self.expanded).union(*map(free_names, used)))
        node = map_children(node, self.of)
        if not isinstance(node, Name | Call) or node.name not in self.expanded:
            return node
        short, arguments = self.expanded[node.name], children(node)
        if len(arguments) != len(short.parameters):
            head = to_text(self.written[node.name].head, self.written)
            use = to_text(node, self.written)[:60]
            raise InputError(f"{use} does not have the arguments of its definition, {head}")
        body = substitute(short.body, dict(zip(short.parameters, arguments, strict=True)))
        self.nodes_left -= checked_size(body)
        if self.nodes_left < 0:
            raise TooLarge("the formula is too long once its abbreviations are written out")
        return body
