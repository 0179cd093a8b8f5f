"""XML as a tree of typed nodes, by the rules of a `Vocabulary`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from fidelity.syntax.patterns import compiled
from fidelity.syntax.xml.builder import DOCUMENT, other_node, trimmed
from fidelity.syntax.xml.elements import DOCTYPE, Element, Scope, XmlDocument
from fidelity.syntax.xml.namespaces import Declaring
from fidelity.syntax.xml.records import RecordReader
from fidelity.syntax.xml.siblings import Step, name_steps, sort_by_name
from fidelity.syntax.xml.sound import Folded
from fidelity.syntax.xml.tags import BLANKS, located_attributes
from fidelity.syntax.xml.vocabulary import (
    PROSE,
    Field,
    Rule,
    Vocabulary,
    kind_of_element,
    kind_of_implied,
    kind_of_value,
)
from fidelity.syntax.xml.whitespace import Piece, Setting, content_of, line_of
from fidelity.tree import RAW, Group, Node, Source, Value, Verbatim

_RECORD = 3000
_END_TAG = compiled(r"</(?:[^:>]*+:)?+([^\s>]++)\s*+>")
# Each costs a search of the text. A changed address of any further prefix is reported at each name that has it.
_MOST_PREFIXES = 100


class TypedBuilder:
    """Builds a group for each element. A domain overrides the public methods for what its table cannot say.

    What they give must follow from the element, from what it inherits, and from `context`.
    For a `Folded` element only `rule_of` and `element` are sure to be called, and none for what it holds.
    """

    def __init__(self, source: Source, document: XmlDocument, vocabulary: Vocabulary) -> None:
        self.source = source
        self.document = document
        self.vocabulary = vocabulary
        self.root = document.root
        self.namespace = self.root.namespace if self.root else ""
        self.context: Hashable = None
        self._misspelt = dict(self._misspelt_elements()) if document.mended else {}
        self._setting = Setting.DATA
        self._in_record = False
        self._records = RecordReader(source, document.text, vocabulary)
        self._file_context = hash((document.context, self.namespace))
        self._rules: dict[Hashable, Rule] = {}

    def build(self, *, inherited: Hashable = None, preserve_space: bool = False) -> Group:
        """The whole file."""
        self._setting = Setting.PRESERVED if preserve_space else Setting.DATA
        # No DTD is applied, so one that is only named says nothing.
        children = [each for each in self.document.children if each.name != DOCTYPE or "[" in each.text]
        return Group(DOCUMENT, self.content(children, None, None, inherited), 0, len(self.document.text))

    def rule_of(self, element: Element, parent: Element | None) -> Rule:
        """Override this for a rule that depends on what an element holds, and else `rule_by_name`."""
        if parent is None or element in self._misspelt or parent in self._misspelt:
            return self.rule_by_name(element, parent)
        key = element.name, element.namespace, parent.name, parent.namespace
        return self._rules.get(key) or self._rules.setdefault(key, self.rule_by_name(element, parent))

    def rule_by_name(self, element: Element, parent: Element | None) -> Rule:
        """It is asked only once for each pair of names."""
        if (name := self.own_name(element)) is None:
            return self.vocabulary.foreign
        return self.vocabulary.rule(self.own_name(parent) if parent else None, name)

    def element(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        if type(element) is Folded and element.reader:
            is_plain = element.namespace == self.namespace and self._setting is Setting.DATA
            if is_plain and element is not self.root and (node := self._records.read(element, rule)):
                return node
            element.unfold()
        if rule.leaf and not (element.attributes or element.children) and (text := element.text.strip(BLANKS)):
            return self.value(rule.text or PROSE, text, element.start, element.end, self._name(element))
        if rule.qualifier and not element.children and list(element.attributes) == [rule.qualifier]:
            name = f"{self._name(element)} {element.attributes[rule.qualifier]}"
            return self.value(rule.text or PROSE, element.text.strip(BLANKS), element.start, element.end, name)
        nodes, inherited = self.attributes(element, rule, inherited)
        if element.children or element.text:
            outer = self._setting
            pieces, self._setting = (line_of if rule.flowing else content_of)(element, outer, self.document.text)
            nodes += self.content(pieces, element, rule, inherited)
            self._setting = outer
        return self.group(element, rule, nodes)

    def attributes(self, element: Element, rule: Rule, inherited: Hashable) -> tuple[list[Node], Hashable]:
        """Their nodes, and what the children inherit."""
        nodes: list[Node] = []
        if not element.attributes:
            return nodes, inherited
        for (name, text), written, start, _, end in located_attributes(self.document.text, element):
            node = self.value(rule.attributes.get(name, rule.other), text, start, end, f"@{name}")
            node.title = written
            nodes.append(node)
        sort_by_name(nodes)
        return nodes, inherited

    def value(self, field: Field, text: str, start: int, end: int, name: str | None) -> Node:
        """The node of an `@attribute`, of a leaf, or with no name of some text."""
        if node := field.node(text, start, end, name):
            return node
        family = name if field.optional or field.default is not None else None
        kind = kind_of_value(
            "attribute" if name and name[0] == "@" else "text", field.importance, field.optional, family
        )
        node = Value(kind, text.strip(BLANKS), start, end, name)
        self.source.problem("bad-value", f"{text[:60]!r} is not allowed as {(name or 'this text').lstrip('@')}", node)
        return node

    def content(
        self, pieces: Sequence[Piece], parent: Element | None, rule: Rule | None, inherited: Hashable
    ) -> list[Node]:
        """The nodes of some of an element's text and children."""
        nodes = []
        steps: list[Step] = []
        mends = self.document.mends
        within = rule if rule and rule.generic else rule and rule.within
        for piece in pieces:
            if isinstance(piece, tuple):
                nodes += self._text(piece, parent, rule)
            elif (name := piece.name)[0] == "#":
                nodes.append(other_node(piece))
            else:
                own = within or self.rule_of(piece, parent)
                is_part = piece.children and (self._in_record or (mends and self.document.is_mended(piece)))
                if is_part or not self.is_reusable(piece) or piece is self.root:
                    node = self.element(piece, own, inherited)
                else:
                    node = self._record(piece, own, inherited)
                steps.append((name, name if node.name == name else piece.tag, own, len(nodes)))
                nodes.append(node)
        if steps:
            name_steps(steps, nodes)
        if rule and rule.order == "by name" and len(nodes) > 1:
            sort_by_name(nodes)
        return nodes

    def group(self, element: Element, rule: Rule, nodes: list[Node]) -> Node:
        name = self._name(element)
        if element is self.root:
            group = self._root_group(element, rule, nodes)
        elif rule.implied:
            group = Group(kind_of_implied(rule, name, nodes), nodes, element.start, element.end, name)
        else:
            group = Group(kind_of_element(rule, ""), nodes, element.start, element.end, name)
        for each in rule.key:
            if key := element.attributes.get(each) or (element.children and element.findtext(each)):
                group.key = key
                break
        return group

    def pieces(self, element: Element, rule: Rule) -> Sequence[Piece]:
        """Its children, and the text among them."""
        return (line_of if rule.flowing else content_of)(element, self._setting, self.document.text)[0]

    def is_reusable(self, element: Element) -> bool:
        """Whether to build it only once, however often it recurs here or in the seed."""
        return not element.children or element.end - element.start <= _RECORD

    def note(self, code: str, message: str, element: Element) -> None:
        """Note a problem that shows only in the document as a whole. The seed's excuses one with the same message."""
        self.source.problem(code, message, Value(RAW, message), at=(element.start, element.inner_start))

    def own_name(self, element: Element) -> str | None:
        """Its name, unless it is of another vocabulary. If its start tag is misspelt, that in its end tag."""
        return self._misspelt.get(element) or (element.name if element.namespace == self.namespace else None)

    def _misspelt_elements(self) -> Iterator[tuple[Element, str]]:
        """Those whose start tag has an unknown name and whose end tag, kept as unparsed text, has a known one."""
        known = {key.rpartition("/")[2] for key in self.vocabulary.rules}
        holders = list(self.document.children)
        for element in holders:
            holders += [child for child in element.children if child.children]
            last = element.children[-1] if element.children else None
            closing = last and last.raw and _END_TAG.fullmatch(last.text)
            if closing and closing[1] in known and not (element.namespace == self.namespace and element.name in known):
                yield element, closing[1]

    def _name(self, element: Element) -> str:
        return element.name if element.namespace == self.namespace else f"{{{element.namespace}}}{element.name}"

    def _root_group(self, root: Element, rule: Rule, nodes: list[Node]) -> Group:
        if self.namespace:
            span = root.scope.spans.get(root.tag.rpartition(":")[0], (root.start, root.inner_start))
            nodes.insert(0, self.value(self.vocabulary.namespace, self.namespace, *span, "@xmlns"))
            nodes[0].title = "xmlns"
        optional = rule.implied and all(node.kind.optional for node in nodes)
        kind = kind_of_element(rule, root.name if rule.implied else "", optional, joins=True)
        if not (scope := self._foreign_prefixes(root)).declared:
            return Group(kind, nodes, root.start, root.end, root.name)
        group = Declaring(kind, nodes, root.start, root.end, root.name)
        group.scope = scope
        return group

    def _foreign_prefixes(self, root: Element) -> Scope:
        """Those that the root declares for elements of other vocabularies: see `reconcile.reconcile_prefixes`."""
        scope, text = root.scope, self.document.text
        prefixes = islice(scope.declared.items(), _MOST_PREFIXES) if scope.start == root.start else ()
        used = {prefix: address for prefix, address in prefixes if address != self.namespace and f"<{prefix}:" in text}
        return Scope(None, used, scope.spans, root.start)

    def _record(self, element: Element, rule: Rule, inherited: Hashable) -> Node:
        context = rule, inherited, self._setting, element.scope.key, self.context, self._file_context
        outer, self._in_record = self._in_record, True
        node = self.source.record(
            element.start, element.end, lambda _start, _end: self.element(element, rule, inherited), context
        )
        self._in_record = outer
        return node

    def _text(self, piece: tuple[str, int, int], parent: Element | None, rule: Rule | None) -> list[Node]:
        text, field = piece[0], rule and rule.text
        start, end = trimmed(self.document.text, piece[1], piece[2])
        if not text.strip(BLANKS):
            if text and field and not field.prose and not field.spell:
                return [Verbatim(kind_of_value("space", "ordinary"), text, start, end, shown=repr(text))]
            return []
        node = self.value(field or PROSE, text, start, end, None)
        node.title = None if parent and parent.children else ""
        return [node]
