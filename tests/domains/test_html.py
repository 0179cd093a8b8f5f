"""Pages: what is the same, what is a change and where, and what is a problem."""

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

PAGE = (FIXTURES / "html" / "ferry.html").read_text(encoding="utf-8")
TEMPLATE = (FIXTURES / "html" / "orders.html").read_text(encoding="utf-8")
FIRST, SECOND = "The boat leaves the quay at dawn.", 'It calls at <a href="/holm">the holm</a> on its way back.'


def score(seed, candidate):
    return fidelity.score(seed, candidate, "html")


# Each row is a text, a rewrite that a browser reads the same, and a like one that it does not.
@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ('<a href="x" id="y">z</a>', "<A ID=y HREF='x'>z</A>", '<a href="X" id="y">z</a>'),
        ('<p class="a b">z</p>', '<p class=" b\na">z</p>', '<p class="a B">z</p>'),
        ("<p>é &lt; © ’</p>", "<p>&eacute; &#60; &copy &#146;</p>", "<p>&amp;eacute; &lt; © ’</p>"),
        ("<p>a&nbsp;b</p>", "<p>a\u00a0b</p>", "<p>a b</p>"),
        ('<a href="?a&amp;copy=1">z</a>', '<a href="?a&copy=1">z</a>', '<a href="?a&copy;=1">z</a>'),
        ('<a href="é f">z</a>', '<a href=" %C3%A9%20f ">z</a>', '<a href="é+f">z</a>'),
        ("<input checked>", '<input checked="CHECKED"/>', "<input>"),
        ("<input value>", '<input value="">', '<input value="value">'),
        ('<input value="a b">', "<input value='a b'>", '<input value="a  b">'),
        ("<input type=text>", "<input type=TEXT>", "<input type=hidden>"),
        ("<ol type=a><li>z</ol>", '<ol type="a"><li>z</li></ol>', "<ol type=A><li>z</ol>"),
        ("<p>a</p><p>b</p>", "<html><head></head><body><p>a<p>b</body></html>", "<p>a<br>b"),
        ("<p>a</p><div>b</div>", "<p>a<div>b</div>", "<div>b</div><p>a"),
        ("<p>a</p><!--c--><p>b", "<p>a</p>\n<!-- c -->\n<p>b", "<p>a</p><p>b"),
        ("<table><tr><td>a</table>", "<table><tbody><tr><td>a</td></tr></tbody></table>", "<table><tr><th>a</table>"),
        ("<table><tr><td>a<td></table>", "<table><td>a<td> </table>", "<table><tr><td>a</table>"),
        (
            "<table><thead><tr><th>a<tbody><tr><td>b</table>",
            "<table><thead><tr><th>a</thead><tr><td>b</table>",
            "<table><thead><tr><th>a<tr><td>b</table>",
        ),
        ("<ul><li>a b</li></ul>", "<ul>\n  <li>\n    a\n    b\n  </li>\n</ul>", "<ul><li>ab</li></ul>"),
        ("<b>a</b> <i>b</i>", "<b>a </b>\n<i>b</i>", "<b>a</b><i>b</i>"),
        ("a<span> </span>b", "a <span></span> b", "a<span></span>b"),
        ("<img src=a> <img src=b>", "<img src=a>\n<img src=b>", "<img src=a><img src=b>"),
        ("<label>a</label> <input>", "<label>a </label><input>", "<label>a</label><input>"),
        ("a <label>b</label>", "a<label> b</label>", "a<label>b</label>"),
        ("<button>a</button>", "<button> a </button>", "<button>a</button>."),
        ("<p>a<br>b", "<p>a <br/>\nb", "<p>a b"),
        ("<pre>a\n b</pre>", "<pre>\na\n b</pre>", "<pre>a\n  b</pre>"),
        ("<pre><code>a</code></pre>", "<pre>\n<code>a</code></pre>", "<pre><code>\na</code></pre>"),
        ("<textarea><b> a</textarea>", "<textarea>&lt;b> a</textarea>", "<textarea><B> a</textarea>"),
        ("<p style='white-space:pre'>a b", '<p style="white-space: pre;">a b', "<p style='white-space:pre'>a  b"),
        ("<svg viewBox='0 1'><g/><g/></svg>", "<svg viewbox='0  1'><g></g> <g/></svg>", "<svg><g><g/></g></svg>"),
        ("<video><source src=a></video>", "<video><source src=a></source></video>", "<video></video><source src=a>"),
        ("<svg><text>a <a>b</a></svg>", "<svg><text>a\n<a>b</a></svg>", "<svg><text>a<a>b</a></svg>"),
        ("<a href=x>a <img src=b></a> c", "<a href=x>a\n<img src=b></a>\nc", "<a href=x>a </a><img src=b> c"),
        (
            "a <a href=x><b><img src=b> c</b></a>",
            "a <b><a href=x><img src=b> c</a></b>",
            "a <img src=b><a href=x><b> c</b></a>",
        ),
        ("<a href=%c3%a9>z</a>", "<a href=%C3%A9>z</a>", "<a href=%c3%89>z</a>"),
        ("<p *ngIf=a ID=b>z", "<P id=b *ngIf=a>z", "<p *ngif=a ID=b>z"),
        ("<x-y scope=A dir=LTR></x-y>", "<x-y scope=A dir=ltr></x-y>", "<x-y scope=a dir=LTR></x-y>"),
        ("<button formmethod=GET></button>", "<button formmethod=get></button>", "<button formmethod=post></button>"),
        ("<!--#include file=a -->", "<!--#include  file=a-->", "<!-- #include file=a -->"),
        ("{% if a > b %}c > d", "{% if a > b %}c &gt; d", "{% if a &gt; b %}c > d"),
        ("<% a %> é", "<% a %> &eacute;", "&lt;% a %&gt; é"),
        ("&lt;?php a ?&gt;", "&#60;?php a ?>", "<?php a ?>"),
        ("<p title=\"{{ f('a') }}'\">z", "<p title=\"{{ f('a') }}&#39;\">z", '<p title="{{ f(&#39;a&#39;) }}\'">z'),
        ("<code>{{ a > b }}</code>", "<code>{{ a &gt; b }}</code>", "<code>{{ a &lt; b }}</code>"),
        ("<!DOCTYPE html><p>a", "<!doctype HTML>\n<p>a", "<p>a"),
    ],
)
def test_rewrites(seed, same, other):
    assert_intact(seed, same, "html")
    assert score(seed, other).changes
    assert score(other, seed).changes


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("25 minutes", "35 minutes", ("Skerry Ferry > paragraph > word 4", "corrupted", "critical")),
        ("crossing", "passage", ("Skerry Ferry > paragraph > word 2", "corrupted", "major")),
        ("port=3", "port=4", ("Skerry Ferry > paragraph > link > @href", "corrupted", "critical")),
        ("<strong>25 minutes</strong>", "25 minutes", ("Skerry Ferry > paragraph > strong", "deleted", "minor")),
        ('"lead"', '"note"', ("Skerry Ferry > paragraph > @class", "corrupted", "major")),
        ("Winter", "Summer", ("Skerry Ferry > comment", "corrupted", "minor")),
        ("09:40", "09:45", ("Skerry Ferry > Times > table > Sunday > First", "corrupted", "critical")),
        (" required", "", ("Skerry Ferry > Times > form#book > input name=seats > @required", "deleted", "critical")),
        (
            ">Return<",
            ">Both<",
            ("Skerry Ferry > Times > form#book > select name=way > option value=2", "corrupted", "critical"),
        ),
        ('"seats": 48', '"seats": "48"', ("head > script > seats", "corrupted", "critical")),
        (
            "0A3D62",
            "FAFAFA",
            ("head > style > @media (max-width:40em) > nav>a, .fare > color", "corrupted", "critical"),
        ),
        ('lang="en"', 'lang="de"', ("html > @lang", "corrupted", "major")),
    ],
)
def test_one_edit_is_one_change_at_its_line(old, new, expected):
    report = score(PAGE, edited(PAGE, old, new))
    assert summary(report) == [expected]
    assert report.changes[0].seed.line == PAGE[: PAGE.index(old)].count("\n") + 1
    assert not report.problems


