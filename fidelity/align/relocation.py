"""Report the leftovers that moved to another parent, or were wrapped in a new one, or unwrapped."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.align import severity
from fidelity.align.collector import Findings
from fidelity.align.findings import Finding
from fidelity.align.kinship import is_edited
from fidelity.align.leftovers import Leftovers
from fidelity.align.order import out_of_order
from fidelity.align.places import Place, path_of
from fidelity.align.strays import TWINS_TRIED, Stray, StrayPair, is_near, pair_strays, upwards
from fidelity.tree import Group


def relocate(gaps: Sequence[Leftovers], findings: Findings) -> list[tuple[Place, Place]]:
    """Take such leftovers out of their gaps, report their moves and wrappers, and return the pairs."""
    pairs = pair_strays(gaps)
    if not pairs:
        return []

    found = [_as_named(seed, candidate) for seed, candidate in pairs]
    touched = {stray.top for pair in pairs for stray in pair}
    shells: list[tuple[Finding, Place]] = []
    swollen: set[Place] = set()
    for side, is_seed in ((0, True), (1, False)):
        contents: dict[Place, list[Stray]] = {}
        for stray in (pair[side] for pair in pairs if not pair[side].is_top):
            contents.setdefault(stray.top, []).append(stray)
        for wrapper, strays in contents.items():
            content = [stray.place for stray in strays]
            facing = strays[0].gap.candidate if is_seed else strays[0].gap.seed
            if twins := _itself(wrapper, content, facing, touched):
                found.append(twins if is_seed else twins[::-1])
                touched.add(twins[1])
                swollen.add(wrapper)
            else:
                shells.append((_shell(wrapper, content, is_seed), wrapper))
    wrapped = _wrapped_in_place([pair for pair in pairs if swollen.isdisjoint(stray.top for stray in pair)])
    findings.moved([(seed.place, candidate.place) for seed, candidate in pairs if seed.place not in wrapped])
    for shell, wrapper in shells:
        findings.add(shell, wrapper)
    for gap in gaps:
        gap.drop(touched)
    return found


def _itself(
    wrapper: Place, content: list[Place], facing: Sequence[Place], touched: set[Place]
) -> tuple[Place, Place] | None:
    """The wrapper without the content, and its partner, if it is an old group that only took in its neighbours."""
    node = wrapper.node
    if any(place.parent is not wrapper for place in content) or len(content) == len(node.children):
        return None
    taken = {place.index for place in content}
    rest = node.with_children([None if index in taken else child for index, child in enumerate(node.children)])
    for other in facing[:TWINS_TRIED]:
        same = (other.node.kind, other.node.name, other.node.key) == (node.kind, node.name, node.key)
        if same and other not in touched and isinstance(other.node, Group) and is_edited(rest, other.node):
            return wrapper.holding(rest), other
    return None


def _wrapped_in_place(pairs: list[StrayPair]) -> set[Place]:
    """The seed's nodes that only gained or lost a parent, and kept their order."""
    held: dict[Place, float] = {}
    for stray in (stray for pair in pairs for stray in pair):
        held[stray.top] = held.get(stray.top, 0.0) + stray.place.node.weight
    by_parent: dict[Place, list[StrayPair]] = {}
    for seed, candidate in pairs:
        if is_near(seed, candidate):
            # With no order to say where a field belongs, one that ends up in a large new record has moved.
            mostly = all(2 * held[stray.top] >= stray.top.node.weight for stray in (seed, candidate))
            if seed.gap.parent.node.kind.ordered or mostly:
                by_parent.setdefault(seed.gap.parent, []).append((seed, candidate))
    wrapped = set()
    for siblings in by_parent.values():
        placed = [pair for pair in siblings if all(map(_is_in_sequence, pair))]
        positions = [
            tuple(place.index for place in upwards(candidate.place, candidate.top))[::-1] for _, candidate in placed
        ]
        ranks = {position: rank for rank, position in enumerate(sorted(positions))}
        strays = out_of_order([ranks[position] for position in positions], [seed.place.weight for seed, _ in placed])
        wrapped |= {seed.place for seed, _ in siblings} - {placed[index][0].place for index in strays}
    return wrapped


def _is_in_sequence(stray: Stray) -> bool:
    parent = stray.place.parent
    return parent is not None and parent.node.kind.ordered and not stray.place.node.kind.loose


def _as_named(seed: Stray, candidate: Stray) -> tuple[Place, Place]:
    """A list that was put under a key has its new name from the wrapper, which is reported already."""
    old, new = seed.place.node, candidate.place.node
    if seed.is_top != candidate.is_top and (old if seed.is_top else new).name is None and old.name != new.name:
        return seed.place, candidate.place.holding(new.changed(name=old.name))
    return seed.place, candidate.place


def _shell(wrapper: Place, content: list[Place], is_seed: bool) -> Finding:
    """The finding for what is left of a wrapper without its content."""
    content.sort(key=lambda place: place.extent)
    weight = max(wrapper.weight - sum(place.weight for place in content), 0.0)
    rest = severity.of_nodes([wrapper.node], without={id(place.node) for place in content})
    how_bad = severity.worst([rest, severity.of_kind(wrapper.node.kind)])
    quote = _without(wrapper, content)
    # A wrapper that paths leave out goes by its first named part.
    steps = [place for place in upwards(content[0], wrapper) if place.label]
    path = path_of(steps[-1] if steps else wrapper)
    if is_seed:
        finding = Finding("deleted", path, how_bad, before=quote, seed=wrapper.extent, deletion=weight)
        finding.note = "content from inside it remains"
    else:
        finding = Finding("added", path, how_bad, after=quote, candidate=wrapper.extent, addition=weight)
        finding.note = "wraps content of the seed"
    return finding


def _without(wrapper: Place, content: list[Place]) -> str:
    source = wrapper.source
    if source is None or not all(place.has_source for place in content):
        return f"{wrapper.label or wrapper.node.kind.name} …"
    start = wrapper.extent[0]
    pieces: list[str] = []
    done = 0
    for place in content:
        between = source[done : max(place.extent[0] - start, done)]
        if not pieces or any(map(str.isalnum, between)):
            pieces.append(between + "…")
        done = max(place.extent[1] - start, done)
    return ("".join(pieces) + source[done:]).strip("\n")
