import re

import pytest
from pylatexenc import latexwalker
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

PAPER = (FIXTURES / "latex" / "weir.tex").read_text("utf-8")
SOURCES = (FIXTURES / "latex" / "sources.bib").read_text("utf-8")
BOTH = {"weir.tex": PAPER, "sources.bib": SOURCES}


def tex(text):
    return {"a.tex": text}


def environment(name, body, arguments=""):
    return f"\\begin{{{name}}}{arguments}{body}\\end{{{name}}}"


def tabular(body):
    return environment("tabular", body, "{lll}")


LIST = environment("itemize", r"\item a")
BOX = environment("minipage", "a", "{1cm}")
FIGURE = environment("figure", "a")
SMALL = environment("small", "a")
SHORT = r"\def\be{\begin{equation}} \newcommand{\ee}{\end{equation}} "


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("one two three", "one\n   two  three", "one\n\ntwo three"),
        ("one\n\ntwo", "one \\par two", "one\ntwo"),
        ("one% note\ntwo", "onetwo % note", "one % note\ntwo"),
        ("one\n% note\ntwo", "one two % note", "one\n% note\n\ntwo"),
        ("one %\n\ntwo", "one\n\ntwo", "one %\ntwo"),
        ("a % long note", "a % long\n  % note", "a % long\n  note"),
        (r"\LaTeX is", "\\LaTeX%\nis", r"\LaTeXis"),
        (r"\emph{a} b", "\\emph\n{a} b", r"\emph{a}b"),
        (r"a\ b", "a\\\nb", r"a\b"),
        (r"a\\b", "a \\\\\n b", r"a\\ \\b"),
        ("see~it now", "see~it\nnow", "see it now"),
        ("$a+b$", r"\( a + b \)", r"\[a+b\]"),
        (r"$\alpha b$", "$ \\alpha\n b $", r"$\alphab$"),
        (r"$a\,b$", r"$a \, b$", r"$a\ b$"),
        ("$x^2 y_{12}$", "$x^{2}y_{12}$", "$x^2 y_12$"),
        (r"$x^\alpha b$", r"$x^{\alpha}b$", r"$x^{\alpha b}$"),
        (r"$x^{\alpha}b$", r"$x^\alpha b$", r"$x^\alphab$"),
        (r"$\int_0^\infty f^*$", r"$\int_{0}^{\infty} f^{*}$", r"$\int_0^\infty f*$"),
        (r"$x^{\pair}$", r"$x ^ {\pair}$", r"$x^\pair$"),
        (r"$\frac{1}{2}3$", r"$\frac123$", r"$\frac{12}3$"),
        (r"$\frac{a}{b}$", r"$\frac a b$", r"$\fracab$"),
        (r"$a\text{ if }b$", r"$a \text{  if } b$", r"$a\text{if}b$"),
        (r"$\mbox{if $a b$ holds}$", r"$ \mbox{if $ab$ holds} $", r"$\mbox{if $a b$holds}$"),
        (r"$\ce{A + B} = c$", r"$\ce{A + B}=c$", r"$\ce{A+B} = c$"),
        (r"\def\t#1{\text{#1}} $\t{a b}=c$", r"\def\t#1{\text{#1}} $\t{a b} = c$", r"\def\t#1{\text{#1}} $\t{ab}=c$"),
        (r"\[a=b\]", environment("equation*", "\n a = b\n"), environment("equation", "a=b")),
        (r"\[a=b\]", r"\[ a = b \]", "$$a=b$$"),
        (environment("align", r"a\\ [b]"), environment("align", "a \\\\\n[ b ]"), environment("align", r"a\\[b]")),
        (environment("align", "a=b"), environment("align", "a=\nb"), environment("align", "a=\n\nb")),
        (r"so \[a\] then", "so\n\\[a\\]\nthen", "so\n\\[a\\]\n\nthen"),
        (f"so {LIST} then", f"so\n{LIST}\nthen", f"so\n{LIST}\n\nthen"),
        (f"so\n\n{FIGURE}\n\nthen", f"so\n{FIGURE}\n\nthen", f"so\n{FIGURE}\nthen"),
        (f"{BOX} {BOX}", f"{BOX}\n{BOX}", f"{BOX}\n\n{BOX}"),
        (BOX + BOX, f"{BOX}%\n{BOX}", f"{BOX}\n{BOX}"),
        (r"\section{A}\label{a}Text", "\\section {A}\n\n\\label{a}\n\nText", r"\section*{A}\label{a}Text"),
        (r"\cite{a,b}", "\\cite{a,\n b}", r"\cite{b,a}"),
        (r"\cref{a,b}", r"\cref {a,b}", r"\cref{a, b}"),
        (r"\verb|a b| c", "\\verb|a b|\nc", r"\verb|a  b| c"),
        (r"\url{a%20b} c", "\\url{a%20b}\nc", "\\url{a%20b}\n% c"),
        (
            environment("verbatim", "\na\n b\n"),
            environment("verbatim", "\na  \n b"),
            environment("verbatim", "\na\nb\n"),
        ),
        (r"\newcommand{\a}[1]{b}", r"\newcommand \a [1] {b}", r"\newcommand{\a}[1]{b }"),
        (r"\def\a#1{b}", r"\def \a #1{b}", r"\def\a#1 {b}"),
        (r"\usepackage[a,b]{c}", "\\usepackage[\n a,\n b\n]{c}", r"\usepackage[b,a]{c}"),
        (tabular(r"a&&b\\"), tabular("\n a &   & b\n"), tabular(r"a&b&\\")),
        (tabular("a&b&"), tabular("a & b & "), tabular("a&b")),
        tuple(environment("tabular", "a&b", columns) for columns in ("{l|@{ }r}", "{ l | @{ } r }", "{l|@{}r}")),
        tuple(rf"\includegraphics[{options}]{{a}}" for options in ("clip,trim=1 2", "clip, trim=1 2", "clip,trim=12")),
        (r"\section{A}", "\\section{%\n A%\n}", r"\section{ A}"),
        (r"\caption{A}", r"\caption{ A}", r"\caption{A }"),
        (r"\section{\TeX}", r"\section{\TeX }", r"\section{\TeX{} }"),
        (f"so {BOX} then", f"so\n{BOX}\nthen", f"so{BOX} then"),
        (rf"\hfill{BOX}", f"\\hfill\n{BOX}", f"\\hfill\n\n{BOX}"),
        (f"so {FIGURE} then", f"so {FIGURE}then", f"so{FIGURE}then"),
        (r"so \def\a{b} then", r"so \def\a{b}then", r"so\def\a{b}then"),
        (f"so {SMALL} then", f"so\n{SMALL}\nthen", f"so {SMALL}then"),
        (r"\includegraphics{a} b", "\\includegraphics{a}\nb", r"\includegraphics{a}b"),
        (r"\input{a} b", "\\input{a}\nb", "\\input{a}\n\nb"),
        (rf"{LIST}\[a\]", f"{LIST}\n\\[a\\]", f"{LIST}\n\n\\[a\\]"),
        (r"a \newpage b", "a\n\n\\newpage\n\nb", r"a b \newpage"),
        (r"\verb]a b] c", r"\verb]a b]  c", r"\verb]a  b] c"),
        (r"\path{a%b} c d", "\\path{a%b} c\nd", r"\path{a%b} cd"),
        ("{\\obeylines a\nb} c d", "{\\obeylines a\nb} c\nd", r"{\obeylines a b} c d"),
        (r"{\obeyspaces a  b} c", r"{\obeyspaces a  b}  c", r"{\obeyspaces a b} c"),
        (SHORT + r"\be a=b \ee", SHORT + "\\be\na = b\n\\ee", SHORT + environment("equation", "a=b")),
    ],
)
def test_only_what_tex_passes_over_is_the_same(seed, same, other):
    assert_intact(tex(seed), tex(same))
    assert not fidelity.score(tex(seed), tex(other)).intact


