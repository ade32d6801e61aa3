"""A whole display: its relations, then the definitions and hypotheses that follow them."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

from combexact.formulas.reading.context import Context
from combexact.formulas.reading.printed.clauses import Clause, Role, clauses_of, is_range
from combexact.formulas.reading.printed.definitions import Definition, Definitions, Row
from combexact.formulas.reading.printed.expressions import ONE_FORMULA, Grammar
from combexact.formulas.reading.printed.means import names_splits
from combexact.formulas.reading.printed.reader import Reader
from combexact.formulas.reading.printed.signs import tokenize
from combexact.formulas.reading.printed.tokens import DEFINES, RELATIONS, Tokens
from combexact.formulas.reading.tex.spans import Span, latex_spans
from combexact.syntax.checks import Misplaced
from combexact.syntax.spelling import TAILS, canonical, split_subscript
from combexact.syntax.tree import (
    FUNCTIONS,
    Call,
    Compare,
    Fold,
    Logic,
    Name,
    Node,
    Not,
    children,
    free_names,
    is_condition,
    joined,
    spelled_names,
    walk,
)


def parse_latex(text: str, span: Span, context: Context) -> Node:
    """The tree of the LaTeX that fills this span of the text.

    A formula under hypotheses is `not hypotheses or formula`.
    """
    end = span.whole.start + len(text[span.whole.start : span.whole.stop].rstrip("$"))
    clauses = clauses_of(tokenize(span.tokens(text), end))
    heads = _definitions(clauses, context)
    tree, used = _read(clauses, heads, context)
    # Without "where", an equation for a name that nothing uses is one more relation.
    needed = {c: head for c, head in heads.items() if head.name in used or c.role == Role.WHERE}
    return tree if needed == heads else _read(clauses, needed, context)[0]


def listed_names(text: str) -> set[str]:
    r"""The names that a readable text runs over whole numbers, by d = 1, \dots, D or a \in A."""
    clauses = (clauses_of(tokenize(span.tokens(text), len(text)))[1:] for span in latex_spans(text))
    ranges = [x.tokens.split(["=", r"\in"])[0] for x in chain(*clauses) if is_range(x.tokens)]
    whole = (name for name, *among in ranges if among and _is_discrete(among[0]))
    names = {canonical(name.spelled()) for name in whole}
    return names | {name.removeprefix("x_") for name in names}


def _is_discrete(values: Tokens) -> bool:
    return bool(values.peek().name) or r"\dots" in values.shape


def _definitions(clauses: list[Clause], context: Context) -> dict[Clause, Definition]:
    """The clauses that give a value to a name that has none, each with the head that it defines."""
    subject = clauses[0].tokens.up_to(RELATIONS)
    heads = {
        x: head for x in clauses[1:] if (head := _head(x)) and not _is_about(x, subject, context)
    }
    letters = {token.name for clause in heads for token in _sides(clause)[1].items}
    spellings = {clause: split_subscript(head.name) for clause, head in heads.items()}
    variables = {
        lower
        for _, lower in spellings.values()
        if lower in letters and lower not in context.sizes and context.arity(lower) is None
    } - {""}
    general = {stem for stem, lower in spellings.values() if lower in variables and lower.islower()}
    found = {}
    for clause, head in heads.items():
        name, (stem, subscript) = head.name, spellings[clause]
        # P(a) = ... says something about a quantity, and C_n^k = ... about a binomial.
        taken = (name in FUNCTIONS and head.parameters) or {name, stem} & context.functions
        if context.is_symbol(name) or (taken and clause.role != Role.WHERE and stem not in general):
            continue
        if name == "CCV" or (name.partition("_")[0] in TAILS and name in context.functions):
            continue
        particular = subscript.isupper() and stem in general
        if subscript in variables and subscript not in head.parameters and not particular:
            head = Definition(f"{stem}_", (subscript, *head.parameters))
        found[clause] = head
    return found


def _is_about(clause: Clause, subject: Tokens, context: Context) -> bool:
    """Whether an equation says more about the display's left side, as P_d = ... does after P_0."""
    left = _sides(clause)[0]
    is_kin = left.peek().name == subject.peek().name and subject.peek().name in context.functions
    return is_kin or (clause.role != Role.WHERE and left.spelled() == subject.spelled())


def _sides(clause: Clause) -> list[Tokens]:
    """Both sides, if the clause is one equation."""
    sides, signs = clause.tokens.split([*RELATIONS, DEFINES, r"\land", r"\lor"])
    return sides if [sign.text for sign in signs] in (["="], [DEFINES]) else []


def _head(clause: Clause) -> Definition | None:
    sides = _sides(clause)
    if clause.role == Role.CONDITION or not sides:
        return None
    if sides[0].peek().name == "" and sides[0].peek().text != "{":
        return None
    try:
        head = Grammar(sides[0], Context(naming=True)).read(sides[0])
    except Misplaced:
        return None
    parameters = tuple(part.name for part in children(head) if isinstance(part, Name))
    if isinstance(head, Name | Call) and len({*parameters}) == len(children(head)):
        return Definition(head.name, parameters)
    return None


def _statements(
    clauses: list[Clause], heads: dict[Clause, Definition]
) -> dict[Clause, list[Tokens]]:
    """Each relation and definition, with the conditions that follow it."""
    found: dict[Clause, list[Tokens]] = {}
    for clause in clauses:
        if clause.role == Role.UNCLEAR and clause not in heads:
            advice = "put a comma before a condition, and give a relation as a claim of its own"
            raise Misplaced(f"this may be a condition or a claim; {advice}", clause.position)
        if clause.role in (Role.CONDITION, Role.FURTHER) and clause not in heads:
            found[next(reversed(found))].append(clause.tokens)
        else:
            found[clause] = []
    return found


