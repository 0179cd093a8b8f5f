"""UN/EDIFACT. What is expected comes from ISO 9735 and from pydifact."""

import pytest
from pydifact.control import Characters
from pydifact.parser import Parser
from pydifact.serializer import Serializer
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

pytestmark = pytest.mark.filterwarnings("ignore::pydifact.exceptions.MissingImplementationWarning")

ORDER = (FIXTURES / "edifact/order.edi").read_text(encoding="utf-8")
SHIPPING = (FIXTURES / "edifact/shipping.edi").read_text(encoding="utf-8")
IN_ORDER = "interchange 7741 > ORDERS 101 > "


def score(seed, candidate):
    return fidelity.score(seed, candidate, "edifact")


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("QTY+21:48", "QTY+21:84", "line 1 > ordered quantity > quantity", "critical"),
        ("2.5:KGM", "2.5:TNE", "line 2 > ordered quantity > unit", "critical"),
        ("AAA:17.50", "AAA:175.0", "line 1 > net price > price", "critical"),
        ("MOA+79:934.08", "MOA+79:-934.08", "total of lines > amount", "critical"),
        ("20310316", "20310317", "requested delivery date > date", "critical"),
        ("Northfield", "Southfield", "supplier > name", "critical"),
        ("NAD+BY", "NAD+IV", "buyer > role", "critical"),
        ("DE000000017", "DE000000018", "buyer > VAT registration > number", "critical"),
        ("DOCK-3", "DOCK-4", "line 3 > delivery party > place of delivery > location", "critical"),
        ("Caraway", "Cumin", "line 2 > description > text", "major"),
        ("CNT+2", "CNT+1", "number of lines > qualifier", "critical"),
        ("CTA+PD", "CTA+AD", "buyer > contact > function", "major"),
    ],
)
def test_a_changed_element_is_named_in_trade_words(old, new, path, severity):
    report = score(ORDER, edited(ORDER, old, new))
    assert summary(report) == [(IN_ORDER + path, "corrupted", severity)]
    assert not report.problems


def test_an_unknown_segment_is_kept_by_position():
    change = only_change(SHIPPING, edited(SHIPPING, "LOCAL:77", "LOCAL:78"))
    assert change.path == "interchange 5150 > group 61 > COARRI 8801 > equipment EXLU1000022 > ZZA > element 1.2"


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("QTY+21:5'\n  PRI+AAA:2'", "QTY+21:5'PRI+AAA:2'", True),
        ("QTY+21:5'PRI+AAA:2'", "PRI+AAA:2'QTY+21:5'", False),
        ("FTX+AAI+++one\ntwo'", "FTX+AAI+++onetwo'", False),
        ("FTX+AAI+++one\n\ntwo'", "UNA|*.# ~FTX*AAI***one\n\ntwo~", True),
        ("QTY+21:5::++'", "QTY+21:5'", True),
        ("NAD+BY+::++Ada'", "NAD+BY+++Ada'", True),
        ("NAD+BY++Ada'", "NAD+BY+++Ada'", False),
        ("QTY+21:5'", "QTY+21+5'", False),
        ("QTY+21:5'", "UNA:+.? 'QTY+21:5'", True),
        ("FTX+AAI+++a?+b??'", "UNA|*.# ~FTX*AAI***a+b?~", True),
        ("FTX+AAI+++a?+b'", "FTX+AAI+++a+b'", False),
        ("FTX+AAI+++a?+b'", "UNA:+.  'FTX+AAI+++a?+b'", False),
        ("QTY+21:5'PRI+AAA:2'", "UNA:+.? \nQTY+21:5\nPRI+AAA:2\n", True),
        ("UNB+UNOB:2+A+B'UNZ+0'", "UNB\x1dUNOB\x1f2\x1dA\x1dB\x1cUNZ\x1d0\x1c", True),
        ("FTX+AAI+++one'", "FTX+AAI+++++one'", False),
        ("FTX+AAI+++one'", "FQX+AAI+++one'", False),
        ("UNA:+.? '\nUNB+UNOA:4'\nUNZ+0'", "UNA:+.?'\nUNB+UNOA:4'\nUNZ+0'", False),
        ("UNB+UNOA:3'UNZ+0'UNB+UNOA:4'COM+a*b'UNZ+0'", "UNB+UNOA:3'UNZ+0'UNB+UNOA:4'COM+a?*b'UNZ+0'", False),
        ("QTY+21:05,50'", "QTY+21:5.5'", True),
        ("UNA:+.? 'QTY+21:1,000'", "UNA:+.? 'QTY+21:1'", False),
        ("UNA:+,? 'QTY+21:1,000'", "UNA:+.? 'QTY+21:1'", True),
        ("RFF+ON:007'", "RFF+ON:7'", False),
        ("UNB+UNOA:3'COM+a*b'UNZ+0'", "UNB+UNOA:3'COM+a?*b'UNZ+0'", True),
        ("UNB+UNOA:4'COM+a*b'UNZ+0'", "UNB+UNOA:4'COM+a?*b'UNZ+0'", False),
    ],
)
def test_spelling(first, second, is_same):
    assert_same_or_changed(first, second, is_same, "edifact")


