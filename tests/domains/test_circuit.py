"""SPICE, as the ngspice manual defines it: https://ngspice.sourceforge.io/docs.html"""

import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

PREAMP = (FIXTURES / "circuit" / "preamp.cir").read_text(encoding="utf-8")
CORNERS = (FIXTURES / "circuit" / "corners.spi").read_text(encoding="utf-8")
BUFFER = ".subckt buffer in out\nR1 in out 50\n.ends\n"


def deck(cards):
    return f"Test bench\n{cards}\n.end\n"


def test_milli_for_mega_is_critical():
    change = only_change(PREAMP, edited(PREAMP, "1MEG", "1M"))
    assert (change.path, change.kind, change.severity) == ("Rtop > value", "corrupted", "critical")
    assert (change.before, change.after, change.seed.line) == ("1MEG", "1M", 12)


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("R1 a b 1k", "r1 A B 1000", "R1 a b 100"),
        ("R1 a b 1MEG", "R1 a b 1e3kOhm", "R1 a b 1MOhm"),
        ("R1 a b 1M", "R1 a b 0.001", "R1 a b 1mil"),
        ("R1 a b 4.7k", "R1 a b 4700", "R1 a b 4k7"),
        ("C1 a b 1F", "C1 a b 1e-15", "C1 a b 1"),
        ("C1 a b 10uF", "C1 a b 10µ", "C1 a b 10pF"),
        ("R1 1k b 5", "R1 1K b 5", "R1 1000 b 5"),
        ("D1 a b 1n", "D1 a b 1N", "D1 a b 1e-9"),
        ("D1 a b zener", "D1 a\n* \n\n+ b\n  + zener", "D1 b a zener"),
        ("R1 a b 5 tc1=2", "R1 a b 5 \\\\\n tc1=2", "R1 a b 5 tc2=2"),
        ("M1 d g s b n w=2u l=1u", "M1 d g s b n L = 1u, W = 2u", "M1 d g s b n w=1u l=2u"),
        ("M1 d g s b n w=2u w=1u", "M1 d g s b n W=2u W=1u", "M1 d g s b n w=1u w=2u"),
        ("V1 a 0 dc 5", "V1 a 0 5V", "V1 a 0 ac 5"),
        ("V1 a 0 pulse(0 5 1n)", "V1 a 0 PULSE 0, 5, 1ns", "V1 a 0 pulse(5 0 1n)"),
        ("E1 a 0 (b c) 2", "E1 a 0 b c 2", "E1 a 0 c b 2"),
        ("R1 a b {2*(x+1k)}", "R1 a b '2 * (X + 1000)'", "R1 a b {2*x+1k}"),
        ("R1 a b {load}", "R1 a b 'load'", "R1 a b load"),
        ("B1 a 0 V=v(1k) * (2 + 3)", "B1 a 0 v = V( 1K )*(2+3)", "B1 a 0 V=v(1000) * (2 + 3)"),
        ("R1 a b 1\nC1 b 0 2", "C1 b 0 2\nR1 a b 1", "C1 b 0 1\nR1 a b 2"),
        (".model m d(is=1n n=2)", ".MODEL M D N=2 IS=1N", ".model m d(is=1n)"),
        (".param a=1 b={a*2}", ".param b = a*2\n.param a=1", ".param a=1 b={a/2}"),
        (".param a=1\n.param a=2", ".param a=1 a=2", ".param a=2\n.param a=1"),
        (
            ".step param a 1 2 1\n.step temp 0 9 3",
            ".STEP param a 1 2 1\n.step temp 0 9 3",
            ".step temp 0 9 3\n.step param a 1 2 1",
        ),
        (".include Parts.inc", '.INC "Parts.inc"', ".include parts.inc"),
        (".lib 'a b.lib' tt", '.lib "a b.lib" TT', ".lib 'a b.lib tt"),
        (".print tran v(a,b)", ".print tran V(a, b)", ".print tran v(a) v(b)"),
        (
            ".meas tran t trig v(a) val=1 targ v(b) val=2",
            ".measure tran t trig v(a) val = 1 targ v(b) val=2.0",
            ".meas tran t trig v(a) val=2 targ v(b) val=1",
        ),
        (".subckt s a b\n.ends", ".SUBCKT S A B\n.ENDS S", ".subckt s b a\n.ends"),
        (
            ".subckt s a\nR1 a 0 1\n.ends\nC1 a 0 1",
            "C1 a 0 1\n.subckt s a\nR1 a 0 1\n.ends",
            ".subckt s a\nR1 a 0 1\nC1 a 0 1\n.ends",
        ),
        (".control\nop\nprint a\n.endc", ".control\n  OP\n  print  A\n.endc", ".control\nprint a\nop\n.endc"),
        (".control\nwrite Out.raw\n.endc", ".control\nWRITE Out.raw\n.endc", ".control\nwrite out.raw\n.endc"),
        ("*# op\n*# run", "*#op\n*#run", "*# run\n*# op"),
        (
            ".if (a)\nR1 a 0 1\n.else\nR1 a 0 2\n.endif",
            ".IF ( a )\nR1 a 0 1\n.ELSE\nR1 a 0 2\n.ENDIF",
            ".if (a)\nR1 a 0 2\n.else\nR1 a 0 1\n.endif",
        ),
        (".temp 1\n.alter\nR1 a 0 2", ".temp 1\n.ALTER\nr1 a 0 2", "R1 a 0 2\n.alter\n.temp 1"),
        (".param a 1\n.param a=2", ".PARAM A 1.0\n.param a=2", ".param a=2\n.param a 1"),
        (".param a = 1", ".param a=1", ".param a 1"),
        (
            ".param a=1\n.if (b)\n.param a=2\n.endif",
            ".param A=1\n.IF (b)\n.param a=2\n.endif",
            ".if (b)\n.param a=2\n.endif\n.param a=1",
        ),
        (".options reltol 1m abstol 1p", ".option reltol .001 abstol 1p", ".options reltol 1p abstol 1m"),
        (".model m vdmos(rg=3 pchan vto=2)", ".model m vdmos(pchan vto=2 rg=3)", ".model m vdmos(rg=3 vto=2)"),
        (".model r res(r=1 dev=5% tc1=2)", ".model r res r=1 dev=5% tc1=2", ".model r res(r=1 tc1=2 dev=5%)"),
        (".model r res(r=1 dev 5% tc1=2)", ".model r res r=1 dev 5% tc1=2", ".model r res(r=1 tc1=2 dev 5%)"),
        (".model d numd region n=1 doping", ".model d numd\n+ region n=1\n+ doping", ".model d numd region doping n=1"),
        (".model p pwl(x_array=[1 -2 3])", ".model p pwl(x_array=[ 1, -2.0, 3 ])", ".model p pwl(x_array=[1-2 3])"),
        ("R1 a b 1 tc=1 -2", "R1 a b 1 tc=1,-2", "R1 a b 1 tc=1-2"),
        (".control\nlet v = [1 -2]\n.endc", ".control\nlet v=[ 1 -2 ]\n.endc", ".control\nlet v = [1-2]\n.endc"),
        (".vec 'In.vec'", '.VEC "In.vec"', ".vec 'in.vec'"),
        ("V1 a 0 pwl file In.txt", "V1 a 0 PWL FILE In.txt", "V1 a 0 pwl file in.txt"),
        ("A1 %vd(p n) [a b] amp", "A1 %vd (p\n+ n) [ a b ] amp", "A1 %vd(p n) a [b] amp"),
        ("R1 $N_1 0 5 $ load", "R1 $n_1 0 5 ; load", "R1 $N_2 0 5 $ load"),
    ],
)
def test_same_and_critical(seed, same, other):
    assert_intact(deck(seed), deck(same), "spice")
    assert "critical" in {change.severity for change in fidelity.score(deck(seed), deck(other), "spice").changes}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Q1 coll base emit", "Q1 coll base 0", ("Q1 > emitter", "corrupted", "critical")),
        ("emit small", "emit large", ("Q1 > model", "corrupted", "critical")),
        ("W=400u", "W=40u", (".subckt follower > M1 > w", "corrupted", "critical")),
        ("cje=8p", "cje=8n", (".model small > cje", "corrupted", "critical")),
        ("5m 1k", "5m 2k", ("Vmic > sin frequency", "corrupted", "critical")),
        ("gain=40", "gain=4", (".param gain", "corrupted", "critical")),
        (".tran 10u 5m", ".tran 10u 5", (".tran > stop", "corrupted", "critical")),
        ("Remit emit 0 1.8k\n", "", ("Remit", "deleted", "critical")),
        ("Microphone", "Guitar", ("title", "corrupted", "minor")),
    ],
)
def test_a_change_is_reported_in_place(old, new, expected):
    assert summary(fidelity.score(PREAMP, edited(PREAMP, old, new))) == [expected]


