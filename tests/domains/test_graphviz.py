"""DOT, as https://graphviz.org/doc/info/lang.html defines it."""

import pickle

import pydot
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

SHOP = (FIXTURES / "graphviz" / "shop.gv").read_text(encoding="utf-8")


def graph(body):
    """A whole graph, with a statement on each line."""
    if body.startswith(("strict", "digraph", "graph {")):
        return body
    return "{} {{\n{}\n}}\n".format("graph" if "--" in body else "digraph", body.replace("; ", ";\n"))


def score(seed, candidate):
    return fidelity.score(graph(seed), graph(candidate), "graphviz")


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        ("a -> b [color=red, style=bold]", '"a" -> "b" [style="bold"][color=Red]'),
        ("a -> b -> c [color=red]", "b -> c [color=red]; a -> b [color=red]"),
        ("{a b} -> {c d}", "a -> c; a -> d; b -> c; b -> d"),
        ("a, b -> c", "a -> c; b -> c"),
        ("subgraph s {a} subgraph s {b} -> c", "subgraph s {a b} a -> c; b -> c"),
        ("a -> b", "a; b; { a -> b }"),
        ("a:p:n -> b:q", 'a -> b [tailport="p:n", headport=q]'),
        ('a [label="one two"]', 'a [label="one" + " t\\\nwo"]'),
        ("a [width=0.50]", "a [width=.5]"),
        ("a [color=red, shape=box]", "a [shape=box]; a [color=red]"),
        ("rankdir=LR; a", "a; GRAPH [rankdir=LR]"),
        ("a -- b", "b -- a"),
        ("a:n -- b:s [color=red]", "b:s -- a:n [color=red]"),
        ("a -- b [dir=forward, headlabel=x]", "b -- a [dir=back, taillabel=x]"),
        ("strict graph { a -- b [color=blue] }", "strict graph { a -- b; a -- b; b -- a [color=blue] }"),
        ("a -> b [key=k, color=red]", "a -> b [key=k]; a -> b [key=k, color=red]"),
        ("node [shape=box]; a -> b", "a [shape=box]; b [shape=box]; a -> b"),
        ("node [shape=box]; a -> b", "node [shape=box]; a [shape=box]; a -> b"),
        ("edge [color=red]; a -> b; b -> c", "a -> b -> c [color=red]"),
        ("a; node [shape=box]; b", 'node [label="\\N", shape=box]; a [shape=""]; b'),
        ("a; node [shape=box]; a -> b", "a; node [shape=box]; b; a -> b"),
        ("{ node [shape=box]; a } b", "a [shape=box]; b"),
        ("subgraph s { node [shape=box] } subgraph s { a }", "subgraph s { a [shape=box] }"),
        ("subgraph cluster_a { a -> b }", "subgraph cluster_a { a; b } a -> b"),
        ("subgraph p { a subgraph q { a } }", "subgraph p { subgraph q { a } }"),
        ("rankdir=LR; subgraph cluster_a { a }", "subgraph cluster_a { a } rankdir=LR"),
        ("subgraph cluster_a { a } label=x", 'label=x; subgraph cluster_a { label=""; a }'),
        ("a -> c; b -> d; {rank=same a b} {rank=same c d}", "a -> c; b -> d; {rank=same d c} {rank=same b a}"),
        ("a -> b; x; c -> d", "c -> d; x; a -> b"),
        ("a -> b; b [color=red]; c -> d", "c -> d; b [color=red]; a -> b"),
        # `dot -Tplain` puts every node of these at the same place.
        ("a; c; b; a -> b -> c", "a; b; c; a -> b -> c"),
        ("r; x; r -> a; r -> b; a -> x", "r; r -> a; r -> b; a -> x"),
        ('a -> b [style="bold, dashed", constraint=False]', 'a -> b [style="bold,dashed", constraint=false]'),
        ("ordering=out; a -> b; x -> y; a -> c", "ordering=out; x -> y; a -> b; a -> c"),
        (
            'a [label=<<TABLE A="1" B="2">\n <TR><TD>x</TD></TR></TABLE>>]',
            "a [label=<<table b='2' a='1'><tr><td>x</td></tr></table>>]",
        ),
    ],
)
def test_same(seed, candidate):
    assert_intact(graph(seed), graph(candidate), "graphviz")


