"""Which domain a document is in, and which format each file is in."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from fidelity.errors import DomainError
from fidelity.registry import list_domains
from fidelity.sources import Content, Files
from fidelity.tree import Domain, Format, Source
from fidelity.tree.decoding import decode, is_binary

#: The domain of whatever no other claims.
TEXT = "text"
#: What stands for the domain of a folder whose files are in several.
MIXED = "mixed"

_HEAD = 8192
_FIRST_MEMBER = 128
# `dockerfile.go` and `Makefile.PL` are programs about such files.
_OTHER_CODE = (
    ".go",
    ".js",
    ".ts",
    ".rs",
    ".rb",
    ".pl",
    ".pm",
    ".sh",
    ".c",
    ".h",
    ".el",
    ".vim",
    ".lua",
    ".dockerignore",
)
_BACKUP = re.compile(r"(?:\.(?:bak|orig|old)|~)$")
# Up to four words, or any number after the start of a path.
_FILE_NAME = re.compile(r"(?:[\w()-]+ ){0,3}[\w.~:\\/()-]+|(?:[.~]*[/\\]|\w:\\)[\w .\\/-]+")


def detect_domain(files: Files, choices: list[list[str]]) -> str:
    """The domain that the files decide, which may be `MIXED`. `choices` are the `likely_domains` of each."""
    # A README beside a ledger does not name the folder.
    if len(files) > 1:
        telling = [each for each, (name, _) in zip(choices, files, strict=True) if not _is_aside(name, each)]
        choices = telling or [each for each in choices if each] or choices
    names = sorted({name for each in choices for name in each})
    certain = {each[0] for each in choices if len(each) == 1}
    if len(certain) == 1 and all(certain <= set(each) for each in choices):
        return certain.pop()
    if certain:
        return MIXED
    listed = ", ".join(names if len(names) > 1 else [info.name for info in list_domains()])
    raise DomainError(f"the seed does not show its domain; name it with domain= or --domain. The choices: {listed}")


def likely_domains(name: str | None, content: Content) -> list[str]:
    """The domains that a file may be in, by its name and then by its content."""
    plain = _plain(name)
    formats = [(info.name, each) for info in list_domains() for each in info.formats]
    claiming = [(domain, each) for domain, each in formats if plain.endswith(each.suffixes)]
    if not claiming or plain.endswith(".txt"):
        claiming = [(domain, each) for domain, each in formats if _has_prefix(plain, each.suffixes)] or claiming
    if len({domain for domain, _ in claiming}) == 1:
        return [claiming[0][0]]
    head = _head(content)
    fitting = [(domain, each) for domain, each in claiming or formats if _holds(each._pattern, head)]
    found = [domain for domain, each in fitting if not each._generic]
    if not found and claiming:
        found = [domain for domain, each in claiming if each._generic or not each._pattern]
        found = found or [domain for domain, _ in claiming]
    elif not found and name is None:
        # How a text starts says more than what turns up somewhere in it.
        found = [domain for domain, each in fitting if (each._pattern or "").startswith(r"\A")]
        found = found or [domain for domain, _ in fitting]
    elif not found and not is_binary(content):
        # A script's `# comment` is no Markdown heading, but a declaration is XML under any name.
        found = [domain for domain, _ in fitting if head.startswith("<?xml")] or [TEXT]
    return sorted(set(found))


def choose_format(domain: Domain, source: Source, preferred: Format | None, *, alone: bool) -> Format | None:
    """The format of a file. `preferred` is that of its counterpart in the seed.

    None means a file of unknown type, which a file that stands alone never is.
    """
    if alone and len(domain.formats) == 1:
        return domain.formats[0]
    name = _plain(source.name)
    # Anything may be saved as `.txt`, so there a format with a pattern must show it.
    vague = name.endswith(".txt")
    claiming = [each for each in domain.formats if name.endswith(tuple(each.suffixes)) and not (vague and each.pattern)]
    claiming = claiming or [each for each in domain.formats if _has_prefix(name, each.suffixes)]
    # Such a format is for files of any name, so the candidate's name says nothing against it.
    general = [each for each in domain.formats if not (each.suffixes or each.pattern)]
    if alone and preferred in general and not (source._binary and any(each.binary for each in domain.formats)):
        return preferred
    if len(claiming) == 1:
        (only,) = claiming
        return general[0] if general and only is not preferred and only.sniff and not only.sniff(source) else only
    formats = claiming or domain.formats
    head = cache(lambda: _head(source._content))
    binary = source._binary

    def fits(each: Format) -> bool:
        if binary and not each.binary:
            return False
        return each.sniff(source) if each.sniff else _holds(each.pattern, head())

    if preferred not in formats:
        preferred = None
    if preferred and (fits(preferred) or not (preferred.sniff or preferred.pattern)):
        return preferred
    for each in formats:
        if fits(each) and (alone or claiming or not each.generic):
            return each
    if preferred and (binary or not preferred.binary):
        return preferred
    return formats[0] if alone or claiming else None


def is_known_file_name(text: str) -> bool:
    """Whether the text is just the name of a file in one of the formats."""
    if len(text) > 260 or not _FILE_NAME.fullmatch(text):
        return False
    name = _plain(text)
    return any(name.endswith(each.suffixes) for info in list_domains() for each in info.formats)


def _is_aside(name: str | None, domains: list[str]) -> bool:
    return domains in ([], [TEXT]) or (name or "").rpartition("/")[2].lower().startswith(("readme", "license"))


def _plain(name: str | None) -> str:
    """A file's name as suffixes are written, and without the ending of a backup."""
    return _BACKUP.sub("", (name or "").lower())


def _has_prefix(name: str, suffixes: Sequence[str]) -> bool:
    base = name.rpartition("/")[2]
    return any(each[-1:] == "." and base.startswith(each) for each in suffixes) and not base.endswith(_OTHER_CODE)


def _holds(pattern: str | None, head: str) -> bool:
    return pattern is not None and re.search(pattern, head, re.MULTILINE) is not None


def _head(content: Content) -> str:
    if isinstance(content, bytes) and is_binary(content):
        # A zip file lists its members at its end, and may begin with any of them.
        if content.startswith(b"PK\3\4") and (end := content.rfind(b"PK\5\6", -_HEAD)) > 0:
            listing = int.from_bytes(content[end + 16 : end + 20], "little")
            content = content[:_FIRST_MEMBER] + content[listing : listing + _HEAD]
        return content[:_HEAD].decode("latin-1")
    return decode(content[: _HEAD * 2])[:_HEAD]
