"""A file of ledger or hledger: its records, and the directives among them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from fidelity.domains.accounting import kinds
from fidelity.domains.accounting.aliases import Alias, Aliases, Setting
from fidelity.domains.accounting.amounts import UnreadableError
from fidelity.domains.accounting.balances import settle_balances
from fidelity.domains.accounting.books import Books, outermost_first, root_of
from fidelity.domains.accounting.commodities import declare_mark, plain_commodity, plain_price, price_fields
from fidelity.domains.accounting.entries import Dialect
from fidelity.domains.accounting.order import note_prices
from fidelity.domains.accounting.patterns import bounded_pattern
from fidelity.domains.accounting.remarks import add_comment_lines, note_nodes
from fidelity.domains.accounting.scope import (
    AMOUNT_PATTERN,
    Applied,
    Scope,
    symbol_and_digits,
    whole_amount,
)
from fidelity.domains.accounting.transactions import read_transaction, split_note
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Group, Node, Source, Text, Value, Verbatim

_MARKERS = ";#*%|"
_ALONE = r"(?=\n(?![ \t]++\S))"
_RECORD = compiled(
    r"^(?:(?P<transaction>[0-9=~].*+(?:\n[ \t]++\S.*+)*+)"
    r"|(?P<comment>[ \t]*+[;#*%|].*+(?:\n[;#*%|].*+)*+)"
    r"|[!@]?(?P<word>comment|test)(?![^ \t\n])(?P<block>.*+(?:\n(?![!@]?end[ \t]++(?:comment|test)\b).*+)*+)"
    r"(?:\n[!@]?end[ \t]++\w++(?P<after>.*+))?"
    r"|(?P<python>python[ \t]*+(?:\n++[ \t].*+)++)"
    # Price lists and commodity lists run to thousands of lines, so their plainest forms skip `_Directive`.
    rf"|(?P<price>P ++[0-9][^;\n]*+){_ALONE}"
    rf"|(?P<commodity>commodity ++(?P<sample>[^;\s]++(?: [^;\s]++)*+)){_ALONE}"
    r"|(?P<directive>\S.*+(?:\n[ \t]++\S.*+)*+)"
    r"|[ \t]++\S.*+)",
    re.MULTILINE,
)
_KEYWORD = compiled(r"[!@]?(apply[ \t]++\S++|[YD](?=[^A-Za-z])|--|\S++)[ \t]*+")
_INCLUDE = compiled(r"^[!@]?include[ \t]++([^;\n]++)", re.MULTILINE)
_HAS_TRANSACTION = compiled(r"^[0-9]", re.MULTILINE)
_DECIMAL_COMMA = compiled(r",(?<=[0-9],)(?:[0-9]{1,2}|[0-9]{4,}+)(?![0-9.,])")
_DECIMAL_POINT = compiled(r"\.(?:[0-9]{1,2}|[0-9]{4,}+)(?![0-9.,])")
_LONE_COMMA = compiled(r",[0-9]{3}(?![0-9.,])")
_ASSERTION = compiled(r"\n[ \t][^\n;=]*+=")
_POSTED = compiled(r"\n[ \t]++[^ \t;\n][^ \t\n]*+(?: [^ \t\n]++)*+[ \t]++([^;\n]++)")
_YEAR = compiled(r"[0-9]{4}")

_SYNONYMS = {"P": "price", "Y": "year", "apply year": "year", "A": "bucket", "def": "define"}
# Those that are kept as they are written, and change nothing in how the rest is read here.
_PLAIN = compiled(
    r"payee|tag|define|assert|check|eval|expr|value|import|capture|(?:account|payee)-rewrite|--|[NCioIObh]"
)


def read_journal(source: Source) -> Group:
    return root_of(source, ("ledger", "hledger"), _read_files)


def _read_files(books: Books, sources: Sequence[Source]) -> None:
    sources = outermost_first(books, sources, _INCLUDE)
    # Where no include gives an order, a file of directives alone heads the others.
    unlinked = len(sources) > 1 and not any(_INCLUDE.search(source.text) for source in sources)
    heads = [source for source in sources if unlinked and not _HAS_TRANSACTION.search(source.text)]
    dialect: Dialect = "hledger" if sources[0].format_name == "hledger" else "ledger"
    scope = Scope(dialect, sources[0], _shown_marks(sources))
    for source in heads:
        scope = scope.inside(source)
        books.read_run(source, partial(_read_file, books, scope, 0))
    for source in sources:
        if source.index not in books.opened:
            inner = scope.inside(source)
            books.read_run(source, partial(_read_file, books, inner, 0))
            scope.keep_marks(inner)
    if any("=" in source.text and _ASSERTION.search(source.text) for source in sources):
        settle_balances(books, dialect)
    note_prices(books)


def _shown_marks(sources: Sequence[Source]) -> dict[str, str]:
    """The decimal mark that each commodity's amounts show, by which `1,200` and `1.200` are read. A comma prevails."""
    marks: dict[str, str] = {}
    doubtful = sources[0].format_name == "hledger" and any(_LONE_COMMA.search(source.text) for source in sources)
    for source in sources:
        if doubtful or _DECIMAL_COMMA.search(source.text):
            for posted in dict.fromkeys(_POSTED.findall(f"\n{source.text}")):
                if ("," in posted or (doubtful and "." in posted)) and (amount := AMOUNT_PATTERN.match(posted)):
                    symbol, digits = symbol_and_digits(amount)
                    if _DECIMAL_COMMA.search(digits):
                        marks[symbol] = ","
                    elif doubtful and _DECIMAL_POINT.search(digits):
                        marks.setdefault(symbol, ".")
    return marks


