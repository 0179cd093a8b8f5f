"""The kinds of node in a recipe."""

from fidelity.tree import Kind

RECIPE = Kind("recipe", "essential", ordered=True)
HEADING = Kind("heading")
TITLE = Kind("title")
STEP = Kind("step", flows=True, family="paragraph", step="step")
TIP = Kind("tip", flows=True, family="paragraph", step="tip")
PARAGRAPH = Kind("paragraph", flows=True)

INGREDIENT = Kind("ingredient", record=True, loose=True)
NAME = Kind("name")
NUMBER = Kind("number", optional=True)
QUANTITY = Kind("quantity", "essential")
TEMPERATURE = Kind("temperature", "essential", family="quantity")
TIME = Kind("time", "essential", family="quantity")

COOKWARE = Kind("cookware")
TIMER = Kind("timer")
PREPARATION = Kind("preparation")
METADATA = Kind("metadata", loose=True)
COMMENT = Kind("comment", "remark")
