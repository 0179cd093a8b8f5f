"""Lean 4, as https://lean-lang.org/doc/reference/latest/ defines it."""

import pytest
from support import FIXTURES, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

SUMS = (FIXTURES / "mathlean" / "sums.lean").read_text(encoding="utf-8")
QUEUE = (FIXTURES / "mathlean" / "queue.lean").read_text(encoding="utf-8")
BOTH = "section Order > theorem Sums.both"


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("p → q ↔ a ≤ b ∧ (c ≥ d ∨ r)", r"p -> q <-> a <= b /\ (c >= d \/ r)", True),
        ("p → q", "q → p", False),
        ("a ≠ b", "a != b", False),
        ("fun x => x", "λ x ↦ x", True),
        ("fun | 0 => 1", "fun | 0 ↦ 1", False),
        ("f (a + b) ⟨c, d⟩", "f ( a+b ) ⟨c,d⟩", True),
        ("-∑ x, f⁻¹' x", "- ∑ x, f ⁻¹' x", True),
        ("a < -b", "a <-b", False),
        ("xs[i]", "xs [i]", False),
        ("f^[n] x", "f ^ [n] x", False),
        ("(f x).size", "(f x) .size", False),
        ("n !", "n!", False),
        ("x⁻¹[i]", "x⁻¹ [i]", False),
        ("f (a) fun x => x", "f (a)fun x => x", False),
        ("f ↑x", "f↑x", False),
        ("a + ↑x", "a+↑ x", True),
        ("(α : Type*)", "(α : Type *)", False),
        ("∀ᶠ x in l, p", "∀ ᶠ x in l, p", False),
        ("`(f $x:ident)", "`(f $x : ident)", False),
        ("`(f $xs*)", "`(f $xs *)", False),
        ("`([$xs,*])", "`([$xs, *])", False),
        ("(n : ℕ+)", "(n : ℕ +)", False),
        ("f <| g x", "f $ g x", True),
        ('"a -> b"', '"a → b"', False),
        ('"a b"', '"a  b"', False),
        ('"-- a b"', '"-- a  b"', False),
        ('s!"{f "a b"}"', 's!"{f "a  b"}"', False),
        ('s!"{\n  f ", "}"', 's!"{\n  f ","}"', False),
        ('r#"a" b"#', 'r#"a"  b"#', False),
        ("f '\"' x", "f '\"'  x", True),
        ("«a b»", "«a  b»", False),
    ],
)
def test_spellings_of_a_term(first, second, is_same):
    assert_same_or_changed(f"def x := {first}", f"def x := {second}", is_same, "lean")


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("by simp", "by\n  simp", True),
        ("by simp", "\n  by simp", True),
        ("by simp", "by\nsimp", False),
        ("by\n  intro x\n  exact x", "by\n    intro x\n\n    exact x", True),
        ("by\n  intro x\n  exact x", "by intro x exact x", False),
        ("by\n  intro x\n  exact x", "by\n  intro x\n    exact x", False),
        ("by\n  exact f a b", "by\n  exact f a\n    b", True),
        ("by\n  exact f a b", "by\n  exact f a\n  b", False),
        ("by\n  rw [a, ← b]", "by\n  rw[a,\n  <- b]", True),
        ("by\n  cases h <;> simp", "by\n  cases h <;>\n  simp", True),
        ("by\n  simp at *\n  done", "by\n  simp at * done", False),
        ("by\n  · simp\n    rfl", "by\n  .\n    simp\n    rfl", True),
        ("by\n  · simp\n    rfl", "by\n  · simp\n  rfl", False),
        ("by\n  have h : p := by simp\n  rfl", "by\n  have h : p := by\n    simp\n  rfl", True),
        ("by\n  have h : p := by simp\n  rfl", "by\n  have h : p := by\n  simp\n  rfl", False),
        ("by\n  try simp\n      rfl", "by\n  try simp\n  rfl", False),
        ("by\n  own\n    simp\n    rfl", "by\n  own\n    simp rfl", False),
        (
            "by\n  cases h with | inl a => simp | inr b => rfl",
            "by\n  cases h with\n  | inl a => simp\n  | inr b => rfl",
            True,
        ),
        ("by\n  first | simp | rfl", "by\n  first\n    | simp\n    | rfl", True),
        ("calc a = b := p\n  _ = c := q", "calc\n  a = b := p\n  _ = c :=\n    q", True),
        ("calc a = b := p\n  _ = c := q", "calc a = b := p _ = c := q", False),
        ("\n  let x := f\n  g x", " let x := f\n  g x", True),
        ("\n  let x := f\n  g x", "\n  let x := f\n    g x", False),
        ("\n  { a := 1\n    b := 2 }", "{\n  a := 1\n  b := 2\n}", True),
        ("\n  { a := 1\n    b := 2 }", "{ a := 1 b := 2 }", False),
        ("do\n  if c then a else b\n  d", "do\n  if c then\n    a\n  else\n    b\n  d", True),
        ("do\n  if let some x := c then\n    a\n  b", "do\n  if let some x := c then\n    a\n    b", False),
        ("do\n  for x in xs do\n    a\n    b", "do\n  for x in xs do\n    a\n  b", False),
        ("do\n  let some x ← f | failure\n  g x", "do\n  let some x ← f\n    | failure\n  g x", True),
        ("?a\nwhere finally\n  next =>\n    f\n    g", "?a\nwhere finally\n  next =>\n    f\n  g", False),
        ("go\nwhere\n  go | 0 => 1\n     | _ => 2", "go\nwhere\n  go\n  | 0 => 1\n  | _ => 2", True),
        ("f (a)", "f\n(a)", False),
        ("by\n  simp +arith", "by\n  simp + arith", False),
        ("by\n  simp at h", "by\n  simp at\n    h", False),
        ("by\n  simp at h", "by\n  simp\n    at h", True),
        ("by\n  simp\n  /- why -/\n  rfl", "by\n  /- why -/\n  simp\n  rfl", False),
        ("by\n  simp\n  /- why not -/\n  rfl", "by\n    simp\n    /- why\n    not -/\n    rfl", True),
        ("do\n  match c with\n  | .let d =>\n    f\n    g", "do\n  match c with\n  | .let d =>\n    f g", False),
        ("do\n  match c with\n  | .fun d =>\n    f\n    g", "do\n  match c with\n  | .fun d =>\n    f g", False),
        (
            "fun\n  | a => match b with\n    | c => 1\n  | d => 2",
            "fun\n  | a => match b with\n    | c => 1 | d => 2",
            False,
        ),
        ("do\n  return x", "do\n  return\n    x", False),
        (
            "match a with\n  | 0 =>\n    match b with\n    | 0 => 1\n    | _ => 2",
            "match a with\n  | 0 =>\n    match b with\n    | 0 => 1\n  | _ => 2",
            False,
        ),
    ],
)
def test_wrapping_is_the_same_only_where_it_keeps_the_blocks(first, second, is_same):
    assert_same_or_changed(f"example : t := {first}", f"example : t := {second}", is_same, "lean")


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("theorem t (a : A) {b : B} : p a b := h", "theorem t(a:A)\n    {b :\n  B} :\n    p a\n      b :=\n  h", True),
        ("theorem t (a : A) (b : B) : p := h", "theorem t (b : B) (a : A) : p := h", False),
        ("@[simp, inline] def f := 1", "@[simp,inline]\ndef f := 1", True),
        ("@[simps, to_additive] def f := 1", "@[to_additive, simps] def f := 1", False),
        ("private noncomputable def f := 1", "noncomputable private def f := 1", False),
        ("/-- One. -/ @[simp] def f := 1", "@[simp] /-- One. -/ def f := 1", False),
        ("def f : T\n  | 0 => 1", "def f : T :=\n  | 0 => 1", False),
        ("instance : A where\n  x := 1", "instance : A := where\n  x := 1", False),
        ("def f.{u} := 1", "def f .{u} := 1", False),
        ('macro "a" x:term : term => x', 'macro "a" x : term : term => x', False),
        ('syntax "a" ident* : term', 'syntax "a" ident * : term', False),
        ("structure S where make ::\n  a : A\n  b : B", "structure S where make ::\n  a : A b : B", False),
        ("structure S where make ::\n  a : A\n  b : B", "structure S where\n  make ::\n  a : A\n  b : B", True),
        ("/-- One two. -/\ndef f := 1", "/--\nOne\ntwo.\n-/ def f := 1", True),
        ("/-- One two. -/\ndef f := 1", "/- One two. -/\ndef f := 1", False),
        ("namespace A\ndef f := 1\nend A", "namespace A\n  def f := 1\nend A", True),
        ("namespace A\ndef f := 1\nend A", "namespace A\nend A\ndef f := 1", False),
        ("#guard_msgs in\n#check f", "#guard_msgs in #check f", True),
        ("open A in\ndef f := 1", "open A in def f := 1", True),
        ("inductive T | a | b deriving Repr", "inductive T where\n  | a\n  | b\nderiving Repr", True),
        ("structure S where\n  a : Type*\n  b : B", "structure S where\n  a : Type* b : B", False),
        ("/-! Part -/\ndef f := 1\ndef g := 2", "def f := 1\n/-! Part -/\ndef g := 2", False),
    ],
)
def test_spellings_of_a_command(first, second, is_same):
    assert_same_or_changed(first, second, is_same, "lean")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a ≤ b ∧ a ≠ b", "a ≤ b ∨ a ≠ b", (f"{BOTH} > statement", "corrupted", "critical")),
        ("(h : a < b)", "(h : a > b)", (f"{BOTH} > binder h", "corrupted", "critical")),
        ("(h : a < b)", "{h : a < b}", (f"{BOTH} > binder h", "corrupted", "critical")),
        ("(h : a < b)", "(h : a < b) (x : False)", (f"{BOTH} > binder x", "added", "critical")),
        ("theorem both", "theorem each", (f"{BOTH} > name", "corrupted", "critical")),
        ("theorem both", "lemma both", (f"{BOTH} > spelling", "added", "minor")),
        ("private ", "", (f"{BOTH} > modifier private", "deleted", "major")),
        ("exact wider", "exact other", (f"{BOTH} > proof > step 2 > step 2", "corrupted", "major")),
        ("  constructor\n", "", (f"{BOTH} > proof > step 1", "deleted", "major")),
        ("| 0 => 0", "| 0 => n", ("def Sums.triangle > body > step 1", "corrupted", "critical")),
        ("@[simp] ", "", ("def Sums.triangle > attribute simp", "deleted", "major")),
        ("The sum of", "The product of", ("def Sums.triangle > doc comment", "corrupted", "minor")),
        ("{a b : Nat}", "{a b : Int}", ("section Order > variable {a b : Nat}", "corrupted", "critical")),
    ],
)
def test_a_change_has_its_path_and_severity(old, new, expected):
    assert summary(fidelity.score(SUMS, edited(SUMS, old, new), "lean")) == [expected]


