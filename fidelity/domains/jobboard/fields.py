"""A posting's fields, and what their keys mean."""

from __future__ import annotations

from fidelity.syntax.dates import read_date
from fidelity.syntax.patterns import compiled
from fidelity.syntax.prose import prose_of
from fidelity.tree import Group, Kind, Node, Value

# One name serves both, so that a key which is no longer known leaves its value the same.
ESSENTIAL = Kind("field", "essential", loose=True)
FIELD = Kind("field", loose=True)
SKILL = Kind("skill")

ID, TITLE, EMPLOYER, PAY, PLACE = "id", "title", "employer", "pay", "place"
_ROLES = {
    ID: r"(?:(?:job|posting|req|requisition) )?id|(?:job |requisition )(?:number|code)|(?:job )?ref(?:erence)?",
    TITLE: r"(?:(?:job|position|role|working|official) )?title|headline|position|role|job|vacancy",
    EMPLOYER: r"(?:hiring )?(?:company|employer|organi[sz]ation|agency|institution)(?: name)?",
    PAY: r"(?:(?:adjusted|annual|base|hourly|starting|total|expected|daily|day|monthly) ){0,2}"
    r"(?:salary|pay|compensation|wages?|rate|remuneration|stipend)(?: (?:range|rate|band|scale))?",
    PLACE: r"(?:(?:job|work|office|primary) )?locations?|place(?: of work)?|city|based in|duty station|workplace",
}
#: The keys of essential fields and other usual ones, in lower case.
KNOWN_KEY = "|".join([*_ROLES.values(), "(?:job |employment )?type|skills|posted|description|department|hours"])
_ROLE = compiled("(?:" + "|".join(f"(?P<{role}>{keys})" for role, keys in _ROLES.items()) + r")(?: ?\(.*\))?")
_SETS = frozenset(("skills", "required skills", "key skills", "tech", "tech stack", "technologies", "tags"))
_DATES = frozenset(("posted", "date posted", "posted on", "date", "closes", "closing date", "deadline", "apply by"))
# The usual keys, which need no search.
_USUAL = {"id": ID, "title": TITLE, "company": EMPLOYER, "salary": PAY, "location": PLACE}
_WITHOUT_ROLE = _SETS | _DATES | {"type", "description"}
_MEMBER = compiled(r"(?:[^,(\s]|\([^()]*+\)|\()(?:[^,(]++|\([^()]*+\)|\()*+")
_BROKEN_WORD = compiled(r"(?<=\w-)\n[ \t]*+")
_THOUSANDS = compiled(r"(?<![\d.,])\d{1,3}+(?:,\d{3})++(?![\d,])")
# A longer value is a sentence, and is compared word by word.
_LONGEST_VALUE = 100


def role_of(name: str) -> str | None:
    if name in _USUAL or name in _WITHOUT_ROLE:
        return _USUAL.get(name)
    match = _ROLE.fullmatch(name)
    return match.lastgroup if match else None


def name_of(key: str) -> str:
    return " ".join(key.lower().split())


def read_field(text: str, name: str, role: str | None, start: int, end: int) -> Node:
    """The field whose value is `text[start:end]`."""
    written = text[start:end]
    if name in _SETS and "," in written and ". " not in written:
        members = []
        for each in _MEMBER.finditer(text, start, end):
            skill, left = each[0].rstrip(), each.start()
            members.append(Value(SKILL, skill if skill.isalnum() else _folded(each[0]), left, left + len(skill)))
        return Group(FIELD, members, start, end, name)
    if name in _SETS and written.count(" ") < 2:
        return Group(FIELD, [Value(SKILL, _folded(written), start, end)], start, end, name)
    if role and len(shown := _folded(written)) <= _LONGEST_VALUE:
        meaning = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), shown) if role == PAY else shown
        return Value(ESSENTIAL, shown, start, end, name, meaning)
    if name in _DATES and len(days := read_date(shown := _folded(written))) == 1:
        return Value(FIELD, shown, start, end, name, days[0])
    return prose_of(ESSENTIAL if role else FIELD, text, start, end, name)


def _folded(written: str) -> str:
    if "\n" in written:
        written = _BROKEN_WORD.sub("", written)
    return " ".join(written.split())
