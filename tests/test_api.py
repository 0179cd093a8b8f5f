"""The public API: what goes in, what comes out, and what raises."""

import dataclasses
import decimal
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import jsonschema
import pytest
from support import FIXTURES, codes, only_change, summary

import fidelity

SEED = "2024-03-02 Rent\n    Expenses:Rent  $1,200.00\n    Assets:Bank\n"
DAMAGED = SEED.replace("1,200", "1,201")
DOCUMENTS = sorted(path for path in FIXTURES.glob("*/*") if path.is_file() and path.suffix != ".tree")
every_fixture = pytest.mark.parametrize("path", DOCUMENTS, ids=lambda path: path.name)


@pytest.fixture(params=["str", "bytes", "file", "folder", "mapping", "document"])
def given(request, tmp_path_factory):
    def give(text):
        folder = tmp_path_factory.mktemp("books")
        (folder / "books.ledger").write_text(text)
        (folder / ".DS_Store").write_bytes(b"\0\0")
        return {
            "str": text,
            "bytes": text.encode(),
            "file": folder / "books.ledger",
            "folder": folder,
            "mapping": {"books.ledger": text},
            "document": fidelity.parse(text, "accounting"),
        }[request.param]

    return give


def test_either_side_may_be_given_in_any_way(given):
    expected = [("2024-03-02 Rent > Expenses:Rent > amount", "corrupted", "critical")]
    assert summary(fidelity.score(given(SEED), DAMAGED)) == expected
    assert summary(fidelity.score(SEED, given(DAMAGED), domain="accounting")) == expected
    assert fidelity.score(given(SEED), given(SEED)).intact


def test_a_change_says_what_and_where():
    change = only_change({"old.ledger": SEED}, {"new.ledger": "\n" + DAMAGED})
    assert (change.before, change.after, change.weight) == ("$1,200.00", "$1,201.00", 1)
    assert change.seed == fidelity.Span("old.ledger", 2, 2, 20, 28)
    assert change.candidate == fidelity.Span("new.ledger", 3, 3, 20, 28)


def test_spans_name_the_file_of_a_split_document():
    other = SEED.replace("Rent", "Food").replace("1,200", "9")
    change = only_change(SEED + other, {"a.ledger": other, "b/c.ledger": DAMAGED})
    assert (change.candidate.file, change.candidate.line) == ("b/c.ledger", 2)


def test_a_file_of_unknown_type_is_compared_by_lines():
    seed = {"books.ledger": SEED * 9, "todo.xyz": "ask the bank\n"}
    report = fidelity.score(seed, {**seed, "todo.xyz": "ask the baker\n"})
    assert summary(report) == [("todo.xyz > line", "corrupted", "major")]
    assert 0 < report.unparsed < 0.1


def test_a_report_is_immutable_and_picklable():
    report = fidelity.score(SEED, DAMAGED + "?")
    assert pickle.loads(pickle.dumps(report)) == report
    assert hash(report) == hash(fidelity.score(SEED, DAMAGED + "?"))
    with pytest.raises(dataclasses.FrozenInstanceError):
        report.score = 1


def test_a_document_can_be_scored_in_another_process():
    code = "import fidelity, pickle, sys; print(fidelity.score(*pickle.load(sys.stdin.buffer)).intact)"
    job = pickle.dumps((fidelity.parse(SEED), SEED))
    environment = {**os.environ, "PYTHONHASHSEED": "7"}
    assert (
        subprocess.run([sys.executable, "-c", code], input=job, capture_output=True, env=environment).stdout.strip()
        == b"True"
    )


