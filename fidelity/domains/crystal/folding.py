"""Fold a cell that was expanded to P1 back on to the sites that it came from."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.orbits import AXES, Fit, Neighbourhood, Orbit, Site, Symmetry, standing_for
from fidelity.domains.crystal.space_groups import SpaceGroup
from fidelity.domains.crystal.structures import DISPLACEMENT_LABEL, Rows, Structure, cells_of
from fidelity.tree import Node

#: What a site is under its group, and means nothing in P1.
SITE_SYMMETRY = tuple(
    f"atom_site_{name}"
    for name in ("symmetry_multiplicity", "site_symmetry_multiplicity", "site_symmetry_order", "wyckoff_symbol")
)
#: A structure with more sites times operators than this is compared as it is written.
MOST_IMAGES = 500_000

_OWN_TO_AN_IMAGE = (*AXES, *SITE_SYMMETRY, tags.LABEL)
_MOST_PARTNERS = 24


def _unlike(orbit: Orbit, site: Site) -> tuple[bool, bool, bool]:
    own = orbit.site
    return own.element != site.element, own.occupancy != site.occupancy, own.label != site.label


def orbit_at(site: Site, near: Iterable[Orbit], *, alike: bool = False) -> tuple[Orbit, list[Fit]] | None:
    """The likest orbit that has an open image just where the site is."""
    for orbit in sorted(islice(near, _MOST_PARTNERS), key=lambda orbit: _unlike(orbit, site)):
        if not (alike and any(_unlike(orbit, site)[:2])) and (fits := orbit.fits(site)) and not fits[0].faults:
            return orbit, fits
    return None


class _Image(NamedTuple):
    """A site of the expanded cell, how it fits its orbit, and the set of equivalent strays that it is one of."""

    site: Site
    fits: list[Fit]
    cluster: int | None = None


class Fold:
    """The sites of a cell in P1, gathered under the sites of the compact description that they are images of.

    Images that say the same become one row, so that a change to all of them is one change, and a
    change to one of them is too.
    """

    def __init__(self, compact: Structure, expanded: Structure, group: SpaceGroup) -> None:
        self.group = group
        self._symmetry = Symmetry(group)
        orbits = self._symmetry.orbits(compact.sites)
        self._images: dict[Orbit, list[_Image]] = {orbit: [] for orbit in orbits}
        self._unexplained: list[list[Site]] = []
        neighbourhood = Neighbourhood(orbits)
        strays = expanded.sites
        # Atoms that share a place first take the orbits of their own elements.
        for alike in (True, False):
            strays = [site for site in strays if not self._place(site, neighbourhood, alike)]
        self.faults = len(strays)
        self._lacking = deque(orbit for orbit in orbits if orbit.open.any())
        for number, cluster in enumerate(self._clusters(strays)):
            self._place_moved(cluster, number)
        found = [orbit for orbit, images in self._images.items() if images]
        #: False if the group was just dropped: that is a wrong space group, not a loss of atoms.
        self.is_expansion = len(expanded.sites) > len(found) + len(self._unexplained) or not any(
            orbit.open.any() for orbit in found
        )

    def _place(self, site: Site, neighbourhood: Neighbourhood, alike: bool) -> bool:
        found = orbit_at(site, neighbourhood.near(site), alike=alike)
        if found:
            orbit, fits = found
            orbit.take(fits[0].image)
            self._images[orbit].append(_Image(site, fits))
        return found is not None

    def _clusters(self, strays: Sequence[Site]) -> list[list[Site]]:
        if len(strays) * len(self.group) > MOST_IMAGES:
            return [[site] for site in strays]
        clusters: dict[Orbit, list[Site]] = {}
        neighbourhood = Neighbourhood()
        for orbit in self._symmetry.orbits(strays):
            if found := orbit_at(orbit.site, neighbourhood.near(orbit.site), alike=True):
                found[0].take(found[1][0].image)
                clusters[found[0]].append(orbit.site)
            else:
                orbit.take(0)
                neighbourhood.add(orbit)
                clusters[orbit] = [orbit.site]
        return list(clusters.values())

    def _place_moved(self, cluster: list[Site], number: int) -> None:
        """Atoms that are at no image take the nearest open ones."""
        first = cluster[0]
        rated = [(orbit, orbit.fits(first)[0]) for orbit in islice(self._lacking, _MOST_PARTNERS)]
        if not rated:
            self._unexplained.append(cluster)
            return
        orbit = min(rated, key=lambda each: (each[0].site.element != first.element, each[1].faults, each[1].distance))[
            0
        ]
        images = [_Image(site, orbit.fits(site), number) for site in cluster]
        # The one that shows the move most simply speaks for them all.
        self._images[orbit] += sorted(images, key=lambda image: (image.fits[0].faults, image.fits[0].image != 0))
        for site in cluster:
            if fits := orbit.fits(site):
                orbit.take(min(fits).image)
        if not orbit.open.any():
            self._lacking.remove(orbit)

    def rows(self) -> tuple[Rows, Rows]:
        """The new rows of the compact description and of the expanded one."""
        compact: Rows = {}
        expanded: Rows = {}
        for orbit, images in self._images.items():
            expanded |= _removed(image.site for image in images)
            originals = orbit.site.row, orbit.site.displacement
            for original, variants in zip(originals, _variants(orbit, images), strict=True):
                # The copy that differs goes first, to have the site's own name in a path.
                variants.sort(key=lambda variant: variant.is_intact)
                if variants:
                    compact[id(original)] = [variant.compact for variant in variants if variant.compact]
                expanded |= {id(variant.written): [variant.expanded] for variant in variants if variant.expanded}
        for cluster in self._unexplained:
            expanded |= _removed(cluster[1:])
        return compact, expanded


def _removed(sites: Iterable[Site]) -> Rows:
    return {id(row): [] for site in sites for row in (site.row, site.displacement) if row}


class _Variant(NamedTuple):
    """One thing that the images of a site say: a row for each description, and the image's row as written."""

    compact: Node | None
    expanded: Node | None = None
    written: Node | None = None

    @property
    def is_intact(self) -> bool:
        return bool(self.compact and self.expanded and self.compact.digest == self.expanded.digest)


