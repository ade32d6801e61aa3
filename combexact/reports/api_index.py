"""The index of the public names, from their signatures and the openings of their docstrings."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from itertools import groupby
from typing import Any

# By the folder in which a name is defined. Any other folder comes last.
_SECTIONS = {
    "inputs": "Reading data",
    "model": "Matrices, families, samples and laws",
    "catalog": "Families and claims",
    "engines": "Counting",
    "bounds": "Bounds",
    "exact": "Numbers",
    "formulas": "Formulas",
    "wording": "Statements",
    "verification": "Verifying",
    "proving": "Proving",
    "search": "Closed forms",
    "derivations": "Derivations",
    "reports": "Reports and plots",
    "errors": "Errors",
}
_OPENING = """# API index

Every public name, after `import combexact as cx`. `help(cx.law)` gives the rest of a docstring,
with its examples. `python -m combexact.reports.pages docs` makes this page from the docstrings."""


def api_page() -> str:
    package = import_module("combexact")
    public = {f"cx.{name}": getattr(package, name) for name in sorted(package.__all__)}
    for name, module in [(name, x) for name, x in public.items() if inspect.ismodule(x)]:
        del public[name]
        public |= {f"{name}.{inner}": getattr(module, inner) for inner in module.__all__}

    def place(name: str) -> int:
        folder = public[name].__module__.split(".")[1]
        return [*_SECTIONS, folder].index(folder)

    pieces = [_OPENING]
    for number, names in groupby(sorted(public, key=place), place):
        pieces.append(f"## {[*_SECTIONS.values(), 'Others'][number]}")
        pieces.append("\n".join(line for name in names for line in _entry(name, public[name])))
    return "\n\n".join(pieces) + "\n"


def _entry(name: str, thing: Any) -> Iterator[str]:
    if not inspect.isclass(thing):
        yield f"- `{name}{_signature(thing)}`: {_opening(thing)}"
        return
    yield f"- `{name}`: {_opening(thing)}"
    own = [
        vars(base) for base in reversed(thing.__mro__) if base.__module__.startswith("combexact")
    ]
    for member in sorted({key for table in own for key in table if not key.startswith("_")}):
        found = getattr(thing, member, None)
        is_attribute = isinstance(found, property | cached_property)
        if (is_attribute or inspect.isroutine(found)) and member != "layout":
            head = f"  - `.{member}{'' if is_attribute else _signature(found)}`"
            yield ": ".join(filter(None, [head, _opening(found)]))


def _signature(function: Any) -> str:
    signature = inspect.signature(function)
    named = (x for x in signature.parameters.values() if x.name != "self")
    bare = [x.replace(annotation=x.empty) for x in named]
    return re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))


def _opening(thing: Any) -> str:
    first = (inspect.getdoc(thing) or "").split("\n\n")[0]
    text = "" if first.startswith(">>>") else " ".join(first.split())
    # Outside backticks, Markdown would take these for its own.
    return re.sub(r"(`[^`]*`)|([*<|_])", lambda found: found[1] or f"\\{found[2]}", text)
