"""`fidelity guard` and `fidelity restore`."""

from __future__ import annotations

from argparse import PARSER, ArgumentParser, Namespace
from pathlib import Path

from fidelity.cli.flags import AddCommand, Outcome, UsageError, add_policy_flags, policy_of
from fidelity.cli.output import add_output_flags, report_one
from fidelity.cli.progress import say
from fidelity.cli.protecting import protect_documents
from fidelity.errors import ConflictError
from fidelity.render.wording import Folders, folder_of, printable


def add_commands(command: AddCommand) -> None:
    guard = command(
        "guard",
        help="let a command edit a working copy, and apply the edit only if it passes",
        usage="%(prog)s PATH [options] -- COMMAND [ARGUMENT ...]",
        description="Run a command where PATH names a working copy, which replaces the original if it passes the"
        " policy. Exits 0 if it did, 1 if the edit was rejected, and 2 if the command failed or on an error.",
    )
    guard.set_defaults(run=_guard)
    _add_document(guard)
    # Unlike "+", this leaves a `--` among the command's own words alone.
    guard.add_argument("words", nargs=PARSER, metavar="COMMAND", help="a program that edits PATH in place; no shell")
    guard.add_argument("--attempts", type=int, default=1, metavar="N", help="try a rejected edit again (default: 1)")
    guard.add_argument("--timeout", type=float, metavar="S", help="the seconds that each attempt may take")
    guard.add_argument("--label", metavar="TEXT", help="what to call the step in the history")
    add_policy_flags(guard)
    add_output_flags(guard)

    restore = command(
        "restore",
        help="bring back a guarded step, after saving the present state",
        description="Bring back a step byte for byte. The present state is saved first, so this can be undone.",
    )
    restore.set_defaults(run=_restore)
    _add_document(restore)
    restore.add_argument("step", type=int, metavar="STEP", help="its number in `fidelity history`; 0 is the seed")


def _add_document(command: ArgumentParser) -> None:
    command.add_argument("path", metavar="PATH", help="a file or a folder")
    command.add_argument("--store", metavar="FOLDER", help="default: .fidelity beside the file, or in the folder")


def _guard(arguments: Namespace) -> Outcome:
    from fidelity.gate.steps.guarding import Attempts, Step
    from fidelity.gate.steps.originals import Original
    from fidelity.gate.steps.running import Command
    from fidelity.render.results import Result

    words = arguments.words[arguments.words[0] == "--" :]
    if not words:
        raise UsageError("no command follows --; see fidelity guard --help")
    if arguments.timeout is not None and not 0 < arguments.timeout < 1e9:
        raise UsageError(f"--timeout must be a number of seconds above 0, not {arguments.timeout:g}")
    original = Original(arguments.path, policy_of(arguments), arguments.label, arguments.store)
    protect_documents(arguments, [arguments.path])
    command = Command(words, arguments.path, original.given, arguments.timeout)
    attempts = Attempts(original, command.place_in)

    def edit(step: Step) -> None:
        if step.attempt > 1:
            say(f"attempt {step.attempt - 1} was rejected, and is kept at {attempts.kept}")
        if outside := command.run(step):
            names = ", ".join(outside[:3]) + (f" and {len(outside) - 3} more" if outside[3:] else "")
            say(f"what the command wrote outside {arguments.path} is discarded: {names}")

    try:
        verdict = attempts.retry(edit, arguments.attempts)
    except BaseException as error:
        for note in getattr(error, "__notes__", ()):
            say(note)
        if isinstance(error, ConflictError):
            say("if the command itself wrote to the original, that edit is unchecked; have it write to $FIDELITY_PATH")
        raise
    if not verdict.passed:
        say(f"{arguments.path} is unchanged; the rejected attempt is kept at {attempts.kept}")
    folder = folder_of(Path(arguments.path))
    return int(not verdict.passed), report_one(Result(arguments.path, verdict, Folders(folder, folder)), arguments)


def _restore(arguments: Namespace) -> Outcome:
    from fidelity.gate.steps.restoring import restore

    number = restore(arguments.path, arguments.step, store=arguments.store)
    return 0, [printable(f"{arguments.path} is as it was at step {arguments.step}; this is step {number}")]
