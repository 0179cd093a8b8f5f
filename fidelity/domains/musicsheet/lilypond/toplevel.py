"""A file as it is written: its scores, headers, settings and variables."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond import names
from fidelity.domains.musicsheet.lilypond.commands import read_command
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Marks, Music, Note, Variable
from fidelity.domains.musicsheet.lilypond.parser import Parser
from fidelity.domains.musicsheet.lilypond.scanner import NAME, Token
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Source, Value

MISSING_LANGUAGE = "missing-language"

_LANGUAGE = compiled(r'^[^%\n]*?\\(?:language|include)\s*+"(\w+)(?:\.ly)?"', re.MULTILINE)
_ASSIGNMENT = compiled(rf'({NAME}(?:\.[\w-]++)*+|"[^"\n]*+")\s*+=(?![\',])')
_MEASURE = compiled(r"\s*+-?[0-9.]++(?:\s*+\\(?:mm|cm|in|pt)\b)?")
_OUTPUTS = ("\\layout", "\\midi", "\\paper")
_FIELDS = {"copyright": "rights", "poet": "lyricist"}


@dataclass(slots=True)
class Score:
    start: int
    end: int = 0
    music: list[Music] = field(default_factory=list)
    header: list[Node] = field(default_factory=list)
    outputs: set[str] = field(default_factory=set)
    #: How many notes its own text has.
    notes: int = 0


class TopLevel:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._parser = Parser(source, read_command)
        self.scanner = self._parser.scanner
        self.header: list[Node] = []
        self.scores: list[Score] = []
        self.variables: list[Variable] = []

    def _guess_language(self) -> None:
        text = self._source.text
        if not any(names.language_of(match[1]) for match in _LANGUAGE.finditer(text)):
            language = names.likely_language(text)
            if language != names.DEFAULT_LANGUAGE:
                self._parser.set_language(language)
                message = f'the notes are in {language}, but \\language "{language}" is missing'
                self._source.problem(MISSING_LANGUAGE, message, at=(0, 1))

    def read(self) -> None:
        self._guess_language()
        scanner = self.scanner
        books: list[Token] = []
        while (token := scanner.peek()).kind != "end":
            if token.text in ("\\book", "\\bookpart"):
                self.header.append(Value(kinds.DIRECTIVE, scanner.take().text, token.start, token.end))
                if opening := scanner.accept("open"):
                    books.append(opening)
            elif token.kind == "close" and books:
                scanner.take()
                books.pop()
            elif token.text == "\\score":
                self._score()
            elif not self._definition(token, self.header) and not self._assignment(token):
                self._loose_music(token, in_book=bool(books))
        for token in books:
            scanner.complain("the book is not closed", token.start, token.end)

    def _definition(self, token: Token, header: list[Node]) -> bool:
        scanner = self.scanner
        if token.text == "\\header":
            scanner.take()
            self._fields(token, header)
        elif token.text in _OUTPUTS:
            scanner.take()
            scanner.skip_block()
            header.append(scanner.settings(token.start, scanner.at, token.text))
        else:
            return False
        return True

    def _fields(self, keyword: Token, header: list[Node]) -> None:
        scanner, parser = self.scanner, self._parser
        opened = scanner.accept("open")
        while (token := scanner.peek()).kind not in ("close", "end") and token.text not in ("\\score", *_OUTPUTS):
            scanner.at = token.start
            if not (assignment := scanner.match(_ASSIGNMENT)):
                scanner.take()
                known = token.kind in ("scheme", "command", "string")
                header += [scanner.generic(token.start, token.end)] if known else parser.junk(token).nodes
                continue
            name = assignment[1]
            nodes = parser.text(kinds.FIELD, _FIELDS.get(name, name))
            if nodes is None:
                value = scanner.peek()
                if value.kind == "open" or value.text in ("\\relative", "\\lyricmode", "\\transpose", "<<"):
                    scanner.at = token.start
                    break
                scanner.accept("scheme", "command", "number")
                scanner.skip_block()
                nodes = [scanner.generic(token.start, scanner.at)]
            header += [node.changed(start=token.start) if node.start >= token.start else node for node in nodes]
            parser.defined.add(name)
        if not scanner.accept("close") or not opened:
            scanner.complain("the header lacks a brace", keyword.start, keyword.end)

    def _assignment(self, token: Token) -> bool:
        scanner, parser = self.scanner, self._parser
        scanner.at = token.start
        if not (assignment := scanner.match(_ASSIGNMENT)):
            return False
        notes, syllables, parser.uses = parser.notes, parser.syllables, []
        value: Music | None = None
        if (nodes := parser.text(kinds.WORDS)) is not None:
            value = Marks(nodes)
        elif scanner.accept("\\header", "\\score", "\\book", "\\bookpart", *_OUTPUTS):
            scanner.skip_block()
        elif not scanner.accept("scheme") and not scanner.match(_MEASURE):
            items = [parser.music()]
            # A function that is not known may take the music after it.
            while self._goes_on(items[0]) and (item := parser.next_item()):
                items.append(item)
            value = items[0] if len(items) == 1 else Block(items)
        name, at = assignment[1].strip('"'), (token.start, scanner.at)
        variable = Variable(name, at, value, parser.notes - notes, parser.syllables - syllables, parser.uses)
        self.variables.append(variable)
        parser.variables[name] = variable
        parser.defined.add(name)
        return True

    def _goes_on(self, first: Music) -> bool:
        scanner = self.scanner
        token = scanner.peek()
        if token.text == "\\addlyrics":
            return True
        unfinished = isinstance(first, Marks) or (isinstance(first, Command) and not first.music)
        same_line = "\n" not in scanner.text[scanner.at : token.start]
        return unfinished and same_line and not _ASSIGNMENT.match(scanner.text, token.start)

    def _score(self) -> None:
        scanner, parser = self.scanner, self._parser
        keyword = scanner.take()
        score, notes_before = Score(keyword.start), parser.notes
        opened = scanner.accept("open")
        while True:
            token = scanner.peek()
            if self._definition(token, score.header):
                score.outputs |= {token.text} - {"\\header"}
            elif token.text == ">>":
                score.header += parser.junk(scanner.take()).nodes
            elif item := parser.next_item():
                score.music.append(item)
            else:
                break
        if not scanner.accept("close") or not opened:
            scanner.complain("the score lacks a brace", keyword.start, keyword.end)
        score.end, score.notes = scanner.at, parser.notes - notes_before
        self.scores.append(score)
        parser.last_block = None

    def _loose_music(self, first: Token, *, in_book: bool) -> None:
        """Music outside `\\score` is a score, unless it is the rest of a block that was closed too soon."""
        scanner, parser = self.scanner, self._parser
        block, notes = parser.last_block, parser.notes
        items: list[tuple[Music, int, int]] = []
        while not _ASSIGNMENT.match(scanner.text, start := scanner.peek().start) and (item := parser.next_item()):
            items.append((item, start, scanner.at))
        stray = None if in_book and items else scanner.accept("close", ">>")
        if stray or any(isinstance(item, Note) for item, _, _ in items):
            where = stray or first
            # A file that is made to be included may stand inside another's braces.
            if stray or block or not (self._source.name or "").endswith(".ily"):
                scanner.complain("a brace is missing, or closes too soon", where.start, where.end)
            if block:
                block.items += [item for item, _, _ in items]
                parser.last_block = block
                if self.variables:
                    self.variables[-1].notes += parser.notes - notes
            elif items:
                self.scores.append(Score(first.start, scanner.at, [item for item, _, _ in items]))
            return
        for item, start, end in items:
            if isinstance(item, Marks):
                self.header += item.nodes
            elif isinstance(item, Command) and item.name == "addlyrics" and self.scores:
                self.scores[-1].music.append(item)
                self.scores[-1].end = end
            elif isinstance(item, Variable) and isinstance(item.value, Marks):
                item.used = True
                self.header += item.value.nodes
            elif not isinstance(item, Block) or item.items:
                self.scores.append(Score(start, end, [item]))
