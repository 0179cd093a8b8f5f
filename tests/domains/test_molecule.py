"""Molfiles, as "CTfile Formats" defines them and as RDKit reads and writes them."""

import random
import re

import pytest
from rdkit import Chem
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

V2000 = (FIXTURES / "molecule" / "shelf.sdf").read_text(encoding="utf-8")
V3000 = (FIXTURES / "molecule" / "shelf.sd").read_text(encoding="utf-8")
SALT, CHAIN = (each + "$$$$\n" for each in V2000.split("$$$$\n")[:2])
NAME = "labelled alaninate"
SODIUM = "    4.1000    0.0000    0.0000 Na  0  3\n"

SYMMETRIC = {
    "cubane": "C12C3C4C1C5C2C3C45",
    "cuneane": "C12C3C1C4C5C4C3C25",
    "adamantane": "C1C2CC3CC1CC(C2)C3",
    "rings that look alike from within": "C1CC1.C1CC1.C1CCCCC1",
    "branches that differ far out": f"N({'C' * 40}O)({'C' * 40}F){'C' * 40}",
    "tri-tert-butylbenzene": "CC(C)(C)c1cc(C(C)(C)C)cc(C(C)(C)C)c1",
}


def graph_of(smiles):
    molecule = Chem.MolFromSmiles(smiles)
    Chem.Kekulize(molecule)
    bonds = [(each.GetBeginAtomIdx(), each.GetEndAtomIdx(), int(each.GetBondType()), 0) for each in molecule.GetBonds()]
    return [(atom.GetSymbol(), 0, 0) for atom in molecule.GetAtoms()], bonds


def molfile(atoms, bonds, shuffle=None):
    """Atoms are (symbol, x, parity), and bonds (first, second, order, stereo) with atoms counted from 0."""
    order = list(range(len(atoms)))
    if shuffle is not None:
        rng = random.Random(shuffle)
        rng.shuffle(order)
        bonds = [
            (b, a, kind, 0) if not stereo and rng.random() < 0.5 else (a, b, kind, stereo)
            for a, b, kind, stereo in bonds
        ]
        rng.shuffle(bonds)
    lines = ["", "", "", f"{len(atoms):3}{len(bonds):3}  0  0  0  0  0  0  0  0999 V2000"]
    lines += [
        f"{x:10.4f}    0.0000    0.0000 {symbol:3} 0  0{parity:3}" for symbol, x, parity in (atoms[i] for i in order)
    ]
    lines += [f"{order.index(a) + 1:3}{order.index(b) + 1:3}{kind:3}{stereo:3}" for a, b, kind, stereo in bonds]
    return "\n".join([*lines, "M  END", ""])


@pytest.mark.parametrize("placed", [False, True], ids=["no coordinates", "placed"])
@pytest.mark.parametrize("smiles", SYMMETRIC.values(), ids=SYMMETRIC)
def test_a_renumbering_is_intact_and_an_edit_on_top_of_it_is_one_change(smiles, placed):
    atoms, bonds = graph_of(smiles)
    atoms = [(symbol, index * placed, 0) for index, (symbol, _, _) in enumerate(atoms)]
    seed = fidelity.parse(molfile(atoms, bonds))
    assert fidelity.score(seed, molfile(atoms, bonds, 1)).intact
    edits = {
        "order": (atoms, [*bonds[:-1], (*bonds[-1][:2], 3, 0)]),
        "wedge": (atoms, [(*bonds[0][:3], 1), *bonds[1:]]),
        "position": ([*atoms[:2], (atoms[2][0], -7.5, 0), *atoms[3:]], bonds),
        "element": ([*atoms[:2], ("S", atoms[2][1], 0), *atoms[3:]], bonds),
    }
    for field, edit in edits.items():
        for shuffle in (None, 2):
            change = only_change(seed, molfile(*edit, shuffle))
            assert (change.path.rpartition(" > ")[2], change.severity) == (field, "critical")


