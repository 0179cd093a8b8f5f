"""A package (ECMA-376 part 2): a zip file of parts, most of them XML, tied by relationships."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from fidelity.errors import SourceError
from fidelity.syntax.archives import COMPOUND_FILE, digest_of, read_archive
from fidelity.syntax.office.elements import Element, child, children, local, text_of
from fidelity.syntax.patterns import compiled
from fidelity.tree import SYNTAX, Kind, Node, Source, Text, Value

PART = Kind("part", loose=True)
PROPERTY = Kind("property", "remark", loose=True)

#: The code of the problem that a relationship names a part which is not there.
MISSING_PART = "missing-part"

# What programs note for themselves at each save.
_PLUMBING = compiled(
    r"\[content_types\]\.xml|(?:.*/)?_rels/[^/]*\.rels|docprops/(?:app\.xml|thumbnail\.\w+)"
    r"|\w+/(?:printersettings/.*|theme/theme\w*\.xml)|\[trash\]/.*|customxml/itemprops\d*\.xml"
)
# LibreOffice turns these into properties of the user's.
_OF_THE_PROGRAM = ("AppVersion", "DocSecurity", "HyperlinksChanged", "LinksUpToDate", "ScaleCrop", "ShareDoc")
# Parsing a part again counts this many times its size, since a few bytes can ask for it.
_REPARSING = 20
_DESCRIPTIVE = ("title", "subject", "description", "keywords", "category")


class Relationship(NamedTuple):
    """kind: the last word of its type, as `worksheet`. target: a part's name, or if external an address."""

    kind: str
    target: str
    external: bool


