"""GTFS feeds, as the GTFS Schedule reference defines them."""

import csv
import io
import zipfile

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

FEED = {path.name: path.read_text(encoding="utf-8") for path in sorted((FIXTURES / "transit").glob("*.txt"))}
ZIP = FIXTURES / "transit" / "harbour.zip"
EXTRA = {"stop_attributes.txt": "stop_id,stop_city\nMKT,Port Example\n", "vehicles.txt": "fleet,seats\nblue,42\n"}


def with_edit(name, old, new, feed=FEED):
    return {**feed, name: edited(feed[name], old, new)}


def without(name, feed=FEED):
    return {each: text for each, text in feed.items() if each != name}


def zipped(files, folder=""):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(folder + name, content)
    return data.getvalue()


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def written(rows, **style):
    stream = io.StringIO()
    csv.writer(stream, **style).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "old", "new", "path", "severity"),
    [
        ("stop_times.txt", "08:12:00", "08:11:00", "stop_times > T1 / 2 > arrival_time", "critical"),
        ("stop_times.txt", "08:12:30", "08:13:30", "stop_times > T1 / 2 > departure_time", "critical"),
        ("stop_times.txt", ",,,MKT", ",,,ISL", "stop_times > T2 / 2 > stop_id", "critical"),
        ("stop_times.txt", "PRA,3", "PRA,4", "stop_times > T1 / 3 > stop_sequence", "critical"),
        ("stops.txt", "38.6872", "38.6827", "stops > ISL > stop_lat", "critical"),
        ("stops.txt", "-9.1489", "9.1489", "stops > ISL > stop_lon", "critical"),
        ("stops.txt", "Island Pier", "Island pier", "stops > ISL > stop_name", "critical"),
        ("shapes.txt", "38.7153", "38.7135", "shapes > S7 / 2 > shape_pt_lat", "critical"),
        ("calendar.txt", "END,0", "END,1", "calendar > END > monday", "critical"),
        ("calendar.txt", "20310928", "20310929", "calendar > END > end_date", "critical"),
        ("frequencies.txt", "1800", "180", "frequencies > T3 / 13:00:00 > headway_secs", "critical"),
        ("trips.txt", "F1,END", "R7,END", "trips > T3 > route_id", "critical"),
        ("trips.txt", "Quay", "Key", "trips > T1 > trip_headsign", "major"),
        ("routes.txt", "1A7F3C", "1A7F3D", "routes > R7 > route_color", "major"),
        ("stop_times.txt", "arrival_time", "arrival", "stop_times > arrival_time > header", "critical"),
        ("shapes.txt", "shape_pt_lat", "latitude", "shapes > shape_pt_lat > header", "critical"),
    ],
)
@pytest.mark.parametrize("pack", [dict, zipped])
def test_a_wrong_value_is_one_change(name, old, new, path, severity, pack):
    report = fidelity.score(pack(FEED), pack(with_edit(name, old, new)))
    assert summary(report) == [(path, "corrupted", severity)]
    assert not report.problems


@pytest.mark.parametrize(
    ("name", "old", "new", "is_same"),
    [
        ("stop_times.txt", "08:05:00", "8:05:00", True),
        ("stop_times.txt", "08:05:00", "8:05", False),
        ("stop_times.txt", "24:07:00,CEN1", "00:07:00,CEN1", False),
        ("stop_times.txt", "MKT,2,0", " MKT , 02,0", True),
        ("stop_times.txt", "MKT,2,0", "MKT,2.0,0", False),
        ("stop_times.txt", "0.81", ".810", True),
        ("stops.txt", "38.7153", "38.715300", True),
        ("stops.txt", "38.71012", "38.7101", False),
        ("routes.txt", "1A7F3C", "1a7f3c", True),
        ("routes.txt", "HL,7", "HL,07", False),
        ("trips.txt", "Quay", '"Quay"', True),
        ("trips.txt", "Quay", '"""Quay"""', False),
        ("trips.txt", "S7\n", "S7\n\n,,,,,\n", True),
        ("stops.txt", "stop_lat,stop_lon", "stop_lon,stop_lat", False),
    ],
)
def test_rewrites_and_their_counterexamples(name, old, new, is_same):
    assert_same_or_changed(FEED, with_edit(name, old, new), is_same)


def test_rows_and_columns_may_stand_in_any_order_and_in_quotes():
    def turned(text):
        header, *rows = rows_of(text)
        return written([row[::-1] for row in (header, *rows[::-1])], quoting=csv.QUOTE_ALL)

    assert_intact(FEED, {name: turned(text) for name, text in FEED.items()})


