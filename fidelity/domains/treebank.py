"""CoNLL-U treebanks. A word's number is only a label, so a head is compared by the word that it names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from fidelity.syntax.serials import out_of_step
from fidelity.tree import NOWHERE, Domain, Format, Formula, Group, Kind, Node, Reference, Source, Text, Value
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
# The last word of a sentence that the next one follows with no blank line, after its own line break.
_RUN_ON = re.compile(
    r"\n(?:[0-9].*+(?=\n(?:#.*+\n)++1[-\t])|(?:[2-9]|[1-9][0-9]++)\t.*+(?=\n(?:1-.*+\n)?1\t.*+\n2[-\t]))"
)
# A line, with its id and the parts of that if it is a row.
_LINE = re.compile(r"(?:(([0-9]{1,9}+)(?=[-.][0-9]|\s|$)([-.]?)([0-9]{0,9}+))(?!\S)|\S).*+")
_HEAD = re.compile(r"[0-9]+|_")
_WIDE_GAP = re.compile(r" ?\t *+| {2,}+(?:\t *+)?")
_ROOT = Value(HEAD, "root")
_KINDS = {"": WORD, "-": MULTIWORD, ".": EMPTY_NODE}
# The ids of most sentences, which then need no closer look.
_COUNT = [str(number) for number in range(1, 200)]


class _Row:
    """first, mark, last: the parts of an id such as `3-4` or `5.1`, as they are written.

    is_tabbed: it has ten columns, none of them empty, with one tab between each two and none around them.
    """

    __slots__ = ("columns", "end", "first", "id", "is_tabbed", "last", "mark", "start")

    def __init__(self, line: re.Match[str]) -> None:
        self.id, self.first, self.mark, self.last = line.groups()
        self.start, self.end = start, end = line.span()
        written = line[0]
        columns = written.split("\t")
        if len(columns) == _COLUMNS and " " not in written and all(columns) and line.string[start - 1] == "\n":
            self.columns, self.is_tabbed = columns, True
        else:
            self.columns = columns = _columns(written)
            tabs = line.string.count("\t", line.string.rfind("\n", 0, start) + 1, end)
            self.is_tabbed = tabs + 1 == len(columns) == _COLUMNS and all(columns)


class _Reader:
    """Reads one file, whose words share their tags and features."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._form, self._lemma, self._upos, self._xpos, self._relation = (
            cache(partial(Value, kind)) for kind in (FORM, LEMMA, UPOS, XPOS, RELATION)
        )
        self._features = _list_reader(partial(_attribute, FEATURE))
        self._annotations = _list_reader(partial(_attribute, MISC))
        self._edges = _list_reader(_edge)

    def sentences(self) -> Iterator[Node]:
        source = self._source
        # With a line break in front, the one before each line has that line's offset.
        text = f"\n{source.text}"
        for block in _BLOCK.finditer(source.text):
            start, end = block.span()
            for last_word in _RUN_ON.finditer(text, start, end + 1):
                sentence = source.record(start, last_word.end() - 1, self._sentence)
                source.problem("no-blank-line", "no blank line ends the sentence", sentence, last_word.span())
                yield sentence
                start = last_word.end()
            yield source.record(start, end - 1, self._sentence)

    def _sentence(self, start: int, end: int) -> Node:
        source = self._source
        lines = [_Row(line) if line[1] else line for line in _LINE.finditer(source.text, start, end)]
        rows = [line for line in lines if isinstance(line, _Row)]
        is_counted = [row.id for row in rows] == _COUNT[: len(rows)]
        faults = [] if is_counted else [*_check_words(rows), *_check_others(rows)]
        names = {row.id: f"{row.id} ({row.columns[1]})" if len(row.columns) > 1 else row.id for row in rows}
        heads: dict[str, Node] = {"0": _ROOT}
        children: list[Node] = []
        key = None
        for line in lines:
            if isinstance(line, _Row):
                is_word = line.is_tabbed or _is_readable(line.columns)
                children.append(self._word(line, names, heads) if is_word else self._unread(line.start, line.end))
            elif line[0][0] != "#":
                children.append(self._unread(*line.span()))
            elif text := line[0][1:].strip():
                children.append(node := _comment(text, *line.span()))
                if rows and node.start > rows[0].start:
                    source.problem("late-comment", "a comment must precede the sentence's words", node)
                if node.name == "sent_id":
                    key = node.shown
        sentence = Group(SENTENCE, children, start, end, key=key, title=key and f"sentence {key}")
        for message, row in faults:
            source.problem("wrong-id", message, sentence, (row.start, row.end))
        for row in rows:
            if not row.is_tabbed and len(row.columns) >= _FEWEST_COLUMNS:
                source.problem("columns", "a word needs ten columns between tabs", sentence, (row.start, row.end))
                break
        return sentence

    def _unread(self, start: int, end: int) -> Node:
        return self._source.raw(start, end, "not a word's ten columns")

    def _word(self, row: _Row, names: Mapping[str, str], heads: dict[str, Node]) -> Node:
        """names: how a report calls each of the sentence's rows. heads: the references to them so far."""
        columns = row.columns if row.is_tabbed else [*row.columns, "_", "_"][:_COLUMNS]
        _, form, lemma, upos, xpos, features, head, relation, enhanced, misc = columns
        children: list[Node] = [self._form(form)]
        if lemma != "_":
            children.append(self._lemma(lemma))
        if upos != "_":
            children.append(self._upos(upos))
        if xpos != "_":
            children.append(self._xpos(xpos))
        if relation != "_":
            children.append(self._relation(relation))
        children += self._features(features)
        missing = None
        if head != "_":
            if head not in heads:
                heads[head] = Reference(HEAD, names.get(head, head), target=head)
            children.append(heads[head])
            if head not in names and head != "0":
                missing = head
        for edge in self._edges(enhanced):
            children.append(edge)
            if missing is None and edge.children and edge.children[0].shown not in names:
                missing = edge.children[0].shown
        children += self._annotations(misc)
        if not row.is_tabbed:
            surplus = enumerate(row.columns[_COLUMNS:], _COLUMNS + 1)
            children += [Value(SURPLUS, text, name=f"column {index}") for index, text in surplus]
        if row.mark == "-":
            children.append(Reference(FIRST, names.get(row.first, row.first), target=row.first))
            children.append(Reference(LAST, names.get(row.last, row.last), target=row.last))
        kind = _KINDS[row.mark]
        word = Group(kind, children, row.start, row.end, title=f"{kind.name} {row.id} ({form})", label=row.id)
        if missing is not None:
            self._source.problem("head-out-of-range", f"the sentence has no word {missing}", word)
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


