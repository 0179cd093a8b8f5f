"""Let rules single out a word or a figure within the changes to a text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fidelity.align.passages import Passage
from fidelity.align.places import Place
from fidelity.align.sequence import Hunk
from fidelity.align.subjects import Nodes, Words
from fidelity.gate.rules.index import RuleIndex
from fidelity.gate.rules.parts import Part
from fidelity.gate.rules.rule import Rule
from fidelity.gate.rules.tiling import Tile, Tiler
from fidelity.gate.rules.tokens import Token, spaced_words, tokenized, tokens_of
from fidelity.tree import Node, Number, Reference, Value

_MOST_AROUND = 200


@dataclass(eq=False)
class Edit:
    """Some words of one or more changes, and the rules that name just those."""

    before: str
    after: str
    rules: tuple[Rule, ...]
    parts: list[Part]


def edits_within(parts: Sequence[Part], index: RuleIndex) -> Iterator[Edit]:
    """For each change that rules explain at least in part, all that it is made of."""
    texts: dict[Passage, list[tuple[Words, Part]]] = {}
    for part in parts:
        if isinstance(part.subject, Words):
            texts.setdefault(part.subject.seed, []).append((part.subject, part))
        elif isinstance(part.subject, Nodes) and _is_one_value(part, part.subject):
            yield from _edits_of_value(part, part.subject, index)
    for seed, changed in texts.items():
        (old, firsts), (new, new_firsts) = _tokens(seed), _tokens(changed[0][0].candidate)
        located = [
            (Hunk(firsts[start], firsts[end], new_firsts[new_start], new_firsts[new_end]), part)
            for words, part in changed
            for start, end, new_start, new_end in words.hunks
        ]
        located.sort(key=lambda each: each[0])
        is_string = seed.verbatim and len(seed.places) == 1
        line = _around(seed.places[0], seed.places[0].node.meaning, index) if is_string else ("", "")
        yield from _ChangedText(old, new, located, seed.verbatim, line).edits(index)


def _is_one_value(part: Part, nodes: Nodes) -> bool:
    """A value may hold more than the figure that a rule names, as `$1,200` and `=B2*1200` do."""
    if part.change.kind != "corrupted" or len(nodes.seed) > 1:
        return False
    return part.keeps_its_type and isinstance(nodes.seed[0].node, Value)


def _edits_of_value(part: Part, nodes: Nodes, index: RuleIndex) -> list[Edit]:
    """As it is written or, if that leaves something over, as its parser reads it: `=B2 * 3` is `=B2*3`."""
    old, new, exact = nodes.seed[0].node, nodes.candidate[0].node, part.sides[0].exact
    line = _around(nodes.seed[0], old.shown, index)

    def edits(before: list[Token], after: list[Token]) -> list[Edit]:
        whole = Hunk(0, len(before) - 1, 0, len(after) - 1)
        return list(_ChangedText(before, after, [(whole, part)], exact, line).edits(index))

    written = edits(*(side.tokens for side in part.sides))
    if _are_explained(written) or isinstance(old, Number | Reference) or _references(old) != _references(new):
        return written
    meant = edits(*(tokens_of(spaced_words(node.meaning), exact=exact)[0] for node in (old, new)))
    return meant if _are_explained(meant) else written


def _around(place: Place, value: str, index: RuleIndex) -> tuple[str, str]:
    """What its line has before and after a value, so that `port: 80` can say which 80 is meant."""
    if not (value and (reach := min(2 * index.longest_phrase, _MOST_AROUND))):
        return "", ""
    document, (start, end) = place.document, place.extent
    source = (document._text(start, end) or "") if place.has_source or end - start == len(value) else ""
    if value not in source:
        # The fields of a one-line JSON record have no positions.
        opening, _, closing = place.node.shown.partition(value)
        return (f'"{place.node.name}": {opening}', closing) if place.node.name else ("", "")
    start += source.rindex(value)
    lead = document._text(max(start - reach, document._file_at(start).base), start) or ""
    trail = (document._text(start, start + len(value) + reach) or "")[len(value) :]
    return lead.rpartition("\n")[2], trail.partition("\n")[0]


def _references(node: Node) -> list[int]:
    return [child.digest for child in node.children]


def _are_explained(edits: Sequence[Edit]) -> bool:
    return bool(edits) and all(edit.rules for edit in edits)


def _tokens(passage: Passage) -> tuple[list[Token], list[int]]:
    if passage.verbatim:
        return tokens_of(passage.words, exact=True)
    return tokens_of(spaced_words("".join(f" {place.node.shown}" for place in passage.places)), exact=False)


class _ChangedText:
    def __init__(
        self, old: list[Token], new: list[Token], changes: list[tuple[Hunk, Part]], exact: bool, line: tuple[str, str]
    ) -> None:
        """`line` is what stands around the text in the seed. Both sides get it, since it is no part of the changes."""
        lead, trail = tokenized(line[0], exact=exact), tokens_of(spaced_words(line[1]), exact=exact)[0]
        # The last token carries the white space at the end of the text.
        self._old, self._new = (
            [*lead, *side[:-1], trail[0]._replace(gap=side[-1].gap, space=side[-1].space), *trail[1:]]
            for side in (old, new)
        )
        self._exact = exact
        self._hunks = [Hunk(*(at + len(lead) for at in hunk)) for hunk, _ in changes]
        self._parts = [part for _, part in changes]

    def edits(self, index: RuleIndex) -> Iterator[Edit]:
        keys = (token.key for token in (*self._old, *self._new))
        if not (rules := [rule for rule in index.for_parts(self._parts, keys) if rule.has_values]):
            return
        tiler = Tiler(self._old, self._new, rules, self._exact, self._applies)
        if not tiler.reach:
            return
        first = 0
        for end in range(1, len(self._hunks) + 1):
            if end < len(self._hunks) and self._hunks[end].start - self._hunks[end - 1].end < tiler.reach:
                continue
            yield from self._edits_of(range(first, end), tiler)
            first = end

    def _edits_of(self, near: range, tiler: Tiler) -> Iterator[Edit]:
        """Hunks that lie near each other are explained together, since a rule may span them."""
        tiles = tiler.tiles(self._window(near, tiler.reach))
        if tiles is None and len(near) > 1:
            for index in near:
                yield from self._edits_of(range(index, index + 1), tiler)
            return
        edits = [self._edit(tile, self._touched(tile.at, near)) for tile in tiles or ()]
        yield from edits
        touched = {index for tile in tiles or () for index in self._touched(tile.at, near)}
        for index in near:
            if index in touched:
                continue
            # The aligner may have cut the text otherwise. That is harmless only if nothing is left over.
            if _are_explained(edits):
                edits[0].parts.append(self._parts[index])
            else:
                yield self._edit(Tile(self._hunks[index], ()), [index])

    def _window(self, near: range, reach: int) -> Hunk:
        first, last = self._hunks[near[0]], self._hunks[near[-1]]
        lead = min(reach, first.start - (self._hunks[near[0] - 1].end if near[0] else 0))
        following = self._hunks[near.stop].start if near.stop < len(self._hunks) else len(self._old)
        trail = min(reach, following - last.end)
        # The token after a hunk carries the white space that the hunk changed.
        if lead and near[0] and first.start - lead == self._hunks[near[0] - 1].end:
            lead -= 1
        return Hunk(first.start - lead, last.end + trail, first.new_start - lead, last.new_end + trail)

    def _touched(self, edit: Hunk, among: range) -> list[int]:
        """The hunks that the edit overlaps on either side, or else the nearest."""
        hunks, low, high = self._hunks, among.start, among.stop
        found: set[int] = set()
        for side in (0, 2):
            start, end = edit[side : side + 2]
            first = bisect_right(hunks, start, low, high, key=lambda hunk: hunk[side + 1])
            found.update(range(first, bisect_left(hunks, end, low, high, key=lambda hunk: hunk[side])))
        if found:
            return sorted(found)
        after = bisect_left(hunks, edit.start, low, high, key=lambda hunk: hunk.start)
        beside = [index for index in (after - 1, after) if index in among]
        return [min(beside, key=lambda index: max(hunks[index].start - edit.end, edit.start - hunks[index].end))]

    def _applies(self, rule: Rule, edit: Hunk) -> bool:
        shape = "added" if edit.start == edit.end else "deleted" if edit.new_start == edit.new_end else "corrupted"
        # A phrase that loses a word is corrupted, though the word is deleted.
        kinds = {shape, "corrupted"} if rule.before and rule.after and rule.before.text and rule.after.text else {shape}
        parts = [self._parts[index] for index in self._touched(edit, range(len(self._hunks)))]
        kinds.update(part.change.kind for part in parts)
        return any(map(rule.is_for, kinds)) and all(map(rule.reaches, parts))

    def _edit(self, tile: Tile, indexes: list[int]) -> Edit:
        old, new = self._old[tile.at.start : tile.at.end], self._new[tile.at.new_start : tile.at.new_end]
        before, after = ("".join(token.space + token.text for token in side) for side in (old, new))
        if before.strip() != after.strip():
            before, after = before.strip(), after.strip()
        return Edit(before, after, tile.rules, list(dict.fromkeys(self._parts[index] for index in indexes)))
