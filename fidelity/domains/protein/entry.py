"""One pass over a file, which sorts its lines into models, chains, residues and header records."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

from fidelity.domains.protein import header
from fidelity.domains.protein.atoms import DETAILS, Atoms, residue_name
from fidelity.domains.protein.bonds import MODEL, read_bonds
from fidelity.domains.protein.lines import Line, lines_in, note, note_about, without_stamps
from fidelity.domains.protein.master import check_master, is_master
from fidelity.syntax.patterns import compiled
from fidelity.syntax.stretches import squeezed
from fidelity.tree import Extent, Group, Kind, Node, Source, Value

ENTRY = Kind("entry")
CHAIN = Kind("chain", "essential", ordered=True, joins=True)
TERMINUS = Kind("TER")

_ATOM = r"(?:ATOM [ \d]|HETATM).{11}"
_RUN = compiled(
    rf"^(?:{_ATOM}(?P<residue>.{{10}}).*+(?:\n(?:{_ATOM}(?P=residue)|{'|'.join(DETAILS)}).*+)*+"
    r"|(?P<remark>REMARK.{4}).*+(?:\n(?P=remark).*+)*+"
    r"|(?P<bare>TER|END|ENDMDL|MODEL)(?!\S).*+"
    rf"|(?P<alike>(?!ATOM|HETATM|{'|'.join(header.SUBJECTS)})[A-Z]{{3}}[A-Z\d ]{{3}})(?:.*+\n(?P=alike))*+.*+"
    r"|(?P<record>[A-Z]{3}(?:[A-Z\d ]{3}|[A-Z\d ]*+$)).*+"
    r"|[^\S\n]*+(?P<other>\S.*+))",
    re.MULTILINE,
)
_OF_ATOMS = {"ATOM", "HETATM", *DETAILS}


@dataclass(slots=True)
class _Residue:
    columns: str
    extents: list[Extent]


@dataclass(slots=True)
class _Model:
    number: str
    #: Its `MODEL` line, if it has one.
    line: Line | None = None
    chains: dict[str, list[_Residue | Node]] = field(default_factory=dict)


def read_pdb(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._text = without_stamps(source)
        self._is_stamped = self._text is not source.text
        self._atoms = Atoms(source, self._text)
        self._models: list[_Model] = []
        self._open: _Model | None = None
        self._last_residue = ""
        self._strayed = self._ended = False
        self._subjects: dict[tuple[str, str], list[Extent]] = {}
        self._unreadable: list[Extent] = []

    def read(self) -> Group:
        source, text = self._source, self._text
        for run in _RUN.finditer(text):
            sort = run.lastgroup
            if self._ended and sort != "other":
                self._ended = False
                note(source, "misplaced-record", "readers stop at the END above this line", (run.start(), run[0][:6]))
            if sort == "residue":
                self._add_residue(run["residue"], run.span())
            elif sort == "bare":
                self._structure(run["bare"], (run.start(), run[0].rstrip()))
            elif sort == "other" or (record := run[0][:6].rstrip()) in _OF_ATOMS:
                self._add_unreadable(*run.span())
            else:
                self._subjects.setdefault((record, header.subject_of(record, run[0])), []).append(run.span())
        self._close_model()
        if not self._ended and (self._models or self._subjects):
            note_about(source, "missing-end", "the file does not close with END", "END", (len(text) - 1, len(text)))
        models = list(map(self._model, self._models))
        records = []
        for (record, subject), extents in self._subjects.items():
            records += self._records(record, subject, extents, models)
        unreadable = [source.raw(*extent, "this is no PDB record") for extent in self._unreadable]
        return Group(ENTRY, [*records, *models, *unreadable])

    def _add_unreadable(self, start: int, end: int) -> None:
        if self._unreadable and self._unreadable[-1][1] + 1 == start:
            start = self._unreadable.pop()[0]
        self._unreadable.append((start, end))

    def _chain(self, name: str) -> list[_Residue | Node]:
        if self._open is None:
            self._open = _Model(str(len(self._models) + 1))
            self._models.append(self._open)
        return self._open.chains.setdefault(name, [])

    def _add_residue(self, columns: str, extent: Extent) -> None:
        chain = self._chain(columns[4])
        above, self._last_residue = self._last_residue, columns
        after_stray, self._strayed = self._strayed, False
        # A line of another residue, or one that is damaged, may stand among a residue's own.
        for earlier in chain[:-3:-1]:
            if not isinstance(earlier, _Residue):
                break
            if earlier.columns == columns:
                earlier.extents.append(extent)
                # Alternate residues at one place may take turns.
                if above[4:] != columns[4:] and not after_stray:
                    self._strayed = True
                    message = f"the atoms of {residue_name(columns)} do not stand together"
                    note_about(self._source, "split-residue", message, columns, extent)
                return
        chain.append(_Residue(columns, [extent]))

    def _structure(self, record: str, line: Line) -> None:
        start, text = line
        rest = text[len(record) :].strip()
        if record == "MODEL":
            self._close_model()
            self._open = _Model(rest.lstrip("0") or rest or str(len(self._models) + 1), line)
            self._models.append(self._open)
        elif record == "TER" and self._open and self._open.chains:
            self._chain(self._last_residue[4]).append(Value(TERMINUS, "TER", start, start + len(text)))
            if (named := squeezed(text[12:])) and named != squeezed(self._last_residue):
                message = f"TER names another residue than {residue_name(self._last_residue)} above it"
                note(self._source, "residue-mismatch", message, (start + 12, text[12:]))
        elif rest or record == "TER":
            self._add_unreadable(start, start + len(text))
        elif record == "END":
            self._close_model()
            self._ended = True
        else:
            if not (self._open and self._open.line):
                note(self._source, "unmatched-model", "this ENDMDL closes no MODEL", line)
            self._open = None

    def _close_model(self) -> None:
        if self._open and self._open.line:
            note(self._source, "unmatched-model", "no ENDMDL closes this model", self._open.line)
        self._open = None

    def _model(self, model: _Model) -> Node:
        chains = []
        for name, parts in model.chains.items():
            nodes = [self._residue(part.extents) if isinstance(part, _Residue) else part for part in parts]
            chains.append(
                Group(CHAIN, nodes, nodes[0].start, nodes[-1].end, name.strip(), title=f"chain {name}".strip())
            )
        start = model.line[0] if model.line else chains[0].start
        end = max((chain.end for chain in chains), default=start + len("MODEL"))
        return Group(MODEL, chains, start, end, model.number, title=f"model {model.number}" if model.line else "")

    def _residue(self, extents: list[Extent]) -> Node:
        if len(extents) > 1:
            return self._atoms.scattered_residue(extents)
        return self._source.record(*extents[0], self._atoms.residue, self._is_stamped)

    def _records(self, record: str, subject: str, extents: list[Extent], models: list[Node]) -> list[Node]:
        source, text = self._source, self._text
        if record == "CONECT":
            return [read_bonds(source, lines_in(text, extents), models)]
        if record == "MASTER" and len(lines := lines_in(text, extents)) == 1 and is_master(lines[0][1]):
            check_master(source, text, lines[0], self._subjects)
            return []
        if header.is_one_node(record):

            def read(*_: int) -> Node:
                return header.read_together(source, record, subject, lines_in(text, extents))

            is_unbroken = len(extents) == 1 or all(above[1] + 1 == below[0] for above, below in pairwise(extents))
            return [source.record(extents[0][0], extents[-1][1], read, self._is_stamped) if is_unbroken else read()]
        lines = lines_in(text, extents)
        header.check_serials(source, record, lines)
        read_line = partial(header.read_line, text, record)
        nodes = [source.record(at, at + len(line), read_line) for at, line in lines]
        if record == "CRYST1":
            # A trajectory gives each frame its own cell.
            nodes[1:] = [node.changed(name=f"CRYST1 {n}", title=None) for n, node in enumerate(nodes[1:], 2)]
        return nodes
