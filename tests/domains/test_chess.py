"""Chess games, as the PGN standard defines them."""

import io
import re
import textwrap

import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity
from fidelity.detection import likely_domains

CLUB = (FIXTURES / "chess" / "club.pgn").read_text(encoding="utf-8")
ENDINGS = (FIXTURES / "chess" / "endings.pgn").read_text(encoding="utf-8")
OPEN = "Alder, Ines – Brook, Tomás"
BLITZ = "Cole, Mira – Dunn, Piet"
SECOND = CLUB.index('[Event "Harbour Club Blitz"]')
VARIATION = "(12... Ne7 13. Be3 (13. b4 $5 f5 {with play on both wings}) 13... f5 $13)"


@pytest.mark.parametrize(
    ("seed", "old", "new", "path", "severity"),
    [
        (CLUB, "Nc3 Nf6\n", "Nc3 Ne7\n", f"{OPEN} > 12... Nf6", "critical"),
        (CLUB, "Bxd7+", "Bxd7", f"{OPEN} > 10. Bxd7+", "minor"),
        (CLUB, "Bxd7+", "Bxc6+", f"{OPEN} > 10. Bxd7+", "critical"),
        (ENDINGS, "Rb1#", "Rb1+", "Pupil – Teacher > 31... Rb1#", "minor"),
        (CLUB, "$5 f5", "$5 f5+", f"{OPEN} > variation 12... Ne7 > variation 13. b4 > 13... f5", "minor"),
        (CLUB, "O-O-O", "O-O", f"{BLITZ} > 5. O-O-O", "critical"),
        (CLUB, "$5 f5", "$5 f6", f"{OPEN} > variation 12... Ne7 > variation 13. b4 > 13... f5", "critical"),
        (CLUB, "Ines", "Inga", f"{OPEN} > White", "critical"),
        (CLUB, "Piet", "Pia", f"{BLITZ} > Black", "critical"),
        (CLUB, '"1-0"', '"0-1"', f"{OPEN} > Result", "critical"),
        (CLUB, "$16 1-0", "$16 0-1", f"{OPEN} > result", "critical"),
        (ENDINGS, "5P1k", "4P2k", "Teacher – Pupil > FEN", "critical"),
        (ENDINGS, "f8=R", "f8=B", "Teacher – Pupil > 61. f8=R", "critical"),
        (ENDINGS, "Rb1#", "Rb2", "Pupil – Teacher > 31... Rb1#", "critical"),
        (CLUB, "1874", "1784", f"{OPEN} > WhiteElo", "major"),
        (CLUB, "Nh7?!", "Nh7!?", f"{OPEN} > 14... Nh7 > annotation", "major"),
        (CLUB, "0:02:58", "0:02:48", f"{BLITZ} > 1... d5 > clk", "major"),
        (CLUB, "gains", "loses", f"{OPEN} > 13. b4 > comment", "minor"),
        (CLUB, "spring", "autumn", "comment", "minor"),
    ],
    ids=lambda value: value[:16],
)
def test_a_wrong_value_is_one_change(seed, old, new, path, severity):
    assert summary(fidelity.score(seed, edited(seed, old, new))) == [(path, "corrupted", severity)]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("1. e4 e5 2. Nf3 *", "1.e4 1...e5\n2.Nf3\n*", True),
        ("1. e4 e5 2. Nf3 *", "1 e4 1. ... e5 2 . Nf3 *", True),
        ("1. e4 e5 2. Nf3 *", "e4 e5 Nf3 *", True),
        ("1. e4 e5 2. Nf3 *", "1. Nf3 e5 2. e4 *", False),
        ("1. O-O O-O-O+ 1-0", "1. 0-0 0-0-0+ 1-0", True),
        ("1. O-O O-O-O *", "1. 0-0-0 0-0 *", False),
        ("1. e4! e5? 2. d4!! d5?? 3. c4!? c5?! *", "1. e4 $1 e5 $2 2. d4 $3 d5 $4 3. c4 $5 c5 $6 *", True),
        ("1. e4! *", "1. e4 $2 *", False),
        ("1. e4! e5 *", "1. e4 e5! *", False),
        ("1. e4 $14 $1 {Good} *", "1. e4! {Good} $14 *", True),
        ("1. e8=Q+ *", "1. e8Q+ *", True),
        ("1. e8=Q *", "1. e8N *", False),
        ("1. bxc3 *", "1. Bxc3 *", False),
        ("1. e4 -- 2. d4 *", "1. e4 Z0 2. d4 *", True),
        ("1. P@e4 *", "1. @e4 *", True),
        ("1. N@e4 *", "1. @e4 *", False),
        ("1. e4 1/2-1/2", "1. e4 ½-½", True),
        ("1. e4 {Best by test} *", "1. e4 { Best } {by\ntest} {} *", True),
        ("1. e4 {Best by test} e5 *", "1. e4 ; Best by test\ne5 *", True),
        ("1. e4 {Best by test} e5 *", "1. e4 e5 {Best by test} *", False),
        ("1. e4 {Best} (1. d4) *", "1. e4 (1. d4) {Best} *", False),
        ("1. e4 {[%clk 0:01:00] Fast [%eval 0.2]} *", "1. e4 {Fast} {[%eval 0.2][%clk\n0:01:00]} *", True),
        ("1. e4 (1. d4 (1. c4) d5) *", "1. e4 (1. d4 d5) (1. c4) *", True),
        ("1. e4 (1. d4 d5 (f5)) *", "1. e4 (1. d4 d5) (f5) *", False),
        ("1. e4 (1. d4) (1. c4) *", "1. e4 (1. c4) (1. d4) *", False),
        ("1. e4 (1. d4) *", "1. d4 (1. e4) *", False),
        ('[White "A"]\n[Black "B"]\n\n1. e4 *', '[Black "B"] [ White "A" ] 1. e4 *', True),
        ('[White "A"]\n[Black "B"]\n\n1. e4 *', '[White "B"]\n[Black "A"]\n\n1. e4 *', False),
        ('[Event "A \\"B\\" C"]\n*', '[Event "A "B" C"]\n*', True),
        ('[Event "E"]\n[Round "1"]\n[Round "2"]\n*', '[Event "E"]\n[Round "2"]\n[Round "1"]\n*', False),
        ("1. e4 1-0 1. d4 0-1", "1. e4 1-0\n\n1. d4 0-1", True),
        ("1. e4 1-0 1. d4 0-1", "1. d4 0-1 1. e4 1-0", False),
    ],
)
def test_rewrites_and_their_counterexamples(first, second, is_same):
    assert_same_or_changed(first, second, is_same, "chess")


