"""Robots in URDF: links, joints, materials, transmissions and gazebo blocks.

The order of those, the spelling of numbers, and defaults written out are not content. Xacro is kept
as it is written, and never expanded. https://wiki.ros.org/urdf/XML
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml import Element, read_xml
from fidelity.syntax.xml.typed import TypedBuilder
from fidelity.syntax.xml.vocabulary import NAME, Field, Rule, Vocabulary, double, numbers, root_pattern
from fidelity.tree import RAW, Domain, Format, Group, Node, Source, Value
from fidelity.tree.kinds import Importance

# `007` may be a serial number.
_PADDED = compiled(r"(?<!\S)0[0-9]")
_XACRO_WORD = compiled(r"(?:\$[{(][^}]*+|\S)++")
_RECORDS = ("link", "joint", "material", "transmission", "gazebo")
_LINK_NAME = compiled(r"""<link\s++name\s*+=\s*+["']([^"'<>]*+)""")


def _numbers(count: int = 1, default: str | None = None, importance: Importance = "essential") -> Field:
    def spell(text: str) -> str | None:
        if "$" in text:  # for xacro to work out
            return " ".join([double(word) or word for word in _XACRO_WORD.findall(text)])
        spelled = numbers(text)
        return spelled if spelled and spelled.count(" ") == count - 1 else None

    return Field(importance, spell, default, numeric=True)


def _setting(text: str) -> str:
    """A value of no known type, as in a simulator's plugin."""
    return (not _PADDED.search(text) and numbers(text)) or text.strip()


_NUMBER, _ZERO, _THREE_ZEROS = _numbers(), _numbers(1, "0"), _numbers(3, "0 0 0")
_WORD = Field("essential", str.strip)
_SETTING = Field("ordinary", _setting, numeric=True)
_NAMES = dict.fromkeys(("name", "reference", "filename", "version"), Field())
_UNKNOWN = Rule(_NAMES, other=_SETTING, text=_SETTING, key=("name",), generic=True)
# Xacro pastes its values into names, so there `1` is not `1.0`.
_XACRO = Rule(other=NAME, text=NAME, key=("name",))
_PART = Rule({"name": NAME}, order="by name", key=("name",), record=True)
_values = partial(Rule, other=_SETTING)
_ORIGIN = _values({"xyz": _THREE_ZEROS, "rpy": _THREE_ZEROS}, implied=True)
_SHAPE = Rule(order="by name", key=("name",))
_MATERIAL = Rule(order="by name", key=("name",))

_URDF = Vocabulary(
    {
        "robot": Rule({"version": Field(default="1.0")}, order="free", title=False),
        "robot/link": _PART,
        "link/inertial": Rule(order="by name"),
        "inertial/origin": _ORIGIN,
        "inertial/mass": _values({"value": _NUMBER}),
        "inertial/inertia": _values(dict.fromkeys(("ixx", "ixy", "ixz", "iyy", "iyz", "izz"), _NUMBER)),
        "link/visual": _SHAPE,
        "link/collision": _SHAPE,
        "visual/origin": _ORIGIN,
        "collision/origin": _ORIGIN,
        "geometry": Rule(),
        "geometry/box": _values({"size": _numbers(3)}),
        "geometry/cylinder": _values({"radius": _NUMBER, "length": _NUMBER}),
        "geometry/capsule": _values({"radius": _NUMBER, "length": _NUMBER}),
        "geometry/sphere": _values({"radius": _NUMBER}),
        "geometry/mesh": _values({"filename": NAME, "scale": _numbers(3, "1 1 1")}),
        "material": _MATERIAL,
        "material/color": Rule({"rgba": _numbers(4, importance="ordinary")}),
        "robot/joint": replace(_PART, attributes={"name": NAME, "type": NAME}),
        "joint/parent": Rule({"link": NAME}),
        "joint/child": Rule({"link": NAME}),
        "joint/origin": _ORIGIN,
        "joint/axis": _values({"xyz": _numbers(3, "1 0 0")}, implied=True),
        "joint/limit": _values({"lower": _ZERO, "upper": _ZERO, "effort": _NUMBER, "velocity": _NUMBER}),
        "joint/dynamics": _values(dict.fromkeys(("damping", "friction"), _numbers(1, "0", "ordinary"))),
        "joint/mimic": _values({"joint": NAME, "multiplier": _numbers(1, "1"), "offset": _ZERO}),
        "joint/safety_controller": _values(
            {"soft_lower_limit": _ZERO, "soft_upper_limit": _ZERO, "k_position": _ZERO, "k_velocity": _NUMBER}
        ),
        "robot/transmission": _PART,
        "transmission/type": Rule(text=_WORD),
        "transmission/joint": _PART,
        "transmission/actuator": _PART,
        "hardwareInterface": Rule(text=_WORD),
        "mechanicalReduction": Rule(text=_NUMBER),
        "robot/gazebo": Rule(order="by name", key=("reference",), within=_UNKNOWN),
    },
    unknown=_UNKNOWN,
    foreign=_XACRO,
)
# What a macro holds or is given is pasted elsewhere, so even a zero origin must be there.
_PASTED = {
    name: replace(rule, implied=False)
    for parent, _, name, rule in ((*key.rpartition("/"), rule) for key, rule in _URDF.rules.items())
    if parent in ("robot", "link", "joint")
}


@cache
def _in_order(rule: Rule) -> Rule:
    return replace(rule, order="kept")


def _is_xacro(element: Element) -> bool:
    return element.tag.startswith("xacro:")


class _Builder(TypedBuilder):
    def check(self, robot: Element, tree: Node) -> None:
        """Links and joints have names of their own, and make a tree."""
        names: dict[str, set[str]] = {"link": set(), "joint": set()}
        for part in robot.children:
            if (taken := names.get(part.tag)) is not None:
                if (name := part.get("name")) in taken and "$" not in name:
                    self.note("repeated-name", f"two {part.tag}s are named {name}", part)
                taken.add(name)
        # A macro or an included file may define any link.
        if not any(map(_is_xacro, robot.children)):
            self._check_joints(tree, names["link"] | self._links_in_other_files())

    def _check_joints(self, tree: Node, links: set[str]) -> None:
        children = set()
        for joint in [part for part in tree.children if part.name == "joint"]:
            name, parts = joint.key or "", {part.name: part for part in reversed(joint.children)}
            # Readers supply no default for these.
            for part in (parts.get("axis"), parts.get("dynamics")):
                if part and not part.children:
                    self._note_part("bad-value", f"the {part.name} of the joint {name} is empty", joint, part)
            for role in ("parent", "child"):
                end, link = parts.get(role), ""
                for attribute in end.children if end else ():
                    link = attribute.meaning if attribute.name == "@link" else link
                if not link:
                    self._note_part("undefined-link", f"the joint {name} has no {role} link", joint, end)
                elif link not in links and "$" not in link:
                    message = f"the {role} of the joint {name} is {link}, which is no link"
                    self._note_part("undefined-link", message, joint, end)
                elif role == "child":
                    if link in children:
                        self._note_part("repeated-parent", f"the link {link} is the child of two joints", joint, end)
                    children.add(link)

    def _note_part(self, code: str, message: str, joint: Node, part: Node | None) -> None:
        at = (part.start + joint.shift, part.end + joint.shift) if part else (joint.start, joint.end)
        self.source.problem(code, message, Value(RAW, message), at=at)

    def _links_in_other_files(self) -> set[str]:
        source = self.source
        robots = [each for each in source.siblings if each.format_name == source.format_name]
        if len(robots) < 2:
            return set()
        if not isinstance(links := source.shared.get("links"), set):
            links = source.shared["links"] = {name for each in robots for name in _LINK_NAME.findall(each.text)}
        return links


class _XacroBuilder(_Builder):
    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        rule = super().rule_of(element, parent)
        if rule is _UNKNOWN and parent and _is_xacro(parent):
            rule = _PASTED.get(self.own_name(element) or "", rule)
        # A property or a macro must be defined before it is used.
        return _in_order(rule) if rule.order != "kept" and any(map(_is_xacro, element.children)) else rule


def _parse(source: Source) -> Group:
    if "<xacro:" in source.text:
        builder: _Builder = _XacroBuilder(source, read_xml(source), _URDF)
    else:
        builder = _Builder(source, read_xml(source, folded=_RECORDS), _URDF)
    file = builder.build()
    for tree in file.children:
        if tree.kind.joins and builder.root:
            builder.check(builder.root, tree)
    return file


# Robot Framework's results have the same root, and no name.
_PATTERN = root_pattern("robot") + r"(?![^>]*?\sgenerator=)"

DOMAIN = Domain(
    "robotics",
    [Format("urdf", _parse, (".urdf", ".xacro", ".xml"), pattern=_PATTERN)],
    aliases=("urdf", "xacro"),
    summary="robots: URDF links, joints and transmissions",
)
