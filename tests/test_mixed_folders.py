"""A folder that mixes domains is scored file by file, each in its own, and totalled by weight."""

import pickle

import pytest
from support import FIXTURES, codes, edited, summary

import fidelity
from fidelity.cli import main

LEDGER = (
    "2024-03-02 Rent\n    Expenses:Rent  $1,200.00\n    Assets:Bank\n\n"
    "2024-03-05 Tea\n    Expenses:Food  $4.00\n    Assets:Cash\n"
)
DECK = "---\nmarp: true\n---\n\n# One\n\n---\n\n# Two\n"
FOLDER = {
    "app/__init__.py": "",
    "app/main.py": "def rent(months):\n    return 1200 * months\n",
    "books.ledger": LEDGER,
    "config.json": '{"port": 80, "hosts": ["a", "b"]}',
    "logo.png": b"\x89PNG\0\0\1",
    "notes.txt": "The rent is due on the second\nof each month.\n",
    "README.md": "# Rent\n\n* Run it.\n* Pay it.\n",
    "run.sh": "python -m app\n",
}


def changed(name, old, new):
    return FOLDER | {name: edited(FOLDER[name], old, new)}


def without(*names):
    return {name: content for name, content in FOLDER.items() if name not in names}


def test_each_file_is_read_in_its_own_domain():
    document = fidelity.parse(FOLDER)
    assert document.domain == "mixed"
    formats = ["python", "python", "ledger", "json", "unknown", "prose", "markdown", "unknown"]
    assert document.formats == dict(zip(FOLDER, formats, strict=True))
    assert fidelity.score(document, FOLDER).signature == "fidelity:1|domain:accounting+json+markdown+python+text"


def test_each_file_may_be_rewritten_as_its_domain_allows():
    first, second = LEDGER.split("\n\n")
    rewritten = without("config.json", "books.ledger") | {
        "app/main.py": "def rent(months): return (1_200 * months)\n",
        "housing.ledger": first.replace("1,200.00", "1200"),
        "food.ledger": second,
        "config.yaml": "hosts: [a, b]\nport: 80\n",
        "notes.txt": "The rent is due\non the second of each month.\n",
        "README.md": "Rent\n====\n\n- Run it.\n- Pay it.\n",
    }
    assert fidelity.score(FOLDER, rewritten).intact
    assert fidelity.score(rewritten, FOLDER).intact


@pytest.mark.parametrize(
    ("name", "old", "new", "path", "line"),
    [
        ("books.ledger", "$4", "$5", "books.ledger > 2024-03-05 Tea > Expenses:Food > amount", 6),
        ("config.json", "80", "81", "config.json > port", 1),
        ("README.md", "Pay", "Skip", "README.md > Rent > list > item 2 > word 1", 4),
        ("run.sh", "app", "ape", "run.sh > line", 1),
        ("logo.png", b"\1", b"\2", "logo.png > content", None),
    ],
)
def test_a_change_names_its_file(name, old, new, path, line):
    (change,) = fidelity.score(FOLDER, changed(name, old, new)).changes
    assert (change.path, change.seed.file, change.candidate.file, change.candidate.line) == (path, name, name, line)


