"""Comments, and the tags, metadata and dates that a journal keeps in them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from fidelity.domains.accounting.amounts import UnreadableError
from fidelity.domains.accounting.kinds import DATE, METADATA, SECOND_DATE, TAG, TRANSACTION
from fidelity.syntax.comments import AT_THE_END, COMMENT, UNKNOWN, Comment, Subject, end_of_header, has_blank_line
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Kind, Node, Source, Text, Value

JOURNAL_DATE = r"(?:[0-9]{4}[-/.])?[0-9]{1,2}[-/.][0-9]{1,2}"

_TAGS = compiled(r"(?<!\S):((?:[^\s:]++:)++)(?!\S)")
_DATES = compiled(rf"\[(?=[0-9=])({JOURNAL_DATE})?(?:=({JOURNAL_DATE}))?\]")
_KEY = r"([^\W\d][^\s:,]{0,99}+):(?!//)"
_FIRST_KEY = compiled(rf"(?<![^\s,]){_KEY}")
_NEXT_KEY = compiled(rf",[ \t]*+{_KEY}")
_DATE_KEYS = {"date": DATE, "date2": SECOND_DATE}
_DATE = compiled(JOURNAL_DATE)
# An outline heading, or a banner such as `; === March ===`.
_HEADING = compiled(r"\*|[;#][ \t]*+[-=*#;]{2}")

DateReader = Callable[[Kind, str], Value]


def add_comment_lines(records: list[Node], source: Source, start: int, end: int, markers: str) -> None:
    """Each line as a record of its own, since sorting a ledger may part a comment from the next."""
    previous_end = records[-1].end if records else None
    for line in source.text[start:end].split("\n"):
        end = start + len(line)
        words = line.lstrip().lstrip(markers)
        if words and not words.isspace():
            comment = Comment(words, start, end)
            comment.continues = previous_end == start - 1
            records.append(comment)
            previous_end = end
        start = end + 1


def note_subjects(source: Source, records: Sequence[Node]) -> None:
    """Tell each comment between a file's records which of them comes next."""
    text = source.text
    header = end_of_header(text)
    below: Node | None = None
    next_start, touches = len(text), False
    subject = UNKNOWN
    for record in reversed(records):
        if not isinstance(record, Comment):
            below, touches = record, record.kind is TRANSACTION
        elif below is None:
            record.subject = AT_THE_END
        else:
            touches = touches and (next_start - record.end < 2 or not has_blank_line(text, record.end, next_start))
            close = touches and record.start >= header and not _HEADING.match(text, record.start)
            if subject.shown != below.key or subject.close != close:
                subject = Subject((below.key,), below.key, close) if below.key else UNKNOWN
            record.subject = subject
        next_start = record.start


def with_comments_joined(nodes: list[Node]) -> list[Node]:
    """The comment lines of a transaction or a posting as one text, so that they may be wrapped anew."""
    lines = [node for node in nodes if node.kind is COMMENT]
    if len(lines) < 2:
        return nodes
    joined = Text(COMMENT, " ".join(line.shown for line in lines), lines[0].start, lines[-1].end)
    return [*(node for node in nodes if node.kind is not COMMENT), joined]


def note_nodes(note: str, start: int, end: int, read_date: DateReader) -> list[Node]:
    """What a comment in a transaction holds. Ledger's and hledger's spellings are read in both."""
    nodes: list[Node] = []

    def add_date(kind: Kind, text: str) -> bool:
        try:
            nodes.append(read_date(kind, text))
        except UnreadableError:
            return False
        return True

    def take_dates(match: Match) -> str:
        dated = [add_date(kind, text) for kind, text in zip((DATE, SECOND_DATE), match.groups(), strict=True) if text]
        return " " if dated and all(dated) else match[0]

    def take_tags(match: Match) -> str:
        nodes.extend(Value(TAG, tag, start, end) for tag in match[1][:-1].split(":"))
        return " "

    note = note.lstrip(";")
    if "[" in note:
        note = _DATES.sub(take_dates, note)
    if ":" in note:
        note = _TAGS.sub(take_tags, note)
        if first := _FIRST_KEY.search(note):
            fields = [first[1], *_NEXT_KEY.split(note[first.end() :])]
            note = note[: first.start()].rstrip(", \t")
            for key, value in zip(fields[::2], fields[1::2], strict=True):
                value = value.strip(", \t")
                if not value:
                    nodes.append(Value(TAG, key, start, end))
                elif not (key in _DATE_KEYS and _DATE.fullmatch(value) and add_date(_DATE_KEYS[key], value)):
                    nodes.append(Text(METADATA, value, start, end, key))
    if note and not note.isspace():
        nodes.append(Text(COMMENT, note, start, end))
    return nodes
