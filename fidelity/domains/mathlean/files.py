"""A file as commands and comments, within its namespaces and sections."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from fidelity.domains.mathlean.commands import DECLARING, DEFINING, MODIFIERS, CommandReader
from fidelity.domains.mathlean.tokens import LITERAL, Tokens
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.stretches import trimmed_end
from fidelity.syntax.tokens import word_set
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text

# A command sees only those before it.
MODULE = Kind("module", ordered=True)
MODULE_DOC = Kind("module doc", "remark")
BLOCK_COMMENT = Kind("block comment", "remark")

_ASIDE = compiled(rf"--.*+|/-[-!]?+|«[^«»\n]*+»|{LITERAL}")
_NESTING = compiled(r"/-|-/")
#: These start a command at any column.
_RESERVED = (
    DECLARING | DEFINING | {"namespace", "section", "end", "mutual", "universe", "import", "attribute", "export"}
)
_DOC = r"\x00\x01*+"
_ATTRIBUTES = r"@\[(?:[^][]++|\[(?:[^][]++|\[[^][]*+\])*+\])*+\]"
_PREFIX = rf"(?:(?:{_DOC}|{_ATTRIBUTES}|(?:{'|'.join(sorted(MODIFIERS))})\b(?!\.))\s*+)*+"
#: Not Lean, but what stands around it in a reply, or for a part that was left out.
_STRAY = ("```", "...", "…")
_HEAD = compiled(rf"{_PREFIX}(#?+[^\W\d][\w.'!?]*+|```|\.\.\.|…|)")
_COMMANDS = frozenset(("open", "set_option", "deriving instance"))
_KNOWN = "|".join(sorted(_RESERVED | _COMMANDS | MODIFIERS))
# Where a command may start: on a line of its own, or after the `in` of another.
_LINE = compiled(
    rf"\n(?P<indent>[ \t]++(?=[@#\x00]|(?:{_KNOWN})\b)|(?=[\w@#\x00…]|```|\.\.\.))|n(?<= in) ++(?=[a-z@#])"
)
#: These go on with a command even at the start of a line.
_CLAUSES = word_set(
    "where with by do fun then else calc termination_by decreasing_by deriving extends partial_fixpoint"
)
_GOES_ON = (" by", " do", ":=", ":", ",", "=>", "↦", "→", "where", " with", "=", "(", "[", "⟨", "{")
_SCOPE = compiled(r"(namespace|section|mutual|end)(?![\w.'])[ \t]*+([\w.'«»!?]*+)")
_INK = compiled(r"\S")
_ODD_SPACE = compiled(r"[\t\v-\r\x1c-\x1f\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
_LONGEST_PREFIX = 500


def read_lean(source: Source) -> Group:
    text, bare, comments, remarks = _set_comments_aside(source)
    if space := _ODD_SPACE.search(bare):
        source.problem(SYNTAX, "Lean allows no white space but spaces and line breaks", at=space.span())
    scopes, lines = _Scopes(source), source.line_starts

    def read(start: int, end: int) -> Node:
        if text.startswith(_STRAY, start):
            return source.raw(start, end, "expected a command")
        return CommandReader(source, Tokens(text, source.text, start, end), *scopes.prefixes).read()

    records = []
    for start, end, head in _commands(bare):
        column = start - lines[bisect_right(lines, start) - 1]
        records.append(node := source.record(start, end, read, (scopes.prefixes, column)))
        if scope := _SCOPE.match(bare, head, end):
            scopes.follow(scope[1], scope[2], node)
    in_order: list[Node] = []
    for node in sorted([*records, *remarks], key=lambda node: node.start):
        # A block comment within a command belongs to its step, as a line comment does.
        if in_order and node.start < in_order[-1].end:
            comments.append((node.start, node.end))
        else:
            in_order.append(node)
    return Group(MODULE, [*in_order, *place_comments(source, sorted(comments), records)])


def _set_comments_aside(source: Source) -> tuple[str, str, list[tuple[int, int]], list[Node]]:
    """The text as `Tokens` takes it; the same with its literals masked; line comments; and block comments."""
    text = source.text.replace("\0", "\2")
    kept, bare, line_comments = [], [], []
    remarks: list[Node] = []
    done = position = 0
    while found := _ASIDE.search(text, position):
        (start, position), written = found.span(), found[0]
        if written[0] == "-":
            line_comments.append(found.span())
            blank = masked = " " * len(written)
        elif written[0] != "/":
            blank, masked = written, '"' * len(written)
            if written[0] == '"' and position == len(text):
                source.problem(SYNTAX, "the string is not closed", at=(start, start + 1))
        else:
            position = _end_of_comment(source, start, position)
            if written == "/--":
                blank = masked = "\0".ljust(position - start, "\1")
            else:
                blank = masked = "\n".join([" " * len(line) for line in text[start:position].split("\n")])
                kind = MODULE_DOC if written == "/-!" else BLOCK_COMMENT
                remarks.append(Text(kind, source.text[found.end() : position].removesuffix("-/"), start, position))
        kept += [text[done:start], blank]
        bare += [text[done:start], masked]
        done = position
    return "".join([*kept, text[done:]]), "".join([*bare, text[done:]]), line_comments, remarks


def _end_of_comment(source: Source, start: int, position: int) -> int:
    depth = 1
    for mark in _NESTING.finditer(source.text, position):
        depth += 1 if mark[0] == "/-" else -1
        if not depth:
            return mark.end()
    source.problem(SYNTAX, "the comment is not closed", at=(start, position))
    return len(source.text.rstrip())


def _commands(text: str) -> Iterator[tuple[int, int, int]]:
    """The start and end of each, and the offset of its keyword."""
    if not (ink := _INK.search(text)):
        return
    start = counted = ink.start()
    head, column = _keyword(text, start)[1], start - text.rfind("\n", 0, start) - 1
    passed, depth, is_flush = head, 0, False
    for line in _LINE.finditer(text, start):
        at = line.end()
        if at <= passed:
            continue
        word, passed = _keyword(text, at)
        indent = None if (margin := line["indent"]) is None else len(margin)
        is_command = word in _COMMANDS or word[:1] == "#"
        is_reserved = word in _RESERVED or (indent is None and word[:1] == "#")
        if not is_reserved and (indent is None or indent > (column if is_command else 0) or word in _CLAUSES):
            continue
        is_known = word in _RESERVED or word in _STRAY or is_command
        if not (is_known and indent == 0):
            stretch, counted = text[counted:at], at
            depth += sum(map(stretch.count, "([{⟨")) - sum(map(stretch.count, ")]}⟩"))
            # An indented one within brackets is quoted.
            if is_known and depth > 0:
                continue
            if not is_known and passed == at:
                # An unknown word starts a command, unless the body before it is written without indentation.
                is_flush = is_flush or stretch.rstrip().endswith(_GOES_ON)
                if is_flush or depth > 0 or not word:
                    continue
        yield start, trimmed_end(text, start, at), head
        start, counted, head, depth, is_flush = at, at, passed, 0, False
        column = indent or 0
    yield start, len(text.rstrip()), head


def _keyword(text: str, start: int) -> tuple[str, int]:
    """The word after any doc comment, attributes and modifiers, and its offset."""
    head = _HEAD.match(text, start)
    assert head
    is_instance = head[1] == "deriving" and text.startswith(" instance", head.end())
    return "deriving instance" if is_instance else head[1], head.start(1)


class _Scopes:
    """The namespaces and sections that are open. `prefixes` are what they add to a name and to a path."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._open: list[tuple[str, str]] = []
        self.prefixes = "", ""

    def follow(self, word: str, name: str, node: Node) -> None:
        parts = name[:_LONGEST_PREFIX].split(".") if word != "mutual" else [""]
        if word != "end":
            self._open += [(word, part) for part in parts]
            self._source.check_depth(len(self._open))
        else:
            if [part for _, part in self._open[-len(parts) :]] != parts:
                self._source.problem("unmatched-end", f"{f'end {name}'.strip()} does not close the open scope", node)
            del self._open[-len(parts) :]
        namespace = "".join(f"{part}." for sort, part in self._open if sort == "namespace")
        sections = [f"section {part} > " for sort, part in self._open if sort == "section" and part]
        self.prefixes = namespace[-_LONGEST_PREFIX:], "".join(sections[-1:])