def test_a_una_that_declares_other_separators_than_are_used_is_damage():
    assert "syntax" in codes(score(ORDER, edited(ORDER, "UNA:+", "UNA:*")))


def test_lines_of_one_width_are_joined():
    stream = ORDER.replace("\n", "")
    blocks = "\n".join(stream[start : start + 80] for start in range(0, len(stream), 80))
    assert_intact(ORDER, blocks)
    change = only_change(ORDER, edited(blocks, "Caraway", "Carawax"))
    assert "Carawax" in blocks.replace("Caraway", "Carawax").split("\n")[change.candidate.line - 1]


def test_trailer_counts_are_derived():
    without = edited(ORDER, "PIA+1+RYE-25:SA'\n", "")
    recounted = score(ORDER, edited(without, "UNT+33", "UNT+32"))
    assert summary(recounted) == [(IN_ORDER + "line 1 > product id", "deleted", "critical")]
    assert not recounted.problems
    assert codes(score(ORDER, without)) == ["wrong-count"]
    assert_intact(ORDER, edited(ORDER, "UNT+33", "UNT+000033"))


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("UNT+16", "UNT+17", "wrong-count"),
        ("UNE+2", "UNE+1", "wrong-count"),
        ("UNZ+1+5150", "UNZ+2+5150", "wrong-count"),
        ("UNT+6+8802", "UNT+6+8801", "wrong-reference"),
        ("UNT+6+8802'", "", "missing-trailer"),
        ("UNZ+1+5151'", "", "missing-trailer"),
        ("UNZ+1+5151'", "UNZ+1+5151", "missing-terminator"),
        ("SEL+H53175+SH'", "SEL+H53175+SH", "missing-terminator"),
    ],
)
def test_problems_that_change_no_content(old, new, code):
    report = score(SHIPPING, edited(SHIPPING, old, new))
    assert (codes(report), summary(report), report.intact) == ([code], [], False)


def test_a_wrong_count_in_the_seed_may_be_mended_but_not_changed():
    wrong = edited(ORDER, "UNT+33", "UNT+30")
    assert score(wrong, wrong).intact
    assert score(wrong, ORDER).intact
    assert not score(wrong, edited(ORDER, "UNT+33", "UNT+31")).intact
    assert not score(wrong, edited(ORDER, "UNT+33", "UNT+")).intact


def test_what_a_trailer_holds_beyond_the_standard_is_content():
    assert only_change(ORDER, edited(ORDER, "UNT+33+101", "UNT+33+101+MORE")).kind == "added"


def test_a_lost_line_item_is_one_deletion():
    report = score(ORDER, ORDER[: ORDER.index("LIN+2")] + ORDER[ORDER.index("LIN+3") :])
    assert summary(report) == [(IN_ORDER + "line 2", "deleted", "critical")]


def test_a_segment_under_another_line_item_is_a_change():
    moved = edited(edited(ORDER, "PRI+AAA:9.2'\n", ""), "MOA+203:72'", "MOA+203:72'PRI+AAA:9.2'")
    assert summary(score(ORDER, moved)) == [(IN_ORDER + "line 2 > net price", "moved", "major")]


def test_interchanges_may_be_split_merged_and_reordered():
    other = (FIXTURES / "edifact/order.edifact").read_text(encoding="utf-8")
    assert_intact({"all.edi": other + SHIPPING}, {"a.edi": SHIPPING, "b.edi": ORDER})


def test_messages_in_files_of_their_own_share_their_envelope():
    head, one, two = (
        "UNB+UNOA:2+A+B+310309:0915+5'",
        "UNH+1+ORDERS'BGM+220+A'UNT+3+1'",
        "UNH+2+ORDERS'BGM+220+B'UNT+3+2'",
    )
    parts = {"1.edi": f"{head}{one}UNZ+1+5'", "2.edi": f"{head}{two}UNZ+1+5'"}
    whole = f"{head}{one}{two}UNZ+2+5'"
    assert_intact({"all.edi": whole}, parts)
    assert not score(whole, parts | {"2.edi": edited(parts["2.edi"], "+A+B+", "+A+C+")}).intact