@every_fixture
def test_to_dict_is_plain_json_in_the_schema(path):
    data = path.read_bytes()
    report = fidelity.score(path, data[len(data) // 9 : len(data) // 2] + b" 42 new", path.parent.name)
    schema = json.loads((files("fidelity") / "report.schema.json").read_text())
    jsonschema.validate(report.to_dict(), schema)
    assert report.to_dict() == json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert set(report.to_dict()) == set(schema["properties"])
    assert len(report.to_dict()["changes"]) == len(report.changes) > 0


def test_one_word_in_a_million_is_not_rounded_away():
    text = "\n\n".join(f"paragraph {number} " + "word " * 998 for number in range(1000))
    report = fidelity.score(text, text.replace("paragraph 7 ", "paragraph, 7 "), "text")
    assert report.score == pytest.approx(1 - 1e-6, abs=1e-12)
    assert "0.9999," in repr(report)


def test_a_problem_that_the_seed_has_too_is_not_new():
    unbalanced = "2024-01-05 Tea\n    Expenses:Food  $3\n    Assets:Cash  $-2\n\n"
    assert codes(fidelity.parse(SEED + unbalanced)) == ["unbalanced-transaction"]
    assert fidelity.score(SEED + unbalanced, unbalanced + SEED).intact
    assert codes(fidelity.score(SEED + unbalanced, unbalanced.replace("Tea", "Coffee") + SEED)) == []


def test_the_same_problem_on_another_record_is_new_and_is_an_addition():
    record = "2024-01-0{} Tea\n    Expenses:Food  $3\n    Assets:Cash  $-{}\n\n".format
    report = fidelity.score(record(1, 2) + record(2, 3), record(1, 3) + record(2, 2))
    assert [(problem.code, problem.span.line) for problem in report.problems] == [("unbalanced-transaction", 5)]
    assert report.addition == pytest.approx(1 / report.weight)


@pytest.mark.parametrize(
    ("options", "intact"),
    [
        (None, False),
        ({"tolerance": 0.3}, True),
        ({"tolerance": 0.29}, False),
        (fidelity.Options(relative_tolerance=0.003), True),
        (fidelity.Options(relative_tolerance=0.002), False),
    ],
)
def test_tolerance(options, intact):
    with decimal.localcontext(prec=1):
        assert fidelity.score("[[100, 200]]", "[[100.3, 199.8]]", "json", options=options).intact == intact


def test_a_series_that_is_off_by_the_tolerance_has_not_shifted():
    assert fidelity.score("[1.0, 1.1, 1.2, 1.3]", "[1.1, 1.2, 1.3, 1.4]", "json", options={"tolerance": 0.1}).intact


def test_the_signature_names_metric_domain_and_options():
    assert fidelity.score(SEED, SEED, "LEDGER").signature == "fidelity:1|domain:accounting"
    signatures = {fidelity.score(SEED, SEED, options={"tolerance": each}).signature for each in (1, 1.0)}
    assert signatures == {"fidelity:1|domain:accounting|tolerance:1.0"}


def test_a_document_keeps_its_options():
    seed = fidelity.parse("[1]", "json", options={"tolerance": 1})
    assert fidelity.score(seed, "[2]").intact
    assert not fidelity.score(seed, "[2]", options={}).intact


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("", SEED, "accounting"), fidelity.SourceError, "the seed is empty"),
        ((" \n", SEED), fidelity.SourceError, "the seed is empty"),
        (({}, SEED), fidelity.SourceError, "the seed is empty"),
        (("books.ledger", SEED), fidelity.SourceError, r"pass Path\('books.ledger'\)"),
        (("My Books (2).ledger", SEED), fidelity.SourceError, "pass Path"),
        (("data/2024/books.ledger", SEED, "text"), fidelity.SourceError, "pass Path"),
        ((Path("missing.ledger"), SEED), fidelity.SourceError, "no such file or folder: missing.ledger"),
        ((SEED, Path("missing.ledger")), fidelity.SourceError, "no such file or folder: missing.ledger"),
        ((SEED, None), fidelity.SourceError, "not NoneType"),
        (({"a.json": {"a": 1}}, SEED), fidelity.SourceError, "a.json must be str or bytes"),
        (({"a.xlsx": b"PK\3\4\0\0"}, SEED), fidelity.SourceError, "cannot read a.xlsx"),
        (("accounting", SEED, SEED), fidelity.DomainError, "the order is seed, candidate, domain"),
        ((SEED, SEED, "acounting"), fidelity.DomainError, "Did you mean 'accounting'"),
        (("Just a sentence.", SEED), fidelity.DomainError, "The choices: .*markdown.*text"),
        (({"a.png": b"\x89PNG\0\0", "b.png": b"\x89PNG\0\1"}, SEED), fidelity.DomainError, "The choices: .*text"),
    ],
)
def test_a_mistake_of_the_caller_raises(arguments, error, message):
    with pytest.raises(error, match=message) as raised:
        fidelity.score(*arguments)
    assert isinstance(raised.value, fidelity.FidelityError)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize("compare", [fidelity.score, fidelity.check])
