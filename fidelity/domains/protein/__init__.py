"""Structures in the PDB format: https://www.wwpdb.org/documentation/file-format-content/format33/v3.3.html

Content: models, chains, residues and atoms; bonds; sequences, secondary structure and every other header record.
Ignored: serial numbers of atoms, trailing blanks, where continued text breaks, and the order of header records,
chains and a residue's atoms. Other serial numbers and `MASTER` are checked.
"""

from __future__ import annotations

from fidelity.domains.protein.bonds import link_bonds
from fidelity.domains.protein.entry import read_pdb
from fidelity.syntax.reconciling import per_file
from fidelity.tree import Domain, Format

# The archive's `.ent` files are known by this too, since XML's entity files have the same suffix.
_PATTERN = (
    r"\A(?:HEADER {4}.{40}\d\d-[A-Z]{3}-\d\d|(?:[A-Z]{3}(?>[A-Z\d ]{3}.*|[A-Z\d ]*)\n)*?"
    r"(?:(?:ATOM  |HETATM).{24}(?:[ \d-]{4}\.\d{3}){3}|CRYST1(?:[ \d]{5}\.\d{3}){3}|REMARK   2 RESOLUTION))"
)

DOMAIN = Domain(
    "protein",
    [Format("pdb", read_pdb, (".pdb", ".pdb1"), pattern=_PATTERN)],
    aliases=("pdb",),
    summary="structures of proteins and other large molecules",
    reconcile=per_file(link_bonds),
)
