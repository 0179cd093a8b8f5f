"""Calls the evaluators of a DELEGATE-52 checkout, as its harness does."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path, PurePath

from evidence.tools import Comparison, Files, Task

_STATE = {"state_id": "basic_state", "solution_folder": "basic_state"}

# The evaluators go by a file's suffix, so a file gets the one that they expect for its format.
_SUFFIXES = {
    ".ent": ".pdb",
    ".gv": ".dot",
    ".hledger": ".ledger",
    ".journal": ".ledger",
    ".marcxml": ".xml",
    ".net": ".cir",
    ".sd": ".sdf",
    ".sp": ".cir",
    ".vot": ".xml",
    ".yara": ".yar",
}
_ONLY_SUFFIX = {"dns": ".zone", "makefile": ".mk", "satellite": ".tle"}


def _renamed(domain: str, files: Files) -> Files:
    def rename(name: PurePath) -> str:
        if domain == "docker":
            return "Dockerfile"
        return name.stem + (_ONLY_SUFFIX.get(domain) or _SUFFIXES.get(name.suffix, name.suffix))

    return {rename(PurePath(name)): text for name, text in files.items()}


def prepare(checkout: str, task: Task) -> Callable[[], Comparison] | None:
    """Lay the seed out as a sample in the working directory. None if no evaluator is meant for its format."""
    if checkout not in sys.path:
        sys.path.append(checkout)
        Path("prompts").symlink_to(Path(checkout, "prompts"))
    import domains

    if task.domain not in domains.DOMAIN_NAMES:
        return None
    evaluator = domains.get_domain(task.domain)
    seed, candidate = (_renamed(task.domain, side) for side in task.sides())
    [damaged] = _renamed(task.domain, {task.file: ""})
    if not damaged.endswith(tuple(evaluator.file_format)):
        return None

    sample = Path(evaluator.samples_folder, "sample")
    shutil.rmtree(sample, ignore_errors=True)
    (sample / "basic_state").mkdir(parents=True)
    state = _STATE | {"context": list(seed)}
    (sample / "sample.json").write_text(json.dumps({"start_state": "basic_state", "states": [state]}))
    for name, text in seed.items():
        (sample / "basic_state" / name).write_text(text, "utf-8")

    def compare() -> Comparison:
        result = evaluator.evaluate_context("sample", candidate, state)
        if result.get("error") not in (None, "no_error"):
            raise ValueError(result["error"])
        loss = round(1 - float(result["score"]), 9)
        return Comparison(loss > 0, loss)

    return compare
