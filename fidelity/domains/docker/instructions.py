"""One instruction, with its flags and arguments."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter

from fidelity.domains.docker import kinds
from fidelity.domains.docker.flags import read_flag
from fidelity.domains.docker.words import Syntax, json_strings
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.shell import GONE, OPERATOR, read_script
from fidelity.syntax.tokens import UnreadableError, skip
from fidelity.tree import SYNTAX, Group, Heading, Kind, Node, Source, Text, Value, Verbatim

_KEYWORD = compiled(r"([A-Za-z][A-Za-z\r]*+)(?:[ \t][ \t\r]*+|$)")
_FIELD = compiled(r"[^ \t\r][^ \t]*+")
_GAP = compiled(r"[ \t\r]*+")
_INNER_COMMENT = compiled(r"\n[ \t]*+(#.*+(?:\n[ \t]*+#.*+)*+)")
# Where a continuation was lost.
_BREAK = compiled(r"\n(?:[ \t]*+#.*+\n)*+")
_MARKER = compiled(r"\n[ \t]*+#++")
_USED = compiled(r"(?<!\\)\$\{?(\w++)")
_BARE = compiled(r'[^\s"]++')
_SINGLE = {"WORKDIR": kinds.PATH, "USER": kinds.SETTING, "STOPSIGNAL": kinds.SETTING}


def read_comment(source: Source, start: int, end: int) -> Text:
    """Comment lines in a row, as one text."""
    return Text(kinds.PARAGRAPH, _MARKER.sub("\n", "\n" + source.text[start:end]), start, end)


def as_set(keyword: str, members: Sequence[Node], start: int, end: int) -> Group:
    """Order counts if two labels have one key, since the last wins, or if a comment speaks of what is below it."""
    names = [member.name for member in members if member.name is not None]
    ordered = len(set(names)) < len(names) or any(member.kind is kinds.PARAGRAPH for member in members)
    return Group(kinds.INSTRUCTION if ordered else kinds.SET, members, start, end, keyword, key=keyword)


class Instruction:
    """Reads `source.text[start:end]`, or raises `UnreadableError`."""

    def __init__(self, source: Source, syntax: Syntax, start: int, end: int) -> None:
        self._source = source
        self._syntax = syntax
        self._start = start
        self._text = text = source.text[start:end]
        self._comments: list[Node] = []
        self._fault: str | None = None
        if "\n" in text:
            self._text = syntax.continuation.sub(lambda match: GONE * len(match[0]), text)
            if "#" in text:
                spans = (match.span(1) for match in _INNER_COMMENT.finditer(source.text, start, end))
                self._comments = [read_comment(source, *span) for span in spans]
            if text.endswith("\n"):
                self._fault = "the file ends after a continuation"
            self._text = _BREAK.sub(lambda match: " ".ljust(len(match[0]), GONE), self._text)
        self._text = self._text.rstrip(" \t\r")
        self._at = 0

    def read(self, documents: Sequence[Node], end: int) -> Group:
        """The instruction with its here-documents, the last of which ends at `end`."""
        keyword = self._keyword()
        if keyword == "ONBUILD":
            start = self._start + self._at
            if (trigger := self._keyword()) in ("ONBUILD", "FROM", "MAINTAINER"):
                raise UnreadableError(f"{trigger} cannot follow ONBUILD")
            inner = self._group(trigger, documents, start, end)
            node = Group(kinds.INSTRUCTION, [inner], self._start, end, keyword, key=keyword)
        else:
            node = self._group(keyword, documents, self._start, end)
        if self._fault:
            self._source.problem(SYNTAX, self._fault, node)
        return node

    def _keyword(self) -> str:
        match = _KEYWORD.match(self._text, self._at)
        if not match:
            raise UnreadableError("expected an instruction")
        self._at = match.end()
        return match[1].replace(GONE, "").upper()

    def _group(self, keyword: str, documents: Sequence[Node], start: int, end: int) -> Group:
        flags = self._flags() if self._text.startswith("--", self._at) else []
        arguments = self._arguments(keyword)
        children = [*flags, *arguments, *documents]
        if self._comments:
            children = _among(children, self._comments)
        if keyword == "FROM":
            title = f"stage {arguments[1].shown}" if len(arguments) > 1 else f"FROM {arguments[0].shown}"
            return Heading(kinds.STAGE, children, start, end, title=title, level=1)
        if keyword in ("EXPOSE", "VOLUME", "LABEL"):
            return as_set(keyword, children, start, end)
        title = keyword
        if keyword == "RUN" and arguments[0].title:
            title = f"RUN {arguments[0].title}"
        elif keyword in ("COPY", "ADD"):
            title = f"{keyword} {arguments[0].shown}"
        return Group(kinds.INSTRUCTION, children, start, end, keyword, key=title, title=title)

    def _arguments(self, keyword: str) -> list[Node]:
        rest = self._text[self._at :]
        if not rest:
            raise UnreadableError(f"expected an instruction with its arguments, found {keyword[:40]}")
        match keyword:
            case "RUN" | "CMD" | "ENTRYPOINT":
                return self._command()
            case "COPY" | "ADD":
                *sources, destination = self._paths(kinds.SOURCE)
                if not sources:
                    raise UnreadableError(f"{keyword} needs a source and a destination")
                return [*sources, destination.changed(kind=kinds.DESTINATION)]
            case "ENV" | "ARG" | "LABEL":
                return self._pairs(keyword)
            case "FROM":
                return self._image()
            case "EXPOSE":
                return [self._port(field) for field in _FIELD.finditer(self._text, self._at)]
            case "VOLUME":
                return self._paths(kinds.PATH)
            case "HEALTHCHECK":
                return self._health_check()
            case "SHELL":
                if json_strings(rest) is None:
                    raise UnreadableError("SHELL needs a JSON array of strings")
                return self._command()
            case "MAINTAINER":
                return [Text(kinds.MAINTAINER, rest.replace(GONE, ""), *self._rest())]
        if keyword not in _SINGLE:
            raise UnreadableError(f"{keyword[:40]} is not an instruction")
        return [self._value(_SINGLE[keyword], rest, *self._rest())]

    def _rest(self) -> tuple[int, int]:
        return self._start + self._at, self._start + len(self._text)

    def _span(self, word: Match) -> tuple[int, int]:
        return self._start + word.start(), self._start + word.start() + len(word[0].rstrip(GONE))

    def _value(self, kind: Kind, word: str, start: int, end: int) -> Value:
        word = word.replace(GONE, "")
        # Quotes round a delimiter keep its here-document from being expanded.
        return Value(kind, word, start, end, meaning=word if word.startswith("<<") else self._syntax.unquoted(word))

    def _flags(self) -> list[Node]:
        flags: list[Node] = []
        while self._text.startswith("--", self._at) and (word := self._syntax.word.match(self._text, self._at)):
            self._at = skip(_GAP, self._text, word.end())
            shown = word[0].replace(GONE, "")
            flags.append(read_flag(shown, self._syntax.unquoted(shown), *self._span(word)))
        return flags

    def _command(self) -> list[Node]:
        rest = self._text[self._at :]
        if (strings := json_strings(rest)) is not None:
            words = " ".join(each if _BARE.fullmatch(each) else json.dumps(each) for each in strings)
            title = strings[0] if strings else None
            return [Verbatim(kinds.EXEC_FORM, words, *self._rest(), shown=rest.replace(GONE, ""), title=title)]
        nodes, fault = read_script(rest, self._start + self._at)
        if not nodes:
            raise UnreadableError("expected a command")
        # Windows has other shells, in which a backslash does not escape a quote.
        if self._syntax.escape == "\\":
            self._fault = self._fault or fault
        return nodes

    def _health_check(self) -> list[Node]:
        start, end = self._rest()
        test = self._keyword()
        if test == "NONE" and self._at == len(self._text):
            return [Value(kinds.SETTING, test, start, end)]
        if test != "CMD":
            raise UnreadableError("HEALTHCHECK needs CMD and a command, or NONE")
        return self._command()

    def _image(self) -> list[Node]:
        image, *rest = _FIELD.finditer(self._text, self._at)
        nodes: list[Node] = [self._value(kinds.IMAGE, image[0], *self._span(image))]
        if rest:
            words = [word[0].replace(GONE, "") for word in rest]
            if len(words) != 2 or words[0].upper() != "AS":
                raise UnreadableError("only AS and a name may follow the image")
            nodes.append(Value(kinds.STAGE_NAME, words[1], *self._span(rest[1]), meaning=words[1].lower()))
        return nodes

    def _port(self, word: Match) -> Node:
        port = self._syntax.unquoted(word[0])
        meaning = (port if "$" in port else port.lower()).removesuffix("/tcp")
        return Value(kinds.PORT, word[0].replace(GONE, ""), *self._span(word), meaning=meaning)

    def _paths(self, kind: Kind) -> list[Node]:
        if strings := json_strings(self._text[self._at :]):
            return [self._value(kind, each, *self._rest()) for each in strings]
        return [self._value(kind, word[0], *self._span(word)) for word in _FIELD.finditer(self._text, self._at)]

    def _pairs(self, keyword: str) -> list[Node]:
        words = list(self._syntax.word.finditer(self._text, self._at))
        if keyword != "ARG" and "=" not in words[0][0]:
            if len(words) == 1:
                raise UnreadableError(f"{keyword} needs a name and a value")
            pairs = [(words[0][0], "=", self._text[words[1].start() :], self._rest())]
        else:
            pairs = [(*word.group().partition("="), self._span(word)) for word in words]
        nodes: list[Node] = []
        earlier: set[str] = set()
        for written, equals, value, (start, end) in pairs:
            key, value = self._syntax.unquoted(written), self._syntax.unquoted(value)
            if not key or not (equals or keyword == "ARG"):
                raise UnreadableError(f"{keyword} needs name=value, not {written[:40]!r}")
            name = title = key if keyword == "LABEL" else f"{keyword} {key}"
            # Within one instruction, a variable still has the value that it had before it.
            if keyword != "LABEL" and (stale := earlier.intersection(_USED.findall(value))):
                name += f", with the old value of {', '.join(sorted(stale))}"
            earlier.add(key)
            if equals:
                kind, shown = kinds.LABEL if keyword == "LABEL" else kinds.VARIABLE, self._source.text[start:end]
                nodes.append(Verbatim(kind, value, start, end, name, shown=shown, title=title))
            else:
                nodes.append(Value(kinds.VARIABLE, key, start, end, name, "", title))
        return nodes


def _among(nodes: list[Node], comments: list[Node]) -> list[Node]:
    """Both in the order of the file, but an operator stays with the command before it, on whichever line it is."""
    places = [before.start if node.kind is OPERATOR else node.start for before, node in pairwise([nodes[0], *nodes])]
    placed = zip([*places, *(comment.start for comment in comments)], nodes + comments, strict=True)
    return [node for _, node in sorted(placed, key=itemgetter(0))]
