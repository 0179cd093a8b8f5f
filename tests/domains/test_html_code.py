"""Scripts, styles and JSON within a page."""

import pytest
from support import assert_intact, codes, summary

import fidelity


def check(wrap, seed, same, other):
    assert_intact(wrap.replace("…", seed), wrap.replace("…", same), "html")
    assert fidelity.score(wrap.replace("…", seed), wrap.replace("…", other), "html").changes


# Each row is a text, a rewrite that means the same, and a like one that does not.
@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("if(a){b()}", "\n  if (a) {\n    b();\n  }\n", "if(a);{b()}"),
        ("if (a)\nb()", "if (a) b();", "if (a);\nb()"),
        ("if(a){}else b()", "if (a) {\n}\nelse\nb()", "if(a){};else b()"),
        ("a = 'x  y'", 'a = "x  y";', "a = 'x y'"),
        ("a = 'it\\'s \"b\"'", 'a = "it\'s \\"b\\""', 'a = `it\'s "b"`'),
        ("a = `x\n y${b+`${c}`}`", "  a = `x\n y${ b + `${c}` }`", "  a = `x\n   y${b+`${c}`}`"),
        ("a = `//  x`", "a=`//  x`", "a = `// x`"),
        ("a = /x y'/.test(b)", "a=/x y'/ . test( b )", "a = /x  y'/.test(b)"),
        ("if (a) /x y/.test(b)", "if(a)/x y/.test(b)", "if (a) /x  y/.test(b)"),
        ("a = b / c / d", "a=b/c/d", "a = b / (c / d)"),
        ("function f(){return a}", "function f()\n{\n return a;\n};", "function f(){return\na}"),
        ("switch(a){case 1:{return b;}}", "switch (a) {case 1: {return  b;}}", "switch(a){case 1:{return\nb;}}"),
        ("a\n++b", "a; ++b", "a++\nb"),
        ("a = b\n(c)", "a = b(c)", "a = b;\n(c)"),
        ("a + +b", "a+ +b", "a++b"),
        ("a = [1,2]", "a = [\n1,\n2,\n]", "a = [1,2,,]"),
        ("a = b[0]; c(d)", "a = b[ 0 ]; c(d,)", "a = b[0,]; c(d)"),
        ("a = {b:.50}", "a = { 'b': 0.5, }", "a = {[b]:.50}"),
        ("f(a => b = a)", "f((a) => (b = a))", "f((a => b) = a)"),
        ("x = a && b || c", "x = (a && b) || c", "x = a && (b || c)"),
        ("x = a - b - c", "x = ((a - b) - c)", "x = a - (b - c)"),
        ("x = a ? b : c ? d : e", "x = a ? b : (c ? d : e)", "x = (a ? b : c) ? d : e"),
        ("f(a, b)", "f((a), b)", "f((a, b))"),
        ("x = a?.b.c", "x = (a?.b.c)", "x = (a?.b).c"),
        ("for (;;) a()", "for(;;)a();", "for (;) a()"),
        ("// a\nb()", "  //  a\n  b()", "// a b()"),
        ("class A{b(){}c(){}}d()", "class A {\n b() {}\n c() {}\n}\nd()", "class A{b(){}}c(){}d()"),
        ("a = function(){};b()", "a = function () {}\nb()", "a = function(){}b()"),
        ("do{a()}while(b);c()", "do {\n a()\n} while (b)\nc()", "do{a()}while(b)\n(c())"),
        (
            "switch(a){case 1:{b()}default:{c()}}",
            "switch(a){case 1:{b();}\ndefault:{c();}}",
            "switch(a){case 1:{b()}c()}",
        ),
        ("for (a of /x y/.exec(b)) c()", "for(a of/x y/.exec(b))c()", "for (a of /x  y/.exec(b)) c()"),
        ("for (a of [1]) b()", "for (a of [1,]) b()", "for (a of [1,,]) b()"),
        ("a() /* b */", "a(); /*\n * b\n */", "a() /* b"),
        ("a = ({{ b }}) * 2", "a=({{ b }})*2", "a = {{ b }} * 2"),
        ("a = {{ b }}", "a={{ b }};", "a = { { b } }"),
    ],
)
def test_scripts(seed, same, other):
    check("<script>…</script>", seed, same, other)


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("a{color:#FFF}", "\n  A {\n    COLOR: #fff;\n  }\n", "a{color:#FFE}"),
        ("a{color:#f80}", "a { color: #FF8800 }", "a{color:#f800}"),
        ("#FFF{top:0}", "#FFF { top: 0 }", "#fff{top:0}"),
        ("a b>c{top:0}", "a\n  b > c{top:0}", "ab>c{top:0}"),
        ("a:hover{top:0}", "a:HOVER {top:0}", "a :hover{top:0}"),
        (".a.b{top:0}", ".a.b {top:0;}", ".a .b{top:0}"),
        ("[a=b]{top:0}", "[ a = 'b' ]{top:0}", "[a=B]{top:0}"),
        ("a{content:';  }'}", 'a { content: ";  }" }', "a{content:'; }'}"),
        ("a{top:calc(1px + .5em)}", "a{top:calc( 1PX  +  0.50em )}", "a{top:calc(1px+.5em)}"),
        ("a{b:url(c;D)}", "a{b:url('c;D')}", "a{b:url(c;d)}"),
        ("a{--B:0!important}", "a{--B: 0 !IMPORTANT}", "a{--b:0!important}"),
        ("a{margin:0;margin-top:1px}", "a{margin:0;;margin-top:1px}", "a{margin-top:1px;margin:0}"),
        ("a{top:0}b{top:1px}", "a{top:0}\n\nb{top:1px}", "b{top:1px}a{top:0}"),
        ("@media (a:1) and (b){c{top:0}}", "@media (a: 1) and (b) {c{top:0}}", "@media (a:1) and(b){c{top:0}}"),
        ("a{top:-.5em}", "a{top:-0.50em}", "a{top:.5em}"),
        ("a{b:RGB(var(--C))}", "a{b:rgb(var(--C))}", "a{b:RGB(var(--c))}"),
        ("@media(a){b{top:0}c{top:0}}", "@media (a){b{top:0;}c{top:0}}", "@media(a){b{top:0};c{top:0}}"),
        ("@import 'a';b{top:0}", '@import "a";\nb{top:0}', "@import 'a' b{top:0}"),
    ],
)
def test_styles(seed, same, other):
    check("<style>…</style>", seed, same, other)


