"""CoNLL-U treebanks. A word's number is only a label, so a head is compared by the word that it names."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from fidelity.syntax.serials import out_of_step
from fidelity.tree import Domain, Format, Formula, Group, Kind, Node, Reference, Source, Text, Value
from fidelity.tree.kinds import ScopeKind

TREEBANK = Kind("treebank", ordered=True)
SENTENCE = ScopeKind("sentence", ordered=True)
IDENTIFIER = Kind("metadata", loose=True)
METADATA = Kind("metadata", loose=True)
COMMENT = Kind("comment", "remark", loose=True)
WORD = Kind("word", record=True)
MULTIWORD = Kind("multiword token", record=True)
EMPTY_NODE = Kind("empty node", record=True)
FORM = Kind("form", "essential")
LEMMA = Kind("lemma", "essential")
UPOS = Kind("UPOS", "essential")
XPOS = Kind("XPOS", "essential")
FEATURE = Kind("feature", "essential")
HEAD = Kind("head", "essential")
RELATION = Kind("relation", "essential")
ENHANCED = Kind("enhanced dependency", "essential")
FIRST = Kind("first word", "essential")
LAST = Kind("last word", "essential")
MISC = Kind("annotation")
SURPLUS = Kind("column")

_COLUMNS, _FEWEST_COLUMNS, _HEAD_COLUMN = 10, 8, 6
_BLOCK = re.compile(r"^(?:[^\S\n]*+\S.*+\n)++", re.MULTILINE)
# The last word of a sentence that the next one follows with no blank line.
_RUN_ON = re.compile(
    r"^(?:[0-9].*+\n(?=(?:#.*+\n)++1[-\t])|(?:[2-9]|[1-9][0-9]++)\t.*+\n(?=(?:1-.*+\n)?1\t.*+\n2[-\t]))", re.MULTILINE
)
_LINE = re.compile(r"\S.*")
_ID = re.compile(r"([0-9]{1,9})(?=[-.][0-9]|\s|$)([-.]?)([0-9]{0,9})(?!\S)")
_HEAD = re.compile(r"[0-9]+|_")
_WIDE_GAP = re.compile(r" ?\t *+| {2,}+(?:\t *+)?")
_ROOT = Value(HEAD, "root")


class _Row(NamedTuple):
    id: str
    #: The parts of an id such as `3-4` or `5.1`.
    first: str
    mark: str
    last: str
    columns: list[str]
    start: int
    end: int


class _Reader:
    """Reads one file, whose words share their tags and features."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._value = cache(Value)
        self._features = cache(partial(_attributes, FEATURE))
        self._annotations = cache(partial(_attributes, MISC))

    def sentences(self) -> Iterator[Node]:
        source = self._source
        for block in _BLOCK.finditer(source.text):
            start, end = block.span()
            for last_word in _RUN_ON.finditer(source.text, start, end):
                sentence = source.record(start, last_word.end() - 1, self._sentence)
                source.problem("no-blank-line", "no blank line ends the sentence", sentence, last_word.span())
                yield sentence
                start = last_word.end()
            yield source.record(start, end - 1, self._sentence)

    def _sentence(self, start: int, end: int) -> Node:
        source = self._source
        lines = list(_LINE.finditer(source.text, start, end))
        rows = {
            line.start(): _Row(number[0], number[1], number[2], number[3], _columns(line[0]), *line.span())
            for line in lines
            if (number := _ID.match(line[0]))
        }
        faults = [*_check_words(rows), *_check_others(list(rows.values()))]
        names = {row.id: f"{row.id} ({row.columns[1]})" if row.columns[1:] else row.id for row in rows.values()}
        children: list[Node] = []
        key = None
        first_word = min(rows, default=end)
        for line in lines:
            if (row := rows.get(line.start())) and _is_readable(row.columns):
                children.append(self._word(row, names))
            elif line[0][0] != "#":
                children.append(source.raw(*line.span(), "not a word's ten columns"))
            elif text := line[0][1:].strip():
                children.append(node := _comment(text, *line.span()))
                if node.start > first_word:
                    source.problem("late-comment", "a comment must precede the sentence's words", node)
                if node.name == "sent_id":
                    key = node.shown
        sentence = Group(SENTENCE, children, start, end, key=key, title=key and f"sentence {key}")
        for message, row in faults:
            source.problem("wrong-id", message, sentence, (row.start, row.end))
        for row in rows.values():
            if len(row.columns) >= _FEWEST_COLUMNS and not _is_tabbed(row, source.text):
                source.problem("columns", "a word needs ten columns between tabs", sentence, (row.start, row.end))
                break
        return sentence

    def _word(self, row: _Row, names: Mapping[str, str]) -> Node:
        _, form, lemma, upos, xpos, features, head, relation, enhanced, misc, *surplus = (
            *row.columns,
            *"_" * (_COLUMNS - len(row.columns)),
        )
        value = self._value
        heads = []
        children: list[Node] = [value(FORM, form)]
        for kind, text in (LEMMA, lemma), (UPOS, upos), (XPOS, xpos), (RELATION, relation):
            if text != "_":
                children.append(value(kind, text))
        children += self._features(features)
        if head == "0":
            children.append(_ROOT)
        elif head != "_":
            heads.append(head)
            children.append(Reference(HEAD, names.get(head, head), target=head))
        for edge in enhanced.split("|") if enhanced != "_" else ():
            head, colon, relation = edge.partition(":")
            if head == "0" or not colon:
                children.append(value(ENHANCED, edge))
            else:
                heads.append(head)
                link = Reference(HEAD, head, target=head)
                children.append(Formula(ENHANCED, edge, meaning=relation, references=[link]))
        children += self._annotations(misc)
        children += [Value(SURPLUS, text, name=f"column {index}") for index, text in enumerate(surplus, _COLUMNS + 1)]
        if row.mark == "-":
            ends = (FIRST, row.first), (LAST, row.last)
            children += [Reference(kind, names.get(end, end), target=end) for kind, end in ends]
        kind = MULTIWORD if row.mark == "-" else EMPTY_NODE if row.mark else WORD
        word = Group(kind, children, row.start, row.end, title=f"{kind.name} {row.id} ({form})", label=row.id)
        for head in heads:
            if head not in names:
                self._source.problem("head-out-of-range", f"the sentence has no word {head}", word)
                break
        return word


