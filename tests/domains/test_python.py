"""What is the same program, what is another, and how a change is reported."""

import ast
import inspect
import textwrap

import black
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

LIBRARY = (FIXTURES / "python" / "seed_library.py").read_text("utf-8")


def in_function(code):
    return f"async def f():\n{textwrap.indent(code, '    ')}\n"


def dump(code):
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant):
            node.kind = None  # the `u` prefix
    return ast.dump(tree)


# A statement, the same written another way, and a near miss.
REWRITES = [
    ("x = 'it\\'s'", 'x = "it\'s"', 'x = "its"'),
    ("x = U'a'", "x = 'a'", "x = b'a'"),
    ("x = B''", 'x = b""', 'x = ""'),
    ("x = R'\\n'", "x = '\\\\n'", "x = '\\n'"),
    ("x = '\\N{BULLET}\\x41\\101'", "x = '•AA'", "x = r'\\N{BULLET}\\x41\\101'"),
    ("x = 'a \\xe9'", "x = 'a é'", "x = 'a e\\u0301'"),
    ("x = ['a' 'b']", "x = ['ab']", "x = ['a', 'b']"),
    ("x = '' \"\"", "x = ''", "x = ' '"),
    ("x = 'a b'", "x = '''a b'''", "x = 'a  b'"),
    ("x = f'{a+1:>{w}}' '{'", 'x = F"{a + 1:>{w}}{{"', "x = f'{a+1: >{w}}' '{'"),
    ("x = f'{a = }'", 'x = f"{a = }"', "x = f'{a=}'"),
    ("x = f'{a:=5}'", "x = f'{(a):=5}'", "x = f'{(a:=5)}'"),
    ("x = f'{a!r}'", "x = f'{ a !r}'", "x = '{a!r}'"),
    ("x = 0XFF", "x = 2_55", "x = 255.0"),
    ("x = 1.E3", "x = 1000.0", "x = 1000"),
    ("x = .5J", "x = 0.5j", "x = 0.5"),
    ("x = 1,", "x = (1,)", "x = (1)"),
    ("x = a[1,]", "x = a[(1,)]", "x = a[1]"),
    ("x = a[1, 2]", "x = a[(1, 2,)]", "x = a[[1, 2]]"),
    ("x = *[a], b", "x = (*[a], b)", "x = [a], b"),
    ("x = (a+b)*c", "x = ((a + b) * (c))", "x = a+b*c"),
    ("x = a - b - c", "x = (a - b) - c", "x = a - (b - c)"),
    ("x = a ^ b & c", "x = a ^ (b & c)", "x = (a ^ b) & c"),
    ("x = -a ** -b", "x = -(a ** (-b))", "x = (-a) ** -b"),
    ("x = await a ** b", "x = (await a) ** b", "x = await (a ** b)"),
    ("x = a < b < c", "x = (a < b < c)", "x = (a < b) < c"),
    ("x = a is not b", "x = a is not (b)", "x = a is (not b)"),
    ("x = lambda a, b,: a, 1", "x = (lambda a, b: a), 1", "x = lambda a, b: (a, 1)"),
    ("a if b else lambda: (yield)", "a if b else (lambda: (yield))", "a if b else (lambda: (yield a))"),
    ("yield a, b", "(yield (a, b))", "(yield a), b"),
    ("g(a, b)", "g(\n    a,\n  b,\n)", "g((a, b))"),
    ("g(a for a in b)", "g((a for a in b),)", "g([a for a in b])"),
    ("type(a).b = 1", "(type(a).b) = 1", "type(a), b == 1"),
    ("x: int = 1", "x: (int) = (1)", "(x): int = 1"),
    ("x = a + \\\n  b", "x = (a +\nb)", "x = a\n+ b"),
    ("if a: b; c", "if (a):\n  b\n  c;", "if a: b\nc"),
    ("if (a := b if c else d): e", "if a := (b if c else d): e", "if (a := b) if c else d: e"),
    ("for (a, b) in (c, d): e", "for a, b in c, d: e", "for (a, b), in c, d: e"),
    ("with a, b: c", "with (a, b,): c", "with ((a, b)): c"),
    ("assert a, b", "assert (a), (b)", "assert (a, b)"),
    ("class A(): pass", "class A: pass", "class A(()): pass"),
    ("from a import (b, c as d,)", "from a import b, c as d", "from .a import b, c as d"),
    ("match a:\n case 0 | 1 | 2: b", "match a:\n case (0 | 1 | 2): b", "match a:\n case (0 | 1) | 2: b"),
    ("del a,", "del (a)", "del a.b"),
    ("match a, b:\n case c, 1: d", "match (a, b):\n case (c, (1)): d", "match a, b:\n case (c, 1),: d"),
]


