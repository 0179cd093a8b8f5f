"""Which leftovers are worth comparing, without comparing them all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, product

from fidelity.align.features import Features

_ALL_PAIRS = 144
_RARE = 24  # a feature that more candidates have than this leads to none of them
_CLUES = 5  # rare features followed for each seed
_RATED = 3  # candidates rated for each seed
_BANDS = 4
_COMMON_WORTH = 0.2


def likely_pairs(seed: Mapping[int, Features], candidate: Mapping[int, Features]) -> Iterable[tuple[int, int]]:
    """For each seed, the few candidates that share its rarest features."""
    if len(seed) * len(candidate) <= _ALL_PAIRS or min(len(seed), len(candidate)) <= 2:
        return product(seed, candidate)
    pairs, unsure = _by_rare_features(seed, candidate)
    if unsure:
        # Where no single value is rare (rows of 0s and 1s), most of a record together still is.
        bands = {j: _bands(features) for j, features in candidate.items()}
        pairs += _by_rare_features({i: _bands(seed[i]) for i in unsure}, bands)[0]
    return pairs


def _by_rare_features(
    seed: Mapping[int, Features], candidate: Mapping[int, Features]
) -> tuple[list[tuple[int, int]], list[int]]:
    counts = Counter(chain.from_iterable(candidate.values()))
    count = counts.get
    clues = {}
    unsure = []
    for i, features in seed.items():
        rare = sorted((each for each in features if 0 < count(each, 0) <= _RARE), key=counts.__getitem__)
        clues[i] = rare[:_CLUES]
        if len(rare) < 2:
            unsure.append(i)
    del counts, count
    holders: dict[Hashable, list[int]] = {clue: [] for each in clues.values() for clue in each}
    for j, features in candidate.items():
        for feature in features:
            if feature in holders:
                holders[feature].append(j)
    pairs = []
    for i, each in clues.items():
        votes: dict[int, float] = {}
        for clue in each:
            vote = 1 + 1 / len(holders[clue])
            for j in holders[clue]:
                votes[j] = votes.get(j, 0) + vote
        best = sorted(votes, key=votes.__getitem__, reverse=True)[:_RATED]
        pairs += [(i, j) for j in best if 2 * votes[j] >= votes[best[0]]]
    return pairs, unsure


def _bands(features: Features) -> Features:
    """The features with each quarter left out in turn."""
    cuts = [len(features) * band // _BANDS for band in range(_BANDS + 1)]
    return [hash((*features[: cuts[band]], *features[cuts[band + 1] :])) for band in range(_BANDS)]


class Rater:
    """Rates a pair, counting little what most siblings have anyway: a common word, or one value throughout."""

    def __init__(self, sample: Sequence[Features] = ()) -> None:
        counts = Counter(chain.from_iterable(sample))
        self._common = {feature for feature, count in counts.items() if 2 * count > len(sample)}

    def rate(self, seed: Features, candidate: Features) -> float:
        both = set(seed).intersection(candidate)
        common = self._common
        if not both or not common:
            return 2 * len(both) / (len(seed) + len(candidate))
        discount = 1 - _COMMON_WORTH
        size = (
            len(seed)
            + len(candidate)
            - discount * (len(common.intersection(seed)) + len(common.intersection(candidate)))
        )
        return 2 * (len(both) - discount * len(both & common)) / size


def best_first(rated: list[tuple[float, int, int]]) -> Iterator[tuple[int, int]]:
    """The best pairs that use no index twice. Of equally good ones, the nearest."""
    seeds, candidates = set(), set()
    for _, i, j in sorted(rated, key=lambda pair: (-round(pair[0], 9), abs(pair[1] - pair[2]), pair[1], pair[2])):
        if i not in seeds and j not in candidates:
            seeds.add(i)
            candidates.add(j)
            yield i, j
