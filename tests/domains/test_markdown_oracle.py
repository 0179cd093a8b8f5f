"""What we read, against markdown-it-py."""

import random

import pytest
from markdown_it import MarkdownIt
from support import FIXTURES, codes, nodes

import fidelity

ORACLE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
BLOCKS = {
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "list_item_open": "item",
    "blockquote_open": "quote",
    "heading_open": "heading",
    "fence": "code block",
    "code_block": "code block",
    "hr": "rule",
    "table_open": "table",
}

# Only what the oracle knows: no footnotes, maths or front matter.
PLAIN = """\
Moorings
========

Tie up at the *inner* wall, **never** at [the steps](/steps "Slippery") or ~~the slip~~.
Call `VHF 12`\\
before you enter &amp; wait for [the light][signal].

> Boats over 12 m
lie outside.
> - fenders
>
>       out
# Fees
2. Pay at the hut

   ```text
   a\tb
   ```
3. Show ![the disc](disc.png)
   * on the mast
\t* or the rail
***
| Length | Night |
|:--|--:|
| under 8 m | 14 |

[signal]: </signal light>
"""
REPORT = (FIXTURES / "markdown/annual-report.md").read_text(encoding="utf-8")
PIECES = [*'*_`\n\t #[]()<>\\|!&"', "**", "```", "\n\n", "    ", "> ", "- ", "1. ", "---", "===", "~~", "  \n"]


def mutations(text, count):
    rng = random.Random(7)
    for _ in range(count):
        at = rng.randrange(len(text))
        if rng.random() < 0.3:
            at = text.rfind("\n", 0, at) + 1
        yield text[:at] + rng.choice(["", rng.choice(PIECES)]) + text[at + rng.randrange(3) :]


def test_blocks_and_their_lines():
    expected = [(BLOCKS[token.type], token.map[0] + 1) for token in ORACLE.parse(PLAIN) if token.type in BLOCKS]
    blocks = [node for node in nodes(fidelity.parse(PLAIN, "markdown")) if node.kind.name in BLOCKS.values()]
    assert [(node.kind.name, PLAIN.count("\n", 0, node.start) + 1) for node in blocks] == expected


def test_words_targets_and_code():
    document = fidelity.parse(PLAIN, "markdown")
    tokens = [each for token in ORACLE.parse(PLAIN) for each in token.children or [token]]
    words = "".join(token.content for token in tokens if token.type in ("text", "code_inline", "image"))
    ours = "".join(
        node.shown for node in nodes(document) if node.kind.name in ("paragraph", "header", "cell", "figure")
    )
    assert ours.replace(" ", "") == words.replace(" ", "")
    targets = [token.attrs[name] for token in tokens for name in ("href", "src") if name in token.attrs]
    assert [node.meaning for node in nodes(document) if node.kind.name in ("link", "image")] == targets
    code = [
        token.content.removesuffix("\n") for token in tokens if token.type in ("code_inline", "code_block", "fence")
    ]
    assert [node.meaning for node in nodes(document, "code")] == code


@pytest.mark.parametrize(
    "text", [PLAIN, REPORT[REPORT.index("# Annual") : REPORT.index("[^count]:")]], ids=["plain", "report"]
)
def test_what_renders_differently_is_never_intact(text):
    def rendered(markdown):
        return "".join(ORACLE.render(markdown).split())

    seed, expected = fidelity.parse(text, "markdown"), rendered(text)
    different = [candidate for candidate in mutations(text, 250) if rendered(candidate) != expected]
    assert len(different) > 100
    for candidate in different:
        report = fidelity.score(seed, candidate)
        assert not report.intact, candidate
        assert "parser-failed" not in codes(report)
