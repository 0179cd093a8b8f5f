"""Ledger and hledger. What is expected follows the manuals of the two programs."""

import decimal
import random
import subprocess
import sys
from datetime import date, timedelta

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

RENT = "2024-03-02 Rent\n    Expenses:Rent    $1,200.00\n    Assets:Checking\n"
HEADER = "; Household books\n\naccount Assets:Checking\nalias card=Liabilities:Card\nP 2024-01-01 EUR $1.09\n"
CATEGORIES = ("Food", "Fuel", "Books", "Travel")


def entry(*postings, head="2024-03-02 Shop"):
    return head + "\n" + "".join(f"    {posting}\n" for posting in postings)


def paid(amount, head="2024-03-02 Shop"):
    return entry(f"Expenses:Food  {amount}", "Assets:Cash", head=head)


def hledger(text):
    return {"books.journal": text}


def score(seed, candidate):
    return fidelity.score(seed, candidate, "accounting")


def _transactions():
    rng = random.Random(1)
    for day in range(199):
        category = rng.choice(CATEGORIES)
        text = entry(
            f"Expenses:{category}  ${rng.randrange(100, 9999) / 100:.2f}",
            rng.choice(["card", "Assets:Checking"]),
            head=f"{date(2024, 1, 1) + timedelta(day)} {category} shop {day % 7}",
        )
        yield category, f"; receipt {day}\n{text}" if day % 10 == 0 else text
        if day == 61:
            yield "Rent", RENT


TRANSACTIONS = list(_transactions())
LEDGER = "\n".join([HEADER, *(text for _, text in TRANSACTIONS)])


def by_category(head=""):
    files = {}
    for category, text in sorted(TRANSACTIONS, key=lambda each: each[1], reverse=True):
        name = f"parts/{category.lower()}.ledger"
        files[name] = files.get(name, head) + "\n" + text
    return files


def test_one_wrong_amount_is_one_critical_change_at_its_line():
    report = score(LEDGER, edited(LEDGER, "$1,200.00", "$1,201.00"))
    assert summary(report) == [("2024-03-02 Rent > Expenses:Rent > amount", "corrupted", "critical")]
    change = report.changes[0]
    assert (change.before, change.after) == ("$1,200.00", "$1,201.00")
    assert change.seed.line == change.candidate.line == LEDGER[: LEDGER.index("$1,200")].count("\n") + 1
    assert not report.problems


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (RENT, f"{RENT}\n{RENT}", ("2024-03-02 Rent #2", "added", "critical")),
        (RENT, f"{RENT}\n{paid('$75', '2024-03-03 Casino')}", ("2024-03-03 Casino", "added", "critical")),
        (RENT, "", ("2024-03-02 Rent", "deleted", "critical")),
        ("$1,200", "€1,200", ("2024-03-02 Rent > Expenses:Rent > commodity", "corrupted", "critical")),
        ("$1,200", "1,200", ("2024-03-02 Rent > Expenses:Rent > commodity", "corrupted", "critical")),
        ("03-02 Rent", "02-03 Rent", ("2024-03-02 Rent > date", "corrupted", "critical")),
        ("Expenses:Rent", "Expenses:Rant", ("2024-03-02 Rent > Expenses:Rent > account", "corrupted", "critical")),
        ("02 Rent", "02 * Rent", ("2024-03-02 Rent > status", "added", "major")),
        ("account Assets:Checking\n", "", ("account Assets:Checking", "deleted", "critical")),
        ("P 2024-01-01 EUR $1.09\n", "", ("P 2024-01-01 EUR", "deleted", "critical")),
        ("=Liabilities:Card", "=Assets:Card", ("alias card > account", "corrupted", "critical")),
        ("; Household books\n", "", ("comment 1", "deleted", "minor")),
    ],
)
def test_damage_to_200_transactions(old, new, expected):
    assert summary(score(LEDGER, edited(LEDGER, old, new))) == [expected]


def test_a_lost_alias_is_reported_with_the_postings_that_it_sent_elsewhere():
    changes = summary(score(LEDGER, edited(LEDGER, "alias card=Liabilities:Card\n", "")))
    assert changes[0] == ("alias card", "deleted", "critical")
    assert len(changes) == 1 + LEDGER.count("    card\n")


