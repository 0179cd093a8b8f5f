"""The statistics."""

import statistics
from bisect import bisect_left, bisect_right
from collections.abc import Sequence


def _ranks(values: Sequence[float]) -> list[float]:
    """Equal values share the mean of their ranks."""
    ordered = sorted(values)
    return [(bisect_left(ordered, value) + bisect_right(ordered, value) + 1) / 2 for value in values]


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    """None where either side does not vary."""
    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    return statistics.correlation(_ranks(first), _ranks(second))


def mean_error(losses: Sequence[float], shares: Sequence[float]) -> float:
    return statistics.fmean(abs(loss - share) for loss, share in zip(losses, shares, strict=True))


def lenient_error(losses: Sequence[float], shares: Sequence[float]) -> float:
    """The lower error of two scales. A measure that divides by the size of both sides gives K / (2N - K) for K of N
    records lost, which is no fault, and the second scale makes that K / N."""
    return min(mean_error(losses, shares), mean_error([2 * loss / (1 + loss) for loss in losses], shares))


def located(places: Sequence[tuple[int, int]], record: tuple[int, int]) -> bool:
    """Whether a place lies within the record's lines."""
    return any(record[0] <= first <= last <= record[1] for first, last in places)
