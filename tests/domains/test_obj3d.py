"""Wavefront OBJ and MTL, as https://paulbourke.net/dataformats/obj/ defines them."""

import random

import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

SHED = (FIXTURES / "obj3d" / "shed.obj").read_text(encoding="utf-8")
PAINTS = (FIXTURES / "obj3d" / "paints.mtl").read_text(encoding="utf-8")

POINTS = [(x, y, 0) for x in range(4) for y in range(4)]
SQUARES = [(at, at + 1, at + 5, at + 4) for at in range(11) if at % 4 < 3]
MESHES = {
    "grid": (POINTS, SQUARES),
    # Every vertex is there twice, and only the winding tells the two apart.
    "two-sided": (POINTS * 2, SQUARES + [tuple(at + 16 for at in reversed(face)) for face in SQUARES]),
    "unwelded": ([POINTS[at] for face in SQUARES for at in face], [tuple(range(at, at + 4)) for at in range(0, 36, 4)]),
}
each_mesh = pytest.mark.parametrize(("points", "faces"), MESHES.values(), ids=MESHES)


def obj(points, faces, shuffle=None):
    order = list(range(len(points)))
    if shuffle is not None:
        rng = random.Random(shuffle)
        rng.shuffle(order)
        faces = [face[(first := rng.randrange(4)) :] + face[:first] for face in rng.sample(faces, len(faces))]
    lines = ["v {} {} {}".format(*points[at]) for at in order]
    return "\n".join(lines + ["f " + " ".join(str(order.index(at) + 1) for at in face) for face in faces])


@each_mesh
@pytest.mark.parametrize("shuffle", range(3))
def test_a_renumbering_is_intact(points, faces, shuffle):
    assert_intact(obj(points, faces), obj(points, faces, shuffle))


@each_mesh
@pytest.mark.parametrize("shuffle", [None, 1, 2])
def test_one_edit_is_one_change_under_any_numbering(points, faces, shuffle):
    def after(points, faces):
        return summary(fidelity.score(seed, obj(points, faces, shuffle)))

    seed = fidelity.parse(obj(points, faces))
    for face in ((0, *faces[4][1:]), faces[4][::-1], faces[4][:3], (faces[4][1], faces[4][0], *faces[4][2:])):
        assert after(points, [*faces[:4], face, *faces[5:]]) == [("face 5 > corners", "corrupted", "critical")]
    assert after(points, faces[:4] + faces[5:]) == [("face 5", "deleted", "critical")]
    for point in ((7, 8, 9), points[0]):
        assert after([*points[:6], point, *points[7:]], faces) == [("vertex 7 > position", "corrupted", "critical")]


def test_a_corner_that_passes_to_a_duplicate_vertex_opens_a_seam():
    seed = obj([*POINTS, POINTS[5]], SQUARES)
    assert only_change(seed, obj([*POINTS, POINTS[5]], [(0, 1, 16, 4), *SQUARES[1:]])).path == "face 1 > corners"
    # The only face of a vertex may take its duplicate, since the two then just change their numbers.
    assert_intact(obj([*POINTS, POINTS[0]], SQUARES), obj([*POINTS, POINTS[0]], [(16, 1, 5, 4), *SQUARES[1:]]))


def test_a_lost_vertex_line_damages_every_face_whose_indices_it_shifts():
    seed = obj(POINTS, SQUARES)
    report = fidelity.score(seed, edited(seed, "v 3 0 0\n", ""))
    assert summary(report) == [
        ("vertex 13", "deleted", "critical"),
        *((f"face {number} > corners", "corrupted", "critical") for number in (7, 8, 9)),
    ]
    assert codes(report) == ["index-out-of-range"]