@pytest.mark.parametrize(
    "files",
    [
        {"main.ledger": HEADER + "".join(f"include {name}\n" for name in by_category()), **by_category()},
        {"main.ledger": HEADER + "include parts/*.ledger\n", **by_category()},
        {"top.ledger": HEADER, **by_category("include ../top.ledger\n")},
        {"top.ledger": HEADER, **by_category()},
        by_category(HEADER),
    ],
    ids=["includes", "glob", "header included", "header apart", "header copied"],
)
def test_split_by_category_and_sorted_again(files):
    assert_intact(LEDGER, files)
    damaged = {**files, "parts/rent.ledger": edited(files["parts/rent.ledger"], "1,200", "1,201")}
    assert only_change(LEDGER, damaged).candidate.file == "parts/rent.ledger"


def test_a_split_that_does_damage():
    parts = by_category()
    includes = "".join(f"include {name}\n" for name in parts)
    whole = {"main.ledger": HEADER + includes, **parts}
    forgotten = {**whole, "main.ledger": edited(whole["main.ledger"], "include parts/rent.ledger\n", "")}
    assert codes(score(LEDGER, forgotten)) == ["missing-include"]
    assert summary(score(whole, forgotten)) == [("include parts/rent.ledger", "deleted", "major")]
    twice = {**whole, "main.ledger": whole["main.ledger"] + "include parts/rent.ledger\n"}
    assert codes(score(LEDGER, twice)) == ["repeated-include"]
    assert only_change(LEDGER, {**whole, "parts/food.ledger": parts["parts/food.ledger"] + RENT}).kind == "added"
    alias_too_late = {**whole, "main.ledger": includes + HEADER}
    assert not score(LEDGER, alias_too_late).intact


def test_an_include_of_a_file_that_was_not_given_is_content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "more.ledger").write_text(paid("$5"))
    seed = "include more.ledger\n" + RENT
    assert len(list(nodes(fidelity.parse(seed, "ledger"), "transaction"))) == 1
    assert summary(score(seed, RENT)) == [("include more.ledger", "deleted", "major")]


@pytest.mark.parametrize(
    ("written", "same", "other"),
    [
        ("$1,200.00", "$1200", "$1.200"),
        ("-$5", "$-5.0", "$5"),
        ("$5", "5 $", "5 USD"),
        ("5 EUR", '"EUR" 5', "5 eur"),
        ("1.200,50 €", "1200,5 €", "1,20050 €"),
        ("($10 * 3)", "$30", "($10 + 3)"),
        ("($1 + $2 * 3)", "$7", "$9"),
        ("($10 / 3 * 3)", "$10", "$9.99"),
        ("(-(2 EUR - 5 EUR) / 4)", "0.75 EUR", "-0.75 EUR"),
        ("(rate * 2)", "(rate*2)", "(rate * 3)"),
        (
            "$12345678901234567890123456789012.5",
            "$12345678901234567890123456789012.50",
            "$12345678901234567890123456789013",
        ),
        ("10 X @ $2", "10 X @@ $20", "10 X @@ $2"),
        ("10 X {$2} [2024/01/05] (a) @ $3", "10 X (a) [2024-1-5] {{$20}} @ $3", "10 X {$2} [2024/01/06] (a) @ $3"),
        ("10 X {=$2}", "10 X {= $2.00}", "10 X {$2}"),
        ("$5 = $5", "$5 =$5.00", "$5"),
        ("$5  ; :a:b:", "$5\n    ; b:, a:", "$5  ; :a:"),
        ("$5  ; Key: one two", "$5\n    ; Key:  one two", "$5  ; Key: one"),
        ("$5  ; [2024/03/09]", "$5  ; date:2024-03-09", "$5  ; [=2024/03/09]"),
    ],
)
def test_spelling_of_a_posting(written, same, other):
    assert_intact(paid(written), paid(same), "ledger")
    assert score(paid(written), paid(other)).changes


@pytest.mark.parametrize(
    ("written", "same", "other"),
    [
        ("2024/03/02 Shop", "2024.3.2 Shop", "2024/02/03 Shop"),
        ("2024/03/02=03/05 Shop", "2024-03-02=2024-03-05 Shop", "2024-03-02 Shop"),
        ("2024/03/02 *(7) Shop", "2024/03/02 * (7)  Shop", "2024/03/02 ! (7) Shop"),
        ("2024/03/02 Shop|Milk", "2024/03/02 Shop | Milk", "2024/03/02 Milk | Shop"),
        ("2024/03/02 Shop  ; paid late", "2024/03/02 Shop\n    ; paid late", "2024/03/02 Shop"),
        ("~ monthly", "~  monthly", "~ weekly"),
    ],
)
def test_spelling_of_a_first_line(written, same, other):
    assert_intact(paid("$5", written), paid("$5", same), "ledger")
    assert score(paid("$5", written), paid("$5", other)).changes


