import io
import json
import re

import pymarc
import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

XML, JSON, HARVEST, SEARCH = (
    (FIXTURES / "libcatalog" / name).read_text(encoding="utf-8")
    for name in ("branch.xml", "branch.json", "harvest.xml", "search.xml")
)
RECORDS = re.findall(r"<record>.*?</record>", XML, re.DOTALL)
LEADER = re.search(r"<leader>(.*?)<", XML)[1]
MILLS = "record vb1001"


def collection(*records):
    return f'<collection xmlns="http://www.loc.gov/MARC21/slim">{"".join(records)}</collection>'


def swapped(text, first, second):
    return edited(edited(edited(text, first, "\0"), second, first), "\0", second)


def read_by_pymarc(text):
    return pymarc.parse_xml_to_array(io.BytesIO(text.encode()))


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("The tidal mills", "The tidal hills", f"{MILLS} > 245 > $a", "critical"),
        ('tag="264"', 'tag="260"', f"{MILLS} > 264", "critical"),
        ('tag="005"', 'tag="003"', f"{MILLS} > 005", "critical"),
        ('ind2="4"', 'ind2="0"', f"{MILLS} > 245 > ind2", "critical"),
        ('code="x"', 'code="v"', f"{MILLS} > 650 > $x", "critical"),
        ("Water-power", "Water-tower", f"{MILLS} > 650 #2 > $a", "critical"),
        ("s2021", "s2012", f"{MILLS} > 008", "critical"),
        ("vb1001", "vb1009", f"{MILLS} > 001", "critical"),
        (LEADER, LEADER.replace("nam", "nas"), f"{MILLS} > leader", "major"),
    ],
)
@pytest.mark.parametrize("seed", [XML, JSON], ids=["xml", "json"])
def test_a_changed_value(seed, old, new, path, severity):
    report = fidelity.score(seed, edited(XML, old, new))
    assert summary(report) == [(path, "corrupted", severity)]
    assert not report.problems


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('tag="245" ind1="1" ind2="4"', "ind2='4' ind1='1' tag='245'", True),
        ("wheels &amp; sluices /", "<![CDATA[wheels & sluices /]]>", True),
        ("d'été", "d'e\u0301t&#233;", True),
        ("d'été", "d'ete", False),
        (">  2021004417<", ">2021004417<", False),
        ("s2021    xx a   ", "s2021 xx a", False),
        ("tidal mills :", "tidal mills", False),
        (' xmlns="http://www.loc.gov/MARC21/slim"', "", True),
        ("MARC21/slim", "MARC21/slum", False),
        ('code="x"', 'code="x" id="s1"', False),
        ("History.", "<i>History.</i>", False),
        ("</collection>", "<note>Checked</note></collection>", False),
        ("</collection>", "<!-- Checked --></collection>", False),
    ],
)
def test_rewrites(old, new, is_same):
    assert_same_or_changed(XML, edited(XML, old, new), is_same)


def test_prefixes_mean_nothing():
    assert_intact(XML, re.sub(r"<(/?)(?=\w)", r"<\1marc:", XML).replace("xmlns=", "xmlns:marc="))


def test_records_have_no_order_and_may_be_split():
    assert_intact(XML, collection(*reversed(RECORDS)))
    assert_intact({"branch.xml": XML}, {"music.xml": RECORDS[2], "books.json": json.dumps(json.loads(JSON)[:2])})


def test_fields_and_subfields_have_an_order():
    change = only_change(XML, swapped(XML, *re.findall(r'<datafield tag="650".*?</datafield>', XML, re.DOTALL)))
    assert (change.kind, change.severity) == ("moved", "major")
    change = only_change(XML, swapped(XML, 'code="a">Tide mills', 'code="x">History.'))
    assert (change.kind, change.severity) == ("moved", "critical")


def test_a_lost_record_is_one_deletion():
    assert summary(fidelity.score(JSON, collection(*RECORDS[1:]))) == [(MILLS, "deleted", "critical")]


@pytest.mark.parametrize("between", [None, "\n", ""])
def test_layouts_of_json(between):
    records = json.loads(JSON)
    text = between.join(map(json.dumps, records)) if between is not None else json.dumps(records, sort_keys=True)
    assert_intact(XML, text)
    assert only_change(XML, edited(text, "Strata", "Strada")).path == "record vb1003 > 245 > $a"


def test_records_in_an_object_are_retained():
    report = fidelity.score(XML, json.dumps({"count": 3, "records": json.loads(JSON)}))
    assert summary(report) == [("count", "added", "critical")]


@pytest.mark.parametrize(
    "fields",
    ["x", [1, None, [], {}], [{"245": 1}], [{"245": {"subfields": {"a": "b"}}}], [{"245": {"subfields": [{"a": 1}]}}]],
)
def test_json_of_another_shape_is_kept(fields):
    seed = json.dumps({"leader": "00000nam a2200000 i 4500", "fields": []})
    report = fidelity.score(seed, seed.replace("[]", json.dumps(fields)))
    assert report.addition
    assert "parser-failed" not in codes(report)


@pytest.mark.parametrize("blank", ["00000", "     "])
def test_lengths_may_be_left_out(blank):
    assert_intact(XML, edited(XML, LEADER, blank + LEADER[5:12] + blank + LEADER[17:]))


