"""Makefiles. Expected values follow https://www.gnu.org/software/make/manual/make.html."""

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

TIDES = (FIXTURES / "makefile" / "tides.mk").read_text()


def score(seed, candidate):
    return fidelity.score(seed, candidate, "makefile")


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("A = x y", "A=x   \\\n\t  y", "A = x  y"),
        ("A = xy", "A =\\\n xy", "A = x\\\ny"),
        ("A = x", "  A  =  x", "A = x "),
        ("A = x # why", "A = x #why", "A = x# why"),
        ("A := x", "A ::= x", "A = x"),
        ("A = x\\#y", "define A\nx#y\nendef", "A = x#y"),
        ("A = $(subst #,x,y)", "A = ${subst #,x,y}", "A = $(subst #,x,z)"),
        ("A = $(B)", "A = ${B}", "A = $B)"),
        ("A = $$$(B)", "A = $$${B}", "A = $$(B)"),
        ("A = $(f $(g a,b),$(C))", "A = ${f ${g a,b},${C}}", "A = $(f ${g a,b},$(C))"),
        ("A = $(if $(B:.c=.$(O)),$(f x))", "A = $(if ${B:.c=.${O}},$(f x))", "A = $(if $(B:.c=.O),$(f x))"),
        ("a: ## Help.", "a:  ## Help.", "a: # Help."),
        ("a:\n\techo $${X} $(X)", "a:\n\techo $${X} ${X}", "a:\n\techo $$(X) $(X)"),
        ("a:\n\tcp $< $@", "a:\n\tcp  $(<) ${@}", "a:\n\tcp $<$@"),
        ("a:\n\tx y", "a: ; x \\\n\t\ty", "a:\n\tx\n\ty"),
        ("a:\n\tx 'b\\\n\tc'", "a:\n\tx 'b\\\nc'", "a:\n\tx 'bc'"),
        ("a:\n\tx $(f a b;')", "a:\n\tx $(f a \\\n\t  b;')", "a:\n\tx $(f a  b;')"),
        ("a:\n\t@-x", "a:\n\t- @ x", "a:\n\t@x"),
        ("a:\n\tx\n\ty", "a:\n\tx\n\n\ty", "a:\n\ty\n\tx"),
        ("a: ;", "a:;", "a:"),
        ("a: b c", "a : b \\\n  c", "a: c b"),
        ("a: b | c", "a: b|c", "a: b c"),
        ("a\\ b: c", "a\\ b:c", "a b: c"),
        ("a:: b", "a::b", "a: b"),
        ("a b &: c", "a b&:c", "a b: c"),
        ("a.o: %.o: %.c", "a.o:%.o:%.c", "a.o: %.o %.c"),
        ("a: B = c", "a:B=c", "B = c"),
        (".PHONY: a b", ".PHONY: b\n.PHONY: a", ".PRECIOUS: a b"),
        (".SUFFIXES: .a .b", ".SUFFIXES:.a .b", ".SUFFIXES: .b .a"),
        ("-include a b", "sinclude  a b", "include a b"),
        ("ifeq (a,b)\nendif", "ifeq (a , b)\nendif", "ifeq ( a,b)\nendif"),
        ("ifeq (a,b)\nendif", "ifeq 'a' \"b\"\nendif", "ifeq 'a ' 'b'\nendif"),
        ("ifdef A\nB = 1\nendif", "ifdef A\n\tB = 1\nendif", "ifndef A\nB = 1\nendif"),
        ("define A\n x\nendef", "define A =\n x\n  endef", "define A\nx\nendef"),
        (
            ".ONESHELL:\na:\n\tx <<E\n\t y\n\tE",
            ".ONESHELL:\na:\n\tx  <<E\n\t y\n\tE",
            ".ONESHELL:\na:\n\tx <<E\n\ty\n\tE",
        ),
    ],
)
def test_same_beside_its_counterexample(seed, same, other):
    assert_intact(seed + "\n", same + "\n", "makefile")
    assert score(seed + "\n", other + "\n").changes


