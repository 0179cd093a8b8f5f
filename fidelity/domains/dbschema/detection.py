"""Whether a file is SQL, and in which dialect."""

from __future__ import annotations

from typing import cast

from fidelity.syntax.patterns import compiled
from fidelity.syntax.sniffing import holds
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
_NOT_CODE = compiled(r"(')[^'\n]*+'|--.*+|#.*+|/\*(?!!)(?s:.*?)(?:\*/|\Z)")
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
    return holds(PATTERN, source)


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
