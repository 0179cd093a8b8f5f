import textwrap

import pytest
from support import FIXTURES, assert_intact, edited, only_change, summary

import fidelity

STORY = (FIXTURES / "fiction" / "ferry.txt").read_text("utf-8")


@pytest.mark.parametrize("width", [4, 17, 40, 500])
def test_a_story_may_be_wrapped_and_indented_anew(width):
    paragraphs = (" ".join(each.split()) for each in STORY.split("\n\n"))
    wrapped = (textwrap.fill(each, width, initial_indent="  ", break_long_words=False) for each in paragraphs)
    assert_intact(STORY, "\n\n\n".join(wrapped), "fiction")


VERSE = "The tide goes out across the sand,\nAnd leaves the boats a mile from land."
DIALOGUE = '"Who is it?"\nNobody answered her, though she had asked it loudly enough.\n"Well?"'


@pytest.mark.parametrize(("lines", "count"), [(VERSE, "2 lines"), (DIALOGUE, "3 lines")])
def test_lines_that_are_run_together_are_one_change(lines, count):
    seed = f"She sang twice.\n\n{lines}\n\n{lines}"
    change = only_change(seed, f"She sang twice.\n\n{lines}\n\n{' '.join(lines.split())}", "fiction")
    assert (change.path, change.severity) == ("paragraph 3 > line breaks", "major")
    assert (change.before, change.after) == (count, "1 line")


def test_verse_may_be_indented_and_its_lines_wrapped():
    assert_intact(
        VERSE, "\n".join(textwrap.fill(line, 20, initial_indent="  ") for line in VERSE.split("\n")), "fiction"
    )


def test_a_capital_that_wrapping_put_first_is_no_verse():
    seed = "Nobody on the island would say a word to\nIlse about it."
    assert_intact(seed, seed.replace("\n", " "), "fiction")


@pytest.mark.parametrize(("word", "severity"), [("“Ten”", "critical"), ("often", "major"), ("tené", "major")])
def test_a_number_word_is_a_whole_word(word, severity):
    assert only_change(f"É {word} came.", "É they came.", "fiction").severity == severity


def test_a_lost_paragraph_break_is_no_wrapping():
    change = only_change(STORY, edited(STORY, 'buttons."\n\n', 'buttons."\n'), "fiction")
    assert (change.path, change.kind) == ("Chapter 1: Low Water > paragraph 3 > break", "deleted")


@pytest.mark.parametrize(
    ("old", "new", "path", "severity"),
    [
        ("£4.60", "£4.06", "Chapter 1: Low Water > paragraph 1 > word 15", "critical"),
        ("twenty-three", "twenty-four", "Chapter 1: Low Water > paragraph 1 > word 8", "critical"),
        ("one button", "two button", "Chapter 1: Low Water > paragraph 1 > word 17", "critical"),
        ("blanket", "quilt", "Chapter 1: Low Water > scene 2 > paragraph 1 > word 26", "major"),
        ("CHAPTER II", "CHAPTER III", "CHAPTER II > word 2", "critical"),
        ("politely", "rudely", "CHAPTER II > THE CROSSING > paragraph 1 > word 18", "major"),
        ("Don’t", "Don't", "CHAPTER II > THE CROSSING > scene 2 > paragraph 1 > word 1", "minor"),
        ("* * *", "~", "Chapter 1: Low Water > scene 2 > ornament", "minor"),
    ],
)
def test_a_change_is_named_by_its_chapter_and_scene(old, new, path, severity):
    change = only_change(STORY, edited(STORY, old, new), "fiction")
    assert (change.path, change.kind, change.severity) == (path, "corrupted", severity)
    assert change.seed.line == STORY.count("\n", 0, STORY.index(old)) + 1


@pytest.mark.parametrize(("lost", "path"), [("* * *", "Chapter 1: Low Water > scene 2"), ("Epilogue", "Epilogue")])
def test_a_lost_heading_or_scene_break_leaves_the_text_after_it(lost, path):
    assert summary(fidelity.score(STORY, edited(STORY, lost, ""), "fiction")) == [(path, "deleted", "major")]


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("Chapter Twenty-One", "Chapter Twenty-One"),
        ("BOOK THE FIRST", "BOOK THE FIRST"),
        ("CHAPITRE IV.\nLe retour", "CHAPITRE IV. Le retour"),
        ("XIV", "XIV"),
        ("7.", "7."),
        ("## The Weir", "The Weir"),
        ("**Chapter 2**", "Chapter 2"),
        ("第三章 渡し", "第三章 渡し"),
        ("Chapter 3 was the one she skipped.", None),
        ("Part of her knew.", None),
        ("I", "I"),
        ("I know.", None),
        ('"STOP!"', None),
    ],
)
def test_what_reads_as_a_heading(line, title):
    change = only_change(f"{line}\n\nIt rained all day.", f"{line}\n\nIt snowed all day.", "fiction")
    assert change.path == (f"{title} > paragraph > word 2" if title else "paragraph 2 > word 2")


def test_chapters_may_be_split_over_files():
    cut = STORY.index("CHAPTER II")
    assert_intact({"ferry.txt": STORY}, {"part1.txt": STORY[:cut], "part2.md": STORY[cut:]}, "fiction")
    assert not fidelity.score(STORY, {"part1.txt": STORY[cut:], "part2.txt": STORY[:cut]}, "fiction").intact


def test_a_story_is_text_unless_its_domain_is_named():
    assert fidelity.parse({"ferry.txt": STORY}).domain == "text"
    assert fidelity.parse({"ferry.txt": STORY}, "novel").domain == "fiction"
