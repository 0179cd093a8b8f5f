"""A file as commands and comments, within its namespaces and sections."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.mathlean.commands import DECLARING, DEFINING, MODIFIERS, CommandReader
from fidelity.domains.mathlean.tokens import LITERAL, start_of_line, tokens_of, word_set
from fidelity.syntax.remarks import place_comments
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text

# A command sees only those before it.
MODULE = Kind("module", ordered=True)
MODULE_DOC = Kind("module doc", "remark")
BLOCK_COMMENT = Kind("block comment", "remark")

_ASIDE = re.compile(rf"(?=[-/\"'r«])(?:(?P<line>--.*+)|(?P<block>/-[-!]?+)|«[^«»\n]*+»|{LITERAL})")
_NESTING = re.compile(r"/-|-/")
#: These start a command at any column.
_RESERVED = (
    DECLARING | DEFINING | {"namespace", "section", "end", "mutual", "universe", "import", "attribute", "export"}
)
_DOC = r"\x00\x01*+"
_ATTRIBUTES = r"@\[(?:[^][]++|\[(?:[^][]++|\[[^][]*+\])*+\])*+\]"
_PREFIX = re.compile(rf"(?:(?:{_DOC}|{_ATTRIBUTES}|(?:{'|'.join(sorted(MODIFIERS))})\b(?!\.))\s*+)*+")
_WORD = re.compile(r"#?+[^\W\d][\w.'!?]*+")
_LINE = re.compile(r"\n(?P<indent>[ \t]*+)(?=[\w@#\x00])|(?<= in) ++(?=[a-z@#])")
#: These go on with a command even at the start of a line.
_CLAUSES = word_set(
    "where with by do fun then else calc termination_by decreasing_by deriving extends partial_fixpoint"
)
_COMMANDS = frozenset(("open", "set_option", "deriving instance"))
_GOES_ON = (" by", " do", ":=", ":", ",", "=>", "↦", "→", "where", " with", "=", "(", "[", "⟨", "{")
_SCOPE = re.compile(r"(namespace|section|mutual|end)(?![\w.'])[ \t]*+([\w.'«»!?]*+)")
_INK = re.compile(r"\S")
_LONGEST_PREFIX = 500


def read_lean(source: Source) -> Group:
    text, bare, line_comments, remarks = _set_comments_aside(source)
    scopes = _Scopes(source)

    def read(start: int, end: int) -> Node:
        return CommandReader(source, tokens_of(text, source.text, start, end), *scopes.prefixes).read()

    records = []
    for start, end, head in _commands(bare):
        column = start - start_of_line(text, start)
        records.append(node := source.record(start, end, read, (scopes.prefixes, column)))
        if scope := _SCOPE.match(bare, head, end):
            scopes.follow(scope[1], scope[2], node)
    in_order = sorted([*records, *remarks], key=lambda node: node.start)
    return Group(MODULE, [*in_order, *place_comments(source, line_comments, records)])


def _set_comments_aside(source: Source) -> tuple[str, str, list[tuple[int, int]], list[Node]]:
    """The text as `tokens_of` takes it; the same with its literals masked; line comments; and block comments."""
    text = source.text.replace("\0", "\2")
    kept, bare, line_comments = [], [], []
    remarks: list[Node] = []
    done = position = 0
    while found := _ASIDE.search(text, position):
        start, position = found.span()
        if found["line"]:
            line_comments.append(found.span())
            blank = masked = " " * len(found[0])
        elif not found["block"]:
            blank, masked = found[0], '"' * len(found[0])
            if blank[0] == '"' and position == len(text):
                source.problem(SYNTAX, "the string is not closed", at=(start, start + 1))
        else:
            position = _end_of_comment(source, start, position)
            if found[0] == "/--":
                blank = masked = "\0".ljust(position - start, "\1")
            else:
                blank = masked = "\n".join([" " * len(line) for line in text[start:position].split("\n")])
                kind = MODULE_DOC if found[0] == "/-!" else BLOCK_COMMENT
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
    head, column = _after_prefix(text, start), start - start_of_line(text, start)
    passed, depth, is_flush = head, 0, False
    for line in _LINE.finditer(text, start):
        at = line.end()
        if at <= passed:
            continue
        passed = _after_prefix(text, at)
        word = found[0] if (found := _WORD.match(text, passed)) else ""
        if word == "deriving" and text.startswith(" instance", passed + len(word)):
            word = "deriving instance"
        indent = len(line["indent"]) if line["indent"] is not None else None
        is_command = word in _COMMANDS or word[:1] == "#"
        is_reserved = word in _RESERVED or (indent is None and word[:1] == "#")
        if not is_reserved and (indent is None or indent > (column if is_command else 0) or word in _CLAUSES):
            continue
        stretch, counted = text[counted:at], at
        depth += sum(map(stretch.count, "([{⟨")) - sum(map(stretch.count, ")]}⟩"))
        if word in _RESERVED or is_command:
            # An indented one within brackets is quoted.
            if depth > 0 and indent != 0:
                continue
        elif passed == at:
            # An unknown word starts a command, unless the body before it is written without indentation.
            is_flush = is_flush or stretch.rstrip().endswith(_GOES_ON)
            if is_flush or depth > 0 or not word:
                continue
        yield start, start + len(text[start:at].rstrip()), head
        start, head, depth, is_flush = at, passed, 0, False
        column = indent or 0
    yield start, len(text.rstrip()), head


def _after_prefix(text: str, start: int) -> int:
    prefix = _PREFIX.match(text, start)
    return prefix.end() if prefix else start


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
