"""Each row of the table of weights in docs/metric.md, in every core domain that has records."""

# ruff: noqa: E501
import json
import random

import pytest
import toy
from support import only_change

import fidelity

N = 40


def payment(number):
    rng = random.Random(number)
    date = f"{1950 + number}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
    return date, f"Payee{chr(65 + number % 26)}{chr(97 + number // 26)}", 1000 + 37 * number


# For each domain: a file name, how a record is written, and how the records are joined.
WRITERS = {
    "accounting": ("a.ledger", lambda d, p, n: f"{d} {p}\n    Expenses:{p}  {n} {p.upper()}\n    Assets:{p}\n", "\n".join),
    "crystal": ("a.cif", lambda d, p, n: f"{p} {d} {n}", lambda rows: "\n".join(["data_a", "loop_", "_p_id", "_p_date", "_p_sum", *rows])),
    "json": ("a.json", lambda d, p, n: json.dumps({"date": d, "to": p, "sum": n}), lambda rows: f"[{','.join(rows)}]"),
    "markdown": ("a.md", lambda d, p, n: f"{d} {p} {n}", "\n\n".join),
    "python": ("a.py", lambda d, p, n: f"{p.lower()} = {p}({n}, {d!r})", "\n".join),
    "spreadsheet": ("a.csv", lambda d, p, n: f"{d},{p},{n}", lambda rows: "\n".join(["date,to,sum", *rows])),
    "text": ("a.txt", lambda d, p, n: f"{d} {p} {n}", "\n\n".join),
    "xml": ("a.xml", lambda d, p, n: f'<pay date="{d}" to="{p}">{n}</pay>', lambda rows: "\n".join(["<all>", *rows, "</all>"])),
}  # fmt: skip
RECORDS = [payment(number) for number in range(N)]

every_domain = pytest.mark.parametrize("domain", WRITERS)
ordered_domains = pytest.mark.parametrize("domain", sorted(set(WRITERS) - {"accounting", "crystal"}))


def score(domain, records):
    name, write, join = WRITERS[domain]
    seed, candidate = ({name: join([write(*record) for record in side])} for side in (RECORDS, records))
    return fidelity.score(seed, candidate, domain)


def about(share):
    """A header row is part of the weight, too."""
    return pytest.approx(share, rel=0.05)


@every_domain
@pytest.mark.parametrize("removed", [1, 10, 30])
def test_records_removed(domain, removed):
    gone = random.Random(removed).sample(RECORDS, removed)
    report = score(domain, [record for record in RECORDS if record not in gone])
    assert (report.deletion, report.corruption, report.addition) == (about(removed / N), 0, 0)


def test_essential_values_are_at_least_half_of_their_record():
    words = " ".join(f"note{number}=x" for number in range(9))
    report = toy.score([f"a: !sum=5 {words}"], [f"a: !sum=6 {words}"])
    assert (report.corruption, report.weight) == (0.5, 20)
    assert report.changes[0].severity == "critical"


def test_essential_values_of_a_wordy_transaction():
    payee = "A payee whose name runs on for a good many more words than it needs"
    seed = f"2024-03-02 {payee}\n    Expenses:Rent  $1200\n    Assets:Bank  $-1200\n"
    candidate = f"2021-07-09 {payee}\n    Expenses:Food  35 EUR\n    Assets:Cash  -35 EUR\n"
    assert fidelity.score(seed, candidate, "accounting").corruption >= 0.5


@every_domain
def test_record_replaced_in_its_place(domain):
    report = score(domain, [*RECORDS[:7], payment(N + 1), *RECORDS[8:]])
    assert (report.deletion, report.addition) == (0, 0)
    assert 0.4 / N < report.corruption <= 1 / N + 1e-9
    assert {change.kind for change in report.changes} == {"corrupted"}


@pytest.mark.parametrize(
    ("replacement", "shares"),
    [("x y", (0, 0.2, 0)), ("x", (0.1, 0.1, 0)), ("x y z", (0, 0.2, 0.1)), ("", (0.2, 0, 0))],
)
def test_words_replaced(replacement, shares):
    report = fidelity.score("a b c d e f g h i j", f"a b c {replacement} f g h i j", "text")
    assert (report.deletion, report.corruption, report.addition) == pytest.approx(shares)


@every_domain
@pytest.mark.parametrize("doubled", [RECORDS * 2, sorted(RECORDS * 2)], ids=["appended", "interleaved"])
def test_every_record_twice(domain, doubled):
    report = score(domain, doubled)
    assert (report.retention, report.addition, report.score) == (1, about(1), about(0.5))


@ordered_domains
def test_record_moved(domain):
    report = score(domain, [*RECORDS[:5], *RECORDS[6:30], RECORDS[5], *RECORDS[30:]])
    assert [change.kind for change in report.changes] == ["moved"]
    assert (report.deletion, report.corruption, report.addition) == (0, about(0.5 / N), 0)


@every_domain
@pytest.mark.parametrize("nothing", ["", b"", " \n\n", {}])
def test_empty_candidate(domain, nothing):
    name, write, join = WRITERS[domain]
    report = fidelity.score({name: join([write(*record) for record in RECORDS])}, nothing, domain)
    assert (report.deletion, report.retention, report.corruption, report.score) == (1, 0, 0, 0)


@every_domain
@pytest.mark.parametrize("seed", range(3))
def test_each_further_edit_lowers_the_score(domain, seed):
    rng = random.Random(seed)
    slots = [[record] for record in RECORDS]
    scores = [1.0]
    for index in rng.sample(range(1, N, 3), 12):
        date, payee, amount = RECORDS[index]
        slots[index] = rng.choice([[], [(date, payee, amount + 1)], [RECORDS[index], payment(N + index)]])
        scores.append(score(domain, [record for slot in slots for record in slot]).score)
        assert scores[-1] < scores[-2]


def test_a_remark_weighs_a_quarter():
    report = toy.score(["a: x=1 #note=hello"], ["a: x=1"])
    assert (report.weight, report.changes[0].weight, report.changes[0].severity) == (2.25, 0.25, "minor")


@pytest.mark.parametrize(
    ("seed", "candidate", "severity", "weight"),
    [
        ("It's a fine day.", "It’s a fine day.", "minor", 0.25),
        ("Pages 3-4 are torn.", "Pages 3–4 are torn.", "minor", 0.25),
        ("Walk 10 km north.", "Walk 10\u00a0km north.", "minor", 0.5),
        ("It is a fine day.", "It is a Fine day.", "major", 1),
        ("It is a fine day.", "It is a fine day!", "major", 1),
        ("It opened in 1887, they say.", "It opened in 1887; they say.", "major", 1),
        ("It cost 5% more.", "It cost 6% more.", "critical", 1),
        ("It cost $5 more.", "It cost €5 more.", "critical", 1),
        ("It fell to -5 overnight.", "It fell to 5 overnight.", "critical", 1),
        ("It cost 5 million then.", "It cost 5 billion then.", "critical", 1),
        ("水車の音が好きです。", "水車の色が好きです。", "major", 1),
    ],
)
def test_prose(seed, candidate, severity, weight):
    change = only_change(seed, candidate, "text")
    assert (change.kind, change.severity, change.weight) == ("corrupted", severity, weight)
