"""One spelling for each form of field. A function raises `ValueError` for what is not of its form."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address

from fidelity.domains.dns.types import NUMBERED
from fidelity.syntax.patterns import compiled

#: Stands for the origin in the names of a file that does not state it.
UNKNOWN_ORIGIN = "@"

_ESCAPE = re.compile(rb"\\(?:([01]\d\d|2[0-4]\d|25[0-5])|(.))", re.DOTALL)
_LABEL = compiled(r"(?:[^.\\]++|\\.?)*+", re.DOTALL)
_SPECIAL_IN_LABEL = re.compile(rb"[^!-~]|[.\\]")
_IPV4 = compiled(r"(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])(?:\.(?!\Z)|\Z)){4}")
_DURATION = compiled(r"(?:[0-9]{1,10}+[wdhms]){1,5}+")
_AMOUNT = compiled(r"([0-9]+)(.)")
_UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_HEX = compiled(r"[0-9a-f]++")
_ANGLE = r"(\d{1,3}) (?:(\d\d?) (?:(\d\d?(?:\.\d{0,3})?) )?)?"
_LOCATION = compiled(rf"{_ANGLE}([NS]) {_ANGLE}([EW])((?: -?\d{{1,8}}(?:\.\d{{0,2}})?M?){{1,4}})", re.ASCII)
_DEFAULT_METRES = ("0", "1", "10000", "10")
_ALGORITHMS = {
    "RSAMD5": 1,
    "DH": 2,
    "DSA": 3,
    "RSASHA1": 5,
    "NSEC3DSA": 6,
    "DSANSEC3SHA1": 6,
    "NSEC3RSASHA1": 7,
    "RSASHA1NSEC3SHA1": 7,
    "RSASHA256": 8,
    "RSASHA512": 10,
    "ECCGOST": 12,
    "ECDSAP256SHA256": 13,
    "ECDSAP384SHA384": 14,
    "ED25519": 15,
    "ED448": 16,
    "INDIRECT": 252,
    "PRIVATEDNS": 253,
    "PRIVATEOID": 254,
}


def domain_name(word: str) -> str:
    """In lower case. It ends in a dot if, and only if, it is absolute."""
    if "\\" not in word and word.isascii():
        return word.lower()
    labels, start = [], 0
    while start <= len(word):
        label = _LABEL.match(word, start)
        assert label
        labels.append(_SPECIAL_IN_LABEL.sub(lambda byte: b"\\%03d" % byte[0][0], _octets(label[0]).lower()).decode())
        start = label.end() + 1
    name = ".".join(labels)
    return "\\064" if name == "@" else name


def under(name: str, origin: str) -> str:
    """A relative name made absolute."""
    if name == "@":
        return origin
    return f"{name}." if origin == "." else f"{name}.{origin}"


def _octets(text: str) -> bytes:
    octets = text.encode("utf-8", "surrogatepass")
    return _ESCAPE.sub(_octet, octets) if "\\" in text else octets


def _octet(escape: re.Match[bytes]) -> bytes:
    if escape[1]:
        return bytes([int(escape[1])])
    # A server refuses `\1`, so it is neither `1` nor `\\1`.
    return b"\\?" + escape[2] if escape[2].isdigit() else escape[2]


def string(word: str) -> str:
    """The octets, as the characters of Latin-1."""
    if word.startswith('"'):
        word = word[1:].removesuffix('"')
    return word if word.isascii() and "\\" not in word else _octets(word).decode("latin-1")


def number(word: str) -> str:
    if not (word.isascii() and word.isdigit() and len(word) < 20):
        raise ValueError(word)
    return str(int(word))


def seconds(word: str) -> str:
    if word.isdigit():
        return number(word)
    if not _DURATION.fullmatch(word.lower()):
        raise ValueError(word)
    return str(sum(int(amount) * _UNITS[unit] for amount, unit in _AMOUNT.findall(word.lower())))


def record_type(word: str) -> str:
    return NUMBERED.get(word.upper(), word.upper())


def _ipv4(word: str) -> str:
    if not _IPV4.fullmatch(word):
        raise ValueError(word)
    return word


def _ipv6(word: str) -> str:
    if "%" in word:
        raise ValueError(word)
    return f"{int(IPv6Address(word)):x}"


def packed_address(digits: str) -> str:
    """An address in the hexadecimal of RFC 3597, as it is usually written."""
    octets = bytes.fromhex(digits)
    return str(IPv4Address(octets) if len(octets) == 4 else IPv6Address(octets))


def _time(word: str) -> str:
    return word if len(word) == 14 else f"{datetime.fromtimestamp(int(number(word)) % 2**32, UTC):%Y%m%d%H%M%S}"


def _hex(words: Sequence[str]) -> str:
    digits = "".join(words).lower()
    if not _HEX.fullmatch(digits):
        raise ValueError(digits)
    return digits


def _location(words: Sequence[str]) -> str:
    found = _LOCATION.fullmatch(" ".join(words).upper())
    if not found:
        raise ValueError(words)
    *angles, metres = found.groups("0")
    lengths = metres.replace("M", "").split()
    parts = [*angles, *lengths, *_DEFAULT_METRES[len(lengths) :]]
    return " ".join(part if part.isalpha() else str(Decimal(part).as_integer_ratio()) for part in parts)


def _prefixes(words: Sequence[str]) -> str:
    def prefix(word: str) -> str:
        family, _, rest = word.partition(":")
        address, _, length = rest.partition("/")
        return f"{family}:{_ipv6(address) if ':' in address else address}/{length}"

    return " ".join(map(prefix, words))


def service_parameter(key: str, value: str) -> str:
    if key == "ipv6hint":
        return ",".join(map(_ipv6, value.split(",")))
    return ",".join(sorted(value.split(","))) if key == "mandatory" else value


#: The forms that take one token.
SINGLE: dict[str, Callable[[str], str]] = {
    "number": number,
    "seconds": seconds,
    "ipv4": _ipv4,
    "ipv6": _ipv6,
    "string": string,
    "caseless": str.lower,
    "type": record_type,
    "time": _time,
    "algorithm": lambda word: number(str(_ALGORITHMS.get(word.upper().replace("-", ""), word))),
    "nsap": lambda word: word.lower().replace(".", ""),
    "locator": lambda word: ":".join(group.zfill(4) for group in word.lower().split(":")),
}
#: The forms that take the rest of the record.
REST: dict[str, Callable[[Sequence[str]], str]] = {
    "strings": lambda words: repr(list(map(string, words))),
    "words": " ".join,
    "base64": "".join,
    "hex": _hex,
    "types": lambda words: " ".join(sorted(set(map(record_type, words)))),
    "set": lambda words: " ".join(sorted({word.lower() for word in words})),
    "location": _location,
    "prefixes": _prefixes,
}