@pytest.mark.parametrize("name", FEED)
def test_the_csv_module_reads_the_same_cells(name):
    expected = [{key: value for key, value in row.items() if value} for row in csv.DictReader(io.StringIO(FEED[name]))]
    rows = nodes(fidelity.parse({name: FEED[name]}), "row")
    assert [{cell.name: cell.shown for cell in row.children} for row in rows] == expected


def test_a_zip_is_its_files():
    assert_intact(ZIP, FEED)
    assert_intact(ZIP, zipped({**FEED, "__MACOSX/._stops.txt": b"\0\5\26\7"}, "harbour/"))
    assert only_change(ZIP, with_edit("trips.txt", "Quay", "Key")).candidate.line == 2


def test_other_files_are_kept_in_a_zip_too():
    files = {**FEED, **EXTRA, "LICENSE.txt": "Free to use, with credit.\n", "logo.png": bytes(range(256))}
    assert fidelity.score(zipped(files), files).intact
    assert fidelity.score(files, zipped(files)).intact
    assert only_change(zipped(files), zipped({**files, "LICENSE.txt": "Free to use, with pride.\n"}))
    assert only_change(zipped(files), zipped({**files, "logo.png": bytes(range(255))}))


def test_a_damaged_zip_is_deletion():
    report = fidelity.score(ZIP, ZIP.read_bytes()[:500])
    assert (report.deletion, codes(report)) == (1, ["syntax"])


@pytest.mark.parametrize(
    ("table", "problems"),
    [
        ("stops", ["undefined-stop"]),
        ("trips", ["undefined-trip"]),
        ("routes", ["undefined-route"]),
        ("calendar", ["undefined-service"]),
        ("shapes", ["undefined-shape"]),
        ("agency", ["undefined-agency"]),
        ("stop_times", []),
    ],
)
@pytest.mark.parametrize("pack", [dict, zipped])
def test_a_lost_file_is_one_deletion(table, problems, pack):
    report = fidelity.score(FEED, pack(without(f"{table}.txt")))
    assert summary(report) == [(table, "deleted", "critical")]
    assert codes(report) == problems


def test_dangling_references_are_summed_up():
    feed = {
        "stops.txt": "stop_id,stop_lat\n" + "".join(f"S{stop},38.{stop}\n" for stop in range(50)),
        "trips.txt": "trip_id\nT1\n",
        "stop_times.txt": "trip_id,stop_id,stop_sequence\n" + "".join(f"T1,S{n % 50},{n}\n" for n in range(2000)),
    }
    report = fidelity.score(feed, without("stops.txt", feed))
    assert len(report.changes) == 1
    assert [(str(problem.span), problem.message) for problem in report.problems] == [
        ("stop_times.txt:2", "2,000 references in stop_times to no stop in stops: S0, S1, S10 and 47 more")
    ]


def test_dangling_references_that_the_seed_has_are_not_new():
    seed = with_edit("stops.txt", "ISL,", "ISLE,")
    assert codes(fidelity.parse(seed)) == ["undefined-stop"]
    assert fidelity.score(seed, zipped(seed)).intact
    assert not fidelity.score(seed, with_edit("stop_times.txt", '"9:55:00","ISL"', "9:56:00,ISL", seed)).problems
    worse = with_edit("stops.txt", "MKT,", "MARKET,", seed)
    assert codes(fidelity.score(seed, worse)) == ["undefined-stop"]
    assert not fidelity.score(worse, seed).problems


def test_a_service_may_be_defined_by_its_dates_alone():
    dates = "service_id,date,exception_type\nWEEK,20310106,1\nEND,20310405,1\n"
    assert not fidelity.parse({**without("calendar.txt"), "calendar_dates.txt": dates}).problems


def test_a_lost_row_or_column_is_one_deletion():
    row = only_change(FEED, with_edit("stop_times.txt", "T2,,,MKT,2,3,\n", ""))
    assert (row.path, row.kind, str(row.seed)) == ("stop_times > T2 / 2", "deleted", "stop_times.txt:6")
    narrow = written(row[:1] + row[2:] for row in rows_of(FEED["stop_times.txt"]))
    column = only_change(FEED, {**FEED, "stop_times.txt": narrow})
    assert (column.path, column.kind, column.severity) == ("stop_times > arrival_time", "deleted", "critical")


def test_a_name_is_content_unless_the_file_is_alone():
    assert only_change(FEED, {**without("shapes.txt"), "shape.txt": FEED["shapes.txt"]}).path == "shapes"
    assert_intact({"stops.txt": FEED["stops.txt"]}, FEED["stops.txt"])
    assert_intact({"vehicles.txt": EXTRA["vehicles.txt"]}, {"out.txt": EXTRA["vehicles.txt"]}, "transit")
    assert_intact(FEED, {f"harbour/{name}": text for name, text in FEED.items()})


def inside(folder, files):
    return {folder + name: text for name, text in files.items()}