def _read_file(books: Books, scope: Scope, depth: int, source: Source) -> None:
    source.check_depth(depth)
    records = books.records[source.index]
    read = partial(read_transaction, scope)
    read_price, read_commodity = partial(plain_price, scope), partial(plain_commodity, scope)
    for match in _RECORD.finditer(source.text):
        start, end = match.span()
        what = match.lastgroup
        if what == "transaction":
            records.append(
                read(start, end) if scope.context is None else source.record(start, end, read, scope.context)
            )
        elif what == "comment":
            add_comment_lines(records, source, start, end, _MARKERS)
        elif what in ("price", "commodity", "directive"):
            try:
                if what == "price" and scope.context is not None:
                    records.append(source.record(start, end, read_price, scope.context))
                elif what == "commodity" and (sample := AMOUNT_PATTERN.fullmatch(match["sample"])):
                    declare_mark(scope, sample)
                    records.append(source.record(start, end, read_commodity))
                else:
                    _Directive(books, scope, start, end, depth).read(records)
            except UnreadableError as error:
                records.append(source.raw(start, end, str(error)))
        elif what == "python":
            records.append(
                Group(kinds.DIRECTIVE, [Verbatim(kinds.FIELD, match[0], start, end)], start, end, key="python")
            )
        elif what is None:
            records.append(source.raw(start, end, "an indented line stands outside any transaction"))
        else:
            add_comment_lines(records, source, *match.span("block"), _MARKERS)
            if match["after"]:
                add_comment_lines(records, source, *match.span("after"), _MARKERS)
        if scope.used:
            for digest in {setting.directive.digest for setting in scope.used} if records else ():
                if digest in books.users:
                    books.users[digest].append(records[-1].digest)
            scope.used.clear()


