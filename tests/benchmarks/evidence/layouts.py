"""The records of a document, found by its format's plain structure and never by fidelity."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from typing import NamedTuple

FEWEST_RECORDS = 8
LEAST_COVERAGE = 0.75
_REPLACEMENTS = dict(zip("0123456789o", "1234567898u", strict=True))


@dataclass(frozen=True)
class Layout:
    """A document as a head, records that each have a gap after them, and a tail."""

    head: str
    records: Sequence[str]
    gaps: Sequence[str]
    tail: str
    wrong: Sequence[str]  # each record with one value changed, or as it is if it has none to change
    separator: str = ""
    unordered: bool = False

    def write(self, records: Sequence[str]) -> str:
        """The document with these records, of which an empty one is left out. Fewer than all make a cut file."""
        pieces = [record + gap for record, gap in zip(records, self.gaps, strict=False)]
        return self.head + self.separator.join(filter(None, pieces)) + self.tail * (len(records) == len(self.records))

    def lines(self, index: int) -> tuple[int, int]:
        """The first and the last line of a record, counted from 1."""
        record = self.records[index]
        before = self.write(self.records[:index]) + record[: len(record) - len(record.lstrip())]
        first = before.count("\n") + 1
        return first, first + record.strip().count("\n")


class Rule(NamedTuple):
    record: str | None  # None for the items of a JSON array
    value: str  # within a record; ends at the letter or digit to change
    unordered: bool = False


def _element(name: str) -> str:
    return rf"(?s:<{name}[\s>].*?</{name}>)"


_BLOCK = r"(?:.*\S.*\n)+"
_LONG_WORD = r"\b[^\W\d_]{3}(?=[^\W\d_]{2})"
_TRANSACTION = Rule(r"^\d{4}[-/]\d\d?[-/]\d\d? .*\n(?:[ \t]+\S.*\n)+", r"\n[ \t]+[A-Z][^;\n]*?\s\s[-$£€ ]*\d")
_ROW = Rule(r'(?<=\n)(?:[^"\n]|"[^"]*")+\n', r'[,\t]"?\d')
_CUE = Rule(rf"^(?:.+\n)?.* --> .*\n{_BLOCK}", r"--> .*\n(?:<.*?>|\W)*\w")
_BAR = Rule(r"(?s:<measure (?:(?!<attributes|</measure>).)*</measure>)", r"<octave>\d")
_PARAGRAPH = Rule(_BLOCK, _LONG_WORD)

# By a domain, or by a domain and a suffix where it has several formats.
RULES = {
    "accounting": _TRANSACTION,
    "aviation": Rule(rf"^.*\d/\d\d NOTAM.*\n{_BLOCK}", r"\bE\)\W*\w", unordered=True),
    "calendar": Rule(r"(?s:^BEGIN:VEVENT\n.*?^END:VEVENT\n)", r"^SUMMARY.*?:\W*\w", unordered=True),
    "chess": Rule(r"(?s:^\[Event .*?(?=\n*^\[Event |\n*\Z))", r'\[Event "\W*\w'),
    "dbschema": Rule(r"(?s:^CREATE .*?;\n)", r"\(\n\s*\w"),
    "dns": Rule(r"^[^\s;$].*\s(?:A|AAAA|CNAME|MX|NS|PTR|TXT)\s[^(\n]*\n(?![ \t]+\S)", r"\s(?!IN\s)[A-Z]+\s+\W?\w"),
    "fiction": _PARAGRAPH,
    "filesystem": Rule(r"^100\d{3} .*\n", r" \d", unordered=True),
    "genealogy": Rule(r"^0 @.*\n(?:[1-9].*\n)+", r"^\d (?:NAME|PLAC) \W*\w", unordered=True),
    "geodata.geojson": Rule(None, r'"coordinates"[^.]*\.\d', unordered=True),
    "geotrack": Rule(r"(?s:<(wpt|rtept|trkpt) [^>]*(?<!/)>.*?</\1>)", r'lat="-?\d+\.\d'),
    "hamradio": Rule(r"(?is:(?<=<eo[hr]>).*?<eor>)", r"(?i:<call:\d+>\w)", unordered=True),
    "infra": Rule(r"(?s:^\w[^\n]*\{\n.*?^\}\n)", r'^ +\w+ += "\w', unordered=True),
    "json.json": Rule(None, r": \d"),
    "landmarks": Rule(_element("Placemark"), r"<coordinates>[^.]*\.\d", unordered=True),
    "latex.bib": Rule(r"(?s:^@\w+\{.*?(?=\n+@|\n*\Z))", r"(?i:\byear\s*=\W*\d{4})", unordered=True),
    "libcatalog.json": Rule(None, r'"a": ?"\w', unordered=True),
    "libcatalog.xml": Rule(_element("(?:marc:)?record"), r'tag="245"[\s\S]*?code="a">\W*\w', unordered=True),
    "malware": Rule(r"(?s:^rule .*?^\}\n)", r'\$\w+ = "\w'),
    "molecule": Rule(r"(?s:.*?^\$\$\$\$\n)", r"^ +-?\d+\.\d", unordered=True),
    "musicsheet.musicxml": _BAR,
    "musicsheet.xml": _BAR,
    "playlist.m3u": Rule(r"^#EXTINF.*\n(?:#.*\n)*.+\n", r"://\w"),
    "playlist.xspf": Rule(_element("track"), r"<title>\W*\w"),
    "protein": Rule(r"^(?:ATOM  |HETATM).*\n(?:ANISOU.*\n)?", r"^.{30} *-?\d"),
    "satellite": Rule(r"^(?:[A-Z].*\n)?1 \d.*\n2 \d.*\n", r"^2 \d{5} +\d+\.\d", unordered=True),
    "spreadsheet": _ROW,
    "starcatalog": Rule(_element("TR"), r"<TD>\s*-?\d+\.\d", unordered=True),
    "subtitles": _CUE,
    "translation": Rule(r"(?<=\n\n)(?:#.*\n)*msg.*\n(?:.+\n)+", r'^msgstr\S* "[^\w%{"\\]*\w', unordered=True),
    "treebank": Rule(_BLOCK, r"^1\t\W*\w"),
    "weather": Rule(r"^(?:\d{4}/.*\n)?(?:METAR |SPECI )?\w{4} \d{6}Z .*\n", r"Z .*?\d(?=\dKT)", unordered=True),
}


def altered(text: str, index: int) -> str:
    """The text with another digit or letter at one place."""
    old = text[index]
    new = _REPLACEMENTS.get(old.lower(), "o")
    return text[:index] + (new.upper() if old.isupper() else new) + text[index + 1 :]


def _array_items(text: str) -> list[tuple[int, int]]:
    """The items of the outermost array or of `features`, each with the white space before it."""
    opening = re.search(r'\A\s*\[|"features"\s*:\s*\[', text)
    spans, start = [], opening.end() if opening else len(text)
    while item := re.compile(r"\s*(?=\{)").match(text, start):
        _, end = json.JSONDecoder().raw_decode(text, item.end())
        spans.append((start, end))
        start = re.compile(r"\s*,?").match(text, end).end()
    return spans


def _size(text: str) -> int:
    return len("".join(text.split()))


def find_layout(domain: str, file: str, text: str) -> Layout | None:
    """None unless there are enough records, and so little else that their number stands for the document."""
    rule = RULES.get(domain + PurePath(file).suffix.lower()) or RULES.get(domain)
    if rule is None:
        return None
    spans = [each.span() for each in re.finditer(rule.record, text, re.M)] if rule.record else _array_items(text)
    records = [text[start:end] for start, end in spans]
    if len(records) < FEWEST_RECORDS or _size("".join(records)) < LEAST_COVERAGE * _size(text):
        return None
    gaps = [text[end:start] if rule.record else "" for (_, end), (start, _) in pairwise(spans)]
    values = [re.search(rule.value, record, re.M) for record in records]
    return Layout(
        head=text[: spans[0][0]],
        records=records,
        gaps=[*gaps, ""],
        tail=text[spans[-1][1] :],
        wrong=[altered(each, value.end() - 1) if value else each for each, value in zip(records, values, strict=True)],
        separator="" if rule.record else ",",
        # What stands between records, such as a heading or a comment, may belong to the next one.
        unordered=rule.unordered and not "".join(gaps).strip(),
    )
