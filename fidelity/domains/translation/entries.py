"""One entry: a message, an obsolete message or the header, with the comments above it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from fidelity.domains.translation import kinds
from fidelity.domains.translation.header import read_fields
from fidelity.domains.translation.placeholders import mismatch, syntaxes_of
from fidelity.domains.translation.plurals import PluralForms
from fidelity.domains.translation.strings import BREAKS, QUOTED, excerpt_of, string_of
from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value, Verbatim

_NAME = r"\w++(?:[ \t]*+\[[ \t]*+[0-9]{1,9}+[ \t]*+\])?+"
# A field ends where no line follows that could be a broken part of it.
_END = rf'[ \t]*+(?:\Z|#|(?=msg){_NAME}[ \t]*+"|{BREAKS}(?:#|msg|{_NAME}[ \t]*+"|[^"\n]*+$))'
_PREVIOUS = r"\n[ \t]*+#~?+\|[ \t]*+"
_BROKEN = rf".*+(?:{BREAKS}(?!msg(?:id|id_plural|str)\b|#).++)*+"
_PART = compiled(
    rf"(?P<keyword>{_NAME})(?P<strings>(?:[ \t]*+(?:{BREAKS})?+{QUOTED})++)(?={_END})"
    r"|#(?P<mark>[:,.]|(?![|~]))(?P<comment>.*+)"
    rf"|#~?+\|[ \t]*+(?P<old>{_NAME})(?P<previous>(?:[ \t]*+(?:{_PREVIOUS})?+{QUOTED})++)[ \t]*+$"
    r"|#~(?!\|)|#~?+\|[ \t]*+$"
    rf"|(?P<broken>(?=msg(?:ctxt|id|id_plural|str)\b){_NAME})(?P<rest>{_BROKEN})"
    rf"|(?P<junk>#.*+(?:{_PREVIOUS}\".*+)*+|\S{_BROKEN})",
    re.MULTILINE,
)
_OBSOLETE_LINE = compiled(r"^[ \t]*+#~", re.MULTILINE)
_LIVE_LINE = compiled(r'^[ \t]*+[m"]', re.MULTILINE)
_MARK = compiled(r"^[ \t]*+#(~?+\|?+)", re.MULTILINE)
_PREVIOUS_IDS = compiled("(?:msgctxt )?msgid(?: msgid_plural)?")
# A file's name that has spaces in it stands between two isolates.
_REFERENCE = compiled(r"(?:\u2068[^\u2068\u2069\n]*+\u2069|\S)++(?:(?<=:)[ \t]++[0-9]++(?!\S))?+")
_PATH_NOISE = compiled(r"^(?:\./)++|[\u2068\u2069]|(?<=:)[ \t]++")
_FLAG = compiled(r"range:[ \t]*+[^\s,]++|[^\s,]++")
_COMMENT_NAMES = {"": "translator comment", ".": "extracted comment"}
_LONGEST_CONTEXT = 25

_STRINGS = rf"{QUOTED}(?:\n{QUOTED})*+"
#: A singular message as gettext's tools write it, with a blank line after it. Most entries are.
USUAL = (
    r"(?P<extracted>(?:#\..*+\n)++)?+(?P<references>(?:#:(?: [!-~]++(?<!:))++\n)++)?+"
    rf"(?:#,(?P<flags>.*+)\n)?+(?:(?P<context>msgctxt {_STRINGS})\n)?+"
    rf"(?P<id>msgid {_STRINGS})\n(?P<translation>msgstr {_STRINGS})(?=\n\n(?:#[:.,]|msgid|msgctxt))"
)
_USUAL_REFERENCE = compiled(r"(?<= )\S++")

Part = Match


class EntryReader:
    def __init__(self, source: Source, plurals: PluralForms) -> None:
        self._source = source
        self._text = source.text
        self._plurals = plurals

    def read_usual(self, entry: Match) -> Group:
        """The same as `read`, for a match of `USUAL`."""
        msgid = string_of(entry["id"])
        if not msgid:
            return self.read(*entry.span("usual"))
        strings: list[Node] = [
            Verbatim(kinds.STRING, msgid, *entry.span("id"), "msgid"),
            Verbatim(kinds.STRING, string_of(entry["translation"]), *entry.span("translation"), "msgstr"),
        ]
        children: list[Node] = []
        if (comment := entry["extracted"]) and (words := comment[2:].replace("\n#.", " ")).strip():
            start, end = entry.span("extracted")
            children.append(Text(kinds.COMMENT, words, start, end - 1, _COMMENT_NAMES["."]))
        if entry["references"]:
            children += _references(_USUAL_REFERENCE.finditer(self._text, *entry.span("references")))
        flags = self._flags([entry.span("flags")]) if entry["flags"] else {}
        if flags:
            children += _flag_nodes(flags, strings, in_use=True)
        translation = strings[1].meaning
        if translation and "fuzzy" not in flags and ("%" in msgid or flags or "\n" in msgid or "\n" in translation):
            self._check(strings, flags)
        if context := entry["context"]:
            strings.insert(0, Verbatim(kinds.STRING, string_of(context), *entry.span("context"), "msgctxt"))
        return _message(strings, children, *entry.span("usual"), obsolete=False)

    def read(self, start: int, end: int) -> Group:
        source, text = self._source, self._text
        fields: list[Part] = []
        previous: list[Part] = []
        comments: dict[str, list[Part]] = {}
        children: list[Node] = []
        broken = False
        for part in _PART.finditer(text, start, end):
            match part.lastgroup:
                case "strings" | "rest":
                    fields.append(part)
                case "comment":
                    comments.setdefault(part["mark"], []).append(part)
                case "previous":
                    previous.append(part)
                    string = string_of(part["previous"])
                    children.append(Verbatim(kinds.OLD_STRING, string, *part.span(), f"previous {part['old']}"))
                case "junk":
                    children.append(source.raw(*part.span(), "this is neither a comment nor a keyword with its string"))
                    broken = True
        obsolete = bool(fields) and is_obsolete(text, fields[0].start())
        kind = kinds.OLD_STRING if obsolete else kinds.STRING
        problems = source.problem_count
        strings = [self._string(kind, field) for field in fields]
        broken |= source.problem_count > problems
        names = [string.name for string in strings]
        is_header = names == ["msgid", "msgstr"] and not strings[0].meaning and not obsolete
        flags = self._flags([line.span("comment") for line in comments.pop(",", ())])
        if comments:
            children += self._remarks(comments)
        if flags:
            children += _flag_nodes(flags, strings, in_use=not (obsolete or is_header))
        if is_header:
            children += read_fields(source, *fields[1].span(fields[1].lastgroup or 0))
            return Group(kinds.HEADER, children, start, end, "header", key=("header",), title="header")
        if not strings and not broken:
            return Group(kinds.COMMENTS, children, start, end)
        entry = _message(strings, children, start, end, obsolete=obsolete)
        if broken:
            return entry
        if fault := _order_fault(names) or self._margin_fault(fields[0].start(), end, obsolete=obsolete):
            source.problem(SYNTAX, fault, entry, (fields[0].start(), end))
        elif previous and (fault := self._previous_fault(previous, fields[0].start(), obsolete=obsolete)):
            source.problem(SYNTAX, fault, entry, (previous[0].start(), previous[-1].end()))
        elif not obsolete and "fuzzy" not in flags:
            self._check(strings[names[0] == "msgctxt" :], flags)
        return entry

    def _string(self, kind: Kind, field: Part) -> Node:
        if field.lastgroup == "strings":
            return Verbatim(kind, string_of(field[2]), field.start(), field.end(), _name(field[1]))
        string = Verbatim(kind, excerpt_of(self._text, *field.span("rest")).text, *field.span(), _name(field["broken"]))
        self._source.problem(SYNTAX, f"{string.name} has a wrong or missing quote, or a bad escape", string)
        return string

    def _margin_fault(self, start: int, end: int, *, obsolete: bool) -> str | None:
        if not obsolete and self._text.find("#~", start, end) < 0:
            return None
        other = (_LIVE_LINE if obsolete else _OBSOLETE_LINE).search(self._text, start, end)
        return "only some of the message's lines are marked obsolete with #~" if other else None

    def _previous_fault(self, parts: Sequence[Part], message: int, *, obsolete: bool) -> str | None:
        """Previous ids look like comments, but gettext holds them to its grammar."""
        if not _PREVIOUS_IDS.fullmatch(" ".join(part["old"] for part in parts)):
            return "the previous ids are not msgctxt, msgid and msgid_plural, in this order"
        marks = set(_MARK.findall(self._text[parts[0].start() : message]))
        if marks - {"~"} != {"~|" if obsolete else "|"}:
            return f"the previous ids must be the last comments, and begin with {'#~|' if obsolete else '#|'}"
        return None

    def _remarks(self, comments: dict[str, list[Part]]) -> list[Node]:
        nodes: list[Node] = []
        for mark, lines in comments.items():
            if mark == ":":
                found = [each for line in lines for each in _REFERENCE.finditer(self._text, *line.span("comment"))]
                nodes += _references(found)
            elif (words := " ".join([line["comment"] for line in lines])).strip():
                nodes.append(Text(kinds.COMMENT, words, lines[0].start(), lines[-1].end(), _COMMENT_NAMES[mark]))
        return nodes

    def _flags(self, spans: Sequence[tuple[int, int]]) -> dict[str, Part]:
        return {"".join(flag[0].split()): flag for span in spans for flag in _FLAG.finditer(self._text, *span)}

    def _check(self, strings: Sequence[Node], flags: dict[str, Part]) -> None:
        """What `msgfmt --check-format` asks of the translations, which follow the ids."""
        msgid = strings[0].meaning
        plural = len(strings) > 2
        original = strings[plural]
        forms = strings[plural + 1 :]
        syntaxes = syntaxes_of(flags, original.meaning)
        for number, form in enumerate(forms):
            if not (translation := form.meaning) and not any(each.meaning for each in forms):
                continue
            for syntax in syntaxes:
                fault = mismatch(syntax, original.meaning, translation, may_omit=False)
                if fault and len(forms) > 1 and not self._plurals.is_frequent(number, flags):
                    fault = mismatch(syntax, original.meaning, translation, may_omit=True)
                if fault:
                    self._source.problem("placeholder-mismatch", f"{form.name} {fault}", form)
                    break
            if msgid and (msgid[0] == "\n", msgid[-1] == "\n") != (translation[:1] == "\n", translation[-1:] == "\n"):
                message = f"msgid and {form.name} do not both begin, or do not both end, with \\n"
                self._source.problem("newline-mismatch", message, form)


def is_obsolete(text: str, keyword: int) -> bool:
    """Whether the margin before this offset has #~."""
    return "~" in text[text.rfind("\n", 0, keyword) + 1 : keyword]


