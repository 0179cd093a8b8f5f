"""How comments in books may be wrapped and moved."""

import pytest
from support import assert_intact, edited, only_change, summary

import fidelity

HEAD = "; Books of the chess club,\n; kept by the treasurer\n"
LATE = "; Paid late, and the\n; fee was waived\n"
RENT = "2024-03-02 Rent\n    Expenses:Rent  $90\n    Assets:Cash\n"
TEA = "2024-03-04 Tea\n    Expenses:Food  $4\n    Assets:Cash\n"
DUES = "2024-03-09 Dues\n    Income:Dues  $-20\n    Assets:Cash\n"


def books(*parts):
    return "\n".join(parts)


SEED = books(HEAD, LATE + RENT, TEA, DUES)


@pytest.mark.parametrize(
    "candidate",
    [
        books(HEAD, DUES, TEA, LATE + RENT),
        books(HEAD + DUES, TEA, LATE + RENT),
        books(HEAD, LATE, RENT, TEA, DUES),
        HEAD + LATE + RENT + TEA + DUES,
        edited(SEED, "club,\n; kept by", "club, kept\n; by"),
        edited(SEED, "the\n; fee", "the fee"),
        {"a.ledger": books(HEAD, TEA, DUES), "b.ledger": LATE + RENT},
    ],
)
def test_a_comment_stays_with_its_transaction(candidate):
    assert_intact(SEED, candidate, "accounting")


@pytest.mark.parametrize(
    ("candidate", "place"),
    [
        (books(HEAD, RENT, LATE + TEA, DUES), "2024-03-04 Tea"),
        (books(HEAD, LATE + DUES, TEA, RENT), "2024-03-09 Dues"),
    ],
)
def test_a_comment_above_another_transaction(candidate, place):
    change = only_change(SEED, candidate)
    assert (change.path, change.severity) == ('comment "Paid late, and the fee was waived" > place', "minor")
    assert (change.before, change.after, change.seed.line) == ("2024-03-02 Rent", place, 4)


def test_a_comment_left_at_the_end():
    change = only_change(books(TEA, LATE + RENT), books(TEA, RENT, LATE))
    assert (change.before, change.after) == ("2024-03-02 Rent", "the end of the file")


def test_a_comment_has_not_moved_if_its_transaction_changed_or_went():
    assert only_change(SEED, edited(SEED, "02 Rent", "03 Rent")).path == "2024-03-02 Rent > date"
    assert summary(fidelity.score(SEED, edited(SEED, RENT, ""))) == [("2024-03-02 Rent", "deleted", "critical")]


def test_a_banner_belongs_to_no_transaction():
    assert_intact(books(RENT, f"; == March ==\n{TEA}", DUES), books(RENT, f"; == March ==\n{DUES}", TEA))


def test_a_comment_within_a_transaction_wrapped_anew():
    seed = edited(RENT, "Rent\n", "Rent\n    ; for the hall\n    ; and the kitchen\n")
    assert_intact(seed, edited(seed, "hall\n    ; and", "hall and"))
    change = only_change(seed, edited(seed, "kitchen", "cellar"))
    assert (change.path, change.seed.line, change.seed.end_line) == ("2024-03-02 Rent > comment", 3, 3)
