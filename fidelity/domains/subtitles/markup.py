"""A cue's words, and the tags that are laid over them."""

from __future__ import annotations

from collections.abc import Callable
from html import unescape

from fidelity.syntax.patterns import Match, compiled
from fidelity.tree import Kind, Mark, Node, Value

# One kind for starts, ends and the times of single words, so that a shift of them all is one run.
TIME = Kind("time", "essential", runs=True)
VOICE = Kind("voice")
CLASS = Kind("class", "remark")
LANGUAGE = Kind("language", "remark")
FONT = Kind("font", "remark")
STRIKE = Kind("strikethrough", "remark")
OVERRIDE = Kind("override", "remark")

_STYLES = {tag: Kind(name, "remark") for tag, name in (("i", "italic"), ("b", "bold"), ("u", "underline"))}
_SRT_TAGS = _STYLES | {"s": STRIKE, "font": FONT}
_WEBVTT_TAGS = _STYLES | {"v": VOICE, "lang": LANGUAGE, "c": CLASS, "ruby": Kind("ruby"), "rt": Kind("ruby text")}

_TAG = r"<(?P<closes>/?)(?P<tag>[a-zA-Z]++)(?P<classes>\.[^\s<>]*+)?(?P<argument>\s[^<>]*+)?>"
_QUOTED_WORD = compiled(r'"([^"\s]*+)"')
_SRT_MARKUP = compiled(_TAG + r"|(?P<point>\{\\[^{}]*+\})")
_WEBVTT_MARKUP = compiled(_TAG + r"|<(?P<point>\d[\d:.]*+)>|<")
_ENTITY = compiled(r"&#?\w{1,32};")
_TIME = compiled(r"(?:([0-9]{1,9}):)?([0-5][0-9]):([0-5][0-9])([.,])([0-9]{3})")
_DEEPEST = 16
_WIDEST_GAP = 80

Complain = Callable[[str, str], None]


def read_time(written: str, at: int, title: str, complain: Complain, *, webvtt: bool) -> Value:
    """WebVTT has no comma, and SRT needs its hours. The other format's spelling is a problem, but no other time."""
    meaning, allowed = f"? {written}", False
    if match := _TIME.fullmatch(written):
        hours, minutes, seconds, point, milliseconds = match.groups()
        meaning = str((int(hours or 0) * 60 + int(minutes)) * 60_000 + int(seconds + milliseconds))
        allowed = point == "." if webvtt else hours is not None
    if not allowed:
        complain("bad-time", f"{written[:30]!r} is not a time in {'WebVTT' if webvtt else 'SRT'}")
    return Value(TIME, written, at, at + len(written), None, meaning, title)


def read_markup(written: str, at: int, complain: Complain, *, webvtt: bool) -> tuple[str, list[Mark]]:
    """The text without its tags, and their marks. A tag that the format does not know stays as text."""
    if "<" not in written and "&" not in written and "{" not in written:
        return written, []
    kinds = _WEBVTT_TAGS if webvtt else _SRT_TAGS
    pieces: list[str] = []
    marks: list[Mark] = []
    opened: list[tuple[str, int, list[Node]]] = []
    done = length = 0
    stray = False
    for match in (_WEBVTT_MARKUP if webvtt else _SRT_MARKUP).finditer(written):
        tag = (match["tag"] or "") if webvtt else (match["tag"] or "").lower()
        depth = next((index for index in reversed(range(len(opened))) if opened[index][0] == tag), None)
        if match["closes"]:
            known = depth is not None and not (match["classes"] or match["argument"])
        else:
            known = tag in kinds and len(opened) < _DEEPEST
        if not (known or match["point"]):
            stray = True
            continue
        pieces.append(_unescaped(written[done : match.start()], webvtt))
        done, length = match.end(), length + len(pieces[-1])
        start, end = at + match.start(), at + match.end()
        if match["point"] and webvtt:
            marks.append(Mark(length, length, read_time(match["point"], start + 1, "time", complain, webvtt=True)))
        elif match["point"]:
            marks.append(Mark(length, length, Value(OVERRIDE, match[0], start, end)))
        elif match["closes"] and depth is not None:
            _, first, nodes = opened.pop(depth)
            marks += [Mark(first, length, node) for node in nodes]
        else:
            opened.append((tag, length, _nodes(kinds[tag], match, start, end)))
    if stray and webvtt:
        complain("bad-tag", "a < opens no known tag, so players hide what follows it; write &lt;")
    text = "".join(pieces) + _unescaped(written[done:], webvtt)
    marks += [Mark(first, len(text), node) for _, first, nodes in reversed(opened) for node in nodes]
    return text, _joined(text, marks)


def _unescaped(text: str, webvtt: bool) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if webvtt and "&" in text else text


def _nodes(kind: Kind, tag: Match, start: int, end: int) -> list[Node]:
    argument = " ".join(_unescaped(tag["argument"] or "", kind is VOICE).split())
    meaning = _QUOTED_WORD.sub(r"\1", argument).lower() if kind is FONT else argument
    if kind is CLASS:
        # `<c .loud>` has no class.
        meaning = f"c {argument}"
    nodes: list[Node] = [Value(CLASS, tag["classes"], start, end)] if tag["classes"] else []
    if argument or kind is not CLASS:
        nodes.append(Value(kind, argument or tag[0], start, end, meaning=meaning))
    return nodes


def _joined(text: str, marks: list[Mark]) -> list[Mark]:
    """Italics that are closed at a line's end and opened on the next are one stretch."""
    joined: list[Mark] = []
    last: dict[int, int] = {}
    for mark in marks:
        index = last.get(mark.node.digest)
        if index is not None and mark.start < mark.end and _adjoins(text, joined[index], mark):
            joined[index] = joined[index]._replace(end=mark.end)
        else:
            last[mark.node.digest] = len(joined)
            joined.append(mark)
    return joined


def _adjoins(text: str, first: Mark, second: Mark) -> bool:
    return 0 <= second.start - first.end < _WIDEST_GAP and not text[first.end : second.start].strip()
