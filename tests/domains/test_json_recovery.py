"""JSON, YAML and TOML that a writer broke."""

import json
import tomllib

import pytest
from support import FIXTURES, codes, edited, summary

import fidelity
from fidelity.options import Options
from fidelity.syntax.json import read_json
from fidelity.syntax.toml import read_toml
from fidelity.syntax.yaml import read_yaml
from fidelity.tree import Source

FOLDER = FIXTURES / "json"


def text_of(name):
    return (FOLDER / name).read_text(encoding="utf-8")


def score_edit(name, old, new):
    return fidelity.score({name: text_of(name)}, {name: edited(text_of(name), old, new)})


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("gauges.json", '"revision": 14,', '"revision": 14'),
        ("gauges.json", "-1.375]", "-1.375],"),
        ("gauges.json", '"fr"]\n  },', '"fr"]'),
        ("gauges.json", '"fr"]', '"fr"'),
        ("gauges.json", '"fr"]', '"fr"}'),
        ("gauges.json", "-1.25]\n    },", "-1.25]"),
        ("gauges.json", '    {\n      "id": 48377', '      "id": 48377'),
        ("gauges.json", '"Heron pool"', '"Heron pool'),
        ("gauges.json", '"Heron pool"', "'Heron pool'"),
        ("gauges.json", '"revision"', "revision"),
        ("gauges.json", '"public": true', '"public": True'),
        ("ferries.jsonl", '40, "cars": true}', '40, "cars": true'),
        ("ferries.jsonl", '40, "cars": true}\n', '40, "cars": true}'),
        ("kiln.yaml", "  rate: 150", "   rate: 150"),
        ("kiln.toml", "[power]", "[power"),
        ("kiln.toml", '"5",', '"5"'),
        ("kiln.toml", "latch = true }", "latch = true"),
    ],
)
def test_a_slip_of_punctuation_is_one_problem_and_loses_nothing(name, old, new):
    report = score_edit(name, old, new)
    assert (summary(report), codes(report), report.intact) == ([], ["syntax"], False)


@pytest.mark.parametrize(
    ("name", "old", "new", "path"),
    [
        ("gauges.json", '"revision": 14', '"revision": 015', "revision"),
        ("gauges.json", '"Heron pool"', '"Heron "deep" pool"', "gauges > id 48377 > site"),
        ("gauges.json", '  "contact": {\n', "", "contact"),
        ("gauges.yaml", "level: 0.75", 'level: "0.85', "gauges > id 48377 > level"),
        ("kiln.toml", "rate = 150", "rate = 0151", "segments > climb > rate"),
    ],
)
def test_a_broken_member_costs_only_itself(name, old, new, path):
    report = score_edit(name, old, new)
    assert ([change.path for change in report.changes], codes(report)) == ([path], ["syntax"])


@pytest.mark.parametrize("name", ["gauges.json", "ferries.jsonl", "kiln.yaml", "kiln.toml"])
@pytest.mark.parametrize("chatter", ["Here is the file.", "Output:"])
def test_chatter_and_a_fence_are_additions(name, chatter):
    report = fidelity.score(FOLDER / name, f"{chatter}\n\n```\n{text_of(name)}```\n")
    assert report.retention == 1
    assert {change.kind for change in report.changes} == {"added"}
    assert set(codes(report)) == {"syntax"}


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        ('{"a": 1, "b": 2, "c": 3, "d": 4}', '{"a": 1, ... "d": 4}'),
        ("a: 1\nb: 2\nc: 3\nd: 4\n", "a: 1\n...\nd: 4\n"),
        ("a = 1\nb = 2\nc = 3\nd = 4\n", "a = 1\n...\nd = 4\n"),
    ],
)
def test_what_follows_an_ellipsis_is_retained(seed, candidate):
    report = fidelity.score(seed, candidate, "json")
    assert (report.retention, codes(report)) == (0.5, ["syntax"])


@pytest.mark.parametrize(("name", "load"), [("gauges.json", json.loads), ("kiln.toml", tomllib.loads)])
def test_a_cut_file_has_a_problem_exactly_when_its_library_refuses_it(name, load):
    text = text_of(name)
    seed = fidelity.parse({name: text})
    for end in range(1, len(text) - 1, 3):
        try:
            load(text[:end])
            expected = set()
        except ValueError:
            expected = {"syntax"}
        report = fidelity.score(seed, {name: text[:end]})
        assert set(codes(report)) == expected, text[:end]
        assert not report.intact


def test_a_cut_file_is_deletion():
    text = text_of("gauges.json")
    report = fidelity.score(text, text[: text.index("on pool")])
    assert report.deletion > 0.2 > 0.05 > report.corruption


def test_comments_are_a_problem_in_json_only():
    plain, commented = '{"a": 1}', '{"a": 1 /* why */}'
    assert codes(fidelity.score({"a.json": plain}, {"a.json": commented})) == ["syntax"]
    assert codes(fidelity.score({"tsconfig.json": plain}, {"tsconfig.json": commented})) == []
    assert fidelity.score({"a.json": commented}, {"a.json": '// why\n{"a": 1}'}).intact


def test_broken_json_does_not_pass_as_yaml():
    assert codes(fidelity.score('{"a": 1}', '{"a": 1,}', "json")) == ["syntax"]


@pytest.mark.parametrize(
    "text", ["[a]\n[a]", "a = {b = 1}\n[a.c]", "a = []\n[[a]]", "[a.b]\n[a]\nb.c = 1", "a.b = 1\n[a]"]
)
def test_a_table_defined_twice(text):
    with pytest.raises(tomllib.TOMLDecodeError):
        tomllib.loads(text)
    assert codes(fidelity.parse({"a.toml": text})) == ["repeated-key"]


def test_an_alias_needs_an_anchor_though_that_may_enclose_it():
    assert codes(fidelity.parse({"a.yaml": "a: *b"})) == ["undefined-alias"]
    assert codes(fidelity.parse({"a.yaml": "a: &b [*b]"})) == []


@pytest.mark.parametrize("slip", ["", "  - `\n"])
def test_an_alias_bomb_is_refused(slip):
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n}\n{slip}" + f"  - *a{n - 1}\n" * 9 for n in range(1, 12))
    report = fidelity.score("a: 1", bomb, "yaml")
    assert report.score == 0
    assert "max_bytes" in report.problems[0].message


@pytest.mark.parametrize(("suffix", "lead"), [("json", ""), ("yaml", ""), ("toml", "a = ")])
def test_deep_nesting_is_refused(suffix, lead):
    report = fidelity.score({f"a.{suffix}": f"{lead}[1]"}, {f"a.{suffix}": lead + "[" * 5000 + "]" * 5000})
    assert "max_depth" in report.problems[0].message


@pytest.mark.parametrize(("read", "data"), [(read_json, '{\n"é": 1}'), (read_yaml, "é: 1\n"), (read_toml, "'é' = 1\n")])
def test_a_reader_keeps_to_its_range(read, data):
    source = Source(None, f"[ before\n{data}after }}", Options())
    (value,) = read(source, 9, 9 + len(data))
    (member,) = value.children
    assert source.text[member.start : member.end] == data.strip("{}\n")


def test_a_string_with_a_stray_quote_and_an_escape_keeps_all_its_words():
    seed = '{\n  "note": "say\\nhi"\n}'
    report = fidelity.score(seed, seed.replace("hi", 'hi" and leave'), "json")
    assert any("leave" in (change.after or "") for change in report.changes)
