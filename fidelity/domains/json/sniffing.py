"""Which format a text is in, when its name does not say. Damaged JSON must never pass as sound YAML."""

from __future__ import annotations

import re

from fidelity.syntax.json import end_of_value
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

# The patterns by which a text is known for this domain at all.
JSON = (
    rf"""\A{_SLASHES}(?:(?:\[{_SLASHES})*+\{{{_SLASHES}"[^"\n]*+"\s*+:"""
    rf"""|(?:\[{_SLASHES})++(?:"[^"\n]*+"|-?[\d.]++)\s*+,)"""
)
TOML = (
    rf"\A{_HASHES}(?:{_TOML_HEADER}{_HASHES})*+[ \t]*+{_TOML_KEY}[ \t]*+=[ \t]*+"
    r"""(?:["'\[{]|(?:true|false|[-+]?\d[\w.:+-]*+)[ \t]*+(?:#|$))"""
)
# Front matter is not a YAML file: after its second `---` comes something else.
YAML = (
    rf"\A(?!---\n(?:(?!---\n).*+\n)*+---\n(?!{_HASHES}(?:- )?{_YAML_KEY}\s))"
    rf"{_HASHES}(?:%YAML.*+\n)?+(?:---[ \t]*+\n{_HASHES})?+(?:- )?+{_YAML_KEY}(?:[ \t].*+)?+\n"
    rf"{_HASHES}(?:[ \t]*+(?:- |{_YAML_KEY}\s)|[ \t]++\S|---\n)"
)

_HEAD = 8192
# The first line that shows a format decides, so that chatter before the data does not.
_TELLING_LINE = re.compile(
    rf"""^[ \t]*+(?:(?P<toml>{_TOML_KEY}[ \t]*+=|(?!\[+(?:true|false|null|[-\d."]))(?={_TOML_HEADER}))"""
    rf"""|(?P<json>[{{\[]|"[^"\n]*+":.*[,{{\[]$)|(?P<yaml>---|[-?]\s|(?:{_YAML_KEY})(?:\s|$)))""",
    re.MULTILINE,
)
_FIRST_LINES = re.compile(r"\s*+([{\[].*+)\n\s*+^[{\[]", re.MULTILINE)
_WHOLE_LINES = re.compile(r"^(?:\{.*\}|\[.*\])$", re.MULTILINE)


def _family(source: Source) -> str | None:
    line = _TELLING_LINE.search(source.text[:_HEAD])
    return line.lastgroup if line else None


def _has_jsonc_name(source: Source) -> bool:
    return (source.name or "").lower().endswith(JSONC_NAMES)


def _is_several_lines(source: Source) -> bool:
    """Whether the text begins with values on lines of their own. The first of them may be damaged."""
    first = _FIRST_LINES.match(source.text)
    if first is None:
        return False
    return end_of_value(first[1]) is not None or len(_WHOLE_LINES.findall(source.text[:_HEAD])) > 1


def is_json(source: Source) -> bool:
    return not _has_jsonc_name(source) and is_jsonc(source)


def is_jsonc(source: Source) -> bool:
    return _has_jsonc_name(source) or (_family(source) == "json" and not _is_several_lines(source))


def is_json_lines(source: Source) -> bool:
    # One object on one line is a short file of lines if the seed is one, and else JSON, which is tried first.
    return _is_several_lines(source) or (source.text.startswith("{") and source.text.count("\n") == 1)


def is_toml(source: Source) -> bool:
    return _family(source) == "toml"


def is_yaml(source: Source) -> bool:
    family = _family(source)
    if family == "json":
        # Flow style, if the seed is YAML. Otherwise JSON is tried first.
        return not _is_several_lines(source) and end_of_value(source.text.strip()) is None
    return family == "yaml" or (family is None and re.search(r":\s", source.text[:_HEAD]) is not None)
