"""The Greek letters, by name, as commands and in Unicode."""

import unicodedata

_LOWER = (
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
_UPPER = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_GREEK = (*_LOWER.split(), *_UPPER.split())

# The names that are printed as one special letter.
COMMANDS = {"l": r"\ell", "eps": r"\varepsilon"} | {name: f"\\{name}" for name in _GREEK}
NAME_OF_LETTER = {"ℓ": "l", "ε": "eps", "ϵ": "eps", "µ": "mu", "ϕ": "phi", "∆": "Delta"} | {
    unicodedata.lookup(
        f"GREEK {'SMALL' if name.islower() else 'CAPITAL'} LETTER {name.replace('mbd', 'md')}"
    ): name
    for name in _GREEK
}
