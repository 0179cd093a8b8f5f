"""A table's cell that holds only a figure, such as `1,200`, `(15%)` or `$3.10`."""

from fidelity.options import Options
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind, Number, Value, canonical_number

FIGURE = compiled(r"[-+(]?[$€£¥]?[-+]?[0-9][0-9,.]*+%?\)?")
NUMBER = compiled(r"[-+]?(?:[0-9]{1,3}(?:,[0-9]{3})++|[0-9]++)(?:\.[0-9]++)?")


def figure(kind: Kind, text: str, start: int, end: int, options: Options, name: str | None = None) -> Value:
    """A reader sees the spelling, and version 3.10 is not 3.1: only a tolerance makes it a matter of value."""
    title = None if name else ""
    if not NUMBER.fullmatch(text):
        return Value(kind, text, start, end, name, title=title)
    meaning = canonical_number(text.replace(",", "")) if options.tolerance or options.relative_tolerance else text
    return Number(kind, text, start, end, name, meaning, title)
