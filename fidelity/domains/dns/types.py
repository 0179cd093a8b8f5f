"""The types of record, and the fields of each. https://www.iana.org/assignments/dns-parameters"""

from __future__ import annotations

_KEY = "flags:number, protocol:number, algorithm:algorithm, public key:base64"
_DIGEST = "key tag:number, algorithm:algorithm, digest type:number, digest:hex"
_SIGNATURE = (
    "type covered:type, algorithm:algorithm, labels:number, original TTL:seconds, expiration:time, inception:time, "
    "key tag:number, signer:name, signature:base64"
)
_ASSOCIATION = "usage:number, selector:number, matching type:number, certificate:hex"
_SERVICE = "priority:number, target:name, parameters:parameters"
_HASHING = "hash algorithm:number, flags:number, iterations:number, salt:caseless"
_TEXT = "text:strings"
_TARGET = "target:name"

# Each with its number, and its fields as `name:form`. Those with no number are a provider's own.
_TABLE = {
    "A": (1, "address:ipv4"),
    "NS": (2, "server:name"),
    "MD": (3, _TARGET),
    "MF": (4, _TARGET),
    "CNAME": (5, _TARGET),
    "SOA": (
        6,
        "primary:name, mailbox:name, serial:number, refresh:seconds, retry:seconds, expire:seconds, minimum:seconds",
    ),
    "MB": (7, _TARGET),
    "MG": (8, _TARGET),
    "MR": (9, _TARGET),
    "NULL": (10, "data:words"),
    "WKS": (11, "address:ipv4, protocol:caseless, services:set"),
    "PTR": (12, _TARGET),
    "HINFO": (13, "CPU:string, OS:string"),
    "MINFO": (14, "mailbox:name, error mailbox:name"),
    "MX": (15, "preference:number, exchange:name"),
    "TXT": (16, _TEXT),
    "RP": (17, "mailbox:name, text name:name"),
    "AFSDB": (18, "subtype:number, host:name"),
    "X25": (19, "address:string"),
    "ISDN": (20, "address:strings"),
    "RT": (21, "preference:number, host:name"),
    "NSAP": (22, "address:nsap"),
    "NSAP-PTR": (23, _TARGET),
    "SIG": (24, _SIGNATURE),
    "KEY": (25, _KEY),
    "PX": (26, "preference:number, map822:name, mapx400:name"),
    "GPOS": (27, "longitude:string, latitude:string, altitude:string"),
    "AAAA": (28, "address:ipv6"),
    "LOC": (29, "location:location"),
    "NXT": (30, "next:name, types:types"),
    "SRV": (33, "priority:number, weight:number, port:number, target:name"),
    "NAPTR": (35, "order:number, preference:number, flags:string, service:string, regexp:string, replacement:name"),
    "KX": (36, "preference:number, exchanger:name"),
    "CERT": (37, "certificate type:caseless, key tag:number, algorithm:algorithm, certificate:base64"),
    "DNAME": (39, _TARGET),
    "APL": (42, "prefixes:prefixes"),
    "DS": (43, _DIGEST),
    "SSHFP": (44, "algorithm:number, fingerprint type:number, fingerprint:hex"),
    "IPSECKEY": (45, "precedence:number, gateway type:number, algorithm:number, gateway:gateway, public key:base64"),
    "RRSIG": (46, _SIGNATURE),
    "NSEC": (47, "next:name, types:types"),
    "DNSKEY": (48, _KEY),
    "DHCID": (49, "digest:base64"),
    "NSEC3": (50, f"{_HASHING}, next:caseless, types:types"),
    "NSEC3PARAM": (51, _HASHING),
    "TLSA": (52, _ASSOCIATION),
    "SMIMEA": (53, _ASSOCIATION),
    "HIP": (55, "algorithm:number, tag:caseless, public key:string, servers:names"),
    "NINFO": (56, _TEXT),
    "CDS": (59, _DIGEST),
    "CDNSKEY": (60, _KEY),
    "OPENPGPKEY": (61, "public key:base64"),
    "CSYNC": (62, "serial:number, flags:number, types:types"),
    "ZONEMD": (63, "serial:number, scheme:number, hash algorithm:number, digest:hex"),
    "SVCB": (64, _SERVICE),
    "HTTPS": (65, _SERVICE),
    "DSYNC": (66, "record type:type, scheme:caseless, port:number, target:name"),
    "HHIT": (67, "data:base64"),
    "BRID": (68, "data:base64"),
    "SPF": (99, _TEXT),
    "NID": (104, "preference:number, node:locator"),
    "L32": (105, "preference:number, locator:ipv4"),
    "L64": (106, "preference:number, locator:locator"),
    "LP": (107, "preference:number, target:name"),
    "EUI48": (108, "address:caseless"),
    "EUI64": (109, "address:caseless"),
    "URI": (256, "priority:number, weight:number, target:string"),
    "CAA": (257, "flags:number, tag:string, value:string"),
    "AVC": (258, _TEXT),
    "AMTRELAY": (260, "precedence:number, discovery:number, relay type:number, relay:gateway"),
    "RESINFO": (261, _TEXT),
    "WALLET": (262, _TEXT),
    "TA": (32768, _DIGEST),
    "DLV": (32769, _DIGEST),
    "ALIAS": (None, _TARGET),
    "ANAME": (None, _TARGET),
}

#: The name and the form of each field, by type.
TYPES = {
    name: [(field, form) for field, _, form in (each.partition(":") for each in fields.split(", "))]
    for name, (_, fields) in _TABLE.items()
}
#: The usual name of a type that is written by its number.
NUMBERED = {f"TYPE{number}": name for name, (number, _) in _TABLE.items() if number}
CLASSES = {"IN": "IN", "CH": "CH", "CHAOS": "CH", "HS": "HS", "HESIOD": "HS"}
CLASSES |= {"CLASS1": "IN", "CLASS3": "CH", "CLASS4": "HS"}
#: The field that tells apart the records of one name and type in a path.
TELLING = {"MX": 0, "RRSIG": 0, "CAA": 1}
