"""A file as blocks of statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fidelity.domains.fonteng.names import check_names
from fidelity.domains.fonteng.rules import LIGATURE, RULE, SINGLE, fault_of, plain_rule
from fidelity.domains.fonteng.statements import CLASS, FIELD, read_statement
from fidelity.domains.fonteng.words import ANONYMOUS_BLOCK, STRING, TAG
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.stretches import blanked, trimmed_end
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value, Verbatim

# Lookups are applied in the order in which they are written.
FEATURES = Kind("features", "essential", ordered=True)
BLOCK = Kind("block", "essential", ordered=True)
SORTED_BLOCK = Kind("block", "essential")
LOOSE_CLASS = Kind("class", "essential", loose=True)
HEAD = Kind("head", "essential", loose=True)
INCLUDE = Kind("include", "essential")
DIRECTIVE = Kind("directive", "essential")
ANONYMOUS = Kind("anonymous block")

_VERTICAL = frozenset(("vkrn", "vpal", "vhal", "valt"))
_FLAT_TABLES = frozenset(("table head", "table hhea", "table vhea", "table OS/2"))
# A comment to the compiler, but some projects pass their files through the C preprocessor first.
_DIRECTIVE = (
    r'#(?:ifn?def \w++|(?:el)?if !?defined.*+|else|endif|(?:define|undef) [A-Z_].*+|include ["<].*+)(?=[ \t]*+$)'
)
_COMMENT = compiled(rf'"[^"]*+"(?=\s*+;)|{ANONYMOUS_BLOCK}|#(?P<comment>.*+)')
_DIRECTIVE_LINE = compiled(rf"^[ \t]*+{_DIRECTIVE}", re.MULTILINE)
# A statement that lacks its semicolon ends where the next one starts.
_NEXT = (
    r"[ \t]*+(?:(?:sub|substitute|pos|position|ignore|feature|table|languagesystem|script|language|lookupflag"
    rf"|markClass)\s|@{TAG}[ \t]*+=|lookup[ \t]++{TAG}[ \t]*+\{{)"
)
_ITEM = compiled(
    # The commonest statements first, for speed.
    r"[\s;]*+(?:(?P<plain>(?:sub|pos)[\w .@\\'-]*+;)"
    rf"|(?P<directive>{_DIRECTIVE})|(?P<include>include\s*+\((?P<file>[^()\n]*+)\))|(?P<anon>{ANONYMOUS_BLOCK})"
    rf"|(?P<close>\}}(?:\s*+(?={TAG}\s*+;)|[ \t]*+)(?P<tag>{TAG})?+(?P<ended>\s*+;)?+)"
    rf"|(?P<statement>(?=\S)(?:(?:ignore|enum(?:erate)?)\s++)?+"
    rf'(?:[^;{{}}"\[\n]++|{STRING}(?=\s*+;)|\[[^][;{{}}]*+\]|["\[]|\n(?!{_NEXT}))*+)(?P<stop>[;{{]?+))',
    re.MULTILINE | re.ASCII,
)
_HEADER = compiled(
    rf"(?:(?:feature|lookup|table|conditionset|variation)\s++({TAG})(?:\s++{TAG}){{0,2}}+"
    r"|featureNames|cvParameters|\w{1,20}NameID|ElidedFallbackName|AxisValue|DesignAxis\s[^;]++)",
    re.ASCII,
)
_FLAT_BLOCK = compiled(rf"(?:feature|lookup)\s++({TAG})\s*+\{{[^{{}}]*+\}}\s*+\1\s*+;", re.ASCII)


@dataclass(slots=True)
class _Block:
    """One that is still open. `tag` is what must follow its closing brace."""

    start: int
    title: str
    tag: str | None
    scope: str
    children: list[Node] = field(default_factory=list)


def read_features(source: Source) -> Group:
    comments = list(_comments(source.text))
    text = blanked(source.text, comments)
    records = _Reader(source, text).read(0, len(text))
    if check_names(source, text):
        records = [_loosened(node) for node in records]
    return Group(FEATURES, [*records, *place_comments(source, comments, records)])


def _comments(text: str) -> Iterator[tuple[int, int]]:
    for found in _COMMENT.finditer(text):
        if found["comment"] is not None and not _DIRECTIVE_LINE.match(text, text.rfind("\n", 0, found.start()) + 1):
            yield found.span()


def _loosened(node: Node) -> Node:
    # A class that names another takes the glyphs which that one has so far, and a mark class may still grow.
    return node.changed(kind=LOOSE_CLASS) if node.kind is CLASS and "@" not in node.children[1].meaning else node


class _Reader:
    """`text` is the source's, with blanks in place of its comments."""

    def __init__(self, source: Source, text: str) -> None:
        self._source = source
        self._text = text
        self._open = [_Block(0, "", None, "")]

    def read(self, position: int, limit: int) -> list[Node]:
        source, text, blocks = self._source, self._text, self._open
        while item := _ITEM.match(text, position, limit):
            position, block = item.end(), blocks[-1]
            if (start := item.start("plain")) >= 0:
                block.children.append(source.record(start, position, self._statement, block.scope))
            elif item["stop"] == ";":
                block.children.append(source.record(item.start("statement"), position, self._statement, block.scope))
            elif item["stop"]:
                start = item.start("statement")
                # Most blocks are the same in both documents.
                if len(blocks) == 1 and limit == len(text) and (whole := _FLAT_BLOCK.match(text, start)):
                    position = whole.end()
                    block.children.append(source.record(start, position, self._block))
                else:
                    self._begin(item)
            elif item["close"]:
                self._end(item)
            else:
                block.children.append(self._other(item))
        while len(blocks) > 1:
            self._abandon()
        return blocks[0].children

    def _block(self, start: int, end: int) -> Node:
        return _Reader(self._source, self._text).read(start, end)[0]

    def _statement(self, start: int, end: int) -> Node:
        if rule := plain_rule(self._text, start, end - 1):
            return rule
        last = trimmed_end(self._text, start, end - 1)
        try:
            node = read_statement(self._text, start, last, self._open[-1].scope)
        except UnreadableError as error:
            return self._source.raw(start, end, str(error))
        if node.kind is RULE and (fault := fault_of(node)):
            self._source.problem("bad-rule", fault, node)
        return node

    def _other(self, item: Match) -> Node:
        if item["include"]:
            name = item["file"].strip()
            return Value(INCLUDE, name, *item.span("include"), title=f"include {name}")
        if written := item["directive"]:
            return Value(DIRECTIVE, written, *item.span("directive"), None, " ".join(written.split()), written)
        if item["anon"] and item.end("data") < item.end():
            data = f"{item['owner']}\n{item['data'].strip()}"
            return Verbatim(ANONYMOUS, data, *item.span("anon"), title=f"anon {item['owner']}")
        start, end = item.span("anon" if item["anon"] else "statement")
        return self._source.raw(start, trimmed_end(self._text, start, end), "the statement is not ended")

    def _begin(self, item: Match) -> None:
        blocks, start = self._open, item.start("statement")
        written = item["statement"].rstrip()
        words, header = written.split(), _HEADER.fullmatch(written)
        # Only a lookup stands inside a feature, so a lost brace costs no more than its own block.
        while header and header[1] and len(blocks) > 1:
            if words[0] == "lookup" and not blocks[-1].title.startswith("lookup"):
                break
            self._abandon()
        scope = blocks[-1].scope
        if header is None:
            head = self._source.raw(start, item.end(), "expected a feature, a lookup or a table")
        else:
            head = Verbatim(HEAD, " ".join(words), start, start + len(written), shown=written, title="name")
            if words[0] in ("table", "conditionset"):
                scope = "table"
            elif words[0] != "lookup" and header[1] in _VERTICAL:
                scope = "vertical"
        blocks.append(_Block(start, " ".join(words[:2]), header[1] if header else None, scope, [head]))
        self._source.check_depth(len(blocks))

    def _end(self, item: Match) -> None:
        blocks, tag, at = self._open, item["tag"], item.span("close")
        if len(blocks) == 1:
            blocks[0].children.append(self._source.raw(*at, "no block is open"))
            return
        if len(blocks) > 2 and tag and blocks[-1].tag != tag == blocks[-2].tag:
            self._abandon()
        block = blocks[-1]
        if tag != block.tag:
            block.children.append(self._source.raw(*at, f"expected '}} {block.tag or ''};'"))
        node = self._finish(item.end())
        if not item["ended"]:
            self._source.problem(SYNTAX, "expected ';' after the block", node, at)

    def _abandon(self) -> None:
        head, last = self._open[-1].children[0], self._open[-1].children[-1]
        node = self._finish(last.end)
        self._source.problem(SYNTAX, f"{node.key} is not closed", node, (head.start, head.end))

    def _finish(self, end: int) -> Node:
        block = self._open.pop()
        kind = SORTED_BLOCK if _is_sorted(block) else BLOCK
        node = Group(kind, block.children, block.start, end, key=block.title)
        self._open[-1].children.append(node)
        return node


def _is_sorted(block: _Block) -> bool:
    """Whether the order of its statements is lost in the font."""
    statements = block.children[1:]
    kinds = {node.kind for node in statements}
    if block.title in _FLAT_TABLES:
        return kinds == {FIELD} and len({node.title for node in statements}) == len(statements)
    is_plain = block.title != "feature aalt" and kinds in ({SINGLE}, {LIGATURE})
    return is_plain and len({node.key for node in statements}) == len(statements)
