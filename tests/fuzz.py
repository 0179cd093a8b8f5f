"""Fuzz every parser and the aligner with damaged fixtures: python tests/fuzz.py [EXAMPLES] [DOMAIN ...]

The test suite runs a few seeded examples of the same.
"""

import json
import random
import sys
import warnings

from support import FIXTURES

import fidelity
from fidelity.render.markdown import to_markdown
from fidelity.render.terminal import to_text
from fidelity.render.wording import Folders

DOCUMENTS = sorted(path for path in FIXTURES.glob("*/*") if path.is_file() and path.suffix != ".tree")
SPLINTERS = [
    *(bytes([byte]) for byte in b"\"'`<>&;:,.=#%*_|\\/()[]{}-+@!?^~$ \t\n\r\0\x0c\x1b\xff0"),
    *(b'"""', b"```", b"<!--", b"]]>", b"\n\n", b"\n    ", b"\n;", b"loop_", b"---\n", b"*a", b"&a ", b"/0", b"\\u"),
    *(b"1e999999999", b"9" * 5000, b"nan", "²٣\u2028\u00a0\u0301字😀".encode(), b"\\ud800", b"&#0;"),
]


def mutated(data, rng):
    """A few cuts, splices, repeats and splinters of syntax."""
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        start = rng.randint(0, len(data))
        end = start + rng.choice([0, 0, 1, 3, 20, 200])
        other = rng.randint(0, len(data))
        splinter = rng.choice(SPLINTERS)
        middle = rng.choice([b"", splinter, splinter, splinter * 40, data[other : other + 80], data[start:end] * 2])
        data = data[:start] + middle + data[end:]
    return data[: rng.randint(0, len(data))] if rng.random() < 0.1 else data


def check(seed, candidate):
    """What must hold of any report."""
    report = fidelity.score(seed, candidate)
    assert "parser-failed" not in [problem.code for problem in report.problems], report.problems
    assert abs(report.retention + report.deletion + report.corruption - 1) < 1e-9
    assert min(report.retention, report.deletion, report.corruption, report.addition) >= 0
    assert (report.score == 1) == report.intact
    assert len({change.path for change in report.changes}) == len(report.changes)
    assert all(change.path and change.weight >= 0.25 - 1e-9 for change in report.changes)
    for text in (to_text(report, Folders()), to_markdown(report, Folders()), json.dumps(report.to_dict())):
        text.encode()
    return report


def main(examples="2000", *domains):
    from hypothesis import HealthCheck, given, settings, strategies

    warnings.simplefilter("ignore", fidelity.FidelityWarning)
    for path in DOCUMENTS:
        if domains and path.parent.name not in domains:
            continue

        @settings(max_examples=int(examples), deadline=5000, database=None, suppress_health_check=list(HealthCheck))
        @given(strategies.just(path), strategies.integers(0, 2**64))
        def run(path, number):
            rng = random.Random(number)
            damaged = {path.name: mutated(path.read_bytes(), rng)}
            check(fidelity.parse(path, path.parent.name), damaged)
            try:
                seed = fidelity.parse(damaged, path.parent.name)
            except fidelity.SourceError:
                return
            if seed.weight:
                assert check(seed, damaged).intact
                check(seed, {path.name: mutated(damaged[path.name], rng)})

        run()
        print(f"{path.parent.name}/{path.name}: {examples} examples hold", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
