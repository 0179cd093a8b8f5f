"""A file cut into entries, and the checks that span them."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence

from fidelity.domains.translation import kinds
from fidelity.domains.translation.entries import USUAL, EntryReader, is_obsolete
from fidelity.domains.translation.plurals import PluralForms
from fidelity.domains.translation.strings import BREAKS, MARGIN, QUOTED, string_of
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.sniffing import is_utf8
from fidelity.tree import Group, Node, Source, Value

WRONG_COUNT = "wrong-count"

_KEYWORD = r"msg(?:ctxt|id|id_plural|str)\b"
# A line that lost its quote, its # or its keyword stays in its entry, unless a blank line sets it apart.
_STRAY = rf"\n{MARGIN}(?!#|{_KEYWORD}|domain\b|```).++"
_COMMENTS = rf"#.*+(?:{BREAKS}#.*+|{_STRAY})*+"
_REST = rf'.*+(?:{BREAKS}".*+|{_STRAY})*+'
_MISSPELT = rf'(?!{_KEYWORD}|domain\b)\w++[ \t]*+"'
_NEXT = rf"(?:{BREAKS})?+"
_FIELDS = (
    rf"(?={_KEYWORD}|{_MISSPELT})(?:(?:msgctxt\b|{_MISSPELT}){_REST})?+"
    rf"(?:{_NEXT}msgid\b{_REST})?+(?:{_NEXT}msgid_plural\b{_REST})?+"
    rf"(?:{_NEXT}msgstr\b{_REST}(?:{BREAKS}msgstr[ \t]*+\[{_REST})*+)?+"
)
_RECORD = compiled(
    rf"\n*+(?P<usual>{USUAL})|{MARGIN}{_NEXT}(?:(?P<entry>(?:{_COMMENTS}{BREAKS})?+{_FIELDS}|{_COMMENTS})"
    rf"|(?P<domain>domain[ \t]*+{QUOTED})[ \t]*+$"
    rf"|(?P<junk>.++(?:{BREAKS}(?!#|{_KEYWORD}|domain\b).++)*+)|\Z)",
    re.MULTILINE,
)
_HEADER = compiled(rf'(?:{_COMMENTS}\n\s*+)?+msgid\s*+(?:""\s*+)++msgstr\b')


def read_catalogue(source: Source) -> Group:
    """The messages and the header. Those after a `domain` line are in a group of that name."""
    sections: dict[str | None, list[Match]] = {None: []}
    section = sections[None]
    extents = {}
    for record in _RECORD.finditer(source.text):
        if record.lastgroup == "domain":
            name = string_of(record["domain"])
            section = sections.setdefault(name, [])
            extents[name] = record.span("domain")
        elif record.lastgroup:
            section.append(record)
    nodes = _read_section(source, sections[None])
    for name, extent in extents.items():
        nodes.append(Group(kinds.TEXT_DOMAIN, _read_section(source, sections[name]), *extent, f"domain {name}"))
    return Group(kinds.CATALOGUE, nodes, 0, len(source.text))


def _read_section(source: Source, records: Sequence[Match]) -> list[Node]:
    # The header need not come first, and its plural forms bear on how the messages are checked.
    first = next((each for each in records if _is_header(source.text, each)), None)
    read_header = EntryReader(source, PluralForms("")).read
    header = first and source.record(*first.span(first.lastgroup or 0), read_header, ("header", is_utf8(source.data)))
    field = next((each for each in header.children if each.name == "Plural-Forms"), None) if header else None
    plurals = _plural_forms(source, field.shown if field else "")
    reader = EntryReader(source, plurals)
    nodes: list[Node] = []

    def read_usual(_start: int, _end: int) -> Group:
        return reader.read_usual(record)

    for record in records:
        if header and record is first:
            nodes.append(header)
        elif record.lastgroup == "usual":
            start, end = record.span(1)
            nodes.append(source.record(start, end, read_usual, plurals.formula))
        elif record.lastgroup == "entry":
            start, end = record.span("entry")
            # The first line's #~ lies before the entry's text.
            entry = source.record(start, end, reader.read, (plurals.formula, is_obsolete(source.text, start)))
            if entry.children:  # a bare # says nothing
                nodes.append(entry)
        else:
            nodes.append(source.raw(*record.span("junk"), "this is no part of a message"))
    _check_repeats(source, nodes)
    if header and header.kind is kinds.HEADER:
        _check_plurals(source, nodes, plurals, field.moved(header.shift) if field else header)
    else:
        _check_plurals_alone(source, nodes)
    return nodes


def _is_header(text: str, record: Match) -> bool:
    start, end = record.span(record.lastgroup or 0)
    return record.lastgroup != "junk" and bool(_HEADER.match(text, start, end)) and not is_obsolete(text, start)


class _PluralRecord(Value):
    """It enters no tree. As a record it has the formula worked out once for both documents."""

    __slots__ = ("forms",)

    def __init__(self, field: str) -> None:
        super().__init__(kinds.FIELD, field, 0, 0)
        self.forms = PluralForms(field)


def _plural_forms(source: Source, field: str) -> PluralForms:
    return source.record(0, 0, lambda *_: _PluralRecord(field), (_PluralRecord, field)).forms


def _check_repeats(source: Source, nodes: Sequence[Node]) -> None:
    if len({node.key for node in nodes}) == len(nodes):
        return
    seen: set[Hashable] = set()
    for node in nodes:
        if node.key is not None and node.kind is not kinds.OBSOLETE_MESSAGE:
            if node.key in seen:
                source.problem("repeated-message", f"{str(node.title)[:60]!r} is defined twice", node)
            seen.add(node.key)


def _check_plurals(source: Source, nodes: Sequence[Node], plurals: PluralForms, declared: Node) -> None:
    """A count that no message has is one fault, the header's."""
    if not (counts := _plural_messages(nodes)):
        return
    wrong = [(node, count) for node, count in counts if count != plurals.count]
    if fault := plurals.fault():
        source.problem("bad-plural-forms", fault, declared)
    elif len(wrong) == len(counts) > 1:
        source.problem(WRONG_COUNT, f"nplurals is {plurals.count}, but no message has that many forms", declared)
    else:
        for node, count in wrong:
            source.problem(WRONG_COUNT, f"nplurals is {plurals.count}, but this message has {count}", node)


def _check_plurals_alone(source: Source, nodes: Sequence[Node]) -> None:
    """With no header to say, each message needs as many forms as the fullest has, and gettext's default of two."""
    counts = _plural_messages(nodes)
    wanted = max([2, *(count for _, count in counts)])
    for node, count in counts:
        if count < wanted and any(each.name == "msgid_plural" for each in node.children):
            source.problem(WRONG_COUNT, f"this message has {count} of {wanted} plural forms", node)


def _plural_messages(nodes: Sequence[Node]) -> list[tuple[Node, int]]:
    plural = [node for node in nodes if node.kind is kinds.MESSAGE and node.children[-1].name != "msgstr"]
    return [(node, count) for node in plural if (count := _forms_in_use(node))]


def _forms_in_use(message: Node) -> int:
    """The number of its plural forms, or 0 if it is singular, fuzzy or not translated."""
    forms = [each.meaning for each in message.children if (each.name or "").startswith("msgstr[")]
    return len(forms) if any(forms) and all(each.kind is not kinds.FUZZY for each in message.children) else 0
