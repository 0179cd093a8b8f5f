"""`relay`: check all that was given, make the runs, and drive them."""

from __future__ import annotations

import inspect
import os
import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from fidelity.errors import FidelityError, FidelityWarning, HarnessError
from fidelity.gate.files import AnyPath
from fidelity.harness.delegates import Delegate
from fidelity.harness.digests import digest
from fidelity.harness.environments import Environment, read_environments
from fidelity.harness.jsonl import Row
from fidelity.harness.relays.asking import abandonable
from fidelity.harness.relays.commands import Command
from fidelity.harness.relays.driving import Watcher, drive
from fidelity.harness.relays.records import as_logged
from fidelity.harness.relays.runs import Plan, Run
from fidelity.harness.relays.scrubbing import Scrubber
from fidelity.harness.relays.settings import Settings
from fidelity.options import Options, as_options
from fidelity.reading import parse


def relay(
    delegate: Delegate | Sequence[AnyPath],
    log: AnyPath,
    environments: AnyPath | Iterable[AnyPath] = (),
    *,
    model: str | None = None,
    round_trips: int = 10,
    runs: int = 1,
    random_seed: int = 0,
    distractors: bool = True,
    strategy: str = "rewrite",
    pin_objective: bool = False,
    summarize_after: int | None = None,
    run_code: bool = False,
    max_turns: int = 25,
    gate: bool = False,
    attempts: int = 3,
    timeout: float | None = None,
    workers: int = 1,
    options: Options | Mapping[str, Any] | None = None,
) -> list[dict[str, Any]]:
    """Have a delegate make edits and their inverses in a chain, and score the document after each round trip.

    The delegate is a function of a `Request`, or the words of a command. Each step is added to `log`, from
    which the same call resumes. Returns the rows of the steps, without their files and replies.
    """
    settings = Settings(
        model=model,
        round_trips=round_trips,
        runs=runs,
        random_seed=random_seed,
        distractors=distractors,
        strategy=strategy,
        pin_objective=pin_objective,
        summarize_after=summarize_after,
        run_code=run_code,
        max_turns=max_turns,
        gate=gate,
        attempts=attempts,
        timeout=timeout,
        workers=workers,
        options=as_options(options),
    )
    if not isinstance(log, str | os.PathLike):
        raise HarnessError(f"log must be the path of a file, not {type(log).__name__}")
    rows = carry_out(delegate, Path(log), read_environments(environments), settings)
    if raised := next((row for row in rows if "traceback" in row), None):
        message = f"step {raised['step']} in {raised['environment']} failed:\n{raised['traceback']}"
        warnings.warn(message, FidelityWarning, stacklevel=2)
    return rows


def carry_out(
    delegate: Delegate | Sequence[AnyPath],
    log: Path,
    environments: Sequence[Environment],
    settings: Settings,
    watch: Watcher = lambda done, total, errors: None,
) -> list[Row]:
    stop = threading.Event()
    plan = _plan(delegate, environments, settings, stop)
    # The first run of every environment comes before any second one.
    runs = list(chain.from_iterable(zip(*(_runs_in(each, plan) for each in environments), strict=True)))
    steps = 2 * settings.round_trips
    with warnings.catch_warnings():
        # Of a seed, this was said when its run was made. Of a delegate's files, it is no news.
        warnings.filterwarnings("ignore", r"\d+% of the seed could not be read", FidelityWarning)
        drive(runs, log, steps, settings.workers, stop, watch)
    return [row for run in runs for row in [*run.rows, run.failure][:steps] if row]


def _runs_in(environment: Environment, plan: Plan) -> list[Run]:
    try:
        if not environment.tasks:
            raise HarnessError("it has no task with an inverse")
        seed = parse(environment.seed, environment.domain, options=plan.settings.options)
        return [Run(plan, environment, seed, number) for number in range(1, plan.settings.runs + 1)]
    except FidelityError as error:
        raise HarnessError(f"cannot relay in {environment.name}: {error}") from error


def _plan(given: object, environments: Sequence[Environment], settings: Settings, stop: threading.Event) -> Plan:
    strategy = settings.make_strategy()
    delegate: Delegate
    if inspect.iscoroutinefunction(given):
        raise HarnessError("the delegate is async; wrap it, as lambda request: asyncio.run(delegate(request))")
    if callable(given):
        is_watched = settings.timeout is not None or settings.workers > 1
        delegate = abandonable(given, settings.timeout, stop) if is_watched else given
    elif isinstance(given, list | tuple) and given and all(isinstance(word, str | os.PathLike) for word in given):
        if settings.strategy != "rewrite":
            raise HarnessError(f"a command edits the files itself, so it cannot use the strategy {settings.strategy}")
        words = [os.fspath(word) for word in given]
        given = delegate = Command(words, _file_names(environments), settings.timeout, settings.options, stop)
    else:
        raise HarnessError('a delegate is a function of a Request, or a list of words such as ["python", "agent.py"]')
    scrub = Scrubber.of(given)
    function = given.func if isinstance(given, partial) else given
    names = (settings.model, getattr(given, "model", None), getattr(function, "__name__", None), type(given).__name__)
    own = getattr(given, "settings", None)
    if own is None and settings.model is None and (marks := _marks_of(given)):
        own = {"function": digest(scrub(marks))}
    try:
        delegate_settings = as_logged(scrub(own)) if isinstance(own, Mapping) else {}
    except (TypeError, ValueError) as error:
        raise HarnessError(f"the delegate's settings go in the log, so they must be plain JSON: {error}") from None
    return Plan(
        delegate=delegate,
        model=scrub(next(name for name in names if name and isinstance(name, str))),
        delegate_settings=delegate_settings,
        simulated=getattr(given, "simulated", None) is True,
        strategy=strategy,
        settings=settings,
        scrub=scrub,
    )


def _marks_of(function: object) -> list[object]:
    """What tells lambdas apart, and partials of one function. By name alone, one would be handed another's rows."""
    if isinstance(function, partial):
        values = [*function.args, *(part for keyword in sorted(function.keywords.items()) for part in keyword)]
    elif inspect.isfunction(function) and function.__name__ == "<lambda>":
        code = function.__code__
        values = [code.co_code.hex(), *code.co_names, *code.co_consts, *(function.__defaults__ or ())]
    else:
        return []
    return [value for value in values if isinstance(value, str | int | float)]


def _file_names(environments: Sequence[Environment]) -> set[str]:
    tasks = [task for each in environments for task in each.tasks]
    required = {name for task in tasks for name in (*task.forward.required, *task.backward.required)}
    return required | {name for each in environments for name in (*each.seed, *each.distractors)}
