"""How comments in data may be wrapped and moved."""

import pytest
from support import assert_intact, edited, only_change, summary

import fidelity

YAML = """\
# Settings of the kiln
name: kiln
firing:
  # never above the
  # rating of the shelves
  peak: 1240
  hold: 20  # minutes
  ramp: 80
shelves:
  - size: 30  # cracked
  - size: 40
"""
TOML = '[kiln]\npeak = 1240\nhold = 20  # minutes\ncones = [\n  "six",  # usual\n  "ten",\n]\n'
JSONC = '{\n  "peak": 1240,\n  // minutes\n  "hold": 20\n}\n'


@pytest.mark.parametrize(
    ("suffix", "seed", "old", "new"),
    [
        ("yaml", YAML, "above the\n  # rating", "above\n  # the rating"),
        ("yaml", YAML, "  hold: 20  # minutes", "  # minutes\n  hold: 20"),
        ("yaml", YAML, "  hold: 20  # minutes\n  ramp: 80", "  ramp: 80\n  hold: 20  # minutes"),
        ("yaml", YAML, "- size: 30  # cracked", "- {size: 30}  # cracked"),
        ("yaml", "# Settings\nb: 1\na: 2\n", "b: 1\na: 2", "a: 2\nb: 1"),
        ("yaml", "z: 0\n# old: 1\nb: 1\na: 2\n", "b: 1\na: 2", "a: 2\nb: 1"),
        ("yaml", "a:  # why\n  b: 1\n", "a:  # why", "a:\n  # why"),
        ("toml", "z = 0\n# why\n[a]\nx = 1\n[b]\n[a.c]\n", "[b]\n[a.c]", "[a.c]\n[b]"),
        ("jsonc", JSONC, '// minutes\n  "hold": 20', '"hold": 20 /* minutes */'),
    ],
)
def test_a_comment_stays_with_its_key(suffix, seed, old, new):
    assert_intact({f"a.{suffix}": seed}, {f"a.{suffix}": edited(seed, old, new)})


@pytest.mark.parametrize(
    ("suffix", "seed", "old", "new", "places"),
    [
        ("yaml", YAML, "  # minutes\n  ramp: 80", "\n  ramp: 80  # minutes", ("firing > hold", "firing > ramp")),
        (
            "yaml",
            YAML,
            "  peak: 1240\n  hold: 20  # minutes",
            "  hold: 20  # minutes\n  peak: 1240",
            ("firing > peak", "firing > hold"),
        ),
        (
            "yaml",
            YAML,
            "  # cracked\n  - size: 40",
            "\n  - size: 40  # cracked",
            ("shelves > item 1", "shelves > item 2"),
        ),
        (
            "toml",
            TOML,
            '  # usual\n  "ten",',
            '\n  "ten",  # usual',
            ("kiln > cones > item 1", "kiln > cones > item 2"),
        ),
        ("jsonc", JSONC, '"peak": 1240,\n  // minutes', '// minutes\n  "peak": 1240,', ("hold", "peak")),
    ],
)
@pytest.mark.parametrize("others", [{}, {"other.json": "[1]"}])
def test_a_comment_at_another_key(suffix, seed, old, new, places, others):
    change = only_change({f"a.{suffix}": seed, **others}, {f"a.{suffix}": edited(seed, old, new), **others}, "json")
    assert change.path.endswith('" > place')
    assert (change.before, change.after, change.severity) == (*places, "minor")


def test_a_comment_has_not_moved_if_its_key_changed():
    assert only_change(YAML, edited(YAML, "hold:", "soak:")).path == "firing > hold"
    report = fidelity.score(YAML, edited(YAML, "shelves:\n", "shelves:\n  - size: 20\n"))
    assert summary(report) == [("shelves > item 1", "added", "critical")]


def test_a_comment_keeps_its_key_in_another_format():
    assert_intact({"a.jsonc": JSONC}, {"a.yaml": "hold: 20  # minutes\npeak: 1240\n"})


def test_an_edit_to_one_of_several_like_comments_displaces_none():
    seed = "first: 0\n" + "".join(f"\n# One two\n# three four\n{key}: 1\n" for key in "abc")
    change = only_change(seed, seed.replace("three", "seven", 1), "yaml")
    assert (change.before, change.after) == ("three four", "seven four")
