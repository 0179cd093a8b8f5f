"""The PDB format, as version 3.3 of the wwPDB's specification defines it."""

import re

import gemmi
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

PEPTIDE, FRAMES = ((FIXTURES / "protein" / name).read_text(encoding="utf-8") for name in ("peptide.pdb", "frames.ent"))
LINES = PEPTIDE.splitlines(keepends=True)


def line_of(start):
    (line,) = (line for line in LINES if line.startswith(start))
    return line


def renumbered(text):
    text = re.sub(r"(?m)^(ATOM  |HETATM|ANISOU|TER   )(.{5})", lambda line: f"{line[1]}{500 - int(line[2]):5}", text)
    return re.sub(
        r"(?m)^CONECT.*", lambda line: "CONECT" + "".join(f"{500 - int(n):5}" for n in line[0][6:].split()), text
    )


def stamped(text):
    return "".join(f"{line[:72]:72}9XYZ{number:4}\n" for number, line in enumerate(text.splitlines(), 2))


def test_serial_numbers_are_no_change():
    assert_intact(PEPTIDE, renumbered(PEPTIDE))


def test_bonds_that_keep_their_numbers_point_elsewhere():
    swapped = edited(edited(PEPTIDE, "ATOM      5", "ATOM      6"), "ATOM      6  OG B", "ATOM      5  OG B")
    report = fidelity.score(PEPTIDE, swapped)
    assert [(change.before, change.after) for change in report.changes] == [("A SER 2 OG (A)", "A SER 2 OG (B)")] * 2


def test_atoms_of_one_name_are_told_apart():
    ligand = "".join(f"HETATM{n:5}  C   UNL     1    {n * 1.5:8.3f}   0.000   0.000\n" for n in (1, 2, 3))
    seed = ligand + "CONECT    1    2\nEND\n"
    assert_intact(seed, renumbered(seed))
    assert only_change(seed, edited(seed, "1    2\n", "1    3\n")).severity == "critical"


@pytest.mark.parametrize("text", [PEPTIDE, FRAMES], ids=["peptide", "frames"])
def test_trailing_blanks_are_no_change(text):
    assert_intact(text, "".join(f"{line:80}\n" for line in text.splitlines()))


@pytest.mark.parametrize(
    ("old", "same", "other"),
    [
        ("  -2.310", "   -2.31", "   2.310"),
        ("   0.249", "  .24900", "  0.2491"),
        ("HOH A 201 ", "HOH A201  ", "HOH A  201"),
        ("ZN2+", "Zn+2", "ZN2-"),
        ("13.75           C", "13.75", "13.75          CA"),
        (
            "ZINC-BINDING PEPTIDE WITH ONE\nTITLE    2",
            "ZINC-\nTITLE    2 BINDING PEPTIDE WITH ONE",
            "ZINC\nTITLE    2 ONE",
        ),
        ("SHORT\nCOMPND   3 PEPTIDE;\nCOMPND   4 CHAIN: A, B", "SHORT PEPTIDE; CHAIN: A,B;", "SHORT PEPTIDE; CHAIN: A"),
        ("SER GLY ALA", "SER\nSEQRES   2 A    4  GLY ALA", "GLY SER ALA"),
        ("TER      11      CYS B   1", "TER", ""),
        ("CONECT   12    5   13", "CONECT   12   13    5", "CONECT   12    5    5   13"),
        (LINES[21] + LINES[22], LINES[22] + LINES[21], LINES[22]),
        (line_of("MASTER"), "", "MASTER PLAN\n"),
    ],
    ids=lambda value: value[:12],
)
def test_spellings(old, same, other):
    seed = PEPTIDE if old.startswith("MASTER") else edited(PEPTIDE, line_of("MASTER"), "")
    assert_intact(seed, edited(seed, old, same))
    assert fidelity.score(seed, edited(seed, old, other)).changes


