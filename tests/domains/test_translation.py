"""PO files: what is the same, what is a change, and the checks of `msgfmt -c`."""

import gettext

import polib
import pytest
from support import FIXTURES, assert_intact, codes, edited, nodes, only_change, summary

import fidelity

FERRY = (FIXTURES / "translation" / "ferry.po").read_text(encoding="utf-8")
NEXT = "Next ferry to %(harbour)s leaves at %(time)s"
POLISH = "(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2)"


def score(candidate, seed=FERRY):
    return fidelity.score(seed, candidate, "translation")


def problems(text):
    return codes(fidelity.parse(text, "translation"))


def plural(flags, forms, count=2, formula="n != 1", original="%d boats"):
    header = f'msgid ""\nmsgstr "Plural-Forms: nplurals={count}; plural={formula};\\n"\n\n'
    strings = "".join(f'msgstr[{number}] "{form}"\n' for number, form in enumerate(forms))
    return f'{header}#, {flags}\nmsgid "a boat"\nmsgid_plural "{original}"\n{strings}'


@pytest.mark.parametrize("name", ["ferry.po", "ferry.pot", "kiln.pot"])
def test_it_reads_what_polib_reads(name):
    path = FIXTURES / "translation" / name
    text = path.read_text(encoding="utf-8").replace("\\011", "\\t").replace("\\042", '\\"')
    expected = []
    for entry in polib.pofile(text):
        strings = {"msgctxt": entry.msgctxt, "msgid": entry.msgid, "msgid_plural": entry.msgid_plural or None}
        strings |= {f"msgstr[{n}]": form for n, form in entry.msgstr_plural.items()} or {"msgstr": entry.msgstr}
        expected.append({keyword: string for keyword, string in strings.items() if string is not None})
    messages = [node for node in nodes(fidelity.parse(path)) if node.kind.name.endswith("message")]
    found = [{each.name: each.meaning for each in node.children if str(each.name)[:3] == "msg"} for node in messages]
    assert found == expected


@pytest.mark.parametrize("width", [0, 30, 78])
def test_what_polib_writes_back_is_intact(width):
    catalogue = polib.pofile(FERRY, wrapwidth=width)
    catalogue.sort()
    assert_intact(FERRY, str(catalogue), "translation")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"Wsiadaj"', '""\n"Wsia"\n\n  "d" "aj"'),
        ('"Wsiadaj"', '"\\127\\x73iadaj"'),
        ('"Odwołany', '"Odwo\\305\\202any'),
        ("board.py:18 templates/board.html:4", "templates/board.html:4\n#: board.py:18 board.py:18"),
        ("#, c-format, no-wrap", "#, no-wrap\n#,c-format"),
        ("# Ask the harbour office", "#Ask the\n#   harbour office"),
        ("msgstr[1]", "msgstr [ 1 ]"),
        ('"Wsiadaj"\n\n', '"Wsiadaj"\n'),
        ('msgctxt "verb"\n', 'msgctxt "verb"\n\n'),
        ('msgid "Bicycles', '#, fuzzy\nmsgid "Bicycles'),
        ("Language: pl", "Language:pl"),
        ("text/plain; charset=UTF-8", "Text/Plain;charset=utf-8"),
    ],
)
def test_same(old, new):
    assert_intact(FERRY, edited(FERRY, old, new), "translation")


def test_the_header_may_stand_anywhere_and_be_repeated_in_each_part():
    header, *entries = FERRY.split("\n\n")
    assert_intact(FERRY, "\n\n".join([*reversed(entries), header]), "translation")
    parts = {"a.po": "\n\n".join([header, *entries[:3]]), "b.po": "\n\n".join([header, *entries[3:]])}
    assert_intact({"pl.po": FERRY}, parts, "translation")


