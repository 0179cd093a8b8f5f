"""Where one pair's time goes, and its memory: python tests/benchmarks/phases.py FILE ...

Each text file is scored against copies of itself that differ in one digit.
"""

import random
import re
import statistics
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path

import fidelity

COPIES, ROUNDS = 10, 7


def milliseconds(work):
    seconds = []
    for _ in range(ROUNDS):
        started = time.process_time()
        work()
        seconds.append(time.process_time() - started)
    return 1000 * min(seconds)


def copies_of(data):
    digits = [match.start() for match in re.finditer(rb"[1-8]", data)]
    for at in random.Random(1).sample(digits, min(COPIES, len(digits))):
        yield data[:at] + bytes([data[at] + 1]) + data[at + 1 :]


def size_of(node):
    return 1 + sum(map(size_of, node.children))


def row(path):
    data = path.read_bytes()
    files = {path.name: data}
    seed = fidelity.parse(files)
    candidates = [{path.name: copy} for copy in copies_of(data)]
    parse = partial(fidelity.parse, domain=seed.domain)
    reading = statistics.median(milliseconds(partial(parse, files)) for _ in candidates)
    rest = statistics.median(milliseconds(partial(fidelity.score, seed, each)) for each in candidates)
    tracemalloc.start()
    fidelity.score(files, candidates[0], seed.domain)
    per_byte = tracemalloc.get_traced_memory()[1] / (2 * len(data))
    tracemalloc.stop()
    nodes = sum(map(size_of, seed.roots.values()))
    return (
        f"| {path.name} | {len(data) / 1000:.1f} | {nodes} | {reading:.1f} | {rest:.1f}"
        f" | {1000 * reading / nodes:.1f} | {per_byte:.0f} |"
    )


if __name__ == "__main__":
    print("| file | kB | nodes | seed, ms | the rest, ms | µs per node | memory per input byte |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name in sys.argv[1:]:
        print(row(Path(name)), flush=True)
