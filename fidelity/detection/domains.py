"""Which domain a document is in."""

from __future__ import annotations

import re

from fidelity.detection.clues import has_prefix, head_of, holds, plain_name
from fidelity.errors import DomainError
from fidelity.registry import list_domains
from fidelity.sources import Content, Files
from fidelity.tree.decoding import is_binary

#: The domain of whatever no other claims.
TEXT = "text"
#: What stands for the domain of a folder whose files are in several.
MIXED = "mixed"

_LONGEST_PATH = 260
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
    if not names and len(files) == 1 and is_binary(files[0][1]):
        raise DomainError(
            f"{files[0][0] or 'the seed'} is binary, and in no format that fidelity knows; convert it to text,"
            " or name its domain with domain= or --domain"
        )
    listed = ", ".join(names if len(names) > 1 else [info.name for info in list_domains()])
    raise DomainError(f"the seed does not show its domain; name it with domain= or --domain. The choices: {listed}")


def likely_domains(name: str | None, content: Content) -> list[str]:
    """The domains that a file may be in, by its name and then by its content."""
    plain = plain_name(name)
    formats = [(info.name, each) for info in list_domains() for each in info.formats]
    claiming = [(domain, each) for domain, each in formats if plain.endswith(each.suffixes)]
    if not claiming or plain.endswith(".txt"):
        claiming = [(domain, each) for domain, each in formats if has_prefix(plain, each.suffixes)] or claiming
    if len({domain for domain, _ in claiming}) == 1:
        return [claiming[0][0]]
    head = head_of(content)
    fitting = [(domain, each) for domain, each in claiming or formats if holds(each._pattern, head)]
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


def is_known_file_name(given: object) -> bool:
    """Whether what was given as a document is just the name of a file in one of the formats."""
    if not isinstance(given, str) or len(given) > _LONGEST_PATH or not _FILE_NAME.fullmatch(text := given.strip()):
        return False
    name = plain_name(text)
    return any(name.endswith(each.suffixes) for info in list_domains() for each in info.formats)


def _is_aside(name: str | None, domains: list[str]) -> bool:
    return domains in ([], [TEXT]) or (name or "").rpartition("/")[2].lower().startswith(("readme", "license"))
