"""CoNLL-U: a head is the word that it names, whatever that word's number."""

import conllu
import pytest
from support import FIXTURES, assert_intact, assert_same_or_changed, codes, edited, nodes, only_change, summary

import fidelity

BANK = (FIXTURES / "treebank" / "harbour.conllu").read_text(encoding="utf-8")
SENTENCES = [sentence + "\n\n" for sentence in BANK.split("\n\n")[:-1]]


def without_word(sentence, lost):
    """The treebank without one word, and with every later id and head one less."""

    def renumbered(number):
        if isinstance(number, tuple):
            first, mark, last = number
            return renumbered(first), mark, renumbered(last) if mark == "-" else last
        return number and number - (number > lost)

    sentences = conllu.parse(BANK)
    words = sentences[sentence]
    words.remove(next(word for word in words if word["id"] == lost))
    for word in words:
        word["id"], word["head"] = renumbered(word["id"]), renumbered(word["head"])
        word["deps"] = word["deps"] and [(relation, renumbered(head)) for relation, head in word["deps"]]
    return "".join(each.serialize() for each in sentences)


@pytest.mark.parametrize(
    ("sentence", "lost", "form"), [(0, 1, "The"), (0, 6, "the"), (1, 3, "nets"), (2, 6, "the"), (2, 9, "the")]
)
def test_a_lost_word_with_the_rest_renumbered_is_one_deletion(sentence, lost, form):
    seed, candidate = "".join(each.serialize() for each in conllu.parse(BANK)), without_word(sentence, lost)
    report = fidelity.score(seed, candidate)
    assert summary(report) == [(f"sentence harbour-{sentence + 1} > word {lost} ({form})", "deleted", "critical")]
    assert not report.problems
    assert only_change(candidate, seed).kind == "added"


def test_a_head_that_was_not_renumbered_names_another_word():
    shorter = edited(without_word(2, 3), "\t6\tcase\t6:case", "\t7\tcase\t6:case")
    heads = [(change.before, change.after) for change in fidelity.score(BANK, shorter).changes if "head" in change.path]
    assert heads == [("7 (wall)", "7 (of)")]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("Mood=Ind|Number=Sing|Person=3", "Person=3|Mood=Ind|Number=Sing", True),
        ("Mood=Ind|Number=Sing|Person=3", "Mood=Sing|Number=Ind|Person=3", False),
        ("Int,Rel", "Rel,Int", True),
        ("Int,Rel", "Int", False),
        ("2:nsubj|4:nsubj", "4:nsubj|2:nsubj", True),
        ("2:nsubj|4:nsubj", "2:nsubj|7:nsubj", False),
        ("Gloss=goes|Lang=fr", "Lang=fr|Gloss=goes", True),
        ("# sent_id = harbour-3\n# speaker = keeper", "#speaker=keeper\n# sent_id = harbour-3", True),
        ("\n# sent_id = harbour-2", "\n \n\n# sent_id = harbour-2", True),
        ("\tferry\tferry\t", "\tferry \tferry\t", True),
        ("7\t10 000", "7\t10000", False),
        ("\tferry\tferry\t", "\tFerry\tferry\t", False),
    ],
)
def test_rewrites(old, new, is_same):
    assert_same_or_changed(BANK, edited(BANK, old, new), is_same)


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ("3\tnets", "3\tnuts", "word 3 (nets) > form", "corrupted", "critical"),
        ("\tnet\t", "\tnut\t", "word 3 (nets) > lemma", "corrupted", "critical"),
        ("net\tNOUN", "net\tVERB", "word 3 (nets) > UPOS", "corrupted", "critical"),
        ("net\tNOUN\tNNS", "net\tNOUN\t_", "word 3 (nets) > XPOS", "deleted", "critical"),
        ("Plur\t2\tobj", "Sing\t2\tobj", "word 3 (nets) > Number", "corrupted", "critical"),
        ("\t2\tobj", "\t1\tobj", "word 3 (nets) > head", "corrupted", "critical"),
        ("\t2\tobj", "\t0\tobj", "word 3 (nets) > head", "corrupted", "critical"),
        ("\t2\tobj", "\t2\tiobj", "word 3 (nets) > relation", "corrupted", "critical"),
        ("5.1:obj", "2:obj", "word 6 (sails) > enhanced dependency", "corrupted", "critical"),
        ("5.1\tmended", "5.1\tmade", "empty node 5.1 (mended) > form", "corrupted", "critical"),
        ("5.1:obj\tSpaceAfter=No", "5.1:obj\t_", "word 6 (sails) > SpaceAfter", "deleted", "major"),
        ("Orla mended", "Orla made", "text", "corrupted", "major"),
        ("is elided", "is missing", "comment", "corrupted", "minor"),
    ],
)
def test_changes(old, new, path, kind, severity):
    assert summary(fidelity.score(BANK, edited(BANK, old, new))) == [(f"sentence harbour-2 > {path}", kind, severity)]


