"""Molfiles and SD files, V2000 and V3000, as BIOVIA's "CTfile Formats" defines them.

https://discover.3ds.com/ctfile-documentation-request-form

Content: each molecule's name, comment, atoms, bonds, Sgroups, other properties and data items.
Ignored: the numbers of atoms, bonds and Sgroups; the program's stamp; a data item's record number.
"""

from fidelity.domains.molecule.parity import reconcile
from fidelity.domains.molecule.records import is_v3000, read_molecules
from fidelity.domains.molecule.table import WEDGE_IN_3D
from fidelity.tree import Domain, Format

_SUFFIXES = (".sdf", ".sd", ".mol", ".mdl")

DOMAIN = Domain(
    "molecule",
    [
        Format(
            "v2000",
            read_molecules,
            _SUFFIXES,
            pattern=r"\A(?:.*+\n){1,4}[ \d]{6,36}V2000 *$",
            sniff=lambda source: not is_v3000(source),
        ),
        Format(
            "v3000",
            read_molecules,
            _SUFFIXES,
            pattern=r"\A(?:.*+\n){1,4}[ \d]{6,36}V3000 *$",
            sniff=is_v3000,
            # In space the coordinates give the configuration, and a converter draws wedges as it likes.
            presentation=(WEDGE_IN_3D.name,),
        ),
    ],
    aliases=("sdf", "mol", "molfile"),
    summary="molfiles and SD files, V2000 and V3000",
    files="pooled",
    reconcile=reconcile,
)
