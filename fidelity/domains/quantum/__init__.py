"""OpenQASM 2 and 3: https://openqasm.com/language/index.html

Content: every statement, in order, and comments.
Ignored: layout, the old against the new form of declarations and measurements, braces around one statement,
needless parentheses, and the spelling of numbers. Includes are not followed, and nothing is evaluated.
"""

from __future__ import annotations

from fidelity.domains.quantum.program import read_qasm
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

_PATTERN = (
    r"\A(?:\s++|//.*+|/\*(?:[^*]++|\*(?!/))*+\*/)*+"
    r'(?:OPENQASM\s++[23][.0-9]*+\s*+;|include\s*+"(?:stdgates|qelib1)\.inc"\s*+;)'
)

DOMAIN = Domain(
    "quantum",
    [Format("openqasm", read_qasm, (".qasm", ".qasm2", ".qasm3"), pattern=_PATTERN)],
    aliases=("qasm", "openqasm"),
    summary="OpenQASM quantum programs",
    reconcile=reconcile_remarks,
)
