"""The grammar of DOT. A statement that breaks it is kept as text, and reading goes on at the next."""

from __future__ import annotations

import re
from collections.abc import Hashable

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.attributes import attribute, html_attribute
from fidelity.domains.graphviz.items import Scope
from fidelity.domains.graphviz.model import Graph
from fidelity.domains.graphviz.records import edge_key, graph_record
from fidelity.domains.graphviz.scanner import SETTING, Id, scan, unquoted
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value

_OPERATORS = ("->", "--")
_OPENS_LIST = ("[", "list")
_NOT_IN_A_LIST = frozenset((*_OPENS_LIST, "{", "}", "", *_OPERATORS))
_INDENT = re.compile(r"[ \t]*+")
_LONGEST_LINE = 1000


def read_dot(source: Source) -> Group:
    problems = source.problem_count
    reader = _Reader(source, wary=False)
    if source.problem_count > problems:
        source.forget_problems(problems)
        reader = _Reader(source, wary=True)
    for graph in reader.graphs:
        _check_clusters(source, graph)
    records: list[Node] = [graph_record(graph, is_alone=len(reader.graphs) == 1) for graph in reader.graphs]
    records = sorted(records + reader.unparsed, key=lambda record: record.start)
    return Group(kinds.GRAPHS, records + place_comments(source, reader.comments, reader.outlines))


def _check_clusters(source: Source, graph: Graph) -> None:
    known = {"", *(scope.name for scope in graph.subgraphs)}
    settings = (edge.own[name] for edge in graph.edges for name in ("ltail", "lhead") if name in edge.own)
    for setting in dict.fromkeys(settings):
        if setting.meaning not in known:
            source.problem("unknown-cluster", f"{setting.name} names {setting.shown}, which is no cluster", setting)


