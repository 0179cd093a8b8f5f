"""How a domain and its formats are declared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, NamedTuple

from fidelity.errors import DomainError
from fidelity.options import Options
from fidelity.tree.kinds import Kind
from fidelity.tree.nodes import Group, Node
from fidelity.tree.source import Source


@dataclass(frozen=True, slots=True)
class Format:
    """One way of writing a domain down.

    parse: reads one file to a plain `Group`, whose children are the file's records.
    suffixes: the ends of its file names, in lower case: `.ledger`, `dockerfile`. One that ends in
        a dot is the start of a name, `dockerfile.`, and yields to any other suffix.
    pattern: a regular expression that the first 8,192 characters of such a file hold, with `^`
        at each line. In a binary file the characters are its bytes, and in a zip file those of
        its first header and its list of members.
    generic: other formats, or plain text, may hold the pattern too (any XML, a Markdown heading).
    sniff: chooses among the domain's own formats, where the pattern is too blunt for that.
    binary: the parser reads `source.data`, and its nodes have no lines.
    verbose: its text is too long to quote, so a report lists a group's values instead.
    quote: makes a stretch of its text readable for a report, as by undoing escapes.
    presentation: names of kinds that are only presentation, and that not every format can express.
    """

    name: str
    parse: Callable[[Source], Group]
    suffixes: Sequence[str] = ()
    _: KW_ONLY
    pattern: str | None = None
    generic: bool = False
    sniff: Callable[[Source], bool] | None = None
    binary: bool = False
    verbose: bool = False
    quote: Callable[[str], str] | None = None
    presentation: Sequence[str] = ()


#: The name of the kind that a whole file has, where files are records.
FILE = "file"
#: The kind of the root then. Files that were split or merged are one more child of it, with no name.
FILES = Kind("files")


class Side(NamedTuple):
    """One document of a pair, about to be aligned."""

    root: Node
    formats: frozenset[str]


#: Takes the seed and the candidate; gives their new roots, and the names of what it left out.
Reconcile = Callable[[Side, Side, Options], tuple[Node, Node, Sequence[str]]]


@dataclass(frozen=True, slots=True)
class Domain:
    """A kind of document. The first format is the one assumed when nothing says otherwise.

    files: what several files are. `pooled`: one heap of records. `named`: each file is a record
        with its name as its key. `either`: files that keep their names are named, and those
        that were split or merged are pooled.
    reconcile: brings two trees to common terms, where that takes knowledge of both.
    """

    name: str
    formats: Sequence[Format]
    _: KW_ONLY
    aliases: Sequence[str] = ()
    summary: str = ""
    files: Literal["pooled", "named", "either"] = "either"
    reconcile: Reconcile | None = None

    def __post_init__(self) -> None:
        if not self.name or not self.formats:
            raise DomainError("a domain needs a name and at least one format")
        if self.files not in ("pooled", "named", "either"):
            raise DomainError(f"files must be pooled, named or either, not {self.files!r}")