def _read(
    clauses: list[Clause], heads: dict[Clause, Definition], context: Context
) -> tuple[Node, set[str]]:
    """The tree under these definitions, and the names of those that it uses."""
    statements, by_name = _statements(clauses, heads), dict[str, Definition]()
    for clause, head in heads.items():
        conditions = _domain(clause, heads, statements[clause])
        earlier = by_name.get(head.name, head)
        if earlier.rows and not (earlier.rows[-1].conditions and earlier.head == head):
            raise Misplaced(f"{head.name.rstrip('_')} is defined twice", clause.position)
        if earlier.rows and not (conditions or clause.otherwise):
            raise Misplaced(f"{head.name.rstrip('_')} lacks its condition", clause.position)
        row = Row(_sides(clause)[1], tuple(conditions))
        by_name[head.name] = replace(head, rows=(*earlier.rows, row))
    arities = dict(context.abbreviations)
    arities |= {name: len(d.parameters) for name, d in by_name.items() if not d.is_built_in}
    inner = replace(context, abbreviations=frozenset(arities.items()))
    definitions = Definitions(by_name, outside=context)
    reader = Grammar(clauses[0].tokens, inner, defined=definitions.written_out)
    return _claimed(clauses, heads, reader), definitions.used


def _domain(
    clause: Clause, heads: dict[Clause, Definition], conditions: list[Tokens]
) -> list[Tokens]:
    """The conditions that say where a definition applies. The others are hypotheses."""
    head = heads[clause]
    if sum(other.name == head.name for other in heads.values()) > 1:
        return conditions
    return [x for x in conditions if {token.name for token in x.items} & {*head.parameters}]


def _claimed(clauses: list[Clause], heads: dict[Clause, Definition], reader: Reader) -> Node:
    relations: list[tuple[Node, list[Tokens]]] = []
    shared: list[Tokens] = []
    for clause, conditions in _statements(clauses, heads).items():
        if clause in heads:
            shared += [x for x in conditions if x not in _domain(clause, heads, conditions)]
        elif clause.otherwise or (
            clause.role == Role.WHERE and conditions and not _is_whole(conditions)
        ):
            raise Misplaced("it is unclear what the condition applies to", clause.position)
        elif clause.role == Role.WHERE:
            shared += [clause.tokens, *conditions]
        elif not relations:
            relations.append((reader.read(clause.tokens.trimmed()), conditions))
        elif _is_proviso(relation := _relation(reader, clause.tokens), relations, reader.context):
            relations[-1][1].extend([clause.tokens, *conditions])
        else:
            relations.append((relation, conditions))
    if len(relations) == 1:
        tree = _under(reader, relations[0][0], relations[0][1] + shared)
    else:
        _check_reach(relations)
        tree = _under(reader, joined("and", [_under(reader, *pair) for pair in relations]), shared)
    if len(reader.uses_of_e) > 1:
        message = r"e is both a symbol and the base of exp; write \exp(x) or (e)^x"
        raise Misplaced(message, reader.uses_of_e["exp"])
    return tree


def _is_whole(conditions: list[Tokens]) -> bool:
    """After "where a = b", "if c" may limit that alone, while a range is of the whole claim."""
    return all(map(is_range, conditions))


def _is_proviso(node: Node, earlier: list[tuple[Node, list[Tokens]]], context: Context) -> bool:
    r"""Whether this is a bare inequality after a theorem, as in \sum ... = 2^n, \quad n \ge 0."""

    def is_bare(tree: Node) -> bool:
        return not any(isinstance(part, Call | Fold) for part in walk(tree))

    is_inequality = isinstance(node, Compare) and "==" not in node.operators
    return context.provisos and is_inequality and is_bare(node) and not is_bare(earlier[0][0])


def _check_reach(relations: list[tuple[Node, list[Tokens]]]) -> None:
    """A condition after several relations is of the last one only if it is a range of its own."""
    bare: list[Node] = []
    for relation, conditions in relations:
        for condition in conditions:
            taken = any(condition.peek().name in free_names(other) for other in bare)
            if taken or (bare and not is_range(condition)):
                problem = "it is unclear which relations this condition applies to"
                raise Misplaced(f"{problem}; give each as a claim", condition.peek().position)
        bare += [] if conditions else [relation]


def _under(reader: Reader, tree: Node, conditions: list[Tokens]) -> Node:
    if conditions and not is_condition(tree):
        position = conditions[0].peek().position
        raise Misplaced("a condition follows a number; give it separately", position)
    conditions = [x for x in conditions if not names_splits(x, reader.context)]
    hypotheses = [_relation(reader, condition) for condition in conditions]
    indices = spelled_names(tree) - free_names(tree)
    for hypothesis, condition in zip(hypotheses, conditions, strict=True):
        if loose := [x for x in free_names(hypothesis) & indices if not reader.context.knows(x)]:
            problem = f"{min(loose)} has a value only inside its sum; put the condition there"
            raise Misplaced(problem, condition.peek().position)
    return Logic("or", (Not(joined("and", hypotheses)), tree)) if hypotheses else tree


def _relation(reader: Reader, tokens: Tokens) -> Node:
    if not is_condition(node := reader.read(tokens.trimmed())):
        raise Misplaced(f"a relation is missing; {ONE_FORMULA}", tokens.peek().position)
    return node
