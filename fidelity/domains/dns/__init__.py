"""DNS zone files.

Each record's owner, TTL, class, type and data are content, by what they come to, and so are comments,
`$INCLUDE` and `$GENERATE`. The order of records, the case of names, parentheses, and whether a value
is written out or inherited are not. https://www.rfc-editor.org/rfc/rfc1035#section-5
"""

from fidelity.domains.dns.reconcile import reconcile
from fidelity.domains.dns.zone import read_zone
from fidelity.syntax.reconciling import in_turn
from fidelity.syntax.remarks import reconcile_remarks
from fidelity.tree import Domain, Format

_PATTERN = (
    r"\A(?:\s|;.*+)*+(?:\$(?:ORIGIN[ \t]++[\w.-]|TTL[ \t]++\d)|[\w.*@-]*+[ \t]++(?:\d\w*+[ \t]++)?+"
    r"(?:IN[ \t]++(?:\d\w*+[ \t]++)?+(?:SOA|NS|A(?=\s++\d++\.\d++\.)|AAAA|MX|CNAME|TXT|PTR|SRV|CAA|DS|DNSKEY)"
    r"[ \t]++[\w.@\"(-]*?[.@\"(\d]|(?:SOA|NS)[ \t]++[\w.-]++(?<=\.)))"
)

DOMAIN = Domain(
    "dns",
    [Format("zone", read_zone, (".zone", ".arpa", "named.root", "root.hints", ".txt"), pattern=_PATTERN)],
    aliases=("zone", "bind"),
    summary="DNS zone files: records with their names, TTLs and data",
    reconcile=in_turn(reconcile, reconcile_remarks),
)
