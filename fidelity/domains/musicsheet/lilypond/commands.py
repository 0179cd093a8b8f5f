"""The arguments of each command. One that is not known is kept with whatever follows it but music."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.lilypond import names
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Marks, Music
from fidelity.domains.musicsheet.lilypond.markup import MARKUP_COMMANDS
from fidelity.domains.musicsheet.lilypond.parser import Parser
from fidelity.domains.musicsheet.lilypond.scanner import NAME, Token
from fidelity.tree import Node, Value

_RATIO = re.compile(r"\s*+([1-9][0-9]{0,3})\s*+/\s*+([1-9][0-9]{0,3})(?![0-9])")
_COUNT = re.compile(r"\s*+#?([0-9]{1,9})(?![0-9])")
_RATE = re.compile(r"\s*+=\s*+#?([0-9]++(?: *- *[0-9]++)?)")
_CLEF_OCTAVE = re.compile(r"[_^][0-9]+")
_PROPERTY = re.compile(rf"\s*+({NAME}(?:\s*+\.\s*+{NAME})*+)(?: ++[a-z][\w.-]*+(?= *+=))?")
# How the braces after an unknown command begin, if they hold settings or markup, and if they hold lyrics.
_NO_MUSIC = re.compile(
    rf"\{{\s*+(?:{NAME}\s*+=(?![',])|\\context\s*+\{{|(?:\{{\s*+)?\\(?:bold|italic|line|column|center-column|concat)\b)"
)
_SUNG = re.compile(r"\{[^{}%]{0,300}?[^\W\d]{2} -- ")
_SIGNED = re.compile(r"\s*+-?[0-9.]*[0-9](?:/[0-9]+)?")
_MODES = {"lyricmode": "lyrics", "chordmode": "chords", "drummode": "drums", "notemode": "notes"}
_SHORT_CONTEXTS = {"lyrics": ("Lyrics", "lyrics"), "chords": ("ChordNames", "chords"), "drums": ("DrumStaff", "drums")}
_PART_NAMES = ("instrumentName", "instrument")
_PART_NAME = re.compile(r"(?:(?:Piano|Grand|Tab|Drum|Rhythmic)?Staff\s*\.\s*)?instrument(?:Name)?")
#: They bear on the lyrics or on the bars, besides being kept.
_SWITCHES = frozenset(("autoBeamOff", "autoBeamOn", "melisma", "melismaEnd", "cadenzaOn", "cadenzaOff"))
_WATCHED = frozenset(("autoBeaming", "ignoreMelismata", "measureLength", "measurePosition", "timing"))


class CommandParser(Parser):
    def command(self, token: Token) -> Music:
        command = Command(token.text[1:], (token.start, token.end))
        music = _READERS.get(command.name, CommandParser._unknown)(self, command)
        if music is None:
            return self.junk(token)
        if command.at[1] == token.end and not command.music:
            command.at = token.start, self.scanner.at
        return music

    def set_language(self, name: str) -> bool:
        if language := names.language_of(name):
            self.names = names.note_names(language)
        return language is not None

    def _kept(self, command: Command) -> Node:
        return self.scanner.generic(command.at[0], self.scanner.at)

    def _here(self, command: Command) -> tuple[int, int]:
        command.at = command.at[0], self.scanner.at
        return command.at

    def _unknown(self, command: Command) -> Music:
        scanner = self.scanner
        if command.name in _SWITCHES:
            command.nodes = [self._kept(command)]
            return command
        while True:
            token = scanner.peek()
            is_name = token.kind == "word" and token.text not in self.names and len(token.text) > 1
            if token.kind == "scheme" or (self.mode != "lyrics" and token.kind in ("string", "number")):
                scanner.take()
                while token.kind == "number" and scanner.accept(".", "*", ","):
                    pass
            elif is_name and self.mode == "notes" and "\n" not in scanner.text[scanner.at : token.start]:
                scanner.match(_PROPERTY)
                if scanner.accept("="):
                    self._value()
            else:
                if _NO_MUSIC.match(scanner.text, token.start):
                    scanner.skip_block()
                elif _SUNG.match(scanner.text, token.start):
                    return Block([Marks([self._kept(command)]), self.music("lyrics")])
                return Marks([self._kept(command)])

    def _with_pitches(self, command: Command) -> Music:
        self.tone()
        if command.name in ("inversion", "modalTranspose", "modalInversion"):
            self.tone()
        return Marks([self.scanner.generic(*self._here(command), kinds.OTHER)])

    def _with_block(self, command: Command) -> Music:
        self.scanner.skip_block()
        kind = kinds.ENGRAVING if command.name == "with" else kinds.OTHER
        return Marks([self.scanner.generic(*self._here(command), kind)])

    def _markup(self, command: Command) -> Music:
        self.scanner.at = command.at[0]
        nodes = self.text(kinds.WORDS) or []
        if self.mode != "lyrics":
            return Marks(nodes)
        words = nodes.pop(0).shown if nodes[0].kind is kinds.WORDS else ""
        self.length()
        return Command("syllable", self._here(command), text=words, nodes=nodes)

    def _language(self, command: Command) -> Music:
        name = self.scanner.accept("string")
        if name and self.set_language(name.content.removesuffix(".ly")):
            return Block([])
        return Marks([self.scanner.generic(*self._here(command), kinds.OTHER)])

    def _version(self, command: Command) -> Music | None:
        return Block([]) if self.scanner.accept("string") else None

    def _mode(self, command: Command) -> Music:
        if command.name in _SHORT_CONTEXTS:
            command.text, mode = _SHORT_CONTEXTS[command.name]
            command.name, command.music = "new", [self.music(mode)]
        else:
            command.name, command.music = "absolute", [self.music(_MODES[command.name])]
        return command

    def _wrapper(self, command: Command) -> Music:
        command.music = [self.music()]
        return command

    def _simultaneous(self, command: Command) -> Music:
        if command.name == "simultaneous":
            music = self.music()
            return Block(music.items, simultaneous=True) if isinstance(music, Block) else music
        return Block([Marks([self._kept(command)]), Block([self.music(), self.music()], simultaneous=True)])

    def _after_grace(self, command: Command) -> Music:
        self.scanner.match(_RATIO)
        items = [Marks([self._kept(command)]), self.music()]
        while self.scanner.peek().kind in ("sign", "command") and (item := self.next_item()):
            items.append(item)
        return Block([*items, Command("grace", command.at, [self.music()])])

    def _pitched(self, command: Command) -> Music | None:
        wanted = 2 if command.name == "transpose" else 1
        command.tones = [tone for _ in range(wanted) if (tone := self.tone())]
        self._here(command)
        if len(command.tones) < wanted and command.name != "relative":
            return None
        return command if command.name in ("transposition", "octaveCheck") else self._wrapper(command)

    def _tuplet(self, command: Command) -> Music | None:
        if not (ratio := self.scanner.match(_RATIO)):
            return None
        time, notes = map(int, ratio.groups()[:: -1 if command.name == "tuplet" else 1])
        if command.name != "scaleDurations":
            command.nodes = [Value(kinds.TUPLET, f"{notes}:{time}", *self._here(command))]
        if command.name == "tuplet" and (span := self.length()):
            command.nodes.append(self.scanner.generic(*span.at))
        self._here(command)
        command.name, command.number = "tuplet", Fraction(time, notes)
        return self._wrapper(command)

    def _repeat(self, command: Command) -> Music | None:
        scanner = self.scanner
        sort, count = scanner.accept("word", "string"), scanner.match(_COUNT)
        if not sort or not count:
            return None
        command.text, command.number = sort.content, Fraction(int(count[1]))
        self._here(command)
        if command.text not in ("volta", "unfold"):
            command.nodes = [scanner.generic(*command.at, kinds.OTHER)]
        body = self.music()
        # The alternatives follow the body, or since version 2.24 may end it.
        last = body.items[-1] if isinstance(body, Block) and body.items else None
        if isinstance(body, Block) and isinstance(last, Command) and last.name == "alternative":
            endings = last.music[0]
            body.items.pop()
        else:
            endings = self.music() if scanner.accept("\\alternative") else Block([])
        command.music = [body]
        before: list[Music] = []
        for item in endings.items if isinstance(endings, Block) else [endings]:
            before.append(item)
            if not isinstance(item, Marks) and not (isinstance(item, Command) and not item.music):
                command.music.append(Block(before))
                before = []
        command.music[-1] = Block([command.music[-1], *before])
        return command

    def _context(self, command: Command) -> Music | None:
        scanner = self.scanner
        if not (sort := scanner.accept("word", "string")):
            return None
        label = scanner.accept("word", "string", "scheme") if scanner.accept("=") else None
        command.text, command.label = sort.content, label.content if label else ""
        self._here(command)
        if label or command.text not in ("Staff", "Voice", "Lyrics", "ChordNames"):
            command.nodes = [Value(kinds.ENGRAVING, f"{command.text} {command.label}".strip(), *command.at, "context")]
        self._modifications(command)
        return self._wrapper(command)

    def _modifications(self, command: Command) -> None:
        scanner = self.scanner
        while keyword := scanner.accept("\\with"):
            if not scanner.accept("open"):
                scanner.accept("command")
                command.nodes.append(scanner.generic(keyword.start, scanner.at))
                continue
            start = scanner.at
            while (token := scanner.peek()).kind not in ("close", "end") and token.text not in ("<<", "\\new"):
                if token.kind == "open":
                    scanner.skip_block()
                elif (
                    scanner.take().text in _PART_NAMES and scanner.accept("=") and (name := self.text(kinds.PART_NAME))
                ):
                    command.nodes += [*name, scanner.generic(start, token.start)]
                    start = scanner.at
            command.nodes.append(scanner.generic(start, scanner.at))
            command.nodes = [node for node in command.nodes if node.meaning]
            if not scanner.accept("close"):
                scanner.complain("the brace is not closed", keyword.start, keyword.end)

    def _lyrics(self, command: Command) -> Music | None:
        if command.name == "lyricsto":
            if not (label := self.scanner.accept("word", "string", "scheme")):
                return None
            command.label = label.content
        self._here(command)
        self._modifications(command)
        command.music = [self.music("lyrics")]
        return command

    def _key(self, command: Command) -> Music | None:
        tonic = self.tone()
        mode = self.scanner.accept("command") if tonic else None
        if not tonic or not mode:
            return None
        command.tones, command.text = [tonic], mode.text[1:]
        return command

    def _time(self, command: Command) -> Music | None:
        if grouping := self.scanner.accept("scheme"):
            command.nodes = [self.scanner.generic(grouping.start, grouping.end)]
        if not (ratio := self.scanner.match(_RATIO)):
            return None
        command.text, command.number = f"{ratio[1]}/{ratio[2]}", Fraction(4 * int(ratio[1]), int(ratio[2]))
        return command

    def _named(self, command: Command) -> Music | None:
        if not (name := self.scanner.accept("word", "string", "scheme")):
            return None
        octave = self.scanner.match(_CLEF_OCTAVE)
        command.text = name.content + (octave[0] if octave else "")
        return command

    def _timed(self, command: Command) -> Music | None:
        if not (length := self.length()):
            return None
        command.number, command.text = length.quarters, length.name or spelling.duration_name(length.quarters)
        return command

    def _tempo(self, command: Command) -> Music | None:
        nodes = self.text(kinds.WORDS) or []
        start = self.scanner.at
        beat = self.length()
        if beat and not beat.name and (rate := self.scanner.match(_RATE)):
            name = spelling.tempo_name(beat.quarters, rate[1].replace(" ", ""))
            nodes.append(Value(kinds.TEMPO, name, beat.at[0], rate.end()))
        elif beat:
            self.scanner.match(_RATE)
            nodes.append(self.source.raw(start, self.scanner.at, "the tempo cannot be read"))
        return Marks(nodes) if nodes else self._unknown(command)

    def _rehearsal_mark(self, command: Command) -> Music:
        if nodes := self.text(kinds.WORDS):
            first = nodes[0]
            is_text = first.kind is kinds.WORDS
            return Marks([Value(kinds.SECTION, first.shown, first.start, first.end) if is_text else first, *nodes[1:]])
        if self.scanner.peek().text not in self.names:
            self.scanner.accept("\\default", "scheme", "number", "word")
        return Marks([self.scanner.generic(*self._here(command), kinds.SECTION)])

    def _property(self, command: Command) -> Music:
        scanner = self.scanner
        path = scanner.match(_PROPERTY)
        name = path[1].rpartition(".")[2].strip() if path else ""
        if command.name == "tweak" and path:
            self._value()
        while scanner.accept("scheme"):
            pass
        if scanner.accept("="):
            if path and _PART_NAME.fullmatch(path[1]) and (nodes := self.text(kinds.PART_NAME)):
                return Command("part name", self._here(command), nodes=nodes)
            if path and path[1] == "stanza" and (nodes := self.text(kinds.WORDS, "stanza")):
                return Marks(nodes)
            self._value()
        kept = self._kept(command)
        if name in _WATCHED:
            return Command(name, self._here(command), text="on" if kept.shown.endswith("#t") else "", nodes=[kept])
        return Marks([kept])

    def _value(self) -> None:
        scanner = self.scanner
        if scanner.peek().text in MARKUP_COMMANDS:
            self.text(kinds.WORDS)
        elif not scanner.match(_SIGNED):
            scanner.accept("scheme", "string", "word", "command")


_READERS: dict[str, Callable[[CommandParser, Command], Music | None]] = {
    name: reader
    for commands, reader in (
        ("relative fixed transpose transposition octaveCheck", CommandParser._pitched),
        ("absolute grace acciaccatura appoggiatura slashedGrace alternative", CommandParser._wrapper),
        ("simultaneous partcombine partCombine", CommandParser._simultaneous),
        ("afterGrace", CommandParser._after_grace),
        ("tuplet times scaleDurations", CommandParser._tuplet),
        ("repeat", CommandParser._repeat),
        ("new context", CommandParser._context),
        ("lyricsto addlyrics", CommandParser._lyrics),
        (" ".join(_MODES | _SHORT_CONTEXTS), CommandParser._mode),
        ("key", CommandParser._key),
        ("time", CommandParser._time),
        ("clef bar", CommandParser._named),
        ("partial skip", CommandParser._timed),
        ("rest", lambda _, command: command),
        ("tempo", CommandParser._tempo),
        ("mark sectionLabel", CommandParser._rehearsal_mark),
        ("set unset override revert tweak change", CommandParser._property),
        ("markup markuplist markuplines", CommandParser._markup),
        ("language include", CommandParser._language),
        ("version", CommandParser._version),
        ("figures figuremode with", CommandParser._with_block),
        ("inversion modalTranspose modalInversion resetRelativeOctave", CommandParser._with_pitches),
    )
    for name in commands.split()
}
