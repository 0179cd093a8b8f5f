"""Library catalogues: MARC records in MARCXML or in JSON. https://www.loc.gov/standards/marcxml/

Content: each record's leader, fields, indicators and subfields, in their order and with their blanks.
Ignored: the order of records, and the leader's two lengths where they are kept or worked out anew.
"""

from __future__ import annotations

from fidelity.domains.libcatalog.marcjson import read_marc_json
from fidelity.domains.libcatalog.marcxml import ENVELOPE, NAMESPACE, read_marcxml
from fidelity.domains.libcatalog.records import reconcile
from fidelity.syntax.xml.builder import REMARK
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format

_XML = root_pattern("(?:collection|records?|OAI-PMH|searchRetrieveResponse)") + (
    r"(?s:.*?)<(?:[\w.-]++:)?+(?:leader>[0-9 ]{5}[a-z ]|(?:control|data)field\s[^<>]{0,60}?\btag=.[0-9]{3})"
)
_JSON = r'\A\s*+[\[{](?s:.*?)(?:"leader"\s*+:\s*+"[0-9 ]{5}[^"\n]{19}"|"fields"\s*+:\s*+\[\s*+\{\s*+"00[0-9]"\s*+:)'

DOMAIN = Domain(
    "libcatalog",
    [
        Format(
            "marcxml",
            read_marcxml,
            (".marcxml", ".mrcx", ".xml"),
            pattern=_XML,
            sniff=lambda source: source.text.lstrip().startswith("<"),
            presentation=[kind.name for kind in (ENVELOPE, NAMESPACE, REMARK)],
        ),
        Format(
            "marc-in-json",
            read_marc_json,
            (".json", ".jsonl", ".ndjson"),
            pattern=_JSON,
            sniff=lambda source: source.text.lstrip().startswith(("[", "{")),
        ),
    ],
    aliases=("marc", "marcxml", "marc21"),
    summary="library catalogues: MARC records",
    reconcile=reconcile,
)