@pytest.mark.parametrize(
    ("old", "new", "path", "kind", "severity"),
    [
        ('"Wsiadaj"', '"Wsiadaj "', "[verb] Board > msgstr", "corrupted", "critical"),
        ('"Wsiadaj"', '""', "[verb] Board > msgstr", "corrupted", "critical"),
        ('"verb"', '"button"', "[verb] Board > msgctxt", "corrupted", "critical"),
        ('msgctxt "verb"\n', "", "[verb] Board > msgctxt", "deleted", "critical"),
        ('msgid "Bic', 'msgctxt ""\nmsgid "Bic', "Bicycles travel free > msgctxt", "added", "critical"),
        ("travel free", "travel  free", "Bicycles travel free > msgid", "corrupted", "critical"),
        ("%d miejsca", "%d miejsce", "One seat left > msgstr[1]", "corrupted", "critical"),
        ("#, fuzzy, ", "#, ", "Delayed because of {cause} > fuzzy", "deleted", "critical"),
        ("#, python-format\n", "", f"{NEXT} > flag python-format", "deleted", "major"),
        ("board.py:18", "board.py:19", f"{NEXT} > reference 1", "corrupted", "minor"),
        ("list of departures", "list of arrivals", f"{NEXT} > extracted comment", "corrupted", "minor"),
        ('"Cancelled', '"Stopped', "Delayed because of {cause} > previous msgid", "corrupted", "minor"),
        ("Palarnia", "Bar", "#~ Smoking room > msgstr", "corrupted", "minor"),
        ("Language: pl", "Language: cs", "header > Language", "corrupted", "critical"),
        ("n%10<=4", "n%10<=5", "header > Plural-Forms", "corrupted", "critical"),
        ("charset=", "CHARSET=", "header > Content-Type", "corrupted", "critical"),
        ("ferry 3.1", "ferry 3.2", "header > Project-Id-Version", "corrupted", "major"),
        ("09:30", "10:30", "header > POT-Creation-Date", "corrupted", "minor"),
        ('msgctxt "noun"\nmsgid "Board"\nmsgstr "Tablica"\n', "", "[noun] Board", "deleted", "critical"),
    ],
)
def test_one_edit_is_one_change(old, new, path, kind, severity):
    report = score(edited(FERRY, old, new))
    assert summary(report) == [(path, kind, severity)]
    assert not report.problems


def test_a_lost_placeholder_is_one_change_and_one_problem_at_its_line():
    report = score(edited(FERRY, "prom do %(harbour)s odpływa", "prom odpływa"))
    assert summary(report) == [(f"{NEXT} > msgstr", "corrupted", "critical")]
    (problem,) = report.problems
    assert (problem.code, problem.message) == ("placeholder-mismatch", "msgstr lacks %(harbour)s")
    assert report.changes[0].seed.line == problem.span.line == 18


def test_a_change_in_a_wrapped_string_is_at_its_own_line():
    assert only_change(FERRY, edited(FERRY, "samochodowy", "rowerowy")).seed.line == 50


def test_translations_that_swap_their_messages_or_their_forms_are_changes():
    for first, second in (("Wsiadaj", "Tablica"), ("Zostały %d miejsca", "Zostało %d miejsc")):
        swapped = edited(edited(edited(FERRY, f'{first}"', "@"), f'{second}"', f'{first}"'), "@", f'{second}"')
        assert {change.severity for change in score(swapped).changes} == {"critical"}


def test_a_message_made_obsolete_is_lost():
    entry = 'msgctxt "verb"\nmsgid "Board"\nmsgstr "Wsiadaj"'
    report = score(edited(FERRY, entry, "#~ " + entry.replace("\n", "\n#~ ")))
    assert summary(report) == [("[verb] Board", "deleted", "critical"), ("#~ [verb] Board", "added", "minor")]


