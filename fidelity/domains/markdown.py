"""Markdown: CommonMark (https://spec.commonmark.org/), GitHub's extensions (https://github.github.com/gfm/),
footnotes, maths and front matter.

Content is what a reader of the rendered page is given, and what the file holds besides: comments,
front matter and unused definitions. Ignored are wrapping, the choice among markers that mean the
same, list numbers after the first, and the labels and places of footnotes and used link definitions.
"""

from fidelity.tree import Domain, Format, Group, Source


def _read(source: Source) -> Group:
    from fidelity.syntax.markdown import read_markdown

    return read_markdown(source)


_SIGNS = (
    r"^#{1,6} \S.*\n\n|^#{2,6} \S|^(?:```|~~~)[\w+-]*$|^\S.*\n={3,}$|^\[\^[^\]\s]{1,50}\]: "
    r"|^\|? ?:?-{3,}+:? ?\| ?:?-{3}|\w\]\([^\s()]{1,200}[./][^\s()]{1,200}\)"
)

DOMAIN = Domain(
    "markdown",
    [Format("markdown", _read, (".md", ".markdown", ".mdown", ".mkd"), pattern=_SIGNS, generic=True)],
    aliases=("md", "commonmark", "gfm"),
    summary="CommonMark and GitHub's Markdown, with footnotes, maths and front matter",
)
