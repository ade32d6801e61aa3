"""From a claim's quantities, sets and sums to the papers' signs for them, by rewriting the tree."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from combexact.algebra.polynomials import whole_value
from combexact.catalog.quantities import QUANTITIES
from combexact.formulas.quantity_symbols import ALL_OBJECTS, SYMBOLS, shifted
from combexact.formulas.reading.ranges import ALL_SUBSETS, between, builder_of
from combexact.formulas.typesetting import marks
from combexact.formulas.typesetting.marks import fold_over, related
from combexact.syntax.building import ONE, ZERO, equal, replaced
from combexact.syntax.plain import read_plain
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    Add,
    Bracket,
    Call,
    Compare,
    Fold,
    Mul,
    Name,
    Neg,
    Node,
    Not,
    Number,
    Sign,
    bound_names,
    children,
    free_names,
    free_uses,
    joined,
    map_children,
    product_of,
    spelled_names,
    substitute,
    walk,
)
from combexact.theory.outcomes import OVER_SPLITS
from combexact.theory.signatures import OBJECTS, SET_ARGUMENTS
from combexact.theory.sorts import common_members, members_of
from combexact.wording.numbering import (
    ALGORITHM,
    NUMBERED,
    OBJECT_NUMBER,
    as_objects,
    from_one,
    is_numbered,
    is_object,
    object_at,
)

_OPERATIONS = {"union": "∪", "common": "∩", "without": "\\"}
_FAMILIES = {
    "local": marks.LOCAL,
    "distinct": marks.DISTINCT,
    "local_distinct": marks.LOCAL_DISTINCT,
}
# The letters that a sign needs, where it has no line in SYMBOLS.
_LETTERS = {
    **dict.fromkeys(("only", "objects", "spaced", "precedes"), "x_"),
    **dict.fromkeys(("mu", "chosen"), "mu"),
    **dict.fromkeys(OVER_SPLITS, "X Xbb"),
    **dict.fromkeys(_FAMILIES, "A A_"),
    "split": "X_",
}
_BY_DIGITS = {"subset", "object_subset"}
_DOTS = Name(marks.DOTS)


@dataclass(frozen=True)
class Symbols:
    """`ours` are the quantities that no name hides. A sign gives way to the `own` names.

    `sorts` has what each name of a set gives, and `counted` how each abbreviation shows those of
    its arguments that are objects. A number in the place of an algorithm gets its `names`.
    """

    ours: frozenset[str]
    own: frozenset[str]
    sorts: Mapping[str, str] = field(hash=False)
    counted: Mapping[str, Mapping[int, Node]] = field(hash=False)
    # The indices that an abbreviation takes from a sum around it, and so keep their numbers.
    loose: frozenset[str] = frozenset()
    # The names of the sizes of the sample and the family.
    sizes: frozenset[str] = frozenset()
    names: tuple[Node, ...] = ()

    @cached_property
    def _taken(self) -> frozenset[str]:
        stems = (re.fullmatch(r"(.+?)(_.*|\d+)", name) for name in self.own)
        return self.own.union(f"{stem[1]}_" for stem in stems if stem)

    def has_sign(self, name: str) -> bool:
        if name not in self.ours:
            return False
        if name not in SYMBOLS:
            return self._taken.isdisjoint(_LETTERS.get(name, "").split())
        letters = free_names(read_plain(SYMBOLS[name])) - {*QUANTITIES[name].arguments}
        return self._taken.isdisjoint(letters)

    def within(self, formula: Node) -> "Symbols":
        """Those that the formula's own indices and parameters leave."""
        bound = {name for node in walk(formula) for name in bound_names(node) if name}
        bare = {x.name for x in walk(formula) if type(x) is Name}
        own = bound | {x for x in bare if x not in self.ours or 0 not in QUANTITIES[x].arities}
        return replace(self, ours=self.ours - bound, own=self.own | own)

    def explained(self, formula: Node) -> set[str]:
        """The quantities whose signs the formula shows."""
        # The n of z(n) is no quantity.
        used = (x for x in free_uses(formula) if x.name in self.ours)
        fitting = (x.name for x in used if len(children(x)) in QUANTITIES[x.name].arities)
        names = {"mu" if x == "chosen" else x for x in fitting}
        signs = self.of(formula)
        means = (x for x in walk(formula) if isinstance(x, Call) and x.name in names & {"Pr"})
        shown = {"Pr" if _conditions(self.of(x.arguments[0])) else "mean" for x in means}
        is_range = isinstance(formula, Compare) and to_text(formula).endswith(" < algorithms")
        if "algorithms" in names and (is_range or self.of(Name("algorithms")) not in walk(signs)):
            names ^= {"algorithms"}
            shown.add("all_algorithms")
        return names - {"Pr"} - (_BY_DIGITS - spelled_names(signs)) | shown

    def of(self, node: Node) -> Node:
        """The tree in signs, but for the numbers of objects, which `numbering` finishes."""
        match node:
            case Sign():
                return node
            case Fold():
                return self._fold(node)
            case Name(name) | Call(name) if self.has_sign(name) and (sign := self._sign(node)):
                return sign
            case Call(name, parts) if shown := self.counted.get(name):
                pairs = ((shown.get(n, Name("i")), self.of(x)) for n, x in enumerate(parts))
                return Call(name, tuple(substitute(form, {"i": x}) for form, x in pairs))
            case Compare((Call() as call, Number(0 | 1 as value)), ("==",)):
                if isinstance(shown_call := self.of(call), Bracket):
                    return shown_call.condition if value else _denied(shown_call.condition)
                return equal(shown_call, node.operands[1])
            case Not(operand):
                return _denied(self.of(operand))
        return map_children(node, self.of)

    def _sign(self, node: Name | Call) -> Node | None:
        name, quantity = node.name, QUANTITIES[node.name]
        if len(children(node)) not in quantity.arities:
            return None
        if builder := builder_of(node):
            return self._builder(builder)
        roles = quantity.arguments
        has_objects = "S" in roles or ("E" in roles and common_members(node, self.sorts) == OBJECTS)
        is_number = [not members_of(x, self.sorts) for x in children(node)]
        if has_objects and "x_" in self._taken and any(is_number["S" in roles :]):
            return None
        parts = [
            self._argument(part, role, has_objects)
            for part, role in zip(children(node), roles, strict=False)
        ]
        if name in SYMBOLS:
            return _in_letters(name, parts)
        if name in OVER_SPLITS:
            return self._over_splits(name, parts[0])
        return _marked(name, parts)

    def _argument(self, node: Node, role: str, has_objects: bool) -> Node:
        shown = self.of(node)
        if role in ALGORITHM and isinstance(node, Number) and node.value in range(len(self.names)):
            return self.names[int(node.value)]
        if role == "x" and has_objects:
            return object_at(shown)
        if role not in SET_ARGUMENTS or role == "X" or members_of(node, self.sorts):
            return shown
        # A parameter of an abbreviation may be a set, and is then written with a capital.
        if isinstance(node, Name) and node.name not in self.sizes and node.name[0].isupper():
            return shown
        if (
            role == "B"
            and isinstance(node, Name | Number)
            and free_names(node).isdisjoint(self.sizes)
        ):
            return shown
        return Call(marks.LIST, (object_at(shown) if has_objects else shown,))

    def _over_splits(self, name: str, term: Node) -> Node:
        if name == "Pr" and (conditions := _conditions(term)):
            return Call(marks.EVENT, (joined("and", conditions),))
        if name in ("Pr", "mean"):
            return fold_over(marks.MEAN, term, "X")
        term, conditions = self._provided(term)
        every = related(Name("X"), "∈", Name(marks.SPLITS))
        return fold_over(OVER_SPLITS[name], term, "X", every, *conditions)

    def _provided(self, term: Node) -> tuple[Node, list[Node]]:
        match term:
            case Call("provided", (inner, Bracket(condition))) if "provided" in self.ours:
                return inner, [*_joined_by_and(condition)]
        return term, []

    def _fold(self, fold: Fold) -> Fold:
        if (over_subsets := self._over_subsets(fold)) is not None:
            return over_subsets
        fold, member, whole = self._ranged(fold)
        term, conditions = self._provided(fold.term)
        if whole and fold.kind == "Sum" and not conditions and isinstance(term, Mul):
            first, *rest = term.factors
            if isinstance(first, Bracket) and _is_membership(first.condition, member):
                term, conditions = product_of(rest), [first.condition]
        is_in_set = whole and conditions and _is_membership(conditions[0], member)
        if is_in_set:
            return fold_over(fold.kind, term, fold.index, *conditions)
        if whole and member == Name(fold.index):
            return fold_over(fold.kind, term, fold.index, related(member, "∈", whole), *conditions)
        every = between(fold.low, Name(fold.index), fold.high)
        return fold_over(fold.kind, term, fold.index, every, *conditions) if conditions else fold

    def _ranged(self, fold: Fold, is_of_set: bool = False) -> tuple[Fold, Node, Node | None]:
        """The fold in signs, how its index shows as a member, and the set that it runs over."""
        index, limits, is_free = (
            Name(fold.index),
            (fold.low, fold.high),
            fold.index not in self.loose,
        )
        shown = Fold(fold.kind, self.of(fold.term), fold.index, *map(self.of, limits))
        if limits == ALL_ALGORITHMS and self.has_sign("algorithms"):
            return shown, index, Name("A")
        if fold.low == ONE and getattr(fold.high, "name", "") == "terms" and self.has_sign("terms"):
            return shown, index, children(shown.high)[0]
        has_sample = (
            limits == ALL_OBJECTS and self.has_sign("all_objects") and self.has_sign("only")
        )
        sample = self.of(Name("all_objects")) if has_sample else None
        if is_free and sample and is_object(fold.index, shown.term):
            return replace(shown, term=as_objects(shown.term, [fold.index])), index, sample
        if is_free and (is_of_set or is_numbered(fold.index, shown.term)):
            term, low, high = from_one(shown.term, [fold.index]), shown.low, shown.high
            moved = Fold(fold.kind, term, fold.index, shifted(low, 1), shifted(high, 1))
            return moved, object_at(shifted(index, -1)), sample
        return shown, index, None

    def _builder(self, counted: Fold) -> Node | None:
        """The set of the members for which the term of this sum is 1."""
        fold, member, whole = self._ranged(counted, is_of_set=True)
        if whole is None:
            return None
        first, *others = conditions = _joined_by_and(children(fold.term)[0])
        if not (others and _is_membership(first, member)):
            first, others = related(member, "∈", whole), [*conditions]
        return fold_over(marks.BUILDER, joined("and", others), fold.index, first)

    def _over_subsets(self, fold: Fold) -> Fold | None:
        """The sum over B in A, where the index only ever numbers a subset."""
        index, subset = Name(fold.index), Call("subset", (Name(fold.index),))
        is_all = fold.high == ALL_SUBSETS[1] and fold.low in (ZERO, ONE)
        if not (is_all and "subset" in self.ours and self.has_sign("algorithms")):
            return None
        if fold.index in self.loose | free_names(replaced(fold.term, subset, ZERO)):
            return None
        inner = replace(self, sorts={**self.sorts, fold.index: self.sorts["subset"]})
        term, conditions = self._provided(inner.of(replaced(fold.term, subset, index)))
        match conditions:
            case [Compare((part, among), ("⊆",)), *others] if part == index:
                if fold.index not in free_names(among):
                    return fold_over(fold.kind, term, fold.index, _within(fold, among), *others)
        return fold_over(fold.kind, term, fold.index, _within(fold, Name("A")), *conditions)


