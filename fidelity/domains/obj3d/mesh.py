"""A mesh: vertices that faces point to, and the settings that each face inherits."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from fidelity.domains.obj3d.statements import Statement, read_statement, spelled_plainly
from fidelity.options import Options
from fidelity.syntax.remarks import place_comments, reconcile_remarks
from fidelity.tree import (
    NOWHERE,
    Formula,
    Group,
    Inherited,
    Kind,
    Node,
    Point,
    Reference,
    Ring,
    Side,
    Source,
    Value,
    canonical_number,
)

MODEL = Kind("model")
# A free-form curve is a run of statements, each of which bears on the next.
SEQUENCE = Kind("statements", ordered=True, joins=True)
STATEMENT = Kind("statement")
GEOMETRY = Kind("statement", "essential")
LIBRARY = Kind("material library", "essential")
UNUSED = Kind("unused setting", "remark")
CORNERS = Kind("corners", "essential")
EXTRA = Kind("weight or colour")


class _Vertices(NamedTuple):
    """One of the three lists that a corner points into."""

    kind: Kind
    coordinates: Kind
    pointer: Kind
    fewest: int


_VERTICES = {
    "v": _Vertices(Kind("vertex"), Kind("position", "essential"), Kind("v"), 3),
    "vt": _Vertices(Kind("texture vertex"), Kind("coordinates"), Kind("vt"), 1),
    "vn": _Vertices(Kind("normal"), Kind("direction"), Kind("vn"), 3),
}
_ELEMENTS = {"f": (Kind("face"), 3), "l": (Kind("line"), 2), "p": (Kind("points"), 1)}
_LISTS = {
    keyword: Kind(name, joins=True)
    for keyword, name in zip(
        (*_VERTICES, *_ELEMENTS),
        ("vertices", "texture vertices", "normals", "faces", "lines", "point sets"),
        strict=True,
    )
}
#: Each setting's kind, and what it is until it is set.
_SETTINGS = {
    "o": (Kind("object"), ""),
    "g": (Kind("group"), "default"),
    "usemtl": (Kind("material", "essential"), ""),
    "s": (Kind("smoothing"), "off"),
}
#: The free-form elements, with the count of numbers before their vertices.
_FREE_FORMS = {"curv": 2, "surf": 4}

# Plain lines are read, and reused from the seed, some dozens at a time.
_RUN = re.compile(r"(v[tn]?|f) [^\n#\\]*+\n(?:\1 [^\n#\\]*+\n){0,31}+")
_VERTEX = re.compile(r"\n[ \t]*+(v[tn]?)(?=\s)")
_CORNER = re.compile(r"(-?\d{1,18})(?:/(-?\d{1,18})?(?:/(-?\d{1,18})?)?)?", re.ASCII)
_MATERIAL = re.compile(r"^[ \t]*+newmtl[ \t]", re.MULTILINE)


def read_mesh(source: Source) -> Group:
    return _Reader(source).read()


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    """A setting that only lost its faces, or only gained some, is no change of its own."""
    old, new = _without_used(seed, candidate.root), _without_used(candidate, seed.root)
    return reconcile_remarks(old, new, options)


def _without_used(side: Side, other: Node) -> Side:
    own, others = (
        Counter(node.meaning for node in root.children if node.kind is UNUSED) for root in (side.root, other)
    )
    if not (surplus := own - others):
        return side
    elements = (element for part in other.children if part.name in _ELEMENTS for element in part.children)
    used = {f"{each.kind.name} {each.meaning}" for element in elements for each in element.children[1:]}
    kept = []
    for node in side.root.children:
        if node.kind is UNUSED and node.meaning in used and surplus[node.meaning]:
            surplus[node.meaning] -= 1
        else:
            kept.append(node)
    return side._replace(root=side.root.with_children(kept))


def _defined_materials(source: Source) -> set[str] | None:
    """The names in the document's libraries, if it has any."""
    if "materials" not in source.shared:
        texts = [each.text for each in source.siblings if each.format_name == "mtl"]
        found = (read_statement(text, line.start(), [])[0] for text in texts for line in _MATERIAL.finditer(text))
        source.shared["materials"] = {" ".join(statement.words[1:]) for statement in found} if texts else None
    names = source.shared["materials"]
    return names if isinstance(names, set) else None


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._totals = Counter(_VERTEX.findall("\n" + source.text))
        # The numbers start again in each file.
        meshes = source.shared["meshes"] = int(str(source.shared.get("meshes", 0))) + 1
        self._file = f"{meshes}:" if meshes > 1 else ""
        self._lists: dict[str, list[Node]] = {keyword: [] for keyword in _LISTS}
        self._sequence: list[Node] = []
        self._others: list[Node] = []
        self._settings = {
            keyword: Inherited(Value(kind, default), (NOWHERE, NOWHERE))
            for keyword, (kind, default) in _SETTINGS.items()
        }
        #: The statements that set something for no element as yet.
        self._unused: dict[str, Node] = {}
        self._corners: dict[str, list[Reference]] = {}
        self._references: dict[tuple[str, int], Reference] = {}

    def read(self) -> Group:
        source, text, position = self._source, self._source.text, 0
        comments: list[tuple[int, int]] = []
        while position < len(text):
            if run := _RUN.match(text, position):
                self._read_run(run[1], position, position := run.end())
            else:
                statement, position = read_statement(text, position, comments)
                if statement.words:
                    self._read_statement(statement)
        lists = [Group(_LISTS[key], nodes, name=key, title="") for key, nodes in self._lists.items() if nodes]
        if self._sequence:
            lists.append(Group(SEQUENCE, self._sequence, title=""))
        return Group(MODEL, [*lists, *self._others, *self._unused.values(), *place_comments(source, comments, [])])

    def _read_run(self, keyword: str, start: int, end: int) -> None:
        nodes = self._lists[keyword]
        count, text = len(nodes), self._source.text
        context: tuple[object, ...] = self._file, count
        if keyword == "f":
            self._unused.clear()
            # An origin is kept as its distance, since it must move with the lines if they are reused.
            origins = [(each.digest, each.origin[0] < 0 or start - each.origin[0]) for each in self._settings.values()]
            context += *origins, *self._totals.values(), *(len(self._lists[each]) for each in _VERTICES)

        def read(start: int, end: int) -> Group:
            at, read_line = start, self._element if keyword == "f" else self._vertex
            for line in text[start : end - 1].split("\n"):
                nodes.append(read_line(keyword, line.split()[1:], at, at + len(line)))
                at += len(line) + 1
            return Group(SEQUENCE, nodes[count:], start, end)

        run = self._source.record(start, end, read, context)
        if len(nodes) == count:
            nodes += [node.moved(run.shift) for node in run.children] if run.shift else run.children

    def _read_statement(self, statement: Statement) -> None:
        (keyword, *words), start, end = statement
        if keyword in _VERTICES:
            self._lists[keyword].append(self._vertex(keyword, words, start, end))
        elif keyword in _ELEMENTS:
            self._unused.clear()
            self._lists[keyword].append(self._element(keyword, words, start, end))
        elif keyword in _SETTINGS:
            self._set(keyword, words, start, end)
        elif keyword == "mtllib":
            self._others.append(Value(LIBRARY, " ".join(words), start, end, keyword))
        elif keyword in _FREE_FORMS and (corners := self._indexes(words[_FREE_FORMS[keyword] :])):
            self._unused.clear()
            meaning = spelled_plainly([keyword, *words[: _FREE_FORMS[keyword]]])
            shape = Formula(GEOMETRY, " ".join(words), start, end, meaning=meaning, references=corners, title="")
            self._sequence.append(self._checked(GEOMETRY, shape, corners, keyword))
        elif keyword.isidentifier():
            shown = " ".join(statement.words)
            self._sequence.append(Value(STATEMENT, shown, start, end, None, spelled_plainly(statement.words), keyword))
        else:
            self._others.append(self._source.raw(start, end, "not a statement"))

    def _set(self, keyword: str, words: list[str], start: int, end: int) -> None:
        kind, default = _SETTINGS[keyword]
        shown = " ".join(words)
        # A face may be in several groups.
        meaning = " ".join(sorted(set(words))) if keyword == "g" else shown
        if not words or (keyword, shown) == ("s", "0"):
            meaning = default
        value = Value(kind, shown or default, meaning=meaning)
        if meaning != self._settings[keyword].meaning:
            line = f"{keyword} {shown}"
            if keyword in self._unused:
                self._others.append(self._unused[keyword])
            self._unused[keyword] = Value(UNUSED, line, start, end, meaning=f"{kind.name} {meaning}", title=line)
        self._settings[keyword] = Inherited(value, (start, end))
        if keyword == "usemtl" and (names := _defined_materials(self._source)) is not None and shown not in names:
            self._source.problem("undefined-material", f"no library defines the material {shown}", value, (start, end))

    def _vertex(self, keyword: str, words: list[str], start: int, end: int) -> Node:
        kind, coordinates, _, fewest = _VERTICES[keyword]
        label = f"{self._file}{keyword}{len(self._lists[keyword]) + 1}"
        numbers = [number for word in words if (number := canonical_number(word))]
        if len(numbers) < len(words) or len(numbers) < fewest:
            # It takes up its number all the same.
            return Group(kind, [self._source.raw(start, end, f"not a {kind.name}")], start, end, label=label)
        if keyword == "vt":
            while len(numbers) > 1 and numbers[-1] == "0":
                numbers.pop()
        shown = " ".join(words[:3])
        values = [Point(coordinates, shown, start, end, None, shown if numbers == words[:3] else " ".join(numbers[:3]))]
        if len(numbers) > 3 and (keyword, numbers[3:]) != ("v", ["1"]):
            values.append(Point(EXTRA, " ".join(words[3:]), start, end, None, " ".join(numbers[3:])))
        # With one key for all, an edited vertex or face is paired with the one left over, wherever it stands.
        return Group(kind, values, start, end, key=True, label=label)

    def _element(self, keyword: str, words: list[str], start: int, end: int) -> Node:
        kind, fewest = _ELEMENTS[keyword]
        corners = self._indexes(words)
        if not corners or len(words) < fewest:
            return self._source.raw(start, end, f"not a {kind.name} with {fewest} or more indices")
        shape = Ring if keyword == "f" else Formula
        value = shape(CORNERS, " ".join(words), start, end, meaning="", references=corners)
        return self._checked(kind, value, corners, f"{kind.name} {len(self._lists[keyword]) + 1}")

    def _checked(self, kind: Kind, shape: Node, corners: Sequence[Reference], title: str) -> Node:
        settings = self._settings
        if part := settings["g"].shown if settings["g"].meaning != "default" else settings["o"].shown:
            title = f"{part[:40]} > {title}"
        element = Group(kind, [shape, *settings.values()], shape.start, shape.end, key=True, title=title)
        if missing := [str(corner.title) for corner in corners if corner.title]:
            # The problem belongs to the index alone, so that it is no new one when others are renumbered.
            index = Value(CORNERS, min(missing), shape.start, shape.end)
            self._source.problem("index-out-of-range", f"there is no {index.shown}", index)
        return element

    def _indexes(self, words: list[str]) -> list[Reference] | None:
        found = []
        for word in words:
            if (corner := self._corners.get(word)) is None:
                if not (parts := _CORNER.fullmatch(word)):
                    return None
                corner = [self._reference(*each) for each in zip(_VERTICES, parts.groups(), strict=True) if each[1]]
                if "-" not in word:
                    self._corners[word] = corner
            found += corner
        return found

    def _reference(self, keyword: str, written: str) -> Reference:
        """Only one that points to nothing has a title."""
        number = int(written)
        if number < 0:
            number += len(self._lists[keyword]) + 1
        if (reference := self._references.get((keyword, number))) is None:
            vertices = _VERTICES[keyword]
            title = None if 0 < number <= self._totals[keyword] else f"{vertices.kind.name} {written}"
            reference = Reference(vertices.pointer, written, target=f"{self._file}{keyword}{number}", title=title)
            self._references[keyword, number] = reference
        return reference
