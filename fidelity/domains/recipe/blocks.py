"""A typed recipe's lines, gathered to headings, items and paragraphs. Only a line's neighbours decide."""

from __future__ import annotations

import re
from dataclasses import dataclass

from fidelity.domains.recipe import kinds
from fidelity.syntax.outline import ROW, UNRANKED, Line, plain
from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind

INGREDIENTS = (
    r"ingr[eé]dient(?:s|es|i)?|what you(?:'ll| will)? need|you(?:'ll| will) need|zutaten|ingrediënten|składniki"
    r"|ингредиенты|材料|原料|食材|必备原料和工具"
)
STEPS = (
    r"(?:preparation |cooking )?(?:steps|instructions|directions|method)|pr[eé]paration|procedure|zubereitung"
    r"|preparación|instrucciones|preparazione|modo de preparo|bereiding|przygotowanie"
    r"|приготовление|作り方|做法|步骤|操作"
)
_TIPS = r"(?:(?:chef|cook)['’]?s |recipe )?(?:tips?|notes?)"
_TOPICS = {"ingredient": kinds.INGREDIENT, "step": kinds.STEP, "tip": kinds.TIP}
_TOPIC = compiled(
    rf"\W{{0,4}}(?:(?P<ingredient>{INGREDIENTS})|(?P<step>{STEPS})|(?P<tip>{_TIPS}))"
    r"(?P<more> \([^()]{1,40}\)| (?:for|für|pour|para|per) .{1,40})?\W{0,3}",
    re.IGNORECASE,
)
LABEL = compiled(
    r"(\*\*)?(?ai:(ingredient|step|tip)) #?([0-9]{1,6})(?:(?(1)\*\*)([:.]| [-–—]|$)|([:.])\*\*)(?:[^\S\n]++|$)"
)
# After these, a number that starts a line has only been wrapped there.
_UNFINISHED = compiled(r"\b(?:[Ss]teps?|[Tt]ip|[Ss]ee|to|of|and|or|at|for|by|about|mark|level|serves)$")
_SHORT = 50
_CAPTION_WORDS = 4


@dataclass(slots=True)
class Block:
    """A heading, an item of a list or a paragraph.

    inner: where its text starts, after the marker or label.
    kind: what its label says that it is or, in a heading, what its words say will follow.
    """

    lines: list[Line]
    inner: int
    kind: Kind | None = None
    number: int | None = None
    is_heading: bool = False

    @property
    def shape(self) -> str:
        """Blocks of one shape in a row are one list."""
        if self.is_heading or self.kind:
            return "labelled"
        return "numbered" if self.number is not None else self.lines[0].marker and "bulleted"


def gather_blocks(lines: list[Line]) -> list[Block]:
    blocks: list[Block] = []
    for line, below in zip(lines, [*lines[1:], None], strict=False):
        last = blocks[-1] if blocks and not blocks[-1].is_heading and blocks[-1].lines[0].marker != ROW else None
        # A label may stand on a line of its own.
        waiting = last is not None and last.inner >= last.lines[-1].end
        current = last if waiting or not line.opens else None
        block = _opened_by(line, below, current)
        if block is None and current:
            current.lines.append(line)
        else:
            blocks.append(block or Block([line], line.inner))
    return blocks


def _opened_by(line: Line, below: Line | None, current: Block | None) -> Block | None:
    body, marker = line.body, line.marker
    wrapped = current is not None and _UNFINISHED.search(current.lines[-1].body[-10:]) is not None
    label = LABEL.match(body) if marker != ROW and not 0 < line.level < UNRANKED else None
    if label and (not wrapped or ":" in label[0]):
        return Block([line], line.inner + label.end(), _TOPICS[label[2].lower()], int(label[3]))
    if marker[:1].isdigit():
        number = int(marker[:-1])
        wrapped |= current is not None and number >= 100 > (current.number or 0) + 10
        return None if wrapped else Block([line], line.inner, None, number)
    if marker:
        is_range = current is not None and current.lines[-1].body[-1].isdigit() and not current.lines[0].marker
        return None if is_range and body[0].isdigit() else Block([line], line.inner)
    topic = _TOPIC.fullmatch(plain(body)) if len(body) <= 2 * _SHORT else None
    if topic and not line.level and (body[-1] in ".," or (current and (topic["more"] or body[0].islower()))):
        topic = topic if body[-1] == ":" else None
    if line.level or topic or _is_caption(line, below, current):
        kind = next((kind for name, kind in _TOPICS.items() if topic and topic[name]), None)
        return Block([line], line.inner, kind, is_heading=True)
    return None


def _is_caption(line: Line, below: Line | None, current: Block | None) -> bool:
    """Whether it is a heading by its looks alone, as `For the sauce:` is."""
    body = line.body
    if len(body) > _SHORT or not body[0].isupper():
        return False
    if current is None:
        return body[-1] == ":" or (body.isupper() and body[-1].isalpha() and not any(map(str.isdigit, body)))
    if current.kind or current.number is not None:
        return False
    if body[-1] == ":":
        return True
    first = current.lines[0]
    if first.marker and below and below.marker and line.indent <= first.indent and body[-1].isalpha():
        return body.count(" ") < _CAPTION_WORDS
    return body.startswith("For the ") and body[-1] != "." and current.lines[-1].body[-1] not in ".!"
