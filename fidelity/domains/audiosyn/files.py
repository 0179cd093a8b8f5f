"""The sections of a CSD file, and orchestras and scores in files of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fidelity.domains.audiosyn.orchestra import LONG_STRING, ORCHESTRA, OrchestraReader
from fidelity.domains.audiosyn.score import SCORE, ScoreReader
from fidelity.syntax.expressions import BLOCK_COMMENT, STRING, comments_in
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.runs import read_run
from fidelity.syntax.stretches import blanked
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Text, Value, Verbatim

PIECE = Kind("piece")
OPTIONS = Kind("options", ordered=True)
OPTION = Kind("option")
SECTION = Kind("section", ordered=True)
LINE = Kind("line")
ASIDE = Kind("text", "remark")

_ORCHESTRA, _SCORE, _OPTIONS = "CsInstruments", "CsScore", "CsOptions"
_TAG = compiled(
    r"<(?P<wrapper>/?+)CsoundSynthesi[sz]er>|^[ \t]*+(?P<stray></Cs(?!oundSynthesi)\w++>)"
    r"|(?:^|(?<=>))[ \t]*+<(?!CsoundSynthesi)(?P<name>[A-Za-z]\w*+)(?P<attributes>[^<>\n]*+)(?<!/)>",
    re.MULTILINE,
)
# A section that is not closed ends where the next one starts.
_SECTION_END = compiled(r"<(?:/(\w++)>|Cs(?:Instruments|Score|Options)\b)")
_COMMENTS = {
    _ORCHESTRA: compiled(rf'(?:[^"{{;/]++|{STRING}|{LONG_STRING}|\{{|/(?![/*]))*+((?:;|//).*+|{BLOCK_COMMENT})?'),
    _SCORE: compiled(rf'(?:[^";/c]++|{STRING}|/(?![/*])|(?!^c\s)c)*+((?:;|//|c).*+|{BLOCK_COMMENT})?', re.MULTILINE),
    _OPTIONS: compiled(rf"{STRING}|((?:;|(?<!\S)#|(?<!\S)//).*+|(?<!\S){BLOCK_COMMENT})"),
}
_LINE = compiled(r"\S.*+")
_OPTION = compiled(rf'(?:{STRING}|[^\s"]++)++')
_INSTR = compiled(r"instr[ \t]++([^;/\n]*+)")
# Instruments may then come from text that we cannot see.
_UNSEEN = ("#include", "compilestr", "compileorc", "compilecsd")


class _Section(NamedTuple):
    """`name` is its tag with any attributes, or "" for text between sections."""

    name: str
    start: int
    end: int


def read_csd(source: Source) -> Group:
    return _read(source, list(_sections(source)))


def read_orc(source: Source) -> Group:
    return _read(source, [_Section(_ORCHESTRA, 0, len(source.text))])


def read_sco(source: Source) -> Group:
    return _read(source, [_Section(_SCORE, 0, len(source.text))])


def _sections(source: Source) -> Iterator[_Section]:
    text, position, wrappers = source.text, 0, []
    while tag := _TAG.search(text, position):
        yield _Section("", position, tag.start())
        position, name = tag.end(), tag["name"]
        if tag["stray"]:
            source.problem(SYNTAX, f"{tag['stray']} closes nothing", at=tag.span("stray"))
            continue
        if name is None:
            wrappers.append(tag["wrapper"])
            continue
        closer, end, after = _end_of(name, text, position)
        if closer != name:
            source.problem(SYNTAX, f"<{name}> is not closed", at=tag.span("name"))
            # The closing tag tells what a misspelt one was meant to be.
            name = closer if closer in _COMMENTS and name not in _COMMENTS else name
        elif name in _COMMENTS and _shares_a_line(text, tag, end):
            source.problem(SYNTAX, f"each tag of <{name}> needs a line of its own", at=tag.span("name"))
        elif name in _COMMENTS and wrappers[-1:] == ["/"]:
            source.problem(SYNTAX, f"<{name}> stands after </CsoundSynthesizer>", at=tag.span("name"))
        yield _Section(" ".join([name, *tag["attributes"].split()]), position, end)
        position = after if closer == name else end
    yield _Section("", position, len(text))
    if wrappers != ["", "/"] and text.strip():
        lacking = "</CsoundSynthesizer>" if wrappers == [""] else "<CsoundSynthesizer>"
        source.problem(SYNTAX, f"expected one {lacking}", at=(0, 1) if wrappers != [""] else (len(text) - 1, len(text)))


def _end_of(name: str, text: str, start: int) -> tuple[str, int, int]:
    """The name in the tag that closes a section, or "" if there is none, and where that tag starts and ends."""
    for tag in _SECTION_END.finditer(text, start):
        if tag[1] in (name, "CsoundSynthesizer", *_COMMENTS):
            return tag[1], *tag.span()
        if not tag[1] and not _before(text, tag.start()).strip():
            return "", tag.start(), tag.start()
    return "", len(text), len(text)


def _before(text: str, offset: int) -> str:
    """What stands just before the offset on its line."""
    return text[max(offset - 200, 0) : offset].rpartition("\n")[2]


def _shares_a_line(text: str, opening: Match, end: int) -> bool:
    """Csound passes over whatever stands on the line of a tag."""
    first, newline, rest = text[opening.end() : end].partition("\n")
    if not newline or "<Cs" in (before := _before(text, opening.start())) or "</Cs" in before:
        return True
    return any(edge.strip()[:1] not in ("", ";") for edge in (first, rest.rpartition("\n")[2]))


def _read(source: Source, sections: Sequence[_Section]) -> Group:
    comments = [
        extent
        for name, start, end in sections
        if name in _COMMENTS
        for extent in comments_in(_COMMENTS[name], source.text, start, end)
    ]
    text = blanked(source.text, comments)
    # How the score calls the instruments bears on their order.
    played: dict[str, Node] = {}
    scores = {}
    for name, start, end in sections:
        if name == _SCORE:
            scores[start] = score = source.record(start, end, ScoreReader(source, text).read, SCORE)
            played.update({instrument: note.moved(score.shift) for instrument, note in score.played.items()})
    parts: list[Node] = []
    for name, start, end in sections:
        if name == _ORCHESTRA:
            read = OrchestraReader(source, text, played).read
            part = Group(ORCHESTRA, read_run(source, start, end, read, frozenset(played)), title="")
        elif name == _SCORE:
            part = scores[start]
        elif name == _OPTIONS:
            words = _OPTION.finditer(text, start, end)
            part = Group(OPTIONS, [Value(OPTION, word[0], *word.span(), title=word[0]) for word in words], start, end)
        elif name:
            lines = [_line(text, line) for line in _LINE.finditer(text, start, end)]
            part = Group(SECTION, lines, start, end, name)
        else:
            parts += [Text(ASIDE, text[start:end], start, end)] if text[start:end].strip() else []
            continue
        if part.children or part.kind is SECTION:
            parts.append(part)
    _check_instruments(source, text, played)
    return Group(PIECE, [*parts, *place_comments(source, comments, parts)])


def _line(text: str, line: Match) -> Node:
    """With its indentation, since the section may be a script."""
    before = _before(text, line.start())
    return Verbatim(LINE, (before if before.isspace() else "") + line[0].rstrip(), *line.span())


def _check_instruments(source: Source, text: str, played: dict[str, Node]) -> None:
    if not played:
        return
    if source.format_name != "sco":
        orchestras = [text]
    else:
        orchestras = [each.text for each in source.siblings if (each.name or "").lower().endswith(".orc")][:8]
    lists = [names for each in orchestras for names in _INSTR.findall(each)]
    if not orchestras or any(word in each for each in orchestras for word in _UNSEEN) or "$" in "".join(lists):
        return
    known = {name.lstrip("0") for names in lists for name in re.findall(r"\w++", names)}
    # Csound gives each named instrument a number after the highest.
    highest = max([int(name) for name in known if name.isdecimal() and len(name) < 10], default=0)
    known |= {str(highest + index + 1) for index in range(sum(not name.isdecimal() for name in known))}
    for signed, note in played.items():
        if (name := signed.removeprefix("-")) not in known and name.isalnum():
            source.problem("undefined-instrument", f"there is no instr {name}", note)
            known.add(name)
