"""A Markdown deck: its stretches are read as Markdown, and their blocks are dealt out to slides."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from fidelity.domains.slides import kinds
from fidelity.domains.slides.cuts import Cut, cuts_of
from fidelity.domains.slides.outline import read_line
from fidelity.syntax.markdown import kinds as markdown
from fidelity.syntax.markdown.front_matter import read_front_matter
from fidelity.syntax.markdown.labels import Labels
from fidelity.syntax.markdown.reader import Reader
from fidelity.syntax.patterns import compiled
from fidelity.syntax.yaml import read_yaml
from fidelity.tree import SYNTAX, Group, Heading, Node, Source, Text, Value, placed_children, rewrite
from fidelity.tree.words import folded

_BREAKS = ("slide", "vertical", "settings")
_COMMENTS = (kinds.NOTE, markdown.COMMENT)
_MARP_DIRECTIVE = compiled(
    r"_?(?:theme|style|headingDivider|lang|size|math|title|author|description|image|keywords|url|marp|paginate|header"
    r"|footer|class|color|transition|background(?:Color|Image|Position|Repeat|Size)) ?:|(?:prettier|markdownlint)-|fit$"
)
_LINE = compiled(r"\S.*+")
_PROSE_LINE = compiled(r"\n(?![-#}\]]|[\w-]++ *+:)")
_FIELD = compiled(r"""(\w++) *+: *+(?:"([^"]*+)"|'([^']*+)'|(.*+)) *+""")
_DIVIDER = compiled(r"^(?:<!-- *+)?(?:headingDivider|slide-level): *+(?:([0-6])|\[([1-6, ]++)\])", re.MULTILINE)
_TITLE_BLOCK = compiled(r"%.*+\n(?: .*+\n)*+")
_SOLE_CLASS = compiled(r"\{ *+\.([\w-]++) *+\}")


def read_deck(source: Source, dialect: str) -> Group:
    front = read_front_matter(source) or (_title_block(source) if dialect == "pandoc" else None)
    deck = _Deck(source, dialect)
    items = list(deck.items(list(cuts_of(source.text, front.end if front else 0, dialect))))
    opening: list[Node] = [front] if front else []
    if dialect == "outline":
        # What stands before the first title is on no slide.
        first = next((at for at, item in enumerate(items) if isinstance(item, Node) and item.kind is kinds.TITLE), 0)
        opening += deck.content(items[:first])
        del items[:first]
    slides = list(deck.slides(items))
    if front and dialect == "outline":
        opening[0] = rewrite(front, partial(_with_count_checked, source, len(slides)))
    return Group(kinds.DECK, [*opening, *slides, *deck.definitions], 0, len(source.text))


def _title_block(source: Source) -> Node | None:
    fields: list[Node] = []
    for name in ("title", "author", "date"):
        if line := _TITLE_BLOCK.match(source.text, fields[-1].end if fields else 0):
            fields.append(Text(markdown.PROSE, line[0][1:], *line.span(), name))
    return Group(markdown.FRONT_MATTER, fields, 0, fields[-1].end) if fields else None


def _with_count_checked(source: Source, count: int, node: Node) -> Node:
    if node.name != "total_slides" or node.children:
        return node
    if node.meaning != str(count):
        source.problem("wrong-count", f"total_slides is {node.shown[:20]}, and the deck has {count}", node)
    return Value(kinds.SLIDE_COUNT, node.shown, node.start, node.end, node.name, meaning="")


