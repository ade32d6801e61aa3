"""A family's definition in sentences and formulas, as a paper would give it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from combexact.algebra.polynomials import collect, collected
from combexact.documents.blocks import Display, Math, Passage, Strong, listed, listing
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.tidy import hypotheses, tidy
from combexact.syntax.building import ONE, ZERO, fresh, total
from combexact.syntax.tree import (
    Add,
    Call,
    Compare,
    Name,
    Node,
    Number,
    free_names,
    map_children,
    substitute,
)
from combexact.theory.blocks import edges_of
from combexact.theory.family import (
    ARM,
    POSITION,
    FamilyDefinition,
    ObjectBlock,
    VectorAlgorithms,
    VectorShape,
)
from combexact.theory.statement import at_least_zero
from combexact.wording.error_runs import error_runs
from combexact.wording.notation import curly_quotes
from combexact.wording.objects import Objects, algorithm_name, index_range, subscripted
from combexact.wording.printed import WIDEST_INLINE, Printed, whole_range


def family_in_words(family: FamilyDefinition, fixed: Mapping[str, Node] = {}) -> Passage:
    """What the algorithms are, and where each errs. The hypotheses are left to the caller."""
    words = _Words(family)
    return words.by_runs(fixed) or [*words.algorithms(), *words.names(), *words.errors()]


def definition_of(family: FamilyDefinition) -> Passage:
    title = f" ({curly_quotes(family.title).removesuffix('.')}). "
    return [Strong("Definition"), title, *_hypotheses(family), *family_in_words(family)]


def _hypotheses(family: FamilyDefinition) -> Passage:
    """The sentence that introduces the parameters."""
    words = _Words(family)
    names = [[words.inline(Name(name))] for name in ("L", *family.parameters, *family.defaults)]
    kind = " be natural numbers" if names[1:] else " be a natural number"
    given = [" with ", *listing([[words.inline(x)] for x in family.given])] * bool(family.given)
    text: Passage = ["Let ", *listing(names), kind, *given, ". "]
    for name, value in family.defaults.items():
        text += ["By default, ", *words.condition(Compare((Name(name), value), ("==",)), ".")]
    return text


def _common(ranges: Sequence[Objects], is_shared: bool = True) -> Passage:
    count = collected(total(x.size for x in ranges)).node
    noun = " common" * is_shared + " object" + "s" * (count != ONE)
    return [Printed(count), f"{noun}, ", *listed(x.listed() for x in ranges)]


@dataclass(frozen=True)
class _Words:
    family: FamilyDefinition

    def inline(self, node: Node) -> Printed:
        return Printed(self._in_symbols(node), frozenset(self._defined))

    def condition(self, node: Node, end: str) -> Passage:
        printed = self.inline(node)
        return [printed, f"{end} "] if printed.width <= WIDEST_INLINE else [Display([printed], end)]

    def algorithms(self) -> Passage:
        declared, where = self.family.algorithms, self.family.where
        if isinstance(declared, VectorAlgorithms):
            text = self._vectors(declared)
        else:
            numbers = self._below(Name("a"), declared)
            text = ["There is an algorithm for each ", numbers]
        return [*text, *([", such that ", *self.condition(where, ".")] if where else [". "])]

    def names(self) -> Passage:
        clauses: list[Passage] = []
        for label in self.family.labels:
            clauses.append([subscripted(label.letter, [*map(self.inline, label.subscripts)])])
            if label.when:
                clauses[-1] += [" if ", self.inline(label.when)]
        if clauses[1:] and not self.family.labels[-1].when:
            clauses[-1].append(" otherwise")
        return ["It is called ", *listing(clauses, ", and "), ". "] if clauses else []

    def errors(self) -> Passage:
        if not (blocks := self.family.blocks):
            objects = self._below(Name("i"), Name("L"))
            opening: Passage = ["For ", objects, ", it errs on the object "]
            opening += [Printed(parse("x_(i + 1)")), " exactly when "]
            return [*opening, *self.condition(self.family.error, ".")]
        edges = edges_of(blocks)
        ranges = (Objects(x, collect("n - 1", n=y)) for x, y in pairwise(edges))
        placed = [(x, objects) for x, objects in zip(blocks, ranges, strict=True) if x.error]
        text = [word for x in placed if x[0].error is not True for word in self._block(*x)]
        if common := [objects for block, objects in placed if block.error is True]:
            text += ["Every algorithm errs on ", *_common(common), ". "]
        return [*text, "There are no other errors. "]

    def by_runs(self, fixed: Mapping[str, Node]) -> Passage:
        """Nothing, unless each algorithm errs on a few ranges of objects."""
        family, index = self.family, self._fresh("dnsxy")
        names = ["L", *family.parameters, *family.defaults]
        given = (substitute(x, fixed) for x in family.given)
        known = hypotheses([*given, *map(at_least_zero, names)], names)
        runs, text = error_runs(family, known, fixed), Passage()
        steady = (x for run in runs[:1] for x in run.ranges if "a" not in free_names(Add(x)))
        common = [x for x in steady if all(x in run.ranges for run in runs)]
        for low, high, ranges in runs:
            number, here = low, known
            if low != high:
                start = ZERO if low == ZERO else collect("a - 1", a=low)
                ends = [collect("x - a", x=x, a=start) for x in (low, high)]
                number, here = collect("a + d", a=start, d=Name(index)), known.within(index, *ends)
                text += ["For ", Printed(index_range(ends[0], index, ends[1])), ", "]
            text += ["The algorithm " if low == high else "the algorithm "]
            own = (Objects(*x).at({"a": number}) for x in ranges if x not in common)
            sets: list[Passage] = [[objects.listed()] for objects in own]
            if common:
                described = _common([Objects(*x) for x in common], len(runs) > 1)
                sets.append(described if low == runs[0].low else ["the common objects"])
            errors = [" errs on ", *listing(sets, " and on ", ", on ")]
            text += [
                algorithm_name(family, number, here, fixed),
                *(errors if sets else [" never errs"]),
            ]
            text += [". "]
        return text

    def _below(self, index: Node, count: Node) -> Math:
        name, last = self.inline(index), self.inline(tidy(Add((count, Number(-1)))))
        numbers = whole_range(Printed(Number(0)), last)
        return Math(f"{name.latex()} {numbers}", f"{name} {numbers.text}")

    def _block(self, block: ObjectBlock, objects: Objects) -> Passage:
        assert isinstance(block.error, Node)
        used, place = free_names(block.error), self.inline(Name(POSITION))
        if block.arms and block.size:
            text: Passage = ["The objects ", objects.listed(), " form ", self.inline(block.arms)]
            text += [" arms of ", self.inline(block.size), " each. It errs on "]
            text += ["object ", place, " of "] * (POSITION in used)
            text += ["arm ", self.inline(Name(ARM))] if ARM in used else ["every arm"]
        elif POSITION in used:
            errs_on = Printed(Call("x_", (collect("a + j", a=objects.first, j=Name(POSITION)),)))
            limits = Printed(index_range(ONE, POSITION, objects.size))
            text = ["For ", limits, ", it errs on ", errs_on]
        else:
            text = ["It errs on ", objects.listed()]
        return [*text, " exactly when ", *self.condition(block.error, ".")]

    def _vectors(self, declared: VectorAlgorithms) -> Passage:
        shapes = [self._vector(name, shape) for name, shape in declared.vectors.items()]
        text: Passage = [
            "There is an algorithm for each ",
            *listing(shapes, ", and each ", ", each "),
        ]
        layer, is_one = self.inline(Name("layer")), len(shapes) == 1
        is_named = any("layer" in free_names(node) for node in self._formulas)
        match declared.layers, [*declared.vectors.values()]:
            case (Number(0), most), [VectorShape(length, ((Number(0), high),))] if not is_named:
                is_free = collect("n*x - y", n=length, x=high, y=most) == Number(0)
                return text + [", whose entries add up to at most ", self.inline(most)] * (
                    not is_free
                )
        if declared.layers:
            low, high = declared.layers
            limits = Compare((low, Name("layer"), high), ("<=", "<="))
            limits = Compare((Name("layer"), low), ("==",)) if low == high else limits
            whose = ", whose entries" if is_one else ", where the entries of each vector"
            return [*text, whose, " add up to ", layer, " with ", self.inline(limits)]
        if is_named:
            return [*text, ", where ", layer, " is the sum of all the entries"]
        return text

    def _vector(self, name: str, shape: VectorShape) -> Passage:
        index: Node = Name(POSITION if shape.by_position else self._fresh(POSITION + "inqrs"))
        places = [Number(n + 1) for n in range(len(shape.limits))] if shape.limits[1:] else [index]
        limits = [
            [self.inline(Compare((low, Call(name, (place,)), high), ("<=", "<=")))]
            for place, (low, high) in zip(places, shape.limits, strict=True)
        ]
        length: Passage = [" of length ", self.inline(shape.length)]
        return ["integer vector ", Printed(Name(name)), *length, " with ", *listing(limits)]

    @property
    def _formulas(self) -> list[Node]:
        family = self.family
        labels = [x for label in family.labels for x in (*label.subscripts, label.when)]
        return [node for node in (family.error, family.where, *labels) if node]

    @property
    def _vector_names(self) -> list[str]:
        declared = self.family.algorithms
        return [*declared.vectors] if isinstance(declared, VectorAlgorithms) else []

    @property
    def _defined(self) -> list[str]:
        return [f"{name}_" for name in self._vector_names]

    def _fresh(self, letters: str) -> str:
        return fresh(letters, {*self.family.parameters, *self.family.defaults, *self._vector_names})

    def _in_symbols(self, node: Node) -> Node:
        """With letters for the layer, the arm and a named algorithm's number, and subscripts."""
        letters = {"layer": self._fresh("tdsxy")} if self._vector_names else {}
        if self.family.labels and not self._vector_names:
            letters["a"] = self._fresh("dnsxy")
        if self.family.blocks:
            letters[ARM] = self._fresh("cbqz")
        return self._subscripted(substitute(node, {k: Name(x) for k, x in letters.items()}))

    def _subscripted(self, node: Node) -> Node:
        node = map_children(node, self._subscripted)
        is_entry = isinstance(node, Call) and node.name in self._vector_names
        return (
            Call(f"{node.name}_", node.arguments) if isinstance(node, Call) and is_entry else node
        )
