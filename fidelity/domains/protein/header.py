"""The records that describe a structure: all but its atoms and their bonds."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from fidelity.domains.protein.lines import Line, check_count, note
from fidelity.syntax.patterns import compiled
from fidelity.syntax.serials import whole_number
from fidelity.syntax.stretches import placed_words, squeezed
from fidelity.tree import Group, Kind, Node, Number, Source, Text, Value, Verbatim, canonical_number

RECORD = Kind("record", record=True)
FIELD = Kind("field")
PLACE = Kind("place", "essential")
STATEMENT = Kind("statement")
LIST = Kind("list", ordered=True)
SEQUENCE = Kind("sequence", "essential", ordered=True)
MONOMER = Kind("monomer", "essential")
REMARK = Kind("remark", "remark", ordered=True)
REMARK_LINE = Kind("line", "remark")
DATA_LINE = Kind("line")

_MATRIX_ROW = "#x 20, #y 30, #z 40, #translation"
_SYMMETRY = "first symmetry 65, second symmetry 72, #length"
# Each field runs from the end of the one before to its column, and the last to the line's end, so no column is lost.
# `#` marks a number, and `!` what is essential. The serial number is checked, and is no field.
_LAYOUTS = {
    "HEADER": "classification 50, date 59, id",
    "NUMMDL": "#models",
    "DBREF": "id 11, !chain 13, !first residue 19, !last residue 25, database 32, accession 41, name 54, range",
    "SEQADV": "id 11, !residue 23, database 28, accession 38, database residue 48, conflict",
    "MODRES": "id 11, !residue 23, !standard residue 27, comment",
    "HET": "!residue 18, #atoms 25, description",
    "HELIX": "serial 10, id 14, !first residue 26, !last residue 38, #class 40, comment 70, #length",
    "SHEET": "#strand 10, id 14, #strands 16, !first residue 27, !last residue 38, #sense 40, !atom 55, !previous atom",
    "SSBOND": f"serial 10, !first residue 22, !second residue 36, {_SYMMETRY}",
    "LINK": f"!first atom 27, !second atom 57, {_SYMMETRY}",
    "CISPEP": "serial 10, !first residue 22, !second residue 36, #model 46, #angle",
    "CRYST1": "!#a 15, !#b 24, !#c 33, !#alpha 40, !#beta 47, !#gamma 54, !space group 66, #Z",
    **{f"{name}{row}": _MATRIX_ROW for name in ("ORIGX", "SCALE") for row in "123"},
    **{f"MTRIX{row}": f"#id 10, {_MATRIX_ROW} 55, given" for row in "123"},
}
_FIELD = compiled(r"(!?)(#?)([a-zA-Z ]+?)(?: (\d+))?(?:, |$)")
_FIELDS = {
    record: [(name, PLACE if key else FIELD, number, int(end) if end else None) for key, number, name, end in fields]
    for record, layout in _LAYOUTS.items()
    if (fields := _FIELD.findall(layout))
}
#: The columns that tell a record from the others of its name, in a path.
_TITLES = {"HELIX": (11, 14), "SHEET": (7, 14), "SSBOND": (11, 36), "LINK": (12, 57), "CISPEP": (11, 36)}
_TITLES |= {"DBREF": (11, 13), "SEQADV": (12, 23), "MODRES": (12, 23), "HET": (7, 18)}
#: For text that runs over several lines: the columns of the continuation number, and where the text starts.
_CONTINUED = {
    **dict.fromkeys(("TITLE", "KEYWDS", "EXPDTA", "AUTHOR", "MDLTYP", "CAVEAT", "COMPND", "SOURCE"), (6, 10, 10)),
    **dict.fromkeys(("HETNAM", "HETSYN"), (6, 10, 14)),
    "JRNL": (16, 18, 18),
}
#: The columns that say which of several lists or texts a line belongs to.
SUBJECTS = {"REMARK": (6, 10), "SEQRES": (10, 12), "JRNL": (6, 16), "HETNAM": (10, 14), "HETSYN": (10, 14)}
# Resolution, symmetry, assemblies, and missing residues and atoms: programs read these remarks.
_DATA_REMARKS = {f"REMARK {number}" for number in (2, 290, 350, 465, 470)}

_SPECIFICATION = compiled(r"\s*+(?:([A-Z_]++):)?((?:[^;]++|;(?!\s*+(?:[A-Z_]++:|\Z)))*+);?")


def subject_of(record: str, line: str) -> str:
    """What the lines that are read together have in common: `REMARK 350`, `SEQRES A`, `HELIX`."""
    if record not in SUBJECTS:
        return record
    subject = line[slice(*SUBJECTS[record])].strip()
    # Many programs write remarks with no number.
    return f"{record} {subject}" if subject.isdigit() or (subject and record != "REMARK") else record


def is_one_node(record: str) -> bool:
    return record not in _FIELDS


def read_together(source: Source, record: str, subject: str, lines: Sequence[Line]) -> Node:
    """The one node that all the lines of a subject make."""
    extent = lines[0][0], lines[-1][0] + len(lines[-1][1])
    if record == "REMARK":
        kind = DATA_LINE if subject in _DATA_REMARKS else REMARK_LINE
        column = 6 if subject == record else 10
        rows = [Verbatim(kind, line[column:], at, at + len(line)) for at, line in lines]
        return Group(REMARK, rows, *extent, subject)
    if record == "SEQRES":
        return Group(SEQUENCE, _monomers(source, lines), *extent, subject)
    if record not in _CONTINUED:
        return Group(LIST, [Text(DATA_LINE, line[6:], at, at + len(line)) for at, line in lines], *extent, subject)
    first, last, start = _CONTINUED[record]
    check_count(source, lines, first, last)
    pieces = [line[start:].strip() for _, line in lines]
    # A line may break after a hyphen or a comma, where the text has no blank.
    pieces = [
        piece.replace(",", ", ") + ("" if piece.endswith("-") and piece[-2:-1] != " " else " ") for piece in pieces
    ]
    if record in ("COMPND", "SOURCE"):
        return Group(LIST, list(_specifications(lines, pieces)), *extent, subject)
    return Text(STATEMENT, "".join(pieces), *extent, subject)


def _specifications(lines: Sequence[Line], pieces: list[str]) -> Iterator[Node]:
    """`MOL_ID: 1; CHAIN: A;` as fields, each titled by the molecule that it speaks of."""
    starts = [0, *accumulate(map(len, pieces[:-1]))]
    molecule = ""
    for match in _SPECIFICATION.finditer("".join(pieces).rstrip()):
        name, value = match.groups()
        if name or value.strip():
            first, last = (
                lines[bisect_right(starts, at) - 1] for at in (match.start(1 if name else 2), match.end() - 1)
            )
            title = name and (name if name == "MOL_ID" else name + molecule)
            yield Text(STATEMENT, value, first[0], last[0] + len(last[1]), name, title=title)
            if name == "MOL_ID":
                molecule = f" of molecule {value.strip()[:9]}"


def _monomers(source: Source, lines: Sequence[Line]) -> list[Node]:
    check_count(source, lines, 6, 10)
    words = [
        (word, at + left, at + right) for at, line in lines for word, left, right in placed_words(line, 17, len(line))
    ]
    monomers: list[Node] = [
        Value(MONOMER, word, left, right, title=f"residue {number}")
        for number, (word, left, right) in enumerate(words, 1)
    ]
    for claimed, line in {line[1][12:17].strip(): line for line in reversed(lines)}.items():
        if whole_number(claimed) != len(monomers):
            note(source, "wrong-length", f"the chain has {len(monomers)} residues, not {claimed}", line)
    return monomers


def check_serials(source: Source, record: str, lines: Sequence[Line]) -> None:
    if _LAYOUTS.get(record, "").startswith("serial"):
        check_count(source, lines, 6, 10)


def read_line(text: str, record: str, start: int, end: int) -> Node:
    """A record of one line, by its fields."""
    line = text[start:end]
    fields: list[Node] = []
    column = 6
    for name, kind, is_number, last in _FIELDS[record]:
        if (written := squeezed(line[column:last])) and name != "serial":
            at = start + column, (start + last if last and last < len(line) else end)
            number = canonical_number(written) if is_number else None
            fields.append(Number(kind, written, *at, name, number) if number else Value(kind, written, *at, name))
        column = last or 0
    title = squeezed(f"{record} {line[slice(*_TITLES[record])]}") if record in _TITLES else record
    return Group(RECORD, fields, start, end, record, title=title)
