"""The page's tables. A cell with two figures has the peer's, then fidelity's on the same pairs."""

import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from evidence.figures import lenient_error, located, mean_error, spearman
from evidence.pairs import DAMAGE, GRADED, HARMLESS, Pair
from evidence.runner import Outcome, Results

_LABELS = ("tool", "documents")


class Row(NamedTuple):
    pair: Pair
    theirs: Outcome
    ours: Outcome


def _table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> str:
    rule = ["---" if name in (*_LABELS, "domain") else "--:" for name in header]
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in [header, *rows]]
    return "\n".join([f"### {title}", "", lines[0], "|" + "|".join(rule) + "|", *lines[1:], ""])


def _rows(peer: Results, ours: Results, origin: str) -> list[Row]:
    """The pairs that the peer scored. One that fidelity failed on counts against it, as not noticed."""
    scored = [(pair, outcome) for pair, outcome in peer.outcomes.items() if not outcome.failure]
    unread = Outcome("refused")
    return [Row(pair, each, ours.outcomes.get(pair, unread)) for pair, each in scored if pair.seed.origin == origin]


def _of(rows: list[Row], *kinds: str) -> list[Row]:
    return [row for row in rows if row.pair.kind in kinds]


def _counts(rows: list[Row], holds: Callable[[Pair, Outcome], bool] = lambda _, outcome: outcome.noticed) -> str:
    theirs = sum(holds(row.pair, row.theirs) for row in rows)
    ours = sum(holds(row.pair, row.ours) for row in rows)
    return f"{theirs} / {ours} of {len(rows)}" if rows else ""


def _losses(rows: list[Row]) -> tuple[list[float], list[float]]:
    return [row.theirs.loss for row in rows], [row.ours.loss for row in rows]


def _rho(first: list[float], second: list[float]) -> str:
    rho = spearman(first, second)
    return "–" if rho is None else f"{rho:.2f}"


def _correlations(rows: list[Row]) -> str:
    return " / ".join(_rho(losses, [row.pair.share for row in rows]) for losses in _losses(rows))


def _errors(rows: list[Row]) -> str:
    (theirs, ours), shares = _losses(rows), [row.pair.share for row in rows]
    return f"{lenient_error(theirs, shares):.3f} / {mean_error(ours, shares):.3f}"


def _coverage(results: Results, origin: str) -> list[int]:
    documents = [sum(seed.origin == origin for seed in seeds) for seeds in (results.read, results.unread)]
    outcomes = {pair: outcome for pair, outcome in results.outcomes.items() if pair.seed.origin == origin}
    failures = Counter(outcome.failure for outcome in outcomes.values())
    harmless = sum(outcome.failure == "refused" and pair.kind in HARMLESS for pair, outcome in outcomes.items())
    return [*documents, failures[""], failures["refused"] - harmless, harmless, failures["over the cap"]]


def _place_and_time(rows: list[Row]) -> list[str]:
    times = [row.theirs.seconds for row in rows], [row.ours.seconds for row in rows]
    return [
        _counts(_of(rows, "one value"), lambda pair, outcome: located(outcome.places, pair.lines)),
        " / ".join(f"{1000 * statistics.median(seconds):.1f}" for seconds in times),
    ]


def _agreement(by_origin: dict[str, list[Row]]) -> str:
    def cell(rows: list[Row], domain: str) -> str:
        rows = [row for row in _of(rows, *DAMAGE) if row.pair.seed.domain == domain]
        return f"{_rho(*_losses(rows))} ({len(rows)})" if rows else ""

    domains = sorted({row.pair.seed.domain for rows in by_origin.values() for row in rows})
    lines = [[domain, *(cell(rows, domain) for rows in by_origin.values())] for domain in domains]
    header, half = ["domain", *by_origin], (len(lines) + 1) // 2
    folded = [left + right for left, right in zip_longest(lines[:half], lines[half:], fillvalue=[""] * len(header))]
    return _table("Rank correlation with the DELEGATE-52 scores, and the number of pairs", header * 2, folded)


def tables(results: dict[str, Results]) -> Iterator[str]:
    ours = results["fidelity"]
    origins = list(dict.fromkeys(seed.origin for seed in ours.read + ours.unread))
    groups = {(name, origin): _rows(each, ours, origin) for name, each in results.items() for origin in origins}
    peers = {key: rows for key, rows in groups.items() if rows and key[0] != "fidelity"}

    def by_kind(title: str, kinds: Sequence[str], cell: Callable[[list[Row]], str]) -> str:
        lines = [
            [*key, *(cell(_of(rows, kind)) if _of(rows, kind) else "" for kind in kinds)]
            for key, rows in peers.items()
            if _of(rows, *kinds)
        ]
        return _table(title, [*_LABELS, *kinds], lines)

    yield _table(
        "What each tool read",
        [*_LABELS, "read", "not read", "pairs scored", "damage refused", "rewrites refused", "over the cap"],
        [[name, origin, *_coverage(results[name], origin)] for name, origin in groups],
    )
    yield by_kind("Damage noticed", DAMAGE, _counts)
    yield by_kind("False alarms", HARMLESS, _counts)
    yield by_kind("Rank correlation of the loss with the true share", GRADED, _correlations)
    yield by_kind("Mean absolute error of the loss", GRADED, _errors)
    yield _table(
        "Place and time",
        [*_LABELS, "one value located", "median ms a pair"],
        [[*key, *_place_and_time(rows)] for key, rows in peers.items()],
    )
    if "DELEGATE-52" in results:
        yield _agreement({origin: groups["DELEGATE-52", origin] for origin in origins})