class _Deck:
    def __init__(self, source: Source, dialect: str) -> None:
        self._source = source
        self._dialect = dialect
        #: Footnotes, and the link definitions that nothing uses.
        self.definitions: list[Node] = []

    def items(self, cuts: Sequence[Cut]) -> Iterator[Cut | Node]:
        """The blocks, and the cuts among them."""
        # These programs render each slide as a page of its own, with its own definitions.
        apart = self._dialect in ("slidev", "reveal")
        bounds = [0, *(index for index, cut in enumerate(cuts) if apart and cut.sort in _BREAKS), len(cuts)]
        for start, end in pairwise(bounds):
            yield from self._page(cuts[start:end], f"{start} ")

    def _page(self, cuts: Sequence[Cut], scope: str) -> Iterator[Cut | Node]:
        source = self._source
        readers: dict[Cut, Reader] = {}
        if cuts and source.text.find("]:", cuts[0].start, cuts[-1].end) >= 0:
            readers = {cut: Reader(source, cut.start, cut.end) for cut in cuts if cut.sort == "markdown"}
            labels = Labels(source, [each for reader in readers.values() for each in reader.definitions], scope)
            for reader in readers.values():
                reader.labels = labels
        for cut in cuts:
            if cut in readers:
                yield from self._blocks(readers[cut])
            elif cut.sort == "markdown":
                yield from placed_children(source.record(cut.start, cut.end, self._stretch, self._dialect))
            elif cut.sort == "line":
                yield source.record(cut.start, cut.end, partial(read_line, source), "line")
            else:
                yield cut
        self.definitions += [node for reader in readers.values() for node in reader.footnotes()]
        self.definitions += [node for reader in readers.values() for node in reader.unused_definitions()]

    def _stretch(self, start: int, end: int) -> Node:
        return Group(markdown.DOCUMENT, self._blocks(Reader(self._source, start, end)), start, end)

    def _blocks(self, reader: Reader) -> list[Node]:
        blocks = reader.blocks()
        return [node for block in blocks for node in self._marp(block)] if self._dialect == "marp" else blocks

    def _marp(self, block: Node) -> Sequence[Node]:
        """To Marp a comment is a directive, or else a note."""
        text = self._source.text
        if block.kind is not markdown.COMMENT:
            return [rewrite(block, _as_marp_comment) if text.find("<!--", block.start, block.end) >= 0 else block]
        lines = list(_LINE.finditer(text, block.start + len("<!--"), text.rindex("-->", block.start, block.end)))
        fields = [field for line in lines if (field := _FIELD.fullmatch(text, *line.span()))]
        # A comment that is no YAML is a note, though it open with a directive.
        if any(_PROSE_LINE.match(text, line.start() - 1, line.end()) for line in lines[1:]):
            return [block.changed(kind=kinds.NOTE)]
        if len(fields) < len(lines) or not any(_MARP_DIRECTIVE.match(field[0]) for field in fields):
            return [_as_marp_comment(block)]
        return [Text(kinds.DIRECTIVE, "".join(field.groups("")[1:]), *field.span(), field[1]) for field in fields]

    def slides(self, items: Sequence[Cut | Node]) -> Iterator[Node]:
        # Where headings open slides, a rule before one adds no empty slide, unless it is Marp's.
        keeps_empty = self._dialect not in ("pandoc", "outline")
        levels = self._slide_levels(items)
        # One broken fence must not put all the later slides into its division.
        fences = [item for item in items if isinstance(item, Cut) and item.sort == "division"]
        nests = sum(1 if self._division(fence) else -1 for fence in fences) <= 0
        pages: list[list[Cut | Node]] = [[]]
        shows_something = False
        depth = 0
        for item in items:
            if isinstance(item, Cut):
                opens = item.sort in _BREAKS
                if item.sort == "division" and nests:
                    depth = depth + 1 if self._division(item) else max(depth - 1, 0)
            elif item.kind is markdown.RULE and self._dialect in ("marp", "pandoc") and not depth:
                opens, item = True, Cut("slide", item.start, item.end)
            else:
                at_level = isinstance(item, Heading) and item.level in levels and not depth
                opens = item.kind is kinds.TITLE or (at_level and (shows_something or not keeps_empty))
                shows_something = shows_something or item.kind not in (kinds.DIRECTIVE, kinds.NOTE)
            if opens:
                pages.append([])
                shows_something, depth = not isinstance(item, Cut), 0
            pages[-1].append(item)
        if not pages[0] and self._dialect != "marp":
            del pages[0]
        kept = [page for page in pages if (keeps_empty and items) or any(isinstance(item, Node) for item in page)]
        for number, page in enumerate(kept, 1):
            extent = (page[0].start, page[-1].end) if page else ()
            yield kinds.slide(number, self.content(page), *extent)

    def _slide_levels(self, items: Sequence[Cut | Node]) -> Sequence[int]:
        """The levels of the headings that open a slide."""
        if self._dialect not in ("marp", "pandoc"):
            return ()
        if declared := _DIVIDER.search(self._source.text):
            return range(int(declared[1]) + 1) if declared[1] else list({int(n) for n in declared[2] if n.isdigit()})
        if self._dialect == "marp":
            return ()
        # To pandoc it is the highest level that has content directly under it. Asking that of most
        # headings of a level keeps one lost heading from changing what every slide is.
        votes: Counter[int] = Counter()
        for item, following in pairwise(items):
            if isinstance(item, Heading):
                votes[item.level] += -1 if isinstance(following, Heading) and following.level > item.level else 1
        return range(min((level for level, count in votes.items() if count > 0), default=6) + 1)

    def _division(self, cut: Cut) -> str:
        """The attributes of a fenced division, or "" for the fence that closes one."""
        attributes = folded(self._source.text[cut.start : cut.end].rstrip().strip(":"))
        return sole[1] if (sole := _SOLE_CLASS.fullmatch(attributes)) else attributes

    def _settings(self, start: int, end: int) -> Node:
        text = self._source.text
        inside = text.index("\n", start) + 1, text.rindex("\n", 0, end) + 1
        return Group(kinds.SETTINGS, read_yaml(self._source, *inside), start, end)

    def content(self, page: Sequence[Cut | Node]) -> list[Node]:
        source = self._source
        shown: list[Node] = []
        notes: list[Node] = []
        #: The divisions that are open, each with the list that was being filled before it.
        around: list[tuple[Cut, list[Node]]] = []
        blocks = shown
        for item in page:
            if isinstance(item, Node):
                (notes if item.kind is kinds.NOTE else blocks).append(item)
            elif item.sort == "vertical":
                shown.append(Value(kinds.VERTICAL, "below the slide before", item.start, item.end))
            elif item.sort == "settings":
                shown.append(source.record(item.start, item.end, self._settings, "settings"))
            elif item.sort == "notes":
                if blocks is notes:
                    notes.append(Text(markdown.PROSE, source.text[item.start : item.end], item.start, item.end))
                blocks = notes
            elif item.sort == "division":
                if name := self._division(item):
                    around.append((item, blocks))
                    blocks = notes if name == "notes" else blocks
                elif around:
                    opener, before = around.pop()
                    if self._division(opener) == "notes":
                        blocks = before
                        continue
                if name != "notes":
                    blocks.append(Value(markdown.DIVISION, name or "end", item.start, item.end))
        for opener, _ in around:
            source.problem(SYNTAX, "the ::: is not closed on its slide", at=(opener.start, opener.end))
        if self._dialect == "slidev" and shown and shown[-1].kind is markdown.COMMENT:
            notes.append(shown.pop())
        if (first := next((index for index, node in enumerate(shown) if kinds.is_heading(node)), None)) is not None:
            shown[first] = kinds.as_title(shown[first])
        if notes:
            said = [each.changed(kind=markdown.PROSE) if each.kind in _COMMENTS else each for each in notes]
            shown.append(Group(kinds.NOTES, said, notes[0].start, notes[-1].end))
        return shown


def _as_marp_comment(node: Node) -> Node:
    if node.kind is not markdown.COMMENT:
        return node
    return node.changed(kind=kinds.DIRECTIVE if _MARP_DIRECTIVE.match(node.shown) else kinds.NOTE)
