"""A family's definition: its algorithms, its blocks of objects, its names and where it errs."""

from dataclasses import dataclass, field

from combexact.syntax.tree import Node, Number, substitute
from combexact.theory.terms import DeclaredLaw

# An entry's place in its vector, or an object's in its block or arm; and the arm. Both are from 1.
POSITION, ARM = "j", "arm"


@dataclass(frozen=True)
class VectorShape:
    """`limits` has one (lowest, highest) for all the entries, or one for each.

    `by_position` says that `j` in them is the entry's position.
    """

    length: Node
    limits: tuple[tuple[Node, Node], ...]
    by_position: bool = False

    def limits_at(self, position: int) -> tuple[Node, Node]:
        """The lowest and highest value of the entry with this number, counted from 1."""
        low, high = self.limits[position - 1 if len(self.limits) > 1 else 0]
        place = {POSITION: Number(position)} if self.by_position else {}
        return substitute(low, place), substitute(high, place)


@dataclass(frozen=True)
class VectorAlgorithms:
    """An algorithm is one vector of each shape.

    With `layers`, each vector adds up to `layer`, which lies between those two. Without, the
    vectors are independent, and `layer` is the sum of all their entries.
    """

    layers: tuple[Node, Node] | None
    # Their order is that of the entries, and so of the algorithms.
    named_shapes: tuple[tuple[str, VectorShape], ...]

    @property
    def vectors(self) -> dict[str, VectorShape]:
        return dict(self.named_shapes)


@dataclass(frozen=True)
class ObjectBlock:
    """Consecutive objects: `size` of them, or that many on each of `arms`, or else all the rest.

    `error` says whether the algorithm errs on object `j` of the block, or of arm `arm`.
    """

    name: str
    size: Node | None
    arms: Node | None
    error: Node | bool


@dataclass(frozen=True)
class Label:
    """The name, such as a'_{a - D}, of the algorithms that meet `when` and no earlier label."""

    letter: str
    subscripts: tuple[Node, ...]
    when: Node | None


@dataclass(frozen=True)
class FamilyDefinition:
    """A family for all values of its parameters. `error` says whether `a` errs on object `i`.

    `algorithms` gives the candidates, and the columns are those that meet `where`, in order.
    `blocks` are for display: `error` and `given` say all that they do. A user's family is called
    by its path. Names, laws and words do not count in equality.
    """

    name: str = field(compare=False)
    title: str
    parameters: tuple[str, ...]
    # The optional parameters, each with its default.
    optional: tuple[tuple[str, Node], ...]
    given: tuple[Node, ...]
    algorithms: Node | VectorAlgorithms
    error: Node
    laws: tuple[DeclaredLaw, ...] = field(default=(), compare=False)
    where: Node | None = None
    blocks: tuple[ObjectBlock, ...] = ()
    labels: tuple[Label, ...] = ()
    # For print, in place of the title and of the definition; the last has no optional parameter.
    short_title: str = field(default="", compare=False)
    words: str = field(default="", compare=False)
    words_by_default: str = field(default="", compare=False)
    # Whether the laws that it does not declare take no time to find.
    is_discovered_at_once: bool = field(default=False, compare=False)

    @property
    def defaults(self) -> dict[str, Node]:
        return dict(self.optional)
