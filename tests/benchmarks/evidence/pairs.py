"""Each seed's damaged and rewritten copies, with the truth about them."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from evidence.layouts import FEWEST_RECORDS, Layout, altered
from evidence.rewrites import XML_SUFFIXES, rewrites
from evidence.seeds import Seed

GRADED = ("removed", "added", "cut off", "wrong values")
DAMAGE = (*GRADED, "one value", "one token", "one line", "run of lines")
HARMLESS = ("resaved", "respelled", "reordered")
SHARES = (0.05, 0.15, 0.3, 0.6)
DRAWS = 3


@dataclass(frozen=True, eq=False)
class Pair:
    seed: Seed
    kind: str
    before: str
    after: str
    share: float | None = None  # of the records, where the damage is graded
    lines: tuple[int, int] | None = None  # of the one record that has a wrong value


def _without(layout: Layout, lost: list[int]) -> str:
    return layout.write(["" if index in lost else record for index, record in enumerate(layout.records)])


def _with_wrong(layout: Layout, wrong: list[int]) -> str:
    return layout.write([layout.wrong[index] if index in wrong else each for index, each in enumerate(layout.records)])


def _record_damage(seed: Seed, layout: Layout, rng: random.Random) -> Iterator[Pair]:
    total = len(layout.records)
    valued = [index for index in range(total) if layout.wrong[index] != layout.records[index]]
    for count in sorted({max(1, round(share * total)) for share in SHARES}):
        share = count / total
        yield Pair(seed, "removed", seed.text, _without(layout, rng.sample(range(total), count)), share)
        # Records that were held out of the original are as real as the rest.
        yield Pair(seed, "added", _without(layout, rng.sample(range(total), count)), seed.text, share)
        yield Pair(seed, "cut off", seed.text, layout.write(layout.records[:-count]), share)
        if count <= len(valued):
            yield Pair(seed, "wrong values", seed.text, _with_wrong(layout, rng.sample(valued, count)), share)
    for index in _draw(valued, rng):
        yield Pair(seed, "one value", seed.text, _with_wrong(layout, [index]), lines=layout.lines(index))


def _blind_damage(seed: Seed, rng: random.Random) -> Iterator[Pair]:
    """Edits that know nothing of the format, and so may land on what does not matter."""
    text = seed.text
    # In XML the names of elements and attributes are spared: a wrong one is bad syntax, not wrong content.
    is_xml = PurePath(seed.file).suffix.lower() in XML_SUFFIXES
    tokens = re.finditer(r'</?[\w:.-]+|[\w:.-]+="|([^\W_]+)' if is_xml else r"([^\W_]+)", text)
    for token in _draw([token for token in tokens if token[1]], rng):
        index = token.start() if token[0].isdigit() else (token.start() + token.end()) // 2
        yield Pair(seed, "one token", text, altered(text, index))
    lines = list(re.finditer(r"(?m)^.*[^\W_].*\n", text))
    for line in _draw(lines, rng):
        yield Pair(seed, "one line", text, text[: line.start()] + text[line.end() :])
    # Without this, documents that have no records would meet only the smallest damage.
    for share in SHARES[1:] if len(lines) >= FEWEST_RECORDS else ():
        count = round(share * len(lines))
        first = rng.randint(0, len(lines) - count)
        yield Pair(seed, "run of lines", text, text[: lines[first].start()] + text[lines[first + count - 1].end() :])


def _draw(choices: list, rng: random.Random) -> list:
    return rng.sample(choices, min(DRAWS, len(choices)))


def pairs(seed: Seed, draw: int) -> list[Pair]:
    """The same for the same `draw`, whatever other seeds there are."""
    rng = random.Random(f"{draw} {seed.domain} {seed.name}")
    made = list(_record_damage(seed, seed.layout, rng)) if seed.layout else []
    if seed.origin != "generated":
        made += _blind_damage(seed, rng)
        made += [Pair(seed, kind, seed.text, text) for kind, text in rewrites(seed, rng) if text != seed.text]
    return made


def trials(seed: Seed) -> list[Pair]:
    """The seed against itself, nothing, and half of itself. A tool reads it if it tells the first from the others."""
    if seed.layout:
        half = _without(seed.layout, list(range(1, len(seed.layout.records), 2)))
    else:
        half = seed.text[: len(seed.text) // 2]
    return [Pair(seed, "trial", seed.text, text) for text in (seed.text, "", half)]
