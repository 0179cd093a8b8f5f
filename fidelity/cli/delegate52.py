"""`fidelity rescore` and `fidelity delegate52`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from fidelity.cli.flags import AddCommand, Outcome, add_batch_flags, add_comparing_flags, options_of
from fidelity.cli.progress import Progress, add_quiet_flag


def add_commands(command: AddCommand) -> None:
    rescore = command(
        "rescore",
        help="score the logs of DELEGATE-52 again",
        description="Score each backward step against its sample's seed. Run again, it adds only what is missing."
        " Exits 0, 1 if some rows are errors, or 2 on trouble.",
    )
    rescore.set_defaults(run=_rescore)
    rescore.add_argument("logs", nargs="+", type=Path, metavar="LOG", help="a log of the harness, or a folder of them")
    text = "the samples: JSON lines, a sample's folder, or a folder of those; may be repeated"
    rescore.add_argument("--dataset", action="append", required=True, metavar="PATH", help=text)
    rescore.add_argument("-o", "--output", type=Path, required=True, metavar="RESULTS", help="the result log")
    add_batch_flags(rescore)
    add_quiet_flag(rescore)
    add_comparing_flags(rescore)

    wrapper = command(
        "delegate52",
        help="run a checkout of DELEGATE-52 with this scorer",
        usage="%(prog)s CHECKOUT [--keep DOMAIN ...] [--script FILE] -- ARGUMENT ...",
        description="Run the unmodified harness in this interpreter, which needs its requirements."
        " Exits as the script does, or 2 on trouble.",
    )
    wrapper.set_defaults(run=_wrap)
    wrapper.add_argument("checkout", type=Path, metavar="CHECKOUT", help="the harness's folder")
    text = "domains that keep the harness's own evaluator (default: none)"
    wrapper.add_argument("--keep", nargs="+", action="extend", default=[], metavar="DOMAIN", help=text)
    wrapper.add_argument("--script", default="run_relay.py", metavar="FILE", help="default: run_relay.py")
    # With "*", argparse would take none of them if a flag follows the checkout.
    wrapper.add_argument("rest", nargs="+", default=[], metavar="ARGUMENT", help="for the script").required = False


def _rescore(arguments: Namespace) -> Outcome:
    from fidelity.harness.logs import CONTEXT_MISMATCH, WILDCARD_MISMATCH
    from fidelity.integrations.delegate52.rescoring import ADDED, FAILED, FORWARD, SCORED, rescore
    from fidelity.render.wording import printable

    with Progress("steps", arguments.quiet) as progress:
        counts = rescore(
            arguments.logs,
            arguments.dataset,
            arguments.output,
            options=options_of(arguments),
            workers=arguments.workers,
            timeout=arguments.timeout,
            progress=progress,
        )
    line = (
        f"{counts[SCORED]:,} scored, {counts[CONTEXT_MISMATCH]:,} {CONTEXT_MISMATCH} and"
        f" {counts[WILDCARD_MISMATCH]:,} {WILDCARD_MISMATCH} counted as 0, {counts[FAILED]:,} failed,"
        f" {counts[FORWARD]:,} forward; {counts[ADDED]:,} added to {printable(str(arguments.output))}"
    )
    return int(counts[FAILED] > 0), [line]


def _wrap(arguments: Namespace) -> Outcome:
    from fidelity.integrations.delegate52.evaluator import run_script

    run_script(arguments.checkout, arguments.script, arguments.rest, arguments.keep)
    return 0, []
