"""The sentences that introduce the other families of a claim."""

from combexact.documents.blocks import Passage, listing
from combexact.syntax.tree import Name, substitute
from combexact.theory.others import OtherFamily
from combexact.theory.statement import Statement
from combexact.wording.families import family_in_words
from combexact.wording.notation import curly_quotes, marked_up
from combexact.wording.printed import Printed


def other_in_words(other: OtherFamily, statement: Statement) -> Passage:
    family, defaults = other.definition, other.defaults
    changed = {name: x for name, x in other.values if x != Name(name)}
    words, definition = family.words_by_default if defaults else family.words, Passage()
    if (family, defaults) == (statement.family, statement.defaults):
        called: Passage = ["the same family"]
    elif words:
        called = marked_up(words)
    else:
        called, definition = [f"the following family{_title(other)}"], family_in_words(family)
        changed |= {name: substitute(x, changed) for name, x in defaults.items()}
    places: list[Passage] = [
        [Printed(x), " in the place of ", Printed(Name(name))] for name, x in changed.items()
    ]
    values = [", with ", *listing(places)] * bool(places)
    return ["Let ", Printed(Name(other.name)), " be ", *called, *values, ". ", *definition]


def _title(other: OtherFamily) -> str:
    family = other.definition
    return f" ({curly_quotes(family.title).removesuffix('.')})" * (family.title != family.name)
