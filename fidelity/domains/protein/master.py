"""The `MASTER` record, which counts the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from fidelity.domains.protein.lines import Line, note_about
from fidelity.syntax.patterns import compiled
from fidelity.syntax.serials import whole_number
from fidelity.tree import Extent, Source

is_master = compiled(r"MASTER *+[0-9][0-9 ]*+").fullmatch
# The counts of `MASTER`, by the column at which each starts.
_TALLIES = {
    10: ("REMARK",),
    20: ("HET",),
    25: ("HELIX",),
    30: ("SHEET",),
    40: ("SITE",),
    45: tuple(f"{name}{row}" for name in ("ORIGX", "SCALE", "MTRIX") for row in "123"),
    50: ("ATOM", "HETATM"),
    55: ("TER",),
    60: ("CONECT",),
    65: ("SEQRES",),
}
_TALLIED = {record for records in _TALLIES.values() for record in records}
# Some writers leave hydrogens, alternate locations and later models out of these.
_AT_LEAST = (50, 55)


def check_master(source: Source, text: str, line: Line, subjects: Mapping[tuple[str, str], Sequence[Extent]]) -> None:
    """`subjects` has the extents of the header's lines, by their record and their subject."""
    counts: Counter[str] = Counter()
    for (record, _), extents in subjects.items():
        if record in _TALLIED:
            for start, end in extents:
                counts[record] += text.count("\n", start, end) + 1
    for record in ("ATOM", "HETATM", "TER"):
        counts[record] = text.count(f"\n{record}") + text.startswith(record)
    for column, records in _TALLIES.items():
        claimed = whole_number(line[1][column : column + 5])
        count = sum(map(counts.__getitem__, records))
        if claimed is not None and (claimed > count or (claimed < count and column not in _AT_LEAST)):
            message = f"MASTER counts {claimed} of {' and '.join(records[:2])}, and the file has {count}"
            at = line[0] + column
            note_about(source, "wrong-count", message, records[0], (at, at + 5))
            return
