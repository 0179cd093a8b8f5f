"""Find the leftovers that moved to another parent, or were wrapped in a new one, or unwrapped."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.align import severity
from fidelity.align.features import WRAPPER_DEPTH, comparable, features_of, likeness
from fidelity.align.findings import Finding, Findings
from fidelity.align.kinship import is_edited
from fidelity.align.leftovers import Leftovers
from fidelity.align.order import out_of_order
from fidelity.align.places import Place, path_of
from fidelity.align.similarity import likely_pairs
from fidelity.tree import RAW, Group, Node

_ALIKE = 0.7
# Less than this turns up elsewhere by chance: in a record that is unmatched as a whole, or inside one.
_TELLING = 3
_TELLING_INSIDE = 6
_TWINS_TRIED = 8


class _Stray(NamedTuple):
    """An unmatched node, or one inside it."""

    place: Place
    top: Place
    gap: Leftovers

    @property
    def is_top(self) -> bool:
        return self.place is self.top


def relocate(gaps: Sequence[Leftovers], findings: Findings) -> list[tuple[Place, Place]]:
    """Take such leftovers out of their gaps, report their moves and wrappers, and return the pairs."""
    tops = [
        [_Stray(place, place, gap) for gap in gaps for place in gap.seed if not place.node.kind.optional],
        [_Stray(place, place, gap) for gap in gaps for place in gap.candidate if not place.node.kind.optional],
    ]
    if not all(tops):
        return []
    insides = [_insides(own, others) for own, others in (tops, tops[::-1])]
    seeds, candidates = (_sought(tops[side], tops[1 - side] + insides[1 - side]) + insides[side] for side in (0, 1))
    chooser = _Chooser()
    for seed, candidate in _identical(seeds, candidates, chooser):
        chooser.take(seed, candidate)
    for seed, candidate in _similar(
        *([stray for stray in side if chooser.is_free(stray)] for side in (seeds, candidates))
    ):
        chooser.take(seed, candidate)
    pairs = sorted(chooser.pairs, key=lambda pair: pair[0].place.order)
    if not pairs:
        return []

    found = [_as_named(seed, candidate) for seed, candidate in pairs]
    touched = {stray.top for pair in pairs for stray in pair}
    shells: list[tuple[Finding, Place]] = []
    swollen: set[Place] = set()
    for side, is_seed in ((0, True), (1, False)):
        contents: dict[Place, list[_Stray]] = {}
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
    for other in facing[:_TWINS_TRIED]:
        same = (other.node.kind, other.node.name, other.node.key) == (node.kind, node.name, node.key)
        if same and other not in touched and isinstance(other.node, Group) and is_edited(rest, other.node):
            return wrapper.holding(rest), other
    return None


def _sought(strays: list[_Stray], others: list[_Stray]) -> list[_Stray]:
    families = {stray.place.node.kind.family for stray in others} - {RAW.family}
    return [stray for stray in strays if stray.place.node.kind.family in families]


def _insides(tops: list[_Stray], others: list[_Stray]) -> list[_Stray]:
    """The nodes inside the strays that could be one of the other side's."""
    families = {stray.place.node.kind.family for stray in others}
    least = 0.5 * min(stray.place.node.weight for stray in others)
    found: list[_Stray] = []
    for top in tops:
        level = [top.place]
        for _ in range(WRAPPER_DEPTH):
            level = [
                place.child(index)
                for place in level
                if isinstance(place.node, Group)
                for index, child in enumerate(place.node.children)
                if child.weight >= least and (child.kind.family in families or child.children)
            ]
            if not level:
                break
            found += [_Stray(place, top.place, top.gap) for place in level if place.node.kind.family in families]
    return found


class _Chooser:
    """Takes pairs, but never a node together with one inside it."""

    def __init__(self) -> None:
        self.pairs: list[tuple[_Stray, _Stray]] = []
        self._taken: set[Place] = set()
        self._opened: set[Place] = set()

    def is_free(self, stray: _Stray) -> bool:
        return stray.place not in self._opened and not any(
            place in self._taken for place in _upwards(stray.place, stray.top)
        )

    def take(self, seed: _Stray, candidate: _Stray) -> None:
        if self.is_free(seed) and self.is_free(candidate):
            self.pairs.append((seed, candidate))
            for stray in (seed, candidate):
                self._taken.add(stray.place)
                self._opened.update(_upwards(stray.place, stray.top))


def _upwards(place: Place | None, top: Place) -> Iterator[Place]:
    while place and place is not top.parent:
        yield place
        place = place.parent


def _is_near(seed: _Stray, candidate: _Stray) -> bool:
    parent = seed.gap.parent
    return seed.gap is candidate.gap or (parent is candidate.gap.parent and not parent.node.kind.ordered)


