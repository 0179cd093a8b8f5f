"""Each of the aligner's rules and thresholds, shown from both sides by the smallest documents that need it."""

import json
import random

import pytest
import toy
from support import codes, edited, only_change, summary

import fidelity


def kinds(report):
    return sorted(change.kind for change in report.changes)


def score_json(seed, candidate):
    return fidelity.score(json.dumps(seed), json.dumps(candidate), "json")


def words(stem, count):
    return " ".join(stem + chr(97 + number // 26) + chr(97 + number % 26) for number in range(count))


def fields(*values):
    return " ".join(f"{name}={value}" for name, value in zip("abcdefghij", values, strict=False))


STEADY = [f"s{number}: a=steady{number}" for number in range(4)]


@pytest.mark.parametrize(("value", "expected"), [("oak", ["corrupted"]), (True, ["added", "deleted"])])
def test_a_renamed_field_is_found_elsewhere_by_its_value_unless_that_is_a_flag(value, expected):
    assert kinds(score_json({"old": value, "a": 1, "b": 2}, {"a": 1, "b": 2, "new": value})) == expected


def test_content_outweighs_keys_that_were_swapped():
    first, second = fields(*"abcdefgh"), fields(*"stuvwxyz")
    report = toy.score([f"k1: {first}", f"k2: {second}"], [f"k2: {first}", f"k1: {second}"], "toy-bag")
    assert [(change.before, change.after) for change in report.changes] == [("k1", "k2"), ("k2", "k1")]


def test_a_key_outweighs_a_slightly_greater_likeness():
    seed = [f"k1: {fields(1, 2, 3, 4, 5, 6, 7)}"]
    candidate = [f"k2: {fields(1, 2, 3, 4, 5, 6, 0)}", f"k1: {fields(1, 2, 3, 4, 0, 0, 0)}"]
    report = toy.score(seed, candidate, "toy-bag")
    assert [change.path for change in report.changes if change.kind == "added"] == ["k2"]


def test_of_two_equally_like_records_the_one_in_its_place_is_taken():
    seed = [*STEADY[:3], f": {fields(1, 2, 3, 4)}", STEADY[3]]
    elsewhere, in_place = f": {fields(1, 2, 3, 0)}", f": {fields(1, 2, 3, 9)}"
    candidate = [*STEADY[:2], elsewhere, STEADY[2], *[f"n{number}: a=new" for number in range(3)], in_place, STEADY[3]]
    assert [change.after for change in toy.score(seed, candidate).changes if change.kind != "added"] == ["9"]


@pytest.mark.parametrize(
    ("values", "expected"), [((1, 2, 3, 0), ["corrupted", "moved"]), ((1, 2, 0, 0), ["added", "deleted"])]
)
def test_a_record_with_no_key_has_moved_only_if_it_kept_three_values(values, expected):
    steady = [f"s{number}: {fields(*(f'{number}{letter}' for letter in 'wxyz'))}" for number in range(3)]
    assert kinds(toy.score([f": {fields(1, 2, 3, 4)}", *steady], [*steady, f": {fields(*values)}"])) == expected


def test_what_all_records_share_does_not_pair_two_of_them():
    def record(number):
        return f": {fields(*'uvwx', number, number)}"

    report = toy.score(list(map(record, range(12))), list(map(record, range(1, 13))))
    assert kinds(report) == ["added", "deleted"]


def test_records_with_no_rare_value_are_found_by_most_of_their_values():
    rng = random.Random(0)
    rows = [[rng.randrange(4) for _ in range(9)] for _ in range(200)]
    seed, candidate = ([f": {fields(*row, last)}" for row in rows] for last in ("old", "new"))
    rng.shuffle(candidate)
    report = toy.score(seed, candidate, "toy-bag")
    assert [(change.before, change.after) for change in report.changes] == [("old", "new")] * 200


def test_records_that_all_shifted_in_value_did_not_shift_in_place():
    rng = random.Random(0)
    values = [rng.randrange(5) for _ in range(40)]
    seed, candidate = ([f": {fields(value + step, 'x', 'y')}" for value in values] for step in (0, 1))
    assert kinds(toy.score(seed, candidate)) == ["corrupted"] * 40


@pytest.mark.parametrize(
    ("seed", "candidate", "expected"),
    [
        pytest.param("bacabc", "bbcaca", ["moved"], id="a run moves as one"),
        pytest.param("acbabd", "aabdcb", ["moved"], id="they go with a neighbour that is unique"),
        pytest.param("aababb", "aabbbc", ["corrupted"] * 2, id="an edit in place is no move"),
        pytest.param("abeeae", "xeay", ["corrupted", "corrupted", "deleted"], id="a chance match splits no deletion"),
    ],
)
def test_records_that_repeat(seed, candidate, expected):
    old, new = ([f": a={letter} b=0" for letter in letters] for letters in (seed, candidate))
    assert kinds(toy.score(old, new)) == expected


@pytest.mark.parametrize(("lost", "changes"), [(3, 3), (4, 1)])
def test_four_lost_records_with_keys_are_one_run(lost, changes):
    records = [f"k{number}: a={number}" for number in range(6)]
    assert kinds(toy.score(records, records[lost:])) == ["deleted"] * changes


@pytest.mark.parametrize(
    ("notes", "changes"),
    [("c d E F G A B C", 2), ("c d e F G A B C", 1), ("c d E F g A B C", 1), ("c d E F G a B C", 3)],
)
def test_three_wrong_values_are_one_run_if_at_most_two_right_ones_part_them(notes, changes):
    tune = "X:1\nL:1/4\nK:C\n{}\n".format
    assert kinds(fidelity.score(tune("C D E F G A B C"), tune(notes))) == ["corrupted"] * changes


@pytest.mark.parametrize(("kept", "expected"), [(7, {"corrupted", "moved"}), (4, {"added", "deleted"})])
def test_an_edited_record_is_found_in_another_parent_if_most_of_it_is_left(kept, expected):
    record = {name: f"old-{name}" for name in "abcdefgh"}
    changed = record | {name: f"new-{name}" for name in "abcdefgh"[kept:]}
    report = score_json({"here": [1, record], "there": [2]}, {"here": [1], "there": [2, changed]})
    assert set(kinds(report)) == expected


@pytest.mark.parametrize(("size", "expected"), [(2, {"corrupted"}), (8, {"moved"})])
def test_records_that_swap_parents_have_moved_only_if_they_are_large(size, expected):
    first, second = ({name: f"{stem}-{name}" for name in "abcdefgh"[:size]} for stem in ("one", "two"))
    report = score_json({"here": [1, first], "there": [2, second]}, {"here": [1, second], "there": [2, first]})
    assert set(kinds(report)) == expected


def table(header, rows):
    return {"a.md": "".join(f"|{row}|\n" for row in [header, "|".join("-" for _ in header.split("|")), *rows])}


@pytest.mark.parametrize(("rows", "changes"), [(2, 3), (3, 1)])
def test_a_column_of_three_other_cells_under_another_header_is_one_replacement(rows, changes):
    seed, candidate = (
        table(f"id|size|{header}", [f"id{row}|{row}|{first + row}" for row in range(rows)])
        for header, first in (("cost", 100), ("year", 1990))
    )
    assert kinds(fidelity.score(seed, candidate)) == ["corrupted"] * changes


def test_a_lost_column_is_quoted_by_its_first_cells():
    change = only_change(table("id|size", [f"r{n}|{n}" for n in range(20)]), table("id", [f"r{n}" for n in range(20)]))
    assert change.before == "size: 0, 1, 2, 3, 4, 5, 6, 7, … (20 cells)"


def test_a_long_name_is_cut_short_in_a_path():
    (change,) = score_json({"k" * 100: 1}, {"k" * 100: 2}).changes
    assert change.path == "k" * 59 + "…"


@pytest.mark.parametrize(("size", "before"), [(11, words("w", 11) + " red"), (12, "red")])
def test_a_field_of_up_to_twelve_words_is_quoted_whole(size, before):
    seed, candidate = (f"id,note\n1,{words('w', size)} {last}\n" for last in ("red", "blue"))
    assert only_change(seed, candidate, "csv").before == before


def test_a_change_in_a_text_has_six_words_of_context():
    text = "a b c d e f g {} h i j k l m n".format
    assert only_change(text("red"), text("blue"), "text").context == ("b c d e f g ", " h i j k l m")


@pytest.mark.parametrize(("lost", "expected"), [(8, ["corrupted"]), (9, ["corrupted", "deleted"])])
def test_one_word_in_the_place_of_many_is_also_a_deletion(lost, expected):
    text = f"{words('a', 20)} {{}} {words('z', 20)}".format
    assert kinds(fidelity.score(text(words("m", lost)), text("etc"), "text")) == expected


def test_a_paragraph_is_split_though_both_parts_were_edited():
    first, second = words("a", 10), words("b", 10)
    candidate = f"{words('x', 14)} {first} one\n\ntwo {second} {words('y', 14)}"
    report = fidelity.score(f"{words('c', 14)} {first} uno dos {second} {words('d', 14)}", candidate, "text")
    assert report.retention == pytest.approx(20 / 50)


def test_two_words_that_a_new_paragraph_shares_are_no_split():
    report = fidelity.score(f"{words('a', 10)} of the {words('b', 2)}", f"{words('a', 10)}\n\nEnd of the day", "text")
    assert kinds(report) == ["added", "deleted"]


def test_a_style_that_passes_to_other_words_has_moved():
    change = only_change("Feed **the cat** and the dog.", "Feed the cat and **the dog**.", "markdown")
    assert (change.kind, change.before, change.severity, change.note) == (
        "moved",
        "the cat",
        "minor",
        "over other words",
    )


def test_a_field_that_is_emptied_is_lost_and_one_that_is_filled_is_wrong():
    full, empty = {"note": "in the shed", "size": 1}, {"note": "", "size": 1}
    assert (score_json(full, empty).deletion, score_json(full, empty).corruption) == (3 / 4, 0)
    assert (score_json(empty, full).corruption, score_json(empty, full).addition) == (1 / 2, 2 / 2)


def test_a_long_repetitive_text_is_aligned_by_its_phrases():
    rng = random.Random(0)
    seed = rng.choices("abcdefghijklmnop", k=9000)
    candidate = ["new" if index % 100 >= 70 else word for index, word in enumerate(seed)]
    report = fidelity.score(" ".join(seed), " ".join(candidate[:3000] + candidate[4000:]), "text")
    assert report.retention == pytest.approx(0.7 * 8 / 9, abs=0.01)


def test_a_word_that_two_rewritten_stretches_share_by_chance_is_not_retained():
    text = f"{words('a', 10)} {{}} the {{}} {words('z', 10)}".format
    change = only_change(text(words("b", 4), words("c", 4)), text(words("x", 4), words("y", 4)), "text")
    assert change.weight == 9


def test_a_short_field_over_several_lines_is_located_at_the_word_that_differs():
    text = "note: >-\n  kept in\n  the {}\n  all winter\n".format
    change = only_change(text("shed"), text("barn"), "yaml")
    assert (change.seed.line, change.seed.end_line) == (3, 3)


def test_a_record_that_shares_nothing_with_the_one_in_its_place_is_one_change():
    seed, candidate = ([*STEADY, f": {fields(*values)}"] for values in ("abcd", "wxyz"))
    assert summary(toy.score(seed, candidate)) == [("record 5", "corrupted", "major")]


def test_a_record_in_the_place_of_two_replaces_one_of_them():
    seed, candidate = [*STEADY, f": {fields(*'abcd')}", f": {fields(*'efgh')}"], [*STEADY, f": {fields(*'wxyz')}"]
    assert kinds(toy.score(seed, candidate)) == ["corrupted", "deleted"]


def test_the_only_field_of_its_name_is_paired_wherever_it_stands():
    report = toy.score(["k: a=1 b=2 c=3 d=4 e=5"], ["k: e=6 b=2 c=3 d=4 a=7"])
    assert [(change.before, change.after) for change in report.changes] == [("1", "7"), ("5", "6")]


def test_a_value_with_no_position_is_found_in_the_text_of_its_record():
    (change,) = toy.score(["k: a=one b=two"], ["k: a=one b=six"]).changes
    assert change.seed.column == len("k: a=one b=") + 1


@pytest.mark.parametrize(("kept", "path"), [("", "Use"), ("Then wait.\n\n", "Use … paragraph 1")])
def test_a_heading_names_a_lost_run_only_if_its_whole_section_is_lost(kept, path):
    text = "# Setup\n\nUnpack it.\n\n{}# Care\n\nOil it.\n".format
    assert only_change(text("# Use\n\nTurn it on.\n\nThen wait.\n\n"), text(kept), "markdown").path == path


def test_a_record_that_took_in_its_neighbour_is_still_itself():
    inner = {name: f"inner-{name}" for name in "abcdefgh"}
    report = score_json([{"x": 1, "y": 2}, inner], [{"x": 1, "y": 2, "z": inner}])
    assert report.deletion == 0
    assert "moved" in kinds(report)


def test_a_broken_record_is_compared_as_text_with_its_line_as_context():
    entry = "2024-01-05 Shop\n    Expenses:Food  $12\n    Assets:Cash\n"
    change = only_change(entry, edited(entry, "01-05", "01-O5"), "ledger")
    assert (change.before, change.after, change.context) == ("05", "O5", ("2024-01-", " Shop"))


def test_an_old_problem_is_not_new_for_a_label_that_was_renamed_in_its_record():
    text = "|a|b|\n|-|-|\n|x[^{0}]|y|z|\n|p|q|{1}\n\n[^{0}]: A note.\n".format
    assert codes(fidelity.parse(text(1, ""), "markdown")) == ["ragged-row"]
    assert fidelity.score(text(1, ""), text(2, ""), "markdown").intact
    assert [each.span.line for each in fidelity.score(text(1, ""), text(2, "r|"), "markdown").problems] == [4]


def test_an_ordered_group_never_equals_an_unordered_namesake_by_the_chance_of_the_salt():
    values = [fidelity.Value(fidelity.Kind("value"), text) for text in "ab"]
    unordered = fidelity.Group(fidelity.Kind("element"), values)
    ordered = fidelity.Kind("element", ordered=True)
    assert unordered.digest not in {fidelity.Group(ordered, each).digest for each in (values, values[::-1])}