def _list_reader(read_item: Callable[[str], Node]) -> Callable[[str], list[Node]]:
    """A reader for a column such as `a|b`, which reads each list and each item once."""
    item = cache(read_item)
    return cache(lambda column: [] if column == "_" else list(map(item, column.split("|"))))


def _attribute(kind: Kind, item: str) -> Node:
    name, equals, text = item.partition("=")
    if not equals:
        return Value(kind, item)
    meaning = ",".join(sorted(text.split(","))) or "_" if kind is FEATURE else text
    return Value(kind, text, NOWHERE, NOWHERE, name, meaning)


def _edge(item: str) -> Node:
    head, colon, relation = item.partition(":")
    if head == "0" or not colon:
        return Value(ENHANCED, item)
    return Formula(ENHANCED, item, meaning=relation, references=[Reference(HEAD, head, target=head)])


def _comment(text: str, start: int, end: int) -> Node:
    name, equals, value = map(str.strip, text.partition("="))
    if name in ("sent_id", "newdoc id", "newpar id", "newdoc", "newpar"):
        return Value(IDENTIFIER, value, start, end, name)
    return Text(METADATA, value, start, end, name) if name and equals else Text(COMMENT, text, start, end)


def _check_words(rows: Sequence[_Row]) -> Iterator[tuple[str, _Row]]:
    """The words that break the count. One whose id is just a slip gets the right one, which its dependants use."""
    words = [row for row in rows if not row.mark]
    numbers = [int(row.id) for row in words]
    used = set(numbers)
    for row, number in zip(words, numbers, strict=True):
        if number and row.id[0] == "0":
            yield f"word {row.id} stands where {number} is due", row
            row.id = str(number)
    for index, due in out_of_step(numbers, 1):
        row = words[index]
        yield f"word {row.first} stands where {due} is due", row
        if due not in used and numbers[index + 1 : index + 2] == [due + 1]:
            row.id = str(due)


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
