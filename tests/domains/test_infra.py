"""Terraform and other HCL. What is the same follows HCL's specification and `terraform fmt`."""

import hcl2
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

SHOP = (FIXTURES / "infra" / "shop.tf").read_text(encoding="utf-8")
BLOCKS = [f"{block}\n}}\n" for block in SHOP.removesuffix("\n}\n").split("\n}\n")]


def score(seed, candidate):
    return fidelity.score(seed, candidate, "infra")


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("1500", "1.5e3", '"1500"'),
        ("-2", "(-2.0)", "2"),
        ("true", '"${true}"', '"true"'),
        ("a.b", '"${ a.b }"', '"a.b"'),
        ("a.b", '"${\n  a.b\n}"', '"${a.b} "'),
        ('"é\\"x"', '"\\u00e9\\u0022x"', '"e\\"x"'),
        ('"$${a}"', '"\\u0024{a}"', '"${a}"'),
        ('"\\u0024${a}"', '"\\u0024${ a }"', '"$${a}"'),
        ('"a\\n  b\\n"', "<<EOT\na\n  b\nEOT", "<<EOT\na\nb\nEOT"),
        ("<<A\na\n b\nA", "<<-B\n    a\n     b\n  B", "<<B\n    a\n     b\n  B"),
        ('"\\\\n\\n"', "<<A\n\\n\nA", "<<A\n\n\nA"),
        ("<<A\n${a}\n  b\nA", "<<-A\n  ${a}\n    b\n  A", "<<-A\n${a}\n    b\n  A"),
        ('"a${b}c"', '"a ${~ b ~} c"', '"a ${b} c"'),
        ('"%{if a}b%{endif}"', '"%{ if (a) }b%{ endif }"', '"%{if a} b%{endif}"'),
        ('"x${f({a = 1, b = 2})}"', '"x${f({ b = 2, a = 1 })}"', '"x${f({a = 2, b = 1})}"'),
        ("[1, 2]", "[\n  1,\n  2,\n]", "[2, 1]"),
        ("{ a = 1, b = 2 }", '{\n  "b" : 2\n  a = 1\n}', "{ a = 2, b = 1 }"),
        ("{ (a) = 1 }", '{ "${a}" = 1 }', "{ a = 1 }"),
        ("{ a.b = 1 }", "{ a.b : 1 }", '{ "a.b" = 1 }'),
        ("{ a = 1, a = 2 }", "{ a = 1\n a = 2 }", "{ a = 2, a = 1 }"),
        ("f({ a = 1, b = 2 })", "f(\n  { b = 2, a = 1 },\n)", "g({ a = 1, b = 2 })"),
        ("f(g([1]), [2])", "f(g([1],), [2],)", "f(g([1], [2]))"),
        ("f(a...)", "f( a ... )", "f(a)"),
        ("a + b * c", "a + (b * c)", "(a + b) * c"),
        ("a - b - c", "(a - b) - c", "a - (b - c)"),
        ("a - b", "(a)-(b)", "a-b"),
        ("!a && b", "(!a) && b", "!(a && b)"),
        ("a ? b : c ? d : e", "(\n  a\n  ? b\n  : (c ? d : e)\n)", "(a ? b : c) ? d : e"),
        ("a[0].b", "a.0.b", "a[1].b"),
        ("a[*].b", "a.*.b", "a.b"),
        ("a[*].b[0]", "a.*.b.0", "a.*.b[0]"),
        ("a[*].b[0]", "(a)[*].b[0]", "(a[*].b)[0]"),
        ("[for a in b : a if c]", "[\n  for a in b :\n  a\n  if c\n]", "[for a in b : a]"),
        ("{ for a, b in c : a => b... }", "{\n  for a,b in c:\n  a=>b...\n}", "{ for a, b in c : a => b }"),
    ],
)
def test_spelling_of_an_expression(seed, same, other):
    assert_intact(f"x = {seed}", f"x = {same}", "infra")
    report = score(f"x = {seed}", f"x = {other}")
    assert "critical" in {change.severity for change in report.changes}
    assert not report.problems


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ('resource "a" "b" {\n  c = 1\n}', "resource a b { c = 1 }", "data a b { c = 1 }"),
        ('module "a" {}', "module a {\n}", 'resource "module" "a" {}'),
        ("a {\n  b = 1\n  c = 2\n}", "a {\nc=2\nb=1\n}", "a {\n  b = 2\n  c = 1\n}"),
        ("a {\n  b { c = 1 }\n}", "a {\n  b {\n    c = 1\n  }\n}", "a {\n  b = { c = 1 }\n}"),
        ("a {\nb {}\nc = 1\nb { d = 1 }\n}", "a {\nc = 1\nb {}\nb { d = 1 }\n}", "a {\nb { d = 1 }\nc = 1\nb {}\n}"),
        ("a {\nb {}\nc {}\n}", "a {\nb {\n}\nc {\n}\n}", "a {\nc {}\nb {}\n}"),
        ('a {\nb {}\ndynamic "b" {}\n}', "a {\nb {}\ndynamic b {}\n}", 'a {\ndynamic "b" {}\nb {}\n}'),
        ('a {\np "x" {}\np "y" {}\n}', "a {\np x {}\np y {}\n}", 'a {\np "y" {}\np "x" {}\n}'),
        ('run "a" {}\nrun "b" {}\nc {}', 'run "a" {}\nc {}\nrun "b" {}', 'run "b" {}\nrun "a" {}\nc {}'),
        ("locals {\n  a = 1\n  b = 2\n}", "locals { b = 2 }\nlocals { a = 1 }", "a = 1\nb = 2"),
        ("terraform {\na = 1\nb {}\n}", "terraform {\nb {}\n}\nterraform { a = 1 }", "terraform { a = 1 }\nb {}"),
        ('include "a" {}\ninclude "b" {}', "include a {}\ninclude b {}", 'include "b" {}\ninclude "a" {}'),
        ('variable "a" { type = map }', "variable a { type = map(any) }", "variable a { type = map(string) }"),
        ('a { type = "string" }', 'a { type = "${"string"}" }', "a { type = string }"),
        ("p {\na {}\n}\np {\nb {}\n}", "p {\nb {}\n}\np {\na {}\n}", "p {\na {}\nb {}\n}"),
    ],
)
def test_spelling_and_order_of_blocks(seed, same, other):
    assert_intact(seed, same, "infra")
    report = score(seed, other)
    assert report.changes
    assert not report.problems


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "line"),
    [
        ("from_port   = 22", "from_port   = 23", "aws_security_group.web > ingress 2 > from_port", "corrupted", 39),
        ('"eu-west-1"', '"us-east-1"', "var.region > default", "corrupted", 16),
        ('"shop-', '"store-', "local.name", "corrupted", 24),
        ('"~> 5.40"', '"~> 5.4"', "terraform > required_providers > aws > version", "corrupted", 6),
        ("s3:GetObject", "s3:*", "module.labels > policy > Statement > item 1 > Action > item 1", "corrupted", 61),
        ("/var/log", "/tmp", "aws_instance.web > script > line 2", "corrupted", 54),
        ("> 2 ?", ">= 2 ?", "aws_instance.web > count", "corrupted", 50),
        ('"aws_instance" "web"', '"aws_instance" "app"', "aws_instance.web", "corrupted", 49),
        ('"aws_instance"', '"aws_spot_instance"', "aws_instance.web", "corrupted", 49),
        ("Browsers\n  ingress", "Browsers\n  egress", "aws_security_group.web > ingress 1", "corrupted", 32),
        ('  source = "./labels"\n', "", "module.labels > source", "deleted", 59),
        (
            "  lifecycle {\n    create_before_destroy = true\n  }\n",
            "",
            "aws_security_group.web > lifecycle",
            "deleted",
            44,
        ),
    ],
)
def test_one_edit_is_one_critical_change(old, new, path, kind, line):
    change = only_change(SHOP, edited(SHOP, old, new), "infra")
    assert (change.path, change.kind, change.severity, change.seed.line) == (path, kind, "critical", line)