@pytest.mark.parametrize("width", [25, 10_000])
def test_wrapping_is_no_change(width):
    pieces = re.split(r'(\[\w+ ".*"\])', ENDINGS)
    pieces[::2] = (textwrap.fill(each, width, break_on_hyphens=False) for each in pieces[::2])
    assert_intact(ENDINGS, ("\n" if width < 80 else " ").join(pieces))


def test_games_may_be_split_over_files():
    assert_intact({"club.pgn": CLUB}, {"open.pgn": CLUB[:SECOND], "blitz.pgn": CLUB[SECOND:]})


def test_a_filled_roster_is_no_change_but_a_lost_tag_is():
    bare = '[White "Alder"]\n\n1. e4 1-0\n'
    filled = '[Event "?"]\n[Date "????.??.??"]\n[Black "?"]\n[Result "1-0"]\n' + bare
    assert fidelity.score(bare, filled).intact
    assert {change.kind for change in fidelity.score(filled, bare).changes} == {"deleted"}
    assert only_change(bare, edited(filled, '[Event "?"]', '[Event "Open"]')).kind == "added"
    assert only_change(bare, edited(filled, '"1-0"', '"0-1"')).kind == "added"


@pytest.mark.parametrize(
    ("lost", "path"),
    [
        (VARIATION, f"{OPEN} > variation 12... Ne7"),
        ("(13. b4 $5 f5 {with play on both wings})", f"{OPEN} > variation 12... Ne7 > variation 13. b4"),
        (CLUB[SECOND:], BLITZ),
    ],
    ids=["variation", "inner variation", "game"],
)
def test_a_lost_variation_or_game_is_one_deletion(lost, path):
    report = fidelity.score(CLUB, edited(CLUB, lost, ""))
    assert summary(report) == [(path, "deleted", "critical")]
    assert report.changes[0].before == lost.strip()
    assert not report.problems


@pytest.mark.parametrize(
    ("old", "new", "move"),
    [("Ba4 d6", "Ba4", "4... d6"), ("8. Re1", "8.", "8. Re1"), ("8. Re1", "8...", "8. Re1"), ("8. Re1", "", "8. Re1")],
)
def test_a_lost_move_is_one_deletion_and_one_problem(old, new, move):
    report = fidelity.score(CLUB, edited(CLUB, old, new))
    assert summary(report) == [(f"{OPEN} > {move}", "deleted", "critical")]
    assert codes(report) == ["wrong-number"]


def test_a_lost_move_stays_local_when_the_rest_is_renumbered():
    change = only_change("1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *", "1. e4 e5 2. Nc6 Bb5 3. a6 *")
    assert (change.path, change.kind) == ("game > 2. Nf3", "deleted")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("9. d5", "19. d5", "wrong-number"),
        ("(12... Ne7", "(11... Ne7", "wrong-number"),
        ("$16 1-0", "$16 0-1", "result-mismatch"),
        ("$16 1-0", "$16", "missing-result"),
        ("Re1", "Re9", "bad-move"),
        ("$13)", "$13", "unclosed-variation"),
        ("Re1", "Re1 and then", "syntax"),
        ("Re1", "Re1)", "syntax"),
        ('"Port Example"]', '"Port Example]', "syntax"),
    ],
)
def test_a_problem_is_found_and_costs_no_other_game(old, new, code):
    damaged = edited(CLUB, old, new)
    report = fidelity.score(CLUB, damaged)
    assert codes(report).count(code) == 1
    assert all(change.path.startswith(OPEN) for change in report.changes)
    assert fidelity.score(damaged, damaged).intact


