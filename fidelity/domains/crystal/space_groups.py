"""Space groups by their names, from pymatgen's tables."""

from __future__ import annotations

import re
import warnings
from bisect import bisect_left
from functools import cache
from importlib import import_module
from typing import NamedTuple

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.operators import IDENTITY, PARTS, Operator, read_operator
from fidelity.errors import MissingExtraError

#: A group's operators, without whole translations of the lattice.
SpaceGroup = frozenset[Operator]

P1: SpaceGroup = frozenset([IDENTITY])

_LARGEST = 192
_ORIGIN_STEPS = 24
_SYSTEMS = ("triclinic", "monoclinic", "orthorhombic", "tetragonal", "trigonal", "hexagonal", "cubic")
_LAST_NUMBERS = (2, 15, 74, 142, 167, 194, 230)


class _Setting(NamedTuple):
    """A group with one choice of axes and origin."""

    number: int
    hall: str
    symbol: str
    short_symbol: str
    choice: str
    operators: tuple[str, ...]

    @property
    def group(self) -> SpaceGroup:
        return _group(self.operators)


def require_pymatgen() -> None:
    try:
        import_module("pymatgen")
        _settings()
    except ImportError as error:
        raise MissingExtraError("the symmetry option", "symmetry") from error


@cache
def _settings() -> list[_Setting]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import_module("pymatgen.core.operations")
        table = import_module("pymatgen.symmetry.groups").SpaceGroup.SYMM_OPS
    return [
        _Setting(
            entry["number"],
            _hall(entry["hall"]),
            _compact(entry["hermann_mauguin"]),
            _compact(entry["short_h_m"]),
            _compact(entry["universal_h_m"]).removeprefix(_compact(entry["hermann_mauguin"])),
            tuple(entry["symops"]),
        )
        for entry in table
    ]


@cache
def _group(operators: tuple[str, ...]) -> SpaceGroup:
    """That of a setting in the tables."""
    return frozenset(operator.in_cell() for operator in map(read_operator, operators) if operator)


def _compact(symbol: str) -> str:
    return re.sub(r"[\s_~]", "", symbol).lower()


def _hall(symbol: str) -> str:
    return " ".join(symbol.lower().replace("_", " ").split())


def _called(tag: str, value: str) -> list[_Setting]:
    """The settings that a value of one of the space group's tags allows."""
    settings = _settings()
    if tag == tags.HALL:
        return [setting for setting in settings if setting.hall == _hall(value)]
    if tag == tags.GROUP_NUMBER:
        return [setting for setting in settings if str(setting.number) == value]
    if tag == tags.CRYSTAL_SYSTEM:
        system = value.lower().replace("rhombohedral", "trigonal")
        return [setting for setting in settings if _SYSTEMS[bisect_left(_LAST_NUMBERS, setting.number)] == system]
    symbol, colon, choice = _compact(value).partition(":")
    full = import_module("pymatgen.symmetry.groups").SpaceGroup.full_sg_mapping
    symbol = next((_compact(short) for name, short in full.items() if _compact(name) == symbol), symbol)
    # Older tables write the cubic groups with no bar: Fm3m.
    spellings = symbol, re.sub(r"^([pif][mnad])3", r"\1-3", symbol)
    settings = [setting for setting in settings if not colon or setting.choice == colon + choice]
    found = [setting for setting in settings if setting.symbol in spellings or setting.short_symbol in spellings]
    # Five groups were renamed for their double glide planes: Cmca is Cmce.
    return found or [setting for setting in settings if _with_double_glide(setting.symbol, symbol)]


def _with_double_glide(first: str, second: str) -> bool:
    """Whether two symbols differ only in that one has `e` for the glide parallel to the centred face."""
    if len(first) != 4 or len(second) != 4 or first[0] not in "abc":
        return False
    place = 1 + "abc".index(first[0])
    glides = {first[place], second[place]}
    return (
        "e" in glides
        and glides < set("abce")
        and first[:place] + first[place + 1 :] == second[:place] + second[place + 1 :]
    )


def groups_called(tag: str, value: str, rhombohedral_axes: bool) -> list[SpaceGroup]:
    """The groups that a symbol may mean: one, or two where the tables give two origins."""
    settings = [setting for setting in _called(tag, value) if tag == tags.HALL or "(" not in setting.choice]
    if len(settings) > 1:
        settings = [setting for setting in settings if setting.choice != (":h" if rhombohedral_axes else ":r")]
    # A short monoclinic symbol means the unique axis b, which the tables list first.
    return [setting.group for setting in settings if setting.symbol == settings[0].symbol]


def describes(tag: str, value: str, group: SpaceGroup) -> bool:
    """Whether a symbol, a number or a crystal system is true of these operators."""
    groups = [setting.group for setting in _called(tag, value) if len(setting.operators) == len(group)]
    fixes_origin = tag == tags.HALL or value.rstrip().endswith((":1", ":2"))
    return group in groups or (not fixes_origin and any(_differ_in_origin(each, group) for each in groups))


def _differ_in_origin(tabulated: SpaceGroup, group: SpaceGroup) -> bool:
    """Whether moving the origin makes one of the other. Quartz is often published so."""
    if {operator.rotation for operator in tabulated} != {operator.rotation for operator in group}:
        return False
    import numpy as np

    origins = np.indices((_ORIGIN_STEPS,) * 3).reshape(3, -1).T * (PARTS // _ORIGIN_STEPS)
    for rotation, translation in group:
        moved = (origins @ np.array(rotation).T - origins + translation) % PARTS
        allowed = np.array([operator.translation for operator in tabulated if operator.rotation == rotation])
        origins = origins[(moved[:, None] == allowed).all(axis=2).any(axis=1)]
    return len(origins) > 0


def is_group(operators: SpaceGroup) -> bool:
    """Whether no product of two operators is missing, so that equivalent sites have the same images."""
    if IDENTITY not in operators or len(operators) > _LARGEST:
        return False
    # The products of generators reach everything, at far less cost than all pairs.
    reached, generators = {IDENTITY}, []
    for operator in sorted(operators):
        if operator in reached:
            continue
        generators.append(operator)
        pending = list(reached)
        while pending:
            element = pending.pop()
            products = {_product(generator, element) for generator in generators} - reached
            if not products <= operators:
                return False
            reached |= products
            pending += products
    return True


def _product(second: Operator, first: Operator) -> Operator:
    rotation = []
    translation = []
    for (a, b, c), shift in zip(second.rotation, second.translation, strict=True):
        x, y, z = (a * u + b * v + c * w for u, v, w in zip(*first.rotation, strict=True))
        rotation.append((x, y, z))
        u, v, w = first.translation
        translation.append((a * u + b * v + c * w + shift) % PARTS)
    return Operator(tuple(rotation), tuple(translation))
