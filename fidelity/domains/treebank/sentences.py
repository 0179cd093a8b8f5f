"""Sentences, with their words and comments."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from fidelity.domains.treebank.rows import COLUMNS, FEWEST_COLUMNS, LINE, Row, is_readable, wrong_ids
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Formula, Group, Kind, Node, Reference, Source, Text, Value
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

_BLOCK = compiled(r"^(?:[^\S\n]*+\S.*+\n)++", re.MULTILINE)
# The last word of a sentence that the next one follows with no blank line, after its own line break.
_RUN_ON = compiled(
    r"\n(?:[0-9].*+(?=\n(?:#.*+\n)++1[-\t])|(?:[2-9]|[1-9][0-9]++)\t.*+(?=\n(?:1-.*+\n)?1\t.*+\n2[-\t]))"
)
_ROOT = Value(HEAD, "root")
_KINDS = {"": WORD, "-": MULTIWORD, ".": EMPTY_NODE}


def read_conllu(source: Source) -> Group:
    return Group(TREEBANK, list(_Reader(source).sentences()))


class _Reader:
    """Reads one file, whose words share their features."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._features = _Lists(partial(_attribute, FEATURE))
        self._annotations = _Lists(partial(_attribute, MISC))
        self._edges = _Lists(_edge)

    def sentences(self) -> Iterator[Node]:
        source = self._source
        # With a line break in front, the one before each line has that line's offset.
        text = f"\n{source.text}"
        for block in _BLOCK.finditer(source.text):
            start, end = block.span()
            for last_word in _RUN_ON.finditer(text, start, end + 1):
                sentence = source.record(start, last_word.end() - 1, self._sentence)
                source.problem("missing-blank-line", "no blank line ends the sentence", sentence, last_word.span())
                yield sentence
                start = last_word.end()
            yield source.record(start, end - 1, self._sentence)

    def _sentence(self, start: int, end: int) -> Node:
        source = self._source
        lines = [Row(line) if line[1] else line for line in LINE.finditer(source.text, start, end)]
        rows = [line for line in lines if isinstance(line, Row)]
        faults = wrong_ids(rows)
        names = {row.id: f"{row.id} ({row.columns[1]})" if len(row.columns) > 1 else row.id for row in rows}
        heads: dict[str, Node] = {"0": _ROOT}
        children: list[Node] = []
        key = None
        for line in lines:
            if isinstance(line, Row):
                is_word = line.is_tabbed or is_readable(line.columns)
                children.append(self._word(line, names, heads) if is_word else self._unread(line.start, line.end))
            elif line[0][0] != "#":
                children.append(self._unread(*line.span()))
            elif text := line[0][1:].strip():
                children.append(node := _comment(text, *line.span()))
                if rows and node.start > rows[0].start:
                    source.problem("misplaced-comment", "a comment must precede the sentence's words", node)
                if node.name == "sent_id":
                    key = node.shown
        sentence = Group(SENTENCE, children, start, end, key=key, title=key and f"sentence {key}")
        for message, row in faults:
            source.problem("wrong-number", message, sentence, (row.start, row.end))
        for row in rows:
            if not row.is_tabbed and len(row.columns) >= FEWEST_COLUMNS:
                source.problem("bad-columns", "a word needs ten columns between tabs", sentence, (row.start, row.end))
                break
        return sentence

    def _unread(self, start: int, end: int) -> Node:
        return self._source.raw(start, end, "not a word's ten columns")

    def _word(self, row: Row, names: Mapping[str, str], heads: dict[str, Node]) -> Node:
        """names: how a report calls each of the sentence's rows. heads: the references to them so far."""
        columns = row.columns if row.is_tabbed else [*row.columns, "_", "_"][:COLUMNS]
        _, form, lemma, upos, xpos, features, head, relation, enhanced, misc = columns
        children: list[Node] = [Value(FORM, form)]
        if lemma != "_":
            children.append(Value(LEMMA, lemma))
        if upos != "_":
            children.append(Value(UPOS, upos))
        if xpos != "_":
            children.append(Value(XPOS, xpos))
        if relation != "_":
            children.append(Value(RELATION, relation))
        children += self._features[features]
        missing = None
        if head != "_":
            if head not in heads:
                heads[head] = Reference(HEAD, names.get(head, head), target=head)
            children.append(heads[head])
            if head not in names and head != "0":
                missing = head
        for edge in self._edges[enhanced]:
            children.append(edge)
            if missing is None and edge.children and edge.children[0].shown not in names:
                missing = edge.children[0].shown
        children += self._annotations[misc]
        if not row.is_tabbed:
            surplus = enumerate(row.columns[COLUMNS:], COLUMNS + 1)
            children += [Value(SURPLUS, text, name=f"column {index}") for index, text in surplus]
        if row.mark == "-":
            children.append(Reference(FIRST, names.get(row.first, row.first), target=row.first))
            children.append(Reference(LAST, names.get(row.last, row.last), target=row.last))
        kind = _KINDS[row.mark]
        word = Group(kind, children, row.start, row.end, title=f"{kind.name} {row.id} ({form})", label=row.id)
        if missing is not None:
            self._source.problem("head-out-of-range", f"the sentence has no word {missing}", word)
        return word


class _Lists(dict[str, list[Node]]):
    """The nodes of a column such as `a|b`. Each list and each item is read once."""

    def __init__(self, read_item: Callable[[str], Node]) -> None:
        self["_"] = []
        self._read_item = read_item
        self._items: dict[str, Node] = {}

    def __missing__(self, column: str) -> list[Node]:
        items = self._items
        nodes = self[column] = []
        for item in column.split("|"):
            if item not in items:
                items[item] = self._read_item(item)
            nodes.append(items[item])
        return nodes


def _attribute(kind: Kind, item: str) -> Node:
    name, equals, text = item.partition("=")
    if not equals:
        return Value(kind, item)
    meaning = (",".join(sorted(text.split(","))) if "," in text else text or "_") if kind is FEATURE else text
    return Value(kind, text, NOWHERE, NOWHERE, name, meaning)


def _edge(item: str) -> Node:
    head, colon, relation = item.partition(":")
    if head == "0" or not colon:
        return Value(ENHANCED, item)
    return Formula(ENHANCED, item, meaning=relation, references=[Reference(HEAD, head, target=head)])


def _comment(text: str, start: int, end: int) -> Node:
    name, equals, value = text.partition("=")
    name, value = name.strip(), value.strip()
    if name in ("sent_id", "newdoc id", "newpar id", "newdoc", "newpar"):
        return Value(IDENTIFIER, value, start, end, name)
    return Text(METADATA, value, start, end, name) if name and equals else Text(COMMENT, text, start, end)
