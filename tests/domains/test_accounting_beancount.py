"""Beancount, checked against its own loader, and against the same books in a journal."""

import io
from collections import Counter
from decimal import Decimal

import pytest
from beancount import loader
from beancount.core.data import Transaction
from beancount.parser import printer
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

LEDGER, BOOKS, PORTFOLIO = (
    (FIXTURES / "accounting" / name).read_text("utf-8")
    for name in ("books.ledger", "books.beancount", "portfolio.beancount")
)


def entry(*postings, head='2024-03-02 * "Shop"'):
    return head + "\n" + "".join(f"  {posting}\n" for posting in postings)


def paid(amount, head='2024-03-02 * "Shop"'):
    return entry(f"Expenses:Food  {amount}", "Assets:Cash", head=head)


def our_postings(text):
    return Counter(
        (transaction.children[0].meaning, account.meaning, Decimal(amount.meaning), commodity.meaning)
        for transaction in nodes(fidelity.parse(text), "transaction")
        for posting in transaction.children
        if posting.kind.name == "posting"
        for account, amount, commodity in [posting.children[:3]]
    )


def their_postings(text):
    return Counter(
        (str(each.date), posting.account, *posting.units)
        for each in loader.load_string(text)[0]
        if isinstance(each, Transaction) and each.flag != "P"
        for posting in each.postings
    )


@pytest.mark.parametrize(
    "text",
    [
        BOOKS,
        PORTFOLIO,
        entry("Assets:A  3 X {1.2345 USD}", "Assets:B  1.10 USD", "Assets:C"),
        entry("Assets:A  3 X @ 1.2345 USD", "Assets:B  2 EUR", "Assets:C"),
        entry("Assets:A  -3 X @@ 12.00 USD", "Assets:C"),
        entry("Assets:A  4 X {{10.00 USD}}", "Assets:C"),
        entry("Assets:A  -(1,000 + 2 * 3) / 4 - 1 USD", "Assets:C"),
        entry("Assets:A  40.00/3 USD", "Assets:C  -40.00/3 USD"),
    ],
    ids=range(8),
)
def test_postings_are_those_that_beancount_loads(text):
    assert our_postings(text) == their_postings(text) != Counter()


@pytest.mark.parametrize(
    "postings",
    [
        ["Assets:A  5.00 USD", "Assets:B  -5.01 USD"],
        ["Assets:A  5.00 USD", "Assets:B  -5.004 USD"],
        ["Assets:A  5 USD", "Assets:B  -4 EUR"],
        ["Assets:A  3 X @ 3.333 USD", "Assets:B  -10.00 USD"],
        ["Assets:A  3 X @ 3.333 USD", "Assets:B  -10 USD"],
        ["Assets:A  3 X {2 USD} @ 3 USD", "Assets:B  -6 USD"],
    ],
)
def test_a_transaction_is_unbalanced_where_beancount_says_so(postings):
    errors = loader.load_string(entry(*postings))[1]
    expected = ["unbalanced-transaction" for error in errors if "does not balance" in error.message]
    assert codes(fidelity.parse(entry(*postings))) == expected


def test_what_beancount_writes_back_lacks_only_comments_and_options():
    entries, errors, _ = loader.load_string(BOOKS)
    assert not errors
    written = io.StringIO()
    printer.print_entries(entries, file=written)
    changes = fidelity.score(BOOKS, written.getvalue()).changes
    assert {change.kind for change in changes} == {"deleted"}
    assert [change.path.rpartition(" > ")[2] for change in changes] == [
        "comment 1",
        "option operating_currency",
        "comment 2",
        "comment",
    ]


@pytest.mark.parametrize(
    ("written", "same", "other"),
    [
        (paid("5 USD"), paid("5.00 USD", '2024/03/02 txn "" "Shop"'), paid("5 USD", '2024-03-02 * "Shop" ""')),
        (paid("5 USD"), paid("10/2 USD"), paid("5 USD", '2024-03-02 ! "Shop"')),
        (paid("2 X {3 USD}"), paid("2 X {2024-03-02, 3 USD}"), paid("2 X {2024-03-01, 3 USD}")),
        (paid("2 X {3 USD}"), paid("2 X {2 # 2 USD}"), paid("2 X @ 3 USD")),
        (paid("5 USD\n  n: 1"), paid("5 USD\n    n: 1.0"), paid('5 USD\n  n: "1"')),
        (paid("5 USD", '2024-03-02 * "Shop" #a ^b'), paid("5 USD", '2024-03-02 * "Shop"\n  ^b #a'), paid("5 USD")),
        ("2024-01-01 open Assets:A USD,EUR\n", "2024-01-01 open Assets:A EUR, USD\n", "2024-01-01 open Assets:A USD\n"),
        (
            "2024-01-01 pad Assets:A Assets:B\n",
            "2024-01-01  pad Assets:A  Assets:B\n",
            "2024-01-01 pad Assets:B Assets:A\n",
        ),
        ('plugin "a"\nplugin "b"\n', 'plugin "a"\n\nplugin  "b"\n', 'plugin "b"\nplugin "a"\n'),
    ],
    ids=range(9),
)
def test_spelling(written, same, other):
    assert_intact({"a.bean": written}, {"a.bean": same})
    assert fidelity.score({"a.bean": written}, {"a.bean": other}).changes


