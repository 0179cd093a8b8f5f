"""What is the same and what is a change, in JSON, YAML and TOML."""

import json
import tomllib
from datetime import date, datetime

import pytest
import yaml
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity

FOLDER = FIXTURES / "json"
GAUGES = (FOLDER / "gauges.json").read_text(encoding="utf-8")
BAKERY = (FOLDER / "bakery.yaml").read_text(encoding="utf-8")


def files(suffix, *texts):
    return [{f"data.{suffix}": text} for text in texts]


def as_python(node):
    kind = node.kind.name
    if kind == "object":
        return {member.name: as_python(member) for member in node.children}
    if kind == "array":
        return [as_python(item) for item in node.children]
    if kind == "date":
        return (datetime if "T" in node.meaning else date).fromisoformat(node.meaning)
    return node.meaning if kind == "string" else json.loads(node.meaning)


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("gauges.json", json.loads),
        ("ferries.jsonl", lambda text: [json.loads(line) for line in text.splitlines()]),
        ("gauges.yaml", yaml.safe_load),
        ("kiln.yaml", yaml.safe_load),
        ("kiln.toml", tomllib.loads),
    ],
)
def test_reads_what_the_formats_own_library_reads(name, load):
    document = fidelity.parse(FOLDER / name)
    assert not document.problems
    assert as_python(document.roots[name].children[0]) == load((FOLDER / name).read_text(encoding="utf-8"))


def test_a_long_id_is_exact_and_located():
    change = only_change(GAUGES, edited(GAUGES, "7310458826190374913", "7310458826190375000"))
    assert (change.path, change.kind, change.severity) == (
        "gauges > id 7310458826190374913 > id",
        "corrupted",
        "critical",
    )
    assert (change.seed.line, change.candidate.line) == (15, 15)


def test_items_without_an_id_are_counted():
    assert only_change('[1, "a", {"x": 1}]', '[1, "a", {"x": 2}]', "json").path == "item 3 > x"


def test_a_change_of_type_shows():
    change = only_change(GAUGES, edited(GAUGES, '"revision": 14', '"revision": "14"'))
    assert (change.path, change.before, change.after, change.severity) == ("revision", "14", '"14"', "critical")


def test_a_record_that_is_reused_is_located_where_it_stands():
    records = [{"id": number, "site": f"site {number}"} for number in range(100)]
    seed, candidate = (json.dumps(each, indent=1) for each in (records, [*records, records[3]]))
    assert only_change(seed, candidate).candidate.line == 402