def test_a_name_without_an_element_says_it_by_its_columns():
    carbon = LINES[22][:54] + "\nEND\n"
    change = only_change(carbon, edited(carbon, "  CA  CYS", " CA   CYS"))
    assert (change.path, change.before, change.after) == ("chain A > CYS 1 > CA > element", "C", "CA")


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ("5.102", "5.120", "chain A > CYS 1 > CA > position", "corrupted", "critical"),
        ("7.336", "7.363", "chain A > CYS 1 > SG > position", "corrupted", "critical"),
        ("10  SG ", "10  SD ", "chain B > CYS 1 > SG", "corrupted", "critical"),
        ("O   HOH A 201", "O   DOD A 201", "chain A > HOH 201", "corrupted", "critical"),
        ("O   HOH A 201", "O   HOH A 202", "chain A > HOH 201", "corrupted", "critical"),
        (line_of("ATOM      2"), "", "chain A > CYS 1 > CA", "deleted", "critical"),
        ("13.75", "31.75", "chain A > CYS 1 > CA > B factor", "corrupted", "major"),
        ("0.40", "0.50", "chain A > SER 2 > OG (B) > occupancy", "corrupted", "major"),
        ("-132", " 132", "chain A > CYS 1 > SG > anisotropy", "corrupted", "major"),
        ("HETATM   13", "ATOM     13", "chain A > HOH 201 > O > record", "deleted", "major"),
        ("CONECT    3   10", "CONECT    3    9", "CONECT > A CYS 1 SG > to B CYS 1 SG", "corrupted", "critical"),
        ("CONECT   13   12\n", "", "CONECT > A HOH 201 O", "deleted", "critical"),
        ("SER GLY ALA", "SER ALA ALA", "SEQRES A > residue 3", "corrupted", "critical"),
        ("GLY A    2A", "GLY A    3 ", "HELIX H1 > last residue", "corrupted", "critical"),
        ("B   1  0", "B   1 -1", "SHEET 1 S > sense", "corrupted", "major"),
        ("CYS B    1  ", "CYS B    4  ", "SSBOND CYS A 1 CYS B 1 > second residue", "corrupted", "critical"),
        ("104.50", "105.40", "CRYST1 > beta", "corrupted", "critical"),
        ("DISULFIDE", "SALT", "TITLE", "corrupted", "major"),
        ("3 PEPTIDE", "3 PROTEIN", "COMPND > MOLECULE of molecule 1", "corrupted", "major"),
        ("1.40 ANG", "1.90 ANG", "REMARK 2 > line 2", "corrupted", "critical"),
        (": NONE", ": SOME", "REMARK 3 > line", "corrupted", "minor"),
    ],
    ids=lambda value: value[:12],
)
def test_changes(old, new, path, kind, severity):
    candidate = edited(PEPTIDE, old, new)
    assert summary(fidelity.score(PEPTIDE, candidate)) == [(path, kind, severity)]
    assert summary(fidelity.score(PEPTIDE, renumbered(candidate))) == [(path, kind, severity)]


def test_coordinates_take_the_tolerance():
    assert_intact(PEPTIDE, edited(PEPTIDE, "7.336", "7.338"), tolerance=0.01)
    assert only_change(PEPTIDE, edited(PEPTIDE, "7.336", "7.363"), tolerance=0.01).severity == "critical"


def test_a_renamed_chain_is_one_change():
    candidate = re.sub(r"(?m)^((?:ATOM|TER ).{17})B", r"\1C", PEPTIDE)
    assert summary(fidelity.score(PEPTIDE, candidate)) == [("chain B", "corrupted", "critical")]


def test_models():
    change = only_change(FRAMES, edited(FRAMES, "5.250", "5.520"))
    assert change.path == "model 2 > chain C > DA 7 > P > position"
    first = FRAMES[: FRAMES.index("MODEL        2")] + "END\n"
    assert summary(fidelity.score(FRAMES, first)) == [("model 2", "deleted", "critical")]
    assert_intact(first, re.sub(r"(?m)^(MODEL|ENDMDL).*\n", "", first))


@pytest.mark.parametrize(
    "lines",
    [
        ("REMARK heat slowly\n", "REMARK then cool\n"),
        ("USER  heat slowly\n", "USER  then cool\n"),
        (line_of("CRYST1"), line_of("CRYST1").replace("21.400", "21.900")),
    ],
    ids=["remarks with no number", "unknown records", "cells of frames"],
)
def test_order_counts_where_no_number_gives_it(lines):
    template = FRAMES.replace("MODEL  ", "{}MODEL  ")
    assert fidelity.score(template.format(*lines), template.format(*reversed(lines))).changes


