"""The reasoning with which some models begin a reply."""

from __future__ import annotations

from fidelity.gate.patches.chatter import REASONING
from fidelity.gate.replies.page import Page
from fidelity.gate.replies.seed import Seed


def skip_reasoning(page: Page, seed: Seed) -> int:
    """The first line after the reasoning. If the answer begins on the reasoning's last line, that is cut to it."""
    start = _after_unopened(page, seed)
    while (tag := REASONING.match(page.at(first := page.below(start - 1)))) and tag[1] not in seed.tags:
        closing = f"</{tag[1]}>"
        end = next((index for index in range(first, len(page.plain)) if closing in page.plain[index]), None)
        if end is None:
            page.note("no-document", "The reply ends within its reasoning. Reason less, and send the document.", first)
            return len(page.plain)
        page.lines[end] = page.lines[end].partition(closing)[2]
        page.plain[end] = page.plain[end].partition(closing)[2].strip()
        if page.plain[end]:
            return end
        start = page.below(end)
    return start


def _after_unopened(page: Page, seed: Seed) -> int:
    """Some chat templates put `<think>` in the prompt, so that the reply has only the closing tag."""
    if "</think>" not in page.plain or "</think>" in seed.lines or seed.begins_with(page.at(page.below(-1))):
        return 0
    end = page.plain.index("</think>")
    above = page.plain[:end]
    is_content = any("<think" in line for line in above) or sum(line.startswith("```") for line in above) % 2
    return 0 if is_content else page.below(end)
