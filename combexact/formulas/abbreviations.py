"""Named abbreviations, such as the papers' s_d(eps) and P_d."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.formulas.parse import parse
from combexact.formulas.syntax import (
    FOLDS,
    FUNCTIONS,
    Call,
    Fold,
    Name,
    Node,
    Number,
    VectorSum,
    avoiding,
    bound_names,
    children,
    free_names,
    is_condition,
    map_children,
    substitute,
    walk,
)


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
    a formula in d while P_0 and P_D stand for themselves.
    """
    known: dict[str, Abbreviation] = {}
    for head_text, body_text in definitions.items():
        head = parse(head_text)
        arguments = head.arguments if isinstance(head, Call) else ()
        parameters = [argument.name for argument in arguments if isinstance(argument, Name)]
        if not isinstance(head, Name | Call) or len(set(parameters)) != len(arguments):
            raise InputError(f"cannot define {head_text!r}; write a name, as in W(S, F) or P_d")
        name, body = head.name, read(body_text, known)
        stem, _, subscript = name.rpartition("_")
        if stem and subscript not in (*fixed, *parameters) and subscript in free_names(body):
            name, parameters = f"{stem}_", [subscript, *parameters]
        if name in (*known, *FUNCTIONS, *FOLDS, *fixed):
            raise InputError(f"cannot define {head_text!r}: that name already has a meaning")
        if is_condition(body):
            raise InputError(f"{head_text} must be a number; write [condition] for 0 or 1")
        known[name] = Abbreviation(name, tuple(parameters), body)
    return known


def read(text: str, abbreviations: Abbreviations, functions: Collection[str] = ()) -> Node:
    """Parse text in which s_0(eps) and s_d(eps) are uses of one abbreviation."""

    def attach(node: Node) -> Node:
        node = map_children(node, attach)
        if isinstance(node, Name | Call) and node.name not in abbreviations:
            stem, _, subscript = node.name.rpartition("_")
            if f"{stem}_" in abbreviations and subscript:
                index = Number(int(subscript)) if subscript.isdigit() else Name(subscript)
                return Call(f"{stem}_", (index, *children(node)))
        return node

    return attach(parse(text)) if abbreviations else parse(text)


def expand(node: Node, abbreviations: Abbreviations) -> Node:
    """The formula with every abbreviation written out."""
    bodies: dict[str, Abbreviation] = {}
    for name, short in abbreviations.items():
        visible = {key: body for key, body in bodies.items() if key not in short.parameters}
        outer = frozenset(short.parameters)
        # A parameter must not capture a name that an earlier abbreviation uses.
        private = {parameter: Name(f"{parameter}'") for parameter in outer}
        body = _expand(substitute(short.body, private), visible)
        bodies[name] = Abbreviation(name, tuple(f"{p}'" for p in short.parameters), body)
    return _expand(node, bodies) if bodies else node


def _expand(node: Node, bodies: Abbreviations) -> Node:
    if isinstance(node, Fold | VectorSum):
        used = [bodies[name] for name in free_names(node) & bodies.keys()]
        hidden = {name for name in bound_names(node) if name and name in bodies}
        node = avoiding(node, frozenset(hidden).union(*(free_names(a.body) for a in used)))
    node = map_children(node, lambda child: _expand(child, bodies))
    if not isinstance(node, Name | Call) or node.name not in bodies:
        return node
    short, arguments = bodies[node.name], children(node)
    if len(arguments) != len(short.parameters):
        raise InputError(
            f"{node.name} takes {len(short.parameters)} arguments, not {len(arguments)}"
        )
    expanded = substitute(short.body, dict(zip(short.parameters, arguments, strict=True)))
    if any(size > limits.FORMULA_CHARACTERS for size, _ in enumerate(walk(expanded))):
        raise TooLarge(f"{node.name} is too long once its abbreviations are written out")
    return expanded
