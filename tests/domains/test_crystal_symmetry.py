"""The symmetry option. The expanded cells come from gemmi and pymatgen."""

import subprocess
import sys

import gemmi
import pytest
from support import FIXTURES, assert_intact, codes, edited, only_change, summary

import fidelity

pytestmark = pytest.mark.filterwarnings("error")

CELL = "data_x\n" + "".join(
    f"_cell_{name} {value}\n"
    for name, value in zip(
        ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"),
        (4.916, 4.916, 5.4054, 90, 90, 120),
        strict=True,
    )
)
COLUMNS = ("label", "type_symbol", "fract_x", "fract_y", "fract_z", "occupancy")
SITES = "loop_\n" + "".join(f"_atom_site_{name}\n" for name in COLUMNS)
ATOMS = "Si1 Si 0.4697 0 0.6667 1\nO1 O 0.4135 0.2669 0.7858 1\n"


def written(symbol, atoms, cell=CELL, *, operators=True):
    listed = "".join(f"{operator.triplet()}\n" for operator in gemmi.SpaceGroup(symbol).operations())
    loop = f"loop_\n_symmetry_equiv_pos_as_xyz\n{listed}" if operators else ""
    return f"{cell}_symmetry_space_group_name_H-M '{symbol}'\n{loop}{SITES}{atoms}"


def expanded(text, cell=CELL, digits=6):
    structure = gemmi.make_small_structure_from_block(gemmi.cif.read_string(text).sole_block())
    rows = []
    for number, site in enumerate(structure.get_all_unit_cell_sites(), 11):
        position = " ".join(f"{x % 1:.{digits}f}" for x in site.fract)
        rows.append(f"{site.type_symbol}{number} {site.type_symbol} {position} {site.occ:g}\n")
    return written("P 1", "".join(rows), cell)


def score(seed, candidate):
    return fidelity.score(seed, candidate, options=fidelity.Options(symmetry=True))


def row(text, label):
    return next(line for line in text.splitlines() if line.startswith(f"{label} "))


QUARTZ = written("P 32 2 1", ATOMS)
P1 = expanded(QUARTZ)
# The oxygen under -y,x-y,z+2/3, and the silicon one cell along b.
EQUIVALENT = written("P 32 2 1", "Si1 Si 0.4697 1 0.6667 1\nO1 O 0.7331 0.1466 0.4525 1\n")
CUBIC = CELL.replace("5.4054", "4.916").replace("120", "90")
SALT = written("F m -3 m", "Na1 Na 0 0 0 0.8\nK1 K 0 0 0 0.2\nCl1 Cl 0.5 0.5 0.5 1\n", CUBIC)


@pytest.mark.parametrize("other", [EQUIVALENT, P1, expanded(QUARTZ, digits=4)], ids=["sites", "P1", "four digits"])
def test_another_description_is_intact_only_with_the_option(other):
    assert_intact(QUARTZ, other, symmetry=True)
    assert not fidelity.score(QUARTZ, other).intact


def test_what_an_expansion_cannot_keep_is_named():
    assert "site labels" in score(QUARTZ, P1).not_compared
    assert score(QUARTZ, EQUIVALENT).not_compared == ()


def test_a_cell_expanded_by_pymatgen():
    from pymatgen.core import Lattice, Structure

    species = [{"Na": 0.8, "K": 0.2}, "Cl"]
    salt = Structure.from_spacegroup("Fm-3m", Lattice.cubic(4.916), species, [[0, 0, 0], [0.5, 0.5, 0.5]])
    atoms = [(element, site.frac_coords, share) for site in salt for element, share in site.species.items()]
    rows = [f"{element}{n} {element} {x} {y} {z} {share}\n" for n, (element, (x, y, z), share) in enumerate(atoms)]
    assert len(rows) == 12
    assert_intact(SALT, written("P 1", "".join(rows), CUBIC), symmetry=True)


