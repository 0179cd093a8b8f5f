import random
import re

import pytest
from lxml import etree
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

INVOICE = (FIXTURES / "xml/invoice.xml").read_text(encoding="utf-8")
HANDBOOK = (FIXTURES / "xml/handbook.xml").read_text(encoding="utf-8")
SCHEMA = (FIXTURES / "xml/tides.xsd").read_text(encoding="utf-8")
XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'
XSL = 'xmlns="http://www.w3.org/1999/XSL/Transform"'


def score(seed, candidate):
    return fidelity.score(seed, candidate, "xml")


@pytest.mark.parametrize(
    ("seed", "same", "different"),
    [
        ('<a x="1" y="2"/>', "<a  y='2'\n x = '1'></a >", '<a x="2" y="1"/>'),
        ("<a>x &lt; é</a>", "<a><![CDATA[x <]]> &#xE9;</a>", "<a><![CDATA[x &lt;]]> é</a>"),
        ('<a x="é">é</a>', '<a x="e&#x301;">e&#x301;</a>', '<a x="é">e</a>'),
        ("<a><?p x?></a>", "<a><?p\n  x ?></a>", "<a><?p \u00a0x?></a>"),
        ('<a x="1 2"/>', '<a x="1\n2"/>', '<a x="1&#10;2"/>'),
        ("<a/>", '<?xml version="1.0" standalone="yes"?>\n<a/>', "<?style sheet?><a/>"),
        ("<a><b>1</b><c>2</c></a>", "<a>\n\t<b>1</b>\n\n\t<c>2</c>\n</a>", "<a><c>2</c><b>1</b></a>"),
        ("<a><b>1</b><c>2</c></a>", "<a> <b>1</b> <c>2</c> </a>", "<a><b>1 </b><c>2</c></a>"),
        ("<a>1.0</a>", "<a>\n  1.0\n</a>", "<a>1.00</a>"),
        ("<a/>", "<a>\n</a>", "<a> </a>"),
        ("<a>x y</a>", "<a>x&#32;y</a>", "<a>x\ny</a>"),
        ("<a>\n  if x:\n    y\n</a>", "<a>\n    if x:\n      y\n  </a>", "<a>\n  if x:\n  y\n</a>"),
        ("<a>x y <b>z w</b></a>", "<a>\n  x\n  y <b>z\n  w</b>\n</a>", "<a>x y<b>z w</b></a>"),
        ("<p><b>x</b> <i>y</i></p>", "<p><b>x</b>\n<i>y</i></p>", "<p><b>x</b><i>y</i></p>"),
        ("<p>\n<b>x</b>\n<i>y</i>\n</p>", "<p><b>x</b> <i>y</i></p>", "<p><b>x</b><i>y</i></p>"),
        ("<s><w>x</w> <w>y</w></s>", "<s>\n <w>x</w>  <w>y</w>\n</s>", "<s><w>x</w><w>y</w></s>"),
        ("<p>x y</p>", "<p>x\n  y</p>", "<p>x\u00a0y</p>"),
        ("<pre>x\n <b>y</b></pre>", "<pre>x&#10; <b>y</b></pre>", "<pre>x\n<b>y</b></pre>"),
        (
            '<a xml:space="preserve"><b>\n <c/></b></a>',
            "<a xml:space='preserve'><b>\n <c></c></b></a>",
            '<a xml:space="preserve"><b>\n  <c/></b></a>',
        ),
        (f"<text {XSL}>&#10;</text>", f"<text {XSL}>\n</text>", f"<text {XSL}/>"),
        ("<a><!-- x y --></a>", "<a>\n<!--x\n y-->\n</a>", "<a><!-- x z --></a>"),
        ('<a xmlns="u"><b/></a>', '<n:a xmlns:n="u"><b xmlns="u"/></n:a>', '<n:a xmlns:n="u"><b/></n:a>'),
        ('<a xmlns="u" x="1"/>', '<n:a xmlns:n="u" x="1"/>', '<n:a xmlns:n="u" n:x="1"/>'),
        ('<a xmlns:n="u"/>', "<a/>", '<a xmlns:n="v"/>'),
        (
            f'<a {XSI} xmlns:t="u" xmlns:s="v" xsi:type="t:T"/>',
            f'<a {XSI} xmlns:s="u" xmlns:t="v" xsi:type="s:T"/>',
            f'<a {XSI} xmlns:s="u" xmlns:t="v" xsi:type="t:T"/>',
        ),
        ('<a xmlns:n="u" at="n:b/n:c"/>', '<a xmlns:m="u" at="m:b/m:c"/>', '<a xmlns:m="u" at="n:b/n:c"/>'),
        ('<a xmlns:n="u">n:Fault</a>', '<a xmlns:m="u">m:Fault</a>', "<a>n:Fault</a>"),
        (
            '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>',
            "<!DOCTYPE a [\n<!ENTITY e 'x' >\n]><a>x</a>",
            '<!DOCTYPE a [<!ENTITY e "y">]><a>&e;</a>',
        ),
        (
            '<!DOCTYPE a SYSTEM "a.dtd"><a>&e;</a>',
            "<!DOCTYPE a\n SYSTEM 'a.dtd'><a>&e;</a>",
            '<!DOCTYPE a SYSTEM "a.dtd"><a>&amp;e;</a>',
        ),
    ],
)
def test_same_and_not(seed, same, different):
    assert_intact(seed, same, "xml")
    for first, second in ((seed, different), (different, seed)):
        report = score(first, second)
        assert report.changes
        assert not report.problems


