"""Alignments that once went wrong, each through a domain that shows it."""

import pytest
from support import only_change, summary

import fidelity


def test_a_new_column_does_not_hide_a_new_row():
    report = fidelity.score("a,b\n1,2\n3,4\n5,6\n", "a,b,c\n1,2,x\n3,4,y\n,,invented\n5,6,z\n", "csv")
    assert sorted(change.path for change in report.changes) == ["column c", "row 4"]


def test_a_mark_that_passes_to_the_next_note_moves_no_note():
    report = fidelity.score("X:1\nL:1/4\nK:C\nD!p!C C E", "X:1\nL:1/4\nK:C\nDC !p!C E")
    assert {(change.path.rpartition(" > ")[2], change.severity) for change in report.changes} == {("dynamic", "major")}


def test_an_edit_in_inline_code_is_one_critical_change():
    change = only_change("Run `make all` now.", "Run `make test` now.", "markdown")
    assert (change.before, change.after, change.severity) == ("all", "test", "critical")


def test_text_in_a_new_element_is_retained():
    report = fidelity.score("<a><v>Grey Wagtail</v><n>1</n></a>", "<a><v><w>Grey Wagtail</w></v><n>1</n></a>")
    assert ([change.kind for change in report.changes], report.retention) == (["added"], 1)


def test_a_record_in_another_parent_has_moved():
    boats = '{{"north": [{}], "south": [{}]}}'.format
    ada, bea, cleo = (f'{{"name": "{name}", "seats": {len(name)}0}}' for name in ("Ada", "Beatrice", "Cleo"))
    change = only_change(boats(f"{ada}, {bea}", cleo), boats(ada, f"{cleo}, {bea}"), "json")
    assert (change.path, change.kind, change.note) == ("north > Beatrice", "moved", "now in south")


def test_a_renamed_key_keeps_its_content():
    report = fidelity.score('{"sizes": [1, 2, 3, 4], "unit": "cm"}', '{"widths": [1, 2, 3, 4], "unit": "cm"}')
    assert (summary(report), report.corruption) == ([("sizes", "corrupted", "major")], pytest.approx(1 / 5))


def test_a_change_in_a_very_long_word_is_located():
    seed = 'blob = """\\\n' + "".join(f"{line:064}\\\n" for line in range(100)) + '"""'
    change = only_change({"a.toml": seed}, {"a.toml": seed.replace("00070\\", "00071\\")})
    assert (change.seed.line, change.seed.end_line) == (72, 72)


def test_long_texts_are_aligned_exactly():
    words = [f"w{number * number % 9973}" for number in range(60_000)]
    edited = [word for index, word in enumerate(words) if index % 20 != 7]
    report = fidelity.score(" ".join(words), " ".join(edited), "text")
    assert (len(report.changes), report.deletion, report.corruption) == (3000, pytest.approx(0.05), 0)


def test_a_change_to_an_origin_does_not_hide_an_heir_that_left_another():
    year, payment = "Y {}\n\n".format, "03/0{} Shop\n    Food  $1\n    Cash\n\n".format
    seed = year(2023) + payment(1) + year(2024) + payment(2) + payment(3)
    candidate = year(2022) + payment(1) + payment(3) + year(2024) + payment(2)
    assert any(change.path.startswith("2024-03-03") for change in fidelity.score(seed, candidate, "ledger").changes)


def test_links_that_take_another_definition_are_each_a_change_where_they_stand():
    text = "See [terms][{0}].\n\nPay [here][{0}].\n\nOr [a][t] [b][u].\n\n[t]: /terms\n[u]: /more\n".format
    assert [change.candidate.line for change in fidelity.score(text("t"), text("u"), "md").changes] == [1, 3]


def test_a_stray_nul_costs_one_cell():
    rows = b"tool,count\n" + b"".join(b"tool%d,%d\n" % (number, number) for number in range(20))
    assert only_change(rows, rows.replace(b"tool7", b"to\0ol7"), "csv").path == "row 9 > tool"


