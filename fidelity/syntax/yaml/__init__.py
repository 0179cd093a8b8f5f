"""YAML, through the events of libyaml.

https://yaml.org/spec/1.2.2/
"""

from __future__ import annotations

from fidelity.syntax.data import as_documents
from fidelity.tree import Node, Source


def read_yaml(source: Source, start: int = 0, end: int | None = None) -> list[Node]:
    """The documents in a range of the text, with any raw text among them, and then the comments."""
    # PyYAML is slow to import, and the rest of this package is used without it.
    from fidelity.syntax.yaml.blocks import read_in_runs
    from fidelity.syntax.yaml.events import Builder, YamlSyntaxError

    end = len(source.text) if end is None else end
    if (nodes := read_in_runs(source, start, end)) is not None:
        return as_documents(nodes)
    builder = Builder(source)
    try:
        documents = builder.read(start, end)
    except YamlSyntaxError as error:
        from fidelity.syntax.yaml.recovery import recover

        documents = recover(builder, start, end, str(error))
    return as_documents(documents) + builder.comments
