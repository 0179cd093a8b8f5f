"""Statements as data blocks, save frames, items and loops."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from fidelity.domains.crystal import tags
from fidelity.domains.crystal.loops import RAGGED_ROW, read_table
from fidelity.domains.crystal.rows import rows_of
from fidelity.domains.crystal.scanner import Header, Item, Loop, Scanner, Statement, Stray
from fidelity.domains.crystal.values import Malformed, Operators, Values
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value

FILE = Kind("CIF")
BLOCK = Kind("data block")
FRAME = Kind("save frame")
VERSION = Kind("CIF version", "remark")
_COMMENT = Kind("comment", "remark")

_VERSION = compiled(r"#\\#CIF_(1\.[01]|2\.0)(?!\S)")


def read(source: Source) -> Group:
    if source.options.symmetry:
        from fidelity.domains.crystal.space_groups import require_pymatgen

        require_pymatgen()
    scanner = Scanner(source)
    values = Values(scanner)
    records: list[Node] = []
    names = set()
    for header, statements in _blocks(scanner):
        if header is None and all(isinstance(each, Stray) for each in statements):
            records += _Contents(scanner, values, statements).nodes
            continue
        block = _container(scanner, values, BLOCK, header, statements)
        if header is None:
            first = next(each for each in statements if not isinstance(each, Stray))
            source.problem(SYNTAX, "this stands before any data_ line", block, (first.start, first.start + 1))
        elif block.name in names:
            source.problem("repeated-block", f"{header.text} is there twice", block, (header.start, header.end))
        names.add(block.name)
        records.append(block)
    # Comments belong to the file: tags and blocks may move, and nothing says which a comment is about.
    return Group(FILE, [*records, *_comments(scanner)], 0, len(source.text))


def _blocks(scanner: Scanner) -> Iterator[tuple[Header | None, list[Statement]]]:
    header: Header | None = None
    statements: list[Statement] = []
    for statement in scanner.statements():
        if isinstance(statement, Header) and not statement.text.lower().startswith("save_"):
            yield header, statements
            header, statements = statement, []
        else:
            statements.append(statement)
    yield header, statements


def _container(
    scanner: Scanner, values: Values, kind: Kind, header: Header | None, statements: list[Statement]
) -> Group:
    own: list[Statement] = []
    frames: list[tuple[Header, list[Statement]]] = []
    unclosed: list[Header] = []
    current = own
    for statement in statements:
        if not isinstance(statement, Header):
            current.append(statement)
        elif statement.text.lower() != "save_":
            unclosed += [] if current is own else [frames[-1][0]]
            current = []
            frames.append((statement, current))
        elif current is own:
            own.append(Stray("save_ ends no frame", statement.start, statement.end))
        else:
            current = own
    for frame in unclosed + ([] if current is own else [frames[-1][0]]):
        scanner.source.problem(SYNTAX, f"{frame.text} is not ended by save_", at=(frame.start, frame.end))
    children = _Contents(scanner, values, own).nodes + [_container(scanner, values, FRAME, *frame) for frame in frames]
    if frames:
        children.sort(key=lambda child: child.start)
    extent: list[Statement] = [header, *statements[-1:]] if header else statements
    name = header.text if header else "data_"
    return Group(kind, children, extent[0].start, extent[-1].end, name.casefold(), title=name)


class _Contents:
    """The nodes of one block or frame."""

    def __init__(self, scanner: Scanner, values: Values, statements: list[Statement]) -> None:
        self._scanner = scanner
        self._values = values
        self._source = scanner.source
        self._statements = statements
        self._tags: set[str] = set()
        self._repeats: list[tuple[str, int, Node]] = []
        self.nodes: list[Node] = []
        for statement in statements:
            if isinstance(statement, Item):
                self._item(statement)
            elif isinstance(statement, Loop):
                self._loop(statement)
            elif isinstance(statement, Stray):
                self.nodes.append(self._source.raw(statement.start, statement.end, statement.message))
        if self._repeats:
            self._note_repeats()

    def _item(self, item: Item) -> None:
        field = tags.field_of(item.tag)
        if field.name == tags.LABEL:
            field = field._replace(essential=not self._has_elements)
        operators = self._operators_at(item.start) if field.reading == "code" else None
        try:
            node = self._values.at(field, item.value, item.end, operators)
            node.start = item.start
        except Malformed as error:
            node = self._source.raw(item.start, item.end, str(error))
        self.nodes.append(node)
        self._claim(item.tag, item.start, node)

    def _loop(self, loop: Loop) -> None:
        source = self._source
        written = [tag.text for tag in loop.tags]
        has_codes = any(map(tags.holds_codes, map(tags.plain_name, written)))
        operators = self._operators_at(loop.start) if has_codes else None

        def read_loop(start: int, end: int) -> Node:
            rows = rows_of(self._scanner, loop)
            if rows is None:
                node = source.raw(start, end, "which value belongs to which tag cannot be told")
                message = f"the rows of {tags.category_of(written)} do not have {len(written)} values, one for each tag"
                source.problem(RAGGED_ROW, message, node, (start, loop.body))
                return node
            table = read_table(self._scanner, self._values, loop, rows, operators)
            if not rows:
                source.problem(SYNTAX, "a loop with no values", table)
            return table

        if operators:
            node = read_loop(loop.start, loop.end)
        else:
            node = source.record(loop.start, loop.end, read_loop, self._scanner.cif2)
        self.nodes.append(node)
        for tag, start, _ in loop.tags:
            self._claim(tag, start, node)

    def _claim(self, tag: str, start: int, node: Node) -> None:
        if (folded := tag.casefold()) in self._tags:
            self._repeats.append((tag, start, node))
        self._tags.add(folded)

    def _note_repeats(self) -> None:
        """As one problem, for many have one cause: the loss of a `data_` line."""
        (tag, start, node), *others = self._repeats
        message = f"{tag} is there twice" + (f", and {len(others)} more after it" if others else "")
        self._source.problem("repeated-tag", message, node, (start, start + 1))

    @cached_property
    def _has_elements(self) -> bool:
        return any(tags.ELEMENT in _names(statement) for statement in self._statements)

    @cached_property
    def _operator_lists(self) -> list[tuple[int, Operators]]:
        listed = [each for each in self._statements if isinstance(each, Item | Loop) and tags.OPERATOR in _names(each)]
        start = self._statements[0].start
        return [(each.start, _read_operators(self._scanner, self._values, each)) for each in listed] or [
            (start, Operators({}, (start, start + 1)))
        ]

    def _operators_at(self, position: int) -> Operators:
        """Blocks that ran together have several lists of operators, each for the codes that follow it."""
        index = bisect_left(self._operator_lists, position, key=lambda each: each[0])
        return self._operator_lists[max(index - 1, 0)][1]


def _read_operators(scanner: Scanner, values: Values, statement: Item | Loop) -> Operators:
    """With no column of ids, an operator's number is its place in the loop."""
    names = _names(statement)
    if isinstance(statement, Loop):
        rows = [list(scanner.values(start, end)) for start, end, _ in rows_of(scanner, statement) or ()]
    else:
        rows = [[(statement.value, statement.end)]]
    numbered = {}
    for number, row in enumerate(rows, 1):
        cells = {name: scanner.text[start:end].strip("'\"; \n") for name, (start, end) in zip(names, row, strict=False)}
        if len(row) == len(names) and values.spelled_operator(cells[tags.OPERATOR]):
            numbered[cells.get(tags.OPERATOR_ID, str(number))] = cells[tags.OPERATOR]
    return Operators(numbered, (statement.start, statement.end))


def _names(statement: Statement) -> list[str]:
    if isinstance(statement, Loop):
        return [tags.name_of(tag.text) for tag in statement.tags]
    return [tags.name_of(statement.tag)] if isinstance(statement, Item) else []


def _comments(scanner: Scanner) -> Iterator[Node]:
    text = scanner.text
    for start, end in scanner.comments():
        if not start and (version := _VERSION.match(text)):
            yield Value(VERSION, version[0], 0, version.end(), meaning=version[1])
            start = version.end()
        if words := text[start:end].strip().strip("#").strip():
            yield Text(_COMMENT, words, start, end)
