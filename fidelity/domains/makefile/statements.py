"""One logical line of a makefile."""

from __future__ import annotations

from fidelity.domains.makefile.references import joined, with_escapes, with_references
from fidelity.syntax.patterns import Match, compiled
from fidelity.syntax.shell import GONE, read_script, unmasked
from fidelity.syntax.tokens import UnreadableError
from fidelity.tree import SYNTAX, Group, Kind, Node, Source, Value, Verbatim

RULE = Kind("rule", "essential", ordered=True, record=True)
TARGET = Kind("target", "essential")
SEPARATOR = Kind("separator", "essential")
TARGET_PATTERN = Kind("target pattern", "essential")
PREREQUISITE = Kind("prerequisite", "essential")
ORDER_ONLY = Kind("order-only prerequisite", "essential", family=PREREQUISITE.family)
RECIPE_LINE = Kind("recipe line", "essential", ordered=True, step="recipe line")
PREFIX = Kind("prefix", "essential")
VARIABLE = Kind("variable", "essential", record=True)
MODIFIER = Kind("modifier", "essential")
OPERATOR = Kind("operator", "essential")
VALUE = Kind("value", "essential")
#: A line that opens, continues or ends a conditional.
CONDITIONAL = Kind("conditional", "essential")
DIRECTIVE = Kind("directive", "essential", ordered=True)
ARGUMENT = Kind("argument", "essential")
EXPANSION = Kind("expansion", "essential")
#: One name that a special target, `export` or `unexport` lists.
DECLARATION = Kind("declaration", "essential")
#: The declarations of one line, which the reader takes apart.
DECLARATIONS = Kind("declarations")

#: Special targets whose prerequisites are a set.
_SETS = {".PHONY", ".PRECIOUS", ".SECONDARY", ".INTERMEDIATE", ".NOTINTERMEDIATE", ".SILENT", ".IGNORE"}
_GAP = r"[ \t\r]*+"
_MODIFIERS = r"(?P<modifiers>(?:(?:export|unexport|override|private)[ \t][ \t\r]*+){0,4})"
_NAME = r"(?P<name>(?:[^ \t:=+?!#;]++|[+?!](?!=))++)"
_OPERATOR = r"(?P<operator>:{0,3}=|[+?!]=)"
_ASSIGNMENT = compiled(rf"{_GAP}{_MODIFIERS}{_NAME}{_GAP}{_OPERATOR}{_GAP}")
_DEFINE = compiled(rf"{_MODIFIERS}define[ \t]{_GAP}(?P<name>(?:[^:=+?!#]++|[+?!](?!=))++){_OPERATOR}?{_GAP}")
_KEYWORD = compiled(
    r"(ifn?(?:eq|def)|else|endif|endef|[-s]?include|(?:un)?export|vpath|(?:override[ \t]++)?undefine|-?load)"
    rf"(?:[ \t]{_GAP}|$)"
)
_WORD = compiled(r"[^ \t\r][^ \t]*+")
_COLON = compiled(r"&?::?")
_QUOTED = r"""((?:\$\([\w.-]++\)|[^"',()])*+)"""
_QUOTED_PAIR = compiled(rf"""(["']){_QUOTED}\1[ \t]*+(["']){_QUOTED}\3""")


def comment_start(line: str) -> int:
    """Where the comment in this line starts, or the line's length. A recipe after `;` is the shell's to read."""
    text = with_escapes(with_references(line)[0])
    at = text.find("#")
    if at < 0 or (0 <= text.find(":") < text.find(";") < at and not _ASSIGNMENT.match(joined(text))):
        return len(line)
    return at


def read_recipe_line(source: Source, start: int, end: int, *, literal: bool = False, prefix: str = "\t") -> Node:
    """literal: its white space counts, since it may be part of a here-document or in another language."""
    line = source.text[start:end]
    text, closed = with_references(line.replace("\\\n" + prefix, "\\\n" + GONE))
    nodes: list[Node] = []
    fault = None
    if literal:
        nodes.append(Verbatim(VALUE, unmasked(text), start, end))
    else:
        at = len(text) - len(text.lstrip("@+- \t\r"))
        if at and (flags := "".join(filter(text[:at].__contains__, "@+-"))):
            nodes.append(Value(PREFIX, flags, start, start + at))
        commands, fault = read_script(text[at:], start + at)
        nodes += commands
    node = Group(RECIPE_LINE, nodes, start, end)
    if fault or not closed:
        source.problem(SYNTAX, fault if fault and closed else "a reference is not closed", node)
    return node


