"""Python that does not compile: the problem is found, and the damage stays where it is."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import FIXTURES, assert_intact, codes, edited

import fidelity

LIBRARY = (FIXTURES / "python" / "seed_library.py").read_text("utf-8")


def compiles(code):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            compile(code, "<test>", "exec", dont_inherit=True)
        except SyntaxError:
            return False
    return True


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("def f():\nx = 1\n", 1),
        ("x = 1\n  y = 2\n", 2),
        ("if a:\n    b\n  c\n", 3),
        ("if a:\n        b\n\tc\n", 3),
        ("a\nelse:\n    b\n", 2),
        ("try:\n    a\nb\n", 1),
        ("try:\n    a\nexcept:\n    b\nexcept E:\n    c\n", 3),
        ("@a\nb = 1\n", 1),
        ("match a:\n    b = 1\n", 2),
        ("match a:\n    case b: c\n    case 1: d\n", 2),
        ("class A:\n    return 1\n", 2),
        ("for a in b:\n    c\nelse:\n    break\n", 4),
        ("def f():\n    await a\n", 2),
        ("def f():\n    nonlocal a\n", 2),
        ("def f():\n    a = 1\n    global a\n", 3),
        ("def f():\n    from a import *\n", 2),
        ("import a\nfrom __future__ import annotations\n", 2),
        ("def f(a, a): pass\n", 1),
        ("f(a=1, a=2)\n", 1),
        ("f(a=1, b)\n", 1),
        ("f() = 1\n", 1),
        ("a := 1\n", 1),
        ("a:\n", 1),
        ("a\n\\\n", 2),
        ("print 'a'\n", 1),
        ("a = 0777\n", 1),
        ("a = “b”\n", 1),
        ("a = b'é'\n", 1),
        ("a = b'b' 'c'\n", 1),
        ("a = '\\x4'\n", 1),
        ("a = f'{b c}'\n", 1),
        ("a = f'{}'\n", 1),
        ("a = f'b}'\n", 1),
    ],
)
def test_what_python_refuses_is_one_problem_at_its_line(code, line):
    assert not compiles(code)
    (problem,) = fidelity.parse(code, "python").problems
    assert problem.message.startswith("does not compile: ")
    assert problem.span.line == line


@pytest.mark.parametrize(
    "code",
    [
        "a = '\\d'\n",
        "a = 1if 1is b else 0x1for c\n",
        "a = 3.0.__format__('e')\n",
        "assert (a, 'b')\n",
        "a = [(1, 2) (3, 4), 'b'[c, d], None(), 1[2]]\n",
        "for subclass in [a]:\n    if type in [b]: continue\n",
        "match = case = type = print\nprint >> match, case\n",
        "match a:\n    case {'b': 1, 'c': 2}: pass\n",
        "def f():\n    a = 1\n    def g():\n        nonlocal a\n",
        "async def f():\n    (a.\nb)\n\f\n    return [c async for c in d]\n",
        "raise SystemExit(9**9**9**9)\n",
    ],
)
def test_what_python_accepts_is_read_in_silence(code, capsys):
    assert compiles(code)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert codes(fidelity.parse(code, "python")) == []
    assert not caught
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("code", "same"),
    [
        ("type Pair[T] = tuple[T, T]\n", "type Pair[T,] = (tuple[T, T,])\n"),
        ("def f[T: (a, b) = a, *U, **P](c: T): pass\n", "def f[\n  T: (a, b) = a, *U, **P,\n](c: T):\n  pass\n"),
        ("class A[T](): pass\n", "class A[T]: pass\n"),
        ('a = f"{b["#"] + "\\n"}"\n', "a = f'''{\n  b['#'] + '\\n'\n}'''\n"),
        ("a = t'{b}'\n", 'a = t"{ b }"\n'),
    ],
)
def test_newer_syntax_is_no_problem_on_any_interpreter(code, same):
    assert codes(fidelity.parse(code, "python")) == []
    assert_intact(code, same, "python")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("default_factory=dict)", "default_factory=dict"),
        ("def label(self):", "def label(self:"),
        ("def label(self):", "def label(self)"),
        ("[2, 3]}", "[2, 3]"),
        ("rooms.air()", "rooms.air())"),
        ("shelf.'''", "shelf."),
        ("'''One", "One"),
        ('packets\'\n"""', "packets'"),
        ("b'SEED\\x01'", "b'SEED\\x01"),
        ('{total} packets"', '{total packets"'),
    ],
)
def test_one_syntax_error_costs_one_statement(old, new):
    report = fidelity.score(LIBRARY, edited(LIBRARY, old, new), "python")
    assert codes(report) == ["syntax"]
    assert report.retention > 0.98


def test_a_lost_triple_quote_does_not_turn_the_later_code_into_strings():
    seed = "".join(f'def f{n}():\n    """\n    Give {n}.\n    """\n    return {n}\n' for n in range(20))
    report = fidelity.score(seed, edited(seed, 'Give 2.\n    """', "Give 2."), "python")
    assert codes(report) == ["syntax"]
    assert [change.path for change in report.changes] == ["def f2 > docstring"]


def test_parentheses_that_only_the_grammar_needs_are_missed():
    assert codes(fidelity.score("(a := 1)\n", "a := 1\n", "python")) == ["does-not-compile"]


def test_a_problem_of_the_seed_is_not_new():
    seed = "def f():\n    print 'sown', 1\n"
    report = fidelity.score(seed, "import os\n" + edited(seed, "1", "2"), "python")
    assert (len(report.changes), codes(report)) == (2, [])


def test_a_file_cut_anywhere_has_a_problem_exactly_when_python_refuses_it():
    for end in range(1, len(LIBRARY), 23):
        found = codes(fidelity.parse(LIBRARY[:end], "python"))
        assert "parser-failed" not in found
        assert bool(found) != compiles(LIBRARY[:end]), LIBRARY[:end]


@pytest.mark.parametrize(
    "code",
    [
        "x = (\n" * 3000,
        "-" * 50_000 + "1",
        '\\"""\n' * 3000,
        "a" + ".b" * 50_000,
    ],
    ids=["unclosed", "signs", "quotes", "attributes"],
)
def test_extreme_input_is_one_problem(code):
    assert codes(fidelity.score(LIBRARY, code, "python")) == ["syntax"]


@pytest.mark.parametrize("code", ["[" * 9000 + "]" * 9000, 'f"{' * 3000], ids=["nested", "fields"])
def test_deep_nesting_is_past_the_limit(code):
    assert codes(fidelity.score(LIBRARY, code, "python")) == ["limit"]


def test_threads_agree():
    candidate = edited(LIBRARY, "rooms.air()", "rooms.air(")
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(lambda _: fidelity.score(LIBRARY, candidate, "python").to_dict(), range(8)))
    assert reports == [fidelity.score(LIBRARY, candidate, "python").to_dict()] * 8


def test_a_block_that_is_cut_off_is_still_known_by_its_header():
    kept = "def sell(stock, item, n):\n    if stock[item] < n:\n"
    seed = kept + '        raise ValueError(f"only {stock[item]} left of {item}")\n    stock[item] -= n\n'
    changes = fidelity.score(seed, kept, "python").changes
    assert [change.kind for change in changes] == ["deleted", "deleted"]
    assert changes[0].path.startswith("def sell > if stock[item] < n > raise")
