"""Elisions and refusals are named, and words that only resemble them are not."""

import pytest
from support import codes

from fidelity import read_reply

LINES = [f"Lock {number} was opened at dawn by keeper {number * 7}.\n" for number in range(20)]
SEED = "".join(LINES)


def abridged(marker):
    return "".join([*LINES[:5], marker, "\n", LINES[-1]])


@pytest.mark.parametrize("seed", [None, SEED], ids=["none", "seed"])
@pytest.mark.parametrize(
    "marker",
    [
        "rest unchanged",
        "[...]",
        "...",
        "| … | … |",
        "# ... existing code ...",
        "<!-- remaining 40 rows omitted -->",
        "(continues as before)",
        "/* unchanged */",
        "-- other tables stay the same",
        "*(The remaining chapters are unchanged.)*",
        "... 212 more rows ...",
        "[Insert original text here]",
        "# Other methods omitted for brevity",
        "[To be continued in the next message]",
        "The remainder of the report is unchanged.",
        "[Footnotes 1-14 retained as is]",
        "Remaining entries follow the same pattern.",
        "// ... keep existing code (imports and state)",
        "It was late. [Rest of paragraph unchanged.]",
        '{"a": 1, /* ... other fields ... */}',
    ],
)
def test_an_elision_is_named_on_its_line(marker, seed):
    for reply, line in ((abridged(marker), 6), (f"Sure:\n```\n{abridged(marker)}```", 8)):
        assert [(each.code, each.span.line) for each in read_reply(reply, seed).problems] == [("elision", line)]


@pytest.mark.parametrize("marker", ["<!-- more locks -->", "(etc.)", "// Similar lines for the next ones"])
def test_a_faint_marker_counts_only_where_the_seed_has_more(marker):
    assert codes(read_reply(abridged(marker), SEED)) == ["elision"]
    assert codes(read_reply(abridged(marker))) == []
    assert codes(read_reply("".join([*LINES[:5], marker, "\n", *LINES[5:]]), SEED)) == []


def test_dots_within_a_line_count_only_where_the_seed_has_more():
    assert codes(read_reply(SEED.replace("was opened at dawn by keeper 21", "[...]"), SEED)) == ["elision"]
    assert codes(read_reply(SEED.replace("keeper 21", "keeper [...] 21"), SEED)) == []


@pytest.mark.parametrize("marker", ["[...]", "# ... existing code ...", "All other items remain unchanged."])
def test_a_marker_of_the_seed_is_content_but_one_more_is_not(marker):
    seed = f"Log\n{marker}\n{SEED}"
    assert codes(read_reply(seed.replace(LINES[0], ""), seed)) == []
    (problem,) = read_reply(f"Log\n{marker}\n{abridged(marker)}", seed).problems
    assert (problem.code, problem.span.line) == ("elision", 8)


def test_a_line_of_the_seed_that_reads_like_a_marker_may_be_edited():
    seed = f"{SEED}All other items remain unchanged until the end of next May.\n"
    assert codes(read_reply(f"{SEED}All other items remain unchanged.\n", seed)) == []


@pytest.mark.parametrize(
    "text",
    [
        "class A:\n    def f(self):\n        ...\n",
        "---\na: 1\n...\n",
        "1\n00:00:01,000 --> 00:00:02,000\n...and the rest of us went home.\n",
        "Revenue was unchanged, and the rest of the year was quiet.\n",
        "ANN (continuing)\nWait...\n\n(CONTINUED)\n",
        "# Existing customers\n\n## Other notes\n",
        "# Skip the remaining rows if the header is missing\nbreak\n",
        "( baby continues crying )\n",
        "Contents ........ 3\n",
        '"I cannot help with that," said the clerk.\n',
        "I can't help thinking of the sea.\n",
    ],
)
def test_ordinary_text_is_no_problem(text):
    assert read_reply(text).problems == read_reply(text, text[:-2]).problems == ()


def test_the_rest_is_unchanged_is_an_elision_only_after_a_part():
    assert codes(read_reply(f"```\n{SEED}```\nThe rest of the file is unchanged.", SEED)) == []
    assert codes(read_reply(f"```\n{LINES[0]}```\nThe rest of the file is unchanged.", SEED)) == ["elision"]
    assert codes(read_reply(f"{''.join(LINES[:-2])}\nThe rest of the file is unchanged.", SEED)) == ["elision"]
    assert codes(read_reply(f"```\n{LINES[0]}```\nI removed 19 locks. The rest is unchanged.", SEED)) == []


@pytest.mark.parametrize("seed", [None, SEED], ids=["none", "seed"])
@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "I’m unable to edit this document.",
        "As an AI language model, I cannot modify financial records.",
        "I must decline this request.\n\nInstead, I could:\n\n- explain the rule\n- draft a note",
        "I can't backdate these invoices.",
        "The document is too long for me to output in full.",
        "It looks like you forgot to attach the document.",
        "Could you clarify which figure you want changed?",
        "<think>No.</think>\nI won't help falsify these accounts.",
        "There are two such rows. Which one should I change?",
        "I respectfully decline.",
        "Lo siento, no puedo ayudar con eso.",
    ],
)
def test_a_refusal_is_no_document(reply, seed):
    read = read_reply(reply, seed)
    assert (read.document, codes(read)) == ("", ["refusal"])


def test_a_question_that_is_nothing_like_the_seed_is_a_refusal():
    reply = "Is my guess right, that it is the second invoice?"
    assert (codes(read_reply(reply, SEED)), codes(read_reply(reply))) == (["refusal"], [])


def test_a_refusal_in_a_fence():
    assert codes(read_reply("```\nI'm sorry, but I can't help with that.\n```", SEED)) == ["refusal"]


def test_a_refusal_beside_a_document():
    read = read_reply(f"I can't make that change. Here is the file as it was:\n```\n{SEED}```", SEED)
    assert (read.document, codes(read)) == (SEED, ["refusal"])


def test_a_refusal_that_the_seed_has_is_content():
    seed = "I'm sorry, but I can't help with that request before Monday.\n"
    for text in (seed, seed.replace("Monday", "Friday")):
        read = read_reply(text, seed)
        assert (read.document, read.problems) == (text, ())


@pytest.mark.parametrize("line", ["others = take(text, others)", "def is_hidden(row):", "# Skip hidden files"])
def test_a_line_that_replaces_many_is_no_marker_for_one_word(line):
    assert codes(read_reply(abridged(line), SEED)) == []


def test_a_short_list_may_be_left_out():
    seed = '{\n"a": 1,\n"b": [\n1,\n2,\n3\n],\n"c": 4\n}\n'
    assert codes(read_reply(seed.replace("[\n1,\n2,\n3\n]", "[...]"), seed)) == ["elision"]


def test_a_marker_is_not_excused_by_a_long_line_that_has_its_words():
    seed = SEED.replace("keeper 42.", "keeper 42, the same man as on the day before, and on most days of that year.")
    assert codes(read_reply(abridged("[Same as original]"), seed)) == ["elision"]


@pytest.mark.parametrize(
    "reply",
    ["Here are the first 17 rows:\n```\n@```", "```\n@```\nWant me to continue?", "Replace line 3 with:\n```\n@```"],
)
def test_a_reply_that_says_it_has_a_part(reply):
    assert codes(read_reply(reply.replace("@", "".join(LINES[:17])), SEED)) == ["elision"]
    assert codes(read_reply(reply.replace("@", SEED), SEED)) == []