@pytest.mark.parametrize(
    ("seed", "candidate", "path", "kind", "severity"),
    [
        ("a -> b; b -> c", "a -> b; c -> b", "edge b -> c > ends", "corrupted", "critical"),
        ("a:n -> b:s", "b:s -> a:n", "edge a -> b > ends", "corrupted", "critical"),
        ("a -- b [dir=forward]", "b -- a [dir=forward]", "edge a -- b > ends", "corrupted", "critical"),
        ("edge [headlabel=x]; a -- b", "edge [headlabel=x]; b -- a", "edge a -- b > ends", "corrupted", "critical"),
        ("a -- b [color=red]", "b -- a [color=blue]", "edge a -- b > color", "corrupted", "major"),
        ("a:n -- b", "b:n -- a", "edge a -- b > tailport", "corrupted", "critical"),
        ("a -> b; a -> b; c", "a -> b; c", "edge a -> b #2", "deleted", "critical"),
        ("a -> b -> c", "a -> q -> c", "edge a -> b > ends", "corrupted", "critical"),
        ("a -> {b c d}", "q -> {b c d}", "edge a -> b > ends", "corrupted", "critical"),
        ("a -> {b c d}", "a -> {b q d}", "edge a -> c > ends", "corrupted", "critical"),
        ("a -> {b c d} [color=red]", "a -> {b c d} [color=tan]", "edge a -> b > color", "corrupted", "major"),
        (
            "subgraph cluster_a { a -> b }",
            "subgraph cluster_a { a -> q }",
            "edge a -> b > ends",
            "corrupted",
            "critical",
        ),
        (
            "a -> b; node [shape=box]; b -> c",
            "a -> q; node [shape=box]; b -> c",
            "edge a -> b > ends",
            "corrupted",
            "critical",
        ),
        ("a:n -> b", "a:s -> b", "edge a -> b > tailport", "corrupted", "critical"),
        ("a [label=x]; a -> b", "q [label=x]; a -> b", "node a > id", "corrupted", "critical"),
        ("a [label=x]; a -> b", "a -> b", "node a > label", "deleted", "critical"),
        ("a [color=red, shape=box]; a -> b", "a -> b", "node a > attributes", "deleted", "major"),
        ("a -> b", 'a -> b; a [label=""]', "node a > label", "added", "critical"),
        ("a; b -> c", "b -> c", "node a", "deleted", "critical"),
        ("a [label=1.0]", "a [label=1.00]", "node a > label", "corrupted", "critical"),
        ("a [label=<x>]", 'a [label="x"]', "node a > label", "corrupted", "critical"),
        (
            "a [label=<<b>x</b> <i>y</i>>]",
            "a [label=<<b>x</b><i>y</i>>]",
            "node a > label > text 2",
            "deleted",
            "critical",
        ),
        ("a [color=red, color=tan]", "a [color=tan]", "node a > earlier color", "deleted", "minor"),
        ("node [shape=box]; a -> b -> c", "node [shape=egg]; a -> b -> c", "node [shape]", "corrupted", "major"),
        ("node [shape=box]; a -> b -> c", "a -> b -> c", "node [shape]", "deleted", "major"),
        ("a; edge [color=red]", "a; edge [color=tan]", "edge [color]", "corrupted", "major"),
        (
            "a; node [shape=box, color=red]; b",
            "node [shape=box, color=red]; a; b",
            "node a > defaults",
            "corrupted",
            "major",
        ),
        (
            "a -> b; edge [color=red]; b -> c",
            "edge [color=red]; a -> b; b -> c",
            "edge a -> b > defaults",
            "corrupted",
            "major",
        ),
        ("node [shape=box]; a [shape=egg]; b", "node [shape=box]; a; b", "node a > shape", "deleted", "major"),
        (
            "subgraph cluster_a { a } label=x",
            "label=x; subgraph cluster_a { a }",
            "subgraph cluster_a > defaults",
            "corrupted",
            "critical",
        ),
        ("color=red; subgraph cluster_a { a }", "color=tan; subgraph cluster_a { a }", "color", "corrupted", "major"),
        (
            "subgraph cluster_a { a b }",
            "subgraph cluster_b { a b }",
            "subgraph cluster_a > id",
            "corrupted",
            "critical",
        ),
        (
            "subgraph cluster_a { a b }",
            "subgraph cluster_a { a } b",
            "subgraph cluster_a > node b",
            "deleted",
            "critical",
        ),
        (
            "subgraph cluster_a { node [color=red]; a; b [label=x] } subgraph cluster_b { c }",
            "subgraph cluster_a { node [color=red]; a } subgraph cluster_b { c; b [label=x] }",
            "subgraph cluster_a > node b",
            "moved",
            "critical",
        ),
        (
            "ordering=out; a -> b; a -> c",
            "ordering=out; a -> c; a -> b",
            "order of the edges of a",
            "corrupted",
            "major",
        ),
        ("r; b; r -> a; r -> b", "r; r -> a; r -> b", "node b > position", "corrupted", "minor"),
        ("a; b; c; d", "b; c; d; a", "node a > position", "corrupted", "minor"),
        ("a; b; a -> c; b -> c", "b; a; b -> c; a -> c", "node a > position", "corrupted", "minor"),
        ("a; c; b; a -> b -> c -> a", "a; b; c; a -> b -> c -> a", "node c > position", "corrupted", "minor"),
        ("{rank=same a b}", "{rank=same b a}", "node a > position", "corrupted", "minor"),
        ("b [label=x]; r -> a; r -> b", "r -> a; r -> b", "node b > label", "deleted", "critical"),
        ("r -> b; r -> a; b; a", "r -> a; b; a", "edge r -> b", "deleted", "critical"),
        (
            "a; b; subgraph cluster_x {a} subgraph cluster_y {a b}",
            "a; b; subgraph cluster_y {a b} subgraph cluster_x {a}",
            "node a > cluster",
            "corrupted",
            "critical",
        ),
        (
            "ordering=out; a -> b [label=x]; a -> c; a -> b",
            "ordering=out; a -> b; a -> c; a -> b [label=x]",
            "order of the edges of a",
            "corrupted",
            "major",
        ),
        (
            "ordering=out; a -- b; a -- c",
            "ordering=out; c -- a; b -- a",
            "order of the edges of a",
            "corrupted",
            "major",
        ),
        ("a -> b; a -> c; d -> a", "q -> b; q -> c; d -> q", "node a > id", "corrupted", "critical"),
        (
            "subgraph cluster_x {a [label=x]; b} a -> b",
            "subgraph cluster_x {q [label=x]; b} q -> b",
            "node a > id",
            "corrupted",
            "critical",
        ),
        ("node [shape=box]; a; b; c", "a; b; c; node [shape=box]", "node a > defaults", "corrupted", "major"),
        ("node [shape=box, color=red]; a", "a", "node [shape, color]", "deleted", "major"),
        (
            "node [shape=box, color=red]; a",
            "nod [shape=box, color=red]; a",
            "node [shape, color]",
            "corrupted",
            "major",
        ),
        ("subgraph cluster_a {a}", "subgraph a {a}", "subgraph cluster_a > id", "corrupted", "critical"),
        ("a -> b [label=x]; b -> c", "a -> b; b -> c [label=x]", "edge a -> b > label", "moved", "critical"),
        ("strict digraph { a -> b }", "digraph { a -> b }", "strict", "deleted", "critical"),
        ("a -> b; b -> c", "a -- b; b -- c", "type", "corrupted", "critical"),
        ("a -> b // slow", "a -> b // fast", "comment", "corrupted", "minor"),
    ],
)
def test_one_change(seed, candidate, path, kind, severity):
    report = score(seed, candidate)
    assert summary(report) == [(path, kind, severity)]
    assert not report.problems


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        ("node [color=red]; a; node [color=tan]; b", "node [color=tan]; a; node [color=red]; b"),
        ("a -> b; edge [color=red]; a -> b", "edge [color=red]; a -> b; a -> b"),
        ("a -> b; node [shape=box]; a; c", "node [shape=box]; a; c; a -> b"),
        ("{rank=same a b} {rank=same c d}", "{rank=same a c} {rank=same b d}"),
        ("rank=same; {a b} c", "rank=same; a b c"),
        ("a -> {}; b", "b"),
        ("a -- b [tailport=n]", "b -- a [tailport=n]"),
        ('a -- b [pos="1,1 2,2"]', 'b -- a [pos="1,1 2,2"]'),
        ("color=red; subgraph p { subgraph cluster_a { a } }", "subgraph p { subgraph cluster_a { a } } color=red"),
        ("a -> B", "a -> b"),
        ("a -- b [style=tapered]", "b -- a [style=tapered]"),
        ('a -- b [color="red;0.3:blue"]', 'b -- a [color="red;0.3:blue"]'),
        (r'a -- b [label="from \T"]', r'b -- a [label="from \T"]'),
        ("a [label=<<b>x</b><!-- c --> <b>y</b>>]", "a [label=<<b>x</b><!-- c --><b>y</b>>]"),
    ],
)
def test_not_the_same(seed, candidate):
    assert score(seed, candidate).changes
    assert score(candidate, seed).changes


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("audit -> mailer", "mailer -> audit", 34), ("fontsize=11", "fontsize=12", 4), ("On hand", "On order", 21)],
)
def test_a_change_is_at_its_line(old, new, line):
    change = only_change(SHOP, edited(SHOP, old, new))
    assert change.seed.line == change.candidate.line == line


