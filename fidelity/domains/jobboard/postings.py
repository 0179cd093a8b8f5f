"""Which blocks make a posting."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise, takewhile

from fidelity.domains.jobboard.blocks import Block
from fidelity.domains.jobboard.cards import read_card
from fidelity.domains.jobboard.fields import EMPLOYER, ESSENTIAL, ID, PAY, PLACE, TITLE, role_of
from fidelity.syntax.outline import UNRANKED
from fidelity.syntax.patterns import compiled
from fidelity.tree import Group, Kind, Node, Text, Value

POSTING = Kind("posting", ordered=True, loose=True, record=True)
#: A long posting alone in its file. Weighed as a record, one word of its title would be a large part of the file.
LONG_POSTING = Kind("posting", ordered=True, loose=True)
_LONG = 60
_FIXED = {importance: Kind("field", importance) for importance in ("essential", "ordinary")}

_BOARD = compiled(r"(?i)\b(?:jobs|job board|openings|positions|vacancies|careers|roles|listings|postings)\b")
_SECTION = compiled(
    r"(?i)\W*+(?:about\b|how to|what\b|who\b|why\b|(?:\w++ ){0,2}(?:information|details|overview|summary|description"
    r"|facts|glance|benefits|requirements|responsibilities|qualifications|offer|terms)\W*+$)"
)
_TOPIC = compiled(r"(?i)\b(?:the|our|your?|we|us|apply|duties|perks|skills|experience|culture|contact|process)\b|\?")
_TOTAL = compiled(r"total(?: (?:jobs|postings|positions|listings|openings|vacancies)\b.*)?")
# A few words that are no sentence, at the top of a posting: `Acme Ltd | Reno, NV`.
_BYLINE = compiled(r"(?:\S++ ){0,15}+\S++(?<![.:!?])")
_TITLE_WORDS = 14
# So many fields below a line are looked at to see whether it is a title.
_AHEAD = 30


@dataclass(slots=True)
class _Draft:
    """The blocks of a posting, or of a stretch between postings.

    level: that of the heading that opened it, or 0 if a field did.
    """

    blocks: list[Block]
    is_posting: bool = True
    level: int = 0
    roles: set[str | None] = field(default_factory=set)


def gather(text: str, blocks: list[Block], front: list[Node]) -> list[Node]:
    """The postings, and what stands around them. `front` is the front matter, if there is any."""
    drafts = _drafts(blocks)
    is_board = not front and _opens_board(drafts[0].blocks)
    if not front and not any(block.role or block.sort == "posting" for block in blocks):
        drafts = _under_cards(text, blocks) or _under_headings(blocks, is_board=is_board) or drafts
    postings = [draft for draft in drafts if draft.is_posting]
    if len(postings) < 2 and not is_board and not any(block.sort in ("head", "posting") for block in blocks):
        # All of the file is about its one posting.
        blocks = [block for draft in drafts for block in draft.blocks]
        if blocks and not postings and not front and _may_be_title(blocks[0]):
            blocks[0] = _as_title(blocks[0])
        nodes = [*front, *_nodes(blocks, in_posting=True)]
        kind = LONG_POSTING if sum(node.weight for node in nodes) > _LONG else POSTING
        return [make_posting(nodes, 0, blocks[-1].end if blocks else front[0].end, kind)] if nodes else []
    drafts = list(_parted_at_rules(drafts))
    nodes = list(front)
    for draft in drafts:
        nodes += [posting_of(draft.blocks)] if draft.is_posting else _nodes(draft.blocks, in_posting=False)
    return nodes


def posting_of(blocks: list[Block]) -> Node:
    return make_posting(
        _nodes(blocks, in_posting=True), blocks[0].start, next(b.end for b in reversed(blocks) if b.nodes)
    )


def _opens_board(blocks: Sequence[Block]) -> bool:
    if not blocks or blocks[0].sort not in ("heading", "line"):
        return False
    words = _words(blocks[0])
    return words.count(" ") < _TITLE_WORDS and not words.endswith(".") and _BOARD.search(words) is not None


def _under_cards(text: str, blocks: list[Block]) -> list[_Draft] | None:
    """Postings without fields or headings, if the file opens with one or is largely made of them."""
    cards = [read_card(text, block) for block in blocks]
    count = sum(map(bool, cards))
    if not any(cards[:2]) and 3 * count <= len(cards):
        return None
    is_titled = not (cards[0] or _opens_board(blocks)) and (blocks[0].sort == "heading" or _may_be_title(blocks[0]))
    if is_titled and (count == 1 or any(block.sort == "heading" for block in blocks[1:])):
        return None  # the lines under a title are that posting's
    drafts = [_Draft([], is_posting=False)]
    for block, card in zip(blocks, cards, strict=True):
        if card:
            if card[0].sort != "field":
                drafts[-1].blocks.append(card.pop(0))
            drafts.append(_Draft(card))
        else:
            drafts[-1].blocks.append(block)
    return drafts


def _under_headings(blocks: list[Block], *, is_board: bool) -> list[_Draft] | None:
    """Postings without fields: one under each of the highest headings, if all of those may be titles."""
    first = int(is_board)
    level = min((block.level for block in blocks[first:]), default=UNRANKED)
    starts = [index for index in range(first, len(blocks)) if blocks[index].level == level]
    if level == UNRANKED or not (is_board or (len(starts) > 1 and starts[0] == 0)):
        return None
    if not all(_may_be_title(blocks[index]) and not _TOPIC.search(_words(blocks[index])) for index in starts):
        return None
    parts = pairwise([*starts, len(blocks)])
    postings = [_Draft([_as_title(blocks[start]), *blocks[start + 1 : end]]) for start, end in parts]
    return [_Draft(blocks[: starts[0]], is_posting=False), *postings]


def _drafts(blocks: list[Block]) -> list[_Draft]:
    drafts = [draft := _Draft([], is_posting=False)]
    for index, block in enumerate(blocks):
        opened = None
        if block.sort == "head":
            opened = _Draft([], level=block.level)
        elif block.sort == "posting":
            opened = _Draft([], is_posting=False)
        elif block.sort == "field":
            if _TOTAL.fullmatch(block.nodes[0].name or "") and draft.is_posting:
                opened = _Draft([], is_posting=False)
            elif (block.apart or not index or blocks[index - 1].sort != "field" or block.role == TITLE) and _opens(
                draft, blocks, index
            ):
                opened = _Draft([])
        elif block.sort == "rule":
            if draft.is_posting and draft.blocks[0].sort == "head" and draft.level == UNRANKED:
                opened = _Draft([], is_posting=False)
        elif _is_title(draft, blocks, index):
            opened, block = _Draft([], level=block.level), _as_title(block)
        elif block.sort == "heading" and block.level <= draft.level < UNRANKED and not _SECTION.match(_words(block)):
            opened = _Draft([], is_posting=False)
        if opened:
            drafts.append(draft := opened)
        draft.blocks.append(block)
        if block.role and block.sort == "field":
            draft.roles.add(block.role)
    return drafts


def _fields_from(blocks: Sequence[Block], index: int, *, close: bool = False) -> Iterator[Block]:
    """The fields that follow one another from there; if `close`, only up to a blank line."""
    for count, block in enumerate(blocks[index : index + _AHEAD]):
        if block.sort != "field" or (close and count and block.apart):
            return
        yield block


def _opens(draft: _Draft, blocks: Sequence[Block], index: int) -> bool:
    """Whether the field is the first of a posting that has no heading."""
    block = blocks[index]
    if draft.level and len(draft.blocks) == 1:
        return False
    if index and blocks[index - 1].sort == "field" and not block.apart:
        return TITLE in draft.roles
    roles = {each.role for each in _fields_from(blocks, index, close=draft.is_posting)} - {None}
    if not draft.is_posting:
        return TITLE in roles or len(roles) > 1
    if draft.level:
        return len(roles & draft.roles) > 1 and not roles.isdisjoint((TITLE, EMPLOYER))
    if roles == {TITLE} and len(draft.roles) > 1:
        # The posting above may have lost its own title, and must not take this one.
        roles |= {each.role for each in blocks[index + 1 : index + 2]}
    return not draft.roles.isdisjoint(roles & {ID, TITLE, EMPLOYER}) or len(roles & draft.roles) > 1


def _words(block: Block) -> str:
    return str(block.nodes[0].title) if block.sort == "heading" else block.nodes[0].shown


def _may_be_title(block: Block) -> bool:
    if block.sort not in ("heading", "line") or block.role:
        return False
    words = _words(block)
    if words.count(" ") >= _TITLE_WORDS or words.endswith((".", ":", "!", "|", "%}")):
        return False
    return not (_SECTION.match(words) or _BOARD.search(words))


def _is_title(draft: _Draft, blocks: Sequence[Block], index: int) -> bool:
    block = blocks[index]
    if not _may_be_title(block):
        return False
    if block.level == 1 and not draft.is_posting:
        return True
    if block.level == UNRANKED and draft.level and len(draft.blocks) == 1:
        return False  # it stands under a title
    below = index + 1
    if below < len(blocks) and blocks[below].sort == "rule" and blocks[below].start == block.end + 1:
        below += 1
    fields = list(_fields_from(blocks, below))
    roles = {each.role for each in _fields_from(blocks, below, close=True)} | {each.role for each in fields[:3]}
    roles.discard(None)
    if not roles and block.level < UNRANKED:
        # The fields may follow an introduction.
        section = takewhile(
            lambda each: each.level == UNRANKED and each.sort not in ("head", "posting"), blocks[below : below + _AHEAD]
        )
        found = {each.role for each in section if each.sort == "field"} - {None}
        roles = found if len(found) > 1 or block.level == draft.level else roles
    if not roles or (block.level == UNRANKED and (TITLE in roles or len(fields) < 2)):
        return False
    # A posting's own sections have fields too.
    return not (draft.level and block.level > draft.level) or EMPLOYER in roles or not draft.roles


def _as_title(block: Block) -> Block:
    words = block.nodes[0].children[0] if block.sort == "heading" else block.nodes[0]
    return replace(block, sort="field", nodes=[Value(ESSENTIAL, words.shown, words.start, words.end, TITLE)])


def _parted_at_rules(drafts: list[_Draft]) -> Iterator[_Draft]:
    """What follows a rule in a posting is the board's, unless another rule ends it or all postings hold rules."""

    def inner_rule(blocks: list[Block]) -> int | None:
        rules = (index for index in range(2, len(blocks) - 1) if blocks[index].sort == "rule")
        return next((index for index in rules if blocks[index + 1].sort != "rule"), None)

    postings = [draft for draft in drafts if draft.is_posting]
    ruled = sum(inner_rule(draft.blocks) is not None for draft in postings)
    for draft in drafts:
        blocks = draft.blocks
        index = inner_rule(blocks) if draft.is_posting else None
        is_footer = ruled == 1 and draft is postings[-1]
        if index and (is_footer or (ruled < len(postings) and blocks[-1].sort != "rule")):
            yield from (_Draft(blocks[:index]), _Draft(blocks[index:], is_posting=False))
        else:
            yield draft


