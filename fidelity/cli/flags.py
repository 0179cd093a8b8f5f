"""The flags that several commands share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import fields
from typing import TYPE_CHECKING

from fidelity.options import DEFAULTS, Options

if TYPE_CHECKING:
    from fidelity.gate.policies import Policy

#: A command's exit status, and its lines of output.
Outcome = tuple[int, list[str]]
#: Takes a command's name and `ArgumentParser`'s keywords, and gives its parser.
AddCommand = Callable[..., ArgumentParser]


class UsageError(Exception):
    pass


def add_reading_flags(command: ArgumentParser) -> None:
    command.add_argument("-d", "--domain", help="needed only where the files do not show it")
    command.add_argument("--symmetry", action="store_true", default=None, help="compare crystals by their full cell")
    for limit, what in (("max_bytes", "size"), ("max_files", "number of files"), ("max_depth", "nesting")):
        text = f"the limit on a document's {what} (default: {getattr(DEFAULTS, limit):,})"
        command.add_argument(f"--{limit.replace('_', '-')}", type=int, metavar="N", help=text)


def add_comparing_flags(command: ArgumentParser) -> None:
    command.add_argument("--tolerance", type=float, metavar="X", help="numbers this close are equal")
    command.add_argument("--relative-tolerance", type=float, metavar="X", help="numbers within this share are equal")
    add_reading_flags(command)


def add_policy_flags(command: ArgumentParser) -> None:
    """Rules, thresholds, validators and the policy file, with the comparing flags."""
    for name in ("allow", "expect"):
        command.add_argument(f"--{name}", action="append", default=[], metavar="RULE")
    add_comparing_flags(command)


def options_of(arguments: Namespace) -> Options:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Options)}
    return Options(**{name: value for name, value in given.items() if value is not None})


def policy_of(arguments: Namespace) -> Policy:
    """The flags' policy, on top of the policy file that is named or else found from the working directory."""
    import json

    from fidelity.gate.policies import make_policy

    allow, expect = ([json.loads(rule) for rule in rules] for rules in (arguments.allow, arguments.expect))
    return make_policy(arguments.domain, {"allow": allow, "expect": expect, "options": options_of(arguments)})
