"""The fenced and tagged blocks of a reply, each with its name."""

from __future__ import annotations

import re

from fidelity.gate.patches.chatter import REASONING
from fidelity.gate.replies.fences import Fence, closing_fence, find_fences
from fidelity.gate.replies.names import attribute_name, label_name, mentioned_name, read_info
from fidelity.gate.replies.page import SHORT, Block, Page
from fidelity.gate.replies.seed import Seed

_TAG = re.compile(
    r"<(file|(?:(?:updated|edited|revised|final|new)[_-])?(?:document|file|text)|answer|output|result|artifact|antArtifact)"
    r"(\s[^<>]{0,400}+)?(?<!/)>"
)
# A document that begins on the line of its fence.
_EARLY_START = re.compile(r"""(\w*+) ?([{\[]\s*+(?:["{\[].*+)?|\[\d++,.*+|<[?!].*+|<(?:svg|html)\b.*+)""")
_ONE_LINE = re.compile(r"```(\w*+) ?([{\[<].*)```")
_CDATA = ("<![CDATA[", "]]>")
_UNCLOSED = (
    "The block that opens on line {} is never closed, so the reply may be cut off. Send it whole, and end it with {}."
)
_NESTED = (
    "The fence on line {} may close the document or open a block within it."
    " Put the document in a fence that is longer than any within it."
)


def find_blocks(page: Page, seed: Seed, start: int) -> tuple[list[Block], list[int]]:
    """The blocks, and the lines outside them that are neither blank nor reasoning."""
    fences = find_fences(page, start)
    positions = {fence.line: position for position, fence in enumerate(fences)}
    blocks: list[Block] = []
    outside: list[int] = []
    index = floor = start
    unclosed_reasoning = False
    while index < len(page.plain):
        line, block = page.plain[index], None
        position = positions.get(index)
        if position is not None and _opens(page, seed, fences[position]):
            block, end = _fenced(page, seed, fences, position)
        elif line[:1] == "`" and (whole := _ONE_LINE.fullmatch(line)):
            block, end = Block(index, index, [whole[2]], language=whole[1]), index
        elif line[:1] == "<" and (tag := _TAG.match(line)) and _is_wrapper(page, seed, tag, index):
            block, end = _tagged(page, tag, index)
        elif line[:1] == "<" and not unclosed_reasoning and (tag := REASONING.match(line)) and line not in seed.lines:
            end = closing_tag(page, tag[1], index)
            unclosed_reasoning = end == len(page.plain)
            if not unclosed_reasoning:
                index = floor = end + 1
                continue
        if block:
            glued = position is not None and fences[position].glued
            lead = index if glued else page.above(index, floor)
            _name(block, line.partition("```")[0].strip() if glued else page.at(lead), seed)
            if not block.name and lead >= 0 and not glued:
                # A heading may name the file, with a sentence between it and the block.
                heading = page.at(page.above(lead, floor))
                block.name = label_name(heading, seed) if heading.startswith(("#", "**", "<")) else ""
                block.mentioned = bool(block.name)
            blocks.append(block)
            index = floor = end + 1
        else:
            if line:
                outside.append(index)
            index += 1
    return blocks, outside


def closing_tag(page: Page, name: str, first: int) -> int:
    """The line that ends with the tag that closes this one, or the number of lines."""
    opening, closing = (f"<{name}>", f"<{name} "), f"</{name}>"
    depth = 0
    for index in range(first, len(page.plain)):
        line = page.plain[index]
        depth += line.startswith(opening) and not line.endswith("/>")
        if line.endswith(closing) and (depth := depth - 1) <= 0:
            return index
    return len(page.plain)


def _opens(page: Page, seed: Seed, fence: Fence) -> bool:
    if fence.glued:
        return bool(fence.info) and page.plain[fence.line] not in seed.lines
    if fence.run[0] == "`" or (fence.info and (fence.twin or len(fence.run) < 6)):
        return True
    # Tildes also underline a title, or part two scenes.
    lead = page.at(page.above(fence.line))
    if not lead or lead.endswith(":") or label_name(lead, seed):
        return bool(fence.twin) or fence.run not in seed.lines
    return bool(fence.twin and page.at(fence.line + 1)) and len(page.at(fence.line - 1)) != len(fence.run)