def test_a_field_is_essential():
    change = only_change(QUEUE, edited(QUEUE, "limit : Nat", "limit : Int"), "lean")
    assert (change.path, change.severity) == ("structure Queue > fields > field 2", "critical")


def test_a_statement_may_hold_let_match_and_bars():
    statements = ["let x := 1; x = 1", "match n with | 0 => p | _ => q", "|a| = |b|"]
    text = "".join(f"theorem t : {each} := by simp\n" for each in statements)
    assert [node.shown for node in nodes(fidelity.parse(text, "lean"), "statement")] == statements


@pytest.mark.parametrize("proof", ["sorry", "by sorry", "by\n  admit", "by\n  constructor <;> exact sorryAx _ false"])
def test_a_proof_replaced_by_sorry_is_a_problem(proof):
    seed = "theorem t : True ∧ True := by\n  constructor\n  trivial\n  trivial\n"
    report = fidelity.score(seed, f"theorem t : True ∧ True := {proof}\n", "lean")
    assert codes(report) == ["sorry"]
    assert report.problems[0].span.line == 1 + proof.count("\n")
    assert "theorem t" in report.problems[0].message
    assert all(change.path.startswith("theorem t > proof") for change in report.changes)


def test_sorry_in_a_comment_a_string_or_a_name_is_no_problem():
    assert not fidelity.parse('/-- sorry -/ def not_sorry := "sorry" /- /- a -/ sorry -/ -- admit', "lean").problems


