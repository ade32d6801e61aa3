"""What a certificate says about a theorem. docs/theorems.md has the format."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from combexact.algebra.polynomials import collect
from combexact.kernel.certificate import Condition, Identifier
from combexact.syntax.building import FALSE, ONE, TRUE, ZERO, Span
from combexact.syntax.tree import Node

TEST_RUN, TRAIN_RUN, COUNT = STATISTICS = "test-run", "train-run", "count"
ALL, ONE_ARM, BUDGET = JOININGS = "all", "one", "budget"


@dataclass(frozen=True)
class Segment:
    """Entries `start`, `start + step`, ... of a vector of bits, of which `ones` are 1."""

    vector: Identifier
    start: Node
    step: int
    ones: Identifier


@dataclass(frozen=True)
class ObjectRange:
    """The objects `start + step*t` for 0 <= t < size, of which each algorithm marks some.

    It errs on the marked ones or, if the part is `wrong`, on the others. It marks those with
    `first <= t < stop`, or else those whose entry in the `segment` is 1.
    """

    start: Node
    step: int
    size: Node
    wrong: bool = False
    first: Node = ZERO
    stop: Node = ZERO
    segment: Segment | None = None

    def object_at(self, place: Node) -> Node:
        return collect("start + step*t", start=self.start, step=self.step, t=place)


@dataclass(frozen=True)
class Stages:
    """Stages 0 to `last` of a run. The stage `name` begins at the length `reach`."""

    name: Identifier
    last: Node
    reach: Node


@dataclass(frozen=True)
class Statistic:
    """A number that each split gives, from `size` places of a part, beginning at `first`.

    It is how many of them in a row are in test, or in train, or how many in all are in train.
    """

    name: Identifier
    kind: str
    part: int
    size: Node
    first: Node = ZERO
    stages: Stages | None = None


@dataclass(frozen=True)
class Event:
    """Cells, and an algorithm that the method chooses in them, with its errors.

    `cells` has limits for every statistic and stage. With shared ties, an algorithm stands for each
    value of the indices in `each`, and `indices` gives those back from the algorithm. If `spread`
    names a statistic, the last index runs over that statistic's places.
    """

    cells: tuple[Span, ...]
    errors: Node
    train_errors: Node
    when: Condition = TRUE
    algorithm: tuple[Node, ...] = ()
    each: tuple[Span, ...] = ()
    indices: tuple[Node, ...] = ()
    spread: str = ""


@dataclass(frozen=True)
class Stretch:
    """Consecutive objects or algorithms: `size` of them, or that many `on_arms` for each arm.

    One arm follows another, unless they are `interleaved`. `error` says whether a state errs on
    place `i` of its arm. Outside the arms it is true or false.
    """

    size: Node
    on_arms: bool = False
    interleaved: bool = False
    error: Condition = FALSE


@dataclass(frozen=True)
class ArmLayout:
    """A family as `count` copies of one arm.

    The `joining` says on which arms an algorithm may be busy: on all, on one, or on any as long as
    the absolute values of its entries add up to at most `budget`. If it is `rooted`, the algorithm
    that is busy on no arm is there too. Algorithms with an index are the root, then the `states`.
    A `collapsed` law has binomials in the place of a sum over vectors. That, and a budget, need
    states that add `step` errors each.
    """

    count: Node
    objects: tuple[Stretch, ...]
    joining: str = ALL
    budget: Node = ZERO
    step: Node = ONE
    rooted: bool = False
    states: Stretch = Stretch(ZERO)
    collapsed: bool = False


@dataclass(frozen=True)
class Argument:
    """Why a family has some law under a method, wherever `given` holds.

    `best` is an algorithm that the method may choose. `shared` events list all that tie with it.
    `ties` is a short formula for their number, and `lemma` proves it. With `arms`, all this is
    about one arm.
    """

    parts: tuple[ObjectRange, ...]
    statistics: tuple[Statistic, ...] = field(metadata={"key": "looks"})
    best: tuple[Node, ...]
    events: tuple[Event, ...] = field(metadata={"key": "picks"})
    given: tuple[Condition, ...] = ()
    shared: bool = False
    ties: Node | None = None
    lemma: Mapping[str, object] = field(default_factory=dict, hash=False)
    arms: ArmLayout | None = None


@dataclass(frozen=True)
class Embedding:
    """The smaller family's parts lie at these `places` among the larger's, wrong parts aside.

    `image` is the copy of each of its algorithms, and `best` is the one that marks nothing.
    """

    places: tuple[int, ...]
    image: tuple[Node, ...]
    best: tuple[Node, ...]


@dataclass(frozen=True)
class Link:
    """How one comparison follows from the laws. `proofs` has one for each goal that is left.

    The goals also assume the `facts`, which follow from the hypotheses. Each of the `images` gives
    the indices of a sum over vectors by the numbers of the law's. `step` is a parameter that
    multiplies an index. A sum that divides has a positive term at the `corner` of its range.
    """

    route: str
    trimmed: bool = False
    complement: bool = False
    facts: tuple[Condition, ...] = ()
    images: tuple[tuple[int, ...], ...] = ()
    step: str = ""
    corner: tuple[bool, ...] = ()
    proofs: Mapping[str, object] = field(default_factory=dict)
    embedding: Embedding | None = None


@dataclass(frozen=True)
class Case:
    """A relation with some parameters fixed. `laws` cites an argument for each method it needs."""

    links: tuple[Link, ...]
    laws: Mapping[str, int] = field(default_factory=dict)
    fixed: Mapping[str, Node] = field(default_factory=dict)


@dataclass(frozen=True)
class TheoremCertificate:
    """`theorem` has the keys of a claim file. The rest is by the name of a part and a method.

    `proofs` has its cases, or else `general` its proof by the rules on sets, which may also stand
    under the part's name alone. `witnesses` has a point that meets its hypotheses.
    """

    theorem: Mapping[str, object]
    laws: tuple[Argument, ...]
    proofs: Mapping[str, tuple[Case, ...]]
    witnesses: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    general: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
