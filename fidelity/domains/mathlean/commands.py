"""One command: a declaration with its parts, or any other as a whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Literal

from fidelity.domains.mathlean.layout import CLOSE, LETS, NEXT, OPEN, with_layout
from fidelity.domains.mathlean.tokens import BRACKETS, CLOSING, GLUE, Token, word_set
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value, Verbatim

DECLARATION = Kind("declaration", "essential", ordered=True, record=True)
DOC = Kind("doc comment", "remark")
ATTRIBUTE = Kind("attribute", loose=True)
MODIFIER = Kind("modifier", loose=True)
KEYWORD = Kind("keyword", "essential")
SPELLING = Kind("spelling", "remark")
NAME = Kind("name", "essential")
BINDER = Kind("binder", "essential")
STATEMENT = Kind("statement", "essential")
COMMAND = Kind("command")
# Variables and notation are part of the statements after them.
DEFINING_COMMAND = Kind("command", "essential")


class _Body:
    """The kinds of a body's nodes. A step that holds a block is a group, whose own words are its `text`."""

    def __init__(self, name: str, step: str, importance: Literal["essential", "ordinary"]) -> None:
        self.whole = Kind(name, importance, ordered=True)
        self.step = Kind(step, importance, ordered=True, step=step)
        self.text = Kind("text", importance, family=step)


_PROOF = _Body("proof", "step", "ordinary")
_VALUE = _Body("body", "step", "essential")
_FIELDS = _Body("fields", "field", "essential")
_BODIES = {
    **dict.fromkeys(("theorem", "lemma", "example"), _PROOF),
    **dict.fromkeys(("def", "abbrev", "instance", "opaque", "axiom", "irreducible_def", "alias"), _VALUE),
    **dict.fromkeys(("structure", "class"), _FIELDS),
    "inductive": _Body("constructors", "constructor", "essential"),
}
DECLARING = frozenset(_BODIES)
MODIFIERS = frozenset(
    ("private", "protected", "public", "noncomputable", "partial", "unsafe", "nonrec", "local", "scoped", "meta")
)
_NEED_BODY = frozenset(("theorem", "lemma", "example", "def", "abbrev"))
DEFINING = word_set(
    "variable include omit notation notation3 infix infixl infixr prefix postfix macro macro_rules syntax elab "
    "elab_rules"
)
_ENDS_TITLE = frozenset(("=>", ":="))
_TITLE_TOKENS = 16
_UNFINISHED = frozenset(("sorry", "admit", "sorryAx"))
_DANGLING = frozenset((":=", ":", "by", "do", "=>", "↦", "→", "<;>", "="))


@dataclass(slots=True)
class _Step:
    nodes: list[Node] = field(default_factory=list)
    tokens: list[Token] = field(default_factory=list)