def test_a_change_is_located_in_a_block_that_has_moved_down():
    change = score(PAGE, "\n\n" + edited(PAGE, "< 7", "< 8")).changes[0]
    assert (change.severity, change.candidate.line - change.seed.line) == ("critical", 2)


def test_a_paragraph_may_be_split_or_joined():
    one, two = f"<p>{FIRST} {SECOND}</p>", f"<p>{FIRST}</p>\n<p>{SECOND}</p>"
    assert summary(score(one, two)) == [("paragraph > break", "added", "minor")]
    assert summary(score(two, one)) == [("paragraph 2 > break", "deleted", "minor")]


def test_wrapped_blocks_keep_their_content():
    blocks = f"<p>{FIRST}</p><ul><li>{SECOND}</ul>"
    report = score(f"<h1>Boats</h1>{blocks}", f'<h1>Boats</h1><div class="card">{blocks}</div>')
    assert summary(report) == [("Boats > div.card", "added", "major")]
    assert report.retention == 1


def table(rows):
    return "<table>" + "".join(
        "<tr>" + "".join(f"<{'td' if n else 'th'}>{c}" for c in row) for n, row in enumerate(rows)
    )


def test_a_lost_column_or_row_is_one_change():
    rows = [("Boat", "Seats", "Built"), ("Tern", 48, 1999), ("Skua", 12, 2004), ("Auk", 30, 2011)]
    seed = table(rows) + "</table>"
    assert summary(score(seed, table(row[::2] for row in rows) + "</table>")) == [
        ("table > column Seats", "deleted", "critical")
    ]
    assert summary(score(seed, table(rows[:2] + rows[3:]) + "</table>")) == [("table > Skua", "deleted", "critical")]


