"""`fidelity git`, the diff driver and the pre-commit hook."""

from __future__ import annotations

import os
import warnings
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from fidelity.cli.flags import (
    AddCommand,
    Outcome,
    UsageError,
    add_comparing_flags,
    add_domain_flag,
    add_policy_flags,
    options_of,
    policy_of,
)
from fidelity.cli.output import add_output_flags, report_many
from fidelity.cli.protecting import protect_documents
from fidelity.errors import FidelityWarning
from fidelity.render.wording import counted

if TYPE_CHECKING:
    from fidelity.integrations.git.edits import Comparison
    from fidelity.render.results import Failure, Result

_HOW_TO_ALLOW = """
To permit such a change, give the hook a rule for it in .pre-commit-config.yaml, in the form
    args: [--allow, KEY=VALUE]
or put one in fidelity.toml. To let only this commit through, run: SKIP=fidelity git commit"""


def add_commands(command: AddCommand) -> None:
    def add(name: str, run: Callable[[ArgumentParser, list[str]], Outcome], summary: str) -> None:
        # argparse would drop a `--`, and take a file's name for a flag. So each command parses its own words.
        outer = command(name, help=summary, add_help=False, prefix_chars="\0")
        outer.add_argument("words", nargs=REMAINDER)
        outer.set_defaults(run=lambda given: run(type(outer)(prog=outer.prog, allow_abbrev=False), given.words))

    add("git", _git, "judge what has changed in a git repository")
    add("git-diff", _git_diff, "serve git as a diff driver or a difftool")
    add("pre-commit", _pre_commit, "serve pre-commit as a hook")


def _git(parser: ArgumentParser, words: list[str]) -> Outcome:
    from fidelity.integrations.git.edits import compared
    from fidelity.integrations.git.judging import judge_edits
    from fidelity.integrations.git.repository import find_repository

    parser.usage = "%(prog)s [flags] [REV] [-- PATH ...]"
    parser.description = "Judge each changed file by a policy. Exits 0 if all pass, 1 if not, and 2 on an error."
    parser.add_argument("revision", nargs="?", metavar="REV", help="a revision (default: HEAD), or A..B, or A...B")
    parser.add_argument("--staged", action="store_true", help="judge the index, not the working tree")
    add_output_flags(parser)
    add_policy_flags(parser)
    end = words.index("--") if "--" in words else len(words)
    arguments, paths = parser.parse_args(words[:end]), words[end + 1 :]
    policy = policy_of(arguments)
    with compared(find_repository(), arguments.revision, paths, policy.options, staged=arguments.staged) as found:
        _mind_own_files(found, arguments)
        results = judge_edits(found, policy)
    return _status(results), report_many(results, arguments)


def _git_diff(parser: ArgumentParser, words: list[str]) -> Outcome:
    from fidelity.gate.policies import make_policy
    from fidelity.integrations.git.driver import compare_for_git, count_from_git

    parser.usage = "%(prog)s [flags] PATH [OLD-FILE OLD-HEX OLD-MODE NEW-FILE NEW-HEX NEW-MODE [NEW-PATH HEADER]]"
    parser.description = "Show one file's changes. git runs this, as diff.NAME.command. Exits 0 whatever it finds."
    add_output_flags(parser)
    add_domain_flag(parser)
    add_comparing_flags(parser)
    parser.set_defaults(all=True)  # `git diff` has no way to ask for the rest
    if words[-1:] in (["-h"], ["--help"]) and "GIT_DIFF_PATH_COUNTER" not in os.environ:
        parser.parse_args(words[-1:])
    count = count_from_git(words)
    arguments, unknown = parser.parse_known_args(words[:-count])
    if unknown or not words:
        parser.error(f"expected flags, then git's 1, 7 or 9 arguments, but got: {' '.join(words) or 'none'}")
    result = compare_for_git(words[-count:], make_policy(arguments.domain, {"options": options_of(arguments)}))
    return 0, [*report_many([result], arguments), *([""] if arguments.format in ("text", "markdown") else [])]


def _pre_commit(parser: ArgumentParser, words: list[str]) -> Outcome:
    from fidelity.integrations.git.edits import compared
    from fidelity.integrations.git.hook import range_of_run, wanted_by_hook
    from fidelity.integrations.git.judging import judge_edits
    from fidelity.integrations.git.repository import find_repository

    parser.description = "Judge what is staged, or PRE_COMMIT_FROM_REF...PRE_COMMIT_TO_REF. pre-commit runs this."
    parser.add_argument("files", nargs="*", metavar="FILE", help="the files to judge, besides those that are gone")
    add_output_flags(parser)
    add_policy_flags(parser)
    # pre-commit puts no `--` before the names, and a file must never act as a flag.
    arguments = parser.parse_args(
        [f"./{each}" if each[:1] == "-" and os.path.lexists(each) else each for each in words]
    )
    if strays := [name for name in arguments.files if not os.path.lexists(name)]:
        raise UsageError(f"{strays[0]!r} is neither a flag nor a file; check the hook's args")
    policy, repository = policy_of(arguments), find_repository()
    names = {os.path.relpath(name, repository.top).replace(os.sep, "/") for name in arguments.files}
    wanted = wanted_by_hook(repository.top, names, words[: len(words) - len(arguments.files)])
    revisions = range_of_run(repository)
    with compared(repository, revisions, [], policy.options, staged=not revisions) as found:
        if unchanged := names - found.chosen:
            warnings.warn(
                f"{counted(len(unchanged), 'file')} not judged, having no {'' if revisions else 'staged '}change;"
                " to judge commits, give pre-commit --from-ref and --to-ref",
                FidelityWarning,
                stacklevel=1,
            )
        _mind_own_files(found, arguments)
        found.chosen &= names
        results = judge_edits(found, policy, wanted)
    status = _status(results)
    return status, report_many(results, arguments) + [_HOW_TO_ALLOW] * (status == 1 and arguments.format == "text")


def _mind_own_files(found: Comparison, arguments: Namespace) -> None:
    """A report must not replace a file that git tracks, and an edit must not rewrite its own policy unseen."""
    top = found.repository.top
    if arguments.report:
        protect_documents(arguments, (top / name for name in found.repository.fields("ls-files", "-z")))
    if arguments.policy:
        name = os.path.relpath(os.path.realpath(arguments.policy), os.path.realpath(top)).replace(os.sep, "/")
        if any(edit.name == name for edit in found.edits):
            text = f"the policy {name} is among the changed files; its new version judges them, so review it"
            warnings.warn(text, FidelityWarning, stacklevel=1)


def _status(results: Sequence[Result | Failure]) -> int:
    from fidelity.render.results import Failure

    return max((2 if isinstance(each, Failure) else int(not each.verdict.passed) for each in results), default=0)
