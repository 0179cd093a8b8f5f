"""A name with a CNAME has no other data (RFC 1034, 3.6.2)."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.dns import kinds
from fidelity.tree import Node, Source

# DNSSEC's records may stand beside an alias (RFC 4035, 2.5).
_BESIDE_ALIAS = {"RRSIG", "NSEC", "KEY", "SIG", "NXT"}


def check_aliases(source: Source, nodes: Sequence[Node]) -> None:
    records = [node for node in nodes if node.kind is kinds.RECORD]
    aliases = {record.children[0].meaning: record for record in records if record.children[3].meaning == "CNAME"}
    for record in records if aliases else ():
        alias = aliases.get(record.children[0].meaning)
        if alias is None or alias is record or record.children[3].meaning in _BESIDE_ALIAS:
            continue
        owner, _, _, record_type, *data = record.children
        if record_type.meaning != "CNAME" or [node.digest for node in data] != [n.digest for n in alias.children[4:]]:
            name = str(alias.key).removesuffix(" CNAME")
            source.problem("cname-conflict", f"{name} has a CNAME and other data ({record_type.meaning})", alias)
            del aliases[owner.meaning]
