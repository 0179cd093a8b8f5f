"""The ways to have a model make one edit."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from fidelity.errors import HarnessError
from fidelity.harness.checks import require_count, require_switch
from fidelity.harness.delegates import Ask, Request
from fidelity.harness.strategies.edits import Edit
from fidelity.harness.strategies.looping import Loop
from fidelity.harness.strategies.patching import patch
from fidelity.harness.strategies.rewriting import rewrite

__all__ = ["STRATEGIES", "Edit", "Strategy", "make_strategy"]

STRATEGIES = ("rewrite", "patch", "tools")
_TURNS = 25


class Strategy(NamedTuple):
    #: With its settings, as the log has it: `tools+pin+summarize=6`.
    name: str
    edit: Callable[[Request, Ask], Edit]


def make_strategy(
    name: str,
    *,
    pin_objective: bool = False,
    summarize_after: int | None = None,
    run_code: bool = False,
    max_turns: int = _TURNS,
) -> Strategy:
    if name not in STRATEGIES:
        raise HarnessError(f"there is no strategy {name!r}; choose from {', '.join(STRATEGIES)}")
    labels = {
        "pin_objective": "pin" if pin_objective else "",
        "summarize_after": "" if summarize_after is None else f"summarize={summarize_after}",
        "run_code": "code" if run_code else "",
        "max_turns": "" if max_turns == _TURNS else f"turns={max_turns}",
    }
    settings = {setting: label for setting, label in labels.items() if label}
    if name != "tools":
        for setting in settings:
            raise HarnessError(f"{_spelled(setting)} is for the strategy tools, not {name}; drop it, or choose tools")
        return Strategy(name, rewrite if name == "rewrite" else patch)
    require_switch("pin_objective", pin_objective)
    require_switch("run_code", run_code)
    require_count(_spelled("max_turns"), max_turns)
    if summarize_after is not None:
        require_count(_spelled("summarize_after"), summarize_after)
        if summarize_after + 2 > max_turns:
            raise HarnessError(
                f"with {_spelled('summarize_after')} at {summarize_after}, nothing is summarized within"
                f" {max_turns} turns; lower it, or raise {_spelled('max_turns')}"
            )
    loop = Loop(pin_objective, summarize_after, run_code, max_turns)
    return Strategy("+".join([name, *settings.values()]), loop.edit)


def _spelled(setting: str) -> str:
    return f"{setting} (--{setting.replace('_', '-')})"
