"""A netlist: its cards within their blocks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from fidelity.domains.circuit.cards import COMMAND, ELEMENT, MODEL_CARD, NAME, NODE, SETTINGS, SUBCIRCUIT, Cards
from fidelity.domains.circuit.fields import PARAM
from fidelity.domains.circuit.title import TITLE, read_title
from fidelity.syntax.expressions import comments_in
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.stretches import blanked, trimmed
from fidelity.tree import RAW, SYNTAX, Group, Kind, Node, Source, Text, Value, placed_children

NETLIST = Kind("netlist")
BLOCK = Kind("block", "essential")
SCRIPT = Kind("script", "essential", ordered=True)
#: Cards whose order counts among themselves, wherever they stand.
SEQUENCE = Kind("sequence", "essential", ordered=True)
#: These make a sequence even of one card, so that a second is only an addition.
SEQUENCES = {
    keyword: Kind(f"{keyword} cards", "essential", ordered=True, joins=True)
    for keyword in (".include", ".step", ".meas", ".print", ".plot", ".save", ".probe", ".ic", ".control", ".alter")
}

# ngspice runs a line that starts with `*#`. A variable starts with `$`, and in PSpice so may a node.
_COMMENT = compiled(
    r'(?:[^"*#;$/\s][^"#;$/\n]*+\n?+)++|"[^"\n]*+"|(?:^[ \t]*+(?=[*#])|(?=[;$/]))'
    r"((?:\*(?!#[ \t]*+[a-z])|#|;|(?<!\w)\$(?!\S)|^\$|(?<!\S)//).*+)",
    re.MULTILINE,
)
_INDENTED_PLUS = compiled(r"\n[ \t]++\+")
_BACKSLASHES = compiled(r"\\\\(?=[ \t]*+\n)")
_CARD = compiled(r"\S.*+(?:(?<=\\\\)\n.*+|\n\s*+\+.*+)*+")
_CLOSERS = {".subckt": ".ends", ".control": ".endc", ".data": ".enddata", ".lib": ".endl", ".if": ".endif"}
_CLOSED = {closer: opener for opener, closer in _CLOSERS.items()}
_BRANCHES = (".elseif", ".else")
#: These run to the next of their kind, or to the end.
_OPEN_ENDED = (".alter", ".end")
_OPENERS = frozenset((*_CLOSERS, *_BRANCHES, *_OPEN_ENDED))
_SUBCIRCUIT_EDGE = compiled(r"\.(?i:(subckt|macro)|ends|eom)\s")
_LIBRARY_SECTION = compiled(r"\.(?i:endl)\s")
_SCRIPT_END = compiled(r"\.(?i:endc)\s")
_FILE_NAME = compiled(r"""[./\\"']""")


@dataclass
class _Block:
    keyword: str
    head: Node | None = None
    cards: list[Node] = field(default_factory=list)


def read_spice(source: Source) -> Group:
    text = source.text
    title = read_title(source)
    start = title[0].end if title else 0
    comments = comments_in(_COMMENT, text, start, len(text))
    reader = _Reader(source, blanked(text, comments))
    cards = [*title, *reader.read(start)]
    reader.check_instances()
    return Group(NETLIST, [*cards, *place_comments(source, comments, cards)], 0, len(text))


def _joined(text: str) -> str:
    """The text with blanks in place of its marks of continuation."""
    text = _INDENTED_PLUS.sub(lambda mark: mark[0][:-1] + " ", text)
    return _BACKSLASHES.sub("  ", text.replace("\n+", "\n "))