def _columns(line: str) -> list[str]:
    line = line.rstrip(" \t")
    columns = line.split("\t")
    if len(columns) < _COLUMNS:
        columns = _WIDE_GAP.split(line)
        return columns if len(columns) >= _FEWEST_COLUMNS else line.split()
    return [column.strip(" ") for column in columns] if " " in line else columns


def _is_readable(columns: Sequence[str]) -> bool:
    """With another count of columns, the head shows whether the first ones are in their places."""
    return len(columns) == _COLUMNS or (
        len(columns) >= _FEWEST_COLUMNS and bool(_HEAD.fullmatch(columns[_HEAD_COLUMN]))
    )


def _is_tabbed(row: _Row, text: str) -> bool:
    """Whether it has ten columns, none of them empty, with one tab between each two and none around them."""
    tabs = text.count("\t", text.rfind("\n", 0, row.start) + 1, row.end)
    return tabs + 1 == len(row.columns) == _COLUMNS and all(row.columns)


def _attributes(kind: Kind, column: str) -> list[Node]:
    nodes: list[Node] = []
    for item in column.split("|") if column != "_" else ():
        name, equals, text = item.partition("=")
        meaning = ",".join(sorted(text.split(","))) or "_" if kind is FEATURE else text
        nodes.append(Value(kind, text, name=name, meaning=meaning) if equals else Value(kind, item))
    return nodes


def _comment(text: str, start: int, end: int) -> Node:
    name, equals, value = map(str.strip, text.partition("="))
    if name in ("sent_id", "newdoc id", "newpar id", "newdoc", "newpar"):
        return Value(IDENTIFIER, value, start, end, name)
    return Text(METADATA, value, start, end, name) if name and equals else Text(COMMENT, text, start, end)


def _check_words(rows: dict[int, _Row]) -> Iterator[tuple[str, _Row]]:
    """The words that break the count. One whose id is just a slip gets the right one, which its dependants use."""
    words = [row for row in rows.values() if not row.mark]
    numbers = [int(row.id) for row in words]
    used = set(numbers)
    for row, number in zip(words, numbers, strict=True):
        if number and row.id[0] == "0":
            yield f"word {row.id} stands where {number} is due", row
            rows[row.start] = row._replace(id=str(number), first=str(number))
    for index, due in out_of_step(numbers, 1):
        row = words[index]
        yield f"word {row.id} stands where {due} is due", row
        if due not in used and numbers[index + 1 : index + 2] == [due + 1]:
            rows[row.start] = row._replace(id=str(due), first=str(due))


def _check_others(rows: Sequence[_Row]) -> Iterator[tuple[str, _Row]]:
    highest = max((int(row.id) for row in rows if not row.mark), default=0)
    word = empty = 0
    for row in rows:
        if not row.mark:
            word, empty = int(row.id), 0
        elif row.mark == ".":
            empty += 1
            if row.id != f"{word}.{empty}":
                yield f"empty node {row.id} stands where {word}.{empty} is due", row
        elif not word + 1 == int(row.first) < int(row.last) <= highest:
            yield f"{row.id} is not a range of the words that follow it", row


def read_conllu(source: Source) -> Group:
    return Group(TREEBANK, list(_Reader(source).sentences()))


_FIRST_WORD = r"^1\t(?:[^\t\n]++\t){5}(?:[0-9]++|_)\t(?:[a-zA-Z][^\t\n]*+|_)\t(?:_|[0-9.]++:[^\t\n]++)\t[^\t\n]++$"

DOMAIN = Domain(
    "treebank",
    [Format("conllu", read_conllu, (".conllu",), pattern=_FIRST_WORD)],
    aliases=("conllu", "conll-u"),
    summary="CoNLL-U treebanks",
)