def test_a_mesh_that_was_moved_keeps_its_faces():
    report = fidelity.score(obj(POINTS, SQUARES), obj([(x, y, 1) for x, y, _ in POINTS], SQUARES))
    assert [change.path for change in report.changes] == [f"vertex {number} > position" for number in range(1, 17)]


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        (SHED, "f -3 -2 -1", "f 10 11 12"),
        (SHED, "f 1/1 5/4 6/3 2/2", "f\t6/-2 2/2  1/1 -4/4"),
        (SHED, "v 3 2.2 0", "v +3.000 22e-1 -0 1"),
        (SHED, "vt 1 1", "vt 1 1 0"),
        (SHED, "vt 1 0", "vt 1"),
        (SHED, "f -3 -2 -1", "f 10// 11// 12//"),
        (SHED, "g walls\n", "g walls\nusemap off\nlod 0\n"),
        (SHED, " \\\n ", ""),
        (SHED, "g walls\nusemtl planks\n", "usemtl planks\ns 0\ng walls\n"),
        (SHED, "f 3/1 7/4", "usemtl planks\nf 3/1 7/4"),
        (PAINTS, "Ks 0.02\nNs 12\n", "Ns 12.00\nKs .02 .02 .02\n"),
        (PAINTS, PAINTS, "\n\n".join(PAINTS.strip().split("\n\n")[index] for index in (0, 3, 1, 2))),
    ],
    ids=lambda text: text[:16],
)
def test_the_same_written_otherwise(text, old, new):
    assert_intact(text, edited(text, old, new))


@pytest.mark.parametrize(
    ("text", "old", "new", "path", "severity"),
    [
        (SHED, "v 3 2.2 0", "v 3 2.21 0", "vertex 6 > position", "critical"),
        (SHED, "f -3 -2 -1", "f -1 -2 -3", "roof > face 6 > corners", "critical"),
        (SHED, "f 1/1 5/4", "f 1/4 5/1", "walls > face 1 > corners", "critical"),
        (SHED, "l -4 -3", "l -4 -2", "roof > line 1 > corners", "critical"),
        (SHED, "usemtl planks", "usemtl glass", "walls > face 1 > material", "critical"),
        (SHED, "usemtl felt\n", "", "roof > face 5 > material", "critical"),
        (SHED, "paints.mtl", "points.mtl", "mtllib", "critical"),
        (SHED, "g walls", "g sides", "walls > face 1 > group", "major"),
        (SHED, "s 1", "s off", "roof > face 5 > smoothing", "major"),
        (SHED, "vt 1 1", "vt 1 0.5", "texture vertex 3 > coordinates", "major"),
        (SHED, "0.98 0.196", "0.98 0.2", "normal > direction", "major"),
        (SHED, "0.6 0.6 0.7", "0.6 0.6 0.9", "vertex 9 > weight or colour", "major"),
        (SHED, "lod 20", "lod 30", "roof > face 6 > display", "major"),
        (SHED, "garden", "tool", "comment 1", "minor"),
        (PAINTS, "Kd 0.55 0.4 0.25", "Kd 0.25 0.4 0.55", "material planks > Kd", "critical"),
        (PAINTS, "wood/planks", "wood/Planks", "material planks > map_Kd", "critical"),
        (PAINTS, "newmtl glass", "newmtl glass #2", "material glass > name", "critical"),
    ],
    ids=lambda text: text[:16],
)
def test_one_edit_is_one_change(text, old, new, path, severity):
    assert summary(fidelity.score(text, edited(text, old, new))) == [(path, "corrupted", severity)]


def test_a_changed_material_is_reported_at_its_statement():
    change = only_change(SHED, "\n" + edited(SHED, "usemtl planks", "usemtl glass"))
    assert (change.seed.line, change.candidate.line, change.before, change.after) == (18, 19, "planks", "glass")


def test_a_setting_with_no_faces_is_content_but_does_not_come_from_losing_them():
    seed = "v 0 0 0\nv 1 0 0\nv 0 1 0\ng empty\ng front\nf 1 2 3\ng back\nf 3 2 1\n"
    assert summary(fidelity.score(seed, edited(seed, "g empty\n", ""))) == [("g empty", "deleted", "minor")]
    assert only_change(seed, edited(seed, "f 3 2 1\n", "")).path == "back > face 2"


def test_a_free_form_curve_points_to_its_vertices():
    curve = "cstype bezier\ndeg 2\ncurv 0 1 {}\nparm u 0 1\nend\n"
    seed = "v 0 0 0\nv 1 1 0\nv 2 0 0\n" + curve.format("1 2 3")
    renumbered = "v 1 1 0\nv 0 0 0\nv 2 0 0\n"
    assert_intact(seed, renumbered + curve.format("2 1 3"))
    assert only_change(seed, renumbered + curve.format("1 2 3")).severity == "critical"


