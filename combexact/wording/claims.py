"""A claim in sentences and displayed formulas, as a paper would state it."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from combexact.algebra.hypotheses import Hypotheses
from combexact.catalog.claims import Claim, Part
from combexact.catalog.quantities import ANY_METHOD
from combexact.catalog.statements import statements
from combexact.documents.blocks import (
    Block,
    Code,
    Display,
    Math,
    Passage,
    Strong,
    listed,
    listing,
    paragraphs,
)
from combexact.exact import rational
from combexact.formulas.formula import Formula
from combexact.formulas.quantity_symbols import ALL_OBJECTS
from combexact.formulas.simplifying.tidy import tidy
from combexact.formulas.typesetting.marks import LETTERS, SPLITS
from combexact.syntax.building import equal
from combexact.syntax.tree import (
    ALL_ALGORITHMS,
    Add,
    Call,
    Compare,
    Name,
    Neg,
    Node,
    Number,
    free_names,
    free_uses,
)
from combexact.theory.family import FamilyDefinition
from combexact.theory.outcomes import OUTCOME
from combexact.theory.statement import at_most_size
from combexact.wording import sources
from combexact.wording.families import family_in_words
from combexact.wording.notation import Notation, curly_quotes, marked_up
from combexact.wording.others import other_in_words
from combexact.wording.printed import WIDEST_INLINE, Printed, whole_range

Item = TypeVar("Item")


def overview(claim: Claim) -> list[Block]:
    """The title, the statement, the source and the notes."""
    refuted = [Strong("Refuted. ")] * (claim.expect == "refuted")
    heading: Passage = [*refuted, Strong(claim.title)]
    return paragraphs(heading, statement_of(Notation(claim)), remarks(claim))


def statement_of(notation: Notation) -> Passage:
    """The hypotheses, the relations, the abbreviations and the meaning of each symbol."""
    claim, text = _with_definitions_in_place(notation.claim), Passage()
    settings = _grouped(claim.parts, _setting_of)
    for parts in settings:
        end = "," if claim.abbreviations and parts is settings[-1] else "."
        text += _in_setting(notation, parts, end, is_further=parts is not settings[0])
    if claim.abbreviations:
        shown = [notation.printed(short.definition) for short in claim.abbreviations.values()]
        text += ["where", Display(shown, ".")]
    return [*text, *_glossary(notation)]


def _setting_of(part: Part) -> Hashable:
    statement = part.statement
    return statement.family, statement.parameters, statement.methods, statement.eps, part.others


def context_of(notation: Notation) -> Passage:
    """The family and the symbols, for a formula or a table that stands without its theorem."""
    return [*_setting(notation, [*notation.claim.parts[:1]], False), *_glossary(notation)]


def _glossary(notation: Notation) -> Passage:
    clauses = notation.glossary()
    words = listing(clauses, "; and " if clauses[2:] else ", and ", "; ")
    return ["Here ", *words, "."] if clauses else []


def _with_definitions_in_place(claim: Claim) -> Claim:
    """P(d) = P_d says little, so it takes over the definition of P_d."""
    parts, left = [], dict(claim.abbreviations)
    for part in claim.parts:
        match part.relation.tree:
            case Compare((Call("P") as side, Name(name) | Call(name) as head), ("==",)):
                trees = [f.tree for p in claim.parts for f in (p.relation, *p.given)]
                trees += [short.body for short in claim.abbreviations.values()]
                uses = sum(use.name == name for tree in trees for use in free_uses(tree))
                if name in left and head == left[name].head and not left[name].loose:
                    sides = (side, *[head] * (uses > 1), left.pop(name).body)
                    tree = Compare(sides, ("==",) * (len(sides) - 1))
                    part = replace(part, relation=replace(part.relation, tree=tree))
        parts.append(part)
    return replace(claim, parts=tuple(parts), abbreviations=left)


def remarks(claim: Claim, with_notes: bool = True, in_full: bool = False) -> Passage:
    """The notes, a refuted claim's correction, and the source, perhaps as a full reference."""
    sentences: list[Passage] = []
    if with_notes and claim.notes:
        notes = curly_quotes(claim.notes)
        sentences.append(marked_up(notes) if claim.is_bundled else [notes])
    if claim.correction:
        sentences.append(["The corrected statement is ", Code(claim.correction), "."])
    if claim.source or claim.place:
        printed = (c.source for c in statements() if c.correction == claim.id)
        is_correction = claim.is_bundled and claim.source in printed
        source = sources.in_full(claim.source) if in_full else claim.source
        cited = ", ".join(filter(None, [source, claim.place])).removesuffix(".")
        sentences.append([f"Source: {curly_quotes(cited)}{', with a correction' * is_correction}."])
    return [*listing(sentences, " ", " ")]


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _in_setting(notation: Notation, parts: list[Part], end: str, is_further: bool) -> Passage:
    """Relations about one family, each group after the hypotheses that it alone has."""
    shared = [f.tree for f in parts[0].hypotheses if all(f in x.hypotheses for x in parts)]
    indices = [index for index in _each(parts[0]) if all(index in _each(part) for part in parts)]

    def own(part: Part) -> tuple[tuple[_Index, ...], tuple[Node, ...]]:
        each = tuple(index for index in _each(part) if index not in indices)
        return each, tuple(f.tree for f in part.hypotheses if f.tree not in shared)

    text = _setting(notation, parts, is_further)
    ranges, others = _ranges(notation, parts[0], indices, shared)
    if supposed := [*ranges, *_hypotheses(notation, parts, others)]:
        opening = "Now suppose only that " if is_further and not text else "Suppose that "
        text += [opening, *listing(supposed), ". "]
    groups = sorted(_grouped(parts, own), key=lambda group: any(own(group[0])))
    for group in groups:
        each, given = own(group[0])
        ranges, others = _ranges(notation, group[0], each, given)
        conditions = listing([_condition(notation, node) for node in others])
        if each:
            text += ["For ", *listing(ranges), *_with(notation, others), *conditions, ","]
        else:
            text += ["If ", *conditions, ", then"] if given else ["Then" if text else "Always"]
        words = [notation.in_words(part.relation.tree) for part in group]
        said = list(filter(None, words))
        pairs = zip(group, words, strict=True)
        shown = [notation.printed(part.relation.tree, part) for part, x in pairs if not x]
        mark = end if group is groups[-1] else "."
        if said:
            text += [f" {' and '.join(said)}", ", and" if shown else f"{mark} "]
        if (each or given) and all(map(_is_slight, shown)):
            text += [" we have " if each else " ", *listed(shown), f"{mark} "] * bool(shown)
        elif shown:
            text += [Display(shown, mark)]
    return text


