"""Notebooks: cells read in their own languages, outputs as remarks, and broken JSON."""

import copy
import json

import nbformat
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

TIDES, CAFE, HIVES = ((FIXTURES / "notebook" / f"{name}.ipynb").read_text() for name in ("tides", "cafe", "hives"))
SPREAD = "Range > cell 4"


def code(source, *outputs):
    return {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": list(outputs), "source": source}


def markdown(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text.splitlines(keepends=True)}


def display(data):
    return {"output_type": "display_data", "metadata": {}, "data": data}


def error(count):
    traceback = ["\x1b[31mKeyError\x1b[0m", f"Cell \x1b[32mIn[{count}], line 1\x1b[0m"]
    return {"output_type": "error", "ename": "KeyError", "evalue": "'tide'", "traceback": traceback}


def notebook(*cells):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def score(seed, candidate):
    return fidelity.score(seed, candidate, "notebook")


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("text", [TIDES, CAFE, HIVES], ids=["python", "r", "version 3"])
def test_what_nbformat_writes_back_is_intact(text):
    read = nbformat.reads(text, as_version=4)
    assert_intact(text, nbformat.writes(read), "notebook")
    assert_intact(text, json.dumps(read, separators=(",", ":")), "notebook")
    cells = [node.kind.name for node in nodes(fidelity.parse(text)) if node.kind.name.endswith(" cell")]
    assert cells == [f"{cell.cell_type} cell" for cell in read.cells]


def test_ids_clock_times_and_execution_counts_are_ignored():
    again = json.loads(TIDES)
    for cell in again["cells"]:
        del cell["id"]
        for holder in (cell, *cell.get("outputs", ())):
            holder |= {"execution_count": 40} if "execution_count" in holder else {}
        cell["metadata"] |= {"execution": {"shell.execute_reply": "2024-03-01T10:00:00Z"}, "id": "x1", "outputId": "y"}
    assert_intact(TIDES, json.dumps(again | {"nbformat_minor": 4}), "notebook")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("f( 'a',b, )\r\nx=0x10", 'f("a", b)\n\nx = 16\n'),
        ("  x = 1\n  y = 2", "x = 1\ny = 2"),
        ("%%time\nx=[1,2,]", "%%time\nx = [1, 2]"),
        ("a = 1; b = 2", "a = 1\nb = 2"),
        ("a,b=!ls", "a, b = !ls"),
        (code("f()") | {"metadata": {"tags": ["a", "b"]}}, code("f()") | {"metadata": {"tags": ["b", "a"]}}),
        (code("f()") | {"metadata": {"tags": []}}, "f()"),
        (markdown("| $5 \\* | $6 |\n|-|-|"), markdown("$5 \\*|$6\n-|-")),
        (code("f()", error(3)), code("f()", error(12))),
        (markdown("\\begin{align}\na\\,b\n\\end{align}"), markdown("$$\n\\begin{align} a\\,b \\end{align}\n$$")),
        (markdown("```\n\\begin{a}\\end{a} $ \\, $\n```"), markdown("~~~\n\\begin{a}\\end{a} $ \\, $\n~~~")),
        (markdown("Title\n=====\n* _a_\n* b c"), markdown("# Title\n\n- *a*\n- b\n  c")),
        (markdown("cafe\u0301 \U0001f600"), markdown(["caf", "\xe9 \U0001f600"])),
        (code("f()", stream("a\nb"), stream("c\n")), code("f()", stream("a\nbc\n"))),
        (code("f()", display({"image/png": "AAAABBBB"})), code("f()", display({"image/png": ["AAAA\n", "BBBB\n"]}))),
        (code("f()", display({"a/b": "1", "c/d": "2"})), code("f()", display({"c/d": ["2"], "a/b": "1"}))),
    ],
)
def test_same(first, second):
    assert_intact(notebook(first), notebook(second), "notebook")


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("x = 1", "x = 1.0"),
        ("plot(x);", "plot(x)"),
        ("!echo 'a'", '!echo "a"'),
        ("%%bash\nx=1", "%%bash\nx = 1"),
        ("%%capture\n%%bash\nx=1", "%%capture\n%%bash\nx = 1"),
        (markdown("\\begin{align}\na\\,b\n\\end{align}"), markdown("\\begin{align}\na,b\n\\end{align}")),
        (markdown("So $ \\{a\\} \\in B $"), markdown("So $ {a} \\in B $")),
        ("if a:\n  %cd b\n  c()", "if a:\n  %cd b\nc()"),
        (code(["a = 1\n", "-b"]), code(["a = 1", "-b"])),
        ("words", markdown("words")),
        (markdown("words"), markdown("words") | {"cell_type": "raw"}),
        (code("f()", stream("a\n"), stream("b\n")), code("f()", stream("a\n"), stream("b\n", "stderr"))),
        (code("f()", stream("a\n")), code("f()", stream("a \n"))),
        (code("f()", display({"application/json": ["a", "b"]})), code("f()", display({"application/json": "ab"}))),
        (code("f()", display({"application/json": [1]})), code("f()", display({"application/json": ["1"]}))),
        (code("f()") | {"extra": 1}, code("f()") | {"extra": 2}),
    ],
)
def test_not_same(first, second):
    assert score(notebook(first), notebook(second)).changes


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("- min", "+ min", f"{SPREAD} > def spread > return max(values) - min(values) > operator", "critical"),
        ("In metres", "In feet", f"{SPREAD} > def spread > comment", "minor"),
        ("!ls gauge", "!ls tide", "Tide gauge > cell 2 > files = !ls gauge", "critical"),
        ("wc -l", "wc -c", "Range > cell 5 > line 2", "critical"),
        ("every 6", "every 8", "cell 1 > Tide gauge > paragraph > word 7", "critical"),
        ("Readings", "Levels", "cell 1 > Tide gauge > paragraph > word 1", "major"),
        ("ebbing", "flooding", f"{SPREAD} > output 1 > text", "minor"),
        ("iVBORw0K", "iVBORw1K", f"{SPREAD} > output 2 > image/png", "minor"),
        ('"parameters"', '"skip"', "Tide gauge > cell 2 > metadata > tags > item 1", "major"),
        ('"python3"', '"python2"', "metadata > kernelspec > name", "major"),
    ],
)
def test_one_edit_is_one_change_at_its_line(old, new, path, severity):
    report = score(TIDES, edited(TIDES, old, new))
    assert summary(report) == [(path, "corrupted", severity)]
    span = report.changes[0].candidate
    assert span.line == span.end_line == line_of(TIDES, old)
    assert not report.problems


