"""What shows only with both documents in hand: a block renamed with its references, and where order can differ."""

from __future__ import annotations

import posixpath
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence

from fidelity.domains.infra.kinds import BLOCK, EXPRESSION, SCOPE, SERIES, STRING
from fidelity.domains.infra.modules import Configuration
from fidelity.options import Options
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.reconciling import by_name
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import FILE, Group, Node, Side, rewrite, walk

_ADDRESS = compiled(r"(?<![\w.-])(?:(?:data|ephemeral|resource)\.)?+[\w-]++\.[\w-]++")
_INTERPOLATION = compiled(r"(?<![$%])[$%]\{[^}]*+")


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    def in_common_terms(old: Node, new: Node) -> tuple[Node, Node]:
        old, new, _ = reconcile_remarks(seed._replace(root=old), candidate._replace(root=new), options)
        return _without_needless_series(old, _with_old_references(old, new))

    root = _in_scopes_of(seed.root, candidate.root)
    return *in_common_terms(*by_name(seed.root, root, lambda node: node.kind is SCOPE, in_common_terms)), ()


def _in_scopes_of(seed: Node, candidate: Node) -> Node:
    """The candidate with its scopes named as the seed would, since a file more or less can alter what they share."""
    if not isinstance(seed, Configuration) or not isinstance(candidate, Configuration):
        return candidate
    if (seed.folder, seed.home) == (candidate.folder, candidate.home):
        return candidate
    scopes = _by_path(candidate)
    if scopes.keys().isdisjoint(_by_path(seed)):
        return candidate  # the whole was renamed
    nodes = scopes.pop(seed.home, []) + [node for node in candidate.children if node.kind.name == FILE]
    for path, members in scopes.items():
        nodes.append(Group(SCOPE, members, members[0].start, members[0].end, posixpath.relpath(path, seed.folder)))
    return candidate.with_children(nodes)


def _by_path(root: Configuration) -> dict[str, list[Node]]:
    found: dict[str, list[Node]] = {}
    for node in root.children:
        if node.kind is SCOPE:
            path = posixpath.join(root.folder, node.name or "")
            found.setdefault(path, []).extend(each.moved(node.shift) for each in node.children)
        elif node.kind.name != FILE:
            found.setdefault(root.home, []).append(node)
    return found


def _without_needless_series(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Open each series that has no order to compare, so that a block which is lost or retyped is just that block."""
    old, new = list(seed.children), list(candidate.children)
    before, after = _edited_blocks(old, new), _edited_blocks(new, old)
    for name in before.keys() & after.keys():
        i, j = before[name], after[name]
        ordered = {*_repeated_types(old[i])}.intersection(_repeated_types(new[j]))
        old[i], new[j] = _opened(old[i], ordered), _opened(new[j], ordered)
    return seed.with_children(old), candidate.with_children(new)


def _edited_blocks(records: Sequence[Node], others: Sequence[Node]) -> dict[str | None, int]:
    """The indexes of the blocks that the other side lacks, by their names, if no two of them have the same."""
    known = {node.digest for node in others}
    found = {index: node.name for index, node in enumerate(records) if node.digest not in known}
    counts = Counter(found.values())
    return {
        name: index for index, name in found.items() if counts[name] == 1 and records[index].kind.name == BLOCK.name
    }


def _repeated_types(block: Node) -> Iterator[Hashable]:
    return (node.key for node in walk(block) if node.kind is SERIES and len(node.children) > 1)


def _opened(block: Node, ordered: set[Hashable]) -> Node:
    members: list[Node] = []
    for member in block.children:
        if member.kind is not SERIES:
            members.append(member)
            continue
        blocks = [_opened(each, ordered) for each in member.children]
        members += (
            [member.with_children(blocks)] if member.key in ordered else [each.moved(member.shift) for each in blocks]
        )
    return block.with_children(members)


def _with_old_references(seed: Node, candidate: Node) -> Node:
    """The candidate as if its references had the seed's names, so that a new name is one change, at the block."""
    old, new = ({node.name: node for node in root.children if node.name} for root in (seed, candidate))
    gone = {name: node for name, node in old.items() if name not in new and _ADDRESS.fullmatch(name)}
    fresh = {name: node for name, node in new.items() if name not in old and _ADDRESS.fullmatch(name)}
    if not gone or not fresh:
        return candidate
    earlier = _by_content(gone)
    renamed = {
        names[0]: earlier[content][0]
        for content, names in _by_content(fresh).items()
        if len(names) == len(earlier.get(content, ())) == 1
    }
    if not renamed:
        return candidate

    def restored(node: Node) -> Node:
        meaning = _respelled(node, lambda address: renamed.get(address[0], address[0]))
        return node if meaning == node.meaning else node.changed(meaning=meaning)

    return rewrite(candidate, restored)


def _by_content(records: Mapping[str, Node]) -> dict[Hashable, list[str]]:
    """Their names, by their type and all that they hold but references to one another."""

    def masked(address: Match) -> str:
        return "" if address[0] in records else address[0]

    found: dict[Hashable, list[str]] = {}
    for name, record in records.items():
        values = sorted(("" if node is record else node.name or "", _respelled(node, masked)) for node in walk(record))
        found.setdefault((name.rpartition(".")[0], *values), []).append(name)
    return found


def _respelled(node: Node, spell: Callable[[Match], str]) -> str:
    """A leaf's meaning with each address in its code spelled anew."""
    if node.kind is STRING:
        return _INTERPOLATION.sub(lambda code: _ADDRESS.sub(spell, code[0]), node.meaning)
    return _ADDRESS.sub(spell, node.meaning) if node.kind is EXPRESSION else node.meaning