@pytest.mark.parametrize(("code", "same", "other"), REWRITES)
def test_a_rewrite_is_intact_and_its_near_miss_is_critical(code, same, other):
    code, same, other = map(in_function, (code, same, other))
    assert dump(code) == dump(same) != dump(other)
    assert_intact(code, same, "python")
    report = fidelity.score(code, other, "python")
    assert "critical" in {change.severity for change in report.changes}
    assert not report.problems


@pytest.mark.parametrize("width", [30, 88])
@pytest.mark.parametrize("code", [LIBRARY, inspect.getsource(textwrap)], ids=["fixture", "textwrap"])
def test_black_changes_nothing(code, width):
    formatted = black.format_str(code, mode=black.Mode(line_length=width))
    assert formatted != code
    assert_intact(code, formatted, "python")


def test_definitions_and_numbers_are_those_that_ast_reads():
    code = inspect.getsource(textwrap) + LIBRARY.replace("from __future__ import annotations", "")
    document = fidelity.parse(code, "python")
    found = list(ast.walk(ast.parse(code)))
    definitions = [node for node in found if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)]
    blocks = [node for node in nodes(document, "block") if (node.key or "").startswith(("def ", "class "))]
    ours = [(node.key.split()[1], code.count("\n", 0, node.start) + 1) for node in blocks]
    assert sorted(ours) == sorted((node.name, [*node.decorator_list, node][0].lineno) for node in definitions)
    integers = [node.value for node in found if isinstance(node, ast.Constant) and type(node.value) is int]
    assert sorted(int(node.meaning) for node in nodes(document, "integer")) == sorted(integers)


LEND = "class SeedShelf > def lend"
EXCEPT = "except (OSError, ValueError) as error"
PRINT = "print('cannot load', path, error, sep=': ')"


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("-= count", "+= count", f"{LEND} > else > self.packets[variety] -= count > operator", "critical"),
        ("count=1", "count=2", f"{LEND} > parameters > count > integer", "critical"),
        ("def lend", "def loan", f"{LEND} > name 1", "critical"),
        ("cannot load", "cannot read", f"def load > {EXCEPT} > {PRINT} > arguments > string", "critical"),
        ("the autumn", "the spring", f"{LEND} > comment", "minor"),
        ("One branch", "A branch", "class SeedShelf > docstring", "major"),
    ],
)
def test_one_changed_token_is_one_change_at_its_line(old, new, path, severity):
    change = only_change(LIBRARY, edited(LIBRARY, old, new), "python")
    assert (change.kind, change.severity) == ("corrupted", severity)
    assert change.path == path
    assert change.seed.line == change.candidate.line == LIBRARY.count("\n", 0, LIBRARY.index(old)) + 1


def test_columns_count_characters():
    change = only_change("größe = ['🌱', 12]\n", "größe = ['🌱', 13]\n", "python")
    assert (change.before, change.seed.column, change.seed.end_column) == ("12", 15, 16)


