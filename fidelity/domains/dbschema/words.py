"""A cursor over tokens, which gives stretches of them in their usual spelling."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from fidelity.domains.dbschema import keywords, phrases
from fidelity.domains.dbschema.dialects import DOLLAR_TAG, Dialect
from fidelity.domains.dbschema.spelling import ascii_lower, declared, folded, in_quotes, literal, lookup
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import Cursor, Token, UnreadableError, word_set
from fidelity.tree import NOWHERE, Kind, Node, Value, Verbatim

_DOLLAR_QUOTE = compiled(rf"(?<![\w$])({DOLLAR_TAG})(?s:.*?)\1|\$")
_SYNONYMS = {"int": "integer", "!=": "<>"}

_BEFORE_TABLE = word_set(
    "from join into update table tables references view exists truncate use database schema trigger"
)
_NO_TABLE = word_set("no now only if of new old excluded public set cascade restrict lateral skip nowait")
_WITHIN_TABLES = word_set("as read write if exists")
_BEFORE_VALUE = word_set("= == <> != < > <= >= || like glob when then else default select")
_CLAUSES = word_set(
    "select from where join left right inner cross full group order having union and or when else begin returns "
    "values declare before after for execute"
)
_JOINS = word_set("left right inner cross full outer natural")
_STRUCTURE = _CLAUSES | {"(", ")", ",", ";"}
_RESPELLED = frozenset(("string", "quoted", "number", "dollar"))
#: The sorts of token that may be a name.
NAMES = ("word", "quoted", "string")


def dollar_quoted(token: Token) -> tuple[int, int]:
    """Where the text between the tags lies."""
    tag = token["tag"]
    return token.start() + len(tag), token.end() - len(tag) * token[0].endswith(tag, len(tag))


def items(dialect: Dialect, code: str, start: int, end: int) -> tuple[list[tuple[int, int]], int]:
    """The extents of the items in the bracket that opens at `start`, and where it ends."""
    extents = []
    depth = 0
    first = position = start + 1
    plain = dialect.element.match
    while (position := plain(code, position, end).end()) < end:  # type: ignore[union-attr]
        character = code[position]
        if character in ",)" and not depth:
            extents.append((first, position))
            first = position + 1
            if character == ")":
                return extents, first
        elif character in "()":
            depth += 1 if character == "(" else -1
        elif quote := _DOLLAR_QUOTE.match(code, position, end):
            position = quote.end() - 1
        elif character != ",":
            break
        position += 1
    raise UnreadableError("a bracket is never closed")


class Words(Cursor):
    """The tokens of a stretch of code, and their `sorts`. In `words`, only those without quotes are in lower case."""

    __slots__ = ("code", "dialect", "remarks", "sorts")

    def __init__(self, dialect: Dialect, code: str, start: int, end: int) -> None:
        self.dialect = dialect
        self.code = code
        self.remarks: list[Token] = []
        self.sorts: list[str] = []
        tokens, words, sorts = [], [], self.sorts
        for token in dialect.token.finditer(code, start, end):
            word, sort = token[0], token.lastgroup or ""
            if sort == "word":
                word = word.lower() if word.isascii() else ascii_lower(word)
            elif sort == "remark":
                self.remarks.append(token)
                continue
            tokens.append(token)
            words.append(word)
            sorts.append(sort)
        super().__init__(tokens, words)

    def name(self) -> str:
        return declared(self.dialect, self.take("a name", NAMES)[0])

    def as_name(self, first: int, name: str) -> str:
        """The meaning of the name that starts at a token. A reserved word is no name without its quotes."""
        is_alone = self.words[first + 1 : first + 2] != ["."]
        return f"{name} (reserved)" if is_alone and self.words[first] in self.dialect.reserved else name

    def qualified(self) -> tuple[str, str]:
        """A name with its schema, and the spelling by which to find it."""
        parts = [self.name()]
        while self.accept("."):
            parts.append(self.name())
        return ".".join(parts), lookup(self.dialect, parts[-1])

    def table(self, kind: Kind) -> tuple[Value, str]:
        """A reference to a table, and the spelling by which to find it."""
        first = self.index
        name, key = self.qualified()
        meaning = self.as_name(first, ascii_lower(name) if self.dialect.name == "sqlite" else name)
        return Value(kind, self.written(first), meaning=meaning), key

    def skip(self) -> None:
        """Pass one token, or a bracket with all that it holds."""
        words, depth = self.words, 0
        for index in range(self.index, len(words)):
            if words[index] == "(":
                depth += 1
            elif words[index] == ")":
                depth -= 1
            if depth <= 0:
                if depth:
                    raise UnreadableError("a bracket is closed that was never opened")
                self.index = index + 1
                return
        raise self.fault("')'" if depth else "more")

    def skip_to(self, stops: Collection[str]) -> None:
        while self.index < len(self.words) and self.words[self.index] not in stops:
            self.skip()

    def written(self, first: int, last: int | None = None) -> str:
        """The text of the tokens from `first` up to `last`, or up to the cursor."""
        return self.code[self.tokens[first].start() : self.tokens[(last or self.index) - 1].end()]

    def value(self, kind: Kind, first: int, name: str | None = None) -> Value:
        """The tokens from `first` up to the cursor. It has no place, so that many columns may share it."""
        return Value(kind, self.written(first), NOWHERE, NOWHERE, name, " ".join(self.spelled(first)))

    def spelled(self, first: int, last: int | None = None) -> list[str]:
        return list(filter(None, self._spelled(first, self.index if last is None else last)))

    def _spelled(self, first: int, last: int) -> list[str]:
        """One for each token, and "" for a token that the usual spelling does without."""
        dialect, words, sorts = self.dialect, self.words, self.sorts
        stretch = words[first:last]
        is_phrase = len(stretch) > 1
        aliases = list(phrases.aliases(stretch)) if is_phrase and "select" in stretch else []
        cased = self._cased(first, last, aliases) if is_phrase and dialect.name != "postgresql" else ()
        spelled = list(map(_SYNONYMS.get, stretch, stretch))
        for index in cased:
            spelled[index - first] = self.tokens[index][0]
        for index in range(first, last):
            if sorts[index] in _RESPELLED:
                spelled[index - first] = self._respelled(index, index in cased)
        if is_phrase:
            phrases.replace_synonyms(dialect.name, spelled)
            if "select" in spelled:
                phrases.drop_optional(stretch, spelled, aliases)
            if dialect.name == "postgresql" and "cast" in spelled:
                phrases.shorten_casts(spelled)
        return spelled

    def _respelled(self, index: int, keeps_case: bool) -> str:
        match self.sorts[index]:
            case "string":
                return literal(self.dialect, self.words[index])
            case "quoted":
                return self._quoted(index, keeps_case)
            case "dollar":
                return in_quotes(self.code[slice(*dollar_quoted(self.tokens[index]))])
        return self.words[index].lower()

    def _quoted(self, index: int, keeps_case: bool) -> str:
        dialect, words = self.dialect, self.words
        before, after = words[index - 1] if index else "", words[index + 1 : index + 2]
        if dialect.name == "sqlite" and words[index][0] == '"' and after != ["."] and self._may_be_value(index):
            # SQLite reads it as a string if no column has that name.
            return words[index]
        name = declared(dialect, words[index])
        word = name if keeps_case else folded(dialect, name)
        is_keyword = name.lower() in dialect.reserved or name.lower() in keywords.SPECIAL
        return f'"{word}"' if is_keyword and before != "." and word[0] != '"' else word

    def _may_be_value(self, index: int) -> bool:
        words = self.words
        before = words[index - 1] if index else "="
        if before in (",", "("):
            return "in" in words[max(index - 200, 0) : index] or words[0] in ("insert", "default", "(")
        return before in _BEFORE_VALUE and (before != "select" or words[index] != words[index].lower())

    def _cased(self, first: int, last: int, aliases: Iterable[tuple[int, bool]]) -> set[int]:
        """The names whose case counts: a query's columns, and in MySQL tables and accounts."""
        words, sorts = self.words, self.sorts
        has_cased_tables = self.dialect.name != "sqlite"
        cased = {first + index for index, is_column in aliases if is_column or has_cased_tables}
        if not has_cased_tables:
            return cased
        listing = False
        for index in range(first, last):
            word = words[index]
            if sorts[index] not in ("word", "quoted") or word in keywords.MYSQL or word in _NO_TABLE:
                listing = word in _BEFORE_TABLE or (listing and (word in _WITHIN_TABLES or word in ",."))
                continue
            before, after = words[index - 1] if index else "", words[index + 1] if index + 1 < len(words) else ""
            is_call = after == "(" and before in ("from", "join")
            if (
                (before in _BEFORE_TABLE and not is_call)
                or after in (".", "@")
                or (listing and before in (",", "."))
                or (before == "on" and words[index - 2] in ("insert", "update", "delete"))
            ):
                cased.add(index)
            listing = listing or word in _BEFORE_TABLE
        return cased

    def expression(self, first: int) -> list[str]:
        """The words from `first` up to the cursor, without the brackets round the whole."""
        words = self.spelled(first)
        outer = next((index for index, word in enumerate(words) if word != "("), 0)
        inner_end = len(words) - next((index for index, word in enumerate(reversed(words)) if word != ")"), 0)
        depth = outer
        for word in words[outer:inner_end]:
            depth += (word == "(") - (word == ")")
            outer = min(outer, depth)
        return words[outer : len(words) - outer]

    def clauses(self, kind: Kind, last: int | None = None, *, strict: bool = True) -> Iterator[Node]:
        """The tokens from the cursor on, in short runs whose ends do not depend on the layout."""
        words, tokens = self.words, self.tokens
        offset = first = self.index
        self.index = last = len(words) if last is None else last
        spelled = self._spelled(first, last)
        depth = 0
        for index in range(first, last + 1):
            word = words[index] if index < last else ""
            if word and word not in _STRUCTURE and words[index - 1] != ";":
                continue
            if word == "(":
                depth += 1
            elif word == ")":
                depth -= 1
            if strict and (depth < 0 or (depth and not word)):
                raise UnreadableError("its brackets do not pair")
            if index == first:
                continue
            parts = word == "," and not depth and index + 1 < last and words[index + 1] not in _CLAUSES
            if parts or not word or words[index - 1] == ";" or (word in _CLAUSES and words[index - 1] not in _JOINS):
                start, end = tokens[first].start(), tokens[index - 1].end()
                meaning = " ".join(filter(None, spelled[first - offset : index - offset]))
                yield Verbatim(kind, meaning, start, end, shown=self.code[start:end])
                first = index + (parts and words[index - 1] != ";")
