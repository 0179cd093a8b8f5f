"""The YAML or TOML that opens a file."""

from __future__ import annotations

import re

from fidelity.syntax.markdown import kinds
from fidelity.tree import Node, Source, Verbatim

_YAML = re.compile(r"""\n*+---[ \t]*+\n(?=(?:[ \t]*+(?:#.*+)?\n)*+ *+["']?[\w$@][^:\n]*+:\s)""")
_YAML_END = re.compile(r"^(?:---|\.\.\.)[ \t]*+$", re.MULTILINE)
_TOML = re.compile(r"\n*+\+\+\+[ \t]*+\n")
_TOML_END = re.compile(r"^\+\+\+[ \t]*+$", re.MULTILINE)


def read_front_matter(source: Source) -> Node | None:
    text = source.text
    for opener, closer in ((_YAML, _YAML_END), (_TOML, _TOML_END)):
        if (opening := opener.match(text)) and (closing := closer.search(text, opening.end())):
            return Verbatim(kinds.FRONT_MATTER, text[opening.end() : closing.start()], 0, closing.end())
    return None
