"""Every built-in domain keeps the laws, and the kit catches one that does not."""

import re
import subprocess
import sys

import pytest
from support import FIXTURES

import fidelity
from fidelity import Domain, Format, Group, Kind, Value
from fidelity.builtin import BUILT_IN
from fidelity.testing import ConformanceError, check_domain

# What each domain's page lists as ignored, as far as its fixtures have it.
XML_DECLARATION = r"<\?xml .*?\?>"
LIST_NUMBERS = r"(?<=\n)[2-9](?=[.)] )"  # those after a list's first
PREFIXES = r'xmlns:\w+="[^"]*"'  # noticed, but at their uses
IGNORED = {
    "accounting": r"^D [\d.,]+",  # the digits of a sample amount
    # An mbox's separator, the version of MIME, and a character set that the text does not need.
    "emails": r"^From \S+ \w{3} \w{3} .*|^MIME-Version:.*|(?<=charset=)[\w-]+",
    "geotrack": XML_DECLARATION,
    "hamradio": rf"{XML_DECLARATION}|(?<=<NOTES:)\d+",  # a length that may or may not count line ends
    "html": rf"{XML_DECLARATION}|</(?:body|html)>",
    "landmarks": XML_DECLARATION,
    "libcatalog": rf'{XML_DECLARATION}|(?<=leader>)\d{{5}}|(?<="leader": ")\d{{5}}',  # a record's length
    "markdown": LIST_NUMBERS,
    # The program's stamp, the obsolete 999, and V3000's counts line and numbers of bonds, lone atoms and Sgroups.
    "molecule": r"^  \w{8}\d{10}[23]D$|^.*V3000$|999 V2000|^M  V30 \d+(?= \d \d+ \d| Na )|^M  V30 1 SRU 0",
    "musicsheet": "|".join(
        [
            XML_DECLARATION,
            r"^X:.*|^%abc.*|^%%pagewidth.*",  # ABC's tune numbers, version and layout
            r"(?<=^\\version )\S+",  # LilyPond's
            r"(?<==)\d+\b|<measure number=\"\d+\"",  # bar numbers
            r"<defaults>.*</defaults>|\b(?:version|page|placement|default-[xy]|xml:id|xmlns)=\"[^\"]*\"",
            r"<fermata type=\"upright\"",
            # These are noticed, but at the notes that they affect.
            r"^[UV]:\S+$|\*\*kern|<slur startid.*|<part id=.*|<staff n=.*?>",
        ]
    ),
    "notebook": r'"(?:id|execution_count|prompt_number|nbformat_minor)":.*',
    "playlist": XML_DECLARATION,
    "protein": r"^(ATOM  |HETATM|ANISOU|TER   ).{5}|^MASTER.*",  # serial numbers and counts
    "robotics": f"{XML_DECLARATION}|{PREFIXES}",
    "slides": LIST_NUMBERS,
    "starcatalog": XML_DECLARATION,
    "vector": f"{XML_DECLARATION}|{PREFIXES}",
    "word": r"(?<=\n)1(?=\. Order)",  # the number of a Markdown list's second item
    "xml": XML_DECLARATION,
}


@pytest.mark.parametrize("domain", [name for name, *_ in BUILT_IN])
def test_built_in(domain):
    fixtures = [path for path in (FIXTURES / domain).iterdir() if path.is_file() and path.suffix != ".tree"]
    check_domain(domain, fixtures, ignored=IGNORED.get(domain))


STOCK, ITEM, FIELD = Kind("stock"), Kind("item"), Kind("field")
NAMES = ("name", "count", "shelf")


def stock(name, fields=lambda line: zip(NAMES, line[0].split(), strict=False), place=lambda line: line.span()):
    def read(source):
        lines = re.finditer(r".+", source.text)
        items = [Group(ITEM, [Value(FIELD, v, name=n) for n, v in fields(line)], *place(line)) for line in lines]
        return Group(STOCK, items)

    return Domain(name, [Format(name, read, (".stock",))])


SOUND = stock("sound")
DROPS_A_FIELD = stock("drops", fields=lambda line: zip(NAMES[:2], line[0].split(), strict=False))
CUTS_VALUES = stock("cuts", fields=lambda line: zip(NAMES, (each[:3] for each in line[0].split()), strict=False))
MISPLACES = stock("misplaces", place=lambda line: (0, 1))
CRASHES = stock("crashes", fields=lambda line: zip(NAMES, line[0].split(), strict=True))
USES_A_SET = stock("unsteady", fields=lambda line: zip(NAMES, set(line[0].split()), strict=False))


@pytest.fixture
def fixture(tmp_path):
    path = tmp_path / "shed.stock"
    path.write_text(
        "".join(
            f"{tool} {count} {tool[::-1]}\n" for count, tool in enumerate(["rake", "hoe", "saw", "axe", "fork"], 11)
        )
    )
    return path


def test_a_sound_domain_passes(fixture):
    check_domain(SOUND, [fixture])
    assert "sound" in [domain.name for domain in fidelity.list_domains()]


@pytest.mark.parametrize(
    ("domain", "failure"),
    [
        (DROPS_A_FIELD, "noticed: shed.stock: 'ekar' changed to 'ekqr' on line 1 is not noticed"),
        (CUTS_VALUES, "noticed: shed.stock: 'rake' changed to 'rakq' on line 1 is not noticed"),
        (MISPLACES, "located: shed.stock: 'hoe' changed to 'hqe' on line 2"),
        (CRASHES, "parsed: shed.stock: cut after 1 of"),
        (USES_A_SET, "deterministic: the reports differ"),
    ],
)
def test_a_fault_is_caught(domain, failure, fixture):
    with pytest.raises(ConformanceError, match=re.escape(failure)):
        check_domain(domain, [fixture])


def test_a_field_may_be_declared_ignored(fixture):
    check_domain(DROPS_A_FIELD, [fixture], ignored=r"\w+$")


def test_fixtures_with_one_stem_must_be_equivalent(fixture):
    twin = fixture.with_suffix(".old")
    twin.write_text(fixture.read_text().replace("12", "13"))
    with pytest.raises(ConformanceError, match=r"equivalent: shed\.old against shed\.stock"):
        check_domain(SOUND, [fixture, twin])


def test_no_fixtures_is_a_failure():
    with pytest.raises(ConformanceError, match="none were given"):
        check_domain(SOUND, [])


def test_a_domain_in_a_script_can_check_itself(fixture):
    script = fixture.with_name("check.py")
    script.write_text(
        "import sys, fidelity as f, fidelity.testing\n"
        "read = lambda s: f.Group(f.Kind('all'), [f.Text(f.Kind('words'), s.text, 0, len(s.text))])\n"
        "domain = f.Domain('words', [f.Format('words', read)])\n"
        f"fidelity.testing.check_domain(domain, [{str(fixture)!r}])\n"
        "print('conforms')\n"
    )
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "conforms\n"
