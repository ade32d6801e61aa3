"""Print the measurements as Markdown tables; with --write, put them in docs/performance.md."""

import platform
import re
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from itertools import chain
from pathlib import Path

from benchmarks import cases, enclosures, isolated, proofs, ratios, release
from combexact import files
from combexact.engines.parallel import cores

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    return (f"| {' | '.join(row)} |" for row in chain([header, ["---"] * len(header)], rows))


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    libraries = ", ".join(f"{n} {version(n)}" for n in ("Numba", "gmpy2", "SciPy", "SymPy"))
    return (
        f"Measured on {cores()} cores ({model[1] if model else platform.machine()}), "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}."
    )


def with_section(page: str, name: str, text: str) -> str:
    """The page with this text between the section's two markers."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    return f"{page[: page.index(start)]}{start}\n{text}\n{page[page.index(end) :]}"


def main() -> None:
    sections = {
        "machine": iter([machine()]),
        "ratios": table(ratios.HEADER, ratios.rows()),
        "growth": table(isolated.HEADER, map(isolated.row, cases.GROWTH)),
        "enclosures": table(enclosures.HEADER, enclosures.rows()),
        "proofs": table(proofs.HEADER, proofs.rows()),
        "release": table(release.HEADER, release.rows()),
    }
    parser = ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    parser.add_argument("--only", choices=sections, help="measure one table")
    parser.add_argument(
        "--row",
        action="append",
        choices=release.ROWS,
        metavar="NAME",
        help=f"measure only this row of the release table: {', '.join(release.ROWS)}",
    )
    options = parser.parse_args()
    if options.row and options.write:
        parser.error("--write needs whole tables; leave out --row")
    if options.row:
        sections = {"release": table(release.HEADER, release.rows(options.row))}
    elif options.only:
        sections = {options.only: sections[options.only]}
    measured = dict.fromkeys(sections, "")
    for name, lines in sections.items():
        for line in chain(lines, [""]):
            print(line, flush=True)
            measured[name] += line + "\n"
    if options.write:
        page = PAGE.read_text("utf-8")
        for name, text in measured.items():
            page = with_section(page, name, "\n" + text.removesuffix("\n"))
        files.write_text(PAGE, page)


if __name__ == "__main__":
    main()