def test_without_its_title_a_deck_loses_its_first_element():
    report = fidelity.score(deck("R1 a 0 1k\nR2 a 0 2k"), "R1 a 0 1k\nR2 a 0 2k\n.end\n", "spice")
    assert "critical" in {change.severity for change in report.changes}
    assert codes(report) == ["missing-title"]


def test_without_its_title_a_deck_loses_its_first_directive():
    rest = ".param a=1\nR1 a 0 {a}\n.end\n"
    report = fidelity.score(f"*\n{rest}", rest, "spice")
    assert "critical" in {change.severity for change in report.changes}
    assert codes(report) == ["missing-title"]


@pytest.mark.parametrize("scope", ["{}", ".lib fast\n{}.endl", ".subckt cell a\n{}.ends"])
@pytest.mark.parametrize("definition", [".param a=1 b=2\n", ".options scale=1u\n", ".model m d\n", BUFFER])
def test_a_definition_that_passes_an_include_is_one_change(scope, definition):
    include = ".include parts.inc\n"
    seed = deck(scope.format(definition + include))
    change = only_change(seed, deck(scope.format(include + definition)), "spice")
    assert change.path.endswith("position of .include parts.inc")
    assert (change.before.split()[0], change.after.split()[0], change.severity) == ("after", "before", "major")
    assert only_change(seed, deck(scope.format(definition)), "spice").kind == "deleted"


