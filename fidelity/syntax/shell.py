"""Shell commands, as a Dockerfile or a recipe holds them.

A script is its commands and the operators between them. A command keeps its words with their
quoting, and white space counts only inside quotes. Nothing is expanded.

The host language prepares the text without changing its length, so that offsets hold: it puts
`GONE` for what it removes before the shell runs, and hides with `masked` what it expands itself.

https://pubs.opengroup.org/onlinepubs/9799919799/utilities/V3_chap02.html
"""

from __future__ import annotations

import re
import string

from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.tokens import skip
from fidelity.tree import Kind, Node, Text, Value, Verbatim

COMMAND = Kind("command", "essential")
OPERATOR = Kind("operator", "essential")
COMMENT = Kind("comment", "remark")

#: Stands for a character that is not there. A source's text has no carriage return, nor any surrogate.
GONE = "\r"
# A character that a table lacks costs `translate` an exception.
_UNCHANGED = {code: code for code in range(128)}
_MASK = _UNCHANGED | {ord(sign): 0xD800 + ord(sign) for sign in string.punctuation + " \t\n"}
_UNMASK = _UNCHANGED | {hidden: sign for sign, hidden in _MASK.items()}

_DOUBLE_QUOTED = r"""(?:[^"\\$`]++|\\.|\$\{[^{}]*+\}|\$(?!\()|\$\([\w.-]*+\)|`[^`]*+`)*+"""
# Within these, white space is kept. A comment in backticks ends with them.
_LITERAL = (
    rf"""\\[^\n]|'[^']*+'|"{_DOUBLE_QUOTED}"|\$\{{[^{{}}'"]*+\}}|\$<"""
    r"|\$'(?:[^'\\]++|\\.)*+'|`[ \t]*+#[^`]*+`"
)
_GAP = r"(?:[ \t\r]++|\\\n)*+"
# Code up to an operator, a comment, a parenthesis, or a quote that is open or holds a command.
_CODE = compiled(rf"""(?:[^'"`\\$&|;()#\n]++|{_LITERAL}|\\\n?|\$\([\w.-]*+\)|[$`]|(?<=[<>])[&|]|&(?=>))*+""", re.S)
_IN_QUOTES = compiled(_DOUBLE_QUOTED, re.S)
# `a>b` is `a >b`, but `2>b` is not `2 >b`. A single blank is passed over.
_SPACING = compiled(
    rf"""(?=[\\'"$`<>\t]| [ \t\\])"""
    rf"""(?:({_LITERAL})|([<>])[ \t]{_GAP}(?![<>&|(-])|[ \t]{_GAP}|\\\n|(?<=[A-Za-z'"])(?=[<>].))""",
    re.S,
)
_NEEDS_CARE = compiled(r"""['"`\\<>{]""")
_CONTINUATION = compiled(r"(\\.)|\\\n")
_BLANKS = compiled(r"  ++")
_LINE = compiled(r".*+")
_SKIPPED = compiled(_GAP)
_OPERATOR = compiled(rf"(&\r*+&|\|\r*+[|&]|;;&?|;&|[;&|\n]){_GAP}")
_PROGRAM = compiled(r"[^ =]*+(?: [a-z][a-z-]*+(?= |$))?")
_UNFINISHED = ("&&", "||", "|")
_LIKELY_END = compiled(r"&&|\|\||(?<!\\);")
#: Each costs a pass over the rest of the script.
_MOST_MENDED = 4


def masked(text: str) -> str:
    """The text with its signs and blanks hidden, so that it reads as part of one word."""
    return text.translate(_MASK)


def unmasked(text: str) -> str:
    text = text.replace(GONE, "")
    return text if text.isascii() else text.translate(_UNMASK)


