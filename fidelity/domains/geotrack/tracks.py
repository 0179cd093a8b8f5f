"""Tracks that the two sides cut at different places: into files, or into segments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import count

from fidelity.domains.geotrack.gpx import LEADING_TRACK
from fidelity.syntax.xml.siblings import sort_by_name
from fidelity.tree import Kind, Node, Value, placed_children

_SEGMENT_START = Kind("segment start", "essential")

#: Where a point stands: the digest of its track, and the number of its segment.
_Home = tuple[int, int]


def with_parts_joined(root: Node, other: Node) -> Node:
    """A track that is divided between files is one again if the other side has it whole, and so is a segment."""
    if not any(track.kind is LEADING_TRACK for track in _tracks(root)[1:]):
        return root
    return _with_tracks(root, partial(_rejoined, _homes(other)))


def with_segments_alike(seed: Node, candidate: Node) -> tuple[Node, Node]:
    """Where segments were split or joined, a track's points are compared as one line, with a mark at each break."""
    if [len(_segments(track)) for track in _tracks(seed)] == [len(_segments(track)) for track in _tracks(candidate)]:
        return seed, candidate
    before, after = _homes(seed), _homes(candidate)
    pairs = {(before[point], after[point]) for point in before.keys() & after.keys()}
    counts = [Counter(pair[side] for pair in pairs) for side in (0, 1)]
    recut = [(first[0], second[0]) for first, second in pairs if counts[0][first] > 1 or counts[1][second] > 1]
    if not recut:
        return seed, candidate
    old, new = (partial(_flattened, set(digests)) for digests in zip(*recut, strict=True))
    return _with_tracks(seed, old), _with_tracks(candidate, new)


def _tracks(node: Node) -> list[Node]:
    if node.name == "tracks":
        return [child for child in node.children if child.name == "trk"]
    return [track for child in node.children if child.name in ("gpx", "tracks") for track in _tracks(child)]


def _with_tracks(node: Node, edit: Callable[[Sequence[Node]], list[Node]]) -> Node:
    if node.name == "tracks":
        return node.changed(shift=0, children=edit(placed_children(node)))
    children = [_with_tracks(child, edit) if child.name in ("gpx", "tracks") else child for child in node.children]
    return node.with_children(children)


def _segments(track: Node) -> list[Node]:
    return [node for node in track.children if node.name == "trkseg"]


def _homes(root: Node) -> dict[int, _Home]:
    """By the digest of each point that occurs once."""
    found = [
        (point.digest, (track.digest, number))
        for track in _tracks(root)
        for number, segment in enumerate(_segments(track))
        for point in segment.children
        if point.name == "trkpt"
    ]
    counts = Counter(point for point, _ in found)
    return {point: home for point, home in found if counts[point] == 1}


def _rejoined(homes: dict[int, _Home], tracks: Sequence[Node]) -> list[Node]:
    runs: list[list[Node]] = []
    last = None
    for track in tracks:
        first, following = _ends(homes, _segments(track))
        if track.kind is LEADING_TRACK and first and last and first[0] == last[0]:
            runs[-1].append(track)
        else:
            runs.append([track])
        last = following
    return [_joined_track(homes, run) if len(run) > 1 else run[0] for run in runs]


def _ends(homes: dict[int, _Home], segments: Iterable[Node]) -> tuple[_Home | None, _Home | None]:
    """The homes of the first and of the last point that has one."""
    found = [homes[point.digest] for segment in segments for point in segment.children if point.digest in homes]
    return (found[0], found[-1]) if found else (None, None)


def _joined_track(homes: dict[int, _Home], parts: list[Node]) -> Node:
    runs: list[list[Node]] = []
    for part in parts:
        for number, segment in enumerate(child for child in placed_children(part) if child.name == "trkseg"):
            first, _ = _ends(homes, [segment]) if runs and number == 0 else (None, None)
            if first and first == _ends(homes, runs[-1][-1:])[1]:
                runs[-1].append(segment)
            else:
                runs.append([segment])
    segments = [_joined(run, "trkpt", [each for part in run for each in placed_children(part)]) for run in runs]
    return _joined(parts, "trkseg", segments)


def _joined(parts: list[Node], name: str, members: list[Node]) -> Node:
    """One group with those `members` that have this name, and with the parts' other fields, each said once."""
    children = [member for member in members if member.name == name]
    earlier: set[int] = set()
    for part in parts:
        fields = [child for child in placed_children(part) if child.name != name]
        children += [field for field in fields if field.digest not in earlier]
        earlier.update(field.digest for field in fields)
    sort_by_name(children)
    return parts[0].changed(shift=0, children=children)


def _flattened(digests: set[int], tracks: Sequence[Node]) -> list[Node]:
    return [_as_one_line(track) if track.digest in digests else track for track in tracks]


def _as_one_line(track: Node) -> Node:
    children = list(placed_children(track))
    segments = [child for child in children if child.name == "trkseg"]
    line = [child for child in children if child.name != "trkseg"]
    for number, segment in enumerate(segments, 1):
        title = f"trkseg {number}" if len(segments) > 1 else "trkseg"
        if number > 1:
            line.append(Value(_SEGMENT_START, "<trkseg>", segment.start, segment.start + 1, title=f"start of {title}"))
        points = count(1)
        for child in placed_children(segment):
            step = f"trkpt {next(points)}" if child.name == "trkpt" else child.name or child.kind.name
            line.append(child.changed(title=f"{title} > {step}"))
    return track.changed(shift=0, children=line)