@pytest.mark.parametrize(
    ("first", "second"),
    [("C1CC1.C1CC1", "C1CCCCC1"), ("C1CCC2CCCCC2C1", "C1CCC(C1)C1CCCC1"), (SYMMETRIC["cubane"], SYMMETRIC["cuneane"])],
)
def test_isomers_with_no_coordinates_differ(first, second):
    assert not fidelity.score(molfile(*graph_of(first)), molfile(*graph_of(second), 1)).intact


@pytest.mark.parametrize(
    ("first", "second", "changes"),
    [
        ("C1=CC=CC=C1O", "C=1C=CC=CC1O", 6),
        ("C1=CC=C2C=CC=CC2=C1", "C=1C=CC2=CC=CC=C2C1", 10),
        ("C1=CC=CCC1O", "C1C=CC=CC1O", 4),
    ],
)
def test_each_bond_of_a_ring_that_is_drawn_the_other_way_is_a_change(first, second, changes):
    def drawn(smiles, shuffle):
        molecule = Chem.MolFromSmiles(smiles, sanitize=False)
        bonds = [(b.GetBeginAtomIdx(), b.GetEndAtomIdx(), int(b.GetBondType()), 0) for b in molecule.GetBonds()]
        return molfile([(atom.GetSymbol(), atom.GetIdx(), 0) for atom in molecule.GetAtoms()], bonds, shuffle)

    assert len(fidelity.score(drawn(first, None), drawn(second, 1)).changes) == changes


def test_nameless_isomers_find_their_partners():
    graphs = [graph_of(f"{'C' * left}C(O){'C' * (23 - left)}") for left in range(12)]
    seed = "$$$$\n".join(molfile(*graph) for graph in graphs)
    assert_intact(seed, "$$$$\n".join(molfile(*graph, 3) for graph in reversed(graphs)))


def without_coordinates(smiles, shuffle):
    """As RDKit writes the molecule in space, with its parities, but with no wedges and every atom at the origin."""
    from rdkit.Chem import rdDistGeom

    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    rdDistGeom.EmbedMolecule(molecule, randomSeed=1)
    order = random.Random(shuffle).sample(range(molecule.GetNumAtoms()), molecule.GetNumAtoms())
    lines = Chem.MolToMolBlock(Chem.RenumberAtoms(molecule, order)).split("\n")
    end = 4 + len(order)
    atoms = ["    0.0000" * 3 + line[30:] for line in lines[4:end]]
    return "\n".join([*lines[:4], *atoms, *(line[:9] for line in lines[end:])])


@pytest.mark.parametrize(
    ("smiles", "other"),
    [
        ("C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O"),
        ("OC(=O)[C@H](O)[C@H](O)C(=O)O", "OC(=O)[C@H](O)[C@@H](O)C(=O)O"),
        ("C[C@H]1CC[C@@H](C)CC1", "C[C@H]1CC[C@H](C)CC1"),
    ],
)
def test_a_parity_is_compared_by_the_configuration_that_it_gives(smiles, other):
    seed = without_coordinates(smiles, 0)
    for shuffle in (1, 2, 3):
        assert_intact(seed, without_coordinates(smiles, shuffle))
        assert not fidelity.score(seed, without_coordinates(other, shuffle)).intact