class Package:
    """The parts of a package. It keeps count of those that were read, so that the rest can be kept by digest."""

    def __init__(self, source: Source, suffix: str) -> None:
        if source.data.startswith(COMPOUND_FILE):
            older = suffix.removesuffix("x")
            raise SourceError(f"it is encrypted, or in the older {older} format; save it as {suffix} with no password")
        self._source = source
        members = read_archive(source)
        # Names of parts know no case.
        self._parts = {_part_name(name): data for name, data in members.items()}
        self._unread = {_part_name(name): name for name in members}
        self._relationships: dict[str, dict[str, Relationship]] = {}
        self._parsed: set[str] = set()
        self._digests: dict[tuple[Kind, str], Value] = {}

    def main_part(self) -> str:
        for part in self.related("", "officeDocument"):
            if part in self._parts:
                return part
        raise SourceError("a zip file, but no office document")

    def relationships(self, part: str) -> dict[str, Relationship]:
        """Those of a part, or for "" of the package, by their ids."""
        if part not in self._relationships:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            found = self._relationships[part] = {}
            for element in children(self.xml(listing) if listing in self._parts else None):
                target, external = element.get("Target", ""), element.get("TargetMode") == "External"
                if not external:
                    target = _part_name(posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))))
                kind = element.get("Type", "").rpartition("/")[2]
                found[element.get("Id", "")] = Relationship(kind, target, external)
        return self._relationships[part]

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind that a part refers to."""
        found = self.relationships(part).values()
        return list(dict.fromkeys(each.target for each in found if each.kind == kind and not each.external))

    def follow(self, part: str, element: Element, name: str = "id") -> Relationship | None:
        """The relationship that an element of a part names, in an attribute such as `r:id`."""
        ids = (value for key, value in element.items() if key.endswith(f"relationships}}{name}"))
        found = self.relationships(part).get(identifier := next(ids, ""))
        if found:
            # A long address that is used many times expands the document.
            self._source.unpack(len(found.target))
        elif identifier:
            self._source.problem("undefined-relationship", f"{part} has no relationship {identifier[:40]}")
        return found

    def data(self, part: str) -> bytes | None:
        """A part's bytes, or None and a problem if it is missing."""
        data = self._parts.get(part)
        if data is None:
            self._source.problem(MISSING_PART, f"the part {part} is missing")
        elif self._unread.pop(part, None) is None:
            # A part that is read many times expands the document as a zip bomb would.
            self._source.unpack(len(data))
        return data

    def digest(self, kind: Kind, part: str) -> Value:
        """A part by its digest, which is worked out once however often the part is used."""
        if (kind, part) not in self._digests:
            self._digests[kind, part] = digest_of(kind, _canonical(self.data(part) or b""))
        return self._digests[kind, part]

    def ignore_all(self, *parts: str) -> None:
        """Ignore the parts, and whatever they refer to."""
        waiting, seen = list(parts), set(parts)
        while waiting:
            self.ignore(each := waiting.pop())
            targets = {found.target for found in self.relationships(each).values() if not found.external} - seen
            seen |= targets
            waiting += sorted(targets)

    def ignore(self, part: str) -> None:
        self._unread.pop(part, None)

    def ignore_related(self, part: str, *kinds: str) -> None:
        for kind in kinds:
            for each in self.related(part, kind):
                self.ignore(each)

    def ignore_unread(self, part: str, *kinds: str) -> None:
        """Ignore the related parts of these kinds that nothing has read, with whatever they refer to."""
        self.ignore_all(*(each for kind in kinds for each in self.related(part, kind) if each in self._unread))

    def xml(self, part: str) -> Element | None:
        """A part's root. Of a damaged part it holds what comes before the damage, and there is a problem."""
        root = None
        for root in self.stream(part, None):  # noqa: B007
            pass
        return root

    def stream(self, part: str, tag: str | None, skip: re.Pattern[bytes] | None = None) -> Iterator[Element]:
        """Each element with this local name as it is completed, to be cleared by the caller; and last the root.

        `skip` matches markup that says nothing, and is much quicker to cut out than to parse.
        """
        data = self.data(part)
        if data is None:
            return
        if part in self._parsed:
            self._source.unpack(_REPARSING * len(data))
        self._parsed.add(part)
        if skip and b"<![CDATA[" not in data:
            data = skip.sub(b"", data)
        events = etree.iterparse(
            io.BytesIO(data),
            tag=f"{{*}}{tag or 'none'}",
            resolve_entities=False,
            no_network=True,
            remove_comments=True,
            remove_pis=True,
        )
        try:
            for _, element in events:
                yield element
            root = events.root
        except etree.XMLSyntaxError as error:
            self._damaged(part, error.msg)
            root = _recovered(data) if tag is None else None
        if root is not None:
            if root.getroottree().docinfo.doctype:
                self._damaged(part, "a part may have no DOCTYPE")
            yield root

    def _damaged(self, part: str, why: str) -> None:
        # The digest ties the problem to these bytes, since what was not read may differ too.
        self._source.problem(SYNTAX, f"the part {part} is damaged: {why}", digest_of(PART, self._parts[part]))

    def properties(self, *ignored: str) -> list[Node]:
        """The title and the like, and the properties that a user added. Authors and times change at each save."""
        found = []
        for part in self.related("", "core-properties"):
            found += [(local(each), each) for each in children(self.xml(part)) if local(each) in _DESCRIPTIVE]
        for part in self.related("", "custom-properties") + self.related("", "customProperties"):
            named = ((each.get("name", ""), each) for each in children(self.xml(part)))
            found += [(name, each) for name, each in named if name not in (*_OF_THE_PROGRAM, *ignored)]
        texts = ((name, _property_text(name, element)) for name, element in found)
        return [Text(PROPERTY, text, name=name, title=f"property {name}") for name, text in texts if text.strip()]

    def check_types(self) -> None:
        """A program refuses a package that does not say what type its parts are."""
        if (root := self.xml("[content_types].xml")) is None:
            return
        named = {_part_name(each.get("PartName", "")) for each in children(root, "Override")}
        extensions = {each.get("Extension", "").lower() for each in children(root, "Default")}
        for part in sorted(self._parsed | {part for _, part in self._digests}):
            if part not in named and part.rpartition(".")[2] not in extensions and part != "[content_types].xml":
                self._source.problem("missing-content-type", f"the part {part} has no content type")

    def ignore_folder(self, folder: str) -> None:
        self._unread = {part: name for part, name in self._unread.items() if not part.startswith(f"{folder}/")}

    def unread_parts(self) -> list[Node]:
        """A digest of each part that nothing has read or ignored."""
        return [
            digest_of(PART, _canonical(self._parts[part])).changed(title=name)
            for part, name in sorted(self._unread.items())
            if not _PLUMBING.fullmatch(part)
        ]


def _property_text(name: str, element: Element) -> str:
    """Programs have their own ways to part keywords, and to write a truth value."""
    text = text_of(element)
    if child(element, "bool") is not None:
        return str(text.strip() in ("1", "true")).lower()
    return re.sub("[,;]", " ", text) if name == "keywords" else text


def _part_name(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


def _parser(*, recover: bool) -> etree.XMLParser:
    return etree.XMLParser(resolve_entities=False, no_network=True, remove_blank_text=not recover, recover=recover)


def _recovered(data: bytes) -> Element | None:
    try:
        return etree.fromstring(data, _parser(recover=True))
    except etree.XMLSyntaxError:
        return None


def _canonical(data: bytes) -> bytes:
    """XML without its declaration, indentation and order of attributes; anything else as it is."""
    try:
        return etree.tostring(etree.fromstring(data, _parser(recover=False)), method="c14n")
    except etree.LxmlError:
        return data
