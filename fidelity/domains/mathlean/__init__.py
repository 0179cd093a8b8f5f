"""Lean 4: https://lean-lang.org/doc/reference/latest/

Content: declarations with their doc comments, attributes, binders, statements and bodies; all other commands; comments.
Ignored: spacing and wrapping that leave the blocks as they are, and ASCII spellings of symbols. Nothing is elaborated.
"""

from __future__ import annotations

from fidelity.domains.mathlean.files import read_lean
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

_PATTERN = (
    r"\A(?:\s++|--.*+)*+(?:/-[-!]?+\s|module(?:\s++|--.*+)++(?:prelude$|(?:public|meta) (?:meta )?+import ))"
    r"|\A(?:\s++|--.*+|/-(?:[^-]++|-(?!/))*+-/|(?:module|prelude)$|@\[[^]\n]*+\]"
    r"|(?:(?:public|meta) )*+import (?:all )?+(?!(?:Mathlib|Batteries|Lean|Std|Init|Aesop)\b)[A-Z][\w.]*+$"
    r"|(?:(?:public|noncomputable) )?+section\b.*+|(?:namespace|open|universe|set_option) [\w.' ]++$"
    r"|variable [({\[].*+(?:\n .*+)*+|#(?:check|eval|print) .*+)*+"
    r"(?:(?:(?:public|meta) )*+import (?:all )?+(?:Mathlib|Batteries|Lean|Std|Init|Aesop)(?:\.[\w.]++)?+$"
    r"|(?:(?:private|protected|noncomputable) )*+"
    r"(?:(?:theorem|lemma|def|abbrev) [\w.'?!]++|example)\s++[({\[:](?:[^:\n]++|:(?![=\n])|\n(?= ))*+(?::=|\n \s*+\|)"
    r"|(?:inductive|structure) [\w.]++ (?:[^w\n]++|w(?!here$))*+where$)"
)

DOMAIN = Domain(
    "mathlean",
    [Format("lean", read_lean, (".lean",), pattern=_PATTERN)],
    aliases=("lean", "lean4"),
    summary="Lean 4 definitions and proofs",
    reconcile=reconcile_remarks,
)
