"""Each twin for `fidelity.align`, against the Python function that it stands for."""

import random

from fidelity.align import places, scans
from fidelity.align.places import Place
from fidelity.tree import Group, Heading, Kind, Table, Text, Value

ROUNDS = 1000
KINDS = [
    Kind("a"),
    Kind("a 1"),
    Kind("é", "essential"),
    Kind("b", step="a"),
    Kind("c", step=""),
    Kind("d", loose=True),
    Kind("e", record=True),
]
LABELS = ["", "a", "a 2", "a #2", "a > a", "a\nb", "\x7f", "語", "😀", "x" * 60, "x" * 61, "é " * 40, "\t"]
ITEMS = ["", "a", "ab", "語", "😀", -1, -2, 0, 1, 2**70]
ODD_ITEMS = [1.0, True, None, (1,), type("Subclass", (str,), {})("a")]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (AttributeError, IndexError, TypeError) as error:
        return type(error)


def assert_same(twin, *arguments):
    assert outcome(twin, *arguments) == outcome(twin.__wrapped__, *arguments), arguments


def some(rng, usual, odd=()):
    choices = [*rng.choices(usual, k=3), *(rng.choices(odd) if odd and rng.random() < 0.2 else ())]
    return rng.choice([list, tuple])(rng.choices(choices, k=rng.randrange(8)))


def sibling(rng):
    kind = rng.choice(KINDS if rng.random() < 0.1 else KINDS[:4] + KINDS[5:])
    name, title, key = (rng.choice([*LABELS, 7]) if rng.random() < 0.3 else None for _ in range(3))
    name = None if name == 7 else name
    if rng.random() < 0.2:
        return Heading(kind, [], title=title, level=rng.randrange(3))
    return rng.choice([Value(kind, "x", name=name, title=title), Group(kind, [], name=name, title=title, key=key)])


def test_labels():
    rng = random.Random(1)
    for _ in range(ROUNDS):
        siblings = rng.choices([sibling(rng) for _ in range(6)], k=rng.randrange(14))
        assert_same(places._first_labels, siblings, rng.randrange(-1, 16), places._short)
    for siblings in ([Value(KINDS[0], "x")] * 120, [Value(KINDS[0], "x", name="x")] * 120, [sibling(rng), None]):
        assert_same(places._first_labels, siblings, 120, places._short)


def test_a_title_that_empties_its_siblings_is_survived():
    class Title:
        def __str__(self):
            siblings.clear()
            return "t"

    siblings = [Value(KINDS[0], "x", title=Title()) for _ in range(3)]
    assert places.labels_of(siblings) == ["t", "t #2", "t #3"]


def test_child_places():
    def fields(child, place, index):
        found = child(place, index)
        return [getattr(found, slot) for slot in Place.__slots__]

    record = Group(KINDS[-1], [Value(KINDS[2], "1"), Text(KINDS[0], "a b c")], 0, 9).moved(5)
    root = Group(KINDS[-1], (record, Table(KINDS[0], [], [record]), Text(KINDS[0], "a " * 40)), 0, 9).moved(-2)
    assert record.scale > 1 and root.scale > 1
    every = [Place(root, "document")]
    for place in every:
        every += map(place.child, range(len(place.node.children)))
        for index in (-1, 0, 1, 2, 3, None):
            assert outcome(fields, Place.child, place, index) == outcome(fields, Place.child.__wrapped__, place, index)


def test_scans_of_nodes():
    rng = random.Random(2)
    nodes = [Value(KINDS[0], "1"), Value(KINDS[0], "1"), Text(KINDS[0], "1"), Group(KINDS[0], [])]
    for _ in range(ROUNDS):
        seed, candidate = some(rng, nodes, [None]), some(rng, nodes, ["a"])
        indexes = rng.choice([None, range(2), some(rng, range(-2, 4), [2**70, None, True])])
        assert_same(scans.digests_of, seed, indexes)
        assert_same(scans.edited_indexes, seed, candidate, indexes)


def test_scans_of_words_and_numbers():
    rng = random.Random(3)
    for _ in range(ROUNDS):
        usual = rng.choice([ITEMS, ITEMS[:5], ITEMS[5:]])
        start, old, new, end = (list(some(rng, usual, ODD_ITEMS)) for _ in range(4))
        assert_same(scans.common_ends, start + old + end, tuple(start + new + end))
        assert_same(scans.indexes_of, old, rng.choice(usual))
        assert_same(scans.offsets_of, old)
    assert_same(scans.common_ends, "abcd", "abd")