@pytest.mark.parametrize("wrong", ["09" + LEADER[2:], LEADER[:12] + "9" + LEADER[13:]])
def test_a_length_that_is_neither_kept_nor_right_is_a_change(wrong):
    stale = edited(XML, LEADER, wrong)
    change = only_change(XML, stale)
    assert (change.path, change.before, change.after) == (f"{MILLS} > leader", LEADER, wrong)
    assert fidelity.score(stale, XML).intact
    assert_intact(stale, stale.replace("  <", "<"))
    assert not fidelity.score({"a.xml": XML, "b.xml": SEARCH}, {"a.xml": stale, "b.xml": SEARCH}).intact


@pytest.mark.parametrize("text", [XML, JSON], ids=["xml", "json"])
def test_an_edit_may_leave_the_lengths_stale(text):
    report = fidelity.score(XML, edited(text, "tidal mills", "tidal millstones"))
    assert [change.path for change in report.changes] == [f"{MILLS} > 245 > $a"]
    assert not report.problems


@pytest.mark.parametrize(("name", "line"), [("collection", 2), ("record", 3), ("datafield", 8)])
def test_a_misspelt_start_tag_is_shown_where_it_is(name, line):
    report = fidelity.score(XML, XML.replace(f"<{name}", "<typo", 1))
    assert ("typo", line) in [(change.after, change.candidate.line) for change in report.changes]
    assert report.retention > 0.98


@pytest.mark.parametrize("value", ["a &amp;amp; b", "&lt;i&gt; &apos;&quot;", "&amp;copy", "&#150;", " ", ""])
def test_a_record_in_its_usual_form_reads_as_any_other(value):
    usual = edited(XML, "History.", value)
    assert_intact(usual, re.sub(r'(tag|code)="(\w+)"', r"\1='\2'", usual))


def test_an_indicator_written_twice_does_not_stand_for_the_other():
    assert not fidelity.score(XML, XML.replace('ind1=" " ind2=" "', 'ind1=" " ind1=" "', 1)).intact


def test_lengths_that_pymarc_works_out_after_an_edit_are_right():
    records = read_by_pymarc(XML)
    records[0].remove_fields("020")
    report = fidelity.score(XML, json.dumps([pymarc.Record(record.as_marc()).as_dict() for record in records]))
    assert summary(report) == [(f"{MILLS} > 020", "deleted", "critical")]
    assert not report.problems


@pytest.mark.parametrize(
    ("text", "lost"), [(XML, ' tag="264"'), (XML, ' tag="005"'), (XML, ' code="x"'), (JSON, '"ind2": "4", ')]
)
def test_a_field_that_lacks_a_part(text, lost):
    assert "bad-field" in codes(fidelity.score(text, edited(text, lost, "")))


def test_a_record_is_retained_without_its_envelope():
    (record,) = re.findall(r"<record xmlns.*?</record>", SEARCH, re.DOTALL)
    report = fidelity.score(SEARCH, record)
    assert {(change.kind, change.severity) for change in report.changes} == {("deleted", "minor")}


def test_json_has_no_envelope():
    report = fidelity.score(HARVEST, json.dumps([each.as_dict() for each in read_by_pymarc(HARVEST) if each.fields]))
    assert report.intact
    assert report.not_compared == ("envelope",)


def test_another_wrapper_is_content():
    seed = f"<export><note>Checked</note>{RECORDS[0]}</export>"
    report = fidelity.score(seed, json.dumps(json.loads(JSON)[0]), "libcatalog")
    assert summary(report) == [("export", "deleted", "minor")]


def test_a_header_goes_with_its_record():
    assert_intact(HARVEST, swapped(HARVEST, *re.findall(r"<record>.*?</record>", HARVEST, re.DOTALL)[::2]))
    moved = swapped(HARVEST, *re.findall(r"<metadata>.*?</metadata>", HARVEST, re.DOTALL))
    assert not fidelity.score(HARVEST, moved).intact
    change = only_change(HARVEST, edited(HARVEST, "2024-03-04", "2024-03-09"))
    assert change.path == "record au2001 > envelope > header > datestamp"
    assert only_change(HARVEST, edited(HARVEST, ' status="deleted"', "")).severity == "major"


def test_pymarc_reads_the_same_subfields():
    theirs = [
        (field.tag, *field.indicators, *(f"${code}{value}" for code, value in field.subfields))
        for record in read_by_pymarc(XML)
        for field in record.fields
        if not field.control_field
    ]
    ours = [
        (field.name, *(node.name * (node.kind.name == "subfield") + node.meaning for node in field.children))
        for field in nodes(fidelity.parse(XML), "field")
    ]
    assert ours == theirs != []


def test_what_pymarc_writes_back():
    records = read_by_pymarc(XML)
    assert_intact(XML, collection(*(pymarc.record_to_xml(record).decode() for record in records)))
    assert_intact(XML, "\n".join(record.as_json() for record in records))


@pytest.mark.parametrize(
    ("name", "text", "domain"),
    [
        ("a.xml", XML, "libcatalog"),
        ("a.xml", HARVEST, "libcatalog"),
        ("a.xml", SEARCH, "libcatalog"),
        ("a.json", JSON, "libcatalog"),
        ("a.xml", "<collection><record><leader>Ann Oakes</leader></record></collection>", "xml"),
        ("a.json", '{"leader": "Ann Oakes", "fields": ["north"]}', "json"),
    ],
    ids=range(6),
)
def test_detection(name, text, domain):
    assert fidelity.parse({name: text}).domain == domain