@pytest.mark.parametrize(
    ("postings", "elided"),
    [
        (["A  $1.10", "B  $2.20"], ["C  $-3.30"]),
        (["A  3 X @ $1.2345"], ["C  $-3.7035"]),
        (["A  -3 X @@ $10"], ["C  $10"]),
        (["A  -10 X {$5} @ $6"], ["C  $50"]),
        (["A  $5", "B  2 EUR"], ["C  -2 EUR", "C  $-5"]),
        (["A  $5", "(B)  $9"], ["C  $-5"]),
    ],
)
def test_an_elided_amount_written_out(postings, elided):
    assert_intact(entry(*postings, "C"), entry(*elided, *reversed(postings)), "ledger")
    report = score(entry(*postings, "C"), entry(*postings, "C  $77", *elided[1:]))
    assert {change.severity for change in report.changes} == {"critical"}


def test_virtual_postings():
    assert_intact(
        hledger(entry("A  $5", "B", "[C]  $2", "[D]")), hledger(entry("A  $5", "B  $-5", "[C]  $2", "[D]  $-2"))
    )
    change = only_change(entry("A  $5", "B  $-5", "(C)  $0"), entry("A  $5", "B  $-5", "C  $0"), "ledger")
    assert (change.path, change.severity) == ("2024-03-02 Shop > C > virtual", "critical")


@pytest.mark.parametrize(
    ("directive", "short", "full"),
    [
        ("Y 2024", paid("$5", "03/02 Shop"), paid("$5")),
        ("alias food=Expenses:Food", entry("food  $5", "Assets:Cash"), paid("$5")),
        ("alias e=Expenses", entry("e:Food  $5", "Assets:Cash"), paid("$5")),
        ("alias /^e(.)p/=E\\1penses", entry("exp:Food  $5", "Assets:Cash"), paid("$5")),
        ("apply account Home", entry("A  $5", "B"), entry("Home:A  $5", "Home:B")),
        ("apply tag trip", paid("$5"), paid("$5", "2024-03-02 Shop  ; :trip:")),
        ("D $1,000.00", paid("5"), paid("$5")),
        ("decimal-mark ,", paid("1.200 EUR"), paid("1200 EUR")),
        ("bucket Assets:Cash", entry("Expenses:Food  $5"), paid("$5")),
    ],
)
def test_a_shorthand_may_be_written_out_but_not_lost(directive, short, full):
    seed = hledger(f"{directive}\n{short}")
    assert_intact(seed, hledger(full))
    assert_intact(seed, {"main.journal": f"{directive}\ninclude a.journal\n", "a.journal": short})
    assert "deleted" in {change.kind for change in score(seed, hledger(short)).changes}
    assert not score(seed, hledger(f"{short}\n{directive}\n")).intact


def test_a_shorthand_that_nothing_uses_is_content():
    assert summary(score(f"Y 2024\n{RENT}", RENT)) == [("Y 2024", "deleted", "critical")]


def test_a_changed_year_is_one_change():
    seed = "Y 2024\n" + paid("$5", "03/02 Shop") + paid("$6", "03/03 Bar")
    assert only_change(seed, edited(seed, "2024", "2025"), "ledger").path == "Y 2024 > value"


def test_a_transaction_that_leaves_its_block():
    first, second = paid("$5"), paid("$6", "2024-03-03 Bar")
    block = "apply account Home\n{}end apply account\n".format
    assert_intact(block(first + second), block(second) + block(first), "ledger")
    assert not score(block(first + second), block(first) + second).intact


def test_a_comment_block_holds_no_transactions():
    seed = f"{RENT}\ncomment\n{paid('$5')}end comment\n"
    assert_intact(seed, RENT + "".join(f"# {line}\n" for line in paid("$5").splitlines()), "ledger")
    assert ("2024-03-02 Shop", "added", "critical") in summary(score(seed, RENT + paid("$5")))


def test_each_program_reads_a_lone_comma_its_own_way():
    assert_intact(paid("$1,200"), paid("$1200"), "ledger")
    report = score(hledger(paid("$1200")), hledger(paid("$1,200")))
    assert (len(report.changes), codes(report)) == (0, ["ambiguous-number"])
    declared = "commodity $1,000.00\n"
    assert_intact(hledger(declared + paid("$1200")), hledger(declared + paid("$1,200")))
    learned = paid("2,50 €")
    assert_intact(learned + paid("1.200 €"), learned + paid("1200 €"), "ledger")


