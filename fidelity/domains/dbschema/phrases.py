"""Optional words and synonyms in the statements that are kept as tokens.

Each function takes one word for each token, and blanks those that the usual spelling does without.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from fidelity.domains.dbschema import keywords
from fidelity.syntax.patterns import compiled
from fidelity.syntax.tokens import word_set

_ALL = ("sql", "postgresql", "mysql", "sqlite")
_POSTGRESQL = ("sql", "postgresql")
_MYSQL = ("mysql",)
#: A phrase, its usual spelling with `_` for a word left out, and the dialects that read the two alike.
#: `^` and `$` stand for the ends of the statement.
_SYNONYMS = (
    ("inner join", "_ join", _ALL),
    ("left outer join", "left _ join", _ALL),
    ("right outer join", "right _ join", _ALL),
    ("full outer join", "full _ join", _ALL),
    ("all privileges on", "all _ on", _ALL),
    ("execute procedure", "execute function", _POSTGRESQL),
    ("set data type", "_ _ type", _POSTGRESQL),
    ("drop column", "drop _", _ALL),
    ("alter column", "alter _", _ALL),
    ("rename column", "rename _", ("sql", "postgresql", "sqlite")),
    ("drop key", "drop index", _MYSQL),
    ("==", "=", ("sqlite",)),
    ("^ truncate table", "truncate _", _ALL),
    ("^ start transaction $", "begin _", ("sql", "postgresql", "mysql")),
    ("^ begin transaction $", "begin _", ("sql", "postgresql", "sqlite")),
    ("^ commit transaction $", "commit _", ("sql", "postgresql", "sqlite")),
    ("^ begin work $", "begin _", ("sql", "postgresql", "mysql")),
    ("^ commit work $", "commit _", ("sql", "postgresql", "mysql")),
)
_BY_FIRST_WORD: dict[str, list[tuple[str, str, Sequence[str]]]] = {}
for _synonym in _SYNONYMS:
    _BY_FIRST_WORD.setdefault(_synonym[0].lstrip("^ ").split()[0], []).append(_synonym)

_RESERVED = keywords.POSTGRESQL | keywords.MYSQL | keywords.SQLITE
# Without AS, these would go on with what stands before: `INTERVAL '1' DAY`.
_NO_ALIAS = _RESERVED | word_set("year quarter month week day hour minute second microsecond zone filter within")
_ENDS_OPERAND = word_set(") ] end null true false current_date current_time current_timestamp")
_PARTS = word_set(
    "select from join update order where on using into set group having limit offset fetch window for union "
    "intersect except values returning loop ;"
)
_AFTER_COLUMN = _PARTS | {",", ")", ""}

_SHAPES = {"(": "(", ".": ".", "as": "a", "not": "?"}
# A name, a literal, a call or a bracket, and then AS. A cast within has lost its first two tokens by then.
_SIMPLE_CAST = compiled(r"(?:w(?:\.w)*+\(?|\(|cc)(?=a)")


def replace_synonyms(dialect: str, words: list[str]) -> None:
    if _BY_FIRST_WORD.keys().isdisjoint(words):
        return
    for index, word in enumerate(words):
        if word not in _BY_FIRST_WORD:
            continue
        for phrase, usual, dialects in _BY_FIRST_WORD[word]:
            found = phrase.strip("^$ ").split()
            end = index + len(found)
            is_placed = not (phrase[0] == "^" and index) and not (phrase[-1] == "$" and end < len(words))
            if dialect in dialects and is_placed and words[index:end] == found:
                words[index:end] = [each.strip("_") for each in usual.split()]


def _in_queries(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The index of each word that stands right in a part of a query, and the keyword that opens that part."""
    parts = [""]
    for index, word in enumerate(words):
        if word == "(":
            parts.append("")
        elif word == ")":
            parts[-1:] = [] if len(parts) > 1 else [""]
        elif word in _PARTS and not (word == "from" and words[index - 1] == "distinct"):
            parts[-1] = word
        elif parts[-1]:
            yield index, parts[-1]


def _ends_operand(word: str) -> bool:
    return word in _ENDS_OPERAND or (_shape(word) == "w" and word not in _RESERVED)


def aliases(words: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """The index of each alias in a query, and whether it names a column."""
    for index, part in _in_queries(words):
        before, word = words[index - 1], words[index]
        if part not in ("select", "from", "join") or before in (".", ",") or _shape(word) != "w":
            continue
        after = words[index + 1] if index + 1 < len(words) else ""
        is_bare = _ends_operand(before) and word not in _NO_ALIAS and (part != "select" or after in _AFTER_COLUMN)
        if (before == "as" or is_bare) and word[0] != "'":
            yield index, part == "select"


def drop_optional(words: Sequence[str], spelled: list[str], found_aliases: Iterable[tuple[int, bool]]) -> None:
    """AS before an alias, and ASC in ORDER BY."""
    for index, _ in found_aliases:
        if words[index - 1] == "as" and words[index] not in _NO_ALIAS and _ends_operand(words[index - 2]):
            spelled[index - 1] = ""
    if "asc" in words:
        for index, part in _in_queries(words):
            if part == "order" and words[index] == "asc" and _ends_operand(words[index - 1]):
                spelled[index] = ""


def shorten_casts(words: list[str]) -> None:
    """Write `CAST(a AS b)` as `a::b`, where `a` needs no brackets for that."""
    levels: list[list[int]] = [[]]
    for index, word in enumerate(words):
        if word != ")":
            levels[-1].append(index)
            if word == "(":
                levels.append([])
        elif len(levels) > 1:
            inside = levels.pop()
            opening = levels[-1][-1]
            if opening and words[opening - 1] == "cast":
                shape = "".join(_SHAPES.get(words[each]) or _shape(words[each]) for each in inside[:8])
                if operand := _SIMPLE_CAST.match(shape):
                    words[opening - 1] = words[opening] = words[index] = ""
                    words[inside[operand.end()]] = "::"


def _shape(word: str) -> str:
    if not word:
        return "c"
    return "w" if word[0].isalnum() or word[0] in "_'\"`" or (word[0] == "[" and word[1:]) else "?"
