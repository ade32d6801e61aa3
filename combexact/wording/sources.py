"""The works that statements cite, as full references and as BibTeX."""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.resources import files

from combexact.catalog.claims import Claim
from combexact.catalog.fields import read_toml
from combexact.documents.blocks import Block, Heading, listed, paragraphs
from combexact.documents.tex.escaping import escape

_Work = Mapping[str, str]


@cache
def _works() -> Mapping[str, _Work]:
    return read_toml(str(files("combexact.catalog") / "sources.toml"))


def cited_by(claims: Iterable[Claim]) -> dict[str, _Work]:
    """The known works among the claims' sources, by their BibTeX keys."""
    sources = {source for claim in claims for source in claim.source.split("; ")}
    return {key: work for key, work in _works().items() if work["cited"] in sources}


def in_full(source: str) -> str:
    """A claim's source, with a full reference for each work that is known.

    >>> in_full("A. I. Frei, thesis, 2013; my notes").split("”")[1]
    ', thesis, Moscow Institute of Physics and Technology, 2013; my notes'
    """
    known = {work["cited"]: _reference(work) for work in _works().values()}
    return "; ".join(known.get(cited, cited) for cited in source.split("; "))


def references(claims: Iterable[Claim]) -> list[Block]:
    entries = [[f"{_reference(work, with_note=True)}."] for work in cited_by(claims).values()]
    return [Heading("References"), *paragraphs(*entries)] if entries else []


def bibtex(claims: Iterable[Claim]) -> str:
    entries = []
    for key, work in cited_by(claims).items():
        # Inner braces keep the capitals of a title.
        fields = {**{name: escape(x) for name, x in work.items()}, "title": f"{{{work['title']}}}"}
        lines = (
            f"  {name} = {{{x}}},\n" for name, x in fields.items() if name not in ("cited", "type")
        )
        entries.append(f"@{work['type']}{{{key},\n{''.join(lines)}}}")
    return "\n\n".join(entries)


def _reference(work: _Work, with_note: bool = False) -> str:
    issue = f" {work['volume']}({work['number']})" if "volume" in work else ""
    thesis = f"thesis, {work['school']}" if "school" in work else work.get("howpublished", "")
    venue = work.get("journal", thesis.replace("Doctoral", "doctoral") or "manuscript") + issue
    parts = ["".join(listed(work["author"].split(" and "))), f"“{work['title']}”", venue]
    parts += [work.get("year", ""), f"doi:{work['doi']}" if "doi" in work else ""]
    return ", ".join(filter(None, parts)) + f". {work.get('note')}" * (with_note and "note" in work)
