"""Where a reply can be read in two ways, nothing is dropped in silence."""

import pytest
from support import codes

from fidelity import read_reply

ROWS = [f"lock {number},{number * 7}\n" for number in range(60)]
TABLE = "".join(ROWS[:30])


@pytest.mark.parametrize(
    ("lead", "other"),
    [
        ("The output continues:", ROWS[30:32]),
        ("The output:", ROWS[30:52]),
        ("For example:", ROWS[:28]),
    ],
)
def test_a_second_block_that_may_be_more_than_a_quotation(lead, other):
    assert codes(read_reply(f"```\n{TABLE}```\n{lead}\n```\n{''.join(other)}```", TABLE)) == ["ambiguous-reply"]


def test_the_sentence_that_names_the_file_may_stand_above_a_snippet():
    read = read_reply(f"In `a.csv` I changed:\n```\n{ROWS[3]}```\nAll of it:\n```\n{TABLE}```", {"a.csv": TABLE})
    assert (read.document, read.problems) == ({"a.csv": TABLE}, ())


def test_a_file_that_a_sentence_only_cites_is_not_the_document():
    assert read_reply(f"I took the figure from `budget.xlsx`:\n```\n{TABLE}```", {"a.csv": TABLE}).document == TABLE


def test_a_named_script_is_no_command_beside_the_document():
    assert list(read_reply(f"```a.csv\n{TABLE}```\n```sh run.sh\nsort a.csv\n```").document) == ["a.csv", "run.sh"]


def test_a_marker_counts_though_as_much_was_added_as_left_out():
    reply = "".join([*ROWS[:5], "# ... existing code ...\n", *ROWS[30:], ROWS[29]])
    assert codes(read_reply(reply, TABLE)) == ["elision"]


def test_a_bare_document_that_ends_within_its_own_fence():
    seed = "# Tides\n\nInstall it:\n\n```sh\npip install tides\npip check\n```\n"
    assert codes(read_reply(seed.partition("pip check")[0], seed)) == ["unclosed-fence"]


def test_a_subheading_may_label_a_block_or_begin_a_document():
    assert codes(read_reply(f"## Locks\n\n```\n{TABLE}```\n")) == ["ambiguous-reply"]


def test_a_paragraph_that_was_added_stays_though_chatter_stands_above_it():
    text = "Dear Ann,\n\nWe meet on Friday.\n\nLet me know if you can come.\n\nBob\n"
    assert read_reply(f"Here is the updated text:\n\n{text}", "Dear Ann,\n\nWe meet on Friday.\n").document == text


def test_a_rewritten_document_is_not_reduced_to_the_block_that_it_gained():
    seed = "The locks open at dawn.\n\nThey close at dusk.\n"
    text = "The locks open at six.\n\n```\nopen --all\n```\n\nThey close at nine.\n"
    assert read_reply(text, seed).document == text
