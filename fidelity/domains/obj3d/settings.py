"""The statements that hold for the elements after them, such as `usemtl`."""

from __future__ import annotations

from collections import Counter

from fidelity.domains.obj3d.statements import Statement
from fidelity.tree import NOWHERE, Inherited, Kind, Node, Side, Value

UNUSED = Kind("unused setting", "remark")
DISPLAY = Kind("display")

#: Each setting's kind, and what it is until it is set. Those of the display are rare, and share one value.
_SETTINGS = {
    "o": (Kind("object"), ""),
    "g": (Kind("group"), "default"),
    "usemtl": (Kind("material", "essential"), ""),
    "s": (Kind("smoothing"), "off"),
    "lod": (DISPLAY, "0"),
    **dict.fromkeys(("usemap", "bevel", "c_interp", "d_interp"), (DISPLAY, "off")),
}
# The shared value is written anew by each statement, so its parts must be short.
_LONGEST_DISPLAY = 300


def is_setting(statement: Statement) -> bool:
    setting = _SETTINGS.get(statement.words[0])
    return setting is not None and (setting[0] is not DISPLAY or statement.end - statement.start <= _LONGEST_DISPLAY)


class Settings:
    def __init__(self) -> None:
        self._written = {keyword: default for keyword, (_, default) in _SETTINGS.items()}
        #: What an element inherits here.
        self.values = {
            kind: Inherited(Value(kind, "" if kind is DISPLAY else default), (NOWHERE, NOWHERE))
            for kind, default in _SETTINGS.values()
        }
        #: The statements that set something for no element as yet, and those that never will.
        self._waiting: dict[str, Node] = {}
        self._overridden: list[Node] = []

    def set(self, statement: Statement) -> Value:
        (keyword, *words), start, end = statement
        kind, default = _SETTINGS[keyword]
        shown = " ".join(words)
        # A face may be in several groups.
        meaning = " ".join(sorted(set(words))) if keyword == "g" else shown
        if not words or (keyword, shown) == ("s", "0"):
            meaning = default
        changes, self._written[keyword] = meaning != self._written[keyword], meaning
        if kind is DISPLAY:
            own = [key for key, (each, unset) in _SETTINGS.items() if each is DISPLAY and self._written[key] != unset]
            value = Value(kind, ", ".join(f"{key} {self._written[key]}" for key in own))
        else:
            value = Value(kind, shown or default, meaning=meaning)
        if changes:
            if keyword in self._waiting:
                self._overridden.append(self._waiting[keyword])
            line = f"{keyword} {shown}"
            self._waiting[keyword] = Value(UNUSED, line, start, end, None, _identity(value), line)
        self.values[kind] = Inherited(value, (start, end))
        return value

    def use(self) -> tuple[str, list[Inherited]]:
        """How the paths of the elements here begin, and what those inherit."""
        self._waiting.clear()
        inherited = list(self.values.values())
        whole, group = inherited[:2]
        part = whole.shown if group.meaning == "default" else group.shown
        return f"{part[:40]} > " if part else "", inherited

    def unused(self) -> list[Node]:
        return [*self._overridden, *self._waiting.values()]


def _identity(value: Node) -> str:
    return f"{value.kind.name} {value.meaning}"


def without_used(side: Side, other: Node) -> Side:
    """A setting that only lost its faces, or only gained some, is no change of its own."""
    own, others = (
        Counter(node.meaning for node in root.children if node.kind is UNUSED) for root in (side.root, other)
    )
    if not (surplus := own - others):
        return side
    values = (each for part in other.children for element in part.children for each in element.children)
    used = {_identity(each) for each in values if isinstance(each, Inherited)}
    kept = []
    for node in side.root.children:
        if node.kind is UNUSED and node.meaning in used and surplus[node.meaning]:
            surplus[node.meaning] -= 1
        else:
            kept.append(node)
    return side._replace(root=side.root.with_children(kept))
