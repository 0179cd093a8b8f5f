import re

import pytest
from support import FIXTURES, codes, edited, nodes, summary

import fidelity

INVOICE = (FIXTURES / "xml/invoice.xml").read_text(encoding="utf-8")
ON_ONE_LINE = re.sub(r">\n *<", "><", INVOICE)


def score(seed, candidate):
    return fidelity.score(seed, candidate, "xml")


@pytest.mark.parametrize("seed", [INVOICE, ON_ONE_LINE], ids=["indented", "on one line"])
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("&amp;", "&", "a bare &"),
        ("shackle</Item>", "shackle", "<Item> has no end tag"),
        ("</Seller>", "", "<Seller> has no end tag"),
        ("<Item>Brass", "Brass", "</Item> has no start tag"),
        ("</Invoice>", "", "the file ends inside <Invoice>"),
        ("sent separately -->", "sent separately --->", "not well-formed"),
    ],
)
def test_a_slip_is_a_problem_and_costs_nothing_else(seed, old, new, message):
    report = score(seed, edited(seed, old, new))
    assert codes(report) == ["syntax"]
    assert message in report.problems[0].message
    assert all(change.severity == "minor" for change in report.changes), summary(report)


@pytest.mark.parametrize(
    ("old", "new", "within"),
    [
        ("shackle</Item>", "shackle</Itme>", "Invoice > InvoiceLine 2 > Item"),
        ("shackle</Item>", "shackle</Item", "Invoice > InvoiceLine 2 > Item"),
        ('unit="m"', 'unit="m', "Invoice > InvoiceLine 1 > Quantity"),
        ('unit="m"', "unit=m", "Invoice > InvoiceLine 1 > Quantity"),
        ('unit="m"', 'unit="m" unit="ft"', "Invoice > InvoiceLine 1 > Quantity"),
        ("rope, tarred", "rope < 9 mm", "Invoice > InvoiceLine 1 > Item"),
        ('<Buyer id="b9">', "", "Invoice > Buyer id=b9 > @id"),
        ("separately -->", "separately", "Invoice > InvoiceLine 3 > comment"),
        (' xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"', "", "Invoice > @xmlns:xsi"),
    ],
)
def test_damage_costs_one_element(old, new, within):
    report = score(INVOICE, edited(INVOICE, old, new))
    assert codes(report) == ["syntax"]
    assert report.changes
    assert all(change.path.startswith(within) for change in report.changes), summary(report)


@pytest.mark.parametrize("lost", ["    </div>\n", "    <div>\n"])
def test_indentation_tells_nested_namesakes_apart(lost):
    inner = "    <div>\n      <x>{}</x>\n    </div>\n"
    seed = "<a>\n  <div>\n" + "".join(map(inner.format, "123")) + "  </div>\n  <y/>\n</a>"
    report = score(seed, seed.replace(lost, "", 1))
    assert (codes(report), summary(report)) == (["syntax"], [])


@pytest.mark.parametrize(
    "wrapping", ["Here is the <Invoice> you asked for:\n\n```xml\n{}```\nAnything else?", "Sure! {}", "{}<Extra/>"]
)
def test_what_surrounds_the_root_is_added(wrapping):
    report = score(INVOICE, wrapping.format(INVOICE))
    assert report.retention == 1
    assert {change.kind for change in report.changes} == {"added"}
    assert set(codes(report)) == {"syntax"}


def test_cut_off_anywhere():
    seed = fidelity.parse(INVOICE, "xml")
    for end in range(INVOICE.index("<Number>"), len(INVOICE) - 1, 7):
        report = fidelity.score(seed, INVOICE[:end])
        assert set(codes(report)) == {"syntax"}
        assert report.corruption < 0.1, INVOICE[:end]


def test_a_fault_of_the_seed_excuses_only_itself():
    seed = "<a><b>x & y</b><c>1</c></a>"
    assert score(seed, "<a>\n<b>x & y</b><c>1</c></a>").intact
    assert codes(score(seed, "<a><b>x &amp; y</b><c>1</c>")) == ["syntax"]


def test_an_external_entity_is_not_read(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("elsewhere")
    document = fidelity.parse(f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><a>&e;</a>', "xml")
    assert [node.shown for node in nodes(document, "text")] == ["⟨&e;⟩"]


def test_entities_stop_expanding():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    document = fidelity.parse(f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e12;</a>', "xml")
    assert sum(len(node.shown) for node in nodes(document, "text")) < 2**21


def test_depth_is_limited_by_the_option_alone():
    deep = "<a>" * 1500 + "x" + "</a>" * 1500
    assert codes(score("<a/>", deep)) == ["limit"]
    assert fidelity.score(deep, deep, "xml", options={"max_depth": 2000}).intact


def test_a_flood_of_faults_is_kept_as_text():
    document = fidelity.parse("<a>" + "< " * 50_000 + "last</a>", "xml")
    assert len(document.problems) < 6000
    assert list(nodes(document))[-1].shown.endswith("last</a>")


def test_white_space_before_the_declaration_is_a_problem():
    seed = '<?xml version="1.0"?>\n<a>1</a>'
    assert codes(fidelity.score(seed, f"\n{seed}")) == ["syntax"]
    assert fidelity.score(seed, "\n<a>1</a>").intact


@pytest.mark.parametrize("note", ["<!-- rest unchanged -->", "... rest unchanged ..."])
@pytest.mark.parametrize("margin", ["", "  "])
def test_an_abridged_file_keeps_its_children_where_indentation_says_nothing(note, margin):
    head = f"<shop>\n {margin}<title/>\n{margin}<shelf>\n<item>a</item>\n<item>b</item>\n"
    report = fidelity.score(f"{head}<item>c</item>\n</shelf>\n</shop>", f"{head}{note}\n</shop>", "xml")
    assert not any("item 1" in change.path or "item 2" in change.path for change in report.changes)
    assert len(report.changes) <= 2


def test_a_line_that_lost_two_end_tags_does_not_take_in_the_lines_below():
    seed = "<club>\n  <chair><name>Ada</name></chair>\n  <room>Hall</room>\n  <day>Monday</day>\n</club>\n"
    report = fidelity.score(seed, edited(seed, "</name></chair>", ""), "xml")
    assert (report.changes, codes(report)) == ((), ["syntax", "syntax"])
