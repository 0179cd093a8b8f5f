"""Two documents as two trees in common terms: files pooled or named, and presentation evened out."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import splitext
from typing import NamedTuple

from fidelity.pooling import is_read, roots_of
from fidelity.tree import Document, Format, Node, Side, rewrite


class Pair(NamedTuple):
    seed: Node
    candidate: Node
    not_compared: tuple[str, ...]


def parts_of(seed: Document, candidate: Document) -> Iterator[tuple[Document, Document]]:
    """What is compared together: the two documents or, in a mixed folder, their files of each domain."""
    if not seed._by_file:
        yield seed, candidate
        return
    if not candidate.weight:
        candidate = Document(seed._domain, seed._options, (), by_file=True)
    # A folder around all the files says nothing, but one that only some of them left does.
    old, new = ({splitext(file.name)[0] for file in side._files} for side in (seed, candidate))
    folders = (seed._folder, candidate._folder) if old.isdisjoint(new) else ("", "")
    for domain in {file.domain.name: file.domain for file in (*seed._files, *candidate._files)}.values():
        yield seed._part(domain, folders[0]), candidate._part(domain, folders[1])


def pair_up(seed: Document, candidate: Document) -> Pair:
    seed_root, candidate_root = roots_of(seed, candidate)
    old, new = _formats(seed), _formats(candidate)
    if not old or not new:
        return Pair(seed_root, candidate_root, ())
    left_out: set[str] = set()
    if old.keys() != new.keys():
        one_sided = _presentation(old) ^ _presentation(new)
        seed_root = _without(seed_root, one_sided, left_out)
        candidate_root = _without(candidate_root, one_sided, left_out)
    if seed._domain.reconcile:
        sides = Side(seed_root, frozenset(old)), Side(candidate_root, frozenset(new))
        seed_root, candidate_root, names = seed._domain.reconcile(*sides, seed._options)
        left_out.update(names)
    return Pair(seed_root, candidate_root, tuple(sorted(left_out)))


def _formats(document: Document) -> dict[str, Format]:
    return {file.format.name: file.format for file in document._files if is_read(file)}


def _presentation(formats: dict[str, Format]) -> set[str]:
    return {kind for format_ in formats.values() for kind in format_.presentation}


def _without(root: Node, kinds: set[str], left_out: set[str]) -> Node:
    def keep(node: Node) -> Node | None:
        if node.kind.name not in kinds:
            return node
        left_out.add(node.kind.name)
        return None

    return rewrite(root, keep) if kinds else root
