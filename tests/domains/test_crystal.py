import random
import re

import gemmi
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

FOLDER = FIXTURES / "crystal"
QUARTZ = (FOLDER / "quartz.cif").read_text()
PEPTIDE = (FOLDER / "peptide.mmcif").read_text()
DICTIONARY = (FOLDER / "dictionary.cif").read_text()
CIF2 = "#\\#CIF_2.0\n"
OXYGEN = "O1  O  0.4135(3) 0.2669(2) 0.7858(2) 1"


def block(body, head=""):
    return f"{head}data_sample\n_cell_length_b 7\n{body}\n"


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("text", [QUARTZ, PEPTIDE, DICTIONARY, "DATA_x _cell_length_a 5\n"])
def test_bare_text_is_recognised(text):
    document = fidelity.parse(text)
    assert (document.domain, document.problems) == ("crystal", ())


@pytest.mark.parametrize("alias", ["cif", "mmcif"])
def test_aliases(alias):
    assert fidelity.parse(QUARTZ, alias).domain == "crystal"


@pytest.mark.parametrize(
    ("seed", "old", "new", "path", "severity"),
    [
        (QUARTZ, "0.4697(1)", "0.4698(1)", "data_quartz > atom_site > Si1 > fract_x", "critical"),
        (QUARTZ, "Si1 Si ", "Si1 Ge ", "data_quartz > atom_site > Si1 > type_symbol", "critical"),
        (QUARTZ, "0.7858(2) 1", "0.7858(2) 0.5", "data_quartz > atom_site > O1 > occupancy", "critical"),
        (QUARTZ, "5.4054(3)", "5.4054", "data_quartz > cell_length_c", "critical"),
        (QUARTZ, "P 32 2 1", "P 31 2 1", "data_quartz > symmetry_space_group_name_H-M", "critical"),
        (QUARTZ, "1/3-z", "1/2-z", "data_quartz > symmetry_equiv_pos > row 5 > as_xyz", "critical"),
        (QUARTZ, "0.0158(3)", "0.0185(3)", "data_quartz > atom_site_aniso > O1 > U_11", "major"),
        (QUARTZ, "general", "special", "comment 2", "minor"),
        (PEPTIDE, "6.870", "6.780", "data_0XYZ > atom_site > A SER 2 OG B > Cartn_x", "critical"),
        (
            DICTIONARY,
            "matrix",
            "vector",
            "data_sample_dictionary > save_sample.orientation > import.get > table > save",
            "major",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_changed_value_is_one_change_at_its_line(seed, old, new, path, severity):
    change = only_change(seed, edited(seed, old, new))
    assert (change.path, change.kind, change.severity) == (path, "corrupted", severity)
    assert change.seed.line == change.candidate.line == line_of(seed, old)


def test_a_label_is_essential_where_it_alone_names_the_element():
    seed = block("loop_ _atom_site_label _atom_site_fract_x\nMg1 0.1\nO1 0.2")
    assert only_change(seed, edited(seed, "Mg1", "Al1")).severity == "critical"
    assert only_change(QUARTZ, edited(QUARTZ, "Si1 Si ", "Si7 Si ")).severity == "major"


@pytest.mark.parametrize(
    ("seed", "same", "different"),
    [
        ("_a 1\n_b 2", "_b 2 _a\n1", "_a 2\n_b 1"),
        ("_cell_length_a 5", "_CELL.Length_A 5", "_cell_length_c 5"),
        ("_symmetry_Int_Tables_number 2", "_space_group_IT_number 2", "_space_group_IT_number 3"),
        ("_a cubic", '_a "cubic"', "_a Cubic"),
        ("_a 'two words'", "_a\n;\n two\n words\n;", "_a twowords"),
        ("_a 'it's so'", '_a "it\'s so"', "_a 'its so'"),
        ("_a 'x #y'", '_a "x #y"', "_a x #y"),
        ("_a unbroken", "_a\n;\\\nun\\\nbroken\n;", "_a\n;\nun\\\nbroken\n;"),
        ("_a 0.50", "_a +5E-1", "_a 0.51"),
        ("_a 5.4307(2)", "_a 5.43070(20)", "_a 5.43070(2)"),
        ("_a 5.4307(2)", "_a 54.307e-1(2)", "_a 5.4307(3)"),
        ("_a 5.4307(2)", "_a '5.4307(2)'", "_a 5.4307"),
        ("_a ?", "_a\n?", "_a ."),
        ("_a '?'", "_a\n;?\n;", "_a ?"),
        ("_a '.'", '_a "."', "_a ."),
        ("_database_code_amcsd 0018811", "_database_code_amcsd '0018811'", "_database_code_amcsd 18811"),
        ("_entry.id 1E10", "_entry.id '1E10'", "_entry.id 10E9"),
        ("_a 1/2+x,-y,z", "_a 'X+0.5, -Y, +Z'", "_a 1/2-x,-y,z"),
        ("_a -x+y,-x,z+2/3", "_a y-x,-x,0.6667+z", "_a y-x,-x,0.67+z"),
        ("_a x,y,z+1/2", "_a x,y,2/4+z", "_a x,y,z-1/2"),
        ("_a 1\n_b 2", "loop_ _b _a 2 1", "loop_ _b _a 1 2"),
        ("loop_ _a _b _c 1 2 3", "loop_ _c 3 loop_ _a 1 _b 2", "loop_ _c 3 loop_ _a 1"),
        ("loop_ _a _b 1 2 _c 3", "loop_ _b _c 2 3 _a 1", "loop_ _b _c 3 2 _a 1"),
        ("loop_ _a _b\n1 x\n2 y", "LOOP_ _b _a y 2 x\n1", "loop_ _a _b\n1 y\n2 x"),
        ("_shelx_res_file\n;\nA 1\nB 2\n;", "_shelx_res_file\n;\nA 1  \nB 2\n;", "_shelx_res_file\n;\nA 1 B 2\n;"),
        ("_p.seq_one_letter_code GSGA", "_p.seq_one_letter_code\n;GS\nGA\n;", "_p.seq_one_letter_code GSAG"),
        ("save_f _a 1 save_ _b 2", "_b 2 SAVE_F _a 1 save_", "save_f _a 1 _b 2 save_"),
        ("_a 1\ndata_two _a 2", "_a 1\nDATA_TWO _a 2.0", "_a 2\ndata_two _a 1"),
        ("_a 1 # why", "#why\n#\n_a 1", "_a 1"),
    ],
)
def test_same_and_different(seed, same, different):
    assert_intact(block(seed), block(same))
    report = fidelity.score(block(seed), block(different))
    assert report.changes
    assert not report.problems


@pytest.mark.parametrize(
    ("seed", "same", "different"),
    [
        ("_a [1 2 [x]]", "_a [ 1.0 '2'\n['x'] ]", "_a [2 1 [x]]"),
        ("_a {'k':1 'l':[2]}", '_a {"l": [2] """k""":1}', "_a {'K':1 'l':[2]}"),
        ("_a [a:b :c]", "_a ['a:b' ':c']", "_a [a b c]"),
        ("_a '''it's\n_so'''", '_a "it\'s _so"', "_a '''it's'''"),
        ("_a\n;> \\\n> one\n> ;two\n;", "_a 'one ;two'", "_a '> one > ;two'"),
        ("_a []", "_a [ ]", "_a {}"),
        ("_a ['#x'] # c", '_a [ # c\n"#x"]', "_a [] # c"),
    ],
)
def test_same_and_different_in_cif_2(seed, same, different):
    assert_intact(block(seed, CIF2), block(same, CIF2))
    report = fidelity.score(block(seed, CIF2), block(different, CIF2))
    assert report.changes
    assert not report.problems


def test_cif_1_rewritten_as_cif_2():
    report = fidelity.score(FOLDER / "quartz.cif", FOLDER / "quartz.cif2")
    assert report.intact
    assert report.not_compared == ("CIF version",)
    assert summary(fidelity.score(block("", CIF2), block(""))) == [("CIF version", "deleted", "minor")]
    assert codes(fidelity.score(block("_a 'it's'"), block("_a 'it's'", CIF2))) == ["syntax"]


def test_a_tolerance_applies_to_a_number_with_an_uncertainty():
    assert_intact(QUARTZ, edited(QUARTZ, "5.4054(3)", "5.4055(3)"), tolerance=0.0001)
    assert only_change(QUARTZ, edited(QUARTZ, "5.4054(3)", "5.4056(3)"), tolerance=0.0001)
    assert only_change(QUARTZ, edited(QUARTZ, "5.4054(3)", "5.4055"), tolerance=0.0001)


def test_a_loop_that_loses_all_rows_but_one():
    shorter = edited(QUARTZ, OXYGEN, "")
    assert summary(fidelity.score(QUARTZ, shorter)) == [("data_quartz > atom_site > O1", "deleted", "critical")]
    assert summary(fidelity.score(shorter, QUARTZ)) == [("data_quartz > atom_site > O1", "added", "critical")]
    seed = block("loop_ _k.id _k.size\na 1\nb 2")
    assert summary(fidelity.score(seed, block("_k.size 2 _k.id b"))) == [("data_sample > k > a", "deleted", "major")]


def test_a_loop_of_one_row_is_located_by_its_lines():
    seed = block("loop_\n_atom_site_label\n_atom_site_fract_x\nFe1 0.25")
    value, tag = (only_change(seed, edited(seed, *edit)) for edit in (("0.25", "0.35"), ("fract", "frac")))
    assert (value.path, value.seed.line, tag.seed.line) == ("data_sample > atom_site > Fe1 > fract_x", 6, 5)


def test_a_lost_column_is_one_change():
    candidate = re.sub(r"(?m)^_atom_site.occupancy\n| (1.00|0.60|0.40)(?= )", "", PEPTIDE)
    assert summary(fidelity.score(PEPTIDE, candidate)) == [("data_0XYZ > atom_site > occupancy", "deleted", "critical")]


class TestSymmetryCodes:
    SWAPPED = edited(QUARTZ, "'-x+y, -x, 1/3+z'\n'y, x, -z'", "'y, x, -z'\n'-x+y, -x, 1/3+z'")

    def test_operators_in_another_order_change_what_a_code_means(self):
        change = only_change(QUARTZ, self.SWAPPED)
        assert change.path.endswith("site_symmetry_2")
        assert (change.before, change.after) == ("3_664 (-x+y+1,-x+1,z-2/3)", "3_664 (y+1,x+1,-z-1)")

    def test_unless_the_codes_follow(self):
        assert_intact(QUARTZ, edited(self.SWAPPED, "3_664", "4_664"))

    def test_or_there_are_none(self):
        assert_intact(*(text[: text.index("loop_\n_geom")] for text in (QUARTZ, self.SWAPPED)))

    def test_ids_keep_the_meaning(self):
        head = "loop_ _geom_bond_distance _geom_bond_site_symmetry_2 1.5 2_655 1.6 2\n"
        head += "loop_ _space_group_symop_id _space_group_symop_operation_xyz\n"
        seed = block(head + "1 x,y,z\n2 -x,-y,-z")
        assert_intact(seed, block(head.replace("1.6 2", "1.6 2_555") + "2 -x,-y,-z\n1 x,y,z"))
        assert not fidelity.score(seed, block(head + "2 x,y,z\n1 -x,-y,-z")).intact


class TestRaggedLoops:
    @staticmethod
    def rows(count):
        return [[f"C{n}", "C", f"0.{n}11(2)", f"0.{n}52", f"0.{n}93", "Uani", "1"] for n in range(1, count + 1)]

    @staticmethod
    def written(rows, cut):
        names = ("label", "type_symbol", "fract_x", "fract_y", "fract_z", "adp_type", "occupancy")
        lines = [" ".join(part) for row in rows for part in (row[:cut], row[cut:])]
        return block("\n".join(["loop_", *(f"_atom_site_{name}" for name in names), *lines]))

    @pytest.mark.parametrize("cut", [7, 6, 4, 1], ids=lambda cut: f"{cut} values on a row's first line")
    @pytest.mark.parametrize("row", [0, 3, 7])
    @pytest.mark.parametrize("damage", ["", "0.5 0.5"], ids=["lost", "added"])
    def test_one_value_costs_its_row(self, cut, row, damage):
        rows = self.rows(8)
        seed = self.written(rows, cut)
        rows[row][3] = damage
        report = fidelity.score(seed, self.written(rows, cut))
        assert summary(report) == [(f"data_sample > atom_site > C{row + 1}", "corrupted", "critical")]
        assert codes(report) == ["ragged-row"]

    def test_two_faults_that_cancel_out(self):
        rows = self.rows(12)
        seed = self.written(rows, 7)
        rows[1][3], rows[9][3] = "", "0.5 0.5"
        report = fidelity.score(seed, self.written(rows, 7))
        assert [change.path.split()[-1] for change in report.changes] == ["C2", "C10"]
        assert codes(report) == ["ragged-row"] * 2

    @pytest.mark.parametrize("length", range(1, 16))
    def test_rows_may_be_wrapped_anywhere(self, length):
        rows = self.rows(9)
        values = [value for row in rows for value in row]
        lines = [values[start : start + length] for start in range(0, len(values), length)]
        assert_intact(self.written(rows, 7), self.written(lines, length))

    def test_a_lost_tag_costs_little(self):
        report = fidelity.score(PEPTIDE, edited(PEPTIDE, "_atom_site.Cartn_y\n", ""))
        assert [(change.kind, change.severity) for change in report.changes] == [("deleted", "critical")]
        assert "ragged-row" in codes(report)


@pytest.mark.parametrize(
    ("seed", "old", "new", "code"),
    [
        (QUARTZ, "'O2 Si'", "'O2 Si", "syntax"),
        (QUARTZ, "'O2 Si'", "O2 Si", "syntax"),
        (QUARTZ, " Quartz\n", "\n", "syntax"),
        (QUARTZ, "_cell_angle_beta ", "", "syntax"),
        (QUARTZ, "loop_\n_atom_site_label", "_atom_site_label", "syntax"),
        (QUARTZ, "293 K\n;", "293 K", "syntax"),
        (QUARTZ, "title\n;", "title", "syntax"),
        (QUARTZ, "_cell_angle_beta ", "_cell_angle_alpha ", "repeated-tag"),
        (PEPTIDE, "GSGS\n;", "GSGS", "syntax"),
        (DICTIONARY, "matrix}]", "matrix}", "syntax"),
        (DICTIONARY, "save_\n", "", "syntax"),
        (DICTIONARY, "data_second_block", "data_sample_dictionary", "repeated-block"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_a_problem_and_stays_local(seed, old, new, code):
    report = fidelity.score(seed, edited(seed, old, new))
    assert set(codes(report)) == {code}
    assert report.retention > 0.85


def test_blocks_split_over_files():
    head, _, rest = PEPTIDE.partition("loop_\n_atom_site.group")
    tags, _, atoms = ("loop_\n_atom_site.group" + rest).partition("ATOM   1")
    first, _, second = ("ATOM   1" + atoms).partition("HETATM 7")
    parts = {
        "cell.cif": head,
        "chain.cif": f"data_0XYZ\n_entry.id 0XYZ\n{tags}{first}",
        "water.cif": f"data_0XYZ\n{tags}HETATM 7{second}",
        "quartz.cif": QUARTZ,
    }
    assert_intact({"all.cif": QUARTZ + PEPTIDE}, parts)
    change = only_change(
        {"all.cif": QUARTZ + PEPTIDE}, parts | {"water.cif": edited(parts["water.cif"], "4.480", "4.84")}
    )
    assert (change.candidate.file, change.candidate.line) == ("water.cif", line_of(parts["water.cif"], "4.480"))


def test_two_crystals_of_one_name_stay_apart():
    def files(names, sizes):
        return {
            f"{name}.cif": f"data_global _name {n} _size {size}"
            for n, (name, size) in enumerate(zip(names, sizes, strict=True))
        }

    assert_intact(files("ab", (5, 6)), files("cd", (5, 6)))
    assert not fidelity.score(files("ab", (5, 6)), files("cd", (6, 5))).intact


@pytest.mark.parametrize("text", [QUARTZ, PEPTIDE], ids=["quartz", "peptide"])
def test_we_read_what_gemmi_reads(text):
    def letters(value):
        return "".join(value.split())

    theirs = {}
    for item in gemmi.cif.read_string(text).sole_block():
        tags, values = ([item.pair[0]], [item.pair[1]]) if item.pair else (item.loop.tags, item.loop.values)
        for index, value in enumerate(values):
            content = value if gemmi.cif.is_null(value) else gemmi.cif.as_string(value)
            theirs.setdefault(tags[index % len(tags)], []).append(letters(content))
    ours = {}
    for child in next(nodes(fidelity.parse(text), "data block")).children:
        if child.kind.name != "loop":
            ours[f"_{child.title}"] = [letters(child.shown)]
            continue
        for index, column in enumerate(child.columns):
            # A symmetry code is shown with its operator after it.
            ours[column.children[0].shown] = [letters(row.children[index].shown.split(" (")[0]) for row in child.rows]
    assert ours == theirs
    assert {change.severity for change in fidelity.score(text, gemmi.cif.read_string(text).as_string()).changes} <= {
        "minor"
    }


def test_operators_mean_what_they_do_to_gemmi():
    spellings = [operator.triplet() for operator in gemmi.SpaceGroup("R -3 c:H").operations()]
    spellings += ["1/3+Y-X, 2/3-x, 2/3+z", "-y+2/3,-x+1/3,5/6+z", "x-y,-y,-z-1/2", "+x,+y,+z"]
    document = fidelity.parse("data_x loop_ _space_group_symop_operation_xyz " + " ".join(map(repr, spellings)))
    meanings = [node.meaning for node in nodes(document, "value")]
    assert meanings == [gemmi.Op(spelling).triplet() for spelling in spellings]


@pytest.mark.parametrize("seed", [QUARTZ, PEPTIDE, DICTIONARY], ids=["quartz", "peptide", "dictionary"])
def test_no_damage_breaks_the_parser(seed):
    original, rng = fidelity.parse(seed), random.Random(0)
    splinters = ["'", '"', "\n;", "'''", "[", "]", "{", "}", " loop_ ", " _", "#", " save_", ":", ""]
    for start in range(1, len(seed), 23):
        for candidate in (seed[:start], seed[:start] + rng.choice(splinters) + seed[start + rng.randrange(9) :]):
            assert "parser-failed" not in codes(fidelity.score(original, candidate))


def crystal(name, length, operator):
    return f"""data_{name}
_cell_length_a {length}
_cell_angle_alpha 90
loop_ _symmetry_equiv_pos_as_xyz
x,y,z
{operator}
loop_ _geom_bond_atom_site_label_1 _geom_bond_distance _geom_bond_site_symmetry_2
Na1 {length / 2} 2_655
Na2 2.5 1_555
"""


SALTS = crystal("one", 5.5, "-x,-y,z") + crystal("two", 6.25, "-x,y,-z") + crystal("three", 7, "x,-y,-z")


@pytest.mark.parametrize("names", [["two"], ["three"], ["two", "three"]])
def test_a_lost_data_line_is_one_change(names):
    report = fidelity.score(SALTS, re.sub(rf"data_({'|'.join(names)})\n", "", SALTS))
    assert summary(report) == [(f"data_{name}", "corrupted", "major") for name in names]
    assert codes(report) == ["repeated-tag"]


def test_a_lost_data_line_between_blocks_with_other_tags_is_still_a_change():
    seed = "data_global\n_journal_year 2031\n" + SALTS
    change = only_change(seed, edited(seed, "data_one\n", ""))
    assert (change.before, change.after, change.seed.line) == ("data_one", "(no data_ line)", 3)


def test_a_misspelt_data_line_hides_no_other_change():
    report = fidelity.score(SALTS, edited(edited(SALTS, "data_two", "dta_two"), "6.25", "6.3"))
    assert [change.after for change in report.changes] == ["dta_two", "(no data_ line)", "6.3"]


def test_a_lost_block_is_not_taken_for_a_lost_data_line():
    report = fidelity.score(SALTS, edited(SALTS, crystal("two", 6.25, "-x,y,-z"), ""))
    assert summary(report) == [("data_two", "deleted", "critical")]


def test_a_loop_with_no_values_that_ends_in_a_hash():
    assert codes(fidelity.parse("data_a\nloop_\n_b\n_c#", "cif")) == ["syntax"]
