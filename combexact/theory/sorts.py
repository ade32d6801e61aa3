"""Which formulas are numbers, which are sets of algorithms, and which are sets of objects."""

from collections.abc import Mapping, Set

from combexact.errors import InputError
from combexact.syntax.text import to_text
from combexact.syntax.tree import Bracket, Call, Fold, Name, Node, bound_names, children, free_names
from combexact.theory.outcomes import EXTREMES, OUTCOME, over_outcomes, rewritten
from combexact.theory.signatures import ALGORITHMS, EITHER, SET_ARGUMENTS, Signature
from combexact.theory.statement import Statement


def members_of(node: Node, sorts: Mapping[str, str]) -> str:
    """The sort of a set's members, or "" for a number. `sorts` has what each name gives."""
    if not isinstance(node, Name | Call) or sorts.get(node.name) != EITHER:
        return sorts.get(getattr(node, "name", ""), "")
    return common_members(node, sorts) or ALGORITHMS


def common_members(call: Node, sorts: Mapping[str, str]) -> str:
    """The sort of the sets among the arguments. A number stands for a set of either sort."""
    first, *others = {members_of(x, sorts) for x in children(call)} - {""} or {""}
    if others:
        raise InputError(f"{to_text(call)} mixes a set of algorithms with a set of objects")
    return first


def check_sorts(statement: Statement, offered: Mapping[str, Signature]) -> None:
    """Refuse a set where a number belongs, or where a set of the other sort does."""
    partitions = {x.name for x in statement.subsets if x.is_partition}
    sorts = {name: offered[name].gives for name in statement.quantities}
    sorts |= {x.name: ALGORITHMS for x in statement.subsets}

    others = {other.symbol: other.name for other in statement.others}

    def checked(node: Node, ours: Set[str]) -> Node:
        name = getattr(node, "name", "")
        roles = offered[name].arguments if name in ours & {*statement.quantities} else ()
        for part, bound, role in zip(
            children(node), bound_names(node), [*roles, *[""] * len(children(node))], strict=False
        ):
            if role != "B" and (other := others.get(getattr(part, "name", ""))):
                raise InputError(f"{other} is a family; put it in Q_of, R_of or CCV_of")
            known = {x: sorts[x] for x in ours - {bound}}
            if isinstance(part, Name) and part.name in partitions & known.keys() and name != "size":
                raise InputError(
                    f"{part.name} is a partition: write {part.name}(j) or size({part.name})"
                )
            wanted, found = SET_ARGUMENTS.get(role, ""), members_of(part, known)
            if found and not wanted:
                raise InputError(
                    f"{to_text(part)} is a subset, not a number; put it in Q_of, size or member"
                )
            if found != wanted and (found or role == "X") and wanted != EITHER:
                raise InputError(f"{name} needs a set of {wanted}, and {to_text(part)} is none")
            if isinstance(part, Call) and part.name == "provided" and "provided" in known:
                is_term = (isinstance(node, Fold) and bound) or (name in EXTREMES and roles)
                if not (is_term and isinstance(part.arguments[1], Bracket)):
                    raise InputError(
                        "provided(term, [condition]) must be the term of a sum or an extreme"
                    )
        if "E" in roles:
            common_members(node, {x: sorts[x] for x in ours})
        return node

    conditions = [x.condition for x in statement.subsets if x.condition]
    for node in (statement.formula, *statement.stated, *conditions):
        rewritten(node, sorts.keys(), checked)
    for node in conditions:
        if OUTCOME in free_names(over_outcomes(node, {*statement.quantities})):
            raise InputError("the condition of a subset cannot speak of the split X")
