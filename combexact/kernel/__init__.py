"""The only code that can say "proved". docs/checker.md says why each rule is sound."""

from combexact.errors import Rejected, TooLarge, Undecided, Undefined
from combexact.kernel.certificate import is_theorem, read_header
from combexact.kernel.identities.replay import check_formula
from combexact.kernel.proof import Proof
from combexact.kernel.theorems.theorem import check_theorem

__all__ = ["Proof", "check"]


def check(certificate: object) -> Proof:
    """The proof in the parsed JSON of a certificate of any version.

    It raises `InputError` for what is no certificate, and `Rejected` for one that proves nothing.

    >>> proof = check(
    ...     {
    ...         "format": "combexact-certificate",
    ...         "version": 3,
    ...         "claim": "C(n, 2) + n == C(n + 1, 2)",
    ...         "given": ["n >= 2"],
    ...         "real": [],
    ...         "witness": {"n": "2"},
    ...         "proofs": {},
    ...     }
    ... )
    >>> [type(step.rule).__name__ for step in proof.walk()]
    ['Conjunction', 'Cancel']
    """
    version, body = read_header(certificate)
    try:
        return check_theorem(body) if is_theorem(certificate) else check_formula(body, version)
    except (TooLarge, Undecided, Undefined) as error:
        raise Rejected(str(error)) from None
    except RecursionError:
        raise Rejected("the claim has too many cases within cases") from None
