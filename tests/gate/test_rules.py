"""What a rule permits, and above all what it does not."""

import datetime
import json
import pickle
import random
from decimal import Decimal

import pytest
from support import FIXTURES, edited

import fidelity


def kinds(seed, candidate, domain="text", **settings):
    return [violation.kind for violation in fidelity.check(seed, candidate, domain, **settings).violations]


def change(before, after, **more):
    return {"before": before, "after": after, **more}


def ledger(days):
    return "".join(f"2024-03-{day:02} Shop {day}\n  Food  ${day}.50\n  Cash\n\n" for day in days)


def test_with_no_rules_only_an_intact_copy_passes():
    assert kinds("Some words.", "Some\nwords.") == []
    assert kinds("Some words.", "Some “words”.") == ["change"]
    assert kinds("[1, 2]", "[1, 2", "json") == ["problem"]


@pytest.mark.parametrize(
    ("domain", "seed", "candidate", "rule"),
    [
        ("text", "It cost $1,200.00, in all.", "It cost $1,350.00, in all.", change("1200", "1350")),
        ("text", "It cost $1,200.00, in all.", "It cost $1350, in all.", change("$1,200", "$1,350.0")),
        ("text", "It cost 1.200,50 €.", "It cost 1.350,50 €.", change(1200.5, Decimal("1350.50"))),
        ("text", "Up (12%) to $4.2bn.", "Up (12%) to $4.5bn.", change(4.2, 4.5)),
        ("text", "A loss of -$1,200.", "A loss of -$1,350.", change(-1200, -1350)),
        ("text", "收入为1200万元。", "收入为1350万元。", change(1200, 1350)),
        ("text", "Ask René today.", "Ask Zoë today.", change("Rene\u0301", "Zoë")),
        ("csv", 'a,b\nx,"$1,200.00"\n', 'a,b\nx,"$1,350.00"\n', change(1200, 1350)),
        ("csv", "a;b\nx;1.200\ny;2,50\n", "a;b\nx;1.350\ny;2,50\n", change(1200, 1350)),
        ("csv", "a,b\nx,1200\n", "a,b\nx,1350\n", change("$1,200.00", "$1,350.00")),
        ("csv", "a,b\nx,12%\n", "a,b\nx,13%\n", change(12, 13)),
        ("csv", "a,b\nx,12%\n", "a,b\nx,13%\n", change(0.12, "13%")),
        ("csv", "a,b\nx,3/14/2024\n", "a,b\nx,3/16/2024\n", change(datetime.date(2024, 3, 14), "16 March 2024")),
        ("csv", "a,b,c\nx,2,3\n", "a,b,c\nx,2,3\ny,1,5\n", {"kind": "added", "after": "y, 1, 5"}),
        ("json", '{"a": "old"}', '{"a": "new"}', change("old", "new")),
        ("json", '{"a": "old"}', '{"a": "new"}', change('"old"', '"new"')),
        ("json", '{"a": "old"}', '{"a": ""}', change("old", "")),
        ("json", '{"a": true}', '{"a": false}', change(True, False, path="a")),
        ("json", '{"a": 1, "b": 2}', '{"a": 1}', change(2, None)),
        ("json", '{"a": "costs $1,200.00"}', '{"a": "costs $1,350.00"}', change(1200, 1350)),
        ("json", '{"a": 1200}', '{"a": "1350"}', change("1200", '"1350"')),
        ("python", "x = 0x10\n", "x = 1_000\n", change(16, 1000)),
        ("markdown", "One.\n", "One.\n\nA **new** one.\n", {"after": "A new one."}),
        ("markdown", "One.\n", "One.\n\nSee [this](a.md).\n", {"after": "See [this](a.md)."}),
    ],
)
def test_values_match_by_meaning(domain, seed, candidate, rule):
    assert kinds(seed, candidate, domain, expect=[rule]) == []


