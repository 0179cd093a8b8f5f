"""Crystal structures: CIF 1.1, CIF 2.0 and mmCIF.

Content is every data block, save frame, tag, value and comment. Ignored are the order of all of
them, the case of tags, quoting, and the spelling of numbers and symmetry operators.

https://www.iucr.org/resources/cif/spec/version1.1 and https://www.iucr.org/resources/cif/cif2
"""

from fidelity.domains.crystal.common_terms import reconcile
from fidelity.domains.crystal.reader import read
from fidelity.tree import Domain, Format

# The version line, or a block's header with a tag or a loop as the next word.
_PATTERN = r"\A#\\#CIF_|^[ \t]*+(?i:data_)\S*+(?:\s++#.*+)*+\s++(?:_\w|(?i:loop_\s|save_\S))"

DOMAIN = Domain(
    "crystal",
    [Format("cif", read, (".cif", ".cif2", ".mcif", ".mmcif"), pattern=_PATTERN)],
    aliases=("cif", "mmcif"),
    summary="crystal structures in CIF 1.1, CIF 2.0 and mmCIF",
    reconcile=reconcile,
)