def _name(keyword: str) -> str:
    if keyword[-1] != "]":
        return keyword
    word, _, number = keyword[:-1].partition("[")
    return f"{word.rstrip()}[{int(number)}]"


def _references(found: Iterable[Part]) -> list[Node]:
    """Each place once."""
    references: dict[str, Node] = {}
    for each in found:
        place = shown = each[0]
        if not shown.isascii() or shown[0] == "." or " " in shown or "\t" in shown:
            place = _PATH_NOISE.sub("", shown)
        references[place] = Value(kinds.REFERENCE, shown, each.start(), each.end(), None, place)
    return list(references.values())


def _flag_nodes(flags: dict[str, Part], strings: Sequence[Node], *, in_use: bool) -> list[Node]:
    nodes: list[Node] = []
    for flag, written in flags.items():
        kind = kinds.FLAG if in_use else kinds.OLD_FLAG
        if flag == "fuzzy":
            translations = [each.meaning for each in strings if (each.name or "").startswith("msgstr")]
            kind = kinds.IDLE_FUZZY if translations and not any(translations) else kinds.FUZZY if in_use else kind
        title = flag if flag == "fuzzy" else f"flag {flag}"
        nodes.append(Value(kind, written[0], written.start(), written.end(), None, flag, title))
    return nodes