def test_an_attachment_is_content():
    change = only_change(TIDES, edited(TIDES, "R0lGODdh", "R0lGODlh"))
    assert (change.path, change.severity) == ("cell 3 > Range > attachment staff.png", "major")


def test_a_report_quotes_code_and_not_json():
    seed = notebook("a = 1", code(["if a:\n", '    print("yes")']))
    assert only_change(seed, notebook("a = 1")).before == 'if a:\n    print("yes")'


def test_columns_count_the_escapes():
    seed = notebook('print("\xe9\\t", "\U0001f600")\nlimit = 250')
    span = only_change(seed, edited(seed, "250", "350")).seed
    assert seed.split("\n")[span.line - 1][span.column - 1 : span.end_column] == "250"


@pytest.mark.parametrize(
    "source",
    [
        "%load_ext autoreload\n!pip install \\\n  numpy\nx = 1",
        "for name in names:\n    !echo it's {name} (\nprint(name)",
        "a, b = %time f()\nfiles = !ls",
        "np.mean?\n??len\n*Warning?",
        "pip install -U numpy\ncd ..",
        "await f()\nasync with g() as h:\n    async for i in h:\n        await i",
        "%%sql\nSELECT 'it''s' FROM t",
        "import os\nfrom __future__ import division",
        ">>> 1 + 1\n2",
    ],
)
def test_what_ipython_runs_is_no_problem(source):
    assert codes(fidelity.parse(notebook(source))) == []


@pytest.mark.parametrize("source", ["x = (a\n     % b)", "x = '''\n!a\n'''", "time - start", "run (x)", "a != b"])
def test_python_is_not_taken_for_a_magic(source):
    assert not list(nodes(fidelity.parse(notebook(source)), "magic"))


@pytest.mark.parametrize("source", ["x = = 1", "def f():\n    await g()", "return 1", "if x:", "%%time"])
def test_broken_python_is_a_problem_at_its_line(source):
    candidate = notebook("a = 1", code(["b = 2\n", *source.splitlines(keepends=True)]))
    (problem,) = score(notebook("a = 1", "b = 2"), candidate).problems
    assert problem.span.line == line_of(candidate, source.split("\n")[-1])


def test_another_kernels_code_is_compared_by_lines():
    change = only_change(CAFE, edited(CAFE, "cups <- c", "cups<-c"))
    assert (change.path, change.severity) == ("cell 3 > line 1", "critical")


def test_a_lost_kernel_is_not_a_change_to_the_code():
    cut = json.dumps(json.loads(CAFE), indent=1, sort_keys=True).partition('\n "metadata"')[0]
    report = score(CAFE, cut)
    assert summary(report) == [("metadata", "deleted", "major")]
    assert codes(report) == ["syntax"]


