"""Namespaces in a tree. A name is compared with its address, as `{address}name`, and so is a prefix in a value."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from sys import intern

from fidelity.syntax.differing import Part, edited
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.xml.elements import Element, Scope
from fidelity.tree import NOWHERE, Group, Kind, Node, Value

NAMESPACE = Kind("namespace", "essential", loose=True)

_PREFIXED = compiled(r"(?<![\w.-])([^\W\d][\w.-]*+):(?=[^\W\d]|\*)")
_WORD = compiled(r"[^ \t\n]+")
_QNAME = compiled(r"[^\W\d][\w.-]*+:[^\W\d][\w.-]*+")
_EXPANDED = compiled(r"\{([^{}]*+)\}([^\W\d][\w.-]*+|\*)")
_XSI_TYPE = "@{http://www.w3.org/2001/XMLSchema-instance}type"
# In these vocabularies, these attributes hold names which take the default namespace.
_SCHEMAS = {"http://www.w3.org/2001/XMLSchema", "http://schemas.xmlsoap.org/wsdl/"}
_TYPE_NAMES = {"@type", "@base", "@ref", "@itemType", "@memberTypes", "@substitutionGroup", "@refer"}
_TYPE_NAMES |= {"@element", "@message", "@binding"}
_PREFIX_LISTS = {
    "@{http://schemas.openxmlformats.org/markup-compatibility/2006}Ignorable",
    "@exclude-result-prefixes",
    "@extension-element-prefixes",
}


class Declaring(Group):
    """An element that declares prefixes. They are no content, but a changed address is reported there."""

    __slots__ = ("scope",)

    scope: Scope


def resolved_attribute(element: Element, name: str, value: str) -> str | None:
    """What a value means with its prefixes resolved, as in a type or an XPath; None if it has none."""
    scope = element.scope
    if name == _XSI_TYPE or (name in _TYPE_NAMES and element.namespace in _SCHEMAS):
        default = f"{{{scope.default}}}" if scope.default else ""
        return " ".join(
            _resolved(word, scope) or word if ":" in word else default + word for word in _WORD.findall(value)
        )
    if name in _PREFIX_LISTS:
        return " ".join(f"{{{address}}}*" if (address := scope.get(word)) else word for word in _WORD.findall(value))
    return _resolved(value, scope) if ":" in value else None


def resolved_text(element: Element, text: str) -> str | None:
    """Likewise for text that is one prefixed name, such as a SOAP fault's code."""
    return _resolved(text, element.scope) if _QNAME.fullmatch(text) else None


def _resolved(value: str, scope: Scope) -> str | None:
    resolved = _PREFIXED.sub(lambda match: f"{{{address}}}" if (address := scope.get(match[1])) else match[0], value)
    return None if resolved == value else resolved


@dataclass(eq=False)
class _Declaration:
    """One `xmlns`, with the nodes that use it and how often they use each local name."""

    address: str
    prefix: str = ""
    path: str = ""
    span: tuple[int, int] = (NOWHERE, NOWHERE)
    #: The other side declares its address too.
    kept: bool = False
    users: list[int] = field(default_factory=list)
    names: Counter[str] = field(default_factory=Counter)

    def node(self, number: int, path: str) -> Node:
        return Value(NAMESPACE, self.address or "no namespace", *self.span, f"xmlns {number}", title=path)


def with_declarations_compared(seed: list[Part], candidate: list[Part]) -> list[Node]:
    """The two roots, such that a changed address is one change and not one for each name that follows from it."""
    roots = [seed[0].node, candidate[0].node]
    changed = _changed_at_the_root(*roots)
    if _names_differ_by_address(seed, candidate):
        sides = [_Uses(seed), _Uses(candidate)]
        moves = [*_moves(sides[1], sides[0], backwards=True), *_moves(sides[0], sides[1], backwards=False)]
        roots = [side.rewritten() for side in sides]
        explained = {declaration.address for pair in moves for declaration in pair}
        changed = moves + [pair for pair in changed if pair[0].address not in explained]
    if changed:
        paths = [_path(old, new) for old, new in changed]
        for side, root in enumerate(roots):
            added = [pair[side].node(number, paths[number]) for number, pair in enumerate(changed)]
            roots[side] = root.changed(children=[*added, *root.children])
    return roots


def _path(old: _Declaration, new: _Declaration) -> str:
    """The seed's declaration, unless the candidate's is a new one inside it."""
    return new.path if not old.path or (old.kept and new.path) else old.path


def _declarations(node: Declaring, path: str, shift: int) -> Iterator[_Declaration]:
    shift += node.shift
    for prefix, address in node.scope.declared.items():
        start, end = node.scope.spans[prefix]
        attribute = f"@xmlns:{prefix}" if prefix else "@xmlns"
        yield _Declaration(
            address, prefix, f"{path} > {attribute}" if path else attribute, (start + shift, end + shift)
        )


def _changed_at_the_root(seed: Node, candidate: Node) -> list[tuple[_Declaration, _Declaration]]:
    """Prefixes of the root whose address is another. No name may use them, and yet a reader of the values may."""
    old, new = (
        {
            declaration.prefix: declaration
            for child in root.children
            if isinstance(child, Declaring)
            for declaration in _declarations(child, str(child.title), root.shift)
        }
        for root in (seed, candidate)
    )
    common = {each.address for each in old.values()} & {each.address for each in new.values()}
    pairs = [(old[prefix], new[prefix]) for prefix in old if prefix in new]
    return [pair for pair in pairs if pair[0].address not in common and pair[1].address not in common]


