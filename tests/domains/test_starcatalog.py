"""VOTable, as https://www.ivoa.net/documents/VOTable/ defines it."""

from base64 import b64encode
from struct import pack

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

STARS = (FIXTURES / "starcatalog" / "stars.vot").read_text(encoding="utf-8")
TABLE = "RESOURCE survey > TABLE stars"


def votable(fields, data):
    return f"<VOTABLE><RESOURCE><TABLE>{fields}<DATA>{data}</DATA></TABLE></RESOURCE></VOTABLE>"


def field(datatype, size="", name="x"):
    return f'<FIELD name="{name}" datatype="{datatype}"' + (f' arraysize="{size}"/>' if size else "/>")


def rows(*cells):
    lines = ("<TR>" + "".join(f"<TD>{cell}</TD>" for cell in row) + "</TR>" for row in cells)
    return f"<TABLEDATA>{''.join(lines)}</TABLEDATA>"


def stream(data, tag="BINARY"):
    return f'<{tag}><STREAM encoding="base64">{b64encode(data).decode()}</STREAM></{tag}>'


@pytest.mark.parametrize(
    ("datatype", "first", "second", "is_same"),
    [
        ("double", "1.50", " +15e-1 ", True),
        ("double", "21.600000000000001", "21.6", True),
        ("double", "21.60000000001", "21.6", False),
        ("double", "NaN", "", True),
        ("double", "0", "", False),
        ("double", "+Inf", "inf", True),
        ("double", "+Inf", "-Inf", False),
        ("float", "266.416837", "266.416838", False),
        ("float", "266.41685", "266.41684", False),
        ("long", "12", "12.0", False),
        ("long", "-0", "+0", True),
        ("long", "0x1F", "031", True),
        ("long", "4583627001381815936", "4583627001381815937", False),
        ("char", "007", "7", False),
        ("char", "a&amp;b ", "<![CDATA[a&b]]>", True),
        ("char", "<![CDATA[a<b]]>", "a&lt;b", True),
        ("char", "a b", "a  b", False),
        ("char", "NaN", "", False),
        ("boolean", "T", "true", True),
        ("boolean", "?", "", True),
        ("boolean", "F", "", False),
        ("int", "1 2", "1\n 02", True),
        ("int", "1 2", "2 1", False),
    ],
)
def test_a_cell(datatype, first, second, is_same):
    seed, candidate = (votable(field(datatype), rows([cell])) for cell in (first, second))
    if is_same:
        assert_intact(seed, candidate)
    else:
        assert only_change(seed, candidate).severity == only_change(candidate, seed).severity == "critical"


@pytest.mark.parametrize(
    ("datatype", "size", "text", "data", "other"),
    [
        ("unsignedByte", "", "200", b"\xc8", b"\xc9"),
        ("short", "", "-2", b"\xff\xfe", b"\xfe\xff"),
        ("int", "2x*", "1 2 3 4", pack(">5i", 2, 1, 2, 3, 4), pack(">3i", 1, 1, 2)),
        ("long", "", str(2**62 + 1), pack(">q", 2**62 + 1), pack(">q", 2**62)),
        ("float", "", "266.416837", pack(">f", 266.416837), pack(">f", 266.4168)),
        ("float", "", "3.4028235e38", b"\x7f\x7f\xff\xff", b"\x7f\x7f\xff\xfe"),
        ("double", "2", "0.1 NaN", pack(">2d", 0.1, float("nan")), pack(">2d", 0.1, 0)),
        ("floatComplex", "", "1.1 -2", pack(">2f", 1.1, -2), pack(">2f", -2, 1.1)),
        ("char", "5", "ab", b"ab\0\0\0", b"abc\0\0"),
        ("char", "9*", "ab", b"\0\0\0\2ab", b"\0\0\0\1a"),
        ("unicodeChar", "*", "αβ", b"\0\0\0\2" + "αβ".encode("utf-16-be"), b"\0\0\0\0"),
        ("boolean", "2", "true false", b"TF", b"T?"),
        ("bit", "*", "101", b"\0\0\0\3\xa0", b"\0\0\0\3\x80"),
        ("bit", "*", "101", b"\0\0\0\3\x08\0\x08", b"\0\0\0\3\x08\0\0"),  # as astropy writes it
        ("bit", "10", "10000000 01", b"\x80\x40", b"\x80\x80"),
    ],
)
def test_tabledata_against_a_stream(datatype, size, text, data, other):
    column = field(datatype, size)
    seed = votable(column, rows([text]))
    assert_intact(seed, votable(column, stream(data)))
    assert_intact(seed, votable(column, stream(b"\0" + data, "BINARY2")))
    assert only_change(seed, votable(column, stream(other))).severity == "critical"
    assert only_change(seed, votable(column, stream(b"\x80" + data, "BINARY2"))).severity == "critical"


def test_the_mask_of_binary2_may_span_bytes():
    columns = "".join(field("unsignedByte", name=f"c{number}") for number in range(9))
    assert_intact(votable(columns, rows("7 777777 ")), votable(columns, stream(b"\x40\x80" + b"\7" * 9, "BINARY2")))