def _with(notation: Notation, conditions: Sequence[Node]) -> list[str]:
    """The word that joins them to a range."""
    return [", if " if any(map(notation.in_words, conditions)) else " with "] * bool(conditions)


def scope_of(
    notation: Notation, part: Part, supposed: Collection[Formula] = (), with_split: bool = True
) -> Passage:
    """Where a step's indices run, and its hypotheses but for the `supposed`. It may be empty."""
    given = [f.tree for f in part.given if f not in supposed]
    indices = [x for x in _each(part) if with_split or not x.is_split]
    ranges, others = _ranges(notation, part, indices, given)
    conditions = listing([_condition(notation, node) for node in others])
    return [*listing(ranges), *_with(notation, others) * bool(ranges), *conditions]


def _is_slight(formula: Printed) -> bool:
    """Whether a formula reads well within a line of text, as B(e) <= B(e + 1) does."""
    is_tall = any(sign in formula.latex() for sign in (r"\frac", "C_", r"\sum"))
    return not is_tall and formula.width <= WIDEST_INLINE / 2 + 1


class _Index(NamedTuple):
    """An index, a subset or the split, with the limits that the statement adds."""

    name: str
    is_natural: bool = False
    stops_at_size: bool = False
    is_split: bool = False


_EVERY_SPLIT = _Index("X", is_split=True)


def _each(part: Part) -> list[_Index]:
    statement = part.statement
    used = (name for name in statement.indices if name in statement.names)
    indices = (_Index(x, statement.is_natural(x), statement.stops_at_size(x)) for x in used)
    split = [_EVERY_SPLIT] * (OUTCOME in statement.evaluable.indices)
    return [*indices, *(_Index(subset.name) for subset in statement.subsets), *split]