@pytest.mark.parametrize(
    ("suffix", "seed", "same", "different"),
    [
        ("json", '{"a": 1, "b": [1, 2]}', '{"b":[1,2],\n"a":1}', '{"a": 1, "b": [2, 1]}'),
        ("json", '["é/😀"]', r'["\u00e9\/\ud83d\ude00"]', '["e/😀"]'),
        ("json", '{"é": 1}', r'{"e\u0301": 1}', '{"e": 1}'),
        ("json", "[1]", "[1.0]", "[true]"),
        ("json", "[100]", "[1e2]", '["100"]'),
        ("json", '["a b"]', r'["a\u0020b"]', '["a  b"]'),
        ("json", '{"a": null, "b": 1}', '{"b": 1, "a": null}', '{"b": 1}'),
        ("json", '{"a": null}', '{ "a" : null }', '{"a": ""}'),
        ("json", "[]", "[\n]", "{}"),
        ("jsonl", '{"a": 1}\n{"a": 2}', '{ "a":1 }\n\n{"a":2}', '{"a": 2}\n{"a": 1}'),
        ("jsonc", '{"a": 1} // why', '/* why */ {"a": 1,}', '{"a": 1}'),
        ("yaml", "a: [x, {b: 1}]", "a:\n- 'x'\n- b: 1", "a:\n- x\nb: 1"),
        ("yaml", 'a: "no"', "a: 'no'", "a: no"),
        ("yaml", 'a: "1.10"', "a: !!str 1.10", "a: 1.10"),
        ("yaml", "a: 1.0", "a: 1.00", "a: 1"),
        ("yaml", "a: 7", "a: 007", 'a: "007"'),
        ("yaml", "a: 10", "a: 0xA", "a: 010"),
        ("yaml", "a: false", "a: False", "a: no"),
        ("yaml", 'a: "no"', "%YAML 1.2\n---\na: no", "%YAML 1.1\n---\na: no"),
        ("yaml", "a:", "a: ~", 'a: ""'),
        ("yaml", "200: x", "? 200\n: x", '"200": x'),
        ("yaml", "? {a: 1, b: 2}\n: x", "{b: 2, a: 1}: x", "? {a: 1, b: 3}\n: x"),
        ("yaml", 'a: "x\\ny\\n"', "a: |\n  x\n  y", "a: >\n  x\n  y"),
        ("yaml", "a: x y", "a: >-\n  x\n  y", "a: >\n  x\n  y"),
        ("yaml", "a: !Ref x", "a: !Ref 'x'", "a: x"),
        ("yaml", "a: !set [x]", "a: !set\n- x", "a: !!seq [x]"),
        ("yaml", "a: &x [1]\nb: *x", "b: [1]\na: [1]", "a: &x [1]\nb: '*x'"),
        (
            "yaml",
            "a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}",
            "a: {p: 1, q: 2}\nb: {p: 1, q: 3}",
            "a: &x {p: 1, q: 2}\nb: *x",
        ),
        (
            "yaml",
            "- &x {p: 1}\n- &y {p: 2}\n- <<: [*x, *y]",
            "[{p: 1}, {p: 2}, {p: 1}]",
            "- &x {p: 1}\n- &y {p: 2}\n- <<: [*y, *x]",
        ),
        ("yaml", "[&x 1, 2, *x]", "[&y 1, 2, *y]", "[1, &x 2, *x]"),
        ("yaml", "a: 1\n---\nb: 2", "---\na: 1\n...\n---\nb: 2\n---", "a: 1\nb: 2"),
        ("yaml", "# top\nb: 1 # why\na: '#'", "# top\na: '#'\nb: 1 # why", "# top\nb: 1 # how\na: '#'"),
        ("yaml", "a: | # why\n  # text", "# why\na: |\n  # text", "a: |\n  # text"),
        ("toml", "a.b.c = 1", "[a]\nb = {c = 1}", '"a.b".c = 1'),
        ("toml", "[[a]]\nb = 1\n[[a]]\nb = 2", "a = [{b = 1}, {b = 2}]", "a = [{b = 2}, {b = 1}]"),
        ("toml", "a = 1_000", "a = 0x3e8", "a = 1e3"),
        ("toml", "a = 'x\\y'", 'a = """\nx\\\\\\\n   y"""', "a = '''x\\y\n'''"),
        ("toml", "a = 2031-04-09T06:30:00Z", "a = 2031-04-08 23:00:00.0-07:30", "a = 2031-04-09T06:30:00"),
        ("toml", "a = 2031-04-09", "'a'=2031-04-09", 'a = "2031-04-09"'),
        ("toml", "a = 1\n[b]", "b = {}\na = 1", "a = 1"),
    ],
)
def test_a_rewrite_and_its_counterexample(suffix, seed, same, different):
    assert_intact(*files(suffix, seed, same))
    report = fidelity.score(*files(suffix, seed, different))
    assert report.changes
    assert not report.problems


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("gauges.json", "gauges.yaml"),
        ("kiln.toml", "kiln.yaml"),
        ("kiln.toml", "kiln.jsonc"),
        ("kiln.jsonc", "kiln.yaml"),
    ],
)
def test_one_format_for_another(first, second):
    assert_intact(FOLDER / first, FOLDER / second)


