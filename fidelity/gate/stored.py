"""Reports, verdicts and histories, read back from their JSON."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime
from typing import Any, TypeVar

from fidelity.errors import StoreError
from fidelity.report import SCHEMA_VERSION, Change, Report
from fidelity.timeline import HISTORY_VERSION, Checkpoint, History
from fidelity.tree import Problem, Span
from fidelity.verdict import VERDICT_VERSION, Verdict, Violation

_Data = Mapping[str, Any]
_Result = TypeVar("_Result", Span, Problem, Change, Report, Checkpoint, History)

_VERSIONS = {"schema_version": SCHEMA_VERSION, "verdict_version": VERDICT_VERSION, "history_version": HISTORY_VERSION}


def from_dict(data: Mapping[str, Any]) -> Report | Verdict | History:
    """The report, verdict or history whose `to_dict()` gave this, in this release or an earlier one."""
    if isinstance(data, Mapping):
        for key, read in (("schema_version", _report), ("verdict_version", _verdict), ("history_version", _history)):
            if key in data:
                try:
                    return read(data)
                except (LookupError, TypeError, ValueError) as error:
                    cause = f"{type(error).__name__}: {error}"
                    raise StoreError(f"the data is damaged ({cause}); pass all that to_dict() gave") from error
    raise StoreError("the data is no report, verdict or history; pass what to_dict() gave, or json.load of its file")


def _check_version(data: _Data, key: str) -> None:
    if data[key] > _VERSIONS[key]:
        raise StoreError(f"the data has {key} {data[key]}, and this release reads {_VERSIONS[key]}; upgrade fidelity")


def _made(kind: type[_Result], data: _Data, **converted: Any) -> _Result:
    """A member that is no field is passed over, since a later release may add some within a version."""
    return kind(**{field.name: data[field.name] for field in fields(kind)} | converted)


def _span(data: _Data | None) -> Span | None:
    return None if data is None else _made(Span, data)


def _problem(data: _Data) -> Problem:
    return _made(Problem, data, span=_span(data["span"]))


def _change(data: _Data) -> Change:
    context = data["context"] and tuple(data["context"])
    return _made(Change, data, seed=_span(data["seed"]), candidate=_span(data["candidate"]), context=context)


def _report(data: _Data) -> Report:
    _check_version(data, "schema_version")
    changes, problems = tuple(map(_change, data["changes"])), tuple(map(_problem, data["problems"]))
    return _made(Report, data, changes=changes, problems=problems, not_compared=tuple(data["not_compared"]))


def _violation(data: _Data, report: Report) -> Violation:
    change = None if data["change"] is None else report.changes[data["change"]]
    problem = None if data["problem"] is None else report.problems[data["problem"]]
    if of_the_reply := data.get("reply_problem"):
        problem = _problem(of_the_reply)
    return Violation(kind=data["kind"], message=data["message"], change=change, problem=problem, rule=data["rule"])


def _verdict(data: _Data) -> Verdict:
    _check_version(data, "verdict_version")
    report = _report(data["report"])
    return Verdict(report=report, violations=tuple(_violation(each, report) for each in data["violations"]))


def _checkpoint(data: _Data) -> Checkpoint:
    reports = {name: _report(data[name]) for name in ("against_previous", "against_seed")}
    return _made(Checkpoint, data, time=datetime.fromisoformat(data["time"]), **reports)


def _history(data: _Data) -> History:
    _check_version(data, "history_version")
    checkpoints = tuple(map(_checkpoint, data["checkpoints"]))
    return _made(History, data, checkpoints=checkpoints, origins=tuple(map(tuple, data["origins"])))