def test_a_moved_default_says_how_far_it_reaches():
    (change,) = score("node [shape=box]; a; b; c; d", "a; b; c; node [shape=box]; d").changes
    assert (change.before, change.after) == ("shape=box", "none (also for 2 more)")


def test_a_renamed_node_hides_no_other_change():
    report = score("a [color=red]; a -> b [label=x]; c -> a", "q [color=tan]; q -> b [label=y]; c -> q")
    assert {change.path for change in report.changes} == {"node a > id", "node a > color", "edge a -> b > label"}


def test_a_misspelt_subgraph_is_two_new_nodes_and_a_lost_name():
    report = score("subgraph cluster_a {label=x; a; b}", "subgrph cluster_a {label=x; a; b}")
    assert {change.path for change in report.changes} == {"node subgrph", "node cluster_a", "subgraph cluster_a > id"}


def test_an_edge_turned_onto_its_twin_is_at_its_line():
    (change,) = score("a -> b; x -> y; b -> a", "b -> a; x -> y; b -> a").changes
    assert (change.before, change.after, change.candidate.line) == ("a -> b", "b -> a", 2)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('label="Front end"', 'label="Front end'),
        ('(signed in)"]', "(signed in)]"),
        ("[weight=3]", "[weight=3"),
        ("[weight=3]", "weight=3]"),
        ("</table>>]", "</table>]"),
        ("[width=1.50] }", "[width=1.50]"),
        ("    }\n\n    subgraph cluster_back", "\n    subgraph cluster_back"),
        ("audit -> mailer", "audit -- mailer"),
        ("audit -> mailer", "audit -> "),
        ("digraph shop", "digrph shop"),
        ("    customer -> proxy", "    }\n    customer -> proxy"),
        ("/* How", "Here it is:\n/* How"),
    ],
)
def test_a_syntax_error_costs_one_statement(old, new):
    report = fidelity.score(SHOP, edited(SHOP, old, new))
    assert set(codes(report)) == {"syntax"}
    assert report.retention > 0.85
    assert len(report.changes) <= 3


