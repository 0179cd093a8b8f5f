"""How time and memory grow with ten times the input: python tests/benchmarks/scale.py [FORMAT ...]

Each pair is scored in a process of its own. Exits 1 if a target is missed. Linux only.
"""

import ctypes
import json
import pickle
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from documents import FORMATS, TEMPLATES, VARIANTS, pair

TIME_GROWTH, MEMORY_GROWTH, MEMORY_PER_BYTE = 13, 11, 50
SCHEDULE = (1, 5), (10, 1), (1, 5)


def resident(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(path):
    """Print the processor time, and the memory above that of a process that has scored a tiny pair."""
    import fidelity

    tiny, (domain, seed, candidate, edited), variant = pickle.loads(Path(path).read_bytes())
    fidelity.score(tiny[1], tiny[2], domain)
    # Memory that was used and freed so far would hide as much of the small pair's.
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    started = time.process_time()
    report = fidelity.score(seed, candidate, domain)
    seconds = time.process_time() - started
    corrupted = sum(change.kind == "corrupted" for change in report.changes)
    assert corrupted == edited, (corrupted, edited)
    assert variant == "shuffled" or len(report.changes) == edited
    print(json.dumps([seconds, resident("VmHWM") - before]))


def run(format_, size, variant, rounds):
    """The time and the memory of each round, and the size of the input."""
    documents = pair(format_, size, variant)
    with tempfile.NamedTemporaryFile() as file:
        pickle.dump((pair(format_, 1000 if format_ == "prose" else 20, "all edited"), documents, variant), file)
        file.flush()
        command = [sys.executable, __file__, "--measure", file.name]
        results = [
            json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout) for _ in range(rounds)
        ]
    return [(*result, sum(len(content) for side in documents[1:3] for content in side.values())) for result in results]


def main(formats):
    print("| document | copy | small, s | large, s | time grows | memory grows | memory per input byte |")
    print("|---|---|--:|--:|--:|--:|--:|")
    missed = False
    for format_ in formats or FORMATS:
        size = 100_000 if format_ == "prose" else 2000 if format_ in TEMPLATES else 10_000
        for variant in VARIANTS:
            # Ten small pairs around one large, so that a machine whose speed drifts treats both alike.
            before, [large], after = (run(format_, size * times, variant, rounds) for times, rounds in SCHEDULE)
            small = [statistics.mean(column) for column in zip(*before, *after, strict=True)]
            ratios = large[0] / small[0], large[1] / small[1], large[1] / large[2]
            limits = TIME_GROWTH, MEMORY_GROWTH, MEMORY_PER_BYTE
            missed |= any(ratio > limit for ratio, limit in zip(ratios, limits, strict=True))
            figures = " | ".join([f"{small[0]:.2f}", f"{large[0]:.2f}", *(f"{ratio:.1f}" for ratio in ratios)])
            print(f"| {format_} | {variant} | {figures} |", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(measure(sys.argv[2]) if sys.argv[1:2] == ["--measure"] else main(sys.argv[1:]))
