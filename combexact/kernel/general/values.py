"""The condition under which a formula about a matrix has a value."""

from collections.abc import Iterator

from combexact.errors import Rejected
from combexact.kernel.general.definitions import ALGORITHM, OBJECT, OUTCOME
from combexact.kernel.general.normal import is_positive, is_whole
from combexact.kernel.general.world import World, X
from combexact.syntax.building import ONE, TRUE, all_of, any_of, equal, filled, implication
from combexact.syntax.tree import (
    Bracket,
    Call,
    Compare,
    Div,
    Fold,
    Logic,
    Name,
    Node,
    Not,
    Pow,
    children,
)
from combexact.theory.methods import METHODS
from combexact.theory.signatures import DEFINED, SET_ARGUMENTS

# In the arguments p and q.
_NEEDS = {
    "factorial": "p >= 0",
    "sqrt": "p >= 0",
    "log": "p > 0",
    "rate": "size(q) > 0",
    **{
        f"{which}{what}": "conjecture1 == 1"
        for which in ("generating", "destroying")
        for what in ("", "_errors", "_set")
    },
}
_WHOLE_ARGUMENTS = {"C": 2, "H": 3, "h": 4, "factorial": 1, "only": 1, "objects": 2}


def for_all(fold: Fold, condition: Node) -> Node:
    """That it holds for each value of the fold's index."""
    every = Fold("Min", Bracket(condition), fold.index, fold.low, fold.high)
    return TRUE if condition == TRUE else equal(every, ONE)


def has_value(node: Node, world: World, members: frozenset[tuple[str, str]] = frozenset()) -> Node:
    """True only where the translated formula has one. `members` are variables with their sorts."""

    def within(part: Node, sort: str) -> Node:
        if isinstance(part, Name) and (part.name, sort) in members:
            return TRUE
        return all_of([*whole(part), filled("0 <= x < n", x=part, n=world.sizes[sort])])

    def whole(*parts: Node) -> Iterator[Node]:
        unclear = (x for x in parts if not is_whole(world.unfolded(x)))
        return (equal(x, Call("floor", (x,))) for x in unclear)

    def of_arguments(call: Call) -> Iterator[Node]:
        for role, part in zip(DEFINED[call.name].arguments, call.arguments, strict=True):
            if role in ("a", "b", "i"):
                yield within(part, OBJECT if role == "i" else ALGORITHM)
            elif role == "v":
                yield from (*whole(part), filled("1 <= v <= terms(a)", v=part, a=call.arguments[0]))
            elif role == "X" and getattr(part, "name", "") != "split":
                raise Rejected(f"the rules take only X or a numbered split in {call.name}")
            elif role == "B":
                yield filled("size(B) > 0", B=part)
            if role in SET_ARGUMENTS or (call.name, role) == ("member", "x"):
                sort = OBJECT if role == "S" else world.sort_of(call)
                yield from of_set(part, ALGORITHM if role == "B" else sort)

    def of_set(part: Node, sort: str) -> Iterator[Node]:
        """A number, as a set or as a member, must be of the sort."""
        if not world.is_set(part):
            yield within(part, sort)

    def own() -> Iterator[Node]:
        match node:
            case Div(_, bottom) if not is_positive(world.unfolded(bottom)):
                yield filled("x != 0", x=bottom)
            case Pow(base, exponent):
                is_power = all_of(
                    [*whole(exponent), filled("x != 0 or e >= 0", x=base, e=exponent)]
                )
                yield any_of([filled("x > 0", x=base), is_power])
            case Call("split" | "test", (outcome,)):
                if outcome != X and not world.is_uniform:
                    raise Rejected("the rules number the splits only where no choice is random")
                yield within(outcome, OUTCOME)
            case Call("subset", (j,)) if not world.condition_of(node):
                yield from (*whole(j), filled("0 <= j < 2**algorithms", j=j))
            case Call("#set", (place, j)):
                yield from (*whole(j), filled("1 <= j <= parts(p)", j=j, p=place))
            case Call(name, arguments):
                yield from whole(*arguments[: _WHOLE_ARGUMENTS.get(name, 0)])
                yield from of_arguments(node) if name in DEFINED else ()
                if name in _NEEDS:
                    yield filled(_NEEDS[name], p=arguments[0], q=arguments[-1])
        quantity = DEFINED.get(getattr(node, "name", ""))
        if (
            quantity
            and quantity.kind == "sets"
            and {*world.methods} - (METHODS.keys() - {"randomized"})
        ):
            raise Rejected("generating sets need one of the methods that have a rule for ties")

    parts = [has_value(x, world, members) for x in children(node) if not isinstance(node, Fold)]
    match node:
        case Logic(word, operands):
            return _in_turn(parts, [x if word == "and" else Not(x) for x in operands])
        case Compare():
            return _in_turn(parts, [TRUE, *node.links])
        case Fold():
            return all_of([*_of_fold(node, world, members), *whole(node.low, node.high)])
    return all_of(dict.fromkeys([*parts, *own()]))


def _of_fold(fold: Fold, world: World, members: frozenset[tuple[str, str]]) -> Iterator[Node]:
    yield from (has_value(x, world, members) for x in (fold.low, fold.high))
    inside = frozenset(x for x in members if x[0] != fold.index)
    inside |= {(fold.index, sort) for sort in world.sizes if world.is_over(sort, fold)}
    term: Node = fold.term
    holds: Node = TRUE
    if isinstance(term, Call) and term.name == "provided":
        term, bracket = term.arguments
        holds = equal(bracket, ONE)
        yield for_all(fold, has_value(bracket, world, inside))
    yield for_all(fold, _in_turn([TRUE, has_value(term, world, inside)], [holds]))
    if fold.kind in ("Max", "Min"):
        some = equal(Fold("Max", Bracket(holds), fold.index, fold.low, fold.high), ONE)
        yield filled("a <= b", a=fold.low, b=fold.high) if holds == TRUE else some


def _in_turn(parts: list[Node], goes_on: list[Node]) -> Node:
    """A part needs a value only if the earlier ones leave the answer open."""
    needed = ((all_of(goes_on[:n]), part) for n, part in enumerate(parts) if part != TRUE)
    return all_of(
        part if earlier == TRUE else implication(earlier, part) for earlier, part in needed
    )
