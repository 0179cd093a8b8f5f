"""`apply_patch` envelopes, from `*** Begin Patch` to `*** End Patch`."""

from __future__ import annotations

import re

from fidelity.errors import PatchError
from fidelity.gate.patches.chatter import Reader, cut_off, signed
from fidelity.gate.patches.edits import Edit, Hunk
from fidelity.gate.patches.headers import at_names
from fidelity.gate.patches.refusals import quoted

OPENING = re.compile(r"""(?:apply_patch ["'])?\*\*\* Begin Patch(?: \*\*\*)?\s*+$""")
CLOSING = re.compile(r"""\*\*\* End Patch(?: \*\*\*)?["']?\s*+$""")
_FILE = re.compile(r"\*\*\* (Add|Delete|Update) File:(.*)")
_CHANGE = re.compile(r"\+|-[^ -]|-  ")
_MOVE = "*** Move to:"
# What a model writes that has a unified diff in mind.
_NO_ANCHOR = re.compile(r"(?:\.\.\.|-\d[\d,]*+ \+\d[\d,]*+)?\s*+(?:@@.*)?")


def read_envelopes(reader: Reader) -> list[Edit]:
    edits = []
    while reader.more():
        reader.align(OPENING, CLOSING)
        if not OPENING.match(reader.peek()):
            reader.skip_chatter()
            continue
        reader.take()
        while not CLOSING.match(reader.peek()):
            if reader.at >= len(reader.lines) - 1:
                raise cut_off("it has no *** End Patch line")
            if header := _FILE.match(reader.peek()):
                reader.take()
                edits.append(_file(reader, header[1], header[2].strip()))
            elif reader.peek().strip():
                raise reader.malformed(
                    "has no place in the envelope. Start each line of a chunk with a space, - or +, each line of a new"
                    " file with +, and close with *** End Patch"
                )
            else:
                reader.take()
        while CLOSING.match(reader.peek()):
            reader.take()
        if _CHANGE.match(reader.peek()):
            raise reader.malformed("stands after *** End Patch. Close the envelope below its last chunk")
    return edits


def _file(reader: Reader, verb: str, name: str) -> Edit:
    if verb == "Delete":
        return Edit(name, action="delete", in_envelope=True)
    if verb == "Add":
        lines = [(line or "+", "") for line in _body(reader, "+")]
        return Edit(name, [Hunk(reader.next_number(), signed(lines))], action="create", in_envelope=True)
    edit = Edit(name, in_envelope=True)
    if reader.peek().startswith(_MOVE):
        edit.action, edit.target = "rename", reader.take().removeprefix(_MOVE).strip()
    if at_names(reader) and all(reader.peek(ahead).endswith(name) for ahead in (0, 1)):
        reader.at += 2
    while hunk := _chunk(reader):
        edit.hunks.append(hunk)
    if not (edit.hunks or edit.target) and reader.more():
        raise PatchError(
            f"The update of {quoted(name)} holds no edit. Give its chunks, as lines after a space, - or +."
        )
    return edit


def _chunk(reader: Reader) -> Hunk | None:
    start = reader.at
    anchors = []
    lines = _body(reader, " -+")
    while not lines and reader.peek().startswith("@@"):
        anchor = reader.take()[2:].strip()
        if not _NO_ANCHOR.fullmatch(anchor):
            anchors.append(anchor.removesuffix(" @@"))
        lines = _body(reader, " -+")
    if not lines:
        reader.at = start
        return None
    hunk = Hunk(reader.next_number(), signed((line, "") for line in lines), anchors=tuple(anchors))
    if reader.peek().rstrip() == "*** End of File":
        reader.take()
        hunk.at_end = True
    return hunk


def _body(reader: Reader, signs: str) -> list[str]:
    """Empty lines have lost their sign, but those at the end only set the parts apart."""
    lines = []
    while reader.more() and reader.peek()[:1] in signs:
        lines.append(reader.take())
    while lines and not lines[-1]:
        lines.pop()
    return lines
