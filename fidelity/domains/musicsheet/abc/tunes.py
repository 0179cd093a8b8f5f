"""One tune: its fields, and the voice that each line of music belongs to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.abc import fields
from fidelity.domains.musicsheet.abc.lines import COMMENT, END_COMMENT, PLAIN, lines_of
from fidelity.domains.musicsheet.abc.lyrics import lay_lyrics
from fidelity.domains.musicsheet.abc.music import READERS, Voice
from fidelity.domains.musicsheet.abc.settings import Settings
from fidelity.domains.musicsheet.abc.tokens import TOKEN
from fidelity.domains.musicsheet.building import build_tune
from fidelity.domains.musicsheet.model import NODE_BYTES, Sign
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Extent, Group, Node, Source, Text, Value

_LAYOUT = compiled(
    r"abc-(?:charset|version|creator|edited-by)|[a-z-]*(?:font(?:-[0-9])?|margin|space|sep|width|height)|"
    r"(?:page)?scale|landscape|indent|newpage|vskip|linebreak|continueall|barsperstaff|barnumbers|measurenb|"
    r"stretch(?:last|staff)|maxshrink|notespacingfactor|titleleft|titlecaps|encoding|decoration"
)
_VERSION = compiled(r"%abc(?:-[0-9.]+)?\s*")
_SYMBOL = compiled(r"([~H-Wh-w]) *= *[!+]([^!+\s]+)[!+]")
_SMALL_NUMBER = compiled(r"[-+]?[0-9]{1,2}")


class Tune:
    def __init__(self, source: Source, settings: Settings, signs: list[Sign]) -> None:
        self.header: list[Node] = []
        #: What the header sets, for every voice.
        self.settings = settings
        self.signs = list(signs)
        self._source = source
        self._text = source.text
        self._voices: dict[str, Voice] = {}
        self._voice: Voice | None = None
        self._in_body = False
        self._declared: list[tuple[str, Extent]] = []
        self._tempos: list[tuple[str, Extent]] = []
        self._typesetting = False
        self._has_verses = False
        self._stanza_break: Extent | None = None

    def read(self, start: int, end: int) -> Group:
        for letter, spans in self._lines(start, end):
            if letter:
                self._field(letter, spans, (spans[0][0] - 2, spans[-1][1]))
                continue
            if not self._in_body:
                self._source.problem(SYNTAX, "the music begins before the K: field", at=spans[0])
                self._begin_body()
            self._music(*spans[0])
        if not self._in_body:
            self._source.problem(SYNTAX, "the tune has no K: field", at=(start, end))
            self._begin_body()
        if not self._voices:
            self._current()
        return build_tune(self._source, self.header, [voice.finish() for voice in self._voices.values()], start, end)

    def read_text(self, start: int, end: int, *, file_header: bool) -> None:
        """Read a block that is no tune. Its lines of free text are one paragraph."""
        free: list[Extent] = []
        for letter, spans in self._lines(start, end):
            at = (spans[0][0] - 2 * len(letter), spans[-1][1])
            if file_header and letter and letter not in "QVws":
                self._field(letter, spans, at)
            else:
                free.append(at)
        if free:
            self._add_text(" ".join(self._text[slice(*at)] for at in free), (free[0][0], free[-1][1]))

    def _lines(self, start: int, end: int) -> Iterator[tuple[str, list[Extent]]]:
        """The fields and the plain lines. Comments, directives and typeset text are dealt with on the way."""
        for sort, spans in lines_of(self._text, start, end, lambda: self._in_body):
            if sort in (COMMENT, END_COMMENT):
                self._comment(spans[0], alone=sort == COMMENT)
            elif sort == PLAIN and self._typesetting:
                self._add_text(self._text[slice(*spans[0])], spans[0])
            else:
                yield sort, spans

    def _add_text(self, words: str, at: Extent) -> None:
        if words.strip():
            self.header.append(Text(kinds.WORDS, fields.unescaped(words), *at))

    def _comment(self, at: Extent, *, alone: bool) -> None:
        text = self._text[slice(*at)]
        is_directive = alone and text.startswith("%%")
        if is_directive and self._typesetting and not text.startswith("%%endtext"):
            self._add_text(text[2:], at)
        elif is_directive and text[2:3].isalpha():
            self._directive(text[2:], at)
        elif text.strip("% \t") and not _VERSION.fullmatch(text):
            self.header.append(Text(kinds.COMMENT, text.lstrip("%"), *at))

    def _directive(self, text: str, at: Extent) -> None:
        name, _, value = " ".join(text.split()).partition(" ")
        if name in ("begintext", "endtext"):
            self._typesetting = name == "begintext"
        elif name == "propagate-accidentals" and value in ("not", "octave", "pitch"):
            self.settings.propagation = value
            if self._voice:
                self._voice.settings.propagation = value
        elif name in ("text", "center"):
            self._add_text(value, at)
        elif name == "abc-copyright":
            self.header.append(Text(kinds.FIELD, fields.unescaped(value), *at, "rights"))
        elif name and not _LAYOUT.fullmatch(name):
            node = Value(kinds.DIRECTIVE, f"{name} {value}".strip(), *at, title=f"%%{name}")
            if self._voice:
                self._voice.part.details.append(node)
            else:
                self.header.append(node)

    def _music(self, start: int, end: int) -> None:
        voice = self._voice
        for token in TOKEN.finditer(self._text, start, end):
            if reader := READERS.get(token.lastgroup):
                voice = voice or self._current()
                reader(voice, token)
            elif token.lastgroup == "field":
                first, last = token.span("field")
                self._field(self._text[first + 1], [(first + 3, last - 1)], (first, last))
                voice = self._voice
        if voice:
            voice.end_line()

    def _field(self, letter: str, spans: list[Extent], at: Extent) -> None:
        value = " ".join(self._text[start:end].strip() for start, end in spans)
        if letter in "KMLU":
            self._setting(letter, value, at)
        elif letter == "V" and self._in_body:
            self._switch_voice(value, at)
        elif letter == "V":
            self._declared.append((value, at))
        elif letter == "Q":
            self._tempo(value, at)
        elif letter == "I":
            self._directive(value, at)
        elif letter == "w" and self._voice:
            self._voice.verses += 1
            self._source.unpack(len(self._voice.sung))
            if surplus := lay_lyrics(self._text, spans, self._voice.verses, self._voice.sung):
                self._voice.part.details.append(surplus)
        elif letter == "W":
            self._verse(fields.unescaped(value), at)
        elif value and (letter != "X" or not value.isdigit()):
            self._words(letter, fields.unescaped(value), at)

    def _verse(self, words: str, at: Extent) -> None:
        """An empty line counts only between two others, where it parts their stanzas."""
        if words:
            if self._stanza_break:
                self.header.append(Value(kinds.VERSE, "¶", *self._stanza_break))
            self.header.append(Text(kinds.VERSE, words, *at))
            self._has_verses, self._stanza_break = True, None
        elif self._has_verses:
            self._stanza_break = at

    def _words(self, letter: str, value: str, at: Extent) -> None:
        if letter == "r":
            self.header.append(Text(kinds.COMMENT, value, *at))
        elif letter == "P" and self._in_body:
            self._current().marks.append(Value(kinds.SECTION, value, *at))
        elif letter == "T" and self._voice:
            self._voice.marks.append(Text(kinds.WORDS, value, *at))
        elif letter == "s" and self._voice:
            self._voice.add_alone(Text(kinds.OTHER, value, *at, "symbol line"))
        else:
            self.header.append(Text(kinds.FIELD, value, *at, fields.NAMES.get(letter, f"{letter}:")))

    def _setting(self, letter: str, value: str, at: Extent) -> None:
        # Before the first voice, a field of the body is still everybody's.
        settings = self._voice.settings if self._voice else self.settings
        if letter == "K":
            key, rest = fields.read_key(value)
            if key:
                settings.key, settings.key_at = key, at
                self._sign(Sign(Value(kinds.KEY, key.name, *at)))
            self._properties(rest, settings, at)
            if not self._in_body:
                self._begin_body()
        elif letter == "M" and (metre := fields.read_metre(value)):
            settings.metre, settings.metre_at = metre, at
            node = Value(kinds.METRE, metre.name, *at)
            self._sign(Sign(node, bar_length=float(metre.length), beat=metre.beat, symbol=metre.symbol))
        elif letter == "L" and (unit := fields.read_unit(value)):
            settings.unit, settings.unit_at = unit, at
        elif letter == "U" and (symbol := _SYMBOL.fullmatch(value)):
            settings.symbols = settings.symbols | {symbol[1]: symbol[2]}
        else:
            self.header.append(self._source.raw(*at, f"the {letter}: field cannot be read"))
        if self._voice:
            self._voice.settings_changed()

    def _sign(self, sign: Sign) -> None:
        if self._voice:
            self._voice.add_sign(sign)
        else:
            self.signs.append(sign)

    def _properties(self, text: str, settings: Settings, at: Extent) -> None:
        details = self._voice.part.details if self._voice else self.header
        for name, value in fields.properties(text):
            if name in ("clef", "cl") or value is None:
                if clef := fields.read_clef(value or name):
                    if clef[1] != settings.clef_octaves:
                        settings.clef_octaves, settings.octaves_at = clef[1], at
                    self._sign(Sign(Value(kinds.CLEF, clef[0], *at)))
                else:
                    details.append(Value(kinds.OTHER, value or name, *at, title="property"))
            elif name == "octave" and _SMALL_NUMBER.fullmatch(value):
                settings.octaves, settings.octaves_at = int(value), at
            elif name in ("transpose", "t") and _SMALL_NUMBER.fullmatch(value):
                self._sign(Sign(Value(kinds.TRANSPOSITION, f"{int(value):+} semitones", *at)))
            elif name in ("name", "nm") and self._voice:
                words = fields.unescaped(value.replace("\\n", " "))
                node = Text(kinds.PART_NAME, words, *at)
                # The name is often given again wherever the voice resumes.
                if words.strip() and not (details and details[0].digest == node.digest):
                    self._voice.part.title = words
                    details.insert(0, node)
            elif name in ("subname", "sname", "snm"):
                details.append(Text(kinds.ENGRAVING, fields.unescaped(value), *at, "short name"))
            elif name not in ("stem", "stems"):
                details.append(Value(kinds.ENGRAVING, value, *at, name))

    def _begin_body(self) -> None:
        self._in_body = True
        settings = self.settings
        if settings.unit is None:
            settings.unit, settings.unit_at = settings.unit_length(), settings.metre_at
        for value, at in self._declared:
            self._switch_voice(value, at)
        self._voice = next(iter(self._voices.values()), None)

    def _current(self) -> Voice:
        return self._voice or self._open("1")

    def _open(self, label: str) -> Voice:
        if label not in self._voices:
            self._source.unpack((len(self.signs) + 4) * NODE_BYTES if self._voices else 0)
            self._voice = self._voices[label] = Voice(self._source, replace(self.settings))
            for sign in self.signs:
                self._voice.add_sign(sign)
            tempos, self._tempos = self._tempos, []
            for tempo in tempos:
                self._tempo(*tempo)
        self._voice = self._voices[label]
        return self._voice

    def _switch_voice(self, value: str, at: Extent) -> None:
        if self._voice:
            self._voice.end_line()
        label, _, rest = value.replace("\t", " ").partition(" ")
        new = label not in self._voices
        voice = self._open(label)
        if new and label and not label.isdigit():
            voice.part.title = label
            voice.part.details.append(Value(kinds.ENGRAVING, label, *at, "label"))
        if rest:
            self._properties(rest, voice.settings, at)
            voice.settings_changed()

    def _tempo(self, value: str, at: Extent) -> None:
        if self._voice is None:
            self._tempos.append((value, at))
            return
        pieces = value.split('"')
        marks = self._voice.marks
        marks += [Text(kinds.WORDS, fields.unescaped(words), *at) for words in pieces[1::2] if words.strip()]
        if rate := " ".join(" ".join(pieces[::2]).split()):
            marks.append(Value(kinds.TEMPO, fields.read_tempo(rate, self._voice.settings.unit_length()) or rate, *at))
