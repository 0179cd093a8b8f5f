"""Words that are one character away from what was meant."""

from __future__ import annotations

from collections.abc import Collection


def is_slip(written: str, word: str) -> bool:
    if abs(len(written) - len(word)) > 1:
        return False
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.distance(written, word, score_cutoff=1) <= 1


def meant(written: str, known: Collection[str]) -> str:
    """The known word that this one is a slip away from, or else itself."""
    if written in known:
        return written
    return next((word for word in known if is_slip(written, word)), written)
