"""An atom site, its images under a space group, and how another site differs from the nearest of them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from pymatgen.core.operations import SymmOp

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.operators import IDENTITY, PARTS, Operator, rounded_twelfths
from fidelity.domains.crystal.space_groups import SpaceGroup
from fidelity.domains.crystal.values import Measured
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Number, canonical_number

AXES = ("atom_site_fract_x", "atom_site_fract_y", "atom_site_fract_z")

_DISPLACEMENT = compiled(r"(atom_site_aniso_(?:u|b|beta)_)([123])([123])")
_ELEMENT = compiled(r"[A-Za-z][a-z]?")
_PLAIN = compiled(r"-?[0-9]{1,4}(?:\.([0-9]+))?")
# An image may be rounded to six decimals, or to four where thirds give it no last digit.
_ROUNDING, _ROUNDING_OF_THIRDS, _NOISE = 5e-7, 5e-5, 1e-13
# Images as close as this are one atom on a special position.
_SAME_PLACE = 1.1e-3
_GRID = 100

Cells = Mapping[str | None, Node]
Array = Any


class Site:
    """A row of `atom_site`, and its row of displacement parameters if it has one."""

    def __init__(self, row: Node, cells: Cells, displacement: Node | None) -> None:
        self.row = row
        self.cells = cells
        self.displacement = displacement
        self.label = cells[tags.LABEL].meaning if tags.LABEL in cells else ""
        symbol = _ELEMENT.match(cells[tags.ELEMENT].meaning if tags.ELEMENT in cells else self.label)
        self.element = symbol[0] if symbol else self.label
        self.occupancy = cells["atom_site_occupancy"].meaning if "atom_site_occupancy" in cells else "1"
        written = [cells[axis].meaning for axis in AXES]
        self.position = np.array([_exact(each) for each in written])
        #: How far 0.3333 lies from the third that it stands for.
        self.slack = abs(self.position - [float(each) for each in written])
        self.rounding = np.array([_half_digit(each) for each in written])


def is_plain_number(cell: Node | None) -> bool:
    return isinstance(cell, Number) and _PLAIN.fullmatch(cell.meaning) is not None


def _exact(number: str) -> float:
    whole, _, decimals = number.removeprefix("-").partition(".")
    twelfths = rounded_twelfths(int(whole + decimals), len(decimals))
    return float(number) if twelfths is None else (-twelfths if number[0] == "-" else twelfths) / 12


def _half_digit(number: str) -> float:
    return 0.5 * 0.1 ** len(number.partition(".")[2])


class Symmetry:
    """A group's operators as arrays, the identity first."""

    def __init__(self, group: SpaceGroup) -> None:
        self.operators = [IDENTITY, *sorted(group - {IDENTITY})]
        self._operations = [
            SymmOp.from_rotation_and_translation(rotation, np.array(translation) / PARTS)
            for rotation, translation in self.operators
        ]
        self.reach = abs(np.array([operation.rotation_matrix for operation in self._operations]))
        self.thirds = np.array([operator.translation for operator in self.operators]) % 9 != 0

    def orbits(self, sites: Sequence[Site]) -> list[Orbit]:
        if not sites:
            return []
        positions = np.array([site.position for site in sites])
        images = np.stack([operation.operate_multi(positions) for operation in self._operations], axis=1)
        return [Orbit(site, self, each) for site, each in zip(sites, images, strict=True)]


class Fit(NamedTuple):
    """How a site stands to one image: which coordinates are off, and how far it is in all."""

    faults: int
    distance: float
    image: int
    off: tuple[bool, ...]


class Restated(NamedTuple):
    """A row of the site and one of its image, with equal cells wherever the two agree."""

    site: Node
    image: Node
    agrees: bool


class _Expected(NamedTuple):
    """What a cell of the image should hold; `source` is the site's cell, if it follows from just one."""

    value: float
    found: bool
    source: Node | None


