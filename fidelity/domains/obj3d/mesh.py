"""A mesh: its statements, and the faces, lines and points that join its vertices."""

from __future__ import annotations

from collections import Counter
from itertools import cycle
from typing import cast

from fidelity.domains.obj3d.materials import defined_materials
from fidelity.domains.obj3d.settings import Settings, is_setting
from fidelity.domains.obj3d.statements import Statement, read_statement, spelled_plainly
from fidelity.domains.obj3d.vertices import SORTS, Vertices
from fidelity.syntax.patterns import compiled
from fidelity.syntax.remarks import place_comments
from fidelity.syntax.runs import read_run
from fidelity.syntax.stretches import placed_lines, squeezed
from fidelity.tree import Formula, Group, Inherited, Kind, Node, Reference, Ring, Source, Value

MODEL = Kind("model")
# A free-form curve is a run of statements, each of which bears on the next.
SEQUENCE = Kind("statements", ordered=True, joins=True)
STATEMENT = Kind("statement")
GEOMETRY = Kind("statement", "essential")
LIBRARY = Kind("material library", "essential")
CORNERS = Kind("corners", "essential")

_ELEMENTS = {"f": (Kind("face"), 3), "l": (Kind("line"), 2), "p": (Kind("points"), 1)}
_LISTS = {
    keyword: Kind(name, joins=True)
    for keyword, name in zip(
        (*SORTS, *_ELEMENTS),
        ("vertices", "texture vertices", "normals", "faces", "lines", "point sets"),
        strict=True,
    )
}
#: The free-form elements, with the count of numbers before their vertices.
_FREE_FORMS = {"curv": 2, "surf": 4}

# Plain lines are read, and reused from the seed, some dozens at a time.
_RUN = compiled(r"(v[tn]?|f) [^\n#\\]*+\n(?:\1 [^\n#\\]*+\n){0,31}+")
_VERTEX = compiled(r"\n[ \t]*+(v[tn]?)(?=\s)")
# All the corners of an element have one layout, and the group that matches says which lists they point into.
_LAYOUTS = {"N/{0,2}+": ("v",), "N/N/?+": ("v", "vt"), "N//N": ("v", "vn"), "N/N/N": ("v", "vt", "vn")}
_CORNERS = compiled("|".join(f"({each}(?: {each})*+)" for each in _LAYOUTS).replace("N", "-?[0-9]{1,18}+"))


def read_mesh(source: Source) -> Group:
    return _Reader(source).read()


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        totals = Counter(_VERTEX.findall("\n" + source.text))
        # The numbers start again in each file.
        meshes = source.shared["meshes"] = cast("int", source.shared.get("meshes", 0)) + 1
        file = f"{meshes}:" if meshes > 1 else ""
        self._context = file, *(totals[keyword] for keyword in SORTS)
        self._missing: list[str] = []
        self._vertices = {each: Vertices(source, each, file, totals[each], self._missing) for each in SORTS}
        self._layouts = [[self._vertices[each] for each in layout] for layout in _LAYOUTS.values()]
        self._lists = {each: self._vertices[each].nodes if each in SORTS else [] for each in _LISTS}
        self._settings = Settings()
        self._sequence: list[Node] = []
        self._others: list[Node] = []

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
        return Group(MODEL, [*lists, *self._others, *self._settings.unused(), *place_comments(source, comments, [])])

    def _read_run(self, keyword: str, start: int, end: int) -> None:
        nodes = self._lists[keyword]
        if keyword in SORTS:
            context = self._context[0], len(nodes)
            nodes += read_run(self._source, start, end, self._vertices[keyword].read_lines, context)
            return
        part, inherited = self._settings.use()

        def read(start: int, end: int) -> list[Node]:
            lines = enumerate(placed_lines(self._source.text, start, end - 1), len(nodes) + 1)
            return [
                self._element("f", squeezed(line[2:]), left, right, f"{part}face {number}", inherited)
                for number, (line, left, right) in lines
            ]

        # An origin is kept as its distance, since it must move with the lines if they are reused.
        origins = [(each.digest, each.shown, each.origin[0] < 0 or start - each.origin[0]) for each in inherited]
        nodes += read_run(self._source, start, end, read, (self._context, *map(len, self._lists.values()), *origins))

    def _read_statement(self, statement: Statement) -> None:
        (keyword, *words), start, end = statement
        source, shown = self._source, " ".join(words)
        if keyword in _LISTS:
            nodes = self._lists[keyword]
            if keyword in SORTS:
                nodes.append(self._vertices[keyword].read(len(nodes) + 1, words, start, end))
            else:
                part, inherited = self._settings.use()
                title = f"{part}{_ELEMENTS[keyword][0].name} {len(nodes) + 1}"
                nodes.append(self._element(keyword, shown, start, end, title, inherited))
        elif is_setting(statement):
            value = self._settings.set(statement)
            if keyword == "usemtl" and (names := defined_materials(source)) is not None and shown not in names:
                source.problem("undefined-material", f"no library defines the material {shown}", value, (start, end))
        elif keyword == "mtllib":
            self._others.append(Value(LIBRARY, shown, start, end, keyword))
        elif keyword in _FREE_FORMS and (corners := self._corners(" ".join(words[_FREE_FORMS[keyword] :]), start, end)):
            part, inherited = self._settings.use()
            meaning = spelled_plainly([keyword, *words[: _FREE_FORMS[keyword]]])
            shape = Formula(GEOMETRY, shown, start, end, meaning=meaning, references=corners, title="")
            self._sequence.append(Group(GEOMETRY, [shape, *inherited], start, end, key=True, title=part + keyword))
        elif keyword.isidentifier():
            shown = " ".join(statement.words)
            self._sequence.append(Value(STATEMENT, shown, start, end, None, spelled_plainly(statement.words), keyword))
        else:
            self._others.append(source.raw(start, end, "not a statement"))

    def _element(self, keyword: str, shown: str, start: int, end: int, title: str, inherited: list[Inherited]) -> Node:
        kind, fewest = _ELEMENTS[keyword]
        if shown.count(" ") + 1 < fewest or not (corners := self._corners(shown, start, end)):
            return self._source.raw(start, end, f"not a {kind.name} with {fewest} or more corners of one layout")
        if keyword == "f":
            shape: Node = Ring(CORNERS, shown, corners, start, end)
        else:
            shape = Formula(CORNERS, shown, start, end, meaning="", references=corners)
        # With one key for all, an edited face is paired with the one left over, wherever it stands.
        return Group(kind, [shape, *inherited], start, end, key=True, title=title)

    def _corners(self, written: str, start: int, end: int) -> list[Reference] | None:
        layout = _CORNERS.fullmatch(written)
        if not layout or not layout.lastindex:
            return None
        lists = cycle(self._layouts[layout.lastindex - 1])
        corners = list(map(Vertices.__getitem__, lists, written.replace("/", " ").split()))
        if self._missing:
            # The problem belongs to the index alone, so that it is no new one when others are renumbered.
            index = Value(CORNERS, min(self._missing), start, end)
            self._source.problem("index-out-of-range", f"there is no {index.shown}", index)
            self._missing.clear()
        return corners
