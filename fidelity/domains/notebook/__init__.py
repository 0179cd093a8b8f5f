"""Jupyter notebooks, in nbformat 4 or 3.

Content is the cells in their order, with Python read as Python and Markdown as Markdown; their
outputs and attachments; and metadata. Ignored are the layout of the JSON, whether a text is a string
or a list of lines, cell ids, execution counts, the clock times of a run and the format's version.
https://nbformat.readthedocs.io/en/latest/format_description.html
"""

from collections.abc import Sequence

from fidelity.options import Options
from fidelity.syntax.embedded import readable_json
from fidelity.syntax.reconciling import file_by_file
from fidelity.tree import Domain, Format, Group, Node, Side, Source


def _read(source: Source) -> Group:
    from fidelity.domains.notebook.reader import read_notebook

    return read_notebook(source)


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    from fidelity.domains.notebook.reconcile import reconciled

    return *file_by_file(seed.root, candidate.root, reconciled), ()


# Writers begin with the cells, the version or the metadata. In a long first cell, `cell_type` may be out of sight.
_PATTERN = (
    r'\A\s*+\{\s*+(?:"nbformat(?:_minor)?"\s*+:|"cells"\s*+:\s*+\[\s*+\{\s*+"(?:attachments|execution_count)"'
    r'|"(?:cells|metadata|worksheets)"(?s:.*?)"(?:cell_type|nbformat|kernelspec)"\s*+:)'
)

DOMAIN = Domain(
    "notebook",
    [Format("ipynb", _read, (".ipynb",), pattern=_PATTERN, quote=readable_json)],
    aliases=("ipynb", "jupyter"),
    summary="Jupyter notebooks",
    files="named",
    reconcile=_reconcile,
)
