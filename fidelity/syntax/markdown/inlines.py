"""The words of a block, and the marks over them, by mistune's inline parser."""

from __future__ import annotations

import re
from collections.abc import Sequence
from re import Match

from mistune import InlineParser, InlineState, escape_url, unikey
from mistune.plugins.formatting import parse_strikethrough

from fidelity.syntax.markdown import kinds
from fidelity.syntax.markdown.html import decode_entities, has_target, spell_tag
from fidelity.syntax.markdown.labels import Borrowed, Labels
from fidelity.syntax.markdown.patterns import FOOTNOTE_LABEL, TAG, Token
from fidelity.syntax.markdown.simple import simple_tokens
from fidelity.syntax.marked import Line
from fidelity.tree import Inherited, Kind, Mark, Node, Reference, Text, Value
from fidelity.tree.words import folded

_MARKUP = re.compile(r"[\\`*_\[<$&~]|  \n|://|www\.")
_FOOTNOTE_MARK = FOOTNOTE_LABEL + r"(?!\()"
_TAG = re.compile(TAG)
_FULL_REFERENCE = re.compile(r"(?<![\w\]])\[([^\[\]]++)\]\[([^\[\]]*+)\]")
_BARE_ADDRESS = re.compile(r"(?:(?<![A-Za-z])https?://|(?<![^\s(])www\.)[^\s<\u3000-\u303f\uff00-\uff20]++")
_EMAIL = re.compile(r"[\w.+-]++@[\w-]++(?:\.[\w-]++)++")
_LINE_BREAK = re.compile(r"(?i)<br\s*+/?>")
_PARTS_WORDS = re.compile(r"(?i)</?(?:p|div|ul|ol|li|t[dhr]|hr)\b")

# Pandoc's rule, under which "$5 and $6" is no formula. Code and links bind more tightly.
_FORMULA = r"(?:[^$`\\\]]++|\\[\s\S]|\](?!\())++"
_MATHS = rf"\$\$(?:[^$`\\]++|\\[\s\S]|\$(?!\$))++\$\$|\$`[^`]++`\$|\$(?!\s){_FORMULA}(?<!\s)\$(?![0-9])"
# The end of its line is all that keeps the rest of a formula out of it.
_TEX_COMMENT = re.compile(r"(?m)^(?:[^%\\\n]++|\\.)*+%.*+\n")

# mistune holds some hundred bytes for each piece of markup in a block.
_MOST_MARKUP = 50_000

_STYLES = {"emphasis": kinds.ITALIC, "strong": kinds.BOLD, "strikethrough": kinds.STRUCK}


class _Parser(InlineParser):
    def __init__(self) -> None:
        super().__init__()
        # The "!" of "Done![^1]" opens no image.
        self.specification["link"] = rf"!(?!{_FOOTNOTE_MARK})\[|\["
        self.register("footnote", _FOOTNOTE_MARK, _parse_footnote_mark, before="link")
        self.register("inline_math", _MATHS, _parse_maths, before="codespan")
        self.register("strikethrough", r"~~(?=[^\s~])", parse_strikethrough, before="link")

    def parse_inline_html(self, m: Match[str], state: InlineState) -> int | None:
        if m[0][1] in "!?":
            return super().parse_inline_html(m, state)
        # mistune's pattern for a tag backtracks.
        if tag := _TAG.match(state.src, m.start()):
            state.append_token({"type": "inline_html", "raw": tag[0]})
            return tag.end()
        return None


def _parse_footnote_mark(_: InlineParser, match: Match[str], state: InlineState) -> int:
    state.append_token({"type": "footnote_mark", "raw": match[0]})
    return match.end()


def _parse_maths(_: InlineParser, match: Match[str], state: InlineState) -> int:
    fence = 2 if match[0][1] in "$`" else 1
    state.append_token({"type": "display" if match[0][1] == "$" else "maths", "raw": match[0][fence:-fence]})
    return match.end()


_PARSER = _Parser()


