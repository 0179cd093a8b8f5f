"""URDF, as https://wiki.ros.org/urdf/XML defines it."""

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, only_change, summary
from urdf_parser_py.urdf import URDF

import fidelity
from fidelity.detection import likely_domains

CRANE = (FIXTURES / "robotics" / "crane.urdf").read_text(encoding="utf-8")
CART = (FIXTURES / "robotics" / "cart.xacro").read_text(encoding="utf-8")
ENDS = '<parent link="a"/><child link="b"/>'
BOX, BALL = (
    f"<visual><geometry>{shape}</geometry></visual>" for shape in ('<box size="1 2 3"/>', '<sphere radius="1"/>')
)


def robot(content):
    return f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{content}</robot>'


def with_joint(content):
    return robot(f'<link name="a"/><link name="b"/><joint name="j" type="revolute">{ENDS}{content}</joint>')


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ('<origin xyz="0.10 1e-3 -0"/>', '<origin xyz=" .1  0.001 0.0"/>', True),
        ('<origin xyz="0.1 0.2 0"/>', '<origin xyz="0.2 0.1 0"/>', False),
        ('<origin xyz="21.600000000000001 0 0"/>', '<origin xyz="21.6 0 0"/>', True),
        ('<origin xyz="21.60000000001 0 0"/>', '<origin xyz="21.6 0 0"/>', False),
        ("", '<origin xyz="0 0 0" rpy="0.0 0 0"/>', True),
        ("", '<origin xyz="0 0 0" rpy="0 0 1"/>', False),
        ('<origin xyz="1 0 0"/>', '<origin xyz="1 0 0" rpy="0 0 0"/>', True),
        ('<origin xyz="1 0 0"/>', '<origin rpy="1 0 0"/>', False),
        ('<origin xyz="1 0 0"/>', '<origin xyz="0 0 0"/><origin xyz="1 0 0"/>', False),
        ('<origin xyz="0 0 0"/>', '<axis xyz="1 0 0"/>', True),
        ("", '<axis xyz="0 0 1"/>', False),
        ('<limit effort="1" velocity="2"/>', '<limit lower="0" upper="0" effort="1" velocity="2"/>', True),
        ("", '<limit effort="0" velocity="0"/>', False),
        ('<mimic joint="k"/>', '<mimic joint="k" multiplier="1" offset="0"/>', True),
        ('<mimic joint="k"/>', '<mimic joint="k" multiplier="0"/>', False),
        ('<axis xyz="0 1 0"/><origin xyz="1 0 0"/>', '<origin xyz="1 0 0"/><axis xyz="0 1 0"/>', True),
        ('<axis xyz="0 1 0" rpy="0 0 0"/>', '<axis xyz="0 1 0" rpy="0.0 0 0"/>', True),
        ('<origin xyz="1\u00a00 0"/>', '<origin xyz="1 0 0"/>', False),
        ('<origin xyz="${a / 2} 0 1"/>', '<origin xyz="${a / 2}  0.0 1."/>', True),
        ('<origin xyz="${a / 2 * b} 0 1"/>', '<origin xyz="${a / 2.0 * b} 0 1"/>', False),
        ('<vendor gain="0.50"/>', '<vendor gain="0.5"/>', True),
        ('<vendor serial="007"/>', '<vendor serial="7"/>', False),
        ("<!-- a note -->", "", False),
    ],
)
def test_a_joint(first, second, is_same):
    assert_same_or_changed(with_joint(first), with_joint(second), is_same)


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ('<link name="a"/><link name="b"/>', '<link name="b"/><link name="a"/>', True),
        (f'<link name="a">{BOX}</link><link name="b"/>', f'<link name="a"/><link name="b">{BOX}</link>', False),
        (f'<link name="a">{BOX}<collision/></link>', f'<link name="a"><collision/>{BOX}</link>', True),
        (f'<link name="a">{BOX}{BALL}</link>', f'<link name="a">{BALL}{BOX}</link>', False),
        ('<link name="1.0"/>', '<link name="1"/>', False),
        ("<gazebo><mu1>0.20</mu1><kp>1e6</kp></gazebo>", "<gazebo><kp>1000000</kp><mu1> .2 </mu1></gazebo>", True),
        # A joint in a gazebo block is SDF's, which has other defaults.
        ('<gazebo><joint><axis xyz="1 0 0"/></joint></gazebo>', "<gazebo><joint/></gazebo>", False),
        ('<xacro:property name="n"/><link name="${n}"/>', '<link name="${n}"/><xacro:property name="n"/>', False),
        ('<xacro:inertial><origin xyz="0 0 0"/></xacro:inertial>', "<xacro:inertial/>", False),
        ('<xacro:leg number="1"/>', '<xacro:leg number="1.0"/>', False),
    ],
)
def test_a_robot(first, second, is_same):
    assert_same_or_changed(robot(first), robot(second), is_same)


def test_links_and_joints_in_any_order_and_in_several_files():
    head, joint, rest = CRANE.partition('  <joint name="slew" type')
    joints, transmission, tail = (joint + rest).partition("  <transmission")
    assert_intact(
        CRANE, edited(head, '  <material name="ochre">', joints + '  <material name="ochre">') + transmission + tail
    )
    parts = {"links.urdf": f"{head}</robot>", "joints.urdf": f'<robot name="crane">{joint}{rest}'}
    assert_intact({"crane.urdf": CRANE}, parts)


