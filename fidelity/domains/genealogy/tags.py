"""What each tag is called, how much it matters, and how its value is read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from fidelity.syntax.patterns import compiled
from fidelity.tree import Kind

PERSON = Kind("person", ordered=True, record=True, family="record")
FAMILY = Kind("family", "essential", ordered=True, record=True, family="record")
RECORD = Kind("record", ordered=True, record=True)
FACT = Kind("field", "essential", ordered=True)
FIELD = Kind("field", ordered=True)
REMARK = Kind("field", "remark", ordered=True)
VITAL = Kind("value", "essential")
VALUE = Kind("value")
ASIDE = Kind("value", "remark")

_CHARACTER_SETS = {"UTF-8", "UNICODE", "UTF-16", "ASCII", "ANSEL", "ANSI", "IBM WINDOWS", "IBMPC", "MACINTOSH"}
_DAY = compiled(r"0(?<!\w0)(?=[1-9] [A-Z]{3}\b)")
_CALENDAR = compiled(r"@#D([A-Z]++)(?: (R))?@ ?")


def _date(text: str) -> str:
    """One spelling for all versions. A phrase in brackets keeps its own."""
    date, bracket, phrase = text.partition("(")
    date = date.upper()
    if "@" in date:
        date = _CALENDAR.sub(lambda escape: "_".join(filter(None, escape.groups())) + " ", date)
    if "0" in date:
        date = _DAY.sub("", date)
    return date.replace("GREGORIAN ", "").replace("B.C.", "BCE") + bracket + phrase


def _name(text: str) -> str:
    return text.replace(" /", "/").replace("/ ", "/")


def _place(text: str) -> str:
    return text.replace(" ,", ",").replace(", ", ",")


def _character_set(text: str) -> str:
    """A file that is saved in another encoding says so here, which is no change."""
    return "text" if text.upper() in _CHARACTER_SETS else text


@dataclass(slots=True)
class Tag:
    title: str
    #: Lines are sorted by this, since only those of one tag have an order.
    rank: str
    kind: Kind = FIELD
    value_kind: Kind = VALUE
    #: For a value that is right or wrong as a whole. Any other is text.
    meaning: Callable[[str], str] | None = None


def _tags(
    titles: str, kind: Kind = FIELD, value_kind: Kind = VALUE, meaning: Callable[[str], str] | None = None
) -> list[tuple[str, Tag]]:
    pairs = (each.split(maxsplit=1) for each in titles.split(","))
    return [(tag, Tag(title, "", kind, value_kind, meaning)) for tag, title in pairs]


_KNOWN = [
    *_tags(
        "NAME name, NPFX name prefix, GIVN given name, NICK nickname, SPFX surname prefix, SURN surname,"
        "NSFX name suffix",
        FACT,
        VITAL,
        _name,
    ),
    *_tags("SEX sex", FACT, VITAL, str.upper),
    *_tags("DATE date", FACT, VITAL, _date),
    *_tags("PLAC place", FACT, VITAL, _place),
    *_tags("TIME time, LATI latitude, LONG longitude, PEDI pedigree", FACT, VITAL, str.upper),
    *_tags("HUSB husband, WIFE wife", FACT, VITAL),
    *_tags(
        "BIRT birth, CHR christening, BAPM baptism, ADOP adoption, BARM bar mitzvah, BASM bat mitzvah, BLES blessing,"
        "CHRA adult christening, CONF confirmation, FCOM first communion, ORDN ordination, GRAD graduation,"
        "EMIG emigration, IMMI immigration, NATU naturalisation, CENS census, RETI retirement,"
        "WILL will, DEAT death, BURI burial, CREM cremation, PROB probate, ENGA engagement, MARB banns,"
        "MARC marriage contract, MARL marriage licence, MARS marriage settlement, MARR marriage,"
        "DIVF divorce filing, DIV divorce, ANUL annulment, NO no event",
        FACT,
        VITAL,
    ),
    *_tags("RESI residence, EVEN event", FACT),
    *_tags("CHIL child, FAMC child in, FAMS spouse in, ASSO associate, ALIA alias", FACT, VITAL),
    *_tags("CHAR character set", meaning=_character_set),
    *_tags("RESN restriction, MEDI medium, QUAY quality", meaning=str.upper),
    *_tags(
        "TITL title, OCCU occupation, EDUC education, RELI religion, NATI nationality, DSCR description,"
        "PROP property, NCHI number of children, FACT fact, TYPE type, AGE age, CAUS cause, AGNC agency, MAP map,"
        "PHRASE phrase, ROLE role, RELA relation, TRAN translation, LANG language, ADDR address, CITY city,"
        "STAE state, POST postcode, CTRY country, PHON phone, EMAIL email, WWW website, AUTH author,"
        "ABBR short title, PUBL publication, REPO repository, CALN call number, PAGE page, DATA data, TEXT text,"
        "SOUR source, NOTE note, SNOTE shared note, OBJE media, FILE file, FORM format, SUBM submitter,"
        "REFN reference number, EXID external id, HEAD header, GEDC GEDCOM, VERS version,"
        "CORP company, DEST destination, COPR copyright, CREA created, CHAN changed"
    ),
]
TAGS = {name: replace(tag, rank=f"!{index:03}") for index, (name, tag) in enumerate(_KNOWN)}

#: All under these is about the file, or about how a program words its reports, and not about the family.
BOOKKEEPING = frozenset({"HEAD", "CHAN", "CREA", "_EVENT_DEFN", "_EVDEF"})
RECORDS = {"INDI": PERSON, "FAM": FAMILY}
#: These tags stand only at level 1. In a person or a family, the next ones stand only below that.
FACTS = "BIRT|CHR|BAPM|DEAT|BURI|CREM|ENGA|MARR|DIV|RESI|OCCU|SEX|FAMS|CHIL|CHAN|GEDC|CHAR"
DETAILS = "DATE|TIME|PLAC|GIVN|SURN|PEDI"


def tag_of(name: str) -> Tag:
    return TAGS.get(name) or Tag(name, name)
