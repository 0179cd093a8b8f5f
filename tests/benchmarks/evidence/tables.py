"""The page's tables. A cell with two figures has the peer's, then fidelity's on the same pairs."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple

from evidence.figures import lenient_error, located, mean_error, spearman
from evidence.pairs import GRADED, HARMLESS, SMALL, Pair
from evidence.runner import Outcome, Results


class Row(NamedTuple):
    pair: Pair
    theirs: Outcome
    ours: Outcome


def _table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    header = list(header)
    rule = ["---" if name in ("peer", "documents", "domain") else "--:" for name in header]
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


def _rho(first: list[float], second: list[float]) -> str:
    rho = spearman(first, second)
    return "–" if rho is None else f"{rho:.2f}"


def _following(rows: list[Row]) -> tuple[str, str]:
    """The rank correlations with the true share, and the mean errors."""
    if not rows:
        return "", ""
    shares = [row.pair.share for row in rows]
    theirs, ours = [row.theirs.loss for row in rows], [row.ours.loss for row in rows]
    return (
        f"{_rho(theirs, shares)} / {_rho(ours, shares)}",
        f"{lenient_error(theirs, shares):.3f} / {mean_error(ours, shares):.3f}",
    )


def _coverage(results: Results, origin: str) -> list[object]:
    read, unread = (sum(seed.origin == origin for seed in seeds) for seeds in (results.read, results.unread))
    outcomes = [(pair.kind, each.failure) for pair, each in results.outcomes.items() if pair.seed.origin == origin]
    failures = [failure for _, failure in outcomes]
    harmless = sum(failure == "refused" and kind in HARMLESS for kind, failure in outcomes)
    return [
        read,
        unread,
        failures.count(""),
        failures.count("refused") - harmless,
        harmless,
        failures.count("over the cap"),
    ]


def _locating_and_time(rows: list[Row]) -> list[str]:
    times = zip(*((row.theirs.seconds, row.ours.seconds) for row in rows), strict=True)
    return [
        _counts(_of(rows, "one value"), lambda pair, outcome: located(outcome.places, pair.lines)),
        " / ".join(f"{1000 * statistics.median(seconds):.1f}" for seconds in times),
    ]


def _agreement(peer: Results, ours: Results, origins: list[str]) -> str:
    damaged = [_of(_rows(peer, ours, origin), *GRADED, *SMALL) for origin in origins]
    cells = []
    for domain in sorted({row.pair.seed.domain for rows in damaged for row in rows}):
        groups = [[row for row in rows if row.pair.seed.domain == domain] for rows in damaged]
        rhos = [_rho([row.theirs.loss for row in rows], [row.ours.loss for row in rows]) for rows in groups]
        cells.append(
            [domain, *(f"{rho} ({len(rows)})" if rows else "" for rho, rows in zip(rhos, groups, strict=True))]
        )
    header, half = ["domain", *origins], (len(cells) + 1) // 2
    folded = [left + right for left, right in zip_longest(cells[:half], cells[half:], fillvalue=[""] * len(header))]
    return _table("Rank correlation with DELEGATE-52", header * 2, folded)


def tables(results: dict[str, Results]) -> Iterator[str]:
    ours = results["fidelity"]
    origins = list(dict.fromkeys(seed.origin for seed in ours.read))
    groups = {(name, origin): _rows(each, ours, origin) for name, each in results.items() for origin in origins}
    peers = {key: rows for key, rows in groups.items() if rows and key[0] != "fidelity"}

    def by_peer(title: str, header: Iterable[str], cells: Callable[[list[Row]], list[str]]) -> str:
        rows = [[*key, *cells(rows)] for key, rows in peers.items()]
        return _table(title, ["peer", "documents", *header], [row for row in rows if any(row[2:])])

    header = ["read", "not read", "pairs scored", "damage refused", "rewrites refused", "over the cap"]
    coverage = [[name, origin, *_coverage(results[name], origin)] for name, origin in groups]
    yield _table("What was read", ["peer", "documents", *header], coverage)
    yield by_peer("Damage noticed", GRADED + SMALL, lambda rows: [_counts(_of(rows, kind)) for kind in GRADED + SMALL])
    yield by_peer("False alarms", HARMLESS, lambda rows: [_counts(_of(rows, kind)) for kind in HARMLESS])
    for index, title in enumerate(["Rank correlation with the true share", "Mean absolute error"]):
        yield by_peer(title, GRADED, lambda rows, index=index: [_following(_of(rows, kind))[index] for kind in GRADED])
    yield by_peer("Place and time", ["wrong value located", "median ms a pair"], _locating_and_time)
    if "DELEGATE-52" in results:
        yield _agreement(results["DELEGATE-52"], ours, origins)
