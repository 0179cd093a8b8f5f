"""From tokens to music expressions: notes, syllables, marks and braces. `commands` reads the rest."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.lilypond import names
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Length, Marks, Music, Note, Tone, Variable
from fidelity.domains.musicsheet.lilypond.markup import read_text
from fidelity.domains.musicsheet.lilypond.scanner import FRESH_START, LYRICS, NAME, NOTES, Scanner, Token
from fidelity.domains.musicsheet.model import NODE_BYTES
from fidelity.syntax.patterns import compiled
from fidelity.tree import NOWHERE, Extent, Kind, Node, Source, Text, Value

_OCTAVE = compiled(r"((?: *+[',])*+)[!?]*+(?:=([',]*+))?")
_DURATION = compiled(
    r"[ \t]*+((?:[0-9]{1,9}+(?![0-9])|\\(?:breve|longa|maxima)\b)"
    r"(?: *+\.){0,9}+(?: *+\* *+[0-9]{1,6}+(?: *+/ *+[0-9]{1,6}+)?){0,4})"
)
# Most notes are no more than this, and are read in one step.
_PLAIN_NOTE = compiled(
    r"\s*+([a-z]++)([',]*+)([0-9]{1,3}+\.{0,3}+)?+"
    r"(?![\w!?]|[-_][^\W\d_]|[ \t]*+(?:[*',.=0-9]|\\(?:breve|longa|maxima)))"
)
_CHORD = compiled(rf"(?::([a-z0-9.^+-]*+))?(?:/\+?({NAME})[',]*+)?")
_TREMOLO = compiled(r"[0-9]*+")
_LONG = {"\\breve": Fraction(8), "\\longa": Fraction(16), "\\maxima": Fraction(32)}
_SIGNALS = frozenset(("|", "~", "(", ")", "[", "]", "\\\\", "\\(", "\\)", "--", "__", "_"))
#: These end the music that they are met in.
_DEFINITIONS = frozenset(("\\header", "\\layout", "\\midi", "\\paper", "\\score", "\\book", "\\bookpart"))


class Parser:
    """`mode` is `notes`, `lyrics`, `chords` or `drums`. `read_command` takes a command's arguments."""

    def __init__(self, source: Source, read_command: Callable[[Parser, Token], Music]) -> None:
        self.source = source
        self.scanner = Scanner(source)
        self.mode = "notes"
        self.names = names.note_names(names.DEFAULT_LANGUAGE)
        self.variables: dict[str, Variable] = {}
        #: Header fields and the like, which a markup may name too.
        self.defined: set[str] = set()
        self.uses: list[Variable] = []
        self.notes = self.syllables = 0
        self.last_block: Block | None = None
        self._length = Length(Fraction(1), "", (NOWHERE, NOWHERE))
        self._closers: list[str] = []
        self._depth = 0
        self._read_command = read_command
        self._quarters = cache(_quarters)

    def set_language(self, name: str) -> bool:
        if language := names.language_of(name):
            self.names = names.note_names(language)
        return language is not None

    def kept(self, command: Command, kind: Kind = kinds.ENGRAVING) -> Node:
        """The command with all that has been taken since, as one value."""
        return self.scanner.generic(command.at[0], self.scanner.at, kind)

    def extend(self, command: Command) -> Extent:
        """Make the command's place reach over what has been taken since."""
        command.at = command.at[0], self.scanner.at
        return command.at

    def next_item(self) -> Music | None:
        """The next expression. None, with nothing taken, where the music around it ends."""
        scanner = self.scanner
        if self.mode == "notes" and (plain := _PLAIN_NOTE.match(scanner.text, scanner.at)):
            name, marks, written = plain.groups()
            quarters = self._quarters(written) if written else self._length.quarters
            if quarters is not None and (pitch := self.names.get(name)):
                if written:
                    self._length = Length(quarters, "", plain.span(3))
                self.notes += 1
                scanner.at = plain.end()
                return Note(plain.start(1), scanner.at, [Tone(*pitch, _octaves(marks) if marks else 0)], self._length)
        token = scanner.take(LYRICS if self.mode == "lyrics" else NOTES)
        kind, text, start, _ = token
        if kind == "word":
            if scanner.text[start - 1] != "\n" or not FRESH_START.match(scanner.text, start):
                return self._word(token)
        elif text in _SIGNALS and (text != "_" or self.mode == "lyrics"):
            if text == "_":
                return self._syllable(token)
            return Command(text, (start, token.end))
        elif kind not in ("close", "end") and text != ">>" and text not in _DEFINITIONS:
            self._depth += 1
            self.source.check_depth(self._depth)
            item = self._compound(token)
            self._depth -= 1
            return item
        scanner.at = start
        return None

    def music(self, mode: str | None = None) -> Music:
        """The expression that a command applies to."""
        outer, self.mode = self.mode, mode or self.mode
        item = self.next_item()
        self.mode = outer
        if item is None:
            self.scanner.complain("music is missing", self.scanner.at - 1, self.scanner.at)
        if item is None or isinstance(item, Note):
            # If a brace was lost, the notes that follow belong here.
            item = self.last_block = Block([item] if item else [])
        return item

    def tone(self) -> Tone | None:
        """A pitch that is a command's argument."""
        if self.scanner.peek().text not in self.names:
            return None
        return self._tone(self.scanner.take())

    def length(self) -> Length | None:
        if not (match := self.scanner.match(_DURATION)):
            return None
        quarters = self._quarters(match[1])
        if quarters is None:
            self.scanner.complain(f"{match[1]} is not a duration", *match.span(1))
            return Length(self._length.quarters, match[1], match.span(1))
        return Length(quarters, "", match.span(1))

    def text(self, kind: Kind, name: str | None = None) -> list[Node] | None:
        """A string, a markup, or a variable that holds one."""
        token = self.scanner.peek()
        variable = self.variables.get(token.text[1:]) if token.kind == "command" else None
        value = variable.value if variable else None
        if not (variable and isinstance(value, Marks) and value.nodes and value.nodes[0].kind is kinds.WORDS):
            return read_text(self.scanner, self.defined, kind, name)
        self.scanner.take()
        variable.used = True
        return [value.nodes[0].changed(kind=kind, name=name), *value.nodes[1:]]

    def junk(self, token: Token) -> Marks:
        end = max(token.end, self.scanner.at)
        return Marks([self.source.raw(token.start, end, f"{token.text[:20]!r} is out of place")])

    def _compound(self, token: Token) -> Music:
        kind, text, start, end = token
        if kind == "open" or text == "<<":
            return self._block(token)
        if kind == "command":
            if variable := self.variables.get(text[1:]):
                self.uses.append(variable)
                return variable if variable.value else self._read_command(self, token)
            return self._mark(text[1:], start, end) if text[1:] in names.MARKS else self._read_command(self, token)
        if kind == "scheme":
            return Marks([self.scanner.generic(start, end)])
        if self.mode == "lyrics":
            return self._syllable(token) if kind == "string" else self.junk(token)
        if kind == "number":
            self.scanner.at = start
            if length := self.length():
                self._length = length
                return Note(start, self.scanner.at, [], length, "again")
            self.scanner.at = end
        return self._chord(token) if text == "<" else self._script(token)

    def _block(self, opening: Token) -> Block:
        block = Block([], opening.text == "<<")
        closer = ">>" if block.simultaneous else "}"
        self._closers.append(closer)
        while True:
            while item := self.next_item():
                block.items.append(item)
            token = self.scanner.peek()
            if token.text not in ("}", ">>") or token.text in self._closers[-3:]:
                break
            block.items.append(self.junk(self.scanner.take()))
        self._closers.pop()
        if not self.scanner.accept(closer):
            self.scanner.complain(f"{opening.text} is not closed", opening.start, opening.end)
        self.last_block = block
        return block

    def _word(self, token: Token) -> Music:
        _, text, start, _ = token
        if self.mode == "lyrics":
            return self._syllable(token)
        if text in ("r", "R") and self.mode == "chords":
            return self._note(start, [], "chord symbol")
        if text in ("r", "R", "s", "q") or self.mode == "drums":
            self.notes += self.mode == "drums"
            return self._note(start, [], text)
        self.notes += 1
        note = self._note(start, [self._tone(token)])
        if self.mode == "chords":
            self._chord_symbol(note)
        return note

    def _tone(self, token: Token) -> Tone:
        match = self.scanner.match(_OCTAVE)
        assert match
        marks, checked = match.groups()
        octaves = _octaves(marks) if marks else 0, None if checked is None else _octaves(checked)
        if pitch := self.names.get(token.text):
            return Tone(*pitch, *octaves)
        self.scanner.complain(f"{token.text[:20]!r} is not a note", token.start, token.end)
        self.source.unpack(NODE_BYTES)
        return Tone(*self.names[names.nearest_name(token.text, self.names)], *octaves, token.text + match[0])

    def _note(self, start: int, tones: list[Tone], sort: str = "") -> Note:
        self._length = self.length() or self._length
        return Note(start, self.scanner.at, tones, self._length, sort)

    def _chord_symbol(self, note: Note) -> None:
        match = self.scanner.match(_CHORD)
        assert match
        note.sort, note.quality, note.end = "chord symbol", names.chord_quality(match[1] or ""), match.end()
        if match[2] in self.names:
            note.tones.append(Tone(*self.names[match[2]], 0))
        elif match[2]:
            note.quality += f"/{match[2]}"

    def _chord(self, opening: Token) -> Music:
        scanner = self.scanner
        tones: list[Tone] = []
        drums: list[str] = []
        inner: list[tuple[int, Music]] = []
        while (token := scanner.take()).text != ">":
            if token.kind == "word" and self.mode == "drums":
                drums.append(token.text)
            elif token.kind == "word":
                tones.append(self._tone(token))
            else:
                scanner.at = token.start
                ends = token.kind in ("number", "open") or token.text in ("<", "<<", "|")
                if ends or not (item := self.next_item()):
                    scanner.complain("the chord is not closed", opening.start, opening.end)
                    break
                inner.append((len(tones) - 1, item))
        self.notes += len(tones)
        if tones or drums:
            note = self._note(opening.start, tones, " ".join(sorted(drums)))
        else:
            note = Note(opening.start, scanner.at, [], Length(Fraction(0), "", (NOWHERE, NOWHERE)), "s")
        note.inner = inner
        return note

    def _syllable(self, token: Token) -> Command:
        self.syllables += 1
        words = token.content if token.kind == "string" else token.text.replace("_", " ").replace("~", " ")
        syllable = Command("syllable", (token.start, token.end), text=words)
        if length := self.length():
            name = length.name or spelling.duration_name(length.quarters)
            syllable.nodes.append(Value(kinds.ENGRAVING, name, *length.at, "length of syllable"))
        return syllable

    def _mark(self, name: str, start: int, end: int) -> Marks:
        return Marks([Value(*names.MARKS[name], start, end)], after=True)

    def _script(self, token: Token) -> Music:
        """What follows a note. The side of the staff that `^` and `_` choose is layout."""
        scanner = self.scanner
        _, text, start, end = token
        if text == ":" and (beams := scanner.match(_TREMOLO)):
            return Marks([Value(kinds.ARTICULATION, f"tremolo {beams[0]}".strip(), start, scanner.at)], after=True)
        if text[0] == "\\" and text[1:].isdigit():
            return Marks([Value(kinds.OTHER, text[1:], start, end, "string")], after=True)
        if text[0] == "\\" and text[1:] in names.MARKS:
            return self._mark(text[1:], start, end)
        if text[0] == "\\" and len(text) > 1:
            return Marks([scanner.generic(start, end)])
        if text[0] not in "-^_":
            return self.junk(token)
        if len(text) == 2:
            return self._mark(names.SCRIPTS[text[1]], start, end)
        if script := scanner.accept(*names.SCRIPTS):
            return self._mark(names.SCRIPTS[script.text], start, script.end)
        if finger := scanner.accept("number"):
            return Marks([Value(kinds.FINGERING, finger.text, start, finger.end)], after=True)
        if (nodes := self.text(kinds.WORDS)) is not None:
            return Marks(nodes, after=True)
        if scanner.peek().text not in self.names and (word := scanner.accept("word")):
            return Marks([Text(kinds.WORDS, word.text, start, word.end)], after=True)
        if scanner.peek().kind == "word" or not (item := self.next_item()):
            return self.junk(token)
        return Marks(item.nodes, after=True) if isinstance(item, Marks) else item


def _octaves(marks: str) -> int:
    return marks.count("'") - marks.count(",")


def _quarters(written: str) -> Fraction | None:
    dotted, *factors = written.replace(" ", "").split("*")
    base = dotted.rstrip(".")
    if (base not in _LONG and int(base).bit_count() != 1) or any(re.search("/0+$", each) for each in factors):
        return None
    quarters = spelling.dotted(_LONG.get(base) or Fraction(4, int(base)), len(dotted) - len(base))
    for factor in factors:
        quarters *= Fraction(factor)
    return quarters
