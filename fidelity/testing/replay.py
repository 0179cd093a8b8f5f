"""Score the same pairs in other processes, under other hash seeds."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence

import fidelity
from fidelity.registry import get_domain

IN_REPLAY = "FIDELITY_TESTING_REPLAY"


def is_registered(domain: fidelity.Domain) -> bool:
    try:
        return get_domain(domain.name) is domain
    except fidelity.DomainError:
        return False


def hash_seed_failures(domain: str, pairs: Sequence[object]) -> Iterator[str]:
    job = pickle.dumps((sys.path, _home(get_domain(domain)), domain, pairs))
    code = "import pickle, sys; job = pickle.load(sys.stdin.buffer); sys.path[:] = job[0]\n"
    code += "from fidelity.testing.replay import _replay; _replay(*job[1:])"
    results = []
    for hash_seed in ("1", "2"):
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed, IN_REPLAY: "1"}
        run = subprocess.run([sys.executable, "-c", code], input=job, env=environment, capture_output=True, check=False)
        if run.returncode:
            cause = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            yield f"deterministic: another process cannot score it; define the domain at a module's top level ({cause})"
            return
        results.append(run.stdout)
    if results[0] != results[1]:
        yield "deterministic: the reports differ under another hash seed; does the parser iterate over a set?"


def _home(domain: fidelity.Domain) -> tuple[str, str | None] | None:
    """The name and the file of a module that holds the domain."""
    own = domain.formats[0].parse.__module__
    for name in sorted(sys.modules, key=lambda name: name != own):
        members = getattr(sys.modules[name], "__dict__", {})
        if any(value is domain for value in list(members.values())):
            return name, members.get("__file__")
    return None


def _replay(home: tuple[str, str | None] | None, domain: str, pairs: Sequence[tuple[dict[str, bytes], ...]]) -> None:
    import contextlib
    import importlib
    import runpy

    if home:
        name, file = home
        with contextlib.redirect_stdout(sys.stderr):
            try:
                members = vars(importlib.import_module(name)) if name != "__main__" else {}
            except ImportError:
                members = {}
            members = members or runpy.run_path(file or "")
        found = next(each for each in members.values() if isinstance(each, fidelity.Domain) and each.name == domain)
        if not is_registered(found):
            fidelity.register(found)
    for seed, candidate in pairs:
        print(ascii(fidelity.score(seed, candidate, domain).to_dict()))
