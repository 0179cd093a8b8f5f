"""A beancount file."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.amounts import (
    EXACT,
    Amount,
    UnreadableError,
    amount_of,
    iso_date,
    read_grouped_number,
)
from fidelity.domains.accounting.books import Books, outermost_first, root_of
from fidelity.domains.accounting.entries import Entry, Posting, Rate, rate_node, transaction_node
from fidelity.domains.accounting.leaves import Leaves
from fidelity.domains.accounting.order import note_lots, note_plugins, note_prices
from fidelity.domains.accounting.remarks import add_comment_lines
from fidelity.domains.accounting.tokens import (
    ACCOUNT_PATTERN,
    CURRENCY_PATTERN,
    LINE_PATTERN,
    PLAIN_NUMBER_PATTERN,
    Tokens,
)
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, SYNTAX, Group, Node, Source, Text, Value

_MARKERS = ";*:#!&?%"
_RECORD = compiled(
    rf"^(?:(?P<comment>(?:[ \t]*+;|[{_MARKERS}]).*+(?:\n[{_MARKERS}].*+)*+)"
    rf"|(?P<entry>(?=\S){LINE_PATTERN}(?:\n[ \t]++(?=\S){LINE_PATTERN})*+)|[ \t]++\S.*+)",
    re.MULTILINE,
)
_LINES = compiled(rf"(?=\S){LINE_PATTERN}")
_SIMPLE_POSTING = compiled(
    rf"({ACCOUNT_PATTERN})(?:[ \t]++({PLAIN_NUMBER_PATTERN})[ \t]++({CURRENCY_PATTERN}))?[ \t]*+"
)
_SIMPLE_NUMBER = compiled(PLAIN_NUMBER_PATTERN)
_BY_AGE = compiled('"[FL]IFO"')
_INCLUDE = compiled(r'^include[ \t]*+"([^"\n]++)"', re.MULTILINE)

#: The strings that each directive takes, after its account if it has one.
_STRINGS = {
    "open": ("booking",),
    "note": ("text",),
    "document": ("file",),
    "event": ("name", "value"),
    "query": ("name", "query"),
    "custom": ("name",),
    "option": ("name", "value"),
    "plugin": ("name", "configuration"),
    "include": ("file",),
}
_OPTIONAL = ("booking", "configuration")
_WITH_ACCOUNT = ("open", "close", "pad", "balance", "note", "document")
_DATED = (*_WITH_ACCOUNT, "commodity", "price", "event", "query", "custom")
_UNDATED = ("option", "plugin", "include", "pushtag", "poptag", "pushmeta", "popmeta")


def read_beancount(source: Source) -> Group:
    return root_of(source, ("beancount",), _read_files)


def _read_files(books: Books, sources: Sequence[Source]) -> None:
    for source in outermost_first(books, sources, _INCLUDE):
        if source.index not in books.opened:
            books.read_run(source, partial(_read_file, books, 0))
    note_prices(books)
    note_plugins(books)
    if any(_BY_AGE.search(source.text) for source in sources):
        note_lots(books)


def _read_file(books: Books, depth: int, source: Source) -> None:
    source.check_depth(depth)
    _File(books, source, depth).read()


class _File:
    def __init__(self, books: Books, source: Source, depth: int) -> None:
        self._books, self._source, self._depth = books, source, depth
        self._records = books.records[source.index]
        #: What `pushtag` and `pushmeta` add to each transaction, with the directive.
        self._pushed: list[tuple[Node, Node]] = []
        self._used: list[Node] = []
        self._leaves = Leaves()

    def read(self) -> None:
        source, records = self._source, self._records
        for match in _RECORD.finditer(source.text):
            start, end = match.span()
            if match.lastgroup == "comment":
                add_comment_lines(records, source, start, end, _MARKERS)
            elif match.lastgroup is None:
                records.append(source.raw(start, end, "an indented line stands outside any entry"))
            elif not source.text[start].isdigit():
                self._undated(start, end)
            elif not self._pushed:
                records.append(source.record(start, end, self._dated, "beancount"))
            else:
                records.append(self._dated(start, end))
                while self._used:
                    self._books.users[self._used.pop().digest].append(records[-1].digest)
        for _, directive in self._pushed:
            source.problem(SYNTAX, f"{directive.key} is never popped", directive)

    def _lines(self, start: int, end: int) -> list[tuple[str, int]]:
        return [(match[0], match.start()) for match in _LINES.finditer(self._source.text, start, end)]

    def _dated(self, start: int, end: int) -> Node:
        first, *lines = self._lines(start, end)
        tokens = Tokens(*first)
        try:
            date = self._leaves.date(kinds.DATE, tokens.need("date"))
            if flag := tokens.flag() or (tokens.take("word", "txn") and "*"):
                return self._transaction(date, flag, tokens, lines, end)
            keyword = tokens.take("word", *_DATED)
            if keyword is None:
                raise UnreadableError("expected a flag or a directive")
            return self._directive(keyword, [date], tokens, lines, end)
        except UnreadableError as error:
            return self._source.raw(start, end, str(error))

    def _undated(self, start: int, end: int) -> None:
        first, *lines = self._lines(start, end) or [("?", start)]
        tokens = Tokens(*first)
        try:
            keyword = tokens.take("word", *_UNDATED)
            if keyword is None:
                raise UnreadableError("not a transaction or a directive")
            node = self._directive(keyword, [], tokens, lines, end)
            if keyword.startswith("pop"):
                self._pop(node.children[1])
                self._records += [child for child in node.children[2:] if child.start != NOWHERE]
                return
        except UnreadableError as error:
            self._records.append(self._source.raw(start, end, str(error)))
            return
        self._records.append(node)
        if keyword == "include":
            self._books.follow(
                self._source, node, node.children[1].shown, partial(_read_file, self._books, self._depth + 1)
            )
        elif keyword.startswith("push"):
            self._books.users.setdefault(node.digest, [])
            self._pushed.append((node.children[1].changed(start=NOWHERE, end=NOWHERE), node))
            self._source.check_depth(len(self._pushed))

    def _pop(self, popped: Node) -> None:
        for index in reversed(range(len(self._pushed))):
            if _identity(self._pushed[index][0]) == _identity(popped):
                del self._pushed[index]
                return
        raise UnreadableError("this was never pushed")

    def _directive(
        self, keyword: str, dates: list[Node], tokens: Tokens, lines: Sequence[tuple[str, int]], end: int
    ) -> Node:
        fields = list(self._fields(keyword, tokens))
        # An `open` is what a journal calls an `account` directive.
        name = Value(kinds.KEYWORD, keyword, meaning="account" if keyword == "open" else keyword)
        children = [name, *dates, *fields, *tokens.finish()]
        for line in lines:
            try:
                children += self._annotations(Tokens(*line))
            except UnreadableError as error:
                children.append(self._source.raw(line[1], line[1] + len(line[0]), str(error)))
        title = " ".join(
            [*(date.meaning for date in dates), keyword, fields[0].name or "" if "meta" in keyword else fields[0].shown]
        )
        return Group(kinds.DIRECTIVE, children, tokens.start, end, key=title)

    def _fields(self, keyword: str, tokens: Tokens) -> Iterator[Node]:
        if keyword in _WITH_ACCOUNT:
            yield self._leaves.account(tokens.need("account"))
        if keyword == "open":
            while currency := tokens.take("currency"):
                yield Value(kinds.ALLOWED, currency)
                tokens.take("sign", ",")
        elif keyword == "pad":
            yield Value(kinds.ACCOUNT, tokens.need("account"), name="from")
        elif keyword == "balance":
            number = tokens.need("number")
            if tokens.take("sign", "~"):
                yield self._amount(tokens.need("number"), "").number.changed(name="tolerance")
            yield from self._amount(number, tokens.need("currency"))[2:]
        elif keyword in ("commodity", "price"):
            yield self._leaves.commodity(tokens.need("currency"))
            if keyword == "price":
                yield Group(kinds.PRICE, self._amount(tokens.need("number"), tokens.need("currency"))[2:], title="")
        elif keyword in ("pushtag", "poptag"):
            tag = tokens.need("tag")
            yield Value(kinds.TAG, tag, meaning=tag[1:])
        elif keyword in ("pushmeta", "popmeta"):
            yield self._value(tokens, tokens.need("key")[:-1])
        for name in _STRINGS.get(keyword, ()):
            if (text := tokens.string()) is not None:
                yield Text(kinds.FIELD, text, tokens.start, tokens.end, None if name == "file" else name, title=name)
            elif name not in _OPTIONAL:
                raise UnreadableError(f"expected the {name} in quotes")
        if keyword in ("note", "document"):
            yield from tokens.labels()
        position = 0
        while keyword == "custom" and tokens:
            position += 1
            yield self._value(tokens, f"value {position}")

    def _value(self, tokens: Tokens, name: str) -> Node:
        """A value of metadata, or of a custom directive."""
        start, end = tokens.start, tokens.end
        if (text := tokens.string()) is not None:
            return Text(kinds.METADATA, text, start, end, name)
        if number := tokens.take("number"):
            currency = tokens.take("currency") or ""
            amount = self._amount(number, currency).number
            return Value(kinds.METADATA, amount.shown, start, end, name, f"{amount.meaning} {currency}")
        if date := tokens.take("date"):
            return Value(kinds.METADATA, date, start, end, name, iso_date(date))
        token = tokens.take("account") or tokens.take("currency") or tokens.take("tag")
        if token is None:
            tokens.finish()
        return Value(kinds.METADATA, token or "", start, end, name, token or "NULL")

    def _annotations(self, tokens: Tokens) -> list[Node]:
        """An indented line that is no posting."""
        key = tokens.take("key")
        return [*([self._value(tokens, key[:-1])] if key else tokens.labels()), *tokens.finish()]

    def _transaction(self, date: Value, flag: str, tokens: Tokens, lines: Sequence[tuple[str, int]], end: int) -> Node:
        first, second = tokens.string(), tokens.string()
        payee, narration = ("", (first or "").strip()) if second is None else ((first or "").strip(), second.strip())
        details = [date, Value(kinds.STATUS, flag), *self._leaves.description(payee, narration)]
        details += [*tokens.labels(), *tokens.finish()]
        entry = Entry(kinds.TRANSACTION, tokens.start, end, f"{date.meaning} {payee or narration}".rstrip(), details)
        for line, start in lines:
            line_end = start + len(line)
            try:
                if simple := _SIMPLE_POSTING.fullmatch(line):
                    amount = self._amount(simple[2], simple[3]) if simple[2] else None
                    entry.postings.append(Posting(self._leaves.account(simple[1]), start, line_end, [], amount))
                elif line[0] in ";^" or line[0].islower() or (line[0] == "#" and line[1:2].strip()):
                    nodes = self._annotations(Tokens(line, start))
                    if entry.postings and line[0] not in "#^":
                        entry.postings[-1].details += nodes
                        entry.postings[-1].end = line_end
                    else:
                        details += nodes
                else:
                    entry.postings.append(self._posting(Tokens(line, start), date.meaning))
            except UnreadableError as error:
                details.append(self._source.raw(start, line_end, str(error)))
                entry.damaged = True
        if self._pushed:
            self._add_pushed(details)
        return transaction_node(entry, self._source, "beancount")

    def _add_pushed(self, details: list[Node]) -> None:
        self._source.unpack(16 * len(self._pushed))
        present = set(map(_identity, details))
        for node, directive in reversed(self._pushed):
            if _identity(node) not in present:
                present.add(_identity(node))
                details.append(node)
                self._used.append(directive)

    def _posting(self, tokens: Tokens, today: str) -> Posting:
        flag = tokens.flag()
        details: list[Node] = [Value(kinds.STATUS, flag)] if flag else []
        posting = Posting(self._leaves.account(tokens.need("account")), tokens.start, tokens.end, details)
        posting.amount = self._partial_amount(tokens, posting)
        if opening := tokens.take("sign", "{", "{{"):
            details.append(self._cost(tokens, opening, posting, today))
        if sign := tokens.take("sign", "@", "@@"):
            unknown = posting.unknown
            amount = self._partial_amount(tokens, posting) or self._missing("")
            price = Rate(amount, sign == "@@")
            details.append(rate_node(kinds.PRICE, price, posting))
            if opening:
                posting.unknown = unknown
            else:
                posting.rate = price
        details += tokens.finish()
        return posting

    def _partial_amount(self, tokens: Tokens, posting: Posting) -> Amount | None:
        """An amount, of which beancount lets either half be left for it to work out."""
        number, currency = tokens.take("number"), tokens.take("currency")
        if number is None:
            return self._missing(currency) if currency else None
        posting.unknown = posting.unknown or currency is None
        return self._amount(number, currency or "")

    def _missing(self, currency: str) -> Amount:
        return Amount(None, 0, Value(kinds.AMOUNT, "no number"), self._leaves.commodity(currency))

    def _cost(self, tokens: Tokens, opening: str, posting: Posting, today: str) -> Node:
        lot: list[Node] = []
        cost = None
        while not tokens.take("sign", "}" * len(opening)):
            if date := tokens.take("date"):
                lot.append(self._leaves.date(kinds.DATE, date))
            elif (label := tokens.string()) is not None:
                lot.append(Text(kinds.FIELD, label, name="label"))
            elif tokens.take("sign", "*"):
                lot.append(Value(kinds.OPERATOR, "*"))
            elif not tokens.take("sign", ","):
                if cost:
                    raise UnreadableError("the cost is not closed")
                cost = self._cost_amount(tokens, opening == "{{", posting)
        posting.rate = cost
        if cost and posting.amount and (posting.amount.quantity or 0) > 0:
            # A lot that is bought bears the date of its transaction, unless it is given another.
            lot = [node for node in lot if node.kind is not kinds.DATE or node.meaning != today]
        # Without a number, the cost is that of the lots which the account holds.
        posting.unknown = posting.unknown or cost is None
        return rate_node(kinds.COST, cost, posting, lot) if cost else Group(kinds.COST, lot)

    def _cost_amount(self, tokens: Tokens, total: bool, posting: Posting) -> Rate:
        each = tokens.take("number")
        lump = tokens.need("number") if tokens.take("sign", "#") else None
        currency = tokens.need("currency") if each is None or lump else tokens.take("currency") or ""
        posting.unknown = posting.unknown or not currency
        if lump is None:
            return Rate(self._amount(each, currency) if each else self._missing(currency), total)
        units = posting.amount and posting.amount.quantity
        if not units:
            raise UnreadableError("a total cost needs a number of units")
        quantity = EXACT.fma(_evaluate(each or "0")[0], units.copy_abs(), _evaluate(lump)[0])
        return Rate(
            amount_of(f"{each or ''} # {lump} {currency}".lstrip(), quantity, self._leaves.commodity(currency)), True
        )

    def _amount(self, number: str, currency: str) -> Amount:
        quantity, places = _evaluate(number)
        return amount_of(f"{number} {currency}".rstrip(), quantity, self._leaves.commodity(currency), places)


def _identity(node: Node) -> object:
    """What a tag or a key of metadata is pushed and popped by."""
    return node.name or node.digest


def _evaluate(text: str) -> tuple[Decimal, int | None]:
    """A number or an expression, and the decimal places of the latter."""
    if _SIMPLE_NUMBER.fullmatch(text):
        quantity = read_grouped_number(text.lstrip("+-"))
        return quantity.copy_negate() if text[0] == "-" else quantity, None
    from fidelity.domains.accounting.expressions import evaluate

    result = evaluate(text, lambda digits, _: read_grouped_number(digits))
    if result is None:
        raise UnreadableError("cannot read the number")
    return result.quantity, max(result.places, -int(result.quantity.as_tuple().exponent))