@pytest.mark.parametrize("x", [0, 1])
def test_a_parity_that_a_renumbering_left_stale_counts_only_with_no_coordinates(x):
    bonds = [(0, other, 1, 0) for other in (1, 2, 3)]
    centre, fluorine, chlorine, bromine = ("C", 0, 1), ("F", x, 0), ("Cl", 2 * x, 0), ("Br", 3 * x, 0)
    seed = molfile([centre, fluorine, chlorine, bromine], bonds)
    assert_intact(seed, molfile([("C", 0, 2), chlorine, fluorine, bromine], bonds))
    assert fidelity.score(seed, molfile([centre, chlorine, fluorine, bromine], bonds)).intact == bool(x)
    assert only_change(seed, molfile([("C", 0, 2), fluorine, chlorine, bromine], bonds)).path.endswith("parity")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  4  5  2", "  5  4  2"),
        ("  1  3  1\n  1  4  1\n", "  1  4  1\n  1  3  1  0  0  0  0\n"),
        ("    4.1000    0.0000", "       4.1   -0.0000"),
        ("Sketcher0102261200", "Modeller0304260930"),
        ("M  CHG  2   6  -1   7   1\nM  ISO  1   3  13\n", ""),
        ("M  CHG  2   6  -1   7   1\n", "M  CHG  1   7   1\nM  CHG  1   6  -1\n"),
        (">  <shelf>\nB-14\n\n>  <mass in g>\n2.50\n", "> <mass in g> (1)\n2.50\n \n> <shelf>\nB-14\n"),
        ("  3   2   3   4\n", "  1   4\nM  SAL   1  2   2   3\n"),
        (V2000, CHAIN + SALT),
        (V2000, V3000),
    ],
    ids=lambda text: text[:20],
)
def test_the_same_written_otherwise(old, new):
    assert_intact(V2000, edited(V2000, old, new))


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ("  4  5  2", "  4  5  1", "bond 4-5 > order", "corrupted", "critical"),
        ("  1  2  1  1", "  1  2  1  6", "bond 1-2 > wedge", "corrupted", "critical"),
        ("  1  2  1  1", "  2  1  1  1", "bond 1-2 > wedge", "corrupted", "critical"),
        ("  1  2  1  1", "  1  2  1  0", "bond 1-2 > wedge", "deleted", "critical"),
        ("  4  6  1", "  5  6  1", "bond 4-6 > atom 4", "corrupted", "critical"),
        ("0.0000 N ", "0.0000 P ", "atom 2 (N) > element", "corrupted", "critical"),
        ("4.1000    0.0000    0.0000", "5.2000    1.0000    2.0000", "atom 7 (Na) > position", "corrupted", "critical"),
        ("   7   1\n", "   7   1\nM  CHG  1   2   1\n", "atom 2 (N) > charge", "added", "critical"),
        ("  7  5  0  0  1", "  7  5  0  0  0", "chiral flag", "deleted", "critical"),
        ("2.50", "2.51", "mass in g", "corrupted", "major"),
        ("the sodium", "the potassium", "comment", "corrupted", "minor"),
        ("  13\n", "  13\nM  ZZZ  1\n", "M  ZZZ", "added", "critical"),
    ],
)
@pytest.mark.parametrize("seed", [V2000, V3000], ids=["v2000", "v3000"])
def test_one_edit_is_one_change(seed, old, new, path, kind, severity):
    change = only_change(seed, edited(V2000, old, new))
    assert (change.kind, change.severity) == (kind, severity)
    if seed is V2000:
        assert change.path == f"{NAME} > {path}"


def test_an_unknown_double_bond_is_one_value_of_its_own():
    unknown = edited(V2000, "  4  5  2", "  4  5  2  3")
    assert_intact(unknown, edited(V3000, "1 2 3 5", "1 2 5 3 CFG=2"))
    assert only_change(unknown, edited(V2000, "  4  5  2", "  4  5  1  3")).path == f"{NAME} > bond 4-5 > order"
    assert only_change(unknown, V2000).path == f"{NAME} > bond 4-5 > stereo"


@pytest.mark.parametrize(("old", "new"), [("007", "7"), ("1.10", "1.1")])
def test_a_data_item_keeps_its_zeros(old, new):
    assert only_change(edited(V2000, "B-14", old), edited(V2000, "B-14", new)).path == f"{NAME} > shelf"


def test_a_line_that_is_not_understood_does_not_survive_a_renumbering_of_its_atoms():
    atoms, bonds = [("C", 0, 0), ("N", 1, 0), ("O", 2, 0)], [(0, 1, 1, 0), (1, 2, 1, 0)]
    seed, mirrored = molfile(atoms, bonds), molfile(atoms[::-1], bonds)
    assert_intact(seed, mirrored)
    charged = [edited(text, "M  END", "M  ZCH  1   3  -1\nM  END") for text in (seed, mirrored)]
    assert only_change(*charged).path == "molecule > M  ZCH"


