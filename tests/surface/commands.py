"""The commands, their flags and their exit statuses, a line for each."""

import argparse
import shlex
from contextlib import suppress
from pathlib import Path
from unittest import mock

from fidelity.cli import main

FILES = {
    "seed.json": '{"port": 80}\n',
    "edited.json": '{"port": 81}\n',
    "edit.patch": '@@ -1 +1 @@\n-{"port": 81}\n+{"port": 82}\n',
    "good.jsonl": '{"seed_path": "seed.json", "candidate": ""}\n',
    "bad.jsonl": '{"seed_path": "seed.json"}\n',
}
# They run in this order, in one folder.
RUNS = """\
--unknown-flag
score seed.json seed.json
score seed.json edited.json
score seed.json absent.json
check seed.json edited.json --no-policy --expect after=81
check seed.json edited.json --no-policy
check seed.json edited.json --no-policy --allow unknown=key
apply edited.json edit.patch
apply seed.json edit.patch
apply absent.json edit.patch
history seed.json
guard seed.json --no-policy -- false
guard seed.json --no-policy -- sh -c 'echo {} > seed.json'
guard seed.json --no-policy --allow path=* -- sh -c 'echo {} > seed.json'
history seed.json --format json
restore seed.json 0
restore seed.json 9
batch good.jsonl -o scored.jsonl
batch bad.jsonl -o failed.jsonl
batch absent.jsonl -o none.jsonl
summarize failed.jsonl
summarize good.jsonl
parse seed.json
domains"""


def flags():
    (commands,) = (action for action in _parser()._actions if isinstance(action.choices, dict))
    for words in [[], *([name] for name in commands.choices)]:
        start = " ".join(["fidelity", *words])
        actions = [each for each in _parser(*words)._actions if each is not commands and each.dest != "help"]
        operands = [_operand(each) for each in actions if not each.option_strings and words]
        yield " ".join([start, *operands])
        yield from (f"{start} {_flag(each)}" for each in actions if each.option_strings)


def _parser(*words):
    """Some commands make theirs only when they run."""
    with mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help, suppress(SystemExit):
        main([*words, "--help"])
    return print_help.call_args.args[0]


def _operand(action):
    return {None: "{}", "?": "[{}]", "*": "[{} ...]"}.get(action.nargs, "{} ...").format(action.metavar)


def _flag(action):
    value = "" if action.nargs == 0 else " " + ("|".join(action.choices or ()) or action.metavar or "NAME")
    notes = ["required"] * action.required + ["may be repeated"] * isinstance(action, argparse._AppendAction)
    notes += [f"default {action.default}"] if action.nargs != 0 and action.default not in (None, []) else []
    return "/".join(action.option_strings) + value + "".join(f"; {note}" for note in notes)


def exit_statuses():
    """It writes to the working directory."""
    for name, text in FILES.items():
        Path(name).write_text(text)
    return [f"exit {main(shlex.split(run))}: fidelity {run}" for run in RUNS.split("\n")]