class Statement:
    """Reads `source.text[start:end]`, which is no recipe and has no comment, or raises `UnreadableError`.

    condition: the conditional that it stands in, which begins its path.
    """

    def __init__(self, source: Source, start: int, end: int, condition: str) -> None:
        self._source = source
        self._start = start
        self._end = end
        self._path = condition and f"{condition} > "
        text, self._closed = with_references(joined(source.text[start:end]))
        self._text = with_escapes(text)

    def read(self) -> Node:
        node = self._read()
        if not self._closed:
            self._source.problem(SYNTAX, "a reference is not closed", node)
        return node

    def define(self, body: tuple[int, int], end: int) -> Node:
        """A variable whose value is the lines at `body`, and whose `endef` ends at `end`."""
        header = _DEFINE.fullmatch(self._text)
        if not header:
            raise UnreadableError("define takes a name and an operator")
        value = unmasked(with_references(joined(self._source.text[slice(*body)]))[0])
        self._end = end
        return self._variable(header, Verbatim(VALUE, value, *body), [])

    def _read(self) -> Node:
        text = self._text
        if "=" in text and (assignment := _ASSIGNMENT.match(text)):
            return self._variable(assignment, self._value(assignment.end()), [])
        if keyword := _KEYWORD.match(text):
            return self._directive(" ".join(keyword[1].split()), keyword.end())
        if (colon := _COLON.search(text)) and ";" not in text[: colon.start()]:
            return self._rule(colon)
        code = unmasked(text.rstrip(" \t\r"))
        if not code.startswith("$"):
            raise UnreadableError("expected a rule, an assignment or a directive")
        return Verbatim(EXPANSION, code, self._start, self._end, title=self._path + code.partition(",")[0])

    def _value(self, at: int) -> Node:
        return Verbatim(VALUE, unmasked(self._text[at:]), min(self._start + at, self._end - 1), self._end)

    def _words(self, kind: Kind, start: int, end: int) -> list[Value]:
        offset, words = self._start, []
        for match in _WORD.finditer(self._text, start, end):
            word, (first, last) = unmasked(match[0]), match.span()
            words.append(Value(kind, word, offset + first, offset + last, None, word, f"{kind.name} {word}"))
        return words

    def _variable(self, header: Match, value: Node, targets: list[Value]) -> Node:
        name = unmasked(header["name"]).strip()
        operator = header["operator"] or "="
        at = self._start + (header.start("operator") if header["operator"] else header.start("name"))
        children: list[Node] = [*targets]
        if header["modifiers"]:
            children += self._words(MODIFIER, *header.span("modifiers"))
        children += Value(OPERATOR, operator, at, at + len(operator), None, ":=" if operator == "::=" else None), value
        title = f"{' '.join(target.shown for target in targets)}: {name}" if targets else name
        return Group(VARIABLE, children, self._start, self._end, name, key=title, title=self._path + title)

    def _directive(self, keyword: str, at: int) -> Node:
        text, start, end = self._text, self._start, self._end
        if keyword.startswith("if") or keyword in ("else", "endif"):
            meaning = _condition(keyword, text[at:].replace(GONE, "").rstrip(" \t"))
            shown = self._source.text[start:end].rstrip()
            title = self._path + meaning if keyword in ("else", "endif") else meaning
            return Value(CONDITIONAL, shown, start, start + len(shown), None, meaning, title)
        if keyword == "endef":
            raise UnreadableError("endef has no define")
        if keyword.endswith("export") and at < len(text):
            return self._declarations(keyword, at)
        keyword = "-include" if keyword == "sinclude" else keyword
        words = self._words(ARGUMENT, at, len(text))
        title = f"{keyword} {words[0].shown}" if words else keyword
        return Group(DIRECTIVE, words, start, end, keyword, key=title, title=self._path + title)

    def _declarations(self, name: str, at: int) -> Node:
        names = []
        for match in _WORD.finditer(self._text, at):
            word, start = unmasked(match[0]), self._start + match.start()
            title = f"{self._path}{name} {word}"
            names.append(Value(DECLARATION, word, start, start + len(match[0]), None, f"{name} {word}", title))
        return Group(DECLARATIONS, names, self._start, self._end, name)

    def _rule(self, colon: Match) -> Node:
        text, at = self._text, colon.end()
        targets = self._words(TARGET, 0, colon.start())
        if "=" in text and (assignment := _ASSIGNMENT.match(text, at)):
            return self._variable(assignment, self._value(assignment.end()), targets)
        title = " ".join([target.shown for target in targets])
        if title in _SETS and colon[0] == ":" and _WORD.search(text, at) and not set(";:|").intersection(text[at:]):
            return self._declarations(title, at)
        children: list[Node] = [*targets]
        if colon[0] != ":":
            children.append(Value(SEPARATOR, colon[0], self._start + colon.start(), self._start + at))
        end = semicolon if (semicolon := text.find(";", at)) >= 0 else len(text)
        if (second := text.find(":", at, end)) >= 0:
            children += self._words(TARGET_PATTERN, at, second) or [Value(TARGET_PATTERN, "")]
            at = second + 1
        bar = text.find("|", at, end)
        children += self._words(PREREQUISITE, at, end if bar < 0 else bar)
        if bar >= 0:
            children += self._words(ORDER_ONLY, bar + 1, end)
        if semicolon >= 0:
            children.append(read_recipe_line(self._source, min(self._start + end + 1, self._end), self._end))
        return Group(RULE, children, self._start, self._end, key=title, title=self._path + (title or "rule"))


def _condition(keyword: str, rest: str) -> str:
    """The line in one spelling. Blanks after the opening and before the closing parenthesis count."""
    if keyword in ("else", "endif") and not rest:
        return keyword
    lead = ""
    if keyword == "else" and (chained := _KEYWORD.match(rest)):
        lead, keyword, rest = "else ", chained[1], rest[chained.end() :]
    if keyword in ("ifeq", "ifneq") and (pair := _QUOTED_PAIR.fullmatch(rest)):
        if pair[2] == pair[2].rstrip() and pair[4] == pair[4].lstrip():
            rest = f"({pair[2]},{pair[4]})"
    elif (
        keyword in ("ifeq", "ifneq")
        and rest.startswith("(")
        and "(" not in rest.partition(",")[0][1:].replace("$(", "")
    ):
        first, comma, second = rest.partition(",")
        rest = first.rstrip(" \t") + comma + second.lstrip(" \t")
    return f"{lead}{keyword} {unmasked(rest)}"
