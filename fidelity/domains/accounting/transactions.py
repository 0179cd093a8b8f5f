"""A transaction in the syntax of ledger and hledger."""

from __future__ import annotations

from functools import partial

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.amounts import Amount, UnreadableError
from fidelity.domains.accounting.entries import Entry, Posting, Rate, rate_node, transaction_node
from fidelity.domains.accounting.remarks import JOURNAL_DATE, note_nodes
from fidelity.domains.accounting.scope import AMOUNT_PATTERN, Scope
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import SYNTAX, Ambiguous, Group, Node, Text, Value

_HEADER = compiled(
    rf"([0-9]++[-/.][-/.0-9]++)(?:=({JOURNAL_DATE}))?(?![^ \t;*!])[ \t]*+([*!]?)[ \t]*+(?:\(([^()]*+)\)[ \t]*+)?(.*)"
)
_DATE = compiled(JOURNAL_DATE)
# An account's name may hold single spaces. Two, or a tab, end it.
_POSTING = compiled(r"[ \t]++([*!]?)[ \t]*+([^ \t;][^ \t]*+(?: [^ \t;][^ \t]*+)*+)[ \t]*+(.*)")
# Most postings are an account and at most an amount, with no status, brackets, price or comment.
_PLAIN_POSTING = compiled(r"[ \t]++(?!assert |check |expr |eval )(\w[^ \t;]*+(?: [^ \t;]++)*+)(?:[ \t]++([^;=@{]*+))?+")
_NOTE = compiled(r"(?<![^ \t]);")
_BEFORE_NOTE = compiled(r'(?:[^";]++|"[^"]*+")*+')
_PARENTHESES = compiled(r'"[^"]*+"|[()]')
_ANNOTATION = compiled(
    r"[ \t]*+(?:(?P<price>@@?|\(@@?\))|(?P<cost>\{\{?)[ \t]*+(?P<fixed>=?)|(?P<assertion>==?\*?)"
    rf"|\[(?P<date>{JOURNAL_DATE})\]|\((?P<note>\([^()]*+\)|[^()]*+)\))[ \t]*+"
)
_COST_END = compiled(rf'(?:[ \t,]*+(?P<date>{JOURNAL_DATE}))?(?:[ \t,]*+"(?P<note>[^"]*+)")?[ \t]*+\}}\}}?')
_LOT_FIRST = compiled(rf'(?:({JOURNAL_DATE})[ \t]*+(?:,|(?=\}})))?[ \t]*+(?:"([^"]*+)"[ \t]*+(?:,|(?=\}})))?[ \t]*+')

_STATUS = {mark: Value(kinds.STATUS, mark) for mark in "*!"}
_TIMES = Value(kinds.MULTIPLIER, "*")
_CHECKS = ("assert ", "check ", "expr ", "eval ")
_CLOSING = {"(": ")", "[": "]"}


def split_note(line: str) -> tuple[str, str]:
    """A line without its comment, and the comment."""
    match = _NOTE.search(line) if ";" in line else None
    return (line[: match.start()], line[match.end() :]) if match else (line, "")


def read_transaction(scope: Scope, start: int, end: int) -> Node:
    source = scope.source
    header, *lines = source.text[start:end].split("\n")
    scope.doubtful = ""
    try:
        entry, year, note = _entry(scope, header, start, end)
    except UnreadableError as error:
        return source.raw(start, end, str(error))
    notes = entry.details
    position = start + len(header)
    if note:
        notes += note_nodes(note, position - len(note), position, partial(scope.date, year=year))
    for line in lines:
        start, position = position + 1, position + 1 + len(line)
        if (plain := _PLAIN_POSTING.fullmatch(line)) and entry.kind is not kinds.RULE:
            name, written = plain.groups("")
            amount = scope.amounts.get(written)
            if amount is None and (number := AMOUNT_PATTERN.fullmatch(written)):
                amount = scope.plain_amount(number)
            if amount or not written:
                notes = []
                entry.postings.append(Posting(scope.account(name), start + plain.start(1), position, notes, amount))
                continue
        match = _POSTING.fullmatch(line)
        if match and match[2].startswith(_CHECKS) and scope.dialect == "ledger":
            entry.details.append(Text(kinds.FIELD, line, start, position, title="check"))
            continue
        if match:
            try:
                posting, note = _posting(scope, entry, match, start, position)
            except UnreadableError as error:
                entry.details.append(source.raw(start, position, str(error)))
                entry.damaged = True
                continue
            entry.postings.append(posting)
            notes = posting.details
        else:
            marker, _, note = line.partition(";")
            if marker.strip():
                entry.details.append(source.raw(start, position, "the posting has no account"))
                continue
            if entry.postings:
                entry.postings[-1].end = position
        if note:
            notes += note_nodes(note, position - len(note), position, partial(scope.date, year=year))
    if scope.context is None and entry.kind is kinds.TRANSACTION:
        _apply_shorthands(scope, entry)
    node = transaction_node(entry, source, scope.dialect)
    scope.note_doubt(node)
    if isinstance(entry.details[0], Ambiguous):
        source.problem(
            SYNTAX, f"{entry.details[0].shown[:40]} is not a date", node, (entry.start, entry.start + len(header))
        )
    return node


