"""Drawings in SVG: shapes in their stacking order, with their geometry, paint and text.

Whether a property stands in `style` or in an attribute, the spelling of colours and numbers, and
absolute against relative path commands are not content. https://www.w3.org/TR/SVG2/
"""

import gzip
import io
import zlib

from fidelity.domains.vector.drawing import read_svg
from fidelity.errors import SourceError
from fidelity.syntax.xml.vocabulary import root_pattern
from fidelity.tree import Domain, Format, Group, Source
from fidelity.tree.decoding import decode

_CHUNK = 2**16


def _is_packed(source: Source) -> bool:
    return source.data.startswith(b"\x1f\x8b")


def _unpacked(source: Source) -> bytes:
    chunks = []
    try:
        with gzip.open(io.BytesIO(source.data)) as stream:
            while chunk := stream.read(_CHUNK):
                source.unpack(len(chunk))
                chunks.append(chunk)
    except (OSError, EOFError, zlib.error) as error:
        raise SourceError(f"not a readable gzip file ({error})") from error
    return b"".join(chunks)


def _read_svgz(source: Source) -> Group:
    # A browser may save the file unpacked under this name.
    text = decode(_unpacked(source) if _is_packed(source) else source.data)
    return source._embed(text, read_svg, lambda start, end: (start, end))


DOMAIN = Domain(
    "vector",
    [
        Format("svg", read_svg, (".svg", ".xml"), pattern=root_pattern("svg")),
        Format("svgz", _read_svgz, (".svgz",), sniff=_is_packed, binary=True),
    ],
    aliases=("svg",),
    summary="drawings: SVG",
)