@pytest.mark.parametrize("language", ["application/json", "application/ld+json", "importmap", "speculationrules"])
def test_json_is_compared_as_json(language):
    page = f'<script type="{language}">…</script>'
    check(page, '{"a":1.0,"b":["é",2]}', '\n{ "b": ["\\u00e9", 2],\n  "a": 1.0 }\n', '{"a":1.0,"b":[2,"é"]}')
    report = fidelity.score(page.replace("…", '{"a":{"b":1}}'), page.replace("…", '{"a":{"b":2},}'), "html")
    assert (summary(report), codes(report)) == ([("head > script > a > b", "corrupted", "critical")], ["syntax"])


def test_another_language_may_only_change_its_margin():
    check(
        '<script type="text/python">…</script>', "\nif a:\n  b\nc\n", "\n  if a:\n    b\n  c\n ", "\nif a:\n  b\n  c\n"
    )


def test_code_in_attributes():
    check('<p onclick="…">a', "f('b c')", "f( 'b c' );", "f('b  c')")
    check('<p style="…">a', "top:0;left:1px", "top: 0; left: 1px;", "top:0 left:1px")


def test_a_lost_brace_in_a_style_sheet_is_a_problem():
    assert codes(fidelity.score("<style>a{top:0}</style>", "<style>a{top:0</style>", "html")) == ["syntax"]
