"""The sorts of node in a configuration."""

from fidelity.tree import Kind

CONFIGURATION = Kind("configuration")
#: A module in a folder of its own, or a file that is no part of a module.
SCOPE = Kind("scope", joins=True)
BLOCK = Kind("block", "essential")
#: The `terraform` block, of which a module may have several parts.
SETTINGS = Kind("block", "essential", joins=True)
#: The blocks in a block. Their order counts, but not where they stand among its attributes.
SERIES = Kind("blocks", ordered=True)

OBJECT = Kind("object", "essential", family="value", step="item")
TUPLE = Kind("tuple", "essential", ordered=True, family="value", step="item")
STRING = Kind("string", "essential", family="value", step="item")
NUMBER = Kind("number", "essential", family="value", step="item")
EXPRESSION = Kind("expression", "essential", ordered=True, family="value", step="item")
