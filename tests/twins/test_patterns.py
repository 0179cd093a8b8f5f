"""The compiled core matches what `re` does: on random patterns, and on those of the readers."""

import random
import re
import sys
from importlib import import_module

import pytest
from fuzz import DOCUMENTS, mutated
from support import ROOT

from fidelity.syntax.patterns import Translated, compiled
from fidelity.syntax.patterns.programs import translated

USERS = [path for path in sorted(ROOT.glob("fidelity/*/**/*.py")) if "= compiled(" in path.read_text("utf-8")]
ATOMS = (
    *"aab.é→",
    *(r"\n", " ", "K", "s", "i", "[ab]", "[^a]", r"[^a\n→]", "[A-k]", "[Z-a]", "[à-→]", "[𝒜-𝒵]"),
    *(r"\w", r"\W", r"\s", r"\S", r"\d", r"\D", r"[^\W\d]", r"[\s,]"),
)
ANCHORS = ("^", "$", r"\A", r"\Z", r"\b", "(?<=a)", r"(?<!\w)", "(?<=a.)", "(?<!ab|b )", "(?!)", "")
GROUPS = ("(", "(", "(?:", "(?:", "(?:", "(?>", "(?=", "(?!", "(?i:", "(?s:", "(?m:")
COUNTS = ("*", "+", "?", "{2}", "{1,3}", "{0,2}", "{2,}", "{0}")
LETTERS = "aaaabbb  \n\n1_,AkKsSiI\0\x1c\x85\xa0é²ÿĀİıſ\u212a٣→\u2003\ud800𝒜"


def random_pattern(rng, depth=0):
    def item():
        if rng.random() < 0.12:
            return rng.choice(ANCHORS)
        is_group = depth < 3 and rng.random() < 0.35
        atom = f"{rng.choice(GROUPS)}{random_pattern(rng, depth + 1)})" if is_group else rng.choice(ATOMS)
        return atom + (rng.choice(COUNTS) + rng.choice(("", "?", "+")) if rng.random() < 0.4 else "")

    return "|".join("".join(item() for _ in range(rng.randint(1, 3))) for _ in range(rng.choice((1, 1, 2, 3))))


def described(match):
    if match is None:
        return None
    groups = range(len(match.groups()) + 1)
    places = [(match.span(group), match.start(group), match.end(group), match[group]) for group in groups]
    return places, match.groups(""), match.group(*groups), match.lastindex, match.lastgroup, match.regs, match.string


def outcome(pattern, *arguments):
    head = arguments[0][:50]
    limited = pattern.split(head, maxsplit=1), pattern.sub("", head, count=1)
    rewritten = [pattern.sub(new, head) for new in ("→", r"\g<0>,", lambda match: f"{match.span()}", lambda _: None)]
    firsts = [described(method(*arguments)) for method in (pattern.match, pattern.fullmatch, pattern.search)]
    return (
        firsts,
        list(map(described, pattern.finditer(*arguments))),
        pattern.findall(*arguments),
        pattern.split(head),
        limited,
        rewritten,
    )


def check_random_patterns(examples, seed=0):
    rng, translations = random.Random(seed), 0
    for _ in range(examples):
        pattern = rng.choice(("{}", "{}", r"(?P<name>\w?)(?:{})(?P=name)")).format(random_pattern(rng))
        flags = rng.choice((0, 0, 0, re.ASCII, re.IGNORECASE, re.MULTILINE, re.DOTALL, re.ASCII | re.IGNORECASE))
        if translated(pattern, flags):
            translations += 1
            ours, theirs = compiled(pattern, flags), re.compile(pattern, flags)
            for _ in range(8):
                text = "".join(rng.choices(LETTERS[: rng.choice((9, 24, 35, None))], k=rng.randrange(10)))
                arguments = text, *rng.choice(((), (), (1,), (2, 6), (-1, 99), (3, 2)))
                assert outcome(ours, *arguments) == outcome(theirs, *arguments), (pattern, flags, arguments)
    return translations


def check_readers(examples, seed=0):
    rng = random.Random(seed)
    for path in USERS:
        module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"))
        documents = [each for each in DOCUMENTS if each.parent.name in path.parts] or DOCUMENTS
        for ours in [each for each in vars(module).values() if isinstance(each, Translated)]:
            for _ in range(examples):
                text = mutated(rng.choice(documents).read_bytes(), rng).decode(errors="replace")
                start = text.rfind("\n", 0, rng.randrange(len(text) + 1)) + 1
                arguments = text, start, start + rng.randrange(200)
                assert outcome(ours, *arguments) == outcome(ours._regex, *arguments), ours.pattern


# Until 3.11.5, `re` itself went wrong in a possessive repeat of a group.
@pytest.mark.skipif(sys.version_info < (3, 11, 5), reason="re is no oracle here")
def test_random_patterns_match_as_in_re():
    assert check_random_patterns(400) > 200


def test_the_patterns_of_the_readers_match_as_in_re():
    check_readers(1)


@pytest.mark.parametrize(
    "pattern", ["(a)*", "(?:a?)*", "(a)?(?(1)b)", r"a\B", "(?i)é", "(a)" * 40, "(?>" * 41 + ")" * 41]
)
def test_what_cannot_be_translated_is_left_to_re(pattern):
    assert isinstance(compiled(pattern).search("é" + "a" * 50), re.Match)


def test_the_choices_may_outgrow_their_first_room():
    match = compiled("(?:ab|a)*ac").match("ab" * 5000 + "ac")
    assert not isinstance(match, re.Match)
    assert match.end() == 10_002


@pytest.mark.parametrize("group", [2, -1, 2**70, "other", None])
def test_a_group_that_is_not_there_is_refused(group):
    match = compiled("(?P<name>a)").match("a")
    for ask in (match.group, match.start, match.span, lambda last: match.group("name", last)):
        with pytest.raises(IndexError, match="no such group"):
            ask(group)


def test_an_error_in_a_replacement_is_passed_on():
    with pytest.raises(ZeroDivisionError):
        compiled("a").sub(lambda _: 1 / 0, "bab")
