"""Python modules and packages.

Content is the statements and their nesting, with docstrings and comments. Ignored is what a
formatter alters: layout, quotes, the spelling of literals, and the parentheses and commas that
mean nothing. https://docs.python.org/3/reference/
"""

from fidelity.syntax.python import read_python
from fidelity.tree import Domain, Format

_PATTERN = (
    r"\A#!.{0,60}\bpython"
    r"|^from [\w.]++ import (?:[(*]|\w++(?:,| as |[ \t]*+(?:#|$)))"
    r"|^import [a-z_]\w*+(?:[\w.]*+ as \w++|(?:, [\w.]++)*+)$"
    r"|^(?:async )?def \w++[(\[](?:$|.{0,300}(?:[:,]$|: (?:return\b|pass$|\.\.\.$| #)))"
    r"|^class \w++(?:[(\[].{0,300}[)\]])?:$"
)
# A fenced example does not make its page a program, nor a here-document its shell script.
_UNFENCED = rf"\A(?!#!.{{0,60}}\b(?:ba|da|k|z)?sh\b)(?!(?s:.*?)^(?:```|~~~))(?s:.*?)(?:{_PATTERN})"

DOMAIN = Domain(
    "python",
    [Format("python", read_python, (".py", ".pyi", ".pyw"), pattern=_UNFENCED)],
    aliases=("py",),
    summary="Python modules and packages",
    files="named",
)
