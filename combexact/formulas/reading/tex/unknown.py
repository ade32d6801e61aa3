"""A command that is not followed may change what it names, and may run its arguments at any time.

A name that such code computes has a `HOLE`, which stands for any item of the statement around it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, product
from string import ascii_lowercase, ascii_uppercase

from combexact.formulas.reading.tex import layout
from combexact.formulas.reading.tex.macros import Macro, alias, expand
from combexact.formulas.reading.tex.meanings import STANDARD, Possible, changed_by, either
from combexact.formulas.reading.tex.source import Source, TexToken, spelled, wrapped
from combexact.formulas.reading.tex.walk import Walk
from combexact.syntax.checks import Misplaced

HOLE = "\0"
# These run some of their arguments, and do so at once.
_CHOOSER = re.compile(r"\\(@?if|If)")
# These assign to their first argument wherever they stand, even in a formula.
_ASSIGNS = re.compile(
    r"def(?!ault|ine)|[aA]ppto|preto|[aA]ddto(?!co|le)|patch|(set|cate)macro|Declare(?!Old|Option)"
    r"|(set|new|put).*:|^\\((re)?new(?!line|page)|Renew|(future)?let|read|font$|Each)"
)
# These take that name without its backslash, as \csappto{w} and \AddToHook{cmd/w/after} do.
_TAKES_NAME = re.compile(r"^\\cs[a-z]*(def|let|to)|namelet|AddToHook|(set|new|put)[a-z_]*:c")
# These alter the code that they are given.
_ALTERS = re.compile(r"(pper|ower)case|xpanded|exp_|^\\[ex](app|pre)to")
_NAME = re.compile(r"\\[A-Za-z@_:\0]+|\\[,;!]|#+\d")
# A whole argument, or the value of a key such as "a/.store in=\w".
_WHOLE = re.compile(rf"(?:^|(?:in|set[A-Za-z_:]*|store|macro)=)({_NAME.pattern})(?=$|,)")
_DECLARED = re.compile(rf"(?:def|let|command)[*{{]*(?:\\noexpand)?({_NAME.pattern})")
_RANGES = {
    r"[A-Z],\.\.\.|\\@?(Alph|Roman|char)\b": ascii_uppercase,
    r"[a-z],\.\.\.|\\@?(alph|roman|romannumeral)\b": ascii_lowercase,
}


def text_of(tex: Walk, tokens: Sequence[TexToken]) -> str:
    """The characters that the tokens expand to, with a hole for each part that is not known."""
    with suppress(Misplaced):
        tokens = tokens if tex.is_later else expand(tokens, tex.meanings)
    tex.spend(len(tokens))
    text = "".join(HOLE if token.text[0] in "\\#" else token.text for token in tokens)
    return re.sub(r"\0+\{.*\}", HOLE, text)


def name_token(tex: Walk, source: Source) -> TexToken:
    r"""Read one token, or the name between \csname and \endcsname."""
    while (token := source.token()).text in (r"\expandafter", r"\noexpand"):
        tex.prefixes.add(token.text)
    if token.text == r"\csname":
        return token._replace(text="\\" + text_of(tex, source.until([r"\endcsname"], token)))
    return token


def _pattern(name: str) -> str:
    return ".*".join(map(re.escape, name.split(HOLE)))


def _matching(tex: Walk, name: str) -> list[str]:
    """Outside any statement, a hole may stand for anything."""
    if HOLE in name and not tex.is_later:
        tex.spend(len(tex.meanings))
        return [*filter(re.compile(_pattern(name)).fullmatch, tex.meanings)]
    return [name] if name in tex.meanings else []


def doubt(tex: Walk, name: str, command: str) -> None:
    """The command may assign to this name, or to any that it may stand for."""
    cause = f"{command.replace(HOLE, '...')}, which cannot be followed"
    if name[0] == "#":
        tex.computed.add((HOLE, command))
    elif HOLE not in name:
        # By \expandafter, a macro may stand for the one that is its whole body.
        bodies = {spelled(macro.body) for macro in tex.meanings.possible(name) if not macro.alias}
        for other in {name} | (bodies & tex.meanings.keys() - tex.signs):
            tex.assign(other, either(tex.meanings.possible(other), (changed_by(cause),)), True)
    elif tex.is_later and not tex.is_published:
        tex.computed.add((name, command))
    elif not tex.is_published:
        tex.doubt(_pattern(name), cause)


def mention(tex: Walk, name: str) -> set[tuple[str, str]]:
    """The macro of this name may be called at any time. Gives the names that it computes."""
    tex.mentioned.setdefault(name, [])
    computed = {(name, "")} if HOLE in name and not tex.is_published else set()
    for macro in (x for other in _matching(tex, name) for x in tex.meanings.possible(other)):
        if macro not in tex.computed_by:
            outer = tex.computed, tex.is_published
            tex.computed = tex.computed_by[macro] = set()
            tex.is_published = macro.is_published
            for code in [macro.body, *(x.default for x in macro.parameters if x.default)]:
                tex.perhaps([*Macro(code).filled(TexToken(name), ())])
            _fill_holes(tex, [[*macro.body]])
            tex.computed, tex.is_published = outer
        computed |= tex.computed_by[macro]
    return computed


def mention_again(tex: Walk, name: str, earlier: Possible) -> None:
    """Code that was kept for later may call the new meaning of this name."""
    if (mention(tex, name) or any(map(tex.computed_by.get, earlier))) and not tex.is_later:
        tex.computed_by.clear()
    calls, tex.mentioned[name] = tex.mentioned[name], []
    for call in calls:
        tex.perhaps(call)


def run_unknown(tex: Walk, head: TexToken, source: Source) -> None:
    source.put_back([head])
    parts = [[head := name_token(tex, source)]]
    try:
        parts.extend(_arguments(tex, head, source))
    except Misplaced:
        tex.spend(len(source.pending))
    tex.prefixes &= {r"\global"} if parts == [[head]] and head.text == r"\relax" else set()
    outer, tex.computed = tex.computed, set()
    for part in parts:
        if len(part) == 1 and (part is parts[0] or not tex.is_followed(part[0], source)):
            tex.computed |= mention(tex, part[0].text)
        elif any(token.is_command for token in part):
            tex.perhaps(part, is_later=not _CHOOSER.match(head.text))
    if tex.is_later and head.text not in tex.meanings:
        braced = (token for part in parts[1:] for token in wrapped("{", part, "}", head))
        tex.mentioned[head.text].append([head, *braced])
    for name, command in _targets(tex, parts):
        doubt(tex, name, command)
    _fill_holes(tex, parts)
    outer |= tex.computed
    tex.computed = outer


def _arguments(tex: Walk, head: TexToken, source: Source) -> Iterator[list[TexToken]]:
    """All that may be an argument: each group and token, up to a command that is followed."""
    parameters = tex.meanings.possible(head.text)[-1].parameters
    awaited = {x.ending[-1] for x in parameters if x.ending} - {"[", "]", " "}
    while (first := source.peek()).text not in ("", "$"):
        token = name_token(tex, source)
        is_word = tex.in_document and not (token.origin or token.is_command)
        is_argument = bool(awaited)
        awaited.discard(token.text)
        if token.text == "{" or (token.text == "[" and not is_word):
            yield source.until(["}" if token.text == "{" else "]"], token)
        elif not is_argument and (tex.is_followed(token, source) or is_word):
            source.put_back([first, token] if first.text == r"\expandafter" else [token])
            return
        else:
            yield [token]


def _targets(tex: Walk, parts: list[list[TexToken]]) -> Iterator[tuple[str, str]]:
    """The names that the commands of a statement may assign to, each with that command.

    Before the document, a package's command may assign to any macro that is a whole argument.
    """
    suspect = parts[0][0].text if HOLE in dict(tex.computed) else ""
    for before, part in pairwise([*parts, [TexToken("#1")]]):
        command, text = tex.command(TexToken(spelled(before))), spelled(part)
        is_outside = (
            command[:1] == "\\"
            and _NAME.fullmatch(command)
            and alias(command) in tex.meanings.possible(command)
        )
        assigns = _ASSIGNS.search(command) if is_outside else HOLE in dict(mention(tex, command))
        is_harmless = command in STANDARD or command in tex.signs or _CHOOSER.match(command)
        if assigns or (is_outside and not (is_harmless or tex.in_document or tex.is_published)):
            suspect = command
        if is_outside and _TAKES_NAME.search(command):
            yield "\\" + re.sub("^cmd/|/.*", "", text_of(tex, part)), command
        if is_outside and _ALTERS.search(command):
            yield from ((name, command) for name in _DECLARED.findall(text))
        for name in _WHOLE.findall(text):
            if name in tex.signs:
                if suspect == command and (assigns or name not in layout.COMMANDS):
                    yield name, command
            elif assigns or (suspect and name in tex.meanings):
                yield name, suspect


def _fill_holes(tex: Walk, parts: list[list[TexToken]]) -> None:
    """Put the items of a statement, and the texts of its macros, into the names it computes."""
    if not tex.computed:
        return
    names = {token.text for part in parts for token in part}
    bodies = [x.body for name in names & tex.meanings.keys() for x in tex.meanings.possible(name)]
    texts, written = map(spelled, [*parts, *bodies]), " ".join([*names, *map(spelled, parts)])
    items = {x for text in texts for x in re.split("[,;=]", text) if re.fullmatch(r"[\w@/.-]+", x)}
    items.update(*(letters for x, letters in _RANGES.items() if re.search(x, written)))
    for template, command in sorted(tex.computed):
        # Names with more holes are the inner tables of packages.
        holes = template.count(HOLE)
        for words in product(sorted(items), repeat=holes) if holes <= 2 else ():
            tex.spend(1)
            name = template.replace("%", "%%").replace(HOLE, "%s") % words
            if not command:
                mention(tex, name)
            elif name[0] == "\\":
                doubt(tex, name, command)
            elif command == r"\input" and tex.files.find(name, ".tex"):
                tex.perhaps(wrapped(r"\input{", [TexToken(name)], "}", parts[0][0]))
