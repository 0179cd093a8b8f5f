"""Read a GEDCOM file, and check what holds its records together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from fidelity.domains.genealogy.index import Entry, Index, indexes_of
from fidelity.domains.genealogy.levels import at_due_levels
from fidelity.domains.genealogy.structures import Reader, note
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Source

TREE = Kind("family tree")

_HEADER = compiled(r"\s*+0[ \t]++HEAD(?!\S)")


def read_gedcom(source: Source) -> Group:
    if "gedcom" not in source.shared:
        source.shared["gedcom"] = indexes_of([each for each in source.siblings or [source] if each.format_name])
    entries, targets = cast("dict[int, Index]", source.shared["gedcom"])[source.index]
    reader = Reader(source, at_due_levels(source.text, entries), targets)
    text = source.text
    records: list[Node] = []
    labels = set()
    for entry in entries:
        label, tag, start, body, end = entry.label, entry.tag, entry.start, entry.body, entry.end
        if tag is None:
            if text[start:end].strip():
                records.append(source.raw(start, end, "not in any record"))
        elif tag != "TRLR" or label:
            records.append(record := reader.record(start, end))
            if label and label in labels:
                extent = record.start, record.end
                note(source, "repeated-label", f"an earlier record has the label {label}", extent, (start, body))
            labels.add(label)
        elif text[body:end].strip():
            records.append(source.raw(body, end, "text after the trailer"))
    _check_frame(source, entries)
    return Group(TREE, records)


def _check_frame(source: Source, entries: Sequence[Entry]) -> None:
    if not _HEADER.match(source.text):
        note(source, "missing-header", "the file does not start with 0 HEAD", (0, 1))
    for entry in entries[:-1]:
        if entry.tag == "TRLR":
            message = "records follow the trailer, where readers stop"
            note(source, "misplaced-trailer", message, (entry.start, entry.body))
    if not entries or entries[-1].tag != "TRLR":
        end = len(source.text) - 1
        note(source, "missing-trailer", "the file does not end with 0 TRLR", (end - 1, end))