@pytest.mark.parametrize(
    ("other", "written", "meant", "mistaken"),
    [
        ("$5", "$1,200", "$1,200.00", "$1.20"),
        ("2.50 EUR", "1,200 EUR", "1200 EUR", "1.2 EUR"),
        ("2,50 EUR", "1,200 EUR", "1,2 EUR", "1200 EUR"),
        ("5 EUR", "1,459 EUR", "1.459 EUR", "1459 EUR"),
        ("$2,50", "$1,200", "$1,2", "$1200"),
        ("$2.50", "$0,125", "$0.125", "$125"),
    ],
)
def test_other_amounts_show_what_a_lone_comma_means_in_hledger(other, written, meant, mistaken):
    seed, same, wrong = (hledger(paid(other, "2024-03-01 Inn") + paid(each)) for each in (written, meant, mistaken))
    assert score(seed, same).intact
    assert summary(score(seed, wrong)) == [("2024-03-02 Shop > Expenses:Food > amount", "corrupted", "critical")]


def test_a_lone_comma_in_a_price_is_a_problem_in_hledger():
    seed = "P 2024-03-01 GOLD $1200\n"
    assert codes(score(hledger(seed), hledger(edited(seed, "1200", "1,200")))) == ["ambiguous-number"]


@pytest.mark.parametrize("wrong", ["03/02/2024", "2024-02-30"])
def test_a_date_that_is_none_is_one_change(wrong):
    report = score(LEDGER, edited(LEDGER, "2024-03-02 Rent", f"{wrong} Rent"))
    assert summary(report) == [("2024-03-02 Rent > date", "corrupted", "critical")]
    assert [(each.code, each.span.line) for each in report.problems] == [("syntax", report.changes[0].seed.line)]
    checked = paid("$5 = $5", "2024-03-01 Inn") + paid("$5 = $10")
    assert codes(score(hledger(checked), hledger(edited(checked, "2024-03-02", wrong)))) == ["syntax"]


EARLY, LATE = paid("$5", "2024-03-01 Early"), paid("$7", "2024-03-02 Late")
CHECK = entry("Assets:Cash  $0 = $-12", head="2024-03-02 Count")


def test_a_transaction_moved_across_an_assertion():
    seed = EARLY + LATE + CHECK
    assert_intact(seed, LATE + EARLY + CHECK, "ledger")
    report = score(seed, EARLY + CHECK + LATE)
    assert summary(report) == [("2024-03-02 Count > balance of Assets:Cash", "corrupted", "critical")]
    assert (report.changes[0].before, report.changes[0].after) == ("$-12", "$-5")
    assert codes(report) == ["failed-assertion"]


def test_an_assertion_does_not_hold_back_other_accounts():
    other = entry("A  $1", "B")
    assert_intact(other + EARLY + LATE + CHECK, EARLY + LATE + CHECK + other, "ledger")


def test_hledger_checks_assertions_in_order_of_date():
    seed, candidate = EARLY + LATE + CHECK, LATE + CHECK + EARLY
    assert_intact(hledger(seed), hledger(candidate))
    assert score(seed, candidate).changes
    assert score(hledger(seed), hledger(EARLY + CHECK + LATE)).changes


def test_an_assertion_that_failed_already_still_holds_its_place():
    check = edited(CHECK, "-12", "100")
    report = score(EARLY + check + LATE, EARLY + LATE + check)
    assert (len(report.changes), codes(report)) == (1, [])


def test_assertions_count_all_the_files():
    assert_intact(EARLY + LATE + CHECK, {"a.ledger": CHECK, "b.ledger": EARLY + LATE})
    files = {"main.ledger": "include b.ledger\n" + CHECK, "b.ledger": EARLY + LATE}
    assert_intact(EARLY + LATE + CHECK, files)
    assert score(files, {**files, "main.ledger": CHECK + "include b.ledger\n"}).changes


def test_a_wrong_amount_before_many_assertions_is_one_change_and_one_problem():
    seed = EARLY + LATE + CHECK + edited(CHECK, "03-02", "03-09")
    report = score(seed, edited(seed, "$5", "$6"))
    assert (len(report.changes), codes(report)) == (1, ["failed-assertion"])


