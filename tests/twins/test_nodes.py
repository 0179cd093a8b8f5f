"""Each twin for `fidelity.tree`, against the Python function that it stands for, which is its `__wrapped__`."""

import copy
import gc
import inspect
import itertools
import pickle
import random
import sys
import weakref

import pytest

from fidelity.tree import (
    Formula,
    Group,
    Inherited,
    Kind,
    Mark,
    Number,
    Point,
    Reference,
    Text,
    Value,
    Verbatim,
    canonical_number,
    placed_children,
)
from fidelity.tree.decoding import composed
from fidelity.tree.words import folded, words_of

KINDS = [
    Kind("plain"),
    Kind("amount", "essential", ordered=True),
    Kind("entry", record=True),
    Kind("note", "remark", ordered=True, record=True),
    Kind("cached", optional=True),
]
PLAIN = KINDS[0]


def fields(node):
    slots = [slot for base in type(node).__mro__ for slot in vars(base).get("__slots__", ())]
    return {slot: getattr(node, slot) for slot in slots}


def assert_same(cls, *arguments, **keywords):
    expected = object.__new__(cls)
    cls.__init__.__wrapped__(expected, *arguments, **keywords)
    getattr(cls._seal, "__wrapped__", cls._seal)(expected)
    node = cls(*arguments, **keywords)
    assert fields(node) == fields(node.changed()) == fields(expected), arguments
    return node


def test_every_short_spelling_of_a_number():
    texts = ["".join(each) for size in range(6) for each in itertools.product("-+.019e \0", repeat=size)]
    texts += [
        sign + "0" * zeros + "7" * 20 + "." + "50" * size for sign in "-+" for zeros in (0, 9) for size in range(30)
    ]
    texts += [f"{digits}E{power}" for digits in ("1", "-0.0250", "1200", "0") for power in (*range(-70, 70), 10**15)]
    texts += ["٣", "1\u00a0", "²"]
    assert list(map(canonical_number, texts)) == list(map(canonical_number.__wrapped__, texts))


@pytest.mark.parametrize("cls", [Text, Verbatim])
def test_every_character_of_the_first_scripts(cls):
    for character in map(chr, [*range(0x600), *range(0x1E00, 0x2130), 0x3000, 0x4E00, 0x1F600]):
        assert_same(cls, PLAIN, f"e{character}e {character}{character}")


@pytest.mark.parametrize("function", [composed, folded, words_of])
def test_every_character_after_a_letter_and_itself(function):
    texts = [f"e{character}{character} " for character in map(chr, range(0x3100))]
    assert list(map(function, texts)) == list(map(function.__wrapped__, texts))


@pytest.mark.parametrize("cls", [Text, Verbatim])
def test_any_white_space(cls):
    rng = random.Random(1)
    for _ in range(2000):
        text = "".join(rng.choices("ab  \n\t\x1c\x85\xa0é—", k=rng.randrange(7)))
        assert_same(cls, rng.choice(KINDS), text, 3, 9, rng.choice([None, "name"]), title="title")


def test_marks_anywhere_in_a_text():
    rng = random.Random(2)
    for _ in range(2000):
        text = "".join(rng.choices("abc  \né\u0301"[: rng.choice([6, 7, 8])], k=rng.randrange(9)))
        spans = [sorted(rng.choices(range(len(text) + 1), k=2)) for _ in range(rng.randrange(4))]
        assert_same(Text, rng.choice(KINDS), text, marks=[Mark(*span, any_node(rng, 0)) for span in spans])