def _is_plausible(seed: _Stray, candidate: _Stray) -> bool:
    node = seed.place.node
    identified = isinstance(node, Group) or node.name is not None or node.weight >= _TELLING * node.kind.unit
    if seed.is_top and candidate.is_top:
        # Two small things that swapped places are two corruptions. And siblings have had their chance.
        replaced = all(len(stray.gap.seed) == len(stray.gap.candidate) for stray in (seed, candidate))
        swapped = replaced and node.weight < _TELLING_INSIDE * node.kind.unit
        return identified and not swapped and seed.gap.parent is not candidate.gap.parent
    if not seed.is_top and not candidate.is_top:
        return False
    fills_its_wrapper = all(stray.place.node.weight >= _ALIKE * stray.top.node.weight for stray in (seed, candidate))
    return (
        _is_near(seed, candidate)
        or (identified and fills_its_wrapper)
        or (node.key is not None and node.digest == candidate.place.node.digest)
        or node.weight >= _TELLING_INSIDE * node.kind.unit
    )


def _identical(seeds: list[_Stray], candidates: list[_Stray], chooser: _Chooser) -> Iterator[tuple[_Stray, _Stray]]:
    near: dict[tuple[int, Place], list[_Stray]] = {}
    anywhere: dict[tuple[int, bool], list[_Stray]] = {}
    for stray in reversed(candidates):
        near.setdefault((stray.place.node.digest, stray.gap.parent), []).append(stray)
        anywhere.setdefault((stray.place.node.digest, stray.is_top), []).append(stray)
    for seed in sorted(seeds, key=lambda stray: -stray.place.node.weight):
        digest = seed.place.node.digest
        if (digest, True) not in anywhere and not (seed.is_top and (digest, False) in anywhere):
            continue
        for waiting in (
            near.get((digest, seed.gap.parent)),
            anywhere.get((digest, True)),
            anywhere.get((digest, False)),
        ):
            while waiting and not chooser.is_free(waiting[-1]):
                waiting.pop()
            for candidate in (waiting or [])[: -_TWINS_TRIED - 1 : -1]:
                if _is_plausible(seed, candidate):
                    yield seed, candidate


def _similar(seeds: list[_Stray], candidates: list[_Stray]) -> Iterator[tuple[_Stray, _Stray]]:
    old, new = (
        {index: features_of(stray.place.node) for index, stray in enumerate(side) if _has_substance(stray.place.node)}
        for side in (seeds, candidates)
    )
    if not old or not new:
        return
    rated = []
    for i, j in likely_pairs(old, new):
        seed, candidate = seeds[i], candidates[j]
        if seed.place.node.kind.family == candidate.place.node.kind.family and _is_plausible(seed, candidate):
            rating = likeness(old[i], new[j]) if comparable(old[i], new[j]) else 0.0
            if rating >= _ALIKE:
                # Of nodes that hold little but one another, take the one of the same children and name.
                rating += _same_children(seed.place.node, candidate.place.node)
                rated.append((-rating, seed.place.node.name != candidate.place.node.name, i, j))
    for *_, i, j in sorted(rated):
        yield seeds[i], candidates[j]


def _has_substance(node: Node) -> bool:
    return node.weight >= _TELLING * node.kind.unit > 0 or (node.kind.flows and not isinstance(node, Group))


def _same_children(seed: Node, candidate: Node) -> float:
    digests = {child.digest for child in candidate.children}
    return sum(child.digest in digests for child in seed.children) / (len(seed.children) or 1)


def _wrapped_in_place(pairs: list[tuple[_Stray, _Stray]]) -> set[Place]:
    """The seed's nodes that only gained or lost a parent, and kept their order."""
    held: dict[Place, float] = {}
    for stray in (stray for pair in pairs for stray in pair):
        held[stray.top] = held.get(stray.top, 0.0) + stray.place.node.weight
    by_parent: dict[Place, list[tuple[_Stray, _Stray]]] = {}
    for seed, candidate in pairs:
        if _is_near(seed, candidate):
            # With no order to say where a field belongs, one that ends up in a large new record has moved.
            mostly = all(2 * held[stray.top] >= stray.top.node.weight for stray in (seed, candidate))
            if seed.gap.parent.node.kind.ordered or mostly:
                by_parent.setdefault(seed.gap.parent, []).append((seed, candidate))
    wrapped = set()
    for siblings in by_parent.values():
        placed = [pair for pair in siblings if all(map(_is_in_sequence, pair))]
        positions = [
            tuple(place.index for place in _upwards(candidate.place, candidate.top))[::-1] for _, candidate in placed
        ]
        ranks = {position: rank for rank, position in enumerate(sorted(positions))}
        strays = out_of_order([ranks[position] for position in positions], [seed.place.weight for seed, _ in placed])
        wrapped |= {seed.place for seed, _ in siblings} - {placed[index][0].place for index in strays}
    return wrapped


def _is_in_sequence(stray: _Stray) -> bool:
    parent = stray.place.parent
    return parent is not None and parent.node.kind.ordered and not stray.place.node.kind.loose


def _as_named(seed: _Stray, candidate: _Stray) -> tuple[Place, Place]:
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
    # A wrapper that paths leave out, such as a file's outermost object, goes by its first named part.
    steps = [place for place in _upwards(content[0], wrapper) if place.label]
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
