"""How long hostile candidates take under a 1 GB memory cap: python tests/benchmarks/hostile.py

Exits 1 if one raises, or if one that is past a limit is not refused within a second. Linux only.
`--untimed` leaves out the time limit, and the slowest of the long lines.
"""

import io
import resource
import sys
import time
import zipfile

import fidelity

MEGABYTE = 1 << 20
SEEDS = {
    "a.txt": "Some words.",
    "a.log": "a line",
    "a.md": "# Title",
    "a.json": '{"a": [1]}',
    "a.yaml": "a: [1]",
    "a.toml": "a = [1]",
    "a.xml": "<a>1</a>",
    "a.csv": "a,b\n1,2",
    "a.py": "a = [1]",
    "a.cif": "data_a _b 1",
    "a.ledger": "2024-01-01 Tea\n  Food  $1\n  Cash",
    "a.abc": "X:1\nK:C\nCDEF|",
    "a.sql": "CREATE TABLE a (b int DEFAULT 1);",
    "a.zone": "a 1 IN A 192.0.2.2",
    "Dockerfile": "FROM a\nEXPOSE 1",
    "files.txt": "100644 1 a/b\n100644 2 a/c\n100644 3 a/d",
    "a.gv": "digraph { a -> b [weight=1] }",
    "a.tf": "locals { a = [1] }",
    "Makefile": "a: b\n\tsleep 1",
    "a.yar": "rule a { condition: filesize > 1 }",
    "a.po": 'msgid "a"\nmsgstr "1"',
    "a.html": "<p>1</p>",
    "a.ipynb": '{"cells": [{"cell_type": "code", "source": "a = 1"}], "nbformat": 4}',
    "a.orc": "instr 1\nout oscil(1, 440)\nendin",
    "a.notam": "A0001/31 NOTAMN\nA) EZAA B) 3103090600 C) PERM\nE) TWY 1 CLSD",
    "a.cir": "Title\nR1 a 0 1k\n.end",
    "a.fea": "feature liga { sub f i by f_i; } liga;",
    "a.tex": "Some $1$ words.",
    "a.bib": "@misc{a, year = 1}",
    "a.lean": "theorem a (n : Nat) : n = n := by rfl",
    "a.mol": "water\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 O   0  0\nM  END\n",
    "a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    "a.pdb": "ATOM      1  CA  GLY A   1       1.000   2.000   3.000  1.00 20.00           C\nEND\n",
    "a.qasm": "qubit[2] q;\nrz(1) q[0];",
    "a.urdf": '<robot name="a"><link name="b"/></robot>',
    "a.tle": "1 70412U 31017A   31088.52341207  .00004312  00000+0  21874-3 0  9994\n"
    "2 70412  97.4417 163.0921 0011873  84.2216 276.0372 15.18342207 11847",
    "a.fountain": "INT. ROOM - DAY\n\nADA\nHello.\n",
    "deck.md": "---\nmarp: true\n---\n\n# Title\n\n- One point\n",
    "a.vot": '<VOTABLE><RESOURCE><INFO name="a" value="1"/></RESOURCE></VOTABLE>',
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\nHello.\n",
    "a.svg": '<svg><path d="M1 2h3"/></svg>',
    "a.metar": "METAR KQAB 091753Z 31018KT 10SM CLR 04/01 A2968",
    "a.wif": "[WIF]\nVersion=1.1\n[CONTENTS]\nTHREADING=true\n[THREADING]\n1=1\n",
    "a.ics": (
        "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:a\nBEGIN:VEVENT\nUID:a\nDTSTART:20310309T090000Z\n"
        "END:VEVENT\nEND:VCALENDAR\n"
    ),
    "game.pgn": (
        '[Event "Open"]\n[Result "1-0"]\n\n1. e4 {Best by test.} e5 (1... c5 2. Nf3) 2. Nf3 Nc6 3. Bb5 a6 1-0\n'
    ),
    "call.txt": "Operator: Welcome to the earnings call.\nAnn Roe: Sales were $2.1 million, up 4%.\n",
    "a.edi": "UNH+1+ORDERS:D:96A:UN'\nBGM+220+PO-1+9'\nQTY+21:5'\nUNT+4+1'\n",
    "a.eml": ("From: ada@example.org\nTo: bo@example.org\nDate: 9 Mar 2031 09:15 +0100\nSubject: Lunch\n\nAt noon?\n"),
    "menu.txt": "--- MAINS ---\n  Leek Pie  $1.25  [G]\n  Mutton Chop  $1.75\n  Cider  $0.40  (A)\n",
    "tree.ged": "0 HEAD\n0 @I1@ INDI\n1 NAME Ada /Roe/\n1 FAMS @F1@\n0 @F1@ FAM\n1 WIFE @I1@\n0 TRLR\n",
    "a.geojson": (
        '{"type": "FeatureCollection", "features": [{"type": "Feature", '
        '"properties": {"name": "a"}, "geometry": {"type": "LineString", '
        '"coordinates": [[1, 2], [3, 4]]}}]}\n'
    ),
    "walk.gpx": (
        '<gpx version="1.1"><trk><trkseg><trkpt lat="46.5" lon="8.3"><ele>1402</ele></trkpt></trkseg></trk></gpx>\n'
    ),
    "a.adi": "<CALL:5>Q1ABC <BAND:3>20m <EOR>\n",
    "a.adx": "<ADX><RECORDS><RECORD><CALL>Q1ABC</CALL></RECORD></RECORDS></ADX>\n",
    "jobs.txt": ("[JOB-0001] Analyst\nCompany: Acme\nLocation: Reno, NV\nSalary: $70,000/year\nSkills: sql, excel\n"),
    "a.kml": (
        "<kml><Placemark><name>a</name><LineString><coordinates>1,2 3,4 5,6 7,8 9,10 "
        "11,12 13,14 15,16</coordinates></LineString></Placemark></kml>\n"
    ),
    "books.xml": (
        '<record><leader>00000nam a2200000 i 4500</leader><datafield tag="245" '
        'ind1="1" ind2="0"><subfield code="a">Tidal mills</subfield></datafield></record>\n'
    ),
    "books.json": (
        '{"leader": "00000nam a2200000 i 4500", "fields": [{"245": {"ind1": "1", '
        '"ind2": "0", "subfields": [{"a": "Tidal mills"}]}}]}\n'
    ),
    "set.m3u": '#EXTM3U\n#EXTINF:215 group-title="Folk",Low Tide\nmusic/tide.ogg\n',
    "set.xspf": (
        '<playlist version="1" xmlns="http://xspf.org/ns/0/"><trackList><track>'
        "<location>music/tide.ogg</location><title>Low Tide</title></track>"
        "</trackList></playlist>\n"
    ),
    "recipe.txt": ("## INGREDIENTS\nIngredient 1: 250 mL water\n## PREPARATION STEPS\nStep 1: Boil for 5 minutes.\n"),
    "recipe.cook": "Boil @water{250%ml} in a #pot for ~{5%minutes}.\n",
    "stops.txt": (
        "stop_id,stop_name,stop_lat,stop_lon\nA,Central,38.71,-9.14\nB,Market,38.72,-9.13\nC,Quay,38.70,-9.15\n"
    ),
    "bank.conllu": (
        "# sent_id = 1\n1\tGulls\tgull\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tfly\tfly\tVERB\t_\t_\t0\troot\t_\t_\n\n"
    ),
}
# A binary format is scored against a seed in a text format of its domain.
STAND_INS = {"a.xlsx": ("a,b\n1,2", "spreadsheet"), "a.docx": ("# Title", "word"), "a.pptx": ("# Title", "slides")}