def _fenced(page: Page, seed: Seed, fences: list[Fence], position: int) -> tuple[Block, int]:
    fence = fences[position]
    last, doubt = closing_fence(page, seed, fences, position)
    end = fences[last].line if last < len(fences) else len(page.lines)
    lines = page.lines[fence.line + 1 : end]
    doubts = [("ambiguous-reply", _NESTED.format(doubt.line + 1), doubt.line)] if doubt else []
    if last == len(fences):
        doubts.append(("unclosed-fence", _UNCLOSED.format(fence.line + 1, fence.run), fence.line))
    elif fences[last].glued or (fence.run[0] == "`" and len(fences[last].run) >= len(fence.run) + 3):
        # A document's own last fence may be glued to the closing one, too.
        lines.append(page.lines[end].rstrip()[: -len(fence.run)])
    if fence.indent:
        opening = page.lines[fence.line]
        margin = opening[: opening.index(fence.run)]
        margin = margin if margin.isspace() else " " * fence.indent
        if all(line.startswith(margin) or line.isspace() for line in lines):
            lines = [line.removeprefix(margin) for line in lines]
    if early := _EARLY_START.fullmatch(fence.info):
        opening = page.lines[fence.line]
        lines.insert(0, opening[opening.index(early[2]) :])
        return Block(fence.line, fence.line, lines, language=early[1], doubts=tuple(doubts)), end
    language, name = read_info(fence.info, seed)
    return Block(fence.line, fence.line + 1, lines, name, language=language, doubts=tuple(doubts)), end


def _is_wrapper(page: Page, seed: Seed, tag: re.Match[str], index: int) -> bool:
    """Whether a tag is the reply's, and not an element of an XML document."""
    name = attribute_name(tag[2] or "")
    if seed and tag[1] in seed.tags:
        return bool(name and seed.name_for(name)) and page.plain[index] not in seed.lines
    if seed or (name and tag[1] in ("file", "document")):
        return True
    return not tag[2] and not (page.plain[index][tag.end() :] or page.at(page.below(index))).startswith("<")


def _tagged(page: Page, tag: re.Match[str], index: int) -> tuple[Block | None, int]:
    name = attribute_name(tag[2] or "")
    if not name and _TAG.match(page.at(page.below(index))):
        return None, index
    end = closing_tag(page, tag[1], index)
    lines = page.lines[index : end + 1]
    doubts = []
    if end < len(page.lines):
        last = lines.pop().rstrip().removesuffix(f"</{tag[1]}>")
        lines += [last] if last.strip() else []
    else:
        doubts.append(("unclosed-fence", _UNCLOSED.format(index + 1, f"</{tag[1]}>"), index))
    lines[0] = lines[0].partition(">")[2]
    filled = [at for at, line in enumerate(lines) if line.strip()] or [0]
    first, last = lines[filled[0]].strip(), lines[filled[-1]].strip()
    fence = last if len(last) >= 3 and not last.strip("`") else None
    if len(filled) > 1 and ((fence and first.startswith(fence) and _wraps(lines, filled)) or (first, last) == _CDATA):
        return Block(index, index + filled[0] + 1, lines[filled[0] + 1 : filled[-1]], name, doubts=tuple(doubts)), end
    skipped = int(not lines[0].strip())
    return Block(index, index + skipped, lines[skipped:], name, doubts=tuple(doubts)), end


def _wraps(lines: list[str], filled: list[int]) -> bool:
    """Whether the first and last fence are a pair, and not those of a document that begins and ends with code."""
    fence = lines[filled[-1]].strip()
    inner = next((line for at in filled[1:-1] if (line := lines[at].strip()).startswith(fence)), None)
    return inner != fence or lines[filled[0]].strip()[len(fence) :] in ("markdown", "md")


def _name(block: Block, lead: str, seed: Seed) -> None:
    block.lead = lead[-SHORT:]
    if block.name:
        return
    first = block.lines[0].strip() if block.lines else ""
    if seed and first not in seed.lines and seed.name_for(name := label_name(first, seed)):
        block.name, block.start, block.lines = name, block.start + 1, block.lines[1:]
    elif name := label_name(lead, seed):
        block.name = name
    elif name := mentioned_name(lead, seed):
        block.name, block.mentioned = name, True
