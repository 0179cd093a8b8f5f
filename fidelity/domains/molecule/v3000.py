"""The connection table of V3000: blocks of lines, each with some words and then `KEY=value` fields."""

from __future__ import annotations

import re
from collections.abc import Iterator

from fidelity.domains.molecule.table import CHEMISTRY, PROPERTY, ConnectionTable, Entry, Field, joined, plain
from fidelity.tree import Group, Kind, Node, Value, Verbatim, canonical_number

BLOCK = Kind("block", ordered=True)

_LINE = re.compile(r"M  V30 ((?:.*-\nM  V30 )*+.*+)\n|.*+\n")
_WORD = re.compile(r'(?:[^\s"(]++|"[^"]*+"?|\([^)]*+\)?)++')
_FIELD = re.compile(r"([A-Za-z]\w*+)=(.*)")
_NEAR = 200
#: Each block's list in the table, and the number of words that an entry starts with.
_BLOCKS = {"ATOM": ("atoms", 6), "BOND": ("bonds", 4), "SGROUP": ("sgroups", 3), "COLLECTION": ("collections", 1)}
#: Fields that V2000 does not tell apart.
_SAME = {"XBONDS": "BONDS", "CBONDS": "BONDS", "MULT": "LABEL"}


def read_v3000(table: ConnectionTable, counts_at: tuple[int, int], end: int) -> None:
    source = table.source
    blocks: list[str] = []
    #: The lines of blocks that are not read, as Rgroups are not.
    kept: list[Node] = []
    counts = None
    for line in _LINE.finditer(source.text, counts_at[1] + 1, end):
        at = line.start(), line.end() - 1
        words = _words(line[1].replace("-\nM  V30 ", "")) if line[1] else []
        if not words:
            if line[0].strip():
                table.others.append(source.raw(*at, "a line that does not start with `M  V30`"))
            continue
        opens, closes = (len(words) > 1 and words[0] == word for word in ("BEGIN", "END"))
        if opens:
            blocks.append(words[1])
        known = blocks[:1] == ["CTAB"] and (len(blocks) == 1 or (len(blocks) == 2 and blocks[1] in _BLOCKS))
        if closes and blocks[-1:] == words[1:]:
            blocks.pop()
        elif closes:
            table.problem("block", f"END {words[1]} closes no such block", at=at)
            del blocks[-1:]
        if not known:
            kept.append(Verbatim(PROPERTY, " ".join(words), *at))
        elif opens or closes:
            continue
        elif len(blocks) == 2:
            if not _read_entry(table, blocks[1], words, at):
                table.others.append(source.raw(*at, f"not an entry of the {blocks[1]} block"))
        elif words[0] == "COUNTS" and len(words) > 5 and not counts:
            counts = words, at
        else:
            kept.append(Verbatim(PROPERTY, " ".join(words), *at))
    if blocks:
        table.problem("block", f"the {blocks[-1]} block is not closed", at=(end - 1, end))
    if kept:
        table.others.append(Group(BLOCK, kept, name="other lines"))
    if counts:
        table.others += _read_counts(table, *counts)
    else:
        table.problem("counts", "there is no COUNTS line", at=counts_at)


def _words(line: str) -> list[str]:
    return _WORD.findall(line) if '"' in line or "(" in line else line.split()


def _read_counts(table: ConnectionTable, words: list[str], at: tuple[int, int]) -> Iterator[Node]:
    _, atoms, bonds, sgroups, objects, chiral, *others = map(plain, words)
    table.check_counts({"atoms": atoms, "bonds": bonds, "sgroups": sgroups}, at)
    if chiral != "0":
        yield Value(CHEMISTRY, chiral, *at, "chiral flag")
    if objects != "0":
        yield Value(PROPERTY, objects, *at, "3D objects")
    yield from (Value(PROPERTY, word, *at) for word in others)


def _read_entry(table: ConnectionTable, block: str, words: list[str], at: tuple[int, int]) -> bool:
    attribute, count = _BLOCKS[block]
    if block == "ATOM" and words[1:2] == ["NOT"]:
        words[1:3] = [" ".join(words[1:3])]
    entry = Entry(*at, words[:count])
    if len(words) < count or (block != "COLLECTION" and not words[0].isdecimal()):
        return False
    if block == "ATOM":
        if None in map(canonical_number, words[2:5]):
            return False
        entry.words[1] = words[1].strip('"')
        if (mapping := entry.words.pop()) != "0":
            entry.fields["mapping"] = Field(mapping, *at)
    elif block == "SGROUP" and (external := entry.words.pop()) not in ("0", words[0]):
        entry.fields["id"] = Field(external, *at)
    parts: dict[str, list[Field]] = {}
    position = at[0]
    for word in words[count:]:
        if not (field := _FIELD.fullmatch(word)):
            return False
        key = field[1].upper()
        # A word that is continued on the next line is not found, and takes the place of the whole entry.
        found = table.source.text.find(word, position, min(position + len(word) + _NEAR, at[1]))
        where = at if found < 0 else (found, position := found + len(word))
        if (value := _value(key, field[2], table, at)) != "0" or block == "SGROUP":
            parts.setdefault(_SAME.get(key, key) if block == "SGROUP" else key, []).append(Field(value, *where))
    entry.fields.update((key, joined(values, " ")) for key, values in parts.items())
    getattr(table, attribute).append(entry)
    return True


def _value(key: str, text: str, table: ConnectionTable, at: tuple[int, int]) -> str:
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1].replace('""', '"').strip()
    if not (text.startswith("(") and text.endswith(")")):
        return text if key.startswith(("FIELD", "LABEL")) else plain(text)
    count, *items = [*map(plain, text[1:-1].split())] or ["0"]
    if count != str(len(items)):
        table.problem("counts", f"{key} gives {count} entries, but has {len(items)}", at=at)
    # V2000 has only the x and y of a bracket's two ends.
    if key == "BRKXYZ" and len(items) == 9 and {items[2], *items[5:]} == {"0"}:
        items = [*items[:2], *items[3:5]]
    return " ".join(items)