class Inlines:
    """One block's text without its markup."""

    def __init__(self, written: str, labels: Labels) -> None:
        self.text = written
        self.marks: list[Mark] = []
        #: The text is one displayed formula.
        self.is_formula = False
        self._labels = labels
        #: The code and message of each problem, and the text that it is about.
        self._undefined: list[tuple[str, str, str]] = []
        if _MARKUP.search(written):
            self._line = Line()
            tokens = simple_tokens(written) or _PARSER(written, {"ref_links": labels.links})
            self.is_formula = len(tokens) == 1 and tokens[0]["type"] == "display"
            self._read(tokens, in_link=False)
            self.text, self.marks = self._line.text, self._line.marks

    def note_problems(self, node: Node) -> None:
        source = self._labels.source
        position = node.start
        for code, message, written in self._undefined:
            found = source.text.find(written, position, min(node.end, position + 10_000))
            source.problem(code, message, node, (found, found + len(written)) if found >= 0 else None)
            position = max(position, found + 1)

    def _read(self, tokens: Sequence[Token], *, in_link: bool) -> None:
        words: list[str] = []  # an escape parts the text into tokens, even within an address
        for token in tokens:
            if token["type"] == "text":
                self._check_references(token["raw"])
                words.append(decode_entities(token["raw"]))
                continue
            if words:
                self._words("".join(words), in_link=in_link)
                words.clear()
            start = self._line.length
            match token["type"]:
                case "softbreak":
                    self._line.write(" ")
                case "linebreak":
                    self._line.put(kinds.BREAK)
                    self._line.write(" ")
                case "codespan":
                    self._line.write(token["raw"])
                    self._line.mark(start, Value(kinds.CODE, token["raw"]))
                case "maths" | "display" as sort:
                    formula = folded(_TEX_COMMENT.sub(r"\g<0>↵ ", token["raw"].rstrip()))
                    self._line.write(f" {formula} " if sort == "display" else formula)
                    self._line.mark(start, Value(kinds.MATHS, formula, meaning=f"{sort} {formula}"))
                case "link" | "image":
                    self._link(token)
                case "footnote_mark":
                    self._footnote_mark(token["raw"])
                case "inline_html":
                    self._html(token["raw"])
                case style:
                    self._read(token["children"], in_link=in_link)
                    self._line.mark(start, _STYLES[style])
        if words:
            self._words("".join(words), in_link=in_link)

    def _words(self, text: str, *, in_link: bool) -> None:
        if not in_link and ("://" in text or "www." in text):
            for found in _BARE_ADDRESS.finditer(text):
                address = _without_punctuation(found[0])
                target = escape_url(f"http://{address}" if address.startswith("www.") else address)
                start = self._line.length + found.start()
                self._line.marks.append(Mark(start, start + len(address), Value(kinds.LINK, address, meaning=target)))
        self._line.write(text)

    def _check_references(self, text: str) -> None:
        if "][" in text:
            for found in _FULL_REFERENCE.finditer(text):
                if unikey(label := found[2] or found[1]) not in self._labels.links:
                    message = f"the link [{folded(label)}] has no definition"
                    self._undefined.append(("undefined-link", message, found[0]))

    def _link(self, token: Token) -> None:
        start = self._line.length
        self._read(token["children"], in_link=True)
        url, title = token["attrs"]["url"], token["attrs"].get("title")
        definition = self._labels.links[token["ref"]] if "ref" in token else None
        if definition:
            definition["used"] = True
        if _is_plain_mail_link(token):
            return
        for value in link_values(kinds.LINK if token["type"] == "link" else kinds.IMAGE, url, title):
            if definition and definition["file"] != self._labels.source.index:
                value = Borrowed(value.kind, value.shown)
            elif definition:
                # With something written here, it weighs as the inline link does.
                value = Inherited(value, definition["extent"], written="[]")
            self._line.mark(start, value)

    def _footnote_mark(self, written: str) -> None:
        label = written[2:-1]
        target = self._labels.footnote(label)
        self._line.put(Reference(kinds.FOOTNOTE_MARK, written, target=target, title=f"mark {written}"))
        if unikey(label) not in self._labels.footnotes:
            self._undefined.append(("undefined-footnote", f"the footnote {written} has no text", written))

    def _html(self, html: str) -> None:
        if html.startswith("<!--"):
            self._line.put(Text(kinds.COMMENT, html[4:-3]))
        elif _LINE_BREAK.fullmatch(html):
            self._line.put(kinds.BREAK)
            self._line.write(" ")
        else:
            tag = spell_tag(html)
            self._line.put(Value(kinds.LINKING_TAG if has_target(tag) else kinds.TAG, tag))
            if _PARTS_WORDS.match(html):
                self._line.write(" ")


def link_values(kind: Kind, url: str, title: str | None) -> list[Value]:
    values = [Value(kind, url)]
    if title:
        values.append(Value(kinds.LINK_TITLE, folded(decode_entities(title))))
    return values


def _is_plain_mail_link(token: Token) -> bool:
    """Whether it says no more than the bare address, which GitHub links too."""
    scheme, _, address = token["attrs"]["url"].partition(":")
    if scheme != "mailto" or token["type"] != "link" or token["attrs"].get("title"):
        return False
    return token["children"] == [{"type": "text", "raw": address}] and _EMAIL.fullmatch(address) is not None


def _without_punctuation(address: str) -> str:
    """A bare address without what belongs to the sentence around it."""
    surplus = address.count(")") - address.count("(")
    end = len(address)
    while address[end - 1] in "?!.,:;*_~'\"" or (address[end - 1] == ")" and surplus > 0):
        end -= 1
        surplus -= address[end] == ")"
    return address[:end]


def is_too_dense(text: str) -> bool:
    return len(text) > _MOST_MARKUP and sum(map(text.count, "\\`*_[]<$~!")) > _MOST_MARKUP