def swapped(before, first, second):
    return f"{before}\n{first}\n{second}\n", f"{before}\n{second}\n{first}\n"


@pytest.mark.parametrize(
    ("before", "first", "second"),
    [
        ("all:", "a: x\n\tp", "b: y\n\tq"),
        ("all:", "%.o: %.c\n\tp", "b: y"),
        ("all:", "%.o: %.c\n\tp", "%.pdf: %.tex\n\tq"),
        ("all:", "$(D)/%.o: %.c\n\tp", "$(D)/%.d: %.c\n\tq"),
        ("all:", "build/%:\n\tp", "push/%:\n\tq"),
        ("all:", "%.gz: %\n\tp", "%: %.o\n\tq"),
        ("all:", "a: x\n\tp", "a: y"),
        ("all:", "a.o: %.o: %.c", "a.o:\n\tp"),
        ("A = x\nB = y\nall:", "$(A): p", "$(B): q"),
        ("A = $(A) $(A)x\nall:", "$(A): p", "b: q"),
        ("S = $(shell find .)\nall:", "a: $(S)", "b: $(S)"),
        ("D = $(O:.o=.d)\nall:", "-include $(D)", "b: $(O)"),
        ("all:\nifdef A\na:\nendif\n\tp", "b:", "c:\nifdef B\n\tq\nendif\nd:\nifdef C\ne:\nendif"),
        ("all:", "-include deps", "b: y"),
        ("", "%.o: %.c\n\tp", "all:"),
        ("", ".PHONY: all", "all:"),
        (".DEFAULT_GOAL := b", "a:", "b:"),
        ("", "A := 1", "B := 2"),
        ("", "A = 1", "B = $(A)"),
        ("B = 0", "A = 1", "B += $(A)"),
        ("", "A = 1", "a:\n\techo $(A)"),
        ("", "ifdef A\nB = 1\nelse\nB = 2\nendif", "ifdef C\nD = 1\nelse\nD = 2\nendif"),
        ("all:", "# About a.\na:\nifdef A\n\tp\nendif", "# About b.\nb:"),
    ],
)
def test_free_order(before, first, second):
    assert_intact(*swapped(before, first, second), "makefile")


