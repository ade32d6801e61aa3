"""A family as users write it, with abbreviations and LaTeX. The bundled ones also declare laws."""

from collections.abc import Collection
from dataclasses import replace

from combexact.catalog.law_format import read_laws
from combexact.catalog.vocabulary import Vocabulary
from combexact.errors import InputError
from combexact.formulas.abbreviations import Abbreviations, define, reached
from combexact.syntax.text import to_text
from combexact.syntax.tree import Node
from combexact.theory.family import POSITION, FamilyDefinition
from combexact.theory.family_format import algorithm_names, parameters_in, read_family
from combexact.theory.fields import Arities, Fields, read_formula, symbols, within


def read_written_family(
    name: str, fields: Fields, reserved: Collection[str] = (), outer: Abbreviations | None = None
) -> FamilyDefinition:
    """`outer` are the abbreviations of the file that the table stands in."""
    sizes = ("L", *parameters_in(fields, reserved))
    algorithm = algorithm_names(fields, sizes)
    abbreviations = _abbreviations(fields, sizes, algorithm, outer or {})

    def read(text: str, arities: Arities) -> Node:
        # Written out and read again, so that the tree is the one that a certificate gives.
        return read_formula(
            to_text(Vocabulary(arities, abbreviations).read(text).expanded), arities
        )

    family, words = read_family(name, fields, read), Vocabulary(symbols(sizes), abbreviations)
    laws = (law for table in fields.items("law") for law in read_laws(table, words, algorithm))
    return replace(family, laws=tuple(laws))


def _abbreviations(
    fields: Fields, fixed: Collection[str], algorithm: Arities, outer: Abbreviations
) -> Abbreviations:
    """The family's own names hide the file's, and with them those that build on them."""
    with within("define"):
        functions = {*Vocabulary(algorithm).functions, *(n for n in outer if outer[n].parameters)}
        own = define(fields.text_mapping("define"), fixed, functions)
        local = {"i", *algorithm, *[POSITION] * ("blocks" in fields)}
        if clash := own.keys() & local:
            raise InputError(f"cannot define {min(clash)!r}: that name already has a meaning")
    hidden = outer.keys() & {*own, *fixed, *local}
    return {x: outer[x] for x in outer if not hidden & reached(outer, [x])} | {**own}
