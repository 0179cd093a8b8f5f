"""The compiled core and pure Python must give the same trees and reports, on sound and on damaged files.

python tests/twins/agreement.py EXAMPLES [DOMAIN or FILE ...]
"""

import os
import pickle
import random
import subprocess
import sys
import warnings
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from fuzz import DOCUMENTS, mutated

import fidelity
from fidelity.tree import walk
from fidelity.tree.twins import COMPILED

PLAIN_FIELDS = ("name", "start", "end", "shift", "weight", "essential", "scale", "linked", "meaning", "shown")


def described(document):
    """Digests differ between processes, so each is given as the first node that has it."""
    first = {}
    return [
        (
            type(node).__name__,
            node.kind.name,
            (node.kind.importance, node.kind.family, node.kind.optional, node.kind.ordered),
            *(getattr(node, field) for field in PLAIN_FIELDS),
            node.title if isinstance(node.title, str) else node.title is None,
            node.key if isinstance(node.key, str) else node.key is None,
            first.setdefault(node.digest, len(first)),
            len(node.children),
        )
        for root in document.roots.values()
        for node in walk(root)
    ]


def outcome(seed, name, data):
    report = fidelity.score(seed, {name: data}).to_dict()
    try:
        return [report, *described(fidelity.parse({name: data}, seed.domain))]
    except fidelity.FidelityError as error:
        return [report, repr(error)]


def outcomes(examples, paths):
    warnings.simplefilter("ignore", fidelity.FidelityWarning)
    for path in paths:
        seed, data, rng = fidelity.parse(path), path.read_bytes(), random.Random(path.name)
        for case in (data, *(mutated(data, rng) for _ in range(examples))):
            yield path.name, case, outcome(seed, path.name, case)


def disagreements(examples, paths):
    """For each case that differs: the file's name, its damaged content, and the first thing that differs."""
    assert COMPILED
    command = [sys.executable, __file__, str(examples), *map(str, paths)]
    with subprocess.Popen(command, env=os.environ | {"FIDELITY_PURE_PYTHON": "1"}, stdout=subprocess.PIPE) as pure:
        for name, case, ours in outcomes(examples, paths):
            if ours != (theirs := pickle.load(pure.stdout)):
                pairs = zip([*ours, None], [*theirs, None], strict=False)
                yield name, case, next(pair for pair in pairs if pair[0] != pair[1])


def main(examples, *wanted):
    paths = [path for path in DOCUMENTS if not wanted or path.parent.name in wanted]
    paths += [path for path in map(Path, wanted) if path.is_file()]
    if os.environ.get("FIDELITY_PURE_PYTHON"):
        assert not COMPILED
        for _, _, each in outcomes(int(examples), paths):
            pickle.dump(each, sys.stdout.buffer)
        return 0
    count = 0
    for count, (name, case, (ours, theirs)) in enumerate(disagreements(int(examples), paths), 1):  # noqa: B007
        print(f"{name}: {case!r}\n  compiled: {ours}\n  Python:   {theirs}")
    print(f"{count} of {len(paths) * (int(examples) + 1)} cases differ")
    return bool(count)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
