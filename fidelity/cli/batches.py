"""`fidelity batch`."""

from __future__ import annotations

from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from fidelity.cli.flags import AddCommand, Outcome, add_batch_flags, add_comparing_flags, add_domain_flag, options_of
from fidelity.cli.progress import Progress, add_quiet_flag
from fidelity.render.wording import printable


def add_commands(command: AddCommand) -> None:
    batch = command(
        "batch",
        help="score a file of pairs on all cores",
        description="Score each pair into one row of a log. Run it again to resume."
        " Exits 0, 1 if some rows are errors, or 2 on an error of the whole.",
    )
    batch.set_defaults(run=_batch)
    text = (
        "JSON lines with id, domain, and seed and candidate as text,"
        " or seed_path and candidate_path, which start from this file's folder or else the working directory"
    )
    batch.add_argument("pairs", type=Path, metavar="PAIRS.jsonl", help=text)
    batch.add_argument("-o", "--output", type=Path, required=True, metavar="RESULTS.jsonl", help="the log to write")
    batch.add_argument("--changes", action="store_true", help="add the lists of changes and problems to each row")
    batch.add_argument("--retry-failed", action="store_true", help="also score again the rows that are errors")
    add_batch_flags(batch)
    batch.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, as tcp://HOST:8786")
    add_quiet_flag(batch)
    add_domain_flag(batch)
    add_comparing_flags(batch)


def _batch(arguments: Namespace) -> Outcome:
    from fidelity.harness.batches.cluster import cluster_at
    from fidelity.harness.batches.files import Batch
    from fidelity.harness.batches.many import checked_timeout
    from fidelity.harness.batches.rows import RowJob, folder_of
    from fidelity.harness.batches.seeds import Seeds
    from fidelity.harness.checks import require_count
    from fidelity.reading import domain_named

    if arguments.workers is not None:
        require_count("workers", arguments.workers)
    pairs, log = Path("/dev/stdin") if str(arguments.pairs) == "-" else arguments.pairs, arguments.output
    job = RowJob(
        Seeds(options_of(arguments)),
        checked_timeout(arguments.timeout),
        domain=None if arguments.domain is None else domain_named(arguments.domain).name,
        folder=folder_of(pairs),
        lists_changes=arguments.changes,
    )
    batch = Batch(pairs, log, job, arguments.workers)
    total = None if arguments.quiet else batch.total()
    cluster = nullcontext() if arguments.scheduler is None else cluster_at(arguments.scheduler)
    with cluster as executor, Progress("pairs", arguments.quiet) as show:
        tally = batch.run(executor, lambda now: show(now.rows, total, now.errors), retries=arguments.retry_failed)
    kept = f" ({tally.kept:,} from an earlier run)" if tally.kept else ""
    lines = [f"{log}: {tally.rows - tally.errors:,} scored, {tally.errors:,} failed{kept}"]
    if row := tally.first_error:
        lines.append(f"the first to fail is line {row.get('line')}: {row['error']}")
        lines.append("the same command scores the lines that you mend; --retry-failed scores all that failed")
    return int(tally.errors > 0), [printable(line) for line in lines]