@pytest.mark.parametrize(
    ("definitions", "command"),
    [
        *(("", name) for name in ("footnote", "rlap", "shortstack", "vtop", "noalign")),
        (r"\newcommand{\T}{\text}", "T"),
        (r"\let\T\text", "T"),
        (r"\def\T#1{\U{#1}} \def\U#1{\mbox{#1}}", "T"),
        (r"\DeclareRobustCommand{\T}[1]{\text{#1}}", "T"),
        (r"\NewDocumentCommand{\T}{m}{\text{#1}}", "T"),
    ],
)
def test_spaces_count_in_text_within_maths(definitions, command):
    seed = rf"{definitions} $x = \{command}{{a b}}$"
    assert_intact(tex(seed), tex(edited(seed, " = ", "=")))
    assert not fidelity.score(tex(seed), tex(edited(seed, "a b", "ab"))).intact


def test_prose_is_not_taken_for_maths_that_a_macro_may_have_ended():
    seed = SHORT + r"\def\en{\end{equation}\noindent} \be x \en the rest \be y \ee"
    assert not fidelity.score(tex(seed), tex(edited(seed, "the rest", "therest"))).intact


@pytest.mark.parametrize(
    "template",
    [
        r"\ensuremath{x+@}",
        environment("math", "x+@"),
        environment("empheq", "x+@", "{align}"),
        SHORT + r"\be x+@ \ee",
        r"\crefrange{a}{@}",
        r"\cites[see]{a}{@}",
        r"\cite<see>{@}",
        r"\lstinputlisting{@.py}",
    ],
)
def test_maths_keys_and_files_are_essential_however_they_are_written(template):
    seed, candidate = (tex(f"So {template.replace('@', letter)} holds.") for letter in "yz")
    assert only_change(seed, candidate).severity == "critical"