class Orbit:
    """The images of a site, one for each operator."""

    def __init__(self, site: Site, symmetry: Symmetry, images: Array) -> None:
        self.site = site
        self.images = images
        self._symmetry = symmetry
        self._slack = symmetry.reach @ site.slack
        self._rounding = ((symmetry.reach > 0) * site.rounding).max(axis=2)
        #: The images that no site has been found at.
        self.open: Array = np.ones(len(images), dtype=bool)

    def take(self, image: int) -> None:
        self.open &= _apart(self.images, self.images[image]).max(axis=1) > _SAME_PLACE

    def fits(self, other: Site) -> list[Fit]:
        """The open images that the other site has most coordinates in common with, the best first."""
        apart = _apart(self.images, other.position)
        slack = self._slack + other.slack
        most = np.where(self._symmetry.thirds | (slack > _NOISE), _ROUNDING_OF_THIRDS, _ROUNDING)
        off = apart > slack + np.minimum(np.maximum(self._rounding, other.rounding), most) + _NOISE
        faults = np.where(self.open, off.sum(axis=1), 4)
        least = int(faults.min())
        images = np.flatnonzero(faults == least).tolist() if least < 4 else []
        fits = [Fit(least, round(float(apart[image].sum()), 9), image, tuple(off[image].tolist())) for image in images]
        return sorted(fits, key=lambda fit: (fit.image != 0, fit.distance))

    def restated(self, other: Site, fits: Sequence[Fit]) -> tuple[Restated, Restated | None]:
        """The two sites and their displacements, under the operator that leaves least between them."""
        best: tuple[int, Restated, Restated | None] | None = None
        for fit in fits:
            operator = self._symmetry.operators[fit.image]
            position = _restated(self.site.row, other.row, self._coordinates(other, fit), not fit.image)
            rows = self.site.displacement, other.displacement
            displacement = None
            if rows[0] and rows[1]:
                displacement = _restated(rows[0], rows[1], _rotated(rows[0], rows[1], operator), not fit.image)
            faults = (not position.agrees) + (displacement is not None and not displacement.agrees)
            if best is None or faults < best[0]:
                best = faults, position, displacement
            if faults == bool(fit.faults):
                break
        assert best
        return best[1:]

    def _coordinates(self, other: Site, fit: Fit) -> dict[str | None, _Expected]:
        expected: dict[str | None, _Expected] = {}
        for index, row in enumerate(self._symmetry.operators[fit.image].rotation):
            sources = [self.site.cells[axis] for axis, factor in zip(AXES, row, strict=True) if factor]
            value = float(self.images[fit.image, index])
            value += round(float(other.position[index]) - value)
            expected[AXES[index]] = _Expected(value, not fit.off[index], sources[0] if len(sources) == 1 else None)
        return expected


def _apart(positions: Array, position: Array) -> Array:
    return abs((positions - position + 0.5) % 1 - 0.5)


def _rotated(row: Node, image: Node, operator: Operator) -> dict[str | None, _Expected]:
    """An ellipsoid turns with its atom: U' = R U R^T, since only axes of one length are ever exchanged."""
    cells = {cell.name: cell for cell in row.children}
    expected: dict[str | None, _Expected] = {}
    for cell in image.children:
        named = _DISPLACEMENT.fullmatch(cell.name or "")
        if not named or cell.name not in cells or not is_plain_number(cell):
            continue
        factors: dict[str, int] = {}
        first, second = (operator.rotation[int(axis) - 1] for axis in named.group(2, 3))
        for i, j in product(range(3), repeat=2):
            name = f"{named[1]}{min(i, j) + 1}{max(i, j) + 1}"
            factors[name] = factors.get(name, 0) + first[i] * second[j]
        if not all(is_plain_number(cells.get(name)) for name, factor in factors.items() if factor):
            continue
        terms = [(factor, cells[name]) for name, factor in factors.items() if factor]
        value = sum(factor * float(term.meaning) for factor, term in terms)
        # A sum carries the rounding of its terms, which were refined to more digits than are written.
        digit = min(_half_digit(each.meaning) for each in (cell, *(term for _, term in terms)))
        allowed = _ROUNDING if len(terms) == 1 else min(digit, _ROUNDING_OF_THIRDS)
        found = abs(value - float(cell.meaning)) <= allowed + _NOISE
        expected[cell.name] = _Expected(value, found, terms[0][1] if len(terms) == 1 else None)
    return expected


def _restated(row: Node, image: Node, expected: Mapping[str | None, _Expected], unmoved: bool) -> Restated:
    own, others = ({cell.name: cell for cell in each.children} for each in (row, image))
    agrees = True
    for name, (value, found, source) in expected.items():
        if found and (source is None or _uncertainty(source) == _uncertainty(others[name])):
            others[name] = standing_for(others[name], own[name])
            continue
        agrees = False
        if not unmoved:
            number = others[name].meaning if found else canonical_number(f"{value:.12f}")
            shown = f"{canonical_number(f'{value:.8f}')}" + (f" (from {source.shown})" if source else "")
            cell = own[name]
            cell = Number(cell.kind, shown, cell.start, cell.end, name, number, title=cell.title)
            if source and source.children:
                measured = Measured(cell.kind, cell.shown, cell.start, cell.end, cell.name, cell.meaning, cell.title)
                cell = measured.with_uncertainty(source.children[0])
            own[name] = cell
    return Restated(row.changed(children=list(own.values())), image.changed(children=list(others.values())), agrees)


def _uncertainty(cell: Node) -> list[str]:
    return [child.meaning for child in cell.children]


def standing_for(cell: Node, equivalent: Node) -> Node:
    """The equivalent's content in the cell's place."""
    return equivalent.changed(start=cell.start, end=cell.end, title=cell.title)


class Neighbourhood:
    """Finds the orbits that have an image near a position."""

    def __init__(self, orbits: Sequence[Orbit] = ()) -> None:
        self._boxes: dict[tuple[int, ...], list[Orbit]] = {}
        for orbit in orbits:
            self.add(orbit)

    def add(self, orbit: Orbit) -> None:
        for box in set(map(tuple, (np.rint(orbit.images * _GRID).astype(int) % _GRID).tolist())):
            self._boxes.setdefault(box, []).append(orbit)

    def near(self, site: Site) -> Iterator[Orbit]:
        margins = (-3 * _SAME_PLACE, 3 * _SAME_PLACE)
        sides = [
            sorted({round((each + margin) * _GRID) % _GRID for margin in margins}) for each in site.position.tolist()
        ]
        for box in product(*sides):
            yield from self._boxes.get(box, ())
