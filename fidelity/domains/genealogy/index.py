"""Find the records of a document's files, and what to call each, before any is read."""

from __future__ import annotations

from collections import ChainMap, Counter
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fidelity.domains.genealogy.tags import DETAILS, FACTS, tag_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import Source

LABEL = compiled(r"@[^@#\n][^@\n]*+@")

# Where a line's level and its tag disagree on whether it opens a record, the tag decides.
_OPENING = (
    rf"[^\S\n]*+(?:00?(?! (?:{FACTS}|{DETAILS})\s)|[1-9](?= @[^@\n]++@ (?:INDI|FAM)\s))"
    r"[ \t]++(?:(@[^@\n]++@)[ \t]++)?(\w++)(?!\S)"
)
_FIRST_RECORD, _RECORD = compiled(_OPENING), compiled(rf"\n{_OPENING}")
_NAME = compiled(r"\n[ \t]*+1 NAME (.*)")
_PARTS = compiled(r"\n[ \t]*+2 (?:GIVN|SURN) (.*)")
_TITLE = compiled(r"\n[ \t]*+[12] (?:TITL|NAME|ABBR|FILE) (.*)")
_BIRTH = compiled(r"\n[ \t]*+1 BIRT.*+(?:\n[ \t]*+[2-9] (?!DATE).*+)*+\n[ \t]*+2 DATE .*?([0-9]{3,4})")
_MEMBER = compiled(r"\n[ \t]*+1 (HUSB|WIFE|CHIL) ++(@[^@\n]++@)")
_LONGEST_TITLE = 80


@dataclass(slots=True)
class Entry:
    """A record. What stands before the first one has no tag."""

    label: str | None
    tag: str | None
    start: int
    #: The end of its first line's tag.
    body: int
    end: int


#: What a label stands for: a label that is unique in the document, and a title.
Target = tuple[str, str]


class Index(NamedTuple):
    entries: list[Entry]
    targets: MutableMapping[str, Target]


def indexes_of(sources: Sequence[Source]) -> dict[int, Index]:
    """The index of each file. Its links may lead to other files, but its own labels hide theirs."""
    everywhere: dict[str, Target] = {}
    indexes = {}
    repeated: dict[str, int] = {}
    for source in sources:
        entries = _entries(source.text)
        if len(sources) > 1:
            entries = [entry for entry in entries if not _is_repeated(source, entry, repeated)]
        own = {
            label: (f"{label} {source.index}" if label in everywhere else label, title)
            for label, title in _titles(source.text, entries).items()
        }
        indexes[source.index] = Index(entries, own if len(sources) == 1 else ChainMap(own, everywhere))
        everywhere.update({label: target for label, target in own.items() if target[0] == label})
    for source in sources:
        entries, targets = indexes[source.index]
        for entry in reversed(entries):
            if entry.tag == "FAM" and (label := entry.label):
                unique, _ = targets[label]
                targets[label] = unique, _family_title(_MEMBER.findall(source.text, entry.start, entry.end), targets)
                if unique == label:
                    everywhere[label] = targets[label]
    return indexes


def _entries(text: str) -> list[Entry]:
    first = _FIRST_RECORD.match(text)
    entries = [Entry(first[1], first[2], 0, first.end(), 0) if first else Entry(None, None, 0, 0, 0)]
    for opening in _RECORD.finditer(text):
        start, body = opening.span()
        entries[-1].end = start
        entries.append(Entry(opening[1], opening[2], start + 1, body, 0))
    entries[-1].end = len(text) - 1
    return entries


def _is_repeated(source: Source, entry: Entry, seen: dict[str, int]) -> bool:
    """Each part of a tree that was split needs the header and its submitter."""
    if entry.tag not in ("HEAD", "SUBM"):
        return False
    return seen.setdefault(source.text[entry.start : entry.end].strip(), source.index) != source.index


def _titles(text: str, entries: Sequence[Entry]) -> dict[str, str]:
    first = {entry.label: entry for entry in reversed(entries) if entry.label}
    titles = {label: _title(text, entry) for label, entry in first.items()}
    counts = Counter(titles.values())
    for label, title in titles.items():
        if counts[title] > 1 and (born := _BIRTH.search(text, first[label].start, first[label].end)):
            titles[label] = f"{title} (b. {born[1]})"
    return titles


def _title(text: str, entry: Entry) -> str:
    tag, start, end = entry.tag, entry.body, entry.end
    if tag == "FAM":
        return "family"
    if tag == "INDI":
        name = _NAME.search(text, start, end)
        words = name[1].replace("/", " ").split() if name else None
        return " ".join(words or _PARTS.findall(text, start, end)[:2])[:_LONGEST_TITLE] or "unnamed person"
    named = _TITLE.search(text, start, end)
    words = (named[1] if named else text[start:end].partition("\n")[0]).split()
    return " ".join([tag_of(tag or "").title, *words])[:_LONGEST_TITLE]


def _family_title(members: Sequence[tuple[str, str]], targets: Mapping[str, Target]) -> str:
    named = [(role, targets[label][1]) for role, label in members if label in targets]
    if spouses := [name for role, name in sorted(named) if role != "CHIL"]:
        return "family of " + " and ".join(spouses[:2])
    return f"family with child {named[0][1]}" if named else "family"
