"""One logical line as nodes: the header of a block, statements and comments."""

from __future__ import annotations

from collections.abc import Iterator

from fidelity.syntax.patterns import compiled
from fidelity.syntax.python import kinds, literals
from fidelity.syntax.python.compiling import OPENERS, Context, line_fault
from fidelity.syntax.python.expressions import CLOSING, OPENING, Expressions
from fidelity.syntax.python.lines import Code, code_of
from fidelity.syntax.python.strings import Literal, Malformed, dedented, unescaped
from fidelity.syntax.python.tokens import Token, implied, tokens_of
from fidelity.tree import Group, Kind, Node, Source, Value, Verbatim

#: The code of the problem in code that was read all the same.
DOES_NOT_COMPILE = "does-not-compile"

_LINE = Kind("line", ordered=True)
_FIRST_WORD = compiled(r"@|(?:async[\s\\]++)?(\w*+)")
_DEFINITION = compiled(r"(?:async\s++)?(def|class)\s++(\w++)")
# Tree-sitter's recovery from errors, and Python's compiler, take more than linear time.
_LONGEST_BROKEN = 2_000
_LONGEST_PARSED = 200_000
_MOST_KEYWORDS = 5_000
_LONGEST_TITLE = 60


def first_word(text: str, start: int) -> str:
    """The first word of a line, not counting `async`."""
    found = _FIRST_WORD.match(text, start)
    return (found[1] or found[0]) if found else ""


def definition_name(text: str, start: int) -> str | None:
    """`def lend` or `class SeedShelf`, if the line begins so."""
    found = _DEFINITION.match(text, start)
    return f"{found[1]} {found[2]}" if found else None


def note_fault(source: Source, fault: str, node: Node, at: tuple[int, int] | None = None) -> None:
    source.problem(DOES_NOT_COMPILE, f"does not compile: {fault}", node, at)


def read_line(source: Source, start: int, end: int, context: Context) -> Group:
    """The nodes of a logical line, the first being a header if the line opens a block.

    The group's title is that of the block. If it has no children, the title says what is wrong.
    """
    text = source.text
    code = code_of(text, start, end)
    word = first_word(code.text, 0)
    if (word == "match" and not code.text.rstrip().endswith(":")) or (word == "case" and not context.in_match):
        word = ""
    opens_block = word in OPENERS
    size = len(code.text) - code.text.count(" ")
    if size > _LONGEST_PARSED or code.text.count("=") > _MOST_KEYWORDS:
        return _as_written(text, code, opens_block)
    fault = line_fault(code.text, word, context)
    tokens = None if fault and size > _LONGEST_BROKEN else tokens_of(code, word, compiles=not fault)
    if tokens is None:
        return Group(_LINE, (), start, end, title=fault) if fault else _as_written(text, code, opens_block)
    expressions = Expressions(source, code)
    nodes: list[Node] = []
    title = None
    try:
        if opens_block:
            header, colon, tokens = _split_header(tokens)
            title = definition_name(code.text, 0) or _title(text, start, header[-1].end)
            children = expressions.read(_header_tokens(header, word))
            nodes.append(Group(kinds.HEADER, children, start, colon.end, title=""))
        nodes += [_statement(text, code, each, expressions) for each in _split_statements(tokens)]
    except Malformed as error:
        return Group(_LINE, (), start, end, title=fault or str(error))
    if fault and nodes:
        note_fault(source, fault, nodes[0])
    if nodes:
        nodes += [node for span in sorted(expressions.comments) for node in literals.comments(text, *span)]
    return Group(_LINE, nodes, start, end, title=title if nodes else fault)


def _as_written(text: str, code: Code, opens_block: bool) -> Group:
    start, end = code.start, code.start + len(code.text)
    title = _title(text, start, end)
    kind = kinds.HEADER if opens_block and code.text.rstrip().endswith(":") else kinds.STATEMENT
    return Group(_LINE, [Verbatim(kind, text[start:end], start, end, title=title)], start, end, title=title)


def _title(text: str, start: int, end: int) -> str:
    """The code itself if it is short, and else its beginning."""
    head = text[start : min(end, start + _LONGEST_TITLE)].partition("\n")[0]
    return head if start + len(head) == end else f"{head[: _LONGEST_TITLE - 1].rstrip()}…"


