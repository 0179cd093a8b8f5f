"""Copies that say what their seed says. Each is harmless by its format's own rules."""

import csv
import io
import json
import random
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath

import yaml
from evidence.seeds import Seed
from lxml import etree


def _json(text: str) -> str:
    return json.dumps(json.loads(text), indent=3, sort_keys=True)


def _yaml(text: str) -> str:
    # Loading would lose comments, and the spelling on which the two versions of YAML disagree.
    return text if re.search(r"(?:^|\s)#", text) else yaml.serialize_all(yaml.compose_all(text), indent=5, width=60)


def _csv(text: str) -> str:
    if "," not in text.partition("\n")[0]:
        return text
    saved = io.StringIO()
    csv.writer(saved, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(csv.reader(io.StringIO(text)))
    return saved.getvalue()


def _xml(text: str) -> str:
    """Canonical XML, which sorts attributes and writes out empty elements, but would drop a document type."""
    tree = etree.parse(io.BytesIO(text.encode()), etree.XMLParser(resolve_entities=False))
    return "\n".join([tree.docinfo.doctype, etree.tostring(tree, method="c14n").decode()]).lstrip()


def _sub(pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Callable[[str], str]:
    return lambda text: re.sub(pattern, replacement, text, flags=re.M)


def _lower(match: re.Match[str]) -> str:
    return match[0].lower()


XML_SUFFIXES = {".xml", ".musicxml", ".gpx", ".kml", ".xspf", ".urdf", ".vot", ".svg"}
_RESAVE = {".json": _json, ".geojson": _json, ".ipynb": _json, ".yaml": _yaml, ".csv": _csv}
_RESAVE |= dict.fromkeys(XML_SUFFIXES, _xml)

_TRAILING_ZERO = r"\g<0>0"
_SLASHED_DATES = _sub(r"^(\d{4})-(\d\d)-(\d\d)", r"\1/\2/\3")
_FINER_DIVISIONS = _sub(r"(<(?:divisions|duration|offset)\b[^>]*>)(-?\d+)", lambda m: f"{m[1]}{2 * int(m[2])}")
_RESPELL = {
    "accounting.journal": _SLASHED_DATES,
    "accounting.ledger": _SLASHED_DATES,
    "calendar.ics": _sub(r"^(SUMMARY.{5})(?=.)", "\\1\n "),
    "chess.pgn": _sub(r"(?<=\d\.) (?=(?:[NBRQK]x?)?[a-h][1-8] [NBRQKa-h])", ""),
    "crystal.cif": _sub(r"^(_cell.length_\w) +", "\\1\n"),
    "dbschema.sql": _sub(r"^CREATE TABLE|NOT NULL(?=,$)", _lower),
    "docker": _sub(r"^(?:RUN|COPY|ENV|ARG|WORKDIR) ", _lower),
    "geodata.geojson": _sub(r"(?<=[\[ ])-?\d+\.\d+(?=\s*\])", _TRAILING_ZERO),
    "geotrack.gpx": _sub(r'\blat="-?\d+\.\d+', _TRAILING_ZERO),
    "graphviz.gv": _sub(r"\b(shape|color|style)=(\w+)", r'\1="\2"'),
    "hamradio.adi": _sub(r"<\w+:\d+>", lambda match: match[0].swapcase()),
    "infra.tf": _sub(r"^( +\w+) += ", r"\1="),
    "json.json": _sub(r'(?<=[a-z]{3})e(?=[a-z]*")', r"\\u0065"),
    "json.yaml": _sub(r"^([ -]*(?:type|item|name)): ([a-z]{6,})$", r'\1: "\2"'),
    "landmarks.kml": _sub(r"<coordinates>\s*-?\d+\.\d+", _TRAILING_ZERO),
    "latex.bib": _sub(r"(?i)^(\s*year\s*=\s*)\{(\d+)\}", r'\1"\2"'),
    "musicsheet.musicxml": _FINER_DIVISIONS,
    "musicsheet.xml": _FINER_DIVISIONS,
    "obj3d.obj": _sub(r"^v +-?\d+\.\d+(?= )", _TRAILING_ZERO),
    "spreadsheet.csv": _sub(r"(?<=,)\d+\.\d+(?=,|$)", _TRAILING_ZERO),
    "translation.po": _sub(r'^msgstr "(?=[^"])', 'msgstr ""\n"'),
}


def rewrites(seed: Seed, rng: random.Random) -> Iterator[tuple[str, str]]:
    """The kind and the text of each rewrite that the format has."""
    suffix = PurePath(seed.file).suffix.lower()
    if resave := _RESAVE.get(suffix):
        # A document that the library cannot save, such as XML with entities of its own, has no such copy.
        with suppress(ValueError, yaml.YAMLError, etree.Error):
            yield "resaved", resave(seed.text)
    if respell := _RESPELL.get(seed.domain + suffix):
        yield "respelled", respell(seed.text)
    if seed.layout and seed.layout.unordered:
        # A comment at the end of the head may belong to the first record.
        first, *others = seed.layout.records
        yield "reordered", seed.layout.write([first, *rng.sample(others, len(others))])
