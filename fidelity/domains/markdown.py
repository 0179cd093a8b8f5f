"""Markdown: CommonMark (https://spec.commonmark.org/), GitHub's extensions (https://github.github.com/gfm/),
footnotes, maths and front matter.

Content is what a reader of the rendered page is given, and what the file holds besides: comments,
front matter and unused definitions. Ignored are wrapping, the choice among markers that mean the
same, list numbers after the first, and the labels and places of footnotes and used link definitions.
"""

from collections.abc import Sequence

from fidelity.options import Options
from fidelity.tree import FILE, Domain, Format, Group, Node, Side, Source, rewrite


def _read(source: Source) -> Group:
    from fidelity.syntax.markdown import read_markdown

    return read_markdown(source)


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    return _with_pages_apart(seed.root), _with_pages_apart(candidate.root), ()


def _with_pages_apart(root: Node) -> Node:
    """A file that is compared by its name is a page of its own, whose links do not work from another file."""
    from fidelity.syntax.markdown.labels import Borrowed

    def noted(node: Node) -> Node:
        if not isinstance(node, Borrowed):
            return node
        text = f"{node.shown} (defined in another file)"
        return node.changed(shown=text, meaning=text)

    return root.with_children([rewrite(child, noted) if child.kind.name == FILE else child for child in root.children])


_SIGNS = (
    r"^#{1,6} \S.*\n\n|^#{2,6} \S|^(?:```|~~~)[\w+-]*$|^\S.*\n={3,}$|^\[\^[^\]\s]{1,50}\]: "
    r"|^\|? ?:?-{3,}+:? ?\| ?:?-{3}|\w\]\([^\s()]{1,200}[./][^\s()]{1,200}\)"
)

DOMAIN = Domain(
    "markdown",
    [Format("markdown", _read, (".md", ".markdown", ".mdown", ".mkd"), pattern=_SIGNS, generic=True)],
    aliases=("md", "commonmark", "gfm"),
    summary="CommonMark and GitHub's Markdown, with footnotes, maths and front matter",
    reconcile=_reconcile,
)
