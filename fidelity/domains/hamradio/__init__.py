"""Amateur radio logs in ADIF, as tagged text (ADI) and as XML (ADX).

Content is each contact's fields, the header and comments. Ignored are the order of contacts and fields,
the case of names and codes, and empty fields. Lengths are checked, not compared.
https://adif.org/adif
"""

from fidelity.tree import Domain, Format, Group, Source


def _read_adi(source: Source) -> Group:
    from fidelity.domains.hamradio.adi import read_adi

    return read_adi(source)


def _read_adx(source: Source) -> Group:
    from fidelity.domains.hamradio.adx import read_adx

    return read_adx(source)


# Plain text, then a field or the end of the header. Prose that quotes a field has no second tag next to it.
_ADI = (
    r"""\A(?:[^<`"'{]++|(?<=\w)'|<(?=[\w.+-]++(?:@|://)))*+"""
    r"(?i:<eoh>|<\w++:\d++(?::\w)?>[^<\n]{0,60}+)\s*+(?i:<\w++:\d++(?::\w)?>|<eo[hr]>)"
)
_ADX = r"\A\s*+(?:(?:<\?[^>]*+>|<!--(?>(?s:.*?)-->))\s*+)*+<ADX[\s>]"

DOMAIN = Domain(
    "hamradio",
    [
        Format("adi", _read_adi, (".adi", ".adif"), pattern=_ADI),
        Format("adx", _read_adx, (".adx",), pattern=_ADX),
    ],
    aliases=("adif", "adi", "adx"),
    summary="amateur radio logs: ADIF, as ADI and ADX",
    files="pooled",
)
