"""Leave in two trees only the differences that tell, and each of those once.

A graph has many spellings, and one edit has many consequences: a misspelt end makes a node, which joins a
cluster and takes on its defaults. So a difference is left out if it has no effect, or follows from one that stays.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence

from fidelity.domains.graphviz import kinds, order, pairing
from fidelity.domains.graphviz.attributes import OF_CLUSTERS, OF_SUBGRAPHS, OTHER_END, PORTS, Attributes, effect
from fidelity.domains.graphviz.defaults import Defaults
from fidelity.domains.graphviz.items import Edge, Item, Scope, Vertex
from fidelity.domains.graphviz.pairing import Pairing, digests, inherits_alike
from fidelity.domains.graphviz.records import Draft, GraphRecord, node_record
from fidelity.options import Options
from fidelity.tree import FILE, Group, Node, Side

_SIDES = (0, 1)
#: For each side, the children that an item has for its attributes.
_Settings = tuple[list[Node], list[Node]]


def reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    graphs = Pairing(_graphs(seed.root), _graphs(candidate.root))
    pairs = graphs.by(lambda each: (each[0], each[1].key))
    pairs += graphs.by(lambda each: each[1].digest)
    pairs += graphs.by(lambda each: each[1].key)
    pairs += graphs.by(lambda _: None)
    old: dict[Node, Node] = {}
    new: dict[Node, Node] = {}
    for (_, before), (_, after) in pairs:
        old[before], new[after] = _Comparison(before, after).records()
    return _with(seed.root, old), _with(candidate.root, new), ()


def _holds_graphs(node: Node) -> bool:
    return node.kind is kinds.GRAPHS or node.kind.name == FILE


def _graphs(parent: Node) -> Iterator[tuple[str | None, GraphRecord]]:
    """Each graph, with the name of its file if there are several."""
    for node in parent.children:
        if isinstance(node, GraphRecord):
            yield parent.name, node
        elif _holds_graphs(node):
            yield from _graphs(node)


def _with(parent: Node, graphs: dict[Node, Node]) -> Node:
    return parent.with_children([_with(n, graphs) if _holds_graphs(n) else graphs.get(n, n) for n in parent.children])


class _Comparison:
    """Of two graphs. What comes in twos has the seed's first."""

    def __init__(self, old: GraphRecord, new: GraphRecord) -> None:
        self._originals = old, new
        self._graphs = old.graph, new.graph
        self._drafts = Draft(old.graph, old.defaults), Draft(new.graph, new.defaults)
        #: The statements that are reported, and the nodes that are reported to be in other subgraphs.
        self._altered: tuple[set[int], set[int]] = set(), set()
        self._relocated: set[str] = set()
        self._defaults = Defaults(*self._graphs)
        self._reported_on_edges: set[Hashable] = set()
        #: The candidate's name for each node that was renamed throughout.
        self._new_names: dict[str, str] = {}

    def records(self) -> tuple[Node, Node]:
        edges = self._compare_edges()
        vertices = self._pair_vertices()
        self._compare_subgraphs()
        unchanged = [pair for pair in vertices if self._compare_vertices(*pair)]
        self._add(order.of_edges(self._graphs[0], edges))
        # A statement that can no longer be read names its nodes no longer.
        if len(self._graphs[0].unparsed) == len(self._graphs[1].unparsed):
            self._add(order.of_nodes(self._graphs[0], unchanged, edges))
        old, new = self._drafts
        old.defaults, new.defaults = self._defaults.children((old.defaults, new.defaults))
        before, after = (self._originals[side].changed(children=self._drafts[side].children()) for side in _SIDES)
        return before, after

    def _add(self, differences: Iterable[order.Difference]) -> None:
        for before, after in differences:
            self._drafts[0].additions.append(before)
            self._drafts[1].additions.append(after)

    def _compare_edges(self) -> list[tuple[Edge, Edge]]:
        """Gives the pairs that join the same nodes."""
        graphs = self._graphs
        edges = Pairing(graphs[0].edges, graphs[1].edges)
        is_directed = graphs[0].is_directed or graphs[1].is_directed
        pairs = edges.by(pairing.as_written)
        for old, new in pairs:
            self._defaults.note_heirs(old, new)
        alike = edges.by(pairing.as_drawn)
        mirrored = [] if is_directed else edges.by(pairing.as_drawn, pairing.as_drawn_from_the_head)
        for old, new in mirrored:
            self._defaults.note_heirs(old, new)
            self._write_edges(old, new, (old.overridden, new.overridden), same_ends=True)
        alike += edges.by(lambda edge: (pairing.ends(edge), digests(edge)))
        alike += edges.by(pairing.ends)
        names = self._new_names = pairing.pair_renamed(*graphs, edges)
        if names:
            alike += edges.by(lambda edge: tuple([names.get(end, end) for end in pairing.ends(edge)]), pairing.ends)
        for old, new in alike:
            self._write_edges(old, new, self._edge_settings(old, new, new.own), same_ends=True)
        for old, new in edges.by(pairing.ends, pairing.turned):
            own = {OTHER_END[name] if name in PORTS else name: setting for name, setting in new.own.items()}
            own.update((name, own[name].changed(name=name)) for name in PORTS if name in own)
            same_ends = not (is_directed or pairing.has_direction(old) or pairing.has_direction(new))
            self._write_edges(old, new, self._edge_settings(old, new, own), same_ends=same_ends)
            if not same_ends:
                self._altered[0].add(old.statement)
                self._altered[1].add(new.statement)
        self._altered[0].update(edge.statement for edge in edges.old)
        self._altered[1].update(edge.statement for edge in edges.new)
        for fan in pairing.pair_fans(edges):
            for index, (old, new) in enumerate(fan):
                self._write_edges(old, new, self._edge_settings(old, new, new.own), same_ends=index > 0)
        return pairs + mirrored + alike

    def _edge_settings(self, old: Edge, new: Edge, new_own: Attributes) -> _Settings:
        """As `_settings`, but a difference that the edges of one statement share is left to the first."""
        sides = self._settings("edge", old, new, new_own)
        differing = {node.digest for node in sides[0]} ^ {node.digest for node in sides[1]}
        identity = old.statement, new.statement, frozenset(differing)
        if identity not in self._reported_on_edges:
            self._reported_on_edges.add(identity)
            return sides
        before, after = ([node for node in side if node.digest not in differing] for side in sides)
        return before, after

    def _write_edges(self, old: Edge, new: Edge, settings: _Settings, *, same_ends: bool) -> None:
        assert old.record and new.record
        before, after = old.record.children[0], new.record.children[0]
        if same_ends:
            after = after.changed(meaning=before.meaning)
        self._drafts[0].records[old] = old.record.changed(children=[before, *settings[0]])
        self._drafts[1].records[new] = new.record.changed(children=[after, *settings[1]])

    def _pair_vertices(self) -> list[tuple[Vertex, Vertex]]:
        """Those of one name, unless the declaration of one now stands under another name."""
        sides = self._graphs[0].vertices, self._graphs[1].vertices
        for name, new_name in self._new_names.items():
            self._write_renamed(sides[0][name], sides[1][new_name])
        lone = [[vertex for name, vertex in sides[side].items() if name not in sides[1 - side]] for side in _SIDES]
        renamed = set()
        for side in _SIDES:
            self._altered[side].update(vertex.start for vertex in lone[side] if vertex.own)
            strangers = {digests(vertex) for vertex in lone[1 - side] if vertex.own}
            for name, vertex in sides[side].items() if strangers else ():
                other = sides[1 - side].get(name)
                if other and not other.own and digests(vertex) in strangers:
                    renamed.add(name)
                    self._altered[side].add(vertex.start)
                    self._drafts[1 - side].records[other] = None
        return [(old, sides[1][name]) for name, old in sides[0].items() if name in sides[1] and name not in renamed]

    def _write_renamed(self, old: Vertex, new: Vertex) -> None:
        before, after = self._settings("node", old, new, new.own, ())
        self._drafts[0].records[old] = node_record(old, before)
        self._drafts[1].records[new] = node_record(new, after).changed(key=old.id.text)

    def _compare_subgraphs(self) -> None:
        old_graph, new_graph = self._graphs
        partners = {old_graph.root: new_graph.root, **pairing.pair_subgraphs(old_graph, new_graph)}
        for graph, paired in ((old_graph, set(partners)), (new_graph, set(partners.values()))):
            self._relocated.update(name for scope in graph.subgraphs if scope not in paired for name in scope.members)
        reported: dict[Scope | None, set[str | None]] = {}
        for old in (old_graph.root, *old_graph.subgraphs):
            if (new := partners.get(old)) is None:
                continue
            above = reported.get(old.parent, set())
            heeded = (OF_CLUSTERS if old.is_cluster else OF_SUBGRAPHS) - above
            settings = self._settings("graph", old, new, new.own, heeded)
            self._drafts[0].settings[old], self._drafts[1].settings[new] = settings
            differing = {(n.name, n.digest) for n in settings[0]} ^ {(n.name, n.digest) for n in settings[1]}
            reported[old] = above | (OF_CLUSTERS & {name for name, _ in differing})
            self._compare_members((old, new))
            if old.is_cluster != new.is_cluster:
                self._drafts[0].like_clusters.add(old)
                self._drafts[1].like_clusters.add(new)
        self._add(order.of_clusters(old_graph, new_graph, partners, self._relocated))

    def _compare_members(self, scopes: tuple[Scope, Scope]) -> None:
        for name in scopes[0].members if self._new_names else ():
            if (new_name := self._new_names.get(name)) is not None and new_name in scopes[1].members:
                self._drafts[0].hidden_members.add((scopes[0], name))
                self._drafts[1].hidden_members.add((scopes[1], new_name))
        for side in _SIDES:
            for name, (_, statements) in scopes[side].members.items():
                if name in scopes[1 - side].members:
                    continue
                self._relocated.add(name)
                if self._altered[side].issuperset(statements):
                    self._drafts[side].hidden_members.add((scopes[side], name))

    def _compare_vertices(self, old: Vertex, new: Vertex) -> bool:
        """Gives whether nothing is reported that could have moved it among the nodes."""
        vertices = old, new
        is_displaced = (
            old.id.text in self._relocated or old.made_by in self._altered[0] or new.made_by in self._altered[1]
        )
        if (old.record and old.record.digest) == (new.record and new.record.digest) and inherits_alike(old, new):
            self._defaults.note_heirs(old, new)
            return not is_displaced
        settings = self._settings("node", old, new, new.own, () if is_displaced else None)
        for side in _SIDES:
            vertex, own, others = vertices[side], settings[side], settings[1 - side]
            record: Node | None = None
            if len(own) > 1 and not others:
                # A lost statement is one change, though an edge keeps the node itself.
                record = Group(kinds.NODE, own, vertex.start, vertex.end, title=f"node {vertex.id.text} > attributes")
            elif own or len(others) == 1 or (old.record and new.record and not others):
                record = node_record(vertex, own)
            self._drafts[side].records[vertex] = record
        return not is_displaced and {node.digest for node in settings[0]} == {node.digest for node in settings[1]}

    def _settings(
        self, target: str, old: Item, new: Item, new_own: Attributes, heeded: Collection[str] | None = None
    ) -> _Settings:
        """The attributes of a pair, less those that one writes out and the other inherits.

        Inherited ones, of all names or of those `heeded`, are put in if they differ though no default was edited.
        """
        on_node = target == "node"
        before, after = [*old.overridden], [*new.overridden]
        for name in {**old.own, **new_own}:
            first, second = old.own.get(name), new_own.get(name)
            if not (first and second):
                effects = first or old.inherited.get(name), second or new.inherited.get(name)
                if effect(effects[0], on_node=on_node) == effect(effects[1], on_node=on_node):
                    continue
            before += [first] if first else []
            after += [second] if second else []
        self._defaults.note_heirs(old, new)
        crossed = []
        for name in {**old.inherited, **new.inherited}:
            first, second = old.inherited.get(name), new.inherited.get(name)
            if name in old.own or name in new_own or (heeded is not None and name not in heeded):
                continue
            differs = effect(first, on_node=on_node) != effect(second, on_node=on_node)
            if differs and not self._defaults.blame(target, first, second):
                crossed.append(name)
        if crossed and (inherited := self._defaults.crossed(target, crossed, old, new)):
            before.append(inherited[0])
            after.append(inherited[1])
        return before, after
