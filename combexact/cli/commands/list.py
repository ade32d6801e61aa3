"""combexact list"""

from itertools import groupby

from combexact.cli import options
from combexact.cli.output import print_json, print_table


def command(as_json: options.Json = False) -> None:
    """List the catalog's statements and the model families."""
    from combexact.catalog.families import family_definition, family_names
    from combexact.catalog.statements import statements

    claims = statements()
    if as_json:
        keys = ("id", "title", "source", "place", "expect", "correction")
        print_json([{key: getattr(claim, key) for key in keys} for claim in claims])
        return
    for _, group in groupby(claims, key=lambda claim: claim.position // 1000):
        members = list(group)
        cited = {claim.source for claim in members}
        print(cited.pop() if len(cited) == 1 else "Later work")
        rows = [(claim.id, claim.expect, claim.place, claim.title) for claim in members]
        print_table(rows, ["statement", "expected", "place", "title"])
        print()
    families = [
        (
            family.name,
            " ".join(["L", *family.parameters, *(f"[{x}]" for x in family.defaults)]),
            family.title,
        )
        for family in map(family_definition, family_names())
    ]
    print_table(families, ["family", "parameters", "description"])
