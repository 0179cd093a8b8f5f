"""Plain-text accounting: ledger, hledger and beancount.

Content: transactions with their postings, prices, lots, assertions, tags and metadata; every
directive; comments. Dates and amounts compare by meaning, and an elided amount by what it comes to.
Ignored: layout, the mark that opens a comment, how the records are spread over files, and their
order wherever the format's own reader would give the same result.

https://ledger-cli.org/doc/ledger3.html#Journal-Format
https://hledger.org/hledger.html#journal
https://beancount.github.io/docs/beancount_language_syntax.html
"""

from __future__ import annotations

from functools import partial

from fidelity.domains.accounting.reconcile import reconcile
from fidelity.syntax.sniffing import holds
from fidelity.tree import Domain, Format, Group, Source

_DATE = r"[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}"
_ACCOUNT = r"[*!]? ?[(\[]?[^\W\d][^\s:]{0,60}+:[^\s/]"
_JOURNAL = (
    rf"^(?:{_DATE}|[0-9]{{1,2}}/[0-9]{{1,2}})(?:=\S++)?(?:[ \t].*+)?\n(?:[ \t]++;.*+\n){{0,20}}+[ \t]++(?:{_ACCOUNT}|"
    r"\([\w ]{1,60}\)  ++-?[$0-9]|[^\W\d][\w ]{0,60}(?:  |\t)[ \t]*+-?(?:[$€£¥]-?[0-9]|[0-9][0-9,.]*+ [A-Z]{3}$))"
    rf"|^P {_DATE} \S|^decimal-mark [.,]$|^account (?i:assets|liabilities|equity|expenses|income|revenues):\S"
)
_ONLY_BEANCOUNT = (
    rf'^{_DATE}[ \t]++(?:(?:open|close|pad|balance)[ \t]++[A-Z][\w-]*+:[A-Z0-9]|txn[ \t]++"'
    r"|price[ \t]++[A-Z]\S*+[ \t]++[0-9.,]++[ \t]++[A-Z]|commodity[ \t]++[A-Z]{2})"
    r'|^option[ \t]++"[a-z_]++"[ \t]++"|^plugin "beancount|^pushtag #'
)
_BEANCOUNT = rf'{_ONLY_BEANCOUNT}|^{_DATE}[ \t]++[*!][ \t]++"[^"\n]*+"(?:[ \t]++["#^;]|[ \t]*+$)'
_ONLY_JOURNAL = (
    rf'^[ \t]++[^\s;"][^;"\n$€£¥]*+[$€£¥]|^{_DATE}[ \t]++(?:[*!][ \t]++[^\s"#^;]|[A-Z][a-z])|^(?:P|account|alias) '
)
# A journal may open with a long list of accounts or prices.
_holds = partial(holds, reach=65_536)


def _is_beancount(source: Source) -> bool:
    """A journal may quote its payees too, so quotes alone decide only where nothing speaks against them."""
    if _holds(_ONLY_BEANCOUNT, source):
        return True
    return _holds(rf'{_BEANCOUNT}|^include "', source) and not _holds(_ONLY_JOURNAL, source)


def _is_journal(source: Source) -> bool:
    return _holds(rf"{_JOURNAL}|^(?:include|alias|commodity|decimal-mark) ", source) and not _is_beancount(source)


def _read_journal(source: Source) -> Group:
    from fidelity.domains.accounting.journal import read_journal

    return read_journal(source)


def _read_beancount(source: Source) -> Group:
    from fidelity.domains.accounting.beancount import read_beancount

    return read_beancount(source)


DOMAIN = Domain(
    "accounting",
    [
        Format("ledger", _read_journal, (".ledger", ".ldg"), pattern=_JOURNAL, sniff=_is_journal),
        Format("hledger", _read_journal, (".journal", ".hledger", ".j"), sniff=_is_journal),
        Format("beancount", _read_beancount, (".beancount", ".bean"), pattern=_BEANCOUNT, sniff=_is_beancount),
    ],
    aliases=("ledger", "hledger", "beancount"),
    summary="plain-text books: transactions, postings, prices and directives",
    files="pooled",
    reconcile=reconcile,
)
