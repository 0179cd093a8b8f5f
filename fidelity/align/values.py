"""When two values with different digests are still the same."""

from __future__ import annotations

from fidelity.options import Options
from fidelity.tree import Ambiguous, Group, Inherited, Node, Value


def agree(seed: Node, candidate: Node, options: Options) -> bool:
    """Whether both are values that are equal but for their names."""
    if not isinstance(seed, Value) or not isinstance(candidate, Value) or seed.kind.name != candidate.kind.name:
        return False
    if isinstance(seed, Ambiguous) or isinstance(candidate, Ambiguous):
        return seed.shown == candidate.shown
    if seed.form != candidate.form or _digests(seed) != _digests(candidate):
        return False
    if seed.meaning == candidate.meaning:
        return True
    tolerant = options.tolerance or options.relative_tolerance
    if not tolerant or seed.form not in ("number", "point"):
        return False
    old, new = seed.meaning.split(), candidate.meaning.split()
    return len(old) == len(new) and all(
        a == b or _within_tolerance(a, b, options) for a, b in zip(old, new, strict=True)
    )


def _digests(value: Value) -> list[int]:
    return [child.digest for child in value.children]


def agree_throughout(seed: Node, candidate: Node, options: Options) -> bool:
    """Whether two trees of one shape differ only within the tolerances."""
    stack = [(seed, candidate)]
    while stack:
        old, new = stack.pop()
        if old.digest == new.digest or (old.name == new.name and agree(old, new, options)):
            continue
        alike = isinstance(old, Group) and (old.kind, old.name, len(old.children)) == (
            new.kind,
            new.name,
            len(new.children),
        )
        if not alike:
            return False
        stack += zip(old.children, new.children, strict=True)
    return True


def both_inherited(seed: Node, candidate: Node) -> bool:
    """Whether they can differ only through something written elsewhere."""
    return isinstance(seed, Inherited) and isinstance(candidate, Inherited) and seed.written == candidate.written


def _within_tolerance(seed: str, candidate: str, options: Options) -> bool:
    from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, DecimalException

    # A context of its own, since the caller's may round to few digits.
    exact = Context(prec=200, Emax=MAX_EMAX, Emin=MIN_EMIN)
    try:
        old = exact.create_decimal(seed)
        relative = exact.multiply(Decimal(repr(options.relative_tolerance)), old.copy_abs())
        allowed = max(Decimal(repr(options.tolerance)), relative)
        return exact.subtract(old, exact.create_decimal(candidate)).copy_abs() <= allowed
    except DecimalException:
        return False
