"""Fields, links, form fields and content controls (ECMA-376 part 1, 17.16 and 17.5.2)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from fidelity.domains.word.styles import integer, is_set
from fidelity.syntax.office import Element, attribute, child, children, local, value_of
from fidelity.syntax.patterns import compiled
from fidelity.syntax.richtext import kinds
from fidelity.syntax.richtext.lines import link
from fidelity.tree import Group, Node, Value

#: The name of a bookmark, or a word that might be one.
NAME = compiled(r"[^\s\"#{}()\\,;=<>*/+]++")

#: The start of the document, which needs no bookmark.
TOP = "_top"

_WORD = compiled(r'"((?:[^"\\]++|\\.)*+)"?|(\\[^\s\w]|\\[A-Za-z]|[^\s"]++)', re.DOTALL)
_POINTERS = ("REF", "PAGEREF", "NOTEREF")
# A program works these out anew whenever it lays the pages out, or saves.
_COUNTS = frozenset(("PAGE", "PAGEREF", "NUMPAGES", "SECTIONPAGES", "EDITTIME", "REVNUM", "NUMWORDS", "NUMCHARS"))
_VOLATILE = _COUNTS | {"DATE", "TIME", "SAVEDATE", "PRINTDATE", "FILENAME", "FILESIZE", "LASTSAVEDBY"}
_PHRASE = compiled(r"\w\s++\w")
# What LibreOffice writes out for a date with no picture.
_USUAL_DATE = ["DATE", "\\@", "M/d/yy"]
# The names that Word and LibreOffice make up for the fields of a form, and the ending that keeps them unique.
_MADE_UP = compiled(r"\A(?:Text|Check|Dropdown|Bookmark)[0-9]*+(?= Copy [0-9]|\Z)| Copy [0-9]++\Z")
_IDLE_FORMATS = ("MERGEFORMAT", "MERGEFORMATINET", "CHARFORMAT", "ARABIC")
_FORMS = {"FORMTEXT": "text", "FORMCHECKBOX": "checkbox", "FORMDROPDOWN": "list"}
_CONTROLS = {"checkbox": "checkbox", "dropDownList": "list", "comboBox": "open list", "date": "date"}


class Instruction(Value):
    """What a field is to show.

    result: its last result, if that is not among the paragraph's words.
    pending: what it will show, if it has no result yet.
    """

    __slots__ = ("pending", "result")

    def __init__(self, words: list[str]) -> None:
        shown = " ".join(f'"{word}"' if " " in word or not word else word for word in words)
        # The names of bookmarks know no case.
        meaning = shown.replace(words[1], words[1].lower(), 1) if words[0] in _POINTERS and words[1:] else shown
        super().__init__(kinds.FIELD, shown, meaning=meaning, title=f"field {words[0]}")
        self.result = self.pending = ""


class Field:
    """A field while it is being read: first its instruction, then from `settle` on its result."""

    def __init__(self, form: Element | None, *, locked: bool) -> None:
        self.code: list[str] = []
        self.settled = False
        self.type = ""
        self.link: tuple[Node, ...] = ()
        self.bookmark = ""
        #: The instruction that takes the result, and the result so far.
        self.volatile: tuple[Instruction, list[str]] | None = None
        self.instruction: Instruction | None = None
        #: The line and the offset at which its result starts.
        self.start: tuple[object, int] | None = None
        self._form = form
        self._locked = locked

    def settle(self, *, in_contents: bool) -> Node | None:
        """Read the instruction, and give its node if it has one."""
        self.settled = True
        words = _words("".join(self.code))
        if not words:
            return None
        self.type = words[0]
        if self.type == "HYPERLINK":
            self._hyperlink(words[1:])
            return None
        if self.type in _FORMS:
            return _form_field(_FORMS[self.type], self._form)
        if self.type in _POINTERS and len(words) > 1:
            self.bookmark = words[1]
        # A table of contents keeps its page numbers until it is renewed, and some programs write them as plain text.
        if self.type == "PAGEREF" and in_contents:
            return None
        node = self.instruction = Instruction(words[:1] if words == _USUAL_DATE else words)
        if self.type in _VOLATILE and not self._locked:
            self.volatile = node, []
        return node

    def take_result(self) -> str:
        """End a field whose result is worked out anew. Gives words that were typed where only a number belongs."""
        if self.volatile is None:
            return ""
        node, pieces = self.volatile
        result = "".join(pieces)
        if self.type in _COUNTS and "\\*" not in node.shown and "\\p" not in node.shown and _PHRASE.search(result):
            return f" {result}"
        node.result = result
        return ""

    def _hyperlink(self, words: list[str]) -> None:
        values: dict[str, str] = {}
        switch = ""
        for word in words:
            if word.lower() in ("\\l", "\\o", "\\t"):
                switch = word.lower()
            elif len(word) != 2 or word[0] != "\\":
                values.setdefault(switch, word.replace("\\\\", "\\"))
                switch = ""
        address, anchor = values.get("", ""), values.get("\\l", "")
        self.link = link(address, anchor, values.get("\\o", ""))
        self.bookmark = "" if address else anchor


def _words(code: str) -> list[str]:
    """An instruction's type, arguments and switches, without those that only say how to format the result."""
    words: list[str] = []
    for quoted, bare in _WORD.findall(code):
        if words[-1:] == ["\\*"] and bare.upper() in _IDLE_FORMATS:
            words.pop()
        else:
            words.append(quoted or (bare if words or not bare.isalpha() else bare.upper()))
    return _in_order(words)


