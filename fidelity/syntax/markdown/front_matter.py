"""The YAML or TOML that opens a file."""

from __future__ import annotations

import re

from fidelity.syntax.markdown import kinds
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Node, Source

_YAML = compiled(r"""\n*+---[ \t]*+\n(?=(?:[ \t]*+(?:#.*+)?\n)*+ *+["']?[\w$@][^:\n]*+:\s)""")
_YAML_END = compiled(r"^(?:---|\.\.\.)[ \t]*+$", re.MULTILINE)
_TOML = compiled(r"\n*+\+\+\+[ \t]*+\n")
_TOML_END = compiled(r"^\+\+\+[ \t]*+$", re.MULTILINE)


def read_front_matter(source: Source) -> Node | None:
    text = source.text
    if (opening := _YAML.match(text)) and (closing := _YAML_END.search(text, opening.end())):
        from fidelity.syntax.yaml import read_yaml as read
    elif (opening := _TOML.match(text)) and (closing := _TOML_END.search(text, opening.end())):
        from fidelity.syntax.toml import read_toml as read
    else:
        if opening := _YAML.match(text) or _TOML.match(text):
            source.problem(SYNTAX, "the front matter is not closed", at=opening.span())
        return None
    inside = opening.end(), closing.start()
    return source.record(
        0, closing.end(), lambda *span: Group(kinds.FRONT_MATTER, read(source, *inside), *span), "front"
    )