def test_a_multiword_token_covers_its_words():
    change = only_change(BANK, edited(BANK, "3-4\tau", "3-5\tau"))
    assert (change.path, change.after) == ("sentence harbour-4 > multiword token 3-4 (au) > last word", "5 (marché)")


@pytest.mark.parametrize(
    ("old", "new", "code", "changes"),
    [
        ("\t2\tobj", "\t12\tobj", "head-out-of-range", 1),
        ("5.1:obj", "5.2:obj", "head-out-of-range", 1),
        ("7\twall", "8\twall", "wrong-number", 0),
        ("3\tnets", "03\tnets", "wrong-number", 0),
        ("2\tmended", "02\tmended", "wrong-number", 0),
        ("\t2:obj\t_", "\t2:obj\t", "bad-columns", 0),
        ("3\tnets", "\t3\tnets", "bad-columns", 0),
        ("3\tnets", "# checked\n3\tnets", "misplaced-comment", 1),
        ("3-4\tau", "3-14\tau", "wrong-number", 1),
        ("\torphan\t", "  orphan  ", "bad-columns", 0),
        ("\tpunct\t_\t_", "\tpunct", "bad-columns", 0),
        ("\t2:conj:and\t_", "\t2:conj:and\t_\tB-EVENT", "bad-columns", 1),
        ("\n\n# sent_id = harbour-2", "\n# sent_id = harbour-2", "missing-blank-line", 0),
        ("3\tnets", "and so on\n3\tnets", "syntax", 1),
    ],
)
def test_problems(old, new, code, changes):
    report = fidelity.score(BANK, edited(BANK, old, new))
    assert (codes(report), len(report.changes)) == ([code], changes)


def test_bare_sentences_that_run_together_are_one_problem():
    bare = "".join(line for line in BANK.splitlines(keepends=True) if line[0] != "#")
    report = fidelity.score(bare, bare.replace("\n\n", "\n", 1))
    assert (codes(report), summary(report)) == (["missing-blank-line"], [])


def test_sentences_may_be_split_over_files_but_have_an_order():
    first, second, *rest = SENTENCES
    assert_intact(BANK, {"part-1.conllu": first + second, "part-2.conllu": "".join(rest)})
    assert only_change(BANK, "".join([second, first, *rest])).kind == "moved"


def test_a_lost_sentence_is_not_taken_for_a_new_one_elsewhere():
    assert summary(fidelity.score("".join(SENTENCES[:3]), "".join(SENTENCES[1:]))) == [
        ("sentence harbour-1", "deleted", "critical"),
        ("sentence harbour-4", "added", "critical"),
    ]


def test_detection():
    assert fidelity.parse(BANK).domain == "treebank"
    assert fidelity.parse({"table.txt": "1\ta\tb\tc\td\te\t6\tf\tg\th\n"}).domain != "treebank"


def test_conllu_reads_the_same_words():
    def values(word):
        found = {node.kind.name: node.shown for node in word.children}
        features = {node.name: node.shown for node in word.children if node.kind.name == "feature"}
        head = int(found["head"].replace("root", "0").split()[0])
        return found["form"], found["lemma"], found["UPOS"], features or None, head, found["relation"]

    words = [word for sentence in conllu.parse(BANK) for word in sentence if isinstance(word["id"], int)]
    fields = "form", "lemma", "upos", "feats", "head", "deprel"
    assert list(map(values, nodes(fidelity.parse(BANK), "word"))) == [tuple(map(word.get, fields)) for word in words]


def test_conllu_writes_back_all_but_a_plain_comment():
    written = "".join(sentence.serialize() for sentence in conllu.parse(BANK))
    assert summary(fidelity.score(BANK, written)) == [("sentence harbour-2 > comment", "deleted", "minor")]
