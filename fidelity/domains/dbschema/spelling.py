"""Names and strings, each in the one spelling that stands for all those which the database reads alike."""

from __future__ import annotations

import string

from fidelity.domains.dbschema.dialects import Dialect
from fidelity.syntax.patterns import Match, compiled

NAME = r'[\w$]++|(?:"[^"]*+")++|(?:`[^`]*+`)++|\[[^\]]*+\]|\'[^\']*+\''
#: A name that needs no quotes.
BARE_NAME = compiled(r"[^\W\d][\w$]*+")

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_ESCAPE = compiled(r"(?s)\\.|''|\"\"")
_ESCAPED = {"0": "\0", "b": "\b", "n": "\n", "r": "\r", "t": "\t", "Z": "\x1a", "%": "\\%", "_": "\\_"}


def ascii_lower(word: str) -> str:
    """PostgreSQL and SQLite fold only ASCII."""
    return word.lower() if word.isascii() else word.translate(_ASCII_LOWER)


def declared(dialect: Dialect, written: str) -> str:
    """A name as the catalogue holds it, in double quotes if it could not do without."""
    quote = written[0]
    if quote not in "\"`['":
        return ascii_lower(written) if dialect.name == "postgresql" else written
    if quote != '"' and dialect.name == "postgresql":
        return written
    name = written[1:-1].replace(quote * 2, quote)
    keeps_case = quote == '"' and dialect.has_dollar_quotes
    return name if BARE_NAME.fullmatch(name) and not (keeps_case and name != ascii_lower(name)) else f'"{name}"'


def folded(dialect: Dialect, name: str) -> str:
    """A declared name as any reference to it may be spelled."""
    return name if name[0] == '"' and dialect.has_dollar_quotes else ascii_lower(name)


def lookup(dialect: Dialect, name: str) -> str:
    """The spelling by which to find what has this declared name."""
    return name if dialect.name == "postgresql" else name.strip('"').lower()


def literal(dialect: Dialect, written: str) -> str:
    prefix = "" if written[0] in "'\"" else written[0].lower()
    written = written[len(prefix) :]
    quote = written[0]
    if prefix in ("x", "b"):
        return prefix + written.lower()
    if dialect.name != "mysql" or (quote == "'" and "\\" not in written):
        return written if prefix == "e" and "\\" not in written else prefix + written

    def unescaped(match: Match) -> str:
        first, second = match[0][0], match[0][1]
        return _ESCAPED.get(second, second) if first == "\\" else quote if first == quote else match[0]

    return prefix + in_quotes(_ESCAPE.sub(unescaped, written[1:-1]))


def in_quotes(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def plain(name: str) -> str:
    """A name without its quotes or its case, where taking two for one does no harm."""
    return name.replace('"', "").strip("`[]").lower()
