"""What a finding is about, for those who must look closer than a report does."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from fidelity.align.passages import Passage
    from fidelity.align.places import Place
    from fidelity.align.sequence import Hunk


class Nodes(NamedTuple):
    """Whole nodes: one, or a run. Where both sides have some, they are pairs."""

    seed: Sequence[Place]
    candidate: Sequence[Place]


class Words(NamedTuple):
    """Stretches of two texts. All the findings in one text share its passages."""

    seed: Passage
    candidate: Passage
    hunks: Sequence[Hunk]


Subject = Nodes | Words | None
