"""Spreadsheets: CSV, TSV and XLSX.

Content is every filled cell in its row and column, and in a workbook also its formulas, sheets, names, notes, links,
merges, validations, number formats, hidden state, charts, images and macros. Blank rows and columns are ignored, as
are fonts, colours, sizes, views, print settings and the time of saving.

https://www.rfc-editor.org/rfc/rfc4180
https://ecma-international.org/publications-and-standards/standards/ecma-376/
"""

from fidelity.domains.spreadsheet.plain import read_csv, read_tsv
from fidelity.domains.spreadsheet.reconcile import reconcile
from fidelity.tree import Domain, Format, Group, Source


def _read_xlsx(source: Source) -> Group:
    from fidelity.domains.spreadsheet.workbook import read_workbook

    return read_workbook(source)


def _starts_with_tabs(source: Source) -> bool:
    return "\t" in source.text[: source.text.find("\n")]


DOMAIN = Domain(
    "spreadsheet",
    [
        Format(
            "csv",
            read_csv,
            (".csv",),
            # Two lines with a separator that no space follows, as one does in prose.
            pattern=r'\A(?:sep=.$|(?:"[^"\n]*+"|[^\n\t,;"#:=<(\[{]{0,60}+)([,;])[^ \n].*+\n.*\1[^ ])',
            generic=True,
            sniff=lambda source: not _starts_with_tabs(source),
        ),
        Format(
            "tsv",
            read_tsv,
            (".tsv", ".tab"),
            pattern=r"\A[^\n\t#:=<(\[{]{1,60}+\t.++\n[^\n\t]++\t",
            generic=True,
            sniff=_starts_with_tabs,
        ),
        Format(
            "xlsx",
            _read_xlsx,
            (".xlsx", ".xlsm", ".xltx", ".xltm"),
            pattern=r"\APK\x03\x04(?s:.*?)xl/",
            sniff=lambda source: source.data.startswith(b"PK\3\4"),
            binary=True,
            presentation=("conditional format", "filter", "table range", "print setting", "property"),
        ),
    ],
    aliases=("csv", "tsv", "xlsx", "excel"),
    summary="tables and workbooks, by cell and formula",
    reconcile=reconcile,
)
