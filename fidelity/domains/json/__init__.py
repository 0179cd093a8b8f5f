"""Data in JSON, JSON Lines, JSONC, YAML or TOML, all read to one model.

Content: keys, values and their types, the order of arrays and documents, tags, and comments.
Ignored: the order of keys, quoting, escapes, layout, the names of anchors, and how a comment is wrapped.

https://www.rfc-editor.org/rfc/rfc8259, https://yaml.org/spec/1.2.2/, https://toml.io/en/v1.0.0
"""

from __future__ import annotations

from fidelity.domains.json import sniffing
from fidelity.domains.json.comments import note_subjects
from fidelity.domains.json.reconcile import Unaliased, reconcile
from fidelity.syntax.json import read_json, read_json_lines
from fidelity.syntax.yaml import read_yaml
from fidelity.tree import Domain, Format, Group, Kind, Node, Source

DATA = Kind("data", ordered=True)


def _file(source: Source, nodes: list[Node]) -> Group:
    note_subjects(source, nodes)
    text = source.text
    may_alias = len(source.siblings) > 1 or ("&" in text and "*" in text)
    return (Group if may_alias else Unaliased)(DATA, nodes, 0, len(text))


def _parse_toml(source: Source) -> Group:
    # Its patterns take milliseconds to compile.
    from fidelity.syntax.toml import read_toml

    return _file(source, read_toml(source))


DOMAIN = Domain(
    "json",
    [
        Format(
            "json",
            lambda source: _file(source, read_json(source)),
            (".json", ".webmanifest", ".jsonld", ".har"),
            pattern=sniffing.JSON,
            generic=True,
            sniff=sniffing.is_json,
        ),
        Format(
            "jsonl",
            lambda source: _file(source, read_json_lines(source)),
            (".jsonl", ".ndjson"),
            generic=True,
            sniff=sniffing.is_json_lines,
        ),
        Format(
            "jsonc",
            lambda source: _file(source, read_json(source, comments=True)),
            sniffing.JSONC_NAMES,
            generic=True,
            sniff=sniffing.is_jsonc,
        ),
        Format("toml", _parse_toml, (".toml",), pattern=sniffing.TOML, sniff=sniffing.is_toml),
        Format(
            "yaml",
            lambda source: _file(source, read_yaml(source)),
            (".yaml", ".yml"),
            pattern=sniffing.YAML,
            sniff=sniffing.is_yaml,
        ),
    ],
    aliases=("yaml", "yml", "toml", "jsonl", "jsonc"),
    summary="data and configuration in JSON, YAML or TOML",
    reconcile=reconcile,
)
