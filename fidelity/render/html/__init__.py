"""A verdict or a history as one page, which needs no other file and makes no request."""

from __future__ import annotations

from fidelity.errors import OptionError
from fidelity.render.html.histories import history_page
from fidelity.render.html.verdicts import verdicts_page
from fidelity.render.results import Result
from fidelity.timeline import History
from fidelity.verdict import Verdict


def to_html(result: Verdict | History) -> str:
    """The page for what `check` or `history` returned. It is ASCII, so it may be saved in any usual encoding."""
    if isinstance(result, History):
        return history_page(result)
    if not isinstance(result, Verdict):
        raise OptionError(
            f"to_html takes what fidelity.check or fidelity.history returns, not a {type(result).__name__}; "
            "to show two documents, pass fidelity.check(seed, candidate)"
        )
    names = [file.name for seed, _ in result._documents for file in seed._files if file.source.name]
    return verdicts_page([Result(names[0] if len(names) == 1 else f"{len(names):,} files" if names else "", result)])
