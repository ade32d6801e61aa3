"""What both notations refuse, and errors that point at the place."""

from collections.abc import Iterable, Mapping

from combexact import limits
from combexact.errors import InputError, TooLarge
from combexact.plaintext import blanked
from combexact.syntax.tree import FUNCTIONS, Bracket, Logic, Node, Not, children, is_condition

DECIMAL_COMMA = "write a decimal with a point, as in 0.05"
INFINITY = frozenset({"oo", "inf", "Inf", "INF", "infty", "infinity", "Infinity", "INFINITY"})


class Misplaced(Exception):
    """A syntax error at an offset into the formula's text."""

    def __init__(self, message: str, position: int | None) -> None:
        self.message, self.position = message, position or 0

    def pointing(self, text: str) -> InputError:
        """The error with the text around it and a caret. A `;` in the message starts the advice."""
        line_start = text.rfind("\n", 0, self.position) + 1
        start = max(line_start, self.position - 60)
        shown = text[start : self.position + 30].partition("\n")[0]
        excerpt = blanked(shown)
        line = f"line {text.count(chr(10), 0, self.position) + 1}, " * ("\n" in text.rstrip())
        problem, separator, advice = self.message.partition("; ")
        place = f"{line}column {self.position - line_start + 1}"
        caret = " " * (self.position - start) + "^"
        return InputError(f"{problem} at {place}{separator}{advice}\n  {excerpt}\n  {caret}")


def infinite(position: int | None) -> Misplaced:
    return Misplaced("unexpected infinity; infinite sums are out of scope", position)


def too_deep() -> TooLarge:
    return TooLarge(f"a formula may nest {limits.FORMULA_DEPTH} levels deep at most")


def check_brackets(signs: Iterable[tuple[str, int]], closers: Mapping[str, str]) -> None:
    """Refuse brackets that do not pair up or nest too deeply. `signs` are (text, position)."""
    opened: list[tuple[str, int]] = []
    closing = frozenset(closers.values())
    for sign, position in signs:
        if sign in closers:
            opened.append((sign, position))
            if len(opened) > limits.FORMULA_DEPTH:
                raise too_deep()
        elif sign in closing:
            if not opened:
                raise Misplaced(f"'{sign}' closes nothing", position)
            if (wanted := closers[opened.pop()[0]]) != sign:
                raise Misplaced(f"unexpected '{sign}'; '{wanted}' is missing before it", position)
    if opened:
        raise Misplaced(f"unclosed '{opened[-1][0]}'", opened[-1][1])


def check_arity(name: str, count: int, position: int | None) -> None:
    wanted = FUNCTIONS.get(name, count)
    if count != (wanted or max(2, count)):
        noun = "argument" if wanted == 1 else "arguments"
        raise Misplaced(f"{name} takes {wanted or 'at least 2'} {noun}, not {count}", position)


def checked_size(tree: Node) -> int:
    """The number of nodes in a tree that is neither too deep nor too long."""
    pending, size = [(tree, 1)], 0
    while pending:
        node, depth = pending.pop()
        size += 1
        if depth > limits.FORMULA_DEPTH:
            raise too_deep()
        if size > 2 * limits.FORMULA_CHARACTERS:
            raise TooLarge("the formula is too long once its abbreviations are written out")
        pending.extend((child, depth + 1) for child in children(node))
    return size


def check_conditions(node: Node) -> None:
    """Conditions and numbers must each stand where they belong."""
    wants_condition = isinstance(node, Bracket | Logic | Not)
    for child in children(node):
        if is_condition(child) != wants_condition:
            raise InputError(
                "'and', 'or', 'not' and square brackets take conditions, such as x > 0"
                if wants_condition
                else "a condition stands where a number should; write [condition] for 0 or 1"
            )
        check_conditions(child)
