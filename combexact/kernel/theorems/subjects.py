"""The law behind Q_of and its like: that of another family, or of a span of the claim's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import collect, whole_value
from combexact.errors import Rejected
from combexact.kernel.theorems.arm_laws import Law, checked_any_law
from combexact.kernel.theorems.counting import MEASURED
from combexact.kernel.theorems.family import Setting
from combexact.kernel.theorems.reasons import Argument
from combexact.syntax.building import filled, fresh
from combexact.syntax.text import to_text
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Name,
    Node,
    Number,
    conjuncts,
    free_names,
    substitute,
)
from combexact.theory.others import OtherFamily
from combexact.theory.statement import Statement

OF_A_PART = {f"{name}_of": name for name in MEASURED if name != "P"}


def law_in(setting: Setting, method: str, argument: Argument) -> Law:
    """The law that the argument proves, under the argument's own hypotheses."""
    for node in argument.given:
        if free_names(node) - {"l", *setting.parameters}:
            raise Rejected(f"a law's hypothesis {to_text(node)} is not about the parameters")
    return checked_any_law(replace(setting, hypotheses=argument.given), method, argument)


@dataclass(frozen=True)
class Subject:
    """A family in names of its own. `values` has the claim's formula for each that varies.

    A span `needs` its ends to be algorithms of the claim's family.
    """

    name: str
    setting: Setting
    values: Mapping[str, Node]
    needs: tuple[Node, ...] = ()

    @property
    def key(self) -> str:
        """Under which a case cites its law."""
        return f"of {self.name}"

    def value(self, law: Law, quantity: str, threshold: Node, known: Hypotheses) -> Node:
        """In the claim's names, where what is `known` implies all that the law assumes."""
        known.require_whole(self.values.values())
        premises = (substitute(x, self.values) for x in law.setting.known.premises)
        for node in (*self.needs, *premises):
            known.require(node, f"{self.name} needs {to_text(node)}, which may fail")
        sizes = {"k": filled("L - l"), "eps": threshold}
        return substitute(law.formula(quantity), {**self.values, **sizes})


def subject_of(part: Node, statement: Statement, own: Setting) -> Subject:
    """`part` stands in Q_of. A number is the span of that one algorithm."""
    others = {other.symbol: other for other in statement.others}
    if isinstance(part, Call) and part.name in others:
        pinned = dict(_equations(statement))
        return _other(others[part.name], [substitute(x, pinned) for x in part.arguments[1:]])
    ends = (part, part)
    if isinstance(part, Call) and part.name == "span" and "span" in statement.quantities:
        ends = part.arguments[0], part.arguments[1]
    if not own.is_indexed or free_names(Add(ends)) & {"eps", *statement.quantities}:
        raise Rejected(f"no law speaks of {to_text(part)}, as it does of a span of indices")
    return _span(own, *ends)


def _equations(statement: Statement) -> Iterator[tuple[str, Node]]:
    """The indices that a hypothesis gives one value. A case fixes only parameters."""
    for link in conjuncts(*statement.given):
        match link:
            case Compare((Name(name), Number() as value), ("==",)) if name in statement.indices:
                yield name, value


def _other(other: OtherFamily, arguments: Sequence[Node]) -> Subject:
    """A parameter that is a constant may give the family its shape, so it is fixed."""
    values = dict(zip(dict(other.values), arguments, strict=True))
    constants = {name: x for name, x in values.items() if whole_value(x) is not None}
    setting = Setting(other.definition, (*other.defaults.items(), *constants.items()))
    return Subject(other.name, setting, {x: values.get(x, Name(x)) for x in setting.parameters})


def _span(own: Setting, first: Node, last: Node) -> Subject:
    """Each name in the ends that is no parameter of the family gets a new one."""
    family, values = own.definition, {name: Name(name) for name in own.parameters}
    renaming: dict[str, Node] = {}
    for name in sorted(free_names(Add((first, last))) - values.keys()):
        values[new := fresh(["x", "y"], {*own.declared, *values})] = Name(name)
        renaming[name] = Name(new)
    assert isinstance(family.algorithms, Node)
    inside = "0 <= x <= y < n and x == floor(x) and y == floor(y)"
    needs = filled(inside, x=first, y=last, n=own.at(family.algorithms))
    x, y = (substitute(end, renaming) for end in (first, last))
    part = replace(
        family,
        parameters=(*family.parameters, *[*values][len(own.parameters) :]),
        given=(*family.given, filled("0 <= x <= y < n", x=x, y=y, n=family.algorithms)),
        algorithms=collect("y - x + 1", x=x, y=y),
        error=substitute(family.error, {"a": collect("a + x", x=x)}),
        blocks=(),
        labels=(),
    )
    name = to_text(Call("span", (first, last)))
    return Subject(name, replace(own, definition=part), values, (needs,))
