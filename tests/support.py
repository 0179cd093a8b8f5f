"""What the tests share."""

from pathlib import Path

import fidelity

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "fixtures"


def edited(text, old, new):
    """The text with one replacement, which must apply exactly once."""
    assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times"
    return text.replace(old, new)


def summary(report):
    """Each change as its path, kind and severity."""
    return [(change.path, change.kind, change.severity) for change in report.changes]


def codes(report_or_document):
    return [problem.code for problem in report_or_document.problems]


def only_change(seed, candidate, domain=None, **options):
    report = fidelity.score(seed, candidate, domain, options=options or None)
    assert len(report.changes) == 1, summary(report)
    return report.changes[0]


def assert_intact(seed, candidate, domain=None, **options):
    """Intact both ways round, and with nothing read as plain text."""
    for first, second in ((seed, candidate), (candidate, seed)):
        report = fidelity.score(first, second, domain, options=options or None)
        assert report.intact, (report.changes, report.problems)
        assert report.score == 1
        assert report.unparsed == 0


def assert_same_or_changed(first, second, is_same, domain=None):
    if is_same:
        assert_intact(first, second, domain)
    else:
        assert fidelity.score(first, second, domain).changes
        assert fidelity.score(second, first, domain).changes


def nodes(document, kind=None):
    """The document's nodes, or those of one kind, in order."""
    stack = list(reversed(document.roots.values()))
    while stack:
        node = stack.pop()
        stack += reversed(node.children)
        if kind in (None, node.kind.name):
            yield node