def test_a_pushed_tag():
    first, second = paid("5 USD"), paid("6 USD", '2024-03-03 * "Bar"')
    seed = f"pushtag #trip\n{first}poptag #trip\n{second}"
    assert_intact(seed, second + edited(first, '"Shop"', '"Shop" #trip'))
    moved = f"pushtag #trip\n{first}{second}poptag #trip\n"
    assert summary(fidelity.score(seed, moved)) == [("2024-03-03 Bar > tag", "added", "major")]
    assert codes(fidelity.score(seed, edited(seed, "poptag #trip\n", ""))) == ["syntax"]


def test_a_balance_goes_by_its_date_and_not_by_its_place():
    balance = "2024-03-03 balance Assets:Cash -5 USD\n"
    assert_intact(paid("5 USD") + balance, balance + paid("5 USD"))
    change = only_change(paid("5 USD") + balance, paid("5 USD") + edited(balance, "-5", "-6"))
    assert (change.path, change.severity) == ("2024-03-03 balance Assets:Cash > amount", "critical")


def test_the_order_of_one_days_lots_counts_where_beancount_picks_by_age():
    cheap, dear = (entry(f"Assets:X  1 X {{{cost} USD}}", "Assets:Cash") for cost in (1, 2))
    sale = entry("Assets:X  -1 X {}", "Assets:Cash  5 USD", "Income:Gains", head='2024-04-01 * "Sale"')
    fifo = '2024-01-01 open Assets:X X "FIFO"\n'
    assert_intact(fifo + cheap + dear, fifo + dear + cheap)
    seed, candidate = fifo + cheap + dear + sale, fifo + dear + cheap + sale
    assert their_postings(seed) != their_postings(candidate)
    assert only_change(seed, candidate).path == "2024-03-02 Shop > order of X lots in Assets:X"


def test_a_stray_quote_costs_one_entry():
    report = fidelity.score(BOOKS, edited(BOOKS, '"Rent"', '"Rent'))
    assert codes(report) == ["syntax"]
    assert report.score > 0.9


def test_split_with_includes():
    head, mark, rest = BOOKS.partition("2024-03-08")
    assert_intact(BOOKS, {"main.bean": head + 'include "b/rest.bean"\n', "b/rest.bean": mark + rest})


def test_bare_text_shows_its_format():
    assert list(fidelity.parse(LEDGER).formats.values()) == ["ledger"]
    assert list(fidelity.parse(BOOKS).formats.values()) == ["beancount"]
    assert list(fidelity.parse(paid("$5")).formats.values()) == ["ledger"]


def test_the_same_books_in_both_syntaxes():
    assert_intact(LEDGER, BOOKS)
    assert "commodity spelling" in fidelity.score(LEDGER, BOOKS).not_compared


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("1,200.00 USD", "1,201.00 USD", "2024-03-02 Rent > Expenses:Rent > amount"),
        ("1,200.00 USD", "1,200.00 CAD", "2024-03-02 Rent > Expenses:Rent > commodity"),
        ('* "Rent"', '! "Rent"', "2024-03-02 Rent > status"),
        (" #home", "", "2024-03-02 Rent > tag"),
        ('  code: "1041"\n', "", "2024-03-04 Corner Grocer > code"),
        ("2024-01-01 open Expenses:Rent\n", "", "account Expenses:Rent"),
        ("option", "2024-01-01 open Assets:Yacht\noption", "2024-01-01 open Assets:Yacht"),
        ("option", "2024-04-01 balance Assets:Wallet 200 EUR\noption", "2024-04-01 balance Assets:Wallet"),
    ],
)
def test_damage_shows_across_syntaxes(old, new, path):
    assert only_change(LEDGER, edited(BOOKS, old, new)).path == path


def test_a_symbol_equals_its_code_across_syntaxes_only():
    assert only_change(LEDGER, edited(LEDGER, "$1,200.00", "1,200.00 USD")).path.endswith("commodity")
    journal = entry("Expenses:Food  $5", "Assets:Cash", head="2024-03-02 Shop")
    assert_intact(journal, paid("5 USD"))
    both = journal + edited(journal, "$5", "6 USD")
    assert not fidelity.score(both, paid("5 USD") + paid("6 USD")).intact


def test_two_accounts_do_not_become_one():
    journal = entry("expenses:food  5 USD", "assets:cash", head="2024-03-02 Shop")
    assert_intact(journal, paid("5 USD"))
    assert not fidelity.score(journal + edited(journal, "food", "Food"), paid("5 USD") * 2).intact


def test_an_entry_that_was_unbalanced_before_its_conversion_is_no_new_problem():
    def journal(cash):
        return {"a.ledger": f"2024-03-02 * Shop\n  Expenses:Food  $10.00\n  Assets:Cash  ${cash}\n"}

    converted = {"a.beancount": entry("Expenses:Food  10.00 USD", "Assets:Cash  -9.00 USD")}
    assert_intact(journal("-9.00"), converted)
    assert codes(fidelity.score(journal("-10.00"), converted)) == ["unbalanced-transaction"]
