"""Which of a document's `VCALENDAR`s are parts of one calendar: those with the same properties."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from fidelity.domains.calendar.components import ZONE
from fidelity.domains.calendar.properties import ESSENTIAL, ORDINARY, value_of
from fidelity.tree import Group, Kind, Node, Value, placed_children

#: One `VCALENDAR`, in a document that may have others.
CALENDAR = Kind("calendar")


def in_common_terms(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Calendars stay apart if both sides have several. Otherwise all entries are one heap."""
    old, new = _Side(seed), _Side(candidate)
    if len(old.calendars) > 1 and len(new.calendars) > 1:
        return old.apart(), new.apart()
    # Then nothing else would show that calendars were merged, or that one part lost a property.
    is_hidden = old.properties == new.properties
    return old.as_one(is_hidden), new.as_one(is_hidden)


class _Side:
    def __init__(self, root: Node) -> None:
        self._root = root
        self._outside = [node for node in root.children if node.kind is not CALENDAR]
        self._parts = [node for node in root.children if node.kind is CALENDAR]
        if not self._parts:
            self._parts, self._outside = [root], []
        #: The parts that have each header.
        self.calendars: dict[tuple[int, ...], list[Node]] = {}
        for part in self._parts:
            # Parts that two programs wrote are still one calendar, so remarks such as `PRODID` are left out.
            header = sorted(node.digest for node in part.children if node.kind in (ORDINARY, ESSENTIAL))
            self.calendars.setdefault(tuple(header), []).append(part)
        self.properties = {digest for header in self.calendars for digest in header}

    def apart(self) -> Node:
        joined = [parts[0].changed(shift=0, children=_pooled(parts)) for parts in self.calendars.values()]
        return self._root.with_children([*joined, *self._outside])

    def as_one(self, is_hidden: bool) -> Node:
        nodes = _pooled(self._parts) + self._outside
        uneven_digests = self.properties - self.properties.intersection(*self.calendars)
        if is_hidden and (uneven := [node for node in nodes if node.digest in uneven_digests]):
            names = ", ".join(sorted({str(node.name) for node in uneven}))
            kind = ESSENTIAL if any(node.essential for node in uneven) else ORDINARY
            nodes.append(Value(kind, f"they differ in {names}", uneven[0].start, uneven[0].end, "calendars"))
        return self._root.with_children(nodes)


def calendar(header: Sequence[Node], components: Sequence[Node], start: int, end: int) -> Node:
    name = next((value_of(node).meaning for node in header if node.name in ("NAME", "X-WR-CALNAME")), None)
    return Group(CALENDAR, [*header, *components], start, end, key=name, title=name and f"calendar {name}")


def _pooled(parts: Sequence[Node]) -> list[Node]:
    """Their children, but for the properties of an earlier part and further copies of a time zone."""
    kept = []
    seen: Counter[int] = Counter()
    for part in parts:
        own: Counter[int] = Counter()
        for node in placed_children(part):
            if node.kind is ZONE or node.kind.name == "property":
                own[node.digest] = 1 if node.kind is ZONE else own[node.digest] + 1
                if own[node.digest] <= seen[node.digest]:
                    continue
                seen[node.digest] += 1
            kept.append(node)
    return kept