def _within(fold: Fold, whole: Node) -> Node:
    if fold.low == ZERO:
        return related(Name(fold.index), "⊆", whole)
    return Compare((Name(marks.EMPTY), Name(fold.index), whole), ("!=", "⊆"))


def _joined_by_and(condition: Node) -> tuple[Node, ...]:
    return children(condition) if getattr(condition, "operator", "") == "and" else (condition,)


def _is_membership(condition: Node, member: Node) -> bool:
    """Whether it puts the member into a set that does not depend on it."""
    match condition:
        case Compare((left, among), ("∈",)) if left == member:
            first = among
            while isinstance(first, Call) and first.name in marks.OPERATIONS:
                first = first.arguments[0]
            is_list = isinstance(first, Call) and first.name == marks.LIST
            return not is_list and free_names(among).isdisjoint(free_names(member))
    return False


def _conditions(term: Node) -> list[Node]:
    """Those of a product of brackets. Any other term has none."""
    if isinstance(term, Mul) and all(parts := [*map(_conditions, term.factors)]):
        return [condition for part in parts for condition in part]
    return [term.condition] if isinstance(term, Bracket) else []


def _denied(condition: Node) -> Node:
    match condition:
        case Compare(sides, ("∈",)):
            return Compare(sides, ("∉",))
    return Not(condition)


