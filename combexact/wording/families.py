"""A family's definition in sentences and formulas, as a paper would give it."""

from dataclasses import dataclass

from combexact.documents.blocks import Display, Math, Passage, Strong, listing
from combexact.formulas.parse import parse
from combexact.formulas.simplifying.tidy import tidy
from combexact.formulas.typesetting.latex_names import symbol
from combexact.syntax.building import fresh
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
from combexact.theory.family import (
    ARM,
    POSITION,
    FamilyDefinition,
    Label,
    ObjectBlock,
    VectorAlgorithms,
    VectorShape,
)
from combexact.wording.notation import curly_quotes
from combexact.wording.printed import WIDEST_INLINE, Printed, whole_range


def family_in_words(family: FamilyDefinition) -> Passage:
    """What the algorithms are, and where each errs. The hypotheses are left to the caller."""
    words = _Words(family)
    return [*words.algorithms(), *words.names(), *words.errors()]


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
            clauses.append([self._name(label)])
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
        # The order of the objects has no bearing on the law.
        blocks = tuple(sorted(blocks, key=lambda block: block.size is None))
        text: Passage = ["The ", Math("L"), " objects fall into blocks. "]
        text += [word for block in blocks for word in self._block(block)]
        return text + ["No algorithm errs on the other objects. "] * bool(blocks[-1].size)

    def _below(self, index: Node, count: Node) -> Math:
        name, last = self.inline(index), self.inline(tidy(Add((count, Number(-1)))))
        numbers = whole_range(Printed(Number(0)), last)
        return Math(f"{name.latex()} {numbers}", f"{name} {numbers.text}")

    def _block(self, block: ObjectBlock) -> Passage:
        text: Passage = [f"The block “{block.name}” has "]
        if block.arms:
            text += [self.inline(block.arms), " arms of "]
        if block.size:
            text += [self.inline(block.size), " object" + "s" * (block.size != Number(1))]
        elif block.error is False:
            return ["No algorithm errs on the other objects. "]
        else:
            text += ["all the other objects"]
        if isinstance(block.error, bool):
            return [*text, f", on which {'every' if block.error else 'no'} algorithm errs. "]
        used = free_names(block.error)
        text += [", and the algorithm errs on "]
        if POSITION in used:
            text += ["object ", Math(POSITION), *[" of "] * bool(block.arms)]
        if block.arms and used & {POSITION, ARM}:
            text += ["arm ", self.inline(Name(ARM))] if ARM in used else ["each arm"]
        if not used & {POSITION, ARM}:
            text += ["it" if block.size == Number(1) and not block.arms else "them"]
        counted = ", counted from 1," * bool(used & {POSITION, ARM})
        return [*text, f"{counted} exactly when ", *self.condition(block.error, ".")]

    def _vectors(self, declared: VectorAlgorithms) -> Passage:
        shapes = [self._vector(name, shape) for name, shape in declared.vectors.items()]
        text: Passage = [
            "There is an algorithm for each ",
            *listing(shapes, ", and each ", ", each "),
        ]
        layer, is_one = self.inline(Name("layer")), len(shapes) == 1
        if declared.layers:
            low, high = declared.layers
            limits = Compare((low, Name("layer"), high), ("<=", "<="))
            limits = Compare((Name("layer"), low), ("==",)) if low == high else limits
            whose = ", whose entries" if is_one else ", where the entries of each vector"
            return [*text, whose, " add up to ", layer, " with ", self.inline(limits)]
        if any("layer" in free_names(node) for node in self._formulas):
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

    def _name(self, label: Label) -> Math:
        letter = symbol(label.letter.replace("'", "prime"))
        stem = f"{{{letter}}}" if "_" in letter else letter
        if not (places := [*map(self.inline, label.subscripts)]):
            return Math(letter, label.letter)
        latex, text = ", ".join(x.latex() for x in places), ", ".join(map(str, places))
        return Math(f"{stem}_{{{latex}}}", f"{label.letter}_({text})")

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
