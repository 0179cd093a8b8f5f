"""Slide decks: Markdown for Marp, Slidev, reveal.js and pandoc, outlines with positions, and PowerPoint's PPTX.

Content is the slides in order, with all that they show, and their notes, comments and settings. Ignored is what
Markdown ignores, and in PPTX how runs are split, ids, fonts and alignment.

https://marpit.marp.app/markdown, https://sli.dev/guide/syntax, https://revealjs.com/markdown/,
https://pandoc.org/MANUAL.html#slide-shows,
https://ecma-international.org/publications-and-standards/standards/ecma-376/
"""

import re
from collections.abc import Sequence

from fidelity.domains.slides.breaks import with_slides_joined
from fidelity.domains.slides.layouts import with_layouts_compared
from fidelity.options import Options
from fidelity.syntax.archives import is_office_file
from fidelity.syntax.patterns import compiled
from fidelity.syntax.reconciling import file_by_file
from fidelity.tree import Domain, Format, Group, Node, Side, Source

_SETTING = r"\A\s*+---[ \t]*+\n(?:(?!---).*+\n)*?"
# A page about decks shows their signs too, but in code.
_OUTSIDE_CODE = r"\A(?> *+(?P<fence>`{3,}+|~{3,}+).*+\n(?:(?! *+(?P=fence)).*+\n)*+(?:.*+\n)?|.*+\n)*?"
#: What only a deck has. A file with the signs of several formats is in the first of them.
_SIGNS = {
    "marp": rf"{_SETTING}marp: *+true|{_OUTSIDE_CODE}<!--\s*+(?:_class|_?paginate|headingDivider): ",
    "outline": rf"{_SETTING}total_slides:|{_OUTSIDE_CODE}## .*\[@\(\d++,\d++\)",
    "slidev": rf"{_SETTING}(?:drawings:|mdc: true|canvasWidth:|highlighter: shiki|theme: (?:seriph|apple-basic))"
    rf"|{_OUTSIDE_CODE}\n---\n(?:layout|transition|src): .*+\n(?:\w++: .*+\n){{0,9}}+---$",
    "pandoc": rf"{_SETTING}(?:slide-level:|aspectratio:|(?:format|output):\s*+(?:revealjs|beamer|ioslides|slidy|pptx))"
    rf"|{_OUTSIDE_CODE}:::++ *+(?:notes|\{{\.notes\}}|incremental)[ :]*+$",
    "reveal": rf"{_SETTING}(?:revealOptions|verticalSeparator):"
    rf"|{_OUTSIDE_CODE}(?! {{4}})[^`\n]*?<!-- ?\.(?:slide|element):",
}
#: What else tells the formats apart, in a file that is known to be a deck.
_HINTS = {
    "slidev": r"\n\n---\n[a-z]\w*+: .*+\n(?:.++\n){0,9}?---$",
    "pandoc": r"\A% |^:::",
    "reveal": r"^Notes?:|\n\n--(?:--)?\n",
}
#: Without one of these, the search for a format's signs is spared.
_CLUES = {"marp": ("marp:", "_class: ", "paginate: ", "headingDivider: "), "outline": ("total_slides:", "[@(")}
_FIGURE = compiled(r"\n\[(?:IMAGE|CHART): ")
_HEAD = 30_000


def _dialect(head: str) -> str | None:
    signs = (*_SIGNS.items(), *_HINTS.items())
    likely = ((name, sign) for name, sign in signs if any(word in head for word in _CLUES.get(name, ("",))))
    name = next((name for name, sign in likely if re.search(sign, head, re.MULTILINE)), None)
    return "outline" if name in ("pandoc", None) and _FIGURE.search(head) else name


def _markdown(name: str) -> Format:
    def read(source: Source) -> Group:
        from fidelity.domains.slides.markdown import read_deck

        return read_deck(source, name)

    def sniff(source: Source) -> bool:
        """With no sign, a candidate is read as its seed was, and a seed is parted by its rules or else its headings."""
        if is_office_file(source):
            return False
        head = source.text[:_HEAD]
        if (key := f"dialect {source.index}") not in source.shared:
            source.shared[key] = _dialect(head)
        if dialect := source.shared[key]:
            # An outline has pandoc's notes. A seed with no other sign goes to pandoc, which is asked first.
            return dialect == name or (name, dialect) == ("outline", "pandoc")
        return name != "pandoc" or "\n\n---\n" not in head

    return Format(name, read, (".md", ".markdown"), pattern=_SIGNS[name], sniff=sniff)


def _read_pptx(source: Source) -> Group:
    from fidelity.domains.slides.presentation import read_presentation

    return read_presentation(source)


def _reconcile(seed: Side, candidate: Side, _options: Options) -> tuple[Node, Node, Sequence[str]]:
    if "pptx" in seed.formats & candidate.formats:
        from fidelity.domains.slides.near import reconcile_looks

        return reconcile_looks(*with_layouts_compared(seed.root, candidate.root))
    if "pptx" in seed.formats | candidate.formats:
        return *with_layouts_compared(seed.root, candidate.root), ()
    return *file_by_file(seed.root, candidate.root, with_slides_joined), ()


DOMAIN = Domain(
    "slides",
    [
        *map(_markdown, ("pandoc", "reveal", "marp", "slidev", "outline")),
        Format(
            "pptx",
            _read_pptx,
            (".pptx", ".pptm", ".ppsx", ".potx"),
            pattern=r"\APK\x03\x04(?s:.*?)ppt/",
            sniff=is_office_file,
            binary=True,
            presentation=("place",),
        ),
    ],
    aliases=("pptx", "marp", "slidev", "powerpoint"),
    summary="slide decks in Markdown or PPTX",
    reconcile=_reconcile,
)