@pytest.mark.parametrize(
    ("seed", "old", "new", "change", "line"),
    [
        (INVOICE, '"EUR">12', '"USD">12', ("Invoice > InvoiceLine 2 > Price > @currencyID", "critical"), 24),
        (INVOICE, "58.00", "85.00", ("Invoice > InvoiceLine 3 > Price", "critical"), 31),
        (INVOICE, "Mossgate", "Moorgate", ("Invoice > Seller id=s1 > Town", "critical"), 10),
        (INVOICE, '"30"', '"60"', ("Invoice > Terms > @pay:days", "critical"), 33),
        (INVOICE, "separately", "later", ("Invoice > InvoiceLine 3 > comment", "minor"), 28),
        (INVOICE, "invoice.xsl", "other.xsl", ("?xml-stylesheet", "major"), 2),
        (INVOICE, "<Fragile/>", "<Sturdy/>", ("Invoice > InvoiceLine 2 > Fragile", "major"), 25),
        (INVOICE, "urn:example:invoice", "urn:example:bill", ("Invoice > @xmlns", "critical"), 4),
        (INVOICE, "urn:example:payment", "urn:example:credit", ("Invoice > @xmlns:pay", "critical"), 4),
        (SCHEMA, 'xmlns="urn:example:tides"', 'xmlns="urn:example:ebb"', ("schema > @xmlns", "critical"), 2),
        (HANDBOOK, "fills", "empties", ("handbook > section id=filling > para > text 2 > word 8", "critical"), 14),
        (HANDBOOK, '"low">', '"high">', ("DOCTYPE > ATTLIST step risk", "major"), 7),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else "",
)
def test_one_edit_is_one_change(seed, old, new, change, line):
    found = only_change(seed, edited(seed, old, new), "xml")
    assert (found.path, found.severity) == change
    assert (found.kind, found.seed.line, found.candidate.line) == ("corrupted", line, line)


def test_a_namespace_declared_on_one_of_several_like_elements():
    row = "<row><x>1</x><y>2</y></row>"
    seed = f'<a xmlns="u">{row * 3}</a>'
    candidate = f'<a xmlns="u">{row}<row xmlns="v"><x>1</x><y>2</y></row>{row}</a>'
    assert summary(score(seed, candidate)) == [("a > row 2 > @xmlns", "corrupted", "critical")]


def test_one_element_in_another_namespace_is_that_elements_change():
    change = only_change(INVOICE, INVOICE.replace("Issued>", "pay:Issued>"), "xml")
    assert (change.path, change.after) == ("Invoice > Issued", "{urn:example:payment}Issued")


def test_a_renamed_element_keeps_its_content():
    assert summary(score(INVOICE, INVOICE.replace("Seller", "Vendor"))) == [
        ("Invoice > Seller id=s1", "corrupted", "major")
    ]


@pytest.mark.parametrize(
    ("seed", "first", "last"),
    [(INVOICE, '<Seller id="s1">', "</Buyer>"), (INVOICE, "Brass", "shackle"), (HANDBOOK, "1.4", "metres")],
    ids=["elements", "text", "words"],
)
def test_wrapping_retains_the_content(seed, first, last):
    wrapped = edited(edited(seed, first, f"<new>{first}"), last, f"{last}</new>")
    report = score(seed, wrapped)
    assert [(change.kind, change.severity) for change in report.changes] == [("added", "major")]
    assert report.retention == 1
    assert [(change.kind, change.severity) for change in score(wrapped, seed).changes] == [("deleted", "major")]


def test_words_among_indented_elements_leave_those_alone():
    candidate = re.sub(r"(?s)<InvoiceLine>.*</InvoiceLine>", "... lines unchanged ...", INVOICE)
    report = score(INVOICE, candidate)
    assert {change.path.split()[2] for change in report.changes} == {"InvoiceLine", "text"}


def test_split_over_files():
    seed = '<log v="1"><e>a</e><e>b</e><e>c</e><e>d</e></log>'
    parts = {"1.xml": '<log v="1"><e>a</e><e>b</e></log>', "2.xml": '<log v="1"><e>c</e><e>d</e></log>'}
    assert_intact(seed, parts, "xml")
    (change,) = score(seed, parts | {"2.xml": parts["2.xml"].replace(">d", ">x")}).changes
    assert (change.path, change.candidate.file) == ("log > e 4", "2.xml")


def test_a_tolerance_applies_to_numbers():
    assert fidelity.score('<a x="1.0">2.5</a>', '<a x="1.001">2.50</a>', "xml", options={"tolerance": 0.01}).intact
    assert not fidelity.score("<a>2.5</a>", "<a>2.6</a>", "xml", options={"tolerance": 0.01}).intact


def test_detected_without_a_name_and_in_any_encoding():
    assert fidelity.parse(INVOICE).domain == "xml"
    for encoding in ("UTF-16", "ISO-8859-1"):
        assert_intact(INVOICE, edited(INVOICE, "UTF-8", encoding).encode(encoding))


@pytest.mark.parametrize("text", [INVOICE, HANDBOOK, SCHEMA], ids=["invoice", "handbook", "schema"])
def test_against_lxml(text):
    root = etree.fromstring(text.encode())
    document = fidelity.parse(text, "xml")
    assert codes(document) == []
    elements = list(root.iter(etree.Element))
    assert [node.name for node in nodes(document, "element")] == [element.tag for element in elements]
    assert [(node.name, node.shown) for node in nodes(document, "attribute")] == [
        (f"@{name}", value) for element in elements for name, value in sorted(element.items())
    ]
    words = " ".join(node.shown for node in nodes(document, "text")).split()
    assert words == " ".join(root.xpath("//text()")).split()
    assert_intact(text, etree.tostring(root.getroottree(), encoding="ascii"), "xml")


def canonical(text):
    """C14N with no white space, or None for what is not XML."""
    try:
        tree = etree.fromstring(text.encode()).getroottree()
        return re.sub(r"[ \n]", "", etree.tostring(tree, method="c14n", exclusive=True).decode())
    except (etree.XMLSyntaxError, etree.C14NError):
        return None


@pytest.mark.parametrize("text", [INVOICE, HANDBOOK, SCHEMA], ids=["invoice", "handbook", "schema"])
def test_what_changes_the_canonical_form_is_never_intact(text):
    rng = random.Random(1)
    seed, expected = fidelity.parse(text, "xml"), canonical(text)
    pieces = ["", "", "x", "7", "<", ">", "&", '"', "/", ":", "<x/>", "<!--c-->", "<?p q?>", "]]>", ' xmlns="u:u"']
    for _ in range(300):
        at = rng.randrange(text.index("\n"), len(text))
        candidate = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 8]) :]
        report = fidelity.score(seed, candidate)
        assert set(codes(report)) <= {"syntax"}
        assert not report.intact or canonical(candidate) == expected, candidate[at - 30 : at + 30]