def _in_letters(name: str, parts: list[Node]) -> Node:
    def decorated(node: Node) -> Node:
        match node := map_children(node, decorated):
            case Call(stem, (_, _) as both) if stem.endswith("_"):
                node = Call(stem, (Call(marks.PAIR, both),))
            case Call(stem, (Name("a"),)) if stem.endswith("_") and isinstance(parts[0], Number):
                # As m_0 is, u_0 would be a name of its own.
                node = Call(stem, (Call(marks.GROUP, (Name("a"),)),))
        if isinstance(node, Name | Call) and node.name in marks.DECORATED:
            return replace(node, name=marks.DECORATED[node.name])
        return node

    symbol = decorated(read_plain(SYMBOLS[name]))
    if isinstance(symbol, Name):
        return Call(symbol.name, (*parts,)) if parts else symbol
    values = dict(zip(QUANTITIES[name].arguments, parts, strict=True))
    return substitute(symbol, values | {"i": Call(OBJECT_NUMBER, (values.get("i", ZERO),))})


def _gap(first: Node, last: Node) -> int | None:
    return whole_value(Add((last, Neg(first))))


def _marked(name: str, parts: list[Node]) -> Node:
    """The signs that are more than a letter."""
    objects = [*map(object_at, parts)]
    match name, parts:
        case "mu", _:
            return Call(marks.CHOICE, (*parts,))
        case "chosen", (a, train):
            return Bracket(equal(Call(marks.CHOICE, (train,)), a))
        case "split", _:
            return Call(marks.SPLIT, (Call(NUMBERED, (*parts,)),))
        case "size", _:
            return Call("abs", (*parts,))
        case "member" | "within", (left, right):
            return Bracket(related(left, "∈" if name == "member" else "⊆", right))
        case "precedes", _:
            return Bracket(related(objects[0], "≼", objects[1]))
        case "only", _:
            return Call(marks.LIST, (*objects,))
        case "objects", (first, last) if (gap := _gap(first, last)) in range(-1, 3):
            few = [object_at(shifted(first, n)) for n in range(int(gap or 0) + 1)]
            return Call(marks.LIST, (*few,)) if few else Name(marks.EMPTY)
        case "objects" | "spaced", _:
            return Call(marks.LIST, (*objects[:-1], _DOTS, objects[-1]))
        case "span", (first, last):
            return Call(marks.LIST, (first,) if first == last else (first, _DOTS, last))
        case _, (a,) if name in _FAMILIES:
            return Bracket(related(a, "∈", Name(_FAMILIES[name])))
    return Call(_OPERATIONS.get(name, name), (*parts,)) if parts else Name(name)
