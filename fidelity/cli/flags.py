"""The flags that several commands share."""

from __future__ import annotations

import re
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fidelity.options import DEFAULTS, Options
from fidelity.verdict import THRESHOLDS

if TYPE_CHECKING:
    from fidelity.gate.policies import Policy

#: A command's exit status, and its lines of output.
Outcome = tuple[int, list[str]]
#: Takes a command's name and `ArgumentParser`'s keywords, and gives its parser.
AddCommand = Callable[..., ArgumentParser]

_ABOUT_POLICIES = (
    "A change fails unless a RULE permits it, whatever the thresholds; an X is a share from 0 to 1."
    " A RULE is JSON, or as kind=corrupted,before=1200,after=1350. Its other keys are severity, count, code and path,"
    " which must fit the whole of a path in the report: 'path=*Rent*'."
)
_UNPARTED_KEY = re.compile(r"[\s;](kind|severity|path|before|after|count|code)=")


class UsageError(Exception):
    pass


class _Once(Action):
    """argparse would keep the last value, and drop the checks of the others without a word."""

    def __call__(self, parser: ArgumentParser, arguments: Namespace, value: object, flag: str | None = None) -> None:
        if getattr(arguments, self.dest) is not None:
            parser.error(f"{flag} may be given only once")
        setattr(arguments, self.dest, value)


def add_domain_flag(command: ArgumentParser) -> None:
    command.add_argument("-d", "--domain", help="needed only where the files do not show it")


def add_reading_flags(command: ArgumentParser) -> None:
    command.add_argument("--symmetry", action="store_true", default=None, help="compare crystals by their full cell")
    for limit, what in (("max_bytes", "size"), ("max_files", "number of files"), ("max_depth", "nesting")):
        text = f"the limit on a document's {what} (default: {getattr(DEFAULTS, limit):,})"
        command.add_argument(f"--{limit.replace('_', '-')}", type=int, metavar="N", help=text)


def add_comparing_flags(command: ArgumentParser) -> None:
    command.add_argument("--tolerance", type=float, metavar="X", help="numbers this close are equal")
    command.add_argument("--relative-tolerance", type=float, metavar="X", help="numbers within this share are equal")
    add_reading_flags(command)


def add_batch_flags(command: ArgumentParser) -> None:
    command.add_argument("--workers", type=int, metavar="N", help="default: one for each core")
    text = "the seconds that scoring one pair may take, or inf (default: 120)"
    command.add_argument("--timeout", type=float, default=120.0, metavar="S", help=text)


def add_policy_flags(command: ArgumentParser) -> None:
    """Rules, thresholds, validators and the policy file, with the domain and the comparing flags."""
    policy = command.add_argument_group("policy", _ABOUT_POLICIES)
    for name, text in (("allow", "permit all that matches"), ("expect", "require exactly one match, or count")):
        policy.add_argument(f"--{name}", type=_rule, action="append", default=[], metavar="RULE", help=text)
    for name in THRESHOLDS:
        side, _, share = name.partition("_")
        text = f"fail if the {share} is {'below' if side == 'min' else 'above'} X"
        policy.add_argument(f"--{side}-{share}", type=float, metavar="X", help=text)
    text = "a command that must succeed on a copy of the candidate, which {path} names"
    policy.add_argument("--validator", action="append", default=[], metavar="COMMAND", help=text)
    text = "the seconds that each --validator may take (default: 60)"
    policy.add_argument("--validator-timeout", type=float, metavar="S", help=text)
    source = policy.add_mutually_exclusive_group()
    text = "default: the nearest fidelity.toml, or pyproject.toml with [tool.fidelity]"
    source.add_argument("--policy", action=_Once, metavar="FILE", help=text)
    source.add_argument("--no-policy", action="store_true", help="look for no policy file")
    add_domain_flag(command)
    add_comparing_flags(command)


def _rule(argument: str) -> object:
    if argument.lstrip().startswith("{"):
        import json
        from decimal import Decimal

        try:
            return json.loads(argument, parse_float=Decimal, object_pairs_hook=_once_each)
        except (ValueError, RecursionError) as error:
            raise ArgumentTypeError(f"{argument!r} is not valid JSON: {error}") from error
    # A comma parts two keys only before another key, so that `before=1,200` is one.
    pairs = [pair.partition("=") for pair in re.split(r", ?(?=[a-z_]+=)", argument)]
    if not all(equals for _, equals, _ in pairs):
        raise ArgumentTypeError(f"{argument!r} is neither JSON nor KEY=VALUE,KEY=VALUE")
    for _, _, value in pairs:
        if unparted := _UNPARTED_KEY.search(value):
            raise ArgumentTypeError(f"put a comma before {unparted[1]}=, or use JSON if it is part of the value")
    return _once_each([(key, _typed(key, value)) for key, _, value in pairs])


def _typed(key: str, value: str) -> object:
    if key == "count" and value.isdecimal():
        return int(value)
    return value.split(",") if key in ("kind", "severity") and "," in value else value


def _once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(rule := dict(pairs)) < len(pairs):
        raise ArgumentTypeError("a rule has one of its keys twice; for two rules, give the flag twice")
    return rule


def options_of(arguments: Namespace) -> Options:
    return Options(**_given_options(arguments))


def _given_options(arguments: Namespace) -> dict[str, Any]:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(Options)}
    return {name: value for name, value in given.items() if value is not None}


def policy_of(arguments: Namespace) -> Policy:
    """The flags' policy, on top of the policy file that is named or else found from the working directory."""
    from fidelity.gate.policies import make_policy
    from fidelity.gate.policy_files import nearest_policy_file

    if arguments.policy is None and not arguments.no_policy:
        arguments.policy = nearest_policy_file(Path.cwd())
    limit = {} if arguments.validator_timeout is None else {"timeout": arguments.validator_timeout}
    settings: Any = {name: getattr(arguments, name) for name in ("allow", "expect", "policy", *THRESHOLDS)}
    settings["validators"] = [{"command": command, **limit} for command in arguments.validator]
    settings["options"] = _given_options(arguments)
    return make_policy(arguments.domain, settings)
