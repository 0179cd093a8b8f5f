"""The kinds of node in a catalogue."""

from fidelity.tree import Kind

CATALOGUE = Kind("catalogue")
TEXT_DOMAIN = Kind("domain", "essential", joins=True)
MESSAGE = Kind("message", record=True)
OBSOLETE_MESSAGE = Kind("obsolete message", "remark")
#: Comments that no message follows.
COMMENTS = Kind("comments", "remark")

STRING = Kind("string", "essential")
#: A previous id, or a string of an obsolete message.
OLD_STRING = Kind("old string", "remark")
FUZZY = Kind("fuzzy", "essential")
#: On a message with no translation the flag has no effect, and msgcat drops it.
IDLE_FUZZY = Kind("fuzzy", "remark", optional=True)
FLAG = Kind("flag")
#: A flag of an obsolete message, or of the header.
OLD_FLAG = Kind("old flag", "remark")
REFERENCE = Kind("reference", "remark")
COMMENT = Kind("comment", "remark")

HEADER = Kind("header", joins=True)
FIELD = Kind("field")
#: A field on which the choice or the decoding of translations depends.
SETTING = Kind("setting", "essential", family="field")
#: A field that tools rewrite whenever they save.
STAMP = Kind("stamp", "remark", family="field")
