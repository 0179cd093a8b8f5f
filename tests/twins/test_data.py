"""The twins of the readers of JSON, GeoJSON and delimited text."""

import random

import pytest

from fidelity.errors import LimitError
from fidelity.options import Options
from fidelity.syntax.cells import ColumnCells, filled_cells
from fidelity.syntax.data import ARRAY, OBJECT, make_object
from fidelity.syntax.delimited import _add_simple_records
from fidelity.syntax.geojson.shapes import _meanings
from fidelity.syntax.json.valid import RECORD, ValidReader, end_of_value
from fidelity.tree import Kind, Number, Source, Value, walk
from fidelity.tree.equals import unequal

CASES = 300
KIND = Kind("field")
FIELDS = ("kind", "name", "title", "key", "start", "end", "shift", "digest", "weight", "meaning", "shown")
KEYS = ('"id"', '"name"', '"kind"', '"metadata"', '""', '"a"', r'"\u0061"', '"é"', '"{"', r'"b\\"')
SCALARS = (
    *("0", "-0", "12", "1.50", "1e5", "-2E-07", "1e9999999999999999", "9" * 70, "true", "false", "null"),
    *('""', '"a b"', '"[:"', r'"\"\n"', r'"\ud83d"', r'"e\u0301"', '"ö"', '"語 x"', '"\U0001f600"'),
)
SLIPS = (*'{}[]",:\\ \r\0\x1f-+.eE0u\u0165\xa0', "", "NaN", "-Infinity", r"\u12", "[" * 50)


def described(root):
    return [(type(node), *(getattr(node, field) for field in FIELDS)) for node in walk(root)]


def some_json(rng, depth):
    if not depth or rng.random() < 0.3:
        return rng.choice(SCALARS)
    gap = rng.choice(("", "", " ", "\n", "\n\t"))
    values = [some_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    if rng.random() < 0.5:
        return f"[{rng.choice(('', gap))}{f',{gap}'.join(values)}{rng.choice(('', gap))}]"
    return f"{{{gap}{','.join(f'{rng.choice(KEYS)}{gap}:{gap}{value}' for value in values)}}}"


def reading(read, text, depth, max_depth=100):
    source = Source(None, text, Options(max_depth=max_depth))
    try:
        return described(read(ValidReader(source), 0, len(source.text) - 1, depth, KIND)), source._problems
    except LimitError as error:
        return str(error)


def test_the_end_of_a_value():
    rng = random.Random(1)
    for _ in range(10 * CASES):
        text = some_json(rng, rng.randrange(4))
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(SLIPS) + text[at + rng.choice((0, 1, len(text))) :]
        for start in (0, at, len(text) + 1):
            assert end_of_value(text, start) == end_of_value.__wrapped__(text, start), (text, start)


def test_valid_json():
    rng = random.Random(2)
    for _ in range(CASES):
        text, depth, limit = rng.choice(("", '"key" : ')) + some_json(rng, 4), rng.randrange(3), rng.choice((3, 100))
        assert reading(ValidReader.read, text, depth, limit) == reading(
            ValidReader.read.__wrapped__, text, depth, limit
        )


@pytest.mark.parametrize("depth", [39, 40, 41])
def test_deep_json(depth):
    text = "[" * depth + "1" + "]" * depth
    assert end_of_value(text) == len(text)
    assert reading(ValidReader.read, text, 0) == reading(ValidReader.read.__wrapped__, text, 0)


@pytest.mark.parametrize("size", [RECORD, RECORD + 1])
def test_only_a_large_value_shares_its_records(size):
    text = "[[\n1], [\n1]".ljust(size - 1) + "]"
    assert reading(ValidReader.read, text, 0) == reading(ValidReader.read.__wrapped__, text, 0)


@pytest.mark.parametrize("names", [(), ("a", "id"), ("a", "a"), (None,), (None, None, "id")])
@pytest.mark.parametrize("name", [None, "member"])
def test_objects(names, name):
    def made(make, kind):
        source = Source(None, "", Options())
        members = [Value(KIND, "1", 1, 2, each) for each in names]
        return described(make(source, members, 0, 3, name, kind)), source._problems

    for kind in (OBJECT, ARRAY):
        assert made(make_object, kind) == made(make_object.__wrapped__, kind)


def test_positions():
    rng = random.Random(6)
    numbers = ("0", "10", "-7", "1.5", "-0.25", "9" * 15) * 5 + (
        "-0",
        "-10",
        "1.50",
        "1e2",
        "0." + "3" * 14,
        '"語"',
        "[]",
    )
    for _ in range(5 * CASES):
        comma = rng.choice((",", ", ", " ,\n\t"))
        rows = [rng.choices(numbers, k=rng.choice((0, 1, 2, 2, 2, 2, 3, 4, 5))) for _ in range(rng.randrange(4))]
        text = comma.join(f"[{comma.join(row)}{comma[1:-2]}]" for row in rows) + rng.choice(("", "", " ", "\0", ",1"))
        assert _meanings(text) == _meanings.__wrapped__(text), text


def test_simple_records():
    rng = random.Random(3)
    pieces = (*',,,;\t\n\n" \0', '""', '"a,b"', '"a"', "a", "ö", "語", "\U0001f600", "→")
    for _ in range(10 * CASES):
        text = "".join(rng.choices(pieces, k=rng.randrange(10))) + rng.choice(("\n", "\n", ""))
        given = text, rng.choice(",,,;\t→\0"), rng.choice((0, 0, 0, 2, 99))
        ours, theirs = [], []
        assert _add_simple_records(ours, *given) == _add_simple_records.__wrapped__(theirs, *given), given
        assert ours == theirs, given


class Shouted(ColumnCells):
    def __init__(self, name):
        self.form, self.kind, self.name, self.title = Number, KIND, name, f"column {name}"

    def read(self, text):
        return Value(KIND, text, name=self.name, meaning=f"{text}!")


def test_cells():
    rng = random.Random(4)
    texts = ("", " ", "\u3000", "0", "7", "07", " 7", "7\x1c", "7\0", "-7", "²", "٧", "9" * 19, "9" * 20, "a b")
    ours, theirs = ([Shouted(name) for name in "ABC"] for _ in range(2))
    for _ in range(CASES):
        fields = rng.choices(texts, k=rng.randrange(5))
        cells = filled_cells(ours, fields)
        assert [*map(described, cells)] == [*map(described, filled_cells.__wrapped__(theirs, fields))]
        assert cells == filled_cells(ours, fields)


def test_nodes_without_equals():
    rng = random.Random(5)
    values = [Value(KIND, str(number)) for number in range(20)]
    for _ in range(CASES):
        sides = [rng.choices(values, k=rng.randrange(20)) for _ in range(2)]
        assert unequal(*sides) == unequal.__wrapped__(*sides)
