"""One file, as its parser sees it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, TypeVar

from fidelity.errors import LimitError
from fidelity.options import Options
from fidelity.tree.decoding import as_bytes, decode, is_binary
from fidelity.tree.nodes import NOWHERE, Node
from fidelity.tree.texts import RAW, Verbatim
from fidelity.tree.twins import twinned

N = TypeVar("N", bound=Node)

#: The code of a problem that keeps part of a file from being read as its writer meant.
SYNTAX = "syntax"

_COUNTED_SPANS = 8


@dataclass(frozen=True, slots=True)
class Span:
    """Where something stands. Lines and columns count from 1 and include their ends.

    A file with no lines, such as a workbook, has None for them.
    """

    file: str
    line: int | None = None
    end_line: int | None = None
    column: int | None = None
    end_column: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Noted(NamedTuple):
    """A problem as its parser noted it: where to show it, and the node that it belongs to."""

    code: str
    message: str
    at: tuple[int, int]
    node_at: tuple[int, int]
    node_digest: int
    #: The weight of the node, if it is raw text.
    unparsed: float = 0.0
    #: The faults that it sums up.
    about: frozenset[Hashable] = frozenset()


class Budget:
    """How many bytes a document may still unpack to."""

    def __init__(self, limit: int) -> None:
        self.limit = self.left = limit

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise LimitError("max_bytes", self.limit)


class Source:
    """A file's content, and the place where its parser notes problems.

    name: the file's name in the document, or None for bare text or bytes.
    index: its place among the document's files, to keep labels of different files apart.
    format_name: the format that it is read in, or None if it is not text or of unknown type.
    siblings: the sources of all the document's files, for a format whose files affect one another.
    shared: where the parser may keep what it learns from one of those for the next.
    """

    def __init__(
        self, name: str | None, content: str | bytes, options: Options, index: int = 0, budget: Budget | None = None
    ) -> None:
        self.name = name
        self.options = options
        self.index = index
        self.format_name: str | None = None
        self.siblings: Sequence[Source] = ()
        self.shared: dict[str, object] = {}
        self._content = content
        self._binary = is_binary(content)
        self._budget = budget or Budget(options.max_bytes)
        self._problems: list[Noted] = []
        self._weight_as_plain_text = 0.0
        self._spans_asked = 0
        self._records: dict[Hashable, Node] = {}
        self._seed_records: dict[Hashable, Node] = {}

    @cached_property
    def text(self) -> str:
        """The content decoded, in NFC, with no BOM, with `\\n` between lines and once at the end."""
        return decode(self._content)

    @property
    def data(self) -> bytes:
        """The content as bytes, for a format that is not text."""
        return as_bytes(self._content)

    def problem(
        self,
        code: str,
        message: str,
        node: Node | None = None,
        at: tuple[int, int] | None = None,
        *,
        about: Iterable[Hashable] = (),
    ) -> None:
        """Note something wrong with `node`, shown at the offsets `at` if those are more exact.

        A problem that sums up many faults lists them in `about`, and is new if the seed lacks one of them.
        """
        node_at = (node.start, node.end) if node else (NOWHERE, NOWHERE)
        digest = node.digest if node else 0
        self._problems.append(Noted(code, message, at or node_at, node_at, digest, about=frozenset(about)))

    @property
    def problem_count(self) -> int:
        return len(self._problems)

    def forget_problems(self, count: int) -> None:
        """Go back to when `problem_count` was this, after an attempt at reading that failed."""
        del self._problems[count:]

    def raw(self, start: int, end: int, message: str) -> Node:
        """Keep `text[start:end]`, which cannot be parsed, as a node, and note why."""
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        text = text.strip()
        node = Verbatim(RAW, text, start, start + len(text))
        at = node.start, node.end
        self._problems.append(Noted(SYNTAX, message, at, at, node.digest, node.weight))
        return node

    @twinned
    def record(self, start: int, end: int, read: Callable[[int, int], N], context: Hashable = None) -> N:
        """`read(start, end)`, unless the same text was read before, here or in the seed.

        The node must follow from that text and `context` alone, and lie within the text. Below a
        reused node, offsets are those of its first reading, so note problems inside `read`.
        """
        text = self.text[start:end]
        key = text if context is None else (text, context)
        known = self._seed_records.get(key) or self._records.get(key)
        if known is not None:
            return known.moved(start - known.start)  # type: ignore[return-value]
        problems = len(self._problems)
        node = read(start, end)
        if node.start == start and len(self._problems) == problems:
            self._records[key] = node
        return node

    def _embed(self, text: str, read: Callable[[Source], N], extent: Callable[[int, int], tuple[int, int]]) -> N:
        """`read` a text that was decoded out of this file. It serves `syntax.embedded`.

        The text shares this file's limits and records. Its problems are noted here, where `extent`
        says that they were written, but the nodes keep their offsets in the text.
        """
        inner = _Embedded(self, text, read)
        root = read(inner)
        for noted in inner._problems:
            at = noted.at if noted.at[0] != NOWHERE else (0, len(text))
            self._problems.append(noted._replace(at=extent(*at), node_at=extent(*noted.node_at)))
        return root

    def check_depth(self, depth: int) -> None:
        """Refuse the document if it nests deeper than the options allow."""
        if depth > self.options.max_depth:
            raise LimitError("max_depth", self.options.max_depth)

    def unpack(self, size: int) -> None:
        """Count bytes that are about to be unzipped or expanded, and refuse past the limit."""
        self._budget.spend(size)

    @property
    def _unparsed(self) -> float:
        return self._weight_as_plain_text + sum(noted.unparsed for noted in self._problems)

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line, the first being at index 0."""
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n")[:-1])]

    def _span(self, file: str, start: int, end: int) -> Span:
        text = self.text
        last = min(max(start, end - 1), len(text) - 1)
        if last < 0:
            return Span(file, 1, 1)
        start = min(start, last)
        if last > start and text[last] == "\n":
            last -= 1
        self._spans_asked += 1
        # A report of one or two changes is not worth a table of all the lines.
        if self._spans_asked <= _COUNTED_SPANS:
            line = text.count("\n", 0, start) + 1
            end_line = line + text.count("\n", start, last)
            return Span(file, line, end_line, start - text.rfind("\n", 0, start), last - text.rfind("\n", 0, last))
        (line, column), (end_line, end_column) = self._position(start), self._position(last)
        return Span(file, line, end_line, column, end_column)

    def _position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class _Embedded(Source):
    def __init__(self, host: Source, text: str, reader: Hashable) -> None:
        super().__init__(host.name, text, host.options, host.index, host._budget)
        self.text = text.rstrip("\n") + "\n"
        self._records, self._seed_records = host._records, host._seed_records
        self._reader = reader

    def record(self, start: int, end: int, read: Callable[[int, int], N], context: Hashable = None) -> N:
        # The same text may stand in the host too, or in a part that is in another language.
        return super().record(start, end, read, (self._reader, context))
