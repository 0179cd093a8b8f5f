"""Runs one tool in its own interpreter: a task on each line of the input, an outcome on each of the output."""

import json
import os
import resource
import signal
import sys
from collections.abc import Callable
from functools import partial

from evidence import delegate52, tools

CAP_SECONDS = 10


def _processor_time() -> float:
    """With that of child processes, since one evaluator runs `make`."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _outcome(compare: Callable[[], tools.Comparison] | None, locate: bool) -> dict:
    if compare is None:
        return {"failure": "other format"}
    # Neither signal is handled, so it ends the process even inside a C library.
    signal.setitimer(signal.ITIMER_PROF, CAP_SECONDS)
    signal.alarm(20 * CAP_SECONDS)
    started = _processor_time()
    try:
        comparison = compare()
        seconds = _processor_time() - started
    except Exception:
        return {"failure": "refused"}
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.alarm(0)
    places = comparison.places() if locate else []
    return {"noticed": comparison.noticed, "loss": round(comparison.loss, 9), "seconds": seconds, "places": places}


def main(tool: str, checkout: str = "") -> None:
    # Some tools print as they work.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        fields, locate = json.loads(line)
        task = tools.Task(*fields)
        compare = delegate52.prepare(checkout, task) if checkout else partial(getattr(tools, tool), task)
        print(json.dumps(_outcome(compare, locate)), file=answers, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
