"""Attributes and blocks, under the addresses that Terraform gives them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from fidelity.domains.infra.expressions import Parser
from fidelity.domains.infra.kinds import BLOCK, EXPRESSION, SERIES, SETTINGS, STRING
from fidelity.domains.infra.scanner import NAME
from fidelity.domains.infra.terms import escaped
from fidelity.syntax.data import make_object
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Source, Value

# What an address begins with, by the block's type and its number of labels.
_PREFIXES = {
    ("variable", 1): "var",
    ("local", 1): "local",
    ("module", 1): "module",
    ("output", 1): "output",
    ("provider", 1): "provider",
    ("check", 1): "check",
    ("resource", 2): "resource",
    ("data", 2): "data",
    ("ephemeral", 2): "ephemeral",
}
_RESERVED = frozenset(_PREFIXES.values())
# `terraform fmt` writes these old forms of a variable's type out.
_OLD_TYPES: dict[tuple[Kind, str], str] = {
    **{(EXPRESSION, name): f"{name}(any)" for name in ("list", "map", "set")},
    (STRING, "string"): "string",
    (STRING, "list"): "list(string)",
    (STRING, "map"): "map(string)",
}
_is_name = compiled(NAME).fullmatch


@dataclass(slots=True)
class Block:
    """A block as it is written. What node it becomes depends on where it stands."""

    type: str
    labels: Sequence[str]
    items: list[Node | Block]
    start: int
    end: int


Item = Node | Block


def read_item(parser: Parser) -> Item:
    """An attribute or a block, and the line break after it."""
    start, name = parser.start, parser.name()
    item: Item
    if parser.accept("="):
        item = parser.value(start, name)
    else:
        labels = read_labels(parser)
        item = Block(name, labels, _read_body(parser), start, parser.passed)
    if parser.word not in ("\n", ""):
        raise parser.fault("the end of the line")
    return item


def read_labels(parser: Parser) -> list[str]:
    """A block's labels, and the brace after them."""
    labels = []
    while not parser.accept("{"):
        if parser.type == "name":
            labels.append(parser.name())
        elif parser.word.startswith('"') and (label := parser.string()).kind is STRING:
            labels.append(label.value)
        else:
            raise parser.fault("'{'" if labels else "'=' or '{'")
    return labels


def _read_body(parser: Parser) -> list[Item]:
    items: list[Item] = []
    if parser.word not in ("\n", "}"):
        start, name = parser.start, parser.name()
        parser.expect("=")
        items.append(parser.value(start, name))
    else:
        parser.depth += 1
        parser.source.check_depth(parser.depth)
        parser.skip_lines()
        items += parser.plain_attributes()
        while parser.word not in ("}", ""):
            if parser.depth > 1 and parser.at_declaration():
                break  # braces were lost, and reading on would only nest ever deeper
            items.append(read_item(parser))
            parser.skip_lines()
            items += parser.plain_attributes()
        parser.depth -= 1
    parser.expect("}")
    return items


def top_level(source: Source, item: Item) -> list[Node]:
    """The records that an item is. Each local is one, since it is all the same which block holds it."""
    if isinstance(item, Node):
        return [item]
    if item.type == "locals" and not item.labels and all(isinstance(each, Node) for each in item.items):
        nodes = (each for each in item.items if isinstance(each, Node))
        return [node if node.name is None else node.changed(name=f"local.{node.name}") for node in nodes]
    name = _address(item)
    if name.startswith("var."):
        item.items = [_with_modern_type(source, each) for each in item.items]
    node = _node(source, item, name, SETTINGS if name == "terraform" else BLOCK)
    if item.type == "provider":
        node.title = next((f"{name}.{each.meaning}" for each in node.children if each.name == "alias"), None)
    return [node]


def in_series(blocks: list[Node], type_: str) -> Group:
    namesakes: dict[str | None, list[Node]] = {}
    for block in blocks:
        namesakes.setdefault(block.name, []).append(block)
    for name, same in namesakes.items():
        for number, block in enumerate(same if len(same) > 1 else (), 1):
            block.title = f"{name} {number}"
    return Group(SERIES, blocks, blocks[0].start, blocks[-1].end, key=type_, title="")


def _node(source: Source, block: Block, name: str, kind: Kind = BLOCK) -> Group:
    members: list[Node] = []
    series: dict[str, tuple[int, list[Node]]] = {}
    for item in block.items:
        if isinstance(item, Node):
            members.append(item)
            continue
        # The parts of the `terraform` block may come together from several files, in any order.
        type_ = item.type if kind is SETTINGS else f"in {block.type}"
        node = _node(source, item, _heading(item))
        if type_ not in series:
            series[type_] = len(members), []
            members.append(node)
        series[type_][1].append(node)
    for type_, (index, blocks) in series.items():
        members[index] = in_series(blocks, type_)
    return make_object(source, members, block.start, block.end, name, kind)


def _heading(block: Block) -> str:
    return " ".join([block.type, *(f'"{escaped(label)}"' for label in block.labels)])


def _address(block: Block) -> str:
    prefix = _PREFIXES.get((block.type, len(block.labels)))
    if prefix is None or not all(map(_is_name, block.labels)):
        return _heading(block)
    if prefix == "resource" and block.labels[0] not in _RESERVED:
        return ".".join(block.labels)
    return ".".join([prefix, *block.labels])


def _with_modern_type(source: Source, item: Item) -> Item:
    if isinstance(item, Block) or item.name != "type" or not (modern := _OLD_TYPES.get((item.kind, item.meaning))):
        return item
    node = Value(EXPRESSION, item.shown, item.start, item.end, item.name, modern)
    if item.kind is STRING:
        source.problem("quoted-type", f"Terraform no longer takes a type in quotes: write {modern}", node)
    return node
