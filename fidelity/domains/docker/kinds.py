"""The sorts of node in a Dockerfile. Those of shell commands are in `syntax.shell`."""

from fidelity.syntax.shell import COMMAND
from fidelity.tree import Kind

DOCKERFILE = Kind("dockerfile", ordered=True)
DIRECTIVE = Kind("directive", "essential", loose=True)
DOCUMENT = Kind("here-document", "essential")
INSTRUCTION = Kind("instruction", "essential", ordered=True, record=True)
#: An instruction that adds to a set, so that the order of its arguments means nothing.
SET = Kind("instruction", "essential", record=True)
STAGE = Kind("stage", "essential", ordered=True, record=True, family="instruction")
FLAG = Kind("flag", "essential", loose=True)
# A later pattern may undo an earlier one.
EXCLUSION = Kind("flag", "essential")
OPTION = Kind("option", "essential")
IMAGE = Kind("image", "essential")
STAGE_NAME = Kind("name", "essential")
EXEC_FORM = Kind("command in exec form", "essential", family=COMMAND.family)
SOURCE = Kind("source", "essential")
DESTINATION = Kind("destination", "essential")
PORT = Kind("port", "essential")
PATH = Kind("path", "essential")
SETTING = Kind("value", "essential")
VARIABLE = Kind("variable", "essential")
LABEL = Kind("label")
MAINTAINER = Kind("maintainer")
#: Comment lines between instructions, which a blank line more or less parts or joins.
PARAGRAPH = Kind("comment", "remark", flows=True)
