"""Files as people save them, damaged files, hostile files, and the limits."""

import io
import random
import subprocess
import sys
import unicodedata
import zipfile

import pytest
from fuzz import DOCUMENTS, check, mutated
from support import ROOT, codes, only_change

import fidelity

TEXT = "Café Müller sold 12 crêpes for £4.50 — “très bon”.\n\nThe end.\n"


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-16-be"),
        TEXT.encode("utf-32"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n").encode("utf-16"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        unicodedata.normalize("NFD", TEXT),
        TEXT.rstrip() + "\n\n\n",
        TEXT + "\x1a",
    ],
    ids=range(12),
)
@pytest.mark.parametrize("name", ["a.txt", "a.log", "a.md"])
def test_however_it_was_saved(name, saved):
    assert fidelity.score({name: TEXT}, {name: saved}).intact
    assert fidelity.score({name: saved}, {name: TEXT}).intact


def test_an_encoding_that_the_file_declares():
    text = '<?xml version="1.0" encoding="{}"?>\n<город>Тверь</город>'
    assert fidelity.score(text.format("UTF-8"), text.format("windows-1251").encode("cp1251")).intact


@pytest.mark.parametrize("mojibake", ["CafÃ©", "Caf\ufffd", "Caf?", "Caf\udce9"])
def test_mojibake_is_corruption(mojibake):
    change = only_change(TEXT, TEXT.replace("Café", mojibake), "text")
    assert (change.kind, change.severity, change.before) == ("corrupted", "major", "Café")


def test_utf8_cut_inside_a_character_is_still_utf8():
    report = fidelity.score(TEXT, TEXT.encode()[: TEXT.encode().index("”".encode()) + 1], "text")
    assert [change.before for change in report.changes if change.kind == "corrupted"] == ["bon”."]


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
def test_a_short_fuzz(path):
    seed, data, rng = fidelity.parse(path), path.read_bytes(), random.Random(path.name)
    for _ in range(40):
        check(seed, {path.name: mutated(data, rng)})


@pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)
@pytest.mark.parametrize(
    "garbage", ["I'm sorry, but I can't help with that.", bytes(range(256)) * 4, b"PK\3\4" + bytes(99)], ids=range(3)
)
def test_garbage_scores_low(path, garbage):
    for candidate in (garbage, {path.name: garbage}):
        assert check(fidelity.parse(path), candidate).score < 0.1


def zipped(size):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/workbook.xml", "w") as part:
        for _ in range(size // 1000):
            part.write(bytes(1000))
    return data.getvalue()


@pytest.mark.parametrize(
    ("limit", "value", "document"),
    [
        ("max_bytes", 1000, {"a.txt": "é" * 501}),
        ("max_bytes", 1000, {"a.txt": "a" * 600, "b.txt": "b" * 600}),
        ("max_files", 2, {"a.txt": "a", "b.txt": "b", "c.txt": "c"}),
        ("max_depth", 20, {"a.json": "[" * 30 + "]" * 30}),
        ("max_depth", 20, {"a.yaml": "- " * 30 + "a"}),
        ("max_depth", 20, {"a.toml": "a = " + "[" * 30 + "]" * 30}),
        ("max_depth", 20, {"a.xml": "<a>" * 30 + "</a>" * 30}),
    ],
)
def test_past_a_limit(limit, value, document):
    with pytest.raises(fidelity.LimitError, match=f"{limit}={value}"):
        fidelity.score(document, document, options={limit: value})
    seed = fidelity.parse(
        "a = 1" if "a.xml" not in document else "<a/>", fidelity.parse(document).domain, options={limit: value}
    )
    report = fidelity.score(seed, document)
    assert (report.score, codes(report)) == (0, ["limit"])
    assert limit in report.problems[0].message
    assert fidelity.score(document, document, options={limit: value * 2}).intact


def test_the_size_limit_holds_once_unzipped():
    report = fidelity.score("a,b\n1,2", {"a.xlsx": zipped(2_000_000)}, "spreadsheet", options={"max_bytes": 1_000_000})
    assert (report.score, codes(report)) == (0, ["limit"])


def test_limits_hold_for_files_on_disk(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.txt").write_text("12345")
    for given, options in (
        (tmp_path, {"max_files": 2}),
        (tmp_path, {"max_bytes": 14}),
        (tmp_path / "a.txt", {"max_bytes": 4}),
    ):
        with pytest.raises(fidelity.LimitError):
            fidelity.parse(given, options=options)


def test_nesting_up_to_the_limit_is_aligned():
    change = only_change("[" * 199 + "1" + "]" * 199, "[" * 199 + "2" + "]" * 199, "json")
    assert (change.before, change.after) == ("1", "2")


def test_nothing_leads_out_of_the_given_files(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("2024-01-01 swordfish\n  A  1\n  B\n")
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "link.txt").symlink_to(secret)
    (folder / "up").symlink_to(tmp_path)
    (folder / "loop.txt").symlink_to(folder / "loop.txt")
    candidates = [
        ("text", "words", folder),
        ("xml", "<a/>", f'<!DOCTYPE a [<!ENTITY s SYSTEM "{secret.as_uri()}">]><a>&s;</a>'),
        ("xml", "<a/>", f'<a xmlns:i="http://www.w3.org/2001/XInclude"><i:include href="{secret}" parse="text"/></a>'),
        ("accounting", "account A", f"include {secret}"),
        ("json", "a: 1", f"a: !include {secret}"),
    ]
    for domain, seed, candidate in candidates:
        report = fidelity.score(seed, candidate, domain)
        assert not report.intact
        assert "swordfish" not in str(report.to_dict())


def test_a_link_within_the_folder_is_read(tmp_path):
    (tmp_path / "a.txt").write_text("words")
    (tmp_path / "b.txt").symlink_to("a.txt")
    assert fidelity.score({"a.txt": "words", "b.txt": "words"}, tmp_path).intact


def test_no_code_of_a_document_runs(tmp_path):
    trace = tmp_path / "ran"
    fidelity.score("x = 1", f"open({str(trace)!r}, 'w')", "python")
    fidelity.score("a: 1", f"a: !!python/object/apply:open [{str(trace)!r}, w]", "json")
    assert not trace.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_hostile_files_end_within_a_gigabyte():
    script = ROOT / "tests" / "benchmarks" / "hostile.py"
    result = subprocess.run([sys.executable, script, "--untimed"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_running_out_of_memory_is_a_limit():
    def read(source):
        if "huge" in source.text:
            raise MemoryError
        return fidelity.Group(fidelity.Kind("all"), [fidelity.Text(fidelity.Kind("words"), source.text, 0, 4)])

    fidelity.register(fidelity.Domain("hungry", [fidelity.Format("hungry", read, (".hungry",))]))
    report = fidelity.score("tiny", "huge", "hungry")
    assert (report.score, codes(report)) == (0, ["limit"])