def test_text_around_an_interchange_costs_only_itself():
    report = score(ORDER, f"Here is the order:\n```\n{ORDER}```\n")
    assert report.retention == 1
    assert set(codes(report)) == {"syntax"}


@pytest.mark.parametrize("text", [ORDER, SHIPPING, ORDER[ORDER.index("UNH") :], ORDER[ORDER.index("BGM") :]])
def test_detection(text):
    assert fidelity.parse(text).domain == fidelity.parse({"a.txt": text}).domain == "edifact"


def test_pydifact_reads_the_same_and_writes_it_back():
    segments = [each for each in Parser().parse(ORDER) if each.tag != "UNA"]
    elements = [element for each in segments if each.tag not in ("UNT", "UNZ") for element in each.elements]
    components = [part for each in elements for part in (each if isinstance(each, list) else [each]) if part]
    assert [node.shown for node in nodes(fidelity.parse(ORDER)) if node.shown] == components
    assert_intact(ORDER, Serializer(Characters.from_str("UNA|*.# ~")).serialize(segments, True))


def test_what_a_measure_is_of_is_essential():
    assert summary(score("MEA+WT+G+KGM:5'", "MEA+WT+N+KGM:5'"))[0][1:] == ("corrupted", "critical")


def test_a_second_una_is_a_problem():
    assert codes(score(ORDER, "UNA:+.? '\n" + ORDER)) == ["syntax"]


def test_a_damaged_tag_does_not_rename_each_element():
    change = only_change(ORDER, edited(ORDER, "FTX", "FQX"))
    assert (change.before, change.after) == ("FTX", "FQX")


def test_different_interchanges_in_files_of_their_own_stay_apart():
    other = edited(ORDER, "PO-5582", "PO-6000").replace("7741", "7742")
    seed = {"a.edi": ORDER, "b.edi": other}
    assert_intact(seed, {"x.edi": other, "y.edi": ORDER})
    assert summary(score(seed, {"x.edi": ORDER})) == [("interchange 7742", "deleted", "critical")]
    change = only_change(seed, seed | {"b.edi": edited(other, "21:48", "21:84")})
    assert change.path == "interchange 7742 > ORDERS 101 > line 1 > ordered quantity > quantity"
    assert only_change(seed, seed | {"b.edi": edited(other, ":0915", ":0916")}).path == "interchange 7742 > time"


def test_an_interchange_repeated_in_a_second_file_counts_whole():
    small = "UNB+UNOA:2+A+B+310309:0915+5'\nUNH+1+ORDERS'BGM+220+A'UNT+3+1'\nUNZ+1+5'"
    once, twice = {"a.edi": small}, {"a.edi": small, "b.edi": small}
    report = score(once, twice)
    assert (report.retention, report.score) == (1, 0.5)
    (change,) = report.changes
    assert (change.kind, change.candidate.file, change.candidate.line) == ("added", "b.edi", 1)
    assert score(twice, once).deletion == 0.5
    assert_intact(twice, {"x.edi": small, "y.edi": small})


def test_a_message_that_stands_twice_may_be_split_over_files():
    head, message = "UNB+UNOA:2+A+B+310309:0915+5'", "UNH+1+ORDERS'BGM+220+A'UNT+3+1'"
    part = f"{head}{message}UNZ+1+5'"
    assert_intact({"all.edi": f"{head}{message}{message}UNZ+2+5'"}, {"1.edi": part, "2.edi": part})


def test_one_of_several_interchanges_may_be_split_by_message():
    head, one, two = "UNB+UNOA:2+A+B+310309:0915+5'", "UNH+1+ORDERS'UNT+2+1'", "UNH+2+INVOIC'UNT+2+2'"
    whole = {"all.edi": f"{head}{one}{two}UNZ+2+5'{SHIPPING}"}
    parts = {"1.edi": f"{head}{one}UNZ+1+5'", "2.edi": f"{head}{two}UNZ+1+5'", "3.edi": SHIPPING}
    assert_intact(whole, parts)
    assert_intact(parts, whole)
    assert not score(whole, parts | {"2.edi": edited(parts["2.edi"], "+A+B+", "+A+C+")}).intact


def test_a_wrong_count_of_the_seed_is_not_new_when_its_files_are_merged():
    wrong = edited(ORDER, "UNZ+1", "UNZ+7")
    assert_intact({"a.edi": wrong, "b.edi": wrong}, {"all.edi": wrong + wrong})
