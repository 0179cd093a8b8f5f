"""Shuffled JSON records, 70% edited, against deepdiff and graphtage: python tests/benchmarks/peers.py

Needs `pip install deepdiff graphtage`. Exits 1 if a target is missed.
"""

import json
import sys
import time

from documents import pair

import fidelity

TARGET = 100


def timed(work, rounds):
    seconds = []
    for _ in range(rounds):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return min(seconds)


def deepdiff(seed, candidate):
    from deepdiff import DeepDiff

    return lambda: DeepDiff(json.loads(seed), json.loads(candidate), ignore_order=True)


def graphtage(seed, candidate):
    from graphtage.json import build_tree
    from graphtage.printer import DEFAULT_PRINTER

    DEFAULT_PRINTER.quiet = True
    return lambda: build_tree(json.loads(seed)).diff(build_tree(json.loads(candidate))).edited_cost()


def check(seed, candidate, edited):
    """Each edited amount is found, paired with its own record, and all else is moves."""
    changes = fidelity.score(seed, candidate, "json").changes
    found = [(change.before, change.after) for change in changes if change.kind != "moved"]
    old, new = ({record["id"]: repr(record["amount"]) for record in json.loads(side)} for side in (seed, candidate))
    assert sorted(found) == sorted((old[key], new[key]) for key in old if old[key] != new[key])
    assert len(found) == edited


def main():
    missed = False
    for peer, size in ((deepdiff, 400), (graphtage, 160)):
        _, *sides, edited = pair("json", size, "shuffled", share=0.7)
        seed, candidate = (side["books.json"].decode() for side in sides)
        check(seed, candidate, edited)
        ours = timed(lambda: fidelity.score(seed, candidate, "json"), 5)  # noqa: B023
        theirs = timed(peer(seed, candidate), 1)
        print(f"| {peer.__name__} | {size} | {theirs:.1f} s | {ours * 1000:.0f} ms | {theirs / ours:.0f} |", flush=True)
        missed |= theirs / ours < TARGET
    return missed


if __name__ == "__main__":
    sys.exit(main())