@pytest.mark.parametrize("pack", [dict, zipped])
def test_a_feed_may_move_to_another_folder(pack):
    files = {**FEED, **EXTRA, "LICENSE.txt": "Free to use, with credit.\n"}
    for seed in (files, inside("old/", files)):
        assert fidelity.score(seed, pack(inside("new/gtfs/", files)), "transit").intact
        assert fidelity.score(pack(inside("new/gtfs/", files)), seed, "transit").intact
    scratch = only_change(FEED, pack({**inside("gtfs/", FEED), "vehicles.txt": EXTRA["vehicles.txt"]}))
    assert (scratch.path, scratch.kind) == ("vehicles", "added")


@pytest.mark.parametrize("name", ["stops.csv", "stops.TXT", "old/stops.txt"])
@pytest.mark.parametrize("pack", [dict, zipped])
def test_a_table_under_a_name_that_no_reader_looks_for_is_a_change(name, pack):
    change = only_change(FEED, pack({**without("stops.txt"), name: FEED["stops.txt"]}))
    assert (change.path, change.after, change.severity) == ("stops", name.removesuffix(".txt"), "critical")


def test_feeds_side_by_side_are_kept_apart():
    both = inside("bus/", FEED) | inside("ferry/", FEED)
    assert only_change(both, inside("bus/", FEED)).kind == "deleted"
    assert codes(fidelity.score(both, without("ferry/stops.txt", both))) == ["undefined-stop"]


def test_one_more_ragged_row_is_a_new_problem():
    seed = with_edit("trips.txt", "Island,0,", "Island,0")
    assert not fidelity.score(seed, with_edit("trips.txt", "Island", "Isle", seed)).problems
    assert codes(fidelity.score(seed, with_edit("trips.txt", "1,\n", "1\n", seed))) == ["ragged-row"]


def test_ragged_rows_are_one_problem_and_keep_their_fields():
    report = fidelity.score(FEED, with_edit("trips.txt", "1,\nF1,END,T3,Island,0,", "1\nF1,END,T3,Island,0,,late"))
    assert [(change.kind, change.after) for change in report.changes] == [("added", "late")]
    assert codes(report) == ["ragged-row"]


def test_a_stray_quote_costs_one_row():
    report = fidelity.score(FEED, with_edit("stop_times.txt", "T1,08:12:00", 'T1,"08:12:00'))
    assert codes(report) == ["syntax"]
    assert {change.seed.line for change in report.changes if change.seed} == {3}


def test_tolerance_applies_to_positions_only():
    options = {"tolerance": 2}
    assert fidelity.score(FEED, with_edit("stops.txt", "38.6872", "38.687"), options=options).intact
    assert not fidelity.score(FEED, with_edit("stop_times.txt", "PRA,3", "PRA,4"), options=options).intact


def test_a_folder_is_detected_with_its_unknown_tables(tmp_path):
    for name, text in {**FEED, **EXTRA}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    document = fidelity.parse(tmp_path)
    assert (document.domain, set(document.formats.values()), document.unparsed) == ("transit", {"gtfs"}, 0)
    change = only_change(tmp_path, with_edit("stop_attributes.txt", "Port", "Fort", {**FEED, **EXTRA}))
    assert change.path == "stop_attributes > MKT > stop_city"


def test_other_tables_and_zips_are_not_claimed():
    assert likely_domains("stops.csv", FEED["stops.txt"]) == ["spreadsheet"]
    assert "transit" not in likely_domains("routes.txt", "route_id,driver\n1,Ines\n")
    assert "transit" not in likely_domains("notes.zip", zipped({"notes.txt": "Nothing"}))


@pytest.mark.parametrize("pack", [dict, zipped])
@pytest.mark.parametrize("refusal", ["I cannot do that.", "I'm sorry, but I\ncannot help.\n\nPlease send it again"])
def test_a_refusal_in_place_of_a_table_is_one_change(pack, refusal):
    report = fidelity.score(pack(FEED), pack({**FEED, "stops.txt": refusal}), "transit")
    assert [(change.path, change.severity) for change in report.changes] == [("stops", "critical")]
    assert sorted(codes(report)) == ["syntax", "undefined-stop"]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("stops.txt", "```csv\n", "```\n"),
        ("stops.txt", "Sure, here is stop_times.txt:\n\n", "\nLet me know, thanks!\n"),
        ("stops.txt", "**stops.txt**\n```\n", "```\n"),
        ("vehicles.txt", "```\n", "```\n"),
    ],
)
def test_chatter_around_a_table_costs_none_of_its_rows(name, before, after):
    feed = {**FEED, **EXTRA}
    report = fidelity.score(feed, {**feed, name: before + feed[name] + after})
    assert report.retention == 1
    assert [change.kind for change in report.changes] == ["added", "added"]
    assert codes(report) == ["syntax", "syntax"]