def test_a_row_lost_under_a_spanning_cell_is_one_change():
    seed = "<table><tr><th>Port<th>Boat<tr><td rowspan=2>Quay<td>Tern<tr><td>Skua<tr><td>Holm<td>Auk</table>"
    assert only_change(seed, edited(seed, "<tr><td>Skua", ""), "html").kind == "deleted"


def test_a_cell_too_many_does_not_end_a_span():
    rows = "".join(f"<tr><td>{boat}<td>{seats}" for boat, seats in [("Skua", 12), ("Auk", 30), ("Gull", 9)])
    seed = f"<table><tr><th>Port<th>Boat<th>Seats<tr><td rowspan=4>Quay<td>Tern<td>48{rows}</table>"
    assert only_change(seed, edited(seed, "12", "12<td>13"), "html").kind == "added"


def test_a_space_between_links_is_minor():
    seed = "<nav><a href=a>Home</a><a href=b>Fares</a></nav>"
    assert summary(score(seed, edited(seed, "</a><a", "</a>\n<a"))) == [
        ("nav > link 2 > space before", "deleted", "minor")
    ]


@pytest.mark.parametrize(
    ("page", "default", "other"),
    [
        ("<table><td …>a</table>", "colspan=1", "colspan=2"),
        ("<script …>a()</script>", "type=text/javascript", "type=module"),
    ],
)
def test_an_attribute_that_spells_out_the_default_is_minor(page, default, other):
    seed = edited(page, "…", default)
    assert only_change(seed, edited(page, "…", ""), "html").severity == "minor"
    assert only_change(seed, edited(page, "…", other), "html").severity == "critical"


def test_a_tolerance_applies_to_a_cell_that_is_a_number():
    seed = "<table><tr><td>Tern<td>1,200.50</table>"
    assert_intact(seed, edited(seed, "1,200.50", "1200.504"), "html", tolerance=0.01)
    assert only_change(seed, edited(seed, ".50", ".60"), "html", tolerance=0.01).severity == "critical"
    assert only_change(seed, edited(seed, ".50", ".5"), "html").severity == "critical"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{% if gift %}checked{% endif %}", "checked {% if gift %}{% endif %}"),
        ("orders {% if late %}late{% endif %}", "late {% if late %}orders{% endif %}"),
        ("    </tr>\n    {% endfor %}", "{% endfor %}</tr>"),
        ("<td>{{ order.count }}</td>{% endif %}", "{% endif %}<td>{{ order.count }}</td>"),
        ('url_for("order"', 'url_for("Order"'),
        ("{{ customer.name|title }}", "Ann"),
    ],
)
def test_the_tags_of_a_template_are_text_in_their_place(old, new):
    assert score(TEMPLATE, edited(TEMPLATE, old, new)).changes


@pytest.mark.parametrize("tag", ["strong", "a", "h1", "ul", "table", "pre", "form", "select", "title", "script", "nav"])
def test_a_lost_end_tag_is_a_problem(tag):
    assert "syntax" in codes(score(PAGE, PAGE.replace(f"</{tag}>", "", 1)))


@pytest.mark.parametrize(
    ("old", "new"),
    [("</table>", ""), ("</title>", ""), (" -->", ""), ("</pre>", "</prr>"), ("<nav>", "<nav"), ('"lead"', '"lead')],
)
def test_one_slip_does_not_cost_the_rest(old, new):
    report = score(PAGE, edited(PAGE, old, new))
    assert set(codes(report)) == {"syntax"}
    assert report.retention > 0.85


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [("<nav>", "<nav", 0), ("</h1>", "</h1", 0), ("</title>", "</title", 0), ('"lead"', '"lead', 1)],
)
def test_a_tag_that_lost_its_bracket_or_a_quote_does_not_swallow_the_next(old, new, changes):
    report = score(PAGE, edited(PAGE, old, new))
    assert (codes(report), len(report.changes)) == (["syntax"], changes)


@pytest.mark.parametrize("candidate", ["<html><!DOCTYPE html><body><p>a", "<!DOCTYPE html><html><p>a<body>"])
def test_the_doctype_and_the_body_tag_have_their_places(candidate):
    assert codes(score("<!DOCTYPE html><html><body><p>a", candidate)) == ["syntax"]


def test_a_reply_round_a_page_is_only_an_addition():
    report = score(PAGE, f"Here is the page:\n\n```html\n{PAGE}```\nAnything else?")
    assert [change.kind for change in report.changes] == ["added", "added"]


