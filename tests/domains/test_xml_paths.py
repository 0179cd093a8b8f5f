"""A sound file is read by faster means than a damaged one, and both must give one tree."""

import pytest
from support import FIXTURES, codes, nodes

import fidelity

# An internal subset takes a file to the tolerant reader.
SUBSET, NO_SUBSET = "<!DOCTYPE a []>", " " * 15


def described(text, domain):
    document = fidelity.parse(text, domain)
    (file,) = document.roots.values()
    found, stack = [], [(file.children[-1], 0)]
    while stack:
        node, shift = stack.pop()
        found.append((node.digest, node.weight, node.title, node.key, node.start + shift, node.end + shift))
        stack += [(child, shift + node.shift) for child in node.children]
    return found, codes(document)


@pytest.mark.parametrize("domain", ["robotics", "xml"])
@pytest.mark.parametrize(
    "content",
    [
        "",
        '\n <visual name="v">\n  <origin\n xyz="0 0 0" rpy="0 1.0 0" />\n </visual><!-- c --><visual/>\n',
        '<visual><origin xyz="0 0 0"/><origin xyz="0 0 0"/></visual><visual><origin xyz="0 0 0"/></visual>',
        "<visual name='v'/>",
        '<visual name = "v"/>',
        '<visual name="a > b"><x y="/>"/></visual>',
        '<visual name="a &amp; b"/>',
        '<visual name="a\n\tb"/>',
        '<inertial><mass value="heavy"/></inertial>',
        "<x><name>k</name></x><x>1.50</x><x> a b </x><x> </x>",
        "<x>\n a\n b\n</x>",
        "<x>a &lt; b</x>",
        "<x>a<![CDATA[</link>]]>b<y/><![CDATA[c]]></x>",
        "<x>a<!-- </link> -->b</x>",
        "<p><b>a</b> <i>b  c</i></p>",
        "words <x/> and <?target data?>",
        '<link name="inner"><link/></link>',
        '<x xmlns="urn:x"><y/></x>',
        '<o:x o:y="1"/>',
        '<x xml:space="preserve"> <y/> </x>',
        "<x/>" * 600,
    ],
    ids=lambda content: content[:40],
)
def test_a_record(content, domain):
    text = f'<robot xmlns:o="urn:o"><link name="a">{content}</link><link name="b">{content}</link></robot>'
    assert described(NO_SUBSET + text, domain) == described(SUBSET + text, domain)


@pytest.mark.parametrize(
    "content",
    [
        "<title> a  b </title><title/><album>\n c\n</album><duration>long</duration>",
        "<title/><location>a%20b</location>",
        '<title id="t">a</title>',
        "<title>a<!-- b --></title>",
        '<meta rel="b">1</meta><meta rel="a"/><meta rel="b"> 2 </meta><link rel="{x} y">z</link>',
        '<meta>1</meta><meta rel="a" id="b">2</meta><meta rel="a">3</meta>',
        '<extension><o:x>1</o:x><o:x y="2"><o:z/></o:x></extension>',
        "<extension><o:x>1</o:x><x>2</x></extension>",
        "<o:title>a</o:title>",
    ],
    ids=lambda content: content[:40],
)
def test_a_record_of_leaves(content):
    track = f"<track>{content}</track>"
    text = f'<playlist xmlns:o="urn:o"><trackList>{track}{track}</trackList></playlist>'
    assert described(NO_SUBSET + text, "playlist") == described(SUBSET + text, "playlist")


@pytest.mark.parametrize(
    "name", ["robotics/crane.urdf", "starcatalog/stars.vot", "geotrack/ridge.gpx", "libcatalog/harvest.xml"]
)
def test_a_file(name):
    text = (FIXTURES / name).read_text(encoding="utf-8").partition("?>")[2]
    domain = name.partition("/")[0]
    assert described(NO_SUBSET + text, domain) == described(SUBSET + text, domain)


def test_the_depth_of_a_record_counts():
    text = "<robot><link><a><b><c/></b></a></link></robot>"
    assert len(list(nodes(fidelity.parse(text, options={"max_depth": 5}), "element"))) == 5
    assert codes(fidelity.score("<robot/>", text, options={"max_depth": 4})) == ["limit"]
