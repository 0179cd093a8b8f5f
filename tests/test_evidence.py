"""The benchmark behind docs/evidence.md does the damage that it claims, and gets its statistics right."""

import csv
import io
import json
import sys

import pytest
from support import ROOT

sys.path.append(str(ROOT / "tests" / "benchmarks"))

from evidence import figures, pairs, seeds

ROWS = [{"id": f"r{number}", "note": "two\nlines, quoted", "a": f"{number}.5"} for number in range(20)]


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def from_csv(text):
    return [row | {"a": float(row["a"])} for row in csv.DictReader(io.StringIO(text))]


def from_json(text):
    return json.loads(text if text.rstrip().endswith("]") else text + "]")


@pytest.mark.parametrize(
    ("domain", "file", "text", "read"),
    [
        ("spreadsheet", "a.csv", as_csv(ROWS), from_csv),
        ("json", "a.json", json.dumps(from_csv(as_csv(ROWS)), indent=1), from_json),
    ],
    ids=["csv", "json"],
)
def test_an_independent_reader_finds_the_damage_that_is_claimed(tmp_path, domain, file, text, read):
    (tmp_path / domain / "sample").mkdir(parents=True)
    (tmp_path / domain / "sample" / file).write_text(text)
    [seed] = seeds.in_corpus(tmp_path)
    made = pairs.pairs(seed, draw=0)
    assert {pair.kind for pair in made} >= {*pairs.DAMAGE, "resaved", "respelled"}
    assert [pair.after for pair in made] == [pair.after for pair in pairs.pairs(seed, draw=0)]

    for pair in made:
        assert pair.before != pair.after
        if pair.kind in ("one token", "one line", "run of lines"):
            continue
        old, new = read(pair.before), read(pair.after)
        lost, gained = [each for each in old if each not in new], [each for each in new if each not in old]
        count = round(pair.share * len(ROWS)) if pair.share else int(pair.kind == "one value")
        expected = {"removed": (count, 0), "cut off": (count, 0), "added": (0, count)}.get(pair.kind, (count, count))
        assert (len(lost), len(gained)) == expected, pair.kind
        if pair.kind == "cut off":
            assert lost == old[-count:]
        if pair.kind == "one value":
            first, last = pair.lines
            record = "\n".join(pair.before.split("\n")[first - 1 : last])
            assert lost[0]["id"] in record and str(lost[0]["a"]) in record
            assert record.count("quoted") == 1


def test_rank_correlation():
    # With no ties it is 1 - 6 Σd² / (n (n² - 1)), and here Σd² is 4.
    assert figures.spearman([1, 2, 3, 4, 5], [20, 10, 400, 300, 5000]) == pytest.approx(1 - 24 / 120)
    # The ranks 1.5, 1.5, 3 and 4 against 1 to 4.
    assert figures.spearman([7, 7, 8, 9], [1, 2, 3, 4]) == pytest.approx(4.5 / (4.5 * 5) ** 0.5)
    assert figures.spearman([1, 1, 1], [1, 2, 3]) is None


def test_errors():
    shares = [0.2, 0.5]
    assert figures.mean_error([0.3, 0.2], shares) == pytest.approx(0.2)
    assert figures.lenient_error(shares, shares) == 0
    assert figures.lenient_error([2 / 18, 5 / 15], shares) == pytest.approx(0)


def test_a_place_must_lie_within_the_record():
    assert figures.located([(1, 1), (5, 6)], (4, 6))
    assert not figures.located([(1, 1), (3, 6), (6, 7)], (4, 6))