def _message(strings: Sequence[Node], others: list[Node], start: int, end: int, *, obsolete: bool) -> Group:
    context = strings[0].meaning if strings and strings[0].name == "msgctxt" else None
    ids = strings[context is not None :]
    key = title = None
    if ids and ids[0].name == "msgid":
        key = context, ids[0].meaning
        title = key[1].strip() or f'"{key[1]}"'
        if context is not None:
            title = f"[{context[:_LONGEST_CONTEXT]}] {title}"
        if obsolete:
            title = f"#~ {title}"
    kind = kinds.OBSOLETE_MESSAGE if obsolete else kinds.MESSAGE
    return Group(kind, [*others, *strings], start, end, key=key, title=title)


def _order_fault(names: list[str | None]) -> str | None:
    """Why the keywords make no message."""
    if names[0] == "msgctxt":
        names = names[1:]
    if names == ["msgid", "msgstr"]:
        return None
    if "msgid_plural" in names:
        expected = ["msgid", "msgid_plural", *(f"msgstr[{number}]" for number in range(max(len(names) - 2, 1)))]
    else:
        expected = ["msgid", "msgid_plural" if "msgstr[0]" in names else "msgstr"]
    for wanted, found in zip([*expected, "the end of the message"], [*names, "the end of the message"], strict=False):
        if wanted != found:
            return f"expected {wanted}, found {str(found)[:40]}"
    return None