@pytest.mark.parametrize(
    ("domain", "seed", "candidate", "rule"),
    [
        ("text", "It cost $1,200 in all.", "It cost €1,350 in all.", change(1200, 1350)),
        ("text", "It cost 1200 in all.", "It cost 1350% in all.", change(1200, 1350)),
        ("text", "It cost 11200 in all.", "It cost 11350 in all.", change(1200, 1350)),
        ("text", "It cost 0.1200 in all.", "It cost 0.1350 in all.", change(1200, 1350)),
        ("text", "It cost 1200 in all.", "It cost -1350 in all.", change(1200, 1350)),
        ("text", "Es kostet 1.200 Euro.", "Es kostet 1.35 Euro.", change("1.200", "1.350")),
        ("text", "Ask for agent 007.", "Ask for agent 008.", change(7, 8)),
        ("text", "Ask the board.", "Ask the Staff.", change("board", "staff")),
        ("csv", 'a,b\nx,"$1,200"\n', 'a,b\nx,"€1,350"\n', change(1200, 1350)),
        ("csv", "a;b\nx;1200\ny;2,50\n", "a;b\nx;1,350\ny;2,50\n", change(1200, 1350)),
        ("json", '{"a": 1200}', '{"a": "1350"}', change(1200, 1350)),
        ("json", '{"a": "1200"}', '{"a": 1350}', change(1200, 1350)),
        ("json", '{"a": true}', '{"a": "false"}', change(True, False)),
        ("json", '{"a": 1200}', '{"b": 1350}', change(1200, 1350)),
        ("json", '{"v": "1.9"}', '{"v": "1.1"}', change("1.9", "1.10")),
        ("json", "[1]", "[9007199254740992]", change(1, 9007199254740993)),
        ("markdown", "One.\n", "One.\n\nSee [this](evil.md).\n", {"after": "See [this](a.md)."}),
        ("markdown", "```\nif a:\n    b(1)\n```\n", "```\nif a:\nc(1)\n```\n", change("b", "c")),
        ("accounting", ledger([1, 2]), ledger([1]), {"before": "Shop 2"}),
    ],
)
def test_a_near_miss_is_not_permitted(domain, seed, candidate, rule):
    assert "change" in kinds(seed, candidate, domain, allow=[rule])


@pytest.mark.parametrize(
    ("seed", "candidate", "rules"),
    [
        ("Sizes are 10 20 and 30.", "Sizes are 11 21 and 30.", [change(10, 11), change(20, 21)]),
        ("Sizes are 10-20 or more.", "Sizes are 11-21 or more.", [change(10, 11), change(20, 21)]),
        ("Sizes are 10 20 and 30.", "Sizes are 11 21 and 30.", [{"before": 10}, {"after": 21}]),
        ("The years 2023 2024 were good.", "The years 2024 2025 were good.", [change(2023, 2024), change(2024, 2025)]),
        (
            "By Jane Doe CEO today.",
            "By John Vice Chair today.",
            [change("Jane Doe", "John"), change("CEO", "Vice Chair")],
        ),
        (
            "A big red box is here.",
            "A small box is here.",
            [change("big", "small"), {"kind": "deleted", "before": "red"}],
        ),
        (
            "Buy figs, pears and 2 eggs.",
            "Buy figs, plums, pears and 3 eggs.",
            [change("figs", "figs, plums"), change(2, 3)],
        ),
        ("Very good, at 5 stars.", "good, at 4 stars.", [change("Very", ""), change(5, 4)]),
        (
            "We sold 5 and bought 5 cows.",
            "We sold 6 and bought 6 cows.",
            [change("sold 5", "sold 6"), change("5 cows", "6 cows")],
        ),
        ("From 1 to 2 by 3 in all.", "From 4 to 5 by 6 in all.", [change("From 1 to 2", "From 4 to 5"), change(3, 6)]),
    ],
)
@pytest.mark.parametrize("wrapping", ["{}", "| a |\n|---|\n| {} |\n", "```\n{}\n```\n"], ids=["prose", "cell", "code"])
def test_a_rule_for_one_word_does_not_permit_the_one_beside_it(seed, candidate, rules, wrapping):
    seed, candidate = wrapping.format(seed), wrapping.format(candidate)
    assert kinds(seed, candidate, "markdown", expect=rules) == []
    for rule in rules:
        assert "change" in kinds(seed, candidate, "markdown", expect=[rule])


