"""The pages of the manual, and the fenced blocks in them."""

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from support import ROOT

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md"))]

_FILE_NAME_AT_THE_END = re.compile(r"`([\w./-]*\.[a-z]+)`:\Z")


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str
    #: The file that the block shows, if the paragraph before it ends in its name and a colon.
    file: str | None


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def tokens_of(text):
    return MarkdownIt("commonmark").enable("table").parse(text)


def blocks_in(text):
    """Indented blocks too, which have no language."""
    blocks, lead = [], ""
    for token in tokens_of(text):
        if token.type == "inline":
            lead = token.content
        elif token.type in ("fence", "code_block"):
            named = token.info not in ("sh", "console") and _FILE_NAME_AT_THE_END.search(lead)
            blocks.append(Block(token.map[0] + 1, token.info, token.content, named[1] if named else None))
            lead = ""
    return blocks


def files_shown(page):
    return {block.file: block.text for block in blocks_in(text_of(page)) if block.file}


def commands_in(block):
    """Each command, with the output that a console block shows for it, or else None."""
    text = block.text.replace("\\\n", "")
    if block.language == "console":
        before, *parts = re.split(r"(?m)^\$ (.*)\n", text)
        assert not before, "a console block starts with a command"
        return list(zip(parts[::2], parts[1::2], strict=True))
    lines = [re.sub(r"(^|\s+)# .*", "", line) for line in text.splitlines()] if block.language == "sh" else []
    return [(command, None) for line in lines if line for command in line.split(" && ")]
