"""What the reader of simple YAML accepts, it must read as the events of libyaml do."""

import random
import tracemalloc

import fidelity
from fidelity.options import Options
from fidelity.syntax.yaml.events import Builder
from fidelity.syntax.yaml.simple import SimpleReader
from fidelity.tree import Source, walk

CASES = 1500
FIELDS = ("kind", "name", "title", "key", "start", "end", "digest", "meaning", "shown")
KEYS = ("a", "b", "id", "name", "$ref", "/p/{q}", "x-y.z", "'200'", '"k: #"', "c", "d", "e")
ODD_KEYS = ("on", "200", "null", "<<", "'<< (merge)'", "é", "a b", "k" * 1100)
VALUES = (
    *("word", "two words  ", "a:b", "a#b", "http://x/y?z", "é 語 \U0001f600", "it's", "a, [b]", "a !b", "-x", "(a)"),
    *("1", "-1.50", "010", "0x1F", ".inf", "2001-02-03", "yes", "true", "~", "[]", "{}", "'a: #b'", '" c "', "..."),
)
SLIPS = (*" \n\t-:#'\"[]{}|>&*!?%@`\\,+\x07\x85\xa0", "", ": ", "- ", " #", "\n\n", "\n  ", "\n    \n", "\n  # c\n")


def some_lines(rng, depth):
    """Those of a block collection."""
    lines = []
    is_array = rng.random() < 0.4
    for key in rng.sample(KEYS if rng.random() < 0.9 else KEYS + ODD_KEYS, rng.randint(1, 3)):
        head, margin = "-" if is_array else f"{key}:", " " * rng.choice((0, 1, 2, 2, 2, 4))
        comment, choice = rng.choice(("", "", "", " # note", "  #")), rng.random()
        if depth and choice < 0.4:
            first, *rest = some_lines(rng, depth - 1)
            lines += [f"- {margin}{first}"] if is_array else [head + comment, margin + first]
            lines += [("  " if is_array else "") + margin + line for line in rest]
        elif choice > 0.85:
            lines.append(f"{head} {rng.choice(('|', '>', '|-', '>-'))}")
            lines += [f" {margin}{line}" for line in rng.choices((*VALUES, "# text", "a: b"), k=rng.randint(1, 3))]
        else:
            lines.append(f"{head} {rng.choice(VALUES)}{comment}")
        lines += rng.choice(([], [], [], [], [""], ["# remark"], ["   # remark"]))
    return lines


def described(nodes):
    return [(type(node), *(getattr(node, field) for field in FIELDS)) for root in nodes for node in walk(root)]


def test_simple_yaml_is_read_as_by_libyaml():
    rng = random.Random(1)
    accepted = 0
    for _ in range(CASES):
        margin = rng.choice(("", "  "))
        text = "".join(f"{margin}{line}\n" for line in some_lines(rng, rng.randrange(4)))
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(text) + 1)
            text = text[:at] + rng.choice(SLIPS) + text[at + rng.randrange(2) :]
        ours, theirs = (Source(None, text, Options(max_depth=5)) for _ in range(2))
        if nodes := SimpleReader(ours).read(0, len(ours.text), 1):
            accepted += 1
            builder = Builder(theirs)
            assert described(nodes) == described(builder.read(0, len(theirs.text), (0, 0)) + builder.comments), text
            assert ours._problems == theirs._problems
    assert accepted > CASES // 5


def test_a_wide_indent_takes_little_memory():
    text = " " * 100_000 + "a: 1\n"
    seed = fidelity.parse("a: 1\n" + "# remark\n" * 200, "yaml")
    tracemalloc.start()
    try:
        report = fidelity.score(seed, text)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert not report.problems
    assert peak < 30 * len(text)
