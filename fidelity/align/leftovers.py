"""What stays unmatched in one gap, until the whole document has been seen."""

from __future__ import annotations

from dataclasses import dataclass

from fidelity.align.places import Place


@dataclass(slots=True, eq=False)
class Leftovers:
    #: The seed's parent, which stands for the candidate's too.
    parent: Place
    seed: list[Place]
    candidate: list[Place]

    def drop(self, places: set[Place]) -> None:
        self.seed = [place for place in self.seed if place not in places]
        self.candidate = [place for place in self.candidate if place not in places]