def _entry(scope: Scope, header: str, start: int, end: int) -> tuple[Entry, str, str]:
    """The entry that a first line opens, its year, and the line's comment."""
    line_end = start + len(header)
    if header[0] in "=~":
        text, note = split_note(header[1:])
        kind, name = (kinds.RULE, "query") if header[0] == "=" else (kinds.PERIODIC, "period")
        field = Text(kinds.FIELD, text, start, line_end, name)
        return Entry(kind, start, end, f"{header[0]} {field.shown}", [field]), "", note
    match = _HEADER.match(header)
    if match is None:
        raise UnreadableError("not a date")
    first, second, status, code, text = match.groups()
    date = _date(scope, first)
    year = "" if isinstance(date, Ambiguous) else date.meaning[:-6]
    details: list[Node] = [date]
    if second:
        details.append(scope.date(kinds.SECOND_DATE, second, year))
    if status:
        details.append(_STATUS[status])
    if code and not code.isspace():
        details.append(Value(kinds.CODE, code.strip(), start, line_end))
    text, note = split_note(text) if ";" in text else (text, "")
    payee, bar, narration = text.partition("|")
    payee, narration = payee.strip(), narration.strip()
    details += scope.leaves.description(payee, narration) if bar else scope.leaves.description("", payee)
    title = f"{date.meaning} {payee or narration}".rstrip()
    return Entry(kinds.TRANSACTION, start, end, title, details), year, note


def _date(scope: Scope, text: str) -> Value:
    """A wrong date, such as 01/07/2024, is kept as written, so that it costs only itself."""
    try:
        if _DATE.fullmatch(text):
            return scope.date(kinds.DATE, text)
    except UnreadableError:
        pass
    return Ambiguous(
        kinds.DATE, text, doubt="it is not a day given by year, month and day, so it is compared as written"
    )


def _posting(scope: Scope, entry: Entry, match: Match, start: int, end: int) -> tuple[Posting, str]:
    status, name, rest = match.groups()
    bracket = name[0] if len(name) > 2 and _CLOSING.get(name[0]) == name[-1] else ""
    account = scope.account(name[1:-1].strip() if bracket else name)
    details: list[Node] = [_STATUS[status]] if status else []
    posting = Posting(account, start + match.start(1), end, details, None, bracket)
    note = ""
    if ";" in rest:
        before = _BEFORE_NOTE.match(rest)
        if before and rest.startswith(";", before.end()):
            rest, note = before[0], rest[before.end() + 1 :]
    if rest := rest.rstrip():
        in_rule = entry.kind is kinds.RULE
        if not in_rule and (amount := AMOUNT_PATTERN.fullmatch(rest)):
            posting.amount = scope.amount(amount)
        else:
            _read_amounts(scope, posting, rest, in_rule)
    return posting, note