def test_a_type_may_lose_its_quotes_but_not_gain_them():
    old, new = 'variable "a" { type = "list" }', 'variable "a" { type = list(string) }'
    assert score(old, new).intact
    assert summary(score(old, 'variable "a" { type = list }')) == [("var.a > type", "corrupted", "critical")]
    assert codes(score(new, old)) == ["quoted-type"]


def test_a_block_renamed_with_its_references_is_one_change():
    renamed = SHOP.replace("var.region", "var.place").replace('variable "region"', 'variable "place"')
    report = score(SHOP, renamed)
    assert summary(report) == [("var.region", "corrupted", "critical")]
    assert not report.problems


def test_a_reference_to_another_block_is_a_change():
    change = only_change(SHOP, edited(SHOP, "region = var.region", "region = var.zones"), "infra")
    assert change.path == "provider.aws > region"


def test_a_provider_goes_by_its_alias():
    seed = 'provider "aws" {\n  alias = "west"\n  retries = 3\n}\nprovider "aws" { retries = 5 }\n'
    assert only_change(seed, edited(seed, "3", "4"), "infra").path == "provider.aws.west > retries"


def test_top_level_blocks_in_any_order_and_any_files():
    assert_intact(SHOP, "".join(reversed(BLOCKS)), "infra")
    first = {"main.tf": "".join(BLOCKS[:4]), "web.tf": "".join(BLOCKS[4:])}
    second = {"main.tf": "".join(BLOCKS[::2]), "web.tofu": "".join(BLOCKS[1::2])}
    assert_intact({"main.tf": SHOP}, first)
    assert_intact(first, second)