def test_the_symbol_gives_the_operators_where_none_are_listed():
    assert_intact(written("P 32 2 1", ATOMS, operators=False), P1, symmetry=True)
    assert not score(written("P 31 2 1", ATOMS, operators=False), P1).intact


def test_one_site_and_two_origins():
    silicon = written("F d -3 m:2", "Si1 Si 0.125 0.125 0.125 1\n", CUBIC)
    unsaid = written("F d -3 m", "Si1 Si 0.125 0.125 0.125 1\n", CUBIC, operators=False)
    assert_intact(unsaid, expanded(silicon, CUBIC), symmetry=True)


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [
        ("0.4135", "0.4136", "fract_x"),
        ("0.7858", "0.7", "fract_z"),
        ("O1 O ", "O1 F ", "type_symbol"),
        ("0.7858 1", "0.7858 0.9", "occupancy"),
    ],
)
@pytest.mark.parametrize("describe", [str, expanded], ids=["as it is", "expanded"])
def test_a_changed_site_is_one_change_for_all_its_images(old, new, step, describe):
    change = only_change(QUARTZ, describe(edited(QUARTZ, old, new)), symmetry=True)
    assert (change.path, change.kind, change.severity) == (f"data_x > atom_site > O1 > {step}", "corrupted", "critical")
    assert QUARTZ.splitlines()[change.seed.line - 1].startswith("O1 ")
    assert only_change(P1, edited(QUARTZ, old, new), symmetry=True).severity == "critical"


@pytest.mark.parametrize("label", ["Si11", "Si13", "O14", "O17", "O19"])
@pytest.mark.parametrize(("column", "value"), [(1, "Ge"), (2, "0.123"), (4, "0.9"), (5, "0.5")])
def test_a_changed_image_is_one_change_at_its_line(label, column, value):
    cells = row(P1, label).split()
    cells[column] = value
    candidate = edited(P1, row(P1, label), " ".join(cells))
    change = only_change(QUARTZ, candidate, symmetry=True)
    assert (change.path.split()[-1], change.kind, change.severity) == (COLUMNS[column], "corrupted", "critical")
    assert candidate.splitlines()[change.candidate.line - 1].startswith(label)


def test_lost_doubled_and_misplaced_images():
    image, other = row(P1, "O16"), row(P1, "O17")
    assert only_change(QUARTZ, edited(P1, image, ""), symmetry=True).kind == "deleted"
    assert only_change(QUARTZ, edited(P1, image, f"{image}\n{image}"), symmetry=True).kind == "added"
    assert not score(QUARTZ, edited(P1, image, other)).intact
    without_oxygen = expanded(edited(QUARTZ, row(QUARTZ, "O1"), ""))
    assert summary(score(QUARTZ, without_oxygen)) == [("data_x > atom_site > O1", "deleted", "critical")]
    assert only_change(QUARTZ, expanded(QUARTZ + "H1 H 0.1 0.3 0.2 1\n"), symmetry=True).kind == "added"


@pytest.mark.parametrize("other", [EQUIVALENT, P1], ids=["sites", "P1"])
def test_the_cell_is_never_scaled(other):
    assert summary(score(QUARTZ, edited(other, "5.4054", "5.4055"))) == [
        ("data_x > cell_length_c", "corrupted", "critical")
    ]


@pytest.mark.parametrize(
    ("seed", "candidate"),
    [
        (QUARTZ, edited(QUARTZ, "P 32 2 1", "P 31 2 1")),
        (QUARTZ, written("P 31 2 1", ATOMS)),
        (QUARTZ, written("P 1", ATOMS)),
        (QUARTZ, edited(QUARTZ, "y,x,-z\n", "")),
        (QUARTZ, edited(P1, "'P 1'", "'P 32 2 1'")),
        (QUARTZ, edited(P1, "'P 1'", "'P -1'")),
        (P1, edited(QUARTZ, "P 32 2 1", "P 31 2 1")),
        (P1, edited(QUARTZ, "P 32 2 1", "P 1")),
        # A subgroup that happens to give the same atoms.
        (SALT, written("F -4 3 m", SALT.partition(SITES)[2], CUBIC)),
    ],
    ids=range(9),
)
def test_a_wrong_space_group_is_caught(seed, candidate):
    changes = score(seed, candidate).changes
    assert changes
    assert all(change.severity == "critical" and "atom_site" not in change.path for change in changes)


