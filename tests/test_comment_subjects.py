"""A comment that passes to another record is noticed, however little the text around it differs."""

from support import assert_intact, only_change

import fidelity

NOTES = [f"i1 {start} 1 440" for start in range(20)]
BODY = "a1 oscil 1, 440\nout a1"


def score(commented):
    lines = [f"{note} ; softly" if index == commented else note for index, note in enumerate(NOTES)]
    return {"piece.sco": "\n".join(lines)}


def orchestra(first, second, order=(1, 2)):
    bodies = {1: first, 2: second}
    return {"piece.orc": "".join(f"instr {number}\n{bodies[number]}\nendin\n" for number in order)}


def test_within_a_long_record():
    change = only_change(score(3), score(15), "audiosyn")
    assert (change.path, change.severity) == ('comment "softly" > place', "minor")


def test_between_records_with_the_same_body():
    padding = "".join(f"k{index} = {index}\n" for index in range(20))
    for plain in (BODY, padding + BODY):
        commented = plain.replace("440", "440 ; the tone")
        change = only_change(orchestra(commented, plain), orchestra(plain, commented), "audiosyn")
        assert change.path == 'comment "the tone" > place'
        assert_intact(orchestra(commented, plain), orchestra(commented, plain, order=(2, 1)), "audiosyn")


def test_an_edit_beside_a_comment_does_not_move_it():
    seed = score(3)
    report = fidelity.score(seed, {"piece.sco": seed["piece.sco"].replace("440 ;", "441 ;")}, domain="audiosyn")
    assert [change.path for change in report.changes] == ["score > i1 at 3 > p4"]
