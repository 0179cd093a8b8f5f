"""The directives in force at some point of a journal, and how they make it read names, dates and amounts."""

from __future__ import annotations

from copy import copy
from decimal import Decimal
from typing import NamedTuple

from fidelity.domains.accounting.aliases import Alias, Aliases, Setting
from fidelity.domains.accounting.amounts import (
    Amount,
    UnreadableError,
    amount_as_written,
    amount_of,
    iso_date,
    opaque_amount,
    read_grouped_number,
    read_number,
)
from fidelity.domains.accounting.entries import Dialect
from fidelity.domains.accounting.kinds import ACCOUNT, COMMODITY
from fidelity.domains.accounting.leaves import Leaves
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Inherited, Kind, Node, Source, Value

SYMBOL = r'"[^"\n]*+"|[^\s0-9"+\-.,;@*=(){}\[\]]++'
_NUMBER = (
    r"(?:[0-9]++(?:[.,][0-9]++|[ \u00a0\u202f'][0-9]{3}(?![0-9]))*+[.,]?+|[.,][0-9]++)"
    r"(?:[eE][-+]?[0-9]{1,3}(?![0-9]))?+"
)
_GAP = r"[ \t\u00a0\u202f]*+"
AMOUNT_PATTERN = compiled(
    rf"([-+]?){_GAP}(?:({SYMBOL}){_GAP}([-+]?){_GAP}({_NUMBER})|({_NUMBER})(?:{_GAP}({SYMBOL}))?)"
)

_CACHED = 10_000
# The commonest numbers, whose marks leave no doubt unless the books have a decimal comma.
_PLAIN_NUMBER = compiled(r"[0-9]{1,30}+(?:(?:,[0-9]{3}){0,9}+\.[0-9]{1,30}+)?+")
_THREE_DIGITS = compiled(r"[0-9]{3}")
_GROUPED = compiled(r"[1-9][0-9]{0,2},[0-9]{3}")
# Currencies that are written with a decimal point, unless the books show otherwise.
_WITH_POINT = ("$", "£", "¥", "₹")


class Applied(NamedTuple):
    """An `apply` block: the parent of its accounts, or what it adds to its transactions."""

    what: str
    setting: Setting
    nodes: list[Node]