def test_a_let_is_one_statement():
    seed = r"\documentclass{article} \let\old=\emph" + environment("document", "a")
    assert only_change(seed, edited(seed, "emph", "textit")).path == r"preamble > \let"


def test_braces_may_nest_deeply():
    seed = r"\section{" + "{" * 30 + "A" + "}" * 30 + "} one"
    assert codes(fidelity.parse(tex(seed))) == []
    assert only_change(tex(seed), tex(edited(seed, "one", "two"))).path.endswith("> paragraph")


def test_a_preamble_may_be_laid_out_anew():
    assert_intact(PAPER, PAPER.replace("}\n\\title", "}\n\n\n\\title").replace("}\n\\author", "}\\author"))


def test_a_file_cut_off_in_its_preamble_loses_only_the_rest():
    head = "\\documentclass{article}\n\\def\\maketitle{Notes}\n"
    report = fidelity.score(head + environment("document", "One and two."), head)
    assert ({change.kind for change in report.changes}, codes(report)) == ({"deleted"}, ["syntax"])


def test_an_environment_that_the_document_declares_verbatim_keeps_its_spaces():
    seed = r"\lstnewenvironment{shell}{}{}" + environment("shell", "\nls  -l\n")
    assert only_change(tex(seed), tex(edited(seed, "  ", " "))).severity == "critical"


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("14 days", "15 days", "Method > paragraph 1 > word 6", "critical"),
        ("advises", "suggests", "Method > paragraph 1 > word 10", "major"),
        ("b > 0", "b < 0", "Method > equation eq:flow", "critical"),
        (r"\( b \)", r"\( c \)", "Method > lemma > paragraph > word 2", "critical"),
        ("gauging, sluices", "gauging", "Method > paragraph 2 > word 8", "critical"),
        (r"\label{sec:method}", r"\label{sec:way}", r"Method > \label", "critical"),
        (r"\ref{tab:flow}", r"\ref{eq:flow}", "Results > paragraph 1 > word 1", "critical"),
        ("{crest}", "{ridge}", "Method > Steps > enumerate > item 1 > word 3", "major"),
        ("in log", "in logs", "Method > Steps > enumerate > item 2 > verbatim > line 1", "critical"),
        ("0.18", "0.81", "Results > table tab:flow > tabular > May > Head", "critical"),
        ("h_{#1}", "g_{#1}", r"preamble > macro \head > definition 3", "critical"),
        ("twice in", "once in", "Method > comment > word 1", "minor"),
    ],
)
def test_a_change_is_named_and_located(old, new, path, severity):
    change = only_change(PAPER, edited(PAPER, old, new))
    assert (change.path, change.kind, change.severity) == (path, "corrupted", severity)
    assert change.seed.line == PAPER.count("\n", 0, PAPER.index(old)) + 1


