"""SPICE netlists, as ngspice, LTspice, PSpice and HSPICE write them: https://ngspice.sourceforge.io/docs.html

Content: the title, elements, subcircuits, models, parameters, directives, control scripts and comments.
Ignored: case, layout, continuations, the order of elements and definitions, and the spelling of numbers.
Includes are not followed, no expression is evaluated, and no command is run.
"""

from __future__ import annotations

import re

from fidelity.domains.circuit.netlist import read_spice
from fidelity.domains.circuit.order import mark_positions
from fidelity.syntax.reconciling import in_turn, per_file
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.syntax.sniffing import HEAD
from fidelity.tree import Domain, Format, Source

_SUFFIXES = (".cir", ".sp", ".spi", ".spice", ".ckt", ".net", ".ngspice")
# One directive alone might be quoted in any text, so an element must be next to it, or a model must have its type.
_ELEMENT = r"[ \t]*+[a-z]\w*+(?:[ \t]++[\w+!#$-]++){2}[ \t]++\S.*+\n"
_DIRECTIVE = (
    r"[ \t]*+\.(?:subckt|tran|ac|dc|model|op|ends?|control|backanno|param|lib|include|options?|if|step|print)\s"
)
_PATTERN = (
    rf"(?i:\A(?![#<{{])(?:(?!```|~~~).*+\n)*?(?:{_ELEMENT}(?:[*+].*+\n|[ \t]*+\n){{0,40}}+{_DIRECTIVE}"
    r"|\.subckt[ \t]++\w++[ \t]++\w|\.model[ \t]++\S++[ \t]++(?:[np]mos|npn|pnp|d)\b))"
)
# Other languages use these too, so they say nothing until the domain is known.
_INCLUDED = (".inc", ".lib", ".mod", ".sub")


def _is_netlist(source: Source) -> bool:
    """An included file may hold nothing but elements or parameters, which the pattern does not accept."""
    return (source.name or "").lower().endswith(_INCLUDED) or re.match(_PATTERN, source.text[:HEAD]) is not None


DOMAIN = Domain(
    "circuit",
    [Format("spice", read_spice, _SUFFIXES, pattern=_PATTERN, sniff=_is_netlist)],
    aliases=("spice", "netlist", "ngspice", "ltspice", "pspice", "hspice"),
    summary="SPICE netlists",
    reconcile=in_turn(per_file(mark_positions), reconcile_remarks),
)
