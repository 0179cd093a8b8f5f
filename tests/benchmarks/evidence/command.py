"""Sets fidelity beside other tools on the same pairs, and prints the tables of docs/evidence.md."""

import argparse
import difflib
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from evidence import seeds
from evidence.figures import located
from evidence.pairs import HARMLESS, pairs
from evidence.runner import Results, Tool, run
from evidence.seeds import Seed
from evidence.tables import tables

FAR = 0.2


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python tests/benchmarks/evidence", description=__doc__)
    add = parser.add_argument
    # Not `resolve`: a virtual environment's interpreter is a link, and must be called by its own path.
    python = {"metavar": "PYTHON", "type": os.path.abspath, "default": sys.executable}
    add("corpus", nargs="*", type=Path, help="laid out as <domain>/<id>/<files>; default: the project's fixtures")
    add("--peers-python", **python, help="an interpreter with deepdiff, PyYAML, daff and musicdiff")
    add("--delegate52", metavar="CHECKOUT", type=os.path.abspath, help="a checkout of microsoft/delegate52")
    add("--delegate52-python", **python, help="an interpreter that can import that checkout")
    add("--make", metavar="FOLDER", type=Path, help="trusted makefiles, as <id>/<files>: their evaluator runs `make`")
    add("--domain", action="append", help="only this domain; may be repeated")
    add("--draw", type=int, default=0, help="the seed of the random choices")
    add("--misses", action="store_true", help="also list the pairs that fidelity gets wrong")
    arguments = parser.parse_args()
    for folder in filter(None, [*arguments.corpus, arguments.delegate52, arguments.make]):
        if not Path(folder).is_dir():
            parser.error(f"{folder} is not a folder")
    return arguments


def _seeds(arguments: argparse.Namespace) -> list[Seed]:
    found = [seed for corpus in arguments.corpus for seed in seeds.in_corpus(corpus)] or list(seeds.fixtures())
    if arguments.make:
        found = [seed for seed in found if seed.domain != "makefile"] + [*seeds.in_domain(arguments.make, "makefile")]
    return [seed for seed in [*found, *seeds.generated()] if seed.domain in (arguments.domain or [seed.domain])]


def _tools(arguments: argparse.Namespace) -> Iterator[Tool]:
    def is_safe(seed: Seed) -> bool:
        """Their evaluator for Python runs the code, and that for fiction asks a model."""
        if seed.domain == "makefile":
            return bool(arguments.make) and seed.origin == "real"
        return seed.domain not in ("python", "fiction")

    yield Tool("fidelity", sys.executable, ["fidelity"], lambda _: True)
    if arguments.delegate52:
        yield Tool("DELEGATE-52", arguments.delegate52_python, ["delegate52", arguments.delegate52], is_safe)
    yield Tool("line diff", sys.executable, ["line_diff"], lambda _: True)
    for name, accepts in {
        "deepdiff": lambda seed: seed.file.endswith((".json", ".geojson", ".yaml")),
        "daff": lambda seed: seed.file.endswith((".csv", ".tsv")) or seed.domain == "transit",
        "musicdiff": lambda seed: "<score-partwise" in seed.text,
    }.items():
        if subprocess.run([arguments.peers_python, "-c", f"import {name}"], capture_output=True).returncode:
            print(f"{name} is left out: {arguments.peers_python} cannot import it", file=sys.stderr)
        else:
            yield Tool(name, arguments.peers_python, [name], accepts)


def misses(ours: Results) -> Iterator[str]:
    """Each document that fidelity did not read, and each pair that it got wrong, with the first lines that differ."""
    yield from (f"not read: {seed.domain}/{seed.name}" for seed in ours.unread)
    for pair, outcome in ours.outcomes.items():
        if outcome.failure:
            fault = outcome.failure
        elif outcome.noticed == (pair.kind in HARMLESS):
            fault = "false alarm" if outcome.noticed else "missed"
        elif pair.lines and not located(outcome.places, pair.lines):
            fault = "not located"
        elif pair.share and pair.kind != "wrong values" and abs(outcome.loss - pair.share) > FAR:
            fault = f"loss {outcome.loss:.2f} for {pair.share:.2f}"
        else:
            continue
        diff = list(difflib.unified_diff(pair.before.split("\n"), pair.after.split("\n"), n=0, lineterm=""))[2:5]
        yield "\n    ".join(
            [f"{fault}: {pair.seed.domain}/{pair.seed.name}, {pair.kind}", *(each[:160] for each in diff)]
        )


def main() -> None:
    arguments = _arguments()
    work = [(seed, pairs(seed, arguments.draw)) for seed in _seeds(arguments)]
    results = {}
    for tool in _tools(arguments):
        print(f"running {tool.name}", file=sys.stderr)
        results[tool.name] = run(tool, work)
    print(*tables(results), sep="\n")
    if arguments.misses:
        print(*misses(results["fidelity"]), sep="\n")
