"""What a link from a law to a claim needs besides its route."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, permutations, product

from combexact.algebra.hypotheses import Hypotheses
from combexact.algebra.polynomials import Polynomial, collected, nonnegative_forms
from combexact.errors import Rejected
from combexact.kernel.identities.proposition import Proposition
from combexact.kernel.theorems.instance import Instance
from combexact.kernel.theorems.routes import sums_over_arms
from combexact.kernel.theorems.unknowns import divides_by_sum, positive_divisors
from combexact.kernel.theorems.vector_sums import require_alike, require_fit
from combexact.search.solving import Stuck
from combexact.syntax.building import ZERO, filled, total
from combexact.syntax.tree import Call, Div, Fold, Name, Node, walk

_DEEPEST_DIVISOR = 3


def steps(instance: Instance, valued: Node) -> list[str]:
    """The parameters that multiply other names in a binomial, the commonest first."""
    binomials = (x for x in walk(valued) if isinstance(x, Call) and x.name == "C")
    products = (y for x in binomials for y in collected(x.arguments[0]).terms)
    factors = ([x.name for x in product if isinstance(x, Name)] for product in products)
    names = Counter(name for some in factors if some[1:] for name in some)
    return [x for x, _ in names.most_common() if x in instance.setting.parameters][:2]


def corner(
    instance: Instance, stated: Node, valued: Node, prove: Callable[[Proposition], object]
) -> tuple[bool, ...]:
    """One at which each sum that the claim divides by has a positive term, if a side has such."""
    divisors = (x.denominator for x in walk(stated) if isinstance(x, Div) and divides_by_sum(x))
    depth = max((sum(isinstance(y, Fold) for y in walk(x)) for x in divisors), default=1)
    corners = product([True, False], repeat=min(depth, _DEEPEST_DIVISOR))
    for ends in corners if any(map(divides_by_sum, walk(valued))) else ():
        with suppress(Rejected, Stuck):
            for _, goal, more in positive_divisors(instance.known, stated, ends):
                prove(Proposition(goal, (*instance.known.premises, *more), frozenset()))
            return ends
    return ()


def linear_facts(known: Hypotheses) -> Iterator[Node]:
    """The prover's regions cannot say m + p*D <= L, but they can say m + p + D - 1 <= L."""
    for form, _ in (x for link in known.links for x in nonnegative_forms(link)):
        products = [x for x in form.terms if len(x) > 1]
        others = Polynomial({x: c for x, c in form.terms.items() if x not in products})
        sums = (collected(total(x)) + (1 - len(x)) for x in products)
        lowered = sum((y * form.terms[x] for x, y in zip(products, sums, strict=True)), others)
        options = (filled("x >= 0", x=x.node) for x in (lowered, others) if products)
        yield from islice(filter(known.shows, options), 1)


def images(instance: Instance, stated: Node, valued: Node) -> Iterator[tuple[int, ...]]:
    """The changes of an arm's indices that turn terms of the formula into terms of the law."""
    with suppress(Rejected):
        formula, law = sums_over_arms(instance, stated, valued)
        require_alike(formula, law)
        numbers = range(1, len(law.each) + 1)
        signs = {n: (1,) if x.low == ZERO else (1, -1) for n, x in enumerate(law.each.values(), 1)}
        for order in permutations(numbers):
            for image in product(*([n * sign for sign in signs[n]] for n in order)):
                with suppress(Rejected):
                    require_fit(formula, law, image)
                    yield image