@pytest.mark.parametrize(
    "name", ["gauges.json", "ferries.jsonl", "gauges.yaml", "kiln.yaml", "bakery.yaml", "kiln.toml"]
)
def test_bare_text_shows_its_format(name):
    document = fidelity.parse((FOLDER / name).read_text(encoding="utf-8"))
    assert (document.domain, *document.formats.values()) == ("json", name.rpartition(".")[2])


def test_what_json_cannot_say_is_no_change_but_its_values_count():
    seed = {"a.yaml": "200: 1.0\nday: 2031-04-09"}
    assert_intact(seed, '{"200": 1, "day": "2031-04-09"}')
    assert only_change(seed, '{"200": 1, "day": "2031-04-10"}').path == "day"


def test_an_array_for_lines_or_documents():
    array = '[{"a": 1}, {"a": 2}]'
    assert_intact(array, '{"a": 1}\n{"a": 2}\n', "json")
    assert_intact(array, "a: 1\n---\na: 2\n", "json")
    assert not fidelity.score("- a: 1\n- a: 2\n", "a: 1\n---\na: 2\n", "json").intact


def test_comments_are_lost_in_json():
    assert summary(fidelity.score("a: 1 # why\n", '{"a": 1}', "yaml")) == [("comment", "deleted", "minor")]


def test_an_ambiguous_scalar_names_the_cause():
    assert "YAML 1.1" in only_change("a: no\n", "a: false\n", "yaml").note


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("oven:1.10", "oven:1.1", ("Service ovens > defaults > image", "corrupted", "critical")),
        ("  restart: always\n", "", ("Service ovens > defaults > restart", "deleted", "critical")),
        ("&rounds [rye, spelt]", "&rounds [rye]", ("Service till > rounds > item 2", "deleted", "critical")),
    ],
)
def test_a_change_under_an_anchor_is_reported_once(old, new, expected):
    assert summary(fidelity.score(BAKERY, edited(BAKERY, old, new))) == [expected]


def test_split_files():
    whole = {"all.json": '{"version": 2, "site": {"a": 1, "b": 2}, "rows": [1, 2, 3]}'}
    first = '{"version": 2, "site": {"a": 1}, "rows": [1, 2]}'
    assert_intact(whole, {"1.json": first, "2.yaml": "version: 2\nsite: {b: 2}\nrows: [3]"})
    assert only_change(whole, {"1.json": first, "2.yaml": "rows: [3]"}).path == "site > b"


def test_documents_in_files_of_their_own():
    assert_intact({"all.yaml": "a: 1\n---\na: 2"}, {"1.yaml": "a: 1", "2.yaml": "a: 2"})


def test_prose_in_a_folder_is_not_yaml():
    folder = {"a.json": "{}", "notes": "Note: hello\n\nsome prose\n"}
    assert fidelity.parse(folder, "json").formats["notes"] == "unknown"


def test_tolerance_applies_across_formats():
    assert_intact({"a.toml": "a = 1.0"}, {"a.json": '{"a": 1.004}'}, tolerance=0.01)


@pytest.mark.parametrize(
    ("suffix", "template"), [("json", '{{"a": {}, "a": {}}}'), ("yaml", "a: {}\na: {}"), ("toml", "a = {}\na = {}")]
)
def test_repeated_keys_are_kept_in_their_order(suffix, template):
    seed, swapped = files(suffix, template.format(1, 2), template.format(2, 1))
    assert codes(fidelity.parse(seed)) == ["repeated-key"]
    assert fidelity.score(seed, seed).intact
    assert fidelity.score(seed, swapped).changes


def test_the_key_on_of_a_workflow_is_a_string():
    assert_intact("on: push\n", '"on": push\n', "yaml")
    assert only_change("on: push\n", "true: push\n", "yaml").path == "on"
    assert not fidelity.score("lamp:\n  'on': 1\n", "lamp:\n  on: 1\n", "yaml").intact
