"""The kinds of node in a program."""

from fidelity.tree import Kind

MODULE = Kind("module", "essential", ordered=True)
# One family, so that a statement is found again inside a new `if` or `try`.
STATEMENT = Kind("statement", "essential", ordered=True)
BLOCK = Kind("block", "essential", ordered=True, family="statement")
HEADER = Kind("header", "essential", ordered=True)
#: A magic, a shell escape or a request for help, in a cell of IPython.
MAGIC = Kind("magic", "essential", family="statement")
SEMICOLON = Kind("closing semicolon")
DOCSTRING = Kind("docstring")
COMMENT = Kind("comment", "remark")


def _code(name: str) -> Kind:
    return Kind(name, "essential", ordered=True, family="code")


NAME = _code("name")
ATTRIBUTE = _code("attribute")
KEYWORD = _code("keyword")
OPERATOR = _code("operator")
INTEGER = _code("integer")
FLOAT = _code("float")
IMAGINARY = _code("imaginary number")
STRING = _code("string")
BYTES = _code("bytes")
F_STRING = _code("f-string")
T_STRING = _code("t-string")
FIELD = _code("field")
FORMAT = _code("format")
ARGUMENTS = _code("arguments")
PARAMETERS = _code("parameters")
TYPE_PARAMETERS = _code("type parameters")
SUBSCRIPT = _code("subscript")
PARENTHESES = _code("parentheses")
GENERATOR = _code("generator")
TUPLE = _code("tuple")
LIST = _code("list")
BRACES = _code("braces")
ITEM = _code("item")
