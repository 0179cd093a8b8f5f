"""The arguments of each command. A reader gives None if they are not there."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from fidelity.domains.musicsheet import kinds, spelling
from fidelity.domains.musicsheet.lilypond import settings
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Marks, Music
from fidelity.domains.musicsheet.lilypond.parser import Parser
from fidelity.domains.musicsheet.lilypond.scanner import Token
from fidelity.syntax.patterns import compiled
from fidelity.tree import Value

_RATIO = compiled(r"\s*+([1-9][0-9]{0,3})\s*+/\s*+([1-9][0-9]{0,3})(?![0-9])")
_COUNT = compiled(r"\s*+#?([0-9]{1,9})(?![0-9])")
_RATE = compiled(r"\s*+=\s*+#?([0-9]++(?: *- *[0-9]++)?)")
_CLEF_OCTAVE = compiled(r"[_^][0-9]+")
_MODES = {"lyricmode": "lyrics", "chordmode": "chords", "drummode": "drums", "notemode": "notes"}
_SHORT_CONTEXTS = {"lyrics": ("Lyrics", "lyrics"), "chords": ("ChordNames", "chords"), "drums": ("DrumStaff", "drums")}


def read_command(parser: Parser, token: Token) -> Music:
    command = Command(token.text[1:], (token.start, token.end))
    music = _READERS.get(command.name, settings.read_unknown)(parser, command)
    if music is None:
        return parser.junk(token)
    if command.at[1] == token.end and not command.music:
        command.at = token.start, parser.scanner.at
    return music


def _markup(parser: Parser, command: Command) -> Music:
    parser.scanner.at = command.at[0]
    nodes = parser.text(kinds.WORDS) or []
    if parser.mode != "lyrics":
        return Marks(nodes)
    words = nodes.pop(0).shown if nodes[0].kind is kinds.WORDS else ""
    parser.length()
    return Command("syllable", parser.extend(command), text=words, nodes=nodes)


def _language(parser: Parser, command: Command) -> Music:
    name = parser.scanner.accept("string")
    if name and parser.set_language(name.content.removesuffix(".ly")):
        return Block([])
    return Marks([parser.kept(command, kinds.OTHER)])


def _version(parser: Parser, command: Command) -> Music | None:
    return Block([]) if parser.scanner.accept("string") else None


def _mode(parser: Parser, command: Command) -> Music:
    if command.name in _SHORT_CONTEXTS:
        command.text, mode = _SHORT_CONTEXTS[command.name]
        command.name, command.music = "new", [parser.music(mode)]
    else:
        command.name, command.music = "absolute", [parser.music(_MODES[command.name])]
    return command


def _wrapper(parser: Parser, command: Command) -> Music:
    command.music = [parser.music()]
    return command


def _simultaneous(parser: Parser, command: Command) -> Music:
    if command.name == "simultaneous":
        music = parser.music()
        return Block(music.items, simultaneous=True) if isinstance(music, Block) else music
    return Block([Marks([parser.kept(command)]), Block([parser.music(), parser.music()], simultaneous=True)])


def _after_grace(parser: Parser, command: Command) -> Music:
    parser.scanner.match(_RATIO)
    items = [Marks([parser.kept(command)]), parser.music()]
    while parser.scanner.peek().kind in ("sign", "command") and (item := parser.next_item()):
        items.append(item)
    return Block([*items, Command("grace", command.at, [parser.music()])])


def _pitched(parser: Parser, command: Command) -> Music | None:
    wanted = 2 if command.name == "transpose" else 1
    command.tones = [tone for _ in range(wanted) if (tone := parser.tone())]
    parser.extend(command)
    if len(command.tones) < wanted and command.name != "relative":
        return None
    return command if command.name in ("transposition", "octaveCheck") else _wrapper(parser, command)


def _tuplet(parser: Parser, command: Command) -> Music | None:
    if not (ratio := parser.scanner.match(_RATIO)):
        return None
    above, below = map(int, ratio.groups())
    notes, time = (above, below) if command.name == "tuplet" else (below, above)
    if command.name != "scaleDurations":
        command.nodes = [Value(kinds.TUPLET, f"{notes}:{time}", *parser.extend(command))]
    if command.name == "tuplet" and (span := parser.length()):
        command.nodes.append(parser.scanner.generic(*span.at))
    parser.extend(command)
    command.name, command.number = "tuplet", Fraction(time, notes)
    return _wrapper(parser, command)


def _repeat(parser: Parser, command: Command) -> Music | None:
    scanner = parser.scanner
    sort, count = scanner.accept("word", "string"), scanner.match(_COUNT)
    if not sort or not count:
        return None
    command.text, command.number = sort.content, Fraction(int(count[1]))
    parser.extend(command)
    if command.text not in ("volta", "unfold"):
        command.nodes = [scanner.generic(*command.at, kinds.OTHER)]
    body = parser.music()
    # The alternatives follow the body, or since version 2.24 may end it.
    last = body.items[-1] if isinstance(body, Block) and body.items else None
    if isinstance(body, Block) and isinstance(last, Command) and last.name == "alternative":
        endings = last.music[0]
        body.items.pop()
    else:
        endings = parser.music() if scanner.accept("\\alternative") else Block([])
    command.music = [body]
    before: list[Music] = []
    for item in endings.items if isinstance(endings, Block) else [endings]:
        before.append(item)
        if not isinstance(item, Marks) and not (isinstance(item, Command) and not item.music):
            command.music.append(Block(before))
            before = []
    command.music[-1] = Block([command.music[-1], *before])
    return command


def _context(parser: Parser, command: Command) -> Music | None:
    scanner = parser.scanner
    if not (sort := scanner.accept("word", "string")):
        return None
    label = scanner.accept("word", "string", "scheme") if scanner.accept("=") else None
    command.text, command.label = sort.content, label.content if label else ""
    parser.extend(command)
    if label or command.text not in ("Staff", "Voice", "Lyrics", "ChordNames"):
        command.nodes = [Value(kinds.ENGRAVING, f"{command.text} {command.label}".strip(), *command.at, "context")]
    settings.read_modifications(parser, command)
    return _wrapper(parser, command)


def _lyrics(parser: Parser, command: Command) -> Music | None:
    if command.name == "lyricsto":
        if not (label := parser.scanner.accept("word", "string", "scheme")):
            return None
        command.label = label.content
    parser.extend(command)
    settings.read_modifications(parser, command)
    command.music = [parser.music("lyrics")]
    return command


def _key(parser: Parser, command: Command) -> Music | None:
    tonic = parser.tone()
    mode = parser.scanner.accept("command") if tonic else None
    if not tonic or not mode:
        return None
    command.tones, command.text = [tonic], mode.text[1:]
    return command


def _time(parser: Parser, command: Command) -> Music | None:
    if grouping := parser.scanner.accept("scheme"):
        command.nodes = [parser.scanner.generic(grouping.start, grouping.end)]
    if not (ratio := parser.scanner.match(_RATIO)):
        return None
    command.text = f"{ratio[1]}/{ratio[2]}"
    return command


def _named(parser: Parser, command: Command) -> Music | None:
    if not (name := parser.scanner.accept("word", "string", "scheme")):
        return None
    octave = parser.scanner.match(_CLEF_OCTAVE)
    command.text = name.content + (octave[0] if octave else "")
    return command


def _timed(parser: Parser, command: Command) -> Music | None:
    if not (length := parser.length()):
        return None
    command.number, command.text = length.quarters, length.name or spelling.duration_name(length.quarters)
    return command


def _tempo(parser: Parser, command: Command) -> Music | None:
    nodes = parser.text(kinds.WORDS) or []
    start = parser.scanner.at
    beat = parser.length()
    if beat and not beat.name and (rate := parser.scanner.match(_RATE)):
        name = spelling.tempo_name(beat.quarters, rate[1].replace(" ", ""))
        nodes.append(Value(kinds.TEMPO, name, beat.at[0], rate.end()))
    elif beat:
        parser.scanner.match(_RATE)
        nodes.append(parser.source.raw(start, parser.scanner.at, "the tempo cannot be read"))
    return Marks(nodes) if nodes else settings.read_unknown(parser, command)


def _rehearsal_mark(parser: Parser, command: Command) -> Music:
    if nodes := parser.text(kinds.WORDS):
        first = nodes[0]
        is_text = first.kind is kinds.WORDS
        return Marks([Value(kinds.SECTION, first.shown, first.start, first.end) if is_text else first, *nodes[1:]])
    if parser.scanner.peek().text not in parser.names:
        parser.scanner.accept("\\default", "scheme", "number", "word")
    return Marks([parser.kept(command, kinds.SECTION)])


_READERS: dict[str, Callable[[Parser, Command], Music | None]] = {
    name: reader
    for commands, reader in (
        ("relative fixed transpose transposition octaveCheck", _pitched),
        ("absolute grace acciaccatura appoggiatura slashedGrace alternative", _wrapper),
        ("simultaneous partcombine partCombine", _simultaneous),
        ("afterGrace", _after_grace),
        ("tuplet times scaleDurations", _tuplet),
        ("repeat", _repeat),
        ("new context", _context),
        ("lyricsto addlyrics", _lyrics),
        (" ".join(_MODES | _SHORT_CONTEXTS), _mode),
        ("key", _key),
        ("time", _time),
        ("clef bar", _named),
        ("partial skip", _timed),
        ("rest", lambda _, command: command),
        ("tempo", _tempo),
        ("mark sectionLabel", _rehearsal_mark),
        ("set unset override revert tweak change", settings.read_property),
        ("markup markuplist markuplines", _markup),
        ("language include", _language),
        ("version", _version),
        ("figures figuremode with", settings.read_with_block),
        ("inversion modalTranspose modalInversion resetRelativeOctave", settings.read_with_pitches),
    )
    for name in commands.split()
}