def test_a_group_is_not_the_wrapper_of_its_own_counterpart():
    change = only_change("range(1, n + 1)", "range(1, n + 2)", "python")
    assert (change.before, change.after) == ("1", "2")


@pytest.mark.parametrize("new", ["privileged: true", "cache: {size: 9}"])
def test_another_key_with_other_content_is_a_deletion_and_an_addition(new):
    report = fidelity.score("name: shop\ndb: {host: a, port: 1}\n", f"name: shop\n{new}\n", "yaml")
    assert {(change.kind, change.path) for change in report.changes} == {
        ("deleted", "db"),
        ("added", new.split(":")[0]),
    }


def test_a_whole_document_is_not_one_replaced_record():
    report = fidelity.score("width: 1\nheight: 2\n", "width: 4\nheight: 5\n", "yaml")
    assert [change.path for change in report.changes] == ["width", "height"]


def test_a_wrapper_with_a_new_field_deletes_nothing():
    report = fidelity.score('{"a": {"x": 1, "y": 2, "z": 3}}', '{"w": {"a": {"x": 1, "y": 2, "z": 3}, "admin": true}}')
    assert {change.kind for change in report.changes} == {"added"}
    assert "admin" in "".join(change.path + change.after for change in report.changes)


def test_a_problem_that_passes_to_another_node_is_new():
    report = fidelity.score("<r><a>x & y</a><b>z &amp; w</b></r>", "<r><a>x &amp; y</a><b>z & w</b></r>", "xml")
    assert [problem.code for problem in report.problems] == ["syntax"]


def test_a_moved_column_is_charged_only_on_the_rows_that_remain():
    seed = "id,name,sum\n" + "".join(f"{number},n{number},{number}00\n" for number in range(1, 30))
    report = fidelity.score(seed, "name,id,sum\nn1,1,100\nn2,2,200\n", "csv")
    assert (report.deletion, report.corruption) == pytest.approx((0.9, 0.1 / 6))


def test_paragraphs_broken_anew_keep_all_their_words():
    words = [f"word{number}" for number in range(130)]
    seed, candidate = ("\n\n".join(" ".join(words[i : i + size]) for i in range(0, 130, size)) for size in (10, 13))
    report = fidelity.score(seed, candidate, "text")
    assert [change.severity for change in report.changes] == ["minor"] * (12 + 9)


def test_a_break_that_shifts_by_one_word_is_minor():
    report = fidelity.score("a b c d e f g h\n\ni j k l m n o p", "a b c d e f g\n\nh i j k l m n o p", "text")
    assert {change.severity for change in report.changes} == {"minor"}


def test_a_join_does_not_hide_that_text_left_its_section():
    first, second = "Payment is due within thirty days of the date.", "Late payment carries interest at the usual rate."
    report = fidelity.score(f"{first}\n\n## Old title\n\n{second}\n", f"{first} {second}\n\n## Other name\n", "md")
    assert any(second in (change.before or "") for change in report.changes)


def test_a_document_in_a_fence_after_chatter_is_retained():
    seed = "# Title\n\nThe first paragraph has a good many words in it.\n\nThe second closes with the figure 12.\n"
    seed += "\n```sh\nmake all\n```\n"
    report = fidelity.score(seed, f"Here is the file:\n\n````markdown\n{seed}````\n", "md")
    assert (report.retention, report.intact) == (1, False)


def test_a_lost_fence_does_not_hide_lost_indentation():
    seed = "Intro text here.\n\n```py\nif a:\n    b()\n    c()\nd()\n```\n\nAfter text is here.\n"
    unfenced = seed.replace("d()\n```", "d()")
    counts = [len(fidelity.score(seed, each, "md").changes) for each in (unfenced, unfenced.replace("    c()", "c()"))]
    assert counts == [1, 2]


