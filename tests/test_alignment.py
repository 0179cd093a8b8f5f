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
