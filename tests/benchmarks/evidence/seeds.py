"""The documents that are damaged: a corpus's, the project's fixtures, and generated ones."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from documents import TEMPLATES
from evidence.layouts import Layout, altered, find_layout

LARGEST = 50_000
GENERATED_RECORDS = 40
FIXTURES = Path(__file__).resolve().parents[3] / "fixtures"

# Formats that a peer reads, and that the shared templates lack. They are laid out as in `programs.py`.
_MORE_TEMPLATES = [
    ("accounting", "books.ledger", "", "2031-03-09 ({number}) {word}\n    Costs:{other}  ${amount}\n    Bank\n\n", ""),
    ("spreadsheet", "stock.csv", "id,item,shelf,count,price\n", "P{number},{word},{other},{amount},{number}.5\n", ""),
    ("json", "stock.json", "[", '\n{{"id": {number}, "item": "{word}", "on": "{other}", "count": {amount}}}', "\n]\n"),
    ("json", "stock.yaml", "", "- id: {number}\n  item: {word}\n  shelf: {other}\n  count: {amount}\n", ""),
    (
        "musicsheet",
        "song.musicxml",
        '<?xml version="1.0"?>\n<score-partwise version="4.0">\n<part-list><score-part id="P1"><part-name>Voice'
        '</part-name></score-part></part-list>\n<part id="P1">\n<measure number="9"><attributes><divisions>1'
        "</divisions><time><beats>1</beats><beat-type>4</beat-type></time></attributes>\n"
        "<note><rest/><duration>1</duration><type>quarter</type></note></measure>\n",
        '<measure number="{number}">\n<note><pitch><step>G</step><octave>{amount!s:.1}</octave></pitch>'
        "<duration>1</duration><type>quarter</type>\n<lyric><text>{word}</text></lyric></note>\n</measure>\n",
        "</part>\n</score-partwise>\n",
    ),
]


@dataclass(frozen=True)
class Seed:
    origin: str  # "real", "fixture" or "generated"
    domain: str
    name: str
    files: dict[str, str]
    file: str  # the one that is damaged
    layout: Layout | None

    @property
    def text(self) -> str:
        return self.files[self.file]


def _read(origin: str, domain: str, name: str, paths: list[Path]) -> Iterator[Seed]:
    """The document, unless it is large or is not text in UTF-8, which most peers need."""
    if not 0 < sum(path.stat().st_size for path in paths) <= LARGEST:
        return
    try:
        files = {path.name: path.read_text("utf-8-sig").removesuffix("\n") + "\n" for path in paths}
    except UnicodeDecodeError:
        return
    file = max(files, key=lambda each: len(files[each]))
    if "\0" not in files[file]:
        yield Seed(
            origin, domain, name, files, file, find_layout(domain, file, files[file]) if len(files) == 1 else None
        )


def in_domain(folder: Path, domain: str) -> Iterator[Seed]:
    """The documents of a folder laid out as <id>/<files>."""
    for document in sorted(folder.glob("*/")):
        yield from _read("real", domain, document.name, sorted(filter(Path.is_file, document.iterdir())))


def in_corpus(corpus: Path) -> Iterator[Seed]:
    for folder in sorted(corpus.glob("*/")):
        yield from in_domain(folder, folder.name)


def fixtures() -> Iterator[Seed]:
    for tree in sorted(FIXTURES.glob("*/*.tree")):
        yield from _read("fixture", tree.parent.name, tree.stem, [tree.with_suffix("")])


def _generate(domain: str, file: str, head: str, record: str, tail: str) -> Seed:
    rng = random.Random(file)
    records, wrong = [], []
    for number in range(10, 10 + GENERATED_RECORDS):
        word, other = ("".join(rng.choices("etainshrdlucm", k=6)) for _ in range(2))
        amount = str(rng.randrange(100, 800))
        records.append(record.format(number=number, word=word, other=other, amount=int(amount)))
        wrong.append(record.format(number=number, word=word, other=other, amount=int(altered(amount, 0))))
    layout = Layout(head, records, [""] * len(records), tail, wrong, separator="," * file.endswith(".json"))
    return Seed("generated", domain, file, {file: layout.write(records)}, file, layout)


def generated() -> Iterator[Seed]:
    shared = [(domain, *parts) for domain, parts in TEMPLATES.items() if domain != "word"]
    return (_generate(*template) for template in shared + _MORE_TEMPLATES)