@pytest.mark.parametrize(
    ("before", "first", "second"),
    [
        ("", "a:", "b:"),
        ("$(V).SILENT:", "a:", "b:"),
        ("P = %.o\n$(P): %.c", "a:", "b:"),
        ("", "include rules", "a:"),
        ("all:", "%.o: %.c\n\tp", "%.o: %.s\n\tq"),
        ("all:", "lib%.a:\n\tp", "d/%.a:\n\tq"),
        ("all:", "%$(E):\n\tp", "%.o:\n\tq"),
        ("all:", "%: %.c\n\tp", "%: %.o\n\tq"),
        ("P = %.o\nall:", "$(P): %.c\n\tp", "%.o: %.s\n\tq"),
        ("all:", "a: x", "a: y"),
        ("all:", "./a: x", "a: y"),
        ("all:", "a: x\n\tp", "a:\n\tq"),
        ("all:", "ab: a%:\n\tp $*", "ab: %b: x"),
        ("A = x\nB = y $(C)\nC = x\nall:", "$(A): p", "$(B): q"),
        ("D = out\nall:", "$(D)/a:\n\tp", "out/a:\n\tq"),
        ("A = a", "$(A): X = 1", "a: X = 2"),
        ("all:\n.DEFAULT_GOAL :=", "a:", "b:"),
        (".DEFAULT_GOAL ?= b", "a:", "b:"),
        ("", "a:", "A := $(.DEFAULT_GOAL)"),
        ("", "-include a.d", "b:"),
        ("all:", "-include a.d config", "b: $(O)"),
        ("all:", "include rules", ".SUFFIXES:"),
        ("all:", "A := $(shell touch x)", "b: $(shell ls)"),
        ("all:", "a::\n\tp", "a::\n\tq"),
        ("all:", ".SECONDEXPANSION:", "a: $$@.c"),
        ("", "A = 1", "A += 2"),
        ("", "A = 1", "undefine A"),
        ("", "A = 1", "B := $(A)"),
        ("", "A = 1", "B != echo $A"),
        ("B := 0", "A = 1", "B += $(A)"),
        ("B = $(A)", "A = 1", "C := $(B)"),
        ("", "A = 1", "C := $(call A,x)"),
        ("B = A", "A = 1", "C := $($(B))"),
        ("", "A = 1", "ifdef A\nendif"),
        ("", "A = 1", "ifeq ($(A),1)\nendif"),
        ("", "A = 1", "a: $(A)"),
        ("", "A = 1", "a:\nifdef A\n\tp\nendif"),
        ("", "A = 1", ".PHONY: $(A)"),
        ("", "A = 1", "include other"),
        ("", "A = 1", "$(eval A = 2)"),
        ("", "a: A = 1", "a: B := $(A)"),
        ("", "vpath %.c x", "vpath %.c y"),
        ("", "A := $(shell touch x)", "B := $(wildcard x)"),
        ("ifdef A", "B = 1", "endif"),
        ("ifdef A\nifdef B\nendif", "C = 1", "else\nendif"),
    ],
)
def test_order_that_counts(before, first, second):
    assert [change.kind for change in score(*swapped(before, first, second)).changes] == ["moved"]


def test_only_the_move_that_counts_is_reported():
    report = score("A = 1\nB := $(A)\nall:\nx:\ny:\nz:\n", "B := $(A)\nall:\nz:\ny:\nx:\nA = 1\n")
    assert [(change.kind, change.severity) for change in report.changes] == [("moved", "critical")]


def test_a_move_says_why_it_counts():
    change = only_change(*swapped("", "a: x\n\tp", "b:"), "makefile")
    assert change.note == "it changed places with a: the first rule is the default goal"


def test_order_is_free_in_each_file_of_several():
    seed, candidate = swapped("all:", "a:", "b:")
    assert_intact({"Makefile": seed, "x.mk": "A = 1\n"}, {"Makefile": candidate, "x.mk": "A = 1\n"})


@pytest.mark.parametrize(
    ("old", "new", "path", "kind"),
    [
        (" tables\n", "\n", "all > prerequisite tables", "deleted"),
        (" tides.h", "", "%.o > prerequisite tides.h", "deleted"),
        ("| build", "build", "$(PROGRAM) > order-only prerequisite build", "corrupted"),
        ("all install", "all", ".PHONY install", "deleted"),
        ("clean::", "clear::", "clean > target clean", "corrupted"),
        ("PREFIX ?=", "PREFIX =", "PREFIX > operator", "corrupted"),
        ("PREFIX ?=", "PREFAX ?=", "PREFIX", "corrupted"),
        ("harmonics.c", "harmonies.c", "SOURCES > value", "corrupted"),
        ("tides.exe", "tides.com", "ifeq ($(OS),Windows_NT) > PROGRAM > value", "corrupted"),
        ("755", "777", "install: MODE > value", "corrupted"),
        ("-lm", "-lz", "$(PROGRAM) > recipe line 1 > $(CC)", "corrupted"),
        ("exit 1", "exit 0", "install > recipe line 2 > exit", "corrupted"),
    ],
)
def test_an_essential_edit_is_one_critical_change_at_its_line(old, new, path, kind):
    change = only_change(TIDES, edited(TIDES, old, new), "makefile")
    assert (change.path, change.kind, change.severity) == (path, kind, "critical")
    assert change.seed.line == change.seed.end_line == TIDES[: TIDES.index(old)].count("\n") + 1


