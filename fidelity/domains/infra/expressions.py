"""HCL's expressions."""

from __future__ import annotations

from collections.abc import Sequence

from fidelity.domains.infra.kinds import EXPRESSION, NUMBER, OBJECT, STRING, TUPLE
from fidelity.domains.infra.scanner import NAME, PLAIN, Scanner
from fidelity.domains.infra.templates import Template
from fidelity.domains.infra.terms import ATOM, CONDITIONAL, PART, SPLAT, UNARY, Part, Term, make_node, on_one_line
from fidelity.syntax.patterns import compiled
from fidelity.tree import Node, Value, Verbatim, canonical_number

_OPERATORS = {
    operator: binding
    for binding, level in enumerate(("||", "&&", "== !=", "< <= > >=", "+ -", "* / %"), 1)
    for operator in level.split()
}
_DECLARED = ("var.", "local.")
_PLAIN_ATTRIBUTE = compiled(rf"({NAME})[ \t]*+=[ \t]*+({PLAIN}|{NAME}(?:\.{NAME})*+)[ \t]*+\n[ \t\n]*+")
# After `.*` an index applies to the whole list, and after `[*]` to each item.
_THEN_AN_INDEX = compiled(rf"(?:\s*+\.\s*+(?:{NAME}|[0-9]++))*+\s*+(?:[\[#]|/[/*])")


