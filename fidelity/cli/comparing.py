"""`fidelity score` and `fidelity check`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

import fidelity
from fidelity.cli.documents import DOCUMENT, document_at
from fidelity.cli.flags import (
    AddCommand,
    Outcome,
    add_comparing_flags,
    add_domain_flag,
    add_policy_flags,
    options_of,
    policy_of,
)
from fidelity.cli.output import add_output_flags, plain_report, report_one, wants_violations
from fidelity.cli.protecting import protect_documents
from fidelity.errors import SourceError
from fidelity.options import Options
from fidelity.render.wording import Folders, folder_of


def add_commands(command: AddCommand) -> None:
    score = command(
        "score",
        help="report what was retained, deleted, corrupted and added",
        description="Compare a candidate with its seed. Exits 0 if it is intact, 1 if not, and 2 on an error.",
    )
    score.set_defaults(run=_score)
    _add_pair(score)
    add_domain_flag(score)
    add_comparing_flags(score)

    check = command(
        "check",
        help="let the intended edit through, and nothing else",
        description="Judge a candidate by a policy. Exits 0 if it passes, 1 if not, and 2 on an error.",
    )
    check.set_defaults(run=_check)
    _add_pair(check)
    check.add_argument("--reply", action="store_true", help="CANDIDATE is a model's reply, with the documents in it")
    add_policy_flags(check)


def _add_pair(command: ArgumentParser) -> None:
    command.add_argument("seed", metavar="SEED", help=f"the original: {DOCUMENT}")
    command.add_argument("candidate", metavar="CANDIDATE", help="the copy under test, likewise")
    add_output_flags(command)


def _score(arguments: Namespace) -> Outcome:
    options = options_of(arguments)
    seed, candidate = _pair(arguments, options)
    folders = Folders(folder_of(seed), folder_of(candidate))
    # Wording a violation for each change takes half as long again.
    if not wants_violations(arguments):
        report = fidelity.score(seed, candidate, arguments.domain, options=options)
        return int(not report.intact), plain_report(report, folders, arguments)
    from fidelity.render.results import Result

    verdict = fidelity.check(seed, candidate, arguments.domain, options=options)
    result = Result(arguments.candidate, verdict, folders, gated=False)
    return int(not verdict.report.intact), report_one(result, arguments)


def _check(arguments: Namespace) -> Outcome:
    from fidelity.gate.checking import judge
    from fidelity.render.results import Result

    policy = policy_of(arguments)
    seed, candidate = _pair(arguments, policy.options)
    verdict = judge(seed, candidate, policy, reply=arguments.reply, needs_seed=True)
    folders = Folders(folder_of(seed), "" if arguments.reply else folder_of(candidate))
    return int(not verdict.passed), report_one(Result(arguments.candidate, verdict, folders), arguments)


def _pair(arguments: Namespace, options: Options) -> tuple[Path | bytes, Path | bytes]:
    if arguments.seed == arguments.candidate == "-":
        raise SourceError("only one of the two documents can come from standard input")
    protect_documents(arguments)
    return document_at(arguments.seed, options), document_at(arguments.candidate, options)