def test_a_new_kernel_is_reported_without_the_language_info_that_it_writes():
    def run_by(name, version):
        metadata = {"kernelspec": {"name": name}, "language_info": {"name": "python", "version": version}}
        return json.dumps(json.loads(notebook("x = 1")) | {"metadata": metadata})

    seed = run_by("python3", "3.11")
    assert only_change(seed, run_by("tides", "3.12")).path == "metadata > kernelspec > name"
    assert only_change(seed, run_by("python3", "3.12")).path == "metadata > language_info > version"


def test_the_kernels_language_holds_over_stale_language_info():
    metadata = {"kernelspec": {"name": "ir", "language": "R"}, "language_info": {"name": "python"}}
    seed = json.dumps(json.loads(notebook("x<-1")) | {"metadata": metadata})
    assert only_change(seed, edited(seed, "x<-1", "x < -1")).severity == "critical"


@pytest.mark.parametrize("text", ["total = sum(counts)\ntotal / nights", "# Method\n\nWe weighed each hive.\n\n- one"])
def test_a_cell_of_another_type_is_one_change(text):
    cells = [notebook("a = 1", code(text)), notebook("a = 1", markdown(text))]
    for seed, candidate in (cells, cells[::-1]):
        change = only_change(seed, candidate)
        assert (change.path, change.severity) == ("cell 2 > cell type", "critical")
        assert {change.before, change.after} == {"code", "markdown"}
        assert f'"cell_type": "{change.after}"' in candidate.split("\n")[change.candidate.line - 1]


def test_an_error_is_quoted_by_its_name_and_message():
    change = only_change(notebook("f()"), notebook(code("f()", error(1))))
    assert (change.path, change.after) == ("cell 1 > outputs", "KeyError\n'tide'")


@pytest.mark.parametrize(
    ("old", "new"),
    [("> 0", ">= 0"), ("k=2", "k=3"), ("# Flat", "# Thin"), ("    return 0\n", ""), ("2):", "2)"), ("(area(2))", " 2")],
)
def test_an_edit_reads_as_it_does_in_a_module(old, new):
    seed = "def area(r, k=2):\n    if r > 0:\n        return 3.14 * r**k\n    # Flat\n    return 0\nprint(area(2))\n"
    candidate = edited(seed, old, new)
    module, cell = fidelity.score(seed, candidate, "python"), score(notebook(seed), notebook(candidate))
    assert summary(cell) == [(f"cell 1 > {path}", *rest) for path, *rest in summary(module)] != []
    assert codes(cell) == codes(module)


def test_a_broken_header_leaves_its_body_in_the_function():
    assert codes(fidelity.parse(notebook("def f(a)\n    return a"))) == ["syntax"]


def test_print_as_a_statement_keeps_its_name():
    assert only_change(notebook("print(a)"), notebook("print a")).path == "cell 1 > print(a) > arguments"


def test_outputs_never_outweigh_the_code():
    def run(offset):
        return notebook(code("train(model, epochs=900)", stream("".join(f"loss {n + offset}\n" for n in range(900)))))

    report = score(run(0), run(0.5))
    assert summary(report) == [("cell 1 > output 1 > text", "corrupted", "minor")]
    assert report.score >= 0.8
    assert summary(score(run(0), notebook("train(model, epochs=900)"))) == [("cell 1 > outputs", "deleted", "minor")]


def test_a_cell_moved_is_one_move_and_a_cell_lost_one_deletion():
    seed = json.loads(TIDES)
    moved, lost = copy.deepcopy(seed), copy.deepcopy(seed)
    moved["cells"].insert(0, moved["cells"].pop())
    del lost["cells"][3]
    assert summary(score(TIDES, json.dumps(moved))) == [("Range > cell 5", "moved", "critical")]
    assert summary(score(TIDES, json.dumps(lost))) == [(SPREAD, "deleted", "critical")]


@pytest.mark.parametrize(
    ("make", "first", "second"),
    [
        (code, "import os\nroot = os.getcwd()", "print(root)\nprint(len(root))"),
        (markdown, "# Method\n\nWe weighed each hive at dusk.", "The scale was checked on Mondays."),
    ],
)
def test_a_cell_split_or_joined_keeps_its_content(make, first, second):
    whole, parts = notebook("a = 1", make(f"{first}\n\n{second}")), notebook("a = 1", make(first), make(second))
    for seed, candidate, kind in ((whole, parts, "added"), (parts, whole, "deleted")):
        change = only_change(seed, candidate)
        assert (change.kind, change.severity, change.path.rpartition(" > ")[2]) == (kind, "minor", "cell break")


def test_code_that_was_split_off_leaves_its_cell_magic():
    report = score(notebook("%%capture\na = load()\nsave(a)"), notebook("%%capture\na = load()", "save(a)"))
    assert ("moved", "critical") in [(change.kind, change.severity) for change in report.changes]


