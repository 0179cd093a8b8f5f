"""One spelling for the address of a stream or a file. https://www.rfc-editor.org/rfc/rfc3986#section-6.2.2"""

from __future__ import annotations

from urllib.parse import unquote

from fidelity.syntax.patterns import Match, compiled
from fidelity.tree.decoding import composed

_WEB = ("https://", "http://")
# One letter is a drive.
_SCHEME = compiled(r"[A-Za-z][A-Za-z0-9+.-]++:")
_FILE = compiled(r"(?i:file:(?://(?:localhost)?+(?=/))?+)(?:/(?=[A-Za-z]:/))?+")
_DRIVE = compiled(r"[A-Za-z]:\\")
_ESCAPES = compiled(r"(?:%[0-9A-Fa-f]{2})++")
_QUERY = compiled(r"(?=[?#])")
# A server may tell these from their escapes. A file system tells only the slash.
_RESERVED, _RESERVED_IN_FILES = ":/?#[]@!$&'()*+,;=%", "/"


def uri(text: str) -> str:
    """A local file comes to its path."""
    text = text.strip()
    if text.startswith(_WEB) and "%" not in text:
        return text
    if file := _FILE.match(text):
        text = text[file.end() :]
    elif _SCHEME.match(text) or text.startswith("//"):
        return _unescaped(text, _RESERVED) if "%" in text else text
    path, *query = _QUERY.split(text, maxsplit=1)
    # The line break keeps a fragment apart from a name that holds an escaped `#`.
    return "\n".join([_unescaped(path, _RESERVED_IN_FILES), *query])


def path_or_uri(text: str) -> str:
    """A line of M3U. A path has no escapes."""
    if _DRIVE.match(text):
        return text.replace("\\", "/")
    return uri(text) if _SCHEME.match(text) else text


def _unescaped(text: str, reserved: str) -> str:
    def decoded(run: Match) -> str:
        try:
            characters = unquote(run[0], errors="strict")
        except UnicodeDecodeError:
            return run[0].upper()
        return "".join([f"%{ord(each):02X}" if each in reserved or each < " " else each for each in characters])

    return composed(_ESCAPES.sub(decoded, text))
