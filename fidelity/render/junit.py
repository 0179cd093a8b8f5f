"""Verdicts as JUnit XML: a suite for each document, and a failing case for each violation."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from fidelity.render import results
from fidelity.render.results import Failure, Result
from fidelity.render.terminal import opening, permitted_lines, violation_lines
from fidelity.render.wording import LISTED, printable
from fidelity.verdict import Violation


class _Case(NamedTuple):
    name: str
    #: "failure", "error", or empty for a pass.
    outcome: str = ""
    kind: str = ""
    lines: Sequence[str] = ()
    message: str = ""


def to_junit(many: Sequence[Result | Failure]) -> str:
    """All text is made printable, which leaves no character that XML 1.0 forbids."""
    root = Element("testsuites", name="fidelity")
    # GitLab drops a case whose class and name it has seen before.
    names = _Names()
    for each in many:
        suite = _suite(root, names.unique(each.name), list(_cases(each)))
        if isinstance(each, Result):
            SubElement(suite, "system-out").text = "\n".join(_overview(each))
    if not many:  # some readers fail a report with no case in it
        _suite(root, "fidelity", [_Case("no documents to compare")])
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}'


def _suite(root: Element, name: str, cases: Sequence[_Case]) -> Element:
    suite = SubElement(root, "testsuite", name=name)
    names = _Names()
    for case in cases:
        element = SubElement(suite, "testcase", classname=name, name=names.unique(case.name), time="0")
        if case.outcome:
            outcome = SubElement(element, case.outcome, message=printable(case.message), type=case.kind)
            outcome.text = "\n".join(map(printable, case.lines))
    _count(suite)
    return suite


def _count(element: Element) -> None:
    tags = Counter(each.tag for each in element.iter())
    counts = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    element.attrib |= {name: str(tags[tag]) for name, tag in counts.items()} | {"time": "0"}


def _cases(result: Result | Failure) -> Iterator[_Case]:
    if isinstance(result, Failure):
        yield _Case("can be compared", "error", "error", result.error.split("\n"), result.error)
        return
    if result.verdict.passed:
        yield _Case("passes" if result.gated else "is intact")
    for violation in result.verdict.violations:
        lines = list(violation_lines(violation, result.folders))
        yield _Case(_name(violation), "failure", results.label(violation), lines, violation.message.partition("\n")[0])


def _name(violation: Violation) -> str:
    """With no line number, so that a reader knows the case again in the next run."""
    if change := results.change_at_fault(violation):
        return f"{change.kind}: {change.path}"
    return f"problem: {violation.problem.code}" if violation.problem else violation.kind


def _overview(result: Result) -> Iterator[str]:
    report = result.verdict.report
    yield from opening(results.headline(result), report, results.has_shares(result.verdict))
    yield from (f"permitted: {line}" for line in permitted_lines(result.verdict, result.folders, LISTED))
    yield printable(report.signature)


class _Names:
    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def unique(self, wanted: str) -> str:
        name = stem = printable(wanted)
        while name in self._uses:
            self._uses[stem] += 1
            name = f"{stem} ({self._uses[stem]})"
        self._uses[name] = 1
        return name