def zipped(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in parts.items():
            with archive.open(name, "w") as part:
                part.writelines(chunks)
    return data.getvalue()


def sheet(rows):
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
    link = f'<Relationship Id="r1" Type="{office}/{{}}" Target="{{}}"/>'
    sheets = '<sheets><sheet name="S" sheetId="1" r:id="r1"/></sheets>'
    parts = {
        "_rels/.rels": links.format(link.format("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": links.format(link.format("worksheet", "worksheets/sheet1.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{office}">{sheets}</workbook>',
        "xl/worksheets/sheet1.xml": f'<worksheet xmlns="{main}"><dimension ref="A1:XFD1048576"/>'
        f"<sheetData>{rows}</sheetData></worksheet>",
    }
    return zipped({name: [text.encode()] for name, text in parts.items()})


def past_a_limit():
    yield "65 MB", "a.txt", b"a" * (65 * MEGABYTE)
    yield "a zip bomb of 200 MB", "a.xlsx", zipped({"xl/workbook.xml": [bytes(MEGABYTE)] * 200})
    yield "a million brackets", "a.yaml", "[" * MEGABYTE
    yield "a million brackets", "a.toml", "a = " + "[" * MEGABYTE
    yield "ten million brackets", "a.json", "[" * (10 * MEGABYTE)
    yield "ten million brackets", "a.py", "a = " + "[" * (10 * MEGABYTE)
    yield "five million nested quotes", "a.md", "> " * (5 * MEGABYTE)
    yield "a million nested elements", "a.xml", "<a>" * MEGABYTE
    yield "a million nested elements", "a.html", "<div>" * MEGABYTE
    yield "a million brackets", "a.tf", "a = " + "[" * MEGABYTE
    yield "a million brackets", "a.gv", "digraph " + "{" * MEGABYTE
    yield "a million brackets", "a.ipynb", '{"cells": ' + "[" * MEGABYTE
    yield "a million conditionals", "Makefile", "ifdef A\n" * MEGABYTE
    yield "a zip bomb of 200 MB", "a.docx", zipped({"word/document.xml": [bytes(MEGABYTE)] * 200})
    yield "a zip bomb of 200 MB", "a.pptx", zipped({"ppt/presentation.xml": [bytes(MEGABYTE)] * 200})
    yield "a million variations", "game.pgn", "1. e4 " + "(" * MEGABYTE
    yield "a million nested folders", "a.kml", "<kml>" + "<Folder>" * MEGABYTE
    yield "a million brackets", "a.geojson", '{"type": "Point", "coordinates": ' + "[" * MEGABYTE
    yield "a million nested elements", "a.svg", "<svg>" + "<g>" * MEGABYTE
    yield "100,000 nested lists", "a.tex", "\\begin{itemize}\\item " * 10**5 + "\\end{itemize}" * 10**5
    yield "a million brackets", "a.qasm", "if (a) {" * MEGABYTE
    yield "100,000 nested subcircuits", "a.cir", "Title\n" + ".subckt a b\n" * 10**5 + ".ends\n" * 10**5


def within_the_limits(long_lines):
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
    yield "entity expansion", "a.xml", f'<!DOCTYPE a [<!ENTITY e0 "ha">{entities}]><a>&e12;</a>'
    yield (
        "a long entity, used often",
        "a.xml",
        f'<!DOCTYPE a [<!ENTITY e "{"ha " * 70_000}">]><a>{"<b>&e;</b>" * 1000}</a>',
    )
    yield "a million open braces", "a.tex", "{" * MEGABYTE
    yield "a million accents on one letter", "a.txt", "a" + "\u0301\u0323" * (MEGABYTE // 2)
    aliases = "".join(f"e{level + 1}: &e{level + 1} [{f'*e{level}, ' * 10}]\n" for level in range(12))
    yield "alias expansion", "a.yaml", f"e0: &e0 ha\n{aliases}"
    yield "a claim of a million rows", "a.xlsx", sheet('<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')
    yield "a million empty rows", "a.xlsx", sheet("".join(f'<row r="{row}"/>' for row in range(1, 10**6)))
    for name in ("a.json", "a.yaml", "a.toml", "a.csv", "a.py", "a.cif", "a.ledger"):
        yield "1e999999999", name, SEEDS[name][::-1].replace("1", "1e999999999"[::-1], 1)[::-1]
    for name in long_lines:
        yield "a line of 10 MB, one word", name, "a" * (10 * MEGABYTE)
        yield "a line of 10 MB, many words", name, "word and word " * (10 * MEGABYTE // 14)


def main(timed):
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    failed = False
    long_lines = list(SEEDS) if timed else ["a.txt", "a.json", "a.csv"]
    for refused, cases in ((True, past_a_limit()), (False, within_the_limits(long_lines))):
        for what, name, content in cases:
            seed = fidelity.parse(*STAND_INS[name]) if name in STAND_INS else fidelity.parse({name: SEEDS[name]})
            started = time.perf_counter()
            report = fidelity.score(seed, {name: content})
            seconds = time.perf_counter() - started
            codes = sorted({problem.code for problem in report.problems})
            wrong = report.intact or "parser-failed" in codes or (refused and codes != ["limit"])
            wrong |= timed and refused and seconds > 1
            print(f"{seconds:6.2f} s  {name:9} {what} {codes}{' FAILED' * wrong}", flush=True)
            failed |= wrong
    return failed


if __name__ == "__main__":
    sys.exit(main(timed="--untimed" not in sys.argv))
