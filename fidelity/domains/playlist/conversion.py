"""XSPF against M3U: what one writes in its own way, and what the other cannot say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal

from fidelity.domains.playlist import xspf
from fidelity.options import Options
from fidelity.syntax.xml.reconcile import reconcile_prefixes
from fidelity.syntax.xml.vocabulary import PROSE, Field
from fidelity.tree import Group, Node, Number, Side, placed_children, rewrite, walk

_IN_XSPF = {"#EXTALB": "album", "#EXTART": "creator", "#EXTIMG": "image"}
_LOGO = "meta tvg-logo"
_VLC = "{http://www.videolan.org/vlc/playlist/ns/0/}"
_BETWEEN = " - "
_LONGEST_DURATION = 20


class _Facts:
    """What one side's tracks say, for the other side to be read by."""

    def __init__(self, side: Side) -> None:
        self.titles: set[str] = set()
        #: The creator and the title, by the line that M3U makes of them.
        self.credits: dict[str, tuple[str, str]] = {}
        #: What each location means, by how it is written.
        self.locations: dict[str, str] = {}
        #: Each duration, with the title and with the location of its track.
        self.durations: set[tuple[str, str]] = set()
        self.has_logos = False
        for track in filter(_is_track, walk(side.root)):
            fields = {node.name: node for node in reversed(track.children)}
            self.has_logos |= _LOGO in fields
            if title := fields.get("title"):
                self.titles.add(title.meaning)
                if creator := fields.get("creator"):
                    self.credits[creator.shown + _BETWEEN + title.meaning] = creator.shown, title.meaning
            if location := fields.get("location"):
                self.locations[location.shown] = location.meaning
            if duration := fields.get("duration"):
                self.durations.update((name, duration.meaning) for name in _names(track))


def reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    if seed.formats == candidate.formats:
        return reconcile_prefixes(seed, candidate, options)
    left_out: set[str] = set()
    sides = [seed, candidate]
    # M3U is read by XSPF's fields, and then XSPF by M3U's whole seconds.
    for format_, convert in (("m3u", _from_m3u), ("xspf", _from_xspf)):
        for index, side in enumerate(sides):
            if format_ in side.formats:
                sides[index] = side._replace(root=convert(side.root, _Facts(sides[1 - index]), left_out))
    return sides[0].root, sides[1].root, sorted(left_out)


def _from_m3u(root: Node, other: _Facts, _: set[str]) -> Node:
    def converted(track: Node) -> Node:
        if not _is_track(track):
            return track
        fields = [_renamed(node, other) for node in placed_children(track)]
        parts: list[Node] = []
        for node in fields:
            if node.name == "title" and node.meaning not in other.titles and other.credits:
                parts += _credit_and_title(node, other, fields)
            elif node.name == "location" and node.shown in other.locations:
                # Some players escape a path as if it were a URI.
                parts.append(node.changed(meaning=other.locations[node.shown]))
            else:
                parts.append(node)
        return track.changed(shift=0, children=sorted(parts, key=lambda node: node.name or ""))

    return rewrite(root, converted)


def _renamed(node: Node, other: _Facts) -> Node:
    if node.name in _IN_XSPF:
        return node.changed(name=_IN_XSPF[node.name])
    if node.name == _LOGO and not other.has_logos:
        return xspf.ADDRESS.node(node.shown, node.start, node.end, "image") or node
    return node


def _credit_and_title(line: Node, other: _Facts, fields: list[Node]) -> list[Node]:
    creator, _, title = line.meaning.partition(_BETWEEN)
    creator, title = other.credits.get(line.meaning, (creator, title))
    if not title:
        return [line]
    parts: list[tuple[Field, str, str]] = [(xspf.TITLE, title, "title")]
    if not any(node.name == "creator" and node.shown == creator for node in fields):
        parts.append((PROSE, creator, "creator"))
    return [node for field, text, name in parts if (node := field.node(text, line.start, line.end, name))]


def _from_xspf(root: Node, other: _Facts, left_out: set[str]) -> Node:
    def converted(node: Node) -> Node | None:
        if node.name == "playlist":
            return node.changed(children=[each for each in node.children if each.name not in ("@version", "@xmlns")])
        if node.name == "extension" and _is_numbering(node):
            left_out.add("VLC's numbering")
            return None
        if not _is_track(node):
            return node
        return node.with_children([rounded(each, node) if each.name == "duration" else each for each in node.children])

    def rounded(duration: Node, track: Node) -> Node:
        if not isinstance(duration, Number) or "." not in duration.meaning or len(duration.meaning) > _LONGEST_DURATION:
            return duration
        exact, names = Decimal(duration.meaning), list(_names(track))
        whole = (str(exact.to_integral_value(way)) for way in (ROUND_HALF_UP, ROUND_HALF_EVEN, ROUND_DOWN))
        for seconds in (duration.meaning, *whole):
            if any((name, seconds) in other.durations for name in names):
                if seconds != duration.meaning:
                    left_out.add("fractions of a second")
                return duration.changed(meaning=seconds)
        return duration

    return rewrite(root, converted)


def _is_track(node: Node) -> bool:
    return node.name == "track" and isinstance(node, Group)


def _names(track: Node) -> Iterator[str]:
    return (node.meaning for node in track.children if node.name in ("title", "location"))


def _is_numbering(extension: Node) -> bool:
    names = {node.name for node in extension.children} - {"@application"}
    return bool(names) and names <= {f"{_VLC}id", f"{_VLC}item"}