def test_a_balance_assignment():
    reset = entry("Assets:Cash  = $100", "Equity", head="2024-03-02 Reset")
    seed = EARLY + reset + LATE
    assert_intact(seed, edited(seed, "= $100\n    Equity", "$105 = $100\n    Equity  $-105"), "ledger")
    assert only_change(seed, edited(seed, "$5", "$6"), "ledger").path == "2024-03-01 Early > Expenses:Food > amount"
    assert only_change(seed, EARLY + LATE + reset, "ledger").path == "2024-03-02 Reset > balance of Assets:Cash"


def test_the_order_of_postings_counts_only_before_an_assertion():
    assert not score(entry("A  $1", "A  $2 = $3", "B"), entry("A  $2 = $3", "A  $1", "B")).intact
    assert_intact(entry("A  $1", "A  $2 = $3", "B"), entry("B", "A  $1", "A  $2 = $3"), "ledger")


def test_ledger_applies_a_rule_to_later_transactions_only():
    rule = entry("(Budget)  -1", head="= /Food/")
    assert_intact(rule + EARLY + RENT, RENT + rule + EARLY, "ledger")
    assert only_change(rule + EARLY, EARLY + rule, "ledger").path == "2024-03-01 Early > place"
    assert_intact(hledger(rule + EARLY), hledger(EARLY + rule))
    assert only_change(rule + EARLY, edited(rule, "-1", "-2") + EARLY, "ledger").severity == "critical"


def test_the_last_price_of_a_day_counts():
    first, second, later = "P 2024-01-01 X $1\n", "P 2024-01-01 X $2\n", "P 2024-01-02 X $3\n"
    assert_intact(first + second + later, later + first + second, "ledger")
    assert only_change(first + second, second + first, "ledger").path == "P 2024-01-01 X > price of the day"


@pytest.mark.parametrize(
    ("postings", "balances"),
    [
        (["A  $5.00", "B  $-5.01"], False),
        (["A  $5"], False),
        (["A", "B"], False),
        (["A  $5", "B  $-5", "[C]  $1"], False),
        (["A  $5", "B  5 EUR"], False),
        (["A  3 X @ $3.34", "B  $-10.00"], False),
        (["A  3 X @ $3.333", "B  $-10.00"], True),
        (["A  $5", "B  -4 EUR"], True),
        (["(A)  $5"], True),
    ],
)
def test_balancing(postings, balances):
    assert codes(fidelity.parse(entry(*postings), "ledger")) == ([] if balances else ["unbalanced-transaction"])


def test_one_bad_line_costs_one_line():
    report = score(LEDGER, edited(LEDGER, "$1,200.00", "$1,200.00 $"))
    assert codes(report) == ["syntax"]
    assert report.score > 0.99
    assert all(change.path.startswith("2024-03-02 Rent") for change in report.changes)


@pytest.mark.parametrize("name", ["club.ledger", "studio.journal", "portfolio.beancount"])
def test_a_file_cut_off_anywhere(name):
    text = (FIXTURES / "accounting" / name).read_text("utf-8")
    seed = fidelity.parse({name: text})
    for end in range(0, len(text) - 12, 13):
        report = fidelity.score(seed, {name: text[:end]})
        assert not report.intact
        assert "parser-failed" not in codes(report)


def test_arithmetic_ignores_the_callers_decimal_context():
    seed = entry("A  ($1234567.89 * 3)", "B  7 X @ $0.125", "C")
    with decimal.localcontext(prec=2, traps=[decimal.Inexact, decimal.Rounded]):
        assert_intact(seed, entry("A  $3703703.67", "B  7 X @@ $0.875", "C  $-3703704.545"), "ledger")


def test_a_pattern_that_could_run_long_is_not_run():
    seed = "alias /(a+)+$/=b\n" + entry("a" * 60 + "!  $1", "B")
    assert score(hledger(seed), hledger(seed)).intact


def test_lark_is_imported_only_for_an_expression():
    code = "import sys, fidelity; fidelity.parse(sys.argv[1], 'ledger'); print('lark' in sys.modules)"
    for amount, expected in (("$30", "False"), ("($10 * 3)", "True")):
        assert subprocess.check_output([sys.executable, "-c", code, paid(amount)], text=True).strip() == expected


def test_a_price_turned_into_a_total_says_so():
    seed = "2024-01-09 Broker\n  Assets:Shares  10 ACME @ $185.00\n  Assets:Bank\n"
    change = only_change(seed, edited(seed, "@", "@@"), "ledger")
    assert (change.before, change.after) == ("$185.00", "$185.00 in all")
