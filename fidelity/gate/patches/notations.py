"""Which notation a patch is in."""

from __future__ import annotations

from collections.abc import Mapping

from fidelity.errors import PatchError
from fidelity.gate.patches import blocks, envelopes, strings, unified
from fidelity.gate.patches.chatter import Reader
from fidelity.gate.patches.edits import Edit
from fidelity.gate.patches.encodings import Encoding
from fidelity.gate.patches.texts import BOM
from fidelity.options import DEFAULTS
from fidelity.tree.decoding import mended

_NOTATIONS = (
    (blocks.OPENING, blocks.read_blocks),
    (envelopes.OPENING, envelopes.read_envelopes),
    (unified.OPENING, unified.read_diff),
)


def read_patch(patch: object) -> list[Edit]:
    if isinstance(patch, str | bytes):
        if len(patch) > DEFAULTS.max_bytes:
            raise PatchError(f"The patch is past the limit of {DEFAULTS.max_bytes:,} bytes. Send it in parts.")
        edits = _read_text(_decoded(patch).removeprefix(BOM))
    elif isinstance(patch, Mapping | list | tuple):
        edits = strings.read_replacements([patch] if isinstance(patch, Mapping) else list(patch))
    else:
        raise PatchError(f"A patch is text, a string replacement or a list of them; not {type(patch).__name__}.")
    if not edits:
        raise PatchError(
            "The patch holds no edit. Send SEARCH/REPLACE blocks, a unified diff, an apply_patch envelope,"
            ' or JSON with "old_str" and "new_str".'
        )
    return edits


def _decoded(patch: str | bytes) -> str:
    try:
        return patch if isinstance(patch, str) else mended(Encoding(patch).read(patch))
    except UnicodeError:
        raise PatchError("The patch is not text. Save it as UTF-8.") from None


def _read_text(text: str) -> list[Edit]:
    """The first opening decides, since an edit may quote another notation."""
    reader = Reader(text)
    has_json = strings.OPENING.search(text)
    for line in reader.lines:
        bare = line.lstrip(" \t")
        for opening, read in _NOTATIONS:
            if opening.match(bare):
                # A fence in a list is indented, with all that it holds.
                indent = line.removesuffix(bare)
                reader.lines = [each.removeprefix(indent) for each in reader.lines]
                edits = read(reader)
                reader.finish()
                return edits
        if has_json and '"old_str"' in line:
            break
    return strings.read_json(text)