def _nodes(blocks: Sequence[Block], *, in_posting: bool) -> list[Node]:
    """Fields that follow one another are sorted, unless a key repeats. Those that a section may govern stay in it."""
    if len(blocks) == 1 and blocks[0].sort == "posting":
        return blocks[0].nodes
    nodes: list[Node] = []
    names = Counter({node.digest: node.name for block in blocks for node in block.nodes}.values())
    # A line that could be a title may open a posting that was not recognised.
    leading = untitled = in_posting
    role = None
    for are_fields, run in groupby(blocks, lambda block: block.sort in ("field", "head", "rule")):
        if are_fields:
            fields = [node for block in run for node in block.nodes]
            if distinct := len({node.name for node in fields}) == len({node.digest for node in fields}):
                fields.sort(key=lambda node: node.name or "")
            for node in fields:
                free = distinct and names[node.name] == 1 and (leading or (untitled and node.kind is ESSENTIAL))
                nodes.append(node if free else node.changed(kind=_FIXED[node.kind.importance]))
            role = None
            continue
        for block in run:
            (node,) = block.nodes
            is_byline = leading and isinstance(node, Text) and _BYLINE.fullmatch(node.shown) is not None
            leading = False
            untitled = untitled and not _may_be_title(block)
            # The text under `Salary` or `Location` is that field's value.
            nodes.append(_essential(node) if is_byline or (role and isinstance(node, Text)) else node)
            role = block.role if block.role in (PAY, PLACE) else None
    return nodes


def _essential(node: Node) -> Node:
    kind = node.kind
    return node.changed(kind=Kind(kind.name, "essential", flows=True, family=kind.family))


def make_posting(nodes: list[Node], start: int, end: int, kind: Kind = POSTING) -> Node:
    known = {role_of(node.name): node.shown for node in reversed(nodes) if node.essential and node.name}
    key = known.get(ID) or ", ".join(known[role] for role in (TITLE, EMPLOYER) if role in known)
    return Group(kind, nodes, start, end, key=key, title=key or "posting")