def test_locals_and_settings_split_over_files():
    whole = "terraform {\n  a = 1\n  b {}\n}\nlocals {\n  c = 1\n  d = local.c\n}\n"
    parts = {"a.tf": "terraform { a = 1 }\nlocals { d = local.c }", "b.tf": "locals { c = 1 }\nterraform {\nb {}\n}"}
    assert_intact({"main.tf": whole}, parts)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("dev.tfvars", "prod.tfvars"),
        ("a.auto.tfvars", "b.auto.tfvars"),
        ("main.tf", "override.tf"),
        ("main.tf", "main.tofu"),
        ("main.tf", "modules/net/main.tf"),
        ("admin.hcl", "reader.hcl"),
    ],
)
def test_files_that_are_not_one_module_keep_their_own_values(first, second):
    report = fidelity.score({first: "size = 1", second: "size = 9"}, {first: "size = 9", second: "size = 1"})
    assert report.changes


@pytest.mark.parametrize("other", ["terraform.tfvars", "a.auto.tfvars", "a.pkr.hcl", ".hidden.tf", "a_override.tf"])
def test_a_record_may_not_pass_between_a_module_and_a_file_that_is_no_part_of_it(other):
    seed = {"main.tf": "a {}\nb { c = 1 }", other: "d = 2"}
    assert summary(score(seed, {"main.tf": "a {}", other: "d = 2\nb { c = 1 }"})) == [("b", "moved", "major")]
    assert score(seed, {"main.tf": "a {}\nb { c = 1 }\nd = 2"}).changes