def test_defaults_do_not_move_between_records():
    zero = '<visual><origin xyz="0 0 0"/></visual>'
    links = '<link name="a">{}</link><link name="b">{}</link>'
    assert_intact(robot(links.format(zero, "<visual/>")), robot(links.format("<visual/>", zero)))


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ('"revolute"', '"continuous"', "joint slew > type", "corrupted", "critical"),
        ('<parent link="jib"', '<parent link="mast"', "joint trolley > parent > link", "corrupted", "critical"),
        ('<child link="claw"', '<child link="mast"', "joint trolley > child > link", "corrupted", "critical"),
        ("0 0 0.8", "0 0 0.9", "joint slew > origin > xyz", "corrupted", "critical"),
        ('rpy="0 0 0"', 'rpy="0 1 0"', "link mast > inertial > origin > rpy", "corrupted", "critical"),
        ('<axis xyz="0 0 1"/>', "", "joint slew > axis", "deleted", "critical"),
        ('lower="-2.6"', 'lower="2.6"', "joint slew > limit > lower", "corrupted", "critical"),
        ('"3.5"', '"35"', "link mast > inertial > mass > value", "corrupted", "critical"),
        (
            ">48<",
            ">84<",
            "transmission slew_drive > actuator slew_motor > mechanicalReduction",
            "corrupted",
            "critical",
        ),
        (">50<", ">5<", "gazebo claw > sensor touch > update_rate", "corrupted", "major"),
        ("0.8 0.6", "0.8 0.5", "material ochre > color > rgba", "corrupted", "major"),
        ("<!-- follows the jib by a cable -->", "", "joint trolley > comment", "deleted", "minor"),
    ],
)
def test_a_change(old, new, path, kind, severity):
    assert summary(fidelity.score(CRANE, edited(CRANE, old, new))) == [(path, kind, severity)]


def test_a_joint_in_a_macro_is_read_as_one():
    change = only_change(CART, edited(CART, "continuous", "fixed"))
    assert (change.path, change.severity) == ("xacro:macro wheel > joint ${side}_axle > type", "critical")


@pytest.mark.parametrize("block", ['<inertial><mass value="{}"/></inertial>', '<origin xyz="0 0 {}"/>'])
def test_a_part_of_a_link_in_a_macro_is_read_as_one(block):
    seed, same, other = (robot(f'<xacro:macro name="m">{block.format(n)}</xacro:macro>') for n in ("2", "2.0", "${n}"))
    assert_intact(seed, same)
    assert only_change(seed, other).severity == "critical"


@pytest.mark.parametrize("part", ['<axis xyz="1 0 0"/>', '<dynamics damping="0"/>'])
def test_an_empty_axis_or_dynamics_is_no_default(part):
    assert codes(fidelity.score(with_joint(part), with_joint(part.split()[0] + "/>"))) == ["bad-value"]


def test_a_problem_in_a_joint_that_the_seed_has_too_is_shown_at_its_line():
    seed = with_joint("").replace("<child", "\n<child")
    (problem,) = fidelity.score(seed, edited(seed, '<link name="b"/>', "\n\n")).problems
    assert (problem.code, problem.span.line) == ("undefined-link", 4)


def test_a_misspelt_tag_leaves_what_it_holds():
    report = fidelity.score(CRANE, edited(CRANE, '<joint name="slew" type', '<jiont name="slew" type'))
    assert "syntax" in codes(report)
    assert not any("origin" in change.path for change in report.changes)


def test_a_misspelt_tag_in_a_macro_leaves_what_it_holds():
    seed = robot(
        '<xacro:macro name="m">\n<link name="a">\n<visual><origin xyz="0 0 0"/></visual>\n</link>\n</xacro:macro>'
    )
    report = fidelity.score(seed, edited(seed, "<link", "<lonk"))
    assert "syntax" in codes(report)
    assert not any("visual" in change.path for change in report.changes)


def test_a_misspelt_end_tag_closes_its_element_under_uneven_indentation():
    seed = edited(CRANE, '  <material name="ochre">', '<material name="ochre">')
    assert only_change(seed, edited(seed, "</material>", "</matarial>")).after == "</matarial>"


def test_a_tolerance_applies_to_each_number():
    assert_intact(CRANE, edited(CRANE, "1.5708", "1.5707963"), tolerance=1e-4)
    assert only_change(CRANE, edited(CRANE, "1.5708", "1.57"), tolerance=1e-4).severity == "critical"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('<child link="claw"', '<child link="hook"', ["undefined-link"]),
        ('<parent link="mast"/>', "", ["undefined-link"]),
        ('<child link="claw"', '<child link="jib"', ["repeated-parent"]),
        ('<joint name="trolley"', '<joint name="slew"', ["repeated-name"]),
        ("0 0 0.8", "0 0.8", ["bad-value"]),
        ('"3.5"', '"3,5"', ["bad-value"]),
    ],
)
def test_problems(old, new, expected):
    assert codes(fidelity.score(CRANE, edited(CRANE, old, new))) == expected


def test_a_problem_of_the_seed_is_not_new():
    seed = edited(CRANE, '<child link="claw"', '<child link="hook"')
    assert codes(fidelity.score(seed, edited(seed, "3.5", "4"))) == []


def test_detection():
    assert likely_domains("crane.xml", CRANE) == likely_domains(None, CART) == ["robotics"]
    assert likely_domains("output.xml", '<robot generator="Robot 7.0"><suite/></robot>') == ["xml"]
    assert likely_domains("shop.xml", '<shop><robot name="toy"/></shop>') == ["xml"]


def test_written_back_by_urdf_parser_py_it_loses_only_comments():
    report = fidelity.score(CRANE, URDF.from_xml_string(CRANE).to_xml_string())
    assert summary(report) == [("comment", "deleted", "minor"), ("joint trolley > comment", "deleted", "minor")]
