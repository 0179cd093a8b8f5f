"""A misspelt key must not switch a check off."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from fidelity.errors import PolicyError


def refuse_unknown(given: Iterable[object], known: Collection[str], where: str) -> None:
    for key in given:
        if key not in known:
            from difflib import get_close_matches

            close = get_close_matches(str(key), known, 1)
            advice = f"did you mean {close[0]}?" if close else f"the keys are {', '.join(known)}"
            raise PolicyError(f"unknown key {key!r} in {where}; {advice}")