@pytest.mark.parametrize(("charset", "word"), [("ISO-8859-2", "łódź"), ("KOI8-R", "паром"), ("SHIFT_JIS", "時刻表")])
def test_another_encoding_is_the_same_if_the_header_says_so(charset, word):
    text = f'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n\nmsgid "boat"\nmsgstr "{word}"\n'
    declared = edited(text, "UTF-8", charset)
    assert_intact(text.encode(), declared.encode(charset), "translation")
    assert summary(score(declared.encode(), text)) == [("header > Content-Type", "corrupted", "critical")]
    assert not score(text.encode(charset), declared.encode(charset)).intact


def test_a_message_belongs_to_its_domain():
    first, second = 'msgid "Port"\nmsgstr "Hafen"\n', 'msgid "Port"\nmsgstr "Anschluss"\n'
    seed = f'domain "sea"\n{first}domain "net"\n{second}'
    assert problems(seed) == []
    assert_intact(seed, f'domain "net"\n{second}domain "sea"\n{first}', "translation")
    assert not score(f'domain "net"\n{first}domain "sea"\n{second}', seed).intact


@pytest.mark.parametrize(
    ("flags", "original", "translation", "is_sound"),
    [
        ("c-format", "%s of %d", "%2$d z %1$s", True),
        ("c-format", "%s of %d", "%d z %s", False),
        ("c-format", "%5.1f%% %i", "%g %d", True),
        ("c-format", "%lu", "%u", False),
        ("c-format", "%*d", "%d", False),
        ("c-format", "%<PRIu64>", "%<PRIu32>", False),
        ("c-format", "%s %s", "%2$s", False),
        ("c-format", "%d%%", "%d%", False),
        ("c-format", "100%", "%s", True),
        ("c-format, fuzzy", "%s", "nic", True),
        ("c-format", "%s", "", True),
        ("no-c-format", "%s", "nic", True),
        ("python-format", "%(a)s %(b)d", "%(b)d %(a)r %(a)s", True),
        ("python-format", "%(a)s", "%(b)s", False),
        ("python-format", "%(a)s", "%(a)d", False),
        ("python-format", "%(a)s", "%s", False),
        ("python-format", "%s %s", "%s", False),
        ("no-wrap", "%(a)s", "nic", False),
        ("no-python-format", "%(a)s", "nic", True),
        ("python-brace-format", "{a} {b.c}", "{b.c} {{x}} {a}", True),
        ("python-brace-format", "{a}", "{b}", False),
        ("python-brace-format", "{a}", "{a", False),
        ("python-brace-format", "{} {}", "{1} {0}", True),
    ],
)
def test_placeholders(flags, original, translation, is_sound):
    found = problems(f'#, {flags}\nmsgid "{original}"\nmsgstr "{translation}"\n')
    assert found == ([] if is_sound else ["placeholder-mismatch"])


@pytest.mark.parametrize(
    ("count", "formula"),
    [
        (2, "n != 1"),
        (2, "n>1"),
        (3, POLISH),
        (3, "n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2"),
        (2, "!(n-1==0||n/2==1)"),
    ],
)
def test_only_a_form_for_few_numbers_may_omit_the_number(count, formula):
    chosen = list(map(gettext.c2py(formula), range(1001)))
    for form in range(count):
        forms = ["one" if each == form else "%d" for each in range(count)]
        found = problems(plural("c-format", forms, count, formula))
        assert found == (["placeholder-mismatch"] if chosen.count(form) >= 5 else [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (plural("c-format", ["%d", "%d", "%d"]), ["wrong-count"]),
        (plural("c-format", ["%d"]), ["wrong-count"]),
        (plural("fuzzy", ["%d"]), []),
        (plural("c-format", ["", "", ""]), []),
        (plural("c-format", ["%d", "%d"], formula="n%3"), ["bad-plural-forms"]),
        (plural("c-format", ["%d", "%d"], formula="(n > 1"), ["bad-plural-forms"]),
        (plural("c-format", ["%d", "%d"], count="INTEGER"), ["bad-plural-forms"]),
        (plural("c-format, range: 1..2", ["%d", "two"]), []),
        (plural("python-format", ["one", "%d"]), ["placeholder-mismatch"]),
        (plural("python-format", ["one", "%(n)d"], original="%(n)d boats"), []),
        ('msgid "a\\n"\nmsgstr "b"\n', ["newline-mismatch"]),
        ('msgid "a"\nmsgstr "b"\n\nmsgid "a"\nmsgstr "c"\n', ["repeated-message"]),
        ('msgid "a"\n#~ msgstr "b"\n', ["syntax"]),
        ('msgid "a"\nmsgstr[0] "b"\n', ["syntax"]),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[1] "c"\nmsgstr[0] "d"\n', ["syntax"]),
    ],
)
def test_problems(text, expected):
    assert problems(text) == expected


