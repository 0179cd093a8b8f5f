"""The ways in which a reply names a file."""

from __future__ import annotations

import re
from functools import cache

from fidelity.errors import PatchError
from fidelity.gate.patches.folders import checked
from fidelity.gate.replies.page import SHORT
from fidelity.gate.replies.seed import Seed
from fidelity.registry import list_domains

_ATTRIBUTE = re.compile(
    r"(?i)(?<![\w-])(?:title(?=\s*+=\s*+\S*[./]\w)|file_?name|file_?path|file|name|path|source)\s*+=\s*+"
    r"""(?:"([^"]++)"|'([^']++)'|([^\s>},]++))"""
)
_NAME_TAG = re.compile(r"<(file_?name|file_?path|path|source)>([^<>]++)</\1>")
_PATH = re.compile(r"(?:[A-Za-z]:)?[\w./\\~@+()\[\]-]++")
_SPACED_PATH = re.compile(r"[\w./\\~@+()\[\]&', -]++")
_SUFFIX = re.compile(r"\.\d?[A-Za-z][\w-]{0,11}\Z")
_PIECE = re.compile(r"`([^`]++)`|\*\*([^*`]++)\*\*|\"([^\"`]++)\"|([\w./\\~-]++)")
_LIST_MARK = re.compile(r"\A(?:[-*+]|\d{1,3}[.)])\s++")
_LABEL = re.compile(
    r"(?i)(?:(?:new|updated|modified|edited|revised|final|output) )?(?:file(?: ?name| ?path)?|path)(?: \d++)?[*_]*+:"
)
_STATE = re.compile(
    r"(?i)\A(?:new|updated|modified|edited|revised|final) |\((?:new|updated|modified|edited|revised)\b.*+"
)
_PRODUCT = re.compile(r"[A-Z]\w*+\.js")
_DECORATION = " \t#*`=:<>\"'/!-📄📁"
_PLAIN_NAMES = ("makefile", "dockerfile", "containerfile", "license", "readme", "gemfile", "procfile", "justfile")
_LANGUAGES = ("python", "javascript", "typescript", "text", "plaintext", "shell", "latex", "ruby", "rust")
_OTHER_SUFFIXES = (
    "bash bat c cc cfg conf containerfile cpp cs css diff dockerfile env gitignore go h hpp ini java js jsx kt lock"
    " log lua patch php pl properties ps1 r rb rs rst scss sh swift ts tsx vue"
)


def attribute_name(text: str) -> str:
    found = _ATTRIBUTE.search(text)
    return (found[1] or found[2] or found[3]) if found else ""


def read_info(info: str, seed: Seed) -> tuple[str, str]:
    """The language and the file's name in what follows an opening fence."""
    if not info or seed.name_for(info):
        return "", info
    first, _, rest = info.strip("{}").partition(" ")
    if named := attribute_name(info) or ((tag := _NAME_TAG.search(info)) and tag[2].strip()):
        return first.lower() if first.isalnum() else "", named
    language, colon, name = info.partition(":")
    name = name.strip()
    if colon and len(language) > 1 and language.isalnum() and _is_name(name, seed, spaced=True):
        return language.lower(), name
    rest = rest.strip(" <>[]\"'#")
    if first.isalnum() and (seed.name_for(rest) or (first.islower() and _is_name(rest, seed))):
        # In `my notes.txt`, the first word is no language.
        is_language = seed.name_for(rest) or first in _LANGUAGES or f".{first}" in _suffixes()
        return (first, rest) if is_language else ("", info)
    name = info.strip("<>\"'")
    # As a bare word, `makefile` is a language.
    if name.lower() not in _PLAIN_NAMES and _is_name(name, seed, spaced=True):
        return "", name
    return first.lower().lstrip("."), ""


def label_name(line: str, seed: Seed) -> str:
    """The name in a line that does nothing but name a file, such as a heading or `File: a.txt`."""
    if not line or len(line) > SHORT:
        return ""
    if tag := _NAME_TAG.fullmatch(line):
        return tag[2].strip()
    text = _undecorated(_LIST_MARK.sub("", _undecorated(line)))
    if label := _LABEL.match(text):
        name = _undecorated(_STATE.sub("", text[label.end() :]))
        return name if _PATH.fullmatch(name) or _is_name(name, seed, spaced=True) else ""
    name = _undecorated(_STATE.sub("", text)).replace("\\_", "_")
    return name if seed.name_for(name) or (_PATH.fullmatch(name) and _has_known_type(name)) else ""


def is_explicit_label(line: str) -> bool:
    """Whether a line that names a file could not be the title of a document."""
    return line.startswith(("==", "--- ", "<file")) or bool(_LABEL.match(line.lstrip("*")))


def mentioned_name(line: str, seed: Seed) -> str:
    """The one file that a sentence speaks of."""
    if len(line) > SHORT or ("." not in line and not seed):
        return ""
    pieces = {piece[piece.lastindex or 0].rstrip(".") for piece in _PIECE.finditer(line)}
    names = [each for each in pieces if seed.name_for(each) or (_PATH.fullmatch(each) and _has_known_type(each))]
    names = [each for each in names if seed.name_for(each) or not _PRODUCT.fullmatch(each)]
    return names[0] if len(names) == 1 else ""


def inside_folder(name: str) -> tuple[str, bool]:
    """The name as a path within a folder, and whether it was one."""
    parts = name.replace("\\", "/").split("/")
    rooted = parts[0] in ("", "~") or parts[0][1:2] == ":"
    named = [part for part in parts[rooted:] if part not in ("", ".")]
    kept = list(filter(_is_harmless, named))
    return "/".join(kept) or "unnamed", bool(kept) and kept == named and not rooted


def _is_harmless(part: str) -> bool:
    try:
        return checked(part).isprintable()
    except PatchError:
        return False


def _undecorated(text: str) -> str:
    # A slash before the name is a comment's only if it is doubled.
    text = text.removeprefix("//").lstrip(_DECORATION.replace("/", ""))
    return text.rstrip(_DECORATION)


def _is_name(text: str, seed: Seed, *, spaced: bool = False) -> bool:
    if seed.name_for(text):
        return True
    if _PATH.fullmatch(text):
        return (
            bool(_SUFFIX.search(text)) or _has_known_type(text) or text.startswith(("/", "../", "~/", "..\\", ".git/"))
        )
    return spaced and bool(_SPACED_PATH.fullmatch(text)) and _has_known_type(text)


def _has_known_type(name: str) -> bool:
    base = name.replace("\\", "/").rpartition("/")[2].lower()
    return ("." in base and base[base.rfind(".") :] in _suffixes()) or (base in _PLAIN_NAMES[:3] and not name.islower())


@cache
def _suffixes() -> frozenset[str]:
    known = {suffix for domain in list_domains() for each in domain.formats for suffix in each.suffixes}
    return frozenset(known | {f".{each}" for each in _OTHER_SUFFIXES.split()})
