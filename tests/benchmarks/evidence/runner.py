"""Gives each tool the pairs of the documents that it reads."""

import json
import os
import signal
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from evidence.pairs import Pair, trials
from evidence.seeds import Seed

_STOPPED_BY_CAP = (-signal.SIGPROF, -signal.SIGALRM)


class Tool(NamedTuple):
    name: str
    python: str
    arguments: list[str]  # the worker's
    accepts: Callable[[Seed], bool]


class Outcome(NamedTuple):
    failure: str = ""  # "other format", "refused" or "over the cap"
    noticed: bool = False
    loss: float = 0
    seconds: float = 0
    places: Sequence[tuple[int, int]] = ()


@dataclass
class Results:
    read: list[Seed] = field(default_factory=list)
    unread: list[Seed] = field(default_factory=list)
    outcomes: dict[Pair, Outcome] = field(default_factory=dict)


class Worker(ExitStack):
    """A tool's process, which is started again after a pair that passed the cap."""

    def __init__(self, tool: Tool) -> None:
        super().__init__()
        self._tool = tool
        self._start()

    def _start(self) -> None:
        folder = self.enter_context(tempfile.TemporaryDirectory())
        self._log = Path(folder, "log")
        command = [self._tool.python, "-m", "evidence.worker", *self._tool.arguments]
        settings = {"PYTHONPATH": str(Path(__file__).parents[1]), "PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self.enter_context(self._log.open("w"))}
        process = subprocess.Popen(command, cwd=folder, env=os.environ | settings, text=True, **pipes)
        self._process = self.enter_context(process)

    def compare(self, pair: Pair) -> Outcome:
        task = pair.seed.domain, pair.seed.files, pair.seed.file, pair.before, pair.after
        print(json.dumps([task, pair.lines is not None]), file=self._process.stdin, flush=True)
        if answer := self._process.stdout.readline():
            return Outcome(**json.loads(answer))
        if self._process.wait() not in _STOPPED_BY_CAP:
            raise SystemExit(f"{self._log.read_text()[-2000:]}\n{self._tool.name} died on {pair.seed.name}")
        self._start()
        return Outcome("over the cap")


def run(tool: Tool, work: list[tuple[Seed, list[Pair]]]) -> Results:
    results = Results()
    with Worker(tool) as worker:
        for seed, pairs in work:
            if not tool.accepts(seed):
                continue
            # The trials also load what the tool needs, so that the pairs' times leave that out.
            itself, *others = trials(seed)
            first = worker.compare(itself)
            if first.failure == "other format":
                continue
            passed = not (first.failure or first.noticed)
            if passed and all(each.noticed or each.failure == "refused" for each in map(worker.compare, others)):
                results.read.append(seed)
                results.outcomes |= {pair: worker.compare(pair) for pair in pairs}
            else:
                results.unread.append(seed)
    return results
