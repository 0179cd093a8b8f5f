"""Damage a generated document by a known script, and compare the report with the script."""

import json
import random
from collections import Counter

import pytest
import toy

import fidelity

FIELDS = 5  # the key and four more


def record(rng, number):
    return [f"r{number}", *(f"{name}={rng.randrange(10**9)}" for name in "abcd")]


def line(fields):
    return f"{fields[0]}: {' '.join(fields[1:])}"


def spaced(rng, size, count):
    """Indexes of which no two are near, so that the script is the only sensible account."""
    return [5 * slot + 2 for slot in rng.sample(range(size // 5), count)]


@pytest.mark.parametrize("domain", ["toy-list", "toy-bag"])
@pytest.mark.parametrize("seed", range(60))
def test_records(domain, seed):
    rng = random.Random(seed)
    size = rng.randrange(40, 200)
    records = [record(rng, number) for number in range(size)]
    slots = [[fields] for fields in records]
    expected, lost = Counter(), Counter()
    targets = spaced(rng, size, rng.randrange(2, 9))
    while targets:
        index = targets.pop()
        action = rng.choice(["delete", "add", "double", "edit", "rekey", "drop-field", "replace", "move"])
        fields = records[index]
        key = fields[0]
        if action == "delete":
            slots[index] = []
            expected["deleted", key], lost["deletion"] = 1, lost["deletion"] + FIELDS
        elif action == "add":
            slots[index].append(record(rng, size + index))
            expected["added", f"r{size + index}"], lost["addition"] = 1, lost["addition"] + FIELDS
        elif action == "double":
            slots[index].append(fields)
            expected["added", f"{key} #2"], lost["addition"] = 1, lost["addition"] + FIELDS
        elif action == "edit":
            slots[index] = [[*fields[:2], "b=wrong", *fields[3:]]]
            expected["corrupted", f"{key} > b"], lost["corruption"] = 1, lost["corruption"] + 1
        elif action == "rekey":
            slots[index] = [[f"x{index}", *fields[1:]]]
            expected["corrupted", f"{key} > key"], lost["corruption"] = 1, lost["corruption"] + 1
        elif action == "drop-field":
            slots[index] = [fields[:-1]]
            expected["deleted", f"{key} > d"], lost["deletion"] = 1, lost["deletion"] + 1
        elif action == "replace":
            slots[index] = [record(rng, size + index)]
            expected["corrupted", key], lost["corruption"] = 1, lost["corruption"] + FIELDS
        elif targets:
            slots[index] = []
            slots[targets.pop()].append(fields)
            if domain == "toy-list":
                expected["moved", key], lost["corruption"] = 1, lost["corruption"] + FIELDS / 2

    report = toy.score(map(line, records), [line(fields) for slot in slots for fields in slot], domain)

    assert Counter((change.kind, change.path) for change in report.changes) == expected
    for share in ("deletion", "corruption", "addition"):
        assert getattr(report, share) == pytest.approx(lost[share] / (size * FIELDS))
    assert report.score == pytest.approx(report.retention / (1 + report.addition))


@pytest.mark.parametrize("seed", range(60))
def test_words(seed):
    rng = random.Random(seed)
    common = ["the", "of", "and", "a", "to"]
    words = [rng.choice(common) if rng.random() < 0.3 else f"w{rng.randrange(10**9)}" for _ in range(600)]
    damaged = [[word] for word in words]
    expected = Counter()
    for index in (12 * slot + 5 for slot in rng.sample(range(50), 8)):
        kind = rng.choice(["deleted", "corrupted", "added"])
        damaged[index] = {"deleted": [], "corrupted": ["wrong"], "added": [words[index], "more"]}[kind]
        expected[kind] += 1

    def prose(slots):
        return "\n\n".join(" ".join(sum(slots[start : start + 60], [])) for start in range(0, 600, 60))  # noqa: RUF017

    report = fidelity.score(prose([[word] for word in words]), prose(damaged), "text")

    assert Counter(change.kind for change in report.changes) == expected
    shares = report.deletion, report.corruption, report.addition
    assert shares == pytest.approx([expected[kind] / 600 for kind in ("deleted", "corrupted", "added")])


def small_tree(rng, depth):
    """Few distinct values, so that the aligner meets every kind of coincidence."""
    shape = rng.random()
    if depth == 0 or shape < 0.3:
        return rng.choice([0, 1, 2, "a", "b", "a b", "", "1", None, True, [], {}])
    if shape < 0.65:
        return [small_tree(rng, depth - 1) for _ in range(rng.randrange(1, 5))]
    return {key: small_tree(rng, depth - 1) for key in rng.sample("pqrst", rng.randrange(1, 4))}


def mutated(rng, value):
    roll = rng.random()
    if roll < 0.04:
        return small_tree(rng, 2)
    if roll < 0.07:
        return rng.choice([[value], {"p": value}])
    if isinstance(value, list) and value:
        items = [mutated(rng, item) for item in value if rng.random() > 0.04]
        return rng.choice(value) if roll < 0.1 else rng.sample(items, len(items)) if roll < 0.2 else items
    if isinstance(value, dict):
        return {
            (rng.choice("pqrst") if rng.random() < 0.05 else key): mutated(rng, item) for key, item in value.items()
        }
    return value


@pytest.mark.parametrize("seed", range(10))
def test_intact_exactly_when_equal(seed):
    rng = random.Random(seed)
    for _ in range(150):
        tree = small_tree(rng, 4)
        texts = [json.dumps(each, sort_keys=True, indent=1) for each in (tree, mutated(rng, tree))]
        report = fidelity.score(*texts, "json")
        assert report.intact == (texts[0] == texts[1]) == (report.score == 1), texts
        assert report.retention + report.deletion + report.corruption == pytest.approx(1)
        assert len({change.path for change in report.changes}) == len(report.changes)
        assert all(change.weight >= 0.25 for change in report.changes)