class CommandReader:
    def __init__(self, source: Source, tokens: Sequence[Token], namespace: str, section: str) -> None:
        self._source = source
        self._tokens = tokens
        self._namespace = namespace
        self._section = section
        #: The index of the bracket that closes each opening one.
        self._closers: dict[int, int] = {}

    def read(self) -> Node:
        source, tokens = self._source, self._tokens
        fault = self._pair_brackets()
        children: list[Node] = []
        index = self._prefix(children)
        keyword = tokens[index].plain if index < len(tokens) else ""
        node = (self._declaration if keyword in _BODIES else self._command)(index, children)
        if fault:
            source.problem(SYNTAX, f"{fault.plain[:20]} has no counterpart", node, (fault.start, fault.end))
        elif not keyword or (keyword in _BODIES and tokens[-1].plain in _DANGLING):
            source.problem(SYNTAX, "the command is not finished", node, (tokens[-1].start, tokens[-1].end))
        elif keyword in _NEED_BODY and children[-1].kind is not _BODIES[keyword].whole:
            source.problem(SYNTAX, f"the {keyword} has no body", node, (tokens[index].start, tokens[index].end))
        for token in tokens:
            if token.plain in _UNFINISHED:
                message = f"{str(node.title)[:200]} is left unproved by {token.plain}"
                source.problem("sorry", message, node, (token.start, token.end))
        return node

    def _pair_brackets(self) -> Token | None:
        """Give the first that has no counterpart. Notation may pair any two, as in `[a, b)`."""
        opened, fault = [], None
        for index, token in enumerate(self._tokens):
            if token.plain in BRACKETS:
                opened.append(index)
            elif token.plain in CLOSING:
                if opened:
                    self._closers[opened.pop()] = index
                else:
                    fault = fault or token
        return fault or (self._tokens[opened[0]] if opened else None)

    def _outside_brackets(self, index: int, end: int) -> Iterator[int]:
        while index < end:
            yield index
            index = self._closers.get(index, index) + 1

    def _prefix(self, children: list[Node]) -> int:
        """Read the doc comment, the attributes and the modifiers, and give the index after them."""
        tokens, index = self._tokens, 0
        while index < len(tokens):
            token = tokens[index]
            if token.plain == "/--":
                children.append(self._doc(token))
            elif token.plain in MODIFIERS:
                children.append(Value(MODIFIER, token.plain, token.start, token.end, title=f"modifier {token.plain}"))
            elif token.plain == "@" and (last := self._closers.get(index + 1)) and tokens[index + 1].word == GLUE + "[":
                commas = [each for each in self._outside_brackets(index + 2, last) if tokens[each].plain == ","]
                for first, stop in zip([index + 1, *commas], [*commas, last], strict=True):
                    words = tokens[first + 1 : stop] or tokens[first : stop + 1]
                    children.append(self._code(ATTRIBUTE, words, f"attribute {words[0].plain}"))
                index = last
            else:
                break
            index += 1
        return index

    def _command(self, index: int, children: list[Node]) -> Node:
        tokens = self._tokens
        rest = tokens[index:]
        called = takewhile(lambda token: token.plain not in _ENDS_TITLE, rest[:_TITLE_TOKENS] or tokens[:1])
        title = self._section + self._quoted([*called] or tokens[:1])
        if rest:
            kind = DEFINING_COMMAND if rest[0].plain in DEFINING else COMMAND
            if not children:
                return self._code(kind, rest, title)
            children.append(self._code(kind, rest, ""))
        return Group(DECLARATION, children, tokens[0].start, tokens[-1].end, title=title)

    def _declaration(self, index: int, children: list[Node]) -> Node:
        tokens = self._tokens
        first = tokens[index]
        keyword = first.plain
        children.append(Value(KEYWORD, keyword, first.start, first.end, None, keyword.replace("lemma", "theorem")))
        if keyword == "lemma":
            children.append(Value(SPELLING, keyword, first.start, first.end))
        index += 1
        if keyword == "class" and index < len(tokens) and tokens[index].plain in ("inductive", "abbrev"):
            children.append(self._code(MODIFIER, tokens[index : index + 1]))
            keyword, index = tokens[index].plain, index + 1
        end = self._end_of_signature(index)
        colon = next(
            (each for each in self._outside_brackets(index, end) if tokens[each].plain in (":", "extends")), end
        )
        name = ""
        for each in self._outside_brackets(index, colon):
            token, last = tokens[each], self._closers.get(each, each)
            if not name and last == each and keyword != "example":
                name = token.plain
                children.append(Value(NAME, name, token.start, token.end))
            else:
                binder = [token._replace(word=token.plain), *tokens[each + 1 : last + 1]]
                called = tokens[each + (last > each)].plain
                children.append(self._code(BINDER, binder, f"binder {called}"))
        if statement := tokens[colon + (colon + 1 < end and tokens[colon].plain == ":") : end]:
            children.append(self._code(STATEMENT, statement))
        if end < len(tokens):
            children.append(self._body(keyword, tokens[end:]))
        if name:
            called = name.removeprefix("_root_.") if name.startswith("_root_.") else self._namespace + name
        else:
            called = self._quoted(statement) if statement else ""
        title = f"{self._section}{first.plain} {called}".rstrip()
        return Group(DECLARATION, children, tokens[0].start, tokens[-1].end, key=name or None, title=title)

    def _end_of_signature(self, start: int) -> int:
        """A `let` in a statement has its own `:=`, and a `match` its own bars."""
        tokens, lets, has_cases = self._tokens, 0, False
        for index in self._outside_brackets(start, len(tokens)):
            word = tokens[index].word
            following = tokens[index + 1] if index + 1 < len(tokens) else tokens[index]
            is_bar = word == "|" and following.word == following.plain
            if word in LETS and tokens[index - 1].word != "if":
                lets += 1
            elif word in (":=", "←") and lets:
                lets -= 1
            elif word == "|" and tokens[index - 1].plain in ("with", "fun"):
                has_cases = True
            elif tokens[index].plain in (":=", "where", "deriving", "/--") or (is_bar and not has_cases):
                return index
        return len(tokens)

    def _body(self, keyword: str, tokens: Sequence[Token]) -> Node:
        body, first = _BODIES[keyword], tokens[0].plain
        start, end = tokens[0].start, tokens[-1].end
        opens = ""
        if (
            len(tokens) > 1
            and first in (":=", "where")
            and (first == ":=" or (body is not _VALUE and body is not _PROOF))
        ):
            tokens, opens = tokens[1:], "fields" if body is _FIELDS else ""
        # The stack holds the step that is being read at each depth.
        steps = [_Step()]
        for token in with_layout(self._source, tokens, opens):
            step = steps[-1]
            if token is OPEN:
                self._flush(step, body)
                steps.append(_Step())
            elif token is NEXT or token is CLOSE:
                self._finish(steps.pop(), steps[-1], body)
                if token is NEXT:
                    steps.append(_Step())
            elif token.plain == "/--":
                self._flush(step, body)
                step.nodes.append(self._doc(token))
            else:
                step.tokens.append(token)
        self._flush(steps[0], body)
        return Group(body.whole, steps[0].nodes, start, end)

    def _flush(self, step: _Step, body: _Body) -> None:
        if step.tokens:
            step.nodes.append(self._words(body.text, step.tokens, ""))
            step.tokens = []

    def _finish(self, step: _Step, outer: _Step, body: _Body) -> None:
        self._flush(step, body)
        if placed := [node for node in step.nodes if node.start >= 0]:
            outer.nodes.append(Group(body.step, step.nodes, placed[0].start, placed[-1].end))

    def _quoted(self, tokens: Sequence[Token]) -> str:
        return " ".join(self._source.text[tokens[0].start : tokens[-1].end].split())

    def _doc(self, token: Token) -> Node:
        words = self._source.text[token.start + 3 : token.end].removesuffix("-/")
        return Text(DOC, words, token.start, token.end)

    def _code(self, kind: Kind, tokens: Sequence[Token], title: str | None = None) -> Node:
        return self._words(kind, with_layout(self._source, tokens), title)

    def _words(self, kind: Kind, tokens: Sequence[Token], title: str | None) -> Node:
        meaning = " ".join([token.word for token in tokens]).replace(" " + GLUE, "")
        start = next((token.start for token in tokens if token.plain), -1)
        end = next((token.end for token in reversed(tokens) if token.plain), -1)
        return Verbatim(kind, meaning, start, end, shown=self._source.text[start:end] or meaning, title=title)