def _names_in(node: Node) -> Iterator[tuple[str, str]]:
    """The address and the local name of a node, and of the names in its value."""
    if node.name is not None:
        address, _, local = node.name.rpartition("}")
        if address or isinstance(node, Group):
            yield address.partition("{")[2], local
    if isinstance(node, Value) and node.meaning != node.shown:
        yield from _EXPANDED.findall(node.meaning)


def _names_differ_by_address(seed: list[Part], candidate: list[Part]) -> bool:
    surplus = Counter(name for part in seed for name in _names_in(part.node))
    surplus.subtract(Counter(name for part in candidate for name in _names_in(part.node)))
    return not {local for _, local in +surplus}.isdisjoint(local for _, local in -surplus)


class _Uses:
    """Which declaration each name in a tree follows from. Only one on an element that differs can have changed."""

    def __init__(self, differing: list[Part]) -> None:
        self.declarations: list[_Declaration] = []
        self.suspects: list[_Declaration] = []
        self.counts: Counter[tuple[str, str]] = Counter()
        self._edits: dict[int, partial[Node]] = {}
        self._parts: list[Part] = []
        differs = {id(part.node) for part in differing}
        in_force: dict[str, list[_Declaration]] = defaultdict(list)
        stack: list[tuple[Part, int] | list[_Declaration]] = [(differing[0], 0)]
        while stack:
            item = stack.pop()
            if isinstance(item, list):
                for declaration in item:
                    in_force[declaration.address].pop()
                continue
            part, shift = item
            node, number = part.node, len(self._parts)
            self._parts.append(part)
            if isinstance(node, Declaring):
                stack.append(declared := list(_declarations(node, self._path(part), shift)))
                self.declarations += declared
                self.suspects += declared if id(node) in differs else ()
                for declaration in declared:
                    in_force[declaration.address].append(declaration)
            for address, local in _names_in(node):
                self.counts[address, local] += 1
                if declared := in_force[address]:
                    declared[-1].users.append(number)
                    declared[-1].names[local] += 1
            stack += [(Part(child, number, i), shift + node.shift) for i, child in enumerate(node.children)][::-1]

    def _path(self, part: Part) -> str:
        steps = []
        while part.parent >= 0:
            steps.append(str(part.node.title))
            part = self._parts[part.parent]
        return " > ".join(reversed(steps))

    def readdress(self, declaration: _Declaration, address: str) -> None:
        edit = partial(_readdressed, {declaration.address: address})
        for number in declaration.users:
            earlier = self._edits.get(number, edit)
            if earlier is not edit:  # a value may hold names of several namespaces
                self._edits[number] = partial(_readdressed, earlier.args[0] | edit.args[0])
            else:
                self._edits[number] = edit

    def rewritten(self) -> Node:
        return edited(self._parts, self._edits)


def _moves(side: _Uses, other: _Uses, *, backwards: bool) -> Iterator[tuple[_Declaration, _Declaration]]:
    """Declarations most of whose names the other side has under another address; the seed's comes first."""
    lacking: dict[str, Counter[str]] = defaultdict(Counter)
    for (address, local), count in (other.counts - side.counts).most_common():
        if len(lacking[local]) < 8:
            lacking[local][address] = count
    counterparts = {declaration.address: declaration for declaration in reversed(other.declarations)}
    declared = {declaration.address for declaration in side.declarations}
    for declaration in side.suspects:
        own = declaration.address
        votes: Counter[str] = Counter()
        for local, count in declaration.names.items():
            spare = min(count, side.counts[own, local] - other.counts[own, local])
            for address, wanted in lacking[local].items():
                votes[address] += max(min(spare, wanted), 0)
        address, agreed = max(votes.items(), key=lambda vote: vote[1], default=("", 0))
        kept = sum(min(count, other.counts[own, local]) for local, count in declaration.names.items())
        # One `<a:x>` turned to `<b:x>` is that element's change, while the other names of `a` stay.
        if not agreed or (kept and agreed < declaration.names.total()):
            continue
        for local, count in declaration.names.items():
            side.counts[own, local] -= count
            side.counts[address, local] += count
            if address in lacking[local]:
                lacking[local][address] -= count
        side.readdress(declaration, address)
        counterpart = counterparts.get(address) or _Declaration(address)
        counterpart.kept = address in declared
        yield (counterpart, declaration) if backwards else (declaration, counterpart)


def _readdressed(addresses: dict[str, str], node: Node) -> Node:
    def expanded(match: Match) -> str:
        address = addresses.get(match[1], match[1])
        return f"{{{address}}}{match[2]}" if address else match[2]

    name = node.name and intern(_EXPANDED.sub(expanded, node.name))
    if isinstance(node, Group):
        # Attributes are kept in the order of their names, and come first.
        children = sorted(
            node.children, key=lambda child: (0, child.name) if (child.name or "").startswith("@") else (1, "")
        )
        return node.changed(name=name, children=children)
    if isinstance(node, Value) and node.meaning != node.shown:
        return node.changed(name=name, meaning=_EXPANDED.sub(expanded, node.meaning))
    return node.changed(name=name)
