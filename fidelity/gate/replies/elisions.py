"""Which markers in a document stand for something that is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from fidelity.gate.replies.markers import Strength, markers_in, words_in
from fidelity.gate.replies.page import SHORT, Block, Page, quoted
from fidelity.gate.replies.seed import Seed, words_of

# How many lines from a marker to look for one that the seed has.
_REACH = 40


def note_elisions(page: Page, seed: Seed, files: dict[str, Block]) -> None:
    for block in files.values():
        for index, marker in _elisions(block, seed):
            message = f"{quoted(marker)} stands in for content that was left out. Write the document out in full."
            if not page.note("elision", message, block.start + index):
                return


def _elisions(block: Block, seed: Seed) -> Iterator[tuple[int, str]]:
    counts = Counter(block.plain)
    suspects = (line for line, count in counts.items() if count > seed.lines.get(line, 0))
    markers = {line: found for line in suspects if (found := list(markers_in(line)))}
    if not markers:
        return
    in_example = False
    for index, line in enumerate(block.plain):
        in_example ^= line.startswith("```")
        for marker, strength in markers.get(line, ())[:3]:
            # The examples in a manual are full of dots.
            if in_example and not seed and not words_in(marker):
                continue
            if _is_hiding(block, index, marker, strength, seed) if seed else _is_telling(block, index, strength):
                yield index, marker
                break


def _is_telling(block: Block, index: int, strength: Strength) -> bool:
    if block.plain[index] != "..." or strength == "faint":
        return strength != "faint"
    # Three dots are a statement in Python, and end a document in YAML.
    above = block.plain[index - 1] if index else ""
    is_yaml = block.language in ("yaml", "yml") or block.name.endswith((".yaml", ".yml"))
    ends_yaml = block.lines[index][0] == "." and (is_yaml or block.plain[0].startswith(("---", "%YAML")))
    return not (ends_yaml or (block.lines[index][0].isspace() and above.endswith((":", '"""'))))


def _is_hiding(block: Block, index: int, marker: str, strength: Strength, seed: Seed) -> bool:
    line = block.plain[index]
    if strength == "plain" and line not in seed.lines and not seed.has_marker(words_in(marker)):
        return True
    first, last = (_anchor(block, index, step, seed) for step in (-1, 1))
    expected = seed.between(block.name, first[0], last[0]) if first and last else None
    if first is None or last is None or expected is None:
        missing, replaced = seed.size_of(block.name) - block.size + len(marker), []
    else:
        missing, replaced = expected[0] - first[1] - last[1] - len(line) + len(marker), expected[1]
    if line in replaced or (line in seed.lines and not replaced):
        return False
    if marker != line:
        return missing > 2 and sum(each.count(marker) for each in replaced) < line.count(marker)
    # A comment that was reworded is no marker.
    words = words_of(line.lower())
    others = (words_of(each[:SHORT].lower()) for each in replaced)
    if words and any(3 * len(words & each) >= max(2 * len(words), len(each)) for each in others):
        return False
    if strength == "faint":
        return missing > len(marker) + 40 and (len(replaced) != 1 or line[0] in "[(")
    return missing > (8 if words else 2)


def _anchor(block: Block, index: int, step: int, seed: Seed) -> tuple[str, int] | None:
    """The nearest line that the seed has just once, or "" for the block's edge; and the characters on the way."""
    passed = 0
    for at in range(index + step, index + step * _REACH, step):
        if not 0 <= at < len(block.plain):
            return "", passed
        if seed.lines.get(block.plain[at]) == 1:
            return block.plain[at], passed
        passed += len(block.plain[at])
    return None
