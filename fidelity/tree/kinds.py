"""What a parser declares about each sort of node."""

from __future__ import annotations

from typing import Literal

from fidelity.errors import DomainError
from fidelity.tree.twins import twinned

Importance = Literal["essential", "ordinary", "remark"]

_UNITS = {"essential": 1.0, "ordinary": 1.0, "remark": 0.25}


@twinned
class Kind:
    """One sort of node, such as a transaction or an amount. Declare each once, as a constant.

    importance: gives a change its severity. On a group it rates the group's name and the order
        of its children; the children rate themselves.
    ordered: the order of a group's children carries meaning.
    loose: this node's position means nothing, even in an ordered parent (an XML attribute).
    record: the essential values in this group weigh at least as much as the rest of it.
    flows: this text is a paragraph, which may be split or joined with its neighbours. So may a
        group of this kind that holds only such a text.
    joins: groups of this kind and one name, in several files, are parts of one group.
    optional: compared only where both sides have it, and of no weight (a cached result).
    runs: where this value is wrong in record after record, that is one change (a transposed passage).
    family: kinds of one family may take each other's place. By default a kind is alone.
    step: kinds with one step are numbered together in paths: `item 1`, `item 2`.
    """

    __slots__ = (
        "__weakref__",
        "_why_ordered",
        "essential_unit",
        "family",
        "flows",
        "importance",
        "joins",
        "loose",
        "name",
        "optional",
        "ordered",
        "record",
        "runs",
        "step",
        "unit",
    )

    def __init__(
        self,
        name: str,
        importance: Importance = "ordinary",
        *,
        ordered: bool = False,
        loose: bool = False,
        record: bool = False,
        flows: bool = False,
        joins: bool = False,
        optional: bool = False,
        runs: bool = False,
        family: str | None = None,
        step: str | None = None,
    ) -> None:
        if importance not in _UNITS:
            raise DomainError(f"importance must be one of {', '.join(_UNITS)}, not {importance!r}")
        self.name = name
        self.importance = importance
        self.ordered = ordered
        self.loose = loose
        self.record = record
        self.flows = flows
        self.joins = joins
        self.optional = optional
        self.family = family or name
        self.runs = runs
        self.step = step
        #: The note of a report that such a node moved.
        self._why_ordered: str | None = None
        self.unit = 0.0 if optional else _UNITS[importance]
        self.essential_unit = self.unit if importance == "essential" else 0.0

    def __repr__(self) -> str:
        return f"Kind({self.name!r})"


class ScopeKind(Kind):
    """A group whose labels are its own, as a molecule's atom numbers are. It is not for plugins.

    It must be a child of its file's root, and the domain may have no labels outside such groups.
    """

    __slots__ = ()