def read_script(text: str, offset: int) -> tuple[list[Node], str | None]:
    """The nodes of a script that stands at `offset` in its file, and what is wrong with it, if anything."""
    nodes: list[Node] = []
    fault, mended = None, 0
    at, size = skip(_SKIPPED, text, 0), len(text)
    while at < size:
        first = text[at]
        if first == "#":
            end = skip(_LINE, text, at)
            nodes.append(Text(COMMENT, unmasked(text[at + 1 : end]), offset + at, offset + end))
            at = end
        elif first in "&|;\n" and (operator := _OPERATOR.match(text, at)):
            sign = operator[1].replace(GONE, "").replace("\n", ";")
            at = operator.end()
            if sign != ";" or at < size:
                nodes.append(Value(OPERATOR, sign, offset + operator.start(), offset + operator.end(1), None, sign))
            if at == size and sign in _UNFINISHED:
                fault = f"no command follows {sign}"
        else:
            words, end, unclosed = _command(text, at)
            if unclosed:
                fault = unclosed
                # What is open takes the rest of the script, unless the command is ended where it seems to end.
                if (mended := mended + 1) <= _MOST_MENDED and (stop := _LIKELY_END.search(text, at)):
                    words, end = unmasked(text[at : stop.start()]).rstrip(), stop.start()
            last = at + len(text[at:end].replace("\\\n", "  ").rstrip(" \t\r"))
            title = words[: skip(_PROGRAM, words, 0)]
            nodes.append(Verbatim(COMMAND, words, offset + at, offset + last, title=title))
            at = end
    return nodes, fault


def _command(text: str, at: int) -> tuple[str, int, str | None]:
    """The words of the command that starts here, its end, and its fault."""
    end = skip(_CODE, text, at)
    if end == len(text) or text[end] in "&|;\n":
        return unmasked(_folded(text[at:end])[0]), end, None
    pieces: list[str] = []
    # The quotes and parentheses that are open. A subshell's are not among them, so that its commands are split.
    closers: list[str] = []
    in_word = quoted = False
    while True:
        piece, blank = (_joined(text[at:end]), "") if quoted else _folded(text[at:end])
        sign = text[end : end + 1]
        in_word = not blank and (in_word or bool(piece))
        pieces.append(piece)
        if not sign or (not closers and (sign in "&|;\n" or (sign == "#" and not in_word))):
            fault = f"a {'quote' if quoted else 'parenthesis'} is not closed" if closers else None
            return unmasked("".join(pieces)), end, fault
        at = end + 1
        if quoted:
            if sign == '"':
                closers.pop()
            elif sign == "$":
                closers.append(")")
                sign, at = "$(", end + 2
        elif sign == "'" or (sign == "#" and not in_word):
            # No rule for white space holds in the rest.
            pieces += blank, text[end:].rstrip(" \t\r")
            return unmasked("".join(pieces)), len(text), "a quote is not closed" if sign == "'" else None
        elif sign == ")":
            del closers[-1:]
        elif operator := _OPERATOR.match(text, end):
            sign, at = f" {operator[1]} ", operator.end()
        else:
            if sign == '"' or (sign == "(" and (closers or piece.endswith(("$", "<", ">", "=")))):
                closers.append(sign.replace("(", ")"))
            pieces.append(blank)
        # `( (` is not `((`.
        if sign.endswith("(") and not text.startswith("(", after := skip(_SKIPPED, text, at)):
            at = after
        pieces.append(sign)
        in_word = not sign.endswith(("(", " "))
        quoted = closers[-1:] == ['"']
        end = skip(_IN_QUOTES if quoted else _CODE, text, at)


def _folded(code: str) -> tuple[str, str]:
    """The code with one blank between words and before a redirection, and apart from it the blank at its end."""
    code = code.replace(GONE, "")
    if "\t" in code or "  " in code or ">" in code or "<" in code or "\\" in code:
        if _NEEDS_CARE.search(code):
            code = _SPACING.sub(_spacing, code)
            # An escaped blank is part of its word.
            if code.endswith("\\ ") and (len(code) - 1 - len(code[:-1].rstrip("\\"))) % 2:
                return code, ""
        else:
            code = _BLANKS.sub(" ", code.replace("\t", " "))
    return (code[:-1], " ") if code.endswith(" ") else (code, "")


def _spacing(match: Match) -> str:
    if literal := match[1]:
        return _joined(literal) if literal[0] == '"' else literal
    return match[2] or ("" if match[0] == "\\\n" else " ")


def _joined(quoted: str) -> str:
    """Text in double quotes, without its continuations."""
    return _CONTINUATION.sub(r"\1", quoted) if "\\\n" in quoted else quoted