def _outside_brackets(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens at the top level, among them the outermost brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        depth -= token.text in CLOSING
        if not depth:
            yield index, token
        depth += token.text in OPENING


def _split_header(tokens: list[Token]) -> tuple[list[Token], Token, list[Token]]:
    for index, token in _outside_brackets(tokens):
        if token.text == ":" and token.role != "lambda" and index:
            return tokens[:index], token, tokens[index + 1 :]
    raise Malformed("expected ':'")


def _split_statements(tokens: list[Token]) -> Iterator[list[Token]]:
    start = 0
    for index, token in enumerate(tokens):
        if token.text == ";":
            if start < index:
                yield tokens[start:index]
            start = index + 1
    if start < len(tokens):
        yield tokens[start:]


def _header_tokens(tokens: list[Token], word: str) -> list[Token]:
    after = 2 if tokens[0].text == "async" else 1
    if word in ("def", "class"):
        if word == "class" and [token.text for token in tokens[-2:]] == ["(", ")"]:
            tokens = tokens[:-2]
        return _declaring(tokens, after + 1)
    if word == "with":
        return _without_parentheses(tokens, after)
    if word not in ("match", "case", "except") or len(tokens) == 1:
        return tokens
    # Tree-sitter has no node for a bare tuple here.
    after += word == "except" and tokens[1].text == "*"
    after_subject = {"case": "if", "except": "as"}.get(word)
    end = next((index for index, token in _outside_brackets(tokens) if token.text == after_subject), len(tokens))
    if end <= after:
        return tokens
    subject = [implied("(", tokens[after].start), *tokens[after:end], implied(")", tokens[end - 1].end)]
    return [tokens[0]._replace(type="keyword"), *tokens[1:after], *subject, *tokens[end:]]


def _declaring(tokens: list[Token], index: int) -> list[Token]:
    """Mark a bracket at the index as opening type parameters, where a last comma makes no tuple."""
    if index < len(tokens) and tokens[index].text == "[":
        tokens[index] = tokens[index]._replace(role="declared")
    return tokens


def _without_parentheses(tokens: list[Token], start: int) -> list[Token]:
    """Without the parentheses round all that follows `with`, which make no tuple."""
    rest = tokens[start:]
    if len(rest) < 3 or rest[0].text != "(" or sum(1 for _ in _outside_brackets(rest)) > 2:
        return tokens
    inside = rest[1:-1]
    if inside[0].text == "*" or any(token.text in ("for", "yield", ":=") for _, token in _outside_brackets(inside)):
        return tokens
    return tokens[:start] + (inside[:-1] if inside[-1].text == "," else inside)


def _statement(text: str, code: Code, tokens: list[Token], expressions: Expressions) -> Node:
    start, end = tokens[0].start, tokens[-1].end
    first = tokens[0]
    if first.text in ("from", "import"):
        tokens = _import_tokens(tokens)
    elif first.type == "type":
        tokens = _declaring(tokens, 2)
    children = expressions.read(tokens)
    if len(children) == 1 and children[0].kind is kinds.STRING:
        return _docstring(text, [code.literals[token.start] for token in tokens if token.type == "string"])
    if first.text == "(" and len(children) > 1 and children[0].kind is kinds.NAME and children[1].shown == ":":
        # `(x): int` does not go into `__annotations__`, as `x: int` does.
        children[0] = Group(kinds.PARENTHESES, [children[0]], start, children[1].start)
    if first.text == "del" and len(children) == 2 and _is_tuple_of_one(children[1]):
        (target,) = children[1].children  # `del x,` is `del x`
        children[1:] = target.children if target.kind is kinds.ITEM else [target]
    assigns = len(children) > 2 and children[1].shown in ("=", ":") and isinstance(children[0], Value)
    key = children[0].shown if assigns else None
    return Group(kinds.STATEMENT, children, start, end, key=key, title=_title(text, start, end))


def _is_tuple_of_one(node: Node) -> bool:
    return node.kind is kinds.TUPLE and len(node.children) == 1


def _import_tokens(tokens: list[Token]) -> list[Token]:
    """Without the parentheses and commas, so that a name comes and goes alone."""
    dangling = tokens[-1:] if tokens[-1].text == "," else []
    return [token for token in tokens if token.text not in ("(", ")", ",")] + dangling


def _docstring(text: str, run: list[Literal]) -> Node:
    """A string that stands alone. It is there to be read, wherever that is."""
    start, end = run[0].start, run[-1].end
    bodies = [text[literal.parts[0][0] : literal.parts[0][1]] for literal in run]
    if len(run) == 1:
        bodies = [dedented(bodies[0])]
    value = "".join(unescaped(body, literal.prefix) for body, literal in zip(bodies, run, strict=True)).strip()
    value = value.encode("utf-8", "backslashreplace").decode()  # half a surrogate pair cannot be printed
    return Verbatim(kinds.DOCSTRING, value, start, end, shown=text[start:end])
