"""Small changes to formulas and certificates."""

import copy
import re
from dataclasses import replace

from combexact.syntax.tree import Bracket, Number, children, with_children


def mutants(tree):
    """The tree with one number larger by 1, or one comparison moved."""
    if isinstance(tree, Number):
        yield Number(tree.value + 1)
    if isinstance(tree, Bracket) and getattr(tree.condition, "operators", ()) in [("<",), ("<=",)]:
        other = ("<",) if tree.condition.operators == ("<=",) else ("<=",)
        yield Bracket(replace(tree.condition, operators=other))
    parts = children(tree)
    for n, part in enumerate(parts):
        for mutant in mutants(part):
            yield with_children(tree, (*parts[:n], mutant, *parts[n + 1 :]))


def leaves(data, path=()):
    yield path
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield from leaves(data[key], (*path, key))


SWAPS = [("<=", "<"), ("<", "<="), ("+", "-"), ("-", "+"), ("test", "train"), ("train", "test")]
SWAPS += [("count", "test-run"), ("min", "max"), ("max", "min"), ("1", "2"), ("0", "1"), ("1", "0")]


def altered(data, random):
    """The JSON with one value changed, dropped or doubled."""
    data = copy.deepcopy(data)
    *path, key = random.choice([*leaves(data)][1:])
    parent = data
    for step in path:
        parent = parent[step]
    value = parent[key]
    if isinstance(value, bool):
        parent[key] = not value
    elif isinstance(value, int):
        parent[key] = value + random.choice([-2, -1, 1])
    elif isinstance(value, str):
        swapped = [value.replace(old, new, 1) for old, new in SWAPS if old in value]
        names = [value.replace(x, "0", 1) for x in re.findall(r"\b[A-Za-z]\d?\b", value)]
        parent[key] = random.choice([f"{value} + 1", f"{value} - 1", *swapped, *names])
    elif isinstance(parent, list) and random.random() < 0.5:
        parent.append(value)
    else:
        del parent[key]
    return data
