"""Named abbreviations, such as the papers' s_d(eps) and P_d."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.formulas.parse import parse
from combexact.formulas.reading.context import Context, subscript_node
from combexact.syntax.checks import checked_size, too_deep
from combexact.syntax.spelling import COUNTS, canonical, split_subscript
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    FOLDS,
    FUNCTIONS,
    Call,
    Compare,
    Fold,
    Name,
    Node,
    VectorSum,
    avoiding,
    bound_names,
    children,
    free_names,
    free_uses,
    is_condition,
    map_children,
    substitute,
    with_children,
)


@dataclass(frozen=True)
class Abbreviation:
    """A name for a formula. If the name ends in "_", the first parameter is a subscript.

    Its `loose` names have no value of their own, and take it from a sum around the place of use.
    In LaTeX, a notation that is not a name, such as |\\omega_d|, is known by its `spelling`.
    """

    name: str
    parameters: tuple[str, ...]
    body: Node
    loose: frozenset[str] = frozenset()
    spelling: tuple[str, ...] = ()

    @property
    def head(self) -> Node:
        """The left side of the definition."""
        parameters = tuple(map(Name, self.parameters))
        return Call(self.name, parameters) if parameters else Name(self.name)

    @property
    def definition(self) -> Node:
        return Compare((self.head, self.body), ("==",))

    @property
    def uses(self) -> frozenset[str]:
        """The names in the body, other than the parameters."""
        return free_names(self.body) - {*self.parameters}


Abbreviations = Mapping[str, Abbreviation]


def define(
    definitions: Mapping[str, str],
    fixed: Collection[str] = (),
    functions: Collection[str] = (),
    free: Collection[str] | None = None,
    sets: Collection[str] = (),
    own: Collection[str] = (),
) -> Abbreviations:
    """Read definitions such as {"s_d(eps)": "l/L*(m + d - eps*k)"}, which may use one another.

    A subscript is a parameter unless it is a number or one of the `fixed` names, so that P_d is
    a formula in d while P_0 and P_D stand for themselves. Keys are stored as `canonical` spells
    them, each after those that it uses. `functions` names the other functions that a body may
    call. If `free` lists all other names that have a value, those that have none are `loose`.
    The user's `own` names hide our letters, as the keys do.
    """
    names = frozenset(map(canonical, fixed))
    setting = Context(
        frozenset(), frozenset(functions), names, sets=frozenset(sets), own=frozenset(own)
    )
    reading = _Definitions(dict(definitions), setting, free)
    while reading.unread:
        reading.add(next(iter(reading.unread)))
    _check_circles(reading.known)
    return reading.known


@dataclass
class _Definitions:
    unread: dict[str, str]
    setting: Context
    free: Collection[str] | None
    known: dict[str, Abbreviation] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.fixed, self.heads = self.setting.symbols, dict[str, tuple[str, tuple[str, ...]]]()
        self.notations: dict[str, tuple[str, ...]] = {}
        for key in self.unread:
            try:
                self.heads[key] = _head(key)
            except InputError:
                if not (spelling := _spelling(key)):
                    raise
                if spelling in self.notations.values():
                    raise InputError(f"{key} is defined twice") from None
                name = f"notation{len(self.notations) + 1}"
                self.heads[key], self.notations[name] = (name, ()), spelling
        self.spellings = {key: split_subscript(name) for key, (name, _) in self.heads.items()}
        # Beside P_d, the capital in P_D is a particular value even if nothing declares it.
        self.general = {stem for stem, lower in self.spellings.values() if lower.islower()}

    def add(self, key: str, depth: int = 0) -> None:
        if depth > limits.FORMULA_DEPTH:
            raise too_deep()
        text, (name, parameters) = self.unread.pop(key), self.heads[key]
        stem, subscript = self.spellings[key]
        particular = subscript.isupper() and stem in self.general
        variable = subscript[:1].isalpha() and not particular
        variable &= subscript not in (*self.fixed, *self.known, *parameters)
        indices = frozenset((*parameters, subscript) if variable else parameters)
        while needed := self.needed(body := self.read(key, text, indices), indices):
            self.add(needed, depth + 1)
        short = Abbreviation(name, tuple(indices), body, spelling=self.notations.get(name, ()))
        if self.free is not None:
            short = _loosened(short, self.known, self.has_value)
        used = (self.known[other].loose for other in free_names(body) & self.known.keys())
        if variable and subscript in free_names(short.body).union(*used):
            name, parameters = f"{stem}_", (subscript, *parameters)
        # Papers name a dimension h and a height H, beside the functions.
        built_in = name in FUNCTIONS and (parameters or name not in COUNTS)
        if built_in or name in (*self.known, *FOLDS, *self.fixed):
            raise InputError(f"cannot define {key!r}: that name already has a meaning")
        if is_condition(body):
            raise InputError(f"{key} must be a number; write [condition] for 0 or 1")
        self.known[name] = replace(short, name=name, parameters=parameters)

    def read(self, key: str, text: str, indices: frozenset[str]) -> Node:
        context = replace(
            context_of(self.known, self.setting.functions, self.fixed),
            sizes=self.fixed,
            sets=self.setting.sets,
            notations=frozenset((spelling, name) for name, spelling in self.notations.items()),
            indices=indices,
            own=self.setting.own.union(name for name, _ in self.heads.values()),
        )
        try:
            return read_in(text, context)
        except InputError as error:
            raise InputError(f"{key}: {error}") from None

    def needed(self, body: Node, parameters: frozenset[str]) -> str | None:
        """The key of a definition that the body uses, and that has not been read yet."""
        uses = free_names(body) - parameters - self.known.keys()
        stems = {stem for use in uses if (stem := _stem_of_use(use))}
        if self.free is not None:
            # P_0 is a use of P_d if nothing else gives it a value.
            valued = {*self.free, *self.fixed, *(name for name, _ in self.heads.values())}
            stems |= {stem for stem, lower in map(split_subscript, uses - valued) if lower}
        for key in self.unread:
            stem, subscript = self.spellings[key]
            if self.heads[key][0] in uses or (stem in stems and subscript[:1].isalpha()):
                return key
        return None

    def has_value(self, use: Name | Call) -> bool:
        is_call = isinstance(use, Call) and use.name in self.setting.functions
        return is_call or use.name in self.fixed or use.name in (self.free or ())


def _stem_of_use(name: str) -> str:
    """P if this may be a use of P_d, as P_j and P_ are. P0 is rather a name of its own."""
    stem, subscript = split_subscript(name)
    return name[:-1] if name.endswith("_") else stem * subscript[:1].isalpha()


def reached(abbreviations: Abbreviations, names: Iterable[str]) -> set[str]:
    """The names, and those that the abbreviations among them use, however indirectly."""
    used = set(names)
    for name, short in reversed([*abbreviations.items()]):
        used |= short.uses if name in used else set()
    return used


def with_loose_names(abbreviations: Abbreviations, values: Collection[str]) -> Abbreviations:
    """The same, where each name that is not among the `values` is `loose`."""
    known: dict[str, Abbreviation] = {}
    for name, short in abbreviations.items():
        known[name] = _loosened(short, known, lambda use: use.name in values)
    return known


def _loosened(
    short: Abbreviation, known: Abbreviations, has_value: Callable[[Name | Call], bool]
) -> Abbreviation:
    def is_known(use: Name | Call) -> bool:
        return use.name in known or use.name in short.parameters or has_value(use)

    def with_entries(node: Node, indices: frozenset[str]) -> Node:
        """In a sum over j, an unknown t_j can only be an entry of a vector."""
        if isinstance(node, Name | Call) and not is_known(node) and node.name not in indices:
            stem, subscript = split_subscript(node.name)
            node = _entry(node, stem if subscript in indices else node.name.removesuffix("_"))
        inner = (indices | {bound} if bound else indices for bound in bound_names(node))
        return with_children(node, tuple(map(with_entries, children(node), inner)))

    body = with_entries(short.body, frozenset(short.parameters))
    uses = list(free_uses(body))
    own = {use.name for use in uses} - {use.name for use in uses if is_known(use)}
    inherited = (known[use.name].loose - {*short.parameters} for use in uses if use.name in known)
    return replace(short, body=body, loose=frozenset(own).union(*inherited))


def _entry(use: Name | Call, vector: str) -> Node:
    """t(j) for t_j, if t is this vector. Any other use stays as it is."""
    if isinstance(use, Call):
        return Call(vector, use.arguments) if use.name == f"{vector}_" else use
    stem, subscript = split_subscript(use.name)
    return Call(vector, (subscript_node(subscript),)) if subscript and stem == vector else use


def _head(text: str) -> tuple[str, tuple[str, ...]]:
    head = read_in(text, Context(naming=True))
    parameters = tuple(part.name for part in children(head) if isinstance(part, Name))
    is_plain = len({*parameters}) == len(children(head)) and not re.search(r"\||vert\b", text)
    if not (isinstance(head, Name | Call) and is_plain):
        raise InputError(f"cannot define {text!r}; write a name, as in W(S, F) or P_d")
    return head.name, parameters


def _spelling(key: object) -> tuple[str, ...]:
    from combexact.formulas.reading.printed.signs import spelling_of

    return spelling_of(key) if isinstance(key, str) else ()


def _check_circles(known: Abbreviations) -> None:
    """Each stands after those that it uses, unless it is defined through itself."""
    later = set(known)
    for name, short in known.items():
        for used in sorted(short.uses):
            if used in later or (used not in known and f"{_stem_of_use(used)}_" in later):
                shown = to_text(short.head, known)
                raise InputError(f"{shown} is defined through itself, by way of {used}")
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
    return read_in(text, context_of(abbreviations, functions, symbols))


def read_in(text: object, context: Context) -> Node:
    if not isinstance(text, str):
        raise InputError(f"a formula is text, such as 'C(n, 2)'; got {type(text).__name__}")
    return parse(text, context)


def context_of(
    abbreviations: Abbreviations, functions: Collection[str], symbols: Collection[str]
) -> Context:
    arities = frozenset((name, len(short.parameters)) for name, short in abbreviations.items())
    notations = frozenset((x.spelling, name) for name, x in abbreviations.items() if x.spelling)
    declared = frozenset(map(canonical, symbols))
    loose: dict[str, set[str]] = {}
    for name, short in abbreviations.items():
        uses = (loose.get(use, {use}) for use in free_names(short.body) - declared)
        loose[name] = set[str]().union(*uses) - {*short.parameters}
    pairs = frozenset((name, x) for name, names in loose.items() for x in names)
    values = tuple(
        (name, x.body) for name, x in abbreviations.items() if isinstance(x.body, Name | Call)
    )
    return Context(
        arities, frozenset(functions), declared, loose=pairs, notations=notations, values=values
    )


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
            # A parameter must not capture a name that has a value in an earlier abbreviation.
            uses = free_names(short.body) & self.expanded.keys()
            private = {p: Name(p if p in self.loose(uses) else f"{p}'") for p in short.parameters}
            body = self.of(substitute(short.body, private))
            checked_size(body)
            self.expanded[name] = Abbreviation(name, tuple(p.name for p in private.values()), body)

    def loose(self, uses: Collection[str]) -> frozenset[str]:
        return frozenset[str]().union(*(self.written[name].loose for name in uses))

    def of(self, node: Node) -> Node:
        if isinstance(node, Fold | VectorSum):
            uses = free_names(node) & self.expanded.keys()
            taken = (free_names(self.expanded[name].body) for name in uses)
            captured = self.loose(uses) & {*bound_names(node)}
            node = avoiding(node, frozenset(self.expanded).union(*taken) - captured)
        node = map_children(node, self.of)
        if isinstance(node, VectorSum):
            entries = {name: _entry(Name(name), node.vector) for name in self.loose(uses)}
            node = replace(node, term=substitute(node.term, entries))
        if not isinstance(node, Name | Call) or node.name not in self.expanded:
            return node
        if isinstance(node, Call) and node.name in FUNCTIONS:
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
