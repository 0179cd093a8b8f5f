"""How the dialects differ in their quotes, comments and names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from fidelity.domains.dbschema import keywords
from fidelity.syntax.patterns import Pattern, compiled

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
    def quotation(self) -> Pattern:
        return compiled(self.quoted())

    @cached_property
    def comment(self) -> Pattern:
        lines = {"mysql": r"--(?!\S).*+|#.*+", "sql": r"--.*+|(?<!\S)#(?![>-]).*+"}.get(self.name, r"--.*+")
        return compiled(f"{lines}|{_NESTED_BLOCK if self.name == 'postgresql' else _BLOCK}")

    @cached_property
    def element(self) -> Pattern:
        """Passes over an item of a list, as far as it is plain."""
        stops, quoted = self.openers + "$" * self.has_dollar_quotes, self.quoted()
        return compiled(rf"(?:[^,(){stops}]++|{quoted}|\((?:[^(){stops}]++|{quoted})*+\))*+")

    @cached_property
    def token(self) -> Pattern:
        """Its groups are named after the sorts of token."""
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
        patterns |= {"parameter": _PARAMETER, "operator": rf"::|:=|->>?|\$\d++|{operators}", "other": "."}
        # The lookahead spares each blank a try at every pattern.
        return compiled(rf"(?=\S)(?:{'|'.join(f'(?P<{sort}>{pattern})' for sort, pattern in patterns.items())})")


DIALECTS = {
    dialect.name: dialect
    for dialect in (
        Dialect("sql", keywords.POSTGRESQL, keywords.COMMON_TYPES),
        Dialect("postgresql", keywords.POSTGRESQL, keywords.POSTGRESQL_TYPES),
        Dialect("mysql", keywords.MYSQL, keywords.MYSQL_TYPES),
        Dialect("sqlite", keywords.SQLITE, keywords.COMMON_TYPES),
    )
}