class _Reader:
    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._cards = Cards(source, _joined(text))
        self._open = [_Block("")]
        self._has_sections = _LIBRARY_SECTION.search(text) is not None
        self._scripts_end = _SCRIPT_END.search(text) is not None
        self._lost_ends = sum(1 if opens else -1 for opens in _SUBCIRCUIT_EDGE.findall(text))
        self._includes = False
        self._ports: dict[str, set[int]] = {}
        self._instances: list[Node] = []
        #: The parameters that a branch of an `.if` sets.
        self._conditional: set[str | None] = set()

    def read(self, position: int) -> list[Node]:
        source, cards, end = self._source, self._cards, position
        for card in _CARD.finditer(self._text, position):
            written, start = card[0].rstrip(), card.start()
            previous, end = end, start + len(written)
            block, first = self._open[-1], written[0]
            if first == ".":
                self._directive(start, end, previous)
            elif block.keyword == ".control" or first == "*":
                start = trimmed(self._text, start + 2, end)[1] if written.startswith("*#") else start
                block.cards.append(source.record(start, end, cards.command, ".control"))
            elif block.keyword == ".data":
                block.cards.append(cards.row(start, end))
            else:
                block.cards.append(element := source.record(start, end, cards.element))
                if first in "xX":
                    self._instances.append(element)
        self._close_to(1, end)
        return self._arranged(self._open[0].cards)

    def _directive(self, start: int, end: int, previous: int) -> None:
        """`previous` is where the card before it ends."""
        source = self._source
        keyword, after = self._cards.keyword(start, end)
        if self._open[-1].keyword == ".control" and not self._scripts_end:
            # A script holds no directives, so this is the likely place of the `.endc` that the file lacks.
            self._close_to(len(self._open) - 1, previous)
        if keyword in _CLOSED:
            self._close(keyword, start, after, end, previous)
            return
        if keyword == ".title":
            self._open[-1].cards.append(Text(TITLE, self._text[after:end], start, end))
            return
        card = source.record(start, end, self._cards.directive)
        opens = keyword in _OPENERS
        if keyword == ".lib":
            # With a name alone, it starts a section of a library. Otherwise it calls one.
            opens = self._has_sections and len(card.children) == 2 and not _FILE_NAME.search(card.children[1].shown)
        if keyword in _OPEN_ENDED:
            is_in_next_deck = len(self._open) > 1 and self._open[1].keyword == ".end" != keyword
            self._close_to(1 + is_in_next_deck, previous)
        elif keyword == ".subckt" == self._open[-1].keyword and self._lost_ends > 0:
            # Subcircuits seldom nest, so this is the likely place of an `.ends` that the file lacks.
            self._lost_ends -= 1
            self._close_to(len(self._open) - 1, previous)
        if opens:
            self._open.append(_Block(keyword, card))
            source.check_depth(2 * len(self._open))
        elif card.kind is SETTINGS:
            self._open[-1].cards += placed_children(card)
        else:
            self._open[-1].cards.append(card)
            self._includes |= keyword in (".include", ".lib", ".hdl")
        if keyword == ".subckt" and len(fields := card.children) > 1:
            self._ports.setdefault(fields[1].meaning, set()).add(sum(each.kind is NODE for each in fields))

    def _close(self, keyword: str, start: int, after: int, end: int, previous: int) -> None:
        depths = [depth for depth, block in enumerate(self._open) if block.keyword == _CLOSED[keyword]]
        if not depths:
            self._open[-1].cards.append(self._source.raw(start, end, f"{keyword} closes nothing"))
            return
        self._close_to(depths[-1] + 1, previous, in_order=keyword == ".endif")
        block = self._open[-1]
        assert block.head
        # The name is optional, and says nothing new unless it is another.
        name = self._text[after:end].strip()
        if name and [name.lower()] != [each.meaning.lower() for each in block.head.children[1:2]]:
            block.cards.append(Value(NAME, name, end - len(name), end, keyword, name.lower()))
        self._finish(end)

    def _close_to(self, depth: int, end: int, *, in_order: bool = False) -> None:
        while len(self._open) > depth:
            block = self._open[-1]
            if block.keyword in _CLOSERS or (block.keyword in _BRANCHES and not in_order):
                self._source.problem(SYNTAX, f"{block.keyword} is not closed", block.head)
            self._finish(end)

    def _finish(self, end: int) -> None:
        block = self._open.pop()
        head = block.head
        assert head
        if block.keyword in (".control", ".data"):
            kind, cards = SCRIPT, block.cards
        else:
            kind, cards = BLOCK, self._arranged(block.cards)
        if block.keyword == ".if" or block.keyword in _BRANCHES:
            self._conditional.update(card.name for card in block.cards if card.kind is PARAM)
        title = head.title or head.key
        group = Group(kind, [head.changed(title=""), *cards], head.start, end, key=head.key, title=title)
        self._open[-1].cards.append(group)

    def _arranged(self, cards: list[Node]) -> list[Node]:
        """The cards, with those of which one overrides or follows another in a sequence."""
        rivals: dict[Hashable, list[Node]] = {}
        elements: list[Node] = []
        for card in cards:
            if card.kind is ELEMENT:
                elements.append(card)
            else:
                slot = ".if" if card.kind is PARAM and card.name in self._conditional else _slot(card)
                rivals.setdefault(slot, []).append(card)
        if len({element.key for element in elements}) < len(elements):
            self._report_repeats(elements)
        nodes = elements
        for slot, same in rivals.items():
            if isinstance(slot, Kind):
                nodes.append(Group(slot, same, title=""))
            elif slot is None or len(same) == 1:
                nodes += same
            else:
                nodes.append(Group(SEQUENCE, same, title=""))
        # Back in the order of the file, as far as a sequence has a place in it.
        return sorted(nodes, key=lambda node: node.start if node.start >= 0 else node.children[0].start)

    def _report_repeats(self, elements: list[Node]) -> None:
        counts: Counter[Hashable] = Counter()
        for element in elements:
            counts[element.key] += 1
            if counts[element.key] == 2:
                self._source.problem("repeated-element", f"{element.title} is defined twice", element)

    def check_instances(self) -> None:
        # A file that we cannot see may define any subcircuit.
        is_whole = not self._includes and len(self._source.siblings) < 2
        reported = set()
        for instance in self._instances:
            kinds = [each.kind for each in instance.children]
            if SUBCIRCUIT not in kinds:
                continue
            index = kinds.index(SUBCIRCUIT)
            called = instance.children[index]
            if called.meaning in reported or called.meaning[0] in "{'":
                continue
            # A slash may part the nodes from the subcircuit's name.
            count = index - 1 - (instance.children[index - 1].meaning == "/")
            if (ports := self._ports.get(called.meaning)) is None and is_whole:
                self._source.problem("undefined-subcircuit", f"{called.shown} is not defined", instance)
                reported.add(called.meaning)
            elif ports and count not in ports:
                message = f"{instance.title} has {count} nodes, and {called.shown} has {min(ports)} ports"
                self._source.problem("wrong-count", message, instance)
                reported.add(called.meaning)


def _slot(card: Node) -> Hashable:
    """What a card shares with those whose order with it counts: a directive's keyword, or what it defines."""
    if card.kind is MODEL_CARD:
        return (card.key,)
    if card.kind is COMMAND:
        return SEQUENCES[".control"]
    if not card.children:
        return None if card.kind is RAW or card.name is None else (card.kind.name, card.name)
    is_block = card.kind in (BLOCK, SCRIPT)
    keyword = (card.children[0] if is_block else card).children[0].meaning
    if keyword == ".subckt" or (is_block and keyword == ".lib"):
        return (card.key,)
    return SEQUENCES.get(".include" if keyword == ".lib" else keyword, keyword)
