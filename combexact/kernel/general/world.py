"""From a claim's own words to sums, extremes and brackets over the primitives."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, replace
from functools import cache, cached_property

from combexact.algebra.polynomials import collect, collected
from combexact.errors import Rejected
from combexact.exact.rational import Exact
from combexact.kernel.general.definitions import (
    ALGORITHM,
    MINIMIZING,
    NUMBERS,
    OBJECT,
    OF_THE_CHOICE,
    OUTCOME,
    PRIMITIVES,
    SETS,
    WINS,
)
from combexact.syntax.building import ONE, ZERO, equal, filled, times
from combexact.syntax.plain import read_plain
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    FUNCTIONS,
    Bracket,
    Call,
    Div,
    Fold,
    Mul,
    Name,
    Node,
    Number,
    VectorSum,
    children,
    map_children,
    spelled_names,
    substitute,
    unused,
)
from combexact.theory.family import FamilyDefinition, VectorAlgorithms
from combexact.theory.methods import method_symbol
from combexact.theory.outcomes import EXTREMES, rewritten
from combexact.theory.signatures import ALGORITHMS, DEFINED, OBJECTS, under_method
from combexact.theory.sorts import common_members, members_of
from combexact.theory.statement import Statement, SubsetName

# The outcome of a formula that speaks of one split.
X = Name("X")
CHOICES = {f"choice_{method}": method for method in WINS}
_SIZES = ("L", "l", "k", "eps")
_GIVES = {name: x.gives for name, x in DEFINED.items()}
_GIVES |= {"#set": ALGORITHMS, "those": ALGORITHMS, "test": OBJECTS}
_BY_DIGITS = {"subset": ALGORITHM, "object_subset": OBJECT}
_CALLS = {*PRIMITIVES, *FUNCTIONS, *CHOICES, "provided", "those"}
# Until the user's names are out of the way: the outcome, and the limits of all the algorithms.
_SPLIT, _ALL = Name("#X"), Name("#all")


@cache
def _entries(*tables: str) -> Mapping[str, tuple[list[str], Node]]:
    known = {"numbers": NUMBERS, "choice": OF_THE_CHOICE, "sets": SETS}
    heads = ((read_plain(head), text) for name in tables for head, text in known[name].items())
    return {_name(x): ([*map(_name, children(x))], read_plain(text)) for x, text in heads}


def _name(node: Node) -> str:
    return node.name if isinstance(node, Name | Call) else ""


def is_index(name: str) -> bool:
    """Whether it is X, or one of the names that the normal form gives its indices."""
    return name == X.name or name.rstrip("0123456789") == "bound"


def is_reserved(name: str) -> bool:
    """Whether the name means something here, so that a variable cannot have it."""
    ours = (DEFINED, PRIMITIVES, CHOICES, _entries("numbers", "sets"), _SIZES, ["those", "choice"])
    return any(name in names for names in ours) or is_index(name)


@dataclass(frozen=True)
class World:
    """The matrices of a statement, and the `methods` that one proof covers at once.

    Of several methods it knows only that each chooses from the set that it is given, and that
    the choice has the fewest train errors, if that is so for all.
    """

    statement: Statement
    methods: tuple[str, ...]
    # Whether no choice is random, so that an outcome is just a split.
    is_uniform: bool

    @classmethod
    def of(cls, statement: Statement, methods: tuple[str, ...]) -> "World":
        named = [under_method(name)[1] for name in statement.quantities]
        return cls(
            statement, methods, "randomized" not in (*named, *methods * statement.uses_method)
        )

    @property
    def method(self) -> str:
        if not self.methods[1:]:
            return self.methods[0]
        return "minimizing" if {*self.methods} <= {*MINIMIZING} else "arbitrary"

    @cached_property
    def unstated(self) -> "World":
        """The same matrices with nothing claimed, so that the steps of a proof share terms."""
        silent = replace(self.statement, formula=ONE, ranges=(), stated=())
        return replace(self, statement=replace(silent, indices=(), quantities=()))

    @cached_property
    def outcomes(self) -> Node:
        return filled("C(L, l)" if self.is_uniform else "outcomes")

    @cached_property
    def sizes(self) -> Mapping[str, Node]:
        """How many members each sort has."""
        return {ALGORITHM: Name("algorithms"), OBJECT: Name("L"), OUTCOME: self.outcomes}

    def over(self, sort: str, kind: str, index: str, term: Node) -> Fold:
        return Fold(kind, term, index, ZERO, collect("n - 1", n=self.sizes[sort]))

    def translated(self, node: Node, source: Statement | None = None) -> Node:
        """A formula of the source, or of numbers alone. X becomes an outcome.

        A name of the user's that means something here gets another.
        """
        quantities, parameters = set[str](), set[str]()
        for name, condition, _ in reversed(source.subsets if source else ()):
            if condition:
                those = Call("#those", (Fold("Max", Bracket(condition), "a", _ALL, _ALL),))
                node = substitute(node, {name: those})
        if source:
            quantities = {*source.quantities, *_SIZES, *(x.name for x in source.subsets)}
            parameters = {*source.parameters}

        is_family = source and isinstance(source.family, FamilyDefinition)

        def rule(node: Node, visible: Set[str]) -> Node:
            ours = visible & quantities
            match node:
                case VectorSum():
                    raise Rejected("no rule on sets speaks of a sum over vectors")
                case Name(name) | Call(name) if source and name in ours & _sets_of(source).keys():
                    return Call("#set", (self._place(_sets_of(source)[name]), *children(node)))
                case Call("#those", parts):
                    return Call("those", parts)
                case Name("X" | "Xbar" as name) if name in ours:
                    return Call("split" if name == "X" else "test", (_SPLIT,))
                case Call("Pr" | "mean" | "count" as name, (term,)) if name in ours:
                    mean = Div(self.over(OUTCOME, "Sum", _SPLIT.name, term), self.outcomes)
                    return times(filled("C(L, l)"), mean) if name == "count" else mean
                case Call(name, (term,)) if name in EXTREMES and name in ours:
                    return self.over(OUTCOME, EXTREMES[name], _SPLIT.name, term)
                case Call("without", (Name("all_objects"), Call("split", outcome))):
                    return Call("test", outcome)
                case Call("split") if not self.is_uniform:
                    raise Rejected("a randomized choice has no numbered splits")
                case Name(name) if name not in ours:
                    return Name(own_name(name))
                case Fold(index=index, low=low, high=high):
                    keeps_sizes = is_family and {"L", *parameters} <= visible
                    if low == _ALL or (keeps_sizes and self._counts_algorithms(low, high)):
                        low, high = ALL_ALGORITHMS
                    return replace(node, index=own_name(index), low=low, high=high)
            return node

        return _with_outcome_named(rewritten(node, quantities | parameters, rule))

    def _place(self, subset: SubsetName) -> Node:
        if subset not in self.statement.subsets:
            raise Rejected(f"a step has the subset {subset.name}, which the claim lacks")
        return Number(self.statement.subsets.index(subset))

    def _counts_algorithms(self, low: Node, high: Node) -> bool:
        size = self.declared_size
        return size is not None and low == ZERO and (collected(high) - collected(size)).value == -1

    @cached_property
    def declared_size(self) -> Node | None:
        """The number of algorithms, if the family gives it and numbers them from 0."""
        family = self.statement.family
        if not isinstance(family, FamilyDefinition) or family.where:
            return None
        size = family.algorithms
        return None if isinstance(size, VectorAlgorithms) else self._of_the_family(size)

    def family_error(self, algorithm: Node, place: Node) -> Node:
        """1 if the family's definition says that the algorithm errs on that object."""
        family = self.statement.family
        if not (isinstance(family, FamilyDefinition) and self.declared_size):
            raise Rejected("the rules on sets need a family whose algorithms have an index")
        return substitute(Bracket(self._of_the_family(family.error)), {"a": algorithm, "i": place})

    def _of_the_family(self, node: Node) -> Node:
        """A formula of its definition."""
        own = self.translated(substitute(node, self.statement.defaults))
        return substitute(own, {own_name("L"): Name("L")})

    def unfolded(self, node: Node) -> Node:
        """With every definition written out. Sets then stand only for the reader."""
        if node not in self._unfoldings:
            self._unfoldings[node] = self._unfolded(node)
        return self._unfoldings[node]

    @cached_property
    def _unfoldings(self) -> dict[Node, Node]:
        return {}

    def _unfolded(self, node: Node) -> Node:
        match node:
            case Name("outcomes"):
                return self.outcomes
            case Fold("Sum", Call("provided", parts)):
                return self.unfolded(replace(node, term=times(*parts)))
            case Call("member", (member, among)):
                return self.unfolded(self._membership(member, among))
            case Call("size", (Call("split" | "test" as side),)):
                return Name("l" if side == "split" else "k")
            case Call("size", (Call("#set", (Number(place),)),)) if self._is_partition(place):
                return Call("parts", (Number(place),))
            case Call("size" | "within" as name, parts):
                index = Name(unused("e", spelled_names(node)))
                has = [Call("member", (index, part)) for part in parts]
                term = has[0] if name == "size" else filled("[p <= q]", p=has[0], q=has[1])
                kind = "Sum" if name == "size" else "Min"
                return self.unfolded(self.over(self.sort_of(node), kind, index.name, term))
            case Call("mu", (Call("split", (outcome,)),)):
                return self.unfolded(Call("choice", (Name("all_algorithms"), outcome)))
            case Call("choice", parts):
                return self.unfolded(Call(f"choice_{method_symbol(self.method)}", parts))
            case Call(name, (among, outcome)) if name in CHOICES and _name(among) != "those":
                index = Name(unused("a", spelled_names(node)))
                marks = self.over(ALGORITHM, "Max", index.name, Call("member", (index, among)))
                return self.unfolded(Call(name, (Call("those", (marks,)), outcome)))
            case Name(name) | Call(name) if body := _definition(name, children(node)):
                return self.unfolded(body)
            case Fold(index=index) if is_reserved(index) and not is_index(index):
                raise Rejected(f"{index} cannot be an index")
            case Call(name) if name not in _CALLS:
                raise Rejected(f"no rule on sets speaks of {name}")
        return map_children(node, self.unfolded)

    def is_over(self, sort: str, fold: Fold) -> bool:
        """Whether the index takes all the members of the sort."""
        return fold.low == ZERO and (collected(fold.high) - collected(self.sizes[sort])).value == -1

    def is_set(self, node: Node) -> bool:
        return bool(members_of(node, _GIVES))

    def _is_partition(self, place: Exact) -> bool:
        return self.statement.subsets[int(place)].is_partition

    def sort_of(self, call: Node) -> str:
        """That of the members of the sets among the arguments."""
        return OBJECT if common_members(call, _GIVES) == OBJECTS else ALGORITHM

    def condition_of(self, among: Node) -> Fold | None:
        """The sum of a condition's brackets, if they are the binary digits of this set."""
        match among:
            case Call(name, (Fold("Sum", Mul((power, Bracket() as meets)), index) as digits,)):
                is_whole = name in _BY_DIGITS and self.is_over(_BY_DIGITS[name], digits)
                if is_whole and power == filled("2**j", j=Name(index)):
                    return replace(digits, term=meets)
        return None

    def _membership(self, member: Node, among: Node) -> Node:
        match among:
            case Call("#set", (j, *part)):
                own = Call("part" if part else "in_subset", (member, j))
                return Bracket(equal(own, part[0])) if part else own
            case Call("those", (Fold(term=term, index=index),)):
                return Bracket(equal(substitute(term, {index: member}), ONE))
            case Call() if meets := self.condition_of(among):
                return substitute(meets.term, {meets.index: member})
            case Name(name) | Call(name) if name in _entries("sets"):
                parameters, body = _entries("sets")[name]
                return substitute(body, {**_paired(name, parameters, children(among)), "e": member})
        return Bracket(equal(member, among))


