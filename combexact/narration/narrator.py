"""An argument in the papers' signs, with each symbol explained where it is first needed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from combexact.catalog.claims import Claim, Part, ProofStep
from combexact.documents.blocks import Block, Inline, Paragraph, Passage, Phrase, Reference, listing
from combexact.formulas.abbreviations import Abbreviation, Abbreviations
from combexact.formulas.formula import Formula
from combexact.narration.argument import Assertion, Words
from combexact.narration.laws import shared_hypotheses
from combexact.narration.notation import Notated, Prose
from combexact.narration.steps import PROVED, Check, Step
from combexact.syntax.building import all_of
from combexact.syntax.tree import Call, Name, Node, free_uses
from combexact.theory.family import FamilyDefinition
from combexact.theory.statement import at_least_zero
from combexact.wording.claims import scope_of, statement_of
from combexact.wording.families import family_in_words
from combexact.wording.notation import (
    RANDOM_CHOICE,
    Notation,
    convention_sentences,
    curly_quotes,
    marked_up,
)
from combexact.wording.printed import Printed

_FEWEST = "takes an algorithm with the fewest train errors"
METHOD_WORDS = {
    "pessimistic": f"{_FEWEST}, and of several the first with the most errors in all",
    "optimistic": f"{_FEWEST}, and of several the first with the fewest errors in all",
    "first": f"{_FEWEST}, and of several the first",
    "randomized": f"{_FEWEST}, and of several each with the same probability",
    "max-deviation": "takes the first algorithm with the largest deviation",
}
_SPLITS = """A sample of `L` objects is split into a train set `X` of `l` objects and a test set
{}of `k == L - l`. All such splits are equally likely, and a formula about one holds for each."""


class Narrator:
    """It remembers what it has explained, so its methods are called in the order of reading."""

    def __init__(self, claim: Claim, assertions: Sequence[Assertion], method: str) -> None:
        self.claim, self.methods = claim, [method] if method else claim.parts[0].methods
        parts = [part for x in assertions for part in x.parts]
        in_words = {x: y.parts[0].relation.abbreviations[x] for y in assertions for x in y.defined}
        steps = claim.steps or (ProofStep((*parts,)),)
        told = tuple(replace(x, methods=(method,)) for x in claim.parts) if method else claim.parts
        known = {**claim.abbreviations, **in_words}
        self.notation = Notation(replace(claim, parts=told, steps=steps, abbreviations=known))
        natural = map(at_least_zero, claim.parts[0].family.defaults)
        self._supposed = (*shared_hypotheses(claim), *map(Formula, natural))
        self._defined: list[Abbreviation] = [*in_words.values()]
        self._said: set[str] = set()
        self._stated = [short.definition for short in claim.abbreviations.values()]

    def formula(self, tree: Node, part: Part | None = None) -> Notated:
        known = (part or self.claim.parts[0]).relation.abbreviations
        return Notated(tree, known, about_splits=True, notation=self.notation, part=part)

    def setting(self) -> Iterator[Block]:
        """The splits, the method and the family."""
        statement, sides = self.claim.parts[0].statement, [Name("X"), Name("Xbar")]
        opening, ending = (marked_up(" ".join(x.split())) for x in _SPLITS.split("{}"))
        words: Passage = [*opening, " ", self.notation.printed(sides[1]), " ", *ending]
        self._new([*convention_sentences([Name("l")]), *self.notation.glossary(sides)])
        if statement.uses_method:
            choice = [Call("mu", (sides[0],))]
            words += [" On a split, the method chooses ", self.notation.printed(choice[0]), "."]
            if [RANDOM_CHOICE] in self._new(self.notation.glossary(choice)):
                words += [f" {RANDOM_CHOICE.capitalize()}."]
        named = [x for x in self.methods if x in METHOD_WORDS] * statement.uses_method
        for method in named if len(self.methods) < 3 else ():
            words += [f" The {method} method {METHOD_WORDS[method]}."]
        words += self._conventions([Name(x) for x in statement.quantities])
        yield Paragraph(words, "Setting.", topic=curly_quotes(self.claim.title))
        if isinstance(family := statement.family, FamilyDefinition):
            yield Paragraph(family_in_words(family, statement.defaults), "The family.")

    def theorem(self) -> Passage:
        """Its statement, which leaves the family to the setting."""
        parts = self.claim.parts
        if isinstance(family := parts[0].family, FamilyDefinition):
            short = replace(family, words="this family", words_by_default="this family")
            parts = tuple(replace(x, family=short) if x.family == family else x for x in parts)
        notation = Notation(replace(self.claim, parts=parts))
        self._new(notation.glossary())
        trees = [x.tree for part in parts for x in part.formulas]
        trees += [x.body for x in self.claim.abbreviations.values()]
        return [*statement_of(notation), *self._conventions(trees)]

    def step(self, assertion: Assertion, check: Check | None = None) -> Step:
        """Without a check of its own, it is proved by its certificate."""
        assert check or assertion.certificate
        introduction = [*map(self._explained, assertion.introduction)]
        first, tree = assertion.parts[0], all_of(x.relation.tree for x in assertion.parts)
        checked = all_of(x.relation.expanded for x in assertion.parts)
        own = [x for x in first.given if x not in self._supposed]
        definitions = [*self._definitions(tree, first.relation.abbreviations)]
        scope = self._scope(first)
        trees = [
            tree,
            *(x.tree for x in own if self.notation.printed(x.tree) in scope),
            *definitions,
        ]
        clauses = self._new(self.notation.glossary(trees))
        meanings: Passage = [
            " Here ",
            *listing(clauses, "; and " if clauses[2:] else ", and ", "; "),
            ".",
        ] * bool(clauses)
        return Step(
            prose=self._prose(assertion.sentence, first),
            formula=replace(self.formula(tree, first), checked=checked),
            check=check or Check(PROVED, certificate=assertion.certificate),
            conditions=tuple(self.formula(x.tree, first) for x in own),
            definitions=tuple(self.formula(x, first) for x in definitions),
            recalled=tuple(self.formula(x, first) for x in definitions if x in self._stated),
            reference=Reference(label=assertion.label),
            title=Phrase(*self._prose(assertion.title, first)),
            scope=scope,
            symbols=[*meanings, *self._conventions(self.notation.printed(x).tree for x in trees)],
            introduction=introduction,
            figures=[assertion.picture] if assertion.picture else [],
        )

    def _scope(self, part: Part) -> Passage:
        """The theorem has already said what a condition in words means."""
        words = scope_of(self.notation, part, self._supposed, with_split=False)
        is_ranged = part.subsets or not part.statement.names.isdisjoint(part.each)
        short = (x.partition(" (")[0] if type(x) is str else x for x in words)
        return ["for " if is_ranged else "if ", *short] if words else []

    def _explained(self, block: Block) -> Block:
        if not isinstance(block, Paragraph):
            return block
        trees = [x.tree for x in block.items if isinstance(x, Printed)]
        return replace(block, items=[*block.items, *self._conventions(trees)])

    def _prose(self, words: Words, part: Part) -> Prose:
        items: list[Inline] = [self.formula(x, part) if isinstance(x, Node) else x for x in words]
        if items and type(last := items[-1]) is str:
            items[-1] = last.rstrip()
        return (*items,)

    def _definitions(self, node: Node, known: Abbreviations) -> Iterator[Node]:
        """Those of the abbreviations in the formula that are new, and of the ones that they use."""
        for use in free_uses(node):
            if (short := known.get(use.name)) and short not in self._defined:
                self._defined.append(short)
                yield from (short.definition, *self._definitions(short.body, known))

    def _conventions(self, trees: Iterable[Node]) -> Passage:
        return [
            x for sentence in self._new(convention_sentences([*trees])) for x in (" ", *sentence)
        ]

    def _new(self, passages: Iterable[Passage]) -> list[Passage]:
        by_text = {"".join(map(str, passage)): passage for passage in passages}
        new = [passage for text, passage in by_text.items() if text not in self._said]
        self._said.update(by_text)
        return new