def _in_order(words: list[str]) -> list[str]:
    """Each switch with its arguments, sorted by its letter."""
    groups: list[list[str]] = [[]]
    for word in words:
        if len(word) == 2 and word[0] == "\\":
            groups.append([word.lower()])
        elif groups[-1][:1] == ["\\@"]:
            # A date's picture may quote or escape what stands between its parts.
            groups[-1].append(re.sub(r"[\\']", "", word).replace("am/pm", "AM/PM"))
        else:
            groups[-1].append(word)
    switches = sorted(groups[1:], key=lambda group: group[0])
    if groups[0][:1] in (["TOC"], ["INDEX"]):
        switches = [each for each in switches if each not in (["\\h"], ["\\z"], ["\\e", ""])]
    return [word for group in (groups[0], *switches) for word in group]


def names_used(roots: Iterable[Element]) -> set[str]:
    """The words of all instructions and anchors, among which are the bookmarks that are referred to."""
    pieces = []
    anchors = set()
    for root in roots:
        for each in root.iter("{*}instrText", "{*}delInstrText", "{*}fldChar", "{*}fldSimple", "{*}hyperlink"):
            is_code = local(each).endswith("Text")
            pieces.append(each.text or "" if is_code else f" {attribute(each, 'instr')} ")
            anchors.add(attribute(each, "anchor").lower())
    return (anchors | set(NAME.findall("".join(pieces).lower()))) - {TOP}


def _form_field(sort: str, data: Element | None) -> Node:
    choices = [attribute(each, "val") for each in children(data, "ddList/listEntry")]
    answer = ""
    if sort == "checkbox":
        state = child(data, "checkBox", "checked")
        answer = "checked" if is_set(child(data, "checkBox", "default") if state is None else state) else "unchecked"
    elif choices:
        chosen = integer(value_of(data, "ddList", "result") or value_of(data, "ddList", "default"))
        answer = choices[chosen] if chosen < len(choices) else ""
    settings = {"name": _MADE_UP.sub("", value_of(data, "name")), "help": value_of(data, "helpText")}
    return _control(sort, settings | {"status": value_of(data, "statusText")}, choices, answer)


def content_control(properties: Element | None) -> Iterator[Node]:
    """Nothing for a control that only wraps a building block, such as a page number."""
    present = {local(each): each for each in children(properties)}
    if present.keys() & {"docPartObj", "docPartList", "citation", "bibliography"}:
        return
    sort = next((word for name, word in _CONTROLS.items() if name in present), "text")
    items = children(properties, "*/listItem")
    pairs = ((attribute(each, "displayText"), attribute(each, "value")) for each in items)
    choices = [f"{shown} ({value})" if shown and value not in ("", shown) else shown or value for shown, value in pairs]
    answer = ""
    if sort == "checkbox":
        answer = "checked" if is_set(child(properties, "checkbox", "checked")) else "unchecked"
    settings = {
        "name": value_of(properties, "alias"),
        "tag": value_of(properties, "tag"),
        "binding": attribute(child(properties, "dataBinding"), "xpath"),
    }
    yield _control(sort, settings, choices, answer)


def _control(sort: str, settings: dict[str, str], choices: list[str], answer: str) -> Node:
    fields = [
        Value(kinds.CONTROL_NAME if name == "name" else kinds.CONTROL_SETTING, value, name=name)
        for name, value in ({"type": sort} | settings).items()
        if value
    ]
    fields += [Value(kinds.CHOICE, choice) for choice in choices]
    if answer:
        fields.append(Value(kinds.ANSWER, answer))
    return Group(kinds.CONTROL, fields, title=f"control {settings['name'] or settings.get('tag', '')}".strip())