def _sets_of(statement: Statement) -> dict[str, SubsetName]:
    return {x.name: x for x in statement.subsets}


def own_name(name: str) -> str:
    """What a name of the user's is called here. No two get the same."""
    return f"{name}_own" if is_reserved(name.replace("_own", "")) else name


def _with_outcome_named(node: Node) -> Node:
    """No name of the user's is X any more."""
    node = map_children(node, _with_outcome_named)
    if isinstance(node, Fold) and node.index == _SPLIT.name:
        return replace(node, index=X.name)
    return X if node == _SPLIT else node


def _definition(name: str, arguments: tuple[Node, ...]) -> Node | None:
    if name in _entries("numbers"):
        parameters, body = _entries("numbers")[name]
        return substitute(body, _paired(name, parameters, arguments))
    own, method = under_method(name.removesuffix("_of"))
    if own not in _entries("choice"):
        return None
    parameters, body = _entries("choice")[own]
    if not name.endswith("_of"):
        arguments = (Name("all_algorithms"), *arguments)
    body = _under(body, f"choice_{method_symbol(method)}") if method else body
    return substitute(body, _paired(name, ["among", *parameters], arguments))


def _under(node: Node, choice: str) -> Node:
    node = map_children(node, lambda part: _under(part, choice))
    return Call(choice, children(node)) if _name(node) == "choice" else node


def _paired(name: str, parameters: list[str], arguments: tuple[Node, ...]) -> dict[str, Node]:
    if len(parameters) != len(arguments):
        raise Rejected(f"{name} takes {len(parameters)} arguments here")
    return dict(zip(parameters, arguments, strict=True))