def test_the_group_in_another_spelling():
    seed = written("P 1 21/c 1", ATOMS)
    assert_intact(seed, edited(edited(seed, "P 1 21/c 1", "P2_1/c"), "-x,y+1/2,", "-x,y-1/2,"), symmetry=True)
    assert only_change(seed, edited(seed, "P 1 21/c 1", "P 21/n"), symmetry=True).severity == "critical"


def test_uncertainties_and_ellipsoids_go_with_the_site():
    seed = (FIXTURES / "crystal" / "quartz.cif").read_text().partition("loop_\n_geom")[0]
    # The operator y,x,-z exchanges a and b, and reverses c.
    moved = edited(seed, "0.4135(3) 0.2669(2) 0.7858(2)", "0.2669(2) 0.4135(3) 0.2142(2)")
    turned = edited(
        moved,
        "0.0158(3) 0.0117(3) 0.0115(2) 0.0090(2) -0.0031(2) -0.0046(2)",
        "0.0117(3) 0.0158(3) 0.0115(2) 0.0090(2) 0.0046(2) 0.0031(2)",
    )
    assert_intact(seed, turned, symmetry=True)
    assert {change.path.split()[-1] for change in score(seed, moved).changes} == {"U_11", "U_22", "U_13", "U_23"}
    assert only_change(seed, edited(turned, "0.4135(3)", "0.4135"), symmetry=True).path.endswith("O1 > fract_y")


@pytest.mark.parametrize("new", ["?", "1e999", "x", "[1]", "0.1 0.2", ""])
def test_no_candidate_raises(new):
    for old in (row(P1, "O16").split()[2], "x,y,z", "'P 1'", "120", "_atom_site_label", "_atom_site_fract_x"):
        report = score(QUARTZ, P1.replace(old, new, 1))
        assert not report.intact or (old, new) == ("'P 1'", "?")
        assert "parser-failed" not in codes(report)


def test_the_option_needs_its_extra_whatever_the_documents_hold(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymatgen", None)
    with pytest.raises(fidelity.FidelityError, match='needs the "symmetry" extra'):
        score("data_x _a 1", "data_x _a 1")
    assert fidelity.score(QUARTZ, QUARTZ).intact


def test_pymatgen_is_loaded_only_for_the_option_and_says_nothing():
    program = (
        "import sys, fidelity; seed, candidate = sys.argv[1:]; fidelity.score(seed, candidate);"
        "assert 'pymatgen' not in sys.modules and 'numpy' not in sys.modules;"
        "assert fidelity.score(seed, candidate, options={'symmetry': True}).intact"
    )
    result = subprocess.run([sys.executable, "-c", program, QUARTZ, P1], capture_output=True, text=True, check=False)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_symbol_is_true_of_its_group_at_any_origin():
    """As quartz is often published: the origin is two thirds along c from that of the tables."""
    listed = QUARTZ[QUARTZ.index("x,y,z\n") : QUARTZ.index(SITES)]
    shifted = edited(QUARTZ, listed, "x,y,z\ny,x,2/3-z\n-y,x-y,2/3+z\n-x,-x+y,1/3-z\n-x+y,-x,1/3+z\nx-y,-y,-z\n")
    shifted = edited(shifted, ATOMS, "Si1 Si 0.4697 0 0 1\nO1 O 0.4135 0.2669 0.1191 1\n")
    cell = expanded(edited(shifted, "_symmetry_space_group_name_H-M 'P 32 2 1'\n", ""))
    assert_intact(cell, shifted, symmetry=True)
    assert only_change(cell, edited(shifted, "P 32 2 1", "P 31 2 1"), symmetry=True).severity == "critical"
