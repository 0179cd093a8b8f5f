"""Whether a translation takes the same arguments as its original, by the rules of `msgfmt --check-format`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from fidelity.syntax.patterns import compiled


@dataclass(slots=True)
class Argument:
    type: str
    shown: str


#: By name, or by position from 1.
Arguments = dict[str | int, Argument]
#: Gives the arguments that a string takes, or None if it is no valid format string.
Syntax = Callable[[str], Arguments | None]

_POSITION = r"(?:([1-9][0-9]{0,5}+)\$)?+"
_C = compiled(
    rf"%(?:{_POSITION}[-+ #0'I]*+(?:(\*){_POSITION}|[0-9]*+)(?:\.(?:(\*){_POSITION}|[0-9]*+))?+"
    r"(?:<PRI([diouxX])(\w{1,8}+)>|([hlLqjzZt]{0,2}+)([diouxXeEfFgGaAcCsSpnm%])))?+"
)
_C_TYPES = {letter: letters[0] for letters in ("di", "uoxX", "feEFgGaA", "cC", "sS", "p", "n") for letter in letters}
_C_SIZES = {"q": "ll", "L": "ll", "Z": "z"}
_PYTHON = compiled(
    r"%(?:(?:\(((?:[^()]++|\([^()]*+\))*+)\))?+[-+ #0]*+(\*|[0-9]*+)(?:\.(\*|[0-9]*+))?+[hlL]?+([diouxXeEfFgGcsra%]))?+"
)
_PYTHON_TYPES = {letter: letters[0] for letters in ("diouxX", "feEFgG", "c", "sra") for letter in letters}
_BRACE = compiled(r"\{\{|\{(?:([\w.\[\]]*+)(?:![rsa])?+(?::(?:[^{}]++|\{[\w.\[\]]*+\})*+)?+\})?+")
_PLAIN = compiled(r"(?P<named>%\(\w++\)[sdr])|(?P<brace>\{[a-z_][a-z0-9_]*+\})|(?<!\w)%[sd]\b")
_LONGEST_SHOWN = 40


def _c(string: str) -> Arguments | None:
    arguments: Arguments = {}
    numbered = set()
    for found in _C.finditer(string):
        position, width, width_position, precision, precision_position, macro, bits, size, letter = found.groups("")
        if not (macro or letter):
            return None
        taken = [(at, "d") for star, at in ((width, width_position), (precision, precision_position)) if star]
        if base := _C_TYPES.get(macro or letter):
            size = "l" if letter in ("C", "S") else "" if base == "f" and size == "l" else _C_SIZES.get(size, size)
            taken.append((position, bits + size + base))
        for at, type_ in taken:
            numbered.add(bool(at))
            if arguments.setdefault(int(at or len(arguments) + 1), Argument(type_, found[0])).type != type_:
                return None
    complete = all(position in arguments for position in range(1, len(arguments) + 1))
    return arguments if complete and len(numbered) < 2 else None


def _python(string: str) -> Arguments | None:
    arguments: Arguments = {}
    for found in _PYTHON.finditer(string):
        name, width, precision, letter = found.groups()
        if not letter:
            return None
        for _ in range((width == "*") + (precision == "*")):
            arguments[len(arguments) + 1] = Argument("d", found[0])
        if type_ := _PYTHON_TYPES.get(letter):
            key = len(arguments) + 1 if name is None else name
            if arguments.setdefault(key, Argument(type_, found[0])).type != type_:
                return None
    return arguments if len(set(map(type, arguments))) < 2 else None


def _brace(string: str) -> Arguments | None:
    arguments: Arguments = {}
    unnamed = 0
    for found in _BRACE.finditer(string):
        if found[0] == "{":
            return None
        if found[0] != "{{":
            arguments[found[1] or str(unnamed)] = Argument("", found[0])
            unnamed += not found[1]
    return arguments


_SYNTAXES: dict[str, Syntax] = {"c-format": _c, "python-format": _python, "python-brace-format": _brace}
_SYNTAXES |= {f"possible-{flag}": syntax for flag, syntax in _SYNTAXES.items()}


def syntaxes_of(flags: Collection[str], original: str) -> Sequence[Syntax]:
    """Those that the flags name. `%(name)s`, `{name}`, `%s` and `%d` are plain enough to need no flag."""
    if ("%" in original or "{" in original) and not any(flag.endswith("-format") for flag in flags):
        found = _PLAIN.search(original)
        return (_python if found["named"] else _brace if found["brace"] else _c,) if found else ()
    return [_SYNTAXES[flag] for flag in flags if flag in _SYNTAXES] if flags else ()


def mismatch(syntax: Syntax, original: str, translation: str, *, may_omit: bool) -> str | None:
    """What is wrong with the translation's placeholders. An original that is no format string asks for nothing."""
    if (wanted := syntax(original)) is None:
        return None
    if (found := syntax(translation)) is None:
        return "is not a valid format string"
    for key, argument in wanted.items():
        # Python's % refuses a tuple that is too long.
        if key not in found and (not may_omit or (syntax is _python and isinstance(key, int))):
            return f"lacks {_lost(wanted, found, argument)}"
    for key, argument in found.items():
        if key not in wanted:
            return f"has {argument.shown[:_LONGEST_SHOWN]}, which the original has not"
        if argument.type != wanted[key].type:
            return f"has {argument.shown[:_LONGEST_SHOWN]} where the original has {wanted[key].shown[:_LONGEST_SHOWN]}"
    return None


def _lost(wanted: Arguments, found: Arguments, last: Argument) -> str:
    """Where arguments go by position it is always the last that is missing, whichever placeholder was lost."""
    present = {argument.shown for argument in found.values()}
    return next((each for each in wanted.values() if each.shown not in present), last).shown[:_LONGEST_SHOWN]