@pytest.mark.parametrize("before", ["  <style>", "margin", "minutes", " first.", "Sunday", " go free", "max=", "alert"])
def test_a_page_that_is_cut_off_has_a_problem(before):
    page = edited(PAGE, "<h1>", "<p>Welcome aboard.</p><h1>")
    report = score(page, page[: page.index(before)])
    assert "syntax" in codes(report)
    assert report.deletion > report.corruption


@pytest.mark.parametrize(
    "text",
    [
        "<!DOCTYPE html><title>a</title><p>b<p>c",
        "<html><head><title>a</title><body><dl><dt>b<dd>c</dl><p>d",
        "<ruby>a<rp>(<rt>b<rp>)</ruby>",
        "<select><optgroup label=a><option>b<optgroup label=c><option>d</select>",
        "<table><caption>a<colgroup><col><thead><tr><th>b<tbody><tr><td><p>c<tfoot><tr><td>d</table>",
        "<tr><td>a<td>b<tr><td>c",
        "<head><noscript><img src=a></noscript><title>b</title></head><body></body>",
        "<p>a < b & c</p>",
        '<a title="a > b, c=" href="?d>e=">f</a>',
        "<a href=#>a</a><a href=#top>b</a><a href=#/c>c</a><a href=#%C3%A9>d</a><a name=é></a><a href='#{{ e }}'>e</a>",
    ],
)
def test_sound_pages_have_no_problem(text):
    assert codes(fidelity.parse(text, "html")) == []


@pytest.mark.parametrize(("old", "new"), [('id="times"', 'id="hours"'), ('for="seats"', 'for="places"')])
def test_a_pointer_to_no_id_is_a_problem(old, new):
    broken = edited(PAGE, old, new)
    assert codes(score(PAGE, broken)) == ["undefined-id"]
    assert codes(score(broken, edited(edited(broken, ">Times</a>", ">Hours</a>"), ">Seats<", ">Places<"))) == []


def test_a_repeated_attribute_is_kept():
    report = score("<img src=a>", "<img src=a src=b>")
    assert (codes(report), [change.after for change in report.changes]) == (["syntax"], ["b"])


def test_xhtml_closes_empty_elements_and_needs_every_end_tag():
    seed = {"a.xhtml": "<div><span/><p>a</p><p>b<br/></p></div>"}
    assert_intact(seed, {"a.html": "<div><span></span><p>a<p>b<br></div>"})
    assert codes(fidelity.score(seed, {"a.xhtml": "<div><span/><p>a<p>b<br></p></div>"})) == ["syntax", "syntax"]
    assert not fidelity.score(seed, {"a.html": seed["a.xhtml"]}).intact


def test_deep_nesting_meets_the_limit():
    assert codes(score(PAGE, "<div>" * 10_000)) == ["limit"]
    assert len(list(nodes(fidelity.parse("<ul><li>" * 99 + "a", "html"), "li"))) == 99


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        (PAGE, "html"),
        (TEMPLATE, "html"),
        ('<?xml version="1.0"?>\n<!-- a -->\n<html xmlns="http://www.w3.org/1999/xhtml"><body/></html>', "html"),
        ("<ul>\n<li>a</li>\n</ul>", "html"),
        ("<table><tr><td>a</td></tr></table>", "html"),
        ("<table><name>oak</name></table>", "xml"),
        ('<div xmlns="http://www.tei-c.org/ns/1.0"><p>a</p></div>', "xml"),
        ("# Use\n\n```html\n<!DOCTYPE html>\n<html><p>a</p></html>\n```\n", "markdown"),
    ],
    ids=range(8),
)
def test_detection(text, domain):
    assert fidelity.parse(text).domain == domain


def test_markdown_that_opens_with_html_is_not_a_page():
    assert fidelity.parse('<p align="center"><img src="logo.png"></p>\n\n# Ferry\n\nIt sails.\n').domain != "html"


def test_a_form_between_rows_needs_its_end_tag():
    seed = "<table><form action=a><tr><td><input name=b></tr></form></table>"
    assert codes(fidelity.parse(seed, "html")) == []
    assert codes(score(seed, edited(seed, "</form>", ""))) == ["syntax"]


def test_a_misspelt_tag_in_the_head_does_not_take_in_the_page():
    body = "".join(f"<p>Paragraph {number} of the page.</p>" for number in range(20))
    seed = f'<html><head><link rel="icon" href="a.png"><title>Shop</title></head><body>{body}</body></html>'
    report = fidelity.score(seed, seed.replace("<link", "<lnk"), "html")
    assert [problem.code for problem in report.problems] == ["syntax"]
    assert len(report.changes) == 1
    assert report.score > 0.95