def _variants(orbit: Orbit, images: Sequence[_Image]) -> tuple[list[_Variant], list[_Variant]]:
    """The different things that the images say of the site, and of its displacement parameters."""
    site = orbit.site
    positions: dict[Hashable, _Variant] = {}
    displacements: dict[Hashable, _Variant] = {}
    for image, fits, cluster in images:
        (own, row, agrees), displacement = orbit.restated(image, fits)
        # An image needs a label of its own, which means nothing unless it is all that names the element.
        if image.element == site.element or tags.ELEMENT in image.cells:
            row = _relabelled(row, own, tags.LABEL)
        said = frozenset(cell.digest for cell in row.children if cell.name not in _OWN_TO_AN_IMAGE)
        positions.setdefault((cluster, agrees, image.element, said), _Variant(own, row, image.row))
        if displacement:
            own, row, agrees = displacement
            row = _relabelled(row, own, DISPLACEMENT_LABEL)
            displacements.setdefault(agrees and row.digest, _Variant(own, row, image.displacement))
        elif site.displacement or image.displacement:
            displacements.setdefault("alone", _Variant(site.displacement, image.displacement, image.displacement))
    if orbit.open.any():
        positions["lost"] = _Variant(site.row)
    return list(positions.values()), list(displacements.values())


def _relabelled(row: Node, original: Node, tag: str) -> Node:
    label = cells_of(original).get(tag)
    if label is None:
        return row
    return row.changed(children=[standing_for(cell, label) if cell.name == tag else cell for cell in row.children])
