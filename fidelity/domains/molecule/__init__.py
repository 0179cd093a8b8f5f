"""Molfiles and SD files, V2000 and V3000, as BIOVIA's "CTfile Formats" defines them.

An outline is at https://en.wikipedia.org/wiki/Chemical_table_file

Content: each molecule's name, comment, atoms, bonds, Sgroups, other properties and data items.
Ignored: the numbers of atoms, bonds and Sgroups; the program's stamp; a data item's record number.
"""

from collections.abc import Sequence

from fidelity.domains.molecule.builder import WEDGE_IN_3D
from fidelity.domains.molecule.parity import without_stale_parities
from fidelity.domains.molecule.records import is_v3000, read_molecules
from fidelity.options import Options
from fidelity.tree import Domain, Format, Node, Side

_SUFFIXES = (".sdf", ".sd", ".mol", ".mdl")


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    old, new = seed.root, candidate.root
    equal = {node.digest for node in old.children} & {node.digest for node in new.children}
    parts = [
        {part.digest for node in root.children if node.digest not in equal for part in node.children}
        for root in (old, new)
    ]
    # One edited atom or bond is no renumbering.
    if len(parts[1] - parts[0]) < 2:
        return old, new, ()
    return *without_stale_parities(old, new, equal), ()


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
    reconcile=_reconcile,
)