def test_only_the_part_at_fault_is_named():
    verdict = fidelity.check("Sizes are 10 20 and 30.", "Sizes are 11 21 and 30.", "text", allow=[change(10, 11)])
    (violation,) = verdict.violations
    assert violation.change is verdict.report.changes[0]
    assert "“20” was changed to “21”" in violation.message


def test_random_edits_pass_with_all_their_rules_and_with_no_fewer():
    for number in range(300):
        chance = random.Random(number)
        words = [chance.choice(["the", "of", "sum", f"w{index}", f"{index}00"]) for index in range(1, 25)]
        new, rules = list(words), []
        for index in chance.sample(range(24), 4):
            words[index] = f"{index}1"
            new[index] = chance.choice([f"{index}2", "", f"{index}3 more"])
            rules.append(change(words[index], new[index]))
        seed, candidate = " ".join(words), " ".join(new)
        assert kinds(seed, candidate, expect=rules) == [], (seed, candidate)
        assert "change" in kinds(seed, candidate, expect=rules[1:]), (seed, candidate)


def test_many_edits_in_one_text():
    seed = "```\n" + "".join(f"row{number} 10\n" for number in range(2000)) + "```\n"
    candidate = seed.replace(" 10\n", " 11\n")
    assert kinds(seed, candidate, "markdown", expect=[change(10, 11, count=2000)]) == []
    assert kinds(seed, edited(candidate, "row7 11", "row7 12"), "markdown", allow=[change(10, 11)]) == ["change"]


@pytest.mark.parametrize(
    ("seed", "candidate", "rule"),
    [
        ("Pay 5 now and 5 later.", "Pay 6 now and 6 later.", change(5, 6)),
        ("Pay 5 5 now.", "Pay 6 6 now.", change(5, 6)),
        ("It is so.", "It is so. Thank you. Thank you.", {"kind": "added", "after": "Thank you."}),
        ("One.\n", "One.\n\nTwo.\n\nTwo.\n", {"kind": "added", "after": "Two."}),
        ("One.\n", "One.\n\nTwo.\n\nThree.\n", {"kind": "added"}),
    ],
)
def test_an_edit_that_was_made_twice_fails(seed, candidate, rule):
    assert kinds(seed, candidate, expect=[rule]) == ["surplus", "surplus"]
    assert kinds(seed, candidate, expect=[rule | {"count": 2}]) == []
    assert kinds(seed, candidate, expect=[rule | {"count": 3}]) == ["missing"]
    assert kinds(seed, candidate, allow=[rule]) == []
    assert kinds(seed, candidate, allow=[rule | {"count": 1}]) == ["change"]


def test_a_count_of_none_forbids_what_is_otherwise_allowed():
    rules = {"allow": [{"path": "*"}], "expect": [{"severity": "critical", "count": 0}]}
    assert kinds("Pay 5 now.", "Pay 5 soon.", **rules) == []
    assert kinds("Pay 5 now.", "Pay 6 now.", **rules) == ["surplus"]


def test_an_expected_edit_does_not_use_up_an_allowance():
    rules = {"allow": [{"kind": "corrupted", "count": 1}], "expect": [change(1, 7)]}
    assert kinds('{"a": 1, "b": 2, "c": 3}', '{"a": 7, "b": 8, "c": 3}', "json", **rules) == []
    assert kinds('{"a": 1, "b": 2, "c": 3}', '{"a": 7, "b": 8, "c": 9}', "json", **rules) == ["change"]


def test_a_rule_for_one_of_a_run_does_not_permit_the_others():
    seed, candidate = ledger(range(1, 9)), ledger([1, 2, 8])
    (run,) = fidelity.score(seed, candidate, "accounting").changes
    verdict = fidelity.check(seed, candidate, "accounting", allow=[{"path": "2024-03-03*"}])
    (violation,) = verdict.violations
    assert violation.message.startswith("2024-03-04 Shop 4 … 2024-03-07 Shop 7 (line 13 of the original)")
    assert kinds(seed, candidate, "accounting", expect=[{"path": "2024-03-0? Shop *", "count": 5}]) == []
    assert kinds(seed, candidate, "accounting", expect=[{"path": run.path}]) == []


