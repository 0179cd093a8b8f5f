import pytest
from pybtex.database.input.bibtex import Parser
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change

import fidelity

SOURCES = (FIXTURES / "latex" / "sources.bib").read_text("utf-8")


def bib(text):
    return {"a.bib": text}


def fields_by_pybtex(text):
    entries = Parser(person_fields=()).parse_string(text).entries
    return {key: {name.lower(): value for name, value in entry.fields.items()} for key, entry in entries.items()}


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("@misc{a, title={A b}}", '@MISC(a, Title = "A\n  b",)', "@misc{a, title={a b}}"),
        ("@misc{a, title={{DNA} x}}", '@misc{a, title="{DNA} x"}', "@misc{a, title={DNA x}}"),
        ("@misc{a, title={{{A}} b}}", '@misc{a, title="{{A}} b"}', "@misc{a, title={{A} b}}"),
        ("@misc{a, year=1, note={b}}", "@misc{a, note={b}, year={1}}", "@misc{A, year=1, note={b}}"),
        ("@misc{a, month=jan}", "@misc{a, month=JAN}", "@misc{a, month={jan}}"),
        ("@misc{a, note={b c}}", '@misc{a, note="b " # "c"}', '@misc{a, note="b" # "c"}'),
        ('@misc{a, note=jan # " b"}', "@misc{a, note=jan#{  b}}", '@misc{a, note=jan # "b"}'),
        ("@misc{a, year=1} @misc{b, year=2}", "@misc{b, year=2}\n@misc{a, year=1}", "@misc{b, year=1}@misc{a, year=2}"),
        (
            '@string{s="b "} @misc{a, note=s # s}',
            "@string{S={b }} @misc{a, note=s#s}",
            '@string{s="b"} @misc{a, note=s # s}',
        ),
        (
            '@string{s="b"} @misc{a, note=s} @string{s="c"}',
            '@string{s="b"}\n@misc{a, note=s}\n@string{s="c"}',
            '@string{s="b"} @string{s="c"} @misc{a, note=s}',
        ),
    ],
)
def test_only_what_bibtex_reads_alike_is_the_same(seed, same, other):
    assert fields_by_pybtex(seed) == fields_by_pybtex(same) != fields_by_pybtex(other)
    assert_intact(bib(seed), bib(same))
    assert not fidelity.score(bib(seed), bib(other)).intact


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("1987", "1978", "gauging > year", "critical"),
        ("weir.42", "wear.42", "gauging > doi", "critical"),
        ("{gauging,", "{gauged,", "gauging > key", "critical"),
        ("{Ouse}", "Ouse", "gauging > title", "major"),
        ("@book", "@misc", "handbook > type", "major"),
        ("Journal of", "Annals of", "@string jr > jr", "major"),
        ("of print", "of stock", "comment 2", "minor"),
    ],
)
def test_a_change_is_named_and_located(old, new, path, severity):
    change = only_change(SOURCES, edited(SOURCES, old, new))
    assert (change.path, change.kind, change.severity) == (path, "corrupted", severity)
    assert change.seed.line == SOURCES.count("\n", 0, SOURCES.index(old)) + 1


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ('@string{s="b"}', "@misc{a, note=s}", "used-before-defined"),
        ("@inbook{a, crossref={b}}", "@book{b, year=1}", "misplaced-crossref"),
    ],
)
def test_order_counts_where_bibtex_needs_it(first, second, code):
    assert codes(fidelity.score(bib(first + second), bib(second + first))) == [code]


def test_of_two_entries_with_one_key_the_first_counts():
    first, second = "@misc{a, year=1}\n", "@misc{a, year=2}\n"
    assert codes(fidelity.parse(bib(first + second))) == ["repeated-key"]
    assert not fidelity.score(bib(first + second), bib(second + first)).intact


@pytest.mark.parametrize(("old", "new"), [("-notch}", "-notch"), ("1987,", "1987"), ("42},\n}", "42},")])
def test_a_syntax_error_costs_no_other_entry(old, new):
    report = fidelity.score(SOURCES, edited(SOURCES, old, new))
    assert "syntax" in codes(report)
    assert all(change.path.startswith("gauging") for change in report.changes)


def test_a_comment_may_be_wrapped_anew_but_not_pass_to_another_entry():
    assert_intact(SOURCES, edited(SOURCES, "% Out of print", "% Out of\n% print"))
    moved = edited(edited(SOURCES, "% Out of print.\n", ""), "@book", "% Out of print.\n@book")
    assert only_change(SOURCES, moved).severity == "minor"


def test_entries_may_be_split_over_files():
    cut = SOURCES.index("% Out of")
    assert_intact(bib(SOURCES), {"one.bib": SOURCES[:cut], "two.bib": SOURCES[cut:]})


def test_fields_agree_with_pybtex():
    expected = fields_by_pybtex(SOURCES)
    # We keep the names of strings, which pybtex expands.
    expected["gauging"] |= {"journal": "jr", "month": "mar"}
    expected["handbook"] |= {"note": '"Reprinted from " # jr'}
    entries = nodes(fidelity.parse(SOURCES), "entry")
    assert {each.key: {node.name: node.shown for node in each.children if node.name} for each in entries} == expected
