"""Scripts: Fountain (https://fountain.io/syntax), indented plain text, and plays with `NAME:` before each speech.

Content is every word, with the element that it stands in and, in a speech, the character who says it. Notes and the
boneyard are remarks. Ignored are wrapping, the width of indents and gaps, and the case of headings and transitions.
"""

import re

from fidelity.domains.screenplay.conversion import reconcile
from fidelity.domains.screenplay.fountain import read_fountain
from fidelity.domains.screenplay.indented import read_indented
from fidelity.domains.screenplay.play import read_play
from fidelity.syntax.patterns import compiled
from fidelity.tree import Domain, Format, Source

_SCENE = r"^[ \t]*+(?:\d++[A-Z]?[ \t]++)?(?:INT|EXT)\.(?:/(?:INT|EXT)\.)? ++[A-Z0-9][^a-z\n]*+\n[ \t]*+$"
_CAST = r"^ *+# CHARACTERS:?[ \t]*+\n\s*+[-*] |^ *+# DIALOGUE:?[ \t]*+\n\s*+(?:\(|[A-Z][A-Z .']++[:(])"
_INDENTED_CUE = compiled(r"\n(?:\t| {2})[ \t]*+[^\W\d_a-z][^a-z\n(]*+(?:\(.*+)?\n(?:[ \t]*+\n)?[ \t]++\S")
_FLUSH_CUE = compiled(r"\n\n@?[^\W\d_a-z][^a-z\n(:]*+(?:\([^:\n]*+)?\n\S")
_LABELLED_SPEECH = compiled(r"\n[^\W\d_a-z][^a-z\n(:]*+(?:\([^()\n]*+\))?: ++\S")
_TITLE_PAGE = compiled(r"(?i)\s*+(?:title|credit|authors?):")
_SAMPLE = 20_000


def _layout(source: Source) -> str:
    if (key := f"layout {source.index}") not in source.shared:
        source.shared[key] = _commonest_layout("\n\n" + source.text[:_SAMPLE])
    return str(source.shared[key])


def _commonest_layout(head: str) -> str:
    """The layout that most speeches have."""
    if ("# CHARACTERS" in head or "# DIALOGUE" in head) and re.search(_CAST, head, re.MULTILINE):
        return "play"
    signs = {"fountain": _FLUSH_CUE, "indented": _INDENTED_CUE, "play": _LABELLED_SPEECH}
    counts = {name: len(sign.findall(head)) for name, sign in signs.items()}
    # Captions such as `SUPER: 1984` look like the speeches of a play.
    if counts["play"] < 2 or re.search(_SCENE, head, re.MULTILINE):
        counts["play"] = 0
    if _TITLE_PAGE.match(head):
        counts["fountain"] += counts["indented"]
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


DOMAIN = Domain(
    "screenplay",
    [
        Format(
            "fountain",
            read_fountain,
            (".fountain", ".spmd"),
            pattern=_SCENE,
            sniff=lambda source: _layout(source) == "fountain",
        ),
        Format(
            "indented", read_indented, (".txt",), pattern=_SCENE, sniff=lambda source: _layout(source) == "indented"
        ),
        Format("play", read_play, (".txt",), pattern=_CAST, sniff=lambda source: _layout(source) == "play"),
    ],
    aliases=("fountain",),
    summary="screenplays in Fountain or indented text, and stage plays",
    reconcile=reconcile,
)
