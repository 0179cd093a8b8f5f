"""One command: a declaration with its parts, or any other as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import Literal

from fidelity.domains.mathlean.layout import CLOSE, LETS, NEXT, OPEN, marks_of
from fidelity.domains.mathlean.tokens import BRACKETS, CLOSING, GLUE, Tokens
from fidelity.syntax.tokens import word_set
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value, Verbatim

DECLARATION = Kind("declaration", "essential", ordered=True, record=True)
DOC = Kind("doc comment", "remark")
# Attributes are applied in order, and the grammar fixes that of modifiers.
ATTRIBUTE = Kind("attribute")
MODIFIER = Kind("modifier")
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
_BOUNDS = (OPEN, NEXT, CLOSE)
_GLUED = " " + GLUE
_ANY_BRACKET = frozenset((*BRACKETS, *CLOSING))
_IN_SIGNATURE = frozenset((*LETS, ":", "extends", ":=", "←", "|", "where", "deriving", "/--"))


class CommandReader:
    """Its methods take runs of tokens, from the index `first` up to `stop`."""

    def __init__(self, source: Source, tokens: Tokens, namespace: str, section: str) -> None:
        self._source = source
        self._tokens = tokens
        self._namespace = namespace
        self._section = section
        #: The index of the bracket that closes each opening one.
        self._closers: dict[int, int] = {}

    def read(self) -> Node:
        plains = self._tokens.plains
        unpaired = self._pair_brackets()
        children: list[Node] = []
        index = self._prefix(children)
        keyword = plains[index] if index < len(plains) else ""
        node = (self._declaration if keyword in _BODIES else self._command)(index, children)
        if unpaired:
            self._problem(SYNTAX, f"{plains[unpaired[0]]} has no counterpart", node, unpaired[0])
        elif not keyword or (keyword in _BODIES and plains[-1] in _DANGLING):
            self._problem(SYNTAX, "the command is not finished", node, -1)
        elif keyword in _NEED_BODY and children[-1].kind is not _BODIES[keyword].whole:
            self._problem(SYNTAX, f"the {keyword} has no body", node, index)
        elif plains[:index].count("@") > 1 and sum(plains[each] == "@" for each in self._outermost(0, index)) > 1:
            self._problem(SYNTAX, "the attributes must stand in one list", node, index)
        if not _UNFINISHED.isdisjoint(plains):
            for index, word in enumerate(plains):
                if word in _UNFINISHED:
                    self._problem("sorry", f"{str(node.title)[:200]} is left unproved by {word}", node, index)
        return node

    def _problem(self, code: str, message: str, node: Node, index: int) -> None:
        self._source.problem(code, message, node, (self._tokens.starts[index], self._tokens.ends[index]))

    def _pair_brackets(self) -> list[int]:
        """Give those that have no counterpart. Notation may pair any two, as in `[a, b)`."""
        opened, stray = [], []
        for index, word in enumerate(self._tokens.plains):
            if word not in _ANY_BRACKET:
                continue
            if word in BRACKETS:
                opened.append(index)
            elif opened:
                self._closers[opened.pop()] = index
            else:
                stray.append(index)
        return stray or opened

    def _outermost(self, first: int, stop: int) -> Iterator[int]:
        """The tokens outside brackets, with each opening bracket for all that it holds."""
        closers = self._closers
        while first < stop:
            yield first
            first = closers.get(first, first) + 1

    def _prefix(self, children: list[Node]) -> int:
        """Read the doc comment, the attributes and the modifiers, and give the index after them."""
        tokens, plains, index = self._tokens, self._tokens.plains, 0
        while index < len(plains):
            word = plains[index]
            if word == "/--":
                children.append(self._doc(index))
            elif word in MODIFIERS:
                children.append(
                    Value(MODIFIER, word, tokens.starts[index], tokens.ends[index], title=f"modifier {word}")
                )
            elif word == "@" and (last := self._closers.get(index + 1)) and tokens.words[index + 1] == GLUE + "[":
                commas = [each for each in self._outermost(index + 2, last) if plains[each] == ","]
                for before, after in pairwise([index + 1, *commas, last]):
                    first, stop = (before + 1, after) if before + 1 < after else (before, after + 1)
                    children.append(self._code(ATTRIBUTE, first, stop, f"attribute {plains[first]}"))
                index = last
            else:
                break
            index += 1
        return index

    def _command(self, index: int, children: list[Node]) -> Node:
        tokens, plains = self._tokens, self._tokens.plains
        called = len(list(takewhile(lambda word: word not in _ENDS_TITLE, plains[index : index + _TITLE_TOKENS])))
        title = self._section + (self._quoted(index, index + called) if called else self._quoted(0, 1))
        if index < len(plains):
            kind = DEFINING_COMMAND if plains[index] in DEFINING else COMMAND
            if not children:
                return self._code(kind, index, len(plains), title)
            children.append(self._code(kind, index, len(plains), ""))
        return Group(DECLARATION, children, tokens.starts[0], tokens.ends[-1], title=title)

    def _declaration(self, index: int, children: list[Node]) -> Node:
        tokens, plains = self._tokens, self._tokens.plains
        written = keyword = plains[index]
        at = tokens.starts[index], tokens.ends[index]
        children.append(Value(KEYWORD, keyword, *at, None, keyword.replace("lemma", "theorem")))
        if keyword == "lemma":
            children.append(Value(SPELLING, keyword, *at))
        index += 1
        if keyword == "class" and index < len(plains) and plains[index] in ("inductive", "abbrev"):
            children.append(self._code(MODIFIER, index, index + 1))
            keyword, index = plains[index], index + 1
        colon, end = self._signature(index)
        name = ""
        for first in self._outermost(index, colon):
            last = self._closers.get(first, first)
            if not name and last == first and keyword != "example":
                name = plains[first]
                children.append(Value(NAME, name, tokens.starts[first], tokens.ends[first]))
                continue
            # A binder may touch what is before it, but the universes of `f.{u}` must.
            if "." not in plains[first - 1 : first + 1]:
                tokens.words[first] = tokens.words[first].lstrip(GLUE)
            children.append(self._code(BINDER, first, last + 1, f"binder {plains[first + (last > first)]}"))
        statement = colon + (colon + 1 < end and plains[colon] == ":")
        if statement < end:
            children.append(self._code(STATEMENT, statement, end))
        if end < len(plains):
            children.append(self._body(_BODIES[keyword], end))
        if name:
            called = name.removeprefix("_root_.") if name.startswith("_root_.") else self._namespace + name
        else:
            called = self._quoted(statement, end) if statement < end else ""
        title = f"{self._section}{written} {called}".rstrip()
        return Group(DECLARATION, children, tokens.starts[0], tokens.ends[-1], key=name or None, title=title)

    def _signature(self, first: int) -> tuple[int, int]:
        """Where the binders end, and where the statement does. A `let` in it has its own `:=`, a `match` its bars."""
        plains, lets, has_cases = self._tokens.plains, 0, False
        colon = end = len(plains)
        for index in self._outermost(first, end):
            if (word := plains[index]) not in _IN_SIGNATURE:
                continue
            if word in (":", "extends"):
                colon = min(colon, index)
            elif word in LETS:
                lets += plains[index - 1] != "if"
            elif word in (":=", "←") and lets:
                lets -= 1
            elif word == "|" and plains[index - 1] in ("with", "fun"):
                has_cases = True
            elif (self._tokens.is_bar(index) and not has_cases) if word == "|" else word != "←":
                return min(colon, index), index
        return colon, end

    def _body(self, body: _Body, first: int) -> Node:
        tokens, plains = self._tokens, self._tokens.plains
        start, stop, opens = tokens.starts[first], len(plains), ""
        if first + 1 < stop:
            if body is _VALUE or body is _PROOF:
                # Cases and `where` stand in place of `:=`, and may not follow it.
                first += plains[first] == ":=" and plains[first + 1] != "where" and not tokens.is_bar(first + 1)
            elif plains[first] in (":=", "where"):
                first, opens = first + 1, "fields" if body is _FIELDS else ""
        # The nodes of the step that is being read at each depth.
        steps: list[list[Node]] = [[]]
        for index, mark in marks_of(self._source, tokens, first, stop, opens):
            if first < index and mark in _BOUNDS:
                self._add_words(steps[-1], body.text, first, index)
                first = index
            if mark == OPEN:
                steps.append([])
            elif mark in _BOUNDS:
                _finish(steps, body.step)
                if mark == NEXT:
                    steps.append([])
            else:
                tokens.words[index] += mark
        self._add_words(steps[-1], body.text, first, stop)
        while len(steps) > 1:
            _finish(steps, body.step)
        return Group(body.whole, steps[0], start, tokens.ends[-1])

    def _add_words(self, step: list[Node], kind: Kind, first: int, stop: int) -> None:
        if "/--" in (plains := self._tokens.plains[first:stop]):
            for index in [index for index, word in enumerate(plains, first) if word == "/--"]:
                self._add_words(step, kind, first, index)
                step.append(self._doc(index))
                first = index + 1
        if first < stop:
            step.append(self._words(kind, first, stop, ""))

    def _quoted(self, first: int, stop: int) -> str:
        return " ".join(self._source.text[self._tokens.starts[first] : self._tokens.ends[stop - 1]].split())

    def _doc(self, index: int) -> Node:
        start, end = self._tokens.starts[index], self._tokens.ends[index]
        return Text(DOC, self._source.text[start + 3 : end].removesuffix("-/"), start, end)

    def _code(self, kind: Kind, first: int, stop: int, title: str | None = None) -> Node:
        for index, mark in marks_of(self._source, self._tokens, first, stop):
            self._tokens.words[index] += mark
        return self._words(kind, first, stop, title)

    def _words(self, kind: Kind, first: int, stop: int, title: str | None) -> Node:
        tokens = self._tokens
        meaning = " ".join(tokens.words[first:stop]).replace(_GLUED, "")
        start, end = tokens.starts[first], tokens.ends[stop - 1]
        return Verbatim(kind, meaning, start, end, shown=self._source.text[start:end], title=title)


def _finish(steps: list[list[Node]], kind: Kind) -> None:
    if nodes := steps.pop():
        steps[-1].append(Group(kind, nodes, nodes[0].start, nodes[-1].end))