class Scope:
    """Whoever changes a setting calls `changed`."""

    def __init__(self, dialect: Dialect, source: Source, shown_marks: dict[str, str]) -> None:
        self.dialect = dialect
        self.source = source
        self.aliases = Aliases()
        self.applied: list[Applied] = []
        self.year: Setting | None = None
        self.default_commodity: Setting | None = None
        self.decimal_mark: Setting | None = None
        self.bucket: Setting | None = None
        #: The decimal mark of each commodity that the reader knows of. Ledger learns it from the amounts too.
        self.marks = shown_marks if dialect == "ledger" else {}
        self._shown_marks = shown_marks
        #: The shorthands that changed the record being read, and a number in it that hledger has to guess at.
        self.used: list[Setting] = []
        self.doubtful = ""
        self._left_by: dict[int, tuple[list[Alias], Setting | None]] = {}
        self._accounts: dict[str, tuple[Value, list[Setting]]] = {}
        #: The amounts read so far that owe nothing to a shorthand, by their spelling.
        self.amounts: dict[str, Amount] = {}
        self.leaves = Leaves()
        #: What a record's text depends on, or None if it may use a shorthand, and so cannot be reused.
        self.context: int | None = None
        self._marks_digest = hash(tuple(sorted(shown_marks.items())))
        self.changed()

    def changed(self) -> None:
        self._accounts, self.amounts = {}, {}
        shorthands = self.aliases, self.applied, self.year, self.default_commodity, self.decimal_mark, self.bucket
        self.context = None if any(shorthands) else hash((self.dialect, self._marks_digest))

    def declare_mark(self, commodity: str, mark: str) -> None:
        if self.marks.get(commodity) != mark:
            self.marks[commodity] = mark
            self._marks_digest = hash((self._marks_digest, commodity, mark))
            self.amounts = {}
            if self.context is not None:
                self.context = hash((self.dialect, self._marks_digest))

    def inside(self, source: Source) -> Scope:
        """The scope at the top of another file."""
        source.unpack(16 * (len(self.aliases) + len(self.applied)))
        inner = copy(self)
        inner.source, inner.aliases, inner.applied = source, Aliases(self.aliases), list(self.applied)
        inner.changed()
        return inner

    def resume(self, inner: Scope) -> None:
        """Go on after an included file. Ledger keeps what that set, and hledger its commodities only."""
        if self.dialect == "ledger":
            added = list(inner.aliases)[len(self.aliases) :]
            self._left_by[inner.source.index] = added, None if inner.bucket is self.bucket else inner.bucket
            self.aliases, self.bucket = inner.aliases, inner.bucket
        self.keep_marks(inner)

    def repeat(self, source: Source) -> None:
        """Take what a file sets, where it is included once more."""
        aliases, bucket = self._left_by.get(source.index, ((), None))
        source.unpack(16 * len(aliases))
        for alias in aliases:
            self.aliases.add(alias)
        self.bucket = bucket or self.bucket
        self.changed()

    def keep_marks(self, inner: Scope) -> None:
        self._marks_digest = inner._marks_digest
        self.changed()

    def inherited(self, value: Value, setting: Setting, written: str) -> Value:
        if setting.source is not self.source:
            return value
        return Inherited(value, (setting.directive.start, setting.directive.end), written)

    def date(self, kind: Kind, text: str, year: str = "") -> Value:
        """`year` is that of the transaction, for a second date that has none."""
        if len(text) > len("01-01"):
            return self.leaves.date(kind, text)
        meaning = iso_date(text)
        if year:
            return Value(kind, text, meaning=iso_date(f"{year}-{meaning}"))
        if self.year is None:
            # The readers take the present year, which must not enter a score.
            return Inherited(Value(kind, text, meaning=meaning), (0, 0), meaning)
        self.used.append(self.year)
        full = iso_date(f"{self.year.value}-{meaning}")
        return self.inherited(Value(kind, full), self.year, meaning)

    def account(self, written: str) -> Value:
        known = self._accounts.get(written)
        if known is None:
            name, settings = self._full_name(written)
            node = Value(ACCOUNT, name)
            if settings:
                self.source.unpack(len(name))
                node = self.inherited(node, settings[-1], written)
            known = self._accounts[written] = node, settings
        if known[1]:
            self.source.unpack(8 * len(known[1]))
            self.used += known[1]
        return known[0]

    def _full_name(self, name: str) -> tuple[str, list[Setting]]:
        if self.context is not None:
            return name, []
        if self.dialect == "ledger" and (expanded := self.aliases.expanded_once(name)):
            return expanded
        parents = [each.setting for each in self.applied if each.what == "account"]
        full = ":".join([*(parent.value for parent in parents), name])
        # What ledger would pass over shows that the file is hledger's, whatever its name.
        full, settings = self.aliases.expanded_in_turn(full, self.source, top_level=self.dialect == "hledger")
        return full, parents + settings

    def amount(self, match: Match, *, may_default: bool = True) -> Amount:
        """The amount that `AMOUNT_PATTERN` matched."""
        shown = match[0]
        if may_default and (known := self.amounts.get(shown)):
            return known
        if may_default and (plain := self.plain_amount(match)):
            return plain
        sign, before, inner_sign, digits, bare, after = match.groups("")
        used = len(self.used)
        commodity = self.leaves.commodity(before or after)
        if not commodity.meaning and may_default and (default := self.default_commodity):
            self.used.append(default)
            commodity = self.inherited(Value(COMMODITY, default.value), default, "")
        quantity = self.number(digits or bare, commodity.meaning)
        if (sign == "-") != (inner_sign == "-"):
            quantity = quantity.copy_negate()
        amount = amount_of(shown, quantity, commodity)
        if may_default and len(self.used) == used and not self.doubtful and len(self.amounts) < _CACHED:
            self.amounts[shown] = amount
        return amount

    def plain_amount(self, match: Match) -> Amount | None:
        """As `amount`, where no directive has a say and the marks leave no doubt; else None."""
        sign, before, inner_sign, digits, bare, after = match.groups("")
        digits = digits or bare
        if self.decimal_mark or self.default_commodity or not _PLAIN_NUMBER.fullmatch(digits):
            return None
        commodity = self.leaves.commodity(before or after)
        if self.marks.get(commodity.meaning) == ",":
            return None
        sign = "-" if (sign == "-") != (inner_sign == "-") else ""
        amount = amount_as_written(match[0], sign + digits.replace(",", ""), commodity)
        if len(self.amounts) < _CACHED:
            self.amounts[match[0]] = amount
        return amount

    def expression(self, shown: str) -> Amount:
        from fidelity.domains.accounting.expressions import evaluate

        result = evaluate(shown, self.number)
        if result is None:
            return opaque_amount(shown)
        return amount_of(shown, result.quantity, self.leaves.commodity(result.commodity), result.places)

    def number(self, text: str, commodity: str) -> Decimal:
        if "," not in text and ("." not in text or self._is_plain(text, commodity)):
            return read_number(text, ".")
        mark = evident_mark(text)
        if mark is None:
            mark, guessed = self._mark_of_lone(text, commodity)
            if self.decimal_mark and (guessed or self.decimal_mark.value != mark):
                self.used.append(self.decimal_mark)
                return read_number(text, self.decimal_mark.value)
            if guessed:
                self.doubtful = text
        return (read_grouped_number if self.dialect == "ledger" else read_number)(text, mark)

    def note_doubt(self, record: Node) -> None:
        """Warn of a number in the record just read that hledger may mistake."""
        if self.doubtful:
            message = f"hledger reads the comma in {self.doubtful} as a decimal mark; declare the mark or the commodity"
            self.source.problem("ambiguous-number", message, record)

    def _is_plain(self, text: str, commodity: str) -> bool:
        return not self.decimal_mark and self.marks.get(commodity) != "," and text.count(".") == 1

    def _mark_of_lone(self, text: str, commodity: str) -> tuple[str, bool]:
        """The decimal mark for a number with one mark in it, and whether hledger may mistake what was meant."""
        lone = "," if "," in text else "."
        after = text.partition(lone)[2]
        if self.dialect == "ledger":
            may_group = _THREE_DIGITS.fullmatch(after)
            return self.marks.get(commodity, ".") if may_group else lone, False
        if commodity in self.marks and after:
            return self.marks[commodity], False
        if not _GROUPED.fullmatch(text):
            return lone, False
        # hledger takes this comma for a decimal mark. Where its writer plainly did not, the writer is followed.
        meant = self._shown_marks.get(commodity, "." if commodity in _WITH_POINT else None)
        return meant or ",", meant != ","


def evident_mark(number: str) -> str | None:
    """The decimal mark of a number with several marks; None if it has only one."""
    commas, points = number.count(","), number.count(".")
    if commas and points:
        return "," if number.rfind(",") > number.rfind(".") else "."
    if commas + points > 1:
        return "." if commas else ","
    return None


def symbol_and_digits(amount: Match) -> tuple[str, str]:
    """Of an amount that `AMOUNT_PATTERN` matched."""
    return (amount[2] or amount[6] or "").strip('"'), amount[4] or amount[5]


def whole_amount(text: str) -> Match:
    match = AMOUNT_PATTERN.fullmatch(text.strip())
    if match is None:
        raise UnreadableError("not an amount")
    return match
