"""Which notation a patch is in."""

from __future__ import annotations

from collections.abc import Mapping

from fidelity.errors import PatchError
from fidelity.gate.patches import blocks, envelopes, strings, unified
from fidelity.gate.patches.chatter import FORMS, REASONING, Reader, cut_off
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
        edits = _read_text(_without_reasoning(_decoded(patch).removeprefix(BOM)))
    elif isinstance(patch, Mapping | list | tuple):
        edits = strings.read_replacements([patch] if isinstance(patch, Mapping) else list(patch))
    else:
        raise PatchError(f"A patch is text, a string replacement or a list of them; not {type(patch).__name__}.")
    if not edits:
        raise PatchError(f"The patch holds no edit. Send {FORMS}.")
    return edits


def _decoded(patch: str | bytes) -> str:
    try:
        return patch if isinstance(patch, str) else mended(Encoding(patch).read(patch))
    except UnicodeError:
        raise PatchError("The patch is not text. Save it as UTF-8.") from None


def _without_reasoning(text: str) -> str:
    """The edits in a model's reasoning are drafts. Its lines stay, empty, so that the others keep their numbers."""
    if tag := REASONING.match(text.lstrip()):
        reasoning, closing, answer = text.partition(f"</{tag[1]}>")
        if not closing:
            raise cut_off("it ends within its reasoning")
    else:
        # Some chat templates put the opening tag in the prompt.
        reasoning, closing, answer = text.partition("\n</think>")
        is_in_hunk = answer.startswith(("\n-", "\n+", "\n "))
        if not closing or "<think>" in reasoning or is_in_hunk or blocks.starts_within_block(answer):
            return text
    return "\n" * (reasoning + closing).count("\n") + answer


def _read_text(text: str) -> list[Edit]:
    """The first opening decides, since an edit may quote another notation."""
    reader = Reader(text)
    has_json = strings.OPENING.search(text)
    for line in reader.lines:
        for opening, read in _NOTATIONS:
            if opening.match(line.lstrip(" \t")):
                edits = read(reader)
                reader.finish()
                return edits
        if has_json and strings.OLD_KEY.search(line):
            break
    return strings.read_json(text)