class Parser(Scanner):
    """Each method reads from the current token, and leaves the scanner at the one after."""

    def value(self, start: int, name: str | None) -> Node:
        """An expression as a node, which begins at `start` with its name."""
        at = self.start
        return make_node(self.source, self.expression(), start, at, self.passed, name)

    def plain_attributes(self) -> list[Node]:
        """The lines from here on that set a name to a plain string or a reference. Most do, and need no tokens."""
        nodes: list[Node] = []
        start = self.start
        while line := _PLAIN_ATTRIBUTE.match(self.text, start, self.limit):
            name, word = line.groups()
            at, end = line.span(2)
            if word[0] == '"':
                nodes.append(Verbatim(STRING, word[1:-1], start, end, name, shown=word))
            else:
                self._note_use(word, at)
                nodes.append(Value(EXPRESSION, word, start, end, name, word))
            start = line.end()
        if nodes:
            self.source.check_depth(self.depth + 1)
            self.end = start
            self.advance()
            self.skip_lines()
        return nodes

    def expression(self) -> Term:
        self.depth += 1
        self.source.check_depth(self.depth)
        term = self._operand()
        if self.word in _OPERATORS:
            term = self._operation(term)
        if self.word == "?":
            self.advance()
            yes = self.expression()
            self.expect(":")
            no = self.expression()
            text = f"{term.within(CONDITIONAL + 1)} ? {yes.text} : {no.text}"
            term = Term(text, _parts(term, yes, no), CONDITIONAL)
        self.depth -= 1
        return term

    def string(self) -> Term:
        if self.type != "plain":
            return Template(self, self.expression, self._for_clause).read()
        word = self.word
        self.advance()
        return Term(word, (), ATOM, STRING, word[1:-1])

    def _operation(self, first: Term) -> Term:
        operands, operators = [first], []
        while self.word in _OPERATORS:
            operators.append(self.word)
            self.advance()
            operands.append(self._operand())
        bindings = [_OPERATORS[operator] for operator in operators]
        words: list[str] = []
        for operand, left, right, operator in zip(
            operands, [0, *bindings], [*bindings, 0], [*operators, ""], strict=True
        ):
            words += operand.within(max(left + 1, right)), operator
        return Term(" ".join(words[:-1]), _parts(*operands), min(bindings))

    def _operand(self) -> Term:
        signs = []
        while self.word in ("-", "!"):
            signs.append(self.word)
            self.advance()
        term = self._primary()
        if self.word in (".", "["):
            term = self._traversal(term)
        if not signs:
            return term
        text = "".join(signs) + term.within(UNARY)
        if signs == ["-"] and term.kind is NUMBER and term.binding == ATOM:
            return Term(text, (), UNARY, NUMBER)
        return Term(text, term.parts, UNARY)

    def _primary(self) -> Term:
        word, start = self.word, self.start
        if self.type == "name":
            self.advance()
            if self.word == "(":
                return self._call(word)
            self._note_use(word, start)
            return Term(word)
        if self.type in ("plain", "heredoc") or word == '"':
            return self.string()
        if self.type == "number":
            self.advance()
            return Term(number, kind=NUMBER) if (number := canonical_number(word)) else Term(word)
        if word == "[":
            return self._tuple()
        if word == "{":
            return self._object()
        if word != "(":
            raise self.fault("a value")
        outer = self.open()
        term = self.expression()
        self.close(")", outer)
        return term

    def _note_use(self, reference: str, start: int) -> None:
        if reference.startswith(_DECLARED) and (names := reference.split(".", 2))[0] not in self.bound:
            self.uses.append((f"{names[0]}.{names[1]}", start))

    def _traversal(self, first: Term) -> Term:
        terms, steps = [first], [first.within(ATOM)]
        binding, whole_list = ATOM, False
        while self.word in (".", "["):
            if self.word == "[":
                outer = self.open()
                if self.accept("*"):
                    steps.append("[*]")
                    binding = SPLAT
                else:
                    terms.append(self.expression())
                    steps.append(f"[{terms[-1].text}]")
                self.close("]", outer)
                continue
            self.advance()
            if self.word == "*":
                whole_list = _THEN_AN_INDEX.match(self.text, self.end, self.limit) is not None
                steps.append(".*" if whole_list else "[*]")
                binding = SPLAT
            elif self.type == "number" and not whole_list:
                steps += [f"[{index}]" for index in self.word.split(".")]
            elif self.type in ("name", "number"):
                steps.append(f".{self.word}")
            else:
                raise self.fault("a name")
            self.advance()
        return Term("".join(steps), _parts(*terms), binding)

    def _call(self, function: str) -> Term:
        outer = self.open()
        arguments, spread = [], ""
        while self.word != ")":
            arguments.append(self.expression())
            if self.accept("..."):
                spread = "..."
                break
            if not self.accept(","):
                break
        self.close(")", outer)
        return Term(f"{function}({', '.join([each.text for each in arguments])}{spread})", _parts(*arguments))

    def _tuple(self) -> Term:
        start, outer = self.start, self.open()
        if self.word == "for":
            return self._for("[", "]", outer)
        items = []
        while self.word != "]":
            items.append(self.value(self.start, None))
            if not self.accept(","):
                break
        self.close("]", outer)
        return Term(PART, [Part(TUPLE, start, self.passed, items)], ATOM, TUPLE)

    def _object(self) -> Term:
        start, outer = self.start, self.open(lines=True)
        self.skip_lines()
        if self.word == "for":
            self.lines = False
            return self._for("{", "}", outer)
        members = self.plain_attributes()
        while self.word != "}":
            members.append(self._member())
            if not self.accept(",") and self.word != "\n":
                break
            self.skip_lines()
            members += self.plain_attributes()
        self.close("}", outer)
        return Term(PART, [Part(OBJECT, start, self.passed, members)], ATOM, OBJECT)

    def _member(self) -> Node:
        start, end, is_name = self.start, self.end, self.type == "name"
        key = self.expression()
        if is_name and self.passed == end:
            # `a.b` unquoted names a provider. It is neither the string "a.b" nor the value `(a.b)`.
            name = f"{key.text} (unquoted)" if "." in key.text else key.text
        elif key.kind is STRING:
            name = key.value
        else:
            name = key.text if key.kind is NUMBER else f"${{{on_one_line(key)}}}"
        if not self.accept(":"):
            self.expect("=")
        return self.value(start, name)

    def _for(self, opening: str, closing: str, outer: bool) -> Term:
        bound = self.bound
        self.advance()
        terms = [self._for_clause()]
        self.expect(":")
        terms.append(self.expression())
        text = f"{terms[0].text} : {terms[1].text}"
        if opening == "{":
            self.expect("=>")
            terms.append(self.expression())
            text += f" => {terms[-1].text}{'...' if self.accept('...') else ''}"
        if self.accept("if"):
            terms.append(self.expression())
            text += f" if {terms[-1].text}"
        self.bound = bound
        self.close(closing, outer)
        return Term(opening + text + closing, _parts(*terms))

    def _for_clause(self) -> Term:
        """What follows `for`, up to the end of the collection. Its names are bound from there on."""
        names = [self.name()]
        if self.accept(","):
            names.append(self.name())
        self.expect("in")
        collection = self.expression()
        self.bound = tuple({"var", "local"}.intersection([*self.bound, *names]))
        return Term(f"for {', '.join(names)} in {collection.text}", collection.parts)


def _parts(*terms: Term) -> Sequence[Part]:
    return [part for term in terms for part in term.parts]
