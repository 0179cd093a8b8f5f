"""Which format a text is in, when its name does not say. Damaged JSON must never pass as sound YAML."""

from __future__ import annotations

import re
from itertools import islice

from fidelity.syntax.json import end_of_value
from fidelity.syntax.patterns import compiled
from fidelity.syntax.sniffing import HEAD, holds
from fidelity.tree import Source

#: The ends of the names of files whose readers allow comments.
JSONC_NAMES = (
    ".jsonc",
    ".code-workspace",
    "tsconfig.json",
    "tsconfig.base.json",
    "tsconfig.app.json",
    "tsconfig.node.json",
    "jsconfig.json",
    "devcontainer.json",
    ".eslintrc.json",
    ".vscode/settings.json",
    ".vscode/launch.json",
    ".vscode/tasks.json",
)

_SLASHES = r"(?:\s++|//.*+|/\*(?s:.*?)\*/)*+"
_HASHES = r"(?:[ \t]*+(?:#.*+)?+\n)*+"
_TOML_KEY = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')(?:[ \t]*+\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+'))*+"""
_TOML_HEADER = rf"[ \t]*+\[\[?+[ \t]*+{_TOML_KEY}[ \t]*+\]\]?+[ \t]*+(?:#.*+)?+\n"
_YAML_KEY = r"""(?:[\w$./-]++|"[^"\n]*+"|'[^'\n]*+'):"""
_TOML_VALUE = r"""["'\[{]|(?:true|false|inf|nan|[-+]?\d[\w.:+ -]*+)[ \t]*+(?:[#,]|$)"""

# The patterns by which a text is known for this domain at all.
JSON = (
    rf"""\A{_SLASHES}(?:(?:\[{_SLASHES})*+\{{{_SLASHES}(?:"[^"\n]*+"\s*+:|\}}\s*+,)"""
    rf"""|(?:\[{_SLASHES})++(?:"[^"\n]*+"|-?[\d.]++)\s*+,)"""
)
# A header, and no value that only an INI file would have.
TOML = (
    rf"\A(?={_HASHES}(?:{_TOML_HEADER}{_HASHES})*+[ \t]*+{_TOML_KEY}[ \t]*+=)(?=(?:.*+\n)*?{_TOML_HEADER})"
    rf"(?!(?:.*+\n)*?(?:;|[\w.-]++[ \t]*+=[ \t]*+(?!{_TOML_VALUE})).*+\n)"
)
# Every line is YAML, unlike in a text with front matter. Capitalised keys must nest, unlike speakers or headers.
YAML = (
    rf"\A(?={_HASHES}(?:%YAML.*+\n)?+(?:---[ \t]*+\n{_HASHES})?+(?:- )?+"
    rf"(?:(?![A-Z]){_YAML_KEY}\s|(?=[A-Z])(?:.*+\n)*?{_YAML_KEY}\n[ ]++{_YAML_KEY}\s))"
    rf"(?!---\n(?:(?!---\n).*+\n)*+---\n(?!{_HASHES}{_YAML_KEY}\s))"
    rf"(?:(?:[ #%\]}}].*+|(?:---|\.\.\.|[-?:]|{_YAML_KEY})(?:[ \t].*+)?+)?+\n){{2,}}+(?:.*+\n?)\Z"
)

# The first line that shows a format decides, so that chatter before the data does not.
_TELLING_LINE = compiled(
    rf"""^[ \t]*+(?:(?P<toml>{_TOML_KEY}[ \t]*+=|(?!\[+(?:true|false|null|[-\d."]))(?={_TOML_HEADER}))"""
    rf"""|(?P<json>[{{\[]|"[^"\n]*+":.*[,{{\[]$)|(?P<yaml>---|[-?]\s|{_YAML_KEY}(?=\s|$)))""",
    re.MULTILINE,
)
# "Output:" before a fence or an unindented bracket is chatter, and no YAML key.
_LEAD_IN = compiled(r"[^\n]*+\n++(?:```.*+\n|(?=[{\[]))")
_OPENING_LINE = compiled(r"^[{\[].*+", re.MULTILINE)


def _family(source: Source) -> str | None:
    line = _TELLING_LINE.search(source.text[:HEAD])
    if line and line.lastgroup == "yaml" and (lead := _LEAD_IN.match(source.text, line.end(), HEAD)):
        line = _TELLING_LINE.search(source.text, lead.end(), HEAD) or line
    return line.lastgroup if line else None


def _is_stray(source: Source) -> bool:
    """Whether the file is one of several, and so may well be in none of these formats."""
    return len(source.siblings) > 1


def _has_jsonc_name(source: Source) -> bool:
    return (source.name or "").lower().endswith(JSONC_NAMES)


def _is_several_lines(source: Source) -> bool:
    """Whether the text begins with values on lines of their own. The first of them may be damaged."""
    lines = [line[0].rstrip() for line in islice(_OPENING_LINE.finditer(source.text), 3)]
    if len(lines) < 2 or _family(source) != "json" or lines[0].endswith(("{", "[")):
        return False
    whole = [end_of_value(line) == len(line) for line in lines]
    return whole[0] or (all(whole[1:]) and lines[0].startswith("{"))


def is_json(source: Source) -> bool:
    return not _has_jsonc_name(source) and is_jsonc(source)


def is_jsonc(source: Source) -> bool:
    return _has_jsonc_name(source) or (_family(source) == "json" and not _is_several_lines(source))


def is_json_lines(source: Source) -> bool:
    # One object on one line is a short file of lines if the seed is one, and else JSON, which is tried first.
    return _is_several_lines(source) or (source.text.startswith("{") and source.text.count("\n") == 1)


def is_toml(source: Source) -> bool:
    return holds(TOML, source) if _is_stray(source) else _family(source) == "toml"


def is_yaml(source: Source) -> bool:
    if _is_stray(source):
        return holds(YAML, source)
    family = _family(source)
    if family == "json":
        # Flow style, if the seed is YAML. Otherwise JSON is tried first.
        return not _is_several_lines(source) and end_of_value(source.text.strip()) is None
    return family == "yaml" or (family is None and holds(r":\s", source))