@pytest.mark.parametrize(
    ("written", "is_same"), [("266.41684", True), ("266.4168395996094", True), ("266.4168", False)]
)
def test_a_float_written_back_from_four_bytes(written, is_same):
    seed, candidate = (votable(field("float"), rows([cell])) for cell in ("266.416837", written))
    assert fidelity.score(seed, candidate).intact == is_same


def test_rows_and_fields_in_any_order():
    a, b = field("int", name="a"), field("int", name="b")
    seed = votable(a + b, rows("12", "34", "56"))
    assert_intact(seed, votable(b + a, rows("65", "21", "43")))
    assert not fidelity.score(seed, votable(b + a, rows("12", "34", "56"))).intact
    assert not fidelity.score(seed, votable(a + b, rows("14", "32", "56"))).intact
    assert summary(fidelity.score(seed, votable(a, rows(*"135")))) == [
        ("RESOURCE > TABLE > FIELD b", "deleted", "critical")
    ]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ('"mas/yr"', '"mas.yr**-1"', True),
        ('"mas/yr"', '"mas.yr"', False),
        ('"mas/yr"', '"Mas/yr"', False),
        ('"0.25"', '"2.5e-1"', True),
        ("<TD>-99</TD>", "<TD/>", True),
        (' null="-99"', "", False),
        ('name="mag"', 'name="mag" ID="mag"', True),
        ('name="mag"', 'name="mag" ID="v"', False),
        ('name="survey"', 'name="survey" type="results"', True),
        ('name="survey"', 'name="survey" type="meta"', False),
        (' nrows="3"', "", True),
        ("stars of one", "stars\n of  one", True),
        ("<TR><TD>Kite 7", '<TR ID="first"><TD>Kite 7', False),
        ("<TD>9.41", '<TD encoding="base64">9.41', False),
        ("<TABLEDATA>", "<TABLEDATA><!-- and so on -->", False),
        ("</TABLEDATA>", "and so on</TABLEDATA>", False),
    ],
)
def test_a_rewrite(old, new, is_same):
    if is_same:
        assert_intact(STARS, edited(STARS, old, new))
    else:
        assert fidelity.score(STARS, edited(STARS, old, new)).changes


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ("9.41", "9.14", f"{TABLE} > row Kite 7 > mag", "corrupted", "critical"),
        ("11.07", "", f"{TABLE} > row Reed 215 > mag", "deleted", "critical"),
        ('unit="mag"', 'unit="Jy"', f"{TABLE} > FIELD mag > unit", "corrupted", "critical"),
        ('name="mag"', 'name="vmag"', f"{TABLE} > FIELD mag > name", "corrupted", "critical"),
        ('"0.25"', '"0.5"', f"{TABLE} > PARAM radius > value", "corrupted", "critical"),
        ("ICRS", "galactic", "RESOURCE survey > COOSYS sky > system", "corrupted", "critical"),
        ("<DESCRIPTION>Right ascension</DESCRIPTION>", "", f"{TABLE} > FIELD ra > DESCRIPTION", "deleted", "major"),
        ('"1.4"', '"1.3"', "version", "corrupted", "minor"),
    ],
)
def test_a_change(old, new, path, kind, severity):
    assert summary(fidelity.score(STARS, edited(STARS, old, new))) == [(path, kind, severity)]


def test_a_table_may_take_its_fields_from_another():
    first = f'<TABLE ID="t">{field("double")}</TABLE><TABLE ref="t">'
    seed, same, other = (votable("", rows([cell])).replace("<TABLE>", first) for cell in ("1.5", "1.50", "2"))
    assert_intact(seed, same)
    assert only_change(seed, other).path == "RESOURCE > TABLE 2 > row 1 > x"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("<TD>1.5 -3.2</TD>", "", ["ragged-row"]),
        ("<TD>1.5 -3.2</TD>", "<TD>1.5 -3.2</TD><TD/>", ["ragged-row"]),
        ("9.41", "bright", ["bad-value"]),
        (' ID="alpha"', "", ["undefined-id"]),
        ('nrows="3"', 'nrows="4"', ["wrong-count"]),
    ],
)
def test_problems(old, new, expected):
    assert codes(fidelity.score(STARS, edited(STARS, old, new))) == expected


@pytest.mark.parametrize(
    "data",
    [
        "<DATA><TABLEDATA>{0}</TABLEDATA>{1}</DATA>",
        "<DATA>{0}{1}</DATA>",
        "<TABLEDATA>{0}{1}</TABLEDATA>",
        "<DATA><TABLEDATA>{0}</TABLEDATA><TABLEDATA>{1}</TABLEDATA></DATA>",
        "<DATA/><DATA><TABLEDATA>{0}{1}</TABLEDATA></DATA>",
        "<DATA><TABLEDATA><TABLEDATA>{0}{1}</TABLEDATA></TABLEDATA></DATA>",
    ],
)
def test_rows_where_no_reader_looks(data):
    seed = votable(field("int"), rows("1", "2"))
    moved = edited(seed, f"<DATA>{rows('1', '2')}</DATA>", data.format("<TR><TD>1</TD></TR>", "<TR><TD>2</TD></TR>"))
    assert codes(fidelity.score(seed, moved)) == ["misplaced-element"]