def test_an_expanded_sgroup_is_the_same_in_both_versions():
    assert_intact(edited(V2000, "M  SMT", "M  SDS EXP  1   1\nM  SMT"), edited(V3000, "LABEL=n", "LABEL=n ESTATE=E"))


def test_the_name_of_a_block_is_content():
    assert not fidelity.score(V3000, V3000.replace("BEGIN CTAB", "BEGIN CTAB core", 1)).intact


def test_a_lost_molecule_is_one_deletion():
    assert summary(fidelity.score(V2000, CHAIN)) == [(NAME, "deleted", "critical")]


def test_molecules_may_be_split_over_files():
    assert_intact({"shelf.sdf": V2000}, {"salt.sdf": SALT, "chain.mol": CHAIN.removesuffix("$$$$\n")})


def test_the_tolerance_applies_to_each_coordinate():
    rounded = V2000.replace("1.2990", "1.3000")
    assert not fidelity.score(V2000, rounded).intact
    assert_intact(V2000, rounded, tolerance=0.002)


def test_wedges_in_space_are_compared_within_one_version_only():
    def in_space(text):
        for old, new in (("    0.0000 O ", "    1.0000 O "), (" 0 0 CHG=-", " 1 0 CHG=-"), ("-2.25 0", "-2.25 1")):
            text = text.replace(old, new)
        return text.replace("0.0000 N ", "2.0000 N ").replace("N 0 1.5 0", "N 0 1.5 2").split("$$$$")[0]

    bare = edited(in_space(V2000), "  1  2  1  1", "  1  2  1  0")
    assert only_change(in_space(V2000), bare).path == f"{NAME} > bond 1-2 > wedge"
    report = fidelity.score(in_space(V3000), bare)
    assert (report.intact, report.not_compared) == (True, ("wedge in 3D",))
    unknown = edited(in_space(V3000), "CFG=1", "CFG=2")
    assert only_change(unknown, bare).severity == "critical"


def test_a_drawing_in_another_plane_keeps_its_wedges():
    atoms = [("C", 0, 0), ("N", 1, 0), ("O", 2, 0)]
    seed, candidate = (molfile(atoms, [(0, 1, 1, way), (0, 2, 1, 0)]) for way in (1, 6))
    converted = Chem.MolToV3KMolBlock(Chem.MolFromMolBlock(seed)).replace("1 1 1 2\n", "1 1 1 2 CFG=1\n")
    raised = converted.replace("0.000000 0\n", "1 0\n"), re.sub(r"0\.0000(?= \w)", "1.0000", candidate)
    assert only_change(*raised).path == "molecule > bond 1-2 > wedge"