def test_a_wrong_count_in_the_header_is_one_problem():
    seed = FERRY + '\nmsgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[1] "d"\nmsgstr[2] "e"\n'
    report = score(edited(seed, "nplurals=3", "nplurals=4"), seed)
    assert [(problem.code, problem.span.line) for problem in report.problems] == [("wrong-count", 11)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"Wsiadaj"', '"Wsiadaj'),
        ('"Wsiadaj"', '"Wsia"daj"'),
        ('"Wsiadaj"', '"Wsia\\daj"'),
        ('msgstr "Wsiadaj"\n', ""),
        ('msgstr "Wsiadaj"', 'msgtxt "Wsiadaj"'),
        ('msgid "One seat left"\n', ""),
        ("# Ask the", "Ask the"),
        ('"Użycie', "Użycie"),
        ('msgctxt "verb"', '#~ msgctxt "verb"'),
        ("#~ msgid", "msgid"),
        ("#| msgid", "#~| msgid"),
        ("#| msgid", "#| msgctxt"),
        ('{cause}"\nmsgid', '{cause}"\n#\nmsgid'),
        ('"Language: pl\\n"', '"Language: pl\\n'),
        ('msgctxt "noun"', '... the rest is unchanged ...\n\nmsgctxt "noun"'),
    ],
)
def test_a_syntax_error_stays_where_it_is(old, new):
    report = score(edited(FERRY, old, new))
    assert codes(report) == ["syntax"]
    assert len(report.changes) <= 2, summary(report)
    assert report.retention > 0.9


def test_quotes_that_lost_their_backslashes_stay_in_their_string():
    report = score(edited(FERRY, '\\"pokład samochodowy\\"', '"pokład"'))
    assert codes(report) == ["syntax"]
    assert [" > msgstr" in change.path for change in report.changes] == [True]


@pytest.mark.parametrize("escape", ["\\xe9", "\\351"])
def test_a_byte_of_latin_1_is_not_its_letter(escape):
    seed = 'msgid "coffee"\nmsgstr "café"\n'
    assert summary(score(edited(seed, "é", escape), seed)) == [("coffee > msgstr", "corrupted", "critical")]


def test_it_is_detected():
    assert fidelity.parse(FERRY).domain == "translation"
    assert fidelity.parse({"a.pot": "# none yet\n"}).domain == "translation"
    assert fidelity.parse('# Notes\n\nFor example:\n\n```po\nmsgid "a"\nmsgstr "b"\n```\n').domain == "markdown"


BARE = 'msgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] "%d bestand"\nmsgstr[1] "%d bestanden"\n'


@pytest.mark.parametrize(
    ("seed", "old", "new", "code"),
    [
        (BARE, 'msgstr[1] "%d bestanden"\n', "", "wrong-count"),
        (BARE, "%d bestanden", "bestanden", "placeholder-mismatch"),
        ('msgid "Hi {name}"\nmsgstr "Dag {name}"\n', "Dag {name}", "Dag", "placeholder-mismatch"),
    ],
)
def test_messages_with_no_header_and_no_flag_are_checked(seed, old, new, code):
    assert not fidelity.parse(seed, "po").problems
    assert codes(fidelity.score(seed, edited(seed, old, new), "po")) == [code]