def test_a_candidate_that_is_only_a_file_name_warns(compare):
    with pytest.warns(fidelity.FidelityWarning, match=r"pass Path\('edited.ledger'\)"):
        compare(SEED, "edited.ledger")


def test_what_was_read_in_between_does_not_change_a_report():
    def readings(*levels):
        return {"a.yaml": "".join(f"- !reading {{level: {level}}}\n" for level in levels)}

    seed = fidelity.parse(readings(1, 2, 3, 4), options={"tolerance": 1})
    fidelity.parse({"b.yaml": "".join(f"- !tag{number} [1]\n" for number in range(1100))})
    assert fidelity.score(seed, readings(2, 3, 4, 5)).intact


def test_a_document_of_another_domain_is_refused():
    with pytest.raises(fidelity.DomainError, match="parsed as text, not accounting"):
        fidelity.score(SEED, fidelity.parse(SEED, "text"))


@pytest.mark.parametrize("options", [{"tolerence": 1}, {"tolerance": -1}, {"tolerance": "1"}, {"max_bytes": 0}, 3])
def test_a_bad_option_raises(options):
    with pytest.raises(fidelity.OptionError):
        fidelity.score(SEED, SEED, options=options)


def test_a_seed_in_the_wrong_domain_warns_and_names_the_likely_one():
    with pytest.warns(fidelity.FidelityWarning, match="could not be read as accounting.*may be xml"):
        report = fidelity.score('<?xml version="1.0"?>\n<a>\n<b>1</b>\n</a>', "", "accounting")
    assert report.unparsed == 1


def test_list_domains():
    domains = {domain.name: domain for domain in fidelity.list_domains()}
    assert {"accounting", "crystal", "json", "markdown", "musicsheet", "python", "spreadsheet", "text", "xml"} <= set(
        domains
    )
    for alias, name in {
        "ledger": "accounting",
        "music": "musicsheet",
        "cif": "crystal",
        "yaml": "json",
        "xlsx": "spreadsheet",
    }.items():
        assert alias in domains[name].aliases
    assert ".toml" in [suffix for each in domains["json"].formats for suffix in each.suffixes]


@pytest.mark.parametrize("taken", [{"name": "json"}, {"name": "mine", "aliases": ["YAML"]}])
def test_a_plugin_cannot_take_a_built_in_name(taken):
    with pytest.raises(fidelity.DomainError, match="is taken by the domain json"):
        fidelity.register(fidelity.Domain(formats=[fidelity.Format("mine", print)], **taken))


def test_scoring_from_many_threads():
    seeds = [fidelity.parse(path) for path in DOCUMENTS]
    pairs = [(seed, path.read_bytes().replace(b"1", b"2", 9)) for seed, path in zip(seeds, DOCUMENTS, strict=True)]
    pairs += [(path, path.read_bytes()[:-99]) for path in DOCUMENTS]
    alone = [fidelity.score(*pair) for pair in pairs]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(lambda pair: fidelity.score(*pair), [pair for pair in pairs for _ in range(3)]))
    finally:
        sys.setswitchinterval(interval)
    assert together == [report for report in alone for _ in range(3)]