@pytest.mark.parametrize(
    ("text", "old", "new", "code"),
    [
        (V2000, "  7  5  0", "  7  6  0", "wrong-count"),
        (V2000, "M  CHG  2", "M  CHG  3", "wrong-count"),
        (V3000, "COUNTS 7 5", "COUNTS 999999999999 5", "wrong-count"),
        (V3000, "salt\n  0  0", "salt\n  1  0", "wrong-count"),
        (V2000, "g>\n2.50\n\n>  <handling>", "g> (1)\n2.50\n\n>  <handling> (2)", "number-mismatch"),
        (V3000, "ATOMS=(3", "ATOMS=(4", "wrong-count"),
        (V2000, "  4  6  1", "  4  9  1", "undefined-atom"),
        (V2000, "  2   1   4\n", "  2   1   9\n", "undefined-bond"),
        (V3000, "7 Na", "6 Na", "repeated-number"),
        (V2000, "O   0  5", "O   0  3", "overruled-field"),
        (V2000, "  4  6  1", "4 6 1", "bad-columns"),
        (V2000, "M  ISO  1   3  13", "M  ISO 1 3 13", "bad-columns"),
        (V2000, "0.0000    1.5000", "  0.0000  1.5000", "bad-columns"),
        (V2000, "O   0\n    1.3", "O 1 0\n    1.3", "bad-columns"),
        (V2000, "  1  0  0  0  0  0999 V", "  1  0  0  0  0  0999  V", "bad-columns"),
        (V2000, SODIUM + "  1  2  1  1\n", "  1  2  1  1\n" + SODIUM, "misplaced-block"),
        (V2000, "  4  6  1\nM  CHG  2   6  -1   7   1\n", "M  CHG  2   6  -1   7   1\n  4  6  1\n", "misplaced-block"),
        (V3000, "M  V30 7 Na", "M  V30 END ATOM\nM  V30 BEGIN ATOM\nM  V30 7 Na", "misplaced-block"),
        (V3000, "M  V30 7 Na", "\nM  V30 7 Na", "misplaced-blank-line"),
        (V2000, "March.\n\n", "March.\n", "missing-end"),
        (V2000, "the sodium salt\n", "", "bad-header"),
        (V2000, "  13\nM  END\n", "  13\n", "missing-end"),
        (V3000, "M  V30 END SGROUP\nM  V30 END CTAB\n", "M  V30 END SGROUP\n", "unmatched-block"),
        (V2000, "  13\n", "  13\nand so on\n", "syntax"),
    ],
    ids=lambda text: text[:16],
)
def test_problems(text, old, new, code):
    assert codes(fidelity.score(text, edited(text, old, new))) == [code]


@pytest.mark.parametrize("text", [V2000, V3000], ids=["v2000", "v3000"])
def test_rdkit_reads_the_same_atoms_and_bonds(text):
    supplier = Chem.SDMolSupplier()
    supplier.SetData(text)
    for theirs, ours in zip(supplier, nodes(fidelity.parse(text), "molecule"), strict=True):
        atoms = [{each.name or each.kind.name: each.meaning for each in node.children} for node in ours.children]
        assert [
            (
                atom["element"],
                [*map(float, atom["position"].split())],
                int(atom.get("charge", 0)),
                int(atom.get("isotope", 0)),
            )
            for atom in atoms
            if "element" in atom
        ] == [
            (atom.GetSymbol(), [*position], atom.GetFormalCharge(), atom.GetIsotope())
            for atom, position in zip(theirs.GetAtoms(), theirs.GetConformer().GetPositions(), strict=True)
        ]
        assert [(node.title, node.children[2].shown) for node in ours.children if node.kind.name == "bond"] == [
            (f"bond {bond.GetBeginAtomIdx() + 1}-{bond.GetEndAtomIdx() + 1}", bond.GetBondType().name.lower())
            for bond in theirs.GetBonds()
        ]


@pytest.mark.parametrize("smiles", ["[13CH3][C@H](N)C(=O)[O-].[Na+]", "C/C=C/c1ccncc1", "[2H]OC[CH2]", "CC=CC"])
def test_rdkit_writes_the_same_molecule_in_both_versions(smiles):
    molecule = Chem.MolFromMolBlock(Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)))
    assert_intact(Chem.MolToMolBlock(molecule), Chem.MolToV3KMolBlock(molecule))


@pytest.mark.parametrize("name", [None, "download", "shelf.sdf"])
def test_detection(name):
    assert likely_domains(name, V2000) == likely_domains(name, V3000) == ["molecule"]


def test_a_charged_atom_that_repeats_another_molecules_is_located_in_its_own():
    def ion(name, x):
        atoms = f"{x:10.4f}    0.0000    0.0000 N   0  0\n    2.0000    1.0000    0.0000 C   0  0\n"
        counts = "  2  1  0  0  0  0  0  0  0  0999 V2000"
        return f"{name}\n\n\n{counts}\n{atoms}  1  2  1  0\nM  CHG  1   1   1\nM  END\n$$$$\n"

    (change,) = fidelity.score(ion("a", 1) + ion("b", 3), ion("a", 1) + ion("b", 1), "molecule").changes
    assert (change.path, change.candidate.line) == ("b > atom 1 (N) > position", 15)
