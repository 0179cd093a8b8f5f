"""OpenType feature files: https://adobe-type-tools.github.io/afdko/OpenTypeFeatureFileSpecification.html

Content: language systems, glyph classes, anchors, lookups, features and tables with their statements; and comments.
Ignored: layout, the spelling of keywords, glyph names and numbers, defaults written out, and order where a compiler
ignores it. Includes are not followed, and classes are not expanded.
"""

from __future__ import annotations

from fidelity.domains.fonteng.blocks import read_features
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

_PATTERN = (
    r"\A(?:\s++|#.*+|include\s*+\([^)\n]*+\)\s*+;?+)*+"
    r"(?:languagesystem[ \t]++\w{1,4}+[ \t]++\w{1,4}+[ \t]*+;|@[\w.-]++\s*+=\s*+\[[\w\s.@\\-]*+(?:\]\s*+;|#|\Z)"
    r"|(?:feature\s++\w{4}|lookup\s++[\w.]++)(?:\s++useExtension)?+\s*+\{(?:\s++|#.*+)*+"
    r"(?:@|(?:sub|substitute|pos|position|ignore|lookup|lookupflag|script|feature|featureNames)\s)"
    r"|table\s++(?:head|hhea|vhea|name|OS/2|GDEF|BASE|STAT)\s*+\{[^{}]*+\}\s*+[\w/]{4}\s*+;"
    r"|markClass\s[^<;]++<anchor\s|anchorDef\s++-?[0-9])"
)

DOMAIN = Domain(
    "fonteng",
    [Format("fea", read_features, (".fea",), pattern=_PATTERN)],
    aliases=("fea", "opentype"),
    summary="OpenType feature files",
    reconcile=reconcile_remarks,
)
