"""The twins for `syntax.fields`, `syntax.serials` and `syntax.stretches`, against their originals."""

import random
import re

import pytest

from fidelity.syntax.fields import FieldRule, headed_fields, matched_fields, split_fields
from fidelity.syntax.serials import whole_number
from fidelity.syntax.stretches import placed_lines, placed_words, squeezed, trimmed, trimmed_end
from fidelity.tree import Kind, Number, Point, Value, Verbatim

ROUNDS = 400
KIND = Kind("field", "essential")
PIECES = [
    "a",
    "B",
    "01.50",
    "-0",
    "1e3",
    " ",
    "  ",
    "\t",
    "\n",
    "\x1c",
    "\xa0",
    "\u2003",
    "é",
    "語",
    "😀",
    "\0",
    *"++::",
]
READERS = [None, None, str.upper, str.strip, lambda written: written if written.isdigit() else None]


def text_of(rng, most=8):
    return "".join(rng.choices(PIECES, k=rng.randrange(most)))


def rule_of(rng):
    form = rng.choice([Value, Number, Point, Verbatim])
    return FieldRule(KIND, rng.choice([None, "name"]), form, rng.choice(READERS), rng.choice([None, str.strip]))


def layout_of(rng, depth):
    return [
        layout_of(rng, depth - 1) if depth and rng.random() < 0.7 else rule_of(rng) for _ in range(rng.randrange(5))
    ]


def facts(nodes):
    return nodes and [
        node and (type(node), node.name, node.shown, node.meaning, node.start, node.end, node.digest, node.weight)
        for node in nodes
    ]


def test_a_field_and_the_groups_of_a_match():
    rng = random.Random(1)
    pattern = re.compile(r"([^+]*)(?:\+([^:]*))?(?::(.*))?", re.DOTALL)
    for _ in range(ROUNDS):
        rule, text, unread, expected = rule_of(rng), text_of(rng, 3), [], []
        assert facts([rule.node(text, 3, 9, unread)]) == facts([rule.node.__wrapped__(rule, text, 3, 9, expected)])
        match, rules = pattern.match(text_of(rng), 1), [rule_of(rng) for _ in range(rng.randrange(5))]
        assert facts(matched_fields(match, rules, unread)) == facts(matched_fields.__wrapped__(match, rules, expected))
        assert facts(unread) == facts(expected)


def test_fields_between_separators():
    rng = random.Random(2)
    for _ in range(ROUNDS):
        arguments = text_of(rng), rng.randrange(999), rng.choice(["+:", "語+", "é😀"]), layout_of(rng, 1)
        assert facts(split_fields(*arguments)) == facts(split_fields.__wrapped__(*arguments))


def test_fields_with_heads():
    rng = random.Random(3)
    for _ in range(ROUNDS):
        heads = {f"<{length}": (rule_of(rng), length) for length in range(4)}
        values = [text_of(rng, 3) for _ in range(4)]
        text = "".join(f"<{len(value.rstrip()) + (rng.random() < 0.1)}>{value}" for value in values)
        end, nodes, expected = rng.randrange(len(text) + 2), [], []
        stop = headed_fields(text, 0, end, heads, ">", nodes, {})
        assert stop == headed_fields.__wrapped__(text, 0, end, heads, ">", expected, {})
        assert facts(nodes) == facts(expected)


def test_stretches():
    rng = random.Random(4)
    for _ in range(ROUNDS):
        text = text_of(rng, 12)
        stretch = text, rng.randrange(-1, 6), rng.randrange(-1, len(text) + 2)
        for twin in (placed_lines, placed_words, trimmed, trimmed_end):
            assert twin(*stretch) == twin.__wrapped__(*stretch)
        assert squeezed(text) == " ".join(text.split())


def test_whole_numbers():
    rng = random.Random(5)
    for _ in range(ROUNDS):
        text = "".join(rng.choices(["0", "7", "999999999", " ", "\x1f", "\xa0", "-", "_", "٣"], k=rng.randrange(5)))
        assert whole_number(text) == whole_number.__wrapped__(text)


def test_a_reader_that_fails():
    rule = FieldRule(KIND, read=lambda written: {}[written])
    with pytest.raises(KeyError):
        split_fields("a", 0, "+", [rule])
    with pytest.raises(KeyError):
        matched_fields(re.match("(a)", "a"), [rule])
    with pytest.raises(KeyError):
        headed_fields("<>a", 0, 3, {"<": (rule, 1)}, ">", [], {})


def test_a_form_is_given_its_true_offsets():
    class Sized(Value):
        __slots__ = ("size",)

        def __init__(self, kind, shown, start, end, *rest):
            Value.__init__(self, kind, shown, start, end, *rest)
            self.size = end - start

    assert FieldRule(KIND, form=Sized).node("abc", 4, 7).size == 3


def test_a_rule_may_make_its_nodes_in_its_own_way():
    class Shouting(FieldRule):
        def node(self, written, start, end, unread=None):
            return Value(KIND, written.upper(), start, end)

    rules = [Shouting(KIND)]
    found = *split_fields("a", 0, ":", rules), *matched_fields(re.match("(b)", "b"), rules)
    assert [node.shown for node in found] == ["A", "B"]