def tools(*columns, markdown=False):
    rows = [{"item": f"tool{chr(97 + n)}", "note": "in the old shed", "count": n, "price": 900 + n} for n in range(20)]
    lines = [columns, *[["-"] * len(columns)] * markdown, *([row[name] for name in columns] for row in rows)]
    return {"a.md" if markdown else "a.csv": "".join("|".join(map(str, line)) + "\n" for line in lines)}


@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize(("dropped", "weight"), [("item", 1), ("note", 4), ("price", 2.5)])
def test_a_dropped_column_weighs_what_its_cells_did(markdown, dropped, weight):
    """Five words in a row make its two numbers weigh five together. A header weighs one."""
    columns = ["item", "note", "count", "price"]
    rest = [name for name in columns if name != dropped]
    change = only_change(tools(*columns, markdown=markdown), tools(*rest, markdown=markdown))
    assert change.weight == pytest.approx(20 * weight + 1)


def test_a_new_column_may_outweigh_its_table():
    seed, candidate = (
        tools("item", "count", "price", markdown=True),
        tools("item", "note", "count", "price", markdown=True),
    )
    assert summary(fidelity.score(seed, candidate)) == [("table > column note", "added", "major")]


def tune(bars):
    return {"a.abc": "X:1\nM:4/4\nL:1/4\nK:C\n" + "".join(f"{bar}|" for bar in bars.split())}


@pytest.mark.parametrize("bars", ["CDEF dBGD EGBe FAce", "CDEF dBGD FAce EGBe", "CDEF FAce EGBe dBGD"])
def test_a_moved_bar_is_one_move(bars):
    assert only_change(tune("CDEF EGBe dBGD FAce GGGG"), tune(f"{bars} GGGG")).kind == "moved"


def test_the_notes_of_a_lost_bar_did_not_move_to_a_new_one():
    report = fidelity.score(tune("CDEF GABc cBAG FEDG CEGc DFAd"), tune("CDEF CDEF GABc cBAG CEGc DFAd"))
    assert sorted(change.kind for change in report.changes) == ["added", "deleted"]


def test_an_item_that_is_split_keeps_its_words():
    whole, split = "- The ferry was late. Nobody seemed to mind.\n", "- The ferry was late.\n- Nobody seemed to mind.\n"
    assert summary(fidelity.score(whole, split, "markdown")) == [("list > item > break", "added", "minor")]
    assert summary(fidelity.score(split, whole, "markdown")) == [("list > item 2 > break", "deleted", "minor")]


def test_a_group_that_takes_in_its_neighbours_is_one_small_move():
    rest = "".join(f"<p>name{number} size{number} kind{number}</p>" for number in range(40))
    head = "<h1>Spring stock</h1><p>The garden shop</p>"
    seed, candidate = f"<header>{head}</header>{rest}", f"<header>{head}{rest}</header>"
    for report in (fidelity.score(seed, candidate, "html"), fidelity.score(candidate, seed, "html")):
        assert [change.kind for change in report.changes] == ["moved"]
        assert report.score > 0.95


def test_of_marks_in_one_place_the_lost_one_is_reported():
    rest = "<!-- one cat --><!-- two dogs --><!-- three hens --> y"
    change = only_change(f"x<!-- one cat -->{rest}", f"x{rest}", "markdown")
    assert (change.kind, change.before) == ("deleted", "one cat")


def test_a_small_record_is_found_by_its_key_inside_a_new_group():
    seed = "100644 1 a/b/x\n100644 2 a/b/y\n100644 3 a/b/z\n"
    report = fidelity.score(seed, seed.replace("2 a/", "2 q/"), "filesystem")
    assert sorted(change.kind for change in report.changes) == ["added", "moved"]


@pytest.mark.parametrize(
    ("name", "seed", "candidate", "path"),
    [
        ("a.urdf", '<robot name="a"><link name="b"/></robot>', "", "robot"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "v 0 0 0\nv 1 0 0\nv 0 1 0\n", "faces"),
    ],
)
def test_a_lost_group_that_paths_leave_out_still_has_a_path(name, seed, candidate, path):
    assert [change.path for change in fidelity.score({name: seed}, {name: candidate}).changes] == [path]