def test_the_shares_are_those_of_the_files_by_weight():
    paths = [
        FIXTURES / "text" / "story.txt",
        min(FIXTURES.glob("accounting/*.ledger")),
        min(FIXTURES.glob("json/*.json")),
    ]
    seed = {path.name: path.read_text("utf-8") for path in paths}
    candidate = {name: text[: len(text) // 2].replace("1", "7") + " and more" for name, text in seed.items()}
    alone = [fidelity.score({name: seed[name]}, {name: candidate[name]}) for name in seed]
    whole = fidelity.score(seed, candidate)
    assert whole.weight == pytest.approx(sum(each.weight for each in alone))
    for share in ("retention", "deletion", "corruption", "addition"):
        total = sum(getattr(each, share) * each.weight for each in alone)
        assert 0 < getattr(whole, share) == pytest.approx(total / whole.weight)


@pytest.mark.parametrize("name", FOLDER)
def test_a_lost_file_is_one_deletion_and_a_new_one_one_addition(name):
    assert [each[:2] for each in summary(fidelity.score(FOLDER, without(name)))] == [(name, "deleted")]
    report = fidelity.score(without(name), FOLDER)
    assert ([each[:2] for each in summary(report)], report.retention) == ([(name, "added")], 1)


@pytest.mark.parametrize(
    ("name", "new_name"), [("config.json", "settings.json"), ("config.json", "etc/config.json"), ("run.sh", "go.sh")]
)
def test_a_renamed_file_is_a_small_change(name, new_name):
    report = fidelity.score(FOLDER, without(name) | {new_name: FOLDER[name]})
    assert [each[:2] for each in summary(report)] == [(name, "corrupted")]
    assert report.score > 0.95


def test_a_folder_around_all_the_files_is_no_change():
    seed = without("app/__init__.py", "app/main.py") | {"talk/README.md": DECK}
    assert fidelity.score(seed, {f"out/{name}": text for name, text in seed.items()}).intact


def test_a_file_that_left_the_folder_of_the_others_has_moved():
    seed = {"app/config.json": '{"port": 80}', "app/rates.csv": "item,rate\nrent,1200\n"}
    report = fidelity.score(seed, {"app/config.yaml": "port: 80", "rates.csv": seed["app/rates.csv"]})
    assert [each[:2] for each in summary(report)] == [("app/rates.csv", "corrupted")]


@pytest.mark.parametrize("other", ["README.md", "config.json"])
def test_a_ledger_in_a_text_file_is_not_taken_for_prose(other):
    first, second = LEDGER.split("\n\n")
    seed = {"books.ledger": LEDGER, other: FOLDER[other]}
    split = {"1.ledger": first, "2.txt": second, other: FOLDER[other]}
    assert fidelity.score(seed, split).intact
    assert not fidelity.score(split, split | {"2.txt": edited(second, "Food  $", "Food $")}).intact


def test_a_new_file_of_a_new_domain_needs_no_parser():
    report = fidelity.score(FOLDER, FOLDER | {"tune.mid": "junk"})
    assert (summary(report), report.problems) == ([("tune.mid", "added", "major")], ())


def test_bare_text_stands_for_the_file_beside_a_readme():
    report = fidelity.score({name: FOLDER[name] for name in ("app/main.py", "README.md")}, FOLDER["app/main.py"])
    assert summary(report) == [("README.md", "deleted", "major")]


def test_a_file_keeps_the_domain_that_it_has_in_the_seed():
    report = fidelity.score(FOLDER | {"deck.md": DECK}, FOLDER | {"deck.md": DECK.partition("---\n\n")[2]})
    assert [(change.kind, change.seed.line) for change in report.changes] == [("deleted", 1)]


def test_a_problem_is_new_or_old_in_its_own_file():
    broken = changed("config.json", "]", "")
    report = fidelity.score(broken, broken | {"app/main.py": "def rent(months)\n    return 1200 * months\n"})
    assert {problem.span.file for problem in report.problems} == {"app/main.py"}


@pytest.mark.parametrize("candidate", ["", {}, dict.fromkeys(FOLDER, "")])
def test_an_empty_candidate_is_all_deletion(candidate):
    assert fidelity.score(FOLDER, candidate).deletion == 1


@pytest.mark.parametrize("candidate", ["I cannot help with that.", b"\0\xff\0", {"a.xlsx": b"PK\3\4\0"}])
def test_garbage_scores_low(candidate):
    assert fidelity.score(FOLDER, candidate).score < 0.1


def test_one_file_past_a_limit_refuses_the_candidate():
    report = fidelity.score(FOLDER, FOLDER | {"config.json": "[" * 10_000})
    assert (report.score, codes(report)) == (0, ["limit"])


def test_a_readme_is_read_as_markdown_but_does_not_name_the_folder():
    seed = {name: FOLDER[name] for name in ("books.ledger", "README.md")}
    candidate = {"books.ledger": edited(LEDGER, "$4", "$5"), "README.md": FOLDER["README.md"].replace("*", "-")}
    report = fidelity.score(seed, candidate)
    assert (report.domain, report.signature) == ("accounting", "fidelity:1|domain:accounting+markdown")
    assert summary(report) == [("2024-03-05 Tea > Expenses:Food > amount", "corrupted", "critical")]


def test_a_named_domain_reads_only_its_own_files():
    assert set(fidelity.parse(FOLDER, "json").formats.values()) == {"json", "unknown"}


def test_the_ways_to_give_a_folder_agree(tmp_path, capsys):
    candidate = changed("config.json", "80", "81")
    report, document = fidelity.score(FOLDER, candidate), fidelity.parse(FOLDER)
    assert fidelity.score(FOLDER, candidate, "mixed") == report
    assert fidelity.score(pickle.loads(pickle.dumps(document)), fidelity.parse(candidate)) == report
    assert fidelity.score(document, candidate, options={"tolerance": 1}).intact
    for side, files in (("old", FOLDER), ("new", candidate)):
        for name, content in files.items():
            (tmp_path / side / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / side / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    assert main(["score", str(tmp_path / "old"), str(tmp_path / "new")]) == 1
    assert "config.json > port" in capsys.readouterr().out
