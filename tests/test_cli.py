import json
import os
import subprocess
import sys
from html import unescape
from re import findall

import pytest
from markdown_it import MarkdownIt
from support import ROOT

import fidelity
from fidelity.cli import main

SEED = "The fee is $40 a year.\n\nIt is due in May.\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds seed.txt and candidate.txt; gives status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, seed=SEED, candidate=SEED):
        (tmp_path / "seed.txt").write_text(seed, "utf-8")
        (tmp_path / "candidate.txt").write_text(candidate, "utf-8")
        return main(arguments), *capsys.readouterr()

    return command


SCORE = ("score", "seed.txt", "candidate.txt")


def test_intact(run):
    status, output, errors = run(*SCORE)
    assert (status, output.splitlines()[0], errors) == (0, "Intact", "")


def test_changes_come_worst_first_with_their_words_marked(run):
    status, output, _ = run(*SCORE, candidate="The cost is $40 a year.\n\nIt is due in 2030.\n")
    assert status == 1
    assert output == (
        "Not intact: 2 changes\n"
        "score 81.82%, retention 81.82%, deletion 0.00%, corruption 18.18%, addition 0.00%\n\n"
        "critical corrupted  candidate.txt:3  paragraph 2 > word 5\n"
        "  - It is due in [-May-].\n"
        "  + It is due in {+2030+}.\n\n"
        "major corrupted  candidate.txt:1  paragraph 1 > word 2\n"
        "  - The [-fee-] is $40 a year.\n"
        "  + The {+cost+} is $40 a year.\n\n"
        "fidelity:1|domain:text\n"
    )


def test_a_damaged_document_is_never_shown_as_100(run):
    seed = "word " * 100_000
    _, output, _ = run(*SCORE, seed=seed, candidate=seed[5:])
    assert "score 99.99%, retention 99.99%, deletion <0.01%" in output


def test_a_long_list_is_summed_up(run):
    sides = {
        name: "\n\n".join(f"Item {n} costs {n + extra}00 today." for n in range(50))
        for name, extra in (("seed", 0), ("candidate", 100))
    }
    _, output, _ = run(*SCORE, **sides)
    assert output.count("critical corrupted  ") == 20
    assert "and 30 more changes (30 critical corrupted)" in output
    assert run(*SCORE, "--all", **sides)[1].count("critical corrupted  ") == 50


def test_json(run, tmp_path):
    status, output, _ = run(*SCORE, "--format", "json", candidate="The fee")
    assert (status, json.loads(output)) == (
        1,
        fidelity.score(tmp_path / "seed.txt", tmp_path / "candidate.txt").to_dict(),
    )


def test_folders_are_part_of_the_locations(run, tmp_path):
    for folder, port in (("old", 1), ("new", 2)):
        (tmp_path / folder / "etc").mkdir(parents=True)
        (tmp_path / folder / "etc" / "a.json").write_text(f'{{\n"port": {port}}}')
    assert f"new{os.sep}etc/a.json:2  port" in run("score", "old", "new")[1]


HOSTILE = "\x1b[2J\x07\x9b\u202e <script>alert(1)</script> ![x](//a.invalid/x) `` | **b** @you $x$ www.a.invalid &amp;"


def test_controls_stay_text_in_the_terminal(run):
    outputs = run(*SCORE, candidate=SEED + HOSTILE)[1], run("parse", "seed.txt", seed=HOSTILE)[1]
    for output in outputs:
        assert all(line.isprintable() for line in output.split("\n"))
        assert r"\x1b[2J\x07\x9b\u202e" in output


@pytest.mark.parametrize("candidate", [SEED + HOSTILE, SEED.replace("fee", HOSTILE)])
def test_markup_stays_text_in_markdown(run, candidate):
    _, output, _ = run(*SCORE, "--format", "markdown", candidate=candidate)
    html = MarkdownIt().enable("table").render(output)
    ours = {"h2", "h3", "table", "thead", "tbody", "tr", "th", "td", "ul", "li", "p", "strong", "code", "del", "ins"}
    assert set(findall(r"<(\w+)", html)) <= ours
    assert any(HOSTILE[8:] in unescape(code) for code in findall(r"<code>(.*?)</code>", html))


