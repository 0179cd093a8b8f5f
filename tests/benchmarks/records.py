"""One typical record of each domain of records and everyday documents, laid out as in `programs.py`."""

RECORDS = {
    "calendar": (
        "a.ics",
        "BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Example//EN\n",
        "BEGIN:VEVENT\nUID:{number}@example.org\nDTSTART:20310309T090000Z\nDURATION:PT{amount}S\n"
        "SUMMARY:{word} {other}\nEND:VEVENT\n",
        "END:VCALENDAR\n",
    ),
    "chess": (
        "games.pgn",
        "",
        '[Event "{word} Open"]\n[Round "{number}"]\n[White "{other} {amount}"]\n[Black "{word}"]\n'
        '[Result "1-0"]\n\n1. e4 e5 2. Nf3 {{Usual in {word}.}} (2. f4 exf4) 2... Nc6 1-0\n\n',
        "",
    ),
    "earncall": (
        "call.txt",
        "Operator: Welcome to the earnings call.\n",
        "Ann Roe{word}: In region {number} sales of {other} came to ${amount} million.\n",
        "",
    ),
    "edifact": (
        "order.edi",
        "BGM+220+PO-1+9'\n",
        "LIN+{number}++{word}:SA'\nIMD+F++:::{word} {other}'\nQTY+21:{amount}:PCE'\n",
        "UNS+S'\n",
    ),
    "emails": (
        "thread.eml",
        "",
        "From: {word} <{other}@example.org>\nTo: desk{amount}@example.org\nSubject: Order {number}\n"
        "Date: 9 Mar 2031 09:15:00 +0100\nMessage-ID: <{number}@example.org>\n\nDear {word},\n"
        "the {other} order is ready.\n\n------------------------------------------------------------\n",
        "",
    ),
    "foodmenu": (
        "menu.txt",
        "--- MAINS ---\n\n",
        "  Pie {word} {other} no{number}    ${amount}.50  [G] (V)\n",
        "",
    ),
    "genealogy": (
        "tree.ged",
        "0 HEAD\n1 GEDC\n2 VERS 5.5.1\n",
        "0 @I{number}@ INDI\n1 NAME {other}{number} /{word}/\n1 SEX F\n1 BIRT\n2 DATE 4 FEB 1821\n"
        "2 PLAC {amount} {word} Lane\n1 FAMS @F{number}@\n0 @F{number}@ FAM\n1 WIFE @I{number}@\n",
        "0 TRLR\n",
    ),
    "geodata": (
        "places.geojson",
        '{"type": "FeatureCollection", "features": [\n',
        '{{"type": "Feature", "properties": {{"name": "{word} {number}", "kind": "{other}"}}, '
        '"geometry": {{"type": "Point", "coordinates": [4.{amount}1, 51.25]}}}},\n',
        '{"type": "Feature", "properties": null, "geometry": null}]}\n',
    ),
    "geotrack": (
        "walk.gpx",
        '<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1">\n',
        '<wpt lat="46.{number}1" lon="8.{number}7"><ele>{amount}</ele><name>{word} {number}</name>'
        "<sym>{other}</sym></wpt>\n",
        "</gpx>\n",
    ),
    "hamradio": (
        "a.adi",
        "Log\n<EOH>\n",
        "<CALL:8>Q{number:07} <QSO_DATE:8>20310309 <TIME_ON:4>1405 <FREQ:5>{amount:05} <MODE:2>CW "
        "<NAME:12>{word:_<12.12} <QTH:12>{other:_<12.12} <EOR>\n",
        "",
    ),
    "jobboard": (
        "jobs.txt",
        "",
        "[JOB-{number}] Analyst\nCompany: {word}\nLocation: Reno, NV\nSalary: ${amount}/year\n"
        "Skills: sql, {other}\n\n---\n\n",
        "",
    ),
    "landmarks": (
        "places.kml",
        '<kml xmlns="http://www.opengis.net/kml/2.2"><Document>\n',
        "<Placemark><name>{word} {number}</name><description>{other}</description><Point>"
        "<coordinates>4.{amount}1,51.25</coordinates></Point></Placemark>\n",
        "</Document></kml>\n",
    ),
    "libcatalog": (
        "books.marcxml",
        '<collection xmlns="http://www.loc.gov/MARC21/slim">\n',
        '<record><leader>00000nam a2200000 i 4500</leader><controlfield tag="001">b{number}</controlfield>\n'
        '<datafield tag="245" ind1="1" ind2="0"><subfield code="a">{word} {other}</subfield>'
        '<subfield code="n">{amount}</subfield></datafield></record>\n',
        "</collection>\n",
    ),
    "playlist": (
        "set.m3u",
        "#EXTM3U\n",
        '#EXTINF:{amount} group-title="{other}",{word} {number}\nmusic/{number}.ogg\n',
        "",
    ),
    "recipe": (
        "recipe.txt",
        "# STEW\n\n## INGREDIENTS\n\n",
        "- {amount} g {word} {other} no{number}\n",
        "\n## PREPARATION STEPS\n\nStep 1: Boil.\n",
    ),
    "transit": (
        "stops.txt",
        "stop_id,stop_name,zone_id,stop_lat,stop_lon\n",
        "S{number},{word} Street,{other},38.{amount}1,-9.{number}\n",
        "",
    ),
    "treebank": (
        "bank.conllu",
        "",
        "# sent_id = s{number}\n1\t{word}\t{word}\tPROPN\tNNP\tNumber=Sing\t2\tnsubj\t2:nsubj\t_\n"
        "2\tpaid\tpay\tVERB\tVBD\tMood=Ind|Tense=Past\t0\troot\t0:root\t_\n"
        "3\t{amount}\t{other}\tNUM\tCD\tNumType=Card\t2\tobj\t2:obj\tSpaceAfter=No\n\n",
        "",
    ),
}