def test_a_change_in_a_large_file_is_located_as_exactly():
    seed = f"# {'-' * 300_000}\nsow(bed, 12)\nsow(row, 12)\nreap(12, 12)\n"
    for old, line, column in (("row, 12", 3, 10), ("12, 12", 4, 10)):
        change = only_change(seed, edited(seed, old, old[:-1] + "3"), "python")
        assert (change.after, change.seed.line, change.seed.column) == ("13", line, column)


def test_a_dedented_statement_has_moved():
    seed = "for bed in beds:\n    water(bed)\n    log.write(bed.name)\n"
    report = fidelity.score(seed, edited(seed, "    log", "log"), "python")
    assert summary(report) == [("for bed in beds > log.write(bed.name)", "moved", "critical")]


def test_statements_wrapped_in_a_try_are_retained():
    body = "bed = beds.pop()\nwater(bed, litres=3)\n"
    report = fidelity.score(body, f"try:\n{textwrap.indent(body, '  ')}except IndexError:\n  pass\n", "python")
    assert report.retention == 1
    assert {change.kind for change in report.changes} == {"added"}


def test_a_decorator_goes_with_its_definition():
    start, end = LIBRARY.index("    @property"), LIBRARY.index("async def")
    report = fidelity.score(LIBRARY, LIBRARY[:start] + LIBRARY[end:], "python")
    assert summary(report) == [("class SeedShelf > def scarcest", "deleted", "critical")]


def test_a_docstring_may_be_indented_anew_but_keeps_its_shape():
    seed = 'def f():\n  """ Sow.  \n\n  >>> if dry:\n    water()\n  """\n'
    assert_intact(seed, 'def f():\n    """Sow.\n\n    >>> if dry:\n      water()"""\n', "python")
    assert only_change(seed, edited(seed, "    water", "  water"), "python").severity == "major"


def test_a_string_that_is_used_keeps_its_white_space():
    assert only_change('x = """a\n  b"""\n', 'x = """a\n    b"""\n', "python").severity == "critical"


def test_a_comment_may_land_anywhere_in_its_statement_but_not_on_another():
    seed = "sow(a,  #early\n    b)  # deep\nreap()\n"
    assert_intact(seed, "sow(a, b)  # early  # deep\nreap()\n", "python")
    change = only_change(seed, "sow(a, b)  # early\nreap()  # deep\n", "python")
    assert (change.kind, change.severity) == ("moved", "minor")


def test_the_files_of_a_package_are_known_by_name():
    seed = {"beds/__init__.py": "", "beds/sow.py": "depth = 2\n", "beds/reap.py": "def reap(bed):\n    return bed\n"}
    assert_intact(seed, dict(reversed(seed.items())))
    assert only_change(seed, seed | {"beds/sow.py": "depth = 3\n"}).path == "beds/sow.py > depth = 2 > integer"
    assert not fidelity.score(seed, {name.replace("sow", "plant"): text for name, text in seed.items()}).intact
    assert not fidelity.score(seed, {name: text for name, text in seed.items() if text}).intact


@pytest.mark.parametrize(
    "code", [LIBRARY, "# Beds\nimport os\n", "from a.b import c\n", "def f(a) -> int:\n    return a\n"]
)
def test_bare_text_is_detected(code):
    document = fidelity.parse(code)
    assert (document.domain, codes(document)) == ("python", [])


@pytest.mark.parametrize("text", ["import Foundation\n", "def sow(bed)\nend\n", "```python\nimport os\n```\n"])
def test_other_text_is_not_taken_for_python(text):
    assert fidelity.parse({"notes": text}).domain != "python"


@pytest.mark.parametrize(
    ("names", "kind", "before", "after"),
    [
        ("Any", "deleted", "Optional", None),
        ("(Any, List, Optional,)", "added", None, "List"),
        ("Any, Optional,", "added", None, ","),
    ],
)
def test_an_imported_name_comes_and_goes_without_its_comma(names, kind, before, after):
    (change,) = fidelity.score("from typing import Any, Optional", f"from typing import {names}", "python").changes
    assert (change.kind, change.before, change.after) == (kind, before, after)
