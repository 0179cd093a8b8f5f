"""The notations of a patch, on one document."""

import json
import pickle
import unicodedata
from textwrap import indent

import pytest

from fidelity import PatchError, SourceError, apply_patch

ABC = "one\ntwo\nthree\n"
TWINS = "def a():\n    x = 1\n    return x\ndef b():\n    x = 1\n    return x\n"
HEADED = "Title\n=======\nold\n"


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def envelope(chunks):
    return f"*** Begin Patch\n*** Update File: f.txt\n{chunks}*** End Patch\n"


def swap(old, new):
    return {"old_str": old, "new_str": new}


def in_each_notation(old, new):
    """Patches that put the lines `new` in place of the line `old`."""
    hunk = f"@@\n-{old}\n" + "".join(f"+{line}\n" for line in new.split("\n"))
    return [block(f"{old}\n", f"{new}\n"), hunk, envelope(hunk), swap(old, new), json.dumps([swap(old, new)])]


def refusal(document, patch):
    with pytest.raises(PatchError) as caught:
        apply_patch(document, patch)
    return str(caught.value)


@pytest.mark.parametrize("form", ["{}", "Sure!\n\n```\n{}\n```\n\n- I changed it.\n", "\ufeff{}", "~~~~text\n{}\n~~~~"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_each_notation_is_found_within_chatter(form, end):
    for patch in in_each_notation("two", "2"):
        if isinstance(patch, str):
            reply = form.format(patch.rstrip("\n")).replace("\n", end)
            assert apply_patch(ABC, reply) == apply_patch(ABC, reply.encode("utf-16-le")) == "one\n2\nthree\n"


@pytest.mark.parametrize(
    "form", ["<think>\n{}\nNo.\n</think>\n{}", "<thinking>{}</thinking>{}", "Hm.\n{}\n</think>\n\n{}"]
)
def test_a_draft_in_the_reasoning_is_not_applied(form):
    for draft, patch in zip(in_each_notation("one", "1"), in_each_notation("two", "2"), strict=True):
        if isinstance(patch, str):
            assert apply_patch(ABC, form.format(draft, patch)) == "one\n2\nthree\n"


def test_a_space_before_the_reply_is_no_indent():
    for patch in in_each_notation("two", "two:\n    2"):
        if isinstance(patch, str):
            assert apply_patch(ABC, " " + patch) == "one\ntwo:\n    2\nthree\n"


APPLIED = {
    "blocks in turn": (ABC, block("two\n", "2\n") + block("2\nthree\n", "end\n"), "one\nend\n"),
    "replacements in turn": (ABC, [swap("hre", "\n"), swap("one", "1\n"), swap("t\ne", "x")], "1\n\ntwo\nx\n"),
    "no new_str": (ABC, {"old_str": "wo\nth"}, "one\ntree\n"),
    "the last newline removed": (ABC, swap("three\n", "3"), "one\ntwo\n3"),
    "the last newline added": ("one", swap("one", "one\n"), "one\n"),
    "everything removed": (ABC, swap(ABC, ""), ""),
    "inline JSON": (ABC, 'Use {"old_str": "two", "new_str": "2"} for it.', "one\n2\nthree\n"),
    "an empty SEARCH appends": ("one", block("", "two\n"), "one\ntwo"),
    "short markers": (ABC, "<<<<< SEARCH\ntwo\n=====\n2\n>>>>> REPLACE", "one\n2\nthree\n"),
    "a fence in a list": (ABC, "1. Do:\n   ```diff\n   @@\n    one\n   -two\n   ```\n", "one\nthree\n"),
    "an underline on both sides": (HEADED, block(HEADED, "Name\n=======\nnew\n"), "Name\n=======\nnew\n"),
    "an underline last": (HEADED, block("Title\n=======\n", "Name\n=======\n"), "Name\n=======\nold\n"),
    "an underline left alone": (HEADED, block("Title\n", "Name\n"), "Name\n=======\nold\n"),
    "a new underline": (ABC, block("two\n", "Two\n=======\n2\n"), "one\nTwo\n=======\n2\nthree\n"),
    "a conflict resolved": (
        "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\nz\n",
        block("<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n", "b\n"),
        "b\nz\n",
    ),
    "fences in a block": ("```\na\n```\n", "```\n" + block("```\na\n", "```sh\nb\n") + "```\n", "```sh\nb\n```\n"),
    "fences in a diff": ("```\na\n```\n", "```diff\n@@\n ```\n-a\n+b\n ```\n```\n", "```\nb\n```\n"),
    "a diff in a block": ("@@ -1 +1 @@\n-a\n", block("@@ -1 +1 @@\n", "@@ -2 +2 @@\n"), "@@ -2 +2 @@\n-a\n"),
    "a block in a diff": ("<<<<<<< SEARCH\na\n", "@@\n <<<<<<< SEARCH\n-a\n", "<<<<<<< SEARCH\n"),
    "an SQL comment": ("-- a\nb\n", "--- f\n+++ f\n@@\n--- a\n+++ c\n b\n", "++ c\nb\n"),
    "lines like a header": ("-- a\nb\n", "@@ -1 +1 @@\n--- a\n+++ c\n@@ -2 +2 @@\n-b\n+d\n", "++ c\nd\n"),
    "a lacking indent": ("  a\n    b\n\n", block("a\n  b\n", "a\n\n  c\n"), "  a\n\n    c\n\n"),
    "an excess indent": ("a\nb\n", "@@\n \ta\n-\tb\n+\tc\n", "a\nc\n"),
    "trailing blanks": ("a  \nb\t\n", block("a\nb\n", "a\nc\n"), "a  \nc\n"),
    "exact before lenient": ("a \na\n a\n", block("a\n", "b\n"), "a \nb\n a\n"),
    "blank context without its space": ("a\n\nb\nb\n", "@@\n a\n\n-b\n+c\n\n", "a\n\nc\nb\n"),
    "wrong numbers": (ABC, "@@ -40,7 +41,9 @@\n one\n-two\n+2\n", "one\n2\nthree\n"),
    "too low a count": (ABC, "@@ -1 +1 @@\n-one\n+1\n two\n-three\n", "1\ntwo\n"),
    "too high a count, fenced": (ABC, "```\n@@ -1,3 +1,3 @@\n-one\n+1\n```", "1\ntwo\nthree\n"),
    "hunks out of order that share context": (ABC, "@@\n two\n-three\n@@\n-one\n two\n", "two\n"),
    "numbers break a tie": ("a\na\na\n", "@@ -2 +2 @@\n-a\n+b\n", "a\nb\na\n"),
    "the end breaks a tie": ("a\na", "@@\n-a\n\\ No newline at end of file\n+b\n", "a\nb\n"),
    "an insertion by number": (ABC, "@@ -1,0 +2 @@\n+x\n", "one\nx\ntwo\nthree\n"),
    "two labels": (ABC, "diff --git a/old b/new\n--- a/old\n+++ b/new\n@@\n-two\n", "one\nthree\n"),
    "the first anchor": (TWINS, envelope("@@ def a():\n-    x = 1\n"), TWINS.replace("    x = 1\n", "", 1)),
    "the second anchor": (TWINS, envelope("@@ def b():\n-    return x\n"), TWINS.removesuffix("    return x\n")),
    "a heading as anchor": ("# A\nx\n# B\nx\n", envelope("@@ # A\n-x\n"), "# A\n# B\nx\n"),
    "stacked anchors": ("a:\n f:\n  x\nb:\n f:\n  x\n", envelope("@@ a:\n@@ f:\n-  x\n"), "a:\n f:\nb:\n f:\n  x\n"),
    "chunks in turn": ("x\na\nx\n", envelope("-a\n+b\n@@\n-x\n+y\n"), "x\nb\ny\n"),
    "End of File": ("x\nx\n", envelope("@@\n-x\n+y\n*** End of File\n"), "x\ny\n"),
    "a chunk that only adds": (ABC, envelope("@@\n+four\n"), ABC + "four\n"),
    "an anchor that is the head of a line": (
        TWINS,
        envelope("@@ def a\n-    x = 1\n"),
        TWINS.replace("    x = 1\n", "", 1),
    ),
    "diff headers in an envelope": (ABC, envelope("--- a/f.txt\n+++ b/f.txt\n@@\n-two\n"), "one\nthree\n"),
    "an envelope closed twice": (ABC, envelope("-two\n") + "*** End Patch\n", "one\nthree\n"),
    "a diff closed like an envelope": (ABC, "@@\n-two\n*** End Patch\n", "one\nthree\n"),
    "a new file's blank lines": ("", "--- /dev/null\n+++ f\n@@ -0,0 +1,4 @@\n+a\n\n+b\n\nDone.\n", "a\n\nb\n"),
    "Cline's markers": (ABC, "------- SEARCH\ntwo\n=======\n2\n+++++++ REPLACE\n", "one\n2\nthree\n"),
    "Roo Code's line numbers": (ABC, block(":start_line:9\n-------\ntwo\n", "2\n"), "one\n2\nthree\n"),
    "a tool call": (ABC, {"command": "str_replace", "path": "/f", **swap("two", "2")}, "one\n2\nthree\n"),
    "old_string": (ABC, 'So {"old_string": "two", "new_string": "2", "replace_all": false}', "one\n2\nthree\n"),
    "a bundle": (
        ABC,
        {"file_path": "f", "edits": [{"oldText": "two", "newText": "2"}, swap("one", "1")]},
        "1\n2\nthree\n",
    ),
    "one block indented": (ABC, indent(block("one\n", "1\n"), "  ") + block("two\n", "    2\n"), "1\n    2\nthree\n"),
    "a closing tag as text": ("a\n</think>\n", block("a\n", "b\n") + block("</think>\n", "c\n"), "b\nc\n"),
    "a here-document": (ABC, "apply_patch <<'EOF'\n" + envelope("-two\n") + "EOF\n", "one\nthree\n"),
}


@pytest.mark.parametrize(("document", "patch", "expected"), APPLIED.values(), ids=APPLIED)
def test_applied(document, patch, expected):
    assert apply_patch(document, patch) == expected
    assert apply_patch(document.replace("\n", "\r\n"), patch) == expected.replace(
        "\n", "\r\n" if "\n" in document else "\n"
    )


SOUND = block("one\n", "1\n")
REFUSED = {
    "nothing": (ABC, "", "holds no edit"),
    "only talk": (ABC, "I cannot do that.", "holds no edit"),
    "an empty list": (ABC, [], "holds no edit"),
    "the same text": (ABC, block("two\n", "two\n"), "holds no edit"),
    "another case": (ABC, block("Two\n", "2\n"), "no match"),
    "part of a line": (ABC, block("tw\n", "2\n"), "no match"),
    "a curly quote": ("it’s\n", envelope("-it's\n"), "no match"),
    "an uneven indent": ("  a\n  b\n", block("a\n b\n", "c\n"), "no match"),
    "a replacement is never lenient": ("a \nb\n", swap("a\nb", "c"), "no match"),
    "twins but for their indent": ("  a\n    a\n", block("a\n", "b\n"), "2 places"),
    "twins that overlap": ("aaa", swap("aa", "b"), "2 places"),
    "twins below one anchor": ("f:\n x\n x\n", envelope("@@ f:\n- x\n"), "2 places"),
    "twin anchors": ("f:\n x\nf:\n x\n", envelope("@@ f:\n- x\n"), "2 places"),
    "a wrong anchor": (ABC, envelope("@@ zero\n-two\n"), "no match for its @@ line"),
    "numbers that are merely near": ("a\nb\nb\nb\na\n", "@@ -2 +2 @@\n-a\n+c\n", "2 places"),
    "numbers beside wrong ones": ("a\na\nb\n", "@@ -2 +2 @@\n-a\n+c\n@@ -9 +9 @@\n-b\n+d\n", "2 places"),
    "numbers after an earlier diff of the file": (
        "x\na\na\na\n",
        "--- f\n+++ f\n@@ -1 +0,0 @@\n-x\n--- f\n+++ f\n@@ -2 +2 @@\n-a\n+b\n",
        "3 places",
    ),
    "an insertion without a place": (ABC, "@@\n+x\n", "many places"),
    "an insertion below an anchor": (ABC, envelope("@@ one\n+x\n"), "Add the lines around it"),
    "overlapping hunks": (ABC, "@@\n-one\n-two\n+x\n@@\n-two\n-three\n+y\n", "Hunk 2 overlaps hunk 1"),
    "a hunk twice": (ABC, "@@\n one\n+x\n" * 2, "overlaps"),
    "a new line out of the indent": ("a\n", block("  a\n", "b\n"), "indented more"),
    "a slip below an underline": (HEADED, block("Title\n=======\nodl\n", "new\n"), "no match"),
    "an underline for a divider": (HEADED, f"<<<<<<< SEARCH\n{HEADED}>>>>>>> REPLACE\n", "lack its divider"),
    "two dividers": (ABC, block("two\n", "2\n=======\n"), "second divider"),
    "a second try in a block": (ABC, block("two\n", "x = 1\n=======\nx = 2\n"), "second divider"),
    "a block twice": (ABC, block("two\n", "two\nmore\n") * 2, "repeats"),
    "only the new lines indented": ("    a\n", block("a\n", "    b\n"), "indented less"),
    "lines past the end": (ABC, block("three\nfour\n", ""), 'ends there, but the hunk goes on with "four"'),
    "an addition above another chunk": (ABC, envelope("@@\n+import x\n@@\n-two\n"), "only adds"),
    "an addition apart from its context": (ABC, envelope("@@\n one\n@@\n+x\n"), "only adds"),
    "an envelope closed early": (ABC, envelope("-two\n") + "+2\n", "stands after"),
    "an anchor that is part of a word": (TWINS, envelope("@@ de\n-    x = 1\n"), "no match for its @@ line"),
    "cut reasoning": (ABC, "<think>\n" + SOUND, "within its reasoning"),
    "reasoning after chatter": (ABC, f"Well.\n<think>\n{SOUND}</think>\n", "drafts"),
    "every occurrence": (ABC, {"old_string": "one", "new_string": "1", "replace_all": True}, '"replace_all"'),
    "no new_string": (ABC, {"old_string": "one"}, "no new_string"),
    "no divider": (ABC, SOUND + "<<<<<<< SEARCH\ntwo\n>>>>>>> REPLACE\n", "no ======= line"),
    "no opening": (ABC, SOUND + "two\n=======\n2\n>>>>>>> REPLACE\n", "Line 9"),
    "no closing": (ABC, "<<<<<<< SEARCH\ntwo\n=======\n2\n" + SOUND, "inside hunk 1"),
    "a misspelt opening": (ABC, block("two\n", "2\n").replace("<<<<", "") + SOUND, "Line 1"),
    "a cut block": (ABC, SOUND + "<<<<<<< SEARCH\ntwo\n=======\n2\n", "cut off"),
    "a cut marker": (ABC, SOUND + "<<", "cut off"),
    "an open fence": (ABC, "```diff\n@@\n-one\n+1\n", "cut off"),
    "a cut envelope": (ABC, envelope("-one\n+1\n").removesuffix("*** End Patch\n"), "cut off"),
    "a cut removal": (ABC, "@@ -9,2 +9,2 @@\n-one\n", "cut off"),
    "cut JSON": (ABC, json.dumps([swap("one", "1"), swap("two", "2")])[:-5], "cut off"),
    "two notations": (ABC, SOUND + "@@\n-two\n+2\n", "one notation"),
    "JSON beside a diff": (ABC, "```\n@@\n-one\n```\n" + json.dumps(swap("two", "2")), "one notation"),
    "a line without its sign": (ABC, "@@\n-one\n+1\ntwo\n-three\n", "breaks hunk 1"),
    "a hunk without its header": (ABC, "```diff\n@@\n-one\n```\nAnd:\n```diff\n-two\n```\n", "outside any hunk"),
    "a stray line in an envelope": (ABC, envelope("-one\n+1\nmore\n@@\n-two\n"), "Line 5"),
    "an unknown key": (ABC, {"old_str": "one", "new_string": "1"}, 'unknown key "new_string"'),
    "a key twice": (ABC, '{"old_str": "one", "old_str": "two"}', "same key twice"),
    "null": (ABC, '{"old_str": "one", "new_str": null}', "must be a string"),
    "an empty old_str": (ABC, swap("", "x"), "empty"),
    "a number": (ABC, 7, "not int"),
    "two files": (ABC, f"a.txt\n{SOUND}b.txt\n" + block("two\n", "2\n"), "only one document"),
    "a deletion": (ABC, "*** Begin Patch\n*** Delete File: f\n*** End Patch", "would delete"),
    "a creation": (ABC, "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n", "already exists"),
    "a binary file": (b"PK\3\4\0\0\0\0one\n", swap("one", "1"), "not text"),
}


@pytest.mark.parametrize(("document", "patch", "words"), REFUSED.values(), ids=REFUSED)
def test_refused(document, patch, words):
    assert words in refusal(document, patch)


def test_a_refusal_shows_the_nearest_lines_by_their_numbers_before_the_patch():
    document = "".join(f"item {number}\n" for number in range(1, 40)) + "Rent: $1,200\x1b\nend\n"
    message = refusal(document, block("item 1\n", "") + block("Rent: $1200\n", "Rent: $1350\n"))
    assert message.startswith("Hunk 2 has no match")
    assert "    40 | Rent: $1,200\\x1b\n" in message
    assert "item 20" not in message


def test_a_refusal_lists_each_place():
    for patch in in_each_notation("    x = 1", "    x = 2"):
        assert [line for line in refusal(TWINS, patch).split("\n") if line.startswith("at ")] == [
            "at line 2:",
            "at line 5:",
        ]


def test_the_error_pickles_and_a_wrong_document_is_no_refusal():
    assert str(pickle.loads(pickle.dumps(PatchError("why")))) == "why"
    with pytest.raises(SourceError, match="not int"):
        apply_patch(7, SOUND)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["", "\n"])
def test_new_lines_are_saved_as_the_file_is(encoding, end, last):
    def saved(text):
        return (("\ufeff" if "utf" in encoding else "") + (text + last).replace("\n", end)).encode(encoding)

    for patch in in_each_notation("café", "5 €\nthé"):
        assert apply_patch(saved("café\n“q”"), patch) == saved("5 €\nthé\n“q”")
        assert apply_patch(saved("“q”\ncafé"), patch) == saved("“q”\n5 €\nthé")


def test_untouched_bytes_stay():
    around = (b"\xc3\xa9\xc3\xa9\xc3\xa9 \xff\r\ne\xcc\x81\x0c\xe2\x80\xa8 \rx\n", b"\r\ny\n\n\x1a")
    for patch in in_each_notation("old", "né\nw"):
        assert apply_patch(b"old".join(around), patch) == "né\r\nw".encode().join(around)


def test_composed_text_finds_decomposed_text_and_leaves_it_so():
    def nfd(text):
        return unicodedata.normalize("NFD", text)

    document = nfd("café\n한글 thé 1 é\n")
    assert apply_patch(document, block("café\n", "café\nnew\n")) == nfd("café\nnew\n한글 thé 1 é\n")
    assert apply_patch(document, swap("글 thé 1", "x")) == nfd("café\n한x é\n")
    assert "no match" in refusal(document, swap("cafe", "x"))


def test_a_declared_encoding_holds_for_a_file_that_is_ascii_so_far():
    document = '<?xml version="1.0" encoding="ISO-8859-2"?>\n<a>x</a>\n'
    assert apply_patch(document.encode(), swap(">x", ">ł")) == document.replace(">x", ">ł").encode("iso-8859-2")


def test_bytes_that_windows_1252_leaves_unassigned_can_be_quoted_and_written():
    assert apply_patch(b"\x81a\n\x90b\n", b"@@\n \x81a\n-\x90b\n+\x8dc\n") == b"\x81a\n\x8dc\n"


def test_a_file_is_patched_in_the_encoding_that_it_is_scored_in():
    document = "# coding: latin-1\nthé thé\nx\n".encode() + b"\xff\n"
    assert apply_patch(document, swap("thé\nx", "thé\né")) == document.replace(b"x", "é".encode())


def test_a_character_that_the_encoding_lacks_is_refused():
    for patch in in_each_notation("café", "a → b"):
        assert "U+2192" in refusal("café\n".encode("cp1252"), patch)


def test_many_hunks_on_lines_that_look_alike():
    lines = ["same" if index % 100 else f"mark {index}" for index in range(20_000)]
    document = "\n".join(lines) + "\n"
    expected = "".join("new\n" if index % 100 == 1 else f"{line}\n" for index, line in enumerate(lines))
    marks = range(0, len(lines), 100)
    for patch in (
        "".join(f"@@ -{at + 2} +{at + 2} @@\n-same\n+new\n" for at in marks),
        "".join(f"@@\n mark {at}\n-same\n+new\n" for at in marks),
        "".join(block(f"mark {at}\nsame\n", f"mark {at}\nnew\n") for at in marks),
        [swap(f"mark {at}\nsame", f"mark {at}\nnew") for at in reversed(marks)],
    ):
        assert apply_patch(document, patch) == expected
    assert "more than 10 places" in refusal(document, "@@\n-same\n+new\n" * 200)
