"""Bounds on the score and the shares."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from fidelity.errors import PolicyError
from fidelity.render.wording import percent, printable
from fidelity.report import Report
from fidelity.verdict import THRESHOLDS, Violation

# One record of ten is a deletion of 0.1, however the sum was rounded.
_ROUNDING = 1e-12


def read_thresholds(data: Mapping[str, Any], of: str) -> dict[str, float]:
    thresholds = {}
    for key in (key for key in THRESHOLDS if key in data):
        value = data[key]
        # A candidate may add more than the seed has.
        most, span = (1e300, "0 or more") if key == "max_addition" else (1, "from 0 to 1")
        is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool) and value == value
        if not is_number or not 0 <= value <= most:
            given = f"the text {value!r}" if isinstance(value, str) else value
            raise PolicyError(f"{key}{of} must be a share, {span}, such as 0.98; not {given}")
        thresholds[key] = float(value)
    return thresholds


def crossed(thresholds: Mapping[str, float], report: Report, file: str = "") -> Iterator[Violation]:
    for key, bound in thresholds.items():
        side, _, name = key.partition("_")
        share = getattr(report, name)
        excess = bound - share if side == "min" else share - bound
        if excess > _ROUNDING * min(bound, abs(1 - bound)):
            limit = f"at {'least' if side == 'min' else 'most'} {percent(bound)}"
            message = f"The {name}{file and ' of '}{file} is {percent(share)}, and must be {limit}. Change less."
            yield Violation(kind="threshold", message=printable(message))
