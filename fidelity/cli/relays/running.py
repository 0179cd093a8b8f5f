"""Run `fidelity relay`, and say how it went."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from tempfile import TemporaryDirectory

from fidelity.cli.flags import Outcome, UsageError, options_of
from fidelity.cli.progress import Progress, say
from fidelity.cli.relays.choosing import check_choice, chosen_delegate
from fidelity.harness.environments import Environment, read_environments
from fidelity.harness.jsonl import Row
from fidelity.harness.relays.records import pending_path
from fidelity.harness.relays.relaying import carry_out
from fidelity.harness.relays.settings import Settings
from fidelity.harness.summaries.summarizing import summarize
from fidelity.harness.summaries.tables import table_lines
from fidelity.reading import domain_named
from fidelity.render.wording import counted, printable

_ERRORS_SHOWN = 3


def list_environments(arguments: Namespace) -> Outcome:
    rows = [("Environment", "Domain", "Tasks")]
    rows += [(each.name, each.domain, ", ".join(task.name for task in each.tasks)) for each in _environments(arguments)]
    first, second = (max(len(row[column]) for row in rows) for column in (0, 1))
    return 0, [printable(f"{name:{first}}  {domain:{second}}  {tasks}") for name, domain, tasks in rows]


def run_relays(arguments: Namespace) -> Outcome:
    check_choice(arguments)
    if arguments.output == "-" or not (arguments.output or arguments.demo):
        raise UsageError("name a file for the log with -o LOG")
    environments = _environments(arguments)
    delegate = chosen_delegate(arguments, environments)
    arguments.options = options_of(arguments)
    settings = Settings(**{field.name: getattr(arguments, field.name) for field in fields(Settings)})
    with ExitStack() as stack:
        log = arguments.output or Path(stack.enter_context(TemporaryDirectory(prefix="fidelity-")), "demo.jsonl")
        progress = stack.enter_context(Progress("steps", arguments.quiet))
        rows = carry_out(delegate, Path(log), environments, settings, progress)
    failed = [row for row in rows if "error" in row]
    _tell_of(failed, Path(log))
    lines = ["SIMULATED DAMAGE: no model was asked and no task was done.", ""] if arguments.demo else []
    lines += table_lines(summarize(rows, mix_signatures=True))
    if arguments.output:
        lines += ["", printable(f"For all that the log holds, or for other formats: fidelity summarize {log}")]
    return int(bool(failed)), lines


def _environments(arguments: Namespace) -> list[Environment]:
    wanted = {domain_named(name).name for name in arguments.domain or ()}
    environments = read_environments(arguments.environments)
    present = {each.domain for each in environments}
    if absent := sorted(wanted - present):
        raise UsageError(f"no environment is of the domain {absent[0]}; they are of {', '.join(sorted(present))}")
    return [each for each in environments if each.domain in (wanted or present)]


def _tell_of(failed: Sequence[Row], log: Path) -> None:
    for row in list({row["error"]: row for row in failed}.values())[:_ERRORS_SHOWN]:
        say(f"step {row['step']} in {row['environment']} failed:")
        for line in (row.get("traceback") or row["error"]).splitlines():
            print(f"  {printable(line)}", file=sys.stderr)
    if failed:
        say(f"{counted(len(failed), 'run')} stopped at an error, which has no score; mend its cause and run this again")
    if any(row["requests"] for row in failed):
        say(f"it will reuse the answers that those steps have had; to start them afresh, delete {pending_path(log)}")
