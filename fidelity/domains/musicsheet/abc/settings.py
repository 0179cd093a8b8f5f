"""The state that fields set, and that notes are read in."""

from dataclasses import dataclass, field
from fractions import Fraction

from fidelity.domains.musicsheet.abc import fields
from fidelity.domains.musicsheet.abc.decorations import SHORTHAND
from fidelity.tree import NOWHERE, Extent


@dataclass(slots=True)
class Settings:
    """What fields have set so far. Each `_at` is where, so that a change to it is reported there."""

    key: fields.Key = fields.NO_KEY
    key_at: Extent = (NOWHERE, NOWHERE)
    metre: fields.Metre = fields.FREE_METRE
    metre_at: Extent = (NOWHERE, NOWHERE)
    unit: Fraction | None = None
    unit_at: Extent = (NOWHERE, NOWHERE)
    octaves: int = 0
    clef_octaves: int = 0
    octaves_at: Extent | None = None
    propagation: str = "pitch"
    symbols: dict[str, str] = field(default_factory=SHORTHAND.copy)

    def unit_length(self) -> Fraction:
        return self.unit or (Fraction(1, 4) if 0 < self.metre.length < 3 else Fraction(1, 2))