def test_only_a_new_sorry_is_reported():
    seed = "theorem a : p := by sorry\ntheorem b : q := by simp\n"
    assert codes(fidelity.score(seed, edited(seed, "p :=", "r :="), "lean")) == []
    assert codes(fidelity.score(seed, "theorem a : p := by simp\ntheorem b : q := by sorry\n", "lean")) == ["sorry"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("end Order", "end Other", "unmatched-end"),
        ("(h : a < b)", "(h : a < b", "syntax"),
        ("  constructor", "\tconstructor", "syntax"),
        ("(h : a < b)", "(h :\N{NO-BREAK SPACE}a < b)", "syntax"),
        ("@[simp] ", "@[simp] @[inline] ", "syntax"),
        ("numbers. -/", "numbers.", "syntax"),
        ("\n  calc a + 0 = a := Nat.add_zero a\n    _ = b := h", "", "syntax"),
    ],
)
def test_problems(old, new, code):
    assert codes(fidelity.score(SUMS, edited(SUMS, old, new), "lean")) == [code]


def test_a_lost_bracket_costs_one_declaration():
    report = fidelity.score(SUMS, edited(SUMS, "Nat.mul_add, ih]", "Nat.mul_add, ih"), "lean")
    assert report.changes
    assert all(change.path.startswith("theorem Sums.double_triangle") for change in report.changes)


@pytest.mark.parametrize("stray", ["```", "... (the rest is unchanged)"])
def test_what_is_not_lean_leaves_the_proof_before_it_alone(stray):
    report = fidelity.score(SUMS, edited(SUMS, "    grind\n", f"    grind\n{stray}\n"), "lean")
    assert ([change.kind for change in report.changes], codes(report)) == (["added"], ["syntax"])


def test_the_order_of_declarations_counts():
    first, second = "def a := 1\n", "def b := a + 1\n"
    assert only_change(first + second, second + first, "lean").kind == "moved"


@pytest.mark.parametrize(
    "text",
    [
        SUMS,
        QUEUE,
        "import Mathlib\n",
        "theorem t (n : Nat) : n = n := rfl",
        "/-!\n# Notes\n\n* one\n-/\n",
        "module\n\npublic import Own.Basic\n\n/-!\n# Notes\n-/\n",
        "variable {G : Type}\n  [Group G]\n#check G\nexample : True := trivial\n",
    ],
)
def test_it_is_detected_by_content(text):
    assert likely_domains(None, text) == ["mathlean"]