def _read_amounts(scope: Scope, posting: Posting, text: str, in_rule: bool) -> None:
    """An amount with what may follow it: a lot, a price and a balance assertion."""
    position = 0
    starred = in_rule and text[0] == "*"
    if text[0] != "=":
        posting.amount, position = amount_at(scope, text, int(starred), may_default=not in_rule)
        amount = posting.amount
        # In a rule, ledger takes a bare number as a factor, where hledger wants a star.
        if starred or (in_rule and scope.dialect == "ledger" and amount.quantity and not amount.commodity.meaning):
            posting.details.append(_TIMES)
    price = cost = None
    lot: list[Node] = []
    seen: set[str] = set()
    while position < len(text):
        match = _ANNOTATION.match(text, position)
        what = match and ("cost" if match["cost"] else match.lastgroup)
        if not match or not what or what in seen:
            raise UnreadableError("cannot read the amount")
        seen.add(what)
        position = match.end()
        if what == "price":
            amount, position = amount_at(scope, text, position + text.startswith("=", position))
            price = Rate(amount, "@@" in match[what])
            marks = "()" * match[what].startswith("(") + "=" * text.startswith("=", match.end())
            details = [Value(kinds.OPERATOR, marks)] if marks else []
            posting.details.append(rate_node(kinds.PRICE, price, posting, details))
        elif what == "cost":
            cost, position = _cost(scope, text, match, lot)
        elif what == "assertion":
            amount, position = amount_at(scope, text, position)
            details = [] if match[what] == "=" else [Value(kinds.OPERATOR, match[what])]
            posting.details.append(Group(kinds.ASSERTION, [amount.number, amount.commodity, *details]))
            posting.assigned = posting.amount is None
            # A price after the assertion is part of it, and is only read for an assignment.
            if posting.amount:
                posting.rate = price
                seen.discard("price")
        else:
            _add_lot_details(scope, lot, match["date"], match["note"])
    if cost:
        posting.details.append(rate_node(kinds.COST, cost, posting, lot))
    elif lot or "cost" in seen:
        posting.details.append(Group(kinds.COST, lot))
    if not ("assertion" in seen and posting.amount):
        posting.rate = price
    # Ledger balances the sale of a lot at its cost, and hledger at its price.
    if cost and posting.rate and scope.dialect == "ledger":
        posting.rate = cost


def _cost(scope: Scope, text: str, opening: Match, lot: list[Node]) -> tuple[Rate | None, int]:
    cost, position = None, opening.end()
    if opening["fixed"]:
        lot.append(Value(kinds.OPERATOR, "="))
    if first := _LOT_FIRST.match(text, position):
        _add_lot_details(scope, lot, *first.groups())
        position = first.end()
    if not text.startswith("}", position):
        amount, position = amount_at(scope, text, position)
        cost = Rate(amount, opening["cost"] == "{{")
    closing = _COST_END.match(text, position)
    if closing is None:
        raise UnreadableError("the cost is not closed")
    _add_lot_details(scope, lot, closing["date"], closing["note"])
    return cost, closing.end()


def _add_lot_details(scope: Scope, lot: list[Node], date: str | None, label: str | None) -> None:
    if date:
        lot.append(scope.date(kinds.DATE, date))
    if label:
        lot.append(Text(kinds.FIELD, label, name="label"))


def amount_at(scope: Scope, text: str, position: int, *, may_default: bool = True) -> tuple[Amount, int]:
    """The amount or the expression at this position, and where it ends."""
    if text.startswith(("(", "-("), position):
        depth = 0
        for match in _PARENTHESES.finditer(text, position):
            depth += (match[0] == "(") - (match[0] == ")")
            if not depth:
                return scope.expression(text[position : match.end()]), match.end()
        raise UnreadableError("a parenthesis is not closed")
    amount = AMOUNT_PATTERN.match(text, position)
    if amount is None:
        raise UnreadableError("not an amount")
    return scope.amount(amount, may_default=may_default), amount.end()


def _apply_shorthands(scope: Scope, entry: Entry) -> None:
    present = {node.digest for node in entry.details}
    for block in scope.applied:
        scope.source.unpack(16 * (1 + len(block.nodes)))
        if added := [node for node in block.nodes if node.digest not in present]:
            scope.used.append(block.setting)
            entry.details += added
            present.update(node.digest for node in added)
    if scope.bucket and len(entry.postings) == 1 and entry.postings[0].amount and not entry.postings[0].bracket:
        scope.used.append(scope.bucket)
        account = scope.inherited(Value(kinds.ACCOUNT, scope.bucket.value), scope.bucket, "")
        entry.postings.append(Posting(account, entry.start, entry.end, []))
