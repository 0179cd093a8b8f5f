"""Message catalogues of gettext: PO files and POT templates.

Content is each message with its context, translations, flags, references, comments and previous
ids; obsolete messages; and the header's fields. Ignored are the order of messages, flags, references
and fields, the wrapping of strings and comments, and the spelling of escapes.
https://www.gnu.org/software/gettext/manual/html_node/PO-Files.html
"""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.translation.catalogue import read_catalogue
from fidelity.domains.translation.header import with_one_charset
from fidelity.options import Options
from fidelity.tree import Domain, Format, Node, Side


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    return seed.root, with_one_charset(seed.root, candidate.root), ()


# Nothing but comments may come before the first message.
_PATTERN = r'\A(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+msg(?:id|ctxt)[ \t]*+"'

DOMAIN = Domain(
    "translation",
    [Format("po", read_catalogue, (".po", ".pot"), pattern=_PATTERN)],
    aliases=("po", "pot", "gettext"),
    summary="gettext message catalogues: PO and POT",
    reconcile=_reconcile,
)