def test_a_deleted_atom_leaves_its_bonds_to_no_atom():
    seed = edited(PEPTIDE, line_of("MASTER"), "")
    report = fidelity.score(seed, edited(seed, line_of("HETATM   13"), ""))
    assert summary(report) == [("chain A > HOH 201", "deleted", "critical")]
    assert codes(report) == ["undefined-atom"] * 2


@pytest.mark.parametrize(
    ("seed", "old", "new", "code", "line"),
    [
        (PEPTIDE, "CONECT    3   10", "CONECT    3   99", "undefined-atom", 36),
        (PEPTIDE, "ATOM      7", "ATOM      3", "repeated-serial", 29),
        (PEPTIDE, LINES[25] + LINES[26], LINES[25] + LINES[21] + LINES[26], "split-residue", 27),
        (PEPTIDE, "MASTER        3", "MASTER        4", "wrong-count", 41),
        (PEPTIDE, "   11    2    5", "   12    2    5", "wrong-count", 41),
        (PEPTIDE, "A    4  CYS", "A    5  CYS", "wrong-length", 14),
        (PEPTIDE, "TITLE    2", "TITLE    3", "wrong-number", 3),
        (PEPTIDE, "HELIX    1", "HELIX    2", "wrong-number", 18),
        (PEPTIDE, "ANISOU    3  SG", "ANISOU    3  CA", "atom-mismatch", 25),
        (PEPTIDE, "11      CYS", "11      ALA", "residue-mismatch", 33),
        (PEPTIDE, "   5.102", "  5.1.02", "syntax", 23),
        (PEPTIDE, "END\n", "", "missing-end", 41),
        (PEPTIDE, "CONECT    3", "END\nCONECT    3", "misplaced-record", 37),
        (FRAMES, "ENDMDL\nMODEL", "MODEL", "unmatched-model", 4),
        (FRAMES, "MODEL        1\n", "", "unmatched-model", 8),
    ],
    ids=lambda value: str(value)[:12],
)
def test_problems(seed, old, new, code, line):
    report = fidelity.score(seed, edited(seed, old, new))
    assert [(problem.code, problem.span.line) for problem in report.problems] == [(code, line)]


def test_the_ids_and_line_numbers_of_old_entries_are_checked():
    old = stamped(FRAMES)
    assert_intact(FRAMES, old)
    assert codes(fidelity.score(old, edited(old, "9XYZ   9", "9XYZ  90"))) == ["wrong-number"]
    assert fidelity.score(old, edited(old, "9XYZ   8", "8XYZ   8")).changes


def test_chains_in_files_of_their_own():
    atoms = [line for line in LINES if line.startswith(("ATOM", "ANISOU", "HETATM", "TER"))]
    parts = {f"{chain}.pdb": "".join(line for line in atoms if line[21] == chain) + "END\n" for chain in "AB"}
    assert_intact("".join(atoms) + "END\n", parts)


@pytest.mark.parametrize("text", [PEPTIDE, FRAMES], ids=["peptide", "frames"])
def test_atoms_are_those_that_gemmi_reads(text):
    structure = gemmi.read_pdb_string(text)
    atoms = [each.atom for model in structure for each in model.all()]
    ours = [atom.children[:2] for atom in nodes(fidelity.parse(text), "atom") if atom.children]
    assert sorted(([*map(float, position.meaning.split())], element.meaning) for position, element in ours) == sorted(
        ([round(number, 3) for number in atom.pos.tolist()], atom.element.name.upper()) for atom in atoms
    )


@pytest.mark.parametrize("text", [PEPTIDE, FRAMES], ids=["peptide", "frames"])
def test_detected_by_content(text):
    assert likely_domains(None, text) == likely_domains("pdb9xyz.ent", text) == ["protein"]


def test_a_file_of_xml_entities_is_no_structure():
    assert likely_domains("names.ent", '<!ENTITY product "Loom">\n') == ["text"]
