"""A transcript's labels, sections and paragraphs, as one flat row."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from fidelity.syntax.outline import UNRANKED
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.prose import (
    Paragraph,
    paragraph_spans,
    prose_of,
    read_paragraph,
)
from fidelity.syntax.wrapping import Page
from fidelity.tree import Group, Heading, Kind, Node, Source, Value

#: The order says who spoke which words.
TRANSCRIPT = Kind("transcript", "essential", ordered=True)
SECTION = Kind("section")
LEVEL = Kind("level", "remark")
#: Also a participant, which differs from a speaker only in heading no turn.
PERSON = Kind("speaker", "essential")
NAME = Kind("speaker", "essential")
DETAIL = Kind("detail")

_CAPITAL = r"[^\W\d_a-z]"
_NAME_WORD = (
    rf"(?:{_CAPITAL}\.){{1,3}}+|(?:Mr|Mr?s|Dr|Prof|Jr|Sr|St)\.|(?:[dl]['’])?{_CAPITAL}(?:[^\W_]|['’]|-(?!-)){{0,30}}+"
)
_SMALL_WORD = r"d[aeiu]|de[lnr]|dos|v[ao]n|te[nr]|l[ae]|bin|al|analyst|participant|speaker|representative|#?\d{1,3}"
# These introduce a remark or a fact about the call.
_NO_NAME = (
    r"(?i:notes?|n\.?b\.?|source|date|time|duration|company|ticker|symbol|quarter|year|period|title|url|contents"
    r"|disclaimer|copyright|first|second|third|finally|example|summary|revenues?|guidance|outlook)[*_]*+:"
)
_NO_FIRST_NAME = r"(?:A|An|And|Another|But|First|For|In|Last|My|Next|One|Our|Please|Second|So|The|Third|Three|To|Two) "
_NAME = (
    rf"(?!{_NO_NAME})(?:(?!{_NO_FIRST_NAME})[A-Z][a-z]{{1,30}}+ [a-z][A-Za-z'-]{{1,30}}+(?=:)"
    rf"|(?:{_NAME_WORD})(?: ++(?:{_NAME_WORD}|(?:{_SMALL_WORD})\b)){{0,5}})"
)
_DASH = r"(?: *+(?:--|—) *+| ++[-–|] ++)"
_BOLD = r"[*_]{0,3}+"
_RANK = r"(?:chief|senior|vice|executive|president|analyst|director|head|chair\w*+)\b"
_TITLE_WORD = rf"(?:[(]?{_CAPITAL}|[\d&/|–—-]|(?:of|and|the|for|at|in|to|de)\b|[a-z]{_CAPITAL})[^\s:*_\[?!]{{0,40}}+"
_TITLE = rf"(?={_CAPITAL}){_TITLE_WORD}(?: ++{_TITLE_WORD}){{0,24}}|{_RANK}(?: [A-Za-z]++){{0,4}}+(?=[*_]*+:)"
_CLOCK = r"\d{1,2}+:\d\d(?::\d\d)?"
_PARTICIPANTS = (
    r"(?:(?:conference )?call |company |corporate |other )?participants|executives|analysts|company representatives"
)
_SECTIONS = (
    rf"(?P<participants>{_PARTICIPANTS})|(?:prepared|opening|closing) remarks|presentation|management discussion"
    r"|(?:questions?[- ](?:and|&)[- ]answers?|q ?& ?a)(?:[- ]se(?:ss|ct)ion)?"
)
_END = r"[ \t]*+(?=\n)"
_OPENER = compiled(
    rf"\n[ \t]*+(?P<all>(?P<rule>[-=_*]{{3,}}+){_END}"
    rf"|(?:(?P<hashes>#{{1,6}}+) ++)?(?:{_BOLD}(?P<section>(?i:{_SECTIONS})){_BOLD}:?{_BOLD}{_END}"
    rf"|(?P<bullet>[-*•] ++)?(?:[\[(]?(?P<time>{_CLOCK})[\])]? ++)?(?P<bold>{_BOLD})(?:(?P<part>[QA]) [-–] )?"
    rf"(?P<name>{_NAME}){_BOLD}(?:(?P<mark>{_DASH}|, ++){_BOLD}(?P<title>{_TITLE}){_BOLD}"
    rf"| ++\((?P<aside>[^()\n]{{1,120}}+)\){_BOLD})?(?: ++\[(?P<number>\d{{1,4}}+|{_CLOCK})\])?"
    rf"(?: ?(?P<colon>:)(?(bold){_BOLD})(?!\S)|{_END}(?!\n[a-z]))"
    r"|(?(hashes)(?P<heading>\S.*+)|(?!))))"
)
_JOB = compiled(r"\b(?:Officer|President|Analyst|Director|Chair\w*|Relations|Research|Head|C[EFOT]O|[ES]?VP)\b")
_TOPIC = compiled(r"(?i)\b(?:earnings|transcript|quarter|results|highlights|glossary|statements|outlook|Q[1-4])\b")
_ABBREVIATED = compiled(r"\b(?:Inc|Co|Corp|Ltd|LLC|Jr|Sr|[A-Z])\.$")
_DETAILS = {"name": "title", "title": "title", "aside": "title", "time": "time", "number": "mark", "part": "part"}

_INLINE_LABEL = compiled(r"(?<=[.?!\]] )[*_]*+([^\s:.?!][^\n:.?!*_]{0,60}+)[*_]*+:")


def read_transcript(source: Source) -> Group:
    text = source.text
    read = partial(read_paragraph, source)
    nodes: list[Node] = []
    done = 0
    listing = False

    def read_up_to(stop: int) -> None:
        for start, end in paragraph_spans(text[done:stop]):
            nodes.append(source.record(done + start, done + end, read))

    # With a line break in front, each offset of a match is one too large.
    for match in _OPENER.finditer("\n" + text):
        if match["name"] and not _is_label(match):
            if not match["hashes"]:
                continue
            node: Node | None = _section(text, match, match.end("hashes"), match.end())
        elif match["name"]:
            listing = listing and not match["colon"] and match["name"] != "Operator"
            node = _person(text, match, listed=listing or not (match["colon"] or match["bullet"] is None))
        elif match["rule"]:
            node = None
        else:
            listing = match["participants"] is not None
            node = _section(text, match, *match.span("section" if match["section"] else "heading"))
        read_up_to(match.start())
        done = match.end() - 1
        if node and nodes and _is_title_line(match) and nodes[-1].kind is PERSON and len(nodes[-1].children) == 1:
            title = prose_of(DETAIL, text, match.start("name") - 1, done, "title")
            nodes[-1] = nodes[-1].changed(children=[*nodes[-1].children, title], end=done)
        elif node:
            nodes.append(node)
    read_up_to(len(text))
    return Page(TRANSCRIPT, source, nodes)


def _is_label(match: Match) -> bool:
    """Whether a line that is shaped like a label is one, as far as that line can tell."""
    name, title = match["name"], match["title"]
    if match["bullet"] and not (title or match["aside"] or match["bold"]):
        return False
    if match["colon"]:
        return " " in name or not title or match["mark"][0] != ","  # not `Thanks, Ann:`
    if _TOPIC.search(name):
        return False
    if title and title[-1] in ".,;" and not _ABBREVIATED.search(title):
        return False
    if " " not in name and not (match["bold"] or (title and _JOB.search(title))):
        return name in ("Operator", "Moderator")
    return not title or match["mark"][0] != "," or bool(match["number"] or _JOB.search(title))


def _is_title_line(match: Match) -> bool:
    """Whether it gives the title of the name on the line above."""
    labelled = any(match.group("colon", "hashes", "bullet", "bold", "time"))
    return not labelled and _JOB.search(match["name"] or "") is not None


def _person(text: str, match: Match, *, listed: bool) -> Node:
    title_first = match["title"] and _JOB.search(match["name"]) and not _JOB.search(match["title"])
    named = "title" if title_first and " " in match["title"] and listed else "name"
    name = " ".join(match[named].split())
    children: list[Node] = [Value(NAME, name, match.start(named) - 1, match.end(named) - 1)]
    for group, field in _DETAILS.items():
        if match[group] and group != named:
            children.append(prose_of(DETAIL, text, match.start(group) - 1, match.end(group) - 1, field))
    start, end = match.start("all") - 1, match.end() - 1
    if listed:
        return Group(PERSON, children, start, end, key=name, title=name)
    return Heading(PERSON, children, start, end, title=name, level=UNRANKED)


def _section(text: str, match: Match, left: int, right: int) -> Node:
    words = prose_of(DETAIL, text, left - 1, right - 1, title="")
    start, end = match.start("all") - 1, match.end() - 1
    level = len(match["hashes"] or "")
    children = [words, Value(LEVEL, str(level), start, end)] if level else [words]
    return Heading(SECTION, children, start, end, title=words.shown, level=level or 2)


def firm_breaks(page: Page) -> Iterator[int]:
    """Around each label and section, and before a speaker's label that a turn only quotes."""
    text = page.text
    turns = Counter(node.title for node in page.children if node.kind is PERSON)
    for above, node in pairwise([page, *page.children]):
        if isinstance(node, Paragraph):
            continue
        interrupts = isinstance(above, Paragraph) and above.shown[-1] not in ".?!]…"
        if not interrupts or (turns[node.title] > 1 and ":" in text[node.start : node.end]):
            yield from (node.start, node.end)
    yield from (match.start() for match in _INLINE_LABEL.finditer(text) if match[1] in turns)
