"""The twins for `fidelity.syntax.xml`, against the Python functions that they stand for."""

import itertools
import random

import pytest

from fidelity.options import Options
from fidelity.syntax.xml import Folded, read_xml
from fidelity.syntax.xml.builder import TEXT, leaf
from fidelity.syntax.xml.names import Names
from fidelity.syntax.xml.records import RecordReader
from fidelity.syntax.xml.siblings import sort_by_name
from fidelity.syntax.xml.sound import SoundReader
from fidelity.syntax.xml.tags import located_attributes
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import NUMBER, PROSE, Field, Rule, Vocabulary, form_of, leaf_rule, numbers
from fidelity.tree import Source, Value, walk

EXAMPLES = 200
PROLOGS = [
    *[""] * 3,
    '<?xml version="1.0"?>\n',
    '<?xml version="1.0" encoding="UTF-8" standalone="no" ?>',
    '<?xml version="1.0" standalone="yes"?><!DOCTYPE r SYSTEM "r.dtd">',
    '<!DOCTYPE r PUBLIC "-//A//B C//EN"\n "http://a/b.dtd">\n<!-- c --><?go on?>',
]
NAMES = ["a", "b", "c", "n", "id", "meta", "record", "record", "p:record", "p:a", "q:a", "row", "a.b-1"]
ATTRIBUTES = [' id="1"', ' id=""', ' x="1.50"', ' x="0"', ' y="2 3"', ' rel="k"', '\n z="a b"']
ODD_ATTRIBUTES = [
    " w='\"'",
    ' p:x="1"',
    ' q:x="2"',
    ' v = "a\n\tb"',
    ' u="&lt;>"',
    ' xmlns="n"',
    ' xmlns:q="m"',
    ' é="1"',
]
TEXTS = ["", "1", " 1.0 ", "1 2", "two words", "\n", "a\nb", "é", "ж", "𝄞", "a&amp;b", "&#233;&#x41;"]
OTHERS = ["<!-- <a> -->", "<![CDATA[<a>&]]]>", "<?go </a>?>", "<row><c>1</c><c/></row>", "word", " "]
SLIPS = [
    *"<>&\"'/=:-! \n\x00\x0b\x1f\x7f\x85\ufffe\ud800é×·1",
    *("]]>", "--", "</a>", "<a>", "<a/>", "<![CDATA[", "<!--", "<?", "?>", "<?xml a?>", "<?XML a?>", "<?p:a b?>", "p:"),
    *("&#0;", "&#x;", "&#xD800;", "&#xFFFF;", "&#1114112;", "&#4294967361;", "&#X41;", "&b;", "<!DOCTYPE r>", "xml"),
    *(' xmlns:p=""', ' xmlns:q="u"', ' xmlns:xml="u"', ' xmlns:xmlns="u"', ' xmlns="a b"', ' xml:a="1"', ' s:a="1"'),
    *(' xmlns="http://www.w3.org/2000/xmlns/"', ' xmlns:s="http://www.w3.org/XML/1998/namespace"', ' id="2"'),
]
FIELDS = [Field(), PROSE, NUMBER, Field(spell=numbers, default="0"), Field(spell=numbers, otherwise=PROSE)]
VOCABULARY = Vocabulary(
    {
        "record": Rule({"x": NUMBER}, order="by name", key=("id", "n")),
        "a": Rule({"x": FIELDS[3]}, text=PROSE, implied=True),
        "b": Rule(text=FIELDS[4], key=("id",), title=False),
        "c": leaf_rule(NUMBER),
        "n": leaf_rule(PROSE),
        "id": leaf_rule(Field()),
        "meta": Rule(text=PROSE, leaf=True, qualifier="rel"),
    }
)


def element(rng, depth):
    name = rng.choice(NAMES)
    tag = name + "".join(rng.sample(ATTRIBUTES + ODD_ATTRIBUTES * (rng.random() < 0.1), rng.choice((0, 0, 1, 1, 2))))
    if rng.random() < 0.2:
        return f"<{tag}{rng.choice(('', ' '))}/>"
    return f"<{tag}>{content(rng, depth - 1) if depth and rng.random() < 0.5 else rng.choice(TEXTS)}</{name}>"


def content(rng, depth):
    return "\n".join(["", *(element(rng, depth) if rng.random() < 0.9 else rng.choice(OTHERS) for _ in "abc"), ""])


def documents(count):
    rng = random.Random(count)
    for _ in range(count):
        record = f"<record>{content(rng, 1)}</record>"
        text = f'{rng.choice(PROLOGS)}<r xmlns:p="u" xmlns:q="v">{content(rng, rng.randrange(3))}{record}</r>\n'
        for _ in range(rng.choice((0, 0, 1, 1, 2))):
            at = rng.choice((rng.randrange(len(text)), max(text.find(">", rng.randrange(len(text))), 0)))
            text = text[:at] + rng.choice([*SLIPS, ""]) + text[at + rng.choice((0, 0, 1)) :]
        yield text


def described(node):
    if node is None:
        return None
    return type(node), node.kind, node.digest, node.start, node.end, node.shift, node.title, node.key, node.shown


def reading(text):
    source = Source(None, text, Options())
    document = read_xml(source, plain=r"(?<=<row>)(?:<c/>|<c>[^<&]*+</c>)++", folded=("record",))
    found = [described(node) for node in walk(TypedBuilder(source, document, VOCABULARY).build())]
    for each in itertools.chain.from_iterable(top.walk() for top in document.children):
        if isinstance(each, Folded):
            each.unfold()
        found += type(each), each.tag, each.name, each.namespace, each.scope.key, each.text, each.tail
        found += each.start, each.inner_start, each.inner_end, each.end, len(each.children), *each.attributes.items()
        assert located_attributes(source.text, each) == located_attributes.__wrapped__(source.text, each)
    return found, source._problems


def test_the_readers_give_the_same_elements_and_trees(monkeypatch):
    long_records = [f"<r><record>{'<a/>' * count}</record></r>" for count in (499, 500, 501)]
    deep_records = [f"<r><record>{'<a>' * depth}{'</a>' * depth}</record></r>" for depth in (16, 17, 18)]
    texts = [*documents(EXAMPLES), *long_records, *deep_records]
    compiled = [reading(text) for text in texts]
    for owner, name in (
        (SoundReader, "fill"),
        (Names, "read_attributes"),
        (RecordReader, "_read"),
    ):
        monkeypatch.setattr(owner, name, getattr(owner, name).__wrapped__)
    for text, ours in zip(texts, compiled, strict=True):
        assert ours == reading(text), text


@pytest.mark.parametrize("field", FIELDS)
def test_a_field_gives_the_same_node(field):
    for text, name in itertools.product([*TEXTS, "0.0", "1e400", "中文"], (None, "", "@x", "x")):
        assert described(field.node(text, 1, 2, name)) == described(Field.node.__wrapped__(field, text, 1, 2, name))
        assert described(leaf(TEXT, text, 1, 2, name)) == described(leaf.__wrapped__(TEXT, text, 1, 2, name))


def test_numbers_have_the_same_form():
    for characters in itertools.product(["", *"1-.e \0٣"], repeat=5):
        assert form_of(text := "".join(characters)) is form_of.__wrapped__(text), text


@pytest.mark.parametrize("count", [0, 1, 9, 400])
def test_namesakes_keep_their_order(count):
    rng = random.Random(count)
    nodes = [Value(TEXT, "", name=rng.choice([None, "", "a", "ab", "é", "𝄞"])) for _ in range(count)]
    expected = sorted(nodes, key=lambda node: node.name or "")
    sort_by_name(nodes)
    assert nodes == expected
