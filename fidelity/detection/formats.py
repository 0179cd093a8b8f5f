"""Which of its domain's formats a file is in."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.detection.clues import has_prefix, head_of, holds, plain_name
from fidelity.tree import Domain, Format, Source


def choose_format(domain: Domain, source: Source, preferred: Format | None, *, alone: bool) -> Format | None:
    """The format of a file. `preferred` is that of its counterpart in the seed.

    None means a file of unknown type, which a file that stands alone never is.
    """
    if alone and len(domain.formats) == 1:
        return domain.formats[0]
    name = plain_name(source.name)
    # Anything may be saved as `.txt`, so there a format with a pattern must show it.
    vague = name.endswith(".txt")
    claiming = [each for each in domain.formats if name.endswith(tuple(each.suffixes)) and not (vague and each.pattern)]
    claiming = claiming or [each for each in domain.formats if has_prefix(name, each.suffixes)]
    # Such a format is for files of any name, so the candidate's name says nothing against it.
    general = [each for each in domain.formats if not (each.suffixes or each.pattern)]
    if alone and preferred in general and not (source._binary and any(each.binary for each in domain.formats)):
        return preferred
    if len(claiming) == 1:
        (only,) = claiming
        return general[0] if general and only is not preferred and only.sniff and not only.sniff(source) else only
    formats = claiming or domain.formats
    return _by_content(formats, source, preferred if preferred in formats else None, expected=alone or bool(claiming))


def _by_content(
    formats: Sequence[Format], source: Source, preferred: Format | None, *, expected: bool
) -> Format | None:
    """`expected`: the file is known to be in one of these formats."""
    if preferred and not (preferred.sniff or preferred.pattern):
        return preferred
    head = ""
    binary = source._binary

    def fits(each: Format) -> bool:
        nonlocal head
        if binary and not each.binary:
            return False
        if each.sniff:
            return each.sniff(source)
        head = head or head_of(source._content)
        return holds(each.pattern, head)

    if preferred and fits(preferred):
        return preferred
    for each in formats:
        if fits(each) and (expected or not each.generic):
            return each
    if preferred and (binary or not preferred.binary):
        return preferred
    return formats[0] if expected else None