@pytest.mark.parametrize("element", ["f 1 2 3", "curv 0 1 1 2 3"])
@pytest.mark.parametrize("setting", ["usemtl tin", "usemap rust", "lod 5", "bevel on", "c_interp on", "d_interp on"])
def test_a_setting_holds_only_for_what_follows_it(setting, element):
    head = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
    seed, candidate = f"{head}{setting}\n{element}\nf 3 2 1\n", f"{head}{element}\n{setting}\nf 3 2 1\n"
    assert only_change(seed, candidate).kind == "corrupted"


def test_a_huge_display_setting_is_kept_as_a_statement():
    seed = f"{SHED}usemap {'a' * 400}\nlod 1\nf 1 2 3\n"
    assert only_change(seed, edited(seed, "a\nlod", "b\nlod")).path == "usemap"


def test_the_order_of_two_materials_with_one_name_counts():
    red, blue = "newmtl paint\nKd 1 0 0\n", "newmtl paint\nKd 0 0 1\n"
    assert not fidelity.score(red + blue, blue + red).intact


def test_numbers_may_be_respelt_in_the_options_of_a_texture_but_not_in_its_name():
    seed = "newmtl wall\nKd 1 1 1\nbump -bm 0.50 -clamp on brick 01 a#1.png\n"
    assert_intact(seed, edited(seed, "0.50", ".5"))
    for old, new in (("01", "1"), ("#1", "#2")):
        assert only_change(seed, edited(seed, old, new)).severity == "critical"


SPELLINGS = [
    sign + whole + fraction
    for sign in ("", "-")
    for whole in ("0", "00", "7", "10", "10000000000")
    for fraction in ("", ".", ".0", ".50", ".05", ".5.", ".0e1")
]


def test_coordinates_are_equal_where_their_values_are():
    def value(word):
        return word if word.endswith(".5.") else float(word)

    mesh = fidelity.parse("".join(f"v {word} 1 {word}\n" for word in SPELLINGS), "obj3d")
    digests = [vertex.children[0].digest for vertex in nodes(mesh, "vertex")]
    pairs = set(zip(digests, map(value, SPELLINGS), strict=True))
    assert len(pairs) == len(set(digests)) == len(set(map(value, SPELLINGS)))


def test_a_mesh_may_be_split_over_files():
    first, second = ([(x, y, z) for x, y, _ in POINTS] for z in (0, 1))
    whole = obj(first + second, SQUARES + [tuple(at + 16 for at in face) for face in SQUARES])
    assert_intact({"both.obj": whole}, {"lower.obj": obj(first, SQUARES), "upper.obj": obj(second, SQUARES)})


def test_the_tolerance_applies_to_each_coordinate():
    assert_intact(SHED, SHED.replace("2.2", "2.2001"), tolerance=0.001)


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("f -3 -2 -1", "f 10 11 13", "index-out-of-range"),
        ("f -3 -2 -1", "f 0 11 12", "index-out-of-range"),
        ("f -3 -2 -1", "f -13 -2 -1", "index-out-of-range"),
        ("f 1/1 5/4", "f 1/5 5/4", "index-out-of-range"),
        ("usemtl felt", "usemtl slate", "undefined-material"),
        ("f -3 -2 -1", "f -3 -2", "syntax"),
        ("f 1/1 5/4", "f 1/1 5", "syntax"),
        ("f -3 -2 -1", f"f -3 -2 {'9' * 5000}", "syntax"),
        ("v 3 0 2", "v 3 0 two", "syntax"),
    ],
    ids=lambda text: text[:20],
)
def test_problems(old, new, code):
    seed = {"shed.obj": SHED, "paints.mtl": PAINTS}
    report = fidelity.score(seed, {**seed, "shed.obj": edited(SHED, old, new)})
    assert codes(report) == [code]
    assert len(report.changes) <= 2


@pytest.mark.parametrize("text", [SHED, PAINTS], ids=["obj", "mtl"])
@pytest.mark.parametrize("name", [None, "download"])
def test_detection(name, text):
    assert likely_domains(name, text) == ["obj3d"]