def test_a_syntax_error_moves_no_node():
    report = score("a; b; c; a -> c; b -> c", "a = ; b; c; a -> c; b -> c")
    assert codes(report) == ["syntax"]
    assert not any(change.path.endswith("position") for change in report.changes)


def test_an_edge_to_a_cluster_that_is_not_there():
    report = fidelity.score(SHOP, edited(SHOP, "lhead=cluster_front", "lhead=cluster_side"))
    assert [(problem.code, problem.span.line) for problem in report.problems] == [("undefined-cluster", 25)]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_edges_agree_with_pydot_and_its_output_is_intact():
    text = graph('node [shape=box]; a [label="x \\"y\\""]; a -> b -> c [weight=2]; subgraph cluster_s { d; e }; c -> d')
    (theirs,) = pydot.graph_from_dot_data(text)
    expected = [f"{edge.get_source()} -> {edge.get_destination()}" for edge in theirs.get_edges()]
    assert [node.shown for node in nodes(fidelity.parse(text, "dot"), "ends")] == expected
    assert_intact(text, theirs.to_string(), "dot")


def test_defaults_are_compared_in_each_of_several_files():
    seed = {"a.gv": graph("x; node [shape=box]; y"), "b.gv": graph("p -> q")}
    report = fidelity.score(seed, {**seed, "a.gv": graph("node [shape=box]; x; y")})
    assert summary(report) == [("a.gv > node x > defaults", "corrupted", "major")]


def test_a_parsed_seed_can_be_pickled():
    seed = pickle.loads(pickle.dumps(fidelity.parse(SHOP)))
    assert fidelity.score(seed, SHOP).intact


@pytest.mark.parametrize(
    "body", ["{" * 5000, "{{{0}}} -> {{{0}}}".format(" ".join(map(str, range(3000))))], ids=["deep", "dense"]
)
def test_a_candidate_past_a_limit_is_refused(body):
    assert codes(score("a -> b", body)) == ["limit"]


@pytest.mark.parametrize(
    ("text", "is_dot"),
    [
        (SHOP, True),
        ('strict graph "a b" {}', True),
        ("# Title\n\n```dot\ndigraph { a }\n```\n", False),
        ("graph TD\n  a --> b{c}\n", False),
    ],
)
def test_detection_by_content(text, is_dot):
    assert ("graphviz" in likely_domains(None, text)) == is_dot
