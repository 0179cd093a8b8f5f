"""The documents in a model's reply, without its chatter, and what is wrong with the reply."""

from __future__ import annotations

from dataclasses import dataclass, field

from fidelity.errors import SourceError
from fidelity.gate.replies.bare import bare_blocks
from fidelity.gate.replies.blocks import find_blocks
from fidelity.gate.replies.choosing import choose
from fidelity.gate.replies.elisions import note_elisions
from fidelity.gate.replies.framing import is_bare
from fidelity.gate.replies.page import Page
from fidelity.gate.replies.reasoning import skip_reasoning
from fidelity.gate.replies.remarks import note_remarks
from fidelity.gate.replies.seed import Seed
from fidelity.sources import Input
from fidelity.tree import Document, Problem


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """What `read_reply` returns."""

    #: The text of the one document that has no name, or else each file's text by its name.
    document: str | dict[str, str]
    #: In the reply's order. While there is one, `document` is only a guess.
    problems: tuple[Problem, ...]
    #: The files whose names no label gave, but a sentence nearby, a likeness to a file of the seed, or nothing.
    _guessed: frozenset[str] = field(default=frozenset(), repr=False, compare=False)


def read_reply(reply: str | bytes, seed: Input | Document | None = None) -> Reply:
    """Take the documents out of a reply. The seed names the files to expect, and tells content from chatter."""
    if not isinstance(reply, str | bytes | bytearray | memoryview):
        raise SourceError(f"a reply is str or bytes, not {type(reply).__name__}; pass the text that the model wrote")
    page, known = Page(reply if isinstance(reply, str) else bytes(reply)), Seed(seed)
    start = skip_reasoning(page, known)
    blocks, outside = find_blocks(page, known, start)
    if is_bare(page, known, blocks, outside):
        blocks, outside = bare_blocks(page, known, start)
    files = choose(page, known, blocks)
    note_elisions(page, known, files)
    note_remarks(page, known, files, outside)
    if not page.noted and not any(name or block.size for name, block in files.items()):
        page.note("no-document", "The reply holds no document. Send the whole document, in a fenced block.", 0)
    texts = {name: block.text for name, block in files.items()}
    guessed = frozenset(name for name, block in files.items() if block.mentioned or not block.name)
    return Reply(document=texts if any(texts) else texts.get("", ""), problems=page.problems(), _guessed=guessed)
