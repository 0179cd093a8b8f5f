"""LaTeX (https://latexref.xyz/) and BibTeX (https://ctan.org/pkg/bibtex), alone or together.

Content: the preamble, macros, headings, paragraphs, environments, maths, tabulars, comments, and entries with their
fields. Ignored: the white space that TeX passes over, the order of entries and fields, the case of their types and
names, and what delimits a value. No macro is expanded, and no input is followed.
"""

from __future__ import annotations

from fidelity.domains.latex.bibtex import read_bibtex
from fidelity.domains.latex.blocks import read_latex
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

# Each asks for its sign at the start, since a page about LaTeX may quote it anywhere.
_LATEX = r"\A(?:\s++|%.*+)*+\\(?:documentclass|usepackage|RequirePackage|begin|part|chapter|(?:sub)*+section)\*?+[\[{]"
_BIBTEX = r"\A(?:\s++|%.*+)*+@(?i:(?:string|preamble|comment)\s*+\{|[a-z]++\s*+\{\s*+[^\s,{}]++\s*+,\s*+[\w-]++\s*+=)"

DOMAIN = Domain(
    "latex",
    [
        Format("latex", read_latex, (".tex", ".ltx", ".latex"), pattern=_LATEX),
        Format("bibtex", read_bibtex, (".bib", ".bibtex"), pattern=_BIBTEX),
    ],
    aliases=("tex", "bibtex", "bib"),
    summary="LaTeX and BibTeX",
    reconcile=reconcile_remarks,
)
