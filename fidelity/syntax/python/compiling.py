"""Whether code compiles. Tree-sitter accepts much that Python does not, so Python is asked.

What it is given is a skeleton, which is never run. The strings are empty, syntax newer than 3.11
is written the old way, and whatever would draw a warning is defused, because warnings cannot be
silenced for one thread alone.
"""

from __future__ import annotations

import re
from ast import PyCF_ALLOW_TOP_LEVEL_AWAIT
from collections.abc import Iterable
from typing import Literal, NamedTuple

from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set

#: A cell is the top level of IPython, where `await` may stand.
Scope = Literal["module", "cell", "class", "def", "async def"]


class Context(NamedTuple):
    """What surrounds a line, as far as that decides its meaning or whether it compiles."""

    scope: Scope = "module"
    in_loop: bool = False
    in_match: bool = False


#: The first words of the lines that open a block.
OPENERS = word_set("def class if elif else for while with try except finally match case")

#: What must stand before and after a line, by its first word, to make a whole statement of it.
_COMPLETIONS = {
    "elif": ("if _:_\n", ""),
    "else": ("if _:_\n", ""),
    "try": ("", "\nfinally:_"),
    "except": ("try:_\n", ""),
    "finally": ("try:_\n", ""),
    "match": ("", "\n case _:_"),
    "case": ("match _:\n ", ""),
    "@": ("", "\ndef _():_"),
}

_SCOPES = {"module": "if _:", "cell": "if _:", "class": "class _:", "def": "def _():", "async def": "async def _():"}
_DIGITS = r"\d(?:_?\d)*+"
_NUMBER = rf"(?<!\w)(?>0[xX][\da-fA-F_]*|0[oObB][\d_]*|{_DIGITS}(?:\.(?:{_DIGITS})?)?(?:[eE][-+]?{_DIGITS})?[jJ]?)"
# `1if x`, `x is 1`, `(1, 2)(3)` and `assert (x, "why")` compile, but with a warning.
_CRAMPED_NUMBER = compiled(rf"(?=\d){_NUMBER}(?=and|else|for|i[fns]|not|or)")
_SUSPECT = compiled(
    rf"""(?=[])}}"'.\dNTF_ia])(?:"""
    r"""(?P<is>\bis\b(?:\s++not\b)?)|(?P<assert>\bassert\b(?=\s*+\())"""
    rf"""|(?P<callee>[])}}"']|\.\.\.|\b(?:None|True|False|__debug__)|{_NUMBER})(?=\s*+[(\[]))"""
)
_DEFUSED = {"is": "==", "assert": "assert _ and ", "callee": "{} ._"}
_GENERIC = compiled(r"(?:\b(?:def|class)|(?:^|[;:]\s*+)type)\s++(?!(?:and|or|if|in|is|else|for)\b)\w++\s*+(?=\[)")
_EMPTIED_STRING = compiled(r"""(["']) *+\1""")
_ALIAS = compiled(r"(?:^|(?<=[;:])\s*+)type\s++(?=\w++\s*+=)")
_BRACKET = compiled(r"[][]")
_STARS = compiled(r"(?:^|(?<=[,=]))\s*+\*\*?")
_DEPENDS_ON_CONTEXT = compiled(r"return|yield|await|async|break|continue|import|:=")
_DECLARATION = compiled(r"\bnonlocal\b")


def completed(code: str, word: str) -> tuple[str, int]:
    """A line as a whole statement, and the offset at which the line begins in that."""
    before, after = _COMPLETIONS.get(word, ("", ""))
    body = "_" if word in OPENERS and word != "match" and code.rstrip().endswith(":") else ""
    return f"{before}{code}{body}{after}\n", len(before)


def line_fault(code: str, word: str, context: Context) -> str | None:
    """Why a logical line does not compile where it stands, if it does not."""
    if word == "from" and code.split(None, 2)[1:2] == ["__future__"]:
        return _fault(_skeleton(code)[0])
    code, type_parameters = _skeleton(code)
    if "nonlocal" in code and context.scope not in ("module", "cell"):
        code = _DECLARATION.sub("global", code)  # whether its names are bound takes the whole function
    if word == "finally":
        code, word = code.replace("finally", "else", 1), "else"
    lines = completed(code, word)[0]
    if _DEPENDS_ON_CONTEXT.search(code):
        surroundings = f"{_SCOPES[context.scope]}\n {'while' if context.in_loop else 'if'} _:"
        lines = surroundings + f"\n{lines}".replace("\n", "\n  ")
    return _fault(f"{lines}\n{type_parameters}", context.scope)


def expression_fault(code: str) -> str | None:
    """Why the expression in an f-string's field does not compile."""
    if not code.strip():
        return "a field of an f-string is empty"
    return _fault(f"async def _():({_skeleton(code)[0]})")


def block_fault(lines: Iterable[tuple[str, str]], scope: Scope) -> tuple[int, str] | None:
    """The index of the line, and the reason, where a statement fails although each line compiles.

    Each line is given as its indentation and its code.
    """
    pieces = []
    indexes = []
    for index, (indent, code) in enumerate(lines):
        if code.startswith("finally") and code[7:].lstrip().startswith(":"):
            # Python copies such a body for each way out, which is exponential if they nest.
            pieces.append(f"{indent}finally:_")
            indexes.append(index)
            code = code.replace("finally", "if _", 1)
        pieces.append(indent + _skeleton(code)[0])
        indexes.append(index)
    error = _compile("\n".join(pieces), scope)
    return error and (indexes[min(max(error[0], 1), len(indexes)) - 1], error[1])


def _skeleton(code: str) -> tuple[str, str]:
    """The line as any Python 3.11 or later takes it in silence, and its type parameters as a function's."""
    type_parameters = ""
    if "[" in code and (generic := _GENERIC.search(code)):
        depth = 0
        for bracket in _BRACKET.finditer(code, generic.end()):
            depth += 1 if bracket[0] == "[" else -1
            if not depth:
                inside = _STARS.sub("", code[generic.end() + 1 : bracket.start()])
                type_parameters = f"def _(*,{_defused(inside)}):_"
                code = f"{code[: generic.end()]} {code[bracket.end() :]}"
                break
    if code.startswith("case"):  # the keys of a mapping pattern must differ
        code = _EMPTIED_STRING.sub(lambda string: f"'{string.start()}'", code)
    if "type" in code:
        code = _ALIAS.sub("", code)
    return _defused(code), type_parameters


def _defused(code: str) -> str:
    spaced = _CRAMPED_NUMBER.sub(lambda number: f"{number[0]} ", code)
    return _SUSPECT.sub(lambda suspect: _DEFUSED[suspect.lastgroup or ""].format(suspect[0]), spaced)


def _fault(skeleton: str, scope: Scope = "module") -> str | None:
    error = _compile(skeleton, scope)
    # The lines of a skeleton are not the file's.
    return error and re.sub(r" (?:on|at) line \d+", "", error[1])


def _compile(skeleton: str, scope: Scope) -> tuple[int, str] | None:
    flags = PyCF_ALLOW_TOP_LEVEL_AWAIT if scope == "cell" else 0
    try:
        compile(skeleton, "<skeleton>", "exec", flags, dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return error.lineno or 1, error.msg
    except ValueError as error:
        return 1, str(error)
    except (RecursionError, MemoryError):
        return 1, "it is nested too deeply"
    return None
