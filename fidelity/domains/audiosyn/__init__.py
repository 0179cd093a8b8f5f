"""Csound: https://csound.com/docs/manual/index.html

Content: the options, the orchestra's header, instruments and opcodes, the score, any other section, and comments.
Ignored: layout, the spelling of numbers, the order of numbered instruments, and whether a score field is carried
or written out. Macros are not expanded, includes are not followed, and nothing is run.
"""

from __future__ import annotations

from fidelity.domains.audiosyn.files import read_csd, read_orc, read_sco
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

_CSD = r"\A(?:(?!```|~~~).*+\n)*?[ \t]*+<CsoundSynthesi[sz]er>"
_ORC = (
    r"\A(?:(?!```|~~~|[ \t]*+<).*+\n)*?[ \t]*+(?:instr|opcode)[ \t]++[\w, \t+\[\]]++(?:;.*+)?+\n"
    r"(?:(?![ \t]*+(?:instr|opcode)\b).*+\n)*?[ \t]*+end(?:in|op)\b"
)
_SCO = (
    r'\A(?:[ \t]*+(?:;.*+|[ft][ \t]*+[0-9][-+.0-9 \t]*+(?:[;"].*+)?+)?+\n)*+'
    r"(?:[ \t]*+i[ \t]*+[0-9]++(?:[ \t]++[-+.0-9]++){2}.*+\n(?:[ \t]*+(?:;.*+)?+\n)*+){2}"
)

DOMAIN = Domain(
    "audiosyn",
    [
        Format("csd", read_csd, (".csd",), pattern=_CSD),
        Format("orc", read_orc, (".orc", ".udo"), pattern=_ORC),
        Format("sco", read_sco, (".sco",), pattern=_SCO),
    ],
    aliases=("csound", "csd"),
    summary="Csound orchestras and scores",
    reconcile=reconcile_remarks,
)
