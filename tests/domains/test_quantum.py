"""OpenQASM, as https://openqasm.com/language/index.html defines it."""

import re

import openqasm3
import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity
from fidelity.detection import likely_domains

PARITY = (FIXTURES / "quantum" / "parity.qasm").read_text(encoding="utf-8")
SEARCH = (FIXTURES / "quantum" / "search.qasm").read_text(encoding="utf-8")


def program(statements):
    return f"OPENQASM 3.0;\nqubit[3] q;\nbit[3] c;\n{statements}\n"


def test_control_and_target_swapped_is_critical():
    report = fidelity.score(PARITY, edited(PARITY, "cx data[1], data[2]", "cx data[2], data[1]"))
    assert summary(report) == [
        ("cx data[1], data[2] > control", "corrupted", "critical"),
        ("cx data[1], data[2] > target", "corrupted", "critical"),
    ]


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("cx q[0],q[1];", "cx\n  q [ 0 ] , /**/ q[1] ;", "cz q[0],q[1];"),
        ("qreg r[2];", "qubit[2] r;", "qubit[3] r;"),
        ("creg r[1];", "bit[1] r;", "bit r;"),
        ("measure q[0] -> c[1];", "c[1] = measure q[0];", "c[0] = measure q[1];"),
        ("rz(0.5) q;", "rz(5e-1) q;", "rz(-0.5) q;"),
        ("rz(pi/2) q;", "rz(π / 2.0) q;", "rz(pi/4) q;"),
        ("rz(1.0/2) q;", "rz(1./2) q;", "rz(1/2) q;"),
        ("u3(1, 2, 3) q;", "u3(1.0,2.,3e0) q;", "u3(1, 3, 2) q;"),
        ("int n = 1_000;", "int n = 0x3e8;", "int n = 0o1000;"),
        ("delay[2us] q;", "delay[2.0 µs] q;", "delay[2ns] q;"),
        ("n = a + b * d;", "n = (a + (b * d));", "n = (a + b) * d;"),
        ("n = a - b - d;", "n = (a - b) - d;", "n = a - (b - d);"),
        ("n = -a ** 2;", "n = -(a ** 2);", "n = (-a) ** 2;"),
        ("n = (a ** b) ** d;", "n = ((a ** b)) ** d;", "n = a ** b ** d;"),
        ("rz((a * b) ^ 2) q;", "rz(((a * b) ^ 2)) q;", "rz(a * b ^ 2) q;"),
        ("x q[10 - 9];", "x q[10-9];", "x q[1 0 - 9];"),
        ("h q; x q;", "h q;\nx q;", "x q; h q;"),
        ("ctrl @ x q[0], q[1];", "ctrl@x q[0],q[1];", "negctrl @ x q[0], q[1];"),
        ("if (c == 1) x q; h q;", "if (c == 1) { x q; } h q;", "if (c == 1) { x q; h q; }"),
        ("if (a) if (b) x q; else h q;", "if (a) { if (b) x q; else h q; }", "if (a) { if (b) x q; } else h q;"),
        ("gate g a, b { }", "gate g() a,b {}", "gate g(a) b { }"),
        ("gate g a, b { h a; }", "gate g a,b\n{\nh a;\n}", "gate g b, a { h a; }"),
        ("gate g a, b { }", "gate g a, b, { }", "gate g a,, b { }"),
        ("c = measure q;", "c\n=\nmeasure\nq\n;", "c = measure q[0];"),
        ("for int i in [0:1] { x q; }", "for\nint\ni\nin\n[0:1]\n{ x q; }", "for int i in [0:2] { x q; }"),
        ("cal { play(a, b); wait(a); }", "cal {\nplay(a,\nb);\nwait(a);\n}", "cal { wait(a); play(a, b); }"),
        ('pragma tag "a b"', '#pragma  tag  "a b"', 'pragma tag "a  b"'),
        ("for int i in {1, 2} x q[i];", "for int i in {1,2} { x q[i]; }", "for int i in [1:2] x q[i];"),
    ],
)
def test_same_and_critical(seed, same, other):
    assert_intact(program(seed), program(same), "qasm")
    report = fidelity.score(program(seed), program(other), "qasm")
    assert "critical" in {change.severity for change in report.changes}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("h data[0]", "x data[0]", ("h data[0] > gate", "corrupted", "critical")),
        ("0.125", "0.25", ("tilt(pi / 8, 0.125) data[0], data[2] > angle 2", "corrupted", "critical")),
        ("theta / 2) a", "theta / 2) b", ("gate tilt > ry(theta / 2) a > qubit", "corrupted", "critical")),
        ("qreg check[1]", "qreg check[2]", ("qreg check > size", "corrupted", "critical")),
        ("reset check[0];\n", "", ("reset check[0]", "deleted", "critical")),
        ("2.0", "3.0", ("OPENQASM", "corrupted", "major")),
    ],
)
def test_a_change_is_reported_in_place(old, new, expected):
    assert summary(fidelity.score(PARITY, edited(PARITY, old, new))) == [expected]


def test_a_comment_is_content():
    assert only_change(PARITY, edited(PARITY, "should agree", "may agree")).severity == "minor"


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("h r[0]; x r[1];", ["undefined-register"]),
        ("measure q -> d;", ["undefined-register"]),
        ("if(d==1) x q[0];", ["undefined-register"]),
        ("while (d[0] == 1) { x q[0]; }", ["undefined-register"]),
        ("int n = 1; if (n == 1) x q; if (c[0] == 1) x q; for int i in [0:2] { if (i == 1) x q; }", []),
        ("h r; qubit r;", ["undefined-register"]),
        ("gate g a { h a; } h a;", ["undefined-register"]),
        ("def f(qubit a) { h a; } let b = q[0:1]; h b; h $4;", []),
        ('include "registers.inc"; h r;', []),
        ("{ qubit[9] q; h q[8]; } h q[2];", []),
        ("{ qubit[9] q; } h q[8];", ["index-out-of-range"]),
        ("h q -> c;", ["syntax"]),
        ("h q[3];", ["index-out-of-range"]),
        ("gate g a { h a;", ["syntax"]),
        ("}", ["syntax"]),
        ("rz(1 q;", ["syntax"]),
        ("/* open", ["syntax"]),
    ],
)
def test_problems(statements, expected):
    assert codes(fidelity.parse(program(statements), "qasm")) == expected


def test_a_broken_parameter_costs_only_itself():
    seed = program("def f(int a = 1) { return a; }\nh q;")
    report = fidelity.score(seed, edited(seed, "a = 1", "a = x\n y"), domain="quantum")
    assert summary(report) == [("def f > int a > value", "corrupted", "critical")]
    assert "parser-failed" not in codes(report)


def test_a_lost_semicolon_costs_one_statement():
    report = fidelity.score(PARITY, edited(PARITY, "h data[0];", "h data[0]"))
    assert codes(report) == ["syntax"]
    assert {change.seed.line for change in report.changes} == {17}


@pytest.mark.parametrize(
    "text", [PARITY.replace("2.0", "3.0").replace("opaque settle(time) a;", ""), SEARCH], ids=["parity", "search"]
)
def test_intact_when_the_reference_printer_writes_it_back(text):
    without_comments = re.sub(r"//.*|/\*(?s:.*?)\*/", "", text)
    assert_intact(without_comments, openqasm3.dumps(openqasm3.parse(text)))


def test_detection():
    assert likely_domains(None, PARITY) == likely_domains(None, SEARCH) == ["quantum"]
    assert "quantum" not in likely_domains(None, f"The program follows.\n{PARITY}")