def test_a_section_is_one_thing():
    seed = "# A\n\nFirst.\n\n# B\n\nSecond.\n\n## C\n\nThird.\n\n# D\n\nFourth.\n\n# E\n\nFifth.\n"
    without_b, without_b_and_d = (seed[: seed.index("# B")] + seed[seed.index(end) :] for end in ("# D", "# E"))
    assert kinds(seed, without_b, "markdown", expect=[{"kind": "deleted"}]) == []
    assert kinds(seed, without_b, "markdown", expect=[{"path": "B"}]) == []
    assert "change" in kinds(seed, without_b, "markdown", allow=[{"path": "B > C"}])
    assert kinds(seed, without_b_and_d, "markdown", expect=[{"path": "B*"}]) == ["change"]


@pytest.mark.parametrize(
    ("path", "fits"),
    [
        ("Notes > paragraph > word 2", True),
        ("Notes > paragraph", True),
        ("Notes > *", True),
        ("a.md > Notes > *", True),
        ("Notes", False),
        ("notes > *", False),
        ("b.md > *", False),
        ("*a.md*", False),
        ("[N]otes > *", False),
    ],
)
def test_paths(path, fits):
    seed, candidate = {"a.md": "# Notes\n\nOne two three.\n"}, {"a.md": "# Notes\n\nOne too three.\n"}
    assert fidelity.check(seed, candidate, allow=[{"path": path}]).passed is fits


def test_in_a_folder_a_path_may_leave_out_the_file():
    seed = {"a.json": '{"port": 1, "l": [1, 2, 3]}', "b.md": "Words."}
    candidate = seed | {"a.json": '{"port": 2, "l": [1]}'}
    for file in ("", "a.json > ", "*.json > "):
        rules = [{"path": f"{file}port"}, {"path": f"{file}l > item ?", "count": 2}]
        assert kinds(seed, candidate, None, expect=rules) == []


def test_problems_are_permitted_by_their_code_alone():
    seed = "2024-03-02 Rent\n  Rent  $5\n  Bank  $-5\n"
    candidate = edited(seed, "$5", "$6")
    assert kinds(seed, candidate, "accounting", allow=[{"path": "*"}]) == ["problem"]
    assert kinds(seed, candidate, "accounting", allow=[{"code": "unbalanced-transaction"}]) == ["change"]
    assert (
        kinds(seed, candidate, "accounting", allow=[{"path": "*"}], expect=[{"code": "unbalanced-transaction"}]) == []
    )
    assert kinds(seed, seed, "accounting", expect=[{"code": "unbalanced-transaction"}]) == ["missing"]


@pytest.mark.parametrize("domain", sorted(folder.name for folder in FIXTURES.iterdir() if any(folder.glob("*.tree"))))
def test_a_change_copied_from_the_report_is_a_rule_for_itself(domain):
    path = max(
        (each for each in (FIXTURES / domain).iterdir() if each.is_file() and each.suffix != ".tree"), key=is_text
    )
    lines = path.read_bytes().splitlines(keepends=True)
    del lines[len(lines) // 2 : len(lines) // 2 + 3]
    candidate = {path.name: b"".join(lines).replace(b"1", b"7", 3).replace(b"the", b"a", 2)}
    report = fidelity.score(path, candidate, domain)
    rules = [
        {key: getattr(each, key) for key in ("kind", "path", "severity", "before", "after")} for each in report.changes
    ]
    assert rules
    assert kinds(path, candidate, domain, allow=[*rules, {"code": "*"}]) == []
    assert "change" in kinds(path, candidate, domain, allow=[*rules[1:], {"code": "*"}])


def is_text(path):
    return b"\0" not in path.read_bytes(), path.name


def test_a_verdict_is_plain_data():
    verdict = fidelity.check("[1, 2]", "[1, 3", "json", expect=[change(Decimal("2.0"), 4, kind={"corrupted"})])
    assert pickle.loads(pickle.dumps(verdict)) == verdict
    data = json.loads(json.dumps(verdict.to_dict()))
    assert [(each["kind"], each["change"], each["problem"]) for each in data["violations"]] == [
        ("missing", None, None),
        ("change", 0, None),
        ("problem", None, 0),
    ]
    assert data["violations"][0]["rule"] == {"before": "2.0", "after": "4", "kind": ["corrupted"]}