def test_a_comment_that_swallows_a_line_is_a_deletion():
    report = fidelity.score(PAPER, edited(PAPER, "March\nThe head", "March The head"))
    assert ("Method > paragraph 1 > words 11-14", "deleted", "critical") in summary(report)


def test_a_lost_heading_leaves_its_text():
    assert summary(fidelity.score(PAPER, edited(PAPER, r"\section{Results}", ""))) == [("Results", "deleted", "major")]


def test_a_lost_column_is_one_change():
    rows = [("Tree", "Age", "Girth"), ("Oak", "80", "2.4"), ("Elm", "35", "1.1"), ("Ash", "50", "1.7")]
    seed, candidate = (tex(tabular(r"\\".join("&".join(row[::step]) for row in rows))) for step in (1, 2))
    assert summary(fidelity.score(seed, candidate)) == [("tabular > column Age", "deleted", "critical")]


def test_a_table_is_found_inside_a_command():
    seed = r"\resizebox{5cm}{!}{" + tabular(r"Tree & Age \\ Oak & 80") + "}"
    assert only_change(tex(seed), tex(edited(seed, "80", "81"))).path == "tabular > Oak > Age"


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        (r"\label{tab:flow}", "", "undefined-label"),
        (r"\label{tab:flow}", r"% \label{tab:flow}", "undefined-label"),
        ("{gauging}", "{gaging}", "undefined-citation"),
        (r"\section{Results}", r"\section{Results}\label{sec:method}", "repeated-label"),
        (r"\end{lemma}", "", "unclosed-environment"),
        (r"\end{equation}", "", "unclosed-environment"),
        (r"\end{tabular}", "", "unclosed-environment"),
        (r"\end{verbatim}", "", "unclosed-environment"),
        (r"\end{document}", "", "unclosed-environment"),
        (r"\begin{figure}", "", "syntax"),
        (r"\emph{crest}", r"\emph{crest", "syntax"),
        ("$1.46$", "$1.46", "syntax"),
    ],
)
def test_a_problem_is_found_and_costs_little(old, new, code):
    report = fidelity.score(BOTH, BOTH | {"weir.tex": edited(PAPER, old, new)})
    assert code in codes(report)
    assert report.retention > 0.9


def test_a_misspelt_end_still_ends_its_environment():
    seed = "\n\n".join(environment("quote", f"Saying {number}.\n\nAnd more.") for number in range(3))
    report = fidelity.score(tex(seed), tex(seed.replace(r"\end{quote}", r"\end{quota}", 1)))
    assert [(change.kind, change.after) for change in report.changes] == [("added", r"\end{quota}")]
    assert "unclosed-environment" in codes(report)


def test_a_lost_entry_leaves_its_citation_dangling():
    report = fidelity.score(BOTH, BOTH | {"sources.bib": re.sub(r"(?s)@article.*?\n}", "", SOURCES)})
    assert summary(report) == [("sources.bib > gauging", "deleted", "critical")]
    assert [(each.code, str(each.span)) for each in report.problems] == [("undefined-citation", "weir.tex:15")]