@pytest.mark.parametrize(
    ("kept", "lost", "path"),
    [("dev.tfvars", "prod.tfvars", "prod.tfvars"), ("a/main.tf", "b/main.tf", "b"), ("net/main.tf", "main.tf", "c")],
)
def test_a_lost_file_leaves_the_other_as_it_was(kept, lost, path):
    both, one = {kept: "a = 1\nb = 2", lost: "c = 3"}, {kept: "a = 1\nb = 2"}
    assert summary(score(both, one)) == [(path, "deleted", "critical")]
    assert only_change(one, both).kind == "added"
    edit = score(both, {kept: "a = 1\nb = 5"}).changes
    assert [(each.candidate.file, each.candidate.line) for each in edit if each.candidate] == [(kept, 2)]


def test_a_module_in_a_folder_may_be_split_too():
    seed = {"main.tf": "a {}", "net/main.tf": "# One\nb { c = 1 }\nd {}"}
    assert_intact(seed, {"main.tf": "a {}", "net/b.tf": "# One\nb { c = 1 }", "net/d.tf": "d {}"})
    assert only_change(seed, {**seed, "net/main.tf": "# One\nb { c = 2 }\nd {}"}).path == "net > b > c"


def test_loaded_values_may_be_split():
    assert_intact({"terraform.tfvars": "a = 1\nb = 2"}, {"terraform.tfvars": "a = 1", "b.auto.tfvars": "b = 2"})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"main.tf": "a { b = var.c }"}, ["undefined-variable"]),
        ({"main.tf": 'a { b = "x${local.c}" }'}, ["undefined-local"]),
        ({"main.tf": "a { b = var.c.d }", "variables.tf": 'variable "c" {}'}, []),
        ({"main.tf": "a { b = var.c }", "net/variables.tf": 'variable "c" {}'}, ["undefined-variable"]),
        ({"main.tf": 'a { b = "var.c $${var.c}" } # var.c'}, []),
        ({"main.tf": "a { b = [for var in c : var.name] }"}, []),
        ({"main.tf": "a { b = [[for var in c : 1], var.name] }"}, ["undefined-variable"]),
        ({"a.pkr.hcl": "variables { c = 1 }\na { b = var.c }"}, []),
        ({"a.tf": "locals { b = 1 }", "b.tf": "locals { b = 1 }"}, ["repeated-declaration"]),
        ({"a.tf": "resource a b {}\nresource a b {}\nresource a b {}"}, ["repeated-declaration"]),
        ({"a.tf": "provider a {}\nprovider a {}\nmoved {}\nmoved {}"}, []),
        ({"a.tf": "a {\n  b = 1\n  b = 2\n}"}, ["repeated-key"]),
    ],
)
def test_problems(files, expected):
    assert codes(fidelity.parse(files)) == expected


def test_a_lost_declaration_is_a_deletion_and_a_problem_at_its_use():
    report = score(SHOP, SHOP.replace(BLOCKS[2], ""))
    assert summary(report) == [("var.region", "deleted", "critical")]
    assert [(each.code, each.span.line) for each in report.problems] == [("undefined-variable", 11)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("var.x + 1", "var.x + 2", []),
        ("  b = var.x + 1\n", "", []),
        ("[var.y]", "[]", []),
        ("[var.y]", "[var.z]", ["undefined-variable"]),
    ],
)
def test_variables_that_the_seed_does_not_declare_either(old, new, expected):
    seed = "a {\n  b = var.x + 1\n  c = [var.y]\n}\nd { e = f(var.x, var.y) }\n"
    assert codes(score(seed, edited(seed, old, new))) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"eu-west-1"', '"eu-west-1'),
        ('"eu-west-1"', '"eu\\west-1"'),
        ('["0.0.0.0/0"]', '["0.0.0.0/0"'),
        ("  EOT\n", ""),
        ("true\n  }\n}", "true\n  }"),
        ("true\n  }\n}", "true\n  }\n}\n}"),
        ("  }\n\n  ingress", "\n  ingress"),
        ("${var.region}", "${var.region"),
        ("from_port   = 22\n   ", "from_port   = 22"),
        ("count  =", "count  =\n"),
        ("  lifecycle", "  /* lifecycle"),
    ],
)
def test_a_syntax_error_costs_little(old, new):
    report = score(SHOP, edited(SHOP, old, new))
    assert set(codes(report)) == {"syntax"}
    assert report.retention > 0.9


