"""Match siblings, from the cheap and sure ways to the costly and unsure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from fidelity.align.features import Features, comparable, likeness, one_wraps_the_other, shared
from fidelity.align.matching import FREE, Matching
from fidelity.align.phrases import PHRASE, match_runs, without_chance
from fidelity.align.sequence import common_ends, equal_blocks
from fidelity.align.similarity import Rater, best_first, likely_pairs
from fidelity.tree import Node, Value

_ALIKE = 0.5
_SURELY_ALIKE = 0.75
_SAME_KEY_BONUS = 0.35
_SAME_PLACE_BONUS = 0.15
# Two notes of one length, or two calls with no argument, share this little by chance.
_TELLING_FEATURES = 3
_SAMPLE = 12


def match(matching: Matching) -> None:
    """Pair the siblings that their content identifies. What only position can pair stays free."""
    for step in (_by_digest, _by_label, _by_name, _by_content):
        seeds, candidates = matching.free()
        if not seeds or not candidates:
            return
        step(matching, seeds, candidates)


def match_ends(matching: Matching, equal: Callable[[Node, Node], bool]) -> None:
    """Pair from both ends inwards, as long as the siblings are `equal`: a series may be a little off throughout."""
    seeds, candidates = range(len(matching.seed)), range(len(matching.candidate))
    for pairs in (zip(seeds, candidates, strict=False), zip(reversed(seeds), reversed(candidates), strict=False)):
        for i, j in pairs:
            if FREE == matching.forward[i] == matching.backward[j] and equal(matching.seed[i], matching.candidate[j]):
                matching.pair(i, j)
            else:
                break


def _by_digest(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    old = [matching.seed[i].digest for i in seeds]
    new = [matching.candidate[j].digest for j in candidates]
    if matching.ordered and len(old) == len(new) and _essentials_in_place(matching, seeds, candidates):
        return
    if len(set(old)) < len(old) or len(set(new)) < len(new):
        seeds, candidates = _in_sequence(matching, seeds, candidates, old, new)
    waiting: dict[int, list[int]] = {}
    for j in reversed(candidates):
        waiting.setdefault(matching.candidate[j].digest, []).append(j)
    for i in seeds:
        if same := waiting.get(matching.seed[i].digest):
            matching.pair(i, same.pop())


def _essentials_in_place(matching: Matching, seeds: list[int], candidates: list[int]) -> bool:
    """Pair by position if no essential value differs then: an accent passed to the next note, and no note moved."""

    def essentials(record: Node) -> list[int]:
        return [child.digest for child in record.children if child.essential]

    for i, j in zip(seeds, candidates, strict=True):
        seed, candidate = matching.seed[i], matching.candidate[j]
        if seed.digest != candidate.digest:
            same = seed.kind is candidate.kind and seed.kind.record and seed.key == candidate.key
            if not same or len(found := essentials(seed)) < 2 or found != essentials(candidate):
                return False
    for i, j in zip(seeds, candidates, strict=True):
        matching.pair(i, j)
    return True


def _in_sequence(
    matching: Matching, seeds: list[int], candidates: list[int], old: list[int], new: list[int]
) -> tuple[list[int], list[int]]:
    """Which of several identical records is which, only their neighbours can say. Gives those still to pair."""
    blocks = equal_blocks(old, new)
    counts = Counter(old), Counter(new)
    edited = matching.ordered and counts[0] != counts[1]
    head, tail = common_ends(old, new)
    middle = slice(head, -tail or None)
    mostly_changed = 2 * (sum(length for _, _, length in blocks) - head - tail) < len(old) - head - tail
    if edited and mostly_changed and _all_in_place(matching, seeds[middle], candidates[middle]):
        blocks = [(0, 0, head), (len(old) - tail, len(new) - tail, tail)]
    elif matching.ordered and not edited:
        # All is still there, so a few records that are in line by chance must not break up a run that moved.
        blocks = [block for block in blocks if block[2] >= PHRASE or block[0] in (0, len(old) - tail)]
    for start, new_start, length in blocks:
        for offset in range(length):
            matching.pair(seeds[start + offset], candidates[new_start + offset])
    if edited:
        _repeats_in_place(matching, *counts)
    if matching.ordered:
        match_runs(matching, *counts)
    return without_chance(matching, *counts) if edited else matching.free()


def _all_in_place(matching: Matching, seeds: list[int], candidates: list[int]) -> bool:
    """Pair by position if every record was edited where it stands, as in a transposed tune."""
    if len(seeds) != len(candidates) or len(seeds) < _SAMPLE:
        return False
    pairs = list(zip(seeds, candidates, strict=True))
    if not all(_edited_in_place(matching, i, j) for i, j in pairs[:: len(pairs) // _SAMPLE]):
        return False
    for i, j in pairs:
        if matching.seed[i].kind.family == matching.candidate[j].kind.family:
            matching.pair(i, j)
    return True


def _repeats_in_place(matching: Matching, old: Counter[int], new: Counter[int]) -> None:
    """A C changed to a D here, and a D to a C there, are two corruptions and no moves."""
    for gap in matching.gaps(()):
        if len(gap.seed) == len(gap.candidate):
            for i, j in zip(*gap, strict=True):
                digests = matching.seed[i].digest, matching.candidate[j].digest
                if any(old[each] > 1 or new[each] > 1 for each in digests) and _edited_in_place(matching, i, j):
                    matching.pair(i, j)


def _edited_in_place(matching: Matching, i: int, j: int) -> bool:
    seed, candidate = matching.seed[i], matching.candidate[j]
    if seed.kind.family != candidate.kind.family:
        return False
    if isinstance(seed, Value) and isinstance(candidate, Value):
        return True
    return likeness(matching.features(seed), matching.features(candidate)) >= _ALIKE


def _by_label(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    """Keep to the pairs through which the references were resolved."""
    for i, j in _equal_and_unique(matching, seeds, candidates, lambda node: node.label):
        matching.pair(i, j)


def _by_name(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    """Pair the fields that are the only ones of their name, or of their kind in a record."""

    def field(node: Node) -> Hashable:
        if node.name is not None:
            return node.name
        return None if matching.ordered or node.key is not None else (node.kind.name,)

    pairs = list(_equal_and_unique(matching, seeds, candidates, field))
    if pairs:
        old, new = Counter(map(field, matching.seed)), Counter(map(field, matching.candidate))
        for i, j in pairs:
            seed, candidate = matching.seed[i], matching.candidate[j]
            if old[field(seed)] == new[field(seed)] == 1 and not one_wraps_the_other(seed, candidate):
                matching.pair(i, j)


def _equal_and_unique(
    matching: Matching, seeds: list[int], candidates: list[int], identity: Callable[[Node], Hashable]
) -> Iterator[tuple[int, int]]:
    old, new = _unique(matching.seed, seeds, identity), _unique(matching.candidate, candidates, identity)
    return ((i, new[same]) for same, i in old.items() if i != FREE and new.get(same, FREE) != FREE)


def _unique(nodes: Sequence[Node], indexes: list[int], identity: Callable[[Node], Hashable]) -> dict[Hashable, int]:
    found: dict[Hashable, int] = {}
    for index in indexes:
        if (same := identity(nodes[index])) is not None:
            found[same] = FREE if same in found else index
    return found


def _key(node: Node) -> Hashable:
    return None if node.key is None else (node.kind.family, node.name, node.key)


def _by_content(matching: Matching, seeds: list[int], candidates: list[int]) -> None:
    """Pair by key and by similarity. The key and the place are hints, which content can outweigh."""
    seed, candidate = matching.seed, matching.candidate
    keyed = list(_equal_and_unique(matching, seeds, candidates, _key))
    if len(seeds) == len(candidates) == len(keyed) == 1:
        matching.pair(*keyed[0])
        return
    gaps = matching.gaps(matching.moved())
    if len(seeds) == len(candidates) == len(gaps) == 1:
        return  # position will pair them, with no need to read them
    old = {i: matching.features(seed[i]) for i in seeds}
    new = {j: matching.features(candidate[j]) for j in candidates}
    rater = Rater(_sample(matching))
    for i, j in keyed:
        if rater.rate(old[i], new[j]) >= _SURELY_ALIKE:
            matching.pair(i, j)
            del old[i], new[j]
    if not old or not new:
        return

    seed_gap = {i: gap for gap in gaps for i in gap.seed}
    candidate_gap = {j: gap for gap in gaps for j in gap.candidate}
    facing = {i: j for gap in gaps if len(gap.seed) == len(gap.candidate) for i, j in zip(*gap, strict=True)}
    likely = dict.fromkeys([*likely_pairs(old, new), *keyed, *facing.items()])
    by_key = dict(keyed)
    rated = []
    for i, j in likely:
        if i not in old or j not in new or seed[i].kind.family != candidate[j].kind.family:
            continue
        rating = rater.rate(old[i], new[j]) if comparable(old[i], new[j]) else 0.0
        near = seed_gap[i] is candidate_gap[j]
        if seed[i].key is not None and _key(seed[i]) == _key(candidate[j]):
            rating = max(rating + _SAME_KEY_BONUS, _ALIKE)
        elif not _is_telling(matching, seed[i], candidate[j], old[i], new[j], near):
            continue
        if (facing.get(i) == j or (near and i not in facing)) and by_key.get(i, j) == j:
            rating += _SAME_PLACE_BONUS
        if rating >= _ALIKE:
            rated.append((rating, i, j))

    unsure = set()
    for i, j in best_first(rated):
        if not one_wraps_the_other(seed[i], candidate[j]):
            matching.pair(i, j)
            if matching.ordered and (seed[i].key is None or seed[i].key != candidate[j].key):
                unsure.add(i)
    # A weak likeness is enough to stay in place, but not to have moved.
    for i in unsure.intersection(matching.moved() if unsure else ()):
        partner = new[matching.forward[i]]
        if likeness(old[i], partner) < _ALIKE or shared(old[i], partner) < min(_TELLING_FEATURES, _most(old[i])):
            matching.unpair(i)


def _most(features: Features) -> int:
    return max(len(features) - 1, 2) if len(features) > 1 else 1


def _is_telling(matching: Matching, seed: Node, candidate: Node, old: Features, new: Features, near: bool) -> bool:
    """Whether what the two share could identify them, rather than be chance."""
    if near or min(len(old), len(new)) >= _TELLING_FEATURES:
        return True
    # A field that was renamed keeps its value; a flag or a digit is anybody's.
    if seed.name != candidate.name:
        return old == new and (
            bool(seed.children) or (len(seed.meaning) > 1 and seed.meaning not in ("true", "false", "null"))
        )
    return not matching.ordered


def _sample(matching: Matching) -> list[Features]:
    """The features of a few siblings, to show what they all have."""
    seed = matching.seed
    if len(seed) < 6:
        return []
    sample = [node for node in seed[:: max(len(seed) // _SAMPLE, 1)] if node.weight < 1000]
    return list(map(matching.features, sample)) if len(sample) >= 6 else []
