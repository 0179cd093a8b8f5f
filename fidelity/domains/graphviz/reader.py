"""The grammar of DOT. A statement that breaks it is kept as text, and reading goes on at the next."""

from __future__ import annotations

from collections.abc import Hashable

from fidelity.domains.graphviz import kinds
from fidelity.domains.graphviz.attributes import attribute, html_attribute
from fidelity.domains.graphviz.cursor import OPENS_LIST, OPERATORS, Cursor
from fidelity.domains.graphviz.items import Scope
from fidelity.domains.graphviz.model import Graph
from fidelity.domains.graphviz.records import edge_key, graph_record
from fidelity.domains.graphviz.scanner import SETTING, Id, unquoted
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value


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
            source.problem("undefined-cluster", f"{setting.name} names {setting.shown}, which is no cluster", setting)


class _Outline(Node):
    """A statement for a comment to stand at. It enters no tree, and has no content."""

    __slots__ = ("key",)

    def __init__(self, kind: Kind, start: int, end: int, key: Hashable) -> None:
        self.kind, self.key = kind, key
        self.start, self.end = start, end
        self.name = self.title = None
        self.digest, self.weight, self.essential = hash(kind.name), 0.0, 0.0


class _Reader(Cursor):
    def __init__(self, source: Source, *, wary: bool) -> None:
        super().__init__(source, wary=wary)
        self._source = source
        #: How many more braces are opened than closed.
        self._unclosed = self.symbols.count("{") - self.symbols.count("}")
        #: The first token that a fault in this statement would cost, and the `[` that is open.
        self._first = 0
        self._bracket: int | None = None
        self._statements: list[Node] = []
        #: Each list of attributes so far, with its offset. A graph says the same few again and again.
        self._lists: dict[str, tuple[int, list[Node]]] = {}
        self.graphs: list[Graph] = []
        self.unparsed: list[Node] = []
        #: Each graph as its statements were written, for comments to stand at.
        self.outlines: list[Node] = []
        while self.symbols[self.index]:
            self._read_graph()
        for start, end in self.comments[-1:]:
            if self.text.startswith("/*", start) and not self.text.endswith("*/", start + 2, end):
                source.problem(SYNTAX, "the comment is not closed", at=(start, start + 2))

    def _read_graph(self) -> None:
        symbols, first = self.symbols, self.index
        start = self.starts[first]
        header: list[Node] = []
        name = None
        if self.is_header(first):
            while symbols[self.index] not in ("id", "{"):
                word = symbols[self.index]
                kind = kinds.STRICT if word == "strict" else kinds.TYPE
                header.append(Value(kind, self.written(self.index), *self.span(self.index), meaning=word))
                self.index += 1
            name = self.read_id() if symbols[self.index] == "id" else None
            self.index += 1
        elif self._unclosed < 0:
            self._unclosed += 1
            self._source.problem(SYNTAX, "the graph is not opened", at=self.span(first))
        else:
            while symbols[self.index] not in ("{", "") and not self.is_header(self.index):
                self.index += 1
            has_body = symbols[self.index] == "{"
            self.index += has_body
            header.append(self._source.raw(start, self.end, "expected 'graph' or 'digraph', and '{'"))
            if not has_body:
                self.unparsed += header
                return
        self._graph = graph = Graph(self._source, header, name, start)
        self._statements = []
        self._body(graph.root, start, 1)
        self.index += symbols[self.index] == ";"
        graph.finish()
        self.graphs.append(graph)
        self.outlines.append(Group(kinds.GRAPH, self._statements, start, self.end, key=graph.root.name or ""))

    def _body(self, scope: Scope, opened: int, depth: int) -> None:
        """Read the statements after a `{`, and the `}`."""
        self._source.check_depth(depth)
        symbols, first = self.symbols, self.index
        has_stray_brace = False
        while True:
            symbol = symbols[self.index]
            if symbol == ";":
                self.index += 1
            elif not symbol or (self._unclosed > 0 and self.has_lost_brace(opened, first, depth)):
                self._unclosed -= 1
                self._source.problem(SYNTAX, "a '{' is not closed", at=(opened, opened + 1))
                break
            elif symbol != "}":
                self._first, self._bracket = self.index, None
                try:
                    self._statement(scope, depth)
                except UnreadableError as error:
                    self.index = self.resumption(self._first, self._bracket)
                    self._graph.unparsed.append(self._source.raw(self.starts[self._first], self.end, str(error)))
            else:
                self.index += 1
                if depth > 1 or self._unclosed >= 0 or not symbols[self.index] or self.is_header(self.index):
                    break
                self._unclosed += 1
                if not has_stray_brace:
                    has_stray_brace = True
                    self._source.problem(SYNTAX, "a '}' closes nothing", at=(self.end - 1, self.end))
        self._graph.close(scope, self.end)

    def _statement(self, scope: Scope, depth: int) -> None:
        symbols, graph = self.symbols, self._graph
        symbol, start = symbols[self.index], self.starts[self.index]
        if symbol in ("graph", "node", "edge"):
            self.index += 1
            if symbols[self.index] not in OPENS_LIST:
                raise self.fault("'['")
            graph.set_default(scope, symbol, self._settings(), start, self.end)
            self._outline(kinds.ATTRIBUTE, start)
            return
        name = self.read_id() if symbol == "id" else None
        if name and symbols[self.index] == "=":
            self.index += 1
            graph.set_default(scope, "graph", [self._setting(name.text)], start, self.end)
            self._outline(kinds.ATTRIBUTE, start)
            return
        chain = [self._operand(scope, depth, name)]
        while (operator := symbols[self.index]) in OPERATORS:
            if (operator == "->") != graph.is_directed and graph.header and graph.header[-1].kind is kinds.TYPE:
                message = f"{operator} does not belong in a {graph.header[-1].meaning}"
                self._source.problem(SYNTAX, message, at=self.span(self.index))
            self.index += 1
            chain.append(self._operand(scope, depth, None))
        first = chain[0]
        if len(chain) == 1 and isinstance(first, Scope):
            return
        settings = self._settings() if symbols[self.index] in OPENS_LIST else []
        end = self.ends[self.index - 1]
        if len(chain) > 1:
            graph.connect(scope, chain, settings, start, end)
            if self.comments and not isinstance(first, Scope) and not isinstance(second := chain[1], Scope):
                self._outline(kinds.EDGE, start, edge_key(first[0].text, second[0].text))
        elif not isinstance(first, Scope):
            graph.declare(scope, first, settings, start, end)
            self._outline(kinds.NODE, start, first[0].text)

    def _outline(self, kind: Kind, start: int, key: Hashable = None) -> None:
        if self.comments:
            self._statements.append(_Outline(kind, start, self.ends[self.index - 1], key))

    def _operand(self, scope: Scope, depth: int, name: Id | None) -> list[Id] | Scope:
        """A subgraph or a list of nodes, whose first `name` may have been read."""
        symbols = self.symbols
        if name is None and symbols[self.index] in ("subgraph", "{"):
            return self._subgraph(scope, depth)
        ends = []
        while True:
            name = name or self.read_id()
            if symbols[self.index] == ":":
                self.index += 1
                name.port = port = self.read_id()
                if symbols[self.index] == ":":
                    self.index += 1
                    name.port = Id(f"{port.text}:{self.read_id().text}", port.start, self.end)
            self._graph.name_vertex(scope, name)
            ends.append(name)
            if symbols[self.index] != ",":
                return ends
            self.index += 1
            name = None

    def _subgraph(self, parent: Scope, depth: int) -> Scope:
        start, name = self.starts[self.index], None
        if self.symbols[self.index] == "subgraph":
            self.index += 1
            name = self.read_id() if self.symbols[self.index] == "id" else None
        if self.symbols[self.index] != "{":
            raise self.fault("'{'")
        self.index += 1
        scope = self._graph.open(parent, name, start)
        self._outline(kinds.CLUSTER if scope.is_cluster else kinds.SUBGRAPH, start, scope.name)
        self._body(scope, start, depth + 1)
        self._first, self._bracket = self.index, None
        return scope

    def _settings(self) -> list[Node]:
        symbols = self.symbols
        settings = []
        while symbols[self.index] in OPENS_LIST:
            if symbols[self.index] == "list":
                settings += self._list(self.starts[self.index], self.ends[self.index])
            else:
                self._bracket = self.index
                self.index += 1
                while symbols[self.index] != "]":
                    name = self.read_id().text
                    if symbols[self.index] != "=":
                        raise self.fault("'='")
                    self.index += 1
                    settings.append(self._setting(name))
                    self.index += symbols[self.index] in (",", ";")
            self.index += 1
        return settings

    def _list(self, start: int, end: int) -> list[Node]:
        if known := self._lists.get(written := self.text[start:end]):
            return [setting.moved(start - known[0]) for setting in known[1]]
        settings = []
        for setting in SETTING.finditer(self.text, start, end):
            name, value = setting.groups()
            first, last = setting.span(2)
            settings.append(attribute(name, unquoted(value) if value[0] == '"' else value, first, last))
        self._lists[written] = start, settings
        return settings

    def _setting(self, name: str) -> Node:
        value = self.read_id()
        make = html_attribute if self.text[value.start] == "<" else attribute
        return make(name, value.text, value.start, value.end)
