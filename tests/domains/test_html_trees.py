"""The tree is a browser's. html5lib writes out every implied and repaired tag, and that must be the same page."""

import html5lib
import pytest
from support import FIXTURES, nodes

import fidelity


def written_back(text):
    tree = html5lib.parse(text, treebuilder="dom")
    return html5lib.serialize(tree, tree="dom", omit_optional_tags=False, quote_attr_values="always")


@pytest.mark.parametrize(
    "text",
    [
        (FIXTURES / "html" / "ferry.htm").read_text(encoding="utf-8"),
        "<title>a<b></title><link rel=b>c<meta name=d>",
        "<head></head><style>a{top:0}</style><body>b</body>c</html><!--d-->",
        "<p>a<b>b<i>c</b>d</i>e",
        "<b>a<p>b</b>c</p>d",
        "<a href=x>a<div><i>b<div>c</a>d</div></i></div>",
        "<b><i><u><p>a</b>b",
        "<p><b>a<p>b<p>c</b>d",
        "<p><b><b><b><b>a<p>b",
        "<a href=x>a<a href=y>b",
        "<p>a<ul><li>b<ul><li>c</ul><li><div>d<li>e</ul></p>",
        "<dl><dt>a<dd>b<dt>c</dl>",
        "<h1>a<h2>b</h3>c",
        "<span>a<div>b</span>c</div>d",
        "<table>a<b>b<tr><td>c</td>d</tr></table>e",
        "<table><col><td>a<table><td>b</table><tr><th>c</table>",
        "<b><table><td>a</b>b</table>c",
        "<!DOCTYPE html><p>a<table><td>b</table>",
        "<p>a<table><td>b</table>c",
        "<div/>a<br/></br><image src=b>",
        "<button>a<button>b",
        "<select><option>a<optgroup><option>b</select>",
        "<svg><title>a</title><path/><foreignObject><p>b</p></foreignObject><g><![CDATA[<c>]]><p>d",
        "<math><mi>a<b>b</b></mi><mspace/></math>",
        "<script><!-- <script> a </script> --></script>b",
        "<script>a = '<p>&amp;'</script><xmp><b> c</xmp>",
        "<!-->a<!--b--!>c<?d?><![if e]>",
        "<p title='&notit; &amp=a'>&notit; &#x80; &#0; &ampb &nosuch;",
    ],
    ids=lambda text: text[:40],
)
def test_the_tree_is_that_of_html5lib(text):
    assert fidelity.score(text, written_back(text), "html").changes == ()


def test_offsets_are_those_of_the_text():
    text = "<ul>\n<li>a &amp; b\n<li><A class=x HREF='y'>c</A></ul>"
    document = fidelity.parse(text, "html")
    found = [text[node.start : node.end] for kind in ("text", "attribute", "ul") for node in nodes(document, kind)]
    assert found == ["a &amp; b", "<A class=x HREF='y'>c</A>", "class=x", "HREF='y'", text]