@pytest.mark.parametrize("header", ['resource "a" "b {', 'resource a" "b" {', 'resource "a", "b" {'])
def test_a_broken_label_does_not_cost_the_block(header):
    seed = 'resource "a" "b" {\n  c = 1\n  d = 2\n  e = 3\n}\n'
    report = score(seed, edited(seed, 'resource "a" "b" {', header).replace("3", "4"))
    assert ([change.path for change in report.changes], codes(report)) == (["a.b", "a.b > e"], ["syntax"])


def test_every_block_may_lose_its_brace():
    seed = "".join(f'resource "a" "b{number}" {{\n  c = {number}\n}}\n' for number in range(250))
    report = score(seed, seed.replace("}\n", ""))
    assert (report.retention, codes(report)) == (1, ["syntax"] * 250)


def test_a_heredoc_may_hold_what_looks_like_a_block():
    document = fidelity.parse('a {\n  b = <<X\n}\nresource "c" "d" {\n# e\nX\n}\n', "infra")
    assert [node.meaning for node in nodes(document) if node.meaning] == ['}\nresource "c" "d" {\n# e\n']


def test_deep_nesting_meets_the_limit():
    assert codes(score("a = 1", "a = " + "[" * 5000)) == ["limit"]


@pytest.mark.parametrize(
    ("seed", "same", "other"),
    [
        ("a {}\n\n# b\nc {}\nd {}", "a {}\nd {}\n// b\nc {}", "a {}\n\nc {}\n# b\nd {}"),
        ("a = [\n1, # b\n2,\n]", "a = [\n1, /* b */\n2]", "a = [\n1,\n2, # b\n]"),
        ("a { b = 1 } # c\nd {}", "a {\n  b = 1 # c\n}\nd {}", "a { b = 1 }\nd {} # c"),
        (
            "a {\n# x\nb {}\nb { c = 1 }\n}",
            "a {\n  /* x */\n  b {}\n\n  b { c = 1 }\n}",
            "a {\nb {}\n# x\nb { c = 1 }\n}",
        ),
        ("a {}\n####\n# Net\n####\nb {}\nc {}", "a {}\n####\n# Net\n####\nc {}\nb {}", "a {}\nb {}\nc {}"),
        (
            "a {}\n# x\nlocals {\nb = 1\nc = 2\n}",
            "a {}\n# x\nlocals {\nc = 2\nb = 1\n}",
            "a {}\nlocals {\nb = 1\nc = 2\n}",
        ),
        (
            "a {}\n# x\nlocals { b = 1 }\nlocals { c = 2 }",
            "a {}\nlocals {\nc = 2\n# x\nb = 1\n}",
            "a {}\nlocals { b = 1 }\n# x\nlocals { c = 2 }",
        ),
        ("a = f(\nb, # x\nc, # y\n)", "a = f(b, /* x */ c /* y */)", "a = f(\nb, # y\nc, # x\n)"),
    ],
)
def test_a_comment_belongs_to_what_it_stands_at(seed, same, other):
    assert_intact(seed, same, "infra")
    assert only_change(seed, other, "infra").severity == "minor"


def test_what_python_hcl2_writes_back_is_intact():
    seed = "".join(line for line in SHOP.replace(" # never the world", "").splitlines(True) if "# " not in line)
    assert_intact(seed, hcl2.dumps(hcl2.loads(seed)), "infra")


def test_detection():
    assert fidelity.parse(SHOP).domain == "infra"
    assert fidelity.parse({"prod.tfvars": "a = 1"}).domain == "infra"
    assert fidelity.parse({"notes": f"# Notes\n\nRun this:\n\n```\n{SHOP}```\n"}).domain != "infra"