def test_a_field_or_its_values_out_of_place():
    seed = votable('<FIELD name="x" datatype="int"><VALUES null="0"/></FIELD>', rows("1"))
    assert not fidelity.score(seed, edited(seed, '<VALUES null="0"/></FIELD>', '</FIELD><VALUES null="0"/>')).intact
    late = edited(votable("", rows("1")), "</TABLE>", f"{field('int')}</TABLE>")
    assert codes(fidelity.score(votable(field("int"), rows("1")), late)) == ["misplaced-element"]


def test_nrows_is_checked_in_an_empty_table_and_compared_where_the_rows_are_elsewhere():
    def pair(data):
        return (votable(field("int"), data).replace("<TABLE>", f'<TABLE nrows="{count}">') for count in (0, 5))

    assert codes(fidelity.score(*pair("<TABLEDATA/>"))) == ["wrong-count"]
    assert only_change(*pair('<BINARY><STREAM href="rows.bin"/></BINARY>')).path == "RESOURCE > TABLE > nrows"


def test_what_astropy_adds_to_a_field():
    column = '<FIELD name="[3.6]" datatype="float"{}><VALUES null="{}"/></FIELD>'
    assert_intact(votable(column.format("", "NaN"), ""), votable(column.format(' ID="__3.6_"', "nan"), ""))


@pytest.mark.parametrize("tail", [b"\0\0", b"\xff\xff\xff\xffab"])
def test_a_broken_stream_keeps_its_sound_rows(tail):
    column = field("char", "*")
    report = fidelity.score(votable(column, rows(["a"])), votable(column, stream(b"\0\0\0\1a" + tail)))
    assert (codes(report), report.retention) == (["syntax"], 1)


def test_a_stream_that_is_elsewhere_is_compared_by_its_address():
    seed = votable(field("int"), '<BINARY><STREAM href="rows-1.bin"/></BINARY>')
    assert only_change(seed, edited(seed, "rows-1", "rows-2")).path.endswith("STREAM > href")


def test_fields_that_many_tables_take_count_towards_the_limit():
    tables = f'<TABLE ID="t">{field("int") * 40}</TABLE>' + '<TABLE ref="t"><DATA/></TABLE>' * 40
    report = fidelity.score(STARS, f"<VOTABLE>{tables}</VOTABLE>", options={"max_bytes": 50_000})
    assert codes(report) == ["limit"]


def test_prefixes_and_detection():
    prefixed = STARS.replace("<", "<v:").replace("<v:/", "</v:").replace("<v:?", "<?").replace("<v:!", "<!")
    prefixed = edited(prefixed, "xmlns=", "xmlns:v=")
    assert_intact(STARS, prefixed)
    assert likely_domains("stars.xml", prefixed) == likely_domains(None, STARS) == ["starcatalog"]
    assert likely_domains("notes.xml", "<notes><!-- <VOTABLE> --></notes>") == ["xml"]


def part(*numbers, fields=None):
    return votable("<DESCRIPTION>Bright stars</DESCRIPTION>\n" + (fields or field("int")), rows(*zip(numbers)))


def test_rows_may_be_split_over_files():
    whole, parts = part(11, 22, 33, 44), {"north.vot": part(11, 22), "south.vot": part(33, 44)}
    assert_intact(whole, parts)
    assert_intact(parts, whole)
    change = only_change(whole, parts | {"south.vot": part(33, 45)})
    assert (change.before, change.after, change.candidate.file, change.candidate.line) == ("44", "45", "south.vot", 2)
    assert only_change(whole, parts | {"south.vot": part(33)}).kind == "deleted"
    assert only_change(whole, parts | {"south.vot": part(22, 33, 44)}).kind == "added"
    assert not fidelity.score(whole, parts | {"south.vot": part(33, 44, fields=field("long"))}).intact


def test_what_each_part_repeats_counts_once():
    whole, north, south = (
        edited(part(*numbers), "<RESOURCE>", '<INFO name="legal" value="free"/><RESOURCE>')
        for numbers in ((11, 22), (11,), (22,))
    )
    assert_intact(whole, {"north.vot": north, "south.vot": south})
    assert only_change(whole, {"north.vot": north, "south.vot": edited(south, "free", "paid")}).kind == "added"


@pytest.mark.parametrize("seam", ["</RESOURCE></VOTABLE><VOTABLE><RESOURCE>", "</VOTABLE><VOTABLE>"])
def test_two_tables_in_one_file_are_not_one(seam):
    two = edited(part(11) + part(22), seam, "")
    assert not fidelity.score(part(11, 22), two).intact
    assert_intact(two, {"north.vot": part(11), "south.vot": part(22)})
