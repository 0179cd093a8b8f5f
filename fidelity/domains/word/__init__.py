"""Word documents: DOCX with its macro and template forms, strict or transitional, and their Markdown conversions.

Content is what a reader is given, and what the file holds besides: notes, comments, tracked changes, fields, hidden
text, objects and macros. Ignored are how runs are split, ids, dates of revisions, fonts, sizes and page layout.

https://ecma-international.org/publications-and-standards/standards/ecma-376/
"""

from collections.abc import Sequence

from fidelity.options import Options
from fidelity.syntax.archives import is_office_file
from fidelity.tree import Domain, Format, Group, Node, Side, Source


def _read_docx(source: Source) -> Group:
    from fidelity.domains.word.document import read_document

    return read_document(source)


def _read_markdown(source: Source) -> Group:
    from fidelity.domains.word.pandoc import read_conversion

    return read_conversion(source)


def _reconcile(seed: Side, candidate: Side, options: Options) -> tuple[Node, Node, Sequence[str]]:
    if seed.formats != candidate.formats:
        from fidelity.domains.word.conversion import in_common_terms

        return in_common_terms(seed.root, candidate.root, options)
    from fidelity.domains.word.reconcile import reconcile

    return *reconcile(seed.root, candidate.root), ()


DOMAIN = Domain(
    "word",
    [
        Format(
            "docx",
            _read_docx,
            (".docx", ".docm", ".dotx", ".dotm"),
            pattern=r"\APK\x03\x04(?s:.*?)word/",
            sniff=is_office_file,
            binary=True,
        ),
        # No suffix and no pattern, so that Markdown on its own stays with its own domain.
        Format("markdown", _read_markdown, sniff=lambda source: not is_office_file(source)),
    ],
    aliases=("docx",),
    summary="Word documents, and their Markdown conversions",
    reconcile=_reconcile,
)