def any_node(rng, depth):
    kind, name, shown = rng.choice(KINDS), rng.choice([None, "", "a", "ä"]), rng.choice(["1", "01.0", "-2e3"])
    match rng.randrange(6 if depth else 5):
        case 0 | 1:
            return assert_same(rng.choice([Value, Number, Point]), kind, shown, 4, 7, name, rng.choice([None, "5"]))
        case 2:
            return assert_same(Inherited, Number(kind, shown, 1, 2, name), (0, 1), rng.choice(["", "c"]))
        case 3:
            return assert_same(Reference, kind, shown, name=name, target=rng.choice(["it's", "é\\", "a", 1, (1, "b")]))
        case 4:
            return Formula(kind, shown, meaning="", references=[Reference(kind, shown, target=1)])
    children = rng.choice([list, tuple])(any_node(rng, depth - 1) for _ in range(rng.choice([0, 1, 2, 5, 60 // depth])))
    return assert_same(Group, kind, children, 0, 9, name, key=shown, label=rng.choice([None, None, 0, "x"]))


def test_trees_of_any_shape():
    rng = random.Random(3)
    for _ in range(300):
        node = any_node(rng, 2).moved(rng.choice([0, 5]))
        assert list(map(fields, placed_children(node))) == list(map(fields, placed_children.__wrapped__(node)))


@pytest.mark.parametrize(("start", "end", "moved_to"), [(4, 7, (14, 17)), (0, 7, (10, 17)), (-1, -1, (10, 10))])
def test_a_moved_copy_differs_only_in_its_offsets(start, end, moved_to):
    value = Value(PLAIN, "a", start, end)
    for node in (
        value,
        Inherited(value, (1, 2)),
        Text(PLAIN, "a", start, end),
        Group(PLAIN, [value], start, end),
        Formula(PLAIN, "a", start, end, meaning="", references=[]),
    ):
        expected = fields(node) | dict(zip(("start", "end"), moved_to, strict=True))
        assert fields(node.moved(10)) == expected | ({"shift": 10} if "shift" in expected else {})


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Value(PLAIN), TypeError, "missing 1 required positional argument: 'shown'"),
        (lambda: Value(PLAIN, "a", colour="red"), TypeError, "unexpected keyword argument 'colour'"),
        (lambda: Value(PLAIN, "a", 1, start=1), TypeError, "multiple values for argument 'start'"),
        (lambda: Value("kind", "a"), AttributeError, "'str' object has no attribute 'unit'"),
        (lambda: Number(PLAIN, "a"), ValueError, "'a' is not a decimal number"),
        (lambda: Group(PLAIN, [], 0, 0, None, "key"), TypeError, "positional arguments but 7 were given"),
        (lambda: Group(PLAIN, [None]), AttributeError, "'NoneType' object has no attribute 'weight'"),
        (lambda: Reference(PLAIN, "a"), TypeError, "keyword-only argument: 'target'"),
        (lambda: Text(PLAIN, None), AttributeError, "'NoneType' object has no attribute"),
        (lambda: object.__new__(Group).changed(), AttributeError, "kind"),
        (lambda: Inherited(object.__new__(Value), (0, 0)), AttributeError, "kind"),
    ],
)
def test_a_wrong_call_gets_the_error_of_python(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_keywords_may_be_made_at_run_time():
    assert Value(PLAIN, "a", **{"".join(["na", "me"]): "b"}).name == "b"


def test_a_plugin_may_subclass_a_node():
    class Link(Value):
        form = "link"
        linked = property(lambda self: True)
        _read = staticmethod(str.lower)

    link = Link(PLAIN, "A")
    assert link.digest == Link(PLAIN, "a").moved(3).digest != Value(PLAIN, "a").digest
    assert Group(PLAIN, [link]).linked


def test_nodes_are_copied_pickled_and_inspected_like_any_object():
    node = Group(PLAIN, [Text(PLAIN, "a b"), Inherited(Number(PLAIN, "1"), (0, 1))], 2, 5)
    assert fields(copy.copy(node)) == fields(node)
    assert pickle.loads(pickle.dumps(node)).changed().digest == node.digest
    assert pickle.loads(pickle.dumps(canonical_number)) is canonical_number
    assert list(inspect.signature(Number).parameters)[:2] == ["kind", "shown"]


def test_a_cycle_through_a_node_is_collected():
    class Title:
        pass

    title = Title()
    title.node = Group(PLAIN, [Value(PLAIN, "a", title=title)])
    gone = weakref.ref(title)
    del title
    gc.collect()
    assert gone() is None


def test_nodes_give_back_all_that_they_held():
    kind, text = Kind("own"), "".join(["1", "2"])
    before = sys.getrefcount(kind), sys.getrefcount(text)
    nodes = [cls(kind, text, 0, 1, text, title=text) for cls in (Value, Number, Point, Text, Verbatim)]
    nodes += [Inherited(nodes[0], text, text), Reference(kind, text, target=text)]
    nodes += [Group(kind, nodes[:], key=text, label=text), Formula(kind, text, meaning=text, references=[])]
    nodes = [node.moved(1).changed(name=text) for node in nodes]
    del nodes
    assert (sys.getrefcount(kind), sys.getrefcount(text)) == before


def test_a_very_deep_tree_is_freed():
    node = Value(PLAIN, "a")
    for _ in range(300_000):
        node = Group(PLAIN, [node])
    assert node.weight == 1
    del node
