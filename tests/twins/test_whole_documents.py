"""The compiled core on every fixture: it agrees with Python, and keeps nothing."""

import gc
import random
import sys

from fuzz import DOCUMENTS, mutated
from twins.agreement import disagreements

import fidelity


def test_trees_and_reports_are_those_of_pure_python():
    assert list(disagreements(2, DOCUMENTS)) == []


def blocks_after_scoring(pairs):
    for pair in pairs:
        fidelity.score(*pair)
    # It keeps the names that were looked up.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    gc.collect()
    return sys.getallocatedblocks()


def test_scoring_again_takes_no_more_memory():
    by_size = sorted(DOCUMENTS, key=lambda path: -path.stat().st_size)
    smallest = {(path.parent, path.suffix): path for path in by_size}.values()
    pairs = [(path, {path.name: mutated(path.read_bytes(), random.Random(path.name))}) for path in smallest]
    counts = [blocks_after_scoring(pairs) for _ in range(3)]
    assert counts[2] - counts[1] < 20, counts