@pytest.mark.parametrize("margin", ["    ", " "])
@pytest.mark.parametrize("line", ["$(CC) -o $@ $^", "cc -DX=1 a.c", "docker run -v a:b c", "CC=gcc make", "@a # b"])
def test_a_recipe_without_its_tab_is_retained(line, margin):
    seed = f"a: b\n\t{line}\n\tstrip a\n\nb:\n\ttouch b\n"
    report = score(seed, seed.replace("\t", margin))
    assert (report.changes, report.retention) == ((), 1)
    assert [(each.code, each.span.line) for each in report.problems] == [("missing-tab", n) for n in (2, 3, 6)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a:\n\tx\nstrip a", ["missing-tab"]),
        (".RECIPEPREFIX = >\na:\n>x\n\ty", ["missing-tab"]),
        ("a:\n  B = 1", []),
        ("a:\nifdef B\n  $(error no)\nendif", []),
        ("ifdef A\n  a:\n  b: a\nendif", []),
        ("ifdef A\na:\n\tx\nelse\n\tB = 1\nendif", []),
        ("A = 1\n\tx y\n\tz", ["missing-rule"]),
        ("ifdef A", ["syntax"]),
        ("endif", ["syntax"]),
        ("endef", ["syntax"]),
        ("ifdef A\nelse\nelse\nendif", ["syntax"]),
        ("A = $(B", ["syntax"]),
        ("a:\n\techo 'x", ["syntax"]),
        ("Here you are!", ["syntax"]),
    ],
)
def test_problems(text, expected):
    assert codes(fidelity.parse(text + "\n", "makefile")) == expected


def test_a_lost_endif_moves_nothing():
    report = score(TIDES, edited(TIDES, "tides\nendif\n", "tides\n"))
    assert [kind for _, kind, _ in summary(report)] == ["deleted"]
    assert codes(report) == ["syntax"]


def test_a_lost_condition_in_a_recipe_moves_nothing():
    seed = "ifdef A\na:\nifdef B\n\tx 1\nendif\n\ty 2\n\tz 3\nendif\n"
    assert only_change(seed, edited(seed, "ifdef B\n", ""), "makefile").kind == "deleted"


def test_a_shared_recipe_belongs_to_the_last_rule_of_each_branch():
    seed = "all:\nifdef A\na:\nb:\nelse\nc:\nendif\n\tx\n"
    assert only_change(seed, edited(seed, "a:\nb:", "b:\na:"), "makefile").kind == "moved"


def test_a_lost_endef_costs_no_other_variable():
    seed = "define A\nx\nendef\n\ndefine B\ndefine C\ny\nendef\nendef\n\nD = 1\n"
    report = score(seed, seed.replace("endef\n", "", 1))
    assert (report.changes, codes(report)) == ((), ["syntax"])


def test_a_misspelt_define_is_one_change():
    seed = "a:\ndefine A\nx: y\n\tz\nQ = 1\nendef\nB = 1\n"
    report = score(seed, edited(seed, "define", "defne"))
    assert ([change.path for change in report.changes], codes(report)) == (["A"], ["syntax"])


def test_comments_end_where_make_ends_them():
    document = fidelity.parse("# one \\\nA = 1\nb: ; echo '#' # two\nC = $(f #) # three\n", "makefile")
    assert sorted(node.meaning for node in nodes(document, "comment")) == ["one \\ A = 1", "three", "two"]


@pytest.mark.parametrize("name", ["Makefile", "GNUmakefile", "Makefile.in", "rules.mk", None])
def test_detection(name):
    assert fidelity.parse({name: "A = 1\n"} if name else TIDES).domain == "makefile"


def test_a_page_that_quotes_a_makefile_is_not_one():
    assert fidelity.parse(f"# Building\n\nUsage:\n\n```\n{TIDES}```\n").domain == "markdown"
