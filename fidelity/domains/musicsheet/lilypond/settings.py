"""Commands that are kept as they are written: properties, `\\with`, and whatever is not known."""

from __future__ import annotations

from fidelity.domains.musicsheet import kinds
from fidelity.domains.musicsheet.lilypond.expressions import Block, Command, Marks, Music
from fidelity.domains.musicsheet.lilypond.markup import MARKUP_COMMANDS
from fidelity.domains.musicsheet.lilypond.parser import Parser
from fidelity.domains.musicsheet.lilypond.scanner import NAME
from fidelity.syntax.patterns import compiled

_PROPERTY = compiled(rf"\s*+({NAME}(?:\s*+\.\s*+{NAME})*+)(?: ++[a-z][\w.-]*+(?= *+=))?")
# How the braces after an unknown command begin, if they hold settings or markup, and if they hold lyrics.
_NO_MUSIC = compiled(
    rf"\{{\s*+(?:{NAME}\s*+=(?![',])|\\context\s*+\{{|(?:\{{\s*+)?\\(?:bold|italic|line|column|center-column|concat)\b)"
)
_SUNG = compiled(r"\{[^{}%]{0,300}?[^\W\d]{2} -- ")
_SIGNED = compiled(r"\s*+-?[0-9.]*[0-9](?:/[0-9]+)?")
_PART_NAMES = ("instrumentName", "instrument")
_PART_NAME = compiled(r"(?:(?:Piano|Grand|Tab|Drum|Rhythmic)?Staff\s*\.\s*)?instrument(?:Name)?")
#: They bear on the lyrics or on the bars, besides being kept.
_SWITCHES = frozenset(("autoBeamOff", "autoBeamOn", "melisma", "melismaEnd", "cadenzaOn", "cadenzaOff"))
_WATCHED = frozenset(("autoBeaming", "ignoreMelismata", "measureLength", "measurePosition", "timing"))


def read_unknown(parser: Parser, command: Command) -> Music:
    """It is kept with whatever follows it but music."""
    scanner = parser.scanner
    if command.name in _SWITCHES:
        command.nodes = [parser.kept(command)]
        return command
    while True:
        token = scanner.peek()
        is_name = token.kind == "word" and token.text not in parser.names and len(token.text) > 1
        if token.kind == "scheme" or (parser.mode != "lyrics" and token.kind in ("string", "number")):
            scanner.take()
            while token.kind == "number" and scanner.accept(".", "*", ","):
                pass
        elif is_name and parser.mode == "notes" and "\n" not in scanner.text[scanner.at : token.start]:
            scanner.match(_PROPERTY)
            if scanner.accept("="):
                _value(parser)
        else:
            if _NO_MUSIC.match(scanner.text, token.start):
                scanner.skip_block()
            elif _SUNG.match(scanner.text, token.start):
                return Block([Marks([parser.kept(command)]), parser.music("lyrics")])
            return Marks([parser.kept(command)])


def read_with_pitches(parser: Parser, command: Command) -> Music:
    parser.tone()
    if command.name in ("inversion", "modalTranspose", "modalInversion"):
        parser.tone()
    return Marks([parser.kept(command, kinds.OTHER)])


def read_with_block(parser: Parser, command: Command) -> Music:
    parser.scanner.skip_block()
    kind = kinds.ENGRAVING if command.name == "with" else kinds.OTHER
    return Marks([parser.kept(command, kind)])


def read_modifications(parser: Parser, command: Command) -> None:
    scanner = parser.scanner
    while keyword := scanner.accept("\\with"):
        if not scanner.accept("open"):
            scanner.accept("command")
            command.nodes.append(scanner.generic(keyword.start, scanner.at))
            continue
        start = scanner.at
        while (token := scanner.peek()).kind not in ("close", "end") and token.text not in ("<<", "\\new"):
            if token.kind == "open":
                scanner.skip_block()
            elif scanner.take().text in _PART_NAMES and scanner.accept("=") and (name := parser.text(kinds.PART_NAME)):
                command.nodes += [*name, scanner.generic(start, token.start)]
                start = scanner.at
        command.nodes.append(scanner.generic(start, scanner.at))
        command.nodes = [node for node in command.nodes if node.meaning]
        if not scanner.accept("close"):
            scanner.complain("the brace is not closed", keyword.start, keyword.end)


def read_property(parser: Parser, command: Command) -> Music:
    scanner = parser.scanner
    path = scanner.match(_PROPERTY)
    name = path[1].rpartition(".")[2].strip() if path else ""
    if command.name == "tweak" and path:
        _value(parser)
    while scanner.accept("scheme"):
        pass
    if scanner.accept("="):
        if path and _PART_NAME.fullmatch(path[1]) and (nodes := parser.text(kinds.PART_NAME)):
            return Command("part name", parser.extend(command), nodes=nodes)
        if path and path[1] == "stanza" and (nodes := parser.text(kinds.WORDS, "stanza")):
            return Marks(nodes)
        _value(parser)
    kept = parser.kept(command)
    if name in _WATCHED:
        return Command(name, parser.extend(command), text="on" if kept.shown.endswith("#t") else "", nodes=[kept])
    return Marks([kept])


def _value(parser: Parser) -> None:
    scanner = parser.scanner
    if scanner.peek().text in MARKUP_COMMANDS:
        parser.text(kinds.WORDS)
    elif not scanner.match(_SIGNED):
        scanner.accept("scheme", "string", "word", "command")
