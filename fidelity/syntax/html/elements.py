"""What the parser gives, and what the standard says of each tag."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from fidelity.syntax.tokens import word_set
from fidelity.tree import NOWHERE, Node

# The names of what stands among elements and is none.
TEXT = "#text"
COMMENT = "#comment"
DOCTYPE = "#doctype"
UNPARSED = "#unparsed"

#: A no-break space is not among them.
BLANKS = " \t\n\f\r"

HEADINGS = word_set("h1 h2 h3 h4 h5 h6")
SECTIONS = word_set("thead tbody tfoot")
CELLS = word_set("td th")
TABLE_PARTS = SECTIONS | CELLS | word_set("caption colgroup col tr")
VOID = word_set("area base basefont bgsound br col embed frame hr img input keygen link meta param source track wbr")
#: Their content is text, whatever it looks like.
RAW_TEXT = word_set("script style title textarea xmp iframe noembed noframes plaintext")
PREFORMATTED = word_set("pre listing xmp plaintext textarea")
CLOSES_PARAGRAPH = HEADINGS | word_set(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption figure footer form "
    "header hgroup hr li listing main menu nav ol p plaintext pre search section summary table ul xmp"
)
#: White space beside these is not rendered.
BLOCKS = CLOSES_PARAGRAPH | TABLE_PARTS | word_set("head legend optgroup option frameset frame")


class Attribute(NamedTuple):
    """Its value, and its offsets from the end of the tag's name."""

    value: str
    start: int
    end: int


@dataclass(slots=True, eq=False, repr=False)
class Element:
    """An element; or, under one of the names that begin with `#`, text or the like.

    name: in lower case, even in SVG, where a browser restores the capitals.
    foreign: `svg` or `math` for an element of those languages, else "".
    attributes_at: the offset that those of its attributes count from.
    """

    name: str
    start: int
    end: int
    text: str = ""
    foreign: str = ""
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    attributes_at: int = NOWHERE
    children: list[Element] = field(default_factory=list)
    #: What `Source.raw` made of unparsed text.
    raw: Node | None = None
    # Only while it is open, so that a finished tree has no cycles.
    parent: Element | None = None
    is_open: bool = False
    # Filled in by `layout.lay_out`.
    has_words: bool = False
    splits: bool = False
    touches: tuple[str, ...] = ()

    @property
    def is_written(self) -> bool:
        """Whether it has a start tag of its own, and is not implied or repeated."""
        return self.attributes_at > self.start

    def get(self, attribute: str) -> str:
        found = self.attributes.get(attribute)
        return found.value if found else ""

    def copy(self, at: int) -> Element:
        """An empty element with the same tag, which goes on at an offset."""
        return Element(self.name, at, at, attributes=self.attributes, attributes_at=self.attributes_at)


class Page(NamedTuple):
    """One file.

    body: also holds the doctype, the head and the comments around them, in order.
    html: has only its attributes.
    context: equal where like text gives like elements, and None if tags were moved or repeated to mend the page.
    """

    html: Element
    body: Element
    context: tuple[bool, bool] | None