def _ranges(
    notation: Notation, part: Part, indices: Sequence[_Index], given: Sequence[Node]
) -> tuple[list[Passage], list[Node]]:
    """Where each index runs, and the conditions that this leaves unsaid."""
    subsets, others = {subset.name: subset for subset in part.subsets}, list(given)
    whole = {"k", "algorithms", *part.statement.integers} - {index.name for index in indices}
    A = notation.inline(Name("all_algorithms"))

    def where(index: _Index) -> tuple[str, str]:
        """What follows its name, in LaTeX and in text."""
        if index.is_split:
            return rf"\in {LETTERS[SPLITS]}", f"in {SPLITS}"
        if subset := subsets.get(index.name):
            if subset.condition:
                member = notation.inline(subset.condition.tree)
                return rf"= \{{a \in {A} : {member}\}}", f"= {{a in {A.text} : {member.text}}}"
            if subset.is_partition:
                return rf"\text{{ a partition of }} {A}", f"a partition of {A.text}"
            return rf"\subseteq {A}", f"⊆ {A.text}"
        others.extend([at_most_size(index.name)] * index.stops_at_size)
        for node in others:
            if ends := _ends(node, index, Hypotheses(whole=frozenset(whole))):
                others.remove(node)
                if ends == ALL_ALGORITHMS and "algorithms" in part.statement.quantities:
                    return rf"\in {A}", f"in {A.text}"
                objects = notation.among_objects(index.name) if ends == ALL_OBJECTS else None
                numbers = objects or whole_range(*map(notation.printed, ends))
                return numbers, numbers.text
        if index.is_natural:
            return r"\in \{0, 1, \dots\}", "in {0, 1, ...}"
        return r"\in \mathbb{Z}", "in Z"

    places = {}
    for index in indices:
        places[index.name] = where(index)
        whole.add(index.name)
    ranges: list[Passage] = []
    for names in _grouped(places, places.get):
        symbols, (latex, text) = (
            ", ".join(Printed(Name(x)).latex() for x in names),
            places[names[0]],
        )
        ranges.append([Math(f"{symbols} {latex}", f"{', '.join(names)} {text}")])
    return ranges, others


def _ends(node: Node, index: _Index, known: Hypotheses) -> tuple[Node, Node] | None:
    """The first and last whole number that a condition such as 0 < d <= D allows the index."""
    match node:
        case Compare((Name(x), high), ("<" | "<=" as below,)) if index.is_natural:
            low, above = Number(0), "<="
        case Compare(
            (Number() | Neg() as low, Name(x), high), ("<" | "<=" as above, "<" | "<=" as below)
        ):
            pass
        case _:
            return None
    if x != index.name or not known.is_whole(Add((low, high))):
        return None
    return tidy(Add((low, Number(int(above == "<"))))), tidy(Add((high, Number(-(below == "<")))))


def _condition(notation: Notation, node: Node) -> Passage:
    if words := notation.in_words(node):
        return [words]
    printed = notation.printed(node)
    return [printed if printed.width <= WIDEST_INLINE else Display([printed])]


def _hypotheses(notation: Notation, parts: list[Part], shared: list[Node]) -> list[Passage]:
    """That 1 <= l < L and that the parameters are natural numbers goes without saying."""
    statement = parts[0].statement
    implied = (x for x in statement.ranges[1:] if x in statement.restrictions)
    nodes = [x for x in implied if free_names(x) <= {"L", *statement.parameters}]
    if statement.defaults:
        unsaid = {} if _in_words(parts[0]) else statement.defaults
        nodes = [*(equal(Name(x), value) for x, value in unsaid.items()), *map(tidy, nodes)]
    clauses = [_condition(notation, node) for node in dict.fromkeys([*nodes, *shared])]
    if any(part.statement.uses_eps for part in parts):
        eps = parts[0].eps
        ends = f"{rational.latex(eps.low)}, {rational.latex(eps.high)}"
        interval = f"{'(['[eps.with_low]}{ends}{')]'[eps.with_high]}"
        clauses.append([Math(rf"\varepsilon \in {interval}", f"eps in {eps}")])
    return clauses


def _in_words(part: Part) -> str:
    """The family in a phrase, which names no parameter that keeps its default."""
    if isinstance(part.family, FamilyDefinition) and part.statement.defaults:
        return part.family.words_by_default
    return part.family.words


def _setting(notation: Notation, parts: list[Part], is_further: bool) -> Passage:
    family, words = parts[0].family, _in_words(parts[0])
    own = family_in_words(family) if isinstance(family, FamilyDefinition) and not words else []
    if not (own or words):
        return []
    taken = marked_up(words or "the family below")
    method = [" and ", _methods(parts[0].methods)] * any(
        part.statement.uses_method for part in parts
    )
    others = {x: part.statement for part in parts for x in part.statement.others}
    own += [word for other in others.items() for word in other_in_words(*other)]
    return ["Now take " if is_further else "Take ", *taken, *method, ". ", *own]


def _methods(methods: Sequence[str]) -> str:
    if {*ANY_METHOD} <= {*methods}:
        return "any method" if "randomized" in methods else "any deterministic method"
    return f"the {''.join(listed(methods, ' or '))} method"
