"""Generated documents of any size, with their edited and shuffled copies."""

import io
import json
import random
import zipfile

from notations import NOTATIONS
from programs import PROGRAMS
from records import RECORDS

TEMPLATES = PROGRAMS | NOTATIONS | RECORDS
VARIANTS = ("1% edited", "all edited", "shuffled")
_PARAGRAPH = 100
_MAIN_PART = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r1" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" '
    'Target="word/document.xml"/></Relationships>'
)


def _words(rng):
    """An endless stream with the long tail of a natural language."""
    vocabulary = ["".join(rng.choices("etaoinshrdlucmfwyp", k=2 + len(str(rank)))) for rank in range(50_000)]
    weights = [1 / rank for rank in range(1, len(vocabulary) + 1)]
    while True:
        yield from rng.choices(vocabulary, weights, k=100_000)


def _payments(count, rng):
    words = _words(rng)
    for number in range(count):
        date = f"{2000 + number % 24}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
        payee = f"{next(words).title()} {next(words)}"
        yield number, date, payee, f"Group{rng.randrange(20)}", rng.randrange(100, 500_000)


def _transaction(number, date, payee, group, cents):
    return f"{date} ({number}) {payee}\n    Expenses:{group}  ${cents / 100:,.2f}\n    Assets:Bank\n"


def _row(number, date, payee, group, cents):
    return f"P{number},{date},{payee},{group},{cents / 100:.2f}"


def _object(number, date, payee, group, cents):
    return json.dumps({"id": number, "date": date, "payee": payee, "group": group, "amount": cents / 100})


def _program(domain, name, head, record, tail):
    def write(number, _date, payee, group, cents):
        return record.format(number=number, word=payee.split()[1], other=group.lower(), amount=cents % 65_521)

    return domain, name, write, lambda records: head + "".join(records) + tail


def _saved(name, text):
    if not name.endswith(".docx"):
        return text.encode()
    data = io.BytesIO()
    # Not compressed, so that the size of the input is that of its XML.
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("_rels/.rels", _MAIN_PART)
        archive.writestr("word/document.xml", text)
    return data.getvalue()


_RECORDS = {
    "ledger": ("accounting", "books.ledger", _transaction, "\n".join),
    "csv": ("spreadsheet", "books.csv", _row, lambda rows: "\n".join(["id,date,payee,group,amount", *rows])),
    "json": ("json", "books.json", _object, lambda objects: "[\n" + ",\n".join(objects) + "\n]"),
    **{domain: _program(domain, *parts) for domain, parts in TEMPLATES.items()},
}
FORMATS = (*_RECORDS, "prose")


def pair(format_, size, variant, share=None):
    """The domain, the seed and the candidate, and how many records were edited. Prose is sized in words."""
    rng = random.Random(size)
    if format_ == "prose":
        words = _words(rng)
        records = [[next(words) for _ in range(_PARAGRAPH)] for _ in range(size // _PARAGRAPH)]
        domain, name, join = "text", "story.txt", "\n\n".join

        def write(*words):
            return " ".join(words)

        def edit(words):
            index = rng.randrange(_PARAGRAPH)
            return [*words[:index], "edited", *words[index + 1 :]]
    else:
        records = list(_payments(size, rng))
        domain, name, write, join = _RECORDS[format_]

        def edit(record):
            return (*record[:-1], record[-1] + 1)

    if share is None:
        share = {"1% edited": 0.01, "all edited": 1, "shuffled": 0}[variant]
    edited = set(rng.sample(range(len(records)), round(share * len(records))))
    copies = [edit(record) if index in edited else record for index, record in enumerate(records)]
    if variant == "shuffled":
        rng.shuffle(copies)
    seed, candidate = ({name: _saved(name, join(write(*record) for record in side))} for side in (records, copies))
    return domain, seed, candidate, len(edited)
