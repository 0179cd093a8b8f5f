"""A connection table as it was read, in the terms of V3000, which can say all that V2000 can."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from fidelity.domains.molecule.skeleton import Bond, References, atom
from fidelity.tree import Kind, Node, Source, Value, canonical_number

CHEMISTRY = Kind("property", "essential")
PROPERTY = Kind("property")

CIS_OR_TRANS = "cis or trans"


class Field(NamedTuple):
    text: str
    start: int
    end: int


Fields = dict[str, Field]


class Entry(NamedTuple):
    """An Sgroup or a collection."""

    #: An Sgroup's number and type; a collection's name.
    words: list[str]
    fields: Fields
    start: int
    end: int


@dataclass(slots=True)
class ConnectionTable:
    source: Source
    references: References
    atoms: list[Node] = field(default_factory=list)
    bonds: list[Node] = field(default_factory=list)
    #: By the index of the atom or the bond. Most have none.
    atom_fields: dict[int, Fields] = field(default_factory=dict)
    bond_fields: dict[int, Fields] = field(default_factory=dict)
    sgroups: list[Entry] = field(default_factory=list)
    collections: list[Entry] = field(default_factory=list)
    #: Lines that are not understood, and may name atoms or bonds.
    unknown: list[Field] = field(default_factory=list)
    others: list[Node] = field(default_factory=list)

    def add_atom(self, number: str, symbol: str, position: list[str], fields: Fields, at: tuple[int, int]) -> None:
        self.atom_fields[len(self.atoms)] = fields
        self.atoms.append(atom(number, symbol, " ".join(position), " ".join(map(plain, position)), *at))

    def add_bond(self, number: str, order: str, ends: list[str], fields: Fields, at: tuple[int, int]) -> None:
        self.bond_fields[len(self.bonds)] = fields
        first, second = [self.references[plain(end)] for end in ends]
        self.bonds.append(Bond(number, plain(order), first, second, *at))

    def problem(self, code: str, message: str, at: tuple[int, int]) -> None:
        """Note a problem that its message identifies, so that it is no new one when the atoms are renumbered."""
        self.source.problem(code, message, Value(PROPERTY, message, *at))

    def check_counts(self, claimed: dict[str, str], at: tuple[int, int]) -> None:
        for what, count in claimed.items():
            if count != (found := str(len(getattr(self, what)))):
                self.problem("wrong-count", f"the counts line gives {count} {what}, but there are {found}", at=at)


def joined(parts: list[Field], separator: str) -> Field:
    return Field(separator.join(part.text for part in parts).strip(), parts[0].start, parts[-1].end)


def plain(number: str) -> str:
    return canonical_number(number) or number
