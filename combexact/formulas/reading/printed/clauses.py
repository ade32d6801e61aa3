"""Cutting a display into its first formula and the clauses that follow it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from combexact.formulas.reading.printed.expressions import ONE_FORMULA
from combexact.formulas.reading.printed.sets import INCLUSIONS
from combexact.formulas.reading.printed.tokens import (
    DEFINES,
    IF,
    OTHERWISE,
    RELATIONS,
    WHERE,
    Gap,
    Token,
    Tokens,
)
from combexact.syntax.checks import Misplaced


class Role(Enum):
    """What a clause is. Any but a CONDITION may instead define a name that has no value."""

    RELATION = auto()
    # A hypothesis of the whole display.
    WHERE = auto()
    # A condition of the clause before it, and one more such.
    CONDITION = auto()
    FURTHER = auto()
    # After a condition, and set apart from it as a relation would be.
    UNCLEAR = auto()


@dataclass(frozen=True, eq=False)
class Clause:
    tokens: Tokens
    role: Role = Role.RELATION
    otherwise: bool = False

    @property
    def position(self) -> int:
        return self.tokens.peek().position


def clauses_of(tokens: Tokens) -> list[Clause]:
    (_, first), *others = _parts(tokens)
    _check_lines(first)
    has_words = {WHERE, IF} & {separator.text for separator, _ in others}
    if others and not has_words and _gap(others[0][1]) < Gap.THIN:
        # A decimal comma, or a list, is an error that the reader of one relation explains.
        return [Clause(tokens)]
    formula, *remarks = first.cut(lambda token: token.text == "(" and token.gap == Gap.WIDE)
    if len(remarks) == 1 and _is_bracketed_relation(remarks[0]):
        first, others = formula, [(Token(",", 0), remarks[0]), *others]
    return [Clause(first), *_following(first, others)]


def is_range(tokens: Tokens) -> bool:
    r"""Whether this is like d = 1, \dots, D or a \in A."""
    signs = [sign.text for sign in tokens.split([*RELATIONS, ",", r"\dots", *INCLUSIONS])[1]]
    is_inclusion = len(signs) == 1 and signs[0] in INCLUSIONS
    return is_inclusion or (signs[:2] == ["=", ","] and r"\dots" in signs)


def _parts(tokens: Tokens) -> list[tuple[Token, Tokens]]:
    """The stretches between punctuation and words, each after its separator. A range is one."""
    (first, *parts), separators = tokens.split([",", ";", WHERE, IF])
    found = [(Token("", 0), first)]
    for separator, part in zip(separators, parts, strict=True):
        before, last = found[-1]
        is_value = not part.split(RELATIONS)[1] and separator.text == "," and part
        is_open = last.items[-1:] and (not is_range(last) or last.items[-1].text == r"\dots")
        if is_value and is_open and last.split(["="])[1] and len(found) > 1:
            found[-1] = before, Tokens([*last.items, separator, *part.items], part.end)
        elif part or separator.text in (WHERE, IF):
            if len(found) > 1 and not last:
                found.pop()
                separator = separator if separator.text in (WHERE, IF) else before
            found.append((separator, part))
    if found[-1][0].text == WHERE and not found[-1][1]:
        found.pop()
    # In m, n \ge 0 the first name shares the relation of the second.
    for i in reversed(range(1, len(found) - 1)):
        (before, name), (comma, following) = found[i : i + 2]
        (other, *_), signs = following.split([*RELATIONS, r"\in"])
        if comma.text == "," and len(signs) == 1 and name.is_one_symbol and other.is_one_symbol:
            shared = following.items[len(other.items) :]
            found[i] = before, Tokens([*name.items, *shared], following.end)
    return found


def _following(previous: Tokens, parts: list[tuple[Token, Tokens]]) -> Iterator[Clause]:
    statement, in_conditions = Role.RELATION, False
    for number, (separator, whole) in enumerate(parts):
        if separator.text == WHERE:
            statement, in_conditions = Role.WHERE, False
        in_conditions |= separator.text == IF
        in_prose = in_conditions or statement == Role.WHERE
        if separator.text in (",", ";") and _is_close(previous, whole, in_prose or number > 0):
            raise Misplaced(f"unexpected '{separator.text}'; {ONE_FORMULA}", separator.position)
        is_list = in_prose and not whole.split([r"\lor"])[1]
        items = [x.trimmed() for x in whole.split([r"\land"] if is_list else [])[0] if x] or [whole]
        for item in items:
            before_if = item is items[-1] and [x.text for x, _ in parts[number + 1 :][:1]] == [IF]
            if item and item.items[-1].text == OTHERWISE:
                yield Clause(Tokens(item.items[:-1], item.end).trimmed(), statement, otherwise=True)
            elif _is_bracketed_relation(item):
                inside = Tokens([Token(IF, 0), *item.ahead().items], item.end)
                yield from _following(item, _parts(inside)[1:])
            elif is_range(item) or (separator.text == IF and item is items[0]):
                yield Clause(item, Role.CONDITION)
            elif in_conditions and not before_if:
                apart = separator.text == ";" or item.peek().gap == Gap.LINE
                yield Clause(item, Role.UNCLEAR if apart else Role.FURTHER)
            else:
                yield Clause(item, Role.WHERE if item.split([DEFINES])[1] else statement)
        previous = whole


def _check_lines(relation: Tokens) -> None:
    r"""In a = b \\ -c = d the minus may continue a relation, or begin one."""
    is_begun = False
    for line in relation.cut(lambda token: token.gap >= Gap.WIDE):
        has_relation, first = bool(line.split(RELATIONS)[1]), line.peek()
        if is_begun and has_relation and first.text == "-" and not first.tabbed:
            advice = "end the line before with a comma, or with the same minus"
            raise Misplaced(f"this may begin another relation; {advice}", first.position)
        is_begun |= has_relation


def _is_close(previous: Tokens, part: Tokens, in_list: bool) -> bool:
    r"""Whether the comma between these could join two names, as in 1 \le i, j \le n."""
    if is_range(part) or _gap(part) >= (Gap.THIN if in_list else Gap.WIDE):
        return False
    last = previous.split(RELATIONS)[0][-1]
    return not in_list or (last.is_one_symbol and bool(last.peek().name))


def _gap(part: Tokens) -> Gap:
    return max(part.peek().gap, Gap.WIDE if part.peek().tabbed else Gap.NONE)


def _is_bracketed_relation(tokens: Tokens) -> bool:
    inside = tokens.trimmed().within("(")
    return inside is not None and bool(inside.split([*RELATIONS, r"\in"])[1])