class _Reader:
    def __init__(self, source: Source, *, wary: bool) -> None:
        self._source = source
        self._text = source.text
        self._symbols, self._starts, self._ends, self.comments = scan(source, wary=wary)
        self._index = 0
        #: How many more braces are opened than closed.
        self._unclosed = self._symbols.count("{") - self._symbols.count("}")
        #: The first token that a fault in this statement would cost, and the `[` that is open.
        self._first = 0
        self._bracket: int | None = None
        self._statements: list[Node] = []
        self.graphs: list[Graph] = []
        self.unparsed: list[Node] = []
        #: Each graph as its statements were written, for comments to stand at.
        self.outlines: list[Node] = []
        while self._symbols[self._index]:
            self._read_graph()
        for start, end in self.comments[-1:]:
            if self._text.startswith("/*", start) and not self._text.endswith("*/", start + 2, end):
                source.problem(SYNTAX, "the comment is not closed", at=(start, start + 2))

    def _read_graph(self) -> None:
        symbols, first = self._symbols, self._index
        start = self._starts[first]
        header: list[Node] = []
        name = None
        if self._is_header(first):
            while symbols[self._index] not in ("id", "{"):
                word = symbols[self._index]
                kind = kinds.STRICT if word == "strict" else kinds.TYPE
                header.append(Value(kind, self._written(self._index), *self._span(self._index), meaning=word))
                self._index += 1
            name = self._id() if symbols[self._index] == "id" else None
            self._index += 1
        elif self._unclosed < 0:
            self._unclosed += 1
            self._source.problem(SYNTAX, "the graph is not opened", at=self._span(first))
        else:
            while symbols[self._index] not in ("{", "") and not self._is_header(self._index):
                self._index += 1
            has_body = symbols[self._index] == "{"
            self._index += has_body
            header.append(self._source.raw(start, self._end, "expected 'graph' or 'digraph', and '{'"))
            if not has_body:
                self.unparsed += header
                return
        self._graph = graph = Graph(self._source, header, name, start)
        self._statements = []
        self._body(graph.root, start, 1)
        self._index += symbols[self._index] == ";"
        graph.finish()
        self.graphs.append(graph)
        self.outlines.append(Group(kinds.GRAPH, self._statements, start, self._end, key=graph.root.name or ""))

    def _is_header(self, index: int) -> bool:
        symbols = self._symbols
        index += symbols[index] == "strict"
        if symbols[index] not in ("graph", "digraph"):
            return False
        index += 1
        while symbols[index] == "id" and self._is_joined(index):
            index += 2
        return symbols[index + (symbols[index] == "id")] == "{"

    def _body(self, scope: Scope, opened: int, depth: int) -> None:
        """Read the statements after a `{`, and the `}`."""
        self._source.check_depth(depth)
        symbols, first = self._symbols, self._index
        has_stray_brace = False
        while True:
            symbol = symbols[self._index]
            if symbol == ";":
                self._index += 1
            elif not symbol or (self._unclosed > 0 and self._has_lost_brace(opened, first, depth)):
                self._unclosed -= 1
                self._source.problem(SYNTAX, "a '{' is not closed", at=(opened, opened + 1))
                break
            elif symbol != "}":
                self._statement_or_text(scope, depth)
            else:
                self._index += 1
                if depth > 1 or self._unclosed >= 0 or not symbols[self._index] or self._is_header(self._index):
                    break
                self._unclosed += 1
                if not has_stray_brace:
                    has_stray_brace = True
                    self._source.problem(SYNTAX, "a '}' closes nothing", at=(self._end - 1, self._end))
        self._graph.close(scope, self._end)

    def _has_lost_brace(self, opened: int, first: int, depth: int) -> bool:
        """Whether the next token is outside the body that starts at the token `first`, to judge by its indentation."""
        if depth == 1:
            return self._is_header(self._index)
        if not self._starts_line(self._index):
            return False
        outer, here = self._indent(opened), self._indent(self._starts[self._index])
        is_indented = not self._starts_line(first) or self._indent(self._starts[first]) > outer
        return is_indented and (here < outer if self._symbols[self._index] == "}" else here <= outer)

    def _indent(self, offset: int) -> int:
        earliest = max(offset - _LONGEST_LINE, 0)
        line = max(self._text.rfind("\n", earliest, offset) + 1, earliest)
        blanks = _INDENT.match(self._text, line, offset)
        return len(blanks[0].expandtabs()) if blanks else 0

    def _starts_line(self, index: int) -> bool:
        return self._text.find("\n", self._ends[index - 1], self._starts[index]) >= 0

    def _statement_or_text(self, scope: Scope, depth: int) -> None:
        self._first, self._bracket = self._index, None
        try:
            self._statement(scope, depth)
        except UnreadableError as error:
            self._index = self._resumption()
            start = self._starts[self._first]
            self._graph.unparsed.append(self._source.raw(start, self._end, str(error)))

    def _resumption(self) -> int:
        """The first token after the statement that could not be read."""
        symbols, first = self._symbols, self._first
        index = max(self._index, first + 1)
        if self._bracket is not None:
            index = line = self._bracket + 1
            while symbols[index] not in _NOT_IN_A_LIST:
                if self._starts_line(index):
                    line = index
                if symbols[index] == "]" or (symbols[index] == "broken" and "]" in self._written(index)):
                    return index + 1
                index += 1
            if symbols[index] and line > self._bracket + 1 and not self._starts_line(index):
                return line
        while symbols[index] not in (";", "{", "}", "") and not self._starts_line(index):
            index += 1
        return index

    def _statement(self, scope: Scope, depth: int) -> None:
        symbols, graph = self._symbols, self._graph
        symbol, start = symbols[self._index], self._starts[self._index]
        if symbol in ("graph", "node", "edge"):
            self._index += 1
            if symbols[self._index] not in _OPENS_LIST:
                raise self._fault("'['")
            graph.set_default(scope, symbol, self._settings(), start, self._end)
            self._outline(kinds.ATTRIBUTE, start)
            return
        name = self._id() if symbol == "id" else None
        if name and symbols[self._index] == "=":
            self._index += 1
            graph.set_default(scope, "graph", [self._setting(name.text)], start, self._end)
            self._outline(kinds.ATTRIBUTE, start)
            return
        chain = [self._operand(scope, depth, name)]
        while (operator := symbols[self._index]) in _OPERATORS:
            if (operator == "->") != graph.is_directed and graph.header and graph.header[-1].kind is kinds.TYPE:
                message = f"{operator} does not belong in a {graph.header[-1].meaning}"
                self._source.problem(SYNTAX, message, at=self._span(self._index))
            self._index += 1
            chain.append(self._operand(scope, depth, None))
        first = chain[0]
        if len(chain) == 1 and isinstance(first, Scope):
            return
        settings, end = self._settings(), self._end
        if len(chain) > 1:
            graph.connect(scope, chain, settings, start, end)
            if self.comments and not isinstance(first, Scope) and not isinstance(second := chain[1], Scope):
                self._outline(kinds.EDGE, start, edge_key(first[0].text, second[0].text))
        elif not isinstance(first, Scope):
            graph.declare(scope, first, settings, start, end)
            self._outline(kinds.NODE, start, first[0].text)

    def _outline(self, kind: Kind, start: int, key: Hashable = None) -> None:
        if self.comments:
            self._statements.append(Group(kind, (), start, self._end, key=key))

    def _operand(self, scope: Scope, depth: int, name: Id | None) -> list[Id] | Scope:
        """A subgraph or a list of nodes, whose first `name` may have been read."""
        symbols = self._symbols
        if name is None and symbols[self._index] in ("subgraph", "{"):
            return self._subgraph(scope, depth)
        ends = []
        while True:
            name = name or self._id()
            if symbols[self._index] == ":":
                self._index += 1
                name.port = port = self._id()
                if symbols[self._index] == ":":
                    self._index += 1
                    name.port = Id(f"{port.text}:{self._id().text}", port.start, self._end)
            self._graph.name_vertex(scope, name)
            ends.append(name)
            if symbols[self._index] != ",":
                return ends
            self._index += 1
            name = None

    def _subgraph(self, parent: Scope, depth: int) -> Scope:
        start, name = self._starts[self._index], None
        if self._symbols[self._index] == "subgraph":
            self._index += 1
            name = self._id() if self._symbols[self._index] == "id" else None
        if self._symbols[self._index] != "{":
            raise self._fault("'{'")
        self._index += 1
        scope = self._graph.open(parent, name, start)
        self._outline(kinds.CLUSTER if scope.is_cluster else kinds.SUBGRAPH, start, scope.name)
        self._body(scope, start, depth + 1)
        self._first, self._bracket = self._index, None
        return scope

    def _settings(self) -> list[Node]:
        symbols = self._symbols
        settings = []
        while symbols[self._index] in _OPENS_LIST:
            if symbols[self._index] == "list":
                for setting in SETTING.finditer(self._text, self._starts[self._index], self._ends[self._index]):
                    name, value = setting.groups()
                    start, end = setting.span(2)
                    settings.append(attribute(name, unquoted(value) if value[0] == '"' else value, start, end))
            else:
                self._bracket = self._index
                self._index += 1
                while symbols[self._index] != "]":
                    name = self._id().text
                    if symbols[self._index] != "=":
                        raise self._fault("'='")
                    self._index += 1
                    settings.append(self._setting(name))
                    self._index += symbols[self._index] in (",", ";")
            self._index += 1
        return settings

    def _setting(self, name: str) -> Node:
        value = self._id()
        make = html_attribute if self._text[value.start] == "<" else attribute
        return make(name, value.text, value.start, value.end)

    def _id(self) -> Id:
        if self._symbols[self._index] != "id":
            raise self._fault("a name or a value")
        start, end = self._starts[self._index], self._ends[self._index]
        written = self._text[start:end]
        self._index += 1
        if written[0] != '"':
            return Id(written[1:-1] if written[0] == "<" else written, start, end)
        if self._symbols[self._index] != "+":
            return Id(unquoted(written), start, end)
        parts = [unquoted(written)]
        while self._symbols[self._index] == "+" and self._is_joined(self._index - 1):
            parts.append(unquoted(self._written(self._index + 1)))
            self._index += 2
        return Id("".join(parts), start, self._end)

    def _is_joined(self, index: int) -> bool:
        """Whether `"a" + "b"` starts here."""
        if self._symbols[index + 1] != "+" or self._symbols[index + 2] != "id":
            return False
        return self._text[self._starts[index]] == self._text[self._starts[index + 2]] == '"'

    def _span(self, index: int) -> tuple[int, int]:
        return self._starts[index], self._ends[index]

    def _written(self, index: int) -> str:
        return self._text[self._starts[index] : self._ends[index]]

    @property
    def _end(self) -> int:
        return self._ends[self._index - 1]

    def _fault(self, wanted: str) -> UnreadableError:
        found = repr(self._written(self._index)[:40]) if self._symbols[self._index] else "the end"
        return UnreadableError(f"expected {wanted}, found {found}")
