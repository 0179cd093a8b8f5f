"""What is known of particular tags. Any other tag is ordinary content."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

from fidelity.syntax.patterns import compiled

OPERATOR = "space_group_symop_operation_xyz"
OPERATOR_ID = "space_group_symop_id"
HERMANN_MAUGUIN = "space_group_name_h-m_alt"
HALL = "space_group_name_hall"
GROUP_NUMBER = "space_group_it_number"
CRYSTAL_SYSTEM = "space_group_crystal_system"
LABEL = "atom_site_label"
ELEMENT = "atom_site_type_symbol"

#: Older tags, and those that the core dictionary has in their place.
_REPLACED = {
    "symmetry_equiv_pos_as_xyz": OPERATOR,
    "symmetry_equiv_pos_site_id": OPERATOR_ID,
    "symmetry_equiv_id": OPERATOR_ID,
    "symmetry_space_group_name_h-m": HERMANN_MAUGUIN,
    "symmetry_space_group_name_hall": HALL,
    "symmetry_int_tables_number": GROUP_NUMBER,
    "symmetry_cell_setting": CRYSTAL_SYSTEM,
}
_ESSENTIAL = compiled(
    r"cell_(?:length_[abc]|angle_(?:alpha|beta|gamma)|volume)"
    r"|space_group_(?:magn_)?(?:name_.*|it_number|number_bns|symop_.*xyz)|symmetry_pdbx_full_space_group_name_h-m"
    r"|atom_site_(?:type_symbol|occupancy|(?:fract|cartn)_(?:[xyz]|xyz))"
    r"|chem_comp_atom_(?:type_symbol|[xyz]|(?:pdbx_)?model_cartn_[xyz](?:_ideal)?)"
)
_SYMBOLS = "space_group_name_", "space_group_magn_name_", "symmetry_pdbx_full_space_group_name"
_FILES = (
    *(f"_{suffix}_file" for suffix in ("res", "hkl", "fab", "fcf", "ins")),
    *(f"_refine_{part}_details" for part in ("instruction", "instructions", "reflection", "reflections")),
)
_CODE = compiled(r"geom_.*_site_symmetry(?:_\w)?$")
_IDENTIFYING = frozenset(("id", "code", "label", "name", "version", "doi", "page", "date", "block", "symbol"))

# Where a tag with no full stop has its category's end. Longer names come before their beginnings.
_CATEGORY = compiled(
    r"(atom_site_aniso|atom_site_moment|atom_site|atom_type|citation_author|citation|geom_[a-z]+|publ_author"
    r"|space_group_symop|symmetry_equiv_pos|refln|diffrn_refln|exptl_crystal_face)_"
)
# The columns that name a row: the first of these that any match.
_NAMING = compiled(
    r"(atom_site_(?:aniso_|moment_)?label)"
    r"|(atom_site_(?:auth_(?:asym|seq)|label_(?:comp|atom|alt))_id)"
    r"|(geom_.*_label_\w)"
    r"|(.*_index_[hkl])"
    r"|(chem_comp_\w+_atom_id(?:_\d)?|atom_type_symbol)"
).fullmatch
_NAMING_ORDER = ("auth_asym_id", "label_comp_id", "auth_seq_id", "label_atom_id", "label_alt_id")
_ROW_NAMES = ("id", "site_id", "ordinal", "pdbx_ordinal", "num", "label", "code", "name")

Reading = Literal["any", "identifier", "symbol", "sequence", "file", "code"]


class Field(NamedTuple):
    """A tag: the `name` that is compared, the `title` in a path, and how its values are read."""

    name: str
    title: str
    essential: bool
    reading: Reading


def plain_name(tag: str) -> str:
    """`_cell.length_a` and `_CELL_LENGTH_A` as `cell_length_a`."""
    return tag[1:].casefold().replace(".", "_")


def name_of(tag: str) -> str:
    """The name that is compared, which an older tag shares with its replacement."""
    name = plain_name(tag)
    return _REPLACED.get(name, name)


def field_of(tag: str) -> Field:
    name = name_of(tag)
    return Field(name, tag[1:], _ESSENTIAL.fullmatch(name) is not None, _reading(name))


def holds_codes(name: str) -> bool:
    """Whether its values are symmetry codes, which point to the block's operators."""
    return "_site_symmetry" in name and _CODE.match(name) is not None


def _reading(name: str) -> Reading:
    if name.startswith(_SYMBOLS):
        return "symbol"
    if "one_letter_code" in name:
        return "sequence"
    if name.endswith(_FILES) or name == "method_expression":
        return "file"
    if holds_codes(name):
        return "code"
    return "any" if _IDENTIFYING.isdisjoint(name.split("_")) else "identifier"


def category_of(tags: Sequence[str]) -> str:
    """What a loop of these tags is called: what most of them say, so that one damaged tag does not rename it."""
    said = [category for tag in tags if (category := _category(tag[1:].lower())) is not None]
    if len(categories := set(said)) == 1:
        return said[0]
    if categories:
        return Counter(sorted(said)).most_common(1)[0][0]
    words = zip(*(tag[1:].lower().split("_")[:-1] for tag in tags), strict=False)
    return "_".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, words)) or "loop"


def _category(tag: str) -> str | None:
    if "." in tag:
        return tag.partition(".")[0]
    known = _CATEGORY.match(tag)
    return known[1] if known else None


def short_title(tag: str, category: str) -> str:
    """`_atom_site_fract_x` as `fract_x`, within the loop `atom_site`."""
    within = tag[1:].lower().startswith((f"{category}_", f"{category}."))
    return (tag[len(category) + 2 :] if within else "") or tag[1:]


def naming_columns(fields: Sequence[Field]) -> list[int]:
    """The columns by which a crystallographer would point to a row, whatever their order in the loop."""
    ranks = {index: match.lastindex or 0 for index, field in enumerate(fields) if (match := _NAMING(field.name))}
    if ranks:
        best = min(ranks.values())
        found = [index for index, rank in ranks.items() if rank == best]
        return sorted(found, key=lambda index: _naming_rank(fields[index].name))
    titles = [field.title.lower() for field in fields]
    return next(([titles.index(title)] for title in _ROW_NAMES if title in titles and len(fields) > 1), [])


def _naming_rank(name: str) -> tuple[int, str]:
    ending = name.removeprefix("atom_site_")
    if ending in _NAMING_ORDER:
        return _NAMING_ORDER.index(ending), name
    # A hydrogen bond runs from its donor through its hydrogen to its acceptor.
    return "dha".find(name[-1]) if name.startswith("geom_") else 0, name
