"""The flags of `fidelity relay`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from fidelity.cli.flags import AddCommand, Outcome, add_comparing_flags
from fidelity.cli.progress import add_quiet_flag


def add_commands(command: AddCommand) -> None:
    relay = command(
        "relay",
        help="measure a model or an agent over a chain of edits and their inverses",
        usage="%(prog)s [ENVIRONMENT ...] -o LOG [options]"
        " (--model NAME --base-url URL | --delegate MODULE:FUNCTION | --demo | -- COMMAND ...)",
        description="Run round trips of delegated edits, and score the document after each. The same command resumes."
        " A COMMAND edits a temporary folder, which is no sandbox. Exits 0, 1 if some runs failed, or 2 on trouble.",
    )
    relay.set_defaults(run=_relay)
    _take_words_after_dashes(relay)
    text = "a shipped one's name, a sample's folder, a folder of those, or a dataset (default: all shipped)"
    relay.add_argument("environments", nargs="*", metavar="ENVIRONMENT", help=text)
    relay.add_argument("-o", "--output", metavar="LOG", help="the log, to which each step is added")
    relay.add_argument("--list", action="store_true", help="list the environments and their tasks, and run nothing")
    add_quiet_flag(relay)
    add_comparing_flags(relay)
    relay.add_argument("-d", "--domain", action="append", help="only environments of this domain; may be repeated")

    add = relay.add_argument_group("delegate").add_argument
    add("--delegate", metavar="MODULE:FUNCTION", help="a Python function; MODULE may be a FILE.py")
    add("--demo", action="store_true", help="simulated damage in place of a model; needs no other argument")
    add("--model", metavar="NAME", help="the endpoint's model, or what the log calls another delegate")
    add("--base-url", metavar="URL", help="of an OpenAI-compatible endpoint; the key is read from OPENAI_API_KEY")
    add("--max-tokens", type=int, metavar="N", help="the longest reply of the endpoint")
    add("--temperature", type=float, metavar="X", help="default: the endpoint's")
    add("--retries", type=int, metavar="N", help="of a request that the endpoint did not answer (default: 5)")
    add("--timeout", type=float, metavar="S", help="the seconds for a request (default: none; for an endpoint, 600)")
    add("--workers", type=int, default=1, metavar="N", help="runs at a time (default: 1)")

    add = relay.add_argument_group("protocol").add_argument
    add("--round-trips", type=int, default=10, metavar="N", help="of two edits each (default: 10)")
    add("--runs", type=int, default=1, metavar="N", help="relays in each environment (default: 1)")
    add("--random-seed", type=int, default=0, metavar="N", help="for the order of tasks and files (default: 0)")
    add("--no-distractors", dest="distractors", action="store_false", help="show the document alone")

    add = relay.add_argument_group("strategy").add_argument
    add("--strategy", choices=("rewrite", "patch", "tools"), default="rewrite", help="default: rewrite")
    add("--pin-objective", action="store_true", help="with tools, repeat the task in every turn")
    add("--summarize-after", type=int, metavar="N", help="with tools, summarize older turns once there are more than N")
    add("--run-code", action="store_true", help="with tools, let the model run Python; this is no sandbox")
    add("--max-turns", type=int, default=25, metavar="N", help="with tools, for one edit (default: 25)")
    add("--gate", action="store_true", help="check each edit, try a rejected one again, and else roll back")
    add("--attempts", type=int, default=3, metavar="N", help="with --gate, for one edit (default: 3)")


def _take_words_after_dashes(relay: ArgumentParser) -> None:
    """argparse would drop the `--`, and take the command's words for environments."""
    parse = relay.parse_known_args

    def parse_known_args(words: Sequence[str], namespace: Namespace | None) -> tuple[Namespace, list[str]]:
        end = words.index("--") if "--" in words else len(words)
        arguments, unknown = parse(words[:end], namespace)
        if unknown and not unknown[0].startswith("-"):
            relay.error(f"{unknown[0]} is out of place; name the environments together, and a command after --")
        arguments.words = words[end + 1 :]
        return arguments, unknown

    vars(relay)["parse_known_args"] = parse_known_args


def _relay(arguments: Namespace) -> Outcome:
    from fidelity.cli.relays.running import list_environments, run_relays

    return list_environments(arguments) if arguments.list else run_relays(arguments)