def test_an_unclosed_comment_ends_with_its_game():
    report = fidelity.score(CLUB, edited(CLUB, "side.}", "side."))
    assert "unclosed-comment" in codes(report)
    assert all(change.path.startswith(OPEN) for change in report.changes)


def test_a_comment_may_hold_what_looks_like_a_game():
    document = fidelity.parse('1. e4 {As in\n[Event "Open"]\n1. d4 (1-0)} e5 *', "chess")
    assert [node.shown for node in nodes(document, "move")] == ["e4", "e5"]
    assert not document.problems


@pytest.mark.parametrize(
    ("moves", "kind"), [("22. Nf3 Nc6 23. d4", "corrupted"), ("1. Nf3 Nc6 2. d4", "deleted"), ("Nf3 Nc6 d4", "deleted")]
)
def test_a_fragment_keeps_the_number_that_it_starts_at(moves, kind):
    report = fidelity.score("12. Nf3 Nc6 13. d4 *", f"{moves} *", "chess")
    assert summary(report) == [("game > first move number", kind, "critical")]


def test_a_lost_first_move_is_one_deletion():
    report = fidelity.score("1. e4 e5 2. Nf3 *", "1... e5 2. Nf3 *")
    assert (summary(report), codes(report)) == ([("game > 1. e4", "deleted", "critical")], ["wrong-number"])


def test_a_position_may_be_numbered_anew_from_its_fen():
    tags = '[FEN "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]\n\n'
    assert fidelity.score(tags + "40. e4 Ke7 *", tags + "1. e4 Ke7 *").intact


def test_a_roster_is_filled_against_its_own_game_when_another_is_lost():
    seed = '[Round "?"]\n\n1. e4 *\n\n[White "Alder"]\n\n1. d4 *\n'
    assert only_change(seed, '[Round "?"]\n[White "Alder"]\n\n1. d4 *\n', "chess").path == "game 1"


def test_deep_variations_meet_the_limit():
    assert codes(fidelity.score(CLUB, "1. e4 " + "(1. d4 d5 " * 5000)) == ["limit"]


def test_detection():
    assert likely_domains(None, CLUB) == likely_domains("games.txt", ENDINGS) == ["chess"]
    for text in ("1. e4 e5 2. Nf3 *", "1. e4 c5\n2. Nf3 d6\n", "1.e4! {Best} 1...e5 1-0", '[Result "*"]\n\n*'):
        assert likely_domains(None, text) == ["chess"]
    assert "chess" not in likely_domains("notes.txt", "1. Buy a board\n2. Play e4\n")


@pytest.mark.parametrize("text", [CLUB[CLUB.index("[") :].replace("; too late", ""), ENDINGS], ids=["club", "endings"])
def test_python_chess_reads_the_same_moves_and_writes_the_same_games(text):
    pgn = pytest.importorskip("chess.pgn")
    stream = io.StringIO(text)
    games = list(iter(lambda: pgn.read_game(stream), None))
    assert not [error for game in games for error in game.errors]
    expected = []
    pending = [node for game in games for node in game.variations]
    while pending:
        node = pending.pop()
        pending += node.variations
        board = node.parent.board()
        expected.append(f"{board.fullmove_number}{'.' if board.turn else '...'} {node.san()}")
    assert sorted(node.title for node in nodes(fidelity.parse(text), "move")) == sorted(expected)
    assert_intact(text, "\n\n".join(game.accept(pgn.StringExporter(columns=60)) for game in games))


ANNOTATED = (
    "1. e4 {Best} 1... e5 2. Nf3 {Usual} 2... Nc6 (2... Nf6 3. Nxe5 d6 4. Nf3 {Even}) 3. Bb5 {End} a6 4. Ba4 *\n"
)


@pytest.mark.parametrize("place", [found.start() for found in re.finditer("[)}]", ANNOTATED)])
def test_a_lost_closing_bracket_is_one_problem_and_costs_no_move(place):
    report = fidelity.score(ANNOTATED, ANNOTATED[:place] + ANNOTATED[place + 1 :], "chess")
    code = "unclosed-comment" if ANNOTATED[place] == "}" else "unclosed-variation"
    assert (summary(report), codes(report)) == ([], [code])


def test_moves_in_a_closed_comment_and_a_misnumbered_variation_stay_where_they_are():
    assert len(list(nodes(fidelity.parse("1. e4 e5 {or 2. f4 exf4} 2. Nf3 *", "chess"), "move"))) == 3
    report = fidelity.score(ANNOTATED, edited(ANNOTATED, "4. Nf3", "3. Nf3"), "chess")
    assert (summary(report), codes(report)) == ([], ["wrong-number"])