def test_definitions_may_move_on_their_side_of_an_include():
    seed = deck(".param a=1\n.param b=2\nR1 a 0 1\n.include parts.inc\n.param c=3")
    assert_intact(seed, deck(".param b=2 a=1\n.include parts.inc\n.param c=3\nR1 a 0 1"), "spice")


def test_a_part_of_a_deck_has_no_title():
    assert summary(fidelity.score("R1 a 0 1M", "R1 a 0 1MEG", "spice")) == [("R1 > value", "corrupted", "critical")]


def test_an_element_after_the_end_is_out_of_the_deck():
    assert not fidelity.score(deck("R1 a 0 1\nR2 a 0 2"), deck("R1 a 0 1") + "R2 a 0 2\n", "spice").intact


def test_comments_go_with_their_cards():
    first, second = "* the parts\n.include parts.inc\n", "* the load\nR1 a 0 1\n"
    assert_intact(deck(first + second), deck(second + first), "spice")
    swapped = "* the load\n.include parts.inc\n* the parts\nR1 a 0 1\n"
    assert {change.severity for change in fidelity.score(deck(first + second), deck(swapped), "spice").changes} == {
        "minor"
    }


@pytest.mark.parametrize("name", ["load.inc", "LOAD.LIB"])
def test_an_included_file_may_hold_elements_alone(name):
    seed, main = deck("R1 a b 1k\nR2 b 0 2k"), {"main.cir": deck("R1 a b 1k")}
    assert_intact(seed, main | {name: "R2 b 0 2000\n"}, "circuit")
    assert only_change(seed, main | {name: "R2 b 0 3k\n"}, "circuit").path == "R2 > value"


def test_a_deck_split_over_files():
    parts = {"main.cir": deck("X1 a b buffer\n.include load.inc"), "main-cells.cir": BUFFER}
    assert_intact({"main.cir": deck(f"X1 a b buffer\n{BUFFER}.include load.inc")}, parts)


@pytest.mark.parametrize(
    ("cards", "expected"),
    [
        ("X1 a b buffer", ["undefined-subcircuit"]),
        ("X1 a b buffer\n.include cells.inc", []),
        (f"X1 a b BUFFER\n{BUFFER}", []),
        (f"X1 a buffer\n{BUFFER}", ["wrong-count"]),
        ("R1 a b 1\nr1 b c 2", ["repeated-element"]),
        (f"R1 a b 1\n{BUFFER}", []),
        (".subckt open a", ["syntax"]),
        (".ends", ["syntax"]),
        (".control\nrun", ["syntax"]),
        ("V1 a 0 sin(0 1", ["syntax"]),
        ("```", ["syntax"]),
    ],
)
def test_problems(cards, expected):
    assert codes(fidelity.parse(deck(cards), "spice")) == expected


def test_a_lost_endc_does_not_swallow_the_cards_below():
    seed = deck(".control\nrun\n.endc\n.model m d\nD1 a 0 m")
    report = fidelity.score(seed, seed.replace(".endc\n", ""), "spice")
    assert (summary(report), codes(report)) == ([], ["syntax"])


def test_a_lost_ends_does_not_swallow_the_next_subcircuit():
    seed = deck(BUFFER + BUFFER.replace("buffer", "second"))
    report = fidelity.score(seed, seed.replace(".ends\n", "", 1), "spice")
    assert (summary(report), codes(report)) == ([], ["syntax"])


@pytest.mark.parametrize(
    ("name", "text", "is_circuit"),
    [
        (None, PREAMP, True),
        (None, CORNERS, True),
        ("parts.lib", BUFFER, True),
        (None, f"Try:\n```\n{PREAMP}```\n", False),
    ],
)
def test_detection(name, text, is_circuit):
    assert (likely_domains(name, text) == ["circuit"]) is is_circuit
