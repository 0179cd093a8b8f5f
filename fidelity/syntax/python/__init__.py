"""Python source, whole or broken, as a tree of statements.

`lines` cuts the text into logical lines, so that damage stays where it is. Tree-sitter parses each
line (`tokens`), `expressions` and `statements` put it in the form that no formatter changes, and
`blocks` nests the lines by their indentation. `compiling` and `rules` say what Python would refuse.
"""

from fidelity.syntax.python.blocks import read_ipython, read_python

__all__ = ["read_ipython", "read_python"]
