"""How the dialects differ in their quotes, comments and names, and which of them a file is in."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from fidelity.domains.dbschema import keywords
from fidelity.syntax.tokens import Lexer
from fidelity.tree import Source

SUFFIXES = (".sql", ".ddl", ".pgsql", ".psql", ".mysql")

# Only comments may come before the first statement, so that a program or a page that quotes SQL is not claimed.
PATTERN = (
    r"\A--\n-- PostgreSQL database (?:cluster )?dump\n|"
    r"\A(?:\s++|--.*+|#.*+|/\*(?!!)(?s:.*?)\*/)*+(?:/\*(?:!\d{5} |M!\d)|\\(?:restrict|connect) |(?i:"
    r"create\s++(?:temp(?:orary)?\s++|unlogged\s++)?table\s++(?:if not exists\s++)?[^\s(]++\s*+\("
    r"|(?:create|drop)\s++(?:database|schema|extension|table)\s++(?:if (?:not )?exists\s++)?[^\s;]++(?: cascade)?;"
    r"|set (?:statement_timeout|client_encoding) = |insert into [^\s(]++\s*+(?:\([^()]*+\)\s*+)?values\s*+\("
    r"|create (?:or replace |unique )?(?:type|view|index|function) [^\s(]++(?:\(| as\s++(?:enum|select)| on \S++ ?\()"
    r"|alter\s++table\s++(?:only\s++)?\S++\s++(?:add|drop|alter|rename|modify)\s[^;]*+;"
    r"|(?:set|pragma|use|begin|start|create|drop)\b[^;`]*+(?:`[^`;]++`[^;`]*+)*+;"
    r"(?:[^`]|`(?!``))*?^create\s++table\s))"
)

_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
# PostgreSQL's comments nest. Two levels are enough for a comment round code that has comments.
_FLAT = r"[^*/]++|\*(?!/)|/(?!\*)"
_NESTED_BLOCK = rf"/\*(?:{_FLAT}|{_BLOCK})*+(?:\*/|\Z)"
# What a client or a template fills in goes by its exact name.
_PARAMETER = r"(?<![\w:\])]):[^\W\d]\w*+|%\(\w++\)s|\$\{[^{}]*+\}|\{\{[^{}]*+\}\}"
DOLLAR_TAG = r"\$(?:[^\W\d]\w*+)?\$"


@dataclass(frozen=True)
class Dialect:
    """`sql` stands for a file that shows no dialect. It takes as the same only what all three do."""

    name: str
    reserved: frozenset[str]
    types: Mapping[str, str]

    @cached_property
    def has_dollar_quotes(self) -> bool:
        return self.name in ("postgresql", "sql")

    @cached_property
    def may_be_mysql(self) -> bool:
        return self.name in ("mysql", "sql")

    @cached_property
    def openers(self) -> str:
        """The characters that open a string or a quoted name, as part of a character class."""
        return {"postgresql": "'\"", "sqlite": "'\"`\\["}.get(self.name, "'\"`")

    def quoted(self, *, one_line: bool = False) -> str:
        """The pattern of a string or a quoted name. A doubled quote reads as two of them."""
        stop = r"\n" if one_line else ""
        escaping = [rf"{quote}(?:[^{quote}\\{stop}]++|\\(?s:.)|{quote}{quote})*+{quote}" for quote in "'\""]
        backticks = r"`[^`\n]*+`"
        if self.name == "mysql":
            return "|".join([*escaping, backticks])
        plain = rf"'[^'{stop}]*+'|\"[^\"{stop}]*+\""
        if self.name == "sqlite":
            return rf"{plain}|{backticks}|\[[^\[\]\n]*+\]"
        return rf"(?<=[eE])(?<!\w\w){escaping[0]}|{plain}|{backticks}"

    @cached_property
    def quotation(self) -> re.Pattern[str]:
        return re.compile(self.quoted())

    @cached_property
    def comment(self) -> re.Pattern[str]:
        lines = {"mysql": r"--(?!\S).*+|#.*+", "sql": r"--.*+|(?<!\S)#(?![>-]).*+"}.get(self.name, r"--.*+")
        return re.compile(f"{lines}|{_NESTED_BLOCK if self.name == 'postgresql' else _BLOCK}")

    @cached_property
    def element(self) -> re.Pattern[str]:
        """Passes over an item of a list, as far as it is plain."""
        stops, quoted = self.openers + "$" * self.has_dollar_quotes, self.quoted()
        return re.compile(rf"(?:[^,(){stops}]++|{quoted}|\((?:[^(){stops}]++|{quoted})*+\))*+")

    @cached_property
    def lexer(self) -> Lexer:
        escaping = r"'(?:[^'\\]++|\\(?s:.)|'')*+'?"
        patterns = {
            "word": rf"(?![bBnNxX{'eE' * self.has_dollar_quotes}]')[^\W\d][\w$]*+",
            "punctuation": "[(),;]",
            "quoted": r'(?:"[^"]*+"?)++',
            "string": r"[bBnNxX]?(?:'[^']*+'?)++",
        }
        if self.name == "mysql":
            patterns["string"] = f"[bBnNxX]?{escaping}|" + escaping.replace("'", '"')
            patterns["quoted"] = r"(?:`[^`]*+`?)++"
        elif self.name != "postgresql":
            patterns["quoted"] += r"|(?:`[^`]*+`?)++" + r"|\[[^\[\]\n]*+\]" * (self.name == "sqlite")
        patterns["number"] = r"(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]\d)?\w*+"
        if self.has_dollar_quotes:
            patterns["string"] += f"|[eE]{escaping}"
            patterns["dollar"] = rf"(?P<tag>{DOLLAR_TAG})(?s:.*?)(?:(?P=tag)|\Z)"
            # The script's own comments are blank by now, so these stand in the body of a function.
            patterns["remark"] = rf"--.*+|{_NESTED_BLOCK}"
        operators = r"[<>=!~@#%^&|?]++|-\|-" if self.name == "postgresql" else r"<=>|<>|=>|[<>!=]=|<<|>>|\|\||&&"
        return Lexer(**patterns, parameter=_PARAMETER, operator=rf"::|:=|->>?|\$\d++|{operators}")


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("sql", keywords.POSTGRESQL, keywords.COMMON_TYPES),
        Dialect("postgresql", keywords.POSTGRESQL, keywords.POSTGRESQL_TYPES),
        Dialect("mysql", keywords.MYSQL, keywords.MYSQL_TYPES),
        Dialect("sqlite", keywords.SQLITE, keywords.COMMON_TYPES),
    )
}

_HINTS = {
    "postgresql": "::|$$|plpgsql|pg_catalog|search_path|owner to|create extension|table only|from stdin|nextval("
    "| jsonb| bytea| timestamptz| time zone| bigserial| serial primary| serial not| serial,|as enum|comment on "
    "|create sequence|create domain|character varying|table public.|client_encoding|gen_random_uuid|\\restrict",
    "mysql": "/*!|auto_increment|engine=|engine =|charset=|charset =|charset utf|delimiter |foreign_key_checks"
    "| enum(|lock tables|on update current_timestamp| mediumtext| longtext|unique key| unsigned not| comment '",
    "sqlite": "autoincrement|pragma |rowid|sqlite_|table [|exists [|strftime(|datetime('|raise(|) strict|nocase"
    "|virtual table",
}
_IN_FILE_NAMES = {"postgresql": "postgres", "mysql": "mysql", "sqlite": "sqlite"}
_NOT_CODE = re.compile(r"(')[^'\n]*+'|--.*+|#.*+|/\*(?!!)(?s:.*?)(?:\*/|\Z)")
_SAMPLES = (3_000, 100_000)


def is_written_in(dialect: str, source: Source) -> bool:
    """Whether no other dialect has more signs in the file. One that has none goes by the files beside it."""
    if not _is_script(source):
        return False
    if not (likeliest := _likeliest(source)):
        if "dialects" not in source.shared:
            source.shared["dialects"] = next(filter(None, map(_likeliest, filter(_is_script, source.siblings))), [])
        likeliest = cast("list[str]", source.shared["dialects"])
    return dialect in likeliest


def _is_script(source: Source) -> bool:
    if len(source.siblings) < 2 or (source.name or "").lower().endswith(SUFFIXES):
        return True
    return re.search(PATTERN, source.text[:8192], re.MULTILINE) is not None


def _likeliest(source: Source) -> list[str]:
    key = f"dialects of {source.index}"
    if key not in source.shared:
        named = [name for name, word in _IN_FILE_NAMES.items() if word in (source.name or "").lower()]
        source.shared[key] = _with_most_hints(source.text) or named
    return cast("list[str]", source.shared[key])


def _with_most_hints(text: str) -> list[str]:
    for size in _SAMPLES:
        sample = _NOT_CODE.sub(lambda match: "''" if match[1] else "", text[:size]).lower()
        counts = {name: sum(map(sample.__contains__, hints.split("|"))) for name, hints in _HINTS.items()}
        most = max(counts.values())
        if most > 1 or len(text) <= size:
            break
    if not most:
        # SQLite takes backticks too, so they decide only where nothing else does.
        return ["mysql"] if "`" in sample.replace("```", "") else []
    return [name for name, count in counts.items() if count == most]