class _Directive:
    """One directive with its indented lines."""

    def __init__(self, books: Books, scope: Scope, start: int, end: int, depth: int) -> None:
        self.books, self.scope, self.start, self.end, self.depth = books, scope, start, end, depth
        first, *lines = scope.source.text[start:end].split("\n")
        self.line_end = position = start + len(first)
        text, note = split_note(first)
        match = _KEYWORD.match(text)
        if match is None:
            raise UnreadableError("not a transaction or a directive")
        self.written = " ".join(match[1].split())
        self.keyword = _SYNONYMS.get(self.written, self.written)
        self.argument = text[match.end() :].strip()
        self.notes = note_nodes(note, position - len(note), position, scope.date) if note else []
        #: The indented lines that are no comments, as their first word, the rest, and their extent.
        self.options: list[tuple[str, str, int, int]] = []
        for line in lines:
            line_start, position = position + 1, position + 1 + len(line)
            text, note = split_note(line)
            if words := text.split(None, 1):
                self.options.append((words[0], "".join(words[1:]).strip(), line_start, position))
            if note:
                self.notes += note_nodes(note, position - len(note), position, scope.date)

    def read(self, records: list[Node]) -> None:
        keyword = self.keyword
        if keyword in ("end", "pop"):
            self._end()
            if self.notes or self.options:
                records.append(self._node([]))
        elif not self.argument and not _PLAIN.fullmatch(keyword):
            raise UnreadableError("not a transaction or a directive")
        elif keyword == "include":
            records.append(self._node([self._field("file")]))
            path = self.argument.strip('"')
            self.books.follow(self.scope.source, records[-1], path, self._read_included, self.scope.repeat)
        elif keyword == "price":
            self.scope.doubtful = ""
            fields = price_fields(self.scope, self.argument)
            records.append(self._node(fields, f"{fields[0].meaning} {fields[1].meaning}"))
            self.scope.note_doubt(records[-1])
        elif keyword == "account":
            records.append(self._account())
        elif keyword == "commodity":
            records.append(self._commodity())
        elif _PLAIN.fullmatch(keyword):
            records.append(self._node([self._field()] if self.argument else []))
        else:
            records.append(self._shorthand())
            self.books.users.setdefault(records[-1].digest, [])
            self.scope.changed()

    def _field(self, title: str = "value") -> Node:
        return Text(kinds.FIELD, self.argument, self.start, self.line_end, title=title)

    def _node(self, fields: list[Node], subject: str | None = None) -> Group:
        children = [Value(kinds.KEYWORD, self.written, meaning=self.keyword), *fields, *self.notes]
        for word, rest, start, end in self.options:
            kind = kinds.STYLE if word in ("format", "nomarket") else kinds.FIELD
            children.append(Text(kind, rest, start, end, word))
        title = f"{self.written} {self.argument if subject is None else subject}".rstrip()
        return Group(kinds.DIRECTIVE, children, self.start, self.end, key=title)

    def _setting(self, value: str, node: Node) -> Setting:
        return Setting(value, node, self.scope.source)

    def _read_included(self, source: Source) -> None:
        inner = self.scope.inside(source)
        _read_file(self.books, inner, self.depth + 1, source)
        self.scope.resume(inner)

    def _account(self) -> Node:
        scope = self.scope
        name, _, rest = self.argument.replace("\t", "  ").partition("  ")
        account = scope.account(name)
        node = self._node([account, *([Text(kinds.FIELD, rest)] if rest else [])], account.meaning)
        for word, rest, _, _ in self.options if scope.dialect == "ledger" else ():
            if word == "alias" and rest:
                scope.aliases.add(Alias(rest, self._setting(account.meaning, node)))
                scope.changed()
            elif word == "default":
                scope.bucket = self._setting(account.meaning, node)
                scope.changed()
        return node

    def _commodity(self) -> Node:
        symbol, fields = self.argument, []
        if sample := AMOUNT_PATTERN.fullmatch(self.argument):
            symbol = declare_mark(self.scope, sample)
            fields.append(Text(kinds.STYLE, self.argument, self.start, self.line_end, "format"))
        for word, rest, _, _ in self.options:
            if word == "format" and (sample := AMOUNT_PATTERN.fullmatch(rest)):
                declare_mark(self.scope, sample)
        commodity = self.scope.leaves.commodity(symbol)
        return self._node([commodity, *fields], commodity.meaning)

    def _shorthand(self) -> Node:
        """A directive that lets later records be written more briefly."""
        scope, keyword, argument = self.scope, self.keyword, self.argument
        if keyword == "alias":
            return self._alias()
        names_account = keyword in ("apply account", "bucket")
        node = self._node([Value(kinds.ACCOUNT, argument) if names_account else self._field()])
        setting = self._setting(argument, node)
        if keyword == "year" and _YEAR.fullmatch(argument):
            if self.written == "apply year":
                scope.applied.append(Applied("year", scope.year or self._setting("", node), []))
            scope.year = setting
        elif keyword == "decimal-mark" and argument in (".", ","):
            scope.decimal_mark = setting
        elif keyword == "D":
            symbol = declare_mark(scope, whole_amount(argument))
            # Ledger takes only the style from it, and leaves a bare number bare.
            if scope.dialect == "hledger":
                scope.default_commodity = self._setting(symbol, node)
        elif keyword == "bucket":
            scope.bucket = self._setting(scope.account(argument).meaning, node)
        elif keyword.startswith("apply "):
            what = keyword.removeprefix("apply ")
            scope.applied.append(Applied(what, setting, self._applied_nodes(what)))
            scope.source.check_depth(len(scope.applied))
        else:
            raise UnreadableError("not a transaction or a directive")
        return node

    def _applied_nodes(self, what: str) -> list[Node]:
        if what == "account":
            return []
        if what != "tag":
            return [Text(kinds.FIELD, self.argument, name=what)]
        note = self.argument if ":" in self.argument else f"{self.argument}:"
        return note_nodes(note, NOWHERE, NOWHERE, self.scope.date)

    def _alias(self) -> Node:
        scope = self.scope
        name, sign, target = (part.strip() for part in self.argument.partition("="))
        if not name or not sign:
            raise UnreadableError("an alias needs a name, = and an account")
        if scope.dialect == "ledger" and name[0] != "/":
            target = ":".join([*(each.setting.value for each in scope.applied if each.what == "account"), target])
            scope.source.unpack(len(target))
        node = self._node([Value(kinds.FIELD, name, name="name"), Value(kinds.ACCOUNT, target)], name)
        pattern = bounded_pattern(name[1:-1]) if name[0] == name[-1] == "/" else None
        scope.aliases.add(Alias(name, self._setting(target, node), pattern))
        return node

    def _end(self) -> None:
        scope, words = self.scope, self.argument.split()
        what = [word for word in words if word != "apply"]
        if what == ["aliases"]:
            scope.aliases = Aliases()
        elif scope.applied and what in ([], [scope.applied[-1].what]):
            block = scope.applied.pop()
            if block.what == "year":
                scope.year = block.setting if block.setting.value else None
        else:
            raise UnreadableError("there is no such block to end")
        scope.changed()