def whole(body):
    return r"\documentclass{article}" + environment("document", body)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (tex(r"\ref{a} \cite{b}"), []),
        (tex(whole(r"\ref{a} \cite{b}")), ["undefined-label"]),
        (tex(whole(r"\ref{a} \input{rest}")), []),
        (tex(whole(r"\ref{a} \input{rest}")) | {"rest.tex": r"\label{a}"}, []),
        (tex(whole(r"\ref{a} \input{rest}")) | {"rest.tex": r"\label{b}"}, ["undefined-label"]),
        (tex(whole(r"\def\mark#1{\label{#1}} \mark{a} \ref{a}")), []),
        (tex(whole(r"\ref{a}" + environment("lstlisting", "\nx\n", "[label=a]"))), []),
        (tex(r"\cite{b}") | {"a.bib": "@misc{c, year=1}"}, ["undefined-citation"]),
        (tex(r"\cite{b} \bibliography{a,more}") | {"a.bib": "@misc{c, year=1}"}, []),
        (tex(r"\cite{b}" + environment("thebibliography", r"\bibitem{b} B", "{9}")), []),
        (tex(r"\cite{c}" + environment("thebibliography", r"\bibitem{b} B", "{9}")), ["undefined-citation"]),
    ],
)
def test_a_key_dangles_only_where_the_document_can_know_it(files, expected):
    assert codes(fidelity.parse(files)) == expected


def test_a_key_that_dangled_before_is_no_new_problem():
    seed = whole(r"See \ref{a} and \ref{b}. \label{b}")
    assert codes(fidelity.score(seed, edited(seed, "See", "Also\n\nsee"))) == []
    assert [each.message for each in fidelity.score(seed, edited(seed, r"\label{b}", "")).problems] == [
        "no label is named b"
    ]


def test_sections_may_be_split_over_files():
    first, second = "\\section{A}\nOne and two.\n", "\\section{B}\nThree and four.\n"
    assert_intact(tex(first + second), {"part1.tex": first, "part2.tex": second})
    assert not fidelity.score(tex(first + second), {"part1.tex": second, "part2.tex": first}).intact


def test_both_formats_are_known_by_their_content():
    assert [fidelity.parse(text).domain for text in (PAPER, SOURCES)] == ["latex", "latex"]
    assert fidelity.parse("# Notes\n\n```tex\n\\documentclass{article}\n```\n").domain == "markdown"


def test_maths_and_headings_agree_with_pylatexenc():
    def walk(found):
        for node in filter(None, found):
            yield node
            yield from walk(getattr(getattr(node, "nodeargd", None), "argnlist", None) or ())
            yield from walk(getattr(node, "nodelist", None) or ())

    body = re.sub(r"\\url.*", "", PAPER[PAPER.index(r"\begin{document}") :])
    theirs = list(walk(latexwalker.LatexWalker(body).get_latex_nodes()[0]))
    formulas = [node.nodelist for node in theirs if getattr(node, "displaytype", None) == "inline"]
    headings = [node.nodeargd.argnlist[-1] for node in theirs if getattr(node, "macroname", "").endswith("section")]
    document = fidelity.parse(PAPER)
    assert len(formulas) == len(headings) == 3
    assert [node.shown[1:-1] for node in nodes(document, "maths")] == [
        "".join(node.latex_verbatim() for node in formula).replace(" ", "") for formula in formulas
    ]
    assert [node.title for node in nodes(document, "heading")] == [node.latex_verbatim()[1:-1] for node in headings]


def test_a_paragraph_split_at_a_comment_keeps_its_words():
    seed = "The weir was raised in spring % check the year\nand the gauge was read daily.\n"
    change = only_change(tex(seed), tex(edited(seed, "year\n", "year\n\n")))
    assert (change.path, change.kind, change.severity) == ("paragraph > break", "added", "minor")


def test_a_space_lost_from_text_in_maths_is_one_change():
    assert only_change(tex(r"So $\text{per day}$ it is."), tex(r"So $\text{perday}$ it is.")).severity == "critical"