def test_markup_in_a_key_stays_text_in_markdown(run):
    _, output, _ = run(
        *SCORE, "-d", "json", "--format", "markdown", seed='{"a": 1}', candidate='{"a": 1, "`<img src=x>\\n# b": 2}'
    )
    html = MarkdownIt().render(output)
    assert "<img" not in html
    assert "<code>`&lt;img src=x&gt; # b</code>" in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("score", "seed.txt", "nowhere.txt"), "no such file or folder: nowhere.txt"),
        ((*SCORE, "--domain", "nonsense"), "unknown domain 'nonsense'"),
        ((*SCORE, "--format", "pdf"), "invalid choice"),
        ((*SCORE, "--max-bytes", "5"), "or --max-bytes"),
        ((*SCORE, "--tolerance", "-1"), "tolerance must be"),
        ((*SCORE, "--json"), "--json; see fidelity score --help"),
        (("check", *SCORE[1:], "--expect", "before=40 after=45"), "put a comma before after="),
        (("check", *SCORE[1:], "--allow", "kind=added;path=*"), "put a comma before path="),
        (("relay", "seed.txt", "--demo"), "to relay a document of your own"),
        (("score", "-", "-"), "only one of the two"),
        (("score", "seed.txt"), "CANDIDATE"),
        ((), "COMMAND"),
    ],
)
def test_an_error_is_one_line_and_status_2(run, arguments, message):
    status, output, errors = run(*arguments)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert errors.startswith("fidelity: error: ")
    assert message in errors


def test_a_python_without_the_dependencies_is_named():
    # -S leaves out the installed packages, as forgetting to activate the environment does.
    words = [sys.executable, "-ES", "-m", "fidelity", "score", "README.md", "README.md"]
    done = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert f"in {sys.executable}; activate" in done.stderr


def test_a_warning_is_one_line(run):
    status, _, errors = run(*SCORE, "--domain", "crystal")
    assert (status, errors.count("\n")) == (0, 1)
    assert errors.startswith("fidelity: warning: 100% of the seed could not be read as crystal")


def test_domains(run):
    status, output, _ = run("domains")
    assert status == 0
    assert all(f"\n{domain.name} " in f"\n{output}" for domain in fidelity.list_domains())


def module(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "fidelity", *arguments], **{"capture_output": True, **options})


def test_version():
    assert module("--version", text=True).stdout.split()[:2] == ["fidelity", fidelity.__version__]
    pure = module("--version", text=True, env=os.environ | {"FIDELITY_PURE_PYTHON": "1"})
    assert pure.stdout == f"fidelity {fidelity.__version__} (pure Python)\n"


def test_standard_input_and_a_narrow_encoding(tmp_path):
    (tmp_path / "seed.txt").write_text(SEED)
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    result = module("score", tmp_path / "seed.txt", "-", input=SEED.replace("$", "€").encode(), env=environment)
    assert (result.returncode, result.stderr) == (1, b"")
    assert rb"{+\u20ac+}40" in result.stdout


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(tmp_path, no_color, coloured):
    pty = pytest.importorskip("pty")
    (tmp_path / "seed.txt").write_text(SEED)
    reader, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    module(
        "score", tmp_path / "seed.txt", "-", input=b"The fee", stdout=terminal, capture_output=False, env=environment
    )
    os.close(terminal)
    assert (b"\x1b[" in os.read(reader, 10_000)) == coloured
    os.close(reader)


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "seed.txt").write_text(SEED)
    reader, writer = os.pipe()
    os.close(reader)
    result = module(
        "score",
        tmp_path / "seed.txt",
        "-",
        input=b"The fee",
        stdout=writer,
        stderr=subprocess.PIPE,
        capture_output=False,
    )
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")