def test_parts_of_a_cell_in_another_order_have_moved():
    report = score(notebook("a = load()\nsave(a, 1)"), notebook("save(a, 1)", "a = load()"))
    assert ("moved", "critical") in [(change.kind, change.severity) for change in report.changes]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('as st\\n",', "as st\\n,"),
        ('"import statistics', "import statistics"),
        ('\\"range:\\"', '"range:"'),
        ("In metres", "In \\metres"),
        ('as st\\n",', 'as st\\n"'),
        ('days=2)"\n   ]', 'days=2)"\n'),
        ('days=2)"\n   ]\n  },', 'days=2)"\n   ]\n  ,'),
        ('"cells": [', '"cells": '),
        ('{\n "cells"', '```json\n{\n "cells"'),
    ],
)
def test_broken_json_keeps_the_other_cells(old, new):
    report = score(TIDES, edited(TIDES, old, new))
    assert "syntax" in codes(report)
    assert report.retention > 0.9, summary(report)


def test_a_notebook_that_is_cut_off_keeps_its_first_cells():
    report = score(TIDES, TIDES[: TIDES.index("return max")])
    assert "syntax" in codes(report)
    assert not any(change.path.startswith(("cell 1", "Tide gauge", "cell 3")) for change in report.changes)
    assert report.deletion > 10 * report.corruption


@pytest.mark.parametrize(
    ("old", "new"),
    [('"nbformat": 4,', ""), ('"id": "c0",\n   "metadata": {},', ""), ('"nbformat": 4', '"nbformat": 5')],
)
def test_what_the_format_demands(old, new):
    assert codes(score(TIDES, edited(TIDES, old, new))) == ["bad-notebook"]


@pytest.mark.parametrize(
    ("sound", "invalid"),
    [
        (code("f()"), {"cell_type": "code", "metadata": {}, "outputs": [], "source": "f()"}),
        (code("f()"), code("f()") | {"execution_count": "1"}),
        (code("f()"), {name.replace("source", "input"): value for name, value in code("f()").items()}),
        (markdown("a"), markdown("a") | {"outputs": []}),
        (markdown("a"), markdown("a") | {"execution_count": None}),
        (markdown("# a"), markdown("a") | {"cell_type": "heading", "level": 1}),
        (code("f()", display({})), code("f()", {"output_type": "display_data", "data": {}})),
        (code("f()", stream("a")), code("f()", {"output_type": "stream", "stream": "stdout", "text": "a"})),
    ],
)
def test_what_nbformat_refuses_is_not_intact(sound, invalid):
    nbformat.validate(json.loads(notebook(sound)))
    with pytest.raises(nbformat.ValidationError):
        nbformat.validate(json.loads(notebook(invalid)))
    assert codes(score(notebook(sound), notebook(invalid))) == ["bad-notebook"]


def test_a_code_cell_of_version_3_needs_its_language_but_no_metadata():
    lean = HIVES.replace('     "metadata": {},\n', "")
    nbformat.validate(json.loads(lean))
    assert_intact(HIVES, lean, "notebook")
    invalid = HIVES.replace('     "language": "python",\n', "", 1)
    with pytest.raises(nbformat.ValidationError):
        nbformat.validate(json.loads(invalid))
    assert codes(score(HIVES, invalid)) == ["bad-notebook"]


def test_code_that_does_not_compile_and_a_repeated_key_are_problems():
    seed = notebook("f()")
    assert codes(score(seed, notebook("return f()"))) == ["does-not-compile"]
    assert codes(score(seed, edited(seed, '"nbformat": 4,', '"nbformat": 4, "nbformat": 4,'))) == ["repeated-key"]


def test_a_fault_that_the_seed_has_too_is_not_reported_when_its_cell_is_edited():
    seed = notebook("a = 1", {"cell_type": "code", "source": "b = g(2)"})
    report = score(seed, edited(seed, "g(2)", "g(3)"))
    assert (len(report.changes), codes(report)) == (1, [])


def test_it_is_detected_rather_than_json():
    assert [fidelity.parse(text).domain for text in (TIDES, CAFE, HIVES)] == ["notebook"] * 3
    assert fidelity.parse('{"cells": [{"row": 1}], "metadata": {}}').domain == "json"


def test_each_notebook_of_a_folder_is_reconciled():
    seed = {"a.ipynb": TIDES, "b.ipynb": notebook("x = 1\ny = 2")}
    report = score(seed, {"a.ipynb": edited(TIDES, "ebbing", "slack"), "b.ipynb": notebook("x = 1", "y = 2")})
    assert [change.severity for change in report.changes] == ["minor", "minor"]
    assert report.changes[0].candidate.line == line_of(TIDES, "ebbing")
    assert report.changes[1].candidate.file == "b.ipynb"
