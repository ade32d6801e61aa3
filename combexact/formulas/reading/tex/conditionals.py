r"""\if, \else and \fi. Only constants, flags and comparisons of sure meanings are decided."""

from __future__ import annotations

from combexact.formulas.reading.tex.interpreter import Command, Conditional, Interpreter
from combexact.formulas.reading.tex.macros import Macro, alias
from combexact.formulas.reading.tex.source import Source, TexToken, lex
from combexact.syntax.checks import Misplaced

UNDEFINED = (r"\relax", r"\undefined", r"\@undefined")
_ENDINGS = (r"\else", r"\or", r"\fi")
_PRIMITIVES = (
    "if ifcat ifx ifnum ifdim ifodd ifcase ifvmode ifhmode ifmmode ifinner ifvoid ifhbox ifvbox "
    "ifeof iftrue iffalse ifdefined ifcsname iffontchar ifnamed"
)


def _if(tex: Interpreter, token: TexToken, source: Source) -> None:
    is_negated = token.text == r"\unless"
    holds = _test(tex, _primitive(tex, source.token()) if is_negated else token.text, source)
    if holds is not None and holds == is_negated:
        try:
            if _skip(tex, source, r"\else") == r"\fi":
                return
        except Misplaced:
            holds = None
    tex.conditionals.append(Conditional(is_decided=holds is not None))
    if holds is None:
        tex.meanings.begin_branch()


def _test(tex: Interpreter, name: str, source: Source) -> bool | None:
    if name == r"\ifx":
        return _are_same(tex.sure(source.take()), tex.sure(source.take()))
    if name == r"\ifdefined":
        operand = source.take()
    elif name == r"\ifcsname":
        operand = tex.name(source, TexToken(name))
    elif name == r"\ifnamed":
        operand = tex.name(Source([*source.argument(), TexToken(r"\endcsname")]), TexToken(name))
    else:
        return {r"\iftrue": True, r"\iffalse": False}.get(name)
    # A package that we do not see may have defined any other name.
    meaning = tex.sure(operand)
    return True if meaning and not meaning.alias else None


def _are_same(first: Macro | None, second: Macro | None) -> bool | None:
    if not first or not second:
        return None
    if first is second or (first == second and not first.traits):
        return True
    is_outside = [x.alias[:1] == "\\" and x.alias not in UNDEFINED for x in (first, second)]
    if any(is_outside) or {first.alias, second.alias} <= {*UNDEFINED}:
        return None
    return None if first.body == second.body or first.traits | second.traits else False


def _primitive(tex: Interpreter, token: TexToken) -> str:
    """The outside command that a token may be, or "" for a macro."""
    names = [meaning.alias for meaning in tex.possible(token) if meaning.alias]
    return r"\if" if len(names) > 1 and names[-1].startswith(r"\if") else "".join(names[-1:])


def _skip(tex: Interpreter, source: Source, ending: str) -> str:
    r"""Pass over a branch, up to its `ending` or its \fi. Gives which it was."""
    skipped, depth = list[TexToken](), 0
    while source:
        skipped.append(token := source.take())
        name = _primitive(tex, token) if token.is_command else ""
        if depth == 0 and name in (ending, r"\fi"):
            return name
        depth += tex.is_conditional(name, source) - (name == r"\fi")
    source.give_up(skipped)
    raise Misplaced(r"a conditional lacks its \fi", 0)


def _end_branch(tex: Interpreter, token: TexToken, source: Source) -> None:
    if not tex.conditionals:
        if not token.origin:
            tex.meanings.doubt_history()
        return
    conditional = tex.conditionals[-1]
    if conditional.is_decided:
        tex.conditionals.pop()
        if token.text != r"\fi":
            _skip(tex, source, r"\fi")
        source.put_back(conditional.after)
    elif token.text == r"\else":
        tex.meanings.other_branch()
    elif token.text == r"\or":
        # One alternative is empty, since no case may apply.
        tex.meanings.other_branch()
        tex.meanings.other_branch()
    else:
        tex.conditionals.pop()
        tex.meanings.end_branch()
        if alternatives := [[moved] for moved in conditional.after]:
            tex.one_of(alternatives if len(alternatives) == 2 else [*alternatives, []], source)


def _expand_after(tex: Interpreter, _: TexToken, source: Source) -> None:
    first = source.take()
    if tex.conditionals and _primitive(tex, source.peek()) in _ENDINGS:
        tex.conditionals[-1].after.append(first)
    else:
        source.put_back([first])
        tex.expand_after(source)


def _one_of(tex: Interpreter, _: TexToken, source: Source) -> None:
    tex.one_of([source.argument(), source.argument()], source)


def _if_next_character(tex: Interpreter, _: TexToken, source: Source) -> None:
    wanted, alternatives = source.token(), [source.argument(), source.argument()]
    if source.peek().text[:1] in ("", "#"):
        tex.one_of(alternatives, source)
    else:
        source.put_back(alternatives[source.peek().text != wanted.text])


def _new_flag(tex: Interpreter, token: TexToken, source: Source) -> None:
    flag = source.token()
    if tex.is_published(token):
        return
    tex.assign(token, flag, (alias(r"\iffalse"),))
    for value in ("true", "false") if flag.text.startswith(r"\if") else ():
        setter = Macro((TexToken(r"\let"), TexToken(flag.text), *lex(rf"\if{value}")))
        tex.assign(token, TexToken(f"\\{flag.text[3:]}{value}"), (setter,))


CONDITIONALS: dict[str, Command] = {
    **{f"\\{name}": _if for name in (*_PRIMITIVES.split(), "unless")},
    **dict.fromkeys(_ENDINGS, _end_branch),
    r"\expandafter": _expand_after,
    r"\oneof": _one_of,
    r"\@ifnextchar": _if_next_character,
    r"\newif": _new_flag,
}
