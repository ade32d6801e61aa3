"""The pages of the manual that are made from the claim files and the docstrings.

`python -m combexact.reports.pages docs` writes them into the folder `docs`.
"""

import sys
from itertools import groupby
from pathlib import Path

from combexact import files
from combexact.catalog.claims import Claim
from combexact.catalog.statements import statement, statements
from combexact.documents.blocks import Block, Code, Strong, paragraphs
from combexact.documents.writers.markdown import as_markdown
from combexact.reports.api_index import api_page
from combexact.search.theorem_proofs import SHIPPED
from combexact.verification.refutation import compute_command
from combexact.verification.verify import verify
from combexact.wording.claims import remarks, statement_of
from combexact.wording.notation import Notation, conventions
from combexact.wording.sources import references

_GENERATED = (
    "This page is made from the claim files in `combexact/catalog/statements/`. After changing "
    "one, run `python -m combexact.reports.pages docs`."
)
# The thousands of a statement's position say which part of the literature it is from.
_PARTS = (
    "Tight Bounds for the Probability of Overfitting, 2009",
    "Combinatorial Bounds for Learning Performance, 2004",
    "Later work",
)


def catalog_page() -> str:
    """Every statement with the verdict that its file expects and that `verify` is held to."""
    claims = statements()
    pieces = [
        "# The catalog",
        "Every bundled statement, with its verdict. `combexact verify` checks each verdict against "
        "the enumeration of every split. *Holds* means true in every case tried. *Proved* means "
        "that it also comes with a [proof for all parameters](theorems.md), which `verify` checks. "
        "*Refuted* means that [the errata](errata.md) give a counterexample. `combexact latex ID` "
        "prints a statement [as LaTeX](latex.md).",
        _GENERATED,
        _contents(claims, "Verdict", [*map(_verdict, claims)]),
        "## Notation",
        _markdown(paragraphs(conventions())),
    ]
    for title, group in groupby(claims, _part):
        pieces.append(f"## {title}")
        for claim in group:
            verdict = [Strong(f"{claim.title}: {_verdict(claim)}.")]
            blocks = paragraphs(verdict, statement_of(Notation(claim)), remarks(claim))
            pieces += [f"### {claim.id}", _markdown(blocks)]
    return "\n\n".join([*pieces, _markdown(references(claims))]) + "\n"


def _verdict(claim: Claim) -> str:
    return "proved" if (SHIPPED / f"{claim.id}.json").exists() else claim.expect


def errata_page() -> str:
    """Each refuted statement with the counterexample that `verify` finds now."""
    claims = [claim for claim in statements() if claim.expect == "refuted"]
    pieces = [
        "# Errata",
        f"These {len(claims)} statements are false as printed in the copy we used. Some of our "
        "copies are machine transcriptions, so a misprint may belong to the copy alone. Each has a "
        "counterexample with the fewest objects, and a correction that holds in every case tried. "
        "[The catalog](catalog.md#notation) explains the notation.",
        _GENERATED,
        _contents(claims, "Correction", [f"`{claim.correction}`" for claim in claims]),
        *map(_erratum, claims),
    ]
    return "\n\n".join(pieces) + "\n"


def _erratum(claim: Claim) -> str:
    found = verify(claim, prove=False).counterexample
    if found is None:
        raise AssertionError(f"{claim.id} is marked as refuted, but has no counterexample")
    notation, corrected = Notation(claim), statement(claim.correction)
    heading = [Strong("As printed in the copy we used."), " "]
    printed = paragraphs([*heading, *statement_of(notation)], remarks(claim))
    printed += [*paragraphs([Strong("Counterexample.")]), found.facts(claim)]
    commands = "\n".join(filter(None, [found.command, compute_command(found)]))
    opening = [Strong("Correction"), " (", Code(corrected.id), "). "]
    correction = _markdown(paragraphs([*opening, *statement_of(Notation(corrected))]))
    return "\n\n".join(
        [f"## {claim.id}", _markdown(printed), f"```sh\n{commands}\n```", correction]
    )


def _markdown(blocks: list[Block]) -> str:
    return as_markdown(blocks, github=True)


def _part(claim: Claim) -> str:
    return _PARTS[min(claim.position // 1000, len(_PARTS) - 1) if claim.position else -1]


def _contents(claims: list[Claim], heading: str, cells: list[str]) -> str:
    rows = (
        f"| [{claim.id}](#{claim.id}) | {_markdown(paragraphs([claim.title]))} | {cell} |"
        for claim, cell in zip(claims, cells, strict=True)
    )
    return "\n".join([f"| Id | Statement | {heading} |", "|---|---|---|", *rows])


PAGES = {"api.md": api_page, "catalog.md": catalog_page, "errata.md": errata_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        files.write_text(Path(*sys.argv[1:2] or ["docs"], name), page())
