"""Why the order of two statements may count."""

from __future__ import annotations

from typing import NamedTuple

#: What statements contend for: a variable by its name, or else why their order counts, with the words for its gaps.
Stake = str | tuple[str, ...]

EVERYTHING = ("one of them may affect any other line",)
SOME_VARIABLE = ("one may set a variable whose name the other computes",)
UNSEEN_VARIABLES = ("one of them may set or use any variable",)
DEFAULT_GOAL = ("the first rule is the default goal",)
PATTERN_RULES = ("pattern rules are tried in their order",)
SEARCH_PATH = ("directories are searched in their order",)
OUTSIDE = ("one runs a command or prints as the file is read",)
INCLUDED_PREREQUISITES = ("both may give prerequisites of one target",)
PATTERN = "both may match {}, and the first is used"
RECIPE = "both give a recipe for {}"
PREREQUISITES = "both give prerequisites of {}, whose order counts"
STEM = "both give the stem of {}"
SET_FOR_TARGET = "both set {} for {}"
USED_FOR_TARGET = "one sets {} for a target, and the other uses it at once"


class Effects(NamedTuple):
    """Two statements may change places unless one of them sets what the other uses."""

    sets: set[Stake]
    uses: set[Stake]

    def claim(self, *stakes: Stake) -> None:
        self.sets.update(stakes)
        self.uses.update(stakes)


def explained(stake: Stake) -> str:
    return (
        f"one sets {stake}, and the other sets it or needs it at once" if isinstance(stake, str) else str.format(*stake)
    )