@pytest.mark.parametrize("document", [INVOICE, HANDBOOK, SCHEMA], ids=["invoice", "handbook", "schema"])
def test_preserve_lost_or_gained_at_the_root_is_one_change(document):
    preserved = re.sub(r"^<[\w:]+", r'\g<0> xml:space="preserve"', document, count=1, flags=re.MULTILINE)
    for kind, pair in (("deleted", (preserved, document)), ("added", (document, preserved))):
        (change,) = score(*pair).changes
        assert (change.kind, change.path.rpartition(" > ")[2], change.severity) == (kind, "@xml:space", "critical")


def test_lost_preserve_hides_no_other_change():
    seed = '<a xml:space="preserve">\n <b> 1</b>\n <c>2</c>\n <d xml:space="preserve">\n<e/></d>\n</a>'
    candidate = '<a>\n <b>1</b>\n <c>3</c>\n <d xml:space="preserve"><e/></d>\n</a>'
    paths = {change.path for change in score(seed, candidate).changes}
    assert paths == {"a > @xml:space", "a > b", "a > c", "a > d > space"}


def test_words_under_changed_markup_are_retained_beside_another_edit():
    marked = "<d><p>The tide turns at six, and <b>small boats</b> leave at 7 each day.</p></d>"
    plain = "<d><p>The tide turns at six, and small boats leave at 8 each day.</p></d>"
    for kind, pair, path in (("deleted", (marked, plain), "d > p > text 2"), ("added", (plain, marked), "d > p")):
        found = {(change.kind, change.path, change.severity) for change in score(*pair).changes}
        assert found == {(kind, "d > p > b", "major"), ("corrupted", path, "critical")}


def test_a_lost_footnote_leaves_the_text_around_it():
    seed = "<p>The tide<note>see the table</note> turns at six, and boats leave then.</p>"
    (change,) = score(seed, "<p>The tide turns at six, and boats leave then.</p>").changes
    assert (change.kind, change.path) == ("deleted", "p > note")
