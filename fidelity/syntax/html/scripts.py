"""JavaScript, token by token: https://tc39.es/ecma262/#sec-ecmascript-language-lexical-grammar

Layout is dropped, but a line break that ends a statement is read as the semicolon that it stands for.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from fidelity.syntax.html import kinds
from fidelity.syntax.html.literals import COMMENT, STRING, comment_nodes, in_double_quotes, plain_decimal
from fidelity.syntax.html.parentheses import without_needless_parentheses
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set
from fidelity.tree import Node, Verbatim

_TOKEN = compiled(
    rf"(?P<comment>(?://|<!--|-->(?=\s*+\Z))[^\n]*+|{COMMENT})|(?P<string>{STRING})"
    r"|(?P<number>0[xXbBoO]\w++|(?:[0-9][0-9_]*+\.?+|\.(?=[0-9]))[0-9_]*+(?:[eE][-+]?+[0-9]++)?+\w*+)"
    r"|(?P<word>[\w$#\\]++|\{\{[^{};\n]{1,200}+\}\})"
    r"|\{%[^{%\n]{1,200}+%\}|=>|\.\.\.|\?\.(?![0-9])|\+\+|--|(?:[=!]==?+|(?:<<|>>>?+|\*\*|&&|\|\||\?\?|[-+*/%&|^<>])=?+)|\S",
    re.DOTALL,
)
# One that is not closed runs to the end of its line, which is then compared as it stands.
_REGULAR_EXPRESSION = compiled(r"/(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\]?+)*+(?:/\w*+)?+")
_TEMPLATE_PART = compiled(r".(?:[^`\\$]++|\\.|\$(?!\{))*+(?:`|\$\{)?+", re.DOTALL)
_CLAUSE = compiled(r"\s*+(?:else|while|catch|finally)\b")

_INFIX = word_set("in instanceof")
_ENDED_BY_LINE = word_set("return break continue throw yield")
# After these, something more must come.
_PREFIX = _INFIX | word_set(
    "await case class const default delete do else export extends finally function import let new try typeof var void"
)
_HEADED = word_set("if for while with switch catch")
_BEFORE_BLOCK = word_set("else try finally catch ; { }") | {""}
_GOES_ON = _INFIX | word_set("else catch finally")
_NO_SPACE_BEFORE = word_set(". ?. , ; : ( ) [ ]")
_NO_SPACE_AFTER = word_set(". ?. ( [ !")

# What an open bracket began.
# _PARAMETERS and _BLOCK are those of a statement, and _INLINE_PARAMETERS and _BODY those of a function that is a value.
_HEAD, _PARAMETERS, _INLINE_PARAMETERS, _BLOCK, _DO_BLOCK, _BODY, _OBJECT, _BRACKET, _INDEX, _SUBSTITUTION = range(10)
_HOLD_STATEMENTS = (_BLOCK, _DO_BLOCK, _BODY)
_ALLOW_TRAILING_COMMA = (_OBJECT, _BRACKET, _PARAMETERS, _INLINE_PARAMETERS)


class _Token(NamedTuple):
    text: str
    start: int
    end: int
    is_comment: bool = False
    ends_statement: bool = False


def read_script(text: str, offset: int) -> list[Node]:
    """Each statement, or head of a block, and each comment. `offset` is that of the text in its file."""
    nodes: list[Node] = []
    tokens: list[_Token] = []

    def flush() -> None:
        if tokens:
            start, end = tokens[0].start, tokens[-1].end
            nodes.append(
                Verbatim(kinds.STATEMENT, _spelled(tokens), offset + start, offset + end, shown=text[start:end])
            )
            tokens.clear()

    for token in _Scanner(text).tokens():
        if token.is_comment:
            nodes += comment_nodes(token.text, offset + token.start, offset + token.end)
            continue
        tokens.append(token)
        if token.ends_statement:
            flush()
    flush()
    return nodes


def spell_script(text: str) -> str:
    return _spelled(_Scanner(text).tokens())


def _spelled(tokens: list[_Token]) -> str:
    return "".join(_with_spaces(without_needless_parentheses([token.text for token in tokens])))


def _with_spaces(words: list[str]) -> Iterator[str]:
    last = "("
    for word in words:
        yield word if word in _NO_SPACE_BEFORE or (last in _NO_SPACE_AFTER and word[0] != "=") else f" {word}"
        last = word


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[_Token] = []
        #: The comments since the last token. They are put after the semicolon that may be implied before them.
        self._comments: list[_Token] = []
        self._open: list[int] = []
        self._last = ""
        self._last_end = 0
        self._after_value = False
        #: What the next `(` begins, if a keyword has said so.
        self._awaited: int | None = None
        #: What the last token closed. The colon of a `case` closes a head.
        self._closed: int | None = None
        self._in_case = False

    def tokens(self) -> list[_Token]:
        text, position = self._text, 0
        while found := _TOKEN.search(text, position):
            sort, word, start = found.lastgroup, found[0], found.start()
            # One that is never closed breaks the script, so it is code.
            if sort == "comment" and (word[1] != "*" or word.endswith("*/", 2)):
                self._comments.append(_Token(word, start, found.end(), is_comment=True))
                position = found.end()
                continue
            if word == "`" or (word == "}" and self._open[-1:] == [_SUBSTITUTION]):
                found, sort = _TEMPLATE_PART.match(text, start) or found, "template"
            elif word[0] == "/" and not self._after_value:
                found, sort = _REGULAR_EXPRESSION.match(text, start) or found, "regular expression"
            position = found.end()
            self._add(found[0], sort, start, position)
        if self._after_value or self._last in _ENDED_BY_LINE:
            self._end_statement()
        return self._tokens + self._comments

    @property
    def _in_code(self) -> bool:
        return not self._open or self._open[-1] in _HOLD_STATEMENTS

    def _end_statement(self) -> None:
        self._tokens.append(_Token(";", self._last_end, self._last_end, ends_statement=True))
        self._last, self._after_value = ";", False

    def _semicolon_is_implied(self, word: str, sort: str | None, start: int) -> bool:
        may_end = self._after_value or self._last in _ENDED_BY_LINE
        if not may_end or word == ";" or not (self._in_code or self._open[-1] == _OBJECT):
            return False
        if word == "}":
            return self._in_code
        if self._text.find("\n", self._last_end, start) < 0:
            return False
        if not self._after_value:
            return True
        if sort == "word":
            return word not in _INFIX and not (word in _GOES_ON and self._last == "}")
        return sort in ("string", "number") or word in ("++", "--", "!", "~")

    def _add(self, word: str, sort: str | None, start: int, end: int) -> None:
        if self._semicolon_is_implied(word, sort, start):
            self._end_statement()
        tokens, last = self._tokens, self._last
        if word == ";" and self._is_empty_statement(end):
            return
        if len(tokens) > 2:
            self._respell_before(word)
        if self._comments:
            tokens += self._comments
            self._comments = []
        closed, self._closed = self._closed, None
        is_value, ends_statement = sort is not None, False
        if sort == "word":
            is_value = self._note_word(word, closed)
        elif sort == "string":
            word = in_double_quotes(word)
        elif sort == "number":
            word = plain_decimal(word.lower())
        elif sort == "template":
            if word[0] == "}":
                self._open.pop()
            if word.endswith("${"):
                self._open.append(_SUBSTITUTION)
                is_value = False
        elif word in ("(", "["):
            is_index = word == "[" and self._after_value
            self._open.append(self._awaited if self._awaited is not None else _INDEX if is_index else _BRACKET)
        elif word == "{":
            self._open.append(self._brace_after(closed))
            ends_statement = self._open[-1] != _OBJECT
        elif word in (")", "]", "}"):
            self._closed = self._open.pop() if self._open else _BRACKET
            ends_statement = self._closed in (_BLOCK, _DO_BLOCK)
            is_value = not (ends_statement or self._closed in (_HEAD, _PARAMETERS))
        elif word == ":" and self._in_code and (self._in_case or last == "default"):
            self._closed, self._in_case = _HEAD, False
        elif word == ";":
            ends_statement = self._open[-1:] != [_HEAD]
        elif word in ("++", "--"):
            is_value = self._after_value
        if sort != "word" and word != "*":
            self._awaited = None
        tokens.append(_Token(word, start, end, False, ends_statement))
        self._last, self._last_end, self._after_value = word, end, is_value

    def _brace_after(self, closed: int | None) -> int:
        last = self._last
        if last == "do":
            return _DO_BLOCK
        if closed == _INLINE_PARAMETERS or last == "=>":
            return _BODY
        # After a value, it is the body of a class or of a method.
        if closed in (_HEAD, _PARAMETERS) or (self._in_code and (self._after_value or last in _BEFORE_BLOCK)):
            return _BLOCK
        return _BODY if self._after_value else _OBJECT

    def _is_empty_statement(self, end: int) -> bool:
        is_first = self._in_code and not self._after_value and self._last in ("", ";", "{", "}")
        return is_first and not _CLAUSE.match(self._text, end)

    def _respell_before(self, word: str) -> None:
        """Drop a trailing comma, the parentheses of an arrow's only parameter, and the quotes of a plain key."""
        tokens = self._tokens
        last, second = tokens[-1].text, tokens[-2].text
        if last == "," and word in (")", "]", "}"):
            if self._open and self._open[-1] in _ALLOW_TRAILING_COMMA and second not in (",", "[", "(", "{", ";"):
                tokens.pop()
        elif word == "=>" and last == ")" and tokens[-3].text == "(":
            tokens[-3:] = [tokens[-2]]
        elif word == ":" and second in ("{", ",") and last[0] == last[-1] == '"' and last[1:-1].isidentifier():
            tokens[-1] = tokens[-1]._replace(text=last[1:-1])

    def _note_word(self, word: str, closed: int | None) -> bool:
        """Whether an expression may end with it."""
        if self._last in (".", "?."):
            return True
        if word in _HEADED:
            self._awaited = _BRACKET if closed == _DO_BLOCK else _HEAD
        elif word == "function":
            self._awaited = _PARAMETERS if self._begins_statement() else _INLINE_PARAMETERS
        elif word == "case":
            self._in_case = self._in_code
        elif word == "of" and self._after_value and self._open[-1:] == [_HEAD]:
            return False
        return word not in _PREFIX and word not in _ENDED_BY_LINE

    def _begins_statement(self) -> bool:
        last = self._last
        if last == "async":
            last = self._tokens[-2].text if len(self._tokens) > 1 else ""
        return last in ("", ";", "{", "}", "export")
